"""Pictures of a growing circuit, in which each node keeps its name from step to step."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import Part, circuit_graph
from psdd_core.drawing.excerpt import ABOVE_STRIP, STAGE, most_in, whole_in
from psdd_core.drawing.layout import DotGraph, svg
from psdd_core.drawing.names import literal_text
from psdd_core.figures import fixed
from psdd_core.learners.growth.draft import GrowingElement, GrowingNode
from psdd_core.learners.growth.operations import Clone, Split
from psdd_core.learners.growth.snapshot import Snapshot
from psdd_core.logic.formula import Formula
from psdd_core.walkthroughs.walkthrough import View

_BELOW_A_CHANGE = 12
"""The most elements that are drawn below a change."""

CurvePoint = tuple[int, float, float]
"""A size, with its training and validation log-likelihood."""
_LINES = ("#1c63c9", "#1c63c9", "none"), ("#a34a00", "white", "4 3")
"""For training and for validation: the colour, the fill of the dots, and the dashes."""


class NodeNames:
    """N1, N2, … in the order in which decision nodes first appear."""

    def __init__(self, formula: Formula) -> None:
        self.variables, self.negations = (
            [literal_text(name, value, formula.columns) for name in formula.variables]
            for value in (True, False)
        )
        self.columns = formula.columns
        self._numbers: dict[GrowingNode, int] = {}

    def node(self, node: GrowingNode) -> str:
        if node.elements[0].children:
            return f"N{self._numbers.setdefault(node, len(self._numbers) + 1)}"
        name = self.variables[node.vnode]
        return (
            f"Pr({name})"
            if node.free
            else name
            if node.bans == 1 << node.vnode
            else self.negations[node.vnode]
        )

    def element(self, element: GrowingElement) -> str:
        prime, sub = element.children
        return f"[{self.node(prime)}, {self.node(sub)}] of {self.node(element.node)}"

    def operation(self, operation: Split | Clone) -> str:
        """What the operation acts on, in words that can follow "split" or "clone"."""
        if isinstance(operation, Split):
            return f"{self.element(operation.element)} on {self.variables[operation.variable]}"
        return f"{self.node(operation.node)} for {' and '.join(map(self.element, operation.elements))}"

    def drawn(self, snapshot: Snapshot, part: Part, prefix: str) -> str:
        captions = {number: self.node(node) for node, number in snapshot.nodes.items() if number in part}
        return svg(_graph(snapshot.circuit.with_columns(self.columns), part, captions, prefix))


@dataclass(frozen=True)
class _NumberedStyle:
    """Measures a drawing before its nodes have their names."""

    circuit: Circuit

    def graph(self, part: Part) -> DotGraph:
        return _graph(self.circuit, part, {node: "N00" for node in part if self.circuit.elements(node)}, "")


def readable_part(circuit: Circuit, top: int | None = None, skip: int = 0) -> Part:
    """All of a small circuit, and otherwise as much under `top` as can be read above the map."""
    style = _NumberedStyle(circuit)
    if top is None and (whole := whole_in(STAGE, style)):
        return whole.part
    return most_in(ABOVE_STRIP, style, circuit.root if top is None else top, skip).part


def part_around(snapshot: Snapshot, element: GrowingElement) -> Part:
    """The top of the circuit if that shows `element`, and otherwise the part under the element's node."""
    circuit, node, number = snapshot.circuit, snapshot.nodes[element.node], snapshot.elements[element]
    tries = (None, 0), (node, 0), (node, number - circuit.elements(node).start)
    parts = (readable_part(circuit, top, skip) for top, skip in tries)
    return next(part for part in parts if number in part.get(node, ()))


def _graph(circuit: Circuit, part: Part, captions: Mapping[int, str], prefix: str) -> DotGraph:
    graph = circuit_graph(circuit, part, captions=captions, prefix=prefix)
    graph.graph_attr.update(pad="0.1,0.225", ranksep="0.2")  # The padding holds a row of badges.
    return graph


def changed_part(
    snapshot: Snapshot, elements: Sequence[GrowingElement], opened: Collection[GrowingNode]
) -> Part:
    """`elements` under their nodes, and below them the `opened` nodes that fit. The rest are folded."""
    part: dict[int, Sequence[int]] = {}
    for element in elements:
        number = snapshot.nodes[element.node]
        part[number] = [*part.get(number, ()), snapshot.elements[element]]
    circuit, numbers, room = snapshot.circuit, {snapshot.nodes[node] for node in opened}, _BELOW_A_CHANGE
    queue = [snapshot.elements[element] for element in elements]
    for number in queue:
        for child in (int(circuit.prime[number]), int(circuit.sub[number])):
            if child not in part and (below := circuit.elements(child)):
                part[child] = below if child in numbers and len(below) <= room else ()
                room -= len(part[child])
                queue += part[child]
    return part


def curve(points: Sequence[CurvePoint], kept: int | None = None) -> View:
    """The log-likelihoods against the circuit's size. Point i has the id `point{i}`.

    The plot is small and goes in the side column, unless a point is ringed as the one that is `kept`.
    """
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
    opening = f'<svg viewBox="0 0 262 {height + 30}" font-family="Helvetica, Arial" font-size="14">'
    return View("Log-likelihood", "".join([opening, *parts, "</svg>"]), legend, 0 if kept is None else 1)
