"""Choices that the user makes by hand, in place of the sampler's.

An override is applied to a finished draft. It makes one partition again. Elements that are unchanged keep
their subcircuits, and only the new ones are sampled.
"""

from collections.abc import Iterable
from random import Random

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.sampling.algorithm import partition
from psdd_core.sampling.budget import Grower
from psdd_core.sampling.choices import (
    BRANCH,
    MARGINALIZE,
    ORDERING,
    Choices,
    MadeChoice,
    group_key,
    group_size,
)
from psdd_core.sampling.columns import later_variables
from psdd_core.sampling.draft import Address, Draft, DraftNode, PartitionRecord
from psdd_core.sampling.replay import replay
from psdd_core.sampling.settings import DEFAULT_LIMIT, Override
from psdd_core.sampling.skeleton import OverBudgetError
from psdd_core.sampling.steps import Compressed, Tossed
from psdd_core.sampling.tree import TreeOfPrimes

MIN_CAP = 8
"""A tree of primes that the user has changed may have at least this many branches, whatever its cap was."""


def reorder(address: Address, ordering: Iterable[int]) -> Override:
    """Use this prime ordering at the node. A whole column goes where its first variable is listed."""
    return Override(address, "ordering", "", tuple(ordering))


def flip(address: Address, step: Tossed) -> Override:
    """Give the step's coin the other answer."""
    return Override(address, "coin", step.branch.name, BRANCH if len(step.results) == 1 else MARGINALIZE)


def compress(address: Address, step: Compressed, chosen: Iterable[int]) -> Override:
    """Compress the elements at these positions of the group. Fewer than two leaves it as it is."""
    _, where = group_key(step.group)
    return Override(address, "compression", where, tuple(sorted(set(chosen))) or (0,))


def apply_override(draft: Draft, override: Override, budget: int, grow: Grower) -> int:
    """Change the draft, and return the budget. Unless the user set the budget, it grows to make room."""
    old, seed = draft.at(override.address), f"{draft.settings.seed} {override.address}"
    skeleton, (cap, made) = draft.skeleton, _amended(old, override)
    chance = draft.chance(Random(f"{seed} {override.answer}"))
    elements = partition(old.formula, TreeOfPrimes(draft, old.vnode, cap), Choices(chance, made))

    # A new node takes the place of the old one, for all its parents.
    node, start = len(draft.formulas), len(draft.primes)
    unchanged = {(prime.formula, sub.formula): (prime.index, sub.index) for prime, sub in old.elements}
    for side in draft.primes, draft.subs:
        side[:] = [node if child == old.index else child for child in side]
    draft.root = node if draft.root == old.index else draft.root
    # A new element points back at its own node until its children exist.
    children = [unchanged.get((prime, sub), (node, node)) for _, prime, sub in elements]
    primes, subs = map(list, zip(*children, strict=True))
    draft.add(old.vnode, [old.formula], [((cap, made), primes, subs)])

    # Reserve the skeletons of the new elements, and then sample them.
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
    """Return the node's record with the override in it. A new ordering drops the node's other choices."""
    draft, key, answer = node.draft, (override.choice, override.where), override.answer
    made = replay(node)[1] if node.children else {}
    columns = draft.columns_in(draft.vtree.children[node.vnode][0]) if node.children else {}
    if key not in made:
        fits = False
    elif key == ORDERING:
        answer = tuple(x for x in answer if x not in later_variables(columns))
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
        # There must be room to branch once more, on any one variable.
        cap = max(cap + max(map(len, columns.values()), default=2) - 1, MIN_CAP)
    return cap, made | {key: MadeChoice(answer, "user")}
