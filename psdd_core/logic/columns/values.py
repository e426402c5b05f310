"""Statements about columns' values, such as `sky = rain` or `a < b`, as formulas over binary variables."""

import math
import operator
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

import numpy as np

from psdd_core.errors import PsddError
from psdd_core.logic.columns import spellings
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import ValueKey, folded, number_text
from psdd_core.logic.expression import TRUE, Expr, conjunction, disjunction, literal
from psdd_core.logic.names import listed, text_name

T = TypeVar("T")

ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
}
RELATIONS = {"=": operator.eq, "≠": operator.ne} | ORDERS
TRUTHS = {"0": 0, "no": 0, "false": 0, "1": 1, "yes": 1, "true": 1}
"""A formula's words for false and true. A table may also use y or t, but in a formula those are names."""
FEW_VALUES = 10
"""For a column with more values, `a = b` also says which variables are false, to keep its BDD small."""


def as_number(text: str, otherwise: T) -> float | T:
    """The finite number that the text spells, or else `otherwise`.

    >>> [as_number(text, None) for text in ("1e3", "inf", "1_0")]
    [1000.0, None, None]
    """
    try:
        return float(text) if "_" not in text and math.isfinite(float(text)) else otherwise
    except ValueError:
        return otherwise


def one_of(column: Column, places: Collection[int]) -> Expr:
    """The formula that says that the column has one of the values at these places."""
    literals, chosen = column.literals, set(places)
    others = [literal(*pair) for place, pair in enumerate(literals) if place not in chosen]
    if not others:
        return TRUE
    if len(others) < len(chosen):
        return Expr("not", (disjunction(others),))
    return disjunction(literal(*literals[place]) for place in sorted(chosen))


def has_value(column: Column, word: str) -> bool:
    """Whether the word after `column =` is a value. If so, it is not taken for another column's name."""
    is_truth = column.kind == "binary" and word.casefold() in TRUTHS
    return is_truth or as_number(word, None) is not None or folded(word) in map(folded, column.values)


def places_of(column: Column, values: Sequence[str], declarable: bool = False) -> set[int]:
    """The places of these values. A number that the column lacks is skipped, and an unknown word is refused.

    If `declarable`, the message suggests declaring the word as a value.
    """
    places = set()
    for value in values:
        if (place := column.place(value)) is not None:
            places.add(place)
        elif column.kind != "number" or as_number(value, None) is None:
            has = "It holds numbers" if column.cuts else f"Its values are {listed(column.values)}"
            if declarable and column.kind == "category":
                known = [*map(text_name, column.values[:8])] + (["…"] if len(column.values) > 8 else [])
                line = f"{text_name(column.name)}: {', '.join(known)}, {text_name(value)}"
                has += f". If the rows merely lack it, declare all the values on one line, as in {line}"
            raise PsddError(f"{listed([column.name])} has no value {listed([value])}. {has}.")
    return places


def threshold_cut(relation: str, number: float) -> tuple[float, bool]:
    """The cut point that decides this comparison, and whether the number belongs to the lower bin."""
    return number, relation in "≤>"


def places_within(column: Column, relation: str, number: float) -> set[int]:
    """The places of the values or bins that stand in this relation to the number."""
    if not column.cuts:
        return {
            place for place, value in enumerate(ordered_values(column)) if ORDERS[relation](value, number)
        }
    place = bisect_left(column.cuts, cut := threshold_cut(relation, number))
    if cut not in column.cuts:
        name, side = text_name(column.name), ("<≤" if relation in "<≤" else "≥>")
        near = [
            f"{name} {side[low]} {number_text(at)}" for at, low in column.cuts[max(place - 1, 0) : place + 1]
        ]
        asked = f"{name} {relation} {number_text(number)}"
        raise PsddError(
            f"{asked} cuts through a bin, so the model cannot tell. It can answer for "
            f"{' and '.join(near)}. To add this cut point, put the line {asked} -> true in the formula, or "
            "set the column's cut points (under Data, or with --cuts), and learn again."
        )
    return set(range(place + 1) if relation in "<≤" else range(place + 1, len(column.values)))


def value_keys(*columns: Column) -> list[list[ValueKey]]:
    """For each of the columns that are compared, a key for each value. Equal values have equal keys."""
    return spellings.value_keys(*(("0", "1") if c.kind == "binary" else c.values for c in columns))


def related(left: Column, relation: str, right: Column) -> Expr:
    """The formula that says that the values of two columns stand in this relation."""
    _check_comparable([left, right], need_shared_value=relation not in ORDERS)
    if relation == "≠":
        return Expr("not", (related(left, "=", right),))
    if relation in ">≥":
        return related(right, "<" if relation == ">" else "≤", left)
    ours, theirs = value_keys(left, right) if relation == "=" else map(ordered_values, (left, right))
    cases = []
    for place, value in enumerate(ours):
        if places := [other for other, key in enumerate(theirs) if RELATIONS[relation](value, key)]:
            cases.append(conjunction([_any_of(left, [place]), _any_of(right, places)]))
            if relation == "=" and len(ours) > FEW_VALUES:
                cases[-1] = conjunction([cases[-1], _none_but(left, [place]), _none_but(right, places)])
    return disjunction(cases)


def different(columns: Sequence[Column]) -> Expr:
    """The formula that says that no two of the columns have the same value."""
    _check_comparable(columns, need_shared_value=True)
    takers: dict[ValueKey, list[Expr]] = {}
    for column, keys in zip(columns, value_keys(*columns), strict=True):
        for key, pair in zip(keys, column.literals, strict=True):
            takers.setdefault(key, []).append(literal(*pair))
    # With as many values as columns, every value is taken. Saying so keeps the intermediate BDDs small.
    return conjunction(
        Expr("exactly" if len(takers) == len(columns) else "atmost", tuple(literals), k=1)
        for literals in takers.values()
        if len(literals) > 1
    )


def ordered_values(column: Column) -> list[float]:
    """The column's values as numbers. Raises PsddError if one of them is not a number."""
    if np.isnan(numbers := column.numbers).any():
        raise PsddError(
            f"{listed([column.name])} has no order, as its values are not numbers: {listed(column.values)}. "
            "Compare it with =, != or in {…}."
        )
    return list(numbers.tolist())


def _any_of(column: Column, places: Collection[int]) -> Expr:
    literals = column.literals
    return disjunction(literal(*literals[place]) for place in places)


def _none_but(column: Column, places: Collection[int]) -> Expr:
    """The formula that rules out each of the column's values that is not at one of these places."""
    others = (pair for place, pair in enumerate(column.literals) if place not in places)
    return conjunction(literal(name, not value) for name, value in others)


def _check_comparable(columns: Sequence[Column], need_shared_value: bool) -> None:
    names = listed([column.name for column in columns])
    for column in columns:
        if column.cuts:
            raise PsddError(
                f"Comparing {names} needs exact values, but {listed([column.name])} is in bins. "
                "Compare it with a number, or make it a category."
            )
    if need_shared_value and any(np.isnan(column.numbers).any() for column in columns):
        keys = [key for own in value_keys(*columns) for key in own]
        if len(set(keys)) == len(keys):
            raise PsddError(f"{names} have no value in common, so comparing them says nothing.")
