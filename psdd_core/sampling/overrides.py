"""The user's own choices. Each remakes one partition of a finished draft, and only what is new below it."""

from collections.abc import Iterable
from random import Random

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.sampling.algorithm import partition
from psdd_core.sampling.budget import Grower
from psdd_core.sampling.choices import (
    BRANCH,
    MARGINALIZE,
    ORDERING,
    Chance,
    Choices,
    MadeChoice,
    group_key,
    group_size,
)
from psdd_core.sampling.draft import Address, Draft, DraftNode, PartitionRecord
from psdd_core.sampling.replay import replay
from psdd_core.sampling.settings import DEFAULT_LIMIT, Override
from psdd_core.sampling.skeleton import OverBudgetError
from psdd_core.sampling.steps import Compressed, Tossed
from psdd_core.sampling.tree import TreeOfPrimes

FEW_PRIMES = 8
"""The least room that a node gets once the user has changed its tree of primes."""


def reorder(address: Address, ordering: Iterable[int]) -> Override:
    return Override(address, "ordering", "", tuple(ordering))


def flip(address: Address, step: Tossed) -> Override:
    return Override(address, "coin", step.branch.name, BRANCH if len(step.results) == 1 else MARGINALIZE)


def compress(address: Address, step: Compressed, chosen: Iterable[int]) -> Override:
    """Compress the elements at these positions of the group. Fewer than two leaves it as it is."""
    _, where = group_key(step.group)
    return Override(address, "compression", where, tuple(sorted(set(chosen))) or (0,))


def apply_override(draft: Draft, override: Override, budget: int, grow: Grower) -> int:
    """Returns the budget, which grows to make room unless the user set it."""
    old, seed = draft.at(override.address), f"{draft.settings.seed} {override.address}"
    skeleton, (cap, made) = draft.skeleton, _amended(old, override)
    chance = Chance(draft.settings, skeleton.vtree.variables, Random(f"{seed} {override.answer}"))
    elements = partition(old.formula, TreeOfPrimes(skeleton, old.vnode, cap), Choices(chance, made))

    node, start = len(draft.formulas), len(draft.primes)
    unchanged = {(prime.formula, sub.formula): (prime.index, sub.index) for prime, sub in old.elements}
    for side in draft.primes, draft.subs:
        side[:] = [node if child == old.index else child for child in side]
    draft.root = node if draft.root == old.index else draft.root
    # A new element points back at its own node until its children exist.
    children = [unchanged.get((prime, sub), (node, node)) for _, prime, sub in elements]
    primes, subs = map(list, zip(*children, strict=True))
    draft.add(old.vnode, [old.formula], [((cap, made), primes, subs)])

    new = [i for i, (prime, _) in enumerate(children) if prime == node]
    left, right = skeleton.vtree.children[old.vnode]
    requests = [(left, [elements[i].prime for i in new]), (right, [elements[i].sub for i in new])]
    size, ceiling = draft.size(), draft.settings.max_elements or max(budget, DEFAULT_LIMIT)
    try:
        if size > ceiling:
            raise OverBudgetError
        size += skeleton.reserve([(v, f) for v, formulas in requests for f in formulas], ceiling - size)
    except OverBudgetError:
        raise TooLargeError(f"That choice does not fit in {ceiling:,} elements. Raise the budget.") from None
    budget = max(budget, size)
    for i, prime, sub in zip(new, *grow(draft, requests, budget - size, seed), strict=True):
        draft.primes[start + i], draft.subs[start + i] = prime, sub
    return budget


def _amended(node: DraftNode, override: Override) -> PartitionRecord:
    draft, key, answer = node.draft, (override.choice, override.where), override.answer
    made = replay(node)[1] if node.children else {}
    if key not in made:
        fits = False
    elif key == ORDERING:
        fits = sorted(answer) == sorted(made[ORDERING].answer)
        made = {}
    elif override.choice == "coin":
        fits = answer in (BRANCH, MARGINALIZE)
    else:
        positions = range(group_size(key))
        fits = bool(answer) and answer == tuple(i for i in positions if i in answer)
    if not fits:
        raise PsddError(f"The {override.choice} chosen by hand does not fit this circuit.")
    cap = draft.records[node.index][0]
    if override.choice != "compression" and node.vnode not in draft.skeleton.relaxed:
        cap = max(cap + 1, FEW_PRIMES)
    return cap, made | {key: MadeChoice(answer, "user")}
