"""The table that a link or a talk carries if its author asks for that, and the evidence on the table.

An attachment is a few more of the link's fields, so a link without them reveals nothing of an upload.
"""

import csv
import io
import json
import math
from collections.abc import Mapping
from dataclasses import asdict, replace

import msgspec

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.tables.body import Body
from psdd_core.tables.options import TableOptions
from psdd_core.tables.raw_table import ArffSource, RawTable, TextSource
from psdd_core.tables.reading import table_from_bytes
from psdd_core.workspace.links.link import is_workspace_field
from psdd_core.workspace.on_disk import Upload
from psdd_core.workspace.remote import RemoteCalls
from psdd_core.workspace.uploads import Uploads
from psdd_core.workspace.workspace import Workspace

TABLE, TEST = "attached", "attached-test"
"""The fields that hold the text of the table and of the test file."""
NAME = "-name"
"""The suffix that turns TABLE or TEST into the field that holds the file's name."""
READING = "attached-reading"
"""The field that holds the options for reading the tables."""
PRIVATE = "private-"
"""The prefix of a view setting that mentions the table's columns or values, such as the evidence."""
MOST_CHARACTERS = 5_000_000
"""A talk keeps its tables in the server's memory, so larger tables are not attached."""


def is_attached(name: str) -> bool:
    """Whether the field with this name belongs to the attachment."""
    return name.startswith((TABLE, PRIVATE))


def table_fields(train: RawTable, test: RawTable | None, reading: TableOptions) -> dict[str, str]:
    """The fields that carry these tables and the options for reading them."""
    tables = {TABLE: train} | ({TEST: test} if test else {})
    if all(isinstance(table.source, TextSource | ArffSource) for table in tables.values()):
        texts = {field: _file_text(table) for field, table in tables.items()}
    else:
        # A workbook may hold other sheets, notes and hidden cells. Only the table's own cells are passed on.
        bodies = {field: Body.of(_checked(table), reading) for field, table in tables.items()}
        texts = {field: _csv_text(body) for field, body in bodies.items()}
        decimal = "." if any(map(_stores_fractions, tables.values())) else reading.decimal
        header = True if all(body.has_names for body in bodies.values()) else None
        reading = replace(reading, header=header, header_rows=None, footer_rows=0, decimal=decimal)
    if sum(map(len, texts.values())) > MOST_CHARACTERS:
        raise _too_large(train)
    fields = texts | {field + NAME: table.name for field, table in tables.items()}
    usual = asdict(TableOptions())
    if changed := {name: value for name, value in asdict(reading).items() if value != usual[name]}:
        fields[READING] = json.dumps(changed, ensure_ascii=False, separators=(",", ":"))
    return fields


def with_attached(
    workspace: Workspace, fields: Mapping[str, str], workers: RemoteCalls
) -> tuple[Workspace, dict[str, str]]:
    """Read the attached table, if any. Returns the workspace and the fields to pass on to `with_link`."""
    checksums = fields.get("table", "")
    if TABLE not in fields or (checksums and workspace.uploads_matching(checksums).train):
        return workspace, dict(fields)
    reading = read_options(fields.get(READING, "{}"))
    train, test = (
        Upload(workers.run(table_from_bytes, fields[name].encode(), fields.get(name + NAME, "The table")))
        if name in fields
        else None
        for name in (TABLE, TEST)
    )
    uploads = Uploads(train, test, reading)
    if not workspace.uploads_matching(uploads.checksums).train:
        workspace = replace(workspace, earlier_uploads=(*workspace.earlier_uploads, uploads))
    # A workbook is attached as CSV, which has another checksum. So the fields with the old one are updated.
    outdated = [
        name for name in fields if is_workspace_field(name) and checksums and fields[name] == checksums
    ]
    return workspace, {**fields, "upload": "true"} | dict.fromkeys([*outdated, "table"], uploads.checksums)


def read_options(written: str) -> TableOptions:
    """Read the options from the JSON in the field READING.

    >>> read_options('{"cuts": [["age", [18, 65]]]}').cuts
    (('age', (18.0, 65.0)),)
    """
    try:
        return msgspec.json.decode(written, type=TableOptions)
    except msgspec.MsgspecError as error:
        raise PsddError(f"The options for reading the attached table are damaged. {error}.") from None


def _file_text(table: RawTable) -> str:
    assert isinstance(table.source, TextSource | ArffSource)
    return (
        table.source.before + table.source.text if isinstance(table.source, TextSource) else table.source.text
    )


def _checked(table: RawTable) -> RawTable:
    if table.cells.size > MOST_CHARACTERS:
        raise _too_large(table)
    return table


def _too_large(table: RawTable) -> TooLargeError:
    return TooLargeError(
        f"{table.name} is too large to include. The limit is {MOST_CHARACTERS // 10**6} MB of text."
    )


def _stores_fractions(table: RawTable) -> bool:
    return table.numbers is not None and bool((table.numbers % 1 > 0).any())


def _csv_text(body: Body) -> str:
    texts = body.table.texts.copy()
    if body.table.numbers is not None:
        for index, number in enumerate(body.table.numbers.tolist()):
            if math.isfinite(number):
                texts[index] = str(int(number)) if number.is_integer() else repr(number)
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    if body.has_names:
        writer.writerow(body.names)
    writer.writerows(texts[body.cells].tolist())
    return file.getvalue()
