"""Strudel: compile a Chow-Liu tree, then split by eFLOW and vMI.

Dang, Vergari and Van den Broeck, Strudel: Learning Structured-Decomposable Probabilistic Circuits, 2020.
"""

import heapq
from collections.abc import Iterable
from itertools import count

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.learners.growth.data import GrowthRows
from psdd_core.learners.growth.draft import GrowingCircuit, GrowingElement
from psdd_core.learners.growth.loop import SHORTLIST, Ranking, grow
from psdd_core.learners.growth.operations import Split
from psdd_core.learners.task import Task


class FlowSearch:
    """Strudel's search, with the two heuristics of the paper.

    It takes the element that the most training rows flow through (eFLOW), and splits it on the variable that
    has the most mutual information with the element's other variables (vMI).
    """

    depth = 3

    def __init__(self, data: GrowthRows) -> None:
        self.data = data
        self.parent, first = data.chow_liu_circuit()
        self.draft = GrowingCircuit(first, data.train, data.valid, data.coding.column_of)
        self._heap: list[tuple[float, int, GrowingElement]] = []
        self._ticket = count()

    def patience(self, steps: int) -> int:
        return 100

    def splittable(self, element: GrowingElement) -> int:
        prime, sub = element.children
        return prime.free | sub.free

    def add(self, elements: Iterable[GrowingElement]) -> None:
        for element in elements:
            if element.count > 1 and self.splittable(element).bit_count() > 1:
                heapq.heappush(self._heap, (-element.count, next(self._ticket), element))

    def rank(self) -> Ranking:
        # An element only ever loses rows, so a stale heap entry need not be updated until it is on top.
        while self._heap:
            flow, _, element = self._heap[0]
            if -flow == element.count:
                variables, information = self.draft.information(element)
                if self.draft.spans_columns(variables):
                    scores = information.sum(1)
                    best = np.argsort(-scores.round(12), kind="stable")[:SHORTLIST]
                    return [
                        (scores[i], Split(self.draft, element, int(variables[i]), self.depth)) for i in best
                    ]
            heapq.heappop(self._heap)
            if -flow > element.count:
                self.add([element])
        return []


def learn(task: Task) -> Circuit:
    """Compile a Chow-Liu tree together with the formula, and grow that circuit by splits."""
    return grow(FlowSearch(GrowthRows(task)))
