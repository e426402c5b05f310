"""A run of the sampler as a walkthrough: the tree of primes, the growing circuit and the vtree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from psdd_core.drawing.layout import svg
from psdd_core.logic.names import counted
from psdd_core.sampling import overrides, steps
from psdd_core.sampling.draft import Address
from psdd_core.sampling.run import Run
from psdd_core.sampling.settings import Override
from psdd_core.walkthroughs.sampler.primes import PrimeTree
from psdd_core.walkthroughs.sampler.window import Place, Window
from psdd_core.walkthroughs.sampler.wording import LINES, PSEUDOCODE
from psdd_core.walkthroughs.walkthrough import Action, Event, Frame, Mark, View, Walkthrough

MOST_STEPS = 1_500
"""For one partition. Past this, only the steps that end it are told."""
HALF_A_STAGE = 24
"""The most elements that can be read whole beside a tree of primes."""
LEGEND = "Each pair of boxes is an element: prime, then sub. Dashed: still to be decomposed."
_RESULT = "circuit", "vtree"


class Moment(NamedTuple):
    """What a frame shows: the step at `position` among those of the node at `address`."""

    address: Address
    position: int
    step: steps.SamplerStep


@dataclass(frozen=True)
class Story:
    walkthrough: Walkthrough
    moments: dict[int, Moment]
    """By frame. An action named "override" holds its frame's number."""

    def override(self, event: Event) -> Override | None:
        match self.moments.get(event.value):
            case Moment(address, _, steps.Ordered(ordering)) if len(event.chosen) == len(ordering):
                return overrides.reorder(address, [ordering[at] for at in event.chosen])
            case Moment(address, _, steps.Tossed() as step):
                return overrides.flip(address, step)
            case Moment(address, _, steps.Compressed() as step):
                return overrides.compress(address, step, event.chosen)
        return None

    def frame(self, address: Address, position: int) -> int | None:
        """Where a step is told, if it is."""
        return next((at for at, moment in self.moments.items() if moment[:2] == (address, position)), None)


def sampler_story(run: Run, place: Place | None = None, room: int = 12) -> Story:
    """The first frame shows the result. The others make it, from the node at `place` down."""
    return _Teller(Window(run, place or Place(), room)).story()


def _name(step: steps.SamplerStep) -> str:
    """Such as "expanded 10": what happened, and to which branch."""
    kind = type(step).__name__.lower()
    return f"{kind} {step.branch.name}" if hasattr(step, "branch") else kind


