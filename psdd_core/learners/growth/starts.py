"""The first circuits of Strudel and LearnPSDD: the formula, compiled on a vtree learned from data."""

from dataclasses import replace
from functools import cache

import numpy as np

from psdd_core.circuit.builder import CircuitBuilder
from psdd_core.circuit.circuit import BERNOULLI, Circuit
from psdd_core.circuit.vtree import Nested, Vtree
from psdd_core.errors import TooLargeError
from psdd_core.learners.chow_liu import ChowLiuTree
from psdd_core.logic.compilation import compilation
from psdd_core.logic.expression import TRUE
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Indices
from psdd_core.sampling.sampler import compile_circuit
from psdd_core.sampling.settings import Settings
from psdd_core.vtrees.elimination import parents_in
from psdd_core.vtrees.learned import TiedInformation, balanced_vtree, paired_vtree
from psdd_core.vtrees.spanning import PairWeights, centred, spanning_tree

ALLOWANCE = 10_000
"""The elements that a formula may add on a learned vtree, before one that suits the formula is taken."""


def chow_liu_circuit(formula: Formula, information: PairWeights) -> tuple[Indices, Circuit]:
    """Each variable's parent in a Chow-Liu tree, and the tree compiled with the formula."""
    parent = centred(spanning_tree(TiedInformation(information, formula)))
    try:
        logic = compile_if_small(formula, paired_vtree(parent))
    except TooLargeError:
        layout, _, splits = compilation(formula)
        parent = parents_in(layout.order, splits)
        logic = compile_circuit(formula, Vtree.from_nested(formula.variables, paired_vtree(parent)))
    return parent, _unfold(parent, logic)[0]


def balanced_circuit(formula: Formula, information: Floats) -> Circuit:
    """The formula compiled on a balanced vtree. For ⊤ that is the factorized circuit."""
    try:
        return compile_if_small(formula, balanced_vtree(formula, information))
    except TooLargeError:
        return compile_circuit(formula)


def compile_tree(tree: ChowLiuTree) -> Circuit:
    """The circuit with exactly the tree's distribution."""
    vtree = Vtree.from_nested(tree.variables, paired_vtree(tree.parent))
    circuit, given = _unfold(tree.parent, compile_circuit(Formula(TRUE, tree.variables), vtree))
    free = np.flatnonzero(circuit.kind == BERNOULLI)
    log_weight, leaf_log_weight = circuit.log_weight.copy(), circuit.leaf_log_weight.copy()
    leaf_log_weight[free] = tree.log_table[circuit.vnode[free], given[free]]
    # A node with two elements branches on a variable that has children.
    e = np.flatnonzero(np.diff(circuit.first)[circuit.parent] == 2)
    literal = circuit.prime[e]
    log_weight[e] = tree.log_table[circuit.vnode[literal], given[circuit.parent[e]], circuit.kind[literal]]
    return replace(circuit, log_weight=log_weight, leaf_log_weight=leaf_log_weight)


def compile_if_small(formula: Formula, nested: Nested) -> Circuit:
    ceiling = Settings(max_elements=len(formula.variables) + ALLOWANCE)
    return compile_circuit(formula, Vtree.from_nested(formula.variables, nested), ceiling)


def _unfold(parent: Indices, logic: Circuit) -> tuple[Circuit, Indices]:
    """Make each node of `logic`, the formula on the tree's vtree, once for each parent value.

    Returns the circuit, and that value for each of its nodes.
    """
    builder, has_children = CircuitBuilder(logic.vtree), set(parent.tolist())
    queue: list[tuple[int, int, int]] = []

    @cache
    def given(node: int, value: int) -> int:
        if node < len(logic.kind) and logic.kind[node] != BERNOULLI:
            return builder.literal(int(logic.vnode[node]), int(logic.kind[node]))
        queue.append((copy := builder.node(int(logic.vnode[node])), node, value))
        return copy

    given(logic.root, 0)
    for copy, node, value in queue:
        for e in logic.elements(node):
            prime, sub = int(logic.prime[e]), int(logic.sub[e])
            if (x := int(logic.vnode[prime])) in has_children:
                for v in (1, 0) if logic.kind[prime] == BERNOULLI else (int(logic.kind[prime]),):
                    builder.element(copy, builder.literal(x, v), given(sub, v))
            else:
                builder.element(copy, given(prime, value), given(sub, value))
    circuit, numbers = builder.finish()
    parent_values = np.zeros(len(numbers), np.intp)
    for copy, _, value in queue:
        parent_values[numbers[copy]] = value
    return circuit, parent_values
