"""The one signature of every learner: a Task in, a model out."""

from collections.abc import Callable
from dataclasses import dataclass

from psdd_core.circuit.model import Model
from psdd_core.logic.formula import Formula
from psdd_core.rows import Progress, Rows, silent


@dataclass(frozen=True)
class Task:
    """All that a learner may see. Test rows are no part of it."""

    formula: Formula
    """Names the columns. Its expression is ⊤ where nothing is known."""
    train: Rows
    valid: Rows | None = None
    seconds: float | None = None
    """The time limit; None is the learner's own default."""
    seed: int = 0
    progress: Progress = silent


Learner = Callable[[Task], Model]
