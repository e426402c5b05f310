"""Where to cut a column of numbers into bins.

A few cuts go where other columns change abruptly, such as at the age from which people may drive. The other
cuts divide the column evenly, because a model can say nothing about a number that is finer than its bin.
"""

import math
from bisect import insort
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

import numpy as np

from psdd_core.logic.columns.bin_contents import with_contents
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import number_text
from psdd_core.rows import Floats, Indices

Cut = tuple[float, bool]
"""A number, and whether that number itself belongs to the bin below."""

SAMPLE, COMPARED_COLUMNS = 30_000, 40
"""This many rows and other columns are enough to place the cuts."""
FEWEST_BINS, MOST_BINS = 4, 32
_BINS_IN_A_TABLE = 160
"""Each bin is a variable, so the number columns of a wide table share about this many bins."""
_CANDIDATES = 100
_WEIGHT_OF_SIZES = 0.3
"""How much the numbers' sizes count beside their ranks, where a column is divided evenly."""
_FEWEST_IN_A_BIN = 3
"""A smaller bin could not store its mean, which would give away a single row's number."""
_FEWEST_ROWS = 5
"""A cut that is made for the sake of other columns leaves at least this many rows on each side."""


def binned(name: str, numbers: Floats, cuts: Sequence[Cut], one_hot: bool = False) -> Column:
    """The column with these cuts, and with what each bin remembers of the numbers in it.

    >>> age = binned("age", np.array([0, 0, 3, 5, 9, 40]), [(0, True), (14, False)])
    >>> age.values
    ('≤ 0', '(0, 14)', '≥ 14')
    """
    ordered = tuple(sorted({(float(x), lower) for x, lower in cuts}))
    bounds = list(pairwise([(-np.inf, True), *ordered, (np.inf, False)]))
    column = replace(Column.of(name, [_label(*pair) for pair in bounds], "number", one_hot), cuts=ordered)
    return with_contents(column, numbers)


