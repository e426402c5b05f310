"""Draws only the elements that one world takes, from left to right. Ids are as in `circuit.py`."""

import textwrap
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.paths import Turn
from psdd_core.drawing.circuit import Part, cell_width, weight_text
from psdd_core.drawing.layout import PRIME, SUB, DotGraph, digraph, label, table


@dataclass(frozen=True)
class PathStyle:
    circuit: Circuit
    turns: Mapping[int, Turn]
    """The world's turn at each node that it passes."""
    values: Mapping[int, str]
    """For each leaf that the world passes, the world's value, such as "¬A"."""

    def part(self, top: int, limit: int) -> Part:
        """The path from the node `top` on, breadth first. Past `limit` elements, the nodes are folded."""
        part: dict[int, list[int]] = {top: []}
        queue = deque([top])
        for _ in range(limit):
            if queue and (element := self.turns[node := queue.popleft()].element) is not None:
                part[node] = [element]
                children = int(self.circuit.prime[element]), int(self.circuit.sub[element])
                inner = [child for child in children if self.circuit.elements(child)]
                part |= {child: [] for child in inner}
                queue += inner
        return part

    def graph(self, part: Part) -> DotGraph:
        graph, top = (
            digraph(rankdir="LR", ordering="out", nodesep="0.1", ranksep="0.12", pad="0.06"),
            next(iter(part)),
        )
        graph.edge_attr.update(arrowhead="none", fontsize="16")
        graph.node(f"n{top}", "", id=f"n{top}", shape="circle", width="0.22", height="0.22")
        starts = {top: f"n{top}"}
        for node, elements in part.items():
            for element in elements:
                sides = (
                    ("p", int(self.circuit.prime[element]), PRIME),
                    ("s", int(self.circuit.sub[element]), SUB),
                )
                rows = []
                for port, child, colour in sides:
                    starts[child] = f"e{element}:{port}:e"
                    content = self._content(child, part)
                    width = cell_width([content])
                    rows.append(
                        [graph.content_cell(content, f"n{child}", port=port, bgcolor=colour, width=width)]
                    )
                graph.node(f"e{element}", table(*rows), id=f"e{element}", shape="plain")
                weight = label(weight_text(factor)) if (factor := self.turns[node].log_factor) else None
                graph.edge(starts[node], f"e{element}:w", weight, id=f"w{element}", **{"class": "weighted"})
        return graph

    def _content(self, node: int, part: Part) -> str:
        if node in part:
            return "•" if part[node] else "⊞"
        factor = self.turns[node].log_factor
        # A path is long and low, so a long value takes several lines.
        value = textwrap.fill(self.values[node], 14, break_long_words=False, break_on_hyphens=False)
        return f"{value}: {weight_text(factor)}" if factor else value
