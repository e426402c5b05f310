"""Learners side by side, on the same rows."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from psdd_core.circuit.mixture import Psdd
from psdd_core.circuit.model import Model
from psdd_core.experiments.accuracy import accuracy, most_common
from psdd_core.experiments.estimates import Estimate, mean_of
from psdd_core.experiments.forbidden import forbidden_probability
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.figures import fixed
from psdd_core.learners.methods import Method, method_named
from psdd_core.learners.task import Learner
from psdd_core.logic.bdd.manager import new_manager
from psdd_core.logic.columns.column import Column
from psdd_core.parallel import parallel_map
from psdd_core.progress import Progress, silent
from psdd_core.queries.divergence import divergence
from psdd_core.rows import Cases, Floats


@dataclass(frozen=True, eq=False)
class Entry:
    """One learner's model, with its time and its scores."""

    label: str
    model: Model
    seconds: float
    log_likelihoods: Floats
    """The log-likelihood of each held-out row."""
    forbidden: Estimate
    """The probability of the worlds that the formula forbids."""
    held_out: Cases

    @property
    def likelihood(self) -> Estimate:
        return mean_of(self.log_likelihoods, self.held_out.counts)

    def behind(self, other: "Entry") -> Estimate:
        """How far this model's mean log-likelihood is below the other's.

        The difference is paired row by row, which gives a much narrower interval than comparing two means.
        """
        return mean_of(other.log_likelihoods - self.log_likelihoods, self.held_out.counts)


def learn(
    learner: Learner, split: TrainTestSplit, seconds: float | None, seed: int, progress: Progress = silent
) -> Model:
    return learner(replace(split.task, seconds=seconds, seed=seed, progress=progress))


def enter(
    split: TrainTestSplit,
    label: str,
    learner: Learner,
    seconds: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Entry:
    """Learn from the training rows alone, then score the held-out ones."""
    new_manager()  # load dd and the learner first, so that importing is not timed
    if isinstance(learner, Method):
        learner.load()
    start = time.perf_counter()
    model = learn(learner, split, seconds, seed, progress)
    spent = time.perf_counter() - start
    forbidden = forbidden_probability(model, split.formula)
    return Entry(label, model, spent, model.log_likelihoods(split.test), forbidden, split.test_cases)


def compare(
    split: TrainTestSplit, methods: Sequence[str], seconds: float | None = None, seed: int = 0
) -> list[Entry]:
    """Run the named learners in parallel, one on each core, each within `seconds`."""
    chosen = [method_named(name) for name in methods]
    return list(parallel_map(partial(_enter_method, split, seconds, seed), chosen))


def _enter_method(split: TrainTestSplit, seconds: float | None, seed: int, method: Method) -> Entry:
    return enter(split, method.title, method, seconds, seed)


def ranked(entries: Sequence[Entry]) -> list[Entry]:
    """The entries, with the best held-out likelihood first."""
    return sorted(entries, key=lambda entry: -entry.likelihood.value)


class Accuracies(NamedTuple):
    """How often each learner's model predicts one column correctly on the held-out rows."""

    learners: dict[str, Estimate]
    """The accuracy of each learner, by its label."""
    most_common: str
    baseline: Estimate
    """The accuracy of always answering the most common value."""

    @classmethod
    def of(cls, entries: Sequence[Entry], split: TrainTestSplit, column: Column) -> "Accuracies":
        learners = {entry.label: accuracy(entry.model, split, column) for entry in entries}
        return cls(learners, *most_common(split, column))

    def fields(self, entry: Entry) -> dict[str, object]:
        return {
            "accuracy": self.learners[entry.label].value,
            "accuracy_margin": self.learners[entry.label].margin,
            "most_common_value": self.most_common,
            "most_common_accuracy": self.baseline.value,
        }


def divergence_cells(entries: Sequence[Entry], progress: Progress = silent) -> list[list[str]]:
    """A table of the KL divergences, both ways, between the first entry and each other. All must be PSDDs.

    "≈" marks an estimate from drawn worlds.
    """

    def cell(first: Entry, second: Entry) -> str:
        nats, exact = divergence(cast(Psdd, first.model), cast(Psdd, second.model))
        return fixed(nats) if exact else f"≈ {fixed(nats)}"

    best, *others = entries
    cells = [["Learner Q", f"KL({best.label} ‖ Q)", f"KL(Q ‖ {best.label})"]]
    for done, other in enumerate(others):
        progress(done / len(others), other.label)
        cells.append([other.label, cell(best, other), cell(other, best)])
    return cells


def standings(entries: Sequence[Entry], accuracies: Accuracies | None = None) -> list[dict[str, object]]:
    """A record for each entry, the best first. Each margin is half the width of a 95% interval."""
    entries = ranked(entries)
    return [
        {
            "learner": entry.label,
            "rows": entry.held_out.total,
            "impossible_rows": entry.held_out.take(np.isinf(entry.log_likelihoods)).total,
            "mean_log_likelihood": entry.likelihood.value,
            "margin": entry.likelihood.margin,
            "behind_best": entry.behind(entries[0]).value,
            "behind_best_margin": entry.behind(entries[0]).margin,
            "size": entry.model.size,
            "seconds": entry.seconds,
            "waste": entry.forbidden.value,
            "waste_margin": entry.forbidden.margin,
            **(accuracies.fields(entry) if accuracies else {}),
        }
        for entry in entries
    ]
