"""Which part of a circuit is drawn. It is a path from the root, so it stays valid if other nodes change."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import Part
from psdd_core.sampling.draft import Address

_ON_THE_FIRST_PAGE = 2
"""This many elements fit on a page even if their formulas are long."""


class Location(NamedTuple):
    """A node to draw at the top, and a page of its elements."""

    address: Address = ()
    """The path from the root to the node: 2i leads to the prime of element i, and 2i + 1 to its sub."""
    skip: int = 0
    """How many of the node's elements come before the page."""

    @classmethod
    def above(cls, address: Address) -> Location:
        """The parent of the node at `address`, at a page that shows the element which leads to that node."""
        element = address[-1] // 2
        return cls(address[:-1], element if element >= _ON_THE_FIRST_PAGE else 0)

    @classmethod
    def of(cls, circuit: Circuit, node: int, skip: int = 0) -> Location:
        """Find a node from the root. A leaf cannot be opened, so its location is the page that shows it."""
        children = np.column_stack([circuit.prime, circuit.sub]).ravel()
        first_use = np.empty_like(circuit.vnode)
        first_use[children[::-1]] = np.arange(len(children))[::-1]
        slots, below = [], node
        while below != circuit.root:
            slot = int(first_use[below])
            below = int(circuit.parent[slot // 2])
            slots.append(slot - 2 * int(circuit.first[below]))
        address = tuple(reversed(slots))
        return cls(address, skip) if circuit.elements(node) or not address else cls.above(address)

    @classmethod
    def linked(cls, numbers: tuple[object, ...]) -> Location:
        """Read a link's numbers: `skip`, and then the address."""
        skip, *address = [number for number in numbers if isinstance(number, int)] or [0]
        return cls(tuple(address), skip)

    def find(self, circuit: Circuit) -> tuple[int, Location]:
        """Return the node and this location. If the circuit has no such node, return the root instead."""
        node = circuit.root
        for slot in self.address:
            if not 0 <= slot < 2 * len(elements := circuit.elements(node)):
                return circuit.root, Location()
            node = int((circuit.sub if slot % 2 else circuit.prime)[elements[slot // 2]])
        return node, Location(
            tuple(self.address), self.skip if 0 <= self.skip < len(circuit.elements(node)) else 0
        )


def addresses(circuit: Circuit, part: Part, top: Address) -> dict[int, Address]:
    """The address of each node and leaf of `part`, depth first. Its top node has the address `top`."""
    found: dict[int, Address] = {}

    def visit(node: int, address: Address) -> None:
        if node not in found:
            found[node] = address
            for element in part.get(node, ()):
                slot = 2 * (element - circuit.elements(node).start)
                visit(int(circuit.prime[element]), (*address, slot))
                visit(int(circuit.sub[element]), (*address, slot + 1))

    visit(next(iter(part)), top)
    return found
