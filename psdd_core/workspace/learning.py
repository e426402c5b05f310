"""The learning that workers do for a workspace, and the record of how a stored model was learned."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

from psdd_core.circuit.mixture import Psdd
from psdd_core.learners.methods import METHODS
from psdd_core.learners.task import Learner, Task
from psdd_core.progress import Progress, silent

if TYPE_CHECKING:
    from psdd_core.learners.guided.guide import LearnedGuide

ENSEMBLE = partial(METHODS["ensemble"], members=100)
"""A fixed number of members gives the same ensemble each time, unless the time limit cuts it short."""
ENSEMBLE_SECONDS = 15


class Training(NamedTuple):
    """How a model was learned on Compare or Likelihood, and from which rows."""

    learner: Learner
    seconds: float
    seed: int
    table: Hashable
    """The workspace's `table_key` at the time."""
    table_name: str
    split: tuple[int, ...]
    """The workspace's `split_key` at the time."""


def learned_guide(task: Task, progress: Progress = silent) -> LearnedGuide:
    """The search of `learn guided`. The same task always gives the same guide."""
    from psdd_core.learners.guided.learner import learn_guide  # SciPy is slow to import

    return learn_guide(replace(task, progress=progress))


def learned_model(learner: Learner, task: Task, progress: Progress = silent) -> Psdd:
    """Run a learner that gives a circuit or a mixture, and report its progress."""
    return cast(Psdd, learner(replace(task, progress=progress)))
