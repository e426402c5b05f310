"""The scenes that a lesson can show beside its text. They run the same code as the app's other pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from psdd_core.circuit.fitting import fit
from psdd_core.circuit.scoring import score
from psdd_core.drawing import plots
from psdd_core.drawing.pictures import gallery
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES, picture_for
from psdd_core.examples.networks import ASIA, GARDEN
from psdd_core.examples.pictures import GUESSED_DIGITS
from psdd_core.experiments.curves import learning_curves, without_formula
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.experiments.sweeps import trials
from psdd_core.figures import fixed
from psdd_core.learners.sampled import Sampler
from psdd_core.learners.task import Learner
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.logic.expression import TRUE, conjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted
from psdd_core.logic.printing import notation
from psdd_core.logic.syntax.parser import parse_over
from psdd_core.logic.truth import holds
from psdd_core.networks.conversion import to_circuit
from psdd_core.queries.basic import draw_rows, model_count, most_probable
from psdd_core.rows import Cases, split
from psdd_core.sampling.run import Run
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.steps import Compressed, Dropped
from psdd_core.teaching.lessons import Setup
from psdd_core.walkthroughs import properties
from psdd_core.walkthroughs.counting import fitting, model_by_model, striking_out
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.networks import multiplying, posteriors
from psdd_core.walkthroughs.query.question import CircuitQuestion
from psdd_core.walkthroughs.query.story import query_story
from psdd_core.walkthroughs.sampler.effects import EffectsRequest
from psdd_core.walkthroughs.sampler.primes import PrimeTree
from psdd_core.walkthroughs.sampler.story import Story, sampler_story
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.viewer import Viewer
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough
from psdd_core.walkthroughs.weight_meanings import weight_by_weight

PICTURES, GUESSES = 20, 28
"""How many drawn rows and how many faulty displays a scene shows."""
HELD_OUT = 1_000


@dataclass(frozen=True)
class Scene:
    """A walkthrough, some pictures of worlds or a plot. A line of `facts` stands above it."""

    facts: dict[str, str]
    walkthrough: Walkthrough | None = None
    story: Story | None = None
    """If the student may override the sampler, this turns the player's events into overrides."""
    galleries: dict[str, str] = field(default_factory=dict)
    """Pictures of worlds as HTML, by their titles."""
    figure: Any = None
    """A Plotly figure."""

    def start(self, name: str) -> int:
        """Return the number of the first frame with this name, or 0 if there is none."""
        return (self.walkthrough.find(name) or 0) if self.walkthrough and name else 0


def stage(setup: Setup) -> Scene:
    """Compute the scene that the setup names."""
    return SCENES[setup.scene](setup)


def _worlds(setup: Setup) -> Scene:
    """Every world, and which of them each constraint rules out."""
    return Scene({}, striking_out(setup.parsed()))


def _data(setup: Setup) -> Scene:
    """Every world, with its number of rows."""
    formula, (rows, _) = setup.parsed(), setup.data()
    broken = np.count_nonzero(~holds(formula.expr, formula.variables, rows))
    return Scene(
        {"Rows": f"{len(rows)}", "Rows that break the formula": f"{broken}"}, striking_out(formula, rows)
    )


def _partition(setup: Setup) -> Scene:
    """Only the root's tree of primes. Its buttons keep their frame numbers from the whole walkthrough."""
    run = _run(setup)
    story, steps = sampler_story(run), run.steps(run.root)
    whole, kept = story.walkthrough, len(run.root.children) // 2
    told = [
        at for at, step in enumerate(steps, 1) if setup.compress != "none" or not isinstance(step, Compressed)
    ]
    frames = [whole.frames[at] for at in (0, *told)]
    frames[0] = replace(frames[0], text="This is the finished tree of primes. Step forward to watch it grow.")
    frames[-1] = replace(frames[-1], text=f"The partition is finished, with {counted(kept, 'element')}.")
    facts = {"φ": notation.text(run.formula.expr), "Elements": f"{kept}"}
    if dropped := sum(isinstance(step, Dropped) for step in steps):
        facts["Dropped"] = f"{dropped}"
    # Pascal's triangle stands beside the tree at the steps that have one.
    tree = whole.frames[1].views[0]
    stages = [[tree, *(key for key in frame.views if key.startswith("pascal"))] for frame in frames]
    return Scene(facts, _simplified(whole, frames, stages), story)


def _growth(setup: Setup) -> Scene:
    """The circuit, one partition at a time."""
    run = _run(setup)
    whole = sampler_story(run).walkthrough
    first, *rest = whole.frames[1:]
    start = Frame("At first there is only the whole formula.", hide=first.hide, marks=first.marks)
    frames = [start, *(replace(frame, minor=False) for frame in rest if frame.major)]
    return Scene(_size(run), _one_view(whole, "circuit", frames))


