"""Rows just below the header, or at the end, that are not data: units, questions, sources and totals.

One rule finds such rows: a row is not data if its cells fit none of their columns. In doubt a row is data, so
that none is lost.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import zip_longest

from psdd_core.logic.columns.spellings import TICKS, TRUTH_WORDS, folded
from psdd_core.tables.cells import MISSING_MARKS, is_date, read_number

Row = Sequence[str]
"""A row's cells without padding. Blank cells at its end may be left out."""

JUDGED_COLUMNS = 60
"""In a wide table, only this many columns are used to judge a row."""
MOST_FOOTER_ROWS = 12

_MOST_EXTRA_HEADER_ROWS = 3
_LONGEST_CELL = 500
"""Longer cells are cut, which keeps the patterns below quick."""
_PLACEHOLDER = re.compile(r"(?i)(open-ended )?response")
"""What survey tools write below a question that has no parts to label."""
_NON_ANSWER = re.compile(
    r"maybe|perhaps|sometimes|rarely|never|often|always|both|neither|none|other|partly|unknown|unsure|missing"
    r"|refused|absent|undecided|(i )?(don.?t|do not) know|not? \w+|prefer not to .*"
)
"""What people answer in place of a yes, a no or a number."""
_REMARK = re.compile(
    r"[*†‡©]+ ?\w"  # a footnote
    r'|\{"'  # JSON
    r"|[(\[].*[^\W\d].*[)\]]$"  # words in brackets
    r"|[^:]{1,30}:(?: |$)|sources?:|n ?= ?\d"  # a label
    r"|.* .*\?$|(?:\S+ ){3,}\S+\.$"  # a question or a sentence
)
_UNIT = re.compile(r"[(\[]\D+[)\]]|[%‰°$€£¥]")
_DASHES = re.compile(r":?[-–—=]+:?")
_FOOTER_LABEL = re.compile(r"(?i)(sources?|notes?|quelle|fuente|fonte) ?:.*|.*:")
_SUMMARY_LABEL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|mean|average)\W*")


class Fit(Enum):
    """How a cell compares with the other cells of its column."""

    FITS = auto()
    UNCLEAR = auto()
    """The cell is a new word in a column of words."""
    MISFIT = auto()
    """The cell is a word in a column of numbers, dates or truth values."""
    REMARK = auto()
    """The cell reads like a question, a unit or a note, and no other cell of its column does."""


def extra_header_rows(header: Row, below: Sequence[Row]) -> int:
    """How many of the rows below the header belong to it.

    >>> extra_header_rows(["weight", "height"], [["kg", "cm"], ["70", "180"], ["61", "172"]])
    1
    """
    while len(below) > 2 and _may_be_footer(below[-1]):  # A footer's remarks must not make others look usual.
        below = below[:-1]
    for count in range(min(_MOST_EXTRA_HEADER_ROWS, len(below) - 1), 0, -1):
        extra, data = below[:count], below[count:]
        if all(labels_groups(header, row, data) or _describes_columns(row, data) for row in extra):
            return count
    return 0


def labels_groups(header: Row, row: Row, data: Sequence[Row]) -> bool:
    """Whether the row labels the columns of questions that span several, as Dog and Cat do below Pets.

    >>> labels_groups(["id", "Pets"], ["", "Dog", "Cat"], [["1", "Dog"], ["2", "", "Cat"]])
    True
    """
    pairs = list(zip_longest(header, row, fillvalue=""))[:JUDGED_COLUMNS]
    unnamed = [column for column, (name, label) in enumerate(pairs) if column and label and not name]
    unlabelled = [column for column, (name, label) in enumerate(pairs) if name and not _is_label(label)]
    if not (unlabelled and any(pairs[c - 1][0] and _is_label(pairs[c - 1][1]) for c in unnamed)):
        return False
    # A row of data would have a value wherever all the others have one, as in a column of ids.
    lacks_value = any(_column(data, column).total() == len(data) for column in unlabelled)
    labels = [folded(label) for _, label in pairs]

    def could_label(column: int, fit: Fit) -> bool:
        values, label = set(_column(data, column)), labels[column]
        if _kind(label) != "text":
            return lacks_value and values <= {label} and labels.count(label) == 1
        is_ticked = values <= {label, *TICKS, *TRUTH_WORDS}
        return is_ticked or fit in (Fit.MISFIT, Fit.REMARK) or (lacks_value and label not in values)

    return all(could_label(column, fit) for column, fit in _fits(row, data))


