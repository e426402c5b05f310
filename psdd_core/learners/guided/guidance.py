"""How the rows steer the sampler's recursion: they make its choices, and decide which subs share a node."""

import time
from collections.abc import Sequence
from functools import partial
from math import inf
from random import Random

import numpy as np

from psdd_core.learners.guided.clustering import cluster
from psdd_core.learners.guided.evidence import Evidence
from psdd_core.learners.guided.forecast import Forecaster, Forecasts
from psdd_core.learners.guided.logistic import logistic
from psdd_core.learners.guided.ordering import leaf_order
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.regression import Regression, least_squares
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.learners.guided.traffic import Arrivals, Traffic
from psdd_core.logic.bdd.bdds import TRUE
from psdd_core.rows import Cases, Indices
from psdd_core.sampling.algorithm import Partitioner
from psdd_core.sampling.budget import BudgetShare, ElementBudget, Requests, fulfil
from psdd_core.sampling.choices import COIN, Choices
from psdd_core.sampling.draft import Draft, Layer, Partition

FIRST_COIN = (COIN, "")
BIN_CLAIM = 0.25
"""A bin after the last category gets this share of the nodes that an earlier variable gets."""
ROWS_PER_NODE, FEWEST_ROWS = 256, 2_000
"""How many rows travel down the circuit. More rows would cost time and change few choices."""


class RowGuide:
    """The sampler's Guide for some prepared rows and a recipe.

    After the time.time() `until`, the circuit is finished in the smallest way that is exact. A `regression`
    from an earlier run is used again if the vtree's leaves come in the same order.
    """

    def __init__(
        self,
        prepared: PreparedRows,
        recipe: Recipe,
        rng: np.random.Generator,
        until: float = inf,
        regression: Regression | None = None,
    ) -> None:
        self.order: Sequence[int] = leaf_order(prepared, recipe, rng)
        if recipe.all_rows:
            prepared = prepared.unsplit
        self.prepared, self.recipe, self.until, self._regression = prepared, recipe, until, regression
        self._seed = int(rng.integers(2**31))
        cases = prepared.train.cases.at_most(max(FEWEST_ROWS, ROWS_PER_NODE * recipe.width), rng)
        self._cases = Cases(cases.rows, cases.weights * (prepared.train.total / cases.total))

    def regression(self, leaves: Indices) -> Regression:
        """The regression for the leaves' actual order, which a formula or a setting may have changed."""
        if self._regression is None or not np.array_equal(self._regression.order, leaves):
            if self.recipe.penalty is None:
                self._regression = least_squares(self.prepared, leaves)
            else:
                rng, halfway = np.random.default_rng(self._seed), (time.time() + self.until) / 2
                self._regression = logistic(self.prepared, leaves, self.recipe.penalty, rng, halfway)
        return self._regression

    def grow(self, draft: Draft, requests: Requests, elements_left: int, seed: str) -> list[list[int]]:
        """Make the requested nodes: the root, or after an override the children of the draft's last node."""
        regression = self.regression(np.array(draft.vtree.scope(draft.vtree.root)))
        traffic = Traffic(draft, self._cases, Forecaster(regression, self.prepared.column_of))
        budget = GuidedBudget(ElementBudget(draft, elements_left, Random(seed)), self, traffic)
        if not draft.formulas:
            budget.pending[draft.vtree.root] = traffic.at_root()
        elif primes := requests[0][1]:
            budget.send_down(draft.vnodes[-1], traffic.at_last_node(), np.array([len(primes)]), primes)
        return fulfil(requests, draft, budget)


