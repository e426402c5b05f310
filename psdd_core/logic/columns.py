"""Variables with values, such as a table's columns, and the binary variables that stand for them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from psdd_core.logic.expression import TRUE, Expr, literal
from psdd_core.logic.spellings import TRUTH_WORDS, folded, tidy
from psdd_core.rows import Floats, Indices

ColumnKind = Literal["binary", "category", "number", "carried"]
"""Numbers have an order. A carried column, such as an id, stays in the table and out of the model."""


@dataclass(frozen=True)
class Column:
    """Two values share one variable, which is true for the second. Otherwise each has its own.

    >>> sky = Column.of("sky", ["rain", "snow", "sun"])
    >>> sky.variables, sky.literals[0]
    (('sky_rain', 'sky_snow', 'sky_sun'), ('sky_rain', True))
    >>> Column.of("sex", ["female", "male"]).literals
    (('sex_male', False), ('sex_male', True))
    """

    name: str
    kind: ColumnKind
    values: tuple[str, ...] = ()
    """As they are printed. Numbers and bins come in increasing order."""
    variables: tuple[str, ...] = ()
    cuts: tuple[tuple[float, bool], ...] = ()
    """Between neighbouring bins: a number, and whether it belongs to the lower. Exact values have none."""
    typical: tuple[float, ...] = ()
    """For each bin, the number that stands for it where a cell is filled in."""
    missing: tuple[str, ...] | None = None
    """The texts that mean missing, if the user chose them."""
    tick_box: bool = False
    """Whether a blank cell is false."""
    one_hot: bool = False
    """Whether the user asked for a variable for each value. Worlds and drawn rows then name those."""

    @classmethod
    def of(
        cls, name: str, values: Sequence[str], kind: ColumnKind = "category", one_hot: bool = False
    ) -> Column:
        named = values[1:] if len(values) == 2 and not one_hot else values
        return cls(name, kind, tuple(values), tuple(f"{name}_{value}" for value in named), one_hot=one_hot)

    @classmethod
    def binary(cls, name: str, values: tuple[str, str] = ("0", "1")) -> Column:
        """A truth value, whose variable has the column's own name."""
        return cls(name, "binary", values, (name,))

    @property
    def literals(self) -> tuple[tuple[str, bool], ...]:
        """For each value, the variable and the truth value that mean it."""
        if len(self.variables) < len(self.values):
            return (self.variables[0], False), (self.variables[0], True)
        return tuple((variable, True) for variable in self.variables)

    @property
    def rule(self) -> Expr:
        """That the column has exactly one value."""
        if len(self.variables) < len(self.values) or not self.variables:
            return TRUE
        return Expr("exactly", tuple(map(literal, self.variables)), k=1)

    def place(self, value: str | float) -> int | None:
        """Which of the values this is. A number finds its bin.

        >>> Column.of("sky", ["rain", "snow", "sun"]).place("SUN "), Column.binary("Wet").place("no")
        (2, 0)
        """
        text = tidy(str(value))
        if text in self.values:
            return self.values.index(text)
        if self.kind == "number":
            try:
                place = int(self.places(np.array([float(text)]))[0])
            except ValueError:
                return None
            return place if place >= 0 else None
        spellings = [folded(known) for known in self.values]
        if (text := text.casefold()) in spellings:
            return spellings.index(text)
        if text in TRUTH_WORDS:
            truths = [0, 1] if self.kind == "binary" else [TRUTH_WORDS.get(known) for known in spellings]
            if set(truths) <= {0, 1} and TRUTH_WORDS[text] in truths:
                return truths.index(TRUTH_WORDS[text])
        return None

    def places(self, numbers: Floats) -> Indices:
        """For each number, its bin or its exact value, or else -1."""
        if not self.cuts:
            exact = np.array([float(value) for value in self.values])
            order = exact.argsort()
            nearest = order[exact[order].searchsorted(numbers).clip(max=len(exact) - 1)]
            return np.where(exact[nearest] == numbers, nearest, -1)
        starts = [np.nextafter(cut, np.inf) if lower else cut for cut, lower in self.cuts]
        return np.where(np.isnan(numbers), -1, np.searchsorted(starts, numbers, side="right"))


def modelled(variables: Sequence[str], columns: Sequence[Column] = ()) -> tuple[Column, ...]:
    """The columns that make up `variables`, in their order. A variable of no column is a binary one.

    >>> [column.name for column in modelled(["Wet", "sex_male"], [Column.of("sex", ["female", "male"])])]
    ['Wet', 'sex']
    """
    owners = {variable: column for column in columns for variable in column.variables}
    found = (owners.get(variable) or Column.binary(variable) for variable in variables)
    return tuple({column.name: column for column in found}.values())
