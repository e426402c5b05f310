"""The one reader of tables: CSV and its kin, xlsx, NumPy arrays and data frames."""

import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.cells import OTHER, tidy, value
from psdd_core.files.export import RUNNABLE
from psdd_core.files.layout import Layout, find_layout, is_filled, split_lines
from psdd_core.files.text import Location, decode, read_bytes
from psdd_core.logic.names import counted, distinct, numbered
from psdd_core.rows import MISSING, Rows

Codes = NDArray[np.integer[Any]]

_BINARY = ("0", "1", "?")
_ROW_LABEL = re.compile(
    r"|unnamed: ?[\d.]+|(.*[ _.])?id|index|idx|row|row.?names?|#|no\.?|nr\.?|\.\.\.1", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Table:
    """A table as it was read, before its columns are matched to variables."""

    name: str
    header: tuple[str, ...] | None
    cells: Codes
    """For each row and column, a place in `spellings`."""
    spellings: tuple[str, ...]
    notes: tuple[str, ...] = ()
    """What was left out, in sentences."""

    @cached_property
    def values(self) -> Rows:
        """The cells as 0, 1, MISSING or OTHER."""
        return np.array([value(spelling) for spelling in self.spellings], np.int8)[self.cells]

    @cached_property
    def categorical(self) -> list[int]:
        """The columns that are not binary."""
        return [int(column) for column in np.flatnonzero(self.values.max(axis=0) == OTHER)]

    def categories(self, column: int) -> list[str]:
        """The column's different values, less the missing ones."""
        spellings = (self.spellings[code] for code in np.unique(self.cells[:, column]))
        return [spelling for spelling in spellings if value(spelling) != MISSING]


def read_table(path: Location) -> Table:
    return table_from_bytes(read_bytes(path), Path(path).name)


def table_from_bytes(data: bytes, name: str = "The table") -> Table:
    r"""The format is told from the content. Raises PsddError.

    >>> table = table_from_bytes(b"Rain;Wet\r\nyes;1.0\r\nno;NA\r\n")
    >>> table.header, table.values.tolist()
    (('Rain', 'Wet'), [[1, 1], [0, -1]])
    """
    limits.check(len(data), limits.FILE_BYTES, name, "bytes")
    if data.startswith(b"PK\3\4"):
        from psdd_core.files.workbook import sheet_text

        return _from_text(*sheet_text(data, name), name=name)
    if data.startswith(b"\x93NUMPY"):
        try:
            array = np.load(io.BytesIO(data), allow_pickle=False)
        except Exception:  # A damaged header raises whatever Python's own parser does.
            raise PsddError(f"{name} is not a readable NumPy array of numbers.") from None
        return table_from_array(array, name=name)
    if data.startswith((b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"PAR1")):
        raise PsddError(f"{name} is an old Excel file, or is compressed. Save the table as CSV or xlsx.")
    return _from_text(decode(data, name), [], name=name)


def table_from_array(data: Any, name: str = "The table", columns: Sequence[str] = ()) -> Table:
    """From a data frame, an array or a list of rows. NaN, None and masked cells are missing.

    So is -1 in `Rows`, unless each column has -1 and 1 and no 0, as where -1 stands for false.
    """
    labels = list(getattr(data, "columns", columns))
    header = tuple(map(str, labels)) if labels != list(range(len(labels))) else None
    try:
        array = np.asarray(data)
    except ValueError:
        raise PsddError(f"{name} has rows of different lengths.") from None
    if array.ndim != 2 or not array.size:
        raise PsddError(f"{name} needs rows and columns, but its shape is {array.shape}.")
    limits.check(array.size, limits.TABLE_CELLS, name, "cells")
    if np.ma.is_masked(data):
        array = np.where(data.mask, np.nan, array if array.dtype.kind in "biuf" else array.astype(object))
    if array.dtype.kind in "biuf":
        own = array.dtype == np.int8 and (bool(columns) or not _signs(array))
        missing = array == MISSING if own else np.isnan(array)
        if (missing | (array == 0) | (array == 1)).all():
            return _tidied(name, header, (array == 1) + missing * np.uint8(2), _BINARY, [])
    rows = (["?" if cell is None else str(cell) for cell in row.tolist()] for row in array)
    return _tidied(name, header, *_encode(rows, array.shape[1], name), [])


def _signs(array: Rows) -> bool:
    """A few rows that show no 0 may do so by chance."""
    return len(array) >= 10 and bool(array.all() and (array.min(0) < array.max(0)).all())


def _from_text(text: str, notes: list[str], name: str) -> Table:
    stream = io.BytesIO(data := text.lstrip("\ufeff").encode())
    del text
    top: list[str] = []
    while len(top) < (200 if stream.tell() < 2**17 else 5) and (line := stream.readline(2**20)):
        top.append(line.decode(errors="ignore"))
    layout = find_layout(top, name)
    if layout.titles:
        notes.append(f"Skipped {counted(layout.titles, 'line')} above the table.")
    stream.seek(sum(len(line.encode()) for line in top[: layout.skip]))
    cells, spellings = _regular(memoryview(data)[stream.tell() :], layout), _BINARY
    if cells is None:
        rows = _checked_rows(io.TextIOWrapper(stream, "utf-8", "replace"), layout, name, notes)
        return _tidied(name, layout.names, *_encode(rows, layout.width, name), notes)
    return _tidied(name, layout.names, cells, spellings, notes)


def _regular(body: memoryview, layout: Layout) -> Codes | None:
    """The short cut for large files: every cell is 0, 1 or ?, so the text is an array already."""
    text = np.frombuffer(body, np.uint8)
    rows, rest = divmod(len(text) + 1, 2 * layout.width)
    ends = np.frombuffer((layout.separator * (layout.width - 1) + "\n").encode(), np.uint8)
    if not rows or bytes(body[len(text) + 1 - rest :]).strip(b"\n") or (rest and text[-rest] != ord("\n")):
        return None
    codes = np.full(256, 3, np.uint8)
    codes[list(b"01?")] = range(3)
    cells = codes[text[: 2 * rows * layout.width : 2]].reshape(rows, -1)
    between = np.append(text[1 : 2 * rows * layout.width - 1 : 2], ends[-1]).reshape(rows, -1)
    return cells if cells.max() < 3 and (between == ends).all() else None


def _checked_rows(
    lines: io.TextIOWrapper, layout: Layout, name: str, notes: list[str]
) -> Iterator[list[str]]:
    skipped: Counter[str] = Counter()
    # A quote that is never closed takes in every line after it, so one more line is added to show that.
    for number, cells in split_lines(chain(lines, ["\0"]), layout.separator, name, layout.skip):
        if cells[-1].rstrip().endswith("\0"):
            if cells != ["\0"]:
                raise PsddError(f"{name} has a quote that is never closed.")
        elif not is_filled(cells):
            skipped["empty row"] += 1
        elif len(cells) == layout.width:
            yield cells
        elif cells[0].startswith("#"):
            skipped["comment"] += 1
        elif len(cells) > layout.width and not is_filled(cells[layout.width :]):
            yield cells[: layout.width]
        else:
            raise PsddError(
                f"{name}, line {number}: the table has {layout.width} columns, "
                f"but this row has {len(cells)}. Mark a missing cell with ? or NA."
            )
    notes += [f"Skipped {counted(number, kind)}." for kind, number in skipped.items()]


def _encode(rows: Iterator[list[str]], width: int, name: str) -> tuple[Codes, tuple[str, ...]]:
    """Number each different text, so that it is looked at once however often it occurs."""
    seen: defaultdict[str, int] = defaultdict(count().__next__)
    codes = map(seen.__getitem__, chain.from_iterable(rows))
    blocks: list[Codes] = []
    while len(block := np.fromiter(islice(codes, 2**20), np.uint32)):
        blocks.append(block.astype(np.min_scalar_type(len(seen))))
        limits.check(sum(map(len, blocks)), limits.TABLE_CELLS, name, "cells")
        limits.check(len(seen), limits.DIFFERENT_CELLS, name, "different values")
    if not blocks:
        raise PsddError(f"{name} has a header, but no rows.")
    merged: defaultdict[str, int] = defaultdict(count().__next__)
    tidied = np.array([merged[tidy(text)] for text in seen], blocks[-1].dtype)
    return tidied[np.concatenate(blocks)].reshape(-1, width), tuple(merged)


def _tidied(
    name: str, names: Sequence[str] | None, cells: Codes, spellings: tuple[str, ...], notes: list[str]
) -> Table:
    """The table without the columns that only label rows."""
    table = Table(name, None, cells, spellings)
    labels = [_column_name(label) for label in names] if names else None
    kept = []
    for column, default in enumerate(numbered(cells.shape[1])):
        label = labels[column] if labels else None
        if _labels_rows(table, column, label):
            notes.append(f"Left out column {label or column + 1}, which only labels the rows.")
        elif label != "" or (table.values[:, column] != MISSING).any():
            kept.append((column, label or default))
    if not kept:
        raise PsddError(f"{name} has no columns of data. Separate them with commas, semicolons or tabs.")
    named = labels and any(labels[column] for column, _ in kept)
    header = distinct((label for _, label in kept), f"The header of {name}") if named else None
    cells = cells if len(kept) == cells.shape[1] else cells[:, [column for column, _ in kept]]
    return replace(table, header=header, cells=cells, notes=tuple(notes))


def _column_name(label: str) -> str:
    label = unicodedata.normalize("NFC", label).strip()
    return label[1:] if label.startswith("'") and label[1:].startswith(RUNNABLE) else label  # our own export


def _labels_rows(table: Table, column: int, label: str | None) -> bool:
    named_so = label is not None and _ROW_LABEL.fullmatch(label)
    if not (named_so or column == 0):
        return False
    top = [table.spellings[code] for code in table.cells[:1000, column]]
    binary = all(value(cell) != OTHER for cell in top)
    counts = (
        top[0].isdecimal() and len(top[0]) < 19 and top == [str(int(top[0]) + i) for i in range(len(top))]
    )
    if named_so and column == 0 and (label == "" or re.match("unnamed", label or "", re.IGNORECASE)):
        return counts or not binary
    if named_so:
        return not binary and len(set(top)) == len(top)
    # Without such a name, a few rows that count 0, 1, 2 may well be a variable with three values.
    return counts and len(top) >= 6