class GuidedBudget:
    """A Budget that spends elements where forecasts differ, and shares nodes where they do not."""

    def __init__(self, budget: ElementBudget, guide: RowGuide, traffic: Traffic) -> None:
        self._budget, self._guide, self._traffic = budget, guide, traffic
        columns, price = guide.prepared.formula.columns, guide.recipe.price
        budget.chooser = self._evidence = Evidence(budget.draft, budget.rng, traffic, columns, price)
        self.pending: dict[int, Arrivals] = {}
        """For each vtree node whose turn has not come yet, what arrives at its requests."""
        self._nodes_left = guide.recipe.nodes
        is_category = ~guide.prepared.is_binned[guide.prepared.column_of[traffic.leaves]]
        self._claims = np.where(is_category[::-1].cumsum()[::-1], 1, BIN_CLAIM)
        """Each position's relative claim on the recipe's nodes. Unused nodes go to later positions."""
        self._partition_after_coin: dict[tuple[int, ...], Partition] = {}

    def apply(self, partition: Partitioner, requests: list[int], v: int, /) -> Layer:
        """Group the requested formulas at vtree node v, and make one decision node for each group."""
        draft, share, arrivals = (
            self._budget.draft,
            self._budget.take_share(v, partition),
            self.pending.pop(v),
        )
        is_late = time.time() > self._guide.until
        largest = max(2, *(len(draft.skeleton.reserved[v][f]) for f in set(requests)))
        span = self._traffic.spans[v]
        fair = self._nodes_left * self._claims[span.start] / self._claims[span.start :].sum()
        spare = 0 if is_late else int(min(self._guide.recipe.width - 1, share.elements / largest, fair))
        groups = self._alike(v, requests, arrivals.forecasts, spare)
        formulas = np.empty(groups.max() + 1, np.intp)
        formulas[groups] = requests
        self._nodes_left -= len(formulas) - len(set(requests))

        self._evidence.visit(v, arrivals := arrivals.merged(groups))
        self._partition_after_coin.clear()
        start = len(draft.formulas)
        nodes = np.array(share.nodes(formulas.tolist(), partial(self._partition, share, is_late))) - start
        if nodes.max() + 1 < len(nodes):  # The budget ran out, so some groups share a node.
            arrivals = arrivals.merged(nodes)
        parents = np.bincount(nodes[groups])
        rows = self._traffic.cases_at(arrivals.reached, len(parents)).round().tolist()
        for node in np.flatnonzero(parents > 1).tolist():
            draft.pooled[start + node] = int(parents[node]), int(rows[node])

        first = draft.first[start:]
        self.send_down(v, arrivals, np.diff(first), draft.primes[first[0] :])
        return draft.layer((start + nodes[groups]).tolist(), start, {})

    def send_down(self, v: int, nodes: Arrivals, sizes: Indices, primes: list[int]) -> None:
        """Pass what reaches the nodes at vtree node v on to their primes and subs."""
        children = self._budget.draft.vtree.children
        for child, arrivals in zip(children[v], self._traffic.through(v, nodes, sizes, primes), strict=True):
            if children[child]:
                self.pending[child] = arrivals

    def _alike(self, v: int, formulas: list[int], forecasts: Forecasts, spare: int) -> Indices:
        """Group equal formulas by their forecasts, into at most `spare` groups more than necessary."""
        distinct = {f: kind for kind, f in enumerate(dict.fromkeys(formulas))}
        kinds = np.array([distinct[f] for f in formulas])
        if len(distinct) == len(formulas) or spare <= 0:
            return kinds
        span = self._traffic.spans[v]
        fixed = self._traffic.fixed(list(distinct), span)
        points = self._traffic.forecaster.points(
            forecasts, span.stop, None if fixed is None else fixed[kinds]
        )
        return cluster(points, forecasts.cases, kinds, len(distinct) + spare, self._guide.recipe.price)

    def _partition(self, share: BudgetShare, is_late: bool, f: int, allowed: float) -> Partition:
        self._evidence.node = share.position
        if is_late:
            return share.smallest_partition(f)
        if share.width > 1 or share.relaxed or allowed < 0:
            return share.largest_partition(f, allowed)
        # With a single free prime variable, one coin decides, so each outcome's partition is built once.
        coin = self._evidence.coin(TRUE, f, share.tree.prime_variables[0])
        if (key := (f, *coin.answer)) not in self._partition_after_coin:
            share.tree.cap, made = 2, {FIRST_COIN: coin}
            elements = share.partition(f, share.tree, Choices(self._evidence, made))
            self._partition_after_coin[key] = (
                (2, made),
                [e.prime for e in elements],
                [e.sub for e in elements],
            )
        (cap, made), primes, subs = self._partition_after_coin[key]
        if len(primes) - 1 > self._budget.elements_left:
            return share.smallest_partition(f)
        self._budget.elements_left -= len(primes) - 1
        return (cap, made | {FIRST_COIN: coin}), primes, subs
