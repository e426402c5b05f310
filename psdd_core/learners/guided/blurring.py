"""Bins have an order, which one-hot variables forget. Blurred copies of the rows put it back.

A row in one bin then speaks a little for the bins beside it, as in a kernel density estimate.
"""

from dataclasses import replace
from itertools import compress

import numpy as np

from psdd_core.learners.guided.statistics import DistinctRows, PreparedRows
from psdd_core.logic.truth import holds
from psdd_core.rows import Indices

BLURRED_ROWS, BLURRED_CELLS = 6_000, 4_000_000
"""The most that all copies hold together. A table too large for two copies has little need of them."""


def copies_to_blur(prepared: PreparedRows) -> int:
    """0 where blurring would change nothing, or not pay."""
    rows, variables = prepared.rows.shape
    copies = min(BLURRED_ROWS, BLURRED_CELLS // variables) // rows
    return copies if copies > 1 and _ordered_columns(prepared) else 0


def blurred(prepared: PreparedRows, chance: float, rng: np.random.Generator) -> PreparedRows:
    """Each number may move to a neighbouring bin, with this `chance`, except in the validation rows."""
    if not (chance and (copies := copies_to_blur(prepared))):
        return prepared
    originals = np.tile(prepared.rows, (copies, 1))
    rows = originals.copy()
    for xs in _ordered_columns(prepared):
        bins, sizes = rows[:, xs].argmax(axis=1), prepared.rows[:, xs].sum(axis=0)
        steps = rng.choice([-1, 0, 1], len(bins), p=[chance / 2, 1 - chance, chance / 2])
        beside = (bins + steps).clip(0, len(xs) - 1)
        # Metropolis's rule keeps each bin's share of the rows.
        bins = np.where(rng.random(len(bins)) * sizes[bins] < sizes[beside], beside, bins)
        rows[:, xs] = np.eye(len(xs), dtype=np.int8)[bins]
    broken = ~holds(prepared.formula.expr, prepared.formula.variables, rows)
    rows[broken] = originals[broken]
    distinct = DistinctRows.of(rows, rng)
    return replace(prepared, rows=rows, train=DistinctRows(distinct.rows, distinct.counts / copies))


def _ordered_columns(prepared: PreparedRows) -> list[Indices]:
    return [xs for xs in compress(prepared.columns, prepared.is_ordered) if len(xs) > 2]
