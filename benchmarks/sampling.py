"""The sampler's speed on both of dd's back ends, with every circuit's model count checked.

    python -m benchmarks.sampling [FOLDER]

FOLDER/cnf holds the DIMACS files of the Circuit Model Zoo.
"""

import os
import sys
import time
import tracemalloc
from pathlib import Path
from statistics import median

from benchmarks.formulas import CNF_MODELS, PHI_MODELS, forget_compilations, hard_formulas
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.formula import read_formula
from psdd_core.logic.formula import Formula
from psdd_core.queries.basic import model_count
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings

BACK_ENDS = ("cudd", "python")


def measure(
    formula: Formula, models: int, back_end: str, seeds: int, budget: int | None = None
) -> list[float]:
    """The median size, and the median and longest times from the parsed formula to the circuit."""
    os.environ["PSDD_BDD"] = back_end
    sample(EXAMPLES["slides"].formula)  # imports are not timed
    sizes, times = [], []
    for seed in range(seeds):
        forget_compilations()
        start = time.perf_counter()
        run = sample(formula, Settings(seed=seed, max_elements=budget))
        times.append(time.perf_counter() - start)
        sizes.append(run.circuit.size)
        if model_count(run.circuit) != models:
            sys.exit(f"Seed {seed} gave a circuit with the wrong number of models.")
        del run
    return [median(sizes), median(times), max(times)]


def default_budget(problems: dict[str, tuple[Formula, int]], seeds: int, target: str) -> None:
    for name, (formula, models) in problems.items():
        figures = [measure(formula, models, back_end, seeds) for back_end in BACK_ENDS]
        times = " | ".join(f"{1e3 * usual:.1f} ({1e3 * longest:.0f})" for _, usual, longest in figures)
        print(f"| {name} | {figures[0][0]:,.0f} | {times} | {target} |", flush=True)


def large_budgets(name: str, formula: Formula, models: int) -> None:
    for budget in 20_000, 200_000:
        figures = [measure(formula, models, back_end, 5, budget) for back_end in BACK_ENDS]
        tracemalloc.start()
        sample(formula, Settings(max_elements=budget))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        rates = " | ".join(f"{size / seconds / 1e3:.0f}k" for size, seconds, _ in figures)
        print(
            f"| {name} | {budget:,} | {figures[0][0]:,.0f} | {rates} | {peak / 1e6:.0f} | 200k |", flush=True
        )


def main() -> None:
    phis = {f"φ{i}": (EXAMPLES[f"phi{i}"].formula, models) for i, models in enumerate(PHI_MODELS, 1)}
    cnfs = {
        f"{name}.cnf": (read_formula(Path(folder, "cnf", f"{name}.cnf")), models)
        for folder in sys.argv[1:]
        for name, models in CNF_MODELS.items()
    }
    print("| Formula | Elements | CUDD, ms: median (longest) | Pure Python, ms | Target, ms |")
    print("|---|--:|--:|--:|--:|")
    default_budget(phis, 30, "25")
    default_budget(hard_formulas() | cnfs, 5, "5,000")
    print("\n| Formula | Budget | Elements | CUDD, elements/s | Pure Python, elements/s | Peak MB | Target |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in "φ6", "φ7":
        large_budgets(name, *phis[name])


if __name__ == "__main__":
    main()
