"""LearnPSDD and Strudel as a walkthrough. It records the real learner, and lets the user make moves too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.scoring import score
from psdd_core.drawing.circuit import Part, parts_behind_marks, position_text
from psdd_core.drawing.excerpt import ABOVE_STRIP, STAGE, Space, most_in, whole_in
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import picture_for
from psdd_core.figures import fixed
from psdd_core.learners.growth.data import GrowthRows
from psdd_core.learners.growth.loop import Ranking, Search, greedy, grow
from psdd_core.learners.growth.operations import Clone, Split
from psdd_core.learners.growth.snapshot import Move, Snapshot
from psdd_core.learners.learnpsdd import ScoreSearch
from psdd_core.learners.methods import METHODS
from psdd_core.learners.strudel import FlowSearch
from psdd_core.learners.task import Task
from psdd_core.logic.names import counted
from psdd_core.progress import Progress, silent
from psdd_core.rows import Cases, Rows
from psdd_core.walkthroughs.grow.choices import MovesOnOffer
from psdd_core.walkthroughs.grow.start import first_sentence, opening
from psdd_core.walkthroughs.grow.views import (
    CurvePoint,
    NodeNames,
    changed_part,
    curve,
    part_around,
    readable_part,
)
from psdd_core.walkthroughs.inspection import corner_vtree
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.overview import map_view
from psdd_core.walkthroughs.viewer import circuit_labels
from psdd_core.walkthroughs.walkthrough import Action, Card, Frame, Table, View, Walkthrough

PSEUDOCODE = {
    "strudel": [
        "measure mutual information",
        "find the Chow-Liu tree",
        "turn it into a vtree",
        "compile it, then repeat:",
        "  take the busiest element",
        "  find its most informative split",
        "  split the element",
        "keep the best circuit",
    ],
    "learnpsdd": [
        "measure mutual information",
        "learn a vtree",
        "make a circuit, then repeat:",
        "  score splits and clones",
        "  apply the best",
        "keep the best circuit",
    ],
}
_NOTATION = "An element is a pair of boxes: [prime, sub]. A leaf X: 0.3 holds Pr(X)."
_BY_HAND = "To choose this operation yourself, click an element to split it, or a shared node to clone it."
_PIECES = 800
"""The most pieces in the map of each step's circuit."""
_BESIDE_CURVE = 0.68
"""The share of the stage's width that the final circuit takes. The curve gets the rest."""


class Look(NamedTuple):
    """A node that the user opened. The view `key`, which first appears at `frame`, is drawn from it down."""

    key: str
    frame: int
    node: int
    skip: int
    """How many of the node's elements are passed over before the first that is drawn."""


@dataclass(frozen=True)
class Growth:
    """A recorded run of a learner, and the circuit that it learned."""

    walkthrough: Walkthrough
    """In its actions, "open" carries a Look, and "split" and "clone" are read by `choices.move_of`."""
    circuit: Circuit
    moves: tuple[Move, ...]
    """The user's moves that could be made."""
    refusal: str
    """Why the user's next move could not be made. It is empty if every move was made."""


def watch(
    method: str,
    task: Task,
    test: Rows | Cases,
    steps: int,
    moves: Sequence[Move] = (),
    start: Circuit | None = None,
    look: Look | None = None,
    progress: Progress = silent,
) -> Growth:
    """Run the first `steps` operations of a learner, and record them.

    The user's `moves` replace the learner's own at their steps. LearnPSDD grows `start`, if it is given.
    """
    data = GrowthRows(replace(task, progress=progress))
    search = FlowSearch(data) if method == "strudel" else ScoreSearch(data, start)
    return _Watcher(method, search, steps, moves, look, sampled=start is not None).run(Cases.of(test))


