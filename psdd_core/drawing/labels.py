"""What stands in the box of each node of a circuit: its formula, or else an example's own picture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.chances import Chances
from psdd_core.drawing.circuit import Notation, Part, circuit_graph, leaf_text
from psdd_core.drawing.column_leaves import NO_SOURCE, ColumnLeaf, DrawnCircuit
from psdd_core.drawing.formulas import cut_short, told_apart, wrap
from psdd_core.drawing.layout import BoxContent, DotGraph, short_name
from psdd_core.drawing.names import scope_text, values_text
from psdd_core.drawing.pictures import Picture
from psdd_core.drawing.shapes import Figure
from psdd_core.figures import probability
from psdd_core.logic.expression import TRUE, Expr

SHORT_FORMULA, LONGEST_FORMULA = 44, 110
"""In characters. An example's picture replaces a formula that is not short. Other formulas are cut."""
_SHORT_LINE, _LONG_LINE = 18, 58
"""The characters in one line of a box: in a drawing that grows downwards, and in one that grows sideways."""
_TALLEST_ON_TOP = 90
"""In points. A taller picture in the top node would leave too little height for the elements."""
_VALUES_LISTED = 4


@dataclass(frozen=True)
class NodeLabels:
    """The labels of one circuit's nodes. All methods take the numbers of the drawn nodes."""

    drawn: DrawnCircuit
    picture: Picture
    find_formula: Callable[[int], Expr | None]
    """The formula of an original node, in terms of the columns' values. None if it is not known."""
    find_chances: Callable[[Sequence[int]], Sequence[Chances]]
    """What the pictures of these original nodes show."""
    fitted: bool
    """Whether the weights mean anything. If so, they are drawn."""
    notation: Notation = "boxes"
    sideways: bool = True
    """Whether a part of the circuit may be drawn from left to right."""
    root_name: str = ""
    """Stands for the root's formula if that is long, because the page shows it already."""
    _chances: dict[int, Chances] = field(default_factory=dict)

    @property
    def circuit(self) -> Circuit:
        return self.drawn.circuit

    def formula(self, node: int, length: int) -> str | None:
        """The node's formula, or None if it is unknown or longer than `length` characters."""
        if leaf := self.drawn.leaves.get(node):
            return values_text(leaf.column, np.flatnonzero(leaf.probabilities).tolist())
        if not self.circuit.elements(node):
            return leaf_text(self.circuit, node, weights=False)
        written = cut_short(expr, length) if (expr := self._expr(node)) else None
        return None if not written or written.endswith("…") else written

    def chances(self, nodes: Sequence[int]) -> list[Chances]:
        sources = self.drawn.source[list(nodes)].tolist()
        if new := [
            each for each in dict.fromkeys(sources) if each not in self._chances and each != NO_SOURCE
        ]:
            self._chances.update(zip(new, self.find_chances(new), strict=True))
        return [
            self._value_chances(node) if source == NO_SOURCE else self._chances[source]
            for node, source in zip(nodes, sources, strict=True)
        ]

    def contents(self, part: Part, pictures: bool = True) -> Mapping[int, BoxContent]:
        """The label of each decision node in the part, and of each column's leaf."""
        circuit, top = self.circuit, next(iter(part))
        # If little of the circuit is drawn, an example's pictures tell more than formulas do.
        partial = sum(map(len, part.values())) < circuit.size
        pictures = pictures and self.picture.artist is not None
        if pictures and partial:
            self.chances(list(part))  # One pass serves all the nodes.
        found: dict[int, BoxContent] = {}
        line = _LONG_LINE if self._is_sideways(part) else _SHORT_LINE
        for node, elements in part.items():
            for side in circuit.prime, circuit.sub:
                children = list(dict.fromkeys(side[list(elements)].tolist()))
                found |= {each: self._leaf_label(each) for each in children if each in self.drawn.leaves}
                inner = [each for each in children if each in part and each not in found]
                found |= self._siblings(inner, part, pictures, partial, line)
            if node == top:
                found[top] = self._top_label(top, pictures and partial, line)
        return found

    def graph(self, part: Part, pictures: bool = True) -> DotGraph:
        contents, top = self.contents(part, pictures), next(iter(part))
        if self.notation == "gates":
            contents = {node: content for node, content in contents.items() if not part.get(node)}
        whole = sum(map(len, part.values())) == self.circuit.size
        notes = {} if whole else self._cases(part[top])
        graph = circuit_graph(
            self.circuit,
            part,
            self.notation,
            captions=contents,
            weights=self.fitted,
            inline=True,
            notes=notes,
            sideways=self._is_sideways(part),
        )
        graph.graph_attr.update(pad="0.06", ranksep="0.16" if self.fitted or notes else "0.27")
        graph.edge_attr.update(fontsize="16")
        return graph

    def _is_sideways(self, part: Part) -> bool:
        """A part of a large circuit has many elements with long formulas, which read best as rows."""
        partial = sum(map(len, part.values())) < self.circuit.size
        return self.sideways and partial and self.notation == "boxes" and not self.picture.artist

    def _expr(self, node: int) -> Expr | None:
        return self.find_formula(int(self.drawn.source[node]))

    def _top_label(self, node: int, pictured: bool, line: int) -> BoxContent:
        if node in self.drawn.leaves:
            return self._leaf_label(node)
        if not self.circuit.elements(node):
            return leaf_text(self.circuit, node, self.fitted)
        if pictured and (figure := self.picture.small(self.chances([node]))[0]).height <= _TALLEST_ON_TOP:
            return figure
        if node == self.circuit.root and self.root_name and not self.formula(node, SHORT_FORMULA):
            return self.root_name
        expr = self._expr(node)
        if expr is None or (expr == TRUE and self.fitted):
            return ""
        return wrap(cut_short(expr, LONGEST_FORMULA), 24 if line == _LONG_LINE else LONGEST_FORMULA)

    def _siblings(
        self, nodes: list[int], part: Part, pictures: bool, always: bool, line: int
    ) -> dict[int, BoxContent]:
        """Label the primes, or the subs, of one node. Either all of them get a picture or none does."""
        if pictures and (always or not all(self.formula(node, SHORT_FORMULA) for node in nodes)):
            figures: Sequence[Figure] = self.picture.small(self.chances(nodes))
            return dict(zip(nodes, figures, strict=True))
        known = {node: expr for node in nodes if (expr := self._expr(node))}
        if self.fitted:
            # Beside weights, ⊤ says nothing. A folded node then names its variables instead.
            known = {node: expr for node, expr in known.items() if expr != TRUE}
        written = dict(zip(known, told_apart(list(known.values()), LONGEST_FORMULA), strict=True))
        unnamed = {node: "" if part[node] else self._scope(node, line) for node in nodes if node not in known}
        return {**unnamed, **{node: wrap(formula, line) for node, formula in written.items()}}

    def _scope(self, node: int, line: int) -> str:
        circuit = self.circuit
        return wrap(scope_text(circuit.vtree, circuit.vnode[node], 3, circuit.columns), line)

    def _leaf_label(self, node: int) -> str:
        column, probabilities = self.drawn.leaves[node]
        possible = np.flatnonzero(probabilities).tolist()
        if not self.fitted or len(possible) == 1:
            return wrap(values_text(column, possible), _SHORT_LINE)
        listed = possible
        if len(possible) > _VALUES_LISTED:
            listed = sorted(np.argsort(-probabilities, kind="stable")[: _VALUES_LISTED - 1].tolist())
        lines = [f"{short_name(column.values[at])}: {probability(probabilities[at], 2)}" for at in listed]
        if others := sorted(set(possible) - set(listed)):
            lines.append(f"{len(others)} others: {probability(probabilities[others].sum(), 2)}")
        return "\n".join([short_name(column.name), *lines])

    def _value_chances(self, node: int) -> Chances:
        leaf: ColumnLeaf = self.drawn.leaves[node]
        return dict(zip(leaf.column.variables, leaf.probabilities.tolist(), strict=True))

    def _cases(self, elements: Sequence[int]) -> dict[int, str]:
        """The primes of these elements in an example's own words, such as "A first"."""
        if not self.picture.words:
            return {}
        primes = self.circuit.prime[list(elements)].tolist()
        return {
            element: words
            for element, prime, chances in zip(elements, primes, self.chances(primes), strict=True)
            if prime not in self.drawn.leaves and (words := self.picture.words(chances))
        }
