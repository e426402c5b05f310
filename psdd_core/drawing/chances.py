"""What a node's picture shows: for each variable, whether it is forced, and otherwise how likely it is."""

from collections.abc import Mapping, Sequence

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.paths import node_marginals
from psdd_core.logic.bdd.bdds import FALSE, TRUE, Bdds

Chances = Mapping[str, float]
"""For each variable in scope, how likely it is to be true. Exactly 0 or 1 means that it is forced."""

MOST_BDD_NODES = 3_000
_NEARLY = 1e-12
"""Keeps a very likely or unlikely value from being rounded to a forced one."""


def node_chances(circuit: Circuit, nodes: Sequence[int]) -> list[dict[str, float]]:
    """For each node, Pr(X) under its own distribution, for each X in its scope."""
    return [
        {
            circuit.variables[x]: _chance(*marginals[x])
            for x in sorted(circuit.vtree.scope(circuit.vnode[node]))
        }
        for node, marginals in zip(nodes, node_marginals(circuit, nodes), strict=True)
    ]


def formula_chances(bdds: Bdds, formula: int, scope: Sequence[int]) -> dict[str, float] | None:
    """For each X in scope, the share of a formula's models in which it is true; None if its BDD is large.

    >>> bdds = Bdds("ABC")
    >>> formula_chances(bdds, bdds.conjoin(bdds.literal(0, False), bdds.literal(2, True)), [0, 1, 2])
    {'A': 0.0, 'B': 0.5, 'C': 1.0}
    """
    below, stack = {formula}, [formula]
    while stack:
        new = set(bdds.node(stack.pop())[1:]) - below
        below |= new
        stack += new
        if len(below) > MOST_BDD_NODES:
            return None
    # Whole numbers keep a forced value exact. `ways` counts the worlds that lead to a BDD node, and `excess`
    # the models with X less those with ¬X.
    everything = bdds.count(TRUE)
    ways, excess = dict.fromkeys(below, 0) | {formula: everything}, dict.fromkeys(scope, 0)
    for node in sorted(below - {FALSE, TRUE}, key=lambda node: bdds.levels[bdds.node(node)[0]]):
        (x, low, high), half = bdds.node(node), ways[node] // 2
        ways[low] += half
        ways[high] += half
        excess[x] = excess.get(x, 0) + half * (bdds.count(high) - bdds.count(low))
    models = everything * bdds.count(formula)
    return {bdds.variables[x]: _chance(models - excess[x], models + excess[x]) for x in sorted(scope)}


def _chance(false: float, true: float) -> float:
    if not (false and true):
        return 0.0 if false else 1.0
    return min(max(float(true / (false + true)), _NEARLY), 1 - _NEARLY)
