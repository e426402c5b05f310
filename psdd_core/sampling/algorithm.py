"""The slides' algorithm: decompose a formula φ, top-down, into a PSDD.

A vtree node divides the variables into a prime side and a sub side. There φ becomes a partition: elements
(prime, sub) whose primes exclude each other, and whose subs are φ|prime. Each prime and each sub is then
decomposed in the same way. Formulas are numbers of BDDs, so `==` is logical equivalence.

Four objects keep all else out of this file:

    choose  answers the three random questions: which ordering, whether to marginalize (yes, with
            probability p), and what to compress
    tree    holds the branches of the tree of primes, and finishes one early when out of budget
    draft   holds the nodes made so far
    budget  keeps the circuit's size bounded, which the slides' algorithm by itself does not

Examples:
    The slides' formula and prime ordering. Of eight primes, forgetting C leaves six, two of those have the
    sub ⊥, and two more share a sub and are compressed.

    >>> from psdd_core.logic.printing.describe import Describer
    >>> from psdd_core.logic.printing.notation import text
    >>> from psdd_core.logic.syntax.parser import parse
    >>> from psdd_core.sampling.sampler import sample
    >>> from psdd_core.sampling.settings import Settings
    >>> φ = parse("(B & C & ((A & D & ~E) | (~A & E))) | (~A & ((~C & D & ~E) | ~B))")
    >>> run = sample(φ, Settings(ordering=("B", "C", "A"), compress="all"))
    >>> for prime, sub in run.root.elements:
    ...     print(*(text(Describer(run.bdds).describe(node.formula)) for node in (prime, sub)), sep="  :  ")
    (A ↔ C) ∧ B  :  D ∧ ¬E
    ¬A ∧ B ∧ C  :  E
    ¬A ∧ ¬B  :  ⊤

References:
    Geh, Mauá and Antonucci, Learning Probabilistic Sentential Decision Diagrams by Sampling, KDMiLe 2020.
"""

from collections.abc import Callable
from typing import Protocol

from psdd_core.logic.bdd.bdds import FALSE
from psdd_core.sampling.choices import Choices
from psdd_core.sampling.draft import Draft, Layer
from psdd_core.sampling.steps import Branch
from psdd_core.sampling.tree import TreeOfPrimes

Partitioner = Callable[[int, TreeOfPrimes, Choices], list[Branch]]


class Budget(Protocol):
    def apply(self, partition: Partitioner, formulas: list[int], v: int, /) -> Layer:
        """A decision node for each formula, by `partition`. If room is short, equal formulas share one."""


def decompose(formulas: list[int], v: int, draft: Draft, budget: Budget) -> list[int]:
    """Recursively decompose each formula through subsequent partitions. Returns its node in the draft.

    All the formulas that reach the vtree node v are taken together, so that they can share the budget.
    """
    if not draft.vtree.children[v]:  # one variable is left: a literal, or for ⊤ a Bernoulli distribution
        return draft.leaves(formulas, v)
    prime_side, sub_side = draft.vtree.children[v]
    layer = budget.apply(partition, formulas, v)
    primes = decompose(layer.primes, prime_side, draft, budget)  # decompose each prime and each sub
    subs = decompose(layer.subs, sub_side, draft, budget)
    return draft.connect(layer, primes, subs)


def partition(φ: int, tree: TreeOfPrimes, choose: Choices) -> list[Branch]:
    """The elements of one decision node for φ."""
    ordering = choose.ordering(tree.prime_variables)  # order the prime variables
    elements = expand(φ, ordering, tree, choose)
    return compress(elements, tree, choose)


def expand(φ: int, ordering: tuple[int, ...], tree: TreeOfPrimes, choose: Choices) -> list[Branch]:
    """Given a prime ordering, generate a set of primes, and their subs φ|prime.

    The tree starts as one branch, with the prime ⊤ and the sub φ. A branch on x makes two, with the primes
    prime ∧ x and prime ∧ ¬x, so the primes stay exhaustive and mutually exclusive. If x has more than
    two values, there is a branch for each value.
    """
    free = not tree.depends_on_a_prime_variable(φ)  # φ ≡ ⊤, or no variable of the ordering is in φ
    for branch, x in tree.grow(φ, ordering):  # on each branch, for each x in turn:
        subs = tree.restrict(branch.sub, x)  # φ|x and φ|¬x on this branch
        if free and choose.marginalize(branch, x):
            tree.marginalize(branch, x)  # if all are free, maybe marginalize x
        elif not free and len(set(subs)) == 1 and tree.may_forget(branch):
            tree.forget(branch, x)  # if φ|x = φ|¬x, forget x
        else:
            tree.branch_on(branch, x, subs)  # otherwise branch on x and ¬x
    return [element for element in tree.leaves() if element.sub != FALSE]  # drop the elements whose sub is ⊥


def compress(elements: list[Branch], tree: TreeOfPrimes, choose: Choices) -> list[Branch]:
    """Replace some elements (prime₁, s), (prime₂, s), … of one sub s with (prime₁ ∨ prime₂ ∨ …, s)."""
    with_sub: dict[int, list[Branch]] = {}
    for element in elements:
        with_sub.setdefault(element.sub, []).append(element)
    kept = {element.name: element for element in elements}
    for compressible in with_sub.values():
        if len(compressible) > 1:
            chosen = choose.compression(compressible)  # k of the n, by row n of Pascal's triangle
            prime = tree.bdds.disjoin_exclusive([element.prime for element in chosen])
            kept[chosen[0].name] = tree.join(compressible, chosen[0], prime)  # compress some with equal subs
            for element in chosen[1:]:
                del kept[element.name]
    return list(kept.values())
