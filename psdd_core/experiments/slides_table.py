"""The results table of the slides, run again on generated data."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from psdd_core.drawing.plots import Series
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.examples.generators import FAULT
from psdd_core.experiments.estimates import log_mean_likelihood, mean_of
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.experiments.sweeps import trial
from psdd_core.learners.methods import METHODS
from psdd_core.learners.sampled import Sampler
from psdd_core.learners.task import Task
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted
from psdd_core.logic.truth import holds
from psdd_core.parallel import parallel_map
from psdd_core.progress import Progress, silent
from psdd_core.rows import Floats, Rows
from psdd_core.sampling.settings import Settings

CIRCUITS, TRAIN_ROWS, TEST_ROWS = 10, 160, 70
FORMULAS = {f"φ{number}": EXAMPLES[f"phi{number}"] for number in range(1, 9)}
COLUMNS = ("Worst", "Best", "Average", "LSPN-Opt", "LSPN-CV", "CLT", "CNet", "Mean of logs")
PUBLISHED = np.array(
    [
        [-449.89, -413.51, -415.60, -422.37, -444.62, -456.49, -585.23],
        [-745.20, -693.51, -695.82, -695.09, -739.49, -803.41, -1070.29],
        [-1024.01, -969.51, -971.80, -959.03, -1003.93, -1075.31, -1855.05],
        [-1268.82, -1208.22, -1210.27, -1185.28, -1254.47, -1290.94, -2033.58],
        [-1548.92, -1440.27, -1442.58, -1441.90, -1543.35, -1535.54, -2048.16],
        [-5169.14, -4995.53, -4997.83, -4958.06, -5232.04, -5712.73, -10326.73],
        [-5329.17, -5153.51, -5155.82, -4900.65, -5206.54, -5710.64, -9948.88],
        [-472.15, -423.32, -425.62, -490.21, -506.62, -486.06, -601.31],
    ]
)
"""The table of Geh, Mauá and Antonucci (KDMiLe 2020), with all of the COLUMNS except the last."""
RANKINGS = (
    ("Average", "LSPN-CV"),
    ("Average", "CLT"),
    ("Average", "CNet"),
    ("Best", "LSPN-Opt"),
    ("CLT", "CNet"),
)
"""The comparisons to check. Each pair claims that its first column beats its second."""
RIVALS = {"LSPN-CV": "LearnSPN", "CLT": "Chow-Liu tree", "CNet": "CNet"}
"""The columns that the slides' "Average" beats on every formula, with their full names."""
PATTERNED_DATA = (
    "For φ1 to φ7, the rows come from a random Bayesian network with two parents for each variable, and rows "
    "that break the formula are dropped. For φ8, they are random digits on a display whose segments are each "
    f"wrong {FAULT:.0%} of the time."
)
UNIFORM_DATA = "Every model of the formula is equally likely, so the formula is all that there is to know."


class Verdict(NamedTuple):
    """A claim that one column beats another, with the formulas on which the slides support it.

    The other lists have the formulas on which the claim holds, is reversed, or is unclear in this run.
    """

    ranking: str
    published: list[str]
    holds: list[str]
    reversed: list[str]
    unclear: list[str]


