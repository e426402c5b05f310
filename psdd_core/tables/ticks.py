"""A form's tick boxes: a column for each box, where a blank means no, or all the ticked boxes in one cell."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import TICKS, TRUTH_WORDS, Choice, folded
from psdd_core.logic.names import listed, natural_order
from psdd_core.tables.body import Body
from psdd_core.tables.cells import MISSING_MARKS, truth_spellings
from psdd_core.tables.requests import ColumnRequest
from psdd_core.tables.tally import Tally, split_choices

_TICK_WORDS = ("checked", "selected", "ticked", "√", "✅")
_YES_WORDS = {*TICKS, *(word for word, truth in TRUTH_WORDS.items() if truth)}
_SEPARATORS = (";", "|", ",")
_MOST_CHOICES = 30
"""With more different parts, cells that hold separators are taken for free text."""


def tick_box(name: str, tally: Tally) -> Column:
    """A binary column whose blank cells are false."""
    spellings = tally.spellings(tally.marks)
    words = {text.casefold(): text for text in spellings}
    if words.keys() <= {*TRUTH_WORDS, *TICKS}:
        values = truth_spellings(spellings)
    else:
        values = ("0", spellings.most_common(1)[0][0])
    return replace(Column.binary(name, values), tick_box=True)


def chosen_ticks(name: str, tally: Tally) -> list[Column]:
    """The variables of a column that the user says holds tick boxes."""
    spellings = tally.spellings(tally.marks)
    if separator := _separator(spellings):
        return choice_columns(name, spellings, separator)
    words = {text.casefold() for text in spellings}
    if len(words) <= 1 or words <= {*TRUTH_WORDS, *TICKS}:
        return [tick_box(name, tally)]
    return choice_columns(name, spellings, ";")


def choice_columns(name: str, spellings: Counter[str], separator: str) -> list[Column]:
    """A binary column for each choice that the cells list."""
    choices: dict[str, str] = {}
    for text, _ in spellings.most_common():
        for choice in split_choices(text, separator):
            choices.setdefault(choice.casefold(), choice)
    limits.check(len(choices), limits.CATEGORIES, f"The column {name}", "different choices")
    if not choices:
        raise PsddError(f"The column {listed([name])} has no ticks: its cells hold only separators.")
    return [
        replace(Column.binary(f"{name}_{text}"), tick_box=True, choice=Choice(name, text, separator))
        for text in natural_order(choices.values())
    ]


def choices_separator(spellings: Counter[str]) -> str | None:
    """The separator, if the cells seem to list choices, as Dog;Cat does beside Cat;Dog and Dog.

    Values that merely hold a separator, such as "Paris, France", have parts that are not combined freely.
    """
    if not (separator := _separator(spellings)):
        return None
    cells = [split_choices(text.casefold(), separator) for text in spellings]
    uses = Counter(choice for cell in cells for choice in cell)
    if len(uses) > _MOST_CHOICES or (len(uses) > 12 and uses.total() < 2 * len(uses)):
        return None
    if len({*map(frozenset, cells)}) < 2 or any(len(set(cell)) < len(cell) for cell in cells):
        return None  # rankings, or sequences
    lists = [cell for cell in cells if len(cell) > 1]
    first, later = {cell[0] for cell in lists}, {choice for cell in lists for choice in cell[1:]}
    alone = {cell[0] for cell in cells if len(cell) == 1}
    if separator.strip() != ",":
        return separator if alone & (first | later) or first & later else None
    # Commas are common in ordinary values: "Yes, often" may stand beside "Yes", and 1,5 beside 1 and 5.
    if all(choice.isdecimal() for choice in uses) and max(map(len, cells)) < 3:
        return None
    return separator if first & later or (alone & first and alone & later) else None


def _separator(spellings: Counter[str]) -> str | None:
    """The separator in the cells, with the space after it if they write one."""
    for mark in _SEPARATORS:
        if example := next((text for text in spellings if mark in text), None):
            return f"{mark} " if f"{mark} " in example else mark
    return None


def find_tick_boxes(
    body: Body, columns: Mapping[int, Column], requests: Mapping[str, ColumnRequest]
) -> tuple[list[int], list[int]]:
    """The indices of the columns that are tick boxes, and of those that may be but are read with gaps."""

    @cache
    def words(place: int) -> Counter[str]:
        found: Counter[str] = Counter()
        for text, count in Tally.of(body, place).spellings(()).items():
            found[text.casefold()] += count
        return found

    candidates = {
        place
        for place, column in columns.items()
        if len(column.values) in (1, 2)
        and requests[column.name].may_be_binary
        and "" not in (requests[column.name].missing or ())
    }
    only_ticks = {c for c in candidates if not body.plain[c] and {""} < words(c).keys() <= {"", *_YES_WORDS}}
    binary = (words(c) for c in candidates - only_ticks if only_ticks and columns[c].kind == "binary")
    with_no = [found for found in binary if found.keys() - _YES_WORDS - MISSING_MARKS]
    ticked = {c for c in only_ticks if _blank_means_no(body, words(c), with_no, len(only_ticks))}
    if body.has_names:
        one_word = (c for c in candidates if columns[c].kind == "category" and len(columns[c].values) == 1)
        ticked |= _ticked_with_labels(
            {c: columns[c] for c in one_word if len(words(c)) == 2 and words(c)[""]}
        )
    # Next to tick boxes may stand boxes that everyone, or no one, has ticked.
    used = {"", *(word for place in ticked for word in words(place))}
    while len(body.cells) > 1 and (
        beside := {c for c in candidates - ticked if {c - 1, c + 1} & ticked and words(c).keys() <= used}
    ):
        ticked |= beside
    return sorted(ticked), sorted(only_ticks - ticked)


def _blank_means_no(body: Body, words: Counter[str], with_no: Sequence[Counter[str]], boxes: int) -> bool:
    """Whether a blank means no, in a column whose `words` are only yes and blanks.

    `with_no` has the words of the table's binary columns that do write no. `boxes` is the number of columns
    with only yes and blanks.
    """
    if words.keys() & set(TICKS):
        return True
    if not body.table.is_file:
        return False  # NaN in a data frame is a gap
    gaps = max((other[""] for other in with_no), default=0)
    if not with_no or (boxes > 1 and not gaps):
        return True
    # Where the table does write no, blanks are gaps, unless they far outnumber the other columns' gaps.
    return "1" not in words and words[""] >= max(3, 3 * gaps, words.total() / 4)


def _ticked_with_labels(columns: Mapping[int, Column]) -> set[int]:
    """Which of these columns, each with only one word and blanks, are tick boxes.

    The word may mean ticked, or end the column's name, as Dog does in Pets [Dog]. Or the column may be one
    of a numbered series, such as Q3_1 and Q3_2.
    """
    stems = Counter(re.sub(r"\d+$", "", column.name) for column in columns.values())
    return {
        place
        for place, column in columns.items()
        if (word := column.values[0].casefold()) in _TICK_WORDS
        or re.search(rf"(?<![^\W_]){re.escape(word)}\W*$", folded(column.name))
        or stems[re.sub(r"\d+$", "", column.name)] > 1
    }
