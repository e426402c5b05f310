"""Looks up the names and values in a typed formula among columns, and encodes each comparison."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from typing import NamedTuple

from psdd_core.errors import PsddError
from psdd_core.logic.columns.bin_contents import holds_one_number
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import TRUTH_WORDS
from psdd_core.logic.columns.values import (
    ORDERS,
    different,
    has_value,
    one_of,
    ordered_values,
    places_of,
    places_within,
    related,
)
from psdd_core.logic.expression import Expr, conjunction, literal
from psdd_core.logic.names import listed, match_names, nearest, text_name
from psdd_core.logic.printing.notation import text

DECLARED = "The formula"
"""What messages call the source of columns that are declared, and come from no table."""
MIRRORED = dict(zip("<≤>≥=≠", ">≥<≤=≠", strict=True))
"""For each relation, the one that says the same with its two sides exchanged."""


class Comparison(NamedTuple):
    """One comparison whose names have been looked up. `14 <= age < 30` is two comparisons."""

    column: Column
    relation: str
    other: Column | tuple[str, ...]
    """Another column, or the typed values. Only `in` and `not in` have more than one value."""


class Binder:
    """Looks up the names in typed formulas among columns, in any letter case.

    `source` names the table in messages, and is empty for a model. If age is in bins, `age = 34` can only
    mean the whole bin that holds 34. That suits evidence, but would overstate the probability of an event. So
    with `exact`, such a comparison is refused.
    """

    def __init__(self, columns: Sequence[Column], source: str = "", exact: bool = False) -> None:
        self.source, self.exact = source, exact
        self._columns = {column.name: column for column in columns}
        self._values = named_values(columns)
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
            self._spelled = spellings_among(names, self._columns | self._values) | self._spelled

    def _find(self, name: str) -> str:
        """The column's or value's name that `_spell` matched to a typed name. Raises PsddError if none."""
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
        """Like `bind`. With `may_widen`, a number in a top-level conjunct may stand for its whole bin."""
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
            yield from (self._look_up(*link) for link in chain_links(expr))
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
        """Encode a chain of comparisons. Bounds on one column, as in 14 <= age < 30, become one range."""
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
        places = places_of(column, other, declarable=self.source not in ("", DECLARED))
        if not (may_widen and relation in "=∈" and len(places) == 1):
            check_whole_bins(column, other)
        return one_of(column, places if relation in "=∈" else set(range(len(column.values))) - places)


def check_whole_bins(column: Column, values: Sequence[str]) -> None:
    """Refuse a number that is only a part of its bin."""
    if not column.cuts:
        return
    for value in values:
        place = column.place(value)
        if place is not None and value not in column.values and not holds_one_number(column, place, value):
            name, whole_bin = text_name(column.name), text(literal(*column.literals[place]), [column])
            raise PsddError(
                f"The model cannot tell {name} = {value} from the rest of its bin. Ask about {whole_bin} "
                f"instead. Or give {value} a bin of its own: put the line {name} = {value} -> true in the "
                "formula, and learn again."
            )


def named_values(columns: Sequence[Column]) -> dict[str, tuple[Column, int]]:
    """The column and place for each name such as sky_rain, even if the value has no variable of its own.

    The name of a column with the values yes and no stands for yes, as that of a binary column does.
    """
    named = {
        f"{column.name}_{value}": (column, place)
        for column in columns
        if column.kind != "binary"
        for place, value in enumerate(column.values)
    }
    for column in columns:
        truths = [TRUTH_WORDS.get(value.casefold()) for value in column.values]
        if truths in ([0, 1], [1, 0]):
            named[column.name] = column, truths.index(1)
    return named | {
        variable: (column, place)
        for column in columns
        for place, (variable, true) in enumerate(column.literals)
        if true
    }


def spellings_among(names: Sequence[str], known: Collection[str]) -> dict[str, str]:
    """Like `match_names`, but Rain and rain may both mean the one column."""
    spelled = match_names(names, known)
    taken = {name.casefold(): match for name, match in spelled.items()}
    return {name: taken[name.casefold()] for name in names if name.casefold() in taken} | spelled


def chain_links(comparison: Expr) -> Iterator[tuple[str, str, Sequence[Expr]]]:
    """Each link of a chain of comparisons, as a name, a relation and what the name is compared with."""
    if comparison.name in "∈∉":
        yield comparison.args[0].name, comparison.name, comparison.args[1:]
        return
    for (left, right), relation in zip(pairwise(comparison.args), comparison.name.split(), strict=True):
        yield (
            (left.name, relation, [right]) if left.op == "var" else (right.name, MIRRORED[relation], [left])
        )
