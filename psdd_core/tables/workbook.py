"""Reading the table in an xlsx workbook."""

import io
import re
import warnings
from dataclasses import replace
from datetime import datetime, time
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.text import open_zip
from psdd_core.tables.raw_table import CellRange, RawTable, SheetSource, table_of_values

FORCES_RECALCULATION = re.compile(rb'fullCalcOnLoad="(?:1|true)"')

_BLANK = rb'<(?:\w+:)?c r="[^>]*+(?:(?<=/)>|></(?:\w+:)?c>)'
_BLANKS = re.compile(
    rb'<(?:\w+:)?row r="[^>]*+(?:(?<=/)>|>(?:%b)*+</(?:\w+:)?row>)|(?:%b)++' % (_BLANK, _BLANK)
)
"""Rows and cells that have a format but no value."""
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(
    rb'<(?:\w+:)?c r="(?P<column>[A-Z]+)(?P<row>\d+)"(?P<attributes>[^>]*)>\s*'
    rb"<(?:\w+:)?f\b[^>]*?(?:/>|>(?P<formula>[^<]*)</[^>]*>)\s*(?:<(?:\w+:)?v>(?P<result>[^<]+))?"
)
_SUMMARY = (
    rb"(?:SUM|AVERAGE|MEDIAN|COUNT\w*|MIN|MAX|SUBTOTAL)\((?:\d+,)?(?:\$?%b\$?\d+:\$?%b\$?\d+|\w*\[[^@\]]+\])"
)
"""A formula over a range of its own column, or over a named column. Each %b takes the column's letters."""


class _Sheet(NamedTuple):
    title: str
    part: str
    rows: dict[int, tuple[object, ...]]
    """The rows that hold a value, by their number from 0."""

    @property
    def filled_cells(self) -> int:
        return sum(len(row) - row.count(None) for row in self.rows.values())

    def has_value(self, row: int, column: int) -> bool:
        values = self.rows.get(row, ())
        return column < len(values) and values[column] is not None


def table_from_workbook(data: bytes, name: str) -> RawTable:
    """The table in the visible sheet that has the most filled cells."""
    archive = open_zip(data, name)
    try:
        archive = _without_blanks(archive)
        sheets = _visible_sheets(archive, name)
        sheet = max(sheets, key=lambda sheet: sheet.filled_cells)
        xml = archive.read(sheet.part)
        merged = [cell_range(match.decode()) for match in _MERGED.findall(xml)]
        recalculates = FORCES_RECALCULATION.search(archive.read(workbook_part(archive))) is not None
    except PsddError:
        raise
    except Exception:  # A damaged workbook raises whatever the zip and XML readers happen to raise.
        raise PsddError(f"{name} is not a readable xlsx workbook. Save the table as xlsx or CSV.") from None
    formulas = [*_FORMULA.finditer(xml)] if re.search(rb"[<:]f[ >/]", xml) else []
    summary_rows = _summary_rows(formulas, sheet)
    _check_results([f for f in formulas if int(f["row"]) - 1 not in summary_rows], recalculates, name)
    if not sheet.rows:
        raise PsddError(f"{name} is empty.")

    merged = [cells for cells in merged if sheet.has_value(cells.top, cells.left)]
    height = 1 + max([*sheet.rows, *summary_rows])
    width = max(map(len, sheet.rows.values()))
    limits.check(height * width, limits.WORKBOOK_CELLS, _name_with_extent(name, height, width), "cells")
    grid = np.full((height, width), None, object)
    for number, row in sheet.rows.items():
        grid[number, : len(row)] = [*map(_without_midnight, row)]
    margin = int(np.not_equal(grid, np.array(None)).any(axis=0).argmax())
    merged = [cells._replace(left=cells.left - margin, right=cells.right - margin) for cells in merged]
    used = sum(bool(sheet.rows) for sheet in sheets)
    return replace(
        table_of_values(grid[:, margin:], name),
        source=SheetSource(data, sheet.part, margin, tuple(merged), summary_rows),
        notes=(f"Read the sheet {sheet.title}, the fullest of {used}.",) if used > 1 else (),
    )


