"""Upward and downward passes over a circuit, as frames that each show the arithmetic at one node."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np

from psdd_core.circuit.checks import path_counts
from psdd_core.circuit.circuit import BERNOULLI, Circuit
from psdd_core.circuit.engine.evaluation import node_values
from psdd_core.circuit.engine.schedule import LOG_MAX, LOG_SUM
from psdd_core.drawing.circuit import visible_part
from psdd_core.drawing.names import literal_text
from psdd_core.figures import from_log, probability, whole
from psdd_core.logic.names import counted
from psdd_core.queries.basic import edge_probabilities
from psdd_core.rows import MISSING, Rows
from psdd_core.walkthroughs.walkthrough import Card, Frame, Mark, Table

LEAVES, NODES, ROOT, DIVISION = range(4)
"""The line numbers in the pseudocode of every pass."""
_DRAWN_WHOLE = 40
"""A circuit with at most this many elements is drawn whole."""
_MOST_ELEMENTS, _MOST_PER_NODE = 14, 4
"""How much of a larger circuit is drawn."""


class DrawnPart:
    """The part of a circuit that is drawn, and the passes over that part.

    The part starts at the node `top`, whose first `skip` elements are left out. If the circuit has no such
    node, as may happen with an old link, the part starts at the root.
    """

    def __init__(self, circuit: Circuit, top: int = -1, skip: int = 0) -> None:
        if not (0 <= top <= circuit.root and 0 <= skip < len(circuit.elements(top))):
            top, skip = circuit.root, 0
        limit, widest = _MOST_ELEMENTS, _MOST_PER_NODE
        if circuit.size <= _DRAWN_WHOLE:
            limit = widest = circuit.size
        self.circuit, self.top = circuit, top
        self.part = visible_part(circuit, top, limit, widest, skip)
        """For each drawn node, those of its elements that are drawn."""
        self.numbers = {n: f"N{i}" for i, n in enumerate(filter(circuit.elements, self.part), 1)}
        """The name of each decision node: N1, N2 and so on, from the top."""
        self.opened = sorted(
            (n for n in self.numbers if self.part[n]),
            key=lambda n: (circuit.vnode[n], int(self.numbers[n][1:])),
        )
        """The decision nodes whose elements are drawn, children before parents."""
        self.folded = [node for node in self.numbers if not self.part[node]]
        """The decision nodes that are drawn without their elements."""
        self.leaves = {node: "" for node in self.part if node not in self.numbers}
        """Each drawn leaf, with words that say in which element it is first drawn."""
        for node, elements in self.part.items():
            for e in elements:
                for child in self.sides(e):
                    if child not in self.numbers:
                        self.leaves.setdefault(child, f" in {self.element_name(node, e)}")

    def view(self, node: int) -> str:
        """The key of the view that shows this node's elements, if the part is drawn one node at a time."""
        return "circuit" if node == self.top else f"node {node}"

    def sides(self, element: int) -> tuple[int, int]:
        """The element's prime and sub."""
        return int(self.circuit.prime[element]), int(self.circuit.sub[element])

    def element_name(self, node: int, element: int) -> str:
        return f"node {self.numbers[node]}, element {element - self.circuit.first[node] + 1}"

    def variable(self, leaf: int, value: bool = True) -> str:
        """The literal of the leaf's variable, in the user's words."""
        return literal_text(self.circuit.variables[self.circuit.vnode[leaf]], value, self.circuit.columns)

    def sums(self, row: Rows, opening: str) -> Iterator[Frame]:
        """The upward pass for the probability of `row`, with its missing cells summed out.

        In every pass, `opening` is the sentence of the first frame.
        """
        return self._probabilities(row, opening, largest=False)

    def maxima(self, row: Rows, opening: str) -> Iterator[Frame]:
        """The upward pass for the probability of the most probable world that agrees with `row`."""
        return self._probabilities(row, opening, largest=True)

    def counts(self, opening: str) -> Iterator[Frame]:
        """The upward pass that counts models."""
        models = path_counts(self.circuit)

        def factors(element: int) -> list[str]:
            prime, sub = (models[side] for side in self.sides(element))
            return [whole(prime), whole(sub), whole(prime * sub)]

        free = [leaf for leaf in self.leaves if self.circuit.kind[leaf] == BERNOULLI]
        yield self.start(opening, {node: whole(models[node]) for node in (*free, *self.folded)})
        for node in self.opened:
            yield self._upward(node, ("prime", "sub"), factors, whole(models[node]))

    def path(self, world: Rows) -> Iterator[Frame]:
        """The downward pass along the elements that `world` satisfies."""
        circuit = self.circuit
        logs = node_values(circuit.schedule, circuit.log_parameters, LOG_MAX, world)
        reached = {self.top}
        for node in reversed(self.opened):
            for e in self.part[node] if node in reached else ():
                if (logs[list(self.sides(e))] > -np.inf).all():
                    reached.update(self.sides(e))
                    leaves = [side for side in self.sides(e) if side in self.leaves]
                    values = [self.variable(leaf, bool(world[circuit.vnode[leaf]])) for leaf in leaves]
                    text = f"Back down: the largest product came from {self.element_name(node, e)}"
                    text += f", which gives {' and '.join(values)}." if values else "."
                    marks: dict[str, Mark] = {f"{kind}{e}": "chosen" for kind in "weps"}
                    yield Frame(text, marks=marks, focus=[f"e{e}"], line=ROOT, views=[self.view(node)])

    def flows(self, opening: str) -> Iterator[Frame]:
        """The downward pass for the probability that a random world passes through each node and element."""
        circuit, edges = self.circuit, edge_probabilities(self.circuit)
        reaching, taken = np.bincount(circuit.schedule.parent, edges), circuit.split(edges)[0]
        yield self.start(opening, {self.top: probability(reaching[self.top], 2)})
        arrived = np.zeros(len(reaching))
        for node in reversed(self.opened):
            rows, badges = [], {f"n{node}": probability(reaching[node], 2)}
            for e in self.part[node]:
                rows.append(
                    [probability(reaching[node]), from_log(circuit.log_weight[e]), probability(taken[e])]
                )
                if len(self.part[node]) > 1 and any(side in self.leaves for side in self.sides(e)):
                    badges[f"e{e}"] = probability(taken[e], 2)
                for child in filter(self.numbers.__contains__, self.sides(e)):
                    arrived[child] += taken[e]
                    badges[f"n{child}"] = probability(arrived[child], 2)
            name = f"Node {self.numbers[node]}"
            chance = probability(reaching[node])
            text = f"{name} is reached with probability {chance}. Each element gets that times its weight."
            card = Card(name, [Table(("reached", "× weight", "= element"), rows)])
            yield Frame(
                text,
                badges=badges,
                focus=self._node_and_weights(node),
                line=NODES,
                card=card,
                views=[self.view(node)],
            )

    def _probabilities(self, row: Rows, opening: str, largest: bool) -> Iterator[Frame]:
        circuit = self.circuit
        logs = node_values(circuit.schedule, circuit.log_parameters, LOG_MAX if largest else LOG_SUM, row)
        products = circuit.log_weight + logs[circuit.prime] + logs[circuit.sub]

        def factors(e: int) -> list[str]:
            return [*map(from_log, (circuit.log_weight[e], *logs[list(self.sides(e))], products[e]))]

        notable_leaves = [n for n in self.leaves if row[circuit.vnode[n]] != MISSING or logs[n] < -1e-9]
        # A node over variables that are not asked about sums to 1, so it gets no frame of its own.
        asked = sum(1 << x for x in np.flatnonzero(row != MISSING).tolist())
        idle = [n for n in self.opened if not (largest or circuit.vtree.masks[circuit.vnode[n]] & asked)]
        shown_at_once = *notable_leaves, *self.folded, *idle
        yield self.start(opening, {node: from_log(logs[node]) for node in shown_at_once})
        for node in (node for node in self.opened if node not in idle):
            yield self._upward(node, ("weight", "prime", "sub"), factors, from_log(logs[node]), largest)

    def start(self, text: str, values: dict[int, str]) -> Frame:
        """The first frame of a pass. It clears the previous pass's numbers, and shows the nodes' `values`."""
        elements = list(chain(*self.part.values()))
        badges = {f"n{node}": values.get(node, "") for node in (*self.numbers, *self.leaves)}
        marks: dict[str, Mark] = {f"{kind}{e}": "" for e in elements for kind in "we"}
        return Frame(text, badges=badges, marks=marks, line=LEAVES, major=True, views=[self.view(self.top)])

    def _upward(
        self,
        node: int,
        names: Sequence[str],
        factors: Callable[[int], list[str]],
        value: str,
        largest: bool = False,
    ) -> Frame:
        """The frame in which `node` gets its `value`: the sum of its elements, or the `largest` of them.

        `factors` gives an element's printed factors and then their product. `names` are the factors' names.
        """
        name, rows = f"Node {self.numbers[node]}", [factors(e) for e in self.part[node]]
        hidden = len(self.circuit.elements(node)) - len(rows)
        terms = [" × ".join(row[:-1]) if len(rows) <= 3 else row[-1] for row in rows[:8]]
        if hidden or len(rows) > 8:
            terms.append("…")
        if len(terms) == 1:
            text = f"{name} has one element, {' × '.join(names)}: {terms[0]} = {value}."
        elif largest:
            text = f"{name} keeps its largest element: max({', '.join(terms)}) = {value}."
        else:
            text = f"{name} adds up its elements: {' + '.join(terms)} = {value}."
        header = (names[0], *(f"× {factor}" for factor in names[1:]), "=")
        best = [i for i, row in enumerate(rows) if largest and row[-1] == value][:1]
        remarks = [f"Not drawn: {counted(hidden, 'more element')}."] if hidden else []
        card = Card(f"{name}: {value}", [Table(header, rows, best), *remarks])
        zeros = (e for e, row in zip(self.part[node], rows, strict=True) if row[-1] == "0")
        marks: dict[str, Mark] = {f"{kind}{e}": "faded" for e in zeros for kind in "we"}
        return Frame(
            text,
            marks=marks,
            badges={f"n{node}": value},
            focus=self._node_and_weights(node),
            line=NODES,
            card=card,
            views=[self.view(node)],
        )

    def _node_and_weights(self, node: int) -> list[str]:
        return [f"n{node}", *(f"w{e}" for e in self.part[node])]
