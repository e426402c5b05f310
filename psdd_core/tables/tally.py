"""The different texts of one column, so that each text is interpreted once however often it occurs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import (
    TICKS,
    TRUTH_WORDS,
    Choice,
    folded,
    nearest_within,
    number_text,
    split_open_end,
    tidy,
    value_number,
)
from psdd_core.rows import MISSING, Floats, Indices, Rows
from psdd_core.tables import cells
from psdd_core.tables.body import Body
from psdd_core.tables.cells import MISSING_MARKS, NO_UNIT, PLACEHOLDERS, USUAL_MARKS, Unit, unescaped
from psdd_core.tables.notation import column_unit, guess_decimal_mark, thousands_mark
from psdd_core.tables.options import TableOptions
from psdd_core.tables.raw_table import Cell, Codes, Texts, summable

UNSEEN = -2
"""In place of a value's index: the cell is not missing, but holds none of its column's values."""

_SAMPLE = 500
"""This many different texts are enough to tell a column's unit and decimal mark."""


@dataclass(frozen=True, eq=False)
class Tally:
    """One column of a table. Unless it says otherwise, an array here has an entry for each different text."""

    body: Body
    cells: Codes
    """For each row, the index of its cell among the table's texts."""
    codes: Codes
    """The different ones among those indices."""
    counts: Codes
    """How many rows, or cases, have each text."""
    missing: tuple[str, ...] | None
    """The texts that mean missing, if the user chose them."""
    known_decimal: str = ""
    """The decimal mark that the user chose or a model remembers."""
    known_unit: Unit = NO_UNIT
    """The unit that a model remembers."""

    @classmethod
    def of(cls, body: Body, place: int, missing: tuple[str, ...] | None = None, decimal: str = "") -> Tally:
        """The body's column with the index `place`."""
        column = np.ascontiguousarray(body.cells[:, place])
        counts = np.bincount(column - (lowest := column.min()))
        missing = body.table.missing if missing is None else missing
        return cls(body, column, np.flatnonzero(counts) + lowest, counts[counts > 0], missing, decimal)

    @classmethod
    def for_column(cls, body: Body, place: int, column: Column, options: TableOptions) -> Tally:
        """The body's column at `place`, read in the way that the model's `column` was read in training."""
        tally = cls.of(body, place, options.missing_in(column), options.decimal or column.decimal)
        return replace(tally, known_unit=column.unit)

    def weighted(self, cases: Floats) -> Tally:
        """The same texts, counted by how many cases each row stands for."""
        totals = np.bincount(self.codes.searchsorted(self.cells), cases)
        return replace(self, counts=np.ceil(totals).astype(np.int64))

    @cached_property
    def texts(self) -> Texts:
        return self.body.table.texts[self.codes]

    def spelling(self, index: int) -> str:
        return tidy(unescaped(self.texts[index]))

    def spellings(self, marks: Collection[str], among: Any = slice(None)) -> Counter[str]:
        """How often each tidy spelling occurs `among` the texts, leaving out the lower-case `marks`."""
        found: Counter[str] = Counter()
        for text, count in zip(self.texts[among], self.counts[among].tolist(), strict=True):
            found[tidy(unescaped(text))] += count
        return Counter({text: count for text, count in found.items() if text.casefold() not in marks})

    def by_row(self, per_text: NDArray[Any], rows: Indices | slice = slice(None)) -> NDArray[Any]:
        """Turn an array with an entry for each different text into one with an entry for each of `rows`."""
        lookup = np.empty(self.codes[-1] + 1, per_text.dtype)
        lookup[self.codes] = per_text
        return lookup[self.cells[rows]]

    @cached_property
    def chosen_marks(self) -> frozenset[str]:
        """A blank, and the texts that the user says mean missing, in lower case."""
        return frozenset(["", *map(folded, self.missing or ())])

    @cached_property
    def marks(self) -> frozenset[str]:
        """The texts that mean missing in a category."""
        usual = self.missing is None or USUAL_MARKS in self.missing
        return self.chosen_marks | MISSING_MARKS if usual else self.chosen_marks

    @cached_property
    def number_marks(self) -> frozenset[str]:
        """The texts that mean missing among numbers or truth values, where NA or a dash can be no value."""
        return self.chosen_marks | MISSING_MARKS | PLACEHOLDERS

    def gaps(self) -> int:
        """How many cells are missing, if the column is taken as text."""
        missing = [*map(self.marks.__contains__, map(str.casefold, map(str.strip, self.texts)))]
        return int(self.counts[missing].sum())

    @cached_property
    def fillable(self) -> NDArray[np.bool_]:
        """False for the texts that count as missing but may mean something, so that filling in leaves them.

        N/A may mean "not applicable", Na sodium, and NA North America if it stands among codes such as EU.
        """
        doubtful = {"N/A", "n/a", "N/a", "Na", "Nan"}
        others = (text for text in self.spellings(self.marks, slice(_SAMPLE)) if len(text) > 1)
        if any(text.isalpha() and text.isupper() and text.casefold() not in TRUTH_WORDS for text in others):
            doubtful.add("NA")
        doubtful = {text for text in doubtful if text.casefold() not in self.chosen_marks}
        return np.array([text.strip() not in doubtful for text in self.texts], bool)

    @cached_property
    def stored_numbers(self) -> Floats:
        """The numbers that the source, such as a workbook, stores as numbers. NaN for the other texts."""
        stored = self.body.table.numbers
        return np.full(len(self.codes), np.nan) if stored is None else stored[self.codes]

    @cached_property
    def written(self) -> list[str]:
        """A sample of the texts that are not stored as numbers, without open ends such as the + of 90+."""
        texts = self.texts[np.isnan(self.stored_numbers)]
        texts = texts[:: len(texts) // _SAMPLE + 1]
        return [split_open_end(" ".join(unescaped(text).split()))[1] for text in texts]

    @cached_property
    def unit(self) -> Unit:
        return column_unit(self.written) if self.known_unit == NO_UNIT else self.known_unit

    @cached_property
    def decimal_comma(self) -> bool:
        return guess_decimal_mark(self.body, self.written, self.unit, self.known_decimal) == ","

    @property
    def numbers(self) -> Floats:
        """Each text's number, or NaN. For 90+ it is 90, and for <5 it is the float just below 5."""
        return self._numbers_and_open_ends[0]

    @property
    def open_ends(self) -> dict[int, tuple[str, float]]:
        """For the index of each open-ended text such as 90+, its relation and bound: ("≥", 90)."""
        return self._numbers_and_open_ends[1]

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The least and the greatest number that each text may stand for."""
        low, high = self.numbers.copy(), self.numbers.copy()
        for index, (relation, _) in self.open_ends.items():
            if relation in "<≤":
                low[index] = -np.inf
            else:
                high[index] = np.inf
        return low, high

    @cached_property
    def _numbers_and_open_ends(self) -> tuple[Floats, dict[int, tuple[str, float]]]:
        numbers = summable(self.stored_numbers)
        unread = np.isnan(self.stored_numbers)
        numbers[unread] = cells.read_numbers(self.texts[unread], self.decimal_comma, self.unit)
        marked = [cells.read_number(mark, self.decimal_comma) for mark in self.missing or ()]
        numbers[np.isin(numbers, marked)] = np.nan
        open_ends = {}
        for index in np.flatnonzero(np.isnan(numbers)).tolist():
            relation, rest = split_open_end(spelling := self.spelling(index))
            bound = cells.read_number(rest, self.decimal_comma, self.unit) if relation else np.nan
            if abs(bound) < 1e300 and spelling.casefold() not in self.chosen_marks:
                open_ends[index] = relation, bound
                numbers[index] = nearest_within(relation, bound)
        return numbers, open_ends

    def spell_number(self, number: float, column: Column) -> Cell:
        """A number to fill in, written as the column's other cells are. It stays a float if that suffices."""
        unit, decimal, thousands = self._notation
        unit = column.unit if unit is None else unit
        if unit == NO_UNIT and not np.isnan(self.stored_numbers).all():
            return number
        text = cells.spell_number(number, unit, decimal, thousands)
        return number if text == number_text(number) else text

    @cached_property
    def _notation(self) -> tuple[Unit | None, str, str]:
        """The cells' unit (None if no cell has a number), decimal mark and thousands mark."""
        unit = None if np.isnan(self.numbers).all() else column_unit(self.written, self.unit)
        decimal = "," if self.decimal_comma else "."
        return unit, decimal, thousands_mark(self.written, decimal)

    def places(self, column: Column) -> Rows:
        """For each text, the index of its value among the column's values, or MISSING, or UNSEEN."""
        if column.kind != "number":
            return np.array([self._place(column, text) for text in self.texts], np.int8)
        places = column.places(self.numbers).astype(np.int8)
        for place, value in enumerate(() if column.cuts else column.values):
            if relation := split_open_end(value)[0]:  # The value 3+ covers a cell that holds 5.
                beyond = np.less if relation in "<≤" else np.greater
                places[(places < 0) & beyond(self.numbers, value_number(value))] = place
        if column.declared_numbers:
            lows, highs, declared = *self.bounds, np.array(column.declared_numbers)
            places[declared.searchsorted(lows) == declared.searchsorted(highs, "right")] = UNSEEN
        places[places < 0] = UNSEEN
        for other in np.flatnonzero(np.isnan(self.numbers)):
            places[other] = self._place(column, self.texts[other])
        return places

    def _place(self, column: Column, text: str) -> int:
        spelling = folded(text := unescaped(text))
        if column.tick_box and spelling in ("", *(() if column.choice else TICKS)):
            return int(spelling != "")
        if spelling in self.chosen_marks:
            return MISSING
        if column.choice:
            return MISSING if spelling in self.marks else int(_lists(spelling, column.choice))
        if (place := column.place(text)) is not None:
            return place
        marks = self.marks if column.kind == "category" else self.number_marks
        return MISSING if spelling in marks else UNSEEN


def split_choices(text: str, separator: str) -> list[str]:
    """The choices that a cell lists.

    >>> split_choices("Dog; Cat;", "; ")
    ['Dog', 'Cat']
    """
    return [choice for part in text.split(separator.strip()) if (choice := tidy(part))]


def _lists(spelling: str, choice: Choice) -> bool:
    """Whether a cell such as "dog; cat", in lower case, lists this choice."""
    return folded(choice.text) in split_choices(spelling, choice.separator)
