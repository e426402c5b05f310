"""Pictures of a growing circuit, in which each node keeps its name from step to step."""

from collections.abc import Collection, Sequence

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import Part, circuit_graph, visible_part
from psdd_core.drawing.layout import short_name, svg
from psdd_core.figures import fixed
from psdd_core.learners.growth.draft import GrowingElement, GrowingNode
from psdd_core.learners.growth.operations import Clone, Split
from psdd_core.learners.growth.snapshot import Snapshot
from psdd_core.walkthroughs.walkthrough import View

WHOLE = 30
"""A circuit of up to this many elements is drawn whole."""
SOME, WIDEST, CHANGE = 20, 5, 12
"""Otherwise, the most elements drawn: in all, of one node, and below a change."""

Point = tuple[int, float, float]
"""A size, with its training and validation log-likelihood."""
_LINES = ("#1c63c9", "#1c63c9", "none"), ("#a34a00", "white", "4 3")
"""For training and for validation: the colour, the fill of the dots, and the dashes."""


class Names:
    """N1, N2, … in the order in which decision nodes first appear."""

    def __init__(self, variables: Sequence[str]) -> None:
        self.variables = [short_name(name) for name in variables]
        self._numbers: dict[GrowingNode, int] = {}

    def node(self, node: GrowingNode) -> str:
        if node.elements[0].children:
            return f"N{self._numbers.setdefault(node, len(self._numbers) + 1)}"
        name = self.variables[node.vnode]
        return f"Pr({name})" if node.free else name if node.bans == 1 << node.vnode else f"¬{name}"

    def element(self, element: GrowingElement) -> str:
        prime, sub = element.children
        return f"[{self.node(prime)}, {self.node(sub)}] of {self.node(element.node)}"

    def operation(self, operation: Split | Clone) -> str:
        """Without its verb."""
        if isinstance(operation, Split):
            return f"{self.element(operation.element)} on {self.variables[operation.variable]}"
        return f"{self.node(operation.node)} for {' and '.join(map(self.element, operation.elements))}"

    def drawn(self, snapshot: Snapshot, part: Part, prefix: str) -> str:
        captions = {number: self.node(node) for node, number in snapshot.nodes.items() if number in part}
        return svg(circuit_graph(snapshot.circuit, part, captions=captions, prefix=prefix))


def top_part(circuit: Circuit, root: int | None = None, skip: int = 0) -> Part:
    limit, widest = (WHOLE, WHOLE) if circuit.size <= WHOLE else (SOME, WIDEST)
    return visible_part(circuit, root, limit, widest, skip)


def part_around(snapshot: Snapshot, element: GrowingElement) -> Part:
    """The highest part of the circuit that shows `element`."""
    circuit, node, number = snapshot.circuit, snapshot.nodes[element.node], snapshot.elements[element]
    if number in (part := top_part(circuit)).get(node, ()):
        return part
    skip = (number - circuit.elements(node).start) // WIDEST * WIDEST
    part, above = visible_part(circuit, node, SOME, WIDEST, skip), element.node
    while above.parents:
        above = next(iter(above.parents)).node
        if number not in (wider := visible_part(circuit, snapshot.nodes[above], SOME, WIDEST)).get(node, ()):
            break
        part = wider
    return part


def changed_part(
    snapshot: Snapshot, elements: Sequence[GrowingElement], opened: Collection[GrowingNode]
) -> Part:
    """`elements` under their nodes, and below them the `opened` nodes that fit. The rest are folded."""
    part: dict[int, Sequence[int]] = {}
    for element in elements:
        number = snapshot.nodes[element.node]
        part[number] = [*part.get(number, ()), snapshot.elements[element]]
    circuit, numbers, room = snapshot.circuit, {snapshot.nodes[node] for node in opened}, CHANGE
    queue = [snapshot.elements[element] for element in elements]
    for number in queue:
        for child in (int(circuit.prime[number]), int(circuit.sub[number])):
            if child not in part and (below := circuit.elements(child)):
                part[child] = below if child in numbers and len(below) <= room else ()
                room -= len(part[child])
                queue += part[child]
    return part


def curve(points: Sequence[Point], kept: int | None = None) -> View:
    """Point i has the id `point{i}`. It is small, unless one point is ringed as `kept`."""
    sizes, likelihoods = np.array(points)[:, 0], np.array(points)[:, 1:]
    low, high = likelihoods.min(), likelihoods.max()
    height = 110 if kept is None else 190
    xs = (66 + 180 * (sizes - sizes.min()) / max(np.ptp(sizes), 1)).round(1)
    ys = (height - (height - 14) * (likelihoods - low) / max(high - low, 1e-9)).round(1)
    parts = [f'<path d="M56 4V{height + 10}H258" fill="none" stroke="gray"/>']
    for x, y, anchor, text in (
        (52, 19, "end", fixed(high, 2)),
        (52, height + 4, "end", fixed(low, 2)),
        (66, height + 26, "middle", f"{sizes.min():,.0f}"),
        (154, height + 26, "middle", "elements"),
        (256, height + 26, "end", f"{sizes.max():,.0f}"),
    ):
        parts.append(f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>')
    for i, x in enumerate(xs):
        parts.append(f'<g id="point{i}" stroke-width="1.5">')
        last = max(i - 1, 0)
        for (colour, fill, dashes), y, last_y in zip(_LINES, ys[i], ys[last], strict=True):
            parts.append(
                f'<path d="M{xs[last]} {last_y}L{x} {y}" stroke="{colour}" stroke-dasharray="{dashes}"/>'
            )
            parts.append(f'<circle cx="{x}" cy="{y}" r="2.5" stroke="{colour}" fill="{fill}"/>')
        parts.append("</g>")
    legend = "Solid: training. Dashed: validation."
    if kept is not None:
        parts.append(f'<circle cx="{xs[kept]}" cy="{ys[kept, 1]}" r="8" fill="none" stroke="black"/>')
        legend += " Ringed: kept."
    opening = f'<svg viewBox="0 0 262 {height + 30}" font-family="Helvetica, Arial" font-size="13">'
    return View("Log-likelihood", "".join([opening, *parts, "</svg>"]), legend, 0 if kept is None else 1)
