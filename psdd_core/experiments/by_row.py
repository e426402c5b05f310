"""A model's answers for the rows of the user's table, as much of them as a page can show."""

from collections.abc import Iterable, Mapping
from math import isnan
from typing import Any, NamedTuple

from psdd_core.circuit.model import Model
from psdd_core.figures import probability
from psdd_core.rows import Indices, Progress, silent
from psdd_core.tables.answers import predict, score_rows
from psdd_core.tables.dataset import Dataset

MOST_COLUMNS = 50
"""Of the table's own, beside the answers."""


class ListedRows(NamedTuple):
    """Each row's number and any id, then the answers, then its other cells."""

    titles: list[str]
    columns: list[list[Any]]
    rows: Indices

    @classmethod
    def of(cls, dataset: Dataset, rows: Indices, answers: Mapping[str, Iterable[Any]]) -> "ListedRows":
        body, ids = dataset.body, sorted(dataset.body.labels)[:1]
        order = [*ids, *(place for place in range(len(body.names)) if place not in ids)][:MOST_COLUMNS]
        names = [body.names[place] for place in order]
        cells = body.table.texts[body.cells[rows][:, order]].T.tolist()
        return cls(
            ["Row", *names[: len(ids)], *answers, *names[len(ids) :]],
            [(rows + 1).tolist(), *cells[: len(ids)], *map(list, answers.values()), *cells[len(ids) :]],
            rows,
        )


def unlikely_rows(
    model: Model, dataset: Dataset, count: int, progress: Progress = silent
) -> tuple[ListedRows, ListedRows]:
    """The `count` least likely rows that obey the formula, and all that break it."""
    dataset = _over(model, dataset)
    scores = score_rows(model, dataset, len(dataset.broken_rows) + count, progress)
    broken, unlikely = scores.frame[: scores.broken.sum()], scores.frame[scores.broken.sum() :][:count]
    scored: dict[str, Iterable[Any]] = {
        "Per cell": unlikely["log_likelihood_per_cell"],
        "Most surprising cell": unlikely["most_surprising_cell"],
        "Its chance": ["" if isnan(each) else probability(each, 2) for each in unlikely["its_probability"]],
    }
    breaches = {"Breaks": broken["breaks"], "Most surprising cell": broken["most_surprising_cell"]}
    return (
        ListedRows.of(dataset, unlikely.iloc[:, 0].to_numpy() - 1, scored),
        ListedRows.of(dataset, broken.iloc[:, 0].to_numpy() - 1, breaches),
    )


class PredictedRows(NamedTuple):
    confusion: Indices
    accuracy: float | None
    log_loss: float | None
    listed: ListedRows


def predict_rows(model: Model, dataset: Dataset, name: str, rows: Indices, count: int) -> PredictedRows:
    """The figures are over these `rows`, and the first `count` of them are listed."""
    dataset = _over(model, dataset, name)
    prediction = predict(model, dataset.take(rows), name)
    answers: dict[str, Iterable[Any]] = {"Predicted": prediction.predicted[:count]}
    if prediction.accuracy is not None:
        answers["True"] = [
            prediction.values[place] if place >= 0 else "" for place in prediction.truth[:count]
        ]
    for value, chances in zip(prediction.values, prediction.probabilities[:count].T, strict=True):
        answers[f"Pr({value})"] = chances.tolist()
    listed = ListedRows.of(dataset, rows[:count], answers)
    return PredictedRows(prediction.confusion, prediction.accuracy, prediction.log_loss, listed)


def scored_table(model: Model, dataset: Dataset, progress: Progress = silent) -> bytes:
    """The user's file, with each row's scores added."""
    return score_rows(model, _over(model, dataset), None, progress).table.content


def predicted_table(model: Model, dataset: Dataset, name: str) -> bytes:
    """The user's file, with the prediction and its probabilities added."""
    return predict(model, _over(model, dataset, name), name).table.content


def _over(model: Model, dataset: Dataset, optional: str | None = None) -> Dataset:
    return dataset if dataset.suits(model) else dataset.over(model, optional)
