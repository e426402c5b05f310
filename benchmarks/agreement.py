"""How often a table contradicts the bars that a model learned from it shows on Query.

    python -m benchmarks.agreement FOLDER [--tables titanic network1] [--learner ensemble] [--seeds 3]

Evidence is every value of one category column, or pair of values of two, that at least 20 rows match. A bar
is the model's probability of a value of another category column, given that evidence. The table contradicts
a bar that lies more than 0.05 from the table's own frequency, with a two-sided binomial p below 0.01. A
number column that is not cut into bins counts as a category column.

The tables come from FOLDER, from scikit-learn, and from random Bayesian networks, whose conditional
probability tables are drawn row by row and so are full of interactions. Learners have default settings.
"""

import argparse
import logging
import time
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binom
from sklearn import datasets

import psdd_core as psdd
from psdd_core.logic.columns.column import modelled
from psdd_core.logic.expression import conjunction, literal
from psdd_core.queries.basic import marginals
from psdd_core.rows import MISSING

FEWEST_ROWS, TOLERANCE, SIGNIFICANCE = 20, 0.05, 0.01
MOST_EVIDENCE = 600
"""Where a table has more pieces of evidence than this, a seeded sample of them is checked."""

CSV_TABLES = "titanic", "penguins", "adult", "sushi"
BINARY_TABLES = "nltcs", "plants", "dna", "jester"
BUNDLED_TABLES = "iris", "wine", "diabetes", "digits"
NETWORK_SIZES = [(6, 300), (8, 1_000), (8, 10_000), (10, 3_000), (12, 1_000), (12, 20_000), (16, 5_000)]
"""The columns and training rows of each generated table."""
NETWORKS = tuple(f"network{number}" for number in range(1, len(NETWORK_SIZES) + 1))
TABLES = (*CSV_TABLES, "xor", *NETWORKS, *BUNDLED_TABLES, *BINARY_TABLES)


def network_rows(columns: int, rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Rows of a random network. Each column has two to four values and up to three parents."""
    sizes, cells = rng.integers(2, 5, columns), np.zeros((rows, columns), int)
    for child in range(columns):
        parents = rng.choice(child, min(child, int(rng.integers(1, 4))), replace=False)
        table = rng.dirichlet(np.full(sizes[child], 0.6), tuple(sizes[parents]))
        cumulative = table[tuple(cells[:, parents].T)].cumsum(axis=-1)
        cells[:, child] = (rng.random((rows, 1)) > cumulative[..., :-1]).sum(axis=1)
    letters = np.array(list("pqrs"))[cells[:, rng.permutation(columns)]]
    return pd.DataFrame(letters, columns=[f"c{number}" for number in range(columns)])


def xor_rows(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Seven fair coins, and a column y that is b xor f in 95% of the rows."""
    frame = pd.DataFrame(rng.integers(2, size=(rows, 7)), columns=list("abcdefg"))
    return frame.assign(y=frame.b ^ frame.f ^ (rng.random(rows) < 0.05))


def load(folder: Path, name: str, seed: int) -> tuple[Any, Any]:
    """The training table and the test table. The seed matters only to a generated table."""
    if name in CSV_TABLES:
        return folder / f"tables/{name}.train.csv", folder / f"tables/{name}.test.csv"
    if name in BINARY_TABLES:
        return folder / f"data/{name}.train.data", folder / f"data/{name}.test.data"
    if name in BUNDLED_TABLES:
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
        held_out = np.arange(len(frame)) % 4 == 3
        return frame[~held_out], frame[held_out]
    rng = np.random.default_rng([seed, TABLES.index(name)])
    if name == "xor":
        frame = xor_rows(3_000, rng)
    else:
        columns, rows = NETWORK_SIZES[NETWORKS.index(name)]
        frame = network_rows(columns, rows + 2_000, rng)
    return frame[:-2_000], frame[-2_000:]


class Value(NamedTuple):
    """One value of a category column, as the truth value of one variable."""

    column: str
    variable: int
    truth: bool


def category_values(data: Any) -> list[Value]:
    variables = data.formula.variables
    return [
        Value(column.name, variables.index(variable), truth)
        for column in modelled(variables, data.formula.columns)
        if not column.cuts
        for variable, truth in column.literals
    ]


def evidence(values: list[Value], matches: np.ndarray) -> Iterator[tuple[int, ...]]:
    """The indices of one value, or of two values of different columns, that enough rows match."""
    together = matches.T.astype(np.float32) @ matches.astype(np.float32)
    yield from ((i,) for i in range(len(values)) if together[i, i] >= FEWEST_ROWS)
    for i, j in combinations(range(len(values)), 2):
        if values[i].column != values[j].column and together[i, j] >= FEWEST_ROWS:
            yield i, j


def contradicted_bars(model: Any, data: Any) -> tuple[int, int]:
    """How many bars the table contradicts, and how many bars were checked."""
    values = category_values(data)
    variables, truths = [value.variable for value in values], np.array([value.truth for value in values])
    columns, cells = np.array([value.column for value in values]), data.rows[:, variables]
    matches, known = cells == truths, cells != MISSING
    pieces = list(evidence(values, matches))
    contradicted = checked = 0
    for index in np.random.default_rng(0).permutation(len(pieces))[:MOST_EVIDENCE]:
        given = list(pieces[index])
        literals = [literal(data.formula.variables[variables[i]], values[i].truth) for i in given]
        true = marginals(model, conjunction(literals))[variables].clip(0, 1)
        bars = np.where(truths, true, 1 - true)
        rows = matches[:, given].all(axis=1)
        hits, trials = matches[rows].sum(axis=0), known[rows].sum(axis=0)
        p = 2 * np.minimum(binom.cdf(hits, trials, bars), binom.sf(hits - 1, trials, bars))
        shown = ~np.isin(columns, columns[given]) & (trials > 0)
        far = abs(bars - hits / trials.clip(1)) > TOLERANCE
        contradicted += int((shown & far & (p < SIGNIFICANCE)).sum())
        checked += int(shown.sum())
    return contradicted, checked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", nargs="+", default=TABLES, choices=TABLES)
    parser.add_argument("--learner", default="guided", choices=["guided", "ensemble", "strudel"])
    parser.add_argument("--seconds", type=float, help="by default, the learner's own limit")
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    print("| Table | Contradicted | Bars | In 200 | Test log-likelihood | CPU seconds |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in arguments.tables:
        for seed in range(arguments.seeds):
            train, test = load(arguments.folder, name, seed)
            data, start = psdd.read_data(train), time.process_time()
            model = psdd.learn(arguments.learner, data, seconds=arguments.seconds, seed=seed)
            seconds = time.process_time() - start
            wrong, bars = contradicted_bars(model, data)
            likelihood = psdd.score(model, test).mean_log_likelihood
            figures = f"{wrong:,} | {bars:,} | {200 * wrong / max(bars, 1):.2f} | {likelihood:.3f}"
            print(f"| {name} | {figures} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
