"""The player's script and style, and a page that replays a walkthrough with no server and no network."""

from psdd_core.assets import ASSETS
from psdd_core.walkthroughs.walkthrough import Walkthrough

FOLDER = ASSETS / "player"
STYLE = (FOLDER / "player.css").read_text("utf-8")
SCRIPT = "\n".join(
    (FOLDER / f"{name}.js").read_text("utf-8")
    for name in ("cards", "panel", "drawing", "map", "stage", "keys", "player")
)
AROUND = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    f'<style>{STYLE}</style><body class="offline"><script>{SCRIPT}\nplayOffline(',
    ");</script></html>",
)
"""What stands before and after a walkthrough's JSON in such a page."""


def offline_page(walkthrough: Walkthrough) -> str:
    return walkthrough.json.join(AROUND)
