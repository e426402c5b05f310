"""The scripts and style sheets of the parts that run in the browser, and HTML files that run them offline."""

from typing import NamedTuple

from psdd_core.assets import asset_text
from psdd_core.walkthroughs.walkthrough import Walkthrough


class BrowserPart(NamedTuple):
    """The style sheets and scripts, in `assets`, of the player, the presenter or the Answers view."""

    sheets: tuple[str, ...]
    scripts: tuple[str, ...]
    start: str
    """The script's function that takes the data of an offline page."""

    @property
    def style(self) -> str:
        return asset_text("player/theme.css", *self.sheets)

    @property
    def script(self) -> str:
        return asset_text("player/cards.js", *self.scripts)

    @property
    def page_around(self) -> tuple[str, str]:
        """The HTML before and after a file's data. The data must be JSON that cannot end a script."""
        head = '<!doctype html><html lang="en"><meta charset="utf-8">'
        head += f'<meta name="viewport" content="width=device-width"><style>{self.style}</style>'
        return f'{head}<body class="offline"><script>{self.script}\n{self.start}(', ");</script></html>"


_PLAYER_SCRIPTS = "panel", "drawing", "map", "stage", "keys", "player"
PLAYER = BrowserPart(
    ("player/player.css",), tuple(f"player/{name}.js" for name in _PLAYER_SCRIPTS), "playOffline"
)
PRESENTER = BrowserPart(
    (*PLAYER.sheets, "presenter/presenter.css"), (*PLAYER.scripts, "presenter/presenter.js"), "presentOffline"
)
_ANSWERS_SCRIPTS = "columns", "histogram", "bars", "answers"
ANSWERS = BrowserPart(
    ("answers/answers.css",), tuple(f"answers/{name}.js" for name in _ANSWERS_SCRIPTS), "answerOffline"
)


def offline_page(walkthrough: Walkthrough) -> str:
    return walkthrough.json.join(PLAYER.page_around)
