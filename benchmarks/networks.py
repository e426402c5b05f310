"""Bayesian networks as PSDDs, beside pyAgrum's lazy propagation on one thread.

    python -m benchmarks.networks FOLDER [--networks asia alarm] [--rows 10000]

FOLDER/networks holds NAME.bif. The rows are drawn from the network, and each cell is then hidden with
probability one half. Both programs give the distribution of the network's middle variable in each row. Our
time includes reading the rows from a data frame.
"""

import argparse
import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyagrum

import psdd_core as psdd
from psdd_core.files.bif import read_bif

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def pyagrum_network(path: Path) -> Any:
    """The file's tables in pyAgrum, whose own reader refuses values such as Asy/Patch."""
    network, variables = pyagrum.BayesNet(), read_bif(path.read_text(), path.name).variables
    for variable in variables:
        network.add(pyagrum.LabelizedVariable(variable.name, "", list(variable.values)))
    for variable in variables:
        for parent in reversed(variable.parents):  # pyAgrum's first parent changes fastest.
            network.addArc(parent, variable.name)
        network.cpt(variable.name).fillWith(variable.table.ravel().tolist())
    return network


def pyagrum_posteriors(network: Any, rows: pd.DataFrame, asked: str) -> Any:
    evidence = [
        {name: value for name, value in row.items() if isinstance(value, str)}
        for row in rows.to_dict("records")
    ]
    engine = pyagrum.LazyPropagation(network)
    engine.setNumberOfThreads(1)
    engine.addTarget(asked)

    def posterior(observed: dict[Any, str]) -> Any:
        engine.setEvidence(observed)
        return engine.posterior(asked).tolist()

    return timed(lambda: np.array([posterior(observed) for observed in evidence]))


def measure(path: Path, count: int) -> str:
    circuit, opening = timed(lambda: psdd.load(path))
    peer = pyagrum_network(path)
    asked = circuit.columns[len(circuit.columns) // 2].name
    rows = psdd.query(circuit).draw_table(count).frame().drop(columns=asked).astype(str)
    rows = rows.mask(np.random.default_rng(0).random(rows.shape) < 0.5)
    ours, our_seconds = timed(lambda: psdd.predict(circuit, rows, asked))
    theirs, their_seconds = pyagrum_posteriors(peer, rows, asked)
    order = [peer.variable(asked).labels().index(value) for value in ours.column.values]
    difference = np.abs(ours.probabilities - theirs[:, order]).max()
    return (
        f"| {path.stem} | {circuit.size:,} | {opening:.2f} s | {their_seconds:.2f} s | {our_seconds:.2f} s "
        f"| {their_seconds / our_seconds:.1f} | {difference:.0e} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--networks", nargs="+", default=["asia", "child", "alarm", "insurance"])
    parser.add_argument("--rows", type=int, default=10_000)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    print("| | Elements | Opening | pyAgrum | `predict` | Times as fast | Largest difference |")
    print("|---" + "|--:" * 6 + "|")
    for name in arguments.networks:
        print(measure(arguments.folder / "networks" / f"{name}.bif", arguments.rows), flush=True)


if __name__ == "__main__":
    main()
