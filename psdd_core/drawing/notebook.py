"""The player in a notebook's cell."""

from dataclasses import dataclass
from html import escape

from psdd_core.assets import ASSETS
from psdd_core.drawing.walkthrough import Walkthrough

_FOLDER = ASSETS / "player"
STYLE = (_FOLDER / "player.css").read_text("utf-8")
SCRIPT = "\n".join((_FOLDER / f"{name}.js").read_text("utf-8") for name in ("cards", "drawing", "player"))


@dataclass(frozen=True, repr=False)
class Playable:
    walkthrough: Walkthrough

    @property
    def html(self) -> str:
        """A page that needs no server and no network."""
        data = self.walkthrough.json.replace("<", "\\u003c")
        start = f"const player = new Player(document.body); player.load({data}, 0); player.matchTheme();"
        head = f'<!doctype html><meta charset="utf-8"><style>{STYLE}</style>'
        return f'{head}<body class="offline"><script>{SCRIPT}\n{start}</script>'

    def _repr_html_(self) -> str:
        looks = 'width="100%" height="640" style="border:0" allow="fullscreen"'
        return f'<iframe srcdoc="{escape(self.html)}" {looks}></iframe>'

    def __repr__(self) -> str:
        return f"<Walkthrough: {len(self.walkthrough.frames)} steps>"
