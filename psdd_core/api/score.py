"""How well a model explains a table, and what it says of each row.

Each function takes the options of `read_data` that a model leaves open: `header` and `missing`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from psdd_core.api.inputs import DataLike, read_for
from psdd_core.rows import Progress, silent

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model
    from psdd_core.circuit.scoring import Score
    from psdd_core.tables.answers import Prediction, RowScores


def score(model: Model, data: DataLike, **reading: Any) -> Score:
    """The `mean_log_likelihood` of the rows that obey the circuit's logic, and any formula of `data`."""
    from psdd_core.circuit import scoring

    dataset = read_for(model, data, **reading)
    known = data if isinstance(data, type(dataset)) else dataset
    return scoring.score(model, dataset.rows, known.broken_rows)


def score_rows(model: Model, data: DataLike, *, progress: Progress = silent, **reading: Any) -> RowScores:
    """Each row's log-likelihood and most surprising cell: ranked in `frame`, and in place in `table`."""
    from psdd_core.tables import answers

    return answers.score_rows(model, read_for(model, data, **reading), progress=progress)


def predict(model: Model, data: DataLike, column: str, **reading: Any) -> Prediction:
    """For each row, the column's distribution given the row's other cells. The column may be absent.

    >>> import psdd_core as psdd
    >>> rows = {"sky": ["rain", "rain", "sun", "fog"], "wet": [1, 1, 0, 0]}
    >>> predict(psdd.learn("clt", rows), {"sky": ["rain", "sun"]}, "wet").predicted
    ['1', '0']
    """
    from psdd_core.tables import answers

    return answers.predict(model, read_for(model, data, str(column), **reading), str(column))
