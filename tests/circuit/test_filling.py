import numpy as np
import pytest

from psdd_core.circuit.fitting import estimate
from psdd_core.circuit.mixture import Mixture
from psdd_core.logic.columns.column import Column
from psdd_core.queries import filling, likeliest
from psdd_core.queries.filling import fill_missing
from tests.circuit.brute import chain, distribution, index, matches, random_model, random_rows, worlds


@pytest.mark.parametrize("seed", range(32))
@pytest.mark.parametrize("way", ["completions", "every world", "proposals"])
def test_filling_gives_the_best_completion_or_says_that_it_may_not(seed, way, monkeypatch):
    monkeypatch.setattr(filling, "COMPLETIONS_TRIED", 256 if way == "completions" else 1)
    monkeypatch.setattr(likeliest, "WORLDS_TRIED", 256 if way == "every world" else 0)
    model = random_model(seed)
    rows, joint = random_rows(seed, 50, len(model.variables), missing=0.5), distribution(model)
    best = (matches(rows, worlds(len(model.variables))) * joint).max(1)
    filled, impossible, exact = fill_missing(model, rows)
    assert (impossible == (best == 0)).all()
    assert (filled == rows)[(rows >= 0) | impossible[:, None]].all()
    assert (filled[~impossible] >= 0).all()
    assert joint[index(filled[~impossible])].all()
    assert exact or (way == "proposals" and seed % 4 > 1)
    if exact:
        assert joint[index(filled[~impossible])] == pytest.approx(best[~impossible])


def independent(variables, members):
    rng, circuit = np.random.default_rng(0), chain(variables)
    circuits = (estimate(circuit, rng.random(len(circuit.log_parameters)), 0.1) for _ in range(members))
    return Mixture(tuple(circuits), np.full(members, 1 / members))


@pytest.mark.parametrize("variables", [12, 24])
def test_a_row_is_filled_alike_alone_and_among_others(variables):
    mixture, rows = independent(variables, 10), random_rows(1, 400, variables, missing=0.5)
    together = fill_missing(mixture, rows).rows
    assert [fill_missing(mixture, row[None]).rows[0].tolist() for row in rows[:8]] == together[:8].tolist()


def test_the_worlds_that_a_mixture_scores_do_not_grow_with_its_members(monkeypatch):
    scored, score = [], Mixture.log_shares
    monkeypatch.setattr(
        Mixture, "log_shares", lambda self, rows: scored.append(len(rows)) or score(self, rows)
    )
    totals = []
    for members in 10, 40:
        fill_missing(independent(30, members), random_rows(1, 20, 30, missing=0.8))
        totals.append(sum(scored) - sum(totals))
    assert totals[0] == totals[1]


def test_a_model_that_ignores_a_columns_rule_still_fills_in_one_value():
    coins = chain(3).with_parameters(np.log([0.7, 0.3, 0.6, 0.4, 0.8, 0.2, 1, 1]))
    model = coins.with_columns((Column("sky", "category", ("fog", "rain", "sun"), coins.variables),))
    assert fill_missing(model, np.full((1, 3), -1, np.int8)).rows.tolist() == [[0, 1, 0]]


def test_no_rows():
    assert fill_missing(independent(3, 2), worlds(3)[:0]).rows.shape == (0, 3)
