"""The Python API explains itself: its names, its docstrings, and its answers to common slips."""

import inspect
from dataclasses import fields
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core.api import options
from psdd_core.cli import main
from psdd_core.learners.methods import METHODS
from psdd_core.tables.options import TableOptions
from tests.command_line import Terminal, saved

FRAME = pd.DataFrame({"rain": [1, 1, 0, 0, 0] * 4, "wet": [1, 1, 1, 0, 0] * 4})
FUNCTIONS = [each for name in psdd.__all__ if inspect.isfunction(each := getattr(psdd, name))]
QUESTIONS = [each for name, each in vars(psdd.Query).items() if not name.startswith("_")]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("function", FUNCTIONS + QUESTIONS, ids=lambda function: function.__name__)
def test_each_function_describes_its_parameters_and_has_an_example(function):
    described, _, example = function.__doc__.partition(">>>")
    assert example
    assert [name for name in inspect.signature(function).parameters if name not in f"self {described}"] == []


def test_the_typed_options_are_the_real_ones():
    assert set(get_args(options.MethodName)) == set(METHODS)
    assert set(options.ReadingOptions.__annotations__) == {field.name for field in fields(TableOptions)}


def test_the_version_is_the_command_lines(capsys):
    main(["--version"])
    assert capsys.readouterr().out.split()[-1] == psdd.__version__


def test_learn_without_a_method_is_guided(capsys):
    FRAME.to_csv("days.csv", index=False)
    expected = psdd.learn("guided", FRAME, "rain -> wet")
    Terminal(capsys).run("learn", "--train", "days.csv", "--formula", "rain -> wet", "--out", "learned")
    for model in (
        psdd.learn(FRAME, "rain -> wet"),
        psdd.learn("days.csv", formula="rain -> wet"),
        psdd.learn(train=FRAME, formula="rain -> wet"),
        psdd.load("learned.psdd"),
    ):
        assert isinstance(model, psdd.Circuit)
        assert np.allclose(
            psdd.query(model).log_likelihoods(FRAME), psdd.query(expected).log_likelihoods(FRAME)
        )


@pytest.mark.parametrize(
    ("slip", "answer"),
    [
        (lambda model: psdd.learn(FRAME, "clt"), "method comes before the table"),
        (lambda model: psdd.learn("clt"), "no table to learn from"),
        (lambda model: psdd.learn("gided", FRAME), "no learner gided"),
        (lambda model: psdd.learn("rain -> wet", FRAME), "no learner"),
        (lambda model: psdd.learn("ensemble", FRAME, member=3), "nearest is members"),
        (lambda model: psdd.learn(FRAME, counts="n"), "option of read_data"),
        (lambda model: psdd.sample(FRAME), "train="),
        (lambda model: psdd.sample("A", data=FRAME), r"no option data\. The options are .*train"),
        (lambda model: psdd.sample("A", pseudocounts=0), "nearest is pseudocount"),
        (lambda model: psdd.learn(FRAME, second=1), "nearest is seconds"),
        (lambda model: psdd.sample("A", marginalise=1), "nearest is marginalize"),
        (lambda model: psdd.read_data("rain -> wet", FRAME), "order of the arguments"),
        (lambda model: psdd.compare(FRAME, ["clt"]), "methods come before the table"),
        (lambda model: psdd.score(FRAME, model), "model comes first"),
        (lambda model: psdd.predict(FRAME, model, "wet"), "model comes first"),
        (lambda model: psdd.fit(FRAME, model), "model comes first"),
        (lambda model: psdd.save("stem", model), "model comes first"),
        (lambda model: psdd.draw("picture.svg", model), "model comes first"),
        (lambda model: psdd.query("learned.psdd"), "with load"),
        (lambda model: psdd.query(model, ["rain"]), "of type list"),
        (lambda model: psdd.query(model).mean("ran"), "nearest is rain"),
    ],
)
def test_a_slip_gets_a_plain_answer(slip, answer):
    with pytest.raises(psdd.PsddError, match=answer):
        slip(psdd.sample("rain -> wet"))


