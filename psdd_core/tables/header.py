"""Whether a table starts with a header, and where. In doubt a row is data, so that none is lost."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from psdd_core.errors import PsddError
from psdd_core.logic.spellings import TRUTH_WORDS, folded
from psdd_core.tables.cells import MISSING_MARKS, is_date, read_number
from psdd_core.tables.table import RawTable

ROW_LABEL = re.compile(
    r"(?i:|unnamed: ?[\d.]+|(.*[ _.])?id|index|idx|row|row.?names?|#|no\.?|nr\.?|\.\.\.1)|.*[a-z](Id|ID)"
)
"""The names of columns that tell rows apart."""

_COLUMNS = 60
"""So many columns of a wide table have a say."""


class Header(NamedTuple):
    names: list[str] | None
    """Blank where a column has none."""
    row: int | None
    """Where it stands, even if it names nothing."""
    first: int
    """The row where the data starts."""
    width: int
    titles: int = 0
    extra: int = 0
    """How many more rows of header follow it."""


class TopRow(NamedTuple):
    number: int
    cells: list[str]
    """Less the blank ones at the end."""
    length: int


def find_header(table: RawTable, top: list[TopRow], stated: bool | None, expected: Sequence[str]) -> Header:
    """Judge a table by its first rows that are not blank. `expected` are names that a header would have."""
    plain = [row for row in top if not _is_comment(row.cells)] or top
    width = Counter(row.length for row in reversed(plain[1:] or plain)).most_common(1)[0][0]
    if len(plain) > 2 and plain[0].length == plain[1].length:
        width = width if sum(row.length == width for row in plain) > 2 else plain[0].length
    start = _after_titles(top, width)
    number, cells, length = top[start]
    below = [row.cells for row in top[start + 1 :] if not _is_comment(row.cells)]
    named = stated if stated is not None else _is_header(cells, below, expected)
    if stated is None and _lists_items([cells, *below]):
        raise PsddError(
            f"{table.name} seems to list items, a different number in each row. Give each item a column "
            "of its own, with 1 where a row has it. If these are columns, say whether there is a header."
        )
    if not named:
        # Names that do not fit must not pass for a title: the columns would be matched by place.
        for title in top[:start] if stated is None else ():
            if len(title.cells) > 1 and not _is_comment(title.cells):
                raise PsddError(
                    f"{table.place(title.number)}: this looks like a header of "
                    f"{len(title.cells)} names, but the rows below have {width} cells."
                )
        return Header(None, None, number, length, start)
    names = _names(cells, below, width)
    # A survey's export repeats each question, and then its id, below the header.
    extra = next((i for i, row in enumerate(below[:2], 1) if row[0].startswith('{"ImportId"')), 0)
    unnamed = _counts_up(names[1:] if not names[0] else names) and "".join(names)[0] in "01"
    width = max(len(names), min(length, width))
    names = [""] * width if unnamed and stated is None else names + [""] * (width - len(names))
    return Header(names, number, top[start + extra].number + 1, width, start, extra)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("# ", "% ")) or (cells[0] == "#" and len(cells) > 1 and cells[1].isalpha())


def _after_titles(top: list[TopRow], width: int) -> int:
    """The place of the first row that is no title."""
    used = max((len(row.cells) for row in top if row.length == width), default=width)
    for place, (_, cells, length) in enumerate(top[:30]):
        if not (below := [row.cells for row in top[place + 1 :]]):
            break
        if _is_title(cells, below, used):
            continue
        filled = sum(map(bool, cells))
        fits = len(_names(cells, below, width)) in range(used, width + 1) or length == width
        if fits or (filled > 1 and not _is_comment(cells) and not _is_header(cells, below, ())):
            return place
    return 0


def _is_title(cells: list[str], below: list[list[str]], used: int) -> bool:
    """Whether the row is a comment, or mostly blank, and either unlike the data or above a header."""
    filled, comment = sum(map(bool, cells)), _is_comment(cells)
    unlike, like = _votes(cells, below)
    if len(cells) == 1 and used > 1 and unlike and not like:
        return True
    full = next((i for i, row in enumerate(below[:30]) if len(row) >= used - 1 and all(row[1:])), None)
    if full is None or not (comment or 2 * filled <= used):
        return False
    for_header, for_data = _votes(below[full], below[full + 1 :])
    headed = for_header > for_data or (not for_data and (filled == 1 or comment))
    return headed and (comment or not like or for_header > 2 * for_data + 2)


def _names(cells: list[str], below: list[list[str]], width: int) -> list[str]:
    if cells[0] == "#" and len(cells) > width:  # NumPy's header
        return cells[1:]
    if cells[0].startswith("# ") and not cells[0].startswith("# of "):
        return [cells[0][2:], *cells[1:]]
    labels = [row[0] for row in below]
    short = len(cells) == width - 1 and all(cells) and any(len(row) == width for row in below)
    if short and len(set(labels)) == len(labels) and not set(map(folded, labels)) <= TRUTH_WORDS.keys():
        return ["", *cells]  # R gives its column of row names no name
    return cells


def _is_header(cells: list[str], below: list[list[str]], expected: Sequence[str]) -> bool:
    if expected and set(map(folded, expected[:_COLUMNS])) <= set(map(folded, cells)):
        return True
    if below and len(cells) == len(below[0]) - 1 and _names(cells, below, len(below[0]))[0] == "":
        cells = ["", *cells]
    for_header, for_data = _votes(cells, below)
    if _counts_up(numbers := [cell for cell in cells[:_COLUMNS] if cell.isdecimal()], 2):
        labelled = not cells[0].isdecimal() and len(numbers) > 2
        named = ROW_LABEL.fullmatch(cells[0]) or re.fullmatch("(?i).*name|student|person", cells[0])
        others = [folded(cell) for row in below for cell in row[cells.index(numbers[0]) : _COLUMNS]]
        new = not set(numbers[2:] or numbers) & set(others)
        unlike = all(cell in TRUTH_WORDS or cell in MISSING_MARKS for cell in others)
        if numbers[0] == "0":  # as pandas writes over columns without names
            unlike |= not all(cell.isdecimal() or cell in MISSING_MARKS for cell in others)
        if below and cells[0] == "" and numbers[0] == "0" and all(row[0] for row in below):
            return True
        if below and ((labelled and (named or new)) or (new and (unlike or 1800 < int(numbers[0]) < 2200))):
            return True
    return for_header > for_data or (
        not for_data and any(folded(cell) not in MISSING_MARKS for cell in cells)
    )


def _votes(cells: list[str], below: list[list[str]]) -> tuple[int, int]:
    """How much speaks for the cells being names, as they are unlike those below, and how much against."""
    for_header = for_data = 0
    rows = [row for row in below if row != cells] or below  # Files that were joined repeat their header.
    for place, cell in enumerate(map(_folded, cells[:_COLUMNS])):
        under = [_folded(row[place]) for row in rows if place < len(row)]
        under = [other for other in under if other not in MISSING_MARKS]
        styles = Counter(map(_style, set(under)))
        usual = styles.most_common(1)[0][0] if under else _style(cell)
        if cell in MISSING_MARKS:
            continue
        if cell in under or (usual == _style(cell) != "text" and (under or usual != "letter")):
            for_data += 1
        elif usual != "text":
            for_header += 1 + (len(under) >= 5 and len(styles) == 1)
        else:
            for_header += len(under) >= 20 and len(under) > 4 * len(set(under))
            for_data += _style(cell) in styles.keys() - {"text"}
    return for_header, for_data


_folded = lru_cache(4096)(folded)


@lru_cache(4096)
def _style(cell: str) -> str:
    if not math.isnan(read_number(cell)):
        return "number"
    if cell in TRUTH_WORDS:
        return "letter" if len(cell) == 1 else "word"
    return "date" if is_date(cell) else "text"


def _counts_up(cells: list[str], fewest: int = 2) -> bool:
    first = int(cells[0]) if len(cells) >= fewest and cells[0].isdecimal() and len(cells[0]) < 19 else None
    return first is not None and cells == [str(first + i) for i in range(len(cells))]


def _lists_items(rows: list[list[str]]) -> bool:
    """Whether each row is a basket: different words with no gaps between them, that keep to no column."""
    if len(set(map(len, rows))) < 2 or not all(all(row) and len(set(row)) == len(row) for row in rows):
        return False
    places = Counter(item for item, _ in {(item, i) for row in rows for i, item in enumerate(row)})
    below = {item for row in rows[1:] for item in row}
    wander = sum(count > 1 for count in places.values())
    words = all(_style(_folded(item)) == "text" for item in places)
    return words and bool(below & set(rows[0])) and 4 * wander >= len(places)
