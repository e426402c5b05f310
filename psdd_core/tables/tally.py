"""One column's different texts, so that each is looked at once however often it occurs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdd_core.logic.columns import Column
from psdd_core.logic.spellings import TICKS, folded, tidy
from psdd_core.rows import MISSING, Floats, Indices, Rows
from psdd_core.tables.body import Body
from psdd_core.tables.cells import MISSING_MARKS, has_decimal_commas, read_number, read_numbers, unescaped
from psdd_core.tables.table import Codes, Texts

UNSEEN = -2
"""The place of a cell that is filled, but with none of its column's values."""


@dataclass(frozen=True, eq=False)
class Tally:
    body: Body
    cells: Codes
    codes: Codes
    """The different ones among the cells."""
    counts: Codes
    missing: tuple[str, ...] | None
    """The texts that mean missing, if the user chose them."""

    @classmethod
    def of(cls, body: Body, column: int, missing: tuple[str, ...] | None = None) -> Tally:
        cells = np.ascontiguousarray(body.cells[:, column])
        counts = np.bincount(cells - (lowest := cells.min()))
        return cls(body, cells, np.flatnonzero(counts) + lowest, counts[counts > 0], missing)

    @cached_property
    def texts(self) -> Texts:
        return self.body.table.texts[self.codes]

    @cached_property
    def chosen_marks(self) -> Collection[str]:
        return {"", *map(folded, self.missing or ())}

    @cached_property
    def marks(self) -> Collection[str]:
        """What is missing among words. Among numbers and truth values, the usual marks always are."""
        return MISSING_MARKS if self.missing is None else self.chosen_marks

    @cached_property
    def decimal_comma(self) -> bool:
        own = has_decimal_commas(self.texts[:500])
        return self.body.decimal_comma if own is None else own

    @cached_property
    def numbers(self) -> Floats:
        """For each text, its number or NaN."""
        numbers = read_numbers(self.texts, self.decimal_comma)
        numbers[np.isin(numbers, [read_number(mark) for mark in self.chosen_marks])] = np.nan
        return numbers

    def spellings(self, marks: Collection[str], among: Any = slice(None)) -> Counter[str]:
        """How often each tidy text occurs, less the marks."""
        found: Counter[str] = Counter()
        for text, count in zip(self.texts[among], self.counts[among].tolist(), strict=True):
            found[tidy(unescaped(text))] += count
        return Counter({text: count for text, count in found.items() if text.casefold() not in marks})

    def gaps(self) -> int:
        missing = [*map(self.marks.__contains__, map(str.casefold, map(str.strip, self.texts)))]
        return int(self.counts[missing].sum())

    def places(self, column: Column) -> Rows:
        """For each text, which of the column's values it is, or MISSING, or UNSEEN."""
        if column.kind != "number":
            return np.array([self._place(column, text) for text in self.texts], np.int8)
        places = column.places(self.numbers).astype(np.int8)
        places[places < 0] = UNSEEN
        for other in np.flatnonzero(np.isnan(self.numbers)):
            places[other] = self._place(column, self.texts[other])
        return places

    def by_row(self, per_text: NDArray[Any], rows: Indices | slice = slice(None)) -> NDArray[Any]:
        lookup = np.empty(self.codes[-1] + 1, per_text.dtype)
        lookup[self.codes] = per_text
        return lookup[self.cells[rows]]

    def _place(self, column: Column, text: str) -> int:
        spelling = folded(text := unescaped(text))
        if column.tick_box and spelling in ("", *TICKS):
            return int(spelling != "")
        if spelling in self.chosen_marks:
            return MISSING
        if (place := column.place(text)) is not None:
            return place
        return MISSING if spelling in (self.marks if column.kind == "category" else MISSING_MARKS) else UNSEEN
