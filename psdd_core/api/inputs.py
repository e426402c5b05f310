"""Formulas, names and tables, from whatever form the caller has them in."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np

from psdd_core.api.options import Names, ReadingOptions, check_options
from psdd_core.errors import PsddError
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted, match_names, numbered, parse_names
from psdd_core.logic.truth import nothing_to_learn

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model
    from psdd_core.tables.dataset import Dataset
    from psdd_core.tables.options import TableOptions
    from psdd_core.tables.raw_table import RawTable

FormulaLike: TypeAlias = Formula | str | os.PathLike[str] | None
DataLike: TypeAlias = Any
"""A path, a data frame, an array, a list of rows, or what `read_data` returns."""

log = logging.getLogger("psdd_core")
"""Warns of whatever was left out of a table. Unless logging is set up, that goes to standard error."""


def parse(formula: FormulaLike, variables: Names = ()) -> Formula:
    """Read a formula.

    Args:
        formula: The formula's text, or a `pathlib.Path` to its file. Either may also hold DIMACS or an SDD.
            None is the formula that is always true.
        variables: Variables to put first, which the formula need not mention: a list of names, text such
            as "A, X1..X9", or a number n for X1 to Xn.

    >>> parse("Rain -> Wet", variables="Sprinkler").variables
    ('Sprinkler', 'Rain', 'Wet')
    """
    from psdd_core.files.formula import read_formula
    from psdd_core.logic.syntax.parser import declare

    if isinstance(formula, Formula):
        return declare(formula, as_names(variables))
    if isinstance(formula, os.PathLike):
        return read_formula(formula, as_names(variables))
    check_formula(formula)
    return _parsed(
        formula or "",
        variables if isinstance(variables, str | int | Integral) else tuple(map(str, variables)),
    )


@lru_cache(maxsize=4)
def _parsed(text: str, variables: Names) -> Formula:
    """Cached, since one text is often sampled with many seeds, and parsing is a third of a small run."""
    from psdd_core.files.formula import formula_from_text

    return formula_from_text(text, as_names(variables))


def read_data(
    source: DataLike,
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    like: Dataset | Model | None = None,
    held_out: tuple[float, int] | None = None,
    **reading: Unpack[ReadingOptions],
) -> Dataset:
    """Read a table, and work out what each column holds. Other functions accept the result as their data.

    Args:
        source: A file's path, a data frame, a dictionary of columns, an array, or a list of rows.
        formula: What is known to hold in every row. Models learned from the result inherit the formula.
        variables: Names for the columns of a table that has no header.
        like: The training data or a model. The table is then read with the same columns and bins, as
            validation rows and test rows must be.
        held_out: The share and the seed of a later split. The held-out rows then have no effect on the bins.
        **reading: Corrections to what would be guessed: `header`, `header_rows`, `footer_rows`, `counts`,
            `kinds`, `cuts`, `missing`, `column_missing`, `decimal`, `one_hot` and `drop`.

    Returns:
        A dataset with `columns`, `rows` over the binary variables, `counts`, `notes` and the `formula`.

    >>> data = read_data([[0, 0], [1, None]], "A | B")
    >>> data.rows.tolist(), data.breaches()
    ([[0, 0], [1, -1]], ['A ∨ B is broken by 1 row: 1.'])
    """
    from psdd_core.tables.dataset import Dataset

    check_formula(formula)
    stated = formula or (variables := as_names(variables))
    if like is not None and stated:
        raise PsddError("A table that is read like another takes no formula or variables of its own.")
    if isinstance(like, Dataset):
        return read_alike(like, source, **reading)
    if like is not None:
        return read_for(like, source, None, **reading)
    if isinstance(source, Dataset) and not reading and (not stated or stated == source.formula):
        return source
    known = parse(formula, variables) if stated else None
    table, options = _opened(source, reading, known.variables if known and known.columns else ())
    return reported(
        Dataset.of(table, source.joined(known) if isinstance(source, Dataset) else known, options, held_out)
    )


def read_alike(data: Dataset, source: DataLike, **reading: Any) -> Dataset:
    """Validation or test rows, over the columns of the training `data`."""
    from psdd_core.tables.dataset import Dataset

    if isinstance(source, Dataset) and source.formula == data.formula and not reading:
        return source
    table, options = _opened(source, reading, data.formula.variables)
    if reading.keys() <= {"header"}:
        return reported(data.alike(table, options.header))
    inherited = _changed(replace(data.options, footer_rows=None), reading, table)
    return reported(Dataset.for_model(data.formula, table, inherited))


def read_for(model: Model, source: DataLike, optional: str | None = None, **reading: Any) -> Dataset:
    """Rows over a model's variables. The `optional` column may be absent."""
    from psdd_core.tables.dataset import Dataset

    check_model(model)
    if isinstance(source, Dataset) and not reading and source.suits(model):
        return source
    table, options = _opened(source, reading, model.variables)
    if isinstance(source, Dataset):
        return reported(replace(source, options=options).over(model, optional))
    return reported(Dataset.for_model(model, table, options, optional))


