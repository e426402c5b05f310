"""Finds the values that a formula's constraints force, before any BDD is built.

*Unit propagation* sets a variable whenever some constraint leaves it only one value, until nothing changes.
The optional search adds backtracking, as in DPLL (Davis, Logemann and Loveland 1962), and keeps the values
that all models share: the formula's *backbone*. That solves a sudoku, whose BDD would otherwise grow too
large on the way to its single model.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from psdd_core.logic.bdd.bits import each_bit
from psdd_core.logic.bdd.manager import allow_recursion
from psdd_core.logic.expression import FALSE, Expr, conjunction, literal
from psdd_core.logic.syntax.substitution import substitute
from psdd_core.progress import report

MAX_MODELS = 32
"""The search gives up after this many models, since it is then unlikely to reach them all."""
MAX_VISITS = 2_000_000
"""The search gives up after looking at constraints this many times."""


class _Count(NamedTuple):
    """A constraint that between `least` and `most` of some literals are true. A clause has `least` = 1.

    `positive` and `negative` are bit masks of the variables that appear plain and negated.
    """

    positive: int
    negative: int
    least: int
    most: int


_Values = tuple[int, int]
"""The variables that are true and those that are false, as two bit masks."""


def propagated(constraints: Sequence[Expr], *, search: bool = False) -> tuple[Expr, ...]:
    """Return equivalent constraints: a literal for each forced value, and the rest with those put in.

    Without `search`, only unit propagation is used.

    >>> from psdd_core.logic.printing.notation import text
    >>> from psdd_core.logic.syntax.parser import parse
    >>> text(conjunction(propagated(parse("A & exactly(1, A, B) & (B | C | D)").constraints)))
    'A ∧ ¬B ∧ (C ∨ D)'
    """
    units: list[Expr] = []
    while forced := _Search(constraints, search).forced():
        units += (literal(name, value) for name, value in forced.items())
        rest = conjunction(substitute(constraint, forced) for constraint in constraints)
        constraints = rest.args if rest.op == "and" else (rest,)
    return (FALSE,) if forced is None or FALSE in constraints else (*units, *constraints)


class _Search:
    """Unit propagation and backtracking, over those constraints that can be written as a `_Count`.

    Ignoring other constraints, or giving up, can only miss forced values. It never finds a wrong one.
    """

    def __init__(self, constraints: Iterable[Expr], search: bool) -> None:
        self.bits: dict[str, int] = {}
        self.counts = [count for constraint in constraints if (count := self._count(constraint))]
        self.watchers: list[list[_Count]] = [[] for _ in self.bits]
        """For each variable, the constraints that mention it."""
        for count in self.counts:
            for x in each_bit(count.positive | count.negative):
                self.watchers[x].append(count)
        allow_recursion(len(self.bits))
        self.models = self.visits = 0
        # With many variables the bit masks are long, and each visit is slower.
        self.max_visits = MAX_VISITS / (1 + len(self.bits) / 1_000) if search else 0

    def forced(self) -> dict[str, bool] | None:
        """Return the forced values that were found, or None if the constraints have no model."""
        if (values := self._common(0, 0, self.counts, self.counts)) is None:
            return None
        return {
            name: bool(values[0] & bit) for name, bit in self.bits.items() if (values[0] | values[1]) & bit
        }

    def _common(self, true: int, false: int, changed: list[_Count], unmet: list[_Count]) -> _Values | None:
        """Return values shared by all models that extend the given ones, or None if there is no such model.

        `changed` are the constraints to propagate. `unmet` are those that may still need a true literal.
        """
        if (values := self._propagate(true, false, changed)) is None:
            return None
        if self.models > MAX_MODELS or self.visits >= self.max_visits:
            return values
        report("Finding forced values")
        true, false = values
        self.visits += len(unmet)
        unmet = [c for c in unmet if (c.positive & true | c.negative & false).bit_count() < c.least]
        if not unmet:
            self.models += 1
            return values
        # Branch on a variable of the constraint that has the fewest open variables.
        free = ~(true | false)
        x = next(each_bit(min(((c.positive | c.negative) & free for c in unmet), key=int.bit_count)))
        on = self._common(true | 1 << x, false, self.watchers[x], unmet)
        off = self._common(true, false | 1 << x, self.watchers[x], unmet)
        return (on[0] & off[0], on[1] & off[1]) if on and off else on or off

    def _propagate(self, true: int, false: int, changed: list[_Count]) -> _Values | None:
        """Return the values extended by unit propagation, or None if a constraint is broken."""
        queue = list(changed)
        for positive, negative, least, most in queue:
            self.visits += 1
            free = (positive | negative) & ~(true | false)
            hold = (positive & true | negative & false).bit_count()
            if hold > most or (can_hold := hold + free.bit_count()) < least:
                return None
            if free and (hold == most or can_hold == least):
                ones = free & (negative if hold == most else positive)
                true, false = true | ones, false | free ^ ones
                for x in each_bit(free):
                    queue += self.watchers[x]
        return true, false

    def _count(self, constraint: Expr) -> _Count | None:
        """Return the constraint as a count of distinct literals, or None if it is not one."""
        op, args, k = constraint.op, constraint.args, constraint.k
        if op in ("var", "not"):
            op, args = "or", (constraint,)
        bounds = {"exactly": (k, k), "atmost": (0, k), "atleast": (k, len(args))}
        if op not in (*bounds, "or", "implies"):
            return None
        sides = [0, 0]
        for position, arg in enumerate(args, 1):
            negated = op == "implies" and position < len(args)
            while arg.op == "not":
                arg, negated = arg.args[0], not negated
            if arg.op != "var" or (bit := self.bits.setdefault(arg.name, 1 << len(self.bits))) & sum(sides):
                return None
            sides[negated] |= bit
        return _Count(sides[0], sides[1], *bounds.get(op, (1, len(args))))
