"""Frequency tables as textbooks print them, and files that repeat the training rows."""

import pandas as pd
import pytest

import psdd_core as psdd
from psdd_core.experiments.by_row import rows_beyond

SMOKERS = {"smoker": [1, 1, 0, 0], "cough": [1, 0, 1, 0], "Freq": [90, 0, 20, 880]}


def test_a_row_with_a_count_of_0_breaks_nothing_and_is_not_the_least_likely():
    data = psdd.read_data(SMOKERS, "smoker -> cough")
    assert not data.broken
    model = psdd.sample(train=data)
    scores = psdd.score_rows(model, data).frame
    assert scores["row"].tolist() == [3, 1, 4, 2]
    assert not any(scores["breaks"])
    assert not psdd.query(model).fill_table(data).impossible.any()


@pytest.mark.parametrize(("name", "options"), [("count", {}), ("throws", {"counts": "throws"})])
def test_a_variable_that_counts_up_beside_counts_is_not_a_row_number(name, options):
    data = psdd.read_data({"face": [1, 2, 3, 4, 5, 6], name: [10, 10, 10, 10, 10, 50]}, **options)
    model = psdd.sample(train=data, pseudocount=0)
    assert psdd.query(model).probability("face = 6") == pytest.approx(0.5)


def test_a_short_table_may_name_each_value_once():
    table = {"age": [10, 20, 30, 40, 12], "drives": [0, 1, 1, 1, 0], "Freq": [5, 50, 7, 9, 2]}
    assert psdd.read_data(table).cases.total == 73


def test_the_rows_beyond_the_training_rows():
    training = psdd.read_data({"a": [1, 1, 0], "b": [1, 1, 0]})

    def beyond(table):
        return rows_beyond(training, psdd.read_data(table, like=training))

    assert beyond({"a": [0, 1, 1, 1, 1], "b": [0, 0, 1, 1, 1]}).indices.tolist() == [1, 4]
    assert beyond({"a": [0, 1, 1], "b": [0, 1, 1]}).indices.tolist() == []
    assert beyond({"a": [0, 1, 1, 0], "b": [0, 1, 0, 1]}) is None
    assert beyond({"a": [0, 1], "b": [0, 1], "Freq": [5, 9]}).counts.tolist() == [4, 7]


def test_a_number_filled_into_a_column_of_text_is_spelled_like_the_others():
    frame = pd.DataFrame({"size": [str(size % 37) for size in range(100)] + [None], "x": [1] * 101})
    filled = psdd.query(psdd.learn("clt", frame)).fill_table(frame).table.frame()
    assert filled["size"].iloc[-1].isdecimal()
