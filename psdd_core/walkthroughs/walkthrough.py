"""What the player plays: drawings laid out once, and frames that say what to show in them.

Frames name the parts of a drawing by their SVG `id`. An id that occurs in several places or views stands for
all of them. All text is plain: the player never reads it as markup.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from psdd_core.drawing.circuit_map import CircuitMap

Mark = Literal["", "pending", "faded", "chosen"]
"""How a part looks until a later frame changes it: as drawn, dashed, pale, or with a bold outline."""


@dataclass(frozen=True)
class Overview:
    """The map of a whole circuit. It marks the nodes that other views on stage call `{prefix}n{node}`."""

    layout: CircuitMap
    prefix: str = ""
    action: Action | None = None
    """Sent on a click, with the node and 0 appended to its value."""
    made: Sequence[int] = ()
    """For each piece, the frame from which it is filled in. The first frame shows them all."""
    route: Mapping[int, str] = field(default_factory=dict)
    """The nodes that one world passes, each with its factor."""


@dataclass(frozen=True)
class View:
    """One titled drawing."""

    title: str
    svg: str
    legend: str = ""
    """A line under the drawing that says how to read it."""
    width: float = 1.0
    """The view's width, relative to those beside it. 0 puts it in the narrow side column."""
    hint: str = ""
    """What a click does. It follows the legend, except in an offline file, where clicks do nothing."""
    actions: Sequence[Action] = ()
    """Buttons beside the title."""
    map: Overview | None = None
    """Shown in place of `svg`."""
    beneath: bool = False
    """Whether the view lies in a strip under the others."""
    tall: bool = False
    """Whether the view stands at the left, beside both the others and their strip."""
    alternative: str = ""
    """The key of another view, which a button beside the title shows in place of this one."""
    description: str = ""
    """What a screen reader says in place of the drawing's labels."""


@dataclass(frozen=True)
class Action:
    """A button that sends an Event to the page. With options, the user first ticks or reorders them."""

    label: str
    name: str
    value: Any = None
    """Anything that JSON holds; tuples come back as lists."""
    options: Sequence[str] = ()
    ticked: Sequence[int] | None = None
    """The options ticked at first. None asks for an order instead of ticks."""


@dataclass(frozen=True)
class Event:
    """What the page receives when the user triggers an Action."""

    name: str
    value: Any
    chosen: tuple[int, ...] = ()
    """The positions of the ticked options, or of all options in their new order."""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: Sequence[int] = ()


@dataclass(frozen=True)
class Bars:
    """A small bar chart: each bar has a label below, a height from 0 to 1, and a caption above."""

    bars: Sequence[tuple[str, float, str]]
    marked: Sequence[int] = ()


@dataclass(frozen=True)
class Worlds:
    """Pictures side by side: each an <svg> from drawing/pictures.py, with a caption."""

    worlds: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Card:
    title: str
    blocks: Sequence[str | Table | Bars | Worlds | Action | Card]
    """A card within a card is a titled section."""


@dataclass(frozen=True)
class Frame:
    """One step. `views`, `show`, `hide`, `marks` and `badges` last until a later frame changes them."""

    text: str
    views: Sequence[str] = ()
    """Keys of the views on stage, left to right. The first frame's default is all of them."""
    show: Sequence[str] = ()
    """An id starts hidden if it is shown before it is ever hidden."""
    hide: Sequence[str] = ()
    marks: Mapping[str, Mark] = field(default_factory=dict)
    badges: Mapping[str, str] = field(default_factory=dict)
    """Short texts that are pinned to the parts with these ids. An empty text removes a badge."""
    focus: Sequence[str] = ()
    """The ids to highlight. A view that is too large for its panel pans to as many as fit, in this order."""
    line: int | None = None
    """The line of pseudocode, from 0."""
    major: bool = False
    """Whether the player stops here when the user steps by whole stages, such as partitions."""
    minor: bool = False
    """Whether the player skips this frame, unless the user asks for every step or a link leads here."""
    card: Card | None = None
    """Shown in the side column."""
    actions: Sequence[Action] = ()
    """Shown beside the text."""
    hint: str = ""
    """What a click does. It follows the text, except offline."""
    name: str = ""
    """What a lesson calls the frame: its kind, and which one if there are several, as in "expanded 10"."""


@dataclass(frozen=True)
class Walkthrough:
    """Some views, and the frames that step through them. With one frame, the player only pans and zooms."""

    title: str
    views: Mapping[str, View]
    frames: Sequence[Frame]
    pseudocode: Sequence[str] = ()
    links: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What else lights up when the user points at an id."""
    details: Mapping[str, Card] = field(default_factory=dict)
    """What opens when the user clicks an id."""
    clicks: Mapping[str, Action] = field(default_factory=dict)
    """What is sent to the page at once when the user clicks an id."""
    coarse: str = "stage"
    """What lies between two major frames, such as "partition"."""

    def find(self, name: str) -> int | None:
        """The first frame with this name, or of this kind."""
        return next((at for at, f in enumerate(self.frames) if name in (f.name, f.name.split(" ")[0])), None)

    @cached_property
    def json(self) -> str:
        """What the player's script reads. Nothing in it can end a <script> or open a comment there."""
        text = json.dumps(self, default=_fields, ensure_ascii=False, separators=(",", ":"))
        return text.replace("</", "<\\/").replace("<!", "\\u003c!")


def _fields(part: object) -> dict[str, Any]:
    # Frames are many and mostly empty, so their empty fields are left out. The script has defaults for them.
    sparse = isinstance(part, Frame)
    return {name: value for name, value in vars(part).items() if not sparse or value or name == "line"}
