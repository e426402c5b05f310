"""A run of the sampler as a walkthrough: the tree of primes, the growing circuit and the vtree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import NamedTuple

from psdd_core.logic.bdd.bdds import FALSE
from psdd_core.logic.names import counted
from psdd_core.sampling import overrides, steps
from psdd_core.sampling.columns import ColumnVariables
from psdd_core.sampling.draft import Address, DraftNode
from psdd_core.sampling.run import Run
from psdd_core.sampling.settings import Override
from psdd_core.walkthroughs.place import Place
from psdd_core.walkthroughs.sampler.effects import Effects, EffectsRequest, ways
from psdd_core.walkthroughs.sampler.primes import PrimeTree
from psdd_core.walkthroughs.sampler.staging import staged
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.sampler.wording import LINES, PSEUDOCODE
from psdd_core.walkthroughs.walkthrough import Action, Event, Frame, Mark, View, Walkthrough

MOST_STEPS = 1_500
"""For one partition. Past this, only the steps that end it are told."""
DROPS_TOLD = 2
"""In one partition, more dropped primes than this are minor steps."""
TOO_LONG = "The branching goes on in the same way, too long to tell."
_RESULT = "circuit", "vtree"
_ENDING = steps.Compressed, steps.Partitioned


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
            case Moment(address, _, steps.Ordered(ordering) as first) if len(event.chosen) == len(ordering):
                chosen = [ordering[at] for at in event.chosen]
                return overrides.reorder(address, [y for x in chosen for y in first.columns.get(x, [x])])
            case Moment(address, _, steps.Tossed() as step):
                return overrides.flip(address, step)
            case Moment(address, _, steps.Compressed() as step):
                return overrides.compress(address, step, event.chosen)
        return None

    def frame(self, address: Address, position: int) -> int | None:
        """Where a step is told, if it is."""
        return next((at for at, moment in self.moments.items() if moment[:2] == (address, position)), None)


def sampler_story(run: Run, place: Place | None = None, request: EffectsRequest | None = None) -> Story:
    """The first frame shows the result. The others make it, from the node at `place` down.

    With a `request`, coins and compressions show their effect, or have an action "effects" that asks for it.
    """
    return _Teller(Window(run, place or Place()), Effects(run, request) if request else None).story()


def told(made: Sequence[steps.SamplerStep]) -> list[int]:
    """The positions of the steps that get a frame."""
    return [at for at, step in enumerate(made) if at <= MOST_STEPS or isinstance(step, _ENDING)]


def _name(step: steps.SamplerStep) -> str:
    """Such as "expanded 10": what happened, and to which branch."""
    kind = type(step).__name__.lower()
    return f"{kind} {step.branch.name}" if hasattr(step, "branch") else kind


def _nothing_chosen(run: Run, node: DraftNode, made: Sequence[steps.SamplerStep]) -> bool:
    """No coin, no compression, and the same elements under every ordering."""
    if any(isinstance(step, steps.Tossed | steps.Compressed) for step in made):
        return False
    assert isinstance(made[0], steps.Ordered)
    return run.was_forced(node) or len(made[0].ordering) == 1


def _subs_left(node: DraftNode, step: steps.SamplerStep) -> list[DraftNode]:
    """After a compression, the sub's node in each element that is left of its group."""
    if not isinstance(step, steps.Compressed):
        return []
    return [sub for _, sub in node.elements if sub.formula == step.result.sub]


def _variables_of(run: Run, step: steps.Tossed | steps.Compressed, columns: ColumnVariables) -> list[int]:
    """The coin's, or those that a compression's primes test."""
    if isinstance(step, steps.Tossed):
        return list(columns.get(step.variable, [step.variable]))
    tested = reduce(or_, (run.bdds.supports[branch.prime] for branch in step.group))
    return [x for x in range(len(run.formula.variables)) if tested >> x & 1]


