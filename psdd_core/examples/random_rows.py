"""Rows for a formula that comes with none."""

import numpy as np

from psdd_core.circuit.fitting import estimate
from psdd_core.logic.formula import Formula
from psdd_core.queries.basic import draw_rows
from psdd_core.rows import Rows
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings

_SEED = 2**40
"""Far from the seeds that people try, so that the circuit behind the rows is not among theirs."""


def random_rows(formula: Formula, count: int = 500) -> Rows:
    """Drawn from a sampled circuit with random weights, so all satisfy the formula.

    >>> from psdd_core.logic.syntax.parser import parse
    >>> set(random_rows(parse("A xor B")).sum(axis=1).tolist())
    {1}
    """
    # Stored links show these rows, so the settings must go on giving the same circuit.
    circuit = sample(formula, Settings(seed=_SEED, whole_columns=False)).circuit
    counts = np.random.default_rng(_SEED).exponential(size=len(circuit.log_parameters))
    return draw_rows(estimate(circuit, counts, pseudocount=0.1), count)
