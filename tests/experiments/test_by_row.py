"""Predictions and row scores, against counts made by hand."""

import io
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.experiments.accuracy import accuracy, column_named, likely_target, most_common
from psdd_core.experiments.by_row import (
    ChosenRows,
    predict_rows,
    predicted_table,
    scored_table,
    unlikely_rows,
)
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.learners.sampled import Sampler
from psdd_core.learners.task import Task
from psdd_core.logic.syntax.parser import parse
from psdd_core.rows import Cases
from psdd_core.sampling.settings import Settings
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.options import TableOptions
from psdd_core.tables.reading import table_from_bytes

COUNTING = Sampler(Settings(marginalize=0, compress="none"), pseudocount=1e-6)
LINES = (
    ["rain,yes"] * 9 + ["sun,no"] * 6 + ["sun,yes"] * 2 + ["fog,no"] * 3 + ["rain,no"] * 7 + [",yes", "fog,"]
)
TABLE = "id,sky,Wet\n" + "".join(f"p{number},{line}\n" for number, line in enumerate(LINES, 1))
DATA = Dataset.of(table_from_bytes(TABLE.encode()), parse("sky = rain -> Wet"))
SPLIT = TrainTestSplit.of(DATA.formula, DATA.rows, DATA.rows)
MODEL = COUNTING(Task(SPLIT.formula, SPLIT.train))


def test_a_model_that_counts_predicts_the_majority_of_each_group():
    formula, rows = EXAMPLES["titanic"].formula, EXAMPLES["titanic"].data()
    split, survived = TrainTestSplit.of(formula, rows, rows), column_named(formula, "survived")
    groups = Counter(map(tuple, rows.tolist()))
    right = sum(max(groups[*key, 0], groups[*key, 1]) for key in {row[:-1] for row in groups})
    counts = SimpleNamespace(
        variables=formula.variables,
        log_likelihoods=lambda rows: np.log([groups[tuple(row)] + 1e-9 for row in rows.tolist()]),
    )
    assert accuracy(counts, split, survived).value == pytest.approx(right / 2201)
    value, baseline = most_common(split, survived)
    assert (value, baseline.value) == ("no", pytest.approx(1490 / 2201))
    assert likely_target(formula.columns) == survived


def test_both_pages_get_the_same_accuracy_over_the_rows_that_hold_the_truth():
    lawful = np.setdiff1d(np.arange(len(LINES)), DATA.broken_rows)
    shown = predict_rows(MODEL, DATA, "Wet", ChosenRows(lawful), 3)
    assert shown.confusion.tolist() == [[9, 0], [2, 10]]
    assert (
        shown.quality.accuracy == accuracy(MODEL, SPLIT, column_named(DATA.formula, "Wet")).value == 19 / 21
    )
    assert shown.listed.titles[:6] == ["Row", "id", "True", "Predicted", "Pr(no)", "Pr(yes)"]


def test_every_broken_row_is_listed_and_then_the_least_likely():
    unlikely, broken = (dict(zip(*each[:2], strict=True)) for each in unlikely_rows(MODEL, DATA, 2))
    assert (broken["Row"], broken["Breaks"]) == ([*range(21, 28)], ["sky = rain → Wet"] * 7)
    assert (unlikely["Row"], unlikely["id"]) == ([29, 16], ["p29", "p16"])
    assert unlikely["Most surprising cell"][1] == "sky = sun"
    assert unlikely["Its probability"][1] == f"{2 / 11:.2f}"


def test_counts_weigh_the_accuracy_and_the_most_common_value():
    rows, counts = np.array([0, 9, 15]), np.array([10.0, 70, 20])  # rain,yes; sun,no; sun,yes
    cases, wet = Cases(DATA.rows[rows], counts), column_named(DATA.formula, "Wet")
    split = TrainTestSplit.of(DATA.formula, cases, cases)
    shown = predict_rows(MODEL, DATA, "Wet", ChosenRows(rows, counts), 3)
    assert (shown.checked, shown.confusion.tolist()) == (100, [[70, 0], [20, 10]])
    assert shown.quality.accuracy == accuracy(MODEL, split, wet).value == 0.8
    value, baseline = most_common(split, wet)
    assert (value, baseline.value) == ("no", 0.7)
    # The model itself has seen more wet rows than dry ones.
    assert (shown.usual, shown.baseline.accuracy) == ("yes", 0.3)


def test_downloads_mark_the_held_out_rows_or_their_cases():
    def marks(content):
        return pd.read_csv(io.BytesIO(content)).get("held_out")

    assert marks(predicted_table(MODEL, DATA, "Wet", ChosenRows(np.array([2, 0])))).tolist()[:4] == [
        1,
        0,
        1,
        0,
    ]
    counted = replace(DATA, counts=np.full(len(LINES), 9.0))
    assert marks(scored_table(MODEL, counted, ChosenRows(np.array([1]), np.array([4.0])))).tolist()[:3] == [
        0,
        4,
        0,
    ]
    assert marks(predicted_table(MODEL, DATA, "Wet")) is None


def test_a_table_that_was_cut_into_other_bins_is_read_with_the_models_own():
    sizes = np.arange(200)
    raw = table_from_bytes(
        ("size,big\n" + "".join(f"{size},{int(size >= 100)}\n" for size in sizes)).encode()
    )
    learned_from, cut_again = (
        Dataset.of(raw, options=TableOptions(cuts=(("size", (cut,)),))) for cut in (100, 30)
    )
    model = COUNTING(Task(learned_from.formula, learned_from.rows))
    assert predict_rows(model, cut_again, "big", None, 5).quality.accuracy == 1
    assert dict(zip(*unlikely_rows(model, cut_again, 1)[0][:2], strict=True))["Per cell"] == [
        pytest.approx(np.log(0.5) / 2, abs=1e-4)
    ]

    shown = predict_rows(model, cut_again, "size", None, 5)
    assert shown.quality.mean_error == pytest.approx(sizes[:100].std(), rel=0.01)
    assert shown.baseline.mean_error == pytest.approx(sizes.std(), rel=0.01)
    listed = dict(zip(shown.listed.titles, shown.listed.columns, strict=True))
    assert listed["True"][3] == "3" and float(listed["Expected"][3]) == pytest.approx(49.5, abs=1)
