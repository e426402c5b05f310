"""The column of a frequency table that says how many cases each row stands for."""

import math
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column
from psdd_core.logic.names import counted, listed, match_names
from psdd_core.rows import Floats, cases_text
from psdd_core.tables.body import Body
from psdd_core.tables.cells import is_date
from psdd_core.tables.header import COUNTS_NAME
from psdd_core.tables.matching import spelled_as_in
from psdd_core.tables.options import TableOptions
from psdd_core.tables.tally import Tally

_POSSIBLE_NAME = re.compile(r"(?i)n|frequency|(number of )?cases|anzahl|häufigkeit|effectif|frecuencia")
"""Names that a measurement may have too. Such a column needs more evidence to be taken for counts."""
_MOST_CASES = 10**15
"""Floats count exactly up to here."""
_CASES_FOR_SHARES = 1_000
"""The sample size assumed for a column of shares, unless the table has more rows than this."""
_SAMPLE = 5_000
"""This many rows are enough to tell whether a table is a frequency table."""


class Counts(NamedTuple):
    name: str
    per_row: Floats
    note: str


def find_counts(
    body: Body, options: TableOptions, modelled: Collection[str] = (), columns: Sequence[Column] = ()
) -> Counts | None:
    """The counts that the options name, or that the model was learned with, or that the table seems to have.

    `modelled` are names that must stay variables, such as those in the formula. `columns` are the model's,
    if the table is read for one. Raises PsddError if a count is negative or no number.
    """
    if options.counts == "":
        return None
    remembered = [column.name for column in columns if column.counts]
    if options.counts is None:
        name = next(iter(match_names(remembered, body.names).values()), None)
        name = name or _guess(body, options, [*modelled, *(column.source for column in columns)])
    elif match_names([options.counts], remembered):  # a test file may list single cases
        name = match_names([options.counts], body.names).get(options.counts)
    else:
        name = spelled_as_in(body, [options.counts])[options.counts]
        if match_names([name], modelled) and body.has_names:
            user = "model" if columns else "formula"
            raise PsddError(f"{listed([name])} cannot hold the counts, as it is a variable of the {user}.")
    return None if name is None else _read(body, name, options)


def _read(body: Body, name: str, options: TableOptions) -> Counts:
    tally = Tally.of(body, body.names.index(name), (), options.decimal or "")
    per_row = tally.by_row(np.where(np.equal(*tally.bounds), tally.numbers, np.nan))
    if len(wrong := np.flatnonzero(~(per_row >= 0))):
        text = body.table.texts[tally.cells[wrong[0]]].strip()
        fault = "is missing" if not text else "is negative" if per_row[wrong[0]] < 0 else "is not a number"
        location = body.table.location(body.rows_in_table[wrong[0]])
        count = f"the count {listed([text])}".strip()
        raise PsddError(
            f"{location}: {count} {fault}. The column {name} is read as how many cases each row stands for. "
            "Correct the cell, or say that the column does not hold the counts."
        )
    if not 0 < (total := per_row.sum()) <= _MOST_CASES:
        raise PsddError(f"The counts in {name} add up to {total:g}, but must be above 0 and at most 1e+15.")
    if abs(total - 1) < 0.015 and np.count_nonzero(per_row) > 1:
        # Taken as one case in all, shares would be outweighed by the learners' smoothing.
        cases = max(_CASES_FOR_SHARES, np.count_nonzero(per_row))
        note = (
            f"Read {name} as shares, since it adds up to 1, and assumed {cases:,} cases. "
            "For another sample size, multiply the column by that size."
        )
        return Counts(name, (per_row * cases / total).round(9), note)
    note = f"Read {name} as counts: {counted(len(per_row), 'row')} standing for {cases_text(total)} cases."
    return Counts(name, per_row, note)


def _guess(body: Body, options: TableOptions, variables: Sequence[str]) -> str | None:
    """The name of a column that looks like counts, and that is neither a variable nor named by an option."""
    candidates = [name for name in body.names if COUNTS_NAME.fullmatch(name)]
    candidates += [name for name in body.names[-1:] if _POSSIBLE_NAME.fullmatch(name)]
    told = [name for name, _ in (*options.kinds, *options.cuts, *options.column_missing)]
    taken = {name.casefold() for name in (*variables, *told, *options.drop, *options.one_hot)}
    for name in candidates:
        if name.casefold() not in taken and _looks_like_counts(body, body.names.index(name), options):
            return name
    return None


def _looks_like_counts(body: Body, place: int, options: TableOptions) -> bool:
    """Whether the column holds whole numbers, and the other columns list combinations of values once each.

    A measured count, such as bicycles rented in a day, stands beside dates, ids, measurements or repeats.
    """
    sure_name = bool(COUNTS_NAME.fullmatch(body.names[place]))
    tally = Tally.of(body, place, (), options.decimal or "")
    numbers = tally.by_row(tally.numbers)
    valid = numbers[numbers >= 0]
    # If the name clearly means counts, some bad cells are let through here, so that `_read` reports them.
    if len(valid) < (len(numbers) / 2 if sure_name else len(numbers)) or (valid % 1).any():
        return False
    others = [Tally.of(body, at) for at in range(len(body.names)) if at != place and at not in body.labels]
    if not others or (valid.max() <= 1 and not (sure_name and valid.min() == 1)):
        return False
    if any(is_date(text.strip()) for other in others for text in other.texts[:3]):
        return False
    rows, sizes = len(numbers), [len(other.codes) for other in others]
    if len(others) > 1 and max(sizes) > max(12 if sure_name else 4, 0.75 * rows):
        return False
    sample = body.table.texts[np.stack([other.cells[:_SAMPLE] for other in others], axis=1)]
    has_repeats = len({*map(tuple, sample)}) < (0.75 if sure_name else 1) * len(sample)
    if has_repeats and body.names[place] != "Freq":  # R's name, which stays if a column is left out
        return False
    if math.prod(sizes) <= 4 * rows:
        return sure_name or len(others) > 1 or bool(np.isnan(others[0].numbers).all())
    # Where few of the possible combinations are listed, most of the listed ones are rare.
    different, times = np.unique(valid, return_counts=True)
    mostly_rare = times.argmax() == 0 and different[0] > 0 and times[0] >= rows / 3
    has_measurements = any(np.count_nonzero(~np.isnan(other.numbers)) > 12 for other in others)
    return sure_name and bool(mostly_rare or not has_measurements)
