"""Whether a table starts with a header, and where. In doubt a row is data, so that none is lost."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from psdd_core.errors import PsddError
from psdd_core.logic.spellings import TICKS, TRUTH_WORDS, folded
from psdd_core.tables.cells import MISSING_MARKS, OPPOSITES, is_date, read_number
from psdd_core.tables.table import RawTable

ROW_LABEL = re.compile(
    r"(?i:|unnamed: ?[\d.]+|(.*[ _.])?id|index|idx|row|row.?names?|#|no\.?|nr\.?|\.\.\.1)|.*[a-z](Id|ID)"
)
"""The names of columns that tell rows apart."""

_NAMES_PEOPLE = re.compile("(?i).*name|student|person|respondent|voter|judge")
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
    doubtful: bool = False
    """Whether nothing shows that it is one, but nothing shows that it is data either."""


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
    names = _names(top[start], below, width)
    named = stated if stated is not None else _is_header(names, below, expected)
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
    extra = _extra_header_rows(below)
    unnamed = _counts_up(names[1:] if not names[0] else names) and "".join(names)[0] in "01"
    width = max(len(names), min(length, width))
    if extra and _names_answers(below):
        names = _with_answers(names, below[0])
    found = Header(
        names + [""] * (width - len(names)), number, top[start + extra].number + 1, width, start, extra
    )
    if (
        stated is None
        and below
        and not (_are_expected(names, expected) or unnamed or _votes(names, below[extra:])[0])
    ):
        found = found._replace(doubtful=not _numbers_columns(names[:_COLUMNS], below))
    if unnamed and stated is None:  # A blank first name still tells of row labels.
        return found._replace(names=None if names[0] else [""] * width)
    return found


def _extra_header_rows(below: list[list[str]]) -> int:
    """A survey's export repeats each question below the header, and then its id. Others put units there."""
    if ids := [number for number, row in enumerate(below[:2], 1) if row[0].startswith('{"ImportId"')]:
        return ids[0]
    if len(below) < 2 or _names_answers(below):
        return int(len(below) > 1)
    filled = [(_folded(cell), at) for at, cell in enumerate(below[0][:_COLUMNS]) if cell]
    votes = [_vote(cell, _column_under(below[1:], at)) for cell, at in filled]
    in_brackets = any(re.fullmatch(r"[(\[]\D+[)\]]", cell) for cell, _ in filled)
    asking = sum(cell.endswith("?") and " " in cell for cell, _ in filled)
    questions = asking >= max(2, len(filled) / 2) and not any(row[-1].endswith("?") for row in below[1:])
    return int(-1 not in votes and (questions or (len(below) >= 6 and votes.count(2) >= 2 - in_brackets)))


def _names_answers(below: list[list[str]]) -> bool:
    """Whether the first row is SurveyMonkey's second header, which has each tick box's label."""
    marks = [at for at, cell in enumerate(below[0]) if cell in ("Response", "Open-Ended Response")]
    recur = any(_folded(below[0][at]) in _column_under(below[1:], at) for at in marks)
    return bool(marks) and not below[0][0] and not recur


def _with_answers(questions: list[str], answers: list[str]) -> list[str]:
    """A question with several columns stands above the first only."""
    names, asked = [], ""
    for question, answer in zip_longest(questions, answers, fillvalue=""):
        asked = question or asked
        names.append(f"{asked} {answer}" if answer and not answer.endswith("Response") else question)
    return names


def _column_under(rows: list[list[str]], at: int) -> list[str]:
    return [_folded(row[at]) if at < len(row) else "" for row in rows]


def _is_comment(cells: list[str]) -> bool:
    return (cells[0].startswith(("# ", "```")) and not cells[0].startswith("# of ")) or cells[0] == "#"


def _after_titles(top: list[TopRow], width: int) -> int:
    """The place of the first row that is no title."""
    used = max((len(row.cells) for row in top if row.length == width), default=width)
    for place, (_, cells, length) in enumerate(top[:30]):
        if not (below := [row.cells for row in top[place + 1 :]]):
            return place if length == width else 0
        if _is_title(cells, below, used):
            continue
        fits = length == width or used <= len(_names(top[place], below, width)) <= width
        # A row of data with too few or too many cells is refused later, and must not pass for a title.
        if fits or (len(cells) > 1 and not _is_comment(cells) and not _is_header(cells, below, ())):
            return place
    return 0


def _is_title(cells: list[str], below: list[list[str]], used: int) -> bool:
    """Whether the row is a comment, or has blanks, and is either unlike the data or above a header."""
    comment, alone = _is_comment(cells), sum(map(bool, cells)) == 1
    if not comment and len(cells) >= used and all(cells[1:]):
        return False
    unlike, like = _votes(cells, below)
    if len(cells) == 1 and used > 1 and unlike and not like:
        return True
    full = next((i for i, row in enumerate(below[:30]) if len(row) >= used - 1 and all(row[1:])), None)
    if full is None:
        return False
    for_header, for_data = _votes(below[full], below[full + 1 :])
    if comment or (alone and not like):
        return for_header > for_data or not for_data
    return for_header > 2 * (for_data + like) + 1


