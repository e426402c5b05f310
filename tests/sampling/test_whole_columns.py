"""A variable with several values is sampled as one variable, and forgetting can be turned off."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from psdd_core.logic.syntax.parser import parse, parse_ordering
from psdd_core.sampling import overrides, steps
from psdd_core.sampling.sampler import compile_circuit, sample
from psdd_core.sampling.settings import Settings
from psdd_core.vtrees.typed import SHAPES
from psdd_core.walkthroughs.sampler.story import sampler_story
from psdd_core.walkthroughs.walkthrough import Event
from tests.sampling.oracle import random_formula, support_of_psdd, truth, worlds
from tests.sampling.test_sampler import SLIDES, bracket, random_settings, root_steps

WEATHER = parse("sky: rain, sun, snow; size: s, m, l, xl; sky = rain -> Wet")


def random_problem(rng):
    """A formula over three columns and two binary variables, its truth table, and settings."""
    atoms = [
        *(f"{name} {sign} {value}" for name in "abc" for sign in ("=", "!=") for value in "xyz"),
        "P",
        "~Q",
    ]
    while True:
        clauses = [" | ".join(rng.sample(atoms, rng.randint(1, 3))) for _ in range(rng.randint(0, 4))]
        formula = parse("\n".join(["a: x, y, z; b: x, y, z; c: w, x, y, z; P | ~P | Q", *clauses]))
        if (table := truth(formula.expr, formula.variables, worlds(len(formula.variables)))).any():
            break
    names = rng.sample("abcPQ", 5)
    settings = replace(random_settings(rng, formula.variables), forget=rng.random() < 0.7)
    if rng.random() < 0.7:  # Otherwise the ordering or the vtree may pull a column apart.
        ordering = parse_ordering(names[: rng.randint(0, 5)], formula)
        vtree = rng.choice(SHAPES) if ordering else rng.choice(["random", bracket(rng, names)])
        settings = replace(settings, ordering=ordering, vtree=vtree)
    return formula, table, settings


def ordered(names, **options):
    return sample(WEATHER, Settings(parse_ordering(names, WEATHER), compress="none", **options))


def test_every_sample_has_exactly_the_models_within_any_budget(backend):
    rng = Random(1)
    for _ in range(50):
        formula, table, settings = random_problem(rng)
        budget = compile_circuit(formula, settings=settings).size + rng.choice([0, 5, 30, 2_000])
        run = sample(formula, replace(settings, max_elements=budget))
        assert run.circuit.size <= budget
        assert np.array_equal(support_of_psdd(run.circuit), table)
        for _, node in run.walk():
            replayed = run.steps(node)[-1].elements if node.children else ()
            assert [f for element in replayed for f in element[1:]] == [c.formula for c in node.children]


def test_no_sample_on_the_same_vtree_is_smaller_than_the_smallest_circuit():
    rng = Random(5)
    for _ in range(20):
        formula, table, settings = random_problem(rng)
        circuit = sample(formula, replace(settings, smallest=True)).circuit
        assert np.array_equal(support_of_psdd(circuit), table)
        assert circuit.size == compile_circuit(formula, settings=settings).size
        assert circuit.size <= sample(formula, settings).circuit.size


def test_relaxing_loses_no_model():
    rng = Random(2)
    for _ in range(40):
        formula, table, settings = random_problem(rng)
        assert support_of_psdd(sample(formula, replace(settings, relax=rng.randint(1, 5))).circuit)[
            table
        ].all()


def test_choices_by_hand_keep_the_models_and_every_step_can_be_told():
    rng = Random(3)
    for _ in range(5):
        formula, table, settings = random_problem(rng)
        for _ in range(2):
            story = sampler_story(sample(formula, settings))
            for at, moment in rng.sample(sorted(story.moments.items()), len(story.moments)):
                size = len(getattr(moment.step, "ordering", "12"))
                if override := story.override(Event("override", at, tuple(range(size))[::-1])):
                    settings = replace(settings, overrides=(*settings.overrides, override))
                    break
        assert np.array_equal(support_of_psdd(sample(formula, settings).circuit), table)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("count", [3, 30])
def test_each_column_is_a_subtree_of_the_vtree(shape, count):
    lines = [f"c{i}: x, y, z, w" for i in range(count)] + [f"c{i} != c{i + 1}" for i in range(count - 1)]
    formula = parse("\n".join(lines))
    for seed, ordering in enumerate(["", "", "c1", "c2, c0"]):
        vtree = sample(formula, Settings(parse_ordering(ordering, formula), seed=seed, vtree=shape)).vtree
        scopes = {frozenset(vtree.variables[x] for x in vtree.scope(v)) for v in vtree.inner}
        assert all(frozenset(column.variables) in scopes for column in formula.columns)


def test_columns_with_a_hundred_values_are_sampled():
    run = sample(parse("a: 1..100; b: 1..100; c: 1..100; d: 1..100; e: 1..100; a < b"))
    assert run.models == 100 * 99 // 2 * 100**3 and run.circuit.size <= run.budget


def test_a_column_is_branched_on_or_forgotten_in_one_step():
    run = ordered("sky, size")
    [branching] = root_steps(run, steps.ExpandedColumn)
    rain = run.bdds.compile(parse("sky_rain & ~sky_sun & ~sky_snow").expr)
    assert len(branching.results) == 3 and branching.results[0].prime == rain
    assert len(root_steps(run, steps.Forgot)) == len(run.root.elements) == 3
    assert not root_steps(run, steps.Expanded)


def test_one_coin_marginalizes_a_column_that_the_formula_leaves_free():
    run = ordered("size", marginalize=1)
    [coin] = root_steps(run, steps.Tossed)
    flipped = ordered("size", marginalize=1, overrides=(overrides.flip((), coin),))
    assert (len(run.root.elements), len(flipped.root.elements)) == (1, 4)


def test_without_forgetting_the_slides_example_has_all_eight_primes():
    run = sample(parse(SLIDES), Settings(("B", "C", "A"), compress="none", forget=False))
    assert (len(run.root.elements), len(root_steps(run, steps.Dropped))) == (5, 3)
    assert not root_steps(run, steps.Forgot)
    assert len(ordered("sky, size", forget=False).root.elements) == 3 * 4


def test_without_forgetting_the_models_and_the_budget_are_kept():
    rng = Random(4)
    for _ in range(40):
        formula, table = random_formula(rng)
        run = sample(formula, replace(random_settings(rng, formula.variables), forget=False))
        assert np.array_equal(support_of_psdd(run.circuit), table)
    wide = sample(
        parse("X1 & exactly(2, X2..X60)"), Settings(tuple(f"X{i}" for i in range(1, 41)), forget=False)
    )
    assert wide.circuit.size <= wide.budget and wide.models == 59 * 58 // 2
