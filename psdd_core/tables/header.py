"""Whether a table starts with a header, and where. In doubt a row is data, so that none is lost.

Each cell of a candidate row votes: for a header if it is unlike the cells below it, and for data if it is
like them. The rows above the header are titles, and `extra_rows` finds further header rows below it.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from psdd_core.errors import PsddError
from psdd_core.logic.columns.spellings import TICKS, TRUTH_WORDS, folded
from psdd_core.tables.cells import MISSING_MARKS, OPPOSITES, is_date, read_number
from psdd_core.tables.extra_rows import (
    JUDGED_COLUMNS,
    cached_folded,
    digits_alike,
    extra_header_rows,
    labels_groups,
    names_from_two_rows,
)
from psdd_core.tables.raw_table import RawTable

COUNTS_NAME = re.compile(r"(?i)_?(counts?|freq)[._]?")
"""The names that R, pandas and textbooks give a column of counts."""
ROW_LABEL = re.compile(
    r"(?i:|unnamed: ?[\d.]+|(.*[ _.])?id|index|idx|row|row.?names?|#|no\.?|nr\.?|\.\.\.1)|.*[a-z](Id|ID)"
)
"""The names of columns that only tell the rows apart, such as id."""

_NAMES_PEOPLE = re.compile("(?i).*name|student|person|respondent|voter|judge")
_MOST_TITLES = 30


class Header(NamedTuple):
    names: list[str] | None
    """The columns' names, with "" for a column that has none. None if the table names no column."""
    row: int | None
    """The header's first row, if there is one. A header such as pandas' 0, 1, 2 has a row but no names."""
    first: int
    """The row where the data starts."""
    width: int
    titles: int = 0
    """How many rows above the header were skipped, not counting blank ones."""
    extra: int = 0
    """How many rows the header has below its first."""
    doubtful: bool = False
    """Whether the row was taken for a header only because nothing shows that it is data."""


class TopRow(NamedTuple):
    """One of a table's first rows that are not blank."""

    number: int
    cells: list[str]
    """The cells without padding, and without the blank ones at the end."""
    length: int
    """The number of cells, including the blank ones at the end."""


class _Votes(NamedTuple):
    header: int
    data: int


def find_header(
    table: RawTable, top: list[TopRow], stated: bool | None, rows: int | None, expected: Sequence[str]
) -> Header:
    """Find the header among a table's first rows.

    `stated` is whether the user says that there is a header, and `rows` how many rows it has. Each is guessed
    if it is None. `expected` are names that a header would have, such as a formula's variables.
    """
    width = _usual_length([row for row in top if not _is_comment(row.cells)] or top)
    start = _count_titles(top, width, several_header_rows=(rows or 0) > 1)
    number, cells, length = top[start]
    rest = [row for row in top[start + 1 :] if not _is_comment(row.cells)]
    below = [row.cells for row in rest]
    names = _names(top[start], below, width)
    if stated is None and _lists_items([cells, *below]):
        raise PsddError(
            f"{table.name} seems to list items, a different number in each row. Give each item a column "
            "of its own, with 1 where a row has it. If these are columns, say whether there is a header."
        )
    if not (_is_header(names, below, expected) if stated is None else stated):
        # A header of the wrong length must not pass for a title: the columns would be matched by position.
        for title in top[:start]:
            if stated is None and len(title.cells) > 1 and not _is_comment(title.cells):
                raise PsddError(
                    f"{table.location(title.number)}: this looks like a header of "
                    f"{len(title.cells)} names, but the rows below have {width} cells."
                )
        return Header(None, None, number, length, start)

    extra = extra_header_rows(names, below) if rows is None else rows - 1
    if extra and extra >= len(below):
        raise PsddError(f"{table.name} has no rows below a header of {extra + 1} rows.")
    if rows is None and extra and _recurs(table, rest[0], rest[extra].number):
        extra = 0
    only_numbered = _counts_up(names[1:] if not names[0] else names) and "".join(names)[0] in "01"
    is_certain = stated or extra or not below or only_numbered or _are_expected(names, expected)
    doubtful = not (is_certain or _votes(names, below).header or _numbers_are_names(names, below))
    if extra:
        names = names_from_two_rows(names, below[0], expected)
    width = max(len(names), min(length, width))
    first = (rest[extra - 1].number if extra else number) + 1
    found = Header(names + [""] * (width - len(names)), number, first, width, start, extra, doubtful)
    if only_numbered and stated is None:  # A blank first name still shows that the first column labels rows.
        return found._replace(names=None if names[0] else [""] * width)
    return found


