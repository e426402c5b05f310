"""The player in a notebook's cell."""

from dataclasses import dataclass
from html import escape

from psdd_core.walkthroughs.offline import offline_page
from psdd_core.walkthroughs.walkthrough import Walkthrough


@dataclass(frozen=True, repr=False)
class Playable:
    walkthrough: Walkthrough

    @property
    def html(self) -> str:
        """A page that needs no server and no network."""
        return offline_page(self.walkthrough)

    def _repr_html_(self) -> str:
        looks = 'width="100%" height="640" style="border:0" allow="fullscreen"'
        return f'<iframe srcdoc="{escape(self.html)}" {looks}></iframe>'

    def __repr__(self) -> str:
        return f"<Walkthrough: {len(self.walkthrough.frames)} steps>"
