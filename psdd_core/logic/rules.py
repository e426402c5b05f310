"""Judging rows that hold new values: values that their column does not have.

A model has a variable only for the values of its training rows, so its circuit cannot say whether an age of
11 obeys `age < 18 -> ~drives`. The columns therefore keep the formula as it was typed (`Column.rules`). With
a row's new values put in, what remains of it is a formula over the model's variables again.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdd_core.errors import PsddError
from psdd_core.logic.columns.binder import MIRRORED, Binder, Comparison
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import number_text, split_open_end, value_number
from psdd_core.logic.columns.values import ORDERS, RELATIONS, one_of, value_keys
from psdd_core.logic.columns.worlds import completion_counts, completions, positions, value_cells
from psdd_core.logic.expression import FALSE, TRUE, Expr, conjunction, disjunction, literal
from psdd_core.logic.syntax.parser import parse
from psdd_core.logic.truth import holds
from psdd_core.rows import Bools, Indices, Rows

_CELLS_TRIED = 20_000_000
"""Rows with gaps are judged by trying all their completions, if those have at most this many cells."""


class Remainder(NamedTuple):
    """What the rules ask of the other cells of some rows, given the rows' new values."""

    rows: Indices
    parts: dict[Expr, Expr]
    """For each rule as it was typed, what remains of it."""

    @property
    def expr(self) -> Expr:
        return conjunction(self.parts.values())


