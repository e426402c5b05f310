"""A model's answers for the rows of the user's table, as much of them as a page can show."""

from typing import Any, NamedTuple

import numpy as np

from psdd_core.circuit.model import Model
from psdd_core.rows import Indices, Progress, silent
from psdd_core.tables.answers import predict, score_rows
from psdd_core.tables.dataset import Dataset

MOST_COLUMNS = 50
"""Of the table's own, beside the answers."""
MOST_EXPLAINED = 1_000
"""However many rows are listed, so many get their most surprising cell."""


class LeastLikelyRows(NamedTuple):
    titles: list[str]
    columns: list[list[Any]]
    broken: int
    """So many of the first break the formula."""
    first: list[tuple[int, float]]
    """The numbers and log-likelihoods of the first rows that differ."""


def least_likely(model: Model, dataset: Dataset, count: int, progress: Progress = silent) -> LeastLikelyRows:
    """All the rows that break the formula, then `count` more, each with its scores and its own cells."""
    dataset = _over(model, dataset)
    scores = score_rows(model, dataset, min(len(dataset.broken_rows) + count, MOST_EXPLAINED), progress)
    frame = scores.frame[: (broken := int(scores.broken.sum())) + count]
    which = frame.iloc[:, 0].to_numpy() - 1
    answers = {"Breaks": frame["breaks"]} if broken else {}
    answers |= {
        "Per cell": frame["log_likelihood_per_cell"].replace(-np.inf, np.nan),
        "Most surprising cell": frame["most_surprising_cell"],
        "Its chance": frame["its_probability"],
    }
    titles, columns = _beside_cells(dataset, which, {title: list(cells) for title, cells in answers.items()})
    different = which[np.sort(np.unique(dataset.places[which[:count]], axis=0, return_index=True)[1])]
    return LeastLikelyRows(
        titles, columns, broken, [(row + 1, float(scores.log_likelihoods[row])) for row in different]
    )


class HeldOutPrediction(NamedTuple):
    values: tuple[str, ...]
    confusion: Indices
    accuracy: float | None
    log_loss: float | None
    titles: list[str]
    columns: list[list[Any]]
    chances: range
    """Which of the columns hold probabilities."""


def predict_rows(model: Model, dataset: Dataset, name: str, which: Indices, count: int) -> HeldOutPrediction:
    """The figures are over `which` rows, and the first `count` of them are listed."""
    dataset = _over(model, dataset, name)
    prediction = predict(model, dataset.take(which), name)
    values, shown = prediction.values, slice(count)
    answers: dict[str, list[Any]] = {"Predicted": prediction.predicted[shown]}
    if prediction.accuracy is not None:
        answers["True"] = [values[place] if place >= 0 else "" for place in prediction.truth[shown]]
    answers |= {
        f"Pr({value})": list(chances[shown])
        for value, chances in zip(values, prediction.probabilities.T, strict=True)
    }
    titles, columns = _beside_cells(dataset, which[shown], answers)
    start = titles.index(f"Pr({values[0]})")
    figures = prediction.confusion, prediction.accuracy, prediction.log_loss
    return HeldOutPrediction(values, *figures, titles, columns, range(start, start + len(values)))


def scored_table(model: Model, dataset: Dataset, progress: Progress = silent) -> bytes:
    """The user's file, with each row's scores added."""
    return score_rows(model, _over(model, dataset), None, progress).table.content


def predicted_table(model: Model, dataset: Dataset, name: str) -> bytes:
    """The user's file, with the prediction and its probabilities added."""
    return predict(model, _over(model, dataset, name), name).table.content


def _over(model: Model, dataset: Dataset, optional: str | None = None) -> Dataset:
    return dataset if dataset.suits(model) else dataset.over(model, optional)


def _beside_cells(
    dataset: Dataset, which: Indices, answers: dict[str, list[Any]]
) -> tuple[list[str], list[list[Any]]]:
    """Each row's number and any id, then the answers, then its other cells."""
    body = dataset.body
    ids = sorted(body.labels)[:1]
    order = [*ids, *(place for place in range(len(body.names)) if place not in ids)][:MOST_COLUMNS]
    names, cells = (
        [body.names[place] for place in order],
        body.table.texts[body.cells[which][:, order]].T.tolist(),
    )
    return (
        ["Row", *names[: len(ids)], *answers, *names[len(ids) :]],
        [(which + 1).tolist(), *cells[: len(ids)], *answers.values(), *cells[len(ids) :]],
    )