@dataclass(frozen=True, eq=False)
class Results:
    train_rows: int
    uniform: bool
    totals: Floats
    """The total held-out log-likelihood, by formula, column and seed."""

    def verdicts(self) -> list[Verdict]:
        verdicts = []
        for above, below in RANKINGS:
            a, b = COLUMNS.index(above), COLUMNS.index(below)
            verdict = Verdict(f"{above} beats {below}", [], [], [], [])
            for name, published, ours in zip(FORMULAS, PUBLISHED, self.totals, strict=True):
                if published[a] > published[b]:
                    verdict.published.append(name)
                lead = mean_of(ours[a] - ours[b])
                side = verdict.holds if lead.value > 0 else verdict.reversed
                (side if lead.is_clear else verdict.unclear).append(name)
            verdicts.append(verdict)
        return verdicts

    def headline(self) -> str:
        """What the table shows, in a few sentences."""
        verdicts = [
            each
            for pair, each in zip(RANKINGS, self.verdicts(), strict=True)
            if pair[1] in RIVALS and pair[0] == "Average"
        ]
        won, lost = sum(len(each.holds) for each in verdicts), sum(len(each.reversed) for each in verdicts)
        total = len(RIVALS) * len(FORMULAS)
        rows = "uniform rows" if self.uniform else "rows with patterns"
        reason = (
            "Uniform rows hold nothing to learn but the formula, which only the sampler is given."
            if self.uniform
            else "The sampler knows the formula, but only its rivals learn their structure from the rows."
        )
        return (
            "In the slides, sampled circuits beat cross-validated LearnSPN, a Chow-Liu tree and CNet on all "
            f"eight formulas. Run again here on generated {rows}, they clearly win {won} of those {total} "
            f"comparisons and clearly lose {lost}. {reason}"
        )

    def leads(self, published: bool = False) -> list[Series]:
        """For each rival, the lead of "Average" on each formula, in percent of the rival's log-likelihood."""
        totals = PUBLISHED if published else self.totals.mean(2)
        average = totals[:, COLUMNS.index("Average")]
        return [
            Series(f"Over {name}", list(FORMULAS), 100 * (1 - average / totals[:, COLUMNS.index(column)]))
            for column, name in RIVALS.items()
        ]

    def notes(self) -> list[str]:
        return [
            "The slides' data was never published, so their figures cannot be reproduced. Only the order of "
            "the columns can be compared.",
            f"Each seed draws new data: {self.train_rows:,} training rows and {TEST_ROWS} held-out rows. "
            f"{UNIFORM_DATA if self.uniform else PATTERNED_DATA} The published totals suggest {TEST_ROWS} "
            "rows of nearly uniform data; the slides do not say how many rows they trained on.",
            f"Worst, Best and Average are over {CIRCUITS} circuits, sampled with the default settings. "
            "Average is the log of their mean likelihood, which fits the published figures and is never "
            f"more than ln {CIRCUITS} below Best. So both gain from seeing the held-out rows. Mean of logs "
            "is what to expect of one sampled circuit.",
            "We read LSPN-Opt as LearnSPN tuned on the held-out rows, and LSPN-CV as LearnSPN tuned by "
            "cross-validation. CLT is a Chow-Liu tree, and CNet is a cutset network. All four ignore the "
            "formula. CNet equals CLT if no cut improves its score.",
            "± gives a 95% interval over the seeds. A ranking counts as holding, or as reversed, only where "
            "the interval of the difference leaves out 0, which takes at least two seeds.",
        ]

    def figure_cells(self) -> list[list[str]]:
        """The table's text: a header, then for each formula a line of new and a line of published figures."""
        cells = [["Formula", "Source", *COLUMNS]]
        for (name, example), ours, published in zip(FORMULAS.items(), self.totals, PUBLISHED, strict=True):
            here = [
                f"{mean:.1f} ± {margin:.0f}" if margin < np.inf else f"{mean:.1f}"
                for mean, margin in map(mean_of, ours)
            ]
            slides = [f"{total:.2f}" for total in published] + [""]
            here[ours.mean(1).argmax()] += " ★"
            slides[published.argmax()] += " ★"
            cells += [[f"{name}, {len(example.variables)} variables", "here", *here], ["", "slides", *slides]]
        return cells

    def verdict_cells(self) -> list[list[str]]:
        header = ["Ranking", "In the slides", "Holds here", "Reversed here", "Too close to call"]
        return [header, *([claim, *(_listed(names) for names in lists)] for claim, *lists in self.verdicts())]

    def report(self) -> str:
        seeds = counted(self.totals.shape[2], "seed")
        tables = {
            f"Total held-out log-likelihood, mean of {seeds} (★ highest)": self.figure_cells(),
            "Which of the slides' rankings hold": self.verdict_cells(),
        }
        parts = [f"{title}\n\n{_aligned(cells)}" for title, cells in tables.items()]
        headline, *notes = (textwrap.fill(words, 110) for words in (self.headline(), *self.notes()))
        return "\n\n".join([headline, *parts, *notes])

    def records(self) -> list[list[object]]:
        """One record for each formula and seed: the formula's name, the seed, and each column's total."""
        by_seed = zip(FORMULAS, self.totals.transpose(0, 2, 1).tolist(), strict=True)
        return [[name, seed, *row] for name, rows in by_seed for seed, row in enumerate(rows)]

    def as_dict(self) -> dict[str, object]:
        def keyed(table: Floats) -> dict[str, object]:
            rows = zip(FORMULAS, table.tolist(), strict=True)
            return {name: dict(zip(COLUMNS, row, strict=False)) for name, row in rows}

        return {
            "train_rows": self.train_rows,
            "test_rows": TEST_ROWS,
            "uniform": self.uniform,
            "totals_by_seed": keyed(self.totals),
            "published": keyed(PUBLISHED),
            "rankings": [verdict._asdict() for verdict in self.verdicts()],
            "notes": self.notes(),
        }


def rerun(
    seeds: int = 5, train_rows: int = TRAIN_ROWS, uniform: bool = False, progress: Progress = silent
) -> Results:
    if seeds < 1 or train_rows < 1:
        raise PsddError("The table needs at least 1 seed and 1 training row.")
    runs = list(product(FORMULAS, range(seeds)))
    rows: list[list[float]] = []
    for (name, seed), row in zip(
        runs, parallel_map(partial(table_row, train_rows, uniform), runs), strict=True
    ):
        rows.append(row)
        progress(len(rows) / len(runs), f"{name}, seed {seed + 1} of {seeds}")
    return Results(train_rows, uniform, np.reshape(rows, (len(FORMULAS), seeds, -1)).transpose(0, 2, 1))


def table_row(train_rows: int, uniform: bool, run: tuple[str, int]) -> list[float]:
    """The total held-out log-likelihood in each of the COLUMNS, for one formula and one seed."""
    name, seed = run
    example = replace(FORMULAS[name], source=_uniform_rows) if uniform else FORMULAS[name]
    formula, rows = example.formula, example.data(TEST_ROWS + train_rows, seed)
    split = TrainTestSplit.of(formula, rows[TEST_ROWS:], rows[:TEST_ROWS])
    samplers = (Sampler(Settings(seed=seed * CIRCUITS + k)) for k in range(CIRCUITS))
    sampled = [TEST_ROWS * trial(split, sampler).test for sampler in samplers]
    fair, peeking = (Task(formula, split.train, valid, seed=seed) for valid in (None, split.test))
    learned = [
        METHODS[method](task).log_likelihoods(split.test).sum()
        for method, task in (("learnspn", peeking), ("learnspn", fair), ("clt", fair), ("cnet", fair))
    ]
    return [min(sampled), max(sampled), log_mean_likelihood(sampled), *learned, sum(sampled) / CIRCUITS]


def _uniform_rows(formula: Formula, count: int, rng: np.random.Generator) -> Rows:
    kept = np.empty((0, len(formula.variables)), np.int8)
    while len(kept) < count:
        rows = rng.integers(2, size=(count, len(formula.variables)), dtype=np.int8)
        kept = np.concatenate([kept, rows[holds(formula.expr, formula.variables, rows)]])
    return kept[:count]


def _listed(names: Sequence[str]) -> str:
    return "all" if len(names) == len(FORMULAS) else " ".join(names) or "none"


def _aligned(cells: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
