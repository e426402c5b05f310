"""The part of a table that is data: its named columns, without titles, header, comments or footer."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.columns.spellings import TRUTH_WORDS, folded
from psdd_core.logic.names import listed, numbered
from psdd_core.rows import MISSING, Indices, Rows
from psdd_core.tables.cells import MISSING_MARKS, trimmed, unescaped
from psdd_core.tables.data_rows import find_data_rows, is_heading
from psdd_core.tables.header import COUNTS_NAME, ROW_LABEL, Header, TopRow, find_header
from psdd_core.tables.options import TableOptions
from psdd_core.tables.raw_table import Codes, RawTable, SheetSource, looked_up

if TYPE_CHECKING:
    import pandas as pd

BLANK, OTHER = -2, 2
"""In `Body.bits`, the codes of a blank cell, and of a cell that is neither 0, 1 nor missing."""


@dataclass(frozen=True, eq=False, repr=False)
class Body:
    """A table's rows of data, and the names of its columns."""

    table: RawTable
    header: Header
    names: tuple[str, ...]
    has_names: bool
    """Whether the table itself names its columns."""
    cells: Codes
    """For each row and column of data, an index into `table.texts`."""
    rows_in_table: Indices
    """For each row of data, its number in `table`."""
    columns_in_table: Indices
    """For each column of data, its number in `table`."""
    labels: frozenset[int]
    """The columns that only label the rows, such as ids."""
    notes: tuple[str, ...]
    footer_rows: int = 0
    """How many rows at the end were skipped, not counting blank ones."""
    options: TableOptions = field(default_factory=TableOptions)
    """The options that the table was read with."""

    @property
    def header_rows(self) -> int:
        """How many rows the header has, not counting titles."""
        return 0 if self.header.row is None else 1 + self.header.extra

    @classmethod
    def of(
        cls,
        table: RawTable,
        options: TableOptions | None = None,
        expected: Sequence[str] = (),
        empty_rows: bool = False,
    ) -> Body:
        """Find a table's header and data. What `options` leave open is guessed, and noted in `notes`.

        `expected` are names that a header would have, such as a formula's variables. A row of only separators
        is data if `empty_rows`, as it is in a table of tick boxes.
        """
        options = options or TableOptions()
        blank = ~np.fromiter(map(bool, map(str.strip, table.texts)), bool)
        found = _header(table, blank, options, expected)
        limits.check(found.width, limits.VARIABLES + 1, table.name, "columns")
        filled_in = _with_merged_values(table, found)
        rows, footer_rows, notes = find_data_rows(filled_in, found, blank, options.footer_rows, empty_rows)
        are_all_rows = len(rows) + found.first == len(table.cells)
        cells = filled_in.cells[found.first :] if are_all_rows else filled_in.cells[rows]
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
        if len(names) == 2 and not ROW_LABEL.fullmatch(names[0] or "") and _names_counts(names[1], options):
            labels = frozenset()  # Beside counts, a column of 1 to 6 may be a die's faces, not row numbers.
        unique, numbering = _numbered_repeats([name for name in names if name])
        notes = [*table.notes, *notes, *numbering]
        body = cls(table, found, (), any(names), cells, rows, np.array(kept), labels, tuple(notes))
        body = replace(body, footer_rows=footer_rows, options=options)
        if not body.has_names:
            return body.named(numbered(len(kept) - len(labels)))
        defaults = ["row" if c in labels else f"X{column + 1}" for c, column in enumerate(kept)]
        given, taken = iter(unique), set(unique)
        pairs = zip(names, defaults, strict=True)
        return replace(body, names=tuple(next(given) if n else unused(d, taken) for n, d in pairs))

    @classmethod
    def whole(cls, table: RawTable, names: tuple[str, ...]) -> Body:
        """A body of all the rows and columns, for a table that this program made itself."""
        rows, columns = map(np.arange, table.cells.shape)
        header = Header(list(names), None, 0, len(names))
        return cls(table, header, names, True, table.cells, rows, columns, frozenset(), ())

    def named(self, names: Sequence[str]) -> Body:
        """A copy with these column names. The name of a first column of row labels may be left out."""
        if len(names) == self.cells.shape[1]:
            return replace(self, names=tuple(names))
        return replace(self, names=(unused("row", names), *names))

    @cached_property
    def bits(self) -> Rows:
        """The cells as 0, 1, MISSING, BLANK or OTHER, so that 0/1 columns need not be read one by one."""
        bits = np.full(len(self.table.texts), OTHER, np.int8)
        if len(bits) <= 4 * self.cells.shape[1] + 1_000:  # With more texts, each column is looked at anyway.
            known = dict.fromkeys(MISSING_MARKS, MISSING) | {"0": 0, "1": 1, "": BLANK}
            bits[:] = [known.get(folded(text), OTHER) for text in self.table.texts]
        return looked_up(bits, self.cells)

    @cached_property
    def plain(self) -> NDArray[np.bool_]:
        """For each column, whether it holds only 0, 1 and gaps, and cannot be a tick box."""
        plain = np.ones(self.cells.shape[1], bool)
        if self.bits.max() == OTHER:
            plain &= self.bits.max(axis=0) < OTHER
        if self.bits.min() == BLANK:
            plain &= (self.bits == 0).any(axis=0) | (self.bits.min(axis=0) > BLANK)
        return plain

    def frame(self, most: int | None = None) -> pd.DataFrame:
        """The first `most` rows as text, numbered from 1."""
        import pandas as pd

        texts = self.table.texts[self.cells[:most]]
        return pd.DataFrame(texts, np.arange(1, len(texts) + 1), list(self.names), object)