def workbook_part(archive: ZipFile) -> str:
    """The path of the archive's entry that lists the sheets and says when to recalculate."""
    return next(path for path in archive.namelist() if re.search(r"(?:^|/)workbook\w*\.xml$", path))


def cell_range(reference: str) -> CellRange:
    """The cells that a spreadsheet's reference names.

    >>> cell_range("A2:B4")
    CellRange(top=1, left=0, bottom=3, right=1)
    """
    from openpyxl.utils import range_boundaries

    left, top, right, bottom = (bound - 1 for bound in range_boundaries(reference))
    return CellRange(top, left, bottom, right)


def _without_blanks(archive: ZipFile) -> ZipFile:
    """A copy in memory without the formatted blanks, of which a sheet may have millions.

    openpyxl would parse each of them, and count them in the sheet's size.
    """
    with ZipFile(buffer := io.BytesIO(), "w") as copy:
        for path in dict.fromkeys(archive.namelist()):
            with archive.open(path) as old, copy.open(path, "w") as new:
                while chunk := old.read(2**22):  # A blank that is cut in two stays, which does no harm.
                    new.write(_BLANKS.sub(b"", chunk) if "worksheets/" in path else chunk)
    return ZipFile(buffer)


def _visible_sheets(archive: ZipFile, name: str) -> list[_Sheet]:
    import openpyxl

    sheets, cells = [], 0
    with warnings.catch_warnings(action="ignore"):  # They are about styles, which do not matter here.
        book: Any = openpyxl.load_workbook(archive.fp, read_only=True, data_only=True)
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # Some programs state a wrong size.
            rows = {}
            for number, row in enumerate(sheet.iter_rows(values_only=True)):
                limits.check(cells := cells + (len(row) or 1), limits.WORKBOOK_CELLS, name, "cells")
                if row.count(None) < len(row):
                    rows[number] = _without_trailing_blanks(row)
            sheets.append(_Sheet(sheet.title, sheet._worksheet_path, rows))
    return sheets


def _without_trailing_blanks(row: tuple[object, ...]) -> tuple[object, ...]:
    end = len(row)
    while row[end - 1] is None:
        end -= 1
    return row[:end]


def _summary_rows(formulas: list[re.Match[bytes]], sheet: _Sheet) -> tuple[int, ...]:
    """The rows at the sheet's end in which a formula, such as SUM or AVERAGE, aggregates its own column."""
    last_rows = sorted(sheet.rows)[-20:]
    summaries = {
        int(formula["row"]) - 1
        for formula in formulas
        if last_rows
        and int(formula["row"]) > last_rows[0]
        and re.search(_SUMMARY % (formula["column"], formula["column"]), formula["formula"] or b"")
    }
    # If every row has such a formula, as for a running total, the rows are data.
    return tuple(sorted(summaries)) if len(summaries) <= min(5, len(last_rows) / 2) else ()


def _check_results(formulas: list[re.Match[bytes]], recalculates: bool, name: str) -> None:
    """Refuse formulas that no spreadsheet program has calculated yet.

    openpyxl stores no result for a formula. XlsxWriter stores 0 for each, and asks for a recalculation.
    """
    lacking = [f for f in formulas if f["result"] is None and b't="str"' not in f["attributes"]]
    if recalculates and all(f["result"] in (None, b"0") for f in formulas):
        lacking = [f for f in formulas if f["result"] or b't="str"' not in f["attributes"]]
    if lacking:
        cell = (lacking[0]["column"] + lacking[0]["row"]).decode()
        raise PsddError(
            f"{name} has formulas with no stored results, first in cell {cell}. "
            "Open it in a spreadsheet program and save it again."
        )


def _name_with_extent(name: str, height: int, width: int) -> str:
    from openpyxl.utils import get_column_letter

    return f"{name}, whose values reach to cell {get_column_letter(width)}{height},"


def _without_midnight(value: object) -> object:
    return value.date() if isinstance(value, datetime) and value.time() == time() else value