def _usual_length(rows: list[TopRow]) -> int:
    """The most common length. In a very short table, the first two rows decide if they agree."""
    length = Counter(row.length for row in reversed(rows[1:] or rows)).most_common(1)[0][0]
    if len(rows) > 2 and rows[0].length == rows[1].length and sum(row.length == length for row in rows) <= 2:
        return rows[0].length
    return length


def _recurs(table: RawTable, row: TopRow, start: int) -> bool:
    """Whether each of the row's texts recurs in its column from the row `start` on, and so is data.

    Only the first 100 rows are used to find the header, so this check is only for a longer table.
    """
    filled = [(column, cell) for column, cell in enumerate(row.cells[:JUDGED_COLUMNS]) if cell]
    recurs = all((table.texts == cell)[table.cells[start:, column]].any() for column, cell in filled)
    return recurs and len(table.cells) > 100


def _column_under(rows: list[list[str]], column: int) -> list[str]:
    return [cached_folded(row[column]) if column < len(row) else "" for row in rows]


def _is_comment(cells: list[str]) -> bool:
    return (cells[0].startswith(("# ", "```")) and not cells[0].startswith("# of ")) or cells[0] == "#"


def _count_titles(top: list[TopRow], width: int, several_header_rows: bool) -> int:
    """How many of the first rows are titles or comments."""
    used = max((len(row.cells) for row in top if row.length == width), default=width)
    for index, (_, cells, length) in enumerate(top[:_MOST_TITLES]):
        if not (below := [row.cells for row in top[index + 1 :]]):
            return index if length == width else 0
        if several_header_rows and len(cells) > 1 and length == width:
            return index
        if sum(map(bool, cells)) > 1 and len(below) > 1 and labels_groups(cells, below[0], below[1:]):
            return index
        if _is_title(cells, below, used):
            continue
        fits = length == width or used <= len(_names(top[index], below, width)) <= width
        # A row of data with too few or too many cells is refused later, and must not pass for a title.
        if fits or (len(cells) > 1 and not _is_comment(cells) and not _is_header(cells, below, ())):
            return index
    return 0


def _is_title(cells: list[str], below: list[list[str]], used: int) -> bool:
    """Whether a comment or a row with blanks is unlike the data, or stands above a header.

    `used` is the number of columns that hold anything.
    """
    comment, alone = _is_comment(cells), sum(map(bool, cells)) == 1
    if not comment and len(cells) >= used and all(cells[1:]):
        return False
    own = _votes(cells, below)
    if len(cells) == 1 and used > 1 and own.header and not own.data:
        return True
    full_rows = (i for i, row in enumerate(below[:_MOST_TITLES]) if len(row) >= used - 1 and all(row[1:]))
    if (full := next(full_rows, None)) is None:
        return False
    next_full = _votes(below[full], below[full + 1 :])
    if comment or (alone and not own.data):
        return next_full.header > next_full.data or not next_full.data
    return next_full.header > 2 * (next_full.data + own.data) + 1


def _names(row: TopRow, below: list[list[str]], width: int) -> list[str]:
    """The names that the row would give the columns if it were the header."""
    cells = row.cells
    if cells[0] == "#" and len(cells) > width:  # NumPy writes its header as a comment.
        return cells[1:]
    if _is_comment(cells) and cells[0].startswith("# "):
        return [cells[0][2:], *cells[1:]]
    labels = [other[0] for other in below]
    short = len(cells) == row.length == width - 1 and any(len(other) == width for other in below)
    if short and len(set(labels)) == len(labels) and not set(map(folded, labels)) <= TRUTH_WORDS.keys():
        return ["", *cells]  # R writes no name for its column of row names.
    return cells


def _is_header(cells: list[str], below: list[list[str]], expected: Sequence[str]) -> bool:
    if _are_expected(cells, expected) or (below and _numbers_are_names(cells, below)):
        return True
    votes = _votes(cells, below)
    words = sum(cached_folded(cell) not in MISSING_MARKS for cell in cells)
    return votes.header > votes.data or (not votes.data and words >= min(2, max(map(len, [cells, *below]))))


def _are_expected(cells: list[str], expected: Sequence[str]) -> bool:
    return bool(expected) and set(map(folded, expected[:JUDGED_COLUMNS])) <= set(map(folded, cells))


