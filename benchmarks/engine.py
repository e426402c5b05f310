"""The engine's speed beside libcirkit's, and how its time and memory grow.

    python -m benchmarks.engine FOLDER

FOLDER/circuits and FOLDER/data hold the Circuit Model Zoo's circuits and their data sets. Both sides use one
thread, and each time is the best of three. libcirkit gets its best batch size and its compilation for free,
while our set-up is timed every time. Our fit is set against its forward pass, which any fit would need,
and which costs it the same with missing cells. It takes some minutes to compile the largest circuit.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.cirkit_peer import Peer
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.circuit.scoring import score
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.models import load_model
from psdd_core.queries.basic import draw_rows
from psdd_core.rows import MISSING, Rows
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings

PUBLISHED = {"nltcs": -6.044764, "jester": -54.429660, "plants": -13.354223}
BATCHES = (64, 128, 256, 512, 1024, 2048)
MISSING_SHARE = 0.2

Task = Callable[[Circuit, Rows], object]
TASKS: dict[str, tuple[Task, int]] = {
    "Fitting": (fit, 20),
    "Total likelihood": (score, 20),
    "Per row": (Circuit.log_likelihoods, 5),
    "Missing cells": (Circuit.log_likelihoods, 2),
}
"""Each with its target, as a multiple of libcirkit's speed."""


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def afresh(task: Task, circuit: Circuit, rows: Rows) -> None:
    task(replace(circuit), rows)  # a copy has no schedule yet


def rows_for(task: str, rows: Rows) -> Rows:
    if task != "Missing cells":
        return rows
    return np.where(np.random.default_rng(0).random(rows.shape) < MISSING_SHARE, MISSING, rows)


def beside_libcirkit(folder: Path, name: str) -> None:
    circuit = load_model(folder / "circuits" / f"{name}.psdd")
    test = np.loadtxt(folder / "data" / f"{name}.test.data", np.int8, delimiter=",")
    assert isinstance(circuit, Circuit)
    if abs(score(circuit, test).mean_log_likelihood - PUBLISHED[name]) > 1e-6:
        sys.exit(f"{name} does not score as published.")
    peer = Peer(circuit)
    for rows in test[:64], rows_for("Missing cells", test[:64]):
        if not np.allclose(peer.log_likelihoods(rows), circuit.log_likelihoods(rows), atol=1e-3):
            sys.exit(f"We and libcirkit disagree on {name}.")
    theirs = max(circuit.size * n / seconds(partial(peer.log_likelihoods, test[:n])) for n in BATCHES)
    for title, (task, target) in TASKS.items():
        ours = circuit.size * len(test) / seconds(partial(afresh, task, circuit, rows_for(title, test)))
        speeds = f"{ours / 1e6:,.0f}M | {theirs / 1e6:,.0f}M | {ours / theirs:.1f}×"
        print(f"| {name} | {title} | {speeds} | {target}× |", flush=True)


def growth(title: str, base_rows: int) -> None:
    cells = []
    for elements, count in (2_000, base_rows), (2_000, 10 * base_rows), (20_000, base_rows):
        circuit = sample(EXAMPLES["phi6"].formula, Settings(max_elements=elements)).circuit
        work = partial(afresh, TASKS[title][0], circuit, rows_for(title, draw_rows(circuit, count)))
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        cells.append(f"{1e3 * seconds(work):,.0f} ms, {peak / 1e6:.0f} MB")
    print(f"| {title} | {base_rows:,} | {' | '.join(cells)} | 10× |", flush=True)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("| Circuit | Task | Elements × rows a second | libcirkit | Ratio | Target |\n" + "|---" * 6 + "|")
    for name in PUBLISHED:
        beside_libcirkit(Path(sys.argv[1]), name)
    print("\n| φ6 | Rows | 2,000 elements | 10× the rows | 10× the elements | Target, at most about |")
    print("|---" * 6 + "|")
    for title in TASKS:
        growth(title, 5_000 if title == "Missing cells" else 100_000)


if __name__ == "__main__":
    main()
