"""A copy of a laid-out SVG drawing that can be changed for print: parts hidden, outlined or given a badge.

On screen the player does the same with style sheets (assets/player/drawing.js and player.css). A picture
file has no script, and most programs that open SVG ignore style sheets, so here the looks become attributes.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring, tostring

from psdd_core.drawing.layout import size_of
from psdd_core.drawing.shapes import Figure, box, text, text_width

_SHAPES = "path", "polygon", "polyline", "ellipse", "rect"
_OUTLINES = {"chosen": ("#087f5b", "2.5"), "focus": ("#e8590c", "3.2")}
"""The colour and width of a part's outline. If a part has both looks, the later one wins."""
_BADGE_FILL, _BADGE_LINE = "#fff9db", "#8a6d00"
_NUMBER = re.compile(r"-?\d*\.?\d+")


class Bounds(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class StaticDrawing:
    """A part is a group with an id, such as a node, an edge or a table cell. Parts may share an id."""

    def __init__(self, svg: str) -> None:
        self.root = fromstring(re.sub(r' xmlns(:\w+)?="[^"]*"', "", svg, count=2))
        self._parent = {child: parent for parent in self.root.iter() for child in parent}
        self.parts: dict[str, list[Element]] = {}
        self._graph = self.root
        for group in self.root.iter("g"):
            if has_class(group, "graph"):
                self._graph = group
            elif id := group.get("id"):
                self.parts.setdefault(id, []).append(group)
        if self._graph is not self.root and (background := self._graph.find("polygon")) is not None:
            self._graph.remove(background)
        # Graphviz moves the whole graph, so that its own coordinates have their origin at the bottom left.
        shift = re.search(r"translate\((\S+) (\S+)\)", self._graph.get("transform", ""))
        x, y = map(float, shift.groups()) if shift else (0.0, 0.0)
        width, height = size_of(svg)
        self._shift, self._bounds = (x, y), Bounds(-x, -y, width - x, height - y)

    def remove(self, element: Element) -> None:
        if element in (parent := self._parent[element]):
            parent.remove(element)

    def hide(self, id: str) -> None:
        for part in self.parts.pop(id, ()):
            self.remove(part)

    def style(self, id: str, looks: Collection[str]) -> None:
        """Apply the looks "faded", "pending", "chosen" and "focus" to all the parts with this id."""
        for part in self.parts.get(id, ()):
            _apply_looks(part, looks)

    def pin(self, id: str, content: str, looks: Collection[str] = ()) -> None:
        """Put a badge on top of a part, or beside or below it if its class is "aside" or "beneath"."""
        parts = self.parts.get(id, [])
        # An edge that shares its id with a node leaves the badge to the node.
        for part in [part for part in parts if not has_class(part, "edge")] or parts:
            if (bounds := bounds_of(part)) is not None:
                self._pin(part, bounds, content, looks)

    def crop(self, margin: float = 4) -> None:
        """Give up the room that hidden parts have left. Do this before any badge is pinned."""
        found = [bounds for part in self._graph if (bounds := bounds_of(part))]
        if found and self._graph is not self.root:
            lefts, tops, rights, bottoms = zip(*found, strict=True)
            self._bounds = Bounds(
                min(lefts) - margin, min(tops) - margin, max(rights) + margin, max(bottoms) + margin
            )

    def figure(self) -> Figure:
        """Return the drawing as it now is, with room for any badges that stick out."""
        left, top, right, bottom = self._bounds
        for element in self.root.iter():
            element.attrib.pop("id", None)  # Several drawings may end up in one file.
        body = "".join(tostring(child, encoding="unicode") for child in self.root)
        x, y = -left - self._shift[0], -top - self._shift[1]
        # Edges and labels rely on the SVG defaults, which Figure.placed changes for small pictures.
        return Figure(
            right - left,
            bottom - top,
            f'<g transform="translate({x:.1f} {y:.1f})" stroke-linecap="butt">{body}</g>',
        )

    def _pin(self, part: Element, bounds: Bounds, content: str, looks: Collection[str]) -> None:
        width, height, gap = text_width(content) + 14, 18, 6
        inside = Figure(0, 0, text(width / 2, 9, content, font_weight="bold")).placed(0, 0)
        aside = has_class(part, "aside")
        x = bounds.right + gap if aside else (bounds.left + bounds.right - width) / 2
        if aside or has_class(part, "edge"):
            middle = (bounds.top + bounds.bottom) / 2
        elif any(has_class(group, "beneath") for group in self._groups_around(part)):
            middle = bounds.bottom + 7
        else:
            middle = bounds.top - 5
        y = middle - height / 2
        frame = box(0, 0, width, height, rx=8, fill=_BADGE_FILL, stroke=_BADGE_LINE)
        badge = fromstring(f'<g class="badge" transform="translate({x:.1f} {y:.1f})">{frame}{inside}</g>')
        _apply_looks(badge, looks)
        if "focus" in looks:
            badge[0].set("stroke-width", "1.8")
        self._graph.append(badge)
        left, top, right, bottom = self._bounds
        self._bounds = Bounds(
            min(left, x - 2), min(top, y - 2), max(right, x + width + 2), max(bottom, y + height + 2)
        )

    def _groups_around(self, element: Element) -> Iterator[Element]:
        """Yield the element, and then each group that holds it."""
        yield element
        if element in self._parent:
            yield from self._groups_around(self._parent[element])


def has_class(element: Element, name: str) -> bool:
    return name in element.get("class", "").split()


def own_elements(part: Element) -> Iterator[Element]:
    """Yield all that a part holds, except for the small pictures in it."""
    for child in part:
        if not has_class(child, "figure"):
            yield child
            yield from own_elements(child)


def bounds_of(part: Element) -> Bounds | None:
    """Return the box around a part's outlines and labels, or None if it has neither."""
    points: list[tuple[float, float]] = []
    for element in own_elements(part):
        if outline := element.get("points") or element.get("d"):
            numbers = list(map(float, _NUMBER.findall(outline)))
            points += zip(numbers[::2], numbers[1::2], strict=False)
        elif element.tag == "ellipse":
            x, y, rx, ry = (float(element.get(name, 0)) for name in ("cx", "cy", "rx", "ry"))
            points += (x - rx, y - ry), (x + rx, y + ry)
        elif element.tag == "rect":
            x, y, width, height = (float(element.get(name, 0)) for name in ("x", "y", "width", "height"))
            points += (x, y), (x + width, y + height)
    # A node's label lies within its outline, if it has one.
    if not points or has_class(part, "edge"):
        for label in own_elements(part):
            if label.tag == "text":
                x, y, size = (float(label.get(name, 0)) for name in ("x", "y", "font-size"))
                width = text_width(label.text or "", size)
                x -= width * {"middle": 0.5, "end": 1}.get(label.get("text-anchor", ""), 0)
                points += (x, y - size), (x + width, y + size / 4)
    if not points:
        return None
    xs, ys = zip(*points, strict=True)
    return Bounds(min(xs), min(ys), max(xs), max(ys))


def _apply_looks(part: Element, looks: Collection[str]) -> None:
    if "faded" in looks and "focus" not in looks:
        part.set("opacity", "0.42")
    for shape in own_elements(part):
        if shape.tag not in _SHAPES:
            continue
        if "pending" in looks:
            shape.set("stroke-dasharray", "5 3")
        for look, (colour, width) in _OUTLINES.items():
            if look in looks and shape.get("stroke") != "none":
                shape.set("stroke", colour)
                # An edge that is as wide as its weight stays so.
                if not has_class(part, "weighted"):
                    shape.set("stroke-width", width)
