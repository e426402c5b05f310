"""Tables with a column of counts, through the command line, the API and the classifier."""

import numpy as np
import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core.parallel import workers
from tests.command_line import Terminal, saved

SURVEY = "smoker,cough,{}\nyes,yes,90\nyes,no,10\nno,yes,20\nno,no,880\n"
EXACT = "--pseudocount", 0, "--marginalize", 0, "--compress", "none"


@pytest.fixture
def terminal(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with workers(1):
        yield Terminal(capsys)


@pytest.mark.parametrize(("name", "options"), [("Freq", []), ("people", ["--counts", "people"])])
def test_every_command_counts_cases(terminal, name, options):
    saved(SURVEY.format(name))
    fitted = terminal.run("sample", "--train", "rows.csv", *options, *EXACT, "--out", "model")
    shares = np.array([90, 10, 20, 880]) / 1000
    assert fitted["mean_log_likelihood"] == pytest.approx(shares @ np.log(shares))
    assert terminal.run("query", "model.psdd", "smoker")["probability"] == pytest.approx(0.1)
    scored = terminal.run("score", "model.psdd", "--data", "rows.csv", *options)
    assert (scored["rows"], scored["mean_log_likelihood"]) == (1000, pytest.approx(shares @ np.log(shares)))
    predicted = terminal.run("predict", "model.psdd", "--data", "rows.csv", *options, "--column", "cough")
    assert (predicted["accuracy"], predicted["confusion"]) == (pytest.approx(0.97), [[880, 10], [20, 90]])


def test_a_model_from_counts_scores_single_cases_and_the_reverse(terminal):
    saved(SURVEY.format("Freq"))
    saved("smoker,cough\nyes,yes\nno,no\nno,no\n", "single.csv")
    assert terminal.run("learn", "--train", "rows.csv", "--test", "single.csv")["rows"] == 3
    assert terminal.run("learn", "--train", "single.csv", "--test", "rows.csv")["rows"] == 1000


def test_the_guess_can_be_turned_off(terminal):
    saved(SURVEY.format("count"))
    learned = terminal.run("learn", "clt", "--train", "rows.csv", "--counts", "", "--out", "model")
    assert any(name.startswith("count") for name in learned["variables"])
    assert terminal.run("score", "model.psdd", "--data", "rows.csv")["rows"] == 4


@pytest.mark.parametrize(
    "method", [["guided"], ["ensemble", "--members", 2], ["strudel"], ["learnpsdd"], ["clt"]]
)
def test_every_saved_model_agrees_with_the_counts(terminal, method):
    saved(SURVEY.format("Freq"))
    found = terminal.run(
        "learn", *method, "--train", "rows.csv", "--formula", "smoker -> cough", "--out", "model"
    )
    assert found["broken_train_rows"] == 10
    answer = terminal.run("query", found["files"][0], "smoker", "--given", "cough")
    assert answer["probability"] == pytest.approx(90 / 110, abs=0.02)


def test_compare_holds_out_cases(terminal):
    (record,) = psdd.compare("clt", saved(SURVEY.format("Freq")), column="cough")
    assert record["rows"] == 200
    assert record["accuracy"] == pytest.approx(0.97, abs=0.03)


def test_sample_weights_are_repeated_rows():
    rng = np.random.default_rng(0)
    features = pd.DataFrame({"sky": rng.choice(["fog", "rain", "sun"], 40), "count": rng.integers(1, 4, 40)})
    y, weights = rng.integers(2, size=40), rng.integers(5, size=40)
    weighted = psdd.PsddClassifier("clt").fit(features, y, sample_weight=weights)
    repeated = psdd.PsddClassifier("clt").fit(features.loc[features.index.repeat(weights)], y.repeat(weights))
    assert np.allclose(weighted.predict_proba(features), repeated.predict_proba(features))
    assert "count" in psdd.query(weighted.model_).distributions()


def test_shares_that_add_up_to_one_are_not_smoothed_away(terminal):
    saved("smoker,cough,p\nyes,yes,.09\nyes,no,.01\nno,yes,.02\nno,no,.88\n")
    terminal.run("learn", "clt", "--train", "rows.csv", "--counts", "p", "--out", "model")
    assert terminal.run("query", "model.psdd", "smoker")["probability"] == pytest.approx(0.1, abs=0.005)
