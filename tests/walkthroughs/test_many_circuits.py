from dataclasses import replace
from itertools import combinations, product
from xml.etree import ElementTree

import numpy as np
import pytest

from psdd_core.drawing.pictures import figure_svg
from psdd_core.drawing.thumbnail import thumbnail
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.examples.covers import cover
from psdd_core.learners.sampled import Sampler
from psdd_core.logic.syntax.parser import parse
from psdd_core.rows import Cases
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.many_circuits import next_seed, other_circuits, portraits, smallest_seed
from psdd_core.walkthroughs.side_by_side import divergences

RAIN = EXAMPLES["rain"]
TRAIN, HELD_OUT = Cases(RAIN.data()).split()
WORLDS = np.array(list(product((0, 1), repeat=4)), np.int8)


@pytest.fixture(scope="module")
def circuits():
    return list(other_circuits(Sampler(RAIN.settings), RAIN.formula, TRAIN, 6).values())


def test_the_opening_example_gives_six_distributions_that_fit_the_data_unequally(circuits):
    for one, other in combinations(circuits, 2):
        assert not np.allclose(one.log_likelihoods(WORLDS), other.log_likelihoods(WORLDS))
    scores = [each.log_likelihood for each in portraits(circuits, RAIN.variables, TRAIN, HELD_OUT, None)]
    assert scores == pytest.approx([each.log_likelihoods(HELD_OUT.rows).mean() for each in circuits])
    assert len(scores) == 6 and max(scores) - min(scores) > 0.5


def test_sample_again_skips_seeds_that_give_the_same_circuit():
    formula, rows = parse("A | B"), Cases(np.array([[1, 0], [1, 1], [0, 1], [0, 1]], np.int8))
    settings = Settings(ordering=("A", "B"))
    assert next_seed(Sampler(settings), formula, rows) is None
    formula = parse("true", "AB")
    sizes = [sample(formula, replace(settings, seed=seed)).circuit.size for seed in range(30)]
    for seed in range(10):
        expected = next(later for later in range(seed, 30) if sizes[later] != sizes[seed])
        assert next_seed(Sampler(replace(settings, seed=seed)), formula, rows) == expected


def test_the_smallest_circuit_is_no_larger_than_any_sample():
    formula = EXAMPLES["phi1"].formula
    seed = smallest_seed(Sampler(Settings()), formula)
    smallest = sample(formula, Settings(seed=seed, smallest=True)).circuit.size
    assert all(smallest <= sample(formula, Settings(seed=other)).circuit.size for other in range(20))


def test_the_divergence_is_the_sum_over_the_worlds(circuits):
    p, q = (np.exp(each.log_likelihoods(WORLDS)) for each in circuits[:2])
    expected = sum(a * np.log(a / b) for a, b in zip(p, q, strict=True) if a)
    assert f"KL(kept ‖ now) = {expected:.3f}" in divergences(*circuits[:2])


def test_a_divergence_says_when_it_is_estimated_or_impossible(circuits):
    wide = [sample(EXAMPLES["phi3"].formula, Settings(seed=seed, smallest=True)).circuit for seed in (0, 1)]
    assert "estimated" in divergences(*wide)
    assert "same variables" in divergences(circuits[0], wide[0])


def test_a_thumbnail_has_two_boxes_for_each_element_and_names_the_leaves(circuits):
    drawn = ElementTree.fromstring(figure_svg(thumbnail(circuits[0], 420, 90)))
    assert len(drawn.findall(".//rect")) == 2 * circuits[0].size
    assert {label.strip("¬?") for label in drawn.itertext()} == set("RHWC")


@pytest.mark.parametrize("name", ["rain", "worked", "titanic", "australia", "phi1"])
def test_an_example_has_a_cover(name):
    assert len(list(ElementTree.fromstring(figure_svg(cover(name))).iter())) > 20
