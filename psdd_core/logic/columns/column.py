"""Variables with several values, such as a table's columns, and the binary variables that encode them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from psdd_core.errors import PsddError
from psdd_core.logic.columns.spellings import (
    TRUTH_WORDS,
    Choice,
    find_value,
    folded,
    number_text,
    value_number,
)
from psdd_core.logic.expression import TRUE, Expr, literal
from psdd_core.logic.names import listed
from psdd_core.rows import Floats, Indices

ColumnKind = Literal["binary", "category", "number", "carried"]
"""Only numbers have an order. A carried column, such as an id, stays in the table but is not modelled."""


@dataclass(frozen=True)
class Column:
    """A variable with a list of values. A value's index in that list is called its place.

    Each value has a binary variable of its own, except that a column with two values has a single variable,
    which is true for the second value. The values of a number column are either exact numbers or bins.

    >>> sky = Column.of("sky", ["rain", "snow", "sun"])
    >>> sky.variables, sky.literals[0]
    (('sky_rain', 'sky_snow', 'sky_sun'), ('sky_rain', True))
    >>> Column.of("sex", ["female", "male"]).literals
    (('sex_male', False), ('sex_male', True))
    """

    name: str
    kind: ColumnKind
    values: tuple[str, ...] = ()
    """The values as they are printed. Numbers and bins come in increasing order."""
    variables: tuple[str, ...] = ()
    cuts: tuple[tuple[float, bool], ...] = ()
    """The cut points between bins, each with whether it belongs to the lower bin. Empty for exact values."""
    typical: tuple[float, ...] = ()
    """For each bin, the mean of its training numbers. Models that lack `quantiles` hold the median."""
    missing: tuple[str, ...] | None = None
    """The texts that mean missing, if the user chose them."""
    tick_box: bool = False
    """Whether a blank cell is false."""
    one_hot: bool = False
    """Whether the user asked for a variable for each value. Worlds and drawn rows then name the variables."""
    decimal: str = field(default="", compare=False)
    """The training table's decimal mark, "." or ",". If empty, it is guessed from each table."""
    unit: tuple[str, str] = field(default=("", ""), compare=False)
    """The texts before and after each number, such as a currency sign or " kg"."""
    choice: Choice | None = None
    """Set if this binary column is one of several tick boxes whose answers share a cell."""
    counts: bool = False
    """Whether this carried column says how many cases each row stands for."""
    quantiles: tuple[tuple[float, ...], ...] = ()
    """For each bin, the means of equally large groups of its sorted training numbers, if it has any."""
    step: float = 1.0
    """If there are `quantiles`, a round number such as 1, 0.25 or 100 that divides every training number."""
    declared: bool = False
    """Whether the formula lists the column's values, so that any other value breaks the formula."""
    declared_numbers: tuple[float, ...] = ()
    """If the column is declared but in bins, the numbers that the formula lists, in increasing order."""
    rules: tuple[str, ...] = ()
    """The formula's constraints that name this column first, as text. See `logic.rules`."""

    @classmethod
    def of(
        cls, name: str, values: Sequence[str], kind: ColumnKind = "category", one_hot: bool = False
    ) -> Column:
        """A column with these values, whose variables are named like `sky_rain`."""
        named = values[1:] if len(values) == 2 and not one_hot else values
        return cls(name, kind, tuple(values), tuple(f"{name}_{value}" for value in named), one_hot=one_hot)

    @classmethod
    def binary(cls, name: str, values: tuple[str, str] = ("0", "1")) -> Column:
        """A column that is false or true. Its variable has the column's name."""
        return cls(name, "binary", values, (name,))

    @property
    def source(self) -> str:
        """The name of the table's column that holds this column's cells."""
        return self.choice.column if self.choice else self.name

    @property
    def domain(self) -> tuple[str, ...]:
        """The values that a cell of a declared column may hold."""
        return tuple(map(number_text, self.declared_numbers)) or self.values

    @property
    def is_open(self) -> bool:
        """Whether a later table may hold new values: the column is not binary, declared or in bins."""
        return self.kind in ("category", "number") and not self.declared and not self.cuts

    @property
    def literals(self) -> tuple[tuple[str, bool], ...]:
        """For each value, the variable and the truth value that mean it."""
        if len(self.variables) < len(self.values):
            return (self.variables[0], False), (self.variables[0], True)
        return tuple((variable, True) for variable in self.variables)

    @property
    def rule(self) -> Expr:
        """The constraint that the column has exactly one value."""
        if len(self.variables) < len(self.values) or not self.variables:
            return TRUE
        return Expr("exactly", tuple(map(literal, self.variables)), k=1)

    @property
    def numbers(self) -> Floats:
        """For each value, its number; for each bin, its typical number. NaN for a value that is no number."""
        if self.kind == "binary":
            return np.array([0.0, 1.0])
        return np.array(self.typical if self.cuts else [*map(value_number, self.values)], float)

    @property
    def has_mean(self) -> bool:
        """Whether this is a number column, so that `mean` is of interest."""
        return self.kind == "number" and len(self.numbers) == len(self.values)

    def mean(self, probabilities: ArrayLike) -> Floats:
        """The expected value, given probabilities whose last axis runs over the column's values or bins.

        >>> float(Column.of("kids", ["0", "1", "4"], "number").mean([0.5, 0.25, 0.25]))
        1.25
        """
        numbers = self.numbers
        if not len(numbers) or np.isnan(numbers).any():
            raise PsddError(f"{listed([self.name])} does not hold numbers, so it has no expected value.")
        return np.asarray(np.asarray(probabilities, float) @ numbers)

    def place(self, value: str | float) -> int | None:
        """The index of a value, or of a number's bin. None if the column lacks the value.

        >>> Column.of("sky", ["rain", "snow", "sun"]).place("SUN "), Column.binary("Wet").place("no")
        (2, 0)
        """
        text = str(value).strip().removeprefix(self.unit[0]).removesuffix(self.unit[1])
        if self.cuts and not np.isnan(number := value_number(text)) and text not in self.values:
            return int(self.places(np.array([number]))[0])
        place = find_value(text, self.values)
        return TRUTH_WORDS.get(folded(text)) if place is None and self.kind == "binary" else place

    def places(self, numbers: Floats) -> Indices:
        """For each number, the index of its bin or of the value that equals it, or else -1."""
        if not self.cuts:
            exact = self.numbers
            order = exact.argsort()
            nearest = order[exact[order].searchsorted(numbers).clip(max=len(exact) - 1)]
            return np.where(exact[nearest] == numbers, nearest, -1)
        starts = [np.nextafter(cut, np.inf) if lower else cut for cut, lower in self.cuts]
        return np.where(np.isnan(numbers), -1, np.searchsorted(starts, numbers, side="right"))


def modelled(variables: Sequence[str], columns: Sequence[Column] = ()) -> tuple[Column, ...]:
    """The columns that make up `variables`, in their order. Any other variable becomes a binary column.

    >>> [column.name for column in modelled(["Wet", "sex_male"], [Column.of("sex", ["female", "male"])])]
    ['Wet', 'sex']
    """
    owners = {variable: column for column in columns for variable in column.variables}
    found = (owners.get(variable) or Column.binary(variable) for variable in variables)
    return tuple({column.name: column for column in found}.values())
