"""From a formula as it was typed to one over the binary variables of its columns."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.columns import Column, modelled
from psdd_core.logic.expression import Expr, conjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import distinct, listed, match_names, nearest, text_name
from psdd_core.logic.notation import text
from psdd_core.logic.phrasing import in_values
from psdd_core.logic.values import (
    ORDERS,
    TRUTHS,
    as_number,
    different,
    has_value,
    one_of,
    ordered_values,
    places_of,
    places_within,
    related,
    threshold_cut,
)

_DECLARED = "The formula"
"""The source of columns that no table gives."""
_MIRRORED = dict(zip("<≤>≥=≠", ">≥<≤=≠", strict=True))


@dataclass(frozen=True)
class ColumnDemand:
    """What a formula needs of a table's column."""

    cuts: tuple[tuple[float, bool], ...] = ()
    """If the column is binned, these are among its cut points."""
    exact: bool = False
    """It is compared with another column, which bins would not allow."""
    values: tuple[str, ...] = ()
    """Those that were declared."""


def typed_names(formula: Formula) -> tuple[str, ...]:
    """The formula's variables in their order, with one name for each that has values."""
    return _as_typed(formula).variables


def column_demands(formula: Formula, names: Sequence[str]) -> dict[str, ColumnDemand]:
    """For each of a table's columns that the formula mentions, what it needs.

    >>> from psdd_core.logic.parser import parse
    >>> column_demands(parse("age < 14 -> siblings > 0"), ["Age"])
    {'Age': ColumnDemand(cuts=((14.0, False),), exact=False, values=())}
    """
    typed = _as_typed(formula)
    spelled = _spellings(typed.variables, names)
    cuts = {name: set[tuple[float, bool]]() for name in spelled.values()}
    exact: set[str | None] = set()
    for part in typed.expr.walk():
        if part.op == "different":
            exact.update(map(spelled.get, part.names()))
        for left, relation, rights in _pairs(part) if part.op == "compare" else ():
            for right in rights if left in spelled else ():
                if right.op == "value" and (number := as_number(right.name, None)) is not None:
                    sides = [relation] if relation in ORDERS else ["<", "≤"]
                    cuts[spelled[left]].update(threshold_cut(side, number) for side in sides)
                elif relation not in "∈∉" and (other := match_names([right.name], names)):
                    exact.update([spelled[left], *other.values()])
    declared = {spelled.get(column.name): column.values for column in typed.columns if not column.cuts}
    return {
        name: ColumnDemand(tuple(sorted(cuts.get(name, ()))), name in exact, declared.get(name, ()))
        for name in names
        if name in cuts or name in exact
    }


def bind_formula(
    formula: Formula, columns: Sequence[Column] | None = None, source: str = "the table"
) -> Formula:
    """The formula over all of a table's columns, with their rules. With no table, it must not need one.

    >>> from psdd_core.logic.parser import parse
    >>> columns = [Column.of("sky", ["fog", "rain", "sun"]), Column.binary("Wet")]
    >>> text(bind_formula(parse("sky != sun -> wet"), columns).expr)
    '(¬sky_sun → Wet) ∧ exactly(1, sky_fog, sky_rain, sky_sun)'
    """
    if columns is None:
        if formula.needs_table:
            raise _needs_values(*next(_open_comparisons(formula)))
        return formula
    return _bind_typed(_as_typed(formula), columns, source)


def _bind_typed(typed: Formula, columns: Sequence[Column], source: str) -> Formula:
    binder = Binder(columns, source)
    variables = distinct((name for column in columns for name in column.variables), "One-hot encoding")
    limits.check(len(variables), limits.VARIABLES, source, "variables")
    expr = conjunction([binder.bind(typed.expr), *(column.rule for column in columns)])
    named = dict.fromkeys(binder.variables(typed.variables))
    # Where the formula names every column, the order of the columns changes nothing.
    return Formula(expr, tuple(named) if len(named) == len(variables) else variables, tuple(columns))


