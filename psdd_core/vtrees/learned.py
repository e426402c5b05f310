"""The vtrees that Strudel and LearnPSDD learn from mutual information.

The variables of each constraint are kept close together, so that the formula stays small on the vtree.
"""

import math
from collections.abc import Sequence

import numpy as np

from psdd_core.circuit.vtree import Nested, nest
from psdd_core.logic.bdd.bdds import SMALL
from psdd_core.logic.bdd.ordering import components
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Indices
from psdd_core.vtrees.spanning import PairWeights, children_of, top_down

Scopes = Sequence[Sequence[int]]
"""For each column, its variables. The mutual information is between columns, and each gets a subtree."""


def column_vtrees(scopes: Scopes) -> list[Nested]:
    """A balanced vtree for each column."""
    return [nest(scope, lambda n: n // 2) for scope in scopes]


def ties(formula: Formula, scopes: Scopes) -> list[Indices]:
    """The columns of each constraint that a vtree should keep together, the longest constraints first.

    There are none if the formula names so few variables that it fits any vtree.
    """
    if len(formula.expr.names()) <= SMALL:
        return []
    column_of = {formula.variables[x]: column for column, scope in enumerate(scopes) for x in scope}
    named = [constraint.names() for constraint in formula.constraints]
    tied = [columns for names in named if len(columns := {column_of[name] for name in names}) > 1]
    return [np.array(sorted(columns), np.intp) for columns in sorted(tied, key=len, reverse=True)]


class TiedInformation:
    """Mutual information, plus a larger bonus for each pair of columns that share a constraint."""

    def __init__(self, information: PairWeights, formula: Formula, scopes: Scopes) -> None:
        self._information = information
        self._bonus = max(1, math.log(max(map(len, scopes))))  # No two columns share more information.
        self._constraints: list[list[Indices]] = [[] for _ in scopes]
        for members in ties(formula, scopes):
            for x in members.tolist():
                self._constraints[x].append(members)

    def __len__(self) -> int:
        return len(self._constraints)

    def __getitem__(self, at: tuple[int, Indices]) -> Floats:
        (x, others), links = at, np.zeros(len(self))
        for members in self._constraints[x]:
            links[members] = self._bonus * (1 + 1 / (1 + len(members)))  # a short constraint binds more
        links[x] = 0
        return links[others] + self._information[at]


def paired_vtree(parent: Indices, parts: Sequence[Nested] = ()) -> Nested:
    """Strudel's vtree for a tree: each tree node is paired with a balanced vtree of its children.

    A tree node stands for the variable with its number, or for the vtree `parts[node]` if `parts` is
    given.
    """
    children = children_of(parent)
    nested: dict[int, Nested] = {}
    for x in reversed(top_down(parent)):
        below = [nested[child] for child in children[x]]
        own = parts[x] if parts else x
        nested[x] = (own, nest(below, lambda n: n // 2)) if below else own
    return nested[x]


def balanced_vtree(formula: Formula, information: Floats, scopes: Scopes) -> Nested:
    """LearnPSDD's vtree: at each node, the two halves share little mutual information.

    Each independent part of the formula stays within one subtree.
    """
    column_of = {x: column for column, scope in enumerate(scopes) for x in scope}
    groups = [[column] for column in range(len(scopes))]
    if ties(formula, scopes):
        groups = [list(dict.fromkeys(column_of[x] for x in part.order)) for part in components(formula)]
    tied, every = TiedInformation(information, formula, scopes), np.arange(len(information))
    links, leaves = np.array([tied[x, every] for x in range(len(tied))]), column_vtrees(scopes)
    parts = [_balanced([leaves[x] for x in group], links[np.ix_(group, group)]) for group in groups]
    shares = np.zeros((len(groups), len(links)))
    for share, group in zip(shares, groups, strict=True):
        share[group] = 1 / len(group)
    return _balanced(parts, shares @ links @ shares.T)


def _balanced(parts: Sequence[Nested], links: Floats) -> Nested:
    """Order the parts by average-linkage clustering of their `links`, then halve that order recursively."""
    from scipy.cluster.hierarchy import leaves_list, linkage  # SciPy is slow to import.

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
