"""Writing CSV that spreadsheets read correctly, and in which no cell can run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

import numpy as np

from psdd_core.rows import Rows

RUNNABLE = ("=", "+", "-", "@", "\t", "\r")
"""Spreadsheets run a cell that starts with one of these, unless an apostrophe comes first."""
_NUMBER = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?")


def csv_text(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    r"""The rows as CSV. Text that a spreadsheet would run gets an apostrophe, but a number does not.

    >>> csv_text(["=1+1", "b"], [[-2.5, "x, y"]])
    '\'=1+1,b\n-2.5,"x, y"\n'
    """
    return for_excel("".join(",".join(map(csv_cell, row)) + "\n" for row in (header, *rows)))


def rows_csv(variables: Sequence[str], rows: Rows) -> str:
    r"""Binary rows as CSV, with ? for a missing cell.

    >>> rows_csv("AB", np.array([[1, 0], [-1, 1]], np.int8))
    'A,B\n1,0\n?,1\n'
    """
    characters = np.full((len(rows), 2 * len(variables)), ord(","), np.uint8)
    characters[:, ::2] = np.frombuffer(b"01?", np.uint8)[rows]
    characters[:, -1] = ord("\n")
    return csv_text(variables, []) + characters.tobytes().decode()


def defused(cell: object) -> object:
    """The cell, with an apostrophe before it if a spreadsheet would run it as a formula."""
    runs = isinstance(cell, str) and cell.lstrip(" ").startswith(RUNNABLE) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell


def csv_cell(cell: object) -> str:
    """The cell as a CSV field: `defused`, and in quotes if it needs them."""
    # The second field is there because the writer puts quotes around an empty field that stands alone.
    csv.writer(out := io.StringIO()).writerow([defused(cell), ""])
    return out.getvalue().removesuffix(",\r\n")


def for_excel(text: str) -> str:
    """The text with a byte-order mark unless it is ASCII, because Excel needs one to recognise UTF-8."""
    return text if text.isascii() else "\ufeff" + text.removeprefix("\ufeff")
