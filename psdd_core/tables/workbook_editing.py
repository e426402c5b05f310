"""Writing new cells into an xlsx workbook.

The sheet's XML is edited in place, because saving with openpyxl would lose charts and formulas' results.
"""

import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape
from shutil import copyfileobj
from typing import IO, NamedTuple
from xml.etree import ElementTree
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from psdd_core import limits
from psdd_core.tables.body import Body
from psdd_core.tables.cells import MISSING_MARKS, cell_text, sheet_cell
from psdd_core.tables.raw_table import Cell, SheetSource
from psdd_core.tables.workbook import FORCES_RECALCULATION, cell_range, workbook_part

Changes = Mapping[int, Mapping[int, Cell]]
"""New cells, by the table's row and column from 0."""

_ROW = re.compile(rb"(?s)<(\w+:)?row\b([^>]*?)(?:/>|>(.*?)</(?:\w+:)?row>)")
_CELL = re.compile(r"(?s)<(?:\w+:)?c\b[^>]*?(?:/>|>.*?</(?:\w+:)?c>)")
_FORMULA = re.compile(r"<(?:\w+:)?f[ >/]")
_AFTER_CALCULATION_SETTINGS = re.compile(
    rb"<(?:\w+:)?(?:oleSize|customWorkbookViews|pivotCaches|smartTag\w+|webPublish\w+|fileRecoveryPr|extLst)\b"
    rb"|</(?:\w+:)?workbook>"
)
"""The elements that the schema puts after calcPr."""


class _Examples(NamedTuple):
    """The rows of a column whose cells show how a new cell should be stored."""

    by_text: dict[str, int]
    """For each value in the column, a row that holds it."""
    usual: int | None
    """A row that holds the column's most frequent value, unless the column is empty."""
    holds_text: bool
    """Whether every value is stored as text."""


def edited_workbook(body: Body, source: SheetSource, changes: Changes) -> bytes:
    """The workbook with new cells, each in the type and number format of its column."""
    columns = {column for cells in changes.values() for column in cells}
    return _edited(source, changes, {column: _examples(body, column) for column in columns})


def new_workbook(rows: Sequence[Sequence[Cell]]) -> bytes:
    import openpyxl

    limits.check(len(rows) * len(rows[0]), limits.WORKBOOK_CELLS, "The workbook", "cells")
    book = openpyxl.Workbook()
    for number in range(len(rows)):
        book.active.cell(number + 1, 1, 0)
    book.save(out := io.BytesIO())
    source = SheetSource(out.getvalue(), "xl/worksheets/sheet1.xml", 0)
    return _edited(source, {number: dict(enumerate(row)) for number, row in enumerate(rows)}, {})


def _examples(body: Body, column: int) -> _Examples:
    table, rows = body.table, body.rows_in_table
    if column >= body.header.width or table.numbers is None:
        return _Examples({}, None, False)
    codes, firsts, counts = np.unique(table.cells[rows, column], return_index=True, return_counts=True)
    filled = [i for i in np.argsort(counts) if table.texts[codes[i]].strip().casefold() not in MISSING_MARKS]
    by_text = {table.texts[codes[i]].strip(): int(rows[firsts[i]]) for i in filled}
    holds_text = bool(np.isnan(table.numbers[codes]).all() and by_text.keys() - {"True", "False"})
    return _Examples(by_text, int(rows[firsts[filled[-1]]]) if filled else None, holds_text)


def _edited(source: SheetSource, changes: Changes, examples: Mapping[int, _Examples]) -> bytes:
    old, out = ZipFile(io.BytesIO(source.workbook)), io.BytesIO()
    with old, ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as new:
        formats = _number_formats(old)
        has_formulas = False
        for path in sorted(dict.fromkeys(old.namelist()), key=workbook_part(old).__eq__):
            copyfileobj(old.open(path), unpacked := io.BytesIO())  # in half the memory of old.read(path)
            content = unpacked.getvalue()
            has_formulas |= "worksheets/" in path and (b"</f>" in content or b":f>" in content)
            with new.open(path, "w") as entry:
                if path == source.part and changes:
                    _write_sheet(entry, content, source.margin, changes, examples, formats)
                elif path == workbook_part(old) and has_formulas and changes:  # It is written last.
                    entry.write(_with_recalculation(content))
                else:
                    entry.write(content)
    return out.getvalue()