def _names(row: TopRow, below: list[list[str]], width: int) -> list[str]:
    cells = row.cells
    if cells[0] == "#" and len(cells) > width:  # NumPy's header
        return cells[1:]
    if _is_comment(cells) and cells[0].startswith("# "):
        return [cells[0][2:], *cells[1:]]
    labels = [other[0] for other in below]
    short = len(cells) == row.length == width - 1 and any(len(other) == width for other in below)
    if short and len(set(labels)) == len(labels) and not set(map(folded, labels)) <= TRUTH_WORDS.keys():
        return ["", *cells]  # R gives its column of row names no name
    return cells


def _is_header(cells: list[str], below: list[list[str]], expected: Sequence[str]) -> bool:
    if _are_expected(cells, expected):
        return True
    if below and _numbers_columns(cells[:_COLUMNS], below):
        return True
    for_header, for_data = _votes(cells, below)
    words = sum(_folded(cell) not in MISSING_MARKS for cell in cells)
    return for_header > for_data or (not for_data and words >= min(2, max(map(len, [cells, *below]))))


def _are_expected(cells: list[str], expected: Sequence[str]) -> bool:
    return bool(expected) and set(map(folded, expected[:_COLUMNS])) <= set(map(folded, cells))


def _numbers_columns(cells: list[str], below: list[list[str]]) -> bool:
    """Whether numbers that count up are names: years, questions after a name, or those that pandas writes."""
    numbers = [cell for cell in cells if cell.isdecimal()]
    if cells[0] == "" and cells[1:] == numbers == [*map(str, range(len(numbers)))]:
        return all(row[0] for row in below) and len({row[0] for row in below}) == len(below)
    if len(numbers) < 2 or not _counts_up(numbers):
        return False
    under = {
        _folded(cell) for row in below for cell in row[cells.index(numbers[0]) : _COLUMNS]
    } - MISSING_MARKS
    unseen = under.isdisjoint(numbers[2:] or numbers)
    if len(numbers) > 2 and not cells[0].isdecimal():
        return unseen or bool(ROW_LABEL.fullmatch(cells[0]) or _NAMES_PEOPLE.fullmatch(cells[0]))
    from_pandas = numbers == cells and numbers[0] == "0" and not all(map(str.isdecimal, under))
    return unseen and (under <= TRUTH_WORDS.keys() or from_pandas or _is_year(numbers[0]))


def _votes(cells: list[str], below: list[list[str]]) -> tuple[int, int]:
    """How much speaks for the cells being names, as they are unlike those below, and how much against."""

    def votes(rows: list[list[str]]) -> list[int]:
        return [_vote(_folded(cell), _column_under(rows, at)) for at, cell in enumerate(cells[:_COLUMNS])]

    # Rows that repeat a header, as files that were joined have, do not make it data.
    if max(cast := votes([row for row in below if row != cells])) < 2 and cells in below:
        cast = votes(below)
    return sum(vote for vote in cast if vote > 0), cast.count(-1)


def _vote(cell: str, under: list[str]) -> int:
    """1 or 2 for a name, -1 for a value, and 0 where there is no telling."""
    if set(under) == {"", cell} and _style(cell) == "text" and cell not in TICKS:
        return 0  # A box may be ticked with its own name.
    under = [other for other in under if other not in MISSING_MARKS]
    styles = Counter(map(_style, set(under)))
    if cell in MISSING_MARKS or not under:
        return -(cell not in MISSING_MARKS and _style(cell) not in ("text", "t", "y"))
    if cell in under:
        return -1
    if _is_year(cell) and all(_style(other) != "number" or abs(read_number(other)) < 200 for other in under):
        return 1
    if (usual := max(styles, key=lambda style: (styles[style], style == "text", style))) != "text":
        return -1 if _style(cell) == usual else 1 + (len(under) >= 5 and len(styles) == 1)
    if _style(cell) in styles.keys() - {"text"} or _digits_alike(cell, under):
        return -1
    return int(len(under) >= 20 and len(under) > 4 * len(set(under)))


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal() and 1800 < int(cell) < 2200


def _digits_alike(cell: str, under: list[str]) -> bool:
    """Such as P017 above P018."""
    shape = re.sub(r"\d+", "0", cell)
    return shape != cell and any(re.sub(r"\d+", "0", other) == shape for other in under)


_folded = lru_cache(4096)(folded)


@lru_cache(4096)
def _style(cell: str) -> str:
    if not math.isnan(read_number(cell)):
        return "number"
    if cell in TRUTH_WORDS:
        return next((true for true, false in OPPOSITES.items() if cell in (true, false)), "truth")
    return "date" if is_date(cell) else "text"


def _counts_up(cells: list[str]) -> bool:
    first = int(cells[0]) if cells and cells[0].isdecimal() and len(cells[0]) < 19 else None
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
