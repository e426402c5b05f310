"""How well a model explains a table."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from psdd_core.circuit.circuit import BERNOULLI, Circuit
from psdd_core.circuit.engine import bits
from psdd_core.circuit.engine.evaluation import traces
from psdd_core.circuit.mixture import Mixture
from psdd_core.circuit.model import Model
from psdd_core.logic.truth import Bools
from psdd_core.rows import Floats, Indices, Rows


@dataclass(frozen=True)
class Score:
    rows: int
    impossible_rows: int
    """Those of probability 0, whether by the model's logic or by its weights."""
    broken_rows: int
    """Those that break the formula, or the circuit's own logic. Only these are left out."""
    log_likelihood: float
    """The total over the other rows: -inf if the model rules out one of them."""

    @property
    def mean_log_likelihood(self) -> float:
        """-inf if no row obeys the formula."""
        lawful = self.rows - self.broken_rows
        return self.log_likelihood / lawful if lawful else -math.inf


def score(model: Model, rows: Rows, broken: Indices | None = None) -> Score:
    """`broken` are the rows that break a formula which the model may not know."""
    if broken is not None and len(broken):
        rest, ruled_out = score(model, np.delete(rows, broken, 0)), score(model, rows[broken]).impossible_rows
        return Score(
            len(rows), rest.impossible_rows + ruled_out, rest.broken_rows + len(broken), rest.log_likelihood
        )
    if not isinstance(model, Circuit):
        return _row_by_row(model, rows)
    # A circuit's total needs only how many rows take each edge, not which.
    weights = model.schedule.lines(model.log_parameters, 0)
    counted, impossible, total = np.zeros(len(rows), bool), 0, 0.0
    for which, _, counts, possible in traces(model.schedule, rows):
        used = counts.nonzero()
        if (subtotal := float((counts[used] * weights[used]).sum())) > -np.inf:
            counted[which] = True
            impossible += len(which) - int(bits.count(possible))
            total += subtotal
    rest = _row_by_row(model, rows[~counted])
    return Score(
        len(rows),
        impossible + rest.impossible_rows,
        impossible + rest.broken_rows,
        total + rest.log_likelihood,
    )


def breaks_logic(model: Model, rows: Rows, log_likelihoods: Floats) -> Bools:
    """Which rows no weights would make possible. A baseline has no logic."""
    breaks: Bools = (log_likelihoods == -np.inf) & isinstance(model, Circuit | Mixture)
    for circuit in model.members if isinstance(model, Mixture) else [model]:
        if isinstance(circuit, Circuit) and breaks.any():
            leaves = np.where((circuit.kind == BERNOULLI)[:, None], np.log(0.5), circuit.leaf_log_weight)
            uniform = np.concatenate([leaves.ravel(), -np.log(np.diff(circuit.first)[circuit.parent])])
            breaks[breaks] = circuit.with_parameters(uniform).log_likelihoods(rows[breaks]) == -np.inf
    return breaks


def _row_by_row(model: Model, rows: Rows) -> Score:
    each = model.log_likelihoods(rows)
    breaks = breaks_logic(model, rows, each)
    return Score(len(rows), int((each == -np.inf).sum()), int(breaks.sum()), float(each[~breaks].sum()))
