"""The part of a sampled circuit that is *told*, which means that the walkthrough shows its steps."""

import math
from collections.abc import Sequence
from functools import cached_property, partial

from psdd_core.circuit.checks import path_counts
from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.chances import Chances, formula_chances, node_chances
from psdd_core.drawing.circuit import circuit_graph, visible_part
from psdd_core.drawing.column_leaves import NO_SOURCE, DrawnCircuit, with_column_leaves
from psdd_core.drawing.excerpt import MOST_ELEMENTS, Excerpt
from psdd_core.drawing.labels import NodeLabels
from psdd_core.drawing.layout import svg
from psdd_core.examples.catalogue import picture_for
from psdd_core.figures import whole
from psdd_core.logic.bdd.bdds import FALSE, TRUE
from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import Expr
from psdd_core.sampling import steps
from psdd_core.sampling.columns import ColumnFormulas
from psdd_core.sampling.draft import Address, DraftNode
from psdd_core.sampling.run import Run
from psdd_core.walkthroughs.inspection import Inspection
from psdd_core.walkthroughs.location import Location, addresses
from psdd_core.walkthroughs.sampler.names import FormulaNames

_TOLD, _TOLD_OF_A_NODE = 12, 4
"""How many elements of a large circuit are told. Links hold the numbers of steps, so these must stay."""
_FITS_BESIDE_A_TREE = 24
"""The most elements that can be read whole beside a tree of primes."""
_ROOT_NAME = "the formula φ"


class Window:
    """The told nodes under one location, with their formulas and steps from the run.

    Nodes are numbered as in the drawn circuit. That is the run's own circuit, unless `column_leaves` draws
    the nodes of a many-valued column as one leaf.
    """

    def __init__(self, run: Run, location: Location, column_leaves: bool = False) -> None:
        self.run, self.names, self.picture = run, FormulaNames(run), picture_for(run.formula)
        self.drawn = with_column_leaves(run.circuit) if column_leaves else DrawnCircuit.unchanged(run.circuit)
        self.circuit = circuit = self.drawn.circuit
        self.large = circuit.size > _FITS_BESIDE_A_TREE
        self.top, self.location = location.find(circuit)
        limit, widest = (MOST_ELEMENTS,) * 2 if circuit.size <= MOST_ELEMENTS else (_TOLD, _TOLD_OF_A_NODE)
        self.part = visible_part(circuit, self.top, limit, widest, self.location.skip)
        self.nodes = addresses(circuit, self.part, self.location.address)
        """The address of every node that is told, and of their leaves, in the order of the recursion."""
        self.labels = NodeLabels(
            self.drawn, self.picture, self._expr, self._model_shares, fitted=False, root_name=_ROOT_NAME
        )

    def fitted(self, circuit: Circuit) -> NodeLabels:
        """The labels for `circuit`, which is the run's circuit with any weights."""
        drawn = (
            with_column_leaves(circuit)
            if self.run.settings.whole_columns
            else DrawnCircuit.unchanged(circuit)
        )
        chances = partial(node_chances, circuit)
        return NodeLabels(drawn, self.picture, self._expr, chances, fitted=True, root_name=_ROOT_NAME)

    def run_address(self, number: int, address: Address) -> Address:
        """The address in the run of a decision node that has this `address` in the drawn circuit."""
        if NO_SOURCE not in self.drawn.source:
            return address
        return Location.of(self.run.circuit, int(self.drawn.source[number])).address

    def draft_node(self, number: int) -> DraftNode:
        """The run's node for a decision node that is told."""
        return self.run.at(self.run_address(number, self.nodes[number]))

    def steps_of(self, number: int) -> list[steps.SamplerStep]:
        node = self.draft_node(number)
        column = self.drawn.chained_column(number)
        return self._chain_steps(node.formula, column) if column else self.run.steps(node)

    def formula(self, number: int, length: int) -> str:
        return self.names.formula(self._formulas[self.drawn.source[number]], length)

    def drawing(self, weighted: Circuit | None = None) -> str:
        """An SVG of the told nodes, with space for badges. It shows the weights of `weighted`, if given."""
        labels = self.labels.contents(self.part)
        return svg(
            circuit_graph(weighted or self.circuit, self.part, captions=labels, weights=bool(weighted))
        )

    def inspect(self, excerpt: Excerpt | None = None, location: Location | None = None) -> Inspection:
        return Inspection(
            self.labels, excerpt or Excerpt(self.labels, self.part), location or self.location, self.facts
        )

    def facts(self, number: int, address: Address) -> list[tuple[str, str]]:
        """The lines of a node's card."""
        if not self.circuit.elements(number):
            return [("Formula", self.labels.formula(number, 400) or "")]
        run, node = self.run, self.run.at(self.run_address(number, address))
        formula, models = self.formula(number, 2_000), self._models[self.drawn.source[number]]
        if node.formula in self.names.nicknames:
            formula += ", a name for a formula with no short form"
        relaxed = models > run.bdds.count(node.formula, run.vtree.masks[node.vnode])
        shared = [("Shared", evidence)] if (evidence := run.evidence(node)) else []
        return [("Relaxes" if relaxed else "Formula", formula), ("Models", whole(models, 15)), *shared]

    def _chain_steps(self, formula: int, column: Column) -> list[steps.SamplerStep]:
        """Tell a chain of nodes, which test a column's binary variables one by one, as one branching."""
        variables = tuple(map(self.run.formula.variables.index, column.variables))
        x, root = variables[0], steps.Branch("", TRUE, formula)
        values = ColumnFormulas(self.run.bdds, {x: variables})
        sides = zip(values.values(x), values.restrict(formula, x, math.inf), strict=True)
        results = tuple(steps.Branch(chr(ord("a") + at), prime, sub) for at, (prime, sub) in enumerate(sides))
        return [
            steps.Ordered((x,), root, "settings", columns={x: variables}),
            steps.ExpandedColumn(root, x, results),
            *(steps.Dropped(result) for result in results if result.sub == FALSE),
            steps.Partitioned(tuple(result for result in results if result.sub != FALSE)),
        ]

    def _expr(self, node: int) -> Expr:
        return self.names.expr(self._formulas[node])

    @cached_property
    def _formulas(self) -> list[int]:
        formulas: list[int] = self.run.formulas().tolist()
        return formulas

    @cached_property
    def _models(self) -> list[int]:
        return path_counts(self.run.circuit)

    def _model_shares(self, nodes: Sequence[int]) -> list[Chances]:
        """Each variable's share of each node's models, for pictures. If too costly, use uniform weights."""
        run, vnode = self.run, self.run.circuit.vnode
        found = [formula_chances(run.bdds, self._formulas[n], run.vtree.scope(vnode[n])) for n in nodes]
        counted = [chances for chances in found if chances]
        return [*(counted if len(counted) == len(nodes) else node_chances(run.circuit, nodes))]
