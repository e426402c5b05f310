"""What guided circuits need to know of the rows, worked out once for all of them."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from psdd_core.learners.chow_liu import mutual_information, pair_counts
from psdd_core.learners.guided.guidance import RowGuide
from psdd_core.learners.guided.recipes import FIRST_WIDTH, Recipe
from psdd_core.logic.formula import Formula
from psdd_core.rows import Floats, Rows
from psdd_core.vtrees.orders import draw_order

ROWS_A_NODE = 64
"""The rows consulted for each node at a vtree node. More would cost time and change few choices."""
FEWEST_ROWS = 1_500
WIDE = 200
"""Beyond this many columns, one order keeps few dependent pairs close, and few circuits fit in the time."""
COLUMNS_A_SECOND = 1_500
"""About how fast a guided circuit is sampled."""


class Tally(NamedTuple):
    """Distinct rows, and how often each occurs."""

    rows: Rows
    counts: Floats

    @classmethod
    def of(cls, rows: Rows, rng: np.random.Generator) -> Tally:
        """In random order, so that any stretch is a fair sample."""
        packed = np.ascontiguousarray(np.packbits(rows == 1, axis=1))
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, earliest, counts = np.unique(keys, return_index=True, return_counts=True)
        order = rng.permutation(len(counts))
        return cls(rows[earliest[order]], counts[order].astype(float))


@dataclass(frozen=True, eq=False)
class PreparedRows:
    """All its rows are complete models of the formula."""

    formula: Formula
    rows: Rows
    train: Tally
    valid: Tally
    borrowed: bool
    """Whether the validation rows came from the training rows, and so count in the final weights."""
    information: Floats
    scatter: Floats

    @classmethod
    def of(
        cls, formula: Formula, train: Rows, valid: Rows, borrowed: bool, rng: np.random.Generator
    ) -> PreparedRows:
        counts = pair_counts(train)
        ones = counts[1, 1].diagonal()
        scatter = counts[1, 1] - np.outer(ones, ones / len(train))
        information = mutual_information(counts.astype(np.float32), 0.1)
        # With nothing to validate on, a training row of next to no weight leaves every default in place.
        held = Tally.of(valid, rng) if len(valid) else Tally(train[:1], np.array([1e-9]))
        return cls(formula, train, Tally.of(train, rng), held, borrowed, information, scatter)

    @property
    def wide(self) -> bool:
        return len(self.scatter) > WIDE

    @property
    def seconds(self) -> float:
        """About how long a first guided circuit takes."""
        return len(self.scatter) / COLUMNS_A_SECOND

    def width(self, seconds: float) -> int:
        """The width to start with, where the time allows few circuits and so little tuning."""
        return int(np.clip(4 * seconds / self.seconds, 4, FIRST_WIDTH))

    def guide(self, recipe: Recipe, rng: np.random.Generator, until: float = inf) -> RowGuide:
        total = len(self.rows)
        consulted = rng.choice(total, min(total, max(FEWEST_ROWS, ROWS_A_NODE * recipe.width)), replace=False)
        leaves = draw_order(recipe.order, self.information, self.scatter, recipe.noise, rng)
        return RowGuide(leaves, self.rows[consulted], self.scatter, total, recipe.price, recipe.width, until)
