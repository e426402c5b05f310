"""Finds today's number for a step or a node that a link of format 1 names by its number at that time."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.mixture import members
from psdd_core.circuit.paths import world_path
from psdd_core.logic.bdd.bdds import Bdds
from psdd_core.logic.expression import Expr
from psdd_core.queries.automaton import transitions
from psdd_core.rows import Rows
from psdd_core.sampling.replay import replay
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.query.question import CircuitQuestion
from psdd_core.walkthroughs.query.story import drawn_circuit
from psdd_core.walkthroughs.sampler.story import told
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.workspace.jobs.run_inputs import RunInputs


def sampler_step(inputs: RunInputs, location: Location, step: int) -> int:
    """Today's number for a step of the sampler.

    Format 1 had steps for every variable that a formula forces. A long run of them is now one step, so a
    link to any of them leads to that step, and the later steps have lower numbers.
    """
    window, first = Window(inputs.run(), location), 1
    for number in window.nodes:
        if window.part.get(number) and step > first:
            old, new = (
                len(told(replay(window.draft_node(number), every_step)[0])) for every_step in (True, False)
            )
            if old != new:
                step = step - old + new if step >= first + old - 1 else first + 1
            first += new
    return step


def query_place(question: CircuitQuestion, node: int, skip: int) -> tuple[int, ...]:
    """Today's number for a node of the circuit under evidence, and for how many of its elements to skip.

    Format 1 built the product of the circuit and the evidence in another way, so its numbers differ. This
    takes a world that passes through the old node's first element shown, and follows that world through
    today's product. Empty if the numbers name no node.
    """
    (circuit,) = members(question.model)
    drawn = drawn_circuit(circuit, question)
    if drawn is circuit:
        return node, skip
    product = _Product(circuit, question.given, weighted=question.kind != "count")
    products = sorted(product.context)
    if not (0 <= node < len(products) and 0 <= skip < len(product.elements(products[node]))):
        return ()
    for found, element, _ in world_path(drawn, product.world(products[node], skip)):
        if drawn.vnode[found] == products[node].vnode and element is not None:
            return found, skip and element - drawn.elements(found).start
    return ()


class _ProductNode(NamedTuple):
    """A node of the circuit, with the states of the evidence's BDD before and after that node's variables.

    In sorted order, these have the numbers that format 1 gave them.
    """

    vnode: int
    node: int
    entry: int = 0
    exit: int = 0


class _Product:
    """The product of a circuit and evidence as format 1 built it: from one BDD, without weights of 0."""

    def __init__(self, circuit: Circuit, given: Expr, weighted: bool) -> None:
        bdds = Bdds(circuit.variables, circuit.vtree.scope(circuit.vtree.root))
        self._circuit, self._weighted = circuit, weighted
        self._moves = transitions(bdds, bdds.compile(given))
        self._mentioned = sum(1 << x for x in self._moves)
        self._products = cache(self._find_products)
        self._elements: dict[_ProductNode, list[tuple[_ProductNode, _ProductNode]]] = defaultdict(list)
        self._values: dict[_ProductNode, int] = {}
        self.context: dict[_ProductNode, tuple[_ProductNode, _ProductNode] | None] = dict.fromkeys(
            self._products(circuit.root, 0).values()
        )
        """For each node that the root reaches: one parent, and its sibling in that parent's element."""
        queue = list(self.context)
        for product_node in queue:
            for prime, sub in self.elements(product_node):
                for child, sibling in (prime, sub), (sub, prime):
                    if child not in self.context:
                        self.context[child] = product_node, sibling
                        queue.append(child)

    def elements(self, product_node: _ProductNode) -> list[tuple[_ProductNode, _ProductNode]]:
        return self._elements[product_node]

    def world(self, product_node: _ProductNode, element: int) -> Rows:
        """A world that passes through this element of this node."""
        pending, world = (
            [*self.elements(product_node)[element]],
            np.zeros(len(self._circuit.variables), np.int8),
        )
        while above := self.context[product_node]:
            product_node, sibling = above
            pending.append(sibling)
        for product_node in pending:
            if product_node in self._values:
                world[product_node.vnode] = self._values[product_node]
            else:
                pending += self.elements(product_node)[0]
        return world

    def _find_products(self, node: int, entry: int) -> dict[int, _ProductNode]:
        """The product's nodes for a circuit's `node` and the BDD's `entry` state, by their exit state.

        If the evidence mentions none of the node's variables, one product node serves every state.
        """
        circuit, vnode = self._circuit, int(self._circuit.vnode[node])
        tested = bool(circuit.vtree.masks[vnode] & self._mentioned)
        if entry and not tested:
            return {entry: self._products(node, 0)[0]}
        products: dict[int, _ProductNode] = {}
        zeros_stay = not (tested and self._weighted)
        if not circuit.elements(node):
            for value in 0, 1:
                exit = int(self._moves[vnode][entry, value]) if tested else 0
                likely = zeros_stay or circuit.leaf_log_weight[node, value] > -np.inf
                if exit >= 0 and likely and circuit.kind[node] != 1 - value:
                    self._values[products.setdefault(exit, _ProductNode(vnode, node, entry, exit))] = value
        for e in circuit.elements(node):
            if zeros_stay or circuit.log_weight[e] > -np.inf:
                for middle, prime in sorted(self._products(int(circuit.prime[e]), entry).items()):
                    for exit, sub in self._products(int(circuit.sub[e]), middle).items():
                        self._elements[
                            products.setdefault(exit, _ProductNode(vnode, node, entry, exit))
                        ].append((prime, sub))
        return products
