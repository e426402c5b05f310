"""The first circuits of Strudel and LearnPSDD: the formula, compiled on a vtree learned from data."""

from dataclasses import replace
from functools import cache

import numpy as np

from psdd_core.circuit.builder import CircuitBuilder
from psdd_core.circuit.circuit import BERNOULLI, NEGATIVE, POSITIVE, Circuit
from psdd_core.circuit.vtree import Nested, Vtree
from psdd_core.errors import TooLargeError
from psdd_core.learners.chow_liu import ChowLiuTree
from psdd_core.logic.bdd.compilation import compilation
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Indices
from psdd_core.sampling.sampler import compile_circuit
from psdd_core.sampling.settings import Settings
from psdd_core.vtrees.layouts import parents_in
from psdd_core.vtrees.learned import Scopes, TiedInformation, balanced_vtree, column_vtrees, paired_vtree
from psdd_core.vtrees.spanning import NO_PARENT, PairWeights, centred, spanning_tree

ALLOWANCE = 10_000
"""A learned vtree is given up if the formula would add more elements than this on it."""


def chow_liu_tree(formula: Formula, information: PairWeights, scopes: Scopes) -> Indices:
    """Each column's parent in a Chow-Liu tree that also keeps the columns of each constraint close."""
    return centred(spanning_tree(TiedInformation(information, formula, scopes)))


def chow_liu_circuit(
    formula: Formula, information: PairWeights, scopes: Scopes | None = None
) -> tuple[Indices | None, Circuit]:
    """The `chow_liu_tree`, and that tree compiled with the formula. Without `scopes`, a column is a variable.

    If the formula is too large on the tree's vtree, the circuit follows the formula, and the tree is None.
    """
    variables = [[x] for x in range(len(formula.variables))]
    tree = chow_liu_tree(formula, information, scopes := scopes or variables)
    try:
        logic = compile_if_small(formula, paired_vtree(tree, column_vtrees(scopes)))
    except TooLargeError:
        layout, _, splits = compilation(formula)
        parent = parents_in(layout.order, splits)
        logic = compile_circuit(formula, Vtree.from_nested(formula.variables, paired_vtree(parent)))
        return None, _unfold(parent, logic, variables)
    return tree, _unfold(tree, logic, scopes)


def balanced_circuit(formula: Formula, information: Floats, scopes: Scopes | None = None) -> Circuit:
    """The formula compiled on a balanced vtree. For ⊤ that is the factorized circuit."""
    scopes = scopes or [[x] for x in range(len(formula.variables))]
    try:
        return compile_if_small(formula, balanced_vtree(formula, information, scopes))
    except TooLargeError:
        return compile_circuit(formula)


def compile_tree(tree: ChowLiuTree) -> Circuit:
    """A circuit with exactly the Chow-Liu tree's distribution. In its models, each column has one value."""
    coding, has_children = tree.coding, set(tree.parent.tolist())
    vtree = Vtree.from_nested(tree.variables, paired_vtree(tree.parent, column_vtrees(coding.scopes)))
    # For each vtree node within a column: the column, and the values that make one of its variables true.
    within = {x: (coding.column[v], [coding.place[v]]) for x, v in enumerate(coding.value_of)}
    for vnode in vtree.inner:
        left, right = vtree.children[vnode]
        if left in within and right in within and within[left][0] == within[right][0]:
            within[vnode] = within[left][0], within[left][1] + within[right][1]
    builder, queue, weights = CircuitBuilder(vtree), list[tuple[int, int, int]](), {}

    def term(vnode: int, value: int | None) -> int:
        """The node that is true for just this value of a column.

        All the values that have no variable under `vnode` share one node, which None also gives.
        """
        return own_term(vnode, value if value in within[vnode][1] else None)

    @cache
    def own_term(vnode: int, value: int | None) -> int:
        if not vtree.children[vnode]:
            return builder.literal(vnode, value is not None)
        builder.element(node := builder.node(vnode), *(term(half, value) for half in vtree.children[vnode]))
        return node

    @cache
    def given(vnode: int, above: int) -> int:
        """The node for the distribution under `vnode`, given that the parent has the value `above`.

        If `vnode` lies within a column, the node also assumes that one of its variables is true.
        """
        if not vtree.children[vnode] and coding.truth[coding.starts[within[vnode][0]]]:
            return builder.literal(vnode, True)
        queue.append((node := builder.node(vnode), vnode, above))
        return node

    given(vtree.root, 0)
    for node, vnode, above in queue:
        if not vtree.children[vnode]:
            weights[node] = tree.tables[within[vnode][0]][above]
            continue
        left, right = vtree.children[vnode]
        if vnode in within:
            builder.element(node, given(left, above), term(right, None))
            builder.element(node, term(left, None), given(right, above))
            line = tree.tables[within[vnode][0]][above]
            halves = np.array([line[within[half][1]].sum() for half in (left, right)])
            weights[node] = halves / halves.sum()
        elif left in within and (column := within[left][0]) in has_children:
            for value in reversed(range(coding.sizes[column])):
                builder.element(node, term(left, value), given(right, value))
            weights[node] = tree.tables[column][above, ::-1]
        else:
            builder.element(node, given(left, above), given(right, above))
    circuit, numbers = builder.finish()
    log_weight, leaf_log_weight = circuit.log_weight.copy(), circuit.leaf_log_weight.copy()
    for node, shares in weights.items():
        if elements := circuit.elements(numbers[node]):
            log_weight[elements.start : elements.stop] = np.log(shares)
        else:
            leaf_log_weight[numbers[node]] = np.log(shares)
    return replace(circuit, log_weight=log_weight, leaf_log_weight=leaf_log_weight)


