"""A model's answers for each row of the user's table: the part that a page lists, and the whole as a file.

Every function here reads the table with the model's own columns and bins, however the table was read before.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import isnan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdd_core.circuit.model import Model
from psdd_core.figures import measured, probability
from psdd_core.logic.columns.column import Column
from psdd_core.progress import Progress, silent
from psdd_core.queries.calibration import CalibrationGroup
from psdd_core.rows import MISSING, Floats, Indices
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.editing import EditedTable
from psdd_core.tables.prediction import Prediction, joint_log_likelihoods, predict
from psdd_core.tables.raw_table import Cell
from psdd_core.tables.row_scores import score_rows

MOST_COLUMNS = 50
"""How many of the table's own columns are listed beside the answers."""
MOST_PROBABILITIES = 6
"""If the predicted column has more values than this, only the likeliest value's probability is listed."""


class ChosenRows(NamedTuple):
    """Some rows of a table, such as the held-out ones."""

    indices: Indices
    counts: Floats | None = None
    """If the table has counts, how many of each row's cases are chosen."""


class ListedRows(NamedTuple):
    """A table to show: each row's number and any id, then the model's answers, then the row's other cells."""

    titles: list[str]
    columns: list[list[Any]]
    rows: Indices

    @classmethod
    def of(cls, dataset: Dataset, rows: Indices, answers: Mapping[str, Iterable[Any]]) -> "ListedRows":
        body, ids = dataset.body, sorted(dataset.body.labels)[:1]
        order = [*ids, *(index for index in range(len(body.names)) if index not in ids)][:MOST_COLUMNS]
        names = [body.names[index] for index in order]
        cells = body.table.texts[body.cells[rows][:, order]].T.tolist()
        return cls(
            ["Row", *names[: len(ids)], *answers, *names[len(ids) :]],
            [(rows + 1).tolist(), *cells[: len(ids)], *map(list, answers.values()), *cells[len(ids) :]],
            rows,
        )


def unlikely_rows(
    model: Model, dataset: Dataset, count: int, progress: Progress = silent
) -> tuple[ListedRows, ListedRows]:
    """The `count` least likely rows among those that obey the formula, and all the rows that break it."""
    dataset = _read_for(model, dataset)
    scores = score_rows(model, dataset, len(dataset.broken_rows) + count, progress)
    broken, unlikely = scores.frame[: scores.broken.sum()], scores.frame[scores.broken.sum() :][:count]
    scored: dict[str, Iterable[Any]] = {
        "Per cell": unlikely["log_likelihood_per_cell"],
        "Most surprising cell": unlikely["most_surprising_cell"],
        "Its probability": ["" if isnan(p) else probability(p, 2) for p in unlikely["its_probability"]],
    }
    breaches = {"Breaks": broken["breaks"], "Most surprising cell": broken["most_surprising_cell"]}
    return (
        ListedRows.of(dataset, unlikely.iloc[:, 0].to_numpy() - 1, scored),
        ListedRows.of(dataset, broken.iloc[:, 0].to_numpy() - 1, breaches),
    )


class Quality(NamedTuple):
    """How good some predictions are. A figure is None if no row has a true value to compare with."""

    accuracy: float | None
    log_loss: float | None
    mean_error: float | None
    """The root mean square error of the expected value. Only a number column has one."""

    @classmethod
    def of(cls, prediction: Prediction) -> "Quality":
        return cls(prediction.accuracy, prediction.log_loss, prediction.mean_error)


class PredictedRows(NamedTuple):
    column: Column
    listed: ListedRows
    total: int
    """How many rows were predicted. Only the first of them are listed."""
    checked: float
    """How many of their cases have a true value."""
    confusion: NDArray[Any]
    calibration: list[CalibrationGroup]
    predicted: list[int]
    """For each listed row, the index of the predicted value, or -1 if the model rules out the row."""
    quality: Quality
    baseline: Quality
    """The quality of the model's prediction when it is given none of a row's other cells."""
    usual: str
    """That prediction: the column's likeliest value, or the expected value of a column with bins."""


