"""A card of the player's side column as a figure for print. On screen, assets/player/cards.js draws it."""

import re
from collections.abc import Iterator, Sequence

from psdd_core.drawing.layout import size_of
from psdd_core.drawing.page_layout import LINE, paragraph, side_by_side, stacked
from psdd_core.drawing.shapes import Figure, box, text, text_width
from psdd_core.walkthroughs.walkthrough import Bars, Card, Table, Worlds

_HIGHLIGHT, _MARKED_BAR, _PLAIN_BAR, _RULE = "#fde1cd", "#f76707", "#adb5bd", "#ced4da"
_BAR_HEIGHT, _CELL_PADDING = 40, 5


def card_figure(card: Card, width: float = 320) -> Figure:
    """Draw the card without its buttons. Text wraps at `width`, but a table or a chart may be wider."""
    return stacked([paragraph(card.title, width, bold=True), *_blocks(card, width)], gap=6)


def _blocks(card: Card, width: float) -> Iterator[Figure]:
    for block in card.blocks:
        match block:
            case str():
                yield paragraph(block, width)
            case Card():
                yield card_figure(block, width)
            case Table():
                yield _table(block, width)
            case Bars():
                yield _bars(block)
            case Worlds():
                yield side_by_side([_world(*world) for world in block.worlds], gap=10, width=width)


def _table(table: Table, width: float) -> Figure:
    rows: list[Sequence[str]] = [table.header] if table.header else []
    marked = {len(rows) + row for row in table.marked}
    rows += table.rows
    columns = max(map(len, rows), default=0)
    cells = [[paragraph(cell, 0.8 * width, bold=at in marked) for cell in row] for at, row in enumerate(rows)]
    widths = [
        max(row[column].width for row in cells if column < len(row)) + 2 * _CELL_PADDING
        for column in range(columns)
    ]
    body, y = "", 0.0
    for at, row in enumerate(cells):
        height = max((cell.height for cell in row), default=LINE) + 4
        if at in marked:
            body += box(0, y, sum(widths), height, fill=_HIGHLIGHT)
        for column, cell in enumerate(row):
            body += cell.placed(sum(widths[:column]) + _CELL_PADDING, y + 2)
        y += height
        body += box(0, y - 0.5, sum(widths), 0.5, fill=_RULE)
    return Figure(sum(widths), y, body)


def _bars(chart: Bars) -> Figure:
    figures = []
    for at, (label, share, caption) in enumerate(chart.bars):
        width, height = max(24, text_width(label), text_width(caption)), max(1, share * _BAR_HEIGHT)
        base, marked = LINE + _BAR_HEIGHT, at in chart.marked
        weight = "bold" if marked else "normal"
        body = box(0, base - height, width, height, fill=_MARKED_BAR if marked else _PLAIN_BAR)
        body += text(width / 2, base - height - LINE / 2, caption, font_weight=weight)
        body += text(width / 2, base + LINE / 2, label, font_weight=weight)
        figures.append(Figure(width, base + LINE, body))
    return side_by_side(figures, gap=4)


def _world(svg: str, caption: str) -> Figure:
    picture = Figure(*size_of(svg), re.sub("</?svg[^>]*>", "", svg))
    return stacked([picture, paragraph(caption, max(picture.width, 120))], centred=True)
