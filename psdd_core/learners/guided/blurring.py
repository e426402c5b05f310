"""Blurring gives bins back the order that their one-hot variables have lost.

The training rows are copied several times, and in each copy some numbers move to a nearby bin. A row then
also counts a little for the bins around its own, as in a kernel density estimate.
"""

from dataclasses import replace
from itertools import compress

import numpy as np

from psdd_core.learners.guided.statistics import DistinctRows, PreparedRows
from psdd_core.logic.truth import holds
from psdd_core.rows import Cases, Indices

BLURRED_ROWS, FEWEST_COPIES = 6_000, 4
"""A table is copied until it has about this many rows, and at least this many times if there is room."""
MOST_ROWS, MOST_CELLS = 24_000, 4_000_000
"""The room for all copies together. A table that is too large for two copies has little need of them."""


def copies_to_blur(prepared: PreparedRows) -> int:
    """How many blurred copies each case gets, or 0 if the table is large or has no ordered columns."""
    cases = np.ceil(prepared.train.counts).sum()
    most_rows = min(MOST_ROWS, MOST_CELLS // len(prepared.column_of))
    copies = int(min(max(BLURRED_ROWS // cases, FEWEST_COPIES), most_rows // cases))
    return copies if copies > 1 and _ordered_columns(prepared) else 0


def blurred(prepared: PreparedRows, blur: float, rng: np.random.Generator) -> PreparedRows:
    """Replace the training rows with blurred copies of the same total weight.

    A number's step is normal. Its standard deviation, in bins, is `blur` times the square root of the
    column's number of bins. A copy that would break the formula stays as the original row was.
    """
    if not (blur and (copies := copies_to_blur(prepared))):
        return prepared
    repeats = copies * np.ceil(prepared.train.counts).astype(int)
    originals = prepared.train.rows.repeat(repeats, axis=0)
    rows = originals.copy()
    for variables in _ordered_columns(prepared):
        bins, shares = rows[:, variables].argmax(axis=1), prepared.means[variables]
        steps = rng.normal(0, blur * np.sqrt(len(variables)), len(bins)).round().astype(int)
        proposed = np.where((bins + steps >= 0) & (bins + steps < len(variables)), bins + steps, bins)
        # Accepting steps by the Metropolis rule keeps each bin's share of the rows.
        bins = np.where(rng.random(len(bins)) * shares[bins] < shares[proposed], proposed, bins)
        rows[:, variables] = np.eye(len(variables), dtype=np.int8)[bins]
    broken = ~holds(prepared.formula.expr, prepared.formula.variables, rows)
    rows[broken] = originals[broken]
    counts = (prepared.train.counts / repeats).repeat(repeats)
    return replace(prepared, train=DistinctRows.of(Cases(rows, counts), rng))


def _ordered_columns(prepared: PreparedRows) -> list[Indices]:
    return [variables for variables in compress(prepared.columns, prepared.is_ordered) if len(variables) > 2]