class _Watcher:
    """Adds frames as the learner runs. The learner calls `_choose` before each operation."""

    def __init__(
        self, method: str, search: Search, steps: int, moves: Sequence[Move], look: Look | None, sampled: bool
    ) -> None:
        self.method, self.search, self.steps, self.look = method, search, steps, look
        self.requested = {move.step: move for move in moves}
        self.made: dict[int, Move] = {}
        self.refusal = ""
        self.names = NodeNames(search.data.formula)
        self.details: dict[str, Card] = {}
        self.clicks: dict[str, Action] = {}
        self.unit = search.data.unit
        self.now = self._snapshot()
        self.points: list[CurvePoint] = [(self.now.circuit.size, self.now.train, self.now.valid)]
        self.pending: Split | Clone | None = None
        """The operation that has been chosen, and whose result has no frame yet."""

        self.views, self.frames = opening(search, sampled)
        part = self._opened("first-", self.circuit, readable_part(self.circuit))
        stage = self._stage("first-", part, _NOTATION)
        self.views["small vtree"] = corner_vtree(self.circuit, next(iter(part)))
        fitted = f"With fitted weights, the log-likelihood is {fixed(self.now.train)} per {self.unit}."
        words, line = f"{first_sentence(search, sampled)} {fitted}", len(self.frames)
        self.frames.append(Frame(words, [*stage, "small vtree"], line=line, major=True))
        self.first_line, self.last_line = line + 1, len(PSEUDOCODE[method]) - 1
        """The lines of pseudocode that open the loop and that follow it."""

    @property
    def step(self) -> int:
        return len(self.points) - 1

    @property
    def circuit(self) -> Circuit:
        return self.now.circuit.with_columns(self.names.columns)

    def _snapshot(self) -> Snapshot:
        """The circuit as it is now. Its new nodes are named at once, so no name depends on what is drawn."""
        snapshot = Snapshot(self.search)
        for node in snapshot.nodes:
            self.names.node(node)
        return snapshot

    def run(self, test: Cases) -> Growth:
        circuit = grow(self.search, self._choose).with_columns(self.names.columns)
        self._change()
        self._result(circuit, test)
        title, lines = METHODS[self.method].title, PSEUDOCODE[self.method]
        walkthrough = Walkthrough(
            title,
            self.views,
            self.frames,
            lines,
            details=self.details,
            clicks=self.clicks,
            coarse="operation",
        )
        return Growth(walkthrough, circuit, tuple(self.made.values()), self.refusal)

    def _choose(self, ranking: Ranking) -> Split | Clone | None:
        """Add the frames for the next choice, and return the operation: the user's move, or else the best."""
        self._change()
        if self.step == self.steps:
            return None
        self.pending, key = greedy(ranking), f"step{self.step}-"
        circuit = self.circuit
        part = part_around(self.now, self.pending.elements[0]) if self.pending else readable_part(circuit)
        part = self._opened(key, circuit, part)
        stage = self._stage(key, part, "", _BY_HAND)
        choice = MovesOnOffer(self.now, self.names, part, key)
        self.frames += [replace(frame, views=stage) for frame in choice.frames(ranking, self.first_line)]
        self.details |= choice.cards(self.step, len(self.frames))
        if (move := self.requested.get(self.step)) and not self.refusal:
            try:
                self.pending = self.now.operation(move)
                self.made[self.step] = move
            except PsddError as error:
                self.refusal = str(error)
        return self.pending

    def _change(self) -> None:
        """Add the frame for the operation that has just been applied, if there is one."""
        if (operation := self.pending) is None:
            return
        before, after, step = self.now, self._snapshot(), self.step
        self.now, self.pending = after, None
        self.points.append((after.circuit.size, after.train, after.valid))

        copied = [node for _, copies in operation.branches for node in copies]
        twins = [node for node in after.nodes if node not in before.nodes]
        new = [
            element
            for element in after.elements
            if element not in before.elements and element.node in before.nodes
        ]
        # A clone makes sense only beside a parent that stays with the original.
        others = list(operation.node.parents)[:2] if isinstance(operation, Clone) else []
        keys, focus = [], []
        for title, snapshot, elements, opened, width in (
            ("Before", before, operation.elements, copied, 1),
            ("After", after, new, twins + copied if others else twins, 1.5),
        ):
            keys.append(key := f"{title}{step}-")
            focus += [f"{key}e{snapshot.elements[element]}" for element in elements]
            part = self._opened(key, snapshot.circuit, changed_part(snapshot, [*elements, *others], opened))
            drawing = self.names.drawn(snapshot, part, key)
            legend = f"Log-likelihood: training {fixed(snapshot.train)}, validation {fixed(snapshot.valid)}."
            if snapshot is after:
                legend += " New nodes have a heavy outline."
            self.views[key] = View(
                f"{title}: {counted(snapshot.circuit.size, 'element')}", drawing, legend, width
            )

        if isinstance(operation, Split):
            x, not_x = self.names.variables[operation.variable], self.names.negations[operation.variable]
            effect = f"One copy takes the {self.unit}s with {x}, and the other those with {not_x}"
            effect += ". Each copy gets its own weights"
        else:
            effect = f"The copy gets its own weights, fitted to the {self.unit}s that reach it"
        verb = f"You {operation.verb}" if step in self.made else operation.verb.capitalize()
        gain = round(after.valid - before.valid, 9)
        verdict = "better" if gain > 0 else "worse" if gain < 0 else "no better"
        self.frames.append(
            Frame(
                f"{verb} {self.names.operation(operation)}. {effect}. "
                f"The validation {self.unit}s are now predicted {verdict}.",
                [*keys, "curve"],
                show=[f"point{step + 1}"],
                marks={
                    f"{keys[1]}n{after.nodes[n]}": "chosen" for n in twins if n.free or n.elements[0].children
                },
                focus=focus,
                line=self.last_line - 1,
                major=True,
            )
        )

    def _result(self, circuit: Circuit, test: Cases) -> None:
        """Add the last frame, with the learned circuit and its held-out score."""
        best = max(range(len(self.points)), key=lambda i: round(self.points[i][2], 9))
        which = f"the circuit after operation {best}" if best else "the first circuit"
        ending = "The replay ends" if self.step == self.steps else "The learner stops"
        held_out = score(circuit, test)
        figures = [
            ("Elements", f"{circuit.size:,}"),
            ("Held-out log-likelihood", fixed(held_out.mean_log_likelihood)),
        ]
        note = f"The log-likelihood is the mean over {self.unit}s that played no part in learning."
        if held_out.impossible_rows:
            broken = counted(round(held_out.impossible_rows), self.unit)
            note += f" It leaves out {broken} that the formula forbids."
        stage = self._learned(circuit)
        self.views["curve"], self.views["whole curve"] = curve(self.points), curve(self.points, kept=best)
        self.frames.append(
            Frame(
                f"{ending} after {counted(self.step, 'operation')}. The validation {self.unit}s were "
                f"predicted best by {which}. That circuit is kept, and fitted to the training and validation "
                f"{self.unit}s together.",
                [*stage, "whole curve"],
                line=self.last_line,
                major=True,
                card=Card("The result", [Table((), figures), note]),
            )
        )

    def _opened(self, key: str, circuit: Circuit, part: Part) -> Part:
        """The part of the circuit to draw in the view `key`: `part`, unless the user has opened a node."""
        if self.look and self.look.key == key:
            part = readable_part(circuit, *self._looked_at(circuit))
        for id, way in parts_behind_marks(circuit, part).items():
            self.clicks[key + id] = Action("Open", "open", Look(key, len(self.frames), *way))
        return part

    def _looked_at(self, circuit: Circuit) -> tuple[int, int]:
        """The node that the user opened, and how many of its elements to pass over.

        If the user opened a leaf, the result is a parent's page of elements that includes the leaf.
        """
        assert self.look
        node = self.look.node if 0 <= self.look.node < circuit.root else circuit.root
        top, location = Location.of(circuit, node, self.look.skip).find(circuit)
        return top, location.skip

    def _stage(self, key: str, part: Part, legend: str, hint: str = "") -> list[str]:
        """Add the views of the circuit as it is now, and return their keys."""
        circuit, top = self.circuit, next(iter(part))
        title = f"Circuit: {counted(circuit.size, 'element')}"
        if len(part[top]) < len(circuit.elements(top)):
            title += f". At the top, {position_text(circuit.elements(top), part[top])}"
        elif (drawn := sum(map(len, part.values()))) < circuit.size:
            title += f", {drawn} of them drawn"
        if parts_behind_marks(circuit, part):
            hint += " ⊞ opens more."
        self.views[key] = View(title, self.names.drawn(self.now, part, key), legend, hint=hint.strip())
        return [key, *self._map(key, circuit, part, key)]

    def _learned(self, circuit: Circuit) -> list[str]:
        """Add the views of the final circuit, and return their keys. Its nodes show what they mean."""
        key, labels = (
            "result-",
            circuit_labels(circuit, picture_for(self.search.data.formula), column_leaves=False),
        )
        whole, over_map = (Space(_BESIDE_CURVE * space.width, space.height) for space in (STAGE, ABOVE_STRIP))
        if self.look and self.look.key == key:
            excerpt = most_in(over_map, labels, *self._looked_at(circuit))
        else:
            excerpt = whole_in(whole, labels) or most_in(over_map, labels, circuit.root)
        ways = parts_behind_marks(circuit, excerpt.part)
        self.clicks |= {
            id: Action("Open", "open", Look(key, len(self.frames), *way)) for id, way in ways.items()
        }
        title = "The learned circuit" if excerpt.whole else excerpt.title
        legend = labels.picture.legend if excerpt.pictured else _NOTATION
        width = _BESIDE_CURVE / (1 - _BESIDE_CURVE)
        self.views[key] = View(title, excerpt.svg, legend, width, hint="⊞ opens more." if ways else "")
        return [key, *self._map(key, circuit, excerpt.part, "")]

    def _map(self, key: str, circuit: Circuit, part: Part, prefix: str) -> list[str]:
        """Add a map of the whole circuit, unless `part` is all of it. Returns the keys of the added views."""
        if sum(map(len, part.values())) == circuit.size:
            return []
        opens = Action("Open", "open", (key, len(self.frames)))
        self.views[f"{key}map"] = map_view(circuit, part, opens, prefix=prefix, most=_PIECES)
        return [f"{key}map"]
