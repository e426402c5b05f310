"""Excel workbooks, turned into CSV so that one reader serves both."""

import csv
import io
import warnings

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.text import open_zip


def sheet_text(data: bytes, name: str) -> tuple[str, list[str]]:
    """The fullest visible sheet, and a note if there are others."""
    import openpyxl

    open_zip(data, name)
    sheets: dict[str, list[tuple[object, ...]]] = {}
    filled: dict[str, int] = {}
    cells = 0
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # Some programs state them wrongly.
                for row in sheet.iter_rows(values_only=True):
                    limits.check(cells := cells + (len(row) or 1), limits.WORKBOOK_CELLS, name, "cells")
                    sheets.setdefault(sheet.title, []).append(row)
                    filled[sheet.title] = filled.get(sheet.title, 0) + len(row) - row.count(None)
    except PsddError:
        raise
    except Exception:  # A damaged workbook raises whatever the zip and XML readers happen to.
        raise PsddError(f"{name} is not a readable xlsx workbook. Save the table as xlsx or CSV.") from None
    if not any(filled.values()):
        raise PsddError(f"{name} is empty.")
    rows = sheets[title := max(filled, key=filled.__getitem__)]
    width = max(map(len, rows))
    limits.check(width * len(rows), limits.TABLE_CELLS, name, "cells")
    margin = next(i for i in range(width) if any(i < len(row) and row[i] is not None for row in rows))
    out = io.StringIO()
    writer = csv.writer(out, delimiter="\t", lineterminator="\n")
    writer.writerows([*row, *[None] * (width - len(row))][margin:] for row in rows)
    return out.getvalue(), [f"Read the sheet {title}, the fullest of {len(filled)}."] * (len(filled) > 1)