def settle(typed: Formula) -> Formula:
    """A typed formula over its declared values, unless only a table can say what it means."""
    if not (typed.columns or typed.needs_table):
        return typed
    if next(_open_comparisons(typed), None):
        return typed
    taken = {column.name for column in typed.columns} | _named_values(typed.columns).keys()
    truths = [Column.binary(name) for name in typed.variables if name not in taken]
    bound = _bind_typed(typed, [*typed.columns, *truths], _DECLARED)
    return replace(bound, columns=typed.columns, typed=typed)


class Binder:
    """Finds names among columns, in any letter case. `source` is the table, or empty for a model."""

    def __init__(self, columns: Sequence[Column], source: str = "") -> None:
        self.source = source
        self._columns = {column.name: column for column in columns}
        self._values = _named_values(columns)
        self._asked: list[str] = []
        self._spelled: dict[str, str] = {}

    def bind(self, expr: Expr) -> Expr:
        """The same statement over binary variables. It holds wherever the columns' rules do."""
        self._spell(expr.names())
        return self._bind(expr)

    def variables(self, names: Sequence[str]) -> Iterator[str]:
        """The binary variables that these names of columns or of values stand for."""
        self._spell(names)
        for name in map(self._find, names):
            yield from self._columns[name].variables if name in self._columns else self._values[name][:1]

    def _spell(self, names: Sequence[str]) -> None:
        """All at once, so that X_1 and X1 find a column each."""
        self._asked += names
        self._spelled = _spellings(names, self._columns | self._values) | self._spelled

    def _find(self, name: str) -> str:
        if name in self._spelled:
            return self._spelled[name]
        known = list(self._columns)
        near = listed([nearest(name, set(known) - set(self._spelled.values()) or known)])
        if not self.source:
            raise PsddError(f"There is no variable {listed([name])}. The nearest is {near}.")
        absent = [other for other in dict.fromkeys(self._asked) if other not in self._spelled]
        raise PsddError(
            f"No column of {self.source} matches {listed(absent)}. The nearest to {listed([name])} "
            f"is {near}. The columns are {listed(known)}."
        )

    def _bind(self, expr: Expr) -> Expr:
        if expr.op == "var":
            if (name := self._find(expr.name)) in self._values:
                return literal(*self._values[name])
            column = self._column(expr.name)
            example = text(literal(*column.literals[0]), [column])
            has = "holds numbers" if column.cuts else f"has the values {listed(column.values, 5)}"
            raise PsddError(f"{listed([name])} is not true or false: it {has}. Compare it, as in {example}.")
        if expr.op == "different":
            return different([self._column(arg.name) for arg in expr.args])
        if expr.op == "compare":
            return self._chain(expr)
        args = tuple(map(self._bind, expr.args))
        return conjunction(args) if expr.op == "and" and args != expr.args else replace(expr, args=args)

    def _column(self, name: str) -> Column:
        name = self._find(name)
        column = self._columns.get(name) or Column.binary(self._variable(name))
        if not column.values:
            raise PsddError(
                f"The column {listed([name])} is carried along, not modelled, so nothing can be said of it. "
                "Make it a category or a number first."
            )
        return column

    def _variable(self, name: str) -> str:
        variable, true = self._values[name]
        if not true:
            raise PsddError(f"{listed([name])} is already a comparison. Compare its column instead.")
        return variable

    def _chain(self, comparison: Expr) -> Expr:
        links = [(self._column(left), sign, right) for left, sign, right in _pairs(comparison)]
        if len(comparison.names()) == 1 and all(
            sign in ORDERS and right[0].op == "value" for _, sign, right in links
        ):
            within = (places_within(column, sign, float(right[0].name)) for column, sign, right in links)
            return one_of(links[0][0], set.intersection(*within))
        return conjunction(self._compare(*link) for link in links)

    def _compare(self, column: Column, relation: str, rights: Sequence[Expr]) -> Expr:
        right = rights[0].name
        if rights[0].op == "var":
            if relation in ORDERS and not column.cuts:
                ordered_values(column)  # size < large fails for this reason, not for want of a column large
            return related(column, relation, self._column(right))
        if relation in ORDERS:
            return one_of(column, places_within(column, relation, float(right)))
        if (
            relation in "=≠"
            and not has_value(column, right)
            and (other := match_names([right], self._columns))
        ):
            self._spell([other[right]])
            return related(column, relation, self._column(other[right]))
        places = places_of(
            column, [value.name for value in rights], declarable=self.source not in ("", _DECLARED)
        )
        return one_of(column, places if relation in "=∈" else set(range(len(column.values))) - places)


