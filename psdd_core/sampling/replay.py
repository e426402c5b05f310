"""Makes a partition again from its recorded choices, and lists the algorithm's steps.

Sampling records only the choices, which keeps it fast. The steps are worked out when someone wants to watch.
"""

from collections.abc import Iterator
from random import Random

from psdd_core.logic.bdd.bdds import FALSE, TRUE
from psdd_core.sampling import steps
from psdd_core.sampling.algorithm import partition
from psdd_core.sampling.choices import COIN, ORDERING, Choices, MadeChoices, group_key
from psdd_core.sampling.draft import NOTHING_TO_CHOOSE, Draft, DraftNode
from psdd_core.sampling.steps import Branch, SamplerStep
from psdd_core.sampling.tree import TreeOfPrimes

FORCED_ONE_BY_ONE = 100
"""If more prime variables than this are forced, as in a sudoku, they are all taken in one step."""


def replay(node: DraftNode, every_step: bool = False) -> tuple[list[SamplerStep], MadeChoices]:
    """Return the node's steps and all its choices. With `every_step`, FORCED_ONE_BY_ONE does not apply."""
    draft = node.draft
    cap, recorded = draft.records[node.index]
    # An ordering that cannot matter is not recorded, so one is drawn here.
    choose = Choices(draft.chance(Random(node.index)), dict(recorded))
    tree = WatchedTree(draft, node.vnode, cap, choose.made)
    mentioned = draft.skeleton.bdds.supports[node.formula] & draft.skeleton.prime_sides[node.vnode]
    if (cap, recorded) == NOTHING_TO_CHOOSE and mentioned.bit_count() > FORCED_ONE_BY_ONE and not every_step:
        tree.cap, tree.cut_by = 0, "forced values"
    elements = partition(node.formula, tree, choose)
    return [*tree.steps, steps.Partitioned(tuple(elements))], choose.made


class WatchedTree(TreeOfPrimes):
    """A tree of primes that notes a step for everything that the algorithm does to it."""

    def __init__(self, draft: Draft, v: int, cap: int, made: MadeChoices) -> None:
        super().__init__(draft, v, cap)
        self.made = made
        self.cut_by: steps.CutCause = "relaxation" if v in draft.skeleton.relaxed else "budget"
        self.steps: list[SamplerStep] = []

    def grow(self, f: int, ordering: tuple[int, ...]) -> Iterator[tuple[Branch, int]]:
        _, by, evidence = self.made[ORDERING]
        self.steps.append(steps.Ordered(ordering, Branch("", TRUE, f), by, evidence, self.columns))
        return super().grow(f, ordering)

    def marginalize(self, branch: Branch, x: int) -> None:
        super().marginalize(branch, x)
        _, by, evidence = self.made[COIN, branch.name]
        self.steps.append(steps.Tossed(branch, x, (self.queue[-1],), by, evidence))

    def forget(self, branch: Branch, x: int) -> None:
        super().forget(branch, x)
        result = self.queue[-1]
        self.steps.append(steps.Forgot(branch, self.ordering[len(branch.name) : len(result.name)], result))

    def branch_on(self, branch: Branch, x: int, subs: tuple[int, ...]) -> None:
        before = len(self.queue)
        super().branch_on(branch, x, subs)
        results = tuple(self.queue[before:])
        if not results:  # The branch was cut instead.
            return
        if (COIN, branch.name) in self.made:
            _, by, evidence = self.made[COIN, branch.name]
            self.steps.append(steps.Tossed(branch, x, results, by, evidence))
        elif x in self.columns:
            self.steps.append(steps.ExpandedColumn(branch, x, results))
        else:
            self.steps.append(steps.Expanded(branch, x, *results))

    def cut(self, branch: Branch) -> None:
        before = len(self.finished)
        super().cut(branch)
        cut = branch, self.ordering[len(branch.name) :], tuple(self.finished[before:])
        self.steps.append(steps.Cut(*cut, self.cut_by))

    def finish(self, branch: Branch) -> None:
        super().finish(branch)
        if branch.sub == FALSE:
            self.steps.append(steps.Dropped(branch))

    def join(self, group: list[Branch], first: Branch, prime: int) -> Branch:
        result = super().join(group, first, prime)
        chosen, by, evidence = self.made[group_key(group)]
        self.steps.append(steps.Compressed(tuple(group), chosen, result, by, evidence))
        return result
