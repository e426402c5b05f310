"""Workbooks keep their cells' types, on the way in and on the way out."""

import io
import re
import time
import tracemalloc
from datetime import datetime
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
import xlsxwriter
from openpyxl.styles import PatternFill

import psdd_core as psdd
from psdd_core.errors import PsddError
from tests.command_line import saved
from tests.tables.test_reading import read, written
from tests.tables.test_rows import cells

pytestmark = pytest.mark.usefixtures("cli")
SHEET = "xl/worksheets/sheet1.xml"


def book(rows, merged=(), formats=None):
    sheet = (workbook := openpyxl.Workbook()).active
    for row in rows:
        sheet.append(row)
    for reference in merged:
        sheet.merge_cells(reference)
    for reference, number_format in (formats or {}).items():
        sheet[reference].number_format = number_format
    return written(workbook.save)


def rewritten(content, part, change):
    with ZipFile(io.BytesIO(content)) as old, ZipFile(out := io.BytesIO(), "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return out.getvalue()


def filled(content, train=None, **options):
    path = saved(content, "t.xlsx")
    model = psdd.learn("clt", psdd.read_data(train or path, **options))
    return psdd.query(model).fill_table(path).table


def sheet_of(table):
    return openpyxl.load_workbook(io.BytesIO(table.content)).active


def test_a_merged_cell_holds_for_all_the_cells_that_it_covers():
    rows = [["Survey"], ["region", "a", "b"], ["east", 1, 0], [None, 0, None], [None, 1, 1], ["west", 0, 1]]
    content = book([*rows, ["Collected in May"]], ["A1:C1", "A3:A5", "B4:C4", "A7:C7"])
    assert [*map(" ".join, cells(read(content)))] == ["east 1 0", "east 0 0", "east 1 1", "west 0 1"]
    assert len(sheet_of(filled(content)).merged_cells.ranges) == 4


def test_merged_cells_in_a_header_of_two_rows():
    rows = [["ID", "Pets"], [None, "Dog", "Cat"], [11, "x"], [12, None, "x"], [15, "x", "x"]]
    data = read(book(rows, ["A1:A2", "B1:C1"]))
    assert (data.formula.variables, data.rows.tolist()) == (("Dog", "Cat"), [[1, 0], [0, 1], [1, 1]])


def test_a_merged_gap_is_split_when_it_is_filled():
    rows = [["a", "b"], *[["p", "u"], ["q", "v"]] * 3, [None, "u"], [None, "v"]]
    sheet = sheet_of(filled(book(rows, ["A8:A9"])))
    assert (sheet["A8"].value, sheet["A9"].value) == ("p", "q")


def test_numbers_are_not_read_again_with_another_columns_decimal_comma():
    content = book([["x", "size"], *[[1.125, "1,5"], [2.375, "2,5"]] * 2])
    assert read(content).columns[0].values == ("1.125", "2.375")
    assert filled(content).frame().x.tolist() == [1.125, 2.375] * 2


def test_a_filled_cell_has_its_columns_type_and_format():
    day, other = datetime(2024, 5, 1), datetime(2024, 6, 1)
    rows = [
        ["k", "version", "share", "day"],
        *[["u", "3.10", 0.25, day], ["v", "3.1", 0.5, other]] * 3,
        ["u"],
    ]
    content = book(rows, formats={f"C{row}": "0%" for row in range(2, 8)})
    table = filled(content, kinds={"version": "category", "day": "category"})
    last = sheet_of(table)[8]
    assert [cell.value for cell in last] == ["u", "3.10", 0.25, day]
    assert (last[2].number_format, table.frame().version.tolist()[-2:]) == ("0%", ["3.1", "3.10"])


def test_a_bins_number_gets_its_columns_format():
    rows = [["k", "share"], *([row % 2, row / 97] for row in range(60)), [1, "NA"]]
    cell = sheet_of(filled(book(rows, formats={f"B{row}": "0.0%" for row in range(2, 62)})))["B62"]
    assert (cell.data_type, cell.number_format) == ("n", "0.0%")


def test_a_value_that_the_sheet_lacks_keeps_its_spelling():
    train = {"k": ["u", "v"] * 3, "version": ["3.10", "beta"] * 3}
    assert sheet_of(filled(book([["k", "version"], ["u"]]), train))["B2"].value == "3.10"


def by_xlsxwriter(rows):
    with xlsxwriter.Workbook(out := io.BytesIO(), {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if isinstance(cell, tuple):
                    sheet.write_formula(number, column, cell[0], None, cell[1])
                else:
                    sheet.write(number, column, cell)
    return out.getvalue()


@pytest.mark.parametrize("writer", [book, by_xlsxwriter])
def test_formulas_that_were_never_calculated_are_refused(writer):
    with pytest.raises(PsddError, match="no stored results, first in cell B2"):
        read(writer([["a", "b"], [1, "=A2*2"], [2, "=A3*2"]]))


def test_stored_results_are_read_even_if_some_are_zero():
    content = by_xlsxwriter([["a", "b"], [0, ("=A2*2", 0)], [2, ("=A3*2", 4)]])
    assert cells(read(content)) == [["0", "0"], ["2", "4"]]


@pytest.mark.parametrize("settings", [b"", b'<calcPr calcId="1"/>', b'<calcPr fullCalcOnLoad="0"/>'])
def test_a_sum_is_no_data_and_is_calculated_again_after_filling(settings):
    rows = [["k", "n"], *[["u", 1], ["v", 2]] * 3, ["v", None], [None, ("=SUM(B2:B8)", 9)]]
    content = rewritten(
        by_xlsxwriter(rows), "xl/workbook.xml", lambda xml: re.sub(b"<calcPr.*?>", settings, xml)
    )
    sheet = sheet_of(table := filled(content))
    assert [*sheet.values][-2:] == [("v", 2), (None, "=SUM(B2:B8)")]
    assert ZipFile(io.BytesIO(table.content)).read("xl/workbook.xml").count(b'fullCalcOnLoad="1"') == 1
    assert len(read(table.content).rows) == 7


def one_far_blank():
    sheet = (workbook := openpyxl.Workbook()).active
    for row in ["a", "b"], [1, 0], [0, 1], [1, None]:
        sheet.append(row)
    sheet["GR1048576"].fill = PatternFill("solid", "FFFF00")
    return written(workbook.save), 3


def formatted_columns():
    row = "".join(["<row r='{0}'>", *(f"<c r='{letter}{{0}}' s='0'/>" for letter in "ABCDEFGH"), "</row>"])
    blanks = "".join(map(row.replace("'", '"').format, range(102, 60_000))).encode()
    content = book([["a", "b"], *[[1, 0], [0, None]] * 50])
    return rewritten(content, SHEET, lambda xml: xml.replace(b"</sheetData>", blanks + b"</sheetData>")), 100


@pytest.mark.parametrize("make", [one_far_blank, formatted_columns])
def test_formatted_blanks_cost_little(make):
    content, rows = make()
    read(book([["a", "b"], [1, 0]]))  # so that imports do not count
    tracemalloc.start()
    try:
        start = time.process_time()
        data = read(content)
        seconds, (_, peak) = time.process_time() - start, tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (len(data.rows), peak < 50e6, seconds < 10) == (rows, True, True)
    assert read(filled(content).content).missing_cells == 0
