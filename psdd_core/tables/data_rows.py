"""Which of the rows below a table's header are data, and notes on those that are skipped."""

import math
from collections.abc import Iterable, Sequence
from textwrap import shorten
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdd_core.errors import PsddError
from psdd_core.logic.names import counted, listed
from psdd_core.rows import Indices
from psdd_core.tables.cells import read_number, read_numbers, trimmed
from psdd_core.tables.extra_rows import MOST_FOOTER_ROWS, counts_cases, has_summary_label, is_footer
from psdd_core.tables.header import Header
from psdd_core.tables.raw_table import CellRange, Codes, RawTable, SheetSource

Mask = NDArray[np.bool_]


class DataRows(NamedTuple):
    rows: Indices
    """The numbers of the table's rows that are data."""
    footer_rows: int
    notes: list[str]


def find_data_rows(
    table: RawTable, header: Header, blank: Mask, footer_rows: int | None, empty_rows: bool
) -> DataRows:
    """Skip blank rows, comments, repeated headers and the footer. A row of the wrong length is refused.

    `blank` tells which of the table's texts are blank. `footer_rows` is guessed if it is None. A row of only
    separators is data if `empty_rows`.
    """
    cells, width = table.cells[header.first :], header.width
    lengths = np.full(len(cells), cells.shape[1]) if table.lengths is None else table.lengths[header.first :]
    empty = _rows_matching(cells, [blank] * cells.shape[1])
    ragged = ~empty & ((lengths < width) | ~blank[cells[:, width:]].all(axis=1))
    comments = _heading_rows(table, header)
    comments[ragged] = [text.startswith(("#", "%", "```")) for text in table.texts[cells[ragged, 0]]]
    repeated = np.zeros(len(cells), bool)
    if header.row is not None and any(header.names or ()) and width > 1:
        repeated = _repeated_headers(table, cells, table.row(header.row)[:width])

    filled = np.flatnonzero(~((empty & table.is_file) | comments | repeated)) + header.first
    if footer_rows is None:
        footer_rows = _guess_footer_rows(table, filled, width) if table.is_file else 0
    elif footer_rows and footer_rows >= len(filled):
        raise PsddError(f"{table.name} has no rows above a footer of {counted(footer_rows, 'row')}.")
    footer = filled[len(filled) - footer_rows :]
    above_footer = np.arange(len(cells)) < (footer[0] - header.first if footer_rows else len(cells))

    if len(wrong_length := np.flatnonzero(ragged & ~comments & above_footer)):
        row = int(wrong_length[0])
        amount = f"{lengths[row]} or more" if lengths[row] > width + 1 else f"{lengths[row]}"
        hint = (
            ", or set the number of footer rows" if row + header.first in filled[-MOST_FOOTER_ROWS:] else ""
        )
        raise PsddError(
            f"{table.location(header.first + row)}: the table has {counted(width, 'column')}, "
            f"but this row has {amount}. Mark a missing cell with ? or NA{hint}."
        )
    if empty_rows or not table.is_file:
        empty &= lengths < width
    if not len(rows := np.flatnonzero(above_footer & ~(empty | comments | repeated))):
        raise PsddError(f"{table.name} has a header, but no rows.")

    skipped = {
        "repeated header": repeated.sum(),
        "empty row": (empty & above_footer & (lengths > 1)).sum(),
        "comment": comments.sum(),
    }
    notes = _header_notes(table, header)
    notes += [f"Skipped {counted(int(number), kind)}." for kind, number in skipped.items() if number]
    if footer_rows:
        notes.append(
            f"Skipped {counted(footer_rows, 'footer row')} ({_excerpt(table, footer[0])}). "
            "If that is data, set the number of footer rows."
        )
    return DataRows(rows + header.first, footer_rows, notes)


