"""Excel workbooks."""

import io
import math
import re
import warnings
from collections.abc import Mapping, Sequence
from datetime import datetime, time
from html import escape
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.text import open_zip
from psdd_core.tables.cells import sheet_cell
from psdd_core.tables.table import Cell, RawTable, SheetSource, numbered_texts

_ROW = re.compile(r"(?s)<(\w+:)?row\b([^>]*?)(?:/>|>(.*?)</(?:\w+:)?row>)")
_NO_RESULT = re.compile(rb'<(?:\w+:)?c r="(\w+)"(?![^>]*t="str")[^>]*><(?:\w+:)?f\b(?:[^>]*/>|[^<]*</[^>]*>)'
                        rb"(?:<(?:\w+:)?v ?/>|<v></v>)?</")  # fmt: skip


def table_from_workbook(data: bytes, name: str) -> RawTable:
    """The fullest visible sheet."""
    import openpyxl

    archive = open_zip(data, name)
    sheets: dict[str, list[tuple[object, ...]]] = {}
    filled: dict[str, int] = {}
    cells = 0
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # Some programs state them wrongly.
                filled[sheet.title] = 0
                for row in sheet.iter_rows(values_only=True):
                    limits.check(cells := cells + (len(row) or 1), limits.WORKBOOK_CELLS, name, "cells")
                    sheets.setdefault(sheet.title, []).append(row)
                    filled[sheet.title] += len(row) - row.count(None)
        part = book[title := max(filled, key=filled.__getitem__)]._worksheet_path
        unworked = _NO_RESULT.search(archive.read(part))
    except PsddError:
        raise
    except Exception:  # A damaged workbook raises whatever the zip and XML readers happen to.
        raise PsddError(f"{name} is not a readable xlsx workbook. Save the table as xlsx or CSV.") from None
    if unworked:
        raise PsddError(
            f"{name} has formulas with no stored results, first in cell {unworked[1].decode()}. "
            "Open it in a spreadsheet program and save it again."
        )
    if not filled[title]:
        raise PsddError(f"{name} is empty.")
    rows = sheets[title]
    width = max(map(len, rows))
    limits.check(width * len(rows), limits.TABLE_CELLS, name, "cells")
    margin = next(i for i in range(width) if any(i < len(row) and row[i] is not None for row in rows))
    grid = np.full((len(rows), width), "", object)
    for number, row in enumerate(rows):
        grid[number, : len(row)] = [_text(cell) for cell in row]
    used = sum(count > 0 for count in filled.values())
    notes = (f"Read the sheet {title}, the fullest of {used}.",) * (used > 1)
    source = SheetSource(data, part, margin)
    return RawTable(name, *numbered_texts([grid[:, margin:]], name), source, notes=notes)


def edited_workbook(source: SheetSource, changes: Mapping[int, Mapping[int, Cell]]) -> bytes:
    """With new cells, by row and column from 0.

    The sheet's XML is edited in place, since saving with openpyxl loses charts and the results of formulas.
    """
    from openpyxl.utils import column_index_from_string, get_column_letter

    row = -1

    def edited_row(match: re.Match[str]) -> str:
        nonlocal row
        prefix, attributes, column = match[1] or "", match[2], 0
        row = int(stated[1]) - 1 if (stated := re.search(r' r="(\d+)"', attributes)) else row + 1
        if row not in changes:
            return match[0]
        cells = {}
        for cell in re.findall(rf"(?s)<{prefix}c\b[^>]*?(?:/>|>.*?</{prefix}c>)", match[3] or ""):
            letters = re.match(r'[^>]* r="([A-Z]+)', cell)
            cells[column := column_index_from_string(letters[1]) if letters else column + 1] = cell
        for place, new in changes[row].items():
            old = cells.get(column := source.margin + place + 1, "")
            if not re.search(rf"<{prefix}f\b", old):  # A formula stays: it would be worked out again.
                style = "".join(re.findall(r'^[^>]*( s="\d+")', old))
                cells[column] = _cell_xml(prefix, f'r="{get_column_letter(column)}{row + 1}"{style}', new)
        attributes = re.sub(' spans="[^"]*"', "", attributes)
        return f"<{prefix}row{attributes}>{''.join(cells[at] for at in sorted(cells))}</{prefix}row>"

    with ZipFile(io.BytesIO(source.workbook)) as old, ZipFile(out := io.BytesIO(), "w") as new:
        for entry in old.infolist():
            content = old.read(entry)
            if entry.filename == source.part:
                sheet = re.sub(r"<(?:\w+:)?dimension\b[^>]*/>", "", content.decode())
                content = _ROW.sub(edited_row, sheet).encode()
            new.writestr(entry.filename, content, ZIP_DEFLATED)
    return out.getvalue()


def new_workbook(rows: Sequence[Sequence[Cell]]) -> bytes:
    import openpyxl

    limits.check(len(rows) * len(rows[0]), limits.WORKBOOK_CELLS, "The workbook", "cells")
    book = openpyxl.Workbook()
    for number in range(len(rows)):
        book.active.cell(number + 1, 1, 0)
    book.save(out := io.BytesIO())
    source = SheetSource(out.getvalue(), "xl/worksheets/sheet1.xml", 0)
    return edited_workbook(source, {number: dict(enumerate(row)) for number, row in enumerate(rows)})


def _cell_xml(prefix: str, attributes: str, cell: Cell) -> str:
    if isinstance(cell := sheet_cell(cell), float) and math.isnan(cell):
        xml = f"<c {attributes}></c>"
    elif cell in ("False", "True"):
        xml = f'<c {attributes} t="b"><v>{int(cell == "True")}</v></c>'
    elif not isinstance(cell, str) and math.isfinite(cell):
        xml = f"<c {attributes}><v>{cell}</v></c>"
    else:
        text = escape(re.sub(r"[\0-\x08\x0b-\x1f]", "", str(cell)))
        xml = f'<c {attributes} t="inlineStr"><is><t>{text}</t></is></c>'
    return re.sub("</?", rf"\g<0>{prefix}", xml) if prefix else xml


def _text(cell: object) -> str:
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return "" if cell is None else str(cell)
