"""Where to cut a column of numbers."""

import math
from bisect import insort
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

import numpy as np

from psdd_core.logic.columns import Column
from psdd_core.logic.spellings import number_text
from psdd_core.rows import Floats, Indices

Cut = tuple[float, bool]

SAMPLE, COMPARED_COLUMNS = 30_000, 40
"""So many rows and other columns are enough to place cuts."""
FEW_BINS, MOST_BINS = 4, 12
_CANDIDATES = 100
_FEWEST_ROWS = 5
"""In a bin that is cut for the sake of other columns."""


def binned(name: str, numbers: Floats, cuts: Sequence[Cut], one_hot: bool = False) -> Column:
    """The column with these cuts. A bin's typical value is the median of the numbers in it.

    >>> age = binned("age", np.array([0, 0, 3, 5, 9, 40]), [(0, True), (14, False)])
    >>> age.values, age.typical
    (('≤ 0', '(0, 14)', '≥ 14'), (0.0, 5.0, 40.0))
    """
    ordered = tuple(sorted({(float(x), lower) for x, lower in cuts}))
    bounds = list(pairwise([(-np.inf, True), *ordered, (np.inf, False)]))
    column = replace(Column.of(name, [_label(*pair) for pair in bounds], "number", one_hot), cuts=ordered)
    numbers = np.sort(numbers[~np.isnan(numbers)])
    parts = np.split(numbers, column.places(numbers).searchsorted(np.arange(1, len(bounds))))
    typical = [p[len(p) // 2] if len(p) else _within(*pair) for p, pair in zip(parts, bounds, strict=True)]
    return replace(column, typical=tuple(map(float, typical)))


def choose_cuts(numbers: Floats, others: Sequence[Indices], required: Sequence[Cut] = ()) -> list[Cut]:
    """Cut, again and again, where the other columns differ most between the two sides.

    `others` hold the place of each row's value, negative in a gap. A value that many rows share gets a bin
    of its own. Where no other column has a preference, the fullest bin is halved, until there are a few.

    >>> age = np.arange(80.0)
    >>> (18, False) in choose_cuts(age, [(age >= 18).astype(int)])
    True
    """
    known = ~np.isnan(numbers)
    numbers, others = numbers[known], [other[known] for other in others]
    given = {*required, *_around_common_value(numbers)}
    candidates = sorted({*given, *_round_cuts(numbers, given)})
    fine = Column("", "number", cuts=tuple(candidates)).places(numbers)
    # Running totals over the fine bins: of the rows, and of each value of each other column.
    tables = [_counts(fine, np.zeros_like(fine), len(candidates) + 1)]
    tables += [_counts(fine, other, len(candidates) + 1) for other in others if other.max() > 0]
    totals = np.vstack([np.zeros(sum(t.shape[1] for t in tables)), np.hstack(tables).cumsum(axis=0)])
    starts = np.cumsum([table.shape[1] for table in tables])[:-1]
    edges = [0, *(candidates.index(cut) + 1 for cut in sorted(given)), len(candidates) + 1]
    most = np.clip(round(0.55 * len(numbers) ** (1 / 3)), 3, MOST_BINS)
    best = cache(partial(_best_cut, totals, starts))
    for bins in range(1, most):
        gain, balance, edge = max(best(*pair) for pair in pairwise(edges))
        if not gain and (bins >= FEW_BINS or not balance):
            break
        insort(edges, edge)
    return [candidates[edge - 1] for edge in edges[1:-1]] or [(numbers.max(), True)]


def quantile_places(numbers: Floats) -> Indices:
    """A rough view of a column whose own bins are not known yet."""
    known = numbers[~np.isnan(numbers)]
    edges = np.unique(np.quantile(known, [0.25, 0.5, 0.75])) if len(known) else known
    return np.where(np.isnan(numbers), -1, edges.searchsorted(numbers))


def _around_common_value(numbers: Floats) -> list[Cut]:
    values, counts = np.unique(numbers, return_counts=True)
    if counts.max() < max(len(numbers) / 3, 3):
        return []
    common = values[top := counts.argmax()]
    return [(common, False)] * bool(top) + [(common, True)] * bool(top < len(values) - 1)


def _round_cuts(numbers: Floats, given: Collection[Cut]) -> list[Cut]:
    """The roundest number near each of many quantiles, and none that divides the rows as a given cut does."""
    values, counts = np.unique(numbers, return_counts=True)
    shares = np.minimum(counts, len(numbers) / _CANDIDATES).cumsum()
    marks = np.unique(
        [0, *shares.searchsorted(np.linspace(0, shares[-1], _CANDIDATES + 1)[1:-1]), len(values) - 1]
    )
    taken = {values.searchsorted(x, "right" if lower else "left") for x, lower in given}
    cuts = [_roundest(low, high) for low, high in pairwise(values[marks].tolist())]
    return [(x, False) for x in cuts if values.searchsorted(x) not in taken]


def _roundest(low: float, high: float) -> float:
    """Above `low`, and at most `high`.

    >>> _roundest(38.7, 41.2), _roundest(7.25, 7.75), _roundest(4, 5)
    (40.0, 7.5, 5.0)
    """
    first = -math.floor(math.log10(max(abs(low), abs(high)))) - 1
    rounded = (
        round(near, digits) for digits in range(first, first + 17) for near in (low / 2 + high / 2, high)
    )
    return float(next((x for x in rounded if low < x <= high), high))


def _counts(fine: Indices, other: Indices, bins: int) -> Indices:
    width = other.max() + 1
    return np.bincount((fine * width + other)[other >= 0], minlength=bins * width).reshape(bins, width)


def _best_cut(totals: Floats, starts: Indices, first: int, last: int) -> tuple[float, float, int]:
    """Of the edges within a bin: the greatest gain, how many rows are on its smaller side, and that edge."""
    whole, below = totals[last] - totals[first], totals[first + 1 : last] - totals[first]
    smaller = np.minimum(below[:, 0], whole[0] - below[:, 0])
    gains = np.zeros(len(below))
    if len(starts) and len(below):
        fit = _fit(below, starts) + _fit(whole - below, starts) - _fit(whole[None], starts)
        # A column counts for what it gains beyond chance, per value, so that none drowns out the rest.
        free = np.maximum(np.add.reduceat(whole > 0, starts, dtype=int) - 1, 1)
        chance = free * np.log(totals[-1, 0])
        values = np.maximum(np.diff([*starts, len(whole)]) - 1, 1)
        gains = (np.maximum(fit - chance, 0) / values).sum(axis=1) * (smaller >= _FEWEST_ROWS)
    return max(zip(gains.tolist(), smaller.tolist(), range(first + 1, last), strict=True), default=(0, 0, 0))


def _fit(counts: Floats, starts: Indices) -> Floats:
    """For each line of counts, the log-likelihood of each other column under its own frequencies."""
    sums = np.add.reduceat(counts, starts, axis=1)
    each = np.add.reduceat(counts * np.log(counts.clip(1)), starts, axis=1)
    return np.asarray(each - sums * np.log(sums.clip(1)))


def _label(start: Cut, end: Cut) -> str:
    low, high = number_text(start[0]), number_text(end[0])
    if start[0] == -np.inf:
        return f"{'≤' if end[1] else '<'} {high}"
    if end[0] == np.inf:
        return f"{'>' if start[1] else '≥'} {low}"
    return low if low == high else f"{'(' if start[1] else '['}{low}, {high}{']' if end[1] else ')'}"


def _within(start: Cut, end: Cut) -> float:
    """A number for a bin that no training row is in."""
    if not start[1]:
        return start[0]
    if end[1]:
        return end[0]
    return end[0] - 1 if start[0] == -np.inf else min(start[0] + 1, (start[0] + end[0]) / 2)
