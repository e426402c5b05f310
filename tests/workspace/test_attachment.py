"""A table that travels in a link gives its receiver the same rows as its sender has."""

import io

import numpy as np
import openpyxl
import pytest

from psdd_core.files.link import read_link, write_link
from psdd_core.tables.options import TableOptions
from psdd_core.tables.reading import table_from_bytes
from psdd_core.workspace.links.attachment import table_fields, with_attached
from psdd_core.workspace.links.link import link_fields, with_link
from psdd_core.workspace.on_disk import Upload
from psdd_core.workspace.workspace import Workspace
from tests.workspace.direct import Direct, resolved

ROWS = [(["red", "grün", "blue"][n % 3], 1.125 * n, n % 2) for n in range(40)]
CSV = "colour;size;ok\r\n" + "".join(f"{a};{str(b).replace('.', ',')};{c}\r\n" for a, b, c in ROWS)
ARFF = "@relation r\n@attribute colour {red,grün,blue}\n@attribute size numeric\n@attribute ok {0,1}\n@data\n"


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["A survey"], [], ["colour", "size", "ok"], *ROWS]:
        book.active.append(row)
    book.create_sheet("Salaries")["A1"] = "confidential"
    book.save(file)
    return file.getvalue()


def array():
    np.save(file := io.BytesIO(), np.array([(n % 2, n % 3 == 0) for n in range(30)], np.int8))
    return file.getvalue()


FILES = {
    "a.csv": CSV.encode("utf-16"),
    "a.arff": (ARFF + "".join(f"{a},{b},{c}\n" for a, b, c in ROWS)).encode(),
    "a.xlsx": workbook(),
    "a.npy": array(),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("with_test_file", [False, True])
def test_the_receiver_gets_the_same_rows_and_columns(name, with_test_file):
    table = table_from_bytes(FILES[name], name)
    reading = TableOptions() if name == "a.npy" else TableOptions(cuts=(("size", (10.0, 20.0)),))
    sender = Workspace().with_formula("true").with_table(table).change(reading=reading)
    if with_test_file:
        sender = sender.change(test=Upload(table))
    attached = table_fields(table, table if with_test_file else None, reading)
    assert "confidential" not in str(attached)
    _, fields = read_link(write_link(link_fields(sender) | attached))
    receiver, notices = with_link(*with_attached(Workspace(), fields, Direct()))
    sent, received = resolved(sender), resolved(receiver)
    assert not notices and sent.formula.variables == received.formula.variables
    assert np.array_equal(sent.split.train, received.split.train)
    assert np.array_equal(sent.split.test, received.split.test)


def test_the_receiver_keeps_their_own_table_for_back():
    own = Workspace().with_formula("true").with_table(table_from_bytes(FILES["a.npy"], "own.npy"))
    fields = table_fields(table_from_bytes(FILES["a.csv"], "a.csv"), None, TableOptions())
    opened = with_link(*with_attached(own, fields | {"formula": "true"}, Direct()))[0]
    assert opened.train.name == "a.csv"
    assert with_link(opened, link_fields(own))[0].train is own.train
