import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.circuit.engine import bits, schedule
from psdd_core.circuit.fitting import edge_counts, estimate, fit, flows, set_weight
from psdd_core.circuit.scoring import score
from psdd_core.errors import PsddError
from tests.circuit.brute import (
    distribution,
    element_value,
    matches,
    node_values,
    random_circuit,
    random_rows,
    worlds,
)


def edge_flows(circuit, world):
    """The probability that `world` takes each edge."""
    values, leaves = node_values(circuit, world), len(circuit.kind)
    reaching, taken = np.zeros(len(values)), np.zeros(2 * leaves + circuit.size)
    reaching[-1] = values[-1] > 0
    for node in range(circuit.root, leaves - 1, -1):
        for e in circuit.elements(node) if reaching[node] else ():
            taken[2 * leaves + e] = reaching[node] * element_value(circuit, values, e) / values[node]
            reaching[[circuit.prime[e], circuit.sub[e]]] += taken[2 * leaves + e]
    taken[2 * np.arange(leaves) + world[circuit.vnode[:leaves]]] = reaching[:leaves]
    return taken


@pytest.mark.parametrize("seed", range(40))
def test_counts_agree_with_brute_force(seed):
    circuit = random_circuit(seed, overlap=seed % 3 == 0)
    table = worlds(len(circuit.variables))
    rows = random_rows(seed, 150, len(circuit.variables), missing=0.2 * (seed % 2))
    weights = np.random.default_rng(seed).random(150)
    joint = matches(rows, table) * distribution(circuit)
    per_row = (
        joint / np.maximum(joint.sum(1, keepdims=True), 1e-300) @ [edge_flows(circuit, w) for w in table]
    )
    assert edge_counts(circuit, rows) == pytest.approx(per_row.sum(0))
    assert edge_counts(circuit, rows, weights) == pytest.approx(weights @ per_row)


@pytest.mark.parametrize("seed", range(10))
def test_flows_and_smoothing(seed):
    circuit, rows = random_circuit(seed, 5), random_rows(seed, 100, 5)
    elements, leaves = circuit.split(np.array([edge_flows(circuit, row) for row in rows]).T.round())
    found = flows(circuit, rows)
    assert (bits.unpack(found.elements, 100) == elements).all()
    assert (bits.unpack(found.leaves, 100) == leaves).all()
    fitted = fit(circuit, rows, pseudocount=0.5)
    for node in range(len(circuit.kind), circuit.root + 1):
        counts = elements[circuit.elements(node)].sum(1) + 0.5
        assert np.exp(fitted.log_weight[circuit.elements(node)]) == pytest.approx(counts / counts.sum())
    assert distribution(fit(circuit, rows[:2], pseudocount=0)).sum() == pytest.approx(1)


@pytest.mark.parametrize("seed", range(12))
def test_em_climbs_to_a_fixed_point(seed):
    circuit, rows = random_circuit(seed, 4, overlap=seed % 2 == 0), random_rows(seed, 200, 4, missing=0.3)
    fitted = fit(circuit, rows, pseudocount=0)
    again = estimate(fitted, edge_counts(fitted, rows), 0)
    start, end, further = (score(c, rows) for c in (circuit, fitted, again))
    assert start.impossible_rows == end.impossible_rows
    assert start.log_likelihood <= end.log_likelihood + 1e-9
    assert -1e-9 <= further.log_likelihood - end.log_likelihood < 0.05


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("pseudocount", [0, 1])
@pytest.mark.parametrize("missing", [0.03, 0.3])
def test_em_in_batches_gets_as_far_as_plain_em(seed, pseudocount, missing, monkeypatch):
    circuit, rows = random_circuit(seed, 6), random_rows(seed, 1500, 6, missing=missing)
    rows = rows[np.lexsort(rows.T)]  # no stretch of them is a fair sample
    plain = circuit
    for _ in range(30):
        plain = estimate(plain, edge_counts(plain, rows), pseudocount)
    monkeypatch.setattr(schedule, "BLOCK_CELLS", 256)
    ours, theirs = score(fit(circuit, rows, pseudocount), rows), score(plain, rows)
    assert ours.impossible_rows == theirs.impossible_rows
    assert ours.mean_log_likelihood == pytest.approx(theirs.mean_log_likelihood, abs=1e-3)