@dataclass(frozen=True, eq=False)
class NewValues:
    """The cells of a table that hold a value which their column lacks."""

    columns: tuple[Column, ...] = ()
    """All the modelled columns."""
    cells: Mapping[str, NDArray[np.object_]] = field(default_factory=dict)
    """By the name of each column that has new values: each row's new value as text, or else ""."""

    def take(self, rows: Indices) -> NewValues:
        return replace(self, cells={name: values[rows] for name, values in self.cells.items()})

    def without(self, column: Column) -> NewValues:
        return replace(self, cells={name: cells for name, cells in self.cells.items() if name != column.name})

    @cached_property
    def rules(self) -> tuple[Expr, ...]:
        """The formula's constraints as they were typed."""
        return tuple(_parsed(rule) for column in self.columns for rule in column.rules)

    @cached_property
    def _declarations(self) -> list[Expr]:
        """For each declared column with new values, the constraint that it has a declared value."""
        return [
            Expr("compare", (literal(column.name), *(Expr("value", name=v) for v in column.domain)), "∈")
            for column in self.columns
            if column.declared and column.name in self.cells
        ]

    @cached_property
    def remainders(self) -> list[Remainder]:
        """The rows with a new value in a column that a rule names, grouped by what remains of the rules."""
        if not self.cells:
            return []
        binder, rules = _RowBinder(self.columns), [*self._declarations, *self.rules]
        named = [[c.name for c in binder.columns_in(rule) if c.name in self.cells] for rule in rules]
        names = {name for some in named for name in some}
        if not len(rows := np.flatnonzero(np.any([self.cells[name] != "" for name in names], axis=0))):
            return []
        # Each different remainder gets a number, and each row gets one such number for each rule.
        numbered: dict[Expr, int] = {}
        signatures = np.empty((len(rows), len(rules)), np.intp)
        for at, (rule, some) in enumerate(zip(rules, named, strict=True)):
            cells = [*zip(*(self.cells[name][rows] for name in some), strict=True)] or [()]
            numbers = {}
            for values in dict.fromkeys(cells):
                new = {name: value for name, value in zip(some, values, strict=True) if value}
                is_met = not new and at < len(self._declarations)
                remains = TRUE if is_met else binder.bind_row(rule, new)
                numbers[values] = numbered.setdefault(remains, len(numbered))
            signatures[:, at] = [numbers[values] for values in cells]
        exprs, (kinds, kind_of_row) = [*numbered], np.unique(signatures, axis=0, return_inverse=True)
        return [
            Remainder(
                rows[kind_of_row.ravel() == at],
                dict(zip(rules, map(exprs.__getitem__, kind), strict=True)),
            )
            for at, kind in enumerate(kinds.tolist())
        ]

    @property
    def judged_rows(self) -> Indices:
        """The rows of all the `remainders`."""
        return np.concatenate([np.empty(0, np.intp), *(remainder.rows for remainder in self.remainders)])

    def obeyed(self, variables: Sequence[str], rows: Rows) -> Bools:
        """For each row, False if no way to fill in its gaps obeys what remains of the rules for it."""
        obeyed = np.ones(len(rows), bool)
        for remainder in self.remainders:
            obeyed[remainder.rows] = self._holds(remainder.expr, variables, rows[remainder.rows])
        return obeyed

    def allowed_values(self, variables: Sequence[str], rows: Rows, column: Column) -> Bools:
        """For each row and each of the column's values, whether the row with that value is `obeyed`."""
        allowed, cells = np.ones((len(rows), len(column.values)), bool), value_cells(column)
        at = positions(variables, [column])
        for remainder in self.remainders:
            tried = rows[remainder.rows].repeat(len(cells), axis=0)
            tried[:, at] = np.tile(cells, (len(remainder.rows), 1))
            allowed[remainder.rows] = self._holds(remainder.expr, variables, tried).reshape(-1, len(cells))
        return allowed

    def broken(self, variables: Sequence[str], rows: Rows) -> dict[Expr, Indices]:
        """Each rule that rows with new values break, and those rows. See `truth.broken`."""
        found: dict[Expr, list[Indices]] = {}
        obeyed = self.obeyed(variables, rows)
        for some, parts in self.remainders:
            unexplained = bad = some[~obeyed[some]]
            if not len(bad):
                continue
            for rule, part in parts.items():
                if len(breaking := bad[~self._holds(part, variables, rows[bad])]):
                    found.setdefault(rule, []).append(breaking)
                    unexplained = np.setdiff1d(unexplained, breaking)
            if len(unexplained):
                found.setdefault(conjunction(parts), []).append(unexplained)
        return {rule: np.sort(np.concatenate(parts)) for rule, parts in found.items()}

    def as_typed(self) -> dict[Expr, Expr]:
        """Map each rule's encoding in binary variables to the rule as it was typed."""
        binder, typed = Binder(self.columns), {}
        for rule in self.rules:
            with suppress(PsddError):  # The rule may come from another table, which had other bins.
                typed[binder.bind(rule)] = rule
        return typed

    def nearest_places(self, column: Column) -> tuple[Indices, Indices]:
        """The rows with a new number in this column, and the known value that the model sees for each.

        That is the nearest of the values which the rules treat most like the new number. Under `age < 18`,
        an age of 17 is seen as 10 and not as 20.
        """
        rows = np.flatnonzero(self.cells[column.name] != "")
        texts, text_of_row = np.unique(self.cells[column.name][rows], return_inverse=True)
        new, known = np.array([*map(value_number, texts)]), column.numbers
        disagreements = np.zeros((len(new), len(known)))
        for relation, others in _RowBinder(self.columns).compared_with(column.name, conjunction(self.rules)):
            ours, theirs = (RELATIONS[relation](side[:, None], others).astype(float) for side in (new, known))
            disagreements += ours @ (1 - theirs).T + (1 - ours) @ theirs.T
        alike = disagreements == disagreements.min(axis=1, keepdims=True, initial=np.inf)
        places = np.where(alike, abs(new[:, None] - known), np.inf).argmin(axis=1)
        return rows, places[text_of_row]

    def misleading(self, variables: Sequence[str], rows: Rows) -> Indices:
        """The rows that break the formula once the values from `nearest_places` stand for their new ones."""
        if not self.remainders:
            return np.empty(0, np.intp)
        bound = Binder(self.columns).bind(conjunction(self.rules))
        return np.concatenate(
            [
                each.rows[~self._holds(conjunction([each.expr, bound]), variables, rows[each.rows])]
                for each in self.remainders
            ]
        )

    def _holds(self, expr: Expr, variables: Sequence[str], rows: Rows) -> Bools:
        """Like `truth.holds`, given that each column has exactly one value."""
        named = set(expr.names())
        columns = [column for column in self.columns if not named.isdisjoint(column.variables)]
        if not columns:
            return holds(expr, variables, rows)
        index = {variable: at for at, variable in enumerate(variables)}
        used = [variable for column in columns for variable in column.variables]
        rows = rows[:, [index[variable] for variable in used]]
        # A table can have hundreds of remainders, and trying a few completions is far quicker than a BDD.
        if completion_counts(used, columns, rows).sum() * len(used) > _CELLS_TRIED:
            return holds(conjunction([expr, *(column.rule for column in columns)]), used, rows)
        worlds, owner = completions(used, columns, rows)
        return np.bincount(owner, holds(expr, used, worlds), len(rows)) > 0


