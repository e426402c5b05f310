"""The tree of primes as the algorithm grows it: breadth first, and up to a cap on its branches."""

from collections.abc import Iterator
from functools import partial
from math import inf

from psdd_core.logic.bdd.bdds import FALSE, TRUE
from psdd_core.sampling.skeleton import OverBudgetError, Skeleton
from psdd_core.sampling.steps import Branch

_branch = partial(tuple.__new__, Branch)
"""A Branch from a tuple, in a third of the time."""


class TreeOfPrimes:
    """For one partition after another at the vtree node v. `steps.py` says how branches are named."""

    def __init__(self, skeleton: Skeleton, v: int, cap: int = 0) -> None:
        self.skeleton, self.bdds, self.v = skeleton, skeleton.bdds, v
        self.prime_variables = skeleton.vtree.scope(skeleton.vtree.children[v][0])
        self.cap = cap
        """Branching stops at this many branches whose sub is not ⊥. At 0 it does not start."""
        self.most_bdd_nodes = inf
        """More raise OverBudgetError: out of the BDD's own order, each branch can copy most of it."""
        self.was_cut = False
        self.queue: list[Branch] = []
        self.finished: list[Branch] = []
        self._supports, self._decision = skeleton.bdds.supports, skeleton.bdds.decision

    def mentions_a_prime_variable(self, f: int) -> bool:
        return self._supports[f] & self.skeleton.prime_sides[self.v] != 0

    def grow(self, f: int, ordering: tuple[int, ...]) -> Iterator[tuple[Branch, int]]:
        """Each unfinished branch with its next variable. Breadth first, so that the cap cuts evenly."""
        self.ordering, self._live, self.was_cut = ordering, 1, False
        self.queue, self.finished = [_branch(("", TRUE, f))], []
        last = len(ordering)
        if not self.cap:
            self.cut(self.queue.pop())
        for branch in self.queue:
            if (depth := len(branch.name)) < last:
                yield branch, ordering[depth]
            else:
                self.finish(branch)

    def restrict(self, f: int, x: int) -> tuple[int, int]:
        """f|x and f|¬x."""
        if not self._supports[f] >> x & 1:
            return f, f
        self._check_bdd_nodes()
        if_false, if_true = self.bdds.cofactors(f, x)
        return if_true, if_false

    def marginalize(self, branch: Branch, x: int) -> None:
        self.queue.append(_branch((branch.name + "-", branch.prime, branch.sub)))

    def forget(self, branch: Branch, x: int) -> None:
        """The variables right after x that do not matter either are forgotten with it."""
        name, prime, sub = branch
        for following in self.ordering[len(name) :]:
            if self._supports[sub] >> following & 1:
                break
            name += "-"
        self.queue.append(_branch((name, prime, sub)))

    def branch_on(self, branch: Branch, x: int, if_true: int, if_false: int) -> None:
        """Into (prime ∧ x, if_true) and (prime ∧ ¬x, if_false), unless that passes the cap."""
        if if_true != FALSE != if_false:
            if self._live == self.cap:
                self.cut(branch)
                return
            self._live += 1
        name, prime, _ = branch
        self.queue += (
            _branch((name + "1", self._decision(x, FALSE, prime), if_true)),
            _branch((name + "0", self._decision(x, prime, FALSE), if_false)),
        )

    def cut(self, branch: Branch) -> None:
        """Finish a branch at once, with one leaf for each distinct sub."""
        name, prime, sub = branch
        self.was_cut = True
        self._check_bdd_nodes()
        rest = enumerate(self.skeleton.compressed(self.v, sub).items())
        self.finished += [_branch((f"{name}/{i}", self.bdds.conjoin(prime, p), s)) for i, (s, p) in rest]

    def finish(self, branch: Branch) -> None:
        self.finished.append(branch)

    def leaves(self) -> list[Branch]:
        """In the order of a drawing, where x comes before ¬x."""
        return sorted(self.finished, key=_path if self.was_cut else None, reverse=True)

    def join(self, group: list[Branch], first: Branch, prime: int) -> Branch:
        """What some of a group are compressed into. It takes the name of the first of them."""
        return _branch((first.name, prime, first.sub))

    def _check_bdd_nodes(self) -> None:
        if len(self._supports) > self.most_bdd_nodes:
            raise OverBudgetError


def _path(leaf: Branch) -> str:
    """The leaves of one cut have the same, and keep their order."""
    return leaf.name.partition("/")[0]
