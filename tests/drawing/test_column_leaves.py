"""A circuit redrawn with one leaf for each column, against the probabilities of all its worlds."""

from itertools import product

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.circuit.fitting import estimate
from psdd_core.drawing.column_leaves import with_column_leaves
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.following import Followed
from psdd_core.walkthroughs.sampler.finished import finished_view
from psdd_core.walkthroughs.sampler.story import sampler_story

FORMULA = parse(
    "sky: fog, rain, sun; tank: full, low, dry, gone; sky = rain -> Wet; tank = dry -> sky != fog"
)
IN_ORDER = tuple(sorted(FORMULA.variables, key=lambda name: name.split("_")[0].lower()))
GATHERED = {
    "subtrees": {},
    "chains": {"ordering": IN_ORDER, "vtree": "right-linear", "whole_columns": False},
}


def weighted(seed, **settings):
    circuit = sample(FORMULA, Settings(seed=seed, **settings)).circuit
    return estimate(circuit, np.random.default_rng(seed).exponential(size=len(circuit.log_parameters)), 0.1)


def probability(drawn, node, true):
    """Of the world in which just these variables are true, by the definition of a PSDD."""
    circuit = drawn.circuit
    if node in drawn.leaves:
        column, probabilities = drawn.leaves[node]
        return probabilities @ [name in true for name in column.variables]
    if not circuit.elements(node):
        return np.exp(circuit.leaf_log_weight[node, int(circuit.variables[circuit.vnode[node]] in true)])
    return sum(
        np.exp(circuit.log_weight[e])
        * probability(drawn, circuit.prime[e], true)
        * probability(drawn, circuit.sub[e], true)
        for e in circuit.elements(node)
    )


@pytest.mark.parametrize("how", GATHERED)
@pytest.mark.parametrize("seed", range(6))
def test_the_drawn_circuit_and_each_worlds_path_give_the_same_probabilities(how, seed):
    circuit = weighted(seed, **GATHERED[how])
    drawn = with_column_leaves(circuit)
    assert sorted(drawn.circuit.variables) == ["Wet", "sky", "tank"]
    for true in product(
        *(column.variables for column in FORMULA.columns if column.variables[1:]), ["Wet", ""]
    ):
        world = np.array([name in true for name in circuit.variables], np.int8)
        expected = np.exp(circuit.log_likelihoods(world[None])[0])
        assert probability(drawn, drawn.circuit.root, true) == pytest.approx(expected)
        path = drawn.path(world)
        assert (np.exp(sum(turn.log_factor for turn in path)) if path else 0) == pytest.approx(expected)


def test_a_scattered_column_stays_as_it_is():
    scattered = (*IN_ORDER[1:], IN_ORDER[0])
    drawn = with_column_leaves(weighted(0, ordering=scattered, vtree="right-linear", whole_columns=False))
    assert {"tank", "sky_fog", "sky_rain", "sky_sun"} < set(drawn.circuit.variables)


def test_a_formula_with_one_column_is_one_leaf():
    run = sample(parse("sky: fog, rain, sun; sky != fog"))
    assert ">sky ≠ fog<" in sampler_story(run).walkthrough.views["circuit"].svg
    assert ">rain: 0.5<" in finished_view(run, run.circuit).views["circuit"].svg


def test_a_learned_circuits_steps_branch_on_a_column_at_once():
    rows = psdd.Query(weighted(1)).draw_rows(300)
    walkthrough = psdd.steps(FORMULA, train=rows, guided=True).walkthrough
    texts = " ".join(frame.text for frame in walkthrough.frames)
    assert "Branch on the 3 values of sky" in texts or "Branch on the 4 values of tank" in texts
    assert "Branch on sky =" not in texts and "Branch on tank =" not in texts
    assert (
        "sky" in walkthrough.views["vtree"].description and "values of" not in walkthrough.views["vtree"].svg
    )


def test_a_followed_path_is_not_folded_away():
    run = sample(parse("exactly(5, X1..X16)"))
    world = Followed("This world", (1,) * 5 + (0,) * 11)
    drawing = finished_view(run, run.circuit, followed=world).views["circuit"].svg
    assert "⊞" not in drawing
    assert all(f">{'X' if x <= 5 else '¬X'}{x}<" in drawing for x in range(1, 17))
