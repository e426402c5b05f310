"""Every learner with its default settings, beside published figures, or deeprob-kit where that has it.

    python -m benchmarks.learners FOLDER [--methods clt cnet] [--data nltcs bbc]

FOLDER/data holds NAME.train.data, NAME.valid.data and NAME.test.data. deeprob-kit is needed only for clt
and learnspn.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from psdd_core.learners.methods import METHODS
from psdd_core.learners.task import Task
from psdd_core.logic.expression import TRUE
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Rows

DATA = ("nltcs", "plants", "jester", "dna")

Scorer = Callable[[Rows], Floats]

# LearnPSDD, bagged or not, and Strudel: Dang, Vergari and Van den Broeck, PGM 2020. Cutset networks and XPCs:
# Di Mauro et al., UAI 2021. HCLT: the mean of Liu and Van den Broeck's five logged runs. No release of
# deeprob-kit has a CNet, so that one cannot be run here.
STRUDEL = {"nltcs": "-6.06", "plants": "-13.72", "jester": "-55.30", "dna": "-87.10"}
PUBLISHED = {
    "cnet": {
        "nltcs": "-6.043 (deeprob-kit, recorded)",
        "plants": "-13.512 (deeprob-kit, recorded)",
        "jester": "-55.311 (deeprob-kit, recorded)",
        "dna": "-87.662 (deeprob-kit, recorded)",
    },
    "learnpsdd": {"nltcs": "-6.03", "plants": "-13.49", "jester": "-54.63", "dna": "-83.02"},
    "strudel": STRUDEL,
    "guided": {name: f"{figure} (Strudel)" for name, figure in STRUDEL.items()},
    "ensemble": {
        "nltcs": "-5.99 (bagged LearnPSDD)",
        "plants": "-11.99 (40 random cutset networks)",
        "jester": "-51.29 (bagged LearnPSDD)",
        "dna": "-79.05 (HCLT)",
        "bbc": "-248.34 (structured XPCs)",
    },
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


def run_peer(method: str, train: Rows, valid: Rows, test: Rows) -> str:
    with warnings.catch_warnings(action="ignore"):
        PEERS[method](train[:20, :3], valid[:20, :3])  # imports are not timed
        start = time.perf_counter()
        scorer = PEERS[method](train, valid)
        seconds = time.perf_counter() - start
        return f"{scorer(test).mean():.3f} (deeprob-kit, {seconds:.2f} s in this run)"


def measure(method: str, name: str, train: Rows, valid: Rows, test: Rows) -> str:
    """One line of the table."""
    peer = run_peer(method, train, valid, test) if method in PEERS else PUBLISHED[method].get(name, "")
    formula = Formula(TRUE, tuple(f"X{i + 1}" for i in range(train.shape[1])))
    METHODS[method].load()  # imports are not timed
    start = time.perf_counter()
    model = METHODS[method](Task(formula, train, valid))
    seconds, likelihood = time.perf_counter() - start, model.log_likelihoods(test).mean()
    return f"| {method} | {name} | {likelihood:.3f} | {seconds:.2f} | {model.size:,} | {peer} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--data", nargs="+", default=DATA)
    arguments = parser.parse_args()
    print("| Learner | Data | Test log-likelihood | Seconds | Size | Peer |")
    print("|---|---|--:|--:|--:|---|")
    for method in arguments.methods:
        for name in arguments.data:
            print(measure(method, name, *load(arguments.folder, name)), flush=True)


if __name__ == "__main__":
    main()
