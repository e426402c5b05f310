"""Formulas, names and tables, from whatever form the caller has them in."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from psdd_core.errors import PsddError
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted, listed, match_names, numbered, parse_names
from psdd_core.logic.truth import nothing_to_learn

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model
    from psdd_core.tables.dataset import Dataset
    from psdd_core.tables.options import TableOptions
    from psdd_core.tables.table import RawTable

Names: TypeAlias = Sequence[str] | str | int
"""Names, or a list as it is typed ("A, B, X1..X9"), or a number n for X1 to Xn."""
FormulaLike: TypeAlias = Formula | str | os.PathLike[str] | None
DataLike: TypeAlias = Any
"""A path, a data frame, an array, a list of rows, or what `read_data` returns."""

log = logging.getLogger("psdd_core")
"""Warns of whatever was left out of a table. Unless logging is set up, that goes to standard error."""


def parse(formula: FormulaLike, variables: Names = ()) -> Formula:
    """A formula from text, or from the file at a `pathlib.Path`. Either may be DIMACS or an SDD. None is ⊤.

    >>> parse("Rain -> Wet", variables="Sprinkler").variables
    ('Sprinkler', 'Rain', 'Wet')
    """
    from psdd_core.files.formula import read_formula
    from psdd_core.logic.parser import declare

    if isinstance(formula, Formula):
        return declare(formula, as_names(variables))
    if isinstance(formula, os.PathLike):
        return read_formula(formula, as_names(variables))
    return _parsed(
        formula or "",
        variables if isinstance(variables, str | int | Integral) else tuple(map(str, variables)),
    )


@lru_cache(maxsize=4)
def _parsed(text: str, variables: Names) -> Formula:
    """One text is often sampled with seed after seed, and parsing it is a third of a small sample."""
    from psdd_core.files.formula import formula_from_text

    return formula_from_text(text, as_names(variables))


def read_data(
    source: DataLike,
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    like: Dataset | Model | None = None,
    held_out: tuple[float, int] | None = None,
    **reading: Any,
) -> Dataset:
    """A table with the formula bound to its columns, or over those of the data or model that it is `like`.

    How it is read may be set by `header`, `kinds`, `cuts`, `missing`, `one_hot` and `drop`.
    `held_out` is the share and seed of rows that get no say in the bins.

    >>> data = read_data([[0, 0], [1, None]], "A | B")
    >>> data.rows.tolist(), data.breaches()
    ([[0, 0], [1, -1]], ['A ∨ B is broken by 1 row: 1.'])
    """
    from psdd_core.tables.dataset import Dataset

    stated = formula or (variables := as_names(variables))
    if like is not None and stated:
        raise PsddError("A table that is read like another takes no formula or variables of its own.")
    if isinstance(like, Dataset):
        return read_alike(like, source, **reading)
    if like is not None:
        return read_for(like, source, **reading)
    if isinstance(source, Dataset) and not reading and (not stated or stated == source.formula):
        return source
    known = parse(formula, variables) if stated else None
    table, options = _opened(source, reading, known.variables if known and known.columns else ())
    return reported(
        Dataset.of(table, source.joined(known) if isinstance(source, Dataset) else known, options, held_out)
    )


def read_alike(data: Dataset, source: DataLike, **reading: Any) -> Dataset:
    """Validation or test rows, over the columns of the training `data`."""
    if type(source) is type(data) and source.formula == data.formula:
        return source
    table, options = _opened(source, reading, data.formula.variables)
    return reported(data.alike(table, options.header))


def read_for(model: Model, source: DataLike, optional: str | None = None, **reading: Any) -> Dataset:
    """Rows over a model's variables. The `optional` column may be absent."""
    from psdd_core.tables.dataset import Dataset

    if isinstance(source, Dataset) and not reading and source.suits(model):
        return source
    table, options = _opened(source, reading, model.variables)
    if isinstance(source, Dataset):
        return reported(replace(source, options=options).over(model, optional))
    return reported(Dataset.for_model(model, table, options, optional))


def reported(data: Dataset) -> Dataset:
    summed = sum(data.gaps[data.body.names[place]] for place in data.located.values() if place is not None)
    carried = f" ({data.missing_cells - summed:,} of them in columns that are not modelled)"
    gaps = (
        f"Summing out {counted(data.missing_cells, 'missing cell')}{carried * (summed < data.missing_cells)}."
    )
    for note in (*data.notes, *[gaps] * bool(summed), *data.breaches()):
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


def refuse_reading(options: Iterable[str]) -> None:
    for name in {"header", "kinds", "cuts", "missing", "one_hot", "drop"}.intersection(options):
        raise PsddError(f"{name} is an option of read_data. Call that first, and pass what it returns.")


def usable(data: Dataset) -> Dataset:
    if len(data.broken_rows) == len(data.rows):
        raise nothing_to_learn(data.formula, f"row of {data.name}")
    return data


def _opened(
    source: DataLike, reading: Mapping[str, Any], variables: Sequence[str] = ()
) -> tuple[RawTable, TableOptions]:
    """An int8 array of bits with a column for each of the `variables` is rows, as they are returned."""
    from psdd_core.tables.body import Body
    from psdd_core.tables.dataset import Dataset
    from psdd_core.tables.options import TableOptions
    from psdd_core.tables.reading import read_table, table_from_array

    if isinstance(source, Dataset):
        table, options = source.body.table, source.options
    elif isinstance(source, str | os.PathLike):
        table, options = read_table(source), TableOptions()
    else:
        table, options = table_from_array(source, variables=variables), TableOptions()
    changes: dict[str, Any] = {}
    for name, value in reading.items():
        if name not in vars(options):
            raise PsddError(f"There is no option {name}. Those of a table are {listed([*vars(options)])}.")
        if value is None or name == "header":
            changes[name] = getattr(options, name) if value is None else value
        elif name in ("one_hot", "drop"):
            known = Body.of(table, reading.get("header", options.header)).names if value else ()
            changes[name] = as_names(value, known)
        elif name == "missing":
            changes[name] = tuple(map(str, np.atleast_1d(np.array(value, object))))
        elif isinstance(value, str):
            raise PsddError(f"{name} is a dictionary with an entry for each column, not the text {value}.")
        elif name == "cuts":
            changes[name] = tuple((str(key), _numbers(key, cuts)) for key, cuts in dict(value).items())
        else:
            changes[name] = tuple((str(key), kind) for key, kind in dict(value).items())
    return table, replace(options, **changes)


def _numbers(name: str, cuts: Any) -> tuple[float, ...]:
    try:
        return tuple(map(float, cuts.split(",") if isinstance(cuts, str) else np.atleast_1d(cuts)))
    except (TypeError, ValueError):
        raise PsddError(f"The cut points of {name} must be numbers, as in 18,65, but are {cuts}.") from None
