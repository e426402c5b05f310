"""Where the table lies in a text: its separator, its header, and the lines of title above it."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.files.cells import LETTERS, OTHER, WORDS, tidy, value


class Line(NamedTuple):
    number: int
    """Of the line where the row ends."""
    cells: list[str]


class Layout(NamedTuple):
    separator: str
    titles: int
    """How many rows before the table are neither data nor names."""
    names: list[str] | None
    """Blank where a column has none."""
    skip: int
    """How many lines come before the data."""
    width: int


def split_lines(lines: Iterable[str], separator: str, name: str, offset: int = 0) -> Iterator[Line]:
    """The rows, less blank lines."""
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from (Line(offset + reader.line_num, row) for row in reader if len(row) > 1 or is_filled(row))
    except csv.Error:
        raise PsddError(
            f"{name}, line {offset + reader.line_num}: a cell is too long, or a quote is never closed."
        ) from None


def is_filled(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def find_layout(top: list[str], name: str) -> Layout:
    r"""Judge a table by its first lines.

    >>> find_layout(["Survey", "A;B", "1;0"], "survey.csv")
    Layout(separator=';', titles=1, names=['A', 'B'], skip=2, width=2)
    """
    separator = _separator(top, name)
    rows = [
        Line(n, [c.strip() for c in cells])
        for n, cells in split_lines(top, separator, name)
        if is_filled(cells)
    ]
    if not rows:
        raise PsddError(f"{name} is empty.")
    width = _usual_width(rows)
    limits.check(width, limits.VARIABLES, name, "columns")
    for place, (number, cells) in enumerate(rows[:30]):
        below = [row.cells for row in rows[place + 1 :] if len(row.cells) == width]
        if _counts_columns(cells, below):
            return Layout(
                separator, place + 1, [""] * len(cells) if not cells[0] else None, number, len(cells)
            )
        if _is_data(cells, below, width):
            # Names that do not fit must not pass for a title: the columns would be matched by place.
            for title in rows[:place]:
                if len(_trimmed(title.cells)) > 1 and not title.cells[0].startswith("#"):
                    raise PsddError(
                        f"{name}, line {title.number}: this looks like a header of "
                        f"{len(_trimmed(title.cells))} names, but the rows below have {width} cells."
                    )
            return Layout(separator, place, None, rows[place - 1].number if place else 0, len(cells))
        if (names := _header(cells, below, width)) is not None:
            return Layout(separator, place, names, number, len(names))
    return Layout(separator, 0, _trimmed(rows[0].cells), rows[0].number, len(_trimmed(rows[0].cells)))


def _separator(top: list[str], name: str) -> str:
    """Of those that split most lines alike, the one that leaves the most truth values."""
    shares: dict[str, float] = {}
    for separator in "\t;,| ":
        try:
            rows = [row for row in split_lines(top, separator, name) if not row.cells[0].startswith("#")]
        except PsddError:  # With the wrong separator, a wide row is one overlong cell.
            continue
        rows = rows[len(rows) // 2 :][-10:]
        if 2 * sum(len(row.cells) > 1 for row in rows) > len(rows) and not (shares and separator == " "):
            cells = [cell for row in rows for cell in row.cells[:50]]
            shares[separator] = sum(value(cell) != OTHER for cell in cells) / len(cells)
    return max(shares, key=shares.__getitem__, default=",")


def _usual_width(rows: list[Line]) -> int:
    binary = [row for row in rows if any(value(cell) in (0, 1) for cell in row.cells[:50])]
    widths = [len(row.cells) for row in binary or reversed(rows) if not row.cells[0].startswith("# ")]
    return Counter(widths or [1]).most_common(1)[0][0]


def _counts_columns(cells: list[str], below: list[list[str]]) -> bool:
    """Whether the row is the 0, 1, 2… that pandas writes over columns without names."""
    numbers = cells if cells[0] else cells[1:]
    counts = any(numbers == [str(i) for i in range(start, start + len(numbers))] for start in (0, 1))
    return counts and ("2" in numbers or (not cells[0] and _has_row_names(below)))


def _is_data(cells: list[str], below: list[list[str]], width: int) -> bool:
    tidied = [tidy(cell).lower() for cell in cells]
    if len(cells) == width and not cells[0].startswith("# "):
        # A column may be named No, but hardly over a column that says no.
        under = [{"0", "1", *(tidy(row[i]) for row in below[:5])} for i in range(min(width, 50))]
        if any(cell in near and WORDS.get(cell) in (0, 1) for cell, near in zip(tidied, under, strict=False)):
            return True
    lettered = any(cell.lower() in LETTERS for row in below[:5] for cell in row)
    return all(cell in WORDS or (lettered and cell in LETTERS) for cell in tidied)


def _header(cells: list[str], below: list[list[str]], width: int) -> list[str] | None:
    """The names, if the row has one for each column."""
    names = _trimmed(cells)
    if names[0].startswith("# ") or (names[0] == "#" and len(names) > width):  # NumPy's header, or a comment
        names = [names[0][2:], *names[1:]] if names[0] != "#" else names[1:]
        if below and not _is_data(below[0], below[1:], width):
            return None
    if len(cells) == width - 1 and _has_row_names(below) and _is_data(below[0][1:], [], width - 1):
        return ["", *names]  # R gives its column of row names no name
    return names if max(map(len, map(_trimmed, below)), default=0) <= len(names) <= width else None


def _has_row_names(rows: list[list[str]]) -> bool:
    first = [row[0] for row in rows]
    return len(set(first)) == len(first) and any(value(cell) == OTHER for cell in islice(first, 5))


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((place for place, cell in enumerate(cells, 1) if cell), default=0)]
