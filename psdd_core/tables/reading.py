"""The one reader of tables: text, xlsx, NumPy arrays and data frames."""

from __future__ import annotations

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.text import Location, read_bytes
from psdd_core.rows import MISSING, Rows
from psdd_core.tables.delimited import table_from_text
from psdd_core.tables.table import BITS, Codes, RawTable, Texts
from psdd_core.tables.workbook import table_from_workbook

if TYPE_CHECKING:
    import pandas as pd


def read_table(path: Location) -> RawTable:
    return table_from_bytes(read_bytes(path), Path(path).name)


def table_from_bytes(data: bytes, name: str = "The table") -> RawTable:
    r"""The format is told from the content. Raises PsddError.

    >>> table_from_bytes(b"Rain;Wet\r\nyes;1,0\r\n").row(1)
    ['yes', '1,0']
    """
    limits.check(len(data), limits.FILE_BYTES, name, "bytes")
    if data.startswith(b"PK\3\4"):
        return table_from_workbook(data, name)
    if data.startswith(b"\x93NUMPY"):
        try:
            array = np.load(io.BytesIO(data), allow_pickle=False)
        except Exception:  # A damaged header raises whatever Python's own parser does.
            raise PsddError(f"{name} is not a readable NumPy array of numbers.") from None
        return table_from_array(array, name=name)
    if data.startswith((b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"PAR1")):
        raise PsddError(f"{name} is an old Excel file, or is compressed. Save the table as CSV or xlsx.")
    return table_from_text(data, name)


def table_from_array(data: Any, name: str = "The table", variables: Sequence[str] = ()) -> RawTable:
    """From a data frame, an array or a list of rows. NaN, None and masked cells are missing.

    So is -1 in `Rows`, unless each column has -1 and 1 and no 0, as where -1 stands for false.
    `Rows` with a column for each of the `variables` are over those.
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
        return RawTable(name, *_by_column(array, name))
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
    return RawTable(name, *_by_column(frame, name), frame, names=names)


def _check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2 or not all(shape):
        raise PsddError(f"{name} needs rows and columns, but its shape is {shape}.")
    limits.check(shape[0] * shape[1], limits.TABLE_CELLS, name, "cells")


def _as_bits(array: NDArray[Any]) -> Codes | None:
    """The places in BITS, if the array holds nothing else."""
    if array.dtype.kind not in "biuf":
        return None
    missing = array == MISSING if array.dtype == np.int8 and not _signs(array) else np.isnan(array)
    return (array == 1) + missing * np.uint8(2) if (missing | (array == 0) | (array == 1)).all() else None


def _has_names(data: Any) -> bool:
    """A frame of any library, a record array, a dictionary of columns or a list of records."""
    records = isinstance(data, list) and bool(data) and isinstance(data[0], dict)
    fields = isinstance(data, np.ndarray) and data.dtype.names is not None
    return hasattr(data, "columns") or isinstance(data, dict) or records or fields


def _has_text(rows: Sequence[Any]) -> bool:
    """NumPy would then spell every cell as text, in as much memory as the longest takes."""
    return np.asarray(rows[:100]).dtype.kind == "U"


def _signs(array: Rows) -> bool:
    """A few rows that show no 0 may do so by chance."""
    return len(array) >= 10 and bool(array.all() and (array.min(0) < array.max(0)).all())


def _by_column(data: pd.DataFrame | Texts, name: str) -> tuple[Codes, Texts]:
    import pandas as pd

    cells, texts = np.empty(data.shape, np.uint32, order="F"), [""]
    for place, (_, column) in enumerate(pd.DataFrame(data).items()):
        try:
            codes, different = column.factorize()
        except TypeError:  # cells such as lists
            codes, different = column.map(str, na_action="ignore").factorize()
        cells[:, place] = np.where(codes < 0, 0, codes + len(texts))
        texts += map(str, pd.Index(different).to_numpy())
        limits.check(len(texts), limits.DIFFERENT_CELLS, name, "different values")
    return cells, np.array(texts, object)
