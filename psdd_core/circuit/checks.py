"""The formula that a circuit stands for, and checks of a PSDD's properties. Weights play no part."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from random import Random
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from psdd_core.circuit.circuit import BERNOULLI, Circuit
from psdd_core.circuit.engine.schedule import SUM
from psdd_core.errors import TooLargeError
from psdd_core.logic.bdd.bdds import TRUE, Bdds
from psdd_core.logic.bdd.manager import BOTH
from psdd_core.logic.formula import Formula

MODULUS = 2**127 - 1
"""A large prime number, for the test of equivalence."""


def check(circuit: Circuit, formula: Formula | None = None) -> dict[str, bool]:
    """Whether the circuit has each property, by name. Equivalence is checked if a formula is given."""
    results = {
        "smooth": is_smooth(circuit),
        "structured": is_structured(circuit),
        "deterministic": is_deterministic(circuit),
        "exclusive primes": has_exclusive_primes(circuit),
    }
    if formula is not None:
        results["equivalent"] = is_equivalent(circuit, formula)
    return results


def is_smooth(circuit: Circuit) -> bool:
    """Whether all the elements of a node mention the same variables."""
    scopes = [1 << x for x in circuit.vnode[: len(circuit.kind)].tolist()]
    for pairs in _elements(circuit):
        scope, *others = {scopes[prime] | scopes[sub] for prime, sub in pairs}
        if others:
            return False
        scopes.append(scope)
    return True


def is_structured(circuit: Circuit) -> bool:
    """Whether every element divides its variables as the vtree does."""
    children = np.array([pair or (-1, -1) for pair in circuit.vtree.children])
    sides = np.column_stack([circuit.prime, circuit.sub])
    return np.array_equal(circuit.vnode[sides], children[circuit.vnode[circuit.parent]])


@cached(LRUCache(1024), key=lambda circuit: circuit.structure, lock=Lock())
def is_deterministic(circuit: Circuit) -> bool:
    """Whether no world satisfies two elements of one node. Also False if the check is too large."""
    try:
        if has_exclusive_primes(circuit):
            return True
        bdds, formulas = node_formulas(circuit)
    except TooLargeError:
        return False
    return bdds.count(formulas[-1]) == path_counts(circuit)[-1]


@cached(LRUCache(1024), key=lambda circuit: circuit.structure, lock=Lock())
def has_exclusive_primes(circuit: Circuit) -> bool:
    """Whether no two primes of one node share a world.

    This needs only the primes' BDDs, which may fit in memory where the whole circuit's BDD does not.
    """
    if _branches_on_literals(circuit):
        return True
    choices = [pairs for pairs in _elements(circuit) if len(pairs) > 1]
    bdds, formulas = node_formulas(circuit, wanted={prime for pairs in choices for prime, _ in pairs})
    partitions = {tuple(formulas[prime] for prime, _ in pairs) for pairs in choices}
    return all(bdds.count(bdds.disjoin(*primes)) == sum(map(bdds.count, primes)) for primes in partitions)


def is_equivalent(circuit: Circuit, formula: Formula) -> bool:
    """Whether the circuit allows just the formula's models.

    A deterministic circuit is compared without building its BDD, by polynomial identity testing. If each
    variable Xi is true with probability wi, the probability that the circuit holds is a polynomial in w, and
    so is the probability that the formula holds. Two different polynomials agree at a random w, modulo
    MODULUS, less than once in 10^33 times.
    """
    from psdd_core.logic.bdd.compilation import compilation  # Importing this late saves queries 0.2 s.

    if set(formula.variables) != set(circuit.variables):
        return False
    if not is_deterministic(circuit):
        bdds, formulas = node_formulas(circuit)
        return bdds.compile(formula.expr) == formulas[-1]
    rng = Random(0)
    w = {name: rng.randrange(MODULUS) for name in formula.variables}
    leaves = zip(circuit.vnode.tolist(), circuit.kind.tolist(), strict=False)
    ours = [(1 - (on := w[circuit.variables[x]]), on, 1)[kind] for x, kind in leaves]
    for pairs in _elements(circuit):
        ours.append(sum(ours[prime] * ours[sub] for prime, sub in pairs) % MODULUS)
    layout, table, _ = compilation(formula)
    theirs, at_level = [0, 1], [w[formula.variables[x]] for x in layout.order]
    for level, *children in table[2:].tolist():
        low, high = (theirs[child] for child in children)
        theirs.append((low * high if level == BOTH else low + at_level[level] * (high - low)) % MODULUS)
    return (ours[-1] - theirs[len(table) - 1]) % MODULUS == 0


def _branches_on_literals(circuit: Circuit) -> bool:
    """Whether every choice is between the primes X and ¬X, as in a decision diagram."""
    sizes = np.diff(circuit.first)
    primes = circuit.prime[circuit.first[:-1][sizes > 1, None] + np.arange(2)]
    return sizes.max() <= 2 and bool(
        (primes < len(circuit.kind)).all() and (circuit.kind[primes].sum(1) == 1).all()
    )


def node_formulas(
    circuit: Circuit, bdds: Bdds | None = None, wanted: set[int] | None = None
) -> tuple[Bdds, list[int]]:
    """Each node's formula as a BDD, in `bdds` or else in a new store whose order suits the vtree.

    If only some nodes are `wanted`, the decision nodes that lie under none of them get ⊤.
    """
    bdds = bdds or Bdds(circuit.variables, circuit.vtree.smaller_side_first())
    conjoin, disjoin = cache(bdds.conjoin), cache(bdds.disjoin)
    leaves = zip(circuit.vnode.tolist(), circuit.kind.tolist(), strict=False)
    formulas = [TRUE if kind == BERNOULLI else bdds.literal(x, bool(kind)) for x, kind in leaves]
    nodes = list(enumerate(_elements(circuit), len(formulas)))
    needed = {circuit.root} if wanted is None else set(wanted)
    for node, pairs in reversed(nodes):
        needed.update(*pairs if node in needed else ())
    for node, pairs in nodes:
        parts = (
            [conjoin(formulas[prime], formulas[sub]) for prime, sub in pairs] if node in needed else [TRUE]
        )
        formulas.append(disjoin(*parts) if len(parts) > 1 else parts[0])
    return bdds, formulas


def path_counts(circuit: Circuit) -> list[int]:
    """For each node, how many paths lead from it to a world. A deterministic node has one per model."""
    counts = circuit.schedule.upward(SUM, np.ones((len(circuit.variables), 2, 1), object))
    return list(counts[circuit.schedule.up.place, 0])


def _elements(circuit: Circuit) -> Iterator[list[tuple[int, int]]]:
    """The primes and subs of each decision node."""
    pairs = list(zip(circuit.prime.tolist(), circuit.sub.tolist(), strict=True))
    return (pairs[start:stop] for start, stop in pairwise(circuit.first[len(circuit.kind) :].tolist()))
