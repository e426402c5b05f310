"""Learning curves: held-out likelihood against the number of training rows."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from psdd_core.circuit.model import Model
from psdd_core.drawing.plots import Series
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.experiments.sweeps import mean_over
from psdd_core.learners.task import Learner, Task
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.parallel import parallel_map
from psdd_core.progress import Progress, silent
from psdd_core.rows import MISSING, Cases

FEWEST_ROWS = 10
POINTS = 6
"""A curve is measured at this many numbers of training rows, usually starting from FEWEST_ROWS."""


def without_formula(learner: Learner) -> Learner:
    """The same learner without the formula. It still knows that each column has exactly one value."""
    return partial(_unconstrained, learner)


def _unconstrained(learner: Learner, task: Task) -> Model:
    return learner(replace(task, formula=task.formula.unconstrained))


def row_counts(available: int) -> list[int]:
    """The numbers of training rows at which a curve is measured, evenly spaced on a log scale.

    >>> row_counts(1600), row_counts(4)
    ([10, 28, 76, 210, 580, 1600], [1, 2, 3, 4])
    """
    fewest = FEWEST_ROWS if available >= 2 * FEWEST_ROWS else 1
    return sorted({round(count) for count in np.geomspace(fewest, available, POINTS)})


def learning_curves(
    split: TrainTestSplit,
    learners: Mapping[str, Learner],
    repeats: int = 5,
    seconds: float = 1.0,
    progress: Progress = silent,
) -> list[Series]:
    """One curve for each learner. In each repeat, all the learners get the same random samples.

    `seconds` is the time limit of each single model.
    """
    counts = row_counts(math.ceil(split.train_cases.total))
    runs = list(product(learners.values(), counts, range(repeats)))
    means: list[float] = []
    for mean in parallel_map(partial(_point, split, seconds), runs):
        means.append(mean)
        progress(len(means) / len(runs), f"model {len(means)} of {len(runs)}")
    table = np.reshape(means, (len(learners), len(counts), repeats))
    return [Series.spread(label, counts, values) for label, values in zip(learners, table, strict=True)]


def _point(split: TrainTestSplit, seconds: float, run: tuple[Learner, int, int]) -> float:
    learner, count, seed = run
    task = replace(split.task, seconds=seconds, seed=seed).with_cases(_sample(split.train_cases, count, seed))
    return mean_over(learner(task), split.test_cases)


def _sample(cases: Cases, count: int, seed: int) -> Cases:
    """`count` of the cases, drawn without replacement."""
    if cases.counts is None:
        return cases.take(np.sort(np.random.default_rng(seed).permutation(len(cases.rows))[:count]))
    return cases if count >= cases.total else cases.split(count / cases.total, seed)[1]


def formula_alone(split: TrainTestSplit) -> float | None:
    """The log-likelihood of a row if all of the formula's models are equally likely, which needs no data.

    Returns None if held-out cells are missing, since such a row stands for several models.
    """
    return None if (split.test == MISSING).any() else -math.log(count_models(split.formula))
