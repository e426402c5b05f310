"""The steps and nodes that links of format 1 number in another way."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.mixture import members
from psdd_core.drawing.meaning import route
from psdd_core.logic.bdd.bdds import Bdds
from psdd_core.logic.expression import Expr
from psdd_core.queries.automaton import transitions
from psdd_core.rows import Rows
from psdd_core.sampling.replay import replay
from psdd_core.walkthroughs.place import Place
from psdd_core.walkthroughs.query.question import CircuitQuestion
from psdd_core.walkthroughs.query.story import drawn_circuit
from psdd_core.walkthroughs.sampler.story import told
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.workspace.jobs.run_inputs import RunInputs


def sampler_step(explored: RunInputs, place: Place, step: int) -> int:
    """Format 1 has steps for each forced variable, however many. They lead to the one that takes all."""
    window, first = Window(explored.run(), place), 1
    for number, (_, node) in window.nodes.items():
        if window.part.get(number) and step > first:
            old, new = (len(told(replay(node, every_step)[0])) for every_step in (True, False))
            if old != new:
                step = step - old + new if step >= first + old - 1 else first + 1
            first += new
    return step


def query_place(question: CircuitQuestion, node: int, skip: int) -> tuple[int, ...]:
    """A node and the elements passed over, found again by a world that takes the first element shown."""
    (circuit,) = members(question.model)
    drawn = drawn_circuit(circuit, question)
    if drawn is circuit:
        return node, skip
    product = _Product(circuit, question.given, weighted=question.kind != "count")
    ways = sorted(product.context)
    if not (0 <= node < len(ways) and 0 <= skip < len(product.elements(ways[node]))):
        return ()
    for found, element, _ in route(drawn, product.world(ways[node], skip)):
        if drawn.vnode[found] == ways[node].vnode and element is not None:
            return found, skip and element - drawn.elements(found).start
    return ()


class _Way(NamedTuple):
    """Through a node, between two states of the evidence's BDD. Sorted, these have format 1's numbers."""

    vnode: int
    node: int
    entry: int = 0
    exit: int = 0


class _Product:
    """The circuit times the evidence, as format 1 has it: with one BDD, and no way of weight 0."""

    def __init__(self, circuit: Circuit, given: Expr, weighted: bool) -> None:
        bdds = Bdds(circuit.variables, circuit.vtree.scope(circuit.vtree.root))
        self._circuit, self._weighted = circuit, weighted
        self._moves = transitions(bdds, bdds.compile(given))
        self._mentioned = sum(1 << x for x in self._moves)
        self._ways = cache(self._find_ways)
        self._elements: dict[_Way, list[tuple[_Way, _Way]]] = defaultdict(list)
        self._values: dict[_Way, int] = {}
        self.context: dict[_Way, tuple[_Way, _Way] | None] = dict.fromkeys(
            self._ways(circuit.root, 0).values()
        )
        """For each way that the root reaches, a parent and the other side of its element."""
        queue = list(self.context)
        for way in queue:
            for prime, sub in self.elements(way):
                for child, sibling in (prime, sub), (sub, prime):
                    if child not in self.context:
                        self.context[child] = way, sibling
                        queue.append(child)

    def elements(self, way: _Way) -> list[tuple[_Way, _Way]]:
        return self._elements[way]

    def world(self, way: _Way, element: int) -> Rows:
        pending, world = [*self.elements(way)[element]], np.zeros(len(self._circuit.variables), np.int8)
        while above := self.context[way]:
            way, sibling = above
            pending.append(sibling)
        for way in pending:
            if way in self._values:
                world[way.vnode] = self._values[way]
            else:
                pending += self.elements(way)[0]
        return world

    def _find_ways(self, node: int, entry: int) -> dict[int, _Way]:
        """By the state on leaving. Where the evidence has no say, one way serves every state."""
        circuit, vnode = self._circuit, int(self._circuit.vnode[node])
        tested = bool(circuit.vtree.masks[vnode] & self._mentioned)
        if entry and not tested:
            return {entry: self._ways(node, 0)[0]}
        ways: dict[int, _Way] = {}
        zeros_stay = not (tested and self._weighted)
        if not circuit.elements(node):
            for value in 0, 1:
                exit = int(self._moves[vnode][entry, value]) if tested else 0
                likely = zeros_stay or circuit.leaf_log_weight[node, value] > -np.inf
                if exit >= 0 and likely and circuit.kind[node] != 1 - value:
                    self._values[ways.setdefault(exit, _Way(vnode, node, entry, exit))] = value
        for e in circuit.elements(node):
            if zeros_stay or circuit.log_weight[e] > -np.inf:
                for middle, prime in sorted(self._ways(int(circuit.prime[e]), entry).items()):
                    for exit, sub in self._ways(int(circuit.sub[e]), middle).items():
                        self._elements[ways.setdefault(exit, _Way(vnode, node, entry, exit))].append(
                            (prime, sub)
                        )
        return ways
