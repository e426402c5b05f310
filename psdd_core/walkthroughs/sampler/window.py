"""The part of a sampled circuit whose steps are told, and what the run knows of its nodes."""

from collections.abc import Sequence
from functools import cache, cached_property, partial

from psdd_core.circuit.checks import path_counts
from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import circuit_graph, visible_part
from psdd_core.drawing.excerpt import Excerpt
from psdd_core.drawing.faces import WHOLE, Meanings
from psdd_core.drawing.layout import svg
from psdd_core.drawing.listing import Chances
from psdd_core.drawing.meaning import formula_chances, node_chances
from psdd_core.examples.catalogue import picture_for
from psdd_core.figures import whole
from psdd_core.sampling.draft import Address
from psdd_core.sampling.run import Run
from psdd_core.walkthroughs.inspection import Inspection
from psdd_core.walkthroughs.place import Place, addresses
from psdd_core.walkthroughs.sampler.wording import Words

TOLD, TOLD_OF_A_NODE = 12, 4
"""How many elements of a large circuit are told. Links hold the numbers of steps, so these must stay."""
HALF_A_STAGE = 24
"""The most elements that can be read whole beside a tree of primes."""


class Window:
    def __init__(self, run: Run, place: Place) -> None:
        self.run, self.words, circuit = run, Words(run), run.circuit
        self.picture, self.large = picture_for(run.formula), circuit.size > HALF_A_STAGE
        top, self.place = place.find(circuit)
        self.top = run.at(self.place.address)
        limit, widest = (WHOLE, WHOLE) if circuit.size <= WHOLE else (TOLD, TOLD_OF_A_NODE)
        self.part = visible_part(circuit, top, limit, widest, self.place.skip)
        found = addresses(circuit, self.part, self.place.address)
        self.nodes = {number: (address, run.at(address)) for number, address in found.items()}
        """All that is told, leaves too, in the order of the recursion."""
        self._say = cache(lambda number, length: self.short(self._formulas[number], length))
        self.meanings = Meanings(circuit, self.picture, self._say, self._chances, fitted=False)
        """Before fitting, a picture counts the models of the node's formula."""

    def fitted(self, circuit: Circuit) -> Meanings:
        """`circuit` is the run's, with any weights."""
        return Meanings(circuit, self.picture, self._say, partial(node_chances, circuit), fitted=True)

    def formula(self, number: int, length: int) -> str:
        return self.words.formula(self._formulas[number], length)

    def short(self, formula: int, length: int) -> str | None:
        """None for one that would be cut short, or has only a name."""
        said = self.words.formula(formula, length)
        return None if said.endswith("…") or formula in self.words.nicknames else said

    def drawing(self, weighted: Circuit | None = None) -> str:
        """All that is told, with room for badges."""
        faces = self.meanings.faces(self.part)
        graph = circuit_graph(weighted or self.run.circuit, self.part, captions=faces, weights=bool(weighted))
        return svg(graph)

    def inspect(self, excerpt: Excerpt | None = None, place: Place | None = None) -> Inspection:
        return Inspection(excerpt or Excerpt(self.meanings, self.part), place or self.place, self.facts)

    def facts(self, number: int, address: Address) -> list[tuple[str, str]]:
        run, node, models = self.run, self.run.at(address), self._models[number]
        formula = self.formula(number, 2_000)
        formula += ", a name for a formula with no short form" * (node.formula in self.words.nicknames)
        relaxed = models > run.bdds.count(node.formula, run.vtree.masks[node.vnode])
        shared = [("Shared", evidence)] if (evidence := run.evidence(node)) else []
        return [("Relaxes" if relaxed else "Formula", formula), ("Models", whole(models, 15)), *shared]

    @cached_property
    def _formulas(self) -> list[int]:
        formulas: list[int] = self.run.formulas().tolist()
        return formulas

    @cached_property
    def _models(self) -> list[int]:
        return path_counts(self.run.circuit)

    def _chances(self, numbers: Sequence[int]) -> list[Chances]:
        """Where a formula's models are too hard to count, the sampler's even weights stand in."""
        run, vnode = self.run, self.run.circuit.vnode
        found = [formula_chances(run.bdds, self._formulas[n], run.vtree.scope(vnode[n])) for n in numbers]
        counted = [chances for chances in found if chances]
        return [*(counted if len(counted) == len(numbers) else node_chances(run.circuit, numbers))]
