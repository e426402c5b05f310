"""Arranges figures and wrapped text into one larger figure, for picture files and printed pages."""

import math
from collections.abc import Iterable, Iterator, Sequence

from psdd_core.drawing.shapes import SMALLEST_FONT, Figure, text, text_width

LINE = 18
"""The height of a line of text."""


def paragraph(words: str, width: float, *, bold: bool = False, size: float = SMALLEST_FONT) -> Figure:
    """Set plain text in lines of at most `width`. A newline in it starts a new line."""
    # Bold letters are up to a tenth wider.
    measured_size, leading = size * (1.1 if bold else 1), LINE * size / SMALLEST_FONT
    lines = [line for part in words.splitlines() for line in _wrapped(part, width, measured_size)]
    looks = {"font_size": size, "font_weight": "bold" if bold else "normal"}
    body = "".join(
        text(0, (at + 0.78) * leading - 5, line, "start", **looks) for at, line in enumerate(lines) if line
    )
    return Figure(
        max((text_width(line, measured_size) for line in lines), default=0), len(lines) * leading, body
    )


def _wrapped(words: str, width: float, size: float) -> Iterator[str]:
    line = ""
    for word in words.split():
        if line and text_width(f"{line} {word}", size) > width:
            yield line
            line = ""
        line = f"{line} {word}" if line else word
    yield line


def stacked(figures: Iterable[Figure], gap: float = 0, *, centred: bool = False) -> Figure:
    """Put the figures under one another. Empty figures take no room."""
    shown = [figure for figure in figures if figure.height]
    width = max((figure.width for figure in shown), default=0)
    body, y = "", 0.0
    for figure in shown:
        body += figure.placed((width - figure.width) / 2 if centred else 0, y)
        y += figure.height + gap
    return Figure(width, max(0, y - gap), body)


def side_by_side(figures: Sequence[Figure], gap: float = 0, width: float = math.inf) -> Figure:
    """Put the figures in a row, with their tops level. A new row starts where one would exceed `width`."""
    rows: list[Figure] = []
    for figure in figures:
        if rows and (x := rows[-1].width + gap) + figure.width <= width:
            _, height, body = rows[-1]
            rows[-1] = Figure(x + figure.width, max(height, figure.height), body + figure.placed(x, 0))
        else:
            rows.append(figure)
    return stacked(rows, gap)


def fitted(figure: Figure, width: float, height: float, largest: float = 1.5) -> Figure:
    """Scale the figure to fit a box of this size, by at most `largest`, and centre it there."""
    scale = min(largest, width / (figure.width or 1), height / (figure.height or 1))
    x, y = (width - scale * figure.width) / 2, (height - scale * figure.height) / 2
    return Figure(
        width, height, f'<g transform="translate({x:.1f} {y:.1f}) scale({scale:.4f})">{figure.body}</g>'
    )