def _header_notes(table: RawTable, header: Header) -> list[str]:
    notes = []
    if header.titles:
        notes.append(f"Skipped {counted(header.titles, 'line')} above the table.")
    if header.extra:
        notes.append(
            f"Read {header.extra + 1} rows as the header, down to {_excerpt(table, header.first - 1)}. "
            "If that is data, set the number of header rows."
        )
    if header.doubtful:
        notes.append(
            f"Read {listed(header.names or [], 4)} as names. If that is data, say there is no header."
        )
    return notes


def _excerpt(table: RawTable, row: int) -> str:
    return f"“{shorten(', '.join(filter(None, trimmed(table.row(row)))), 60, placeholder=' …')}”"


def _guess_footer_rows(table: RawTable, rows: Indices, width: int) -> int:
    """How many of the last `rows` are notes or totals, as judged against the rows above them."""
    summaries = table.source.summary_rows if isinstance(table.source, SheetSource) else ()
    sample = rows if len(rows) <= 100 else np.concatenate([rows[:40], rows[-60:]])
    texts = [[cell.strip() for cell in table.row(row)[:1000]] for row in sample]

    def are_footer(count: int) -> bool:
        data, above = texts[:-count], rows[:-count]
        set_apart = rows[-count] - above[-1] > 1 and above[-1] - above[0] == len(above) - 1
        return all(
            row in summaries
            or is_footer(cells, data, min(width, 1000), bool(set_apart))
            or (has_summary_label(cells, data) and (counts_cases(cells, data) or _sums_up(table, row, above)))
            for row, cells in zip(rows[: -count - 1 : -1], texts[::-1], strict=False)
        )

    # A footer that is longer than the data above it is more likely data.
    counts = range(min(MOST_FOOTER_ROWS, len(rows) - 1, len(rows) // 2 + 1), 0, -1)
    return next((count for count in counts if are_footer(count)), 0)


def _sums_up(table: RawTable, row: int, above: Indices) -> bool:
    """Whether one of the row's numbers is the sum or the mean of the numbers above it."""
    for column, text in enumerate(table.row(row)[:50]):
        if len(above) <= 1 or math.isnan(read_number(text)):
            continue
        for comma in False, True:
            numbers = read_numbers(table.texts[table.cells[above, column]], comma)
            numbers, own = numbers[~np.isnan(numbers)], read_number(text, comma)
            results = (numbers.sum(), numbers.mean()) if len(set(numbers[:1000])) > 1 else (numbers.sum(),)
            if own and any(math.isclose(result, own, rel_tol=1e-3) for result in results):
                return True
    return False


def is_heading(table: RawTable, header: Header, merged: CellRange) -> bool:
    """Whether a merged cell below the header spans the whole table, with a text that no other column has."""
    if merged.top < header.first or merged.left > 0 or merged.right < max(1, header.width - 1):
        return False
    return not (table.cells[header.first :, 1:] == table.cells[merged.top, 0]).any()


def _heading_rows(table: RawTable, header: Header) -> Mask:
    headings = np.zeros(len(table.cells), bool)
    for merged in table.source.merged if isinstance(table.source, SheetSource) else ():
        headings[merged.top] |= is_heading(table, header, merged)
    return headings[header.first :]


def _repeated_headers(table: RawTable, cells: Codes, names: Sequence[str]) -> Mask:
    """The rows that repeat the header, as in a file joined from several.

    Some forms write a box's name for a tick, so that a row with every box ticked equals the header. Such a
    row is data.
    """
    repeated = _rows_matching(cells, (table.texts == name for name in names))
    if not repeated.any():
        return repeated
    others = cells[~repeated][:1000]
    are_values = [name in table.texts[column] for name, column in zip(names, others.T, strict=False)]
    return repeated & bool(repeated.mean() <= 0.5 and np.mean(are_values) <= 0.5)


def _rows_matching(cells: Codes, allowed: Iterable[Mask]) -> Mask:
    """The rows that have, in each column, one of the texts that are allowed for that column."""
    rows, found = np.arange(len(cells)), np.zeros(len(cells), bool)
    for column, texts in zip(cells.T, allowed, strict=False):
        if not len(rows := rows[texts[column[rows]]]):
            break
    found[rows] = True
    return found