class _Teller:
    def __init__(self, window: Window, effects: Effects | None) -> None:
        self.effects = effects
        self.window, self.run, self.words = window, window.run, window.words
        self.top = self.run.number(window.top)
        self.joins: dict[int, int] = {}
        self.frames = [Frame("")]
        self.moments: dict[int, Moment] = {}
        self.views: dict[str, View] = {}
        self.links = window.inspect().links()
        self.shown = {self.top}
        self.trees: list[PrimeTree] = []

    def story(self) -> Story:
        window, run = self.window, self.run
        for number in window.nodes:
            if window.part.get(number):
                self._tell(number)
        if self.trees:
            self._open_and_close()
        else:
            self.frames = [Frame("A formula over one variable needs no decomposing: its circuit is a leaf.")]
        title = f"Sampling a PSDD for {self.words.formula(run.root.formula, 80)}"
        details = {id: card for tree in self.trees for id, card in tree.details.items()}
        parts = self.views, self.frames, PSEUDOCODE, self.links, details
        return Story(staged(Walkthrough(title, *parts, coarse="partition"), window, self.joins), self.moments)

    def _open_and_close(self) -> None:
        frames, tree = self.frames, self.trees[0]
        size = counted(self.run.circuit.size, "element")
        opening = (
            f"A PSDD spreads probability over the models of φ, the worlds where it is true. This one has "
            f"{size}: each pairs a case (the prime) with what then holds (the sub)."
        )
        opening += " Relaxation may have added other worlds." * (self.run.settings.relax is not None)
        closing = f"Only leaves remain, so the circuit is finished, with {size}."
        looks = {id: mark for change in tree.changes for id, mark in change.marks.items()}
        frames[0] = Frame(
            f"{opening} Press play or → to watch it being sampled.",
            _RESULT,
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
        tree = PrimeTree(self.window, number, made)
        self.trees.append(tree)
        self.views[tree.key] = tree.view(self.window.short(node.formula, 40) if address else "φ")
        self.links.update(tree.links)
        self._link(number, tree, made)
        brief = number != self.top and _nothing_chosen(self.run, node, made)
        stage = tree.key, *_RESULT
        later_drops = set(
            [at for at, step in enumerate(made) if isinstance(step, steps.Dropped)][DROPS_TOLD:]
        )
        for position in told(made):
            step, change = made[position], tree.changes[position]
            if position == MOST_STEPS and not isinstance(step, _ENDING):
                self.frames.append(Frame(TOO_LONG, stage))
                continue
            at = len(self.frames)
            self.moments[at] = Moment(address, position, step)
            text = self.words.sentence(step, tree.ordering, _subs_left(node, step), tree.columns)
            focus = [*change.focus, f"n{number}", f"v{node.vnode}"]
            frame = replace(change, text=text, views=stage, line=LINES[type(step)], focus=focus)
            minor = position in later_drops or self._is_minor(number, step, tree.ordering, brief)
            frame = replace(frame, name=_name(step), minor=minor)
            match step:
                case steps.Ordered(ordering) if ordering[1:]:
                    names = [self.words.names([x], columns=tree.columns) for x in ordering]
                    frame = replace(frame, actions=[Action("Use this order", "override", at, names)])
                case steps.Tossed(by=by):
                    label = "Overrule the data" if by == "data" else "Flip the coin over"
                    frame = replace(frame, actions=[Action(label, "override", at)])
                    frame = self._with_effect(frame, step, tree.columns)
                case steps.Compressed():
                    card = self.words.compression(step, tree.ordering, at)
                    frame = self._with_effect(replace(frame, card=card), step, tree.columns)
                case steps.Partitioned():
                    frame = self._joined(
                        replace(frame, text=self.words.at_once(made) if brief else text), number
                    )
            self.frames.append(frame)

    def _is_minor(self, number: int, step: steps.SamplerStep, ordering: Sequence[int], brief: bool) -> bool:
        """A `brief` node is told by its last step alone."""
        match step:
            case steps.Ordered():
                return brief or (len(ordering) == 1 and number != self.top)
            case steps.Expanded():
                return brief or self.words.is_implied(step, ordering)
            case steps.Forgot(result=result):
                return brief or result.sub == FALSE
            case steps.Partitioned():
                return brief and self.words.within_a_column(self.window.nodes[number][1])
        return brief

    def _with_effect(
        self, frame: Frame, step: steps.Tossed | steps.Compressed, columns: ColumnVariables
    ) -> Frame:
        """The choice's effect takes the place of the circuit, which stands still until the partition ends."""
        if self.effects is None:
            return frame
        at, tree = len(self.frames), frame.views[0]
        variable = (
            self.words.names([step.variable], columns=columns) if isinstance(step, steps.Tossed) else ""
        )
        options = ways(self.moments[at].address, step, variable)
        if view := self.effects.view(
            at, options, _variables_of(self.run, step, columns), self.views[tree].width
        ):
            self.views[f"effect{at}"] = view
            return replace(frame, views=(tree, f"effect{at}", "vtree"))
        return replace(frame, actions=[*frame.actions, Action("Compare the ways", "effects", at)])

    def _joined(self, frame: Frame, number: int) -> Frame:
        """The partition's elements enter the circuit, with its primes and subs pending."""
        circuit, part = self.run.circuit, self.window.part
        elements, self.joins[number] = part[number], len(self.frames)
        below = [int(side[e]) for e in elements for side in (circuit.prime, circuit.sub) if side[e] in part]
        new = [child for child in dict.fromkeys(below) if child not in self.shown]
        self.shown.update(new)
        if new:
            rest = f"The dashed {'formulas' if new[1:] else 'formula'} will be decomposed in the same way."
        else:
            rest = "" if below else "Each prime and sub has only one variable, and is a leaf."
        repeated = [
            self.window.nodes[child][1] for child in below if child not in new or below.count(child) > 1
        ]
        if shared := [node for node in repeated if not self.run.is_within_a_column(node)]:
            rest += " " + self.words.sharing(shared)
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
