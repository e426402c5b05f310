"""A table as its file holds it, before the header or any column's kind is guessed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdd_core import limits
from psdd_core.rows import Floats

if TYPE_CHECKING:
    import pandas as pd

Codes = NDArray[np.integer[Any]]
"""Cells, each given as an index into its table's `texts`."""
Texts = NDArray[np.object_]
Cell = str | float
"""A value to write into a table. NaN is written as a blank."""

BITS = ("0", "1", "?")
"""The texts of a binary table. Such a table is read as a whole, without examining each column."""

_STORED_NUMBER = "\ue000"
"""A private-use character that keeps the number 1.125 apart from the text 1.125 while cells are coded."""


class TextSource(NamedTuple):
    """What is needed to write a CSV file back as it came."""

    before: str
    """Excel's line that names the separator, such as `sep=;`, if the file starts with one."""
    text: str
    """The rest of the file, with its own line ends."""
    separator: str
    encoding: str


class ArffSource(NamedTuple):
    """What is needed to write an ARFF file back as it came."""

    text: str
    encoding: str
    numeric: frozenset[int]
    """The columns that are declared numeric."""


class CellRange(NamedTuple):
    """A rectangle of cells, counted from 0. The bottom row and the right column are included."""

    top: int
    left: int
    bottom: int
    right: int


class SheetSource(NamedTuple):
    """The workbook that a table came from, and what its sheet says beyond the cells' values."""

    workbook: bytes
    part: str
    """The sheet's path in the zip archive."""
    margin: int
    """How many empty columns lie left of the table."""
    merged: tuple[CellRange, ...] = ()
    """The table's merged cells. The sheet stores each one's value in its top left cell only."""
    summary_rows: tuple[int, ...] = ()
    """The last rows, if formulas in them sum up or average the cells above."""


@dataclass(frozen=True, eq=False, repr=False)
class RawTable:
    """Every row, including titles, the header and blank rows, with every cell as it is spelled."""

    name: str
    cells: Codes
    """For each row and column, an index into `texts`."""
    texts: Texts
    """The cells' texts. The same text may be listed more than once."""
    source: TextSource | ArffSource | SheetSource | pd.DataFrame | None = None
    """What answers are written back into. An array has no source."""
    lengths: Codes | None = None
    """How many cells each row has, if rows may differ in length. Shorter rows are padded with blanks."""
    names: tuple[str, ...] | None = None
    """The columns' names, if the source states them apart from its rows, as data frames and ARFF do."""
    notes: tuple[str, ...] = ()
    """Sentences that tell the user what was guessed in reading the file."""
    numbers: Floats | None = None
    """For each entry of `texts`, the number that the source stores as a number, or NaN for any other cell.

    Workbooks, data frames, arrays and ARFF know their cells' types. The text of such a cell is only for
    display, and must not be parsed again. A CSV file has no types, so it has None here.
    """
    declared: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The values that the file declares for a column, by its name. Only ARFF's nominal columns have any."""
    missing: tuple[str, ...] | None = None
    """The only texts that mean missing, if the format specifies them. In ARFF, NA is an ordinary value."""

    @cached_property
    def digest(self) -> str:
        """A checksum of the table's content. Stored links hold it, so it must stay the same for a file."""
        content = sha256(np.ascontiguousarray(self.cells).data)
        content.update(repr((self.cells.shape, self.names, self.texts.tolist())).encode())
        if isinstance(self.source, SheetSource) and self.source.merged:
            content.update(repr(self.source.merged).encode())
        return content.hexdigest()

    @property
    def is_file(self) -> bool:
        """Whether the source is delimited text or a workbook, which may hold titles, a header and blanks."""
        return isinstance(self.source, TextSource | SheetSource)

    def row(self, number: int) -> list[str]:
        length = None if self.lengths is None else self.lengths[number]
        return list(self.texts[self.cells[number, :length]])

    def lines_of_rows(self) -> Codes:
        """The line at which each row starts, counted from 0, followed by the number of lines.

        A row takes several lines if a quoted cell holds line breaks.
        """
        heights = np.ones(len(self.cells), np.intp)
        if isinstance(self.source, TextSource) and '"' in self.source.text:
            breaks = np.array([text.count("\n") for text in self.texts])
            heights += sum(breaks[column] for column in self.cells.T) if breaks.any() else 0
        return np.concatenate([[0], heights.cumsum()])

    def location(self, row: int) -> str:
        """Where the user finds a row, such as "survey.csv, line 7"."""
        if not isinstance(self.source, TextSource):
            return f"{self.name}, row {row + 1}"
        first_line = 2 if self.source.before else 1
        return f"{self.name}, line {first_line + self.lines_of_rows()[row]}"


def looked_up(per_text: NDArray[Any], cells: Codes) -> NDArray[Any]:
    """Return `per_text[cells]`. For single bytes, `bytes.translate` is three times as quick as NumPy."""
    if cells.dtype != np.uint8 or per_text.itemsize != 1:
        return np.asarray(per_text[cells])
    translated = cells.tobytes().translate(per_text.tobytes().ljust(256))
    return np.frombuffer(translated, per_text.dtype).reshape(cells.shape)


def coded_texts(blocks: Iterable[Texts], name: str) -> tuple[Codes, Texts]:
    """A table's `cells` and `texts`, from blocks of rows of text. Each block lists a text only once."""
    import pandas as pd

    cells: list[Codes] = []
    texts: list[Texts] = []
    for block in blocks:
        codes, different = pd.factorize(block.ravel("F"))
        start = sum(map(len, texts))
        texts.append(different)
        small = (codes + start).astype(np.min_scalar_type(start + len(different)))
        cells.append(small.reshape(block.shape, order="F"))
        limits.check(
            sum(part.size for part in cells), limits.TABLE_CELLS + sum(map(len, cells)), name, "cells"
        )
        limits.check(start + len(different), limits.DIFFERENT_CELLS, name, "different values")
    return np.concatenate(cells), np.concatenate(texts)


def table_of_values(values: NDArray[np.object_], name: str, blank: str = "") -> RawTable:
    """A table from a grid of Python values, in which numbers stay numbers. None becomes the text `blank`."""

    def key(value: object) -> str:
        if type(value) in (int, float):
            return f"{_STORED_NUMBER}{value}".removesuffix(".0")
        return blank if value is None else str(value).lstrip(_STORED_NUMBER)

    cells, keys = coded_texts([np.vectorize(key, [object])(values)], name)
    texts = np.array([key.removeprefix(_STORED_NUMBER) for key in keys], object)
    numbers = np.array([float(key[1:]) if key.startswith(_STORED_NUMBER) else np.nan for key in keys])
    return RawTable(name, cells, texts, numbers=summable(numbers))


def summable(numbers: Floats) -> Floats:
    """The numbers, with NaN for any so large that sums and differences would overflow."""
    return np.where(abs(numbers) < 1e300, numbers, np.nan)


def lines_with_ends(text: str) -> list[str]:
    """The lines of a text, each with its own line end. `str.splitlines` would also split at form feeds."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
