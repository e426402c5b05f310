"""The selected circuit as Explore draws it once it is finished."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.mixture import Mixture, Psdd, members
from psdd_core.drawing.circuit import Notation
from psdd_core.drawing.column_leaves import DrawnCircuit, with_column_leaves
from psdd_core.drawing.pictures import Picture
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import own_picture
from psdd_core.figures import probability
from psdd_core.logic.expression import TRUE
from psdd_core.logic.names import counted
from psdd_core.logic.syntax.parser import parse_over
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.likeliest import top_worlds
from psdd_core.rows import Cases, Rows
from psdd_core.walkthroughs.following import Followed
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.query.weights import chain_weight_card, weight_card
from psdd_core.walkthroughs.sampler.finished import finished_view
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.viewer import Viewer, circuit_labels
from psdd_core.walkthroughs.walkthrough import Card, Walkthrough
from psdd_core.workspace.jobs.run_inputs import RunInputs
from psdd_core.workspace.resolved import Resolved

IN_DOT = 390
"""The most elements in a DOT file. It exceeds what a drawing shows, as users lay the file out themselves."""


@dataclass(frozen=True)
class CircuitDrawing:
    """All that a worker needs to draw a finished circuit."""

    circuit: Circuit
    sampled: RunInputs | None
    """If the sampler made the circuit, the inputs of that run. The run knows each node's formula."""
    picture: Picture | None
    sentence: str
    location: Location | None = None
    notation: Notation = "boxes"
    followed: Followed | None = None

    @classmethod
    def of(cls, resolved: Resolved, member: int = 0) -> "CircuitDrawing":
        """The drawing of the selected circuit or, if that is a mixture, of one `member`."""
        workspace, model = resolved.workspace, resolved.model
        circuit = members(model)[member]
        if workspace.selected == "sampled":
            return cls(circuit, resolved.run_inputs, None, "")
        example = workspace.example
        alike = example and set(example.formula.variables) == set(circuit.variables)
        size = f"{counted(circuit.size, 'element')} over {counted(len(circuit.variables), 'variable')}"
        sentence = f"This circuit has {size}."
        if isinstance(model, Mixture) and model.members[1:]:
            weight = probability(model.weights[member])
            sentence = f"Member {member + 1} of {len(model.members)} has weight {weight}, and {size}."
        return cls(circuit, None, own_picture(example.formula) if example and alike else None, sentence)

    def walkthrough(self, rows: Cases | None = None) -> Walkthrough:
        """The distribution is drawn if there are `rows` to mark in it, even if they are empty."""
        if self.sampled:
            run = self.sampled.run()
            return finished_view(run, self.circuit, self.location, self.notation, self.followed, rows)
        return self._viewer().walkthrough("A PSDD", self.sentence, rows=rows)

    def dot(self) -> bytes:
        """The circuit in Graphviz's language, or its top if it is large."""
        viewer = self._viewer()
        return viewer.file("dot", viewer.top_elements(IN_DOT))

    def location_of(self, node: int, skip: int = 0) -> Location:
        """The location of a drawn node, such as one that was clicked on the map."""
        return Location.of(self._drawn().circuit, node, skip)

    def weight_card(self, element: int, rows: Cases) -> Card:
        """What the weight of a drawn element means."""
        drawn = self._drawn()
        node = int(drawn.circuit.parent[element])
        if drawn.chained_column(node):
            return chain_weight_card(drawn, element)
        edge = 2 * len(self.circuit.kind) + int(drawn.element_source[element])
        return weight_card(self.circuit, edge, rows if rows.total else None)

    def _drawn(self) -> DrawnCircuit:
        if self.sampled and not self.sampled.settings.whole_columns:
            return DrawnCircuit.unchanged(self.circuit)
        return with_column_leaves(self.circuit)

    def _viewer(self) -> Viewer:
        if self.sampled:
            labels = Window(self.sampled.run(), Location()).fitted(self.circuit)
        else:
            labels = circuit_labels(self.circuit, self.picture)
        return Viewer(labels, self.location, self.notation, self.followed)


def table_cases(resolved: Resolved) -> Cases:
    """The rows to compare the selected circuit with. They are empty if there are none over its variables."""
    variables = resolved.model.variables
    with suppress(PsddError):
        if resolved.workspace.selected != "stored":
            return resolved.training_cases
        if (table := resolved.model_table) and table.formula.variables == variables:
            return table.obeying
    return Cases.of(np.empty((0, len(variables)), np.int8))


def rows_to_follow(resolved: Resolved) -> Rows:
    """The uploaded table's rows in their order, or else the training rows, over the model's variables."""
    model, table = resolved.model, resolved.model_table if resolved.workspace.uses_upload else None
    variables = table.formula.variables if table else resolved.formula.variables
    if set(variables) != set(model.variables):
        raise PsddError("To follow a row, upload a table with this circuit's columns under Data.")
    rows = table.rows if table else resolved.split.train
    return rows if variables == model.variables else rows[:, [variables.index(x) for x in model.variables]]


def likeliest_world(model: Psdd, typed: str) -> Followed:
    """The likeliest of the worlds in which the typed formula holds."""
    given = parse_over(typed, model.variables, model.columns) if typed.strip() else TRUE
    world = top_worlds(Posterior(model, given), 1)[0][0]
    name = "The likeliest such world" if typed.strip() else "The likeliest world"
    return Followed(name, tuple(world.tolist()))
