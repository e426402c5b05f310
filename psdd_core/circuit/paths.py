"""The probability that a drawn world reaches each node of a circuit, and the path of one given world."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.engine.evaluation import node_values
from psdd_core.circuit.engine.schedule import LOG_MAX, SUM
from psdd_core.rows import Floats, Rows

_LEAST_LOG_WEIGHT = -1e9
"""Stands for a weight of 0, so that a path through it is still found."""


class Turn(NamedTuple):
    """A node on a world's path, with the element that the world takes there and its log weight."""

    node: int
    element: int | None
    """None at a leaf, whose factor is the probability of the world's value."""
    log_factor: float


def reach(circuit: Circuit, top: int) -> Floats:
    """For each node, the probability that a world drawn from the node `top` passes through it."""
    schedule = circuit.schedule
    return np.bincount(schedule.parent, schedule.edges(_flows(circuit, [top]))[:, 0]).astype(float)


def node_marginals(circuit: Circuit, nodes: Sequence[int]) -> list[Floats]:
    """For each node, Pr(¬X) and Pr(X) under its own distribution. Both are 0 for an X outside its scope."""
    return [circuit.schedule.at_inputs(flows) for flows in _flows(circuit, nodes).T]


def world_path(circuit: Circuit, world: Rows) -> list[Turn]:
    """The path of a complete world from the root down, with one node for each vtree node.

    The factors multiply to the world's probability. The path is empty if the circuit's logic rules the world
    out. If elements overlap, so that there are several paths, this is the likeliest one.
    """
    values = node_values(circuit.schedule, circuit.log_parameters.clip(_LEAST_LOG_WEIGHT), LOG_MAX, world)
    terms = circuit.log_weight.clip(_LEAST_LOG_WEIGHT) + values[circuit.prime] + values[circuit.sub]
    turns, queue = [], [circuit.root] if values[-1] > -np.inf else []
    for node in queue:
        if elements := circuit.elements(node):
            best = elements.start + int(terms[elements.start : elements.stop].argmax())
            turns.append(Turn(node, best, float(circuit.log_weight[best])))
            queue += int(circuit.prime[best]), int(circuit.sub[best])
        else:
            turns.append(Turn(node, None, float(circuit.leaf_log_weight[node, world[circuit.vnode[node]]])))
    return turns


def _flows(circuit: Circuit, tops: Sequence[int]) -> Floats:
    """For each line of the schedule and each top, the probability that a world drawn from there takes it."""
    schedule = circuit.schedule
    flows = schedule.table(np.empty(len(tops)))
    flows[:-1] = schedule.lines(np.exp(circuit.log_parameters), 0)[:, None]
    schedule.downward(SUM, flows, np.zeros(len(tops)), tops)
    return flows
