"""What a bin remembers of its training numbers, and how a number is chosen within a bin.

A circuit models only which bin a number is in. To draw or fill in the number itself, each bin keeps the
means of equally large groups of its sorted numbers. A mean is saved with the model, so it is always taken
over several cases and never gives away one row's own value.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

import numpy as np

from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import value_number
from psdd_core.logic.expression import Expr, conjunction, literal
from psdd_core.rows import Bools, Floats, Indices

FEWEST_CASES = 3
"""A saved mean is taken over at least this many cases."""
GROUPS = 64
"""A column has about this many groups at most. Drawn numbers match the data to within about one group."""
_MOST_DECIMALS = 290
"""The search for a column's `step` stops here, near the smallest power of ten that a float can hold."""


def with_contents(column: Column, numbers: Floats, counts: Floats | None = None) -> Column:
    """The binned column with its `typical`, `quantiles` and `step` set from the training numbers.

    A bin with too few cases is described by its cut points alone.

    >>> pay = Column("pay", "number", ("< 50", "≥ 50"), ("pay_≥ 50",), cuts=((50.0, False),))
    >>> pay = with_contents(pay, np.array([1, 2, 4, 10, 20, 40, 987]))
    >>> pay.typical, pay.quantiles
    ((12.83, 50.0), ((2.33, 23.33), (50.0,)))
    """
    weights = np.ones(len(numbers)) if counts is None else counts
    known = np.flatnonzero(~np.isnan(numbers) & (weights > 0))
    known = known[numbers[known].argsort()]
    numbers, weights = numbers[known], weights[known]
    column = replace(column, step=_step(numbers))
    places, typical, quantiles = column.places(numbers), [], []
    for place, (low, high) in enumerate(zip(*bin_ranges(column), strict=True)):
        inside = places == place
        if (cases := weights[inside].sum()) >= FEWEST_CASES:
            groups = min(int(cases // FEWEST_CASES), math.ceil(GROUPS * cases / weights.sum()))
            means = _group_means(numbers[inside], weights[inside], groups)
        else:
            means = np.array([np.mean([end for end in (low, high) if math.isfinite(end)])])
        mean, *rounded = (
            _rounded(np.array([means.mean(), *means]), column.step / 100).clip(low, high).tolist()
        )
        typical.append(mean)
        quantiles.append(tuple(rounded) if cases else ())
    return replace(column, typical=tuple(typical), quantiles=tuple(quantiles))


def bin_ranges(column: Column) -> tuple[Floats, Floats]:
    """For each bin, the least and the greatest number in it that is a multiple of the column's `step`.

    A bin with no such number, such as (3, 4) among whole numbers, gets its midpoint for both.
    """
    cuts, in_lower = (np.array(side) for side in zip(*column.cuts, strict=True))
    starts = np.where(in_lower, np.nextafter(cuts, np.inf), cuts)
    ends = np.where(in_lower, cuts, np.nextafter(cuts, -np.inf))
    lows = np.array([-np.inf, *_rounded_up(starts, column.step)])
    highs = np.array([*(0.0 - _rounded_up(-ends, column.step)), np.inf])
    middles = np.array([0, *(cuts[:-1] / 2 + cuts[1:] / 2), 0])
    return np.where(lows > highs, middles, lows), np.where(lows > highs, middles, highs)


def holds_one_number(column: Column, place: int, value: str) -> bool:
    """Whether `value` is the column's only number in this bin, as 3 is the only whole number in [3, 4)."""
    if not 0 < place < len(column.cuts):
        return False
    if column.cuts[place - 1][0] == column.cuts[place][0]:
        return True
    lows, highs = bin_ranges(column)
    return bool(column.quantiles and lows[place] == highs[place] == value_number(value))


def in_occupied_bins(columns: Sequence[Column]) -> list[Expr]:
    """For each column that has bins with no training number, the constraint that it is in none of them.

    A formula's thresholds make such bins, as `kids = 0` makes one below 0.
    """
    return [
        conjunction(
            literal(variable, not truth)
            for (variable, truth), means in zip(column.literals, column.quantiles, strict=True)
            if not means
        )
        for column in columns
        if any(column.quantiles) and not all(column.quantiles)
    ]


def draw_numbers(column: Column, places: Indices, rng: np.random.Generator) -> Floats:
    """A random number in each of these bins, distributed as the bin's training numbers were."""
    numbers = column.numbers[places]
    if not column.quantiles:
        return numbers
    lows, highs = bin_ranges(column)
    occupied = [place for place, means in enumerate(column.quantiles) if means]
    shares = rng.random(len(places))
    for place in occupied:
        means, inside = np.array(column.quantiles[place]), places == place
        # The quantile function runs through the groups' means, and on for half a group at each end. It stops
        # at the outermost means, beyond which numbers such as negative counts may not exist.
        room = min(means[0] - lows[place], highs[place] - means[-1])
        below, above = np.diff(means)[[0, -1]] / 2 if len(means) > 1 else (room, room)
        first = means[0] if place == occupied[0] else max(means[0] - below, lows[place])
        last = means[-1] if place == occupied[-1] else min(means[-1] + above, highs[place])
        centres = (np.arange(len(means)) + 0.5) / len(means)
        numbers[inside] = np.interp(shares[inside], [0, *centres, 1], [first, *means, last])
    return _nearest_in_bins(column, numbers, places)


def nearest_allowed(column: Column, targets: Floats, allowed: Bools) -> tuple[Indices, Floats]:
    """For each target, the nearest number that the column can hold, as its place and the number itself.

    `allowed` says for each target and each value or bin whether it may be chosen. A bin with no training
    number is chosen only if no other bin is allowed.
    """
    candidates = np.broadcast_to(column.numbers, allowed.shape)
    if column.quantiles:
        candidates = _nearest_in_bins(column, targets[:, None], np.arange(len(column.values)))
        occupied = allowed & np.array([*map(bool, column.quantiles)])
        allowed = np.where(occupied.any(axis=1, keepdims=True), occupied, allowed)
    places = np.where(allowed, abs(candidates - targets[:, None]), np.inf).argmin(axis=1)
    return places, candidates[np.arange(len(places)), places]


def bin_variances(column: Column) -> Floats:
    """The variance within each bin, as far as the groups' means show it. It is 0 for exact values."""
    if not column.quantiles:
        return np.zeros(len(column.values))
    return np.array([np.var(means or [0]) for means in column.quantiles])


def _nearest_in_bins(column: Column, targets: Floats, places: Indices) -> Floats:
    """For each target, the nearest number that the column can hold in the bin at the matching place."""
    lows, highs = bin_ranges(column)
    numbers = _rounded(targets, column.step).clip(lows[places], highs[places])
    if not column.declared_numbers:
        return numbers
    declared = np.array(column.declared_numbers)
    distances = np.where(
        column.places(declared) == places[..., None], abs(declared - numbers[..., None]), np.inf
    )
    return np.asarray(declared[distances.argmin(axis=-1)])


def _group_means(numbers: Floats, weights: Floats, groups: int) -> Floats:
    """The means of equally large groups of the sorted numbers. A row's cases may fall in several groups."""
    cases = np.concatenate([[0], weights.cumsum()])
    # Summing the differences from the first number keeps large numbers that lie close together exact.
    sums = np.concatenate([[0], (weights * (numbers - numbers[0])).cumsum()])
    edges = np.linspace(0, cases[-1], groups + 1)
    return np.asarray(numbers[0] + np.diff(np.interp(edges, cases, sums)) / np.diff(edges))


def _step(numbers: Floats) -> float:
    """The greatest round number that divides all the numbers, up to the rounding errors of floats.

    >>> _step(np.array([1.5, 2.25, 4])), _step(np.array([3.0, 10])), _step(np.array([0.0, 987_600]))
    (0.25, 1.0, 100.0)
    """
    decimals, inexact = 0, numbers
    while decimals < _MOST_DECIMALS:
        inexact = inexact[~np.isclose(_rounded(inexact, float(f"1e-{decimals}")), inexact, 1e-14, 1e-300)]
        if not len(inexact):
            break
        decimals += 1
    # Only the last two digits count. Any greater divisor could be one row's own value.
    with np.errstate(over="ignore", invalid="ignore"):
        last_digits = np.nan_to_num((numbers * 10.0**decimals).round() % 100, nan=1).astype(int)
    return float(f"{np.gcd.reduce([100, *np.unique(last_digits)]) if len(numbers) else 1}e-{decimals}")


def _rounded(numbers: Floats, step: float) -> Floats:
    """The nearest multiples of `step`, without the stray digits that multiplying floats leaves."""
    decimals = -int(Decimal(f"{step:.3g}").as_tuple().exponent)
    with np.errstate(over="ignore", invalid="ignore"):
        rounded = ((numbers / step).round() * step).round(decimals)
    return np.where(np.isfinite(rounded), rounded, numbers) + 0.0


def _rounded_up(numbers: Floats, step: float) -> Floats:
    """For each number, the least multiple of `step` that is not below it."""
    nearest = _rounded(numbers, step)
    return np.maximum(np.where(nearest < numbers, _rounded(nearest + step, step), nearest), numbers)
