"""What the sampler's walkthrough says is true of the circuit, and of the code."""

import inspect
from itertools import combinations, permutations
from random import Random

import pytest

from psdd_core.circuit.circuit import BERNOULLI
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling import algorithm, overrides, replay, steps
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.sampler.sentences import LINES, PSEUDOCODE
from psdd_core.walkthroughs.sampler.story import sampler_story
from tests.sampling.oracle import random_formula
from tests.sampling.test_overrides import overridden

SLIDES = EXAMPLES["slides"]


def told(run, kind):
    story = sampler_story(run)
    for at, moment in story.moments.items():
        if isinstance(moment.step, kind):
            yield story.walkthrough.frames[at], run.at(moment.address), moment


def weighted_nodes(circuit, node):
    """Those at or under a node that have something to learn."""
    if node < len(circuit.kind):
        return {node} if circuit.kind[node] == BERNOULLI else set()
    elements = circuit.elements(node)
    below = (weighted_nodes(circuit, side[e]) for e in elements for side in (circuit.prime, circuit.sub))
    return set([node] * (len(elements) > 1)).union(*below)


def test_the_pseudocode_is_the_algorithms_comments():
    source, cut = inspect.getsource(algorithm), PSEUDOCODE[LINES[steps.Cut]]
    assert [line for line in PSEUDOCODE[1:] if f"# {line.strip()}\n" not in source] == [cut]
    assert f"def {PSEUDOCODE[0].partition('(')[0]}(" in source


def test_a_step_marks_the_line_of_the_algorithm_that_made_it(monkeypatch):
    running = {}

    class Noted(list):
        def append(self, step):
            frame = next(f for f in inspect.stack() if f.filename == algorithm.__file__)
            running.setdefault(type(step), frame.code_context[0])
            super().append(step)

    def watched(*args, tree=replay.WatchedTree):
        made = tree(*args)
        made.steps = Noted()
        return made

    monkeypatch.setattr(replay, "WatchedTree", watched)
    for run in (
        sample(SLIDES.formula, SLIDES.settings),
        sample(parse("B", "AB"), Settings(("A",), marginalize=1)),
    ):
        run.steps(run.root)
    for kind in steps.Expanded, steps.Forgot, steps.Tossed, steps.Compressed:
        assert running[kind].rstrip().endswith(PSEUDOCODE[LINES[kind]].strip())


def test_copies_of_a_sub_are_said_to_have_their_own_weights_exactly_when_they_do():
    rng, seen = Random(2), set()
    runs = [sample(EXAMPLES["phi6"].formula)]
    for seed in range(40):
        formula = random_formula(rng, 6)[0]
        tight = sample(formula, Settings(seed=seed, marginalize=1, compress="all")).circuit.size + 4
        budget, merge = rng.choice([None, tight]), rng.choice([0, 0, 0.5, 1])
        runs.append(sample(formula, Settings(seed=seed, marginalize=0.2, merge=merge, max_elements=budget)))
    for run in runs:
        for frame, node, moment in told(run, steps.Compressed):
            subs = [run.number(sub) for _, sub in node.elements if sub.formula == moment.step.result.sub]
            weights = [weighted_nodes(run.circuit, sub) for sub in subs]
            own = len(subs) > 1 and all(a != b for a, b in combinations(weights, 2))
            assert ("its own weights" in frame.text) == own, frame.text
            seen.add(own)
    assert seen == {True, False}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"merge": 1}, "merging"), ({"merge": 1e-9, "max_elements": 8}, "the size budget")],
)
def test_sharing_is_put_down_to_its_cause(settings, cause):
    run = sample(
        parse("true", "ABCDE"),
        Settings(tuple("ABCDE"), marginalize=0, compress="none", vtree="right-linear", **settings),
    )
    compression, partition = (next(told(run, kind))[0].text for kind in (steps.Compressed, steps.Partitioned))
    assert f"But {cause} gives the 2 elements only 1 node" in compression
    assert partition.endswith(f"because of {cause}.")


def test_a_node_with_nothing_to_choose_is_skipped_and_keeps_its_frames():
    frames = sampler_story(sample(SLIDES.formula, SLIDES.settings)).walkthrough.frames
    assert len(frames) == 59 and sum(not frame.minor for frame in frames) == 17
    assert [frame.minor for frame in frames[16:20]] == [True] * 4
    assert frames[19].text.startswith("C ∧ A is decomposed without any random choice. Its one element")


def test_no_choice_is_a_minor_step_and_no_ordering_changes_a_node_with_nothing_to_choose():
    rng, checked = Random(3), 0
    for seed in range(15):
        run = sample(random_formula(rng, 5)[0], Settings(seed=seed))
        assert not any(frame.minor for frame, *_ in told(run, steps.Tossed | steps.Compressed))
        for frame, node, moment in told(run, steps.Partitioned):
            if "without any random choice" in frame.text:
                for ordering in permutations(run.steps(node)[0].ordering):
                    other = overridden(run, overrides.reorder(moment.address, ordering))
                    assert set(other.at(moment.address).children) == {
                        type(node)(other.root.draft, child.index) for child in node.children
                    }
                    checked += 1
    assert checked > 15
