"""A table as it lies in its file, before anything is guessed about it."""

from __future__ import annotations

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
Texts = NDArray[np.object_]
Cell = str | float
"""One that is written. NaN is blank."""

BITS = ("0", "1", "?")
"""A table of nothing else is an array of rows already, and is read without looking at each column."""


class TextSource(NamedTuple):
    before: str
    """What stands above the first row: ARFF's declarations, or Excel's line that names the separator."""
    text: str
    separator: str
    quote: str
    newline: str
    encoding: str
    """For writing it again."""


class SheetSource(NamedTuple):
    workbook: bytes
    part: str
    """The sheet's path in the archive."""
    margin: int
    """How many empty columns lie left of the table."""


@dataclass(frozen=True, eq=False, repr=False)
class RawTable:
    """Every row, the titles, the header and blank ones included, and every cell as it is spelled."""

    name: str
    cells: Codes
    """For each row and column, a place in `texts`."""
    texts: Texts
    """A text may stand here more than once."""
    source: TextSource | SheetSource | pd.DataFrame | None = None
    """What answers are written back into. An array has none."""
    lengths: Codes | None = None
    """How many cells each row has, where they may differ. The rest are blank."""
    names: tuple[str, ...] | None = None
    """Where the format states them outside the rows."""
    notes: tuple[str, ...] = ()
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
        """The same for the same content."""
        content = sha256(np.ascontiguousarray(self.cells).data)
        content.update(repr((self.cells.shape, self.names, self.texts.tolist())).encode())
        return content.hexdigest()

    @property
    def is_file(self) -> bool:
        """Whether people may have typed it, with titles, a header and blanks. Not so a frame or an array."""
        return isinstance(self.source, TextSource | SheetSource)

    def row(self, number: int) -> list[str]:
        length = None if self.lengths is None else self.lengths[number]
        return list(self.texts[self.cells[number, :length]])

    def lines_of_rows(self) -> Codes:
        """Where each row starts, counted from 0, and then the end. A cell in quotes may hold line breaks."""
        heights = np.ones(len(self.cells), np.intp)
        if isinstance(self.source, TextSource) and self.source.quote in self.source.text:
            breaks = np.array([text.count("\n") for text in self.texts])
            heights += sum(breaks[column] for column in self.cells.T) if breaks.any() else 0
        return np.concatenate([[0], heights.cumsum()])

    def place(self, row: int) -> str:
        """For a message."""
        if not isinstance(self.source, TextSource):
            return f"{self.name}, row {row + 1}"
        above = self.source.before.count("\n")
        return f"{self.name}, line {above + self.lines_of_rows()[row] + 1}"


def looked_up(per_text: NDArray[Any], cells: Codes) -> NDArray[Any]:
    """`per_text[cells]`. For single bytes, Python's own translation is three times as quick."""
    if cells.dtype != np.uint8 or per_text.itemsize != 1:
        return np.asarray(per_text[cells])
    translated = cells.tobytes().translate(per_text.tobytes().ljust(256))
    return np.frombuffer(translated, per_text.dtype).reshape(cells.shape)


def numbered_texts(blocks: Iterable[Texts], name: str) -> tuple[Codes, Texts]:
    """Number the different texts in each block of rows, so that each is looked at once."""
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