@lru_cache(maxsize=1024)
def _parsed(rule: str) -> Expr:
    formula = parse(rule)
    return (formula.typed or formula).expr


class _RowBinder(Binder):
    """Binds a rule for one row, with that row's new values put in for their columns."""

    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__(columns)
        self.new_values: dict[str, str] = {}

    def bind_row(self, rule: Expr, new_values: Mapping[str, str]) -> Expr:
        """What remains of the rule. An open end such as 90+ obeys it if some number on that side does."""
        remains = []
        for values in product(*(self._readings(rule, *item) for item in new_values.items())):
            self.new_values = dict(zip(new_values, values, strict=True))
            remains.append(self.bind(rule))
        return disjunction(dict.fromkeys(remains))

    def _readings(self, rule: Expr, name: str, value: str) -> list[str]:
        """The value itself, or for an open end, a number from each interval that the rule can tell apart."""
        if self._columns[name].kind != "number" or not (relation := split_open_end(value)[0]):
            return [value]
        nearest = value_number(value)
        thresholds = np.concatenate([[nearest], *(others for _, others in self.compared_with(name, rule))])
        numbers = np.concatenate(
            [thresholds, np.nextafter(thresholds, np.inf), np.nextafter(thresholds, -np.inf)]
        )
        return [*map(number_text, numbers[numbers <= nearest if relation in "<≤" else numbers >= nearest])]

    def compared_with(self, name: str, rule: Expr) -> Iterator[tuple[str, NDArray[np.float64]]]:
        """Each relation in which the rule puts this column on the left, with the numbers on the right."""
        for left, relation, other in self.comparisons(rule):
            if left.name == name:
                numbers = (
                    other.numbers if isinstance(other, Column) else np.array([*map(value_number, other)])
                )
                yield relation if relation in ORDERS else "=", numbers
            elif isinstance(other, Column) and other.name == name:
                yield MIRRORED[relation], left.numbers

    def _bind(self, expr: Expr, may_widen: bool = False) -> Expr:
        if expr.op in ("var", "compare", "different"):
            comparisons = [*self._comparisons(expr)]
            if any(self._is_new(column) or self._is_new(other) for column, _, other in comparisons):
                return conjunction(map(self._with_new_values, comparisons))
        return super()._bind(expr)

    def _is_new(self, side: Column | tuple[str, ...]) -> bool:
        return isinstance(side, Column) and side.name in self.new_values

    def _with_new_values(self, comparison: Comparison) -> Expr:
        column, relation, other = comparison
        if not self._is_new(column):
            if isinstance(other, Column) and self._is_new(other):
                return self._with_new_values(Comparison(other, MIRRORED[relation], column))
            return self._bind_comparison(comparison)
        if isinstance(other, Column) and not self._is_new(other):
            return one_of(other, self._matching(column, relation, other))
        values = (self.new_values[other.name],) if isinstance(other, Column) else other
        matching = self._matching(column, {"∈": "=", "∉": "≠"}.get(relation, relation), Column.of("", values))
        satisfied = len(matching) == len(values) if relation == "∉" else bool(matching)
        return TRUE if satisfied else FALSE

    def _matching(self, column: Column, relation: str, other: Column) -> list[int]:
        """The places of the other column's values to which the column's new value stands in this relation."""
        value = self.new_values[column.name]
        if relation in ORDERS:
            return list(np.flatnonzero(ORDERS[relation](value_number(value), other.numbers)).tolist())
        # The column's own values decide which spellings differ, as AA and Aa do.
        (*_, key), keys = value_keys(Column.of("", (*column.values, value)), other)
        return [place for place, theirs in enumerate(keys) if RELATIONS[relation](key, theirs)]