def _write_sheet(
    out: IO[bytes],
    xml: bytes,
    margin: int,
    changes: Changes,
    examples: Mapping[int, _Examples],
    formats: Mapping[str, str],
) -> None:
    from openpyxl.utils import get_column_letter

    # Rows of formatted blanks may follow the last value by the million. They are copied without a look.
    last_needed = max([*changes, *(row for column in examples.values() for row in column.by_text.values())])
    rows: dict[int, re.Match[bytes]] = {}
    number = -1
    for match in _ROW.finditer(xml):
        number = int(stated[1]) - 1 if (stated := re.search(rb' r="(\d+)"', match[2])) else number + 1
        if number > last_needed:
            break
        rows[number] = match
    parsed: dict[int, dict[int, str]] = {}

    def cells_of(row: int) -> dict[int, str]:
        if row not in parsed:
            parsed[row] = _cells_by_column((rows[row][3] or b"").decode())
        return parsed[row]

    def cell_at(column: int, row: int) -> str:
        return cells_of(row).get(column, "")

    position = rows[min(rows)].start()
    out.write(re.sub(rb"<(?:\w+:)?dimension\b[^>]*/>", b"", xml[:position]))
    for row in sorted(changes.keys() & rows.keys()):
        prefix, cells = (rows[row][1] or b"").decode(), dict(cells_of(row))
        for column, new in changes[row].items():
            at = margin + column
            if not _FORMULA.search(old := cells.get(at, "")):  # A formula stays, and is calculated again.
                attributes, content = _new_cell(new, old, examples.get(column), partial(cell_at, at), formats)
                cell = f'<c r="{get_column_letter(at + 1)}{row + 1}"{attributes}>{content}</c>'
                cells[at] = re.sub(r"<(/?)(\w+[ />])", rf"<\1{prefix}\2", cell) if prefix else cell
        attributes = re.sub(' spans="[^"]*"', "", rows[row][2].decode())
        content = "".join(cells[column] for column in sorted(cells))
        out.write(xml[position : rows[row].start()])
        out.write(f"<{prefix}row{attributes}>{content}</{prefix}row>".encode())
        position = rows[row].end()
    end = max(position, xml.rfind(b"sheetData>"))
    out.write(memoryview(xml)[position:end])
    out.write(_unmerged(xml[end:], margin, changes))


def _cells_by_column(row_xml: str) -> dict[int, str]:
    from openpyxl.utils import column_index_from_string

    cells, column = {}, -1
    for cell in _CELL.findall(row_xml):
        letters = re.match(r'[^>]* r="([A-Z]+)', cell)
        cells[column := column_index_from_string(letters[1]) - 1 if letters else column + 1] = cell
    return cells


def _new_cell(
    value: Cell,
    old: str,
    examples: _Examples | None,
    cell_in_row: Callable[[int], str],
    formats: Mapping[str, str],
) -> tuple[str, str]:
    """The attributes and the content of the XML element that replaces the cell `old`."""
    by_text, usual, holds_text = examples or _Examples({}, None, False)
    same = by_text.get(cell_text(value))
    example = "" if usual is None else cell_in_row(usual if same is None else same)
    # The cell keeps its own colours and borders, unless it would show the value in another format.
    style = _attribute(old, "s")
    if formats.get(_attribute(example, "s"), "0") not in ("0", formats.get(style)):
        style = _attribute(example, "s")
    if same is not None and not _FORMULA.search(example):
        kind, content = _attribute(example, "t"), example[example.index(">") + 1 : example.rindex("<")]
    else:
        kind, content = _stored(value, holds_text)
    return "".join(f' {key}="{text}"' for key, text in [("s", style), ("t", kind)] if text), content


def _stored(value: Cell, as_text: bool) -> tuple[str, str]:
    """The type and content of a cell. Text becomes a number only if that keeps its spelling, unlike 3.10."""
    if isinstance(value, str) and not as_text and cell_text(number := sheet_cell(value)) == value:
        value = number
    if not (text := cell_text(value)):
        return "", ""
    if text in ("False", "True") and not as_text:
        return "b", f"<v>{int(text == 'True')}</v>"
    if not (as_text or isinstance(value, str)) and math.isfinite(value):
        return "", f"<v>{text}</v>"
    printable = re.sub(r"[\0-\x08\x0b-\x1f]", "", text)
    return "inlineStr", f"<is><t>{escape(printable)}</t></is>"


def _attribute(cell_xml: str, name: str) -> str:
    return "".join(re.findall(rf'^[^>]* {name}="(\w+)"', cell_xml))


def _number_formats(archive: ZipFile) -> dict[str, str]:
    """The id of each cell style's number format, by the style's index. The format General has the id 0."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml")).findall("{*}cellXfs/{*}xf")
    return {str(index): style.get("numFmtId", "0") for index, style in enumerate(styles)}


def _with_recalculation(workbook_xml: bytes) -> bytes:
    """Ask for formulas to be calculated on opening. Otherwise Excel shows their old results."""
    if FORCES_RECALCULATION.search(workbook_xml):
        return workbook_xml
    xml = re.sub(rb' fullCalcOnLoad="\w*"', b"", workbook_xml)
    if re.search(rb"<(?:\w+:)?calcPr\b", xml):
        return re.sub(rb"(<(?:\w+:)?calcPr)\b", rb'\1 fullCalcOnLoad="1"', xml)
    prefix = b"".join(re.findall(rb"</(\w+:)workbook>", xml))
    return _AFTER_CALCULATION_SETTINGS.sub(rb'<%bcalcPr fullCalcOnLoad="1"/>\g<0>' % prefix, xml, 1)


def _unmerged(xml: bytes, margin: int, changes: Changes) -> bytes:
    """Split the merged cells that get new values, because a merged cell shows only the first of them."""

    def kept(match: re.Match[bytes]) -> bytes:
        top, left, bottom, right = cell_range(match[1].decode())
        rows = range(top, min(bottom, last_changed) + 1)
        changed = any(left <= margin + column <= right for row in rows for column in changes.get(row, ()))
        return b"" if changed else match[0]

    last_changed = max(changes)
    edited = re.sub(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"\s*/>', kept, xml)
    if edited == xml:
        return xml
    edited = re.sub(rb'(mergeCells) count="\d+"', rb"\1", edited)
    # An empty list of merged cells is invalid.
    return re.sub(rb"<(?:\w+:)?mergeCells>\s*</(?:\w+:)?mergeCells>", b"", edited)