def _simplified(whole: Walkthrough, frames: Sequence[Frame], stages: Sequence[Sequence[str]]) -> Walkthrough:
    """Show only the views in `stages`, which has their keys for each frame.

    The pseudocode is dropped too, because it speaks of things that later lessons introduce.
    """
    views = {
        key: replace(whole.views[key], width=1, tall=False, alternative="") for keys in stages for key in keys
    }
    frames = [
        replace(frame, views=keys, line=None, major=False) for frame, keys in zip(frames, stages, strict=True)
    ]
    return Walkthrough(whole.title, views, frames, links=whole.links)


def _one_view(whole: Walkthrough, view: str, frames: Sequence[Frame]) -> Walkthrough:
    return _simplified(whole, frames, [[view]] * len(frames))


def _circuit(setup: Setup) -> Scene:
    """A fitted circuit, and the path of each model through it."""
    run, (rows, _) = _run(setup), setup.data()
    return Scene(_size(run), model_by_model(_window(run), fit(run.circuit, rows, setup.pseudocount)))


def _vtree(setup: Setup) -> Scene:
    """A circuit beside its vtree."""
    window = _window(run := _run(setup))
    seen = window.inspect()
    views = {"circuit": View("Circuit", window.drawing()), "vtree": seen.vtree_view()}
    frame = Frame("Point at a node of the circuit or of the vtree to see which nodes belong together.")
    return Scene(_size(run), Walkthrough("A PSDD", views, [frame], (), seen.links()))


def _whole(setup: Setup) -> Scene:
    """A large circuit: its top, and the map of the whole."""
    run, (rows, _) = _run(setup), setup.data()
    whole = Viewer(Window(run, Location()).fitted(fit(run.circuit, rows))).walkthrough("A large circuit", "")
    views = {key: view for key, view in whole.views.items() if key in ("circuit", "map")}
    return Scene(_size(run), replace(whole, views=views, frames=[Frame("")]))


def _effect(setup: Setup) -> Scene:
    """The score of each way in which the root's first compression could go."""
    train, held_out = split(setup.data()[0])
    request = EffectsRequest(Sampler(setup.settings()), train, held_out, asked_from=0)
    whole = sampler_story(_run(setup), request=request).walkthrough
    at = whole.find("compressed")
    if at is None or f"effect{at}" not in whole.views:
        raise PsddError("This scene compares compressions, but no elements here have equal subs.")
    return Scene({}, _one_view(whole, f"effect{at}", [Frame(whole.frames[at].text)]))


def _fitting(setup: Setup) -> Scene:
    """The rows that reach each node, and the weights that follow from them."""
    run, (rows, _) = _run(setup), setup.data()
    total = score(fit(run.circuit, rows, setup.pseudocount), rows).log_likelihood
    facts = {**_size(run), "Log-likelihood": fixed(total, 2)}
    return Scene(facts, fitting(_window(run), rows, setup.pseudocount))


def _query(setup: Setup) -> Scene:
    """The probability of the event or, with no event, the most probable world."""
    run, (rows, _) = _run(setup), setup.data()
    event, given = (parse_over(text, run.formula.variables) for text in (setup.event, setup.given))
    question = CircuitQuestion(
        fit(run.circuit, rows, setup.pseudocount), "probability" if setup.event else "best", event, given
    )
    whole = query_story(question).walkthrough
    frames = [replace(frame, card=None) for frame in whole.frames]
    view = replace(
        whole.views["circuit"],
        legend="A tag is the value that the pass found there.",
    )
    return Scene({}, _one_view(replace(whole, views={"circuit": view}), "circuit", frames))


def _guesses(setup: Setup) -> Scene:
    """For the seven-segment display: the likeliest digit behind each faulty one."""
    run, (rows, _) = _run(setup), setup.data()
    circuit, variables = fit(run.circuit, rows), run.formula.variables
    shown = EXAMPLES[setup.example].data(GUESSES, seed=1)
    answers = [most_probable(circuit, conjunction(map(literal, variables[7:], row[7:]))) for row in shown]
    guessed = np.array([[answer.assignment[name] for name in variables] for answer in answers], np.int8)
    right = (guessed == shown).all(axis=1)
    captions = [f"{a.probability:.0%} {'✓' if ok else '✗'}" for a, ok in zip(answers, right, strict=True)]
    title = "In each pair, the circuit's guess is on the left. ✓ marks a correct guess."
    return Scene(
        {"Correct": f"{right.sum()} of {len(shown)}"},
        galleries={title: gallery(GUESSED_DIGITS, variables, guessed, captions)},
    )


