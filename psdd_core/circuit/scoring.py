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
from psdd_core.figures import fixed
from psdd_core.rows import Bools, Cases, Floats, Indices, Rows, cases_text


@dataclass(frozen=True, repr=False)
class Score:
    """A model's log-likelihood on a table. If the table has counts, every figure is over its cases."""

    rows: float
    impossible_rows: float
    """The rows of probability 0, whether by the model's logic or by its weights."""
    broken_rows: float
    """The rows that break the formula, or the circuit's own logic. Only these rows are left out."""
    log_likelihood: float
    """The total over the rows that are not broken, in nats. It is -inf if one of them has probability 0."""

    @property
    def mean_log_likelihood(self) -> float:
        """The log-likelihood per row that obeys the formula, or -inf if no row does."""
        obeying = self.rows - self.broken_rows
        return self.log_likelihood / obeying if obeying > 0 else -math.inf

    def __repr__(self) -> str:
        scored = f"{cases_text(self.rows - self.broken_rows)} of {cases_text(self.rows)} rows"
        return f"<Score: mean log-likelihood {fixed(self.mean_log_likelihood)} over {scored}>"


def score(model: Model, data: Rows | Cases, broken: Indices | None = None) -> Score:
    """Score the rows or cases. `broken` lists the rows that break a formula which the model may not know."""
    cases = Cases.of(data)
    is_plain = cases.counts is None and cases.broken is None and (broken is None or not len(broken))
    if not (is_plain and isinstance(model, Circuit)):
        return _row_by_row(model, cases, broken)
    rows = cases.rows
    # A circuit's total needs only the number of rows that take each edge, which is quicker to find.
    weights = model.schedule.lines(model.log_parameters, 0)
    counted, impossible, total = np.zeros(len(rows), bool), 0, 0.0
    for which, _, taken, possible in traces(model.schedule, rows):
        used = taken.nonzero()
        if (subtotal := float((taken[used] * weights[used]).sum())) > -np.inf:
            counted[which] = True
            impossible += len(which) - int(bits.count(possible))
            total += subtotal
    rest = _row_by_row(model, Cases(rows[~counted]))
    return Score(
        len(rows),
        impossible + rest.impossible_rows,
        impossible + rest.broken_rows,
        total + rest.log_likelihood,
    )


def breaks_logic(model: Model, rows: Rows, log_likelihoods: Floats) -> Bools:
    """Which rows the model would rule out whatever its weights. For a baseline there are none."""
    breaks: Bools = (log_likelihoods == -np.inf) & isinstance(model, Circuit | Mixture)
    for circuit in model.members if isinstance(model, Mixture) else [model]:
        if isinstance(circuit, Circuit) and breaks.any():
            leaves = np.where((circuit.kind == BERNOULLI)[:, None], np.log(0.5), circuit.leaf_log_weight)
            uniform = np.concatenate([leaves.ravel(), -np.log(np.diff(circuit.first)[circuit.parent])])
            breaks[breaks] = circuit.with_parameters(uniform).log_likelihoods(rows[breaks]) == -np.inf
    return breaks


def _row_by_row(model: Model, cases: Cases, broken: Indices | None = None) -> Score:
    each = np.where(cases.known_broken, -np.inf, model.log_likelihoods(cases.rows))
    breaks = breaks_logic(model, cases.rows, each) | cases.known_broken
    if broken is not None:
        breaks[broken] = True
    total = cases.sum(np.where(breaks, 0, each))
    return Score(cases.total, cases.take(each == -np.inf).total, cases.take(breaks).total, total)
