"""Binding: from a formula as it was typed, with comparisons, to one over its columns' binary variables."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import NamedTuple

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.bin_contents import holds_one_number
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
"""What messages call the source of columns that are declared, and come from no table."""
MIRRORED = dict(zip("<≤>≥=≠", ">≥<≤=≠", strict=True))


@dataclass(frozen=True)
class ColumnDemand:
    """What a formula needs of a table's column."""

    cuts: tuple[tuple[float, bool], ...] = ()
    """If the column is binned, these are among its cut points."""
    exact: bool = False
    """Whether the column is compared with another column, which rules out bins."""
    values: tuple[str, ...] = ()
    """The values that the formula declares for the column."""


class Comparison(NamedTuple):
    """One comparison whose names have been looked up. `14 <= age < 30` is two of them."""

    column: Column
    relation: str
    other: Column | tuple[str, ...]
    """Another column, or the typed values. Only `in` and `not in` have more than one value."""


def typed_names(formula: Formula) -> tuple[str, ...]:
    """The formula's variables in their order, with a column's name in place of its binary variables."""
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
        for left, relation, rights in _links(part) if part.op == "compare" else ():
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
    """The formula over the binary variables of a table's columns, each of which has exactly one value.

    Without `columns`, this only checks that the formula needs no table.

    >>> from psdd_core.logic.parser import parse
    >>> columns = [Column.of("sky", ["fog", "rain", "sun"]), Column.binary("Wet")]
    >>> text(bind_formula(parse("sky != sun -> wet"), columns).expr)
    '(¬sky_sun → Wet) ∧ exactly(1, sky_fog, sky_rain, sky_sun)'
    """
    if columns is None:
        if formula.needs_table:
            raise _needs_values(formula, *next(_open_comparisons(formula)))
        return formula
    typed = _as_typed(formula)
    declared = match_names([c.name for c in typed.columns if c.declared], [c.name for c in columns]).values()
    columns = [replace(c, declared=True) if c.name in declared and not c.cuts else c for c in columns]
    bound = _bind_typed(typed, columns, source)
    if formula.typed or formula.needs_table or not formula.columns:
        return replace(bound, columns=_with_rules(columns, typed.constraints))
    # This formula was bound to another table, whose columns remember how it was typed.
    rules = {column.name: column.rules for column in formula.columns}
    return replace(
        bound, columns=tuple(replace(column, rules=rules.get(column.name, ())) for column in columns)
    )


def _with_rules(columns: Sequence[Column], constraints: Sequence[Expr]) -> tuple[Column, ...]:
    """The columns with the constraints as their `rules`, if a constraint may meet a value that they lack.

    Binding forgets what a constraint says of such values: over the ages 10 and 20, `age < 18` is `age = 10`.
    """
    if not any(column.is_open for column in columns):
        return tuple(columns)
    binder, rules = Binder(columns), dict[str, list[str]]()
    named = [binder.columns_in(constraint) for constraint in constraints]
    printable = all(part.op != "bdd" for constraint in constraints for part in constraint.walk())
    if printable and any(column.is_open for some in named for column in some):
        for constraint, some in zip(constraints, named, strict=True):
            if some:
                rules.setdefault(some[0].name, []).append(text(constraint))
    return tuple(replace(column, rules=tuple(rules.get(column.name, ()))) for column in columns)


def _bind_typed(typed: Formula, columns: Sequence[Column], source: str) -> Formula:
    binder = Binder(columns, source, exact=True)
    variables = distinct((name for column in columns for name in column.variables), "One-hot encoding")
    limits.check(len(variables), limits.VARIABLES, source, "variables")
    expr = conjunction([binder.bind(typed.expr), *(column.rule for column in columns)])
    named = dict.fromkeys(binder.variables(typed.variables))
    # Where the formula names every column, the order of the columns changes nothing.
    return Formula(expr, tuple(named) if len(named) == len(variables) else variables, tuple(columns))


def settle(typed: Formula) -> Formula:
    """Bind a typed formula to its declared values. If it needs a table's values too, it stays as typed."""
    if not (typed.columns or typed.needs_table):
        return typed
    typed = replace(typed, columns=tuple(replace(column, declared=True) for column in typed.columns))
    if next(_open_comparisons(typed), None):
        return typed
    taken = {column.name for column in typed.columns} | _named_values(typed.columns).keys()
    truths = [Column.binary(name) for name in typed.variables if name not in taken]
    bound = _bind_typed(typed, [*typed.columns, *truths], _DECLARED)
    return replace(bound, columns=typed.columns, typed=typed)


