"""Binding: from a formula as it was typed, with comparisons, to one over its columns' binary variables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.columns.binder import (
    DECLARED,
    Binder,
    chain_links,
    named_values,
    spellings_among,
)
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.logic.columns.spellings import value_number
from psdd_core.logic.columns.values import (
    ORDERS,
    TRUTHS,
    as_number,
    has_value,
    threshold_cut,
)
from psdd_core.logic.expression import Expr, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import distinct, listed, match_names, text_name
from psdd_core.logic.printing.notation import text
from psdd_core.logic.printing.phrasing import in_values


@dataclass(frozen=True)
class ColumnDemand:
    """What a formula needs of a table's column."""

    cuts: tuple[tuple[float, bool], ...] = ()
    """If the column is binned, these are among its cut points."""
    exact: bool = False
    """Whether the column is compared with another column, which rules out bins."""
    values: tuple[str, ...] = ()
    """The values that the formula declares for the column."""


def typed_names(formula: Formula) -> tuple[str, ...]:
    """The formula's variables in their order, with a column's name in place of its binary variables."""
    return _as_typed(formula).variables


def column_demands(formula: Formula, names: Sequence[str]) -> dict[str, ColumnDemand]:
    """What the formula needs of each column that it mentions. `names` are the table's column names.

    >>> from psdd_core.logic.syntax.parser import parse
    >>> column_demands(parse("age < 14 -> siblings > 0"), ["Age"])
    {'Age': ColumnDemand(cuts=((14.0, False),), exact=False, values=())}
    """
    typed = _as_typed(formula)
    spelled = spellings_among(typed.variables, names)
    cuts = {name: set[tuple[float, bool]]() for name in spelled.values()}
    exact: set[str | None] = set()
    for part in typed.expr.walk():
        if part.op == "different":
            exact.update(map(spelled.get, part.names()))
        if part.op != "compare":
            continue
        for left, relation, rights in chain_links(part):
            if left not in spelled:
                continue
            for right in rights:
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

    >>> from psdd_core.logic.syntax.parser import parse
    >>> columns = [Column.of("sky", ["fog", "rain", "sun"]), Column.binary("Wet")]
    >>> text(bind_formula(parse("sky != sun -> wet"), columns).expr)
    '(¬sky_sun → Wet) ∧ exactly(1, sky_fog, sky_rain, sky_sun)'
    """
    if columns is None:
        if formula.needs_table:
            raise _needs_values(formula, *next(_open_comparisons(formula)))
        return formula
    typed = _as_typed(formula)
    spelled = match_names([c.name for c in typed.columns if c.declared], [c.name for c in columns])
    declarations = {spelled[c.name]: c for c in typed.columns if c.name in spelled}
    columns = [_declared(c, declarations[c.name]) if c.name in declarations else c for c in columns]
    bound = _bind_typed(typed, columns, source)
    if formula.typed or formula.needs_table or not formula.columns:
        return replace(bound, columns=_with_rules(columns, typed.constraints))
    # This formula was bound to another table, whose columns remember how it was typed.
    rules = {column.name: column.rules for column in formula.columns}
    return replace(
        bound, columns=tuple(replace(column, rules=rules.get(column.name, ())) for column in columns)
    )


def _declared(column: Column, declaration: Column) -> Column:
    """The table's column, marked as declared. A binned column also keeps the list of declared numbers."""
    numbers = sorted(map(value_number, declaration.domain)) if column.cuts else ()
    return replace(column, declared=True, declared_numbers=tuple(numbers))


def _with_rules(columns: Sequence[Column], constraints: Sequence[Expr]) -> tuple[Column, ...]:
    """Store the typed constraints in the columns' `rules`, if they name a column that may get new values.

    Binding forgets what a constraint says of new values: over the ages 10 and 20, `age < 18` is `age = 10`.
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
    taken = {column.name for column in typed.columns} | named_values(typed.columns).keys()
    truths = [Column.binary(name) for name in typed.variables if name not in taken]
    bound = _bind_typed(typed, [*typed.columns, *truths], DECLARED)
    return replace(bound, columns=typed.columns, typed=typed)


def _as_typed(formula: Formula) -> Formula:
    """The formula in terms of its columns. One that is already bound to a table is translated back."""
    if formula.typed or formula.needs_table or not formula.columns:
        return formula.typed or formula
    names = tuple(column.name for column in modelled(formula.variables, formula.columns))
    return Formula(in_values(formula.expr, formula.columns), names, formula.columns)


def _open_comparisons(typed: Formula) -> Iterator[tuple[str, Expr]]:
    """The comparisons that need a table, each with the name whose values are unknown."""
    columns = {column.name: column for column in typed.columns}
    declared = spellings_among(typed.variables, columns)
    comparisons = [part for part in typed.expr.walk() if part.op in ("compare", "different")]
    compared = {id(arg) for part in comparisons for arg in part.args}
    # A name that also stands alone is true or false.
    bare = {part.name for part in typed.expr.walk() if part.op == "var" and id(part) not in compared}
    for part in comparisons:
        if part.op == "different":
            yield from ((name, part) for name in part.names() if name not in declared and name not in bare)
            continue
        for left, relation, rights in chain_links(part):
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
        Binder(typed.columns, DECLARED).bind(part)  # With no table, the word is a mistyped value.
    words = [arg.name for arg in part.args if arg.op == "value" and as_number(arg.name, None) is None]
    example = f"{', '.join(map(text_name, words[:3]))}, other" if words else "1..10"
    hint = " If both sides are true or false, write <-> or ^." if words and part.name in ("=", "≠") else ""
    return PsddError(
        f"{text(part)[:80]} needs the values of {listed([name])}. Give a table with that column, or declare "
        f"them on a line of their own, as in {text_name(name)}: {example}.{hint}"
    )