def _as_typed(formula: Formula) -> Formula:
    if formula.typed or formula.needs_table or not formula.columns:
        return formula.typed or formula
    names = tuple(column.name for column in modelled(formula.variables, formula.columns))
    return Formula(in_values(formula.expr, formula.columns), names, formula.columns)


def _named_values(columns: Sequence[Column]) -> dict[str, tuple[str, bool]]:
    """The literal for each name such as sky_rain, whether or not the value has a variable of its own."""
    named = {
        f"{column.name}_{value}": pair
        for column in columns
        if column.kind != "binary"
        for value, pair in zip(column.values, column.literals, strict=True)
    }
    return named | {name: (name, True) for column in columns for name in column.variables}


def _spellings(names: Sequence[str], known: Collection[str]) -> dict[str, str]:
    """Like `match_names`, but Rain and rain may both mean the one column."""
    spelled = match_names(names, known)
    taken = {name.casefold(): match for name, match in spelled.items()}
    return {name: taken[name.casefold()] for name in names if name.casefold() in taken} | spelled


def _pairs(comparison: Expr) -> Iterator[tuple[str, str, Sequence[Expr]]]:
    """Each link of a chain, as a name, a relation and what is on its other side."""
    if comparison.name in "∈∉":
        yield comparison.args[0].name, comparison.name, comparison.args[1:]
        return
    for (left, right), relation in zip(pairwise(comparison.args), comparison.name.split(), strict=True):
        yield (
            (left.name, relation, [right]) if left.op == "var" else (right.name, _MIRRORED[relation], [left])
        )


def _open_comparisons(typed: Formula) -> Iterator[tuple[str, Expr]]:
    """Those of a name that is neither declared nor plainly a truth value, each with that name."""
    declared = _spellings(typed.variables, [column.name for column in typed.columns])
    comparisons = [part for part in typed.expr.walk() if part.op in ("compare", "different")]
    compared = {id(arg) for part in comparisons for arg in part.args}
    bare = {part.name for part in typed.expr.walk() if part.op == "var" and id(part) not in compared}
    for part in comparisons:
        if part.op == "different":
            yield from ((name, part) for name in part.names() if name not in declared and name not in bare)
            continue
        for left, relation, rights in _pairs(part):
            for right in rights:
                if right.op == "var" and left in declared and right.name not in declared:
                    yield right.name, part
                elif left not in declared:
                    truth = right.op == "value" and right.name.casefold() in TRUTHS
                    if relation in ORDERS or not (truth or {left, right.name} <= bare):
                        yield left, part


def _needs_values(name: str, part: Expr) -> PsddError:
    words = [arg.name for arg in part.args if arg.op == "value" and as_number(arg.name, None) is None]
    example = f"{', '.join(map(text_name, words[:3]))}, other" if words else "1..10"
    hint = " If both sides are true or false, write <-> or ^." if words and part.name in ("=", "≠") else ""
    return PsddError(
        f"{text(part)[:80]} needs the values of {listed([name])}. Give a table with that column, or declare "
        f"them on a line of their own, as in {text_name(name)}: {example}.{hint}"
    )
