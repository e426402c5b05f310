"""A model's columns, saved as comments in its .psdd so that other tools still read it."""

import json
import math
import re
from collections.abc import Sequence
from functools import lru_cache

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.records import fault
from psdd_core.logic.columns import Column
from psdd_core.logic.names import distinct, listed

_LINE = re.compile(r"^c column (\{.*)$", re.MULTILINE)


def column_lines(columns: Sequence[Column]) -> list[str]:
    """
    >>> column_lines([Column("id", "carried")])
    ['c column {"name": "id", "kind": "carried"}']
    """
    stated = (
        {key: value for key, value in vars(c).items() if value or (key, value) == ("missing", ())}
        for c in columns
    )
    return [f"c column {json.dumps(fields, ensure_ascii=False)}" for fields in stated]


def read_columns(text: str, variables: Sequence[str], file: str) -> tuple[Column, ...]:
    """There are none in the files of other tools."""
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


@lru_cache(limits.VARIABLES)  # Each member of a mixture repeats them.
def _column(text: str) -> Column:
    fields = dict(json.loads(text))
    column = Column(
        _texts([fields.get("name")])[0],
        fields.get("kind", ""),
        _texts(fields.get("values", [])),
        _texts(fields.get("variables", [])),
        tuple((float(x), bool(lower)) for x, lower in fields.get("cuts", ())),
        tuple(map(float, fields.get("typical", ()))),
        _texts(fields["missing"]) if "missing" in fields else None,
        bool(fields.get("tick_box")),
        bool(fields.get("one_hot")),
    )
    values, variables, cuts = len(set(column.values)), len(column.variables), column.cuts
    numbers = [x for x, _ in cuts] if cuts or column.kind != "number" else [*map(float, column.values)]
    sound = (
        values == len(column.values)
        and (variables == values or (values, variables) == (2, 1))
        and {
            "binary": variables < values,
            "category": values > 0,
            "number": values > 0,
            "carried": not values,
        }.get(column.kind)
        and (
            not cuts
            or (column.kind == "number" and len(cuts) + 1 == values and cuts == tuple(sorted(set(cuts))))
        )
        and len(column.typical) in (0, values)
        and all(map(math.isfinite, [*numbers, *column.typical]))
    )
    if not sound:
        raise ValueError
    return column


def _texts(items: object) -> tuple[str, ...]:
    if not isinstance(items, list):
        raise TypeError
    return tuple(str.encode(item).decode() for item in items)  # half a surrogate pair could not be saved
