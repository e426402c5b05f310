"""Pascal's triangle, with the row from which the sampler draws how many elements to compress."""

from collections.abc import Sequence
from math import comb

from psdd_core.drawing.layout import MUTED, NEUTRAL
from psdd_core.drawing.shapes import Figure, box, text, text_width
from psdd_core.figures import whole

_FEWEST_ROWS, _MOST_ROWS = 5, 7
_ROW_HEIGHT, _CELL_WIDTH, _LINE_HEIGHT, _FONT_SIZE = 38, 46, 26, 19
_ROW_COLOUR, _DRAWN_COLOUR = "#ffe8cc", "#ffa94d"


def pascal_triangle(n: int, k: int) -> Figure:
    """The triangle with row n shaded and its entry k marked, beside the chance of each k."""
    sizes = _around(k, n)
    rows = list(range(max(_FEWEST_ROWS, n + 1))) if n < _MOST_ROWS else [*range(_FEWEST_ROWS - 1), None, n]
    long_row = n >= _MOST_ROWS
    cell = (
        max(_CELL_WIDTH, *(text_width(_number(n, size), _FONT_SIZE) + 10 for size in sizes))
        if long_row
        else _CELL_WIDTH
    )
    margin = text_width(f"n = {n}", 16) + 14
    width = margin + (cell * (len(sizes) + 1) if long_row else _CELL_WIDTH * len(rows))
    middle, body = (margin + width) / 2, ""
    for at, row in enumerate(rows):
        y = (at + 0.5) * _ROW_HEIGHT
        if row is None:
            body += text(middle, y, "⋮", fill=MUTED, font_size=_FONT_SIZE)
            continue
        if row == n:
            body += box(0, y - _ROW_HEIGHT / 2, width + 4, _ROW_HEIGHT, rx=8, fill=_ROW_COLOUR)
            body += text(6, y, f"n = {n}", "start", font_size=16, font_weight="bold")
        entries, step = (sizes, cell) if row == n and long_row else (range(row + 1), _CELL_WIDTH)
        for place, size in enumerate(entries):
            x = middle + (place - (len(entries) - 1) / 2) * step
            fill = NEUTRAL if row != n else _DRAWN_COLOUR if size == k else "white"
            outline = {"stroke": "black", "stroke_width": 2} if (row, size) == (n, k) else {}
            body += box(x - step / 2 + 3, y - 15, step - 6, 30, rx=15, fill=fill, **outline)
            # The sampler never picks the empty set.
            counts = row == n and size > 0
            looks = {"font_weight": "bold"} if counts else {"fill": MUTED}
            body += text(x, y + 2, _number(row, size), font_size=_FONT_SIZE, **looks)
        if row == n and long_row:
            half = (len(sizes) / 2 + 0.25) * cell
            body += text(middle - half, y, "…") + (text(middle + half, y, "…") if sizes[-1] < n else "")
    chances, height = _chances(n, k, sizes), len(rows) * _ROW_HEIGHT
    body += chances.placed(width + 26, (height - chances.height) / 2)
    return Figure(width + 30 + chances.width, height, body)


def _around(k: int, n: int) -> range:
    """The numbers of elements to list: all of them, or in a long row those nearest to k."""
    if n < _MOST_ROWS:
        return range(1, n + 1)
    first = max(1, min(k - 1, n - 2))
    return range(first, first + 3)


def _number(n: int, k: int) -> str:
    return whole(comb(n, k), 5)


def _chances(n: int, k: int, sizes: Sequence[int]) -> Figure:
    lines = [("k", "Sets of k", "Chance")]
    lines += [(str(size), _number(n, size), f"{comb(n, size) / (2**n - 1):.0%}") for size in sizes]
    widths = [max(text_width(line[column], 16) for line in lines) + 16 for column in range(3)]
    body = box(0, (1 + sizes.index(k)) * _LINE_HEIGHT, sum(widths), _LINE_HEIGHT, rx=6, fill=_DRAWN_COLOUR)
    for at, line in enumerate(lines):
        for column, words in enumerate(line):
            x = sum(widths[:column]) + widths[column] / 2
            body += text(x, (at + 0.5) * _LINE_HEIGHT, words, font_size=16, fill="black" if at else MUTED)
    return Figure(sum(widths), len(lines) * _LINE_HEIGHT, body)
