"""Where to cut a column of numbers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from psdd_core.logic.columns import Column
from psdd_core.logic.spellings import number_text
from psdd_core.rows import Floats

Cut = tuple[float, bool]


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


def choose_cuts(numbers: Floats, required: Sequence[Cut]) -> list[Cut]:
    numbers = np.sort(numbers[~np.isnan(numbers)])
    cuts, bins = list(required), int(np.clip(len(numbers) ** (1 / 3) * 0.7, 2, 10))
    values, counts = np.unique(numbers, return_counts=True)
    if counts.max() > len(numbers) / 3:
        common = values[top := counts.argmax()]
        cuts += [(common, False)] * bool(top) + [(common, True)] * bool(top < len(values) - 1)
        numbers = numbers[numbers != common]
    edges = {numbers[len(numbers) * i // bins] for i in range(1, bins)} if len(numbers) else set()
    return cuts + [(edge, False) for edge in edges if edge > numbers[0]]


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
