"""Questions for a circuit or a mixture. Events and evidence are any formulas over its variables."""

from typing import NamedTuple

import numpy as np

from psdd_core import limits
from psdd_core.circuit import checks, descent
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import edge_counts, uniform
from psdd_core.circuit.mixture import Psdd, by_structure, parts
from psdd_core.errors import PsddError
from psdd_core.logic.columns.bin_contents import in_occupied_bins
from psdd_core.logic.columns.worlds import ColumnValue, value_table
from psdd_core.logic.expression import TRUE, Expr, conjunction
from psdd_core.queries.conditioning import conditioned, log_probability
from psdd_core.queries.evidence import ImpossibleEvidenceError, Posterior, check_names
from psdd_core.queries.likeliest import every_world, top_worlds
from psdd_core.rows import MISSING, Floats, Rows

ENTROPY_DRAWS = 20_000
"""How many worlds are drawn to estimate an entropy that cannot be computed exactly."""


class World(NamedTuple):
    assignment: dict[str, ColumnValue]
    """The value of each column."""
    probability: float
    """The world's probability, given the evidence."""
    exact: bool
    """False if a more probable world may have been missed."""


class Entropy(NamedTuple):
    nats: float
    exact: bool
    """False if the entropy is estimated from drawn rows."""


def probability(model: Psdd, event: Expr, given: Expr = TRUE) -> float:
    """Pr(event | given)."""
    check_names(model, both := conjunction([event, given]))
    if (evidence := log_probability(model, given)) == -np.inf:
        raise ImpossibleEvidenceError
    return 1.0 if event == TRUE else min(1.0, float(np.exp(log_probability(model, both) - evidence)))


def condition(model: Psdd, given: Expr) -> Psdd:
    """The model of Pr(· | given)."""
    check_names(model, given)
    if (product := conditioned(model, given)[0]) is None:
        raise ImpossibleEvidenceError
    return product


def marginals(model: Psdd, given: Expr = TRUE) -> Floats:
    """Pr(X | given) for every variable X."""
    return Posterior(model, given).probabilities[:, 1]


def edge_probabilities(circuit: Circuit) -> Floats:
    """For each edge, the probability that a drawn world takes it."""
    return edge_counts(circuit, np.full((1, len(circuit.variables)), MISSING, np.int8))


def most_probable(model: Psdd, given: Expr = TRUE) -> World:
    """The most probable explanation (MPE): the likeliest world in which the evidence holds."""
    return likeliest_worlds(Posterior(model, given), 1)[0]


def likeliest_worlds(posterior: Posterior, count: int) -> list[World]:
    """The `count` likeliest worlds in order, each as a value for every column."""
    rows, logs, sure, _ = top_worlds(posterior, count)
    table = value_table(posterior.model.variables, posterior.model.columns, rows)
    return [
        World(dict(zip(table, values, strict=True)), float(np.exp(log)), place < sure)
        for place, (log, *values) in enumerate(zip(logs, *table.values(), strict=True))
    ]


def draw_rows(model: Psdd, count: int, given: Expr = TRUE, seed: int = 0) -> Rows:
    """Independent rows to show as data, drawn from the model given the evidence.

    A bin that holds no training number is avoided, unless the evidence requires it. So the rows do not follow
    the model's distribution exactly.
    """
    check_names(model, given)
    for occupied in in_occupied_bins(model.columns):
        if log_probability(model, narrower := conjunction([given, occupied])) > -np.inf:
            given = narrower
    return draw_worlds(model, count, given, seed)


def draw_worlds(model: Psdd, count: int, given: Expr = TRUE, seed: int = 0) -> Rows:
    """Independent worlds, drawn from the model given the evidence."""
    if count < 0 or seed < 0:
        raise PsddError("The number of rows and the seed must be 0 or more.")
    limits.check(count * len(model.variables), limits.TABLE_CELLS, "The table to draw", "cells")
    circuits, weights = zip(*parts(condition(model, given)), strict=True)
    rng, rows = np.random.default_rng(seed), np.empty((count, len(model.variables)), np.int8)
    source = rng.choice(len(circuits), count, p=np.divide(weights, sum(weights)))
    for member, circuit in enumerate(circuits):
        which = np.flatnonzero(source == member)
        rows[which] = descent.draw(circuit, len(which), rng)
    return rows


def entropy(model: Psdd, given: Expr = TRUE) -> Entropy:
    """The entropy of the model given the evidence: the mean of -ln Pr(world)."""
    # Conditioning keeps a circuit deterministic, and the unconditioned circuit is quicker to check.
    if _deterministic(model):
        circuit = parts(condition(model, given))[0][0]
        logs, shares, exact = circuit.log_parameters, edge_probabilities(circuit), True
    elif every := every_world(posterior := Posterior(model, given)):
        logs, shares, exact = every[1], np.exp(every[1]), True
    else:
        logs = model.log_likelihoods(draw_worlds(model, ENTROPY_DRAWS, given)) - posterior.log_evidence
        shares, exact = np.full(len(logs), 1 / len(logs)), False
    return Entropy(abs(float(shares @ np.nan_to_num(logs, neginf=0))), exact)


def model_count(model: Psdd, given: Expr = TRUE) -> int:
    """How many worlds the model's logic and `given` both allow, whatever their probability."""
    check_names(model, given)
    if _deterministic(model):
        allowed, _ = conditioned(uniform(parts(model)[0][0]), given)
        return checks.path_counts(allowed)[-1] if isinstance(allowed, Circuit) else 0
    bdds, roots = None, []
    for (member, _), *_ in by_structure(model):
        bdds, formulas = checks.node_formulas(member, bdds)
        roots.append(formulas[-1])
    assert bdds
    return bdds.count(bdds.conjoin(bdds.disjoin(*roots), bdds.compile(given)))


def _deterministic(model: Psdd) -> bool:
    (circuit, _), *others = parts(model)
    return not others and checks.is_deterministic(circuit)
