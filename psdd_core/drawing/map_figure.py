"""The map of a circuit as a figure for a file. On screen, assets/player/map.js paints the map.

The map has a bar for each vtree node, cut into pieces for its circuit nodes: see circuit_map.py.
"""

from collections.abc import Collection, Mapping
from itertools import pairwise

from psdd_core.drawing.circuit_map import CircuitMap, MapBar
from psdd_core.drawing.shapes import SMALLEST_FONT, Figure, box, text, text_width

_PLAIN, _ON_STAGE = ("#dfe3e8", "#b4d0fa", "#ffd999"), ("#8793a1", "#4b8fea", "#eb9a1c")
"""Colours for the root, the primes' side and the subs' side. Darker ones mark the drawn nodes."""
_ROUTE = "#087f5b"


def map_figure(
    layout: CircuitMap, width: float, on_stage: Collection[int], route: Mapping[int, str]
) -> Figure:
    """The nodes `on_stage` are outlined, and those of a world's `route` carry their factors."""
    step, row = width / layout.length, 200 if layout.upright else max(9, min(22, 260 / layout.rows))
    gap = min(3, step / 5)

    def span(bar: MapBar, start: float = 0, end: float = 1) -> tuple[float, float, float, float]:
        wide, tall = (bar.stop - bar.start) * step - gap, (row - 2) * bar.fullness
        x, y = bar.start * step + gap / 2, (bar.row + 1) * row - 2 - tall
        if layout.upright:
            return x, y + start * tall, wide, (end - start) * tall
        return x + start * wide, y, (end - start) * wide, tall

    ground, marks = [], []
    for bar, (first, stop) in zip(layout.bars, pairwise(layout.first), strict=True):
        ground.append(box(*span(bar), fill=_PLAIN[bar.side]))
        for piece in range(first, stop):
            node, (x, y, wide, tall) = (
                layout.nodes[piece],
                span(bar, layout.starts[piece], layout.ends[piece]),
            )
            if node in route or node in on_stage:
                fill = _ROUTE if node in route else _ON_STAGE[bar.side]
                marks.append(
                    box(x, y, wide, tall, fill=fill, stroke="#212529", stroke_width=min(1, step / 6))
                )
                if (factor := route.get(node)) and text_width(factor) < wide and tall > SMALLEST_FONT:
                    marks.append(text(x + wide / 2, y + tall / 2, factor, fill="white"))
            elif piece > first and (tall if layout.upright else wide) > 2.5:
                ground.append(box(x, y, *((wide, 1) if layout.upright else (1, tall)), fill="white"))
    names = _names(layout, step, row)
    return Figure(width, names.height, "".join([*ground, *marks, names.body]))


def _names(layout: CircuitMap, step: float, row: float) -> Figure:
    """The variables' names under their leaves. Wide names are turned, and crowded ones are left out."""
    body, free, longest = "", 0.0, max(map(text_width, layout.names))
    turned = longest > step * layout.length / len(layout.names)
    for bar in sorted(layout.bars[: len(layout.names)]):
        x, y, name = (bar.start + 0.5) * step, (bar.row + 1) * row, layout.names[bar.first_name]
        if not turned:
            body += text(x, y + 8, name)
        elif x >= free and (step >= SMALLEST_FONT - 2 or layout.upright):
            body += text(x, y + 2, name, "end", transform=f"rotate(-90 {x:.1f} {y + 2:.1f})")
            free = x + SMALLEST_FONT - 2.01
    return Figure(
        step * layout.length, round(layout.rows * row + (longest + 4 if turned and body else 18)), body
    )
