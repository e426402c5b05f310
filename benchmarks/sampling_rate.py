"""Elements for each second of CPU time through `psdd.sample`, from a formula's text to its circuit.

    python -m benchmarks.sampling_rate [OTHER]

OTHER is a checkout of another version. The two take turns, each in a process of its own, and the best of
five turns counts. A turn samples one circuit for each of a row of seeds.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from psdd_core.examples.catalogue import EXAMPLES

CASES = {
    "phi1": (300, None),
    "phi4": (30, None),
    "phi5": (30, None),
    "phi6": (1, 200_000),
    "phi7": (1, 200_000),
}
"""The number of seeds, and the budget."""
TURNS = 5
TURN = """
import json, sys, time
import psdd_core as psdd

psdd.sample("A | B")  # imports are not timed
for text, variables, seeds, budget in json.load(sys.stdin):
    start = time.process_time()
    sizes = [psdd.sample(text, variables=variables, seed=s, max_elements=budget).size for s in range(seeds)]
    print(sum(sizes) / (time.process_time() - start))
"""


def rates(checkout: Path) -> list[float]:
    cases = [(EXAMPLES[name].text, EXAMPLES[name].variables, *case) for name, case in CASES.items()]
    done = subprocess.run(
        [sys.executable, "-c", TURN],
        input=json.dumps(cases),
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return [float(line) for line in done.stdout.split()]


def main() -> None:
    checkouts = [Path(__file__).parents[1], *(Path(other).resolve() for other in sys.argv[1:2])]
    turns = [[rates(checkout) for checkout in checkouts] for _ in range(TURNS)]
    best = [[max(each) for each in zip(*own, strict=True)] for own in zip(*turns, strict=True)]
    print(f"| | {' | '.join(name.replace('phi', 'φ') for name in CASES)} |\n|---|{'--:|' * len(CASES)}")
    for name, row in zip(("This version", "The other"), best, strict=False):
        print(f"| {name} | {' | '.join(f'{rate / 1e3:.0f}k' for rate in row)} |")
    if best[1:]:
        print(f"| Ratio | {' | '.join(f'{ours / other:.2f}' for ours, other in zip(*best, strict=True))} |")


if __name__ == "__main__":
    main()
