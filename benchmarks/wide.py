"""Likelihood, time and memory as a table gets wider, up to the limit of 10,000 columns.

    python -m benchmarks.wide [--methods guided ensemble] [--columns 1000 3001]

Each column copies another with a tenth of its cells flipped, and the columns are shuffled. There are 2,000
training rows and 500 test rows. Every learner has its default settings, and a new process.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from psdd_core.learners.methods import METHODS
from psdd_core.learners.task import Task
from psdd_core.logic.expression import TRUE
from psdd_core.logic.formula import Formula
from psdd_core.parallel import workers

FLIP, TRAIN, TEST = 0.1, 2_000, 500


def measure(method: str, columns: int) -> str:
    rng = np.random.default_rng(0)
    flips = np.array([rng.random(columns) < FLIP for _ in range(TRAIN + TEST)])
    rows = np.logical_xor.accumulate(flips, axis=1)[:, rng.permutation(columns)].astype(np.int8)
    best = columns * np.log1p(-FLIP) + flips[TRAIN:].sum() / TEST * np.log(FLIP / (1 - FLIP))
    learn, start = METHODS[method].load(), time.perf_counter()
    with workers(1):  # so that all the memory is this process's
        model = learn(Task(Formula(TRUE, tuple(f"X{i + 1}" for i in range(columns))), rows[:TRAIN]))
    seconds, megabytes = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    likelihood = model.log_likelihoods(rows[TRAIN:]).mean()
    return f"| {method} | {columns:,} | {likelihood:.1f} | {best:.1f} | {seconds:.1f} | {megabytes:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--methods", nargs="+", choices=["clt", "guided", "ensemble"], default=["guided"])
    parser.add_argument("--columns", nargs="+", type=int, default=[1_000, 3_000, 3_001, 10_000])
    arguments = parser.parse_args()
    print("| Learner | Columns | Test log-likelihood | The generator's | Seconds | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|")
    for method in arguments.methods:
        for columns in arguments.columns:
            with ProcessPoolExecutor(1) as process:
                print(process.submit(measure, method, columns).result(), flush=True)


if __name__ == "__main__":
    main()
