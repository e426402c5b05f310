"""Writing new cells into a CSV file's text, so that its quotes, padding and line ends stay as they are."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from psdd_core.files.export import defused
from psdd_core.tables.body import Body
from psdd_core.tables.cells import NO_UNIT, cell_text, trimmed
from psdd_core.tables.notation import guess_decimal_mark
from psdd_core.tables.raw_table import Cell, TextSource, lines_with_ends
from psdd_core.tables.tally import Tally

_QUOTED = '"(?:[^"]|"")*+"'


def edited_text(
    body: Body,
    source: TextSource,
    changes: Mapping[int, Mapping[int, Cell]],
    additions: Mapping[int, Sequence[Cell]],
) -> str:
    """The file's text with `changes` (by row and column) and with `additions` at the ends of their rows."""
    separator = source.separator
    rows, starts = lines_with_ends(source.text), body.table.lines_of_rows().tolist()
    if starts[-1] > len(body.table.cells):
        rows = ["".join(rows[start:end]) for start, end in pairwise(starts)] + rows[starts[-1] :]
    own_texts = set(body.table.texts)

    def written(cell: Cell, decimal_mark: str) -> str:
        text = cell_text(cell)
        if isinstance(cell, float):
            text = text.replace(".", decimal_mark)
        elif text not in own_texts:  # A text that the file holds already adds no risk, and must stay equal.
            text = str(defused(text))
        needs_quotes = separator in text or '"' in text or "\n" in text or (not text and separator == " ")
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text

    changed = {column for cells in changes.values() for column in cells}
    decimal_marks = {
        column: "," if has_decimal_comma(body, index) else "."
        for index, column in enumerate(body.columns_in_table.tolist())
        if column in changed
    }
    added_mark = "."
    if additions and separator != ",":
        sample = body.table.texts[np.unique(body.cells[:200, :200])].tolist()
        added_mark = body.options.decimal or guess_decimal_mark(body, sample, NO_UNIT)
    for row in changes.keys() | additions.keys():
        content = rows[row].rstrip("\r\n")
        cells, spaces = _split(content, separator)
        for column, cell in changes.get(row, {}).items():
            cells[column] = written(cell, decimal_marks[column])
        if row in additions:
            last = max(min(body.header.width, len(cells)), len(trimmed(cells))) - 1
            cells[last] = separator.join(
                [cells[last], *(written(cell, added_mark) for cell in additions[row])]
            )
        joined = "".join(map(str.__add__, spaces, [*cells, ""])) if spaces else separator.join(cells)
        rows[row] = joined + rows[row][len(content) :]
    return source.before + "".join(rows)


def has_decimal_comma(body: Body, column: int) -> bool:
    return Tally.of(body, column, decimal=body.options.decimal or "").decimal_comma


def _split(row: str, separator: str) -> tuple[list[str], list[str]]:
    """A row's cells with their quotes and padding and, if spaces separate them, the spaces around them."""
    if separator == " ":
        parts = re.split(rf"({_QUOTED}[^ \t]*|[^ \t]+)", row)
        return parts[1::2], parts[::2]
    if '"' not in row:
        return row.split(separator), []
    sign = re.escape(separator)
    return re.findall(f"((?: *{_QUOTED})?[^{sign}]*){sign}", row + separator), []
