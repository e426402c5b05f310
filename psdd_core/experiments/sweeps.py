"""Many sampled circuits, each fitted and scored on the same rows."""

import math
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.model import Model
from psdd_core.circuit.scoring import score
from psdd_core.drawing.plots import Series
from psdd_core.errors import PsddError
from psdd_core.experiments.estimates import log_mean_likelihood
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.learners.sampled import Sampler
from psdd_core.logic.columns.column import modelled
from psdd_core.logic.names import listed
from psdd_core.parallel import parallel_map
from psdd_core.progress import Progress, silent
from psdd_core.rows import Cases, Floats, Rows
from psdd_core.sampling.settings import Settings

P_VALUES = tuple(step / 10 for step in range(11))


class Trial(NamedTuple):
    """One sampled circuit's settings, size and mean log-likelihoods."""

    settings: Settings
    size: int
    train: float
    """The mean over all the training rows. It is -inf if a weight of 0 rules out one of them."""
    test: float


def trial(split: TrainTestSplit, sampler: Sampler) -> Trial:
    """Sample one circuit, fit it to the training rows, and score it."""
    return _scored(split, sampler.settings, sampler(split.task))


def _scored(split: TrainTestSplit, settings: Settings, circuit: Model) -> Trial:
    return Trial(
        settings, circuit.size, mean_over(circuit, split.train_cases), mean_over(circuit, split.test_cases)
    )


def mean_over(model: Model, rows: Rows | Cases) -> float:
    """The mean log-likelihood of all the rows. It is -inf if the model rules out any of them."""
    result = score(model, rows)
    return -np.inf if result.impossible_rows else result.mean_log_likelihood


def trials(split: TrainTestSplit, samplers: Sequence[Sampler], progress: Progress = silent) -> list[Trial]:
    done: list[Trial] = []
    for result in parallel_map(partial(trial, split), samplers):
        done.append(result)
        progress(len(done) / len(samplers), f"circuit {len(done)} of {len(samplers)}")
    return done


def ranking(mine: Trial, others: Sequence[Trial]) -> tuple[list[Trial], int]:
    """All the circuits with the best held-out likelihood first, and the rank of the user's, `mine`.

    `mine` comes first among the circuits that it ties with, so its rank is also its position in the list. If
    it is among the `others` too, it is listed once.
    """
    rivals = [
        each for each in others if each.settings != mine.settings or not np.allclose(each[1:], mine[1:])
    ]
    rivals.sort(key=attrgetter("test"), reverse=True)
    better = sum(each.test > mine.test and not is_tied(each, mine) for each in rivals)
    return [*rivals[:better], mine, *rivals[better:]], better + 1


def is_tied(first: Trial, second: Trial) -> bool:
    """Whether two circuits' held-out likelihoods differ by no more than rounding errors."""
    return math.isclose(first.test, second.test, rel_tol=0, abs_tol=1e-9)


def summary(circuits: Sequence[Trial], split: TrainTestSplit) -> dict[str, tuple[float, float]]:
    """Training and held-out log-likelihood per row. Best and worst are judged on the held-out rows."""
    best, worst = max(circuits, key=attrgetter("test")), min(circuits, key=attrgetter("test"))
    train, test = np.array([(each.train, each.test) for each in circuits]).T
    return {
        "Best": (best.train, best.test),
        "Average": (train.mean(), test.mean()),
        "Worst": (worst.train, worst.test),
        "Log of the mean likelihood": (
            log_mean_likelihood(train * split.train_cases.total) / split.train_cases.total,
            log_mean_likelihood(test * split.test_cases.total) / split.test_cases.total,
        ),
    }


def across_p(sampler: Sampler, count: int) -> list[Sampler]:
    """`count` samplers for each marginalization probability p. Every p gets the same seeds and vtrees."""
    return [sampler.reseeded(seed, marginalize=p) for p in P_VALUES for seed in range(count)]


def against_p(results: Sequence[Trial]) -> tuple[Series, Series, Series]:
    """Training likelihood, held-out likelihood and size, for each p that has trials."""
    by_p: dict[float, list[tuple[float, float, int]]] = {}
    for each in results:
        by_p.setdefault(each.settings.marginalize, []).append((each.train, each.test, each.size))
    train, test, size = np.array(list(by_p.values())).transpose(2, 0, 1)
    return (
        Series.spread("Training", list(by_p), train),
        Series.spread("Held-out", list(by_p), test),
        Series.spread("Size", list(by_p), size),
    )


def trial_by_row(split: TrainTestSplit, settings: Settings, model: Model) -> tuple[Trial, Floats, Floats]:
    """The model's trial, with the log-likelihood of each training row and each held-out row."""
    variables = split.formula.variables
    if differing := sorted(set(model.variables) ^ set(variables)):
        names = [column.name for column in modelled(differing, model.columns + split.formula.columns)]
        raise PsddError(
            f"The selected circuit and the data differ in {listed(names, 5)}, or in their values or bins. "
            "Choose another under Circuit, or upload a table like the one that the circuit was learned from."
        )
    order = [variables.index(name) for name in model.variables]
    train, test = (model.log_likelihoods(rows[:, order]) for rows in (split.train, split.test))
    return (
        Trial(settings, model.size, split.train_cases.mean(train), split.test_cases.mean(test)),
        train,
        test,
    )