def bin_count(rows: int, number_columns: int) -> int:
    """How many bins a column gets. As for a histogram, that grows with the cube root of the rows.

    >>> bin_count(150, 4), bin_count(5000, 4), bin_count(5000, 30)
    (8, 26, 8)
    """
    affordable = max(_BINS_IN_A_TABLE // number_columns, 2 * FEWEST_BINS)
    return max(min(round(1.5 * rows ** (1 / 3)), affordable, MOST_BINS), FEWEST_BINS)


def choose_cuts(
    numbers: Floats, others: Sequence[Indices], required: Sequence[Cut] = (), number_columns: int = 1
) -> list[Cut]:
    """The cuts for a column, including the `required` ones. A very common value gets a bin of its own.

    Each of the `others` is another column, as the index of each row's value. The index is negative in a gap.
    `number_columns` says how many of the table's columns are cut into bins.

    >>> age = np.arange(80.0)
    >>> (17, False) in choose_cuts(age, [(age >= 17).astype(int)])
    True
    """
    known = ~np.isnan(numbers)
    numbers, others = numbers[known], [other[known] for other in others]
    bins = bin_count(len(numbers), number_columns)
    fixed = {*required, *_around_common_value(numbers)}
    candidates = sorted({*fixed, *_round_cuts(numbers, fixed)})
    # The candidates cut the column into thin slices. Edge i lies between slices i - 1 and i.
    slices = Column("", "number", cuts=tuple(candidates)).places(numbers)
    edges = [0, *(candidates.index(cut) + 1 for cut in sorted(fixed)), len(candidates) + 1]
    edges = _with_abrupt_changes(edges, slices, others, bins // 3)
    edges = _with_even_cuts(edges, slices, numbers, bins)
    return [candidates[edge - 1] for edge in edges[1:-1]] or [(numbers.max(), True)]


def _with_abrupt_changes(
    edges: list[int], slices: Indices, others: Sequence[Indices], most: int
) -> list[int]:
    """Add up to `most` edges, each where the other columns differ most between its two sides."""
    # Running totals over the slices: of the rows, and then of each value of each other column.
    tables = [_counts(slices, np.zeros_like(slices), edges[-1])]
    tables += [_counts(slices, other, edges[-1]) for other in others if other.max() > 0]
    totals = np.vstack([np.zeros(sum(table.shape[1] for table in tables)), np.hstack(tables).cumsum(axis=0)])
    starts = np.cumsum([table.shape[1] for table in tables])[:-1]
    best_within, edges = cache(partial(_best_cut, totals, starts)), edges.copy()
    for _ in range(most):
        gain, _, edge = max(best_within(*pair) for pair in pairwise(edges))
        if not gain:
            break
        insort(edges, edge)
    return edges


def _with_even_cuts(edges: list[int], slices: Indices, numbers: Floats, bins: int) -> list[int]:
    """Add edges until there are `bins` bins, so that the numbers vary as little as possible within bins.

    This is one-dimensional k-means, solved exactly by dynamic programming. It measures each number both by
    its size and by its rank. Sizes alone would spend the bins on outliers, and ranks alone would leave a long
    tail in one bin.
    """
    ordered = np.sort(numbers)
    ranks = ordered.searchsorted(numbers, "left") + ordered.searchsorted(numbers, "right")
    sizes = numbers / (np.abs(numbers).max() or 1)  # so that squaring cannot overflow
    spread = _spread_between_edges(slices, ranks, edges[-1])
    spread += _WEIGHT_OF_SIZES * _spread_between_edges(slices, sizes, edges[-1])
    rows_before = np.append(0, np.bincount(slices, minlength=edges[-1]).cumsum())
    # Every spread is below 2, so a bin of too few rows is made only where a given edge forces it.
    spread += 2 * (rows_before - rows_before[:, None] < _FEWEST_IN_A_BIN)
    for edge in edges:
        spread[:edge, edge + 1 :] = np.inf  # No bin may reach across an edge that is already there.
    # Each round adds a bin. `least[j]` is then the least spread of bins that cover the slices before edge j.
    least, starts = spread[0], list[Indices]()
    for _ in range(min(max(bins, len(edges) - 1), edges[-1]) - 1):
        extended = least[:, None] + spread
        if extended[:, -1].min() > least[-1] + 1 and starts:
            break  # One more bin would have too few rows.
        starts.append(extended.argmin(axis=0))
        least = extended.min(axis=0)
    chosen = [edges[-1]]
    for start in reversed(starts):
        chosen.append(int(start[chosen[-1]]))
    return [0, *reversed(chosen)]


def _spread_between_edges(slices: Indices, measure: Floats | Indices, count: int) -> Floats:
    """For each two edges, the share of the measure's variance that lies within a bin between those edges."""
    standard = (measure - measure.mean()) / (measure.std() or 1)
    running = [np.append(0, np.bincount(slices, standard**power, count).cumsum()) for power in range(3)]
    rows, sums, squares = (totals - totals[:, None] for totals in running)
    in_order = np.triu(np.ones_like(rows, bool), 1)
    return np.where(in_order, squares - sums**2 / rows.clip(1), np.inf) / len(measure)


def quantile_places(numbers: Floats) -> Indices:
    """Each number's quartile, which stands in for its bin until the column's own cuts are chosen."""
    known = numbers[~np.isnan(numbers)]
    edges = np.unique(np.quantile(known, [0.25, 0.5, 0.75])) if len(known) else known
    return np.where(np.isnan(numbers), -1, edges.searchsorted(numbers))


def _around_common_value(numbers: Floats) -> list[Cut]:
    """The cuts that isolate a value which a third of the rows share, such as the 0 of a capital gain."""
    values, counts = np.unique(numbers, return_counts=True)
    if counts.max() < max(len(numbers) / 3, 3):
        return []
    common = values[top := counts.argmax()]
    below = [(common, False)] if top > 0 else []
    above = [(common, True)] if top < len(values) - 1 else []
    return below + above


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
    """The number with the fewest digits that is above `low` and at most `high`.

    >>> _roundest(38.7, 41.2), _roundest(7.25, 7.75), _roundest(4, 5)
    (40.0, 7.5, 5.0)
    """
    first = -math.floor(math.log10(max(abs(low), abs(high)))) - 1
    rounded = (
        round(near, digits) for digits in range(first, first + 17) for near in (low / 2 + high / 2, high)
    )
    return float(next((x for x in rounded if low < x <= high), high))


def _counts(slices: Indices, other: Indices, count: int) -> Indices:
    """For each of `count` slices, how many rows have each value of the other column."""
    width = other.max() + 1
    return np.bincount((slices * width + other)[other >= 0], minlength=count * width).reshape(count, width)


def _best_cut(totals: Floats, starts: Indices, first: int, last: int) -> tuple[float, float, int]:
    """Find the edge between `first` and `last` that gains most in the other columns' log-likelihood.

    Returns the gain, the number of rows on the edge's smaller side, which breaks ties, and the edge.
    """
    whole, below = totals[last] - totals[first], totals[first + 1 : last] - totals[first]
    smaller = np.minimum(below[:, 0], whole[0] - below[:, 0])
    gains = np.zeros(len(below))
    if len(starts) and len(below):
        fit = _fit(below, starts) + _fit(whole - below, starts) - _fit(whole[None], starts)
        # A column counts for what it gains beyond chance. The gain is divided by the column's number of
        # values, so that no column drowns out the rest.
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
