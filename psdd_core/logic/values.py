"""What is said of columns' values, as formulas over their binary variables."""

import math
import operator
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

from psdd_core.errors import PsddError
from psdd_core.logic.columns import Column
from psdd_core.logic.expression import TRUE, Expr, conjunction, disjunction, literal
from psdd_core.logic.names import listed, text_name
from psdd_core.logic.spellings import folded, number_text

T = TypeVar("T")

ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
}
RELATIONS = {"=": operator.eq, "≠": operator.ne} | ORDERS
TRUTHS = {"0": 0, "no": 0, "false": 0, "1": 1, "yes": 1, "true": 1}
"""Fewer than a table may use: in a formula, y or t is likelier to be a variable."""
FEW_VALUES = 10
"""Up to here, a BDD can afford to remember any set of a column's variables."""


def as_number(text: str, otherwise: T) -> float | T:
    """
    >>> [as_number(text, None) for text in ("1e3", "inf", "1_0")]
    [1000.0, None, None]
    """
    try:
        return float(text) if "_" not in text and math.isfinite(float(text)) else otherwise
    except ValueError:
        return otherwise


def one_of(column: Column, places: Collection[int]) -> Expr:
    """That the column has one of the values at these places."""
    literals, chosen = column.literals, set(places)
    others = [literal(*pair) for place, pair in enumerate(literals) if place not in chosen]
    if not others:
        return TRUE
    if len(others) < len(chosen):
        return Expr("not", (disjunction(others),))
    return disjunction(literal(*literals[place]) for place in sorted(chosen))


def has_value(column: Column, word: str) -> bool:
    """Whether the word is plainly one of the column's values, and so goes before a variable of that name."""
    is_truth = column.kind == "binary" and word.casefold() in TRUTHS
    return is_truth or as_number(word, None) is not None or folded(word) in map(folded, column.values)


def places_of(column: Column, values: Sequence[str], declarable: bool = False) -> set[int]:
    """A number that the column never has is no mistake, but an unknown word is."""
    places = set()
    for value in values:
        if (place := column.place(value)) is not None:
            places.add(place)
        elif column.kind != "number" or as_number(value, None) is None:
            has = "It holds numbers" if column.cuts else f"Its values are {listed(column.values)}"
            if declarable and column.kind == "category":
                line = f"{text_name(column.name)}: {text_name(column.values[0])}, {text_name(value)}"
                has += f". If the rows merely lack it, declare it on a line of its own, as in {line}"
            raise PsddError(f"{listed([column.name])} has no value {listed([value])}. {has}.")
    return places


def threshold_cut(relation: str, number: float) -> tuple[float, bool]:
    """The cut point that decides this comparison."""
    return number, relation in "≤>"


def places_within(column: Column, relation: str, number: float) -> set[int]:
    """The values or bins that are below or above a threshold."""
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
            f"{asked} cuts through a bin, so the model cannot tell. The nearest that it can: "
            f"{' and '.join(near)}. To add this cut point, put the line {asked} -> true in the formula, or "
            "set the column's cut points, and learn again."
        )
    return set(range(place + 1) if relation in "<≤" else range(place + 1, len(column.values)))


def value_keys(column: Column) -> list[float | str]:
    """Equal where two columns have the same value."""
    if column.kind == "binary":
        return [0.0, 1.0]
    return [as_number(value, value.casefold()) for value in column.values]


def related(left: Column, relation: str, right: Column) -> Expr:
    """That the values of two columns compare so."""
    _check_comparable([left, right], shared=relation not in ORDERS)
    if relation == "≠":
        return Expr("not", (related(left, "=", right),))
    if relation in ">≥":
        return related(right, "<" if relation == ">" else "≤", left)
    keys: Callable[[Column], Sequence[float | str]] = value_keys if relation == "=" else ordered_values
    ours, theirs = keys(left), keys(right)
    cases = []
    for place, value in enumerate(ours):
        if places := [other for other, key in enumerate(theirs) if RELATIONS[relation](value, key)]:
            cases.append(conjunction([_any_of(left, [place]), _any_of(right, places)]))
            if relation == "=" and len(ours) > FEW_VALUES:
                cases[-1] = conjunction([cases[-1], _none_but(left, [place]), _none_but(right, places)])
    return disjunction(cases)


def different(columns: Sequence[Column]) -> Expr:
    """That no two have the same value: each value is taken at most once."""
    _check_comparable(columns, shared=True)
    takers: dict[float | str, list[Expr]] = {}
    for column in columns:
        for key, pair in zip(value_keys(column), column.literals, strict=True):
            takers.setdefault(key, []).append(literal(*pair))
    # With no value to spare every one is taken, and saying so keeps the BDD small on the way.
    return conjunction(
        Expr("exactly" if len(takers) == len(columns) else "atmost", tuple(literals), k=1)
        for literals in takers.values()
        if len(literals) > 1
    )


def _any_of(column: Column, places: Collection[int]) -> Expr:
    literals = column.literals
    return disjunction(literal(*literals[place]) for place in places)


def _none_but(column: Column, places: Collection[int]) -> Expr:
    others = (pair for place, pair in enumerate(column.literals) if place not in places)
    return conjunction(literal(name, not value) for name, value in others)


def ordered_values(column: Column) -> list[float]:
    numbers = [key for key in value_keys(column) if isinstance(key, float)]
    if len(numbers) < len(column.values):
        raise PsddError(
            f"{listed([column.name])} has no order, as its values are not numbers: {listed(column.values)}. "
            "Compare it with =, != or in {…}."
        )
    return numbers


def _check_comparable(columns: Sequence[Column], shared: bool) -> None:
    names = listed([column.name for column in columns])
    for column in columns:
        if column.cuts:
            raise PsddError(
                f"Comparing {names} needs exact values, but {listed([column.name])} is in bins. "
                "Compare it with a number, or make it a category."
            )
    keys = [key for column in columns for key in set(value_keys(column))]
    if shared and len(set(keys)) == len(keys) and any(isinstance(key, str) for key in keys):
        raise PsddError(f"{names} have no value in common, so comparing them says nothing.")
