"""Queries over columns' values, against sums over the rows that the model was counted from."""

import itertools
import operator
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core.circuit.mixture import Mixture

VALUES = {"sky": ["fog", "rain", "sun"], "a": [1, 2, 3, 4], "b": [1, 2, 3, 4], "Wet": [0, 1]}
FORMULA = "sky: fog, rain, sun; a, b: 1..4; sky = rain -> Wet; a != b"
SIGNS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne, ">": operator.gt}
WORLDS = [dict(zip(VALUES, values, strict=True)) for values in itertools.product(*VALUES.values())]
LAWFUL = [w for w in WORLDS if w["a"] != w["b"] and (w["sky"] != "rain" or w["Wet"])]


def random_event(rng, depth=2):
    """Its text, and its truth in a world."""
    sign, value, kind = rng.choice(list(SIGNS)), rng.integers(1, 5), rng.integers(4 + 3 * bool(depth))
    if kind > 3:
        (left, f), (right, g) = random_event(rng, depth - 1), random_event(rng, depth - 1)
        word, join = ("|", operator.or_) if kind == 4 else ("&", operator.and_)
        return f"({left}) {word} ({right})", lambda w: join(f(w), g(w))
    skies = set(rng.choice(VALUES["sky"], 2))
    return [
        (f"a {sign} b", lambda w: SIGNS[sign](w["a"], w["b"])),
        (f"b {sign} {value}", lambda w: SIGNS[sign](w["b"], value)),
        (f"sky in {{{', '.join(sorted(skies))}}}", lambda w: w["sky"] in skies),
        (f"Wet = {value % 2}", lambda w: w["Wet"] == value % 2),
    ][kind]


def counted_model(seed):
    """A circuit that reproduces its rows' frequencies, and each lawful world's."""
    drawn = np.random.default_rng(seed).integers(len(LAWFUL), size=90)
    rows = pd.DataFrame([LAWFUL[at] for at in drawn])
    circuit = psdd.sample(
        FORMULA, train=rows, pseudocount=0, marginalize=0, compress="none", vtree="right-linear", seed=seed
    )
    return circuit, np.bincount(drawn, minlength=len(LAWFUL)) / len(drawn)


@pytest.mark.parametrize("seed", range(6))
def test_queries_over_values_agree_with_brute_force(seed):
    rng, (model, prior) = np.random.default_rng(seed), counted_model(seed)
    if seed % 2:
        other, frequencies = counted_model(seed + 100)
        model, prior = Mixture((model, other), np.array([0.5, 0.5])), (prior + frequencies) / 2
    for _ in range(8):
        (given, known), (event, holds) = random_event(rng), random_event(rng)
        joint = prior * [known(world) for world in LAWFUL]
        if not joint.any():
            with pytest.raises(psdd.PsddError, match="impossible"):
                psdd.query(model, given).distributions()
            continue
        answers, joint = psdd.query(model, given), joint / joint.sum()
        assert answers.probability(event) == pytest.approx(joint @ [holds(world) for world in LAWFUL])
        for name, values in VALUES.items():
            chances = {value: joint @ [world[name] == value for world in LAWFUL] for value in values}
            assert answers.distributions()[name] == pytest.approx(chances)
            allowed = {world[name] for world in LAWFUL if known(world)}
            assert set(answers.impossible_values().get(name, ())) == set(values) - allowed
        top = answers.top_worlds(5)
        assert [world.probability for world in top] == pytest.approx(np.sort(joint[joint > 0])[::-1][:5])
        for assignment, probability, exact in top:
            assert exact and joint[LAWFUL.index(assignment)] == pytest.approx(probability)
            assert answers.probability(assignment) == pytest.approx(probability)
        assert all(map(known, answers.draw_table(20).frame().to_dict("records")))


def test_six_preferences_between_rankings_of_ten():
    items = list("ABCDEFGHIJ")
    rankings = psdd.sample(f"{', '.join(items)}: 1..10; different({', '.join(items)})")
    answers = psdd.query(rankings, "A < F & B < G & C < H & D < I & E < J & A < J")
    # Each pair halves the rankings, except that A < F, E < J and A < J allow 5 of their 24 orders.
    assert answers.model_count() == 3_628_800 * 5 // 24 // 8
    assert answers.impossible_values()["J"] == [1, 2]
    assert answers.probability("J < A") == 0


def test_the_command_line_answers_in_the_columns_words(tmp_path, cli):
    model, prior = counted_model(0)
    psdd.save(model, "m")
    worlds = cli.run("query", "m.psdd", "--top", 1000)["worlds"]
    assert [world["probability"] for world in worlds] == pytest.approx(np.sort(prior[prior > 0])[::-1])
    assert prior[LAWFUL.index(worlds[0]["assignment"])] == prior.max()
    answer = cli.run("query", "m.psdd", "--given", "~Wet & a = 2")
    assert answer["impossible"] == {"sky": ["rain"], "a": [1, 3, 4], "b": [2], "Wet": [1]}
    assert answer["distributions"]["sky"]["fog"] == answer["marginals"]["sky_fog"] > 0

    cli.run("query", "m.psdd", "--draw-rows", 50, "--given", "sky = rain", "--out", "results/")
    assert Counter(pd.read_csv("results/drawn.csv")["sky"]) == {"rain": 50}
    (tmp_path / "gaps.csv").write_text("id,Wet,sky,a,b\nx7,,rain,1,2\nx8,0,rain,1,\n")
    answer = cli.run("query", "m.psdd", "--fill", "gaps.csv", "--out", "results/")
    assert (answer["filled_cells"], answer["impossible_rows"]) == (1, 1)
    assert (tmp_path / "results/filled.csv").read_text() == "id,Wet,sky,a,b\nx7,1,rain,1,2\nx8,0,rain,1,\n"
