"""Lays out a tree of primes from left to right, with its elements in one column at the right.

Each leaf has a row, so each branch owns a band of rows. While a branch is unfinished, nothing has been drawn
in its band to its right. Its tag, which shows the formula that remains, stands there and so covers nothing.
Graphviz cannot share one space between things that are shown at different times, hence this layout.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from psdd_core.drawing.formulas import wrap
from psdd_core.drawing.layout import MUTED, NEUTRAL, PRIME, SUB, BoxContent
from psdd_core.drawing.shapes import FONT, Figure, box, line, polygon, text, text_width

# All sizes are in points.
_FONT_SIZE, _LINE_HEIGHT, _LETTER_WIDTH = 15, 18, 8.6
_BOX_HEIGHT, _PADDING, _MARGIN = 26, 5, 6
_ROW_GAP, _COLUMN_GAP, _BRACKET_GAP = 7, 15, 14
_TAG_WIDTH, _TAG_LINES = 380, 5
"""The greatest width of a tag, and its greatest number of lines."""
_FEW_ROWS = 6
_TAG_FILL, _TAG_OUTLINE = "#fff9db", "#8a6d00"


@dataclass(eq=False)
class TreeNode:
    """A test on a path, or what ends a path. It shares its id with the edge that leads to it."""

    id: str
    kind: Literal["test", "skipped", "note", "element"]
    label: str = ""
    sides: Sequence[BoxContent] = ()
    """An element's prime and sub. Their cells have the ids `{id}p` and `{id}s`."""
    tag: Callable[[int], str] | None = None
    """Given a number of characters, returns the remaining formula cut to that length. Its id is `{id}t`."""
    children: list[TreeNode] = field(default_factory=list)
    joins: Sequence[TreeNode] = ()
    """For the result of a compression, which is on no path: the elements that it replaces."""


def prime_tree_svg(root: TreeNode, compressed: Sequence[TreeNode] = ()) -> str:
    """Each `compressed` element gets a row below the last of the elements that it joins."""
    return _Layout(root, compressed).svg()


