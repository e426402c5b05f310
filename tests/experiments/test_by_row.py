"""Predictions and row scores, against counts made by hand."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.experiments.accuracy import accuracy, column_named, likely_target, most_common
from psdd_core.experiments.by_row import predict_rows, unlikely_rows
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.learners.sampled import Sampler
from psdd_core.learners.task import Task
from psdd_core.logic.parser import parse
from psdd_core.sampling.settings import Settings
from psdd_core.tables.dataset import Dataset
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
    shown = predict_rows(MODEL, DATA, "Wet", lawful, 3)
    assert shown.confusion.tolist() == [[9, 0], [2, 10]]
    assert shown.accuracy == accuracy(MODEL, SPLIT, column_named(DATA.formula, "Wet")).value == 19 / 21
    assert shown.listed.titles[:6] == ["Row", "id", "Predicted", "True", "Pr(no)", "Pr(yes)"]


def test_every_broken_row_is_listed_and_then_the_least_likely():
    unlikely, broken = (dict(zip(*each[:2], strict=True)) for each in unlikely_rows(MODEL, DATA, 2))
    assert (broken["Row"], broken["Breaks"]) == ([*range(21, 28)], ["sky = rain → Wet"] * 7)
    assert (unlikely["Row"], unlikely["id"]) == ([29, 16], ["p29", "p16"])
    assert unlikely["Most surprising cell"][1] == "sky = sun"
    assert unlikely["Its chance"][1] == f"{2 / 11:.2f}"
