"""A circuit made a node at a time. Code that already holds whole arrays calls `assemble` itself."""

import numpy as np

from psdd_core.circuit.circuit import BERNOULLI, Circuit, assemble
from psdd_core.circuit.vtree import Vtree
from psdd_core.rows import Indices


class CircuitBuilder:
    """Nodes and elements may come in any order, so a circuit can be built from the root down.

    >>> builder = CircuitBuilder(vtree := Vtree.from_nested(("A", "B"), (0, 1)))
    >>> a_or_b = builder.node(vtree.root)
    >>> builder.element(a_or_b, builder.literal(0, True), builder.node(1))
    >>> builder.element(a_or_b, builder.literal(0, False), builder.literal(1, True))
    >>> circuit, numbers = builder.finish()
    >>> circuit, int(numbers[a_or_b]) == circuit.root
    (<Circuit: 2 elements over 2 variables>, True)
    """

    def __init__(self, vtree: Vtree) -> None:
        self._vtree = vtree
        self._vnodes: list[int] = []
        self._literals: dict[tuple[int, int], int] = {}
        self._elements: list[int] = []

    def node(self, vnode: int) -> int:
        """A new decision node, or at a leaf of the vtree a new Bernoulli."""
        self._vnodes.append(vnode)
        return len(self._vnodes) - 1

    def literal(self, variable: int, value: int) -> int:
        """The leaf of this literal. Each literal has only one leaf."""
        if (variable, value) not in self._literals:
            self._literals[variable, value] = self.node(variable)
        return self._literals[variable, value]

    def element(self, node: int, prime: int, sub: int) -> None:
        """Add an element to a decision node."""
        self._elements += node, prime, sub

    def finish(self) -> tuple[Circuit, Indices]:
        """The circuit, with uniform weights, and each node's number in it. The root must reach each node."""
        kinds = np.full(len(self._vnodes), BERNOULLI)
        kinds[list(self._literals.values())] = [value for _, value in self._literals]
        return assemble(self._vtree, self._vnodes, kinds, *np.array(self._elements, np.intp).reshape(-1, 3).T)
