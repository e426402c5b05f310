"""The data's answers to the sampler's choices, from the rows that reach each node."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from psdd_core.logic.bdd import FALSE, TRUE
from psdd_core.rows import Floats, Indices, Rows
from psdd_core.sampling.choices import BRANCH, MARGINALIZE, Chance, Choice
from psdd_core.sampling.draft import Draft
from psdd_core.sampling.resemblance import Forecast, cluster

Mask = NDArray[np.bool_]

NO_ROWS = "No row gets here."
KEEP_APART = Choice((0,), "data", "Compressing them would undo the branch that was just made.")


class Evidence:
    """A Chooser that reads the rows. Where the settings leave no choice, they stand."""

    def __init__(
        self, draft: Draft, rng: Random, rows: Rows, scatter: Floats, total: int, price: float
    ) -> None:
        self._vtree, self._bdds, self._rng = draft.skeleton.vtree, draft.skeleton.bdds, rng
        self._chance = Chance(draft.settings, self._vtree.variables, rng)
        self._settings = draft.settings
        self._leaves = leaves = list(self._vtree.scope(self._vtree.root))
        self._spans = {x: range(place, place + 1) for place, x in enumerate(leaves)}
        for v in self._vtree.inner:
            left, right = self._vtree.children[v]
            self._spans[v] = range(self._spans[left].start, self._spans[right].stop)
        self._forecast = Forecast(scatter[leaves][:, leaves], total)
        self._columns = np.ascontiguousarray(rows.T == 1)
        self._table = np.ascontiguousarray(rows[:, leaves], np.float32)
        self._price = price * len(rows) / total
        self._truths: dict[int, Mask] = {}
        self.node = 0
        """The node that is asking, numbered as `visit` was told."""

    def visit(self, v: int, reached: Indices, nodes: int) -> None:
        """Turn to a vtree node. Each row has `reached` one of its `nodes`, or `nodes` itself for none."""
        self._reached, self._nodes = reached, nodes
        self._primes, self._ahead = (self._spans[child] for child in self._vtree.children[v])
        self._coins: dict[tuple[int, int], tuple[list[list[int]], float, str]] = {}
        self._truths.clear()

    def holds(self, f: int) -> Mask:
        """The rows that satisfy f."""
        if f not in self._truths:
            x, low, high = self._bdds.node(f)
            if f in (FALSE, TRUE):
                self._truths[f] = np.full(len(self._table), f == TRUE)
            else:
                self._truths[f] = self._columns[x] & self.holds(high) | ~self._columns[x] & self.holds(low)
        return self._truths[f]

    def alike(self, v: int, reached: Indices, formulas: Sequence[int], most: int) -> tuple[Indices, Indices]:
        """Group equal formulas, pending at v, by their rows. Returns the group and row count of each."""
        count = len(formulas)
        sizes = np.bincount(reached, minlength=count + 1)[:count]
        kinds = np.array(formulas)
        _, earliest, kind = np.unique(kinds, return_index=True, return_inverse=True)
        if len(earliest) == count or most <= len(earliest):
            return kind, sizes
        seen = np.flatnonzero(sizes)
        one_each = np.ones(len(reached), np.float32), reached, np.arange(len(reached) + 1)
        sums = csc_array(one_each, shape=(count + 1, len(reached))) @ self._table
        points = self._forecast.points(sums[seen] / sizes[seen, None].astype(np.float32), self._spans[v])
        unseen = len(earliest) - len(set(kind[seen].tolist()))
        labels = cluster(points, sizes[seen].astype(float), kind[seen], most - unseen, self._price)
        # What no row reaches joins the commonest of its formula.
        homes = count + np.arange(len(earliest))
        order = sizes[seen].argsort()
        homes[kind[seen[order]]] = labels[order]
        groups = homes[kind]
        groups[seen] = labels
        return np.unique(groups, return_inverse=True)[1], sizes

    def ordering(self, variables: tuple[int, ...]) -> Choice:
        drawn = self._chance.ordering(variables)
        if drawn.by == "settings" or len(variables) == 1:
            return drawn
        spread = self._columns[list(variables)].var(axis=1) if len(self._table) else np.zeros(len(variables))
        worth = {x: var * self._influence(x)[0] for x, var in zip(variables, spread, strict=True)}
        ordering = tuple(sorted(drawn.answer, key=lambda x: -worth[x]))
        first = self._vtree.variables[ordering[0]]
        return Choice(ordering, "data", f"In the rows, {first} says most about the sub's variables.")

    def coin(self, prime: int, variable: int) -> Choice:
        if not 0 < (p := self._settings.marginalize) < 1:
            return self._chance.coin(prime, variable)
        if (prime, variable) not in self._coins:
            cells = (2 * self._reached + self._columns[variable])[self.holds(prime)]
            counts = np.bincount(cells, minlength=2 * self._nodes + 2).reshape(-1, 2).tolist()
            self._coins[prime, variable] = counts, *self._influence(variable)
        counts, distance, target = self._coins[prime, variable]
        (zeros, ones), name = counts[self.node], self._vtree.variables[variable]
        if not zeros or not ones:
            why = f"{name} is {int(ones > 0)} in every row that gets here." if zeros or ones else NO_ROWS
            return Choice(MARGINALIZE, "data", why)
        gain = distance * zeros * ones / (zeros + ones) / 2
        bar = self._price * self._rng.random() * p / (1 - p)
        why = f"{name} is 1 in {ones} of the {zeros + ones} rows that get here. Knowing it "
        if gain > bar:
            return Choice(
                BRANCH, "data", f"{why}helps to predict {target}: about {gain:.1f} more log-likelihood."
            )
        return Choice(
            MARGINALIZE, "data", f"{why}says little of the sub: about {gain:.1f} in log-likelihood."
        )

    def compression(self, primes: Sequence[int]) -> Choice:
        if self._settings.compress != "random":
            return self._chance.compression(primes)
        if len(self._primes) == 1:
            return KEEP_APART
        here = self._reached == self.node
        members = np.array([self.holds(prime)[here] for prime in primes], np.float32)
        sizes = members.sum(axis=1, dtype=float) + 1e-6
        points = self._forecast.points(members @ self._table[here] / np.float32(sizes[:, None]), self._ahead)
        labels = cluster(points, sizes, np.zeros(len(primes), np.intp), len(primes), self._price)
        chosen = np.flatnonzero(labels == np.bincount(labels).argmax())
        if len(chosen) == 1:
            return Choice((0,), "data", "Their rows differ too much in the sub's variables to be pooled.")
        why = f"The {sizes[chosen].sum():.0f} rows of those elements look alike in the sub's variables."
        return Choice(tuple(chosen.tolist()), "data", why)

    def _influence(self, x: int) -> tuple[float, str]:
        distance, place = self._forecast.influence(self._spans[x].start, self._ahead)
        return distance, self._vtree.variables[self._leaves[place]]
