"""Models from data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from psdd_core.api.inputs import (
    DataLike,
    FormulaLike,
    Names,
    log,
    read_alike,
    read_data,
    usable,
)
from psdd_core.rows import Progress, silent

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model


def learn(
    method: str,
    train: DataLike,
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    valid: DataLike = None,
    seconds: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **options: Any,
) -> Model:
    """A model learned by `clt`, `cnet`, `learnspn`, `learnpsdd`, `strudel`, `guided` or `ensemble`.

    `learnpsdd` takes the option `start`, a circuit. `ensemble` takes `members`, `weighting` and `guided`.

    >>> learn("clt", [[0, 0], [1, 1], [1, 1]]).variables
    ('X1', 'X2')
    """
    from psdd_core.learners.methods import method_named
    from psdd_core.learners.task import Task

    chosen, data = method_named(method), usable(read_data(train, formula, variables=variables))
    if not chosen.keeps_formula and data.formula.expr.op != "true":
        log.warning("%s ignores the formula: it gives some probability to worlds that break it.", method)
    held = None if valid is None else read_alike(data, valid).rows
    return chosen(Task(data.formula, data.rows, held, seconds, seed, progress), **options)
