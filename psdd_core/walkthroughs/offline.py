"""The player's script and style, and a page that replays a walkthrough with no server and no network."""

from psdd_core.assets import ASSETS
from psdd_core.walkthroughs.walkthrough import Walkthrough

FOLDER = ASSETS / "player"
_SCRIPTS = "cards", "panel", "drawing", "map", "stage", "keys", "player"


def player_style() -> str:
    return (FOLDER / "player.css").read_text("utf-8")


def player_script() -> str:
    return "\n".join((FOLDER / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)


def page_around() -> tuple[str, str]:
    """What stands before and after a walkthrough's JSON in such a page."""
    head = '<!doctype html><html lang="en"><meta charset="utf-8">'
    head += f'<meta name="viewport" content="width=device-width"><style>{player_style()}</style>'
    return f'{head}<body class="offline"><script>{player_script()}\nplayOffline(', ");</script></html>"


def offline_page(walkthrough: Walkthrough) -> str:
    return walkthrough.json.join(page_around())
