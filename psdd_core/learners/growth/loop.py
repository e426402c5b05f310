"""The greedy loop: apply the best operation, until the validation likelihood stops rising."""

from collections.abc import Callable, Iterable
from typing import Protocol

from psdd_core.circuit.circuit import Circuit
from psdd_core.figures import fixed, whole
from psdd_core.learners.growth.data import GrowthRows
from psdd_core.learners.growth.draft import GrowingCircuit, GrowingElement
from psdd_core.learners.growth.operations import Clone, Split

SHORTLIST = 5
"""How many candidates a search puts forward."""
MAX_BYTES = 600e6
"""Growth stops before the draft can take more memory than this."""

Ranking = list[tuple[float, Split | Clone]]
"""Candidates with their scores, the best first."""
Choose = Callable[[Ranking], Split | Clone | None]
"""Picks the next operation, which need not be among the candidates. None stops."""


class Search(Protocol):
    """A learner's way of finding operations."""

    data: GrowthRows
    draft: GrowingCircuit
    depth: int
    """How many levels its operations copy."""

    def patience(self, steps: int) -> int:
        """How many operations to try without a gain on the validation rows, after one at step `steps`."""

    def splittable(self, element: GrowingElement) -> int:
        """The variables, as bits, on which this learner may split `element`."""

    def add(self, elements: Iterable[GrowingElement]) -> None:
        """Take note of new elements, so that operations on them can be ranked."""

    def rank(self) -> Ranking:
        """The most promising operations on the circuit as it is now."""


def greedy(ranking: Ranking) -> Split | Clone | None:
    return ranking[0][1] if ranking else None


def grow(search: Search, choose: Choose = greedy) -> Circuit:
    """Grow the search's circuit. Returns the version that did best on the validation rows, fitted."""
    data, draft = search.data, search.draft
    # An element takes about 500 bytes, plus its sets of rows and literals at about 7 bits to a byte.
    largest = MAX_BYTES / (500 + (len(data.train.rows) + len(data.valid.rows) + 4 * len(draft.columns)) / 7)
    search.add(element for elements in draft.nodes().values() for element in elements if element.children)
    best, best_size, best_step, steps = draft.valid, draft.size, 0, 0
    while steps - best_step < search.patience(best_step) and data.may_grow:
        if draft.size > largest or (operation := choose(search.rank())) is None:
            break
        search.add(operation.apply())
        steps += 1
        if draft.valid > best + data.price * max(draft.size - best_size, 0) + 1e-9:
            best, best_size, best_step = draft.valid, draft.size, steps
            draft.keep()
        data.deadline.report(
            f"{whole(draft.size)} elements, {fixed(best / data.valid.total)} on validation {data.unit}s"
        )
    return data.fit(draft.circuit(kept=True)[0])