def reported(data: Dataset) -> Dataset:
    """Log what was assumed or left out in reading the data, and return the data."""
    summed = sum(data.gaps[data.body.names[place]] for place in data.located.values() if place is not None)
    notes = list(data.notes)
    if summed:
        unmodelled = data.missing_cells - summed
        aside = f" ({unmodelled:,} of them in columns that are not modelled)" if unmodelled else ""
        notes.append(f"Summing out {counted(data.missing_cells, 'missing cell')}{aside}.")
    for note in (*notes, *data.breaches()):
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


def check_model(model: object) -> None:
    """Refuse a table or a path in a model's place, which usually means that the arguments are swapped."""
    if not (hasattr(model, "log_likelihoods") and hasattr(model, "variables")):
        advice = " Open a saved model with load." if isinstance(model, str | os.PathLike) else ""
        raise PsddError(
            "The model comes first, as learn, sample or load returns it, "
            f"but this argument is of type {type(model).__name__}.{advice}"
        )


def check_formula(formula: object) -> None:
    if not isinstance(formula, Formula | str | os.PathLike | None):
        raise PsddError(
            f"A formula is text or a path, but this one is of type {type(formula).__name__}. "
            "Check the order of the arguments: sample takes its table as train=."
        )


def usable(data: Dataset) -> Dataset:
    """Return the data, or raise if every row breaks the formula."""
    if not data.obeying.total:
        raise nothing_to_learn(data.formula, f"row of {data.name}")
    return data


def _opened(
    source: DataLike, reading: Mapping[str, Any], variables: Sequence[str] = ()
) -> tuple[RawTable, TableOptions]:
    """The source's cells, and the options to read them with.

    An int8 array of bits with a column for each of the `variables` is taken to be over those variables, so
    that the rows which this API returns can be passed back in.
    """
    from psdd_core.tables.dataset import Dataset
    from psdd_core.tables.options import TableOptions
    from psdd_core.tables.reading import read_table, table_from_array

    if isinstance(source, Dataset):
        table, options = source.body.table, source.options
    elif isinstance(source, str | os.PathLike):
        table, options = read_table(source), TableOptions()
    else:
        table, options = table_from_array(source, variables=variables), TableOptions()
    return table, _changed(options, reading, table)


def _changed(options: TableOptions, reading: Mapping[str, Any], table: RawTable) -> TableOptions:
    """The options with the caller's keywords applied, each converted from the forms that the API accepts."""
    from psdd_core.tables.body import Body

    check_options(reading, ReadingOptions.__annotations__)
    changes = {name: value for name, value in reading.items() if value is not None}
    if isinstance(changes.get("missing"), Mapping):
        changes["column_missing"] = {**changes.pop("missing"), **changes.get("column_missing", {})}
    elif "missing" in changes:
        changes["missing"] = _texts(changes["missing"])
    if not isinstance(changes.get("counts", ""), str):
        raise PsddError(
            "counts is the name of the column that holds them. Add them to the table as a column."
        )
    for name in changes.keys() & {"kinds", "cuts", "column_missing"}:
        if isinstance(changes[name], str):
            raise PsddError(
                f"{name} is a dictionary with an entry for each column, not the text {changes[name]}."
            )
        entries = {str(column): value for column, value in dict(changes[name]).items()}
        if name == "cuts":
            entries = {column: _cut_points(column, cuts) for column, cuts in entries.items()}
        elif name == "column_missing":
            entries = {column: _texts(texts) for column, texts in entries.items()}
        changes[name] = tuple(entries.items())
    # A list of columns such as "X1..X9" needs the table's names, which depend on the options above.
    lists = {name: changes.pop(name) for name in changes.keys() & {"one_hot", "drop"}}
    options = replace(options, **changes)
    known = Body.of(table, options).names if lists else ()
    changes = {name: as_names(columns, known) for name, columns in lists.items()}
    return replace(options, **changes)


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(map(str, np.atleast_1d(np.array(values, object))))


def _cut_points(name: str, cuts: Any) -> tuple[float, ...]:
    from psdd_core.tables.options import parse_cuts

    if isinstance(cuts, str):
        return parse_cuts(name, cuts)
    try:
        return tuple(map(float, np.atleast_1d(cuts)))
    except (TypeError, ValueError):
        raise PsddError(f"The cut points of {name} must be numbers, as in 18,65, but are {cuts}.") from None