class Binder:
    """Looks up the names in typed formulas among columns, in any letter case.

    `source` names the table in messages, and is empty for a model. On bins, `age = 34` can only mean the bin
    of 34. That is right for a plain piece of evidence, but not for an event, which must be `exact`.
    """

    def __init__(self, columns: Sequence[Column], source: str = "", exact: bool = False) -> None:
        self.source, self.exact = source, exact
        self._columns = {column.name: column for column in columns}
        self._values = _named_values(columns)
        self._asked: dict[str, None] = {}
        self._spelled: dict[str, str] = {}

    def bind(self, expr: Expr) -> Expr:
        """The same statement over binary variables, given that each column has exactly one value."""
        self._spell(expr.names())
        return self._bind(expr, may_widen=not self.exact)

    def variables(self, names: Sequence[str]) -> Iterator[str]:
        """The binary variables that these names of columns or of values stand for."""
        self._spell(names)
        for name in map(self._find, names):
            yield from self._columns[name].variables if name in self._columns else [self._literal(name)[0]]

    def comparisons(self, expr: Expr) -> list[Comparison]:
        """The comparisons within `expr`. A value's name, such as `sky_rain`, counts as `sky = rain`."""
        self._spell(expr.names())
        return [*self._comparisons(expr)]

    def columns_in(self, expr: Expr) -> list[Column]:
        """The columns that `expr` names."""
        sides = (side for column, _, other in self.comparisons(expr) for side in (column, other))
        owners = (
            self._values[s.name][0] if s.name in self._values else s for s in sides if isinstance(s, Column)
        )
        return [*{column.name: column for column in owners}.values()]

    def _spell(self, names: Sequence[str]) -> None:
        """Match the names all at once, so that X_1 and X1 find a column each."""
        self._asked |= dict.fromkeys(names)
        if not self._spelled.keys() >= set(names):
            self._spelled = _spellings(names, self._columns | self._values) | self._spelled

    def _find(self, name: str) -> str:
        if name in self._spelled:
            return self._spelled[name]
        known = list(self._columns)
        near = listed([nearest(name, set(known) - set(self._spelled.values()) or known)])
        if not self.source:
            raise PsddError(f"There is no variable {listed([name])}. The nearest is {near}.")
        absent = [other for other in self._asked if other not in self._spelled]
        raise PsddError(
            f"No column of {self.source} matches {listed(absent)}. The nearest to {listed([name])} "
            f"is {near}. The columns are {listed(known)}."
        )

    def _bind(self, expr: Expr, may_widen: bool = False) -> Expr:
        """`may_widen` allows a number to stand for its bin. That holds only for the top-level conjuncts."""
        if expr.op == "var":
            return literal(*self._literal(self._value_name(expr.name)))
        if expr.op == "different":
            return different([self._column(arg.name) for arg in expr.args])
        if expr.op == "compare":
            return self._bind_chain([*self._comparisons(expr)], may_widen)
        args = tuple(self._bind(arg, may_widen and expr.op == "and") for arg in expr.args)
        return conjunction(args) if expr.op == "and" and args != expr.args else replace(expr, args=args)

    def _value_name(self, typed: str) -> str:
        """The known spelling of a name that stands alone, and so must be true or false."""
        if (name := self._find(typed)) in self._values:
            return name
        column = self._column(typed)
        example = text(literal(*column.literals[0]), [column])
        has = "holds numbers" if column.cuts else f"has the values {listed(column.values, 5)}"
        raise PsddError(f"{listed([name])} is not true or false: it {has}. Compare it, as in {example}.")

    def _literal(self, value_name: str) -> tuple[str, bool]:
        column, place = self._values[value_name]
        return column.literals[place]

    def _column(self, typed: str) -> Column:
        """The column that a compared name stands for. A value's own variable counts as a binary column."""
        if (name := self._find(typed)) not in self._columns:
            variable, true = self._literal(name)
            if not true:
                raise PsddError(f"{listed([name])} is already a comparison. Compare its column instead.")
            return Column.binary(variable)
        if not self._columns[name].values:
            raise PsddError(
                f"The column {listed([name])} is carried along, not modelled, so nothing can be said of it. "
                "Make it a category or a number first."
            )
        return self._columns[name]

    def _comparisons(self, expr: Expr) -> Iterator[Comparison]:
        if expr.op == "var":
            column, place = self._values[self._value_name(expr.name)]
            yield Comparison(column, "=", (column.values[place],))
        elif expr.op == "different":
            columns = [self._column(arg.name) for arg in expr.args]
            yield from (Comparison(left, "≠", right) for left, right in combinations(columns, 2))
        elif expr.op == "compare":
            yield from (self._look_up(*link) for link in _links(expr))
        else:
            for arg in expr.args:
                yield from self._comparisons(arg)

    def _look_up(self, name: str, relation: str, rights: Sequence[Expr]) -> Comparison:
        column, right = self._column(name), rights[0].name
        if rights[0].op == "var":
            if relation in ORDERS and not column.cuts:
                ordered_values(column)  # In size < large, report the missing order before the unknown name.
            return Comparison(column, relation, self._column(right))
        if (
            relation in "=≠"
            and not has_value(column, right)
            and (other := match_names([right], self._columns))
        ):
            self._spell([other[right]])
            return Comparison(column, relation, self._column(other[right]))
        return Comparison(column, relation, tuple(value.name for value in rights))

    def _bind_chain(self, links: Sequence[Comparison], may_widen: bool) -> Expr:
        column = links[0].column
        within = [
            places_within(column, relation, float(other[0]))
            for own, relation, other in links
            if own.name == column.name and relation in ORDERS and isinstance(other, tuple)
        ]
        if len(within) == len(links):
            return one_of(column, set.intersection(*within))
        return conjunction(self._bind_comparison(link, may_widen) for link in links)

    def _bind_comparison(self, comparison: Comparison, may_widen: bool = False) -> Expr:
        column, relation, other = comparison
        if isinstance(other, Column):
            return related(column, relation, other)
        if relation in ORDERS:
            return one_of(column, places_within(column, relation, float(other[0])))
        places = places_of(column, other, declarable=self.source not in ("", _DECLARED))
        if not (may_widen and relation in "=∈" and len(places) == 1):
            check_whole_bins(column, other)
        return one_of(column, places if relation in "=∈" else set(range(len(column.values))) - places)


