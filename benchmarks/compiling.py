"""From a hard formula to an exact circuit, on both of dd's engines and beside PySDD.

    python -m benchmarks.compiling FOLDER [--all]

FOLDER holds formulas/, cnf/ and sdd/. Ours is `sample` with default settings, uncached. PySDD starts from a
balanced vtree and minimises as it goes, on the same formula as clauses. Each gets one run, in CPU time, and
every model count is checked. `--all` adds formulas that are not given to PySDD, Explore and every learner.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import TypeVar

import numpy as np
from pysdd.sdd import Fnf, SddManager, Vtree

import psdd_core as psdd
from benchmarks.formulas import INKALA, SHARED_MODELS, forget_compilations, queens, rankings, sudoku
from psdd_core.api.models import as_psdd
from psdd_core.circuit.checks import is_equivalent
from psdd_core.circuit.descent import drawn_paths
from psdd_core.circuit.mixture import parts
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.logic.expression import Expr
from psdd_core.logic.formula import Formula

BESIDE_PYSDD = "formulas/grid-colouring.txt", "cnf/s510.cnf", "cnf/s641.cnf"
SDDS = "permutation-4", "grid", "imclef07a_others", "cellcycle_FUN"
LEARNED = *SHARED_MODELS, "formulas/features.cnf", *(f"sdd/{name}.sdd" for name in SDDS)
LEARNERS = "guided", "ensemble", "strudel", "learnpsdd"
_T = TypeVar("_T")


def timed(work: Callable[[], _T]) -> tuple[_T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def ours(formula: Formula, models: int) -> str:
    seconds = []
    for engine in "cudd", "python":
        os.environ["PSDD_BDD"] = engine
        psdd.sample("A | B")  # imports are not timed
        forget_compilations()
        run, spent = timed(lambda: psdd.decompose(formula))
        if not run.models == psdd.query(run.circuit).model_count() == count_models(formula) == models:
            sys.exit("The circuit has the wrong number of models.")
        seconds.append(f"{spent:.1f}")
    del os.environ["PSDD_BDD"]
    return f"{run.circuit.size:,} | {' | '.join(seconds)}"


def clauses_of(constraint: Expr, numbers: dict[str, int]) -> list[list[int]]:
    literals = [
        numbers[arg.name] if arg.op == "var" else -numbers[arg.args[0].name] for arg in constraint.args
    ]
    exclusions = [[-a, -b] for a, b in combinations(literals, 2)]
    return {"or": [literals], "atmost": exclusions, "exactly": [literals, *exclusions]}[constraint.op]


def pysdd(formula: Formula, models: int) -> str:
    numbers = {name: x for x, name in enumerate(formula.variables, 1)}
    clauses = [clause for constraint in formula.constraints for clause in clauses_of(constraint, numbers)]
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"p cnf {len(numbers)} {len(clauses)}", *(f"{' '.join(map(str, c))} 0" for c in clauses)]
        (path := Path(folder, "f.cnf")).write_text("\n".join(lines) + "\n")
        cnf = Fnf.from_cnf_file(bytes(path))
    manager = SddManager.from_vtree(Vtree(var_count=len(numbers), vtree_type="balanced"))
    manager.auto_gc_and_minimize_on()
    root, spent = timed(lambda: manager.fnf_to_sdd(cnf))
    if root.global_model_count() != models:
        sys.exit("PySDD counts other models.")
    return f"{root.size():,} | {spent:.1f}"


def learners(formula: Formula) -> str:
    """First what Explore computes. Each learner is given one second, which compiling may overrun."""
    blank = np.full((300, len(formula.variables)), -1, np.int8)
    forget_compilations()
    _, explored = timed(lambda: (count_models(formula), psdd.steps(formula)))
    rows, seconds = drawn_paths(psdd.sample(formula), blank, np.random.default_rng(0)), [f"{explored:.1f}"]
    for name in LEARNERS:
        forget_compilations()
        model, spent = timed(lambda: psdd.learn(name, rows, formula=formula, seconds=1))  # noqa: B023
        if not is_equivalent(parts(as_psdd(model, "checked"))[0][0], formula):
            sys.exit(f"{name} lost the formula.")
        seconds.append(f"{spent:.1f}")
    return " | ".join(seconds)


def main(folder: str, everything: bool) -> None:
    problems = {name: (psdd.parse(Path(folder, name)), models) for name, models in SHARED_MODELS.items()}
    lines = [f"| {name} | {ours(*problems[name])} | {pysdd(*problems[name])} |" for name in BESIDE_PYSDD]
    print("\n| Formula | Elements | CUDD, s | Python, s | PySDD's elements | PySDD, s |\n" + "|---" * 6 + "|")
    print(*lines, sep="\n", flush=True)
    if not everything:
        return
    problems |= {
        "Inkala's sudoku, as clauses": (sudoku(INKALA, clauses=True), 1),
        "rankings of 10": (rankings(10), 3_628_800),
        "eleven queens": (queens(11), 2_680),
    }
    for name in (name for name in problems if name not in BESIDE_PYSDD):
        print(f"| {name} | {ours(*problems[name])} | | |", flush=True)
    print(f"\n| Formula | Explore, s | {', s | '.join(LEARNERS)}, s |\n" + "|---" * 6 + "|")
    for name in LEARNED:
        print(f"| {name} | {learners(psdd.parse(Path(folder, name)))} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1], "--all" in sys.argv)
