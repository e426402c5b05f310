"""A run of the sampler as a walkthrough: the trees of primes, the growing circuit and its distribution.

Links hold the numbers of frames, so every step keeps its frame. Steps of no interest are only marked minor.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import NamedTuple

from psdd_core.logic.bdd.bdds import FALSE
from psdd_core.logic.names import counted
from psdd_core.sampling import overrides, steps
from psdd_core.sampling.choices import group_key
from psdd_core.sampling.draft import Address
from psdd_core.sampling.run import Run
from psdd_core.sampling.settings import Override
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.overview import with_strip
from psdd_core.walkthroughs.sampler.compression import compression_card, pascal_view
from psdd_core.walkthroughs.sampler.effects import Effects, EffectsRequest, ways
from psdd_core.walkthroughs.sampler.primes import PrimeTree
from psdd_core.walkthroughs.sampler.sentences import LINES, PSEUDOCODE, Sentences
from psdd_core.walkthroughs.sampler.staging import staged
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.walkthrough import Action, Event, Frame, Mark, View, Walkthrough

MOST_STEPS = 1_500
"""After so many steps of one partition, only the steps that end the partition are told."""
_DROPS_TOLD = 2
"""Further dropped elements of one partition are minor steps."""
_RESULT = "circuit", "vtree"
_ENDING = steps.Compressed, steps.Partitioned


class Moment(NamedTuple):
    """What a frame shows: a step of the run's node at `address`."""

    address: Address
    step: steps.SamplerStep


@dataclass(frozen=True)
class Story:
    walkthrough: Walkthrough
    moments: dict[int, Moment]
    """By the number of the frame. An action named "override" holds that number."""

    def override(self, event: Event) -> Override | None:
        """The user's choice that an event stands for. None if the event changes nothing."""
        match self.moments.get(event.value):
            case Moment(address, steps.Ordered(ordering) as first) if len(event.chosen) == len(ordering):
                if (chosen := tuple(ordering[at] for at in event.chosen)) != ordering:
                    return overrides.reorder(address, [y for x in chosen for y in first.columns.get(x, [x])])
            case Moment(address, steps.Tossed() as step):
                return overrides.flip(address, step)
            case Moment(address, steps.Compressed() as step):
                if event.chosen != step.chosen and (event.chosen[1:] or step.chosen[1:]):
                    return overrides.compress(address, step, event.chosen)
        return None

    def frame_of(self, override: Override) -> int | None:
        """The frame of the choice that `override` answers, if that choice is told."""
        wanted = override.address, (override.choice, override.where)
        return next(
            (at for at, (address, step) in self.moments.items() if (address, _choice(step)) == wanted), None
        )


def sampler_story(run: Run, location: Location | None = None, request: EffectsRequest | None = None) -> Story:
    """The first frame shows the result. The others make it, from the node at `location` down.

    With a `request`, the circuit's distribution is in every frame. Coins and compressions then also show
    their effect, or have an action named "effects" that asks for it.
    """
    window = Window(run, location or Location(), column_leaves=run.settings.whole_columns)
    return _StoryBuilder(window, Effects(run, request) if request else None).story()


def told(made: Sequence[steps.SamplerStep]) -> list[int]:
    """The positions of the steps that get a frame."""
    return [at for at, step in enumerate(made) if at <= MOST_STEPS or isinstance(step, _ENDING)]


def _choice(step: steps.SamplerStep) -> tuple[str, str] | None:
    """The kind and the place of the step's choice, as an `Override` names them."""
    match step:
        case steps.Ordered():
            return "ordering", ""
        case steps.Tossed(branch):
            return "coin", branch.name
        case steps.Compressed(group):
            return group_key(group)
    return None


def _name(step: steps.SamplerStep) -> str:
    """Such as "expanded 10": what happened, and to which branch."""
    kind = type(step).__name__.lower()
    return f"{kind} {step.branch.name}" if hasattr(step, "branch") else kind