def predict_rows(
    model: Model, dataset: Dataset, name: str, chosen: ChosenRows | None, count: int
) -> PredictedRows:
    """Predict the column `name` in the chosen rows, or in all rows, and list the first `count` of them."""
    dataset = _read_for(model, dataset, name)
    rows = chosen.indices if chosen else np.arange(len(dataset.places))
    prediction = predict(model, dataset.take(*chosen) if chosen else dataset, name)
    column, nothing_known = prediction.column, np.full((1, len(model.variables)), MISSING, np.int8)
    prior = np.exp(joint_log_likelihoods(model, nothing_known, column)[0])
    prior /= prior.sum()
    baseline = replace(prediction, probabilities=np.broadcast_to(prior, prediction.probabilities.shape))
    return PredictedRows(
        column,
        ListedRows.of(dataset, rows[:count], _listed_answers(prediction, count)),
        len(rows),
        prediction.dataset.cases.take(prediction.truth >= 0).total,
        prediction.confusion,
        prediction.calibration,
        prediction.places[:count].tolist(),
        Quality.of(prediction),
        Quality.of(baseline),
        measured(float(column.mean(prior)), column.numbers) if column.cuts else column.values[prior.argmax()],
    )


def _listed_answers(prediction: Prediction, count: int) -> dict[str, Iterable[Any]]:
    column, probabilities = prediction.column, prediction.probabilities[:count]
    labels, answers = np.array([*column.values, ""], object), dict[str, Iterable[Any]]()
    if prediction.accuracy is not None and (index := prediction.dataset.located[column]) is not None:
        body = prediction.dataset.body
        numbers = body.table.texts[body.cells[:count, index]]
        answers["True"] = numbers if column.cuts else labels[prediction.truth[:count].clip(MISSING)]
    if (expected := prediction.expected) is not None:
        answers["Expected"] = [
            "" if isnan(each) else measured(each, column.numbers) for each in expected[:count]
        ]
    answers["Likeliest bin" if column.cuts else "Predicted"] = labels[prediction.places[:count]]
    if len(column.values) > MOST_PROBABILITIES:
        return answers | {"Its probability": probabilities.max(axis=1).tolist()}
    return answers | {
        f"Pr({value})": each.tolist() for value, each in zip(column.values, probabilities.T, strict=True)
    }


def rows_beyond(training: Dataset, other: Dataset) -> ChosenRows | None:
    """The cases of `other` that remain once a copy of every training case is taken out of it.

    Both tables must have been read with one model's columns. If `other` has copies of only some training
    cases, this returns None, because new rows repeat old ones by chance.
    """
    unmatched = defaultdict[bytes, float](float)
    for row, cases in zip(training.rows, training.cases.weights.tolist(), strict=True):
        unmatched[row.tobytes()] += cases
    left = other.cases.weights.copy()
    for index, key in enumerate(map(np.ndarray.tobytes, other.rows)):
        copies = min(unmatched.get(key, 0), left[index])
        if copies:
            unmatched[key] -= copies
            left[index] -= copies
    if max(unmatched.values()) > 1e-9:
        return None
    indices = np.flatnonzero(left > 1e-9)
    return ChosenRows(indices, None if other.counts is None else left[indices])


def scored_table(
    model: Model, dataset: Dataset, held_out: ChosenRows | None = None, progress: Progress = silent
) -> bytes:
    """The user's file, with each row's scores added, and whether the row was held out."""
    table = score_rows(model, _read_for(model, dataset), None, progress).table
    return _marking(table, held_out).content


def predicted_table(model: Model, dataset: Dataset, name: str, held_out: ChosenRows | None = None) -> bytes:
    """The user's file, with the prediction and its probabilities added, and whether the row was held out."""
    return _marking(predict(model, _read_for(model, dataset, name), name).table, held_out).content


def _marking(table: EditedTable, held_out: ChosenRows | None) -> EditedTable:
    """Add the column `held_out`: 1 or 0, or in a table with counts, how many of the row's cases were."""
    if held_out is None:
        return table
    cases = np.zeros(len(table.body.cells))
    cases[held_out.indices] = 1 if held_out.counts is None else held_out.counts
    cells: list[Cell] = [int(each) if each.is_integer() else each for each in cases.tolist()]
    return replace(table, added={**table.added, "held_out": cells})


def _read_for(model: Model, dataset: Dataset, optional: str | None = None) -> Dataset:
    """The table over the model's variables. It may lack the column named `optional`."""
    return dataset if dataset.suits(model) else dataset.over(model, optional)