def test_em_is_not_cut_short_where_gaps_depend_on_another_column():
    rng = np.random.default_rng(0)
    rows, gaps = rng.integers(2, size=(6000, 40), dtype=np.int8), rng.random((6000, 40)) < 0.03
    rows[:, 0] = group = rng.random(6000) < 0.2
    rows[:, 1] = rng.random(6000) < np.where(group, 0.9, 0.15)
    gaps[:, 0], gaps[:, 1] = False, group & (rng.random(6000) < 0.5)
    circuit = psdd.sample("true", variables=40, ordering="X1, X2", marginalize=0, compress="none")
    fitted = psdd.query(fit(circuit, np.where(gaps, np.int8(-1), rows)), "X1")
    assert fitted.probability("X2") == pytest.approx(rows[group & ~gaps[:, 1], 1].mean(), abs=0.02)


def test_fitting_forgets_zero_weights():
    circuit, rows = random_circuit(3, 5), random_rows(0, 50, 5)
    assert distribution(fit(fit(circuit, rows[:1], 0), rows)) == pytest.approx(
        distribution(fit(circuit, rows))
    )


def test_a_weight_set_by_hand_leaves_its_siblings_in_proportion():
    circuit = random_circuit(5, 6, overlap=True)
    first, *others = 2 * len(circuit.kind) + np.array(circuit.elements(np.diff(circuit.first).argmax()))
    before, after = (np.exp(c.log_parameters) for c in (circuit, set_weight(circuit, first, 0.25)))
    assert after[first] == pytest.approx(0.25)
    assert after[others] == pytest.approx(0.75 * before[others] / before[others].sum())
    assert distribution(set_weight(set_weight(circuit, first, 1), first, 0)).sum() == pytest.approx(1)
    for edge, weight in (first, 1.5), (-1, 0.5), (10**6, 0.5):
        with pytest.raises(PsddError, match="between 0 and 1"):
            set_weight(circuit, edge, weight)


@pytest.mark.parametrize("options", [{"pseudocount": -1}, {"pseudocount": np.nan}, {"weights": -np.ones(4)}])
def test_bad_options_are_refused(options):
    with pytest.raises(PsddError, match="0 or more"):
        fit(random_circuit(0, 2), worlds(2), **options)


def test_em_ends_when_time_is_out():
    circuit, rows = random_circuit(3, 5), random_rows(3, 60, 5, missing=0.4)
    assert fit(circuit, rows, out_of_time=lambda: True) is circuit
    possible = rows[circuit.log_likelihoods(rows) > -np.inf]
    hurried = fit(circuit, rows, out_of_time=iter([False, True]).__next__)
    scores = [model.log_likelihoods(possible).sum() for model in (circuit, hurried, fit(circuit, rows))]
    assert scores[0] < scores[1] < scores[2]


def test_em_is_not_cut_short_where_gaps_depend_on_columns_together():
    rng = np.random.default_rng(0)
    rows, gaps = rng.integers(2, size=(20_000, 30), dtype=np.int8), rng.random((20_000, 30)) < 0.02
    group = (rows[:, 0] == 1) & (rows[:, 1] == 0) & (rows[:, 2] == 1) & (rows[:, 3] == 1)
    rows[:, 4] = rng.random(20_000) < np.where(group, 0.9, 0.1)
    gaps[:, :4], gaps[:, 4] = False, group & (rng.random(20_000) < 0.5)
    settings = {"marginalize": 0, "compress": "none", "vtree": "right-linear"}
    first = psdd.sample("true", variables=30, ordering="X1..X30", **settings)
    fitted = psdd.query(fit(first, np.where(gaps, np.int8(-1), rows)), "X1 & ~X2 & X3 & X4")
    assert fitted.probability("X5") == pytest.approx(rows[group & ~gaps[:, 4], 4].mean(), abs=0.02)