def check_whole_bins(column: Column, values: Sequence[str]) -> None:
    """Refuse a number that is only a part of its bin."""
    for value in values if column.cuts else ():
        place = column.place(value)
        if place is not None and value not in column.values and not holds_one_number(column, place, value):
            name, whole_bin = text_name(column.name), text(literal(*column.literals[place]), [column])
            raise PsddError(
                f"The model cannot tell {name} = {value} from the rest of its bin. Ask about {whole_bin} "
                f"instead. Or give {value} a bin of its own: put the line {name} = {value} -> true in the "
                "formula, and learn again."
            )


def _as_typed(formula: Formula) -> Formula:
    """The formula in terms of its columns. One that is already bound to a table is translated back."""
    if formula.typed or formula.needs_table or not formula.columns:
        return formula.typed or formula
    names = tuple(column.name for column in modelled(formula.variables, formula.columns))
    return Formula(in_values(formula.expr, formula.columns), names, formula.columns)


def _named_values(columns: Sequence[Column]) -> dict[str, tuple[Column, int]]:
    """The column and place for each name such as sky_rain, even if the value has no variable of its own."""
    named = {
        f"{column.name}_{value}": (column, place)
        for column in columns
        if column.kind != "binary"
        for place, value in enumerate(column.values)
    }
    return named | {
        variable: (column, place)
        for column in columns
        for place, (variable, true) in enumerate(column.literals)
        if true
    }


def _spellings(names: Sequence[str], known: Collection[str]) -> dict[str, str]:
    """Like `match_names`, but Rain and rain may both mean the one column."""
    spelled = match_names(names, known)
    taken = {name.casefold(): match for name, match in spelled.items()}
    return {name: taken[name.casefold()] for name in names if name.casefold() in taken} | spelled


def _links(comparison: Expr) -> Iterator[tuple[str, str, Sequence[Expr]]]:
    """Each link of a chain of comparisons, as a name, a relation and what the name is compared with."""
    if comparison.name in "∈∉":
        yield comparison.args[0].name, comparison.name, comparison.args[1:]
        return
    for (left, right), relation in zip(pairwise(comparison.args), comparison.name.split(), strict=True):
        yield (
            (left.name, relation, [right]) if left.op == "var" else (right.name, MIRRORED[relation], [left])
        )


def _open_comparisons(typed: Formula) -> Iterator[tuple[str, Expr]]:
    """The comparisons that need a table, each with the name whose values are unknown."""
    columns = {column.name: column for column in typed.columns}
    declared = _spellings(typed.variables, columns)
    comparisons = [part for part in typed.expr.walk() if part.op in ("compare", "different")]
    compared = {id(arg) for part in comparisons for arg in part.args}
    # A name that also stands alone is true or false.
    bare = {part.name for part in typed.expr.walk() if part.op == "var" and id(part) not in compared}
    for part in comparisons:
        if part.op == "different":
            yield from ((name, part) for name in part.names() if name not in declared and name not in bare)
            continue
        for left, relation, rights in _links(part):
            for right in rights:
                if left not in declared:
                    truth = right.op == "value" and right.name.casefold() in TRUTHS
                    if relation in ORDERS or not (truth or {left, right.name} <= bare):
                        yield left, part
                elif right.op == "var":
                    if right.name not in declared:
                        yield right.name, part
                elif relation in "=≠":
                    # In a = b, a word that is neither a value of a nor a variable may name a table's column.
                    column = columns[declared[left]]
                    is_value = has_value(column, right.name) or column.place(right.name) is not None
                    if not (is_value or match_names([right.name], typed.variables)):
                        yield right.name, part


def _needs_values(typed: Formula, name: str, part: Expr) -> PsddError:
    """The error for a comparison that needs the values of `name`, when there is no table."""
    if name not in part.names():
        Binder(typed.columns, _DECLARED).bind(part)  # With no table, the word is a mistyped value.
    words = [arg.name for arg in part.args if arg.op == "value" and as_number(arg.name, None) is None]
    example = f"{', '.join(map(text_name, words[:3]))}, other" if words else "1..10"
    hint = " If both sides are true or false, write <-> or ^." if words and part.name in ("=", "≠") else ""
    return PsddError(
        f"{text(part)[:80]} needs the values of {listed([name])}. Give a table with that column, or declare "
        f"them on a line of their own, as in {text_name(name)}: {example}.{hint}"
    )
