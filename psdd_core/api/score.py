"""How well a model explains a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from psdd_core.api.inputs import DataLike, rows_over

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model
    from psdd_core.circuit.scoring import Score


def score(model: Model, data: DataLike) -> Score:
    """Its `rows`, `impossible_rows`, and the `mean_log_likelihood` of the possible ones."""
    from psdd_core.circuit import scoring

    return scoring.score(model, rows_over(model.variables, data))
