"""Every learner beside its target, and beside deeprob-kit where that has the learner.

    python -m benchmarks.learners FOLDER [--methods clt cnet] [--data nltcs dna]

FOLDER/data holds NAME.train.data, NAME.valid.data and NAME.test.data. Run it in the benchmarks' environment.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from psdd_core.learners.methods import METHODS
from psdd_core.learners.task import Task
from psdd_core.logic.expression import TRUE
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Rows

DATA = ("nltcs", "plants", "jester", "dna")
OVERRUN = 1.05
"""A learner that is given a time limit may take this much of it, to finish the step in hand."""

Scorer = Callable[[Rows], Floats]


class Target(NamedTuple):
    source: str
    likelihood: float
    slack: float
    """The share by which ours may fall short."""
    seconds: float


def published(
    source: str, likelihoods: list[float], slacks: list[float], seconds: list[float]
) -> dict[str, Target]:
    figures = zip(likelihoods, slacks, seconds, strict=True)
    return {name: Target(source, *figure) for name, figure in zip(DATA, figures, strict=True)}


# LearnPSDD and Strudel: Dang, Vergari and Van den Broeck, PGM 2020. Strudel gets a tenth of their time.
STRUDEL = [-6.06, -13.72, -55.30, -87.10]
TARGETS = {
    # No release of deeprob-kit has a CNet, so that one cannot be run here.
    "cnet": published(
        "deeprob-kit, recorded", [-6.043, -13.512, -55.311, -87.662], [0.01] * 4, [0.5, 2.4, 2.0, 0.2]
    ),
    "learnspn": published(
        "deeprob-kit, recorded", [-6.063, -12.939, -53.251, -83.069], [0.01] * 4, [0.5, 5.3, 7.7, 3.0]
    ),
    "learnpsdd": published(
        "published", [-6.03, -13.49, -54.63, -83.02], [0.01, 0.03, 0.03, 0.01], [60, 120, 120, 60]
    ),
    "strudel": published("published", STRUDEL, [0.01] * 4, [4.2, 191, 28, 8.7]),
    "guided": published("Strudel, published", STRUDEL, [0] * 4, [5] * 4),
    "ensemble": published("our goal", [-6.00, -12.90, -52.60, -82.50], [0] * 4, [30] * 4),
}


def load(folder: Path, name: str) -> list[Rows]:
    """The training, validation and test rows."""
    paths = (folder / f"data/{name}.{part}.data" for part in ("train", "valid", "test"))
    return [np.loadtxt(path, np.int8, delimiter=",") for path in paths]


def peer_clt(train: Rows, valid: Rows) -> Scorer:
    from deeprob.spn.structure.cltree import BinaryCLT

    tree = BinaryCLT(list(range(train.shape[1])), root=0)
    tree.fit(train.astype(np.float32), [[0, 1]] * train.shape[1], alpha=0.1, random_state=0)
    return lambda rows: tree.log_likelihood(rows.astype(np.float32))


def peer_learnspn(train: Rows, valid: Rows) -> Scorer:
    """The best of four on the validation rows, as ours is tuned on them. Both times include the tuning."""
    from deeprob.spn.algorithms.inference import log_likelihood
    from deeprob.spn.learning.wrappers import learn_estimator
    from deeprob.spn.structure.leaf import Bernoulli

    width = train.shape[1]
    learn = partial(
        learn_estimator, train.astype(np.float32), [Bernoulli] * width, [[0, 1]] * width, split_cols="gvs"
    )
    networks = [
        learn(learn_leaf=leaf, min_rows_slice=rows, random_state=0, verbose=False)
        for leaf in ("mle", "binary-clt")
        for rows in (128, 1024)
    ]
    best = max(networks, key=lambda network: log_likelihood(network, valid.astype(np.float32)).mean())
    return lambda rows: log_likelihood(best, rows.astype(np.float32))


PEERS = {"clt": peer_clt, "learnspn": peer_learnspn}


def run_peer(method: str, train: Rows, valid: Rows, test: Rows) -> Target:
    with warnings.catch_warnings(action="ignore"):
        PEERS[method](train[:20, :3], valid[:20, :3])  # imports are not timed
        start = time.perf_counter()
        scorer = PEERS[method](train, valid)
        seconds = time.perf_counter() - start
        return Target(f"deeprob-kit, {seconds:.2f} s in this run", float(scorer(test).mean()), 0.01, seconds)


def measure(method: str, name: str, train: Rows, valid: Rows, test: Rows) -> str:
    """One line of the table. A peer that runs here sets the time; its better likelihood counts."""
    targets = [TARGETS[method][name]] if name in TARGETS.get(method, {}) else []
    targets += [run_peer(method, train, valid, test)] if method in PEERS else []
    allowed = targets[-1].seconds if targets else np.inf
    # The PSDD learners use the time that they are given; the baselines stop when they are done.
    limit = allowed if targets and METHODS[method].keeps_formula else None
    task = Task(Formula(TRUE, tuple(f"X{i + 1}" for i in range(train.shape[1]))), train, valid, limit)
    METHODS[method].load()  # imports are not timed
    start = time.perf_counter()
    model = METHODS[method](task)
    seconds, likelihood = time.perf_counter() - start, model.log_likelihoods(test).mean()
    cells = [method, name, f"{likelihood:.3f}", f"{seconds:.2f}", f"{model.size:,}"]
    if targets:
        floor = max(target.likelihood * (1 + target.slack) for target in targets)
        met = likelihood >= floor and (method == "clt" or seconds <= allowed * (OVERRUN if limit else 1))
        peers = "; ".join(f"{target.likelihood:.3f} ({target.source})" for target in targets)
        cells += [
            peers,
            f"{floor:.3f}",
            "" if method == "clt" else f"{allowed:.2f}",
            "yes" if met else "**no**",
        ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--data", nargs="+", default=DATA)
    arguments = parser.parse_args()
    print("| Learner | Data | Test log-likelihood | Seconds | Size | Peer | Target | Target seconds | Met |")
    print("|---|---|--:|--:|--:|---|--:|--:|---|")
    for method in arguments.methods:
        for name in arguments.data:
            print(measure(method, name, *load(arguments.folder, name)), flush=True)


if __name__ == "__main__":
    main()