class _Teller:
    def __init__(self, window: Window) -> None:
        self.window, self.run, self.words = window, window.run, window.words
        self.top = self.run.number(window.top)
        self.large = self.run.circuit.size > HALF_A_STAGE
        self.frames = [Frame("")]
        self.moments: dict[int, Moment] = {}
        self.views: dict[str, View] = {}
        self.links = window.links()
        self.shown = {self.top}
        self.trees: list[PrimeTree] = []

    def story(self) -> Story:
        window, run = self.window, self.run
        for number in window.nodes:
            if window.part.get(number):
                self._tell(number)
        graph = window.graph(run.circuit, "boxes", formulas=True, weights=False)
        legend = LEGEND + " ψ1, ψ2… name formulas too long to write." * bool(self.words.nicknames)
        self.views |= {"circuit": View("Circuit", svg(graph), legend), "vtree": window.vtree_view()}
        if self.trees:
            self._open_and_close()
        else:
            self.frames = [Frame("A formula over one variable needs no decomposing: its circuit is a leaf.")]
        title = f"Sampling a PSDD for {self.words.formula(run.root.formula, 80)}"
        details = window.details() | {id: card for tree in self.trees for id, card in tree.details.items()}
        parts = self.views, self.frames, PSEUDOCODE, self.links, details, window.clicks()
        return Story(Walkthrough(title, *parts, coarse="partition"), self.moments)

    def _open_and_close(self) -> None:
        window, frames, tree = self.window, self.frames, self.trees[0]
        size = counted(self.run.circuit.size, "element")
        if window.whole:
            opening = (
                f"A PSDD spreads probability over the models of φ, the worlds where it is true. This one has "
                f"{size}: each pairs a case (the prime) with what then holds (the sub)."
            )
            closing = f"Only leaves remain, so the circuit is finished, with {size}."
        else:
            which = "a part" if window.place.address else "the top"
            opening = f"This is {which} of a PSDD with {size}; click a ⊞ to go further in."
            closing = (
                f"That made the {window.drawn} elements drawn. Click a ⊞ for the steps of any other part."
            )
        looks = {id: mark for change in tree.changes for id, mark in change.marks.items()}
        frames[0] = Frame(
            f"{opening} Press play or → to watch it being sampled.",
            _RESULT if self.large else frames[1].views,
            marks=looks,
            major=True,
        )
        # The first step wipes the slate. What it shows itself is shown after what it hides.
        everything = [id for frame in frames for id in frame.show]
        marks: dict[str, Mark] = {**dict.fromkeys(looks, ""), f"n{self.top}": "pending"}
        frames[1] = replace(frames[1], hide=everything, marks=marks)
        finish = Action("See its weights and checks", "finish")
        marks = {f"n{number}": "" for number in self.shown}
        frames.append(Frame(closing, _RESULT, marks=marks, major=True, actions=[finish], name="finished"))

    def _tell(self, number: int) -> None:
        address, node = self.window.nodes[number]
        made = self.run.steps(node)
        tree = PrimeTree(f"t{number}", self.words, made)
        self.trees.append(tree)
        title = f"Tree of primes for {self.window.formula(number, 40) if address else 'φ'}"
        # A large circuit is followed piece by piece in any case, so its trees get the room.
        self.views[tree.key] = tree.view(title, 1.5 if self.large else 0.8)
        self.links.update(tree.links)
        self._link(number, tree, made)
        for position, (step, change) in enumerate(zip(made, tree.changes, strict=True)):
            if position >= MOST_STEPS and not isinstance(step, steps.Compressed | steps.Partitioned):
                if position == MOST_STEPS:
                    self.frames.append(Frame("The branching goes on in the same way, too long to tell."))
                continue
            at = len(self.frames)
            self.moments[at] = Moment(address, position, step)
            text = self.words.sentence(step, tree.ordering)
            focus = [*change.focus, f"n{number}", f"v{node.vnode}"]
            frame = replace(change, text=text, line=LINES[type(step)], focus=focus, name=_name(step))
            match step:
                case steps.Ordered(ordering):
                    names = [self.words.names([x]) for x in ordering]
                    actions = [Action("Use this order", "override", at, names)] if names[1:] else []
                    frame = replace(frame, views=(tree.key, *_RESULT), actions=actions)
                case steps.Tossed(by=by):
                    label = "Overrule the data" if by == "data" else "Flip the coin over"
                    frame = replace(frame, actions=[Action(label, "override", at)])
                case steps.Compressed():
                    frame = replace(frame, card=self.words.compression(step, tree.ordering, at))
                case steps.Partitioned():
                    frame = self._joined(frame, number)
            self.frames.append(frame)

    def _joined(self, frame: Frame, number: int) -> Frame:
        """The partition's elements enter the circuit, with its primes and subs pending."""
        circuit, part = self.run.circuit, self.window.part
        elements = part[number]
        below = [int(side[e]) for e in elements for side in (circuit.prime, circuit.sub) if side[e] in part]
        new = [child for child in dict.fromkeys(below) if child not in self.shown]
        self.shown.update(new)
        if new:
            rest = f"The dashed {'formulas' if new[1:] else 'formula'} will be decomposed in the same way."
        else:
            rest = "" if below else "Each prime and sub has only one variable, and is a leaf."
        if shared := [child for child in below if child not in new or below.count(child) > 1]:
            cause = "merging or the size budget" if self.run.settings.merge else "the size budget"
            evidence = max(self.run.evidence(self.window.nodes[child][1]) for child in shared)
            rest += " " + (evidence or f"Equal formulas share one node here, because of {cause}.")
        parts = [f"{kind}{e}" for e in elements for kind in "ewps"]
        return replace(
            frame,
            text=f"{frame.text} {rest.strip()}",
            show=[*parts, f"m{number}", *(f"n{child}" for child in new)],
            marks={f"n{number}": "", **{f"n{child}": "pending" for child in new}},
            focus=[f"n{number}", *(f"e{e}" for e in elements), *frame.focus],
            major=True,
        )

    def _link(self, number: int, tree: PrimeTree, made: Sequence[steps.SamplerStep]) -> None:
        """Tie each element of the circuit to the branches that it came from."""
        last = made[-1]
        assert isinstance(last, steps.Partitioned)
        sources = {branch.name: [branch] for branch in last.elements}
        for step in made:
            if isinstance(step, steps.Compressed):
                sources[step.result.name] = [step.group[at] for at in step.chosen]
        for e, branch in zip(self.run.circuit.elements(number), last.elements, strict=True):
            ids = tree.tips(sources[branch.name])
            for id in ids:
                self.links[id] = [f"e{e}", *ids, *self.links.get(f"e{e}", ())]
            self.links[f"e{e}"] += ids
        self.links[tree.parts[0]] = [f"n{number}", *self.links[f"n{number}"]]
        self.links[f"n{number}"].append(tree.parts[0])