class _Layout:
    def __init__(self, root: TreeNode, compressed: Sequence[TreeNode]) -> None:
        self.depth = dict(_depths(root))
        self.compressed = compressed
        self._place_rows()
        self._place_columns()

    def _place_rows(self) -> None:
        rows = [node for node in self.depth if not node.children]
        for joined in self.compressed:
            rows.insert(1 + max(map(rows.index, joined.joins)), joined)
        self.band: dict[TreeNode, tuple[float, float]] = {}
        self.y: dict[TreeNode, float] = {}
        top: float = _MARGIN
        # A small tree can afford taller rows, in which long tags have more lines.
        long_tags = len(rows) <= _FEW_ROWS and any(
            n.tag and len(n.tag(80)) > 44 for n in self.depth if self.depth[n]
        )
        least = 3 * _LINE_HEIGHT + 4 if long_tags else _BOX_HEIGHT
        for node in rows:
            height = max(least, _box_height(node))
            self.band[node], self.y[node] = (top, top + height), top + height / 2
            top += height + _ROW_GAP
        self.height = top - _ROW_GAP + _MARGIN
        for node in reversed(self.depth):
            if node.children:
                first, last = node.children[0], node.children[-1]
                self.band[node] = self.band[first][0], self.band[last][1]
                self.y[node] = (self.y[first] + self.y[last]) / 2

    def _place_columns(self) -> None:
        tests = [node for node in self.depth if node.kind != "element"]
        widths = [0.0] * (1 + max(self.depth[node] for node in tests))
        for node in tests:
            widths[self.depth[node]] = max(widths[self.depth[node]], _width(node))
        starts: list[float] = [_MARGIN]
        for width in widths:
            starts.append(starts[-1] + width + _COLUMN_GAP)
        self.x = {node: starts[self.depth[node]] for node in tests}
        self.column_end = {node: starts[self.depth[node] + 1] - _COLUMN_GAP for node in tests}
        elements = [node for node in (*self.depth, *self.compressed) if node.kind == "element"]
        # A bare ⊥ may stand in the elements' column, since its row holds no element.
        left = max((starts[self.depth[node]] for node in elements if node in self.depth), default=0)
        self.x |= dict.fromkeys(elements, left)
        self.cells = [max((_size(node.sides[side])[0] for node in elements), default=0) for side in (0, 1)]
        self.right = left + sum(self.cells)
        self.lanes = _lanes(
            {each: (min(self.y[e] for e in each.joins), self.y[each]) for each in self.compressed}
        )
        ends = [
            starts[-1] - _COLUMN_GAP,
            self.right + _BRACKET_GAP * (2 + max(self.lanes.values(), default=-2)),
        ]
        for node in tests:
            if node.tag:
                ends.append(self._tag_start(node) + min(_TAG_WIDTH, _size(node.tag(60))[0]))
        self.width = max(ends) + _MARGIN

    def svg(self) -> str:
        edges = [self._edge(node, child) for node in self.depth for child in node.children]
        edges += map(self._bracket, self.compressed)
        nodes = [self._node(node) for node in (*self.depth, *self.compressed)]
        tags = [self._tag(node, node.tag) for node in self.depth if node.tag]
        looks = f'color="black" font-family="{FONT}" font-size="{_FONT_SIZE}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width:.0f} {self.height:.0f}">'
            f'<g class="graph" {looks}>{"".join(edges + nodes + tags)}</g></svg>'
        )

    def _edge(self, parent: TreeNode, child: TreeNode) -> str:
        """The edge bends between the columns, so that it crosses no other node."""
        start, y = (self.x[parent] + _width(parent), self.y[parent]), self.y[child]
        bend = self.column_end[parent] + _COLUMN_GAP / 2
        return _group(child.id, "edge", line([start, (bend, start[1]), (bend, y), (self.x[child], y)], 1))

    def _bracket(self, joined: TreeNode) -> str:
        """Lines from the compressed elements meet, and lead to their result."""
        lane, y = self.right + _BRACKET_GAP * (1.5 + self.lanes[joined]), self.y[joined]
        ys = sorted(self.y[each] for each in joined.joins)
        body = line([(self.right, ys[0]), (lane, ys[0]), (lane, y), (self.right + 8, y)], 1.5)
        body += "".join(line([(self.right, each), (lane, each)], 1.5) for each in ys[1:])
        body += polygon(
            [(self.right + 3, y), (self.right + 10, y - 4), (self.right + 10, y + 4)], stroke="black"
        )
        return _group(joined.id, "edge", body)

    def _node(self, node: TreeNode) -> str:
        x, y = self.x[node], self.y[node]
        if node.kind == "element":
            cells, height = "", _box_height(node)
            for name, content, width, fill in zip("ps", node.sides, self.cells, (PRIME, SUB), strict=True):
                frame = box(
                    x, y - height / 2, width, height, fill="white" if content == "⊥" else fill, stroke="black"
                )
                cells += f'<g id="{node.id}{name}">{frame}{_centred(content, x + width / 2, y)}</g>'
                x += width
            return _group(node.id, "node", cells)
        width, height = _width(node), _BOX_HEIGHT if node.label else 12
        looks: dict[str, object] = {"fill": "white"} if node.kind == "note" else {"fill": NEUTRAL, "rx": 9}
        colour = MUTED if node.kind == "skipped" else "black"
        if node.kind == "skipped":
            looks["stroke_dasharray"] = "2 3"
        frame = box(x, y - height / 2, width, height, stroke="black", **looks)
        return _group(node.id, "node", frame + text(x + width / 2, y, node.label, fill=colour))

    def _tag_start(self, node: TreeNode) -> float:
        return self.x[node] + _width(node) + 8

    def _tag(self, node: TreeNode, write: Callable[[int], str]) -> str:
        left, (top, bottom) = self._tag_start(node), self.band[node]
        available = min(_TAG_WIDTH, self.width - _MARGIN - left)
        lines = min(_TAG_LINES, int((bottom - top - 4) // _LINE_HEIGHT))
        letters = max(4, int(available / _LETTER_WIDTH))
        length = max(letters * lines, 4)
        while True:
            formula = wrap(write(length), letters) if lines > 1 else write(length)
            width, height = _size(formula)
            if (width <= available + 1 and formula.count("\n") < lines) or length <= 4:
                break
            length, letters = int(0.9 * length), letters - (1 if width > available else 0)
        y = min(max(self.y[node], top + height / 2), bottom - height / 2)
        frame = box(left, y - height / 2, width, height, rx=4, fill=_TAG_FILL, stroke=_TAG_OUTLINE)
        return _group(f"{node.id}t", "tag", frame + _centred(formula, left + width / 2, y))


def _depths(root: TreeNode) -> Iterator[tuple[TreeNode, int]]:
    """Yield the nodes with their depths, parents first and otherwise from top to bottom."""
    stack = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        yield node, depth
        stack += ((child, depth + 1) for child in reversed(node.children))


def _lanes(spans: dict[TreeNode, tuple[float, float]]) -> dict[TreeNode, int]:
    """Give each bracket the innermost lane that is free between its top and its bottom."""
    lanes: dict[TreeNode, int] = {}
    for node, (top, bottom) in spans.items():
        taken = {lane for other, lane in lanes.items() if spans[other][0] < bottom and top < spans[other][1]}
        lanes[node] = min(set(range(len(taken) + 1)) - taken)
    return lanes


def _box_height(node: TreeNode) -> float:
    return max([_BOX_HEIGHT, *(_size(side)[1] for side in node.sides)])


def _width(node: TreeNode) -> float:
    return max(_BOX_HEIGHT, _size(node.label)[0]) if node.label else 12


def _size(content: BoxContent) -> tuple[float, float]:
    """The width and height of a box around a text or a picture."""
    if isinstance(content, Figure):
        return content.width + 2 * _PADDING, content.height + 2 * _PADDING
    lines = content.split("\n")
    return max(text_width(each, _FONT_SIZE) for each in lines) + 2 * _PADDING, len(lines) * _LINE_HEIGHT + 4


def _centred(content: BoxContent, x: float, y: float) -> str:
    if isinstance(content, Figure):
        return content.placed(x - content.width / 2, y - content.height / 2)
    lines = content.split("\n")
    return "".join(
        text(x, y + (at - (len(lines) - 1) / 2) * _LINE_HEIGHT, each) for at, each in enumerate(lines)
    )


def _group(id: str, kind: str, body: str) -> str:
    return f'<g id="{id}" class="{kind}">{body}</g>'
