"""The tree of primes, which the algorithm grows to make one partition.

It grows breadth first, up to a cap on its branches. A branch that would pass the cap is *cut*: it is finished
at once, with as few leaves as possible. `steps.py` says how branches are named.
"""

from collections.abc import Iterator
from functools import partial
from math import inf, prod

from psdd_core.logic.bdd.bdds import FALSE, TRUE
from psdd_core.sampling.columns import later_variables
from psdd_core.sampling.draft import Draft
from psdd_core.sampling.skeleton import OverBudgetError
from psdd_core.sampling.steps import Branch

LARGEST_FULL_TREE = 64
"""Without forgetting, a tree with at most this many paths expands even the branches whose sub is ⊥."""

_branch = partial(tuple.__new__, Branch)
"""Makes a Branch from a tuple, in a third of the time that its constructor takes."""


class TreeOfPrimes:
    """The tree of primes at the vtree node v. Each call of `grow` starts it afresh, for another formula."""

    def __init__(self, draft: Draft, v: int, cap: int = 0) -> None:
        self.skeleton, self.bdds, self.v = draft.skeleton, draft.skeleton.bdds, v
        self.columns = draft.columns and draft.columns_in(draft.vtree.children[v][0])
        """The whole columns on the prime side."""
        self.prime_variables = draft.vtree.scope(draft.vtree.children[v][0])
        """The variables to order and branch on. A whole column is represented by its first variable."""
        self._binary_variables = self.skeleton.prime_sides[v]
        if self.columns:
            later = later_variables(self.columns)
            self.prime_variables = tuple(x for x in self.prime_variables if x not in later)
            self._binary_variables = sum(1 << x for x in self.prime_variables if x not in self.columns)
        self.cap = cap
        """The most branches whose sub is not ⊥. With a cap of 0, the root itself is cut."""
        self.max_bdd_nodes = inf
        """Past this, OverBudgetError is raised. Branching against a BDD's order can copy most of the BDD."""
        self.was_cut = False
        self.queue: list[Branch] = []
        self.finished: list[Branch] = []
        self._forgetting, self._column_formulas = draft.settings.forget, draft.column_formulas
        self._supports, self._decision = self.bdds.supports, self.bdds.decision

    def depends_on_a_prime_variable(self, f: int) -> bool:
        """A formula depends on a column only if the column's values leave different subs."""
        if self._supports[f] & self._binary_variables:
            return True
        for column in self.columns:
            f, *others = set(self.restrict(f, column))
            if others:
                return True
        return False

    def grow(self, f: int, ordering: tuple[int, ...]) -> Iterator[tuple[Branch, int]]:
        """Yield each unfinished branch with its next variable, breadth first so that cuts fall evenly."""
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

    def restrict(self, f: int, x: int) -> tuple[int, ...]:
        """Return f|x and f|¬x. For a column, return f restricted to each of its values."""
        if x in self.columns:
            return self._column_formulas.restrict(f, x, self.max_bdd_nodes)
        if not self._supports[f] >> x & 1:
            return f, f
        self._check_bdd_nodes()
        if_false, if_true = self.bdds.cofactors(f, x)
        return if_true, if_false

    def may_forget(self, branch: Branch) -> bool:
        """Whether a variable whose values all leave the same sub may be skipped on this branch.

        Even with forgetting off, a large tree forgets where the sub is ⊥, since the cap does not count such
        branches.
        """
        if self._forgetting:
            return True
        paths = prod(len(self.columns.get(x, (True, False))) for x in self.prime_variables)
        return branch.sub == FALSE and paths > LARGEST_FULL_TREE

    def marginalize(self, branch: Branch, x: int) -> None:
        self.queue.append(self._skipping(branch, x))

    def forget(self, branch: Branch, x: int) -> None:
        """Forget x, and with it the variables right after x that the sub does not mention."""
        name, prime, sub = self._skipping(branch, x)
        for following in self.ordering[len(name) :]:
            if self._supports[sub] >> following & 1:
                break
            name += "-"
        self.queue.append(_branch((name, prime, sub)))

    def branch_on(self, branch: Branch, x: int, subs: tuple[int, ...]) -> None:
        """Make a branch for each value of x, with the `subs` from `restrict`. Past the cap, cut instead."""
        if (further := len(subs) - subs.count(FALSE) - 1) > 0:
            if self._live + further > self.cap:
                self.cut(branch)
                return
            self._live += further
        name, prime, _ = branch
        if x in self.columns:
            for i, value in enumerate(self._column_formulas.values(x)):
                self._check_bdd_nodes()
                self.queue.append(Branch(name + chr(ord("a") + i), self.bdds.conjoin(prime, value), subs[i]))
        else:
            self.queue += (
                _branch((name + "1", self._decision(x, FALSE, prime), subs[0])),
                _branch((name + "0", self._decision(x, prime, FALSE), subs[1])),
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
        """Return the finished branches as a drawing lists them: x before ¬x, and values in their order."""
        if self.columns:
            return sorted(self.finished, key=lambda leaf: _path(leaf).translate({ord("0"): "2"}))
        return sorted(self.finished, key=_path if self.was_cut else None, reverse=True)

    def join(self, group: list[Branch], first: Branch, prime: int) -> Branch:
        """Return the element that some of `group` are compressed into. It takes the name of the `first`."""
        return _branch((first.name, prime, first.sub))

    def _skipping(self, branch: Branch, x: int) -> Branch:
        """The branch after x is skipped. If x is a column, the prime must say that x has one value."""
        name, prime, sub = branch
        if x in self.columns:
            prime = self.bdds.conjoin(prime, self._column_formulas.any_value(x))
            sub = self.restrict(sub, x)[0]
        return _branch((name + "-", prime, sub))

    def _check_bdd_nodes(self) -> None:
        if len(self._supports) > self.max_bdd_nodes:
            raise OverBudgetError


def _path(leaf: Branch) -> str:
    """The leaf's name without its number within a cut. Sorting by this keeps a cut's leaves in order."""
    return leaf.name.partition("/")[0]
