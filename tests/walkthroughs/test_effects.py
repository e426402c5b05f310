"""What a choice is said to cost, against brute force."""

import html
import re
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.circuit.circuit import BERNOULLI
from psdd_core.circuit.contrast import Contrast
from psdd_core.circuit.fitting import fit
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.figures import fixed, probability
from psdd_core.learners.sampled import Sampler
from psdd_core.logic.syntax.parser import parse
from psdd_core.rows import Cases
from psdd_core.sampling import steps
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.sampler.effects import EffectsRequest, ways
from psdd_core.walkthroughs.sampler.story import sampler_story
from psdd_core.walkthroughs.side_by_side import DescribedCircuit, side_by_side
from psdd_core.walkthroughs.walkthrough import Event
from tests.sampling.oracle import random_formula, skewed_rows, worlds
from tests.sampling.test_overrides import overridden

B_FOLLOWS_A = np.array([[1, 1]] * 45 + [[1, 0]] * 5 + [[0, 1]] * 5 + [[0, 0]] * 45, np.int8)


def by_definition(circuit, rows):
    values = []
    for node, v in enumerate(circuit.vnode):
        if node < len(circuit.kind):
            assert circuit.kind[node] == BERNOULLI or circuit.leaf_log_weight[node].max() == 0
            values.append(np.exp(circuit.leaf_log_weight[node])[rows[:, v]])
        else:
            weights, primes, subs = np.exp(circuit.log_weight), circuit.prime, circuit.sub
            values.append(
                sum(weights[e] * values[primes[e]] * values[subs[e]] for e in circuit.elements(node))
            )
    return values[-1]


def written(view):
    return [html.unescape(words) for words in re.findall(r">([^<>]+)</text>", view.svg)]


def story_of(formula, settings, train=None, held_out=None, pseudocount=1.0, **more):
    run = sample(formula, settings)
    return run, sampler_story(
        run, request=EffectsRequest(Sampler(settings, pseudocount), train, held_out, **more)
    )


def test_compressing_what_differs_costs_the_mutual_information():
    settings = Settings(("A",), marginalize=0, compress="all")
    _, story = story_of(parse("true", "AB"), settings, B_FOLLOWS_A, B_FOLLOWS_A, pseudocount=0)
    at = story.walkthrough.find("compressed")
    words = written(story.walkthrough.views[story.walkthrough.frames[at].views[1]])
    information = 0.9 * np.log(1.8) + 0.1 * np.log(0.2)
    assert f"saves 1 element, and lowers the log-likelihood by {information:.3f}." in " ".join(words)
    assert [w for w in words if w.startswith("0.")][-8:] == [
        "0.45 ", "0.25 ▼", "0.05 ", "0.25 ▲", "0.05 ", "0.25 ▲", "0.45 ", "0.25 ▼",
    ]  # fmt: skip


def test_each_way_shows_the_figures_of_the_circuit_that_choosing_it_gives():
    rng, checked = Random(1), Counter()
    for seed in range(25):
        formula, table = random_formula(rng, 4)
        rows = skewed_rows(rng, table, 80)
        train, held_out, models = rows[:60], rows[60:], worlds(len(formula.variables))[table]
        run, story = story_of(formula, Settings(seed=seed), train, held_out, asked_from=0)
        for at, (address, step) in story.moments.items():
            if not isinstance(step, steps.Tossed | steps.Compressed):
                continue
            words = written(story.walkthrough.views[f"effect{at}"])
            runs = [overridden(run, way.override) if way.override else run for way in ways(address, step)]
            circuits = [fit(each.circuit, train) for each in runs]
            sizes, means = (
                words[words.index(name) + 1 :][: len(runs)]
                for name in ("Elements", "Held-out log-likelihood")
            )
            assert [cell.split()[0] for cell in sizes] == [f"{c.size}" for c in circuits]
            assert [cell.split()[0] for cell in means] == [
                fixed(np.log(by_definition(c, held_out)).mean()) for c in circuits
            ]
            chances = np.array([by_definition(c, models) for c in circuits])
            gain, lose = (chances[-1] > 1.05 * chances[0]).sum(), (chances[-1] < 0.95 * chances[0]).sum()
            assert words[words.index("Worlds that gain, lose") + len(runs) - 1] == f"▲ {gain}  ▼ {lose}"
            if len(models) <= 12:
                captions = [float(w.split()[0]) for w in words if re.fullmatch(r"[\d.e-]+ [▲▼]?", w)]
                assert captions == pytest.approx(chances.T[::-1].ravel(), rel=0.051)
            if isinstance(step, steps.Tossed):
                assert story.override(Event("override", at)) in [way.override for way in ways(address, step)]
            checked[type(step)] += 1
    assert min(checked[steps.Tossed], checked[steps.Compressed]) > 5