def names_from_two_rows(questions: Row, labels: Row, expected: Sequence[str]) -> list[str]:
    """The columns' names, where a question stands above only the first of its columns.

    Such a column is named by its label. The question comes first if labels repeat, or if `expected` says so.

    >>> names_from_two_rows(["id", "Pets", "", "Age"], ["", "Dog", "Cat", "years"], ())
    ['id', 'Dog', 'Cat', 'Age']
    """
    pairs = list(zip_longest(questions, labels, fillvalue=""))
    uses, wanted = Counter([*questions, *labels]), set(expected)
    repeated = {question for question, count in Counter(questions).items() if count > 1}
    names, asked = [], ""
    for (question, label), following in zip(pairs, [*pairs[1:], ("", "")], strict=True):
        asked = question or asked
        in_group = not question or question in repeated or (following[1] and not following[0])
        if not (in_group and _is_label(label)):
            names.append(question)
        elif asked and (uses[label] > 1 or f"{asked} {label}" in wanted):
            names.append(f"{asked} {label}")
        else:
            names.append(label)
    return names


def is_footer(row: Row, data: Sequence[Row], width: int, set_apart: bool) -> bool:
    """Whether a row at the table's end is a note. Here `row` must keep the blank cells at its end.

    `set_apart` says that a blank row separates it from the data.

    >>> data = [["north", "yes"], ["south", "no"]]
    >>> is_footer(["Source: survey", ""], data, 2, False), is_footer(["New York", ""], data, 2, False)
    (True, False)
    """
    if not (fits := dict(_fits(row, data))):
        return False
    first = row[column := min(fits)]
    alone, ragged = sum(map(bool, row)) == 1, len(row) < width or any(row[width:])
    if fits[column] == Fit.REMARK and (ragged or _FOOTER_LABEL.fullmatch(first)):
        return column == 0 or alone
    if width < 2 or Fit.FITS in fits.values():
        return False
    if not alone:
        return Fit.UNCLEAR not in fits.values() and Fit.REMARK in fits.values()
    if column > 0:
        return False
    values, words = _column(data, 0), first.split()
    # A short word in a column of yes and no may be a typo. A name such as Rio de Janeiro is not a phrase.
    is_misfit = fits[0] == Fit.MISFIT and (_usual_kind(values) != "truth" or len(first) > 6)
    is_phrase = len(words) > _most_words(values) + 1 and (ragged or not words[-1].istitle())
    has_date = any(map(is_date, words[1:])) and not any(re.search(r"\d", value) for value in values)
    stands_apart = set_apart and (ragged or len(words) > 1)
    return fits[0] == Fit.REMARK or is_misfit or (bool(values) and is_phrase) or has_date or stands_apart


def has_summary_label(row: Row, data: Sequence[Row]) -> bool:
    """Whether the row calls itself a total or a mean, by a word that is no value of its column."""
    fits = dict(_fits(row[:5], data))
    return any(_SUMMARY_LABEL.fullmatch(row[column]) and fit != Fit.FITS for column, fit in fits.items())


def counts_cases(row: Row, data: Sequence[Row]) -> bool:
    """Whether a row labelled as a total has a cell unlike its column, such as a count below yes and no."""
    return any(fit == Fit.MISFIT for _, fit in _fits(row, data)) or any(
        _kind(cell) == "number" and _usual_kind(_column(data, column)) in ("truth", "text")
        for column, cell in enumerate(row[:JUDGED_COLUMNS])
    )


def _may_be_footer(row: Row) -> bool:
    return bool(_SUMMARY_LABEL.fullmatch(row[0]) or (len(row) == 1 and _REMARK.match(row[0][:_LONGEST_CELL])))


