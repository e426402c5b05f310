"""From a table's columns to a formula's variables."""

import re
from collections.abc import Sequence

import numpy as np

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.cells import OTHER
from psdd_core.files.table import Table
from psdd_core.logic.expression import TRUE, Expr, conjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import (
    counted,
    distinct,
    listed,
    match_names,
    natural_order,
    nearest,
    numbered,
    rename,
)
from psdd_core.rows import MISSING, Rows

Source = tuple[int, str | None]
"""A variable's column and, if it is one-hot, the value that makes it true."""


def column_names(table: Table, variables: Sequence[str] = ()) -> tuple[str, ...]:
    """The header. Without one, column i is the i-th variable, and Xi where nothing else names it."""
    if table.header is not None:
        return table.header
    width = table.cells.shape[1]
    while width > max(len(variables), 1) and _is_blank(table, width - 1):  # a separator that ends each line
        width -= 1
    if len(variables) > width:
        raise PsddError(
            f"{table.name} has no header and {counted(width, 'column')}, but there are "
            f"{len(variables)} variables: {listed(variables)}."
        )
    if len(variables) < width and any(re.fullmatch("X_?[1-9][0-9]*", name) for name in variables):
        return numbered(width)
    return (*variables, *numbered(width)[len(variables) :])


def covers(table: Table, variables: Sequence[str]) -> bool:
    """Whether the table looks made for these variables."""
    if table.header is None:
        return len(table.cells.T) == len(variables)
    return len(match_names(variables, table.header)) == len(variables)


def not_binary(table: Table) -> tuple[list[str], list[str]]:
    """The columns to one-hot encode, and those whose values are too many, or all different, as with dates."""
    columns, most = column_names(table), min(limits.CATEGORIES, max(len(table.cells) - 1, 10))
    few = {column for column in table.categorical if len(np.unique(table.cells[:, column])) <= most}
    return [columns[c] for c in sorted(few)], [columns[c] for c in table.categorical if c not in few]


def bind(
    formula: Formula | None, table: Table, one_hot: Sequence[str] = (), drop: Sequence[str] = ()
) -> tuple[Formula, Rows, tuple[str, ...]]:
    r"""The formula over all the table's columns, the rows in the order of its variables, and the columns.

    A column in `one_hot` becomes a variable for each of its values, with exactly one of them true.

    >>> from psdd_core.files.table import table_from_bytes
    >>> formula, rows, _ = bind(None, table_from_bytes(b"Wet,sky\n1,grey\n0,blue"), one_hot=["sky"])
    >>> formula.variables, rows.tolist()
    (('Wet', 'sky_blue', 'sky_grey'), [[1, 0, 1], [0, 1, 0]])
    """
    formula = formula or Formula(TRUE, ())
    columns = column_names(table, () if one_hot or drop else formula.variables)
    encoded, dropped = (set(_check_present(names, columns, table).values()) for names in (one_hot, drop))
    variables: list[str] = []
    constraints = []
    for column, name in enumerate(columns):
        if name in encoded and name not in dropped:
            categories = natural_order(table.categories(column))
            limits.check(len(categories), limits.CATEGORIES, f"The column {name}", "different values")
            variables += (group := [f"{name}_{category}" for category in categories])
            constraints += [Expr("exactly", tuple(map(literal, group)), k=1)] if group else []
        elif name not in dropped:
            _check_binary(table, column, name)
            variables.append(name)
    if not variables:
        raise PsddError(f"No column of {table.name} is left.")
    limits.check(len(variables), limits.VARIABLES, table.name, "variables")
    spelled = _check_present(formula.variables, distinct(variables, "One-hot encoding"), table)
    # Where the formula names every column, the order of the columns changes nothing.
    order = [spelled[name] for name in formula.variables] if len(spelled) == len(variables) else variables
    bound = Formula(conjunction([rename(formula.expr, spelled), *constraints]), tuple(order))
    return bound, rows_for(table, column_sources(table, order, columns), columns), columns


def rows_for(table: Table, sources: Sequence[Source], columns: Sequence[str]) -> Rows:
    rows = table.values.take([column for column, _ in sources], axis=1)
    for place, (column, category) in enumerate(sources):
        if category is None:
            _check_binary(table, column, columns[column])
        else:
            code = table.spellings.index(category) if category in table.spellings else -1
            rows[:, place] = np.where(rows[:, place] == MISSING, MISSING, table.cells[:, column] == code)
    return rows


def columns_like(table: Table, names: Sequence[str]) -> tuple[str, ...]:
    """The header, or else `names`, one for each column."""
    columns = column_names(table, names)
    if table.header is None and len(columns) != len(names):
        raise PsddError(
            f"{table.name} has no header and {len(columns)} columns, "
            f"but should have {len(names)}: {listed(names)}."
        )
    return table.header or tuple(names)


def column_sources(table: Table, variables: Sequence[str], columns: Sequence[str]) -> list[Source]:
    """Where each variable is found. One such as sky_blue is also found in a column sky."""
    places = {name: place for place, name in enumerate(columns)}
    sources: dict[str, Source] = {
        variable: (places.pop(name), None) for variable, name in match_names(variables, columns).items()
    }
    for name in sorted(places, key=len, reverse=True) if len(sources) < len(variables) else ():
        group = {v: v[len(name) + 1 :] for v in variables if v not in sources and v.startswith(f"{name}_")}
        if group and ((seen := set(table.categories(places[name]))) & set(group.values()) or not seen):
            sources |= {variable: (places[name], category) for variable, category in group.items()}
    _check_present(
        [variable for variable in variables if variable not in sources], list(places) or columns, table
    )
    return [sources[variable] for variable in variables]


def _is_blank(table: Table, column: int) -> bool:
    return all(table.spellings[code] == "" for code in np.unique(table.cells[:, column]))


def _check_present(names: Sequence[str], columns: Sequence[str], table: Table) -> dict[str, str]:
    spelled = match_names(names, columns)
    if absent := [name for name in names if name not in spelled]:
        unused = set(columns) - set(spelled.values())
        raise PsddError(
            f"No column of {table.name} matches {listed(absent)}. The nearest to {listed(absent[:1])} is "
            f"{listed([nearest(absent[0], unused or columns)])}. The columns are {listed(columns)}."
        )
    return spelled


def _check_binary(table: Table, column: int, name: str) -> None:
    if column in table.categorical:
        row, values = (
            int(np.argmax(table.values[:, column] == OTHER)),
            natural_order(table.categories(column)[:1000]),
        )
        raise PsddError(
            f"The column {listed([name])} of {table.name} is not binary: data row {row + 1} has "
            f"{listed([table.spellings[table.cells[row, column]]])}. Its values are {listed(values, 5)}. "
            "Use 0 and 1, or one-hot encode the column, or drop it."
        )