def compile_if_small(formula: Formula, nested: Nested) -> Circuit:
    """Compile the formula on this vtree, or raise TooLargeError if it adds over ALLOWANCE elements."""
    ceiling = Settings(max_elements=len(formula.variables) + ALLOWANCE)
    return compile_circuit(formula, Vtree.from_nested(formula.variables, nested), ceiling)


def _unfold(parent: Indices, logic: Circuit, scopes: Scopes) -> Circuit:
    """Copy each node of `logic` once for each value of its column's parent in the tree.

    `logic` is the formula, compiled on the tree's vtree. The copies let each column's weights depend on its
    parent. A value is named by the one variable that it makes true, or by None if it makes none true.
    """
    vtree, builder = logic.vtree, CircuitBuilder(logic.vtree)
    parents = {sum(1 << x for x in scopes[column]) for column in set(parent.tolist()) - {NO_PARENT}}
    widest = max(map(len, scopes))
    queue: list[tuple[int, int, int | None]] = []

    @cache
    def true_variables(node: int) -> frozenset[int]:
        """The variables that are true in some model of a node that lies within one column."""
        if node < len(logic.kind):
            return frozenset(() if logic.kind[node] == NEGATIVE else [int(logic.vnode[node])])
        below = (int(side[e]) for e in logic.elements(node) for side in (logic.prime, logic.sub))
        return frozenset().union(*map(true_variables, below))

    def values(prime: int) -> list[int | None]:
        """The values of a column that a prime allows."""
        may_be_false = prime < len(logic.kind) and logic.kind[prime] != POSITIVE
        return [*sorted(true_variables(prime)), *([None] if may_be_false else [])]

    @cache
    def term(vnode: int, value: int | None) -> int:
        """The node whose only model is this value."""
        if value is not None and not vtree.masks[vnode] >> value & 1:
            return term(vnode, None)
        if not vtree.children[vnode]:
            return builder.literal(vnode, value is not None)
        builder.element(node := builder.node(vnode), *(term(half, value) for half in vtree.children[vnode]))
        return node

    @cache
    def has_one_model(node: int) -> bool:
        if len(elements := logic.elements(node)) != 1:
            return not elements and bool(logic.kind[node] != BERNOULLI)
        within_column = vtree.masks[logic.vnode[node]].bit_count() <= widest
        return within_column and all(
            has_one_model(int(side[elements[0]])) for side in (logic.prime, logic.sub)
        )

    @cache
    def given(node: int, value: int | None) -> int:
        if value is not None and has_one_model(node):  # Such a node has no weights, so one copy serves all.
            return given(node, None)
        if node < len(logic.kind) and logic.kind[node] != BERNOULLI:
            return builder.literal(int(logic.vnode[node]), int(logic.kind[node]))
        queue.append((copy := builder.node(int(logic.vnode[node])), node, value))
        return copy

    given(logic.root, None)
    for copy, node, value in queue:
        for e in logic.elements(node):
            prime, sub = int(logic.prime[e]), int(logic.sub[e])
            if vtree.masks[vnode := int(logic.vnode[prime])] in parents:
                for own in values(prime):
                    builder.element(copy, term(vnode, own), given(sub, own))
            else:
                builder.element(copy, given(prime, value), given(sub, value))
    return builder.finish()[0]
