"""The ensemble in half the time of deeprob-kit's ten XPCs, and on dna with its constraint.

    python -m benchmarks.ensemble FOLDER [--data nltcs dna]

FOLDER/data holds NAME.train.data, NAME.valid.data and NAME.test.data. Run it in the benchmarks' environment.
The XPCs get the best of 16 settings on the validation rows, and only that setting's time counts.
"""

import argparse
import io
import time
from contextlib import redirect_stdout
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from deeprob.spn.algorithms.inference import log_likelihood
from deeprob.spn.learning.xpc import learn_expc

from benchmarks.formulas import triples
from benchmarks.learners import DATA, load
from psdd_core.learners.ensemble import learner as ensemble
from psdd_core.learners.task import Task
from psdd_core.logic.expression import TRUE, Expr
from psdd_core.logic.formula import Formula
from psdd_core.rows import Rows

SEEDS = range(3)

Setting = tuple[int, int, tuple[int, int]]
"""The level of shared structure, the fewest rows in a part, and a conjunction's length and arity."""


def ten_xpcs(train: Rows, valid: Rows, test: Rows) -> tuple[float, float]:
    """Their mean test log-likelihood and seconds."""

    def learn(setting: Setting) -> tuple[Any, float]:
        level, fewest, (length, arity) = setting
        rows, start = train.astype(np.float32), time.perf_counter()
        with redirect_stdout(io.StringIO()):
            model, _ = learn_expc(rows, 10, False, level, fewest, length, arity)
        return model, time.perf_counter() - start

    def score(model: Any, rows: Rows) -> float:
        return float(log_likelihood(model, rows.astype(np.float32)).mean())

    def validated(setting: Setting) -> float:
        try:
            return score(learn(setting)[0], valid)
        except KeyError:  # deeprob-kit fails on some settings
            return -np.inf

    settings = product((0, 1), (64, 128, 256, 512), ((2, 4), (3, 8)))
    best = max(settings, key=validated)
    models, seconds = zip(*(learn(best) for _ in SEEDS), strict=True)
    return score(models[0], test), median(seconds)


def line(name: str, known: Expr, parts: list[Rows], seconds: float, peer: str) -> str:
    """Ours with the median of several seeds' likelihoods and times; a long run has one seed."""
    train, valid, test = parts
    formula = Formula(known, tuple(f"X{i + 1}" for i in range(train.shape[1])))
    results = []
    for seed in SEEDS if seconds < 5 else SEEDS[:1]:
        start = time.perf_counter()
        mixture = ensemble.learn(Task(formula, train, valid, seconds, seed))
        results.append((time.perf_counter() - start, mixture.log_likelihoods(test).mean()))
    spent, likelihood = np.median(results, axis=0)
    return f"| {name} | {likelihood:.3f} | {spent:.2f} | {peer} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", nargs="+", default=DATA)
    arguments = parser.parse_args()
    print("| Data | Test log-likelihood | Seconds | Ten XPCs |")
    print("|---|--:|--:|---|")
    for name in arguments.data:
        parts = load(arguments.folder, name)
        likelihood, seconds = ten_xpcs(*parts)
        print(line(name, TRUE, parts, seconds / 2, f"{likelihood:.3f} in {seconds:.2f} s"), flush=True)
        if name == "dna":
            print(line("dna with its constraint", triples(60).expr, parts, 30, ""), flush=True)


if __name__ == "__main__":
    main()