def _numbers_are_names(cells: list[str], below: list[list[str]]) -> bool:
    """Whether numbers that count up are names: years, numbered questions, or pandas' 0, 1, 2."""
    cells = cells[:JUDGED_COLUMNS]
    numbers = [cell for cell in cells if cell.isdecimal()]
    if cells[0] == "" and cells[1:] == numbers == [*map(str, range(len(numbers)))]:
        return all(row[0] for row in below) and len({row[0] for row in below}) == len(below)
    if len(numbers) < 2 or not _counts_up(numbers):
        return False
    first = cells.index(numbers[0])
    under = {cached_folded(cell) for row in below for cell in row[first:JUDGED_COLUMNS]} - MISSING_MARKS
    unseen = under.isdisjoint(numbers[2:] or numbers)
    if len(numbers) > 2 and not cells[0].isdecimal():
        return unseen or bool(ROW_LABEL.fullmatch(cells[0]) or _NAMES_PEOPLE.fullmatch(cells[0]))
    from_pandas = numbers == cells and numbers[0] == "0" and not all(map(str.isdecimal, under))
    return unseen and (under <= TRUTH_WORDS.keys() or from_pandas or _is_year(numbers[0]))


def _votes(cells: list[str], below: list[list[str]]) -> _Votes:
    """The evidence that the cells are names, and the evidence that they are data."""

    def votes(rows: list[list[str]]) -> list[int]:
        judged = enumerate(cells[:JUDGED_COLUMNS])
        return [_vote(cached_folded(cell), _column_under(rows, column)) for column, cell in judged]

    # A file that was joined from several repeats its header, and those repeats do not make the header data.
    if max(cast := votes([row for row in below if row != cells])) < 2 and cells in below:
        cast = votes(below)
    return _Votes(sum(vote for vote in cast if vote > 0), cast.count(-1))


def _vote(cell: str, under: list[str]) -> int:
    """2 if the cell is clearly a name, 1 if it probably is, -1 if it is a value, and 0 if nothing tells."""
    if set(under) == {"", cell} and _style(cell) == "text" and cell not in TICKS:
        return 0  # Some forms write a box's name for a tick, so the cell may be a name or a value.
    under = [other for other in under if other not in MISSING_MARKS]
    styles = Counter(map(_style, set(under)))
    if cell in MISSING_MARKS:
        return 0
    if not under:
        return 0 if _style(cell) in ("text", "t", "y") else -1
    if cell in under:
        return -1
    if _is_year(cell) and all(_style(other) != "number" or abs(read_number(other)) < 200 for other in under):
        return 1
    if (usual := max(styles, key=lambda style: (styles[style], style == "text", style))) != "text":
        if _style(cell) == usual:
            return -1
        return 2 if len(under) >= 5 and len(styles) == 1 else 1
    if _style(cell) in styles.keys() - {"text"} or digits_alike(cell, under):
        return -1
    return 1 if len(under) >= 20 and len(under) > 4 * len(set(under)) else 0


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal() and 1800 < int(cell) < 2200


@lru_cache(4096)
def _style(cell: str) -> str:
    """The cell's kind: "number", "date" or "text". Truth words go by pair: yes and no give "yes"."""
    if not math.isnan(read_number(cell)):
        return "number"
    if cell in TRUTH_WORDS:
        return next((true for true, false in OPPOSITES.items() if cell in (true, false)), "truth")
    return "date" if is_date(cell) else "text"


def _counts_up(cells: list[str]) -> bool:
    first = int(cells[0]) if cells and cells[0].isdecimal() and len(cells[0]) < 19 else None
    return first is not None and cells == [str(first + i) for i in range(len(cells))]


def _lists_items(rows: list[list[str]]) -> bool:
    """Whether the rows are like shopping baskets: lists of different words, which keep to no column."""
    if len(set(map(len, rows))) < 2 or not all(all(row) and len(set(row)) == len(row) for row in rows):
        return False
    columns_of_item = Counter(item for item, _ in {(item, i) for row in rows for i, item in enumerate(row)})
    below = {item for row in rows[1:] for item in row}
    in_several = sum(count > 1 for count in columns_of_item.values())
    words = all(_style(cached_folded(item)) == "text" for item in columns_of_item)
    return words and bool(below & set(rows[0])) and 4 * in_several >= len(columns_of_item)
