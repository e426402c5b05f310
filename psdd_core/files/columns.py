"""A model's columns, saved as comment lines in its .psdd file, so that other tools still read the file."""

import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.records import fault
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import Choice
from psdd_core.logic.names import distinct, listed

WHAT_IS_SAVED = (
    "A saved model or walkthrough holds the columns' names and the values of the modelled columns (for bins, "
    "only cut points and means). It lists no rows, except one that a walkthrough follows. But its weights "
    "come from counts of rows, and can give away a rare combination of values."
)
"""Told to the user wherever a model or walkthrough that was learned from a table is saved."""

_LINE = re.compile(r"^c column (\{.*)$", re.MULTILINE)


def column_lines(columns: Sequence[Column]) -> list[str]:
    """A line of JSON for each column, without the fields that have their default values.

    >>> column_lines([Column("id", "carried")])
    ['c column {"name": "id", "kind": "carried"}']
    """
    stated = (
        {
            field.name: value
            for field in fields(column)
            if (value := getattr(column, field.name)) != field.default
        }
        for column in columns
    )
    return [f"c column {json.dumps(entries, ensure_ascii=False)}" for entries in stated]


def read_columns(text: str, variables: Sequence[str], file: str) -> tuple[Column, ...]:
    """The columns that the text of a .psdd file describes. Files from other tools describe none."""
    columns: list[Column] = []
    for match in _LINE.finditer(text):
        limits.check(len(columns), limits.VARIABLES, file, "columns")
        try:
            columns.append(_column(match[1]))
        except (ValueError, TypeError, OverflowError, RecursionError):
            line = text.count("\n", 0, match.start()) + 1
            raise fault(file, line, "this description of a column is damaged.") from None
    distinct((column.name for column in columns), file)
    used = distinct((variable for column in columns for variable in column.variables), file)
    if absent := sorted(set(used).difference(variables)):
        raise PsddError(f"The columns in {file} speak of {listed(absent)}, which the circuit lacks.")
    return tuple(columns)


def _text(item: Any) -> str:
    return str.encode(item).decode()  # This refuses half a surrogate pair, which could not be saved again.


def _texts(items: object) -> tuple[str, ...]:
    if not isinstance(items, list):
        raise TypeError
    return tuple(map(_text, items))


def _numbers(items: Iterable[Any]) -> tuple[float, ...]:
    numbers = tuple(map(float, items))
    if not all(map(math.isfinite, numbers)):
        raise ValueError
    return numbers


_READERS: dict[str, Callable[[Any], Any]] = {
    "name": _text,
    "kind": _text,
    "values": _texts,
    "variables": _texts,
    "cuts": lambda cuts: tuple((*_numbers([at]), bool(lower)) for at, lower in cuts),
    "typical": _numbers,
    "missing": _texts,
    "tick_box": bool,
    "one_hot": bool,
    "decimal": _text,
    "unit": _texts,
    "choice": lambda parts: Choice(*_texts(parts)),
    "counts": bool,
    "quantiles": lambda bins: tuple(map(_numbers, bins)),
    "step": float,
    "declared": bool,
    "declared_numbers": _numbers,
    "rules": _texts,
}
"""For each field of Column, how to read it from JSON. Other entries are ignored."""


@lru_cache(limits.VARIABLES)  # Each member of a mixture repeats the same lines.
def _column(text: str) -> Column:
    entries = dict(json.loads(text))
    column = Column(**{name: read(entries[name]) for name, read in _READERS.items() if name in entries})
    if not _is_consistent(column):
        raise ValueError
    return column


def _is_consistent(column: Column) -> bool:
    """Whether the column's fields agree with each other. They may not in a file that was edited by hand."""
    values, variables, cuts = len(set(column.values)), len(column.variables), column.cuts
    fits_kind = {
        "binary": variables < values,
        "category": values > 0,
        "number": values > 0 and all(map(math.isfinite, column.numbers)),
        "carried": not values,
    }
    fits_cuts = column.kind == "number" and len(cuts) + 1 == values and cuts == tuple(sorted(set(cuts)))
    return (
        values == len(column.values)
        and (variables == values or (values, variables) == (2, 1))
        and fits_kind.get(column.kind, False)
        and (not cuts or fits_cuts)
        and len(column.typical) in (0, values)
        and (not column.quantiles or (bool(cuts) and len(column.quantiles) == len(column.typical)))
        and 1e-300 <= column.step <= 100
        and column.decimal in ("", ".", ",")
        and len(column.unit) == 2
        and (not column.choice or column.kind == "binary")
    )
