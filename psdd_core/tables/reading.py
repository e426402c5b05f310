"""Reading a table from any source: CSV, ARFF, xlsx, a NumPy array or a data frame."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.text import Location, read_bytes, text_and_encoding
from psdd_core.rows import MISSING, Rows
from psdd_core.tables.arff import is_arff, table_from_arff
from psdd_core.tables.delimited import table_from_text
from psdd_core.tables.raw_table import BITS, Codes, RawTable, Texts, summable
from psdd_core.tables.workbook import table_from_workbook

if TYPE_CHECKING:
    import pandas as pd


def read_table(path: Location) -> RawTable:
    return table_from_bytes(read_bytes(path), Path(path).name)


def table_from_bytes(data: bytes, name: str = "The table") -> RawTable:
    r"""The table in a file, whose format is recognised by its content. `name` is used in messages.

    >>> table_from_bytes(b"Rain;Wet\r\nyes;1,0\r\n").row(1)
    ['yes', '1,0']
    """
    limits.check(len(data), limits.FILE_BYTES, name, "bytes")
    if data.startswith(b"PK\3\4"):  # a zip archive
        return table_from_workbook(data, name)
    if data.startswith(b"\x93NUMPY"):
        try:
            array = np.load(io.BytesIO(data), allow_pickle=False)
        except Exception:  # A damaged header raises whatever Python's own parser does.
            raise PsddError(f"{name} is not a readable NumPy array of numbers.") from None
        return table_from_array(array, name=name)
    if data.startswith((b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"PAR1")):  # xls, gzip and Parquet
        raise PsddError(f"{name} is an old Excel file, or is compressed. Save the table as CSV or xlsx.")
    text, encoding = text_and_encoding(data, name)
    table = (table_from_arff if is_arff(text) else table_from_text)(text, encoding, name)
    if encoding.startswith(("ascii", "utf")):
        return table
    note = f"Read the text as {encoding}. If its letters look wrong, save the file as UTF-8."
    return replace(table, notes=(note.replace(" cp", " Windows-"),))


def table_from_array(data: Any, name: str = "The table", variables: Sequence[str] = ()) -> RawTable:
    """The table in a data frame, an array or a list of rows. NaN, None and masked cells are missing.

    An int8 array is this package's own `Rows`, in which -1 is missing too, unless it holds only -1 and 1.
    If such an array has as many columns as there are `variables`, they are its columns' names.
    """
    if _has_names(data):
        return _from_frame(data, name)
    try:
        array = np.asarray(data, object if isinstance(data, list | tuple) and _has_text(data) else None)
    except ValueError:
        raise PsddError(f"{name} has rows of different lengths.") from None
    if not array.shape:
        raise PsddError(
            f"{name} is of type {type(data).__name__}. Give a path, a frame, an array or a list of rows."
        )
    _check_shape(array.shape, name)
    if np.ma.is_masked(data):
        array = np.where(data.mask, np.nan, array if array.dtype.kind in "biuf" else array.astype(object))
    if (bits := _as_bits(array)) is None:
        return _by_column(array, name)
    over_variables = array.dtype == np.int8 and array.shape[1] == len(variables)
    return RawTable(name, bits, np.array(BITS, object), names=tuple(variables) if over_variables else None)


def _from_frame(data: Any, name: str) -> RawTable:
    import pandas as pd

    if isinstance(data, dict) and data and all(map(pd.api.types.is_scalar, data.values())):
        data = [data]  # one row
    try:
        frame = pd.DataFrame(data.to_pandas() if hasattr(data, "to_pandas") else data)
    except ValueError as error:
        raise PsddError(f"{name} is no table: {error}.") from None
    _check_shape(frame.shape, name)
    labels: list[object] = list(frame.columns)
    names = tuple(map(str, labels)) if labels != list(range(len(labels))) else None
    kinds = {dtype.kind for dtype in set(frame.dtypes)}
    if (kinds <= set("iuf") or kinds == {"b"}) and (bits := _as_bits(frame.to_numpy())) is not None:
        return RawTable(name, bits, np.array(BITS, object), frame, names=names)
    return replace(_by_column(frame, name), source=frame, names=names)


def _check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2 or not all(shape):
        raise PsddError(f"{name} needs rows and columns, but its shape is {shape}.")
    limits.check(shape[0] * shape[1], limits.TABLE_CELLS, name, "cells")


def _as_bits(array: NDArray[Any]) -> Codes | None:
    """The array as indices into BITS, or None if it holds anything but 0, 1 and missing cells."""
    if array.dtype.kind not in "biuf":
        return None
    missing = (
        array == MISSING
        if array.dtype == np.int8 and not _uses_minus_one_for_false(array)
        else np.isnan(array)
    )
    return (array == 1) + missing * np.uint8(2) if (missing | (array == 0) | (array == 1)).all() else None


def _has_names(data: Any) -> bool:
    """Whether `data` is a data frame of any library, a record array, a dict of columns or a list of dicts."""
    records = isinstance(data, list) and bool(data) and isinstance(data[0], dict)
    fields = isinstance(data, np.ndarray) and data.dtype.names is not None
    return hasattr(data, "columns") or isinstance(data, dict) or records or fields


def _has_text(rows: Sequence[Any]) -> bool:
    """Whether NumPy would turn every cell into text, each as large in memory as the longest."""
    return np.asarray(rows[:100]).dtype.kind == "U"


def _uses_minus_one_for_false(array: Rows) -> bool:
    """Whether every column has both -1 and 1, and no 0. Fewer than ten rows may look so by chance."""
    return len(array) >= 10 and bool(array.all() and (array.min(0) < array.max(0)).all())


def _by_column(data: pd.DataFrame | Texts, name: str) -> RawTable:
    """A table from columns of any types. Code 0 is the blank text, which stands for a missing cell."""
    import pandas as pd

    cells, texts, numbers = np.empty(data.shape, np.uint32, order="F"), [""], [np.array([np.nan])]
    for index, (_, column) in enumerate(pd.DataFrame(data).items()):
        try:
            codes, different = column.factorize()
        except TypeError:  # Cells such as lists cannot be hashed.
            codes, different = column.map(str, na_action="ignore").factorize()
        cells[:, index] = np.where(codes < 0, 0, codes + len(texts))
        values = pd.Index(different).to_numpy()
        spelled = [*map(str, values)]
        # A float32 0.1 means 0.1, so its number is taken from its text.
        pairs = zip(values, spelled, strict=True)
        numbers.append(np.array([float(text) if _is_number(value) else np.nan for value, text in pairs]))
        texts += spelled
        limits.check(len(texts), limits.DIFFERENT_CELLS, name, "different values")
    return RawTable(name, cells, np.array(texts, object), numbers=summable(np.concatenate(numbers)))


def _is_number(value: object) -> bool:
    is_numeric = isinstance(value, int | float | np.integer | np.floating | Decimal)
    return is_numeric and not isinstance(value, bool | np.timedelta64)