def _describes_columns(row: Row, data: Sequence[Row]) -> bool:
    """Whether a row below the header gives the columns' units or the wording of their questions."""
    fits = dict(_fits(row, data))
    if Fit.FITS in fits.values():
        return False
    if not fits:  # Dashes underline a header, or say that a column has no unit.
        filled = [cell for cell in row if cell]
        return (
            len(filled) > 1 and all(map(_DASHES.fullmatch, filled)) and not any(filled[0] in r for r in data)
        )
    remarks = {column: row[column] for column, fit in fits.items() if fit == Fit.REMARK}
    for column, cell in remarks.items():
        values = _column(data, column)
        is_free_text = _usual_kind(values) == "text" and len(values) == values.total()
        if _UNIT.fullmatch(cell) or _PLACEHOLDER.fullmatch(cell) or (cell.endswith("?") and not is_free_text):
            return True
    misfits = [*remarks.values(), *(row[c] for c, fit in fits.items() if fit == Fit.MISFIT and len(data) > 1)]
    if Fit.UNCLEAR in fits.values():  # The row may be data in which one repeated word marks the gaps.
        return len(set(misfits)) >= 2 and len(misfits) >= len(fits) / 2
    stands_alone = len(misfits) == sum(map(bool, row)) == 1 and max(map(len, data)) > 1
    return len(misfits) >= 2 or (stands_alone and len(data) >= 5)


def _fits(row: Row, data: Sequence[Row]) -> Iterator[tuple[int, Fit]]:
    """For each of the row's cells that is not missing, its column and how it fits there."""
    for column, cell in enumerate(row[:JUDGED_COLUMNS]):
        if (cell := cached_folded(cell[:_LONGEST_CELL])) not in MISSING_MARKS:
            others = _column(data, column)
            if cell in others or re.search(r"\w", cell) or _UNIT.match(cell):  # A stray dash tells nothing.
                yield column, _fit(cell, others)


def _fit(cell: str, others: Counter[str]) -> Fit:
    if cell in others or _NON_ANSWER.fullmatch(cell) or digits_alike(cell, list(others)):
        return Fit.FITS
    kind, usual = _kind(cell), _usual_kind(others)
    if kind != "text":
        return Fit.FITS if usual in (kind, "") or {kind, usual} == {"truth", "number"} else Fit.UNCLEAR
    if _PLACEHOLDER.fullmatch(cell) or (others and _is_remark(cell, others)):
        return Fit.REMARK
    if usual == "number" and re.match(r"\W*\d", cell):  # such as 90+ or 5 kg
        return Fit.FITS
    return Fit.UNCLEAR if usual in ("text", "") or (usual == "truth" and len(cell) == 1) else Fit.MISFIT


def _is_remark(cell: str, others: Counter[str]) -> bool:
    if _REMARK.match(cell) or _UNIT.fullmatch(cell):
        return not any(_REMARK.match(other) or _UNIT.fullmatch(other) for other in others)
    words, most_words = len(cell.split()), _most_words(others)
    few_values = others.total() >= 10 and min(others.values()) > 1
    return words >= max(4, 2 * most_words + 1) or (few_values and words > most_words + 1)


def _most_words(values: Counter[str]) -> int:
    return max((len(value.split()) for value in values), default=0)


def _is_label(cell: str) -> bool:
    return bool(cell) and not _PLACEHOLDER.fullmatch(cell)


def _column(data: Sequence[Row], column: int) -> Counter[str]:
    """How often each value occurs in a column."""
    cells = (cached_folded(row[column][:_LONGEST_CELL]) for row in data if column < len(row))
    return Counter(cell for cell in cells if cell not in MISSING_MARKS)


def _usual_kind(values: Counter[str]) -> str:
    """The kind that all the values share apart from gaps, or else "text". It is "" if there are none."""
    kinds = {_kind(value) for value in values if re.search(r"\w", value) and not _NON_ANSWER.fullmatch(value)}
    return kinds.pop() if len(kinds) == 1 else "text" if values else ""


@lru_cache(4096)
def _kind(cell: str) -> str:
    if not math.isnan(read_number(cell)):
        return "number"
    return "truth" if cell in TRUTH_WORDS else "date" if is_date(cell) else "text"


def digits_alike(cell: str, others: Sequence[str]) -> bool:
    """Whether the cell differs from one of the others only in its digits, as P017 does from P018."""
    shape = re.sub(r"\d+", "0", cell)
    return shape != cell and any(re.sub(r"\d+", "0", other) == shape for other in others)


cached_folded = lru_cache(4096)(folded)
