"""A growing circuit at one moment, with its parts numbered so that a user can see them and choose one."""

from typing import NamedTuple

from psdd_core.circuit.fitting import fit
from psdd_core.errors import PsddError
from psdd_core.learners.growth.draft import members
from psdd_core.learners.growth.loop import Search
from psdd_core.learners.growth.operations import Clone, Split


class Move(NamedTuple):
    """An operation that the user chooses instead of the learner. Its numbers refer to the step's snapshot."""

    step: int
    kind: str
    """Either "split" or "clone"."""
    target: int
    """The variable to split on, or the node to clone."""
    elements: tuple[int, ...]
    """The one element to split, or the parents that get the clone."""


class Snapshot:
    """The search's circuit as a fitted `Circuit`, with the number of each node and element in it."""

    def __init__(self, search: Search) -> None:
        self.search, draft, data = search, search.draft, search.data
        structure, self.nodes = draft.circuit()
        self.circuit = fit(structure, data.train.rows, weights=data.train.counts)
        in_order = sorted(self.nodes, key=self.nodes.__getitem__)
        elements = [element for node in in_order for element in node.elements if element.children]
        self.elements = {element: number for number, element in enumerate(elements)}
        """Each element's number in `circuit`. `nodes` has the same for the nodes."""
        self.train, self.valid = draft.train / data.train.total, draft.valid / data.valid.total
        """The mean log-likelihoods of the training cases and of the validation cases."""

    def operation(self, move: Move) -> Split | Clone:
        """The operation that a move stands for. A move may come from a link, so it is checked."""
        search = self.search
        elements = [element for element, number in self.elements.items() if number in move.elements]
        if (
            move.kind == "split"
            and len(elements) == 1
            and move.target in members(search.splittable(elements[0]))
        ):
            return Split(search.draft, elements[0], move.target, search.depth)
        node = next((node for node, number in self.nodes.items() if number == move.target), None)
        if move.kind == "clone" and node and node.free and set(elements) <= set(node.parents):
            if not 0 < len(elements) < len(node.parents):
                raise PsddError("A clone takes some of its node's parents: at least one, and not all.")
            return Clone(search.draft, node, elements, search.depth)
        raise PsddError(f"The move by hand at step {move.step + 1} does not fit this circuit.")
