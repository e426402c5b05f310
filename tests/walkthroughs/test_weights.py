"""What a weight is said to mean, against the enumerated distribution."""

import re

import numpy as np
import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core.circuit.fitting import estimate
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.rows import Cases
from psdd_core.walkthroughs.query.weights import as_conditional, weight_card
from tests.circuit.brute import distribution, random_circuit, worlds


def truth_table(bdds, formula, count):
    table = np.zeros(2**count, bool)
    for path in bdds.paths(formula):
        table |= (worlds(count)[:, list(path)] == list(path.values())).all(axis=1)
    return table


def circuits(seed):
    sampled = psdd.sample("(A | B) & (C -> D | E)", seed=seed, merge=0.5)
    yield estimate(sampled, np.random.default_rng(seed).random(len(sampled.log_parameters)), 0.1)
    yield random_circuit(seed, 5)
    yield random_circuit(seed, 5, overlap=True)


@pytest.mark.parametrize("seed", range(8))
def test_a_weight_is_its_conditional_probability_and_its_sub_is_independent_of_the_rest(seed):
    for circuit, may_overlap in zip(circuits(seed), (False, False, True), strict=True):
        joint = distribution(circuit)
        for edge in circuit.schedule.live.tolist():
            if (found := as_conditional(circuit, edge)) is None:
                assert may_overlap
                continue
            event, context = (truth_table(found.bdds, each, 5) for each in found[1:])
            assert joint[event & context].sum() == pytest.approx(
                np.exp(circuit.log_parameters[edge]) * joint[context].sum()
            )
            if (element := edge - 2 * len(circuit.kind)) >= 0:
                inside = np.isin(range(5), list(circuit.vtree.scope(circuit.vnode[circuit.sub[element]])))
                table = np.zeros((32, 32))
                codes = ((worlds(5) * side) @ 2 ** np.arange(5) for side in (inside, ~inside))
                table[tuple(codes)] = joint * (event & context)
                assert table * table.sum() == pytest.approx(np.outer(table.sum(1), table.sum(0)))


def test_the_enrolment_weights_are_read_in_words_with_their_rows():
    example = EXAMPLES["enrolment"]
    settings = {"ordering": "K, L", "marginalize": 0, "compress": "none", "pseudocount": 0}
    circuit = psdd.sample(example.formula, train=example.data(), **settings)
    cards = [weight_card(circuit, edge, Cases(example.data())) for edge in circuit.schedule.live.tolist()]
    blocks = {card.blocks[0]: card.blocks[1:] for card in cards}
    # Of the 100 students, 60 took neither L nor K, and 54 of those took A.
    rows, independence = blocks["This weight is Pr(¬L ∧ ¬K) = 0.6."]
    assert rows == "Of the 100 rows at this node, 60 went this way: 0.600."
    assert "No independence" in independence
    assert any("Of the 60 rows at this node, 54 " in rows for rows, _ in blocks.values())


def test_a_weight_speaks_of_values_and_names_what_it_assumes_independent():
    circuit = psdd.sample("sky: fog, rain, sun; sky = rain -> Wet; Coat | ~Coat", ordering="sky", seed=1)
    said = [block for edge in circuit.schedule.live.tolist() for block in weight_card(circuit, edge).blocks]
    assert not any("sky_" in block for block in said)
    assert any("no other variable tells anything about Coat" in block for block in said)


def test_the_printed_probability_is_what_a_query_gives():
    rng = np.random.default_rng(0)
    sky = rng.choice(["fog", "rain", "snow", "sun"], 400)
    frame = pd.DataFrame({"sky": sky, "cold": (sky == "snow") | (rng.random(400) < 0.2)})
    frame["coat"] = np.where(frame.cold & (rng.random(400) < 0.8), "long", rng.choice(["none", "short"], 400))
    learned = [psdd.learn("guided", frame), psdd.learn("strudel", frame, seconds=0.5)]
    for circuit in *learned, psdd.sample("true", train=frame, seed=1):
        siblings = np.bincount(circuit.schedule.parent[circuit.schedule.live])
        edges = [
            edge for edge in circuit.schedule.live.tolist() if siblings[circuit.schedule.parent[edge]] > 1
        ]
        for edge in edges[:30]:
            asked = re.fullmatch(r"This weight is Pr\((.*)\) = .*", weight_card(circuit, edge).blocks[0])[1]
            event, _, given = asked.partition(" | ")
            answer = psdd.query(circuit, given or "true").probability(event)
            assert answer == pytest.approx(np.exp(circuit.log_parameters[edge]))
