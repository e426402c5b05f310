"""Converts between rows of binary variables and the values of the columns that they encode."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from psdd_core.logic.columns.column import Column, modelled
from psdd_core.rows import MISSING, Floats, Indices, Rows

ColumnValue = int | float | str | None
"""A value as Python gets it: 0 or 1 for a truth value, a number for an exact number, or else its text.

None means that a row gives the column no value, or several.
"""


def located(variables: Sequence[str], columns: Sequence[Column]) -> Iterator[tuple[Column, list[int]]]:
    """Each modelled column, with the positions of its variables in a row."""
    index = {name: x for x, name in enumerate(variables)}
    for column in modelled(variables, columns):
        yield column, [index[name] for name in column.variables]


def positions(variables: Sequence[str], columns: Sequence[Column]) -> list[int]:
    """The positions of these columns' variables in a row."""
    return [variables.index(variable) for column in columns for variable in column.variables]


def value_places(column: Column, cells: Rows) -> Indices:
    """For each row of the column's binary cells, the place of its value, or MISSING if that is unclear."""
    if len(column.variables) < len(column.values):
        return cells[:, 0].astype(np.intp)
    return np.where((cells == 1).sum(1) == 1, cells.argmax(1), MISSING)


def value_cells(column: Column) -> Rows:
    """For each of the column's values, the cells of the column's variables that encode it.

    >>> value_cells(Column.binary("Wet")).tolist(), value_cells(Column.of("n", "123"))[1].tolist()
    ([[0], [1]], [0, 1, 0])
    """
    return np.eye(len(column.values), dtype=np.int8)[:, -len(column.variables) :]


def plain_values(column: Column) -> list[ColumnValue]:
    """The column's values as Python gets them.

    >>> plain_values(Column.binary("Wet", ("no", "yes"))), plain_values(Column.of("n", "12", "number"))
    ([0, 1], [1, 2])
    """
    if column.kind == "binary":
        return [0, 1]
    if column.kind == "number" and not column.cuts:
        return [*map(_plain_number, column.values)]
    return list(column.values)


def _plain_number(value: str) -> ColumnValue:
    """The value as an int or a float. An open-ended value such as 3+ stays text."""
    with suppress(ValueError):
        return int(value)
    with suppress(ValueError):
        return int(number) if (number := float(value)).is_integer() else number
    return value


def value_table(
    variables: Sequence[str], columns: Sequence[Column], rows: Rows
) -> dict[str, list[ColumnValue]]:
    """For each column, the value that it has in each row.

    >>> sky = Column.of("sky", ["fog", "rain", "sun"])
    >>> value_table(["Wet", *sky.variables], [sky], np.array([[1, 0, 1, 0], [0, -1, -1, -1]], np.int8))
    {'Wet': [1, 0], 'sky': ['rain', None]}
    """
    return {
        column.name: np.array([*plain_values(column), None], object)[
            value_places(column, rows[:, at])
        ].tolist()
        for column, at in located(variables, [column for column in columns if not column.one_hot])
    }


def completion_counts(variables: Sequence[str], columns: Sequence[Column], rows: Rows) -> Floats:
    """For each row, the number of ways to give every column a value, or 2^64 if there are more."""
    counts = np.ones(len(rows))
    for _, _, ways in _gaps(variables, columns, rows):
        counts = (counts * ways).clip(max=2.0**64)
    return counts


def completions(variables: Sequence[str], columns: Sequence[Column], rows: Rows) -> tuple[Rows, Indices]:
    """Every way to give each row's columns a value, and for each the index of the row that it completes.

    >>> sky = Column.of("sky", ["fog", "rain", "sun"])
    >>> completions(["Wet", *sky.variables], [sky], np.array([[-1, -1, 0, -1]], np.int8))[0].tolist()
    [[0, 1, 0, 0], [1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 1]]
    """
    counts = completion_counts(variables, columns, rows).astype(np.intp)
    owner = np.arange(len(rows)).repeat(counts)
    worlds, number = rows[owner], np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
    for at, true_in, ways in _gaps(variables, columns, rows):
        number, way = np.divmod(number, ways[owner])
        worlds[:, at] = (worlds[:, at] == 1) | (true_in[owner] == way[:, None])
    return worlds, owner


def _gaps(
    variables: Sequence[str], columns: Sequence[Column], rows: Rows
) -> Iterator[tuple[list[int], Indices, Indices]]:
    """For each column with gaps, the ways in which each row can complete it, numbered from 0.

    Yields the positions of the column's variables; for each row and variable, the number of the way that
    makes the variable true, or -1; and each row's number of ways.
    """
    for column, at in located(variables, columns):
        if (gaps := rows[:, at] == MISSING).any():
            gaps &= (rows[:, at] < 1).all(1, keepdims=True)
            all_false = len(at) < len(column.values)
            yield at, np.where(gaps, gaps.cumsum(1) - 1 + all_false, -1), (gaps.sum(1) + all_false).clip(1)
