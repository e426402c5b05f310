"""The Kullback-Leibler divergence between two models."""

import math
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.checks import is_deterministic
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.engine.schedule import SUM
from psdd_core.circuit.mixture import Psdd, parts
from psdd_core.errors import TooLargeError
from psdd_core.queries.basic import draw_worlds, edge_probabilities
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.likeliest import every_world, top_worlds
from psdd_core.queries.multiplication import check_comparable, normalised, pair, same_vtree

DRAWN_WORLDS = 20_000
"""How many worlds are drawn to estimate a divergence that cannot be computed exactly."""
LISTED_WORLDS = 10_000
"""If at most this many worlds have a probability above 0, the divergence is summed over all of them."""


class Divergence(NamedTuple):
    nats: float
    """Infinite if the other model gives probability 0 to a world that the model can draw."""
    exact: bool
    """False if the divergence is estimated from drawn worlds."""


def divergence(model: Psdd, other: Psdd) -> Divergence:
    """KL(model ‖ other): the mean of ln(model's probability / other's probability) over the model's worlds.

    It is exact for two deterministic circuits on one vtree, and for any models with few worlds.
    """
    check_comparable(model, other)
    if (nats := _on_one_vtree(model, other)) is not None:
        return Divergence(nats, exact=True)
    posterior = Posterior(model)
    listed = every_world(posterior)
    if not listed and sum(_path_count(circuit) for circuit, _ in parts(model)) <= LISTED_WORLDS:
        listed = top_worlds(posterior, LISTED_WORLDS + 1)[:2]
    if listed:
        worlds, logs = listed
    else:
        logs = model.log_likelihoods(worlds := draw_worlds(model, DRAWN_WORLDS))
    index = {name: x for x, name in enumerate(model.variables)}
    ratios = logs - other.log_likelihoods(worlds[:, [index[name] for name in other.variables]])
    if np.isinf(ratios).any():
        return Divergence(math.inf, exact=True)
    return Divergence(max(float(np.exp(logs) @ ratios if listed else ratios.mean()), 0.0), exact=bool(listed))


def _on_one_vtree(model: Psdd, other: Psdd) -> float | None:
    """The exact divergence of two deterministic circuits on one vtree, if their product fits; else None.

    A world then takes one path through each circuit, so its log ratio is a sum over the paired edges.
    """
    circuits = [circuit for circuit, _ in (*parts(model), *parts(other))]
    first, second = circuits[:2]
    if (
        len(circuits) > 2
        or not same_vtree(first.vtree, second.vtree)
        or not all(map(is_deterministic, circuits))
    ):
        return None
    try:
        paired = pair(first, second)
    except TooLargeError:
        return None
    if paired is None:
        return math.inf
    as_first, _ = normalised(paired.structure, paired.first_weights)
    if _path_count(as_first) < _path_count(first):
        return math.inf
    used = paired.first_weights > -np.inf
    ratios = paired.first_weights[used] - paired.second_weights[used]
    return max(float(edge_probabilities(as_first)[used] @ ratios), 0.0)


def _path_count(circuit: Circuit) -> int:
    """How many paths have a probability above 0. In a deterministic circuit, each is a different world."""
    schedule = circuit.schedule
    has_weight = schedule.lines((circuit.log_parameters > -np.inf).astype(int), 0).astype(object)
    return int(schedule.upward(SUM, np.ones((len(circuit.variables), 2, 1), object), has_weight)[-1, 0])