class _StoryBuilder:
    def __init__(self, window: Window, effects: Effects | None) -> None:
        self.window, self.run, self.effects = window, window.run, effects
        self.frames = [Frame("")]
        self.moments: dict[int, Moment] = {}
        self.views: dict[str, View] = {}
        self.links = window.inspect().links()
        self.trees: list[PrimeTree] = []
        self.finished_at: dict[int, int] = {}
        """For each node that is told, the frame in which its elements join the circuit."""
        self.in_circuit = {window.top}
        """The nodes that the circuit shows so far."""
        self.branched_columns: set[int] = set()

    def story(self) -> Story:
        window = self.window
        for number in window.nodes:
            if window.part.get(number):
                self._add_partition(number)
        if self.trees:
            self._add_opening_and_closing()
        else:
            self.frames = [Frame("A formula over one variable needs no decomposing. Its circuit is a leaf.")]
        title = f"Sampling a PSDD for {window.names.formula(self.run.root.formula, 80)}"
        details = {id: card for tree in self.trees for id, card in tree.details.items()}
        frames = Walkthrough(
            title, self.views, self.frames, PSEUDOCODE, self.links, details, coarse="partition"
        )
        walkthrough = staged(frames, window, self.finished_at)
        if self.effects:
            walkthrough = with_strip(walkthrough, "distribution", self.effects.distribution())
        return Story(walkthrough, self.moments)

    def _add_opening_and_closing(self) -> None:
        frames, size = self.frames, counted(self.run.circuit.size, "element")
        opening = (
            f"This PSDD for the formula φ has {size}. Each pairs a case (the prime, blue) "
            "with what holds in that case (the sub, orange)."
        )
        if self.run.settings.relax is not None:
            opening += " Relaxation may have added worlds that φ rules out."
        finished_tree = {id: mark for change in self.trees[0].changes for id, mark in change.marks.items()}
        frames[0] = Frame(
            f"{opening} Press play to watch it being sampled.", _RESULT, marks=finished_tree, major=True
        )
        # The first step hides all that later steps show. The tags are left out, so that they start hidden.
        tags = {id for tree in self.trees for id in tree.tags}
        everything = [id for frame in frames for id in frame.show if id not in tags]
        marks: dict[str, Mark] = {**dict.fromkeys(finished_tree, ""), f"n{self.window.top}": "pending"}
        frames[1] = replace(frames[1], hide=everything, marks=marks)
        closing = f"Nothing is left to choose, and the circuit is finished, with {size}."
        marks = {f"n{number}": "" for number in self.in_circuit}
        finish = Action("See its weights", "finish")
        frames.append(Frame(closing, _RESULT, marks=marks, major=True, actions=[finish], name="finished"))

    def _add_partition(self, number: int) -> None:
        window, made = self.window, self.window.steps_of(number)
        address, node = window.run_address(number, window.nodes[number]), window.draft_node(number)
        tree = PrimeTree(window, number, made)
        sentences = Sentences(window.names, node, tree.first)
        self.trees.append(tree)
        self.views[tree.key] = tree.view("φ" if node == self.run.root else window.labels.formula(number, 40))
        self._link(number, tree, made)
        chooses = any(isinstance(step, steps.Tossed | steps.Compressed) for step in made)
        order_matters = len(tree.first.ordering) > 1 and not self.run.was_forced(node)
        skipped = number != window.top and not (chooses or order_matters)
        later_drops = {*[at for at, step in enumerate(made) if isinstance(step, steps.Dropped)][_DROPS_TOLD:]}
        for position in told(made):
            step, change, at = made[position], tree.changes[position], len(self.frames)
            if position == MOST_STEPS and not isinstance(step, _ENDING):
                too_long = "The branching goes on in the same way, for too many steps to show."
                self.frames.append(Frame(too_long, (tree.key, *_RESULT)))
                continue
            self.moments[at] = Moment(address, step)
            frame = replace(
                change,
                text=sentences.of(step),
                views=(tree.key, *_RESULT),
                line=LINES[type(step)],
                focus=[*change.focus, f"n{number}", f"v{window.circuit.vnode[number]}"],
                name=_name(step),
                minor=skipped or position in later_drops or self._is_minor(number, step, sentences),
            )
            match step:
                case steps.Ordered(ordering) if ordering[1:]:
                    names = [window.names.variable(x, step.columns) for x in ordering]
                    frame = replace(frame, actions=[Action("Use this order", "override", at, names)])
                case steps.Tossed(by=by):
                    flip = Action(
                        "Overrule the data" if by == "data" else "Flip the coin over", "override", at
                    )
                    frame = self._with_effect(replace(frame, actions=[flip]), step, tree.first)
                case steps.Compressed():
                    frame = replace(frame, card=compression_card(window.names, step, tree.first, at))
                    frame = self._with_triangle(self._with_effect(frame, step, tree.first), step)
                case steps.Partitioned():
                    if skipped:
                        minor = not self._first_to_branch_on_its_column(number, tree.first)
                        frame = replace(frame, text=sentences.without_choices(made), minor=minor)
                    frame = self._joining_the_circuit(frame, number, sentences)
            self.frames.append(frame)

    def _is_minor(self, number: int, step: steps.SamplerStep, sentences: Sentences) -> bool:
        match step:
            case steps.Ordered(ordering):
                return len(ordering) == 1 and number != self.window.top
            case steps.Expanded():
                return sentences.only_repeats_a_value(step)
            case steps.Forgot(result=result):
                return result.sub == FALSE
        return False

    def _first_to_branch_on_its_column(self, number: int, first: steps.Ordered) -> bool:
        """Branching on a column is worth one step, even if nothing is chosen."""
        x = first.ordering[0]
        if (
            x not in first.columns
            or x in self.branched_columns
            or len(self.window.circuit.elements(number)) == 1
        ):
            return False
        self.branched_columns.add(x)
        return True

    def _with_effect(
        self, frame: Frame, step: steps.Tossed | steps.Compressed, first: steps.Ordered
    ) -> Frame:
        """The choice's effect takes the place of the circuit, which stands still until the partition ends."""
        if self.effects is None:
            return frame
        at, tree = len(self.frames), frame.views[0]
        if isinstance(step, steps.Tossed):
            name = self.window.names.variable(step.variable, first.columns)
            variables = list(first.columns.get(step.variable, [step.variable]))
        else:
            name, tested = "", reduce(or_, (self.run.bdds.supports[branch.prime] for branch in step.group))
            variables = [x for x in range(len(self.run.formula.variables)) if tested >> x & 1]
        options = ways(self.moments[at].address, step, name)
        if view := self.effects.view(at, options, variables, self.views[tree].width):
            self.views[f"effect{at}"] = view
            return replace(frame, views=(tree, f"effect{at}", "vtree"))
        return replace(frame, actions=[*frame.actions, Action("Compare the ways", "effects", at)])

    def _with_triangle(self, frame: Frame, step: steps.Compressed) -> Frame:
        """A random compression shows Pascal's triangle. A button then turns to the compression's effect."""
        if step.by == "data" or self.run.settings.compress != "random":
            return frame
        at, triangle = len(self.frames), pascal_view(step)
        key, effect = f"pascal{at}", f"effect{at}"
        if effect not in self.views:
            self.views[key] = triangle
            return replace(frame, views=(frame.views[0], key, "vtree"))
        width = max(triangle.width, self.views[effect].width)
        self.views[key] = replace(triangle, width=width, alternative=effect)
        self.views[effect] = replace(self.views[effect], width=width, alternative=key)
        asked = self.effects and self.effects.request.asked_from == at
        return frame if asked else replace(frame, views=(frame.views[0], key, "vtree"))

    def _joining_the_circuit(self, frame: Frame, number: int, sentences: Sentences) -> Frame:
        """The partition's elements appear in the circuit, with their primes and subs still dashed."""
        circuit, part = self.window.circuit, self.window.part
        elements, self.finished_at[number] = part[number], len(self.frames)
        below = [int(side[e]) for e in elements for side in (circuit.prime, circuit.sub) if side[e] in part]
        new = [child for child in dict.fromkeys(below) if child not in self.in_circuit]
        self.in_circuit.update(new)
        texts = [frame.text]
        if new:
            texts.append(
                f"The dashed {'formulas are' if new[1:] else 'formula is'} decomposed in the same way."
            )
        elif not below:
            texts.append("Each prime and sub has only one variable, so it is a leaf.")
        if shared := [child for child in below if child not in new or below.count(child) > 1]:
            texts.append(sentences.sharing([self.window.draft_node(child) for child in shared]))
        return replace(
            frame,
            text=" ".join(texts),
            show=[
                *(f"{kind}{e}" for e in elements for kind in "ewps"),
                f"m{number}",
                *(f"n{n}" for n in new),
            ],
            marks={f"n{number}": "", **{f"n{child}": "pending" for child in new}},
            focus=[f"n{number}", *(f"e{e}" for e in elements), *frame.focus],
            major=True,
        )

    def _link(self, number: int, tree: PrimeTree, made: Sequence[steps.SamplerStep]) -> None:
        """Let each element of the circuit light up the branches that it came from, and the reverse."""
        last = made[-1]
        assert isinstance(last, steps.Partitioned)
        self.links.update(tree.links)
        for e, element in zip(self.window.circuit.elements(number), last.elements, strict=True):
            ids = tree.element_ids(element)
            for id in ids:
                self.links[id] = [f"e{e}", *ids, *self.links.get(f"e{e}", ())]
            self.links[f"e{e}"] += ids
        self.links[tree.root.id] = [f"n{number}", *self.links[f"n{number}"]]
        self.links[f"n{number}"].append(tree.root.id)
