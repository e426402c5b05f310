from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp, ttest_rel

import psdd_core as psdd
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.experiments import forbidden
from psdd_core.experiments.comparison import compare, enter, standings
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.learners.methods import METHODS
from psdd_core.learners.sampled import Sampler
from psdd_core.logic.syntax.parser import parse
from psdd_core.logic.truth import holds
from psdd_core.parallel import workers
from psdd_core.sampling.settings import Settings

FORMULA, ROWS = EXAMPLES["phi1"].formula, EXAMPLES["phi1"].data(300)
SPLIT = TrainTestSplit.of(FORMULA, ROWS[:200], ROWS[200:])
WORLDS = np.array(list(product((0, 1), repeat=10)), np.int8)
FORBIDDEN = WORLDS[~holds(FORMULA.expr, FORMULA.variables, WORLDS)]


@pytest.mark.parametrize("method", ["clt", "cnet", "learnspn"])
def test_the_forbidden_probability_is_the_sum_over_forbidden_worlds(method, monkeypatch):
    entry = enter(SPLIT, method, METHODS[method])
    expected = np.exp(entry.model.log_likelihoods(FORBIDDEN)).sum()
    assert entry.forbidden == (pytest.approx(expected), 0)
    monkeypatch.setattr(forbidden, "MOST_PATHS", 1)
    value, margin = forbidden.forbidden_probability(entry.model, FORMULA)
    assert abs(value - expected) < 2 * margin < 0.02


def test_a_psdd_gives_forbidden_worlds_nothing_unless_it_is_relaxed():
    assert enter(SPLIT, "exact", Sampler(Settings())).forbidden == (0, 0)
    relaxed = enter(SPLIT, "relaxed", Sampler(Settings(relax=1)))
    assert (
        0 < relaxed.forbidden.value == pytest.approx(np.exp(relaxed.model.log_likelihoods(FORBIDDEN)).sum())
    )


def test_the_intervals_are_students():
    with workers(1):
        entries = compare(SPLIT, ["clt", "learnspn"])
    worse, best = sorted((entry.log_likelihoods for entry in entries), key=np.mean)
    first, second = standings(entries)
    assert first["mean_log_likelihood"] + first["margin"] == pytest.approx(
        ttest_1samp(best, 0).confidence_interval().high
    )
    assert second["behind_best"] + second["behind_best_margin"] == pytest.approx(
        ttest_rel(best, worse).confidence_interval().high
    )


def test_the_api_gives_the_accuracy_on_a_column():
    train = {"sky": ["rain", "sun", "sun", "sun", "fog"] * 10, "Wet": ["yes", "no", "no", "no", "yes"] * 10}
    test = {"sky": ["rain", "sun", "sun", "fog", "fog"], "Wet": ["yes", "no", "yes", "yes", None]}
    with workers(1):
        [record] = psdd.compare(
            "strudel", pd.DataFrame(train), test=pd.DataFrame(test), column="wet", seconds=0.2
        )
    assert (record["most_common_value"], record["most_common_accuracy"]) == ("no", 1 / 4)
    assert record["accuracy"] == 3 / 4
    with pytest.raises(PsddError, match="No modelled column is named ski"):
        psdd.compare("clt", pd.DataFrame(train), column="ski")


def test_an_unknown_learner_is_named():
    with pytest.raises(PsddError, match="no learner spn"):
        compare(SPLIT, ["clt", "spn"])


AWKWARD = {
    "ten rows": ("A | B", [[1, 0, 1], [0, 1, 1], [1, 1, 0], [0, 0, 1], [1, 0, 0]] * 2),
    "one row": ("A | B", [[1, 0, 1]]),
    "one column": ("A | ~A", [[1], [0], [1]] * 4),
    "constant columns": ("A | B", [[1, 0, 0]] * 12),
    "missing cells": ("A | B", [[1, -1, -1], [-1, 1, -1], [0, -1, -1], [-1, -1, -1]] * 4),
}


@pytest.mark.parametrize("table", AWKWARD)
def test_every_learner_scores_awkward_tables(table):
    text, cells = AWKWARD[table]
    rows = np.array(cells, np.int8)
    split = TrainTestSplit.of(parse(text, tuple("ABC")[: rows.shape[1]]), rows, rows)
    with workers(1):
        records = standings(compare(split, list(METHODS), seconds=0.05))
    assert {(record["rows"], record["impossible_rows"]) for record in records} == {(len(split.test), 0)}
    assert all(-2.1 < record["mean_log_likelihood"] <= 0 for record in records)
