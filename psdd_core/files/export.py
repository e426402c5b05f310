"""Tables written as CSV that no spreadsheet will run."""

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
    r"""Numbers stay numbers.

    >>> csv_text(["=1+1", "b"], [[-2.5, "x, y"]])
    '\'=1+1,b\n-2.5,"x, y"\n'
    """
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([*map(defused, row)] for row in (header, *rows))
    return out.getvalue()


def rows_csv(variables: Sequence[str], rows: Rows) -> str:
    r"""Binary rows, with ? for a missing cell.

    >>> rows_csv("AB", np.array([[1, 0], [-1, 1]], np.int8))
    'A,B\n1,0\n?,1\n'
    """
    characters = np.full((len(rows), 2 * len(variables)), ord(","), np.uint8)
    characters[:, ::2] = np.frombuffer(b"01?", np.uint8)[rows]
    characters[:, -1] = ord("\n")
    return csv_text(variables, []) + characters.tobytes().decode()


def defused(cell: object) -> object:
    runs = isinstance(cell, str) and cell.lstrip(" ").startswith(RUNNABLE) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell


def encoded(text: str, encoding: str = "utf-8") -> bytes:
    """Excel takes UTF-8 for what it is only after a byte-order mark."""
    return text.encode("utf-8-sig" if encoding == "utf-8" and not text.isascii() else encoding)
