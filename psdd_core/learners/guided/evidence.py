"""The data's answers to the sampler's choices, from the rows that reach each node."""

from collections.abc import Sequence
from functools import cache
from math import log
from random import Random

import numpy as np

from psdd_core.figures import fixed
from psdd_core.learners.guided.forecast import Forecast, Mask, cluster
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.logic.bdd.bdds import FALSE, TRUE
from psdd_core.logic.printing.notation import label
from psdd_core.rows import Indices, Rows
from psdd_core.sampling.choices import BRANCH, MARGINALIZE, Chance, MadeChoice
from psdd_core.sampling.draft import Draft

NO_ROWS = "No row gets here."
KEEP_APART = MadeChoice((0,), "data", "Compressing them would undo the branch that was just made.")


class Evidence:
    """A Chooser that reads the rows. Where the settings leave no choice, they stand."""

    def __init__(self, draft: Draft, rng: Random, prepared: PreparedRows, rows: Rows, price: float) -> None:
        self._vtree, self._bdds, self._rng = draft.skeleton.vtree, draft.skeleton.bdds, rng
        self._chance = Chance(draft.settings, self._vtree.variables, rng)
        self._settings = draft.settings
        names, owners = self._vtree.variables, {v: [c] for c in prepared.formula.columns for v in c.variables}
        self._label = cache(lambda x: label(names[x], owners.get(names[x], ())))
        self._leaves = leaves = list(self._vtree.scope(self._vtree.root))
        self._spans = {x: range(place, place + 1) for place, x in enumerate(leaves)}
        for v in self._vtree.inner:
            left, right = self._vtree.children[v]
            self._spans[v] = range(self._spans[left].start, self._spans[right].stop)
        self._forecast = Forecast(prepared, np.array(leaves), rows)
        self._columns = np.ascontiguousarray(rows.T == 1)
        self._rows = len(rows)
        self._price = price * len(rows) / prepared.train.total
        self._truths: dict[int, Mask] = {}
        self._backbones = {FALSE: (-1, -1), TRUE: (0, 0)}
        self.node = 0
        """The node that is asking, numbered as `visit` was told."""

    def visit(self, v: int, reached: Indices, nodes: int) -> None:
        """Turn to a vtree node. Each row has `reached` one of its `nodes`, or `nodes` itself for none."""
        self._reached, self._nodes = reached, nodes
        self._primes, self._ahead = (self._spans[child] for child in self._vtree.children[v])
        self._counts: dict[tuple[int, int], list[list[int]]] = {}
        self._influences: dict[tuple[int, int], tuple[float, str]] = {}
        self._truths.clear()

    def holds(self, f: int) -> Mask:
        """The rows that satisfy f."""
        if f not in self._truths:
            x, low, high = self._bdds.node(f)
            if f in (FALSE, TRUE):
                self._truths[f] = np.full(self._rows, f == TRUE)
            else:
                self._truths[f] = self._columns[x] & self.holds(high) | ~self._columns[x] & self.holds(low)
        return self._truths[f]

    def alike(self, v: int, reached: Indices, formulas: Sequence[int], most: int) -> tuple[Indices, Indices]:
        """Group equal formulas, pending at v, by their rows. Returns the group and row count of each."""
        count = len(formulas)
        sizes = np.bincount(reached, minlength=count + 1)[:count]
        distinct = {f: kind for kind, f in enumerate(dict.fromkeys(formulas))}
        kind = np.array([distinct[f] for f in formulas])
        if len(distinct) == count or most <= len(distinct):
            return kind, sizes
        seen = sizes.nonzero()[0]
        kinds, rows, forced = kind[seen], sizes[seen].astype(float), [self._fixed(f) for f in distinct]
        sums = self._forecast.sums(reached, seen, self._spans[v], [forced[k] for k in kinds.tolist()])
        unseen = len(distinct) - len(set(kinds.tolist()))
        labels = cluster(sums / rows[:, None], rows, kinds, most - unseen, self._price)
        if len(seen) == count:
            return labels, sizes
        # What no row reaches joins the commonest of its formula.
        homes, order = count + np.arange(len(distinct)), rows.argsort()
        homes[kinds[order]] = labels[order]
        groups = homes[kind]
        groups[seen] = labels
        return np.unique(groups, return_inverse=True)[1], sizes

    def ordering(self, variables: tuple[int, ...]) -> MadeChoice:
        drawn = self._chance.ordering(variables)
        if drawn.by == "settings" or len(variables) == 1:
            return drawn
        spread = self._columns[list(variables)].var(axis=1)
        worth = {x: var * self._influence(x, TRUE)[0] for x, var in zip(variables, spread, strict=True)}
        ordering = tuple(sorted(drawn.answer, key=lambda x: -worth[x]))
        first = self._label(ordering[0])
        return MadeChoice(ordering, "data", f"In the rows, {first} says most about the sub's variables.")

    def coin(self, prime: int, sub: int, variable: int) -> MadeChoice:
        if not 0 < (p := self._settings.marginalize) < 1:
            return self._chance.coin(prime, sub, variable)
        if (prime, variable) not in self._counts:
            cells = (2 * self._reached + self._columns[variable])[self.holds(prime)]
            self._counts[prime, variable] = (
                np.bincount(cells, None, 2 * self._nodes + 2).reshape(-1, 2).tolist()
            )
        (zeros, ones), name = self._counts[prime, variable][self.node], self._label(variable)
        if not zeros or not ones:
            why = (
                f"{name} holds in {'every' if ones else 'no'} row that gets here."
                if zeros or ones
                else NO_ROWS
            )
            return MadeChoice(MARGINALIZE, "data", why)
        (distance, target), rows = self._influence(variable, sub), zeros + ones
        # A variable cannot tell more than its own entropy.
        gain = min(distance * zeros * ones / rows / 2, zeros * log(rows / zeros) + ones * log(rows / ones))
        bar = self._price * self._rng.random() * p / (1 - p)
        why, about = f"{name} holds in {ones} of the {rows} rows that get here. Knowing it", fixed(gain, 1)
        if gain > bar:
            return MadeChoice(
                BRANCH, "data", f"{why} helps to predict {target}: about {about} more log-likelihood."
            )
        return MadeChoice(
            MARGINALIZE, "data", f"{why} says little of the sub: about {about} in log-likelihood."
        )

    def compression(self, primes: Sequence[int], sub: int) -> MadeChoice:
        if self._settings.compress != "random":
            return self._chance.compression(primes, sub)
        if len(self._primes) == 1:
            return KEEP_APART
        here, count = self._reached == self.node, len(primes)
        element_of = np.select([self.holds(prime) & here for prime in primes], np.arange(count), count)
        sizes = np.bincount(element_of, minlength=count)[:count].astype(float) + 1e-6
        sums = self._forecast.sums(element_of, np.arange(count), self._ahead, [self._fixed(sub)] * count)
        labels = cluster(sums / sizes[:, None], sizes, np.zeros(count, np.intp), count, self._price)
        chosen = np.flatnonzero(labels == np.bincount(labels).argmax())
        if len(chosen) == 1:
            return MadeChoice((0,), "data", "Their rows differ too much in the sub's variables to be pooled.")
        why = f"The {round(sizes[chosen].sum())} rows of those elements look alike in the sub's variables."
        return MadeChoice(tuple(chosen.tolist()), "data", why)

    def _influence(self, x: int, sub: int) -> tuple[float, str]:
        if (x, sub) not in self._influences:
            distance, place = self._forecast.influence(self._spans[x].start, self._ahead, self._fixed(sub))
            self._influences[x, sub] = distance, self._label(self._leaves[place])
        return self._influences[x, sub]

    def _fixed(self, f: int) -> int:
        """As bits in the leaves' order, the variables that f leaves only one value."""
        false, true = self._backbone(f)
        return false | true

    def _backbone(self, f: int) -> tuple[int, int]:
        """As bits in the leaves' order, the variables false in all models of f, and those true in all."""
        if f not in self._backbones:
            x, low, high = self._bdds.node(f)
            (low_false, low_true), (high_false, high_true) = self._backbone(low), self._backbone(high)
            place = self._spans[x].start
            self._backbones[f] = (
                low_false & high_false | (high == FALSE) << place,
                low_true & high_true | (low == FALSE) << place,
            )
        return self._backbones[f]
