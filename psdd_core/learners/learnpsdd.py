"""LearnPSDD: learn a vtree, then split and clone greedily by the gain in likelihood for each element added.

Liang, Bekker and Van den Broeck, Learning the Structure of Probabilistic Sentential Decision Diagrams, 2017.
"""

import heapq
from collections import deque
from collections.abc import Iterable
from itertools import takewhile

import numpy as np

from psdd_core.circuit.checks import check
from psdd_core.circuit.circuit import Circuit
from psdd_core.errors import PsddError
from psdd_core.learners.growth.data import GrowthRows
from psdd_core.learners.growth.draft import GrowingCircuit, GrowingElement, members
from psdd_core.learners.growth.loop import SHORTLIST, Ranking, grow
from psdd_core.learners.growth.operations import Clone, Split
from psdd_core.learners.growth.starts import balanced_circuit
from psdd_core.learners.task import Task
from psdd_core.rows import Indices

LEADERS, OTHERS = 16, 48
"""Each step scores again the LEADERS elements that scored best before, and OTHERS more in rotation."""
VARIABLES = 3
"""How many of a prime's variables are tried for a split."""


class ScoreSearch:
    """LearnPSDD's search, which ranks operations by their gain in likelihood per added element.

    An element can be split on a variable of its prime, or be given its own clone of its prime or its sub.
    """

    depth = 2

    def __init__(self, data: GrowthRows, start: Circuit | None = None) -> None:
        if start is None:
            if data.information is None:
                start = data.chow_liu_circuit()[1]
            else:
                start = balanced_circuit(data.formula, data.information, data.coding.scopes)
        elif not isinstance(start, Circuit):
            raise PsddError("LearnPSDD starts from a single circuit, not from a mixture.")
        elif start.variables != data.formula.variables:
            raise PsddError("The circuit to start from must have the data's variables, in the same order.")
        elif not (checks := check(start, data.formula))["deterministic"] or not checks["equivalent"]:
            raise PsddError("The circuit to start from must be deterministic and equivalent to the formula.")
        self.data = data
        self.draft = GrowingCircuit(start, data.train, data.valid, data.coding.column_of)
        self._rotation: deque[GrowingElement] = deque()
        self._scores: dict[GrowingElement, float] = {}
        self._variables: dict[GrowingElement, Indices] = {}

    def patience(self, steps: int) -> int:
        return 100 + steps // 4

    def splittable(self, element: GrowingElement) -> int:
        return element.children[0].free

    def add(self, elements: Iterable[GrowingElement]) -> None:
        self._rotation.extendleft(element for element in elements if element.count > 1)

    def rank(self) -> Ranking:
        leaders = heapq.nlargest(LEADERS, self._scores, key=self._scores.__getitem__)
        # An element that has lost its rows never gets them back, so it leaves the rotation.
        turn = [
            self._rotation.popleft() for _ in range(min(LEADERS + OTHERS - len(leaders), len(self._rotation)))
        ]
        self._rotation.extend(element for element in turn if element.count > 1)
        ranking = self._review(leaders + turn) if leaders else []
        return ranking or self._review(self._rotation)

    def _review(self, elements: Iterable[GrowingElement]) -> Ranking:
        """Score the operations on these elements, and return the best of those that gain likelihood."""
        ranking: Ranking = []
        for element in takewhile(lambda _: self.data.may_grow, dict.fromkeys(elements)):
            scored = [(operation.score(), operation) for operation in self._operations(element)]
            self._scores.pop(element, None)
            if gaining := [(score, operation) for score, operation in scored if score > 1e-9]:
                self._scores[element] = max(score for score, _ in gaining)
                ranking += gaining
        return heapq.nlargest(SHORTLIST, ranking, key=lambda candidate: candidate[0])

    def _operations(self, element: GrowingElement) -> list[Split | Clone]:
        if element.count < 2:
            self._variables.pop(element, None)
            return []
        if element not in self._variables:
            self._variables[element] = self._promising(element)
        shared = [child for child in element.children if child.free and child.count > element.count]
        return [
            *(Split(self.draft, element, x, self.depth) for x in self._variables[element].tolist()),
            *(Clone(self.draft, child, [element], self.depth) for child in shared),
        ]

    def _promising(self, element: GrowingElement) -> Indices:
        """The prime's variables with the most mutual information with the sub's, on the element's rows."""
        free = self.splittable(element)
        if free.bit_count() <= VARIABLES:
            return members(free)
        variables, information = self.draft.information(element)
        left = np.isin(variables, members(free))
        order = np.argsort(-information[left][:, ~left].sum(1).round(12), kind="stable")
        return variables[left].take(order[:VARIABLES])


def learn(task: Task, start: Circuit | None = None) -> Circuit:
    """Grow `start`, such as a sampled circuit, or else the formula compiled on a learned vtree."""
    return grow(ScoreSearch(GrowthRows(task), start))
