"""What the player shows at one frame of a walkthrough, as static figures for picture files and PDFs."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from psdd_core.drawing import blanks
from psdd_core.drawing.map_figure import map_figure
from psdd_core.drawing.shapes import Figure
from psdd_core.drawing.static import StaticDrawing
from psdd_core.walkthroughs.walkthrough import Frame, Mark, Overview, Walkthrough

Blank = Literal["weights", "subs", "highlights"]
"""What a figure for an exam can leave out. The highlights are the marks, the badges and the frame's focus."""

_MAP_WIDTHS = 700, 2_600
"""The least and the greatest width of a map, in points."""


@dataclass(frozen=True)
class Still:
    """One frame, with the views, hidden parts, marks and badges that carry over from earlier frames."""

    walkthrough: Walkthrough
    step: int
    views: Sequence[str]
    """The keys of the views on stage, from left to right."""
    hidden: frozenset[str]
    marks: Mapping[str, Mark]
    badges: Mapping[str, str]

    @classmethod
    def at(cls, walkthrough: Walkthrough, step: int = 0) -> Still:
        """The still at this step. A step of -1 is the last one."""
        return next(islice(stills(walkthrough), step % len(walkthrough.frames), None))

    @property
    def frame(self) -> Frame:
        return self.walkthrough.frames[self.step]

    def figure(self, key: str, blank: Collection[Blank] = (), *, cropped: bool = False) -> Figure:
        """Draw the whole of one view, without its title and legend.

        Unless it is `cropped`, the figure keeps room for the parts that later frames show.
        """
        view = self.walkthrough.views[key]
        if view.map:
            return self._map(view.map)
        drawing = self._visible(key)
        if cropped:
            drawing.crop()
        if "weights" in blank:
            blanks.blank_weights(drawing)
        if "subs" in blank:
            blanks.blank_subs(drawing)
        if "highlights" in blank or "subs" in blank:
            blanks.remove_tags(drawing)
        for id in () if "highlights" in blank else drawing.parts:
            looks = [self.marks.get(id, ""), "focus" if id in self.frame.focus else ""]
            if badge := self.badges.get(id):
                drawing.pin(id, badge, looks)
            drawing.style(id, looks)
        return drawing.figure()

    def possible_blanks(self, key: str) -> list[Blank]:
        """Return what this view has that could be left blank."""
        if self.walkthrough.views[key].map:
            return []
        drawing = self._visible(key)
        highlighted = (
            self.marks.get(id) or self.badges.get(id) or id in self.frame.focus for id in drawing.parts
        )
        found: dict[Blank, bool] = {
            "weights": blanks.has_weights(drawing),
            "subs": blanks.has_subs(drawing),
            "highlights": any(highlighted),
        }
        return [blank for blank, is_there in found.items() if is_there]

    def _visible(self, key: str) -> StaticDrawing:
        drawing = StaticDrawing(self.walkthrough.views[key].svg)
        for id in self.hidden:
            drawing.hide(id)
        return drawing

    def _map(self, overview: Overview) -> Figure:
        layout, views = overview.layout, self.walkthrough.views
        drawn = {id for key in self.views if not views[key].map for id in self._visible(key).parts}
        on_stage = {node for node in layout.nodes if f"{overview.prefix}n{node}" in drawn}
        least, most = _MAP_WIDTHS
        width = min(most, max(least, 32 * len(layout.names)))
        return map_figure(layout, width, () if overview.route else on_stage, overview.route)


def stills(walkthrough: Walkthrough) -> Iterator[Still]:
    """Yield every frame in order. `replay` in assets/player/player.js does the same in the browser."""
    hidden, ever_hidden = set[str](), set[str]()
    for frame in walkthrough.frames:
        # An id starts hidden if it is shown before it is ever hidden.
        ever_hidden.update(frame.hide)
        hidden.update(id for id in frame.show if id not in ever_hidden)
    views: Sequence[str] = list(walkthrough.views)
    marks: dict[str, Mark] = {}
    badges: dict[str, str] = {}
    for step, frame in enumerate(walkthrough.frames):
        views = frame.views or views
        hidden = hidden.union(frame.hide).difference(frame.show)
        marks, badges = {**marks, **frame.marks}, {**badges, **frame.badges}
        yield Still(walkthrough, step, views, frozenset(hidden), marks, badges)
