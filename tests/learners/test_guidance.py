import re
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from psdd_core.circuit.fitting import edge_counts
from psdd_core.errors import TooLargeError
from psdd_core.learners.guided.clustering import cluster
from psdd_core.learners.guided.learner import sample_guided
from psdd_core.learners.guided.regression import nested_regressions
from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import TRUE
from psdd_core.logic.formula import Formula
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling import steps
from psdd_core.sampling.overrides import flip
from psdd_core.sampling.settings import Settings
from tests.sampling.oracle import random_formula, skewed_rows, support_of_psdd
from tests.sampling.test_overrides import random_override
from tests.sampling.test_sampler import random_settings, root_steps

ANY = parse("true", tuple("ABCD"))


def d_copies_a(count=400):
    """B and C are fair coins that matter to nothing, exactly so."""
    return np.array([[i & 1, i >> 1 & 1, i >> 2 & 1, i & 1] for i in range(count)], np.int8)


def test_guided_runs_are_exact_under_any_settings_and_overrides(backend):
    rng = Random(3)
    for _ in range(60):
        formula, table = random_formula(rng, most=7)
        rows, settings = (
            skewed_rows(rng, table, rng.choice([1, 20, 300])),
            random_settings(rng, formula.variables),
        )
        run = sample_guided(formula, settings, rows)
        assert (support_of_psdd(run.circuit) == table).all()
        for _ in range(2 if run.circuit.size else 0):
            settings = replace(settings, overrides=(*settings.overrides, random_override(rng, run)))
            run = sample_guided(formula, settings, rows)
            assert (support_of_psdd(run.circuit) == table).all()


def test_the_budget_is_a_ceiling():
    rng, fitted = Random(4), 0
    for _ in range(80):
        formula, table = random_formula(rng)
        settings = replace(random_settings(rng, formula.variables), max_elements=rng.randint(5, 40))
        try:
            run = sample_guided(formula, settings, skewed_rows(rng, table, 2000))
        except TooLargeError:
            continue
        fitted += 1
        assert run.circuit.size <= settings.max_elements
        assert (support_of_psdd(run.circuit) == table).all()
    assert fitted > 40


def test_the_evidence_counts_the_rows_that_the_engine_sends_through_each_node():
    rng, checked = Random(5), 0
    for _ in range(40):
        formula, table = random_formula(rng)
        rows = skewed_rows(rng, table, 500)
        run = sample_guided(formula, Settings(vtree=rng.choice(["random", "balanced"])), rows)
        flows = run.circuit.split(edge_counts(run.circuit, rows))[0]
        for _, node in run.walk():
            first = [s.evidence for s in run.steps(node) if isinstance(s, steps.Tossed) and not s.branch.name]
            for count in re.findall(r"(\d+) rows", " ".join([run.evidence(node), *first])):
                assert int(count) == flows[run.circuit.elements(run.number(node))].sum()
                checked += 1
    assert checked > 100


def test_it_branches_on_what_matters_to_the_data_and_marginalizes_the_rest():
    run = sample_guided(ANY, Settings(ordering=("B", "A", "C")), d_copies_a())
    assert [branch.name for branch in root_steps(run, steps.Partitioned)[0].elements] == ["-1-", "-0-"]
    coins = root_steps(run, steps.Tossed)
    assert {coin.by for coin in coins} == {"data"}
    assert "200 of the 400 rows" in coins[1].evidence
    assert "predict D" in coins[1].evidence


def test_the_evidence_speaks_of_values():
    columns = Column.of("sex", ["female", "male"]), Column.of("fate", ["died", "lived"])
    formula = Formula(TRUE, ("sex_male", "fate_lived"), columns)
    [coin] = root_steps(sample_guided(formula, Settings(("sex_male",)), d_copies_a()[:, ::3]), steps.Tossed)
    assert coin.evidence.startswith("sex = male holds in 200 of the 400 rows")
    assert "predict fate = lived" in coin.evidence


def test_it_compresses_elements_whose_rows_look_alike():
    run = sample_guided(ANY, Settings(ordering=("A", "B", "C"), marginalize=0), d_copies_a())
    [step] = root_steps(run, steps.Compressed)
    assert (step.by, len(step.chosen)) == ("data", 4)
    assert len({step.group[i].name[0] for i in step.chosen}) == 1


def test_rows_cannot_differ_in_what_the_formula_fixes():
    formula = parse("(A | B) <-> C", tuple("ABC"))
    rows = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 1]] * 500, np.int8)
    [step] = root_steps(sample_guided(formula, Settings(ordering=("A", "B")), rows), steps.Compressed)
    assert len(step.chosen) == len(step.group)


def test_equal_subs_share_a_node_only_if_their_rows_look_alike():
    run = sample_guided(ANY, Settings(tuple("ABCD"), marginalize=0), d_copies_a())
    subs = [node.children[1::2] for node in run.root.children[1::2]]
    assert subs[0][0] == subs[0][1] != subs[1][0] == subs[1][1]
    assert run.evidence(subs[0][0]).startswith("2 elements share")


def test_an_open_vtree_puts_dependent_variables_side_by_side_and_stays_random():
    runs = [sample_guided(ANY, Settings(seed=seed), d_copies_a()) for seed in range(8)]
    orders = {run.vtree.scope(run.vtree.root) for run in runs}
    assert len(orders) > 1
    assert all(abs(order.index(0) - order.index(3)) == 1 for order in orders)


def test_below_an_override_the_rows_that_get_there_decide():
    settings = Settings(tuple("BACD"))
    before = sample_guided(ANY, settings, d_copies_a())
    flipped = replace(settings, overrides=(flip((), root_steps(before, steps.Tossed)[0]),), compress="none")
    run = sample_guided(ANY, flipped, d_copies_a())
    assert len(run.root.children) == 4
    assert "400 rows" in run.evidence(run.root.children[1])


def test_nested_regressions_are_least_squares():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200_000, 3)) @ rng.normal(size=(3, 3))
    rows -= rows.mean(axis=0)
    slopes, [squares], *_ = np.linalg.lstsq(rows[:, :2], rows[:, 2])
    found, variances = nested_regressions(rows.T @ rows, len(rows))
    assert found[2, :2] == pytest.approx(slopes, rel=0.01)
    assert variances[2] == pytest.approx(squares / len(rows), rel=0.01)


@pytest.mark.parametrize(("price", "groups"), [(2.9, 2), (3.1, 1)])
def test_two_points_merge_if_wards_cost_is_below_the_price(price, groups):
    """Weights 2 and 6 at distance 2 cost 2 × 6 / 8 × 2² / 2 = 3."""
    labels = cluster(np.array([[0.0], [2.0]]), np.array([2.0, 6.0]), np.zeros(2, int), 2, price)
    assert len(set(labels)) == groups


def test_clustering_recovers_separate_clouds():
    rng = np.random.default_rng(1)
    cloud = rng.integers(5, size=60)
    points = 20 * np.eye(5)[cloud] + rng.normal(size=(60, 5))
    labels = cluster(points, rng.uniform(1, 3, 60), np.zeros(60, int), 5, price=0)
    assert ((labels[:, None] == labels) == (cloud[:, None] == cloud)).all()


@pytest.mark.parametrize("most", [1, 3, 17])
def test_clusters_fit_their_room_but_never_mix_kinds(most):
    kinds = np.arange(60) % 3
    labels = cluster(np.random.default_rng(2).normal(size=(60, 2)), np.ones(60), kinds, most, price=0)
    assert len(set(labels)) == len(set(zip(labels, kinds, strict=True))) == max(most, 3)
