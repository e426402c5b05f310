"""How an ensemble's likelihood grows with its members and its time."""

from dataclasses import replace
from typing import NamedTuple

from psdd_core.circuit.mixture import Mixture
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.learners.ensemble.learner import SECONDS, grow_ensemble
from psdd_core.learners.ensemble.weighting import Weighting
from psdd_core.progress import Progress, silent
from psdd_core.rows import Floats


class History(NamedTuple):
    """The finished mixture. The other fields have one entry for each stage of its growth."""

    mixture: Mixture
    members: list[int]
    seconds: list[float]
    train: Floats
    test: Floats
    """The mean log-likelihoods of the training cases and of the held-out cases."""


def ensemble_history(
    split: TrainTestSplit,
    members: int,
    weighting: Weighting,
    guided: bool,
    seed: int,
    progress: Progress = silent,
) -> History:
    """Grow an ensemble up to `members` members, within the default time limit.

    The held-out rows are scored only after the ensemble is finished, so they cannot influence it.
    """
    task = replace(split.task, seconds=SECONDS, seed=seed, progress=progress)
    ensemble = grow_ensemble(task, members, weighting, guided)
    return History(
        ensemble.mixture,
        [stage.members for stage in ensemble.history],
        [stage.seconds for stage in ensemble.history],
        ensemble.curve(split.train, split.train_counts),
        ensemble.curve(split.test, split.test_counts),
    )