def unused(name: str, taken: Collection[str]) -> str:
    """The name, with a number after it if it is taken."""
    return name if name not in taken else next(new for n in count(2) if (new := f"{name}_{n}") not in taken)


def _header(
    table: RawTable, blank: NDArray[np.bool_], options: TableOptions, expected: Sequence[str]
) -> Header:
    width, rows = table.cells.shape[1], options.header_rows
    stated = options.header if rows is None else rows > 0
    if table.names is not None:
        return Header(list(table.names), None, max(0, (rows or 0) - 1), len(table.names))
    if not (stated or table.is_file):
        return Header(None, None, 0, width)
    top = []
    for number in range(len(table.cells)):
        if not blank[table.cells[number]].all():
            top.append(TopRow(number, trimmed(cells := table.row(number)), len(cells)))
        if len(top) >= (100 if width < 500 else 6) + (rows or 0):
            break
    if not top:
        raise PsddError(f"{table.name} is empty.")
    return find_header(table, top, stated, rows if table.is_file else rows or 1, expected)


def _with_merged_values(table: RawTable, header: Header) -> RawTable:
    """The table with the value of each merged cell below the header in all the cells that it covers."""
    if not (isinstance(table.source, SheetSource) and table.source.merged):
        return table
    cells = table.cells.copy()
    for merged in table.source.merged:
        top, left, bottom, right = merged
        if top >= header.first and not is_heading(table, header, merged):
            cells[top : bottom + 1, left : min(right + 1, header.width)] = cells[top, left]
    return replace(table, cells=cells)


def _numbered_repeats(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The names with a number after each repeat, and a note that lists the renamed columns, if any.

    >>> _numbered_repeats(["Drive?", "Why?", "Cycle?", "Why?"])[0]
    ['Drive?', 'Why?', 'Cycle?', 'Why?_2']
    """
    taken, unique = set(names), dict[str, None]()
    for name in names:
        unique[new := unused(name, taken) if name in unique else name] = None
        taken.add(new)
    if not (renamed := [new for new, old in zip(unique, names, strict=True) if new != old]):
        return [*unique], []
    return [*unique], [f"The header repeats a name, so the later column is called {listed(renamed)}."]


def _column_name(label: str) -> str:
    return unescaped(unicodedata.normalize("NFC", label).strip())


def _names_counts(name: str | None, options: TableOptions) -> bool:
    """Whether the user chose a column of counts or, if they left that open, `name` suggests one."""
    return bool(COUNTS_NAME.fullmatch(name or "") if options.counts is None else options.counts)


def _labels_rows(table: RawTable, codes: Codes, column: int, name: str | None) -> bool:
    """Whether a column only tells the rows apart: its name says so, or it is first and counts up."""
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
