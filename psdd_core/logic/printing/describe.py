"""Turns a BDD into a short formula, such as a person would write.

The BDD is first divided into independent conjuncts. Each is then recognised as a count (exactly, at most, at
least, parity), or else written as a sum of products or as clauses, whichever is easier to read. The effort is
bounded, so a complicated formula gets no description.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from heapq import heappop, heappush
from itertools import takewhile
from math import comb

from psdd_core.logic import expression
from psdd_core.logic.bdd.bdds import FALSE, TRUE, Bdds
from psdd_core.logic.bdd.bits import each_bit
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.logic.expression import Expr, conjunction, disjunction, literal
from psdd_core.logic.printing.describe_values import ValueDescriber
from psdd_core.logic.printing.phrasing import in_values

Term = frozenset[tuple[int, bool]]
"""Literals, as (variable, value): those of a conjunction, or the opposites of those of a clause."""

MAX_TERMS = 24
"""The most terms in a sum of products, or clauses in a conjunction."""
MAX_VARIABLES = 48
"""For a formula with more variables, we look only for counts and for independent conjuncts."""
MAX_COLUMNS = 3
"""A formula over this few columns is described by their values, however many variables they have."""
MAX_NEW_NODES = 4_000
"""The search for one description stops after it has made this many BDD nodes."""
_COUNTS = ("exactly", "atmost", "atleast")


class _TooLongError(Exception):
    """The description would pass MAX_TERMS, or the search for it MAX_NEW_NODES."""


class Describer:
    """Describes formulas of one `Bdds`, and remembers the results.

    Args:
        bdds: Holds the formulas.
        hint: The formula that they came from. Its counts, such as exactly(1, …), are reused where they still
            hold among the remaining variables.
        columns: Descriptions leave out that each of these columns has exactly one value. A description is
            then equivalent to its formula only in the worlds where that holds.

    >>> from psdd_core.logic.printing.notation import text
    >>> from psdd_core.logic.syntax.parser import parse
    >>> bdds = Bdds("ABCD")
    >>> text(Describer(bdds).describe(bdds.compile(parse("A & B & !D | A & C & !D | false").expr)))
    'A ∧ (B ∨ C) ∧ ¬D'
    """

    def __init__(self, bdds: Bdds, hint: Expr = expression.TRUE, columns: Sequence[Column] = ()) -> None:
        self.bdds, self._hint, self._columns = bdds, hint, tuple(columns)
        self._indices = {name: x for x, name in enumerate(bdds.variables)}
        one_hot = (column.variables for column in columns if len(column.variables) > 1)
        self._column_masks = [sum(1 << self._indices[name] for name in names) for names in one_hot]
        self._one_hot = sum(self._column_masks)
        counts = (expr for expr in hint.walk() if expr.op in _COUNTS)
        self._groups = dict.fromkeys(sum(1 << self._indices[name] for name in c.names()) for c in counts)
        self._known: dict[int, Expr | None] = {FALSE: expression.FALSE, TRUE: expression.TRUE}
        self._known_under: dict[tuple[int, int], Expr | None] = {}
        self._max_bdd_nodes = 0
        self._literal = cache(lambda x, value: literal(bdds.variables[x], value))

    def describe(self, f: int, ordering: Sequence[int] = ()) -> Expr | None:
        """Return a short formula for f, or None. The variables of `ordering` are written first."""
        # Conjunctions of literals take a short cut, since a puzzle's steps need thousands of long ones.
        if f not in self._known and self.bdds.is_cube(f):
            parts = tuple(self._literal(x, value) for x, value in sorted(self.bdds.pick(f).items()))
            self._known[f] = Expr("and", parts) if len(parts) > 1 else parts[0]
        elif f not in self._known:
            self._max_bdd_nodes = len(self.bdds.supports) + MAX_NEW_NODES
            self._known[f] = (found := self._shortest(f)) and self._arranged(found, {})
        expr = self._known[f]
        if expr and ordering:
            return self._arranged(expr, {x: position for position, x in enumerate(ordering)})
        return expr

    def describe_under(self, f: int, given: int) -> Expr | None:
        """Describe what f adds to `given`, in terms of the columns' values.

        If `given` tests some of a column's variables, f tests only the others, and would mislead on its own.
        """
        if f == FALSE or not self.bdds.supports[given] & self._one_hot:
            return self.describe(f)
        if (f, given) not in self._known_under:
            both, known = self.describe(self.bdds.conjoin(f, given)), self.describe(given)
            old, new = (_conjuncts(in_values(expr, self._columns)) if expr else () for expr in (known, both))
            self._known_under[f, given] = both and known and conjunction(p for p in new if p not in old)
        return self._known_under[f, given]

    def prefer(self, f: int, expr: Expr) -> None:
        """Describe f as the equivalent `expr`, unless that is much longer or names needless variables."""
        if self.bdds.supports[f] & self._one_hot:  # `expr` may rely on the columns' rules, and so differ.
            return
        if f not in self._known and len(expr.names()) == self.bdds.supports[f].bit_count():
            found = self.describe(f)
            if found is None or _literals(expr) <= (1 if self.bdds.is_cube(f) else 1.5) * _literals(found):
                self._known[f] = expr

    def _shortest(self, f: int) -> Expr | None:
        """Try each kind of description in turn, from the most readable."""
        bdds = self.bdds
        if len(factors := self._whole_columns(self._factors(f))) > 1:
            parts = list(takewhile(bool, map(self.describe, factors)))
            return conjunction(filter(None, parts)) if len(parts) == len(factors) else None
        if bdds.supports[f] & self._one_hot and (found := self._in_values(f)):
            return found
        if count := self._count(f):
            return count
        if bdds.supports[f].bit_count() > MAX_VARIABLES:
            return None
        for x in each_bit(bdds.supports[f]):
            low, high = bdds.cofactors(f, x)
            if FALSE in (low, high):  # x is forced, so its literal is a conjunct.
                rest = self.describe(low or high)
                return rest and conjunction([literal(bdds.variables[x], low == FALSE), rest])
        return min(self._candidates(f), key=_effort, default=None)

    def _in_values(self, f: int) -> Expr | None:
        names = [self.bdds.variables[x] for x in each_bit(self.bdds.supports[f])]
        columns = modelled(names, self._columns)
        if len(names) > MAX_VARIABLES and len(columns) > MAX_COLUMNS:
            return None
        return ValueDescriber(self.bdds, columns, self._stated).describe(f)

    @cached_property
    def _stated(self) -> list[Expr]:
        """The constraints of the hint, which a description may quote."""
        said = _conjuncts(in_values(self._hint, self._columns))
        return [*(part for part in said if part.op == "different"), *_conjuncts(self._hint)]

    def _whole_columns(self, factors: list[int]) -> list[int]:
        """Conjoin the factors that share a column, so that the column's values are described once."""
        if not self._one_hot:
            return factors
        joined: list[tuple[int, int]] = []
        for f in factors:
            columns = sum(mask for mask in self._column_masks if mask & self.bdds.supports[f])
            for other in [other for other in joined if other[0] & columns]:
                joined.remove(other)
                columns, f = columns | other[0], self.bdds.conjoin(other[1], f)
            joined.append((columns, f))
        return [f for _, f in joined]

    def _factors(self, f: int) -> list[int]:
        """Return independent conjuncts of f, by cutting its BDD at each node that all models pass through."""
        bdds, factors = self.bdds, list[int]()
        while f != TRUE:
            above, frontier, highest = list[int](), {f}, [(0, f)]
            while not above or len(frontier) > 1:
                above.append(node := heappop(highest)[1])
                frontier.remove(node)
                for child in {*bdds.node(node)[1:]} - frontier - {FALSE}:
                    frontier.add(child)
                    if child != TRUE:
                        heappush(highest, (bdds.levels[bdds.node(child)[0]], child))
                if len(above) > MAX_NEW_NODES:
                    return [*factors, f]
            # The factor is a copy of the nodes above the cut, with ⊤ in place of the node at the cut.
            copies = {FALSE: FALSE, (f := frontier.pop()): TRUE}
            for node in reversed(above):
                x, low, high = bdds.node(node)
                copies[node] = bdds.decision(x, copies[low], copies[high])
            factors.append(copies[above[0]])
        return factors

    def _candidates(self, f: int) -> Iterator[Expr]:
        """Yield f as a sum of products, as clauses, and as counts with further clauses."""
        yield from self._cover(f, f, clauses=False)
        outside = self.bdds.negate(f)
        yield from self._cover(outside, outside, clauses=True)
        if counts := list(self._implied_counts(f)):
            # Clauses need not rule out what the counts already do.
            left = self.bdds.conjoin(outside, self.bdds.compile(conjunction(counts)))
            yield from (conjunction([*counts, rest]) for rest in self._cover(left, outside, clauses=True))

    def _count(self, f: int) -> Expr | None:
        """Return f as a count or a parity of its variables, if it is one and no single clause would do."""
        xs = sorted(each_bit(self.bdds.supports[f]), key=self.bdds.levels.__getitem__)
        # If f is symmetric, one assignment with k true variables tells whether f allows the count k.
        n, allowed = len(xs), []
        for k in range(n + 1):
            rest, true = f, set(xs[n - k :])
            while rest > TRUE:
                x, low, high = self.bdds.node(rest)
                rest = high if x in true else low
            if rest == TRUE:
                allowed.append(k)
        if sum(comb(n, k) for k in allowed) != self.bdds.count(f, self.bdds.supports[f]):
            return None
        args, low, high = self._args(sorted(xs)), allowed[0], allowed[-1]
        if allowed == list(range(1, n + 1, 2)):
            expr = Expr("xor", args)
        elif allowed == list(range(0, n + 1, 2)):
            expr = Expr("iff", args) if n == 2 else Expr("not", (Expr("xor", args),))
        elif len(allowed) == n:
            return None
        elif low == high or high == n:
            expr = Expr("exactly" if low == high else "atleast", args, k=low)
        else:
            at_least = Expr("atleast", args, k=low) if low > 0 else expression.TRUE
            expr = conjunction([at_least, Expr("atmost", args, k=high)])
        return expr if self.bdds.compile(expr) == f else None

    def _implied_counts(self, f: int) -> Iterator[Expr]:
        """Yield the counts that f implies, over what remains of the variables of the hint's counts."""
        support = self.bdds.supports[f]
        for group in dict.fromkeys(group & support for group in self._groups):
            if group.bit_count() > 1:
                said = self.bdds.forget(f, each_bit(support & ~group))
                if self.bdds.supports[said] and (count := self._count(said)):
                    yield count

    def _cover(self, lower: int, upper: int, clauses: bool) -> Iterator[Expr]:
        """Yield a sum of products that `lower` implies and that implies `upper`, if a short one is found.

        With `clauses`, yield its negation instead. If all terms share literals, yield a factored form too.
        """
        outer, inner = (conjunction, disjunction) if clauses else (disjunction, conjunction)

        def written(term: Term) -> Expr:
            return inner(literal(self.bdds.variables[x], value != clauses) for x, value in sorted(term))

        terms: list[Term] = []
        try:
            self._irredundant(lower, upper, frozenset(), terms)
        except _TooLongError:
            return
        yield outer(map(written, terms))
        if len(terms) > 1 and (shared := frozenset.intersection(*terms)):
            yield inner([written(shared), outer(written(term - shared) for term in terms)])

    def _irredundant(self, lower: int, upper: int, path: Term, terms: list[Term]) -> int:
        """Find a sum of products between two formulas, from which no term or literal can be dropped.

        This is the Minato-Morreale algorithm (Minato 1992). It adds the terms to `terms`, each with the
        literals of `path`, and returns the formula that they cover.
        """
        bdds = self.bdds
        if lower == FALSE:
            return FALSE
        if upper == TRUE:
            terms.append(path)
            return TRUE
        if len(terms) >= MAX_TERMS or len(bdds.supports) > self._max_bdd_nodes:
            raise _TooLongError
        x = min(bdds.node(lower)[0], bdds.node(upper)[0], key=bdds.levels.__getitem__)
        (lower0, lower1), (upper0, upper1) = self._cofactors(lower, x), self._cofactors(upper, x)
        high = self._irredundant(bdds.ite(upper0, FALSE, lower1), upper1, path | {(x, True)}, terms)
        low = self._irredundant(bdds.ite(upper1, FALSE, lower0), upper0, path | {(x, False)}, terms)
        rest = bdds.disjoin(bdds.ite(low, FALSE, lower0), bdds.ite(high, FALSE, lower1))
        both = self._irredundant(rest, bdds.conjoin(upper0, upper1), path, terms)
        return bdds.disjoin(bdds.decision(x, low, high), both)

    def _cofactors(self, f: int, x: int) -> tuple[int, int]:
        top, low, high = self.bdds.node(f)
        return (low, high) if top == x else (f, f)

    def _arranged(self, expr: Expr, positions: Mapping[int, int]) -> Expr:
        """Sort the arguments by their first variable: those in `positions` first, the rest as declared."""

        def rank(arg: Expr) -> int:
            while arg.args:
                arg = arg.args[0]
            return positions.get(x := self._indices.get(arg.name, 0), len(positions) + x)

        if expr.op not in ("and", "or"):
            return expr
        args = [self._arranged(arg, positions) if len(arg.args) > 1 else arg for arg in expr.args]
        return replace(expr, args=tuple(sorted(args, key=rank)))

    def _args(self, xs: Sequence[int]) -> tuple[Expr, ...]:
        return tuple(literal(self.bdds.variables[x]) for x in xs)


def _conjuncts(expr: Expr) -> tuple[Expr, ...]:
    return expr.args if expr.op == "and" else (expr,)


def _literals(expr: Expr) -> int:
    return sum(part.op == "var" for part in expr.walk())


def _effort(expr: Expr, depth: int = 0) -> float:
    """Estimate how hard a formula is to read: count its literals, with more weight in nested brackets."""
    if expr.op in ("and", "or"):
        return sum(_effort(arg, depth + 1) for arg in expr.args)
    return _literals(expr) * max(1, depth / 2)
