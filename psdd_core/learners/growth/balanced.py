"""LearnPSDD's first circuit, on a balanced vtree learned from mutual information."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.vtree import Nested
from psdd_core.errors import TooLargeError
from psdd_core.learners.growth.starts import compile_if_small, is_binding, ties
from psdd_core.logic.expression import TRUE
from psdd_core.logic.formula import Formula
from psdd_core.logic.ordering import components
from psdd_core.rows import Floats
from psdd_core.sampling.sampler import compile_circuit


def balanced_circuit(formula: Formula, information: Floats) -> Circuit:
    """The formula compiled on a balanced vtree. For ⊤ that is the factorized circuit."""
    heeded = formula if is_binding(formula) else Formula(TRUE, formula.variables)
    groups = [list(component.order) for component in components(heeded)]
    links = information + ties(formula)
    parts = [_balanced(group, links[np.ix_(group, group)]) for group in groups]
    shares = np.zeros((len(groups), len(links)))
    for share, group in zip(shares, groups, strict=True):
        share[group] = 1 / len(group)
    try:
        return compile_if_small(formula, _balanced(parts, shares @ links @ shares.T))
    except TooLargeError:
        return compile_circuit(formula)


def _balanced(parts: Sequence[Nested], links: Floats) -> Nested:
    """Line the parts up cluster by cluster, and halve the line."""
    if len(parts) == 1:
        return parts[0]
    order = leaves_list(linkage(links.max() - links[np.triu_indices(len(links), 1)], "average"))
    return _halve([parts[i] for i in order], np.triu(links[np.ix_(order, order)], 1))


def _halve(parts: Sequence[Nested], upper: Floats) -> Nested:
    """Cut within the middle third, where the mean link across the cut is weakest."""
    if (n := len(parts)) == 1:
        return parts[0]
    crossing = np.cumsum(upper.sum(1) - upper.sum(0))
    cuts = np.arange(-(-n // 3), 2 * n // 3 + 1)
    cut = cuts[np.argmin(crossing[cuts - 1] / (cuts * (n - cuts)))]
    return _halve(parts[:cut], upper[:cut, :cut]), _halve(parts[cut:], upper[cut:, cut:])
