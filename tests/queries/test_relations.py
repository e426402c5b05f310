"""Joint tables, dependences and reasons, against the distributions worked out one world at a time."""

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.logic.expression import conjunction, literal
from psdd_core.logic.truth import holds
from psdd_core.queries.dependence import dependence_graph, most_telling
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.joint import joint_table
from psdd_core.queries.reasons import reasons
from tests.circuit import brute


def under_random_evidence(seed):
    """A model of five variables, some possible evidence, and the worlds' probabilities under it."""
    model = brute.random_model(seed) if seed % 4 == 3 else brute.random_circuit(seed, 5, overlap=seed % 2)
    rng, kept = np.random.default_rng(seed), np.zeros(1)
    while not kept.any():
        given = brute.random_expr(rng, model.variables)
        kept = brute.distribution(model) * holds(given, model.variables, brute.worlds(5))
    return Posterior(model, given), (kept / kept.sum()).reshape((2,) * 5)


@pytest.mark.parametrize("seed", range(20))
def test_a_joint_table_sums_out_the_other_columns(seed):
    posterior, worlds = under_random_evidence(seed)
    expected = worlds.sum(axis=(1, 4)).transpose(2, 0, 1)
    table = joint_table(posterior, ["x4", "X1", "X3"])
    assert table.probabilities == pytest.approx(expected)
    top = table.cells()[0]
    assert expected[tuple(top.assignment.values())] == pytest.approx(expected.max())
    assert joint_table(posterior, ["X2"]).probabilities == pytest.approx(worlds.sum(axis=(0, 2, 3, 4)))


def test_a_joint_table_speaks_of_values_and_refuses_too_many_cells():
    circuit = psdd.sample("sky: fog, rain, sun; A, B, C: 1..30; sky = rain -> Wet")
    answers = psdd.query(circuit)
    for assignment, probability in joint_table(Posterior(circuit), ["Wet", "sky"]).cells():
        assert probability == pytest.approx(answers.probability(assignment))
    with pytest.raises(TooLargeError, match="cells"):
        joint_table(Posterior(circuit), ["A", "B", "C"])
    with pytest.raises(PsddError, match="The nearest is sky"):
        joint_table(Posterior(circuit), ["skye"])


@pytest.mark.parametrize("seed", range(20))
def test_mutual_information_follows_its_definition(seed):
    posterior, worlds = under_random_evidence(seed)
    found = {each.other: each.nats for each in most_telling(posterior, "X1")}
    for axis in range(1, 5):
        joint = worlds.sum(axis=tuple({1, 2, 3, 4} - {axis}))
        apart, possible = np.outer(joint.sum(1), joint.sum(0)), joint > 0
        expected = joint[possible] @ np.log(joint[possible] / apart[possible])
        assert found.get(f"X{axis + 1}", 0) == pytest.approx(expected, abs=1e-9)


def test_the_graph_of_a_chain_has_only_its_direct_links():
    rng = np.random.default_rng(0)
    chain = np.bitwise_xor.accumulate(rng.random((4000, 4)) < [0.5, 0.1, 0.1, 0.1], axis=1)
    rows = np.column_stack([chain, rng.random(4000) < 0.5]).astype(int)
    circuit = psdd.sample("true", train=rows, marginalize=0, compress="none")
    links = {(link.column, link.other) for link in dependence_graph(Posterior(circuit))}
    assert links == {("X1", "X2"), ("X2", "X3"), ("X3", "X4")}


@pytest.mark.parametrize("seed", range(10))
def test_each_reason_leaves_out_one_piece_of_evidence(seed):
    model = brute.random_model(4 * seed + 3)
    worlds = brute.distribution(model).reshape((2,) * 5).sum(axis=(3, 4))
    _, b, c = np.unravel_index(worlds.argmax(), worlds.shape)
    pieces = literal("X2", b), literal("X3", c)
    answer, *without = (
        t[1] / t.sum() for t in (worlds[:, b, c], worlds[:, :, c].sum(1), worlds[:, b].sum(1))
    )
    found = {each.evidence: each[1:] for each in reasons(model, literal("X1"), conjunction(pieces))}
    for piece, expected in zip(pieces, without, strict=True):
        assert found[piece] == pytest.approx((expected, answer - expected))
