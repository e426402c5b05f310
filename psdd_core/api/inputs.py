"""Formulas, names and tables, from whatever form the caller has them in."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias

from psdd_core.logic.expression import conjunction
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted, match_names, numbered, parse_names
from psdd_core.logic.truth import nothing_to_learn

if TYPE_CHECKING:
    from psdd_core.files.data import Data
    from psdd_core.files.table import Table
    from psdd_core.rows import Rows

Names: TypeAlias = Sequence[str] | str | int
"""Names, or a list as it is typed ("A, B, X1..X9"), or a number n for X1 to Xn."""
FormulaLike: TypeAlias = Formula | str | os.PathLike[str] | None
DataLike: TypeAlias = Any
"""A path, a data frame, an array, a list of rows, or what `read_data` returns."""

log = logging.getLogger("psdd_core")
"""Warns of whatever was left out of a table. Unless logging is set up, that goes to standard error."""


def parse(formula: FormulaLike, variables: Names = ()) -> Formula:
    """A formula from text, or from the file at a `pathlib.Path`. Either may be DIMACS. None is ⊤.

    >>> parse("Rain -> Wet", variables="Sprinkler").variables
    ('Sprinkler', 'Rain', 'Wet')
    """
    from psdd_core.files.formula import formula_from_text, read_formula
    from psdd_core.logic.parser import declare

    if isinstance(formula, Formula):
        return declare(formula, as_names(variables))
    if isinstance(formula, os.PathLike):
        return read_formula(formula, as_names(variables))
    return formula_from_text(formula or "", as_names(variables))


def read_data(
    source: DataLike,
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    one_hot: Names = (),
    drop: Names = (),
) -> Data:
    """A table with its columns matched to the formula's variables. Its other columns become variables too.

    >>> data = read_data([[0, 0], [1, None]], "A | B")
    >>> data.rows.tolist(), data.breaches()
    ([[0, 0], [1, -1]], ['A ∨ B is broken by 1 row: 1.'])
    """
    from psdd_core.files.columns import column_names
    from psdd_core.files.data import Data

    stated = formula or (variables := as_names(variables))
    if isinstance(source, Data) and not stated:
        return source
    table = as_table(source)
    known = parse(formula, variables) if stated else None
    if known and isinstance(source, Data):  # what is known of it already still holds
        known = Formula(conjunction([known.expr, source.formula.expr]), known.variables)
    columns = column_names(table)
    return reported(Data.of(table, known, as_names(one_hot, columns), as_names(drop, columns)))


def read_alike(data: Data, source: DataLike) -> Data:
    """Validation or test rows, over the variables of the training `data`."""
    if type(source) is type(data) and source.formula == data.formula:
        return source
    return reported(data.alike(as_table(source)))


def rows_over(variables: Sequence[str], source: DataLike) -> Rows:
    from psdd_core.files.data import matched

    rows, notes = matched(table := as_table(source), variables)
    for note in notes:
        log.warning("%s: %s", table.name, note)
    return rows


def reported(data: Data) -> Data:
    gaps = [f"Summing out {counted(missing, 'missing cell')}."] if (missing := data.missing_cells) else []
    for note in (*data.notes, *gaps, *data.breaches()):
        log.warning("%s: %s", data.name, note)
    return data


def as_names(names: Names, known: Sequence[str] = ()) -> tuple[str, ...]:
    if isinstance(names, int | Integral):
        return numbered(int(names))
    if isinstance(names, str):
        return parse_names(names, known)
    plain = [str(name) for name in names]
    spelled = match_names(plain, known)
    return tuple(spelled.get(name, name) for name in plain)


def as_table(source: DataLike) -> Table:
    from psdd_core.files.data import Data
    from psdd_core.files.table import read_table, table_from_array

    if isinstance(source, Data):
        return table_from_array(source.rows, source.name, source.formula.variables)
    return read_table(source) if isinstance(source, str | os.PathLike) else table_from_array(source)


def usable(data: Data) -> Data:
    if len(data.broken_rows) == len(data.rows):
        raise nothing_to_learn(data.formula, f"row of {data.name}")
    return data
