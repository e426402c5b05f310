"""The rows' answers to the sampler's three choices, each with a sentence that gives the evidence."""

from collections.abc import Sequence
from functools import cache, partial
from random import Random

import numpy as np
from scipy.special import entr

from psdd_core.figures import fixed
from psdd_core.learners.guided.clustering import cluster
from psdd_core.learners.guided.traffic import PRIOR_CASES, Arrivals, Traffic
from psdd_core.logic.bdd.bdds import TRUE
from psdd_core.logic.columns.column import Column
from psdd_core.logic.printing.notation import label
from psdd_core.sampling.choices import BRANCH, MARGINALIZE, Chance, MadeChoice
from psdd_core.sampling.draft import Draft

KEEP_APART = MadeChoice((0,), "data", "Compressing these elements would undo the branch that was just made.")


class Evidence:
    """A Chooser that reads the rows. Where the settings leave no choice, the settings decide.

    A branch, or an element that is kept apart, must promise about `price` nats of log-likelihood.
    """

    def __init__(
        self, draft: Draft, rng: Random, traffic: Traffic, columns: Sequence[Column], price: float
    ) -> None:
        self._vtree, self._settings, self._rng = draft.vtree, draft.settings, rng
        self._traffic, self._forecaster, self._price = traffic, traffic.forecaster, price
        names = self._vtree.variables
        self._chance = Chance(draft.settings, names, rng)
        owners = {name: [column] for column in columns for name in column.variables}
        self._label = cache(lambda x: label(names[x], owners.get(names[x], ())))
        self.node = 0
        """The index of the node that is asking, among the nodes given to `visit`."""

    def visit(self, v: int, nodes: Arrivals) -> None:
        """Get ready for the questions of the nodes at vtree node v."""
        self._v, self._nodes = v, nodes
        self._primes, self._subs = (self._traffic.spans[child] for child in self._vtree.children[v])
        self._splits: dict[tuple[int, int], list[list[float]]] = {}
        self._moves = cache(partial(self._forecaster.influence, targets=self._subs))
        self._influences: dict[tuple[int, int], tuple[float, str]] = {}

    def ordering(self, variables: tuple[int, ...]) -> MadeChoice:
        """The variables that say most about the sub come first."""
        drawn = self._chance.ordering(variables)
        if drawn.by == "settings" or len(variables) == 1:
            return drawn
        means = self._forecaster.regression.means[[self._traffic.spans[x].start for x in variables]]
        worth = {x: m * (1 - m) * self._influence(x, TRUE)[0] for x, m in zip(variables, means, strict=True)}
        ordering = tuple(sorted(drawn.answer, key=lambda x: -worth[x]))
        first = self._label(ordering[0])
        return MadeChoice(ordering, "data", f"In the rows, {first} says most about the sub's variables.")

    def coin(self, prime: int, sub: int, variable: int) -> MadeChoice:
        """Branch if the gain in log-likelihood passes a random bar, which rises with p."""
        if not 0 < (p := self._settings.marginalize) < 1:
            return self._chance.coin(prime, sub, variable)
        ones, rows, variance, entropy = self._split(prime, variable)[self.node]
        distance, target = self._influence(variable, sub)
        gain = min(distance * variance / 2, entropy)  # A variable cannot tell more than its own entropy.
        name, about = self._label(variable), fixed(gain, 1)
        if rows:
            seen = f"{name} holds in {ones:,.0f} of the {rows:,.0f} rows that get here. Knowing {name}"
        else:
            seen = f"No row gets here. In similar rows, knowing {name}"
        if gain > self._price * self._rng.random() * p / (1 - p):
            return MadeChoice(
                BRANCH, "data", f"{seen} helps to predict {target}: the log-likelihood gains about {about}."
            )
        return MadeChoice(
            MARGINALIZE,
            "data",
            f"{seen} says little about the sub: the log-likelihood would gain about {about}.",
        )

    def compression(self, primes: Sequence[int], sub: int) -> MadeChoice:
        """Compress the largest group of elements whose forecasts for the sub are alike."""
        if self._settings.compress != "random":
            return self._chance.compression(primes, sub)
        if len(self._primes) == 1:
            return KEEP_APART
        count, traffic, index = len(primes), self._traffic, np.array([self.node])
        reached, forecasts = self._nodes
        node = Arrivals(np.where(reached == self.node, 0, 1), forecasts.take(index, forecasts.cases[index]))
        _, subs = traffic.through(self._v, node, np.array([count]), primes)
        points = self._forecaster.points(subs.forecasts, self._subs.stop, traffic.fixed([sub], self._subs))
        groups = cluster(points, subs.forecasts.cases, np.zeros(count, np.intp), count, self._price)
        chosen = np.flatnonzero(groups == np.bincount(groups).argmax())
        if len(chosen) == 1:
            return MadeChoice(
                (0,), "data", "These elements' rows differ too much in the sub's variables to be pooled."
            )
        rows = traffic.cases_at(subs.reached, count)[chosen].sum()
        why = f"The {rows:,.0f} rows of those elements look alike in the sub's variables."
        return MadeChoice(tuple(chosen.tolist()), "data", why)

    def _split(self, prime: int, x: int) -> list[list[float]]:
        """For each node, four figures about its cases that satisfy the prime.

        They are how many of the cases have x true, how many there are, and x's total variance and entropy.
        """
        if (prime, x) not in self._splits:
            traffic, (reached, forecasts) = self._traffic, self._nodes
            count, among = len(forecasts.cases), traffic.satisfying(prime)
            rows, ones = (
                traffic.cases_at(reached, count, mask) for mask in (among, among & traffic.values[x])
            )
            expected = self._forecaster.chances(forecasts, traffic.spans[x].start)
            p = (ones + PRIOR_CASES * expected) / (rows + PRIOR_CASES)
            cases = forecasts.cases if prime == TRUE else rows
            figures = ones, rows, cases * p * (1 - p), cases * (entr(p) + entr(1 - p))
            self._splits[prime, x] = np.transpose(figures).tolist()
        return self._splits[prime, x]

    def _influence(self, x: int, sub: int) -> tuple[float, str]:
        """How far x moves the sub's forecast, squared, and the name of the variable that it moves most."""
        if (x, sub) not in self._influences:
            moves = self._moves(self._traffic.spans[x].start)
            if (is_fixed := self._traffic.fixed([sub], self._subs)) is not None:
                moves = moves * ~is_fixed[0]
            target = self._traffic.leaves[self._subs[moves.argmax()]]
            self._influences[x, sub] = float(moves.sum()), self._label(target)
        return self._influences[x, sub]