def test_none_is_no_evidence():
    model = psdd.sample("rain -> wet", train=FRAME)
    assert psdd.query(model, given=None).marginals() == psdd.query(model).marginals()


def test_int8_features_are_read_as_any_other_integers():
    features = np.random.default_rng(0).integers(-1, 2, (200, 3))
    y = features[:, 0] == -1
    wide, narrow = (psdd.PsddClassifier("clt").fit(features.astype(kind), y) for kind in (np.int64, np.int8))
    assert narrow.score(features.astype(np.int8), y) == 1
    assert np.allclose(narrow.predict_proba(features[:1].astype(np.int8)), wide.predict_proba(features[:1]))


@pytest.fixture
def people(capsys):
    """A saved model whose ages are in the bins up to 30, from 30 to 40, and from 40."""
    saved(
        "age,kids,a,b\n"
        + "".join(f"{age},{age // 20},{age % 2},{int(age % 3 == 0)}\n" for age in range(20, 60))
    )
    exact = "--pseudocount", 0, "--marginalize", 0, "--compress", "none"
    how = "--cuts", "age=30,40", "--kind", "kids=number"
    Terminal(capsys).run("sample", "--train", "rows.csv", *how, *exact, "--out", "people")
    return Terminal(capsys)


def test_an_answer_names_the_question_that_was_answered(people, capsys):
    found = people.run("query", "people.psdd", "age = 34")
    assert found["probability"] == pytest.approx(0.25)
    assert people.run("query", "people.psdd", found["event"])["probability"] == pytest.approx(0.25)
    main(["query", "people.psdd", "age = 34", "--given", "age = 35 & a"])
    printed = capsys.readouterr().out
    assert "30" in printed
    assert "34" not in printed
    assert "35" not in printed
    main(["query", "people.psdd", "a | b"])
    assert "Probability of a ∨ b:" in capsys.readouterr().out


def test_expected_values(people):
    assert people.run("query", "people.psdd", "--mean", "kids")["mean"] == pytest.approx(1.5)
    assert people.run("query", "people.psdd", "--mean", "AGE", "--given", "kids = 1")[
        "mean"
    ] == pytest.approx(29.5, abs=0.6)
    found = people.run("predict", "people.psdd", "--data", "rows.csv", "--column", "kids")
    assert found["expected"] == pytest.approx([1] * 20 + [2] * 20)
    assert found["mean_error"] == pytest.approx(0)


def test_a_text_can_mean_missing_in_one_column(capsys):
    saved("age,rating\n9,1\n12,9\n9,2\n")
    Terminal(capsys).run("learn", "clt", "--train", "rows.csv", "--missing", "rating=9", "--out", "model")
    for data in (
        psdd.read_data("rows.csv", missing={"rating": 9}),
        psdd.read_data("rows.csv", like=psdd.load("model.psdd")),
    ):
        assert data.gaps == {"age": 0, "rating": 1}


def test_a_table_that_is_read_like_another_takes_options_of_its_own():
    train = psdd.read_data(saved("sky,wet\nrain,1\nsun,0\nfog,1\n"), "sky = rain -> wet")
    other = saved("sky,wet,people\nrain,0,5\nsun,9,2\nfog,1,7\n", "other.csv")
    test = psdd.read_data(other, like=train, counts="people", missing={"wet": 9}, footer_rows=1)
    assert (test.counts.tolist(), test.gaps["wet"], test.broken_rows.tolist()) == ([5, 2], 1, [0])


def test_results_print_briefly():
    model = psdd.learn("clt", FRAME)
    answers = psdd.query(model, given="wet")
    results = [model, psdd.learn("cnet", FRAME), psdd.learn("learnspn", FRAME), psdd.score(model, FRAME)]
    for result in [*results, answers, answers.draw_table(50), psdd.predict(model, FRAME, "wet")]:
        assert len(repr(result)) < 70
        assert "0x" not in repr(result)