def _draws(setup: Setup) -> Scene:
    """Rows drawn from two circuits that learned from the same rows, one of them without the formula."""
    formula, (rows, _) = setup.parsed(), setup.data(HELD_OUT)
    galleries = {}
    for title, known in (
        ("Without the formula", Formula(TRUE, formula.variables)),
        ("With the formula", formula),
    ):
        drawn = draw_rows(fit(sample(known, setup.settings()).circuit, rows), PICTURES, seed=setup.seed)
        possible = holds(formula.expr, formula.variables, drawn)
        captions = ["✓" if ok else "✗" for ok in possible]
        galleries[f"{title}: {possible.sum()} of {PICTURES} are possible"] = gallery(
            picture_for(formula), formula.variables, drawn, captions
        )
    width = len(formula.variables)
    return Scene(
        {"Variables": f"{width}", "Worlds": f"{2**width:,}", "Models": f"{count_models(formula):,}"},
        galleries=galleries,
    )


def _curves(setup: Setup) -> Scene:
    """Learning curves with and without the formula."""
    sampler = Sampler(setup.settings())
    learners: dict[str, Learner] = {"With the formula": sampler, "Without it": without_formula(sampler)}
    series = learning_curves(TrainTestSplit.of(setup.parsed(), *setup.data(HELD_OUT)), learners, repeats=3)
    return Scene({}, figure=plots.lines(series, "Training rows", plots.HELD_OUT, log_x=True))


def _samples(setup: Setup) -> Scene:
    """Thirty circuits, from p = 0 to p = 1. More of them have a low p, because sizes vary most there."""
    parts = TrainTestSplit.of(setup.parsed(), *setup.data(HELD_OUT))
    tried = trials(
        parts, [Sampler(setup.settings()).reseeded(seed, marginalize=(seed / 29) ** 2) for seed in range(30)]
    )
    best = max(tried, key=lambda trial: trial.test)
    everything = plots.Series(
        "Sampled circuit", [trial.size for trial in tried], [trial.test for trial in tried]
    )
    notes = [f"p = {trial.settings.marginalize:.2f}" for trial in tried]
    star = plots.Series("The best", [best.size], [best.test])
    figure = plots.points([everything], star, notes, "Size (elements)", plots.HELD_OUT)
    return Scene({"Size of the best": f"{best.size:,} elements"}, figure=figure)


def _meaning(setup: Setup) -> Scene:
    """Each weight of a fitted circuit, read as a conditional probability."""
    run, (rows, _) = _run(setup), setup.data()
    circuit = fit(run.circuit, rows, setup.pseudocount)
    return Scene(_size(run), weight_by_weight(_window(run), circuit, Cases(rows)))


def _properties(setup: Setup) -> Scene:
    """A circuit whose second element the student chooses, and the answers that then go wrong."""
    elements = properties.elements_with(setup.prime, setup.sub)
    event = parse_over(setup.event or "Wet", properties.VARIABLES)
    facts = {name: "yes" if has_it else "no" for name, has_it in properties.properties(elements).items()}
    return Scene(facts, properties.pass_against_listing(elements, event))


def _product(setup: Setup) -> Scene:
    """A network of three variables, whose tables are multiplied into one PSDD."""
    return Scene({}, multiplying(GARDEN))


def _network(setup: Setup) -> Scene:
    """The Asia network, with the probabilities that its PSDD gives under the evidence."""
    circuit = to_circuit(ASIA)
    facts = {"Size of the PSDD": counted(circuit.size, "element"), "Models": f"{model_count(circuit)}"}
    return Scene(facts, posteriors(ASIA, circuit, parse_over(setup.given, circuit.variables)))


def _run(setup: Setup) -> Run:
    return sample(setup.parsed(), setup.settings())


def _window(run: Run) -> Window:
    """The whole circuit, with its formulas worded as in the tree of primes."""
    window = Window(run, Location())
    # Building the tree makes the window remember the tree's wording of each formula.
    PrimeTree(window, run.circuit.root, run.steps(run.root))
    return window


def _size(run: Run) -> dict[str, str]:
    return {"Size": f"{run.circuit.size} elements", "Models": f"{run.models}"}


SCENES: dict[str, Callable[[Setup], Scene]] = {
    "worlds": _worlds,
    "data": _data,
    "partition": _partition,
    "growth": _growth,
    "circuit": _circuit,
    "vtree": _vtree,
    "whole": _whole,
    "effect": _effect,
    "fitting": _fitting,
    "query": _query,
    "guesses": _guesses,
    "draws": _draws,
    "curves": _curves,
    "samples": _samples,
    "meaning": _meaning,
    "properties": _properties,
    "product": _product,
    "network": _network,
}
