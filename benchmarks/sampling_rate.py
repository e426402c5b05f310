"""Elements for each second of CPU time through `psdd.sample`, from a formula's text to its circuit.

    python -m benchmarks.sampling_rate [OTHER]

OTHER is a checkout of another version. Each version runs in a process of its own. They take turns of a few
seeds each, so that both meet the machine in the same state.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from psdd_core.examples.catalogue import EXAMPLES

CASES = {
    "phi1": (100, 10, None),
    "phi1, parsed each time": (100, 10, None),
    "phi4": (100, 1, None),
    "phi5": (100, 1, None),
    "phi6": (3, 1, 200_000),
    "phi7": (3, 1, 200_000),
}
"""The turns, the seeds in a turn, and the budget."""
SAMPLER = """
import json, sys, time
import psdd_core as psdd

psdd.sample("A | B")  # imports are not timed
for texts, variables, seeds, budget in map(json.loads, sys.stdin):
    start = time.process_time()
    calls = zip(texts, seeds)
    sizes = [psdd.sample(t, variables=variables, seed=s, max_elements=budget).size for t, s in calls]
    print(sum(sizes), time.process_time() - start, flush=True)
"""


def start(checkout: Path) -> "subprocess.Popen[str]":
    environment, pipe = os.environ | {"PYTHONPATH": str(checkout)}, subprocess.PIPE
    command = [sys.executable, "-c", SAMPLER]
    return subprocess.Popen(command, cwd=checkout, env=environment, stdin=pipe, stdout=pipe, text=True)


def turn(sampler: "subprocess.Popen[str]", name: str, seeds: range, budget: int | None) -> list[float]:
    """The elements and the seconds."""
    assert sampler.stdin and sampler.stdout
    key, _, anew = name.partition(",")
    example = EXAMPLES[key]
    # `sample` remembers its last few texts. Blanks at the end make each a new one.
    texts = [example.text + " " * (seed % 10 if anew else 0) for seed in seeds]
    print(json.dumps([texts, example.variables, list(seeds), budget]), file=sampler.stdin, flush=True)
    return [float(number) for number in sampler.stdout.readline().split()]


def main() -> None:
    checkouts = [Path(__file__).parents[1], *(Path(other).resolve() for other in sys.argv[1:2])]
    print("| Formula | Elements/s |" + " The other's | Ratio |" * (len(checkouts) - 1))
    print("|---|--:|" + "--:|--:|" * (len(checkouts) - 1))
    with ExitStack() as stack:
        samplers = [stack.enter_context(start(checkout)) for checkout in checkouts]
        for name, (turns, seeds, budget) in CASES.items():
            rows = [range(first, first + seeds) for first in range(0, turns * seeds, seeds)]
            elements, seconds = np.sum([[turn(s, name, row, budget) for s in samplers] for row in rows], 0).T
            ours, *others = elements / seconds
            beside = "".join(f" {other / 1e3:.0f}k | {ours / other:.2f} |" for other in others)
            print(f"| {name.replace('phi', 'φ')} | {ours / 1e3:.0f}k |{beside}", flush=True)


if __name__ == "__main__":
    main()
