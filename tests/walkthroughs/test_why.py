"""The views Why and Joint table, calibration, and suggested rules, against counts made by hand."""

import numpy as np
import pytest
from scipy.stats import binomtest

import psdd_core as psdd
from psdd_core.experiments.by_row import ChosenRows
from psdd_core.experiments.rule_trials import tried_rules
from psdd_core.logic.expression import TRUE
from psdd_core.queries.calibration import calibration
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.reading import table_from_bytes
from psdd_core.walkthroughs.query import why

LINES = {"rain,hose,yes": 5, "rain,none,yes": 35, "sun,hose,yes": 18, "sun,hose,no": 2, "sun,none,no": 40}
TEXT = "sky,water,wet\n" + "".join(f"{line}\n" * count for line, count in LINES.items())
DATA = Dataset.of(table_from_bytes(TEXT.encode()))
MODEL = psdd.sample(DATA.formula, train=DATA.rows, marginalize=0, compress="none", pseudocount=1e-9)


def test_a_row_is_explained_by_leaving_out_each_of_its_other_cells():
    explained = why.row_explanation(MODEL, DATA.columns[2], 1, DATA.rows[40])  # sun, hose
    assert (explained.event, explained.probability) == ("wet", "0.900")
    assert [(line.label, line.start) for line in explained.reasons] == [
        ("water = hose", pytest.approx(18 / 60)),
        ("sky = sun", pytest.approx(23 / 25)),
    ]


def test_the_first_cell_of_a_joint_table_is_the_commonest_combination():
    cells = why.likeliest_cells(why.joint_of(MODEL, TRUE, ["water", "sky"]), 2)
    assert [(cell.label, cell.figure) for cell in cells] == [
        ("water = none ∧ sky = sun", "0.400"),
        ("water = none ∧ sky = rain", "0.350"),
    ]


def test_calibration_counts_how_often_each_group_came_true():
    chances = np.array([0.1] * 10 + [0.85, 0.95] * 10 + [np.nan, 0.5])
    truth = np.array([1] * 3 + [0] * 7 + [1] * 15 + [0] * 5 + [1, -1])
    low, high = calibration(np.column_stack([1 - chances, chances]), truth)
    assert low == pytest.approx((0.1, 0.3, *binomtest(3, 10).proportion_ci(method="wilson"), 10), abs=1e-4)
    assert high == pytest.approx((0.9, 0.75, *binomtest(15, 20).proportion_ci(method="wilson"), 20), abs=1e-4)
    pooled = calibration(np.array([[0.1, 0.1, 0.8]]), np.array([2]), np.array([3.0]))
    assert [(group.observed, group.cases) for group in pooled] == [(0, 6), (1, 3)]


def test_rules_come_from_the_training_rows_and_are_tried_on_the_others():
    data = Dataset.of(table_from_bytes(f"{TEXT}rain,none,no\n".encode()))
    tried = tried_rules(MODEL, [data], ChosenRows(np.array([0, 1, 100])))
    rule, worth = next(pair for pair in tried if pair[0].formula == "sky = rain -> wet")
    assert (rule.rows, worth.breaking) == (38, 1)
