"""The small formulas and tables that exercises are about: random ones, or parts of the user's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from random import Random
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from psdd_core.logic.bdd.bdds import FALSE, Bdds
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.logic.expression import TRUE, Expr, conjunction, disjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import rename, text_name
from psdd_core.logic.printing import notation
from psdd_core.logic.printing.describe import Describer
from psdd_core.rows import MISSING, Cases

_MOST_CONSTRAINTS = 3
_LONGEST_NAME, _LONGEST_FORMULA = 12, 160


class Problem(NamedTuple):
    """A formula over few enough binary variables to work with by hand."""

    formula: Formula
    introduction: tuple[str, ...] = ()
    """Sentences that say where the formula comes from and what its variables mean."""
    cases: Cases | None = None
    """The user's rows over the formula's variables, without those that lack a value there."""
    is_own: bool = False
    """Whether the formula is the user's. It cannot be swapped for a better one, so easier questions pass."""


def random_problem(size: int, rng: Random) -> Problem:
    """Return three terms or three clauses of two or three literals, which always have a model."""
    variables = ascii_uppercase[:size]
    outer, inner = rng.sample([conjunction, disjunction], 2)
    groups = rng.sample([*combinations(variables, 2), *combinations(variables, 3)], 3)
    expr = outer(inner(literal(x, rng.random() < 0.6) for x in group) for group in groups)
    return Problem(Formula(expr, tuple(variables)))


@dataclass(frozen=True, eq=False)
class Material:
    """The user's own formula, of any size, and the rows that obey it."""

    formula: Formula
    cases: Cases | None = None

    def whole(self, most_variables: int) -> Problem | None:
        """Return the formula as it was written, if it is small and all its columns have two values."""
        variables, expr = self.formula.variables, self.formula.expr
        is_small = len(variables) == len(self._columns) <= most_variables
        if not is_small or len(notation.text(expr)) > _LONGEST_FORMULA:
            return None
        return self._problem(expr, variables, "")

    def part(self, size: int, rng: Random, *, fixing: bool) -> Problem | None:
        """Return what a few related constraints say about `size` variables, or None if that is too long.

        A column with many values gives one variable, which says whether the column has one of them. The
        constraints' other variables may take any value. With `fixing`, they get random values instead.
        """
        constraints = self._related_constraints(rng)
        mentioned = sorted({name for constraint in constraints for name in constraint.names()})
        columns = list(dict.fromkeys(self._column_of[name] for name in rng.sample(mentioned, len(mentioned))))
        unmentioned = [column for column in self._columns if column not in columns]
        chosen = [*columns, *rng.sample(unmentioned, min(size, len(unmentioned)))][:size]
        kept = {rng.choice([x for x in c.variables if x in mentioned] or c.variables) for c in chosen}
        touched = {*columns, *chosen}
        bdds = Bdds([name for name in self.formula.variables if self._column_of[name] in touched])
        f = bdds.compile(conjunction([*constraints, *(c.rule for c in self._columns if c in touched)]))
        fixed = [x for x, name in enumerate(bdds.variables) if fixing and self._column_of[name] not in chosen]
        for x in fixed:
            f = rng.choice([rest for rest in bdds.cofactors(f, x) if rest != FALSE] or [FALSE])
        f = bdds.forget(f, [x for x, name in enumerate(bdds.variables) if name not in kept])
        if (expr := Describer(bdds).describe(f)) is None or len(notation.text(expr)) > _LONGEST_FORMULA:
            return None
        origin = "This question takes a few of the variables"
        if expr != TRUE:
            origin += ", and some of the rules"
            if fixed:
                origin += " with their other variables set to fixed values"
        return self._problem(expr, [name for name in bdds.variables if name in kept], f"{origin}.")

    @cached_property
    def _columns(self) -> tuple[Column, ...]:
        return modelled(self.formula.variables, self.formula.columns)

    @cached_property
    def _column_of(self) -> dict[str, Column]:
        return {name: column for column in self._columns for name in column.variables}

    @cached_property
    def _rules(self) -> list[tuple[Expr, set[str]]]:
        """The user's constraints with their variables, without the rules that give each column one value."""
        built_in = {TRUE, *self.formula.unconstrained.constraints}
        return [(each, set(each.names())) for each in self.formula.constraints if each not in built_in]

    def _related_constraints(self, rng: Random) -> list[Expr]:
        """Pick a few constraints, each of which shares a variable with an earlier one if any does."""
        left, picked, names = list(self._rules), list[Expr](), set[str]()
        while left and len(picked) < _MOST_CONSTRAINTS:
            rule = rng.choice([rule for rule in left if rule[1] & names] or left)
            left.remove(rule)
            picked.append(rule[0])
            names |= rule[1]
        return picked

    def _problem(self, expr: Expr, variables: Sequence[str], origin: str) -> Problem:
        """The problem over these variables. If any name is awkward to write down, letters replace them."""
        meanings = [notation.label(name, self.formula.columns) for name in variables]
        names, introduction = tuple(variables), [origin] if origin else []
        if any(len(meaning) > _LONGEST_NAME or text_name(meaning) != meaning for meaning in meanings):
            names = tuple(ascii_uppercase[: len(variables)])
            key = (f"{name} means “{meaning}”" for name, meaning in zip(names, meanings, strict=True))
            introduction.append(f"{', '.join(key)}.")
            expr = rename(expr, dict(zip(variables, names, strict=True)))
        cases = None
        if self.cases is not None:
            cases = self.cases.over(np.array([self.formula.variables.index(name) for name in variables]))
            cases = cases.take((cases.rows != MISSING).all(axis=1))
        return Problem(Formula(expr, names), tuple(introduction), cases, is_own=True)