@pytest.mark.parametrize(("n", "count"), [(1, 2), (2, 3)])
def test_a_large_group_shows_the_way_taken_between_the_two_extremes(n, count):
    run = sample(parse("true", "ABC"), Settings(("A", "B"), marginalize=0, compress="none"))
    step = replace(run.steps(run.root)[-2], chosen=tuple(range(n)))
    assert len(step.group) == 4
    found = ways((), step)
    assert len(found) == count and [way.override for way in found].index(None) == n - 1


def test_the_worlds_of_a_contrast_are_all_that_either_circuit_allows_in_any_order_of_variables():
    first, second = psdd.sample("A & (B | C)"), psdd.sample("C & ~A", variables="C, B, A")
    contrast = Contrast.of([first, second], np.empty((0, 3), np.int8))
    assert contrast.cases.tolist() == [[1, 1, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1], [0, 0, 1]]
    assert (np.exp(contrast.case_logs) > 0).tolist() == [[1, 1, 1, 0, 0], [0, 0, 0, 1, 1]]
    assert np.exp(contrast.case_logs).sum(axis=1) == pytest.approx([1, 1])


def test_among_many_worlds_the_pair_of_values_that_changes_most_is_named():
    rows = np.random.default_rng(0).integers(2, size=(400, 13), dtype=np.int8)
    rows[:, 7] = rows[:, 0]
    formula = parse("true", [f"X{i}" for i in range(13)])
    run, story = story_of(
        formula, Settings(("X0",), marginalize=1, compress="none"), rows, rows, asked_from=0
    )
    words = written(story.walkthrough.views[f"effect{story.walkthrough.find('tossed')}"])
    first = next(at for at, line in enumerate(words) if line.endswith("change most")) + 1
    every, branched = worlds(13), overridden(run, story.override(Event("override", 2)))
    both = by_definition(fit(branched.circuit, rows), every)[(every[:, 0] == 1) & (every[:, 7] == 1)].sum()
    assert words[first : first + 2] == ["X0, X7", f"{probability(both, 2)} "]
    assert words[first + 2].endswith("▼")


def test_a_dear_effect_waits_until_it_is_asked_for():
    example = EXAMPLES["phi4"]
    rows = example.data(60)
    frames = story_of(example.formula, Settings(), rows[:40], rows[40:])[1].walkthrough.frames
    *_, last = (action.value for frame in frames for action in frame.actions if action.name == "effects")
    asked = story_of(example.formula, Settings(), rows[:40], rows[40:], asked_from=last)[1].walkthrough
    assert [frame.text for frame in asked.frames] == [frame.text for frame in frames]
    assert "Rows that gain, lose" in written(asked.views[asked.frames[last].views[1]])


def test_a_way_that_the_budget_refuses_is_named():
    _, story = story_of(
        parse("true", "ABC"),
        Settings(tuple("ABC"), marginalize=0.99, compress="none", vtree="right-linear", max_elements=2),
    )
    tossed = [at for at, moment in story.moments.items() if isinstance(moment.step, steps.Tossed)]
    texts = [" ".join(written(story.walkthrough.views[f"effect{at}"])) for at in tossed]
    assert any("Branching on A does not fit the budget." in text for text in texts)


def test_the_offline_walkthrough_has_the_effects():
    rows = {"variables": "A, B", "train": B_FOLLOWS_A, "test": B_FOLLOWS_A}
    page = psdd.steps(**rows, ordering="A", marginalize=1, compress="none").html
    assert "Marginalizing A saves 1 element" in page and "Held-out log-likelihood" in page
    assert "are compressed again" in psdd.steps(**rows, ordering="A", marginalize=1, compress="all").html


def test_two_circuits_are_compared_on_the_held_out_rows():
    def described(p):
        circuit = psdd.sample(
            variables="A, B", train=B_FOLLOWS_A, ordering="A", marginalize=p, compress="none"
        )
        return DescribedCircuit(circuit, (("p", f"{p}"),), ())

    view = side_by_side(described(0), described(1), Cases(B_FOLLOWS_A), None, chart=True)
    assert view.frames[0].text.startswith("Since the kept circuit, you changed p from 0 to 1.")
    assert f"{probability(0.5 * 46 / 52, 2)} " in written(view.views["chart"])
