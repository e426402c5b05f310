"""Writes the formulas and variables of one run, so that a formula reads the same wherever it appears."""

from collections.abc import Collection, Sequence
from itertools import islice

from psdd_core.drawing.formulas import cut_short, told_apart
from psdd_core.drawing.layout import short_name
from psdd_core.drawing.names import literal_text
from psdd_core.logic.bdd.bdds import TRUE
from psdd_core.logic.expression import Expr, literal
from psdd_core.logic.printing.describe import Describer
from psdd_core.logic.printing.phrasing import in_values
from psdd_core.logic.syntax.substitution import substitute
from psdd_core.sampling import steps
from psdd_core.sampling.run import Run
from psdd_core.sampling.steps import Branch

_READABLE_PARTS = 400
"""A formula with more operators and names than this is not worth rewriting at each step."""


class FormulaNames:
    """Turns a run's formulas into text. A formula is given as the number of its BDD in `run.bdds`."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.nicknames: dict[int, str] = {}
        """ψ1, ψ2, … for the formulas that have no short form, so that equal ones can still be recognised."""
        self._describer = Describer(run.bdds, run.formula.expr, run.formula.columns)
        self._primes: dict[int, tuple[Sequence[int], Expr | None]] = {}
        self._in_values: dict[Expr, Expr] = {}

    def expr(self, f: int) -> Expr:
        """The formula in terms of the columns' values, or else its nickname."""
        if (expr := self._described(f)) is None:
            return literal(self.nicknames.setdefault(f, f"ψ{len(self.nicknames) + 1}"))
        return self._phrased(expr)

    def formula(self, f: int, length: int = 48) -> str:
        return cut_short(self.expr(f), length)

    def prime(self, f: int, ordering: Sequence[int], length: int = 48) -> str:
        """Write a prime with its variables in this ordering. Later calls of `formula` keep that order."""
        if f not in self._primes or self._primes[f][0] != ordering:
            self._primes[f] = ordering, self._describer.describe(f, ordering)
        return self.formula(f, length)

    def remainder(self, branch: Branch, first: steps.Ordered) -> Expr:
        """What remains of the formula on a branch of the tree that starts with the step `first`."""
        # If the branch has tested only some of a column's binary variables, its sub mentions the others. Such
        # a sub makes sense only together with the prime, so it is described under the prime.
        midway = len(branch.name) < len(first.ordering) and branch.prime != TRUE and not first.columns
        if midway and self.run.formula.columns:
            expr = self._describer.describe_under(branch.sub, branch.prime)
            return self._phrased(expr) if expr else self.expr(branch.sub)
        return self.expr(branch.sub)

    def remainders(self, branches: Sequence[Branch], first: steps.Ordered, length: int) -> list[str]:
        return told_apart([self.remainder(branch, first) for branch in branches], length)

    def remember_substitution(self, step: steps.Expanded) -> None:
        """From now on, write the step's two subs as the branch's formula with the value substituted.

        A reader can check that form, whereas the shortest equivalent formula may look unrelated.
        """
        if self.run.bdds.supports[step.branch.sub].bit_count() > _READABLE_PARTS:
            return
        expr, name = self._described(step.branch.sub), self.run.formula.variables[step.variable]
        if expr and next(islice(expr.walk(), _READABLE_PARTS, None), None) is None:
            self._describer.prefer(step.high.sub, substitute(expr, {name: True}))
            self._describer.prefer(step.low.sub, substitute(expr, {name: False}))

    def literal(self, x: int, value: bool) -> str:
        """Such as ¬A, or sky ≠ rain."""
        return literal_text(self.run.formula.variables[x], value, self.run.formula.columns)

    def variable(self, x: int, whole_columns: Collection[int] = ()) -> str:
        """A variable's name. If x stands for a whole column, it is the column's name."""
        name = self.run.formula.variables[x]
        for column in self.run.formula.columns:
            if name in column.variables and (x in whole_columns or len(column.variables) == 1):
                return short_name(column.name)
        return self.literal(x, True)

    def variables(self, xs: Sequence[int], whole_columns: Collection[int] = (), most: int = 6) -> str:
        """Such as "B, C and A"."""
        *others, last = [self.variable(x, whole_columns) for x in xs[:most]]
        if len(xs) > most:
            others, last = [*others, last], f"{len(xs) - most} more"
        return f"{', '.join(others)} and {last}" if others else last

    def _described(self, f: int) -> Expr | None:
        if f == self.run.root.formula and f != TRUE:
            return self.run.formula.expr
        return self._primes[f][1] if f in self._primes else self._describer.describe(f)

    def _phrased(self, expr: Expr) -> Expr:
        if not self.run.formula.columns:
            return expr
        if expr not in self._in_values:
            self._in_values[expr] = in_values(expr, self.run.formula.columns)
        return self._in_values[expr]
