"""How well a model explains a table."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.engine import bits
from psdd_core.circuit.engine.evaluation import traces
from psdd_core.circuit.model import Model
from psdd_core.rows import Floats, Rows


@dataclass(frozen=True)
class Score:
    rows: int
    impossible_rows: int
    log_likelihood: float
    """The total over the possible rows."""

    @classmethod
    def of(cls, log_likelihoods: Floats) -> Score:
        possible = log_likelihoods[log_likelihoods > -np.inf]
        return cls(len(log_likelihoods), len(log_likelihoods) - len(possible), float(possible.sum()))

    @property
    def mean_log_likelihood(self) -> float:
        """The mean over the possible rows; -inf if there are none."""
        possible = self.rows - self.impossible_rows
        return self.log_likelihood / possible if possible else -math.inf


def score(model: Model, rows: Rows) -> Score:
    if not isinstance(model, Circuit):
        return Score.of(model.log_likelihoods(rows))
    # A circuit's total needs only how many rows take each edge, not which.
    weights = model.schedule.lines(model.log_parameters, 0)
    counted, impossible, total = np.zeros(len(rows), bool), 0, 0.0
    for which, _, counts, possible in traces(model.schedule, rows):
        used = counts.nonzero()
        if (subtotal := float((counts[used] * weights[used]).sum())) > -np.inf:
            counted[which] = True
            impossible += len(which) - int(bits.count(possible))
            total += subtotal
    rest = Score.of(model.log_likelihoods(rows[~counted]))
    return Score(len(rows), impossible + rest.impossible_rows, total + rest.log_likelihood)
