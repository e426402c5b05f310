"""A partition made again from its recorded choices, with the algorithm's every move noted as a step."""

from collections.abc import Iterator
from random import Random

from psdd_core.logic.bdd.bdds import FALSE, TRUE
from psdd_core.sampling import steps
from psdd_core.sampling.algorithm import partition
from psdd_core.sampling.choices import COIN, ORDERING, Chance, Choices, MadeChoices, group_key
from psdd_core.sampling.draft import NOTHING_TO_CHOOSE, DraftNode
from psdd_core.sampling.skeleton import Skeleton
from psdd_core.sampling.steps import Branch, SamplerStep
from psdd_core.sampling.tree import TreeOfPrimes

FORCED_ONE_BY_ONE = 100
"""More forced prime variables than this, as a sudoku has, are taken in one step."""


def replay(node: DraftNode, every_step: bool = False) -> tuple[list[SamplerStep], MadeChoices]:
    draft = node.draft
    cap, recorded = draft.records[node.index]
    # Only an ordering that cannot matter goes unrecorded, and is drawn here.
    choose = Choices(Chance(draft.settings, draft.vtree.variables, Random(node.index)), dict(recorded))
    tree = WatchedTree(draft.skeleton, node.vnode, cap, choose.made)
    mentioned = draft.skeleton.bdds.supports[node.formula] & draft.skeleton.prime_sides[node.vnode]
    if (cap, recorded) == NOTHING_TO_CHOOSE and mentioned.bit_count() > FORCED_ONE_BY_ONE and not every_step:
        tree.cap, tree.cut_by = 0, "forced values"
    elements = partition(node.formula, tree, choose)
    return [*tree.steps, steps.Partitioned(tuple(elements))], choose.made


class WatchedTree(TreeOfPrimes):
    def __init__(self, skeleton: Skeleton, v: int, cap: int, made: MadeChoices) -> None:
        super().__init__(skeleton, v, cap)
        self.made = made
        self.cut_by: steps.CutCause = "relaxation" if v in skeleton.relaxed else "budget"
        self.steps: list[SamplerStep] = []

    def grow(self, f: int, ordering: tuple[int, ...]) -> Iterator[tuple[Branch, int]]:
        _, by, evidence = self.made[ORDERING]
        self.steps.append(steps.Ordered(ordering, Branch("", TRUE, f), by, evidence))
        return super().grow(f, ordering)

    def marginalize(self, branch: Branch, x: int) -> None:
        super().marginalize(branch, x)
        _, by, evidence = self.made[COIN, branch.name]
        self.steps.append(steps.Tossed(branch, x, (self.queue[-1],), by, evidence))

    def forget(self, branch: Branch, x: int) -> None:
        super().forget(branch, x)
        result = self.queue[-1]
        self.steps.append(steps.Forgot(branch, self.ordering[len(branch.name) : len(result.name)], result))

    def branch_on(self, branch: Branch, x: int, if_true: int, if_false: int) -> None:
        before = len(self.queue)
        super().branch_on(branch, x, if_true, if_false)
        results = tuple(self.queue[before:])  # none, if the branch was cut instead
        if results and if_true == if_false:
            _, by, evidence = self.made[COIN, branch.name]
            self.steps.append(steps.Tossed(branch, x, results, by, evidence))
        elif results:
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
