"""How well a model explains a table, and what it says of each row."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from psdd_core.api.inputs import DataLike, read_for
from psdd_core.api.options import ReadingOptions
from psdd_core.progress import Progress, silent

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model
    from psdd_core.circuit.scoring import Score
    from psdd_core.tables.prediction import Prediction
    from psdd_core.tables.row_scores import RowScores


def score(model: Model, data: DataLike, **reading: Unpack[ReadingOptions]) -> Score:
    """Measure how well a model explains a table, by the log-likelihood of its rows in nats.

    Missing cells are summed out. A row is left out if it breaks the circuit's logic, or the formula that
    `data` was read with. If the table has counts, every figure is over its cases.

    Args:
        model: Any model.
        data: The table, in any form that `read_data` takes. It is read with the model's own bins.
        **reading: Options of `read_data`, such as `header`, `missing` and `counts`.

    Returns:
        `mean_log_likelihood`, the total `log_likelihood`, and the numbers of `rows`, `broken_rows` and
        `impossible_rows`.

    >>> import psdd_core as psdd
    >>> score(psdd.sample("A <-> B"), [[1, 1], [0, 0], [1, 0]])
    <Score: mean log-likelihood −0.693 over 2 of 3 rows>
    """
    from psdd_core.circuit import scoring

    dataset = read_for(model, data, None, **reading)
    known = data if isinstance(data, type(dataset)) else dataset
    return scoring.score(model, dataset.cases, known.broken_rows)


def score_rows(
    model: Model, data: DataLike, *, progress: Progress = silent, **reading: Unpack[ReadingOptions]
) -> RowScores:
    """Find the unusual rows of a table: give each row its log-likelihood and its most surprising cell.

    Args:
        model: Any model.
        data: The table, in any form that `read_data` takes.
        progress: A function that is called with the fraction done and a message.
        **reading: Options of `read_data`, such as `header` and `missing`.

    Returns:
        The scores. Their `frame` lists the least likely row first, and their `table` is your own table with
        the scores added as columns.

    >>> import psdd_core as psdd
    >>> rows = [[1, 1], [0, 0], [1, 1], [0, 0], [1, 0], [1, 1]]
    >>> score_rows(psdd.learn("clt", rows), rows).frame["row"].tolist()[0]
    5
    """
    from psdd_core.tables import row_scores

    return row_scores.score_rows(model, read_for(model, data, None, **reading), progress=progress)


def predict(model: Model, data: DataLike, column: str, **reading: Unpack[ReadingOptions]) -> Prediction:
    """For each row of a table, find the distribution of one column given the row's other cells.

    Args:
        model: Any model.
        data: The table, in any form that `read_data` takes. It need not have the column.
        column: The name of the column to predict.
        **reading: Options of `read_data`, such as `header`, `missing` and `counts`.

    Returns:
        A prediction with the column's `values`, each row's `probabilities` of those values, the likeliest
        value in `predicted`, and a `table` that adds these to your own. For a number column, `expected` holds
        each row's expected value. If the data has the column, `accuracy`, `log_loss`, `confusion`,
        `calibration` and, for numbers, `mean_error` compare the predictions with it.

    >>> import psdd_core as psdd
    >>> rows = {"sky": ["rain", "rain", "sun", "fog"], "wet": [1, 1, 0, 0]}
    >>> predict(psdd.learn("clt", rows), {"sky": ["rain", "sun"]}, "wet").predicted
    [1, 0]
    """
    from psdd_core.tables import prediction

    return prediction.predict(model, read_for(model, data, str(column), **reading), str(column))
