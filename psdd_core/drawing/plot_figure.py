"""Draws the app's Plotly plots as static figures, for talks and print. Plotly would need a browser.

It covers what those plots use: lines, bands, markers, error bars, bars and heat maps, on one pair of axes.
"""

import html
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from psdd_core.drawing.page_layout import LINE, side_by_side, stacked
from psdd_core.drawing.plots import COLOURS
from psdd_core.drawing.shapes import Figure, Point, box, disc, line, polygon, text, text_width

WIDTH, HEIGHT = 680, 300
"""The size of the area between the axes."""
_GRID, _HEAT = "#dee2e6", "#6aa5e8"
_DASHES = {"solid": "none", "dash": "9 7", "dot": "1 6", "dashdot": "9 5 1 5", "longdash": "15 7"}
_CORNERS = {
    "square": (4, 0.125), "diamond": (4, 0), "triangle-up": (3, 0), "triangle-down": (3, 0.5),
    "star": (10, 0), "hexagram": (12, 0),
}  # fmt: skip
"""For each marker, its number of corners and the fraction of a turn by which it is rotated."""


class _Axis:
    """Maps values to positions from 0 to `length`, and chooses the ticks."""

    def __init__(self, layout: Any, values: Sequence[Any], length: float, is_vertical: bool) -> None:
        self.layout, self.length = layout, length
        self.categories = list(dict.fromkeys(value for value in values if isinstance(value, str)))
        numbers: list[float] = [self._number(value) for value in values if value is not None] or [0.0]
        low, high = min(numbers), max(numbers)
        margin = 0.5 if self.categories or layout.tickvals else 0.05 * (high - low) or 0.5
        bounds: tuple[float, float] = layout.range or (low - margin, high + margin)
        self.low, self.high = bounds
        self.runs_back = is_vertical != (layout.autorange == "reversed")

    def _number(self, value: Any) -> float:
        if isinstance(value, str):
            return self.categories.index(value)
        return math.log10(max(value, 1e-300)) if self.layout.type == "log" else float(value)

    def position(self, value: Any) -> float:
        share = (self._number(value) - self.low) / (self.high - self.low)
        return self.length * (1 - share if self.runs_back else share)

    def within(self, value: Any) -> float:
        """The position of the value, or the nearer end of the axis if the value lies beyond it."""
        return min(max(self.position(value), 0), self.length)

    def ticks(self) -> list[tuple[float, str]]:
        if self.categories or self.layout.tickvals:
            values, labels = self.layout.tickvals or self.categories, self.layout.ticktext or self.categories
            return [(self.position(x), html.unescape(label)) for x, label in zip(values, labels, strict=True)]
        if self.layout.type == "log":
            powers = range(math.floor(self.low), math.ceil(self.high) + 1)
            values = [
                digit * 10.0**power for power in powers for digit in ((1, 2, 5) if len(powers) < 7 else (1,))
            ]
        else:
            rough = (self.high - self.low) / 7
            step = next(s for d in (1, 2, 5, 10) if (s := d * 10.0 ** math.floor(math.log10(rough))) >= rough)
            values = [step * n for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        is_percent = (self.layout.tickformat or "").endswith("%")
        return [
            (self.position(x), (f"{100 * x:g}%" if is_percent else f"{x:,.8g}").replace("-", "−"))
            for x in values
            if self.low <= self._number(x) <= self.high
        ]


def plot_figure(plot: go.Figure) -> Figure:
    x = _Axis(plot.layout.xaxis, [v for trace in plot.data for v in _extent(trace, "x")], WIDTH, False)
    y = _Axis(plot.layout.yaxis, [v for trace in plot.data for v in _extent(trace, "y")], HEIGHT, True)
    body = line([(0, 0), (0, HEIGHT), (WIDTH, HEIGHT)], 1)
    for position, label in y.ticks():
        body += box(0, position - 0.4, WIDTH, 0.8, fill=_GRID) + text(-8, position, label, "end")
    # If the labels would touch, only every second or third is written.
    widest = max((text_width(label) for _, label in x.ticks()), default=0)
    for position, label in x.ticks()[:: math.ceil(len(x.ticks()) * (widest + 8) / WIDTH) or 1]:
        body += line([(position, HEIGHT), (position, HEIGHT + 4)], 1) + text(position, HEIGHT + 16, label)
    bars, keys = [trace for trace in plot.data if trace.type == "bar"], []
    for number, trace in enumerate(plot.data):
        if trace.type == "heatmap":
            body += "".join(_heat_map(trace, x, y))
            continue
        colour = _colour(trace, number)
        if trace.type == "bar":
            body += "".join(_bars(trace, x, y, colour, bars.index(trace), len(bars)))
        else:
            body += "".join(_scatter(trace, x, y, colour))
        if trace.name and plot.layout.showlegend is not False and trace.showlegend is not False:
            keys.append(_key(trace, colour))
    left = 40 + max((text_width(label) for _, label in y.ticks()), default=0)
    x_title, y_title = (html.unescape(axis.layout.title.text or "") for axis in (x, y))
    body += text(WIDTH / 2, HEIGHT + 42, x_title)
    body += f'<g transform="translate({10 - left:.1f} {HEIGHT / 2}) rotate(-90)">{text(0, 0, y_title)}</g>'
    width = left + WIDTH + widest / 2 + 6
    area = Figure(width, HEIGHT + 66, Figure(WIDTH, HEIGHT, body).placed(left, 12))
    return stacked([side_by_side(keys, 14, width), area], gap=2, centred=True)


def _values(trace: Any, axis: str) -> list[Any]:
    return [] if trace[axis] is None else np.asarray(trace[axis], object).tolist()


def _error_ends(trace: Any, axis: str) -> Iterator[tuple[int, float, float]]:
    """The index of each point that has an error bar along this axis, and the two ends of that bar."""
    errors = trace[f"error_{axis}"]
    if errors.array is not None:
        below = errors.array if errors.arrayminus is None else errors.arrayminus
        for index, (value, down, up) in enumerate(
            zip(_values(trace, axis), below, errors.array, strict=True)
        ):
            if None not in (value, down, up):
                yield index, value - down, value + up


def _extent(trace: Any, axis: str) -> list[Any]:
    """The values that the axis must cover."""
    if trace.type == "heatmap":
        return [0, len(trace.z if axis == "y" else trace.z[0]) - 1]
    from_zero = [0] if trace.type == "bar" and (axis == "x") == (trace.orientation == "h") else []
    return [
        *_values(trace, axis),
        *from_zero,
        *(end for _, *ends in _error_ends(trace, axis) for end in ends),
    ]


def _colour(trace: Any, number: int) -> str:
    given = (trace.type == "scatter" and trace.line.color) or trace.marker.color
    return given if isinstance(given, str) else COLOURS[number % len(COLOURS)]


def _scatter(trace: Any, x: _Axis, y: _Axis, colour: str) -> Iterator[str]:
    pairs = list(zip(_values(trace, "x"), _values(trace, "y"), strict=True))
    points = {at: (x.position(a), y.position(b)) for at, (a, b) in enumerate(pairs) if None not in (a, b)}
    if trace.fill and points:
        yield polygon(points.values(), fill=trace.fillcolor or colour)
    for index, *ends in _error_ends(trace, "x"):
        yield line([(x.position(end), points[index][1]) for end in ends], 2, color=colour)
    for index, *ends in _error_ends(trace, "y"):
        yield line([(points[index][0], y.position(end)) for end in ends], 2, color=colour)
    yield _line_and_markers(trace, list(points.values()), list(points.values()), colour)


def _line_and_markers(trace: Any, path: Sequence[Point], marked: Sequence[Point], colour: str) -> str:
    mode, drawn = trace.mode or "markers", ""
    if "lines" in mode and path:
        dash = trace.line.dash or "solid"
        dashes = _DASHES.get(dash) or (dash.replace("px", "") if "px" in dash else "15 5 1 5")
        drawn += line(path, trace.line.width or 2, color=colour, stroke_dasharray=dashes)
    if "markers" in mode:
        drawn += "".join(_marker(trace.marker, point, colour) for point in marked)
    return drawn


def _marker(marker: Any, centre: Point, colour: str) -> str:
    symbol = marker.symbol if isinstance(marker.symbol, str) else "circle"
    radius = (marker.size if isinstance(marker.size, int | float) else 10) / 2
    looks = {"fill": "none", "stroke": colour, "stroke_width": 2} if "open" in symbol else {"fill": colour}
    if (shape := symbol.removesuffix("-open")) not in _CORNERS:
        return disc(*centre, radius, **looks)
    count, turn = _CORNERS[shape]
    corners = []
    for corner in range(count):
        # Every second corner of a star points inward.
        reach, angle = (
            radius * (0.55 if count > 4 and corner % 2 else 1.2),
            math.tau * (corner / count + turn),
        )
        corners.append((centre[0] + reach * math.sin(angle), centre[1] - reach * math.cos(angle)))
    return polygon(corners, **looks)


def _bars(trace: Any, x: _Axis, y: _Axis, colour: str, index: int, count: int) -> Iterator[str]:
    """The bars of `count` traces stand side by side, and this trace's are at `index` in each group."""
    is_horizontal = trace.orientation == "h"
    across, along = (y, x) if is_horizontal else (x, y)
    places, lengths = (_values(trace, axis) for axis in ("yx" if is_horizontal else "xy"))
    centres = [across.position(place) for place in places]
    width = 0.85 * min(np.diff(sorted(centres)), default=across.length / 2) / count
    for centre, length in zip(centres, lengths, strict=True):
        if length is not None:
            start, (base, end) = (
                centre + (index - count / 2) * width,
                sorted(along.within(x) for x in (0, length)),
            )
            sides = (base, start, end - base, width) if is_horizontal else (start, base, width, end - base)
            yield box(*sides, fill=colour)


def _heat_map(trace: Any, x: _Axis, y: _Axis) -> Iterator[str]:
    width, height = WIDTH / len(trace.z[0]), HEIGHT / len(trace.z)
    for row, shades in enumerate(trace.z):
        for column, shade in enumerate(shades):
            middle = x.position(column), y.position(row)
            cell = middle[0] - width / 2 + 1, middle[1] - height / 2 + 1, width - 2, height - 2
            yield box(*cell, fill="#eef3fa") + box(*cell, fill=_HEAT, fill_opacity=shade)
            if trace.texttemplate:
                yield text(*middle, trace.text[row][column])


def _key(trace: Any, colour: str) -> Figure:
    name, middle = html.unescape(trace.name), LINE / 2 + 4
    sample = box(6, middle - 6, 20, 12, fill=colour)
    if trace.type == "scatter":
        sample = _line_and_markers(trace, [(0, middle), (32, middle)], [(16, middle)], colour)
    return Figure(38 + text_width(name), LINE + 8, sample + text(38, middle, name, "start"))
