"""The part of a table that is data: named columns, and rows that are no titles, comments or blanks."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.names import counted, distinct, listed, numbered
from psdd_core.logic.spellings import TRUTH_WORDS, folded
from psdd_core.rows import MISSING, Indices, Rows
from psdd_core.tables.cells import (
    MISSING_MARKS,
    has_decimal_commas,
    read_number,
    read_numbers,
    trimmed,
    unescaped,
)
from psdd_core.tables.header import ROW_LABEL, Header, TopRow, find_header
from psdd_core.tables.options import TableOptions
from psdd_core.tables.table import Codes, RawTable, TextSource, looked_up

if TYPE_CHECKING:
    import pandas as pd

BLANK, OTHER = -2, 2

_TOTAL = re.compile(r"(?i)\s*(grand )?(totals?|sum|summe|gesamt)\W*")


@dataclass(frozen=True, eq=False, repr=False)
class Body:
    table: RawTable
    header: Header
    names: tuple[str, ...]
    has_names: bool
    """Whether the table itself names its columns."""
    cells: Codes
    rows_in_table: Indices
    columns_in_table: Indices
    labels: frozenset[int]
    """The columns that only label the rows."""
    notes: tuple[str, ...]
    footer_rows: int = 0
    """How many rows at the end were skipped, not counting blank ones."""

    @property
    def header_rows(self) -> int:
        """How many rows the header has, not counting titles."""
        return 0 if self.header.row is None else 1 + self.header.extra

    @classmethod
    def of(
        cls,
        table: RawTable,
        options: TableOptions | bool | None = None,
        expected: Sequence[str] = (),
        empty_rows: bool = False,
    ) -> Body:
        """`expected` are names that a header would have. Rows of only separators stay if `empty_rows`."""
        header = options.header if isinstance(options, TableOptions) else options
        blank = ~np.fromiter(map(bool, map(str.strip, table.texts)), bool)
        found = _header(table, blank, header, expected)
        limits.check(found.width, limits.VARIABLES + 1, table.name, "columns")
        rows, notes = _data_rows(table, found, blank, empty_rows)
        cells = (
            table.cells[found.first :] if len(rows) + found.first == len(table.cells) else table.cells[rows]
        )
        stated = [_column_name(name) for name in found.names or [""] * found.width]
        # A separator that ends each line makes no column.
        kept = [
            c
            for c in range(found.width)
            if stated[c] or not blank[cells[0, c]] or not blank[cells[:, c]].all()
        ]
        if not any(stated):
            kept = list(range(max(max(kept, default=0) + 1, min(len(expected), found.width))))
        cells = cells if len(kept) == cells.shape[1] else cells[:, kept]
        names = [stated[column] if found.names else None for column in kept]
        labels = frozenset(c for c, name in enumerate(names) if _labels_rows(table, cells[:1000, c], c, name))
        body = cls(table, found, (), any(names), cells, rows, np.array(kept), labels, (*table.notes, *notes))
        if not body.has_names:
            return body.named(numbered(len(kept) - len(labels)))
        given = distinct(filter(None, names), f"The header of {table.name}")
        defaults = ["row" if c in labels else f"X{column + 1}" for c, column in enumerate(kept)]
        return replace(body, names=tuple(n or unused(d, given) for n, d in zip(names, defaults, strict=True)))

    @classmethod
    def whole(cls, table: RawTable, names: tuple[str, ...]) -> Body:
        """For a table of our own making, about which there is nothing to guess."""
        rows, columns = map(np.arange, table.cells.shape)
        header = Header(list(names), None, 0, len(names))
        return cls(table, header, names, True, table.cells, rows, columns, frozenset(), ())

    def named(self, names: Sequence[str]) -> Body:
        """With names for all the columns, or for all but the row labels."""
        if len(names) == self.cells.shape[1]:
            return replace(self, names=tuple(names))
        return replace(self, names=(unused("row", names), *names))

    @cached_property
    def bits(self) -> Rows:
        """The cells as 0, 1, MISSING, BLANK or OTHER, so that 0/1 columns need no look of their own."""
        bits = np.full(len(self.table.texts), OTHER, np.int8)
        if len(bits) <= 4 * self.cells.shape[1] + 1_000:  # With more texts, each column is looked at anyway.
            known = dict.fromkeys(MISSING_MARKS, MISSING) | {"0": 0, "1": 1, "": BLANK}
            bits[:] = [known.get(folded(text), OTHER) for text in self.table.texts]
        return looked_up(bits, self.cells)

    @cached_property
    def plain(self) -> NDArray[np.bool_]:
        """For each column, whether it holds only bits and gaps, and is no tick box."""
        plain = np.ones(self.cells.shape[1], bool)
        if self.bits.max() == OTHER:
            plain &= self.bits.max(axis=0) < OTHER
        if self.bits.min() == BLANK:
            plain &= (self.bits == 0).any(axis=0) | (self.bits.min(axis=0) > BLANK)
        return plain

    @cached_property
    def decimal_comma(self) -> bool:
        """Whether 1,234 is less than 2, where its own column does not tell."""
        if not self.table.is_file:
            return False
        separator = self.table.source.separator if isinstance(self.table.source, TextSource) else ""
        texts = self.table.texts[np.unique(self.cells[:200, :200])]
        if (found := has_decimal_commas(texts)) is None:
            return separator == ";" and not any(re.fullmatch(r"\d+\.\d{3}", text) for text in texts)
        return found and separator != ","

    def frame(self, most: int | None = None) -> pd.DataFrame:
        """The first rows as they are spelled, numbered from 1."""
        import pandas as pd

        texts = self.table.texts[self.cells[:most]]
        return pd.DataFrame(texts, np.arange(1, len(texts) + 1), list(self.names), object)


def unused(name: str, taken: Collection[str]) -> str:
    """The name, with a number after it if it is taken."""
    return name if name not in taken else next(new for n in count(2) if (new := f"{name}_{n}") not in taken)


def _header(
    table: RawTable, blank: NDArray[np.bool_], stated: bool | None, expected: Sequence[str]
) -> Header:
    width = table.cells.shape[1]
    if table.names is not None:
        return Header(list(table.names), None, 0, len(table.names))
    if not (stated or table.is_file):
        return Header(None, None, 0, width)
    top = []
    for number in range(len(table.cells)):
        if not blank[table.cells[number]].all():
            top.append(TopRow(number, trimmed(cells := table.row(number)), len(cells)))
        if len(top) >= (100 if width < 500 else 6):
            break
    if not top:
        raise PsddError(f"{table.name} is empty.")
    return find_header(table, top, stated, expected)


def _data_rows(
    table: RawTable, header: Header, blank: NDArray[np.bool_], empty_rows: bool
) -> tuple[Indices, list[str]]:
    cells, width = table.cells[header.first :], header.width
    lengths = np.full(len(cells), cells.shape[1]) if table.lengths is None else table.lengths[header.first :]
    empty = _rows_of(cells, [blank] * cells.shape[1])
    repeated = np.zeros(len(cells), bool)
    if header.row is not None and any(header.names or ()) and width > 1:
        repeated = _repeated_headers(table, cells, table.row(header.row)[:width])
    misfit = ~empty & ((lengths < width) | ~blank[cells[:, width:]].all(axis=1))
    for row in np.flatnonzero(misfit).tolist():
        if not table.texts[cells[row, 0]].startswith(("#", "%", "```")):
            amount = f"{lengths[row]}{' or more' * int(lengths[row] > width + 1)}"
            raise PsddError(
                f"{table.place(header.first + row)}: the table has {counted(width, 'column')}, "
                f"but this row has {amount}. Mark a missing cell with ? or NA."
            )
    if empty_rows or not table.is_file:
        empty &= lengths < width
    skipped = {
        "extra header row": header.extra + repeated.sum(),
        "empty row": (empty & (lengths > 1)).sum(),
        "comment": misfit.sum(),
    }
    notes = [f"Skipped {counted(header.titles, 'line')} above the table."] * bool(header.titles)
    notes += [f"Skipped {counted(int(number), kind)}." for kind, number in skipped.items() if number]
    if header.doubtful:
        notes.append(
            f"Read {listed(header.names or [], 4)} as names. If that is data, say there is no header."
        )
    if not len(rows := np.flatnonzero(~(empty | misfit | repeated))):
        raise PsddError(f"{table.name} has a header, but no rows.")
    if table.is_file and _is_total(table, cells, rows):
        rows = rows[:-1]
        notes.append("Skipped the last row, which adds up the others.")
    return rows + header.first, notes


def _repeated_headers(table: RawTable, cells: Codes, names: Sequence[str]) -> NDArray[np.bool_]:
    """Files that were joined have them. Where boxes are ticked with their own names, such a row is data."""
    repeated = _rows_of(cells, (table.texts == name for name in names))
    if not repeated.any():
        return repeated
    others = cells[~repeated][:1000]
    as_values = [name in table.texts[column] for name, column in zip(names, others.T, strict=False)]
    return repeated & bool(repeated.mean() <= 0.5 and np.mean(as_values) <= 0.5)


def _is_total(table: RawTable, cells: Codes, rows: Indices) -> bool:
    """Whether the last row says that it is a total, and one of its numbers is."""
    last = table.texts[cells[rows[-1]]]
    if len(rows) < 3 or not any(map(_TOTAL.fullmatch, last[:5])):
        return False
    for column, text in enumerate(last[:50]):
        for comma in (False, True) if not math.isnan(read_number(text)) else ():
            numbers = read_numbers(table.texts[cells[rows, column]], comma)
            if numbers[-1] and math.isclose(np.nansum(numbers[:-1]), numbers[-1], rel_tol=1e-3):
                return True
    return False


def _rows_of(cells: Codes, allowed: Iterable[NDArray[np.bool_]]) -> NDArray[np.bool_]:
    """The rows that have, in each column, one of the texts allowed there."""
    rows, found = np.arange(len(cells)), np.zeros(len(cells), bool)
    for column, texts in zip(cells.T, allowed, strict=False):
        if not len(rows := rows[texts[column[rows]]]):
            break
    found[rows] = True
    return found


def _column_name(label: str) -> str:
    return unescaped(unicodedata.normalize("NFC", label).strip())


def _labels_rows(table: RawTable, codes: Codes, column: int, name: str | None) -> bool:
    named_so = name is not None and ROW_LABEL.fullmatch(name) and (name or column == 0)
    if not (named_so or column == 0):
        return False
    top = [folded(text) for text in table.texts[codes]]
    binary = all(cell in TRUTH_WORDS or cell in MISSING_MARKS for cell in top)
    counts = (
        top[0].isdecimal() and len(top[0]) < 19 and top == [str(int(top[0]) + i) for i in range(len(top))]
    )
    if named_so and column == 0 and re.match("$|unnamed", name or "", re.IGNORECASE):
        return counts or not binary
    if named_so:
        return not binary and len(set(top)) == len(top)
    # Without such a name, a few rows that count 0, 1, 2 may well be a variable with three values.
    return counts and len(top) >= 6
