"""Which columns depend on which in a model, measured by their mutual information in nats."""

from typing import NamedTuple

import numpy as np

from psdd_core import limits
from psdd_core.logic.columns.column import Column
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.joint import columns_named, joint_with_each
from psdd_core.rows import Floats

WEAKEST_LINK = 0.01
"""The share of a column's entropy that another column must explain for the graph to link the two."""


class Dependence(NamedTuple):
    column: str
    other: str
    nats: float
    """The mutual information of the two columns."""
    share: float
    """The share of the entropy of `column` that knowing `other` removes, on average."""


def most_telling(posterior: Posterior, name: str) -> list[Dependence]:
    """How much each column that the evidence leaves open would tell about this one, the most first."""
    (column,) = columns_named(posterior, [name])
    others = [other for other in _open_columns(posterior) if other != column]
    return sorted(_dependences(posterior, column, others), key=lambda found: -found.nats)


def dependence_graph(posterior: Posterior) -> list[Dependence]:
    """Links between the columns that the evidence leaves open, the strongest first.

    If two columns depend on each other only through a third, they share less information than either shares
    with the third. So the weakest link of each triangle is left out.
    """
    columns = _open_columns(posterior)
    limits.check(len(columns), limits.GRAPH_COLUMNS, "The graph of dependences", "columns")
    nats, links = np.zeros((len(columns), len(columns))), {}
    for i, column in enumerate(columns[:-1]):
        for j, found in enumerate(_dependences(posterior, column, columns[i + 1 :]), i + 1):
            nats[i, j] = nats[j, i] = found.nats
            links[i, j] = found
    entropies = {
        each.column.name: _entropy(np.array(each.probabilities)) for each in posterior.distributions()
    }
    direct = (
        link
        for (i, j), link in links.items()
        if link.nats > WEAKEST_LINK * min(entropies[link.column], entropies[link.other])
        and link.nats >= np.minimum(nats[i], nats[j]).max() - 1e-12
    )
    return sorted(direct, key=lambda link: -link.nats)


def _open_columns(posterior: Posterior) -> list[Column]:
    return [each.column for each in posterior.distributions() if np.count_nonzero(each.probabilities) > 1]


def _dependences(posterior: Posterior, column: Column, others: list[Column]) -> list[Dependence]:
    found = []
    for other, table in zip(others, joint_with_each(posterior, [column], others), strict=True):
        own = _entropy(table.sum(axis=1))
        nats = max(own + _entropy(table.sum(axis=0)) - _entropy(table), 0.0)
        found.append(Dependence(column.name, other.name, nats, min(nats / own, 1.0) if own > 1e-12 else 0.0))
    return found


def _entropy(probabilities: Floats) -> float:
    positive = probabilities[probabilities > 0]
    return float(-positive @ np.log(positive))
