"""Scores each row of a table, and finds its most surprising cell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from psdd_core.circuit.model import Model
from psdd_core.logic.columns.worlds import positions
from psdd_core.logic.names import counted
from psdd_core.logic.printing.notation import text
from psdd_core.progress import Progress, silent
from psdd_core.rows import MISSING, Bools, Floats, Indices
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.editing import EditedTable
from psdd_core.tables.raw_table import Cell

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class RowScores:
    """How likely each row is, and which of its cells is the most surprising."""

    dataset: Dataset
    log_likelihoods: Floats
    filled: Indices
    """How many of each row's cells the model could read."""
    broken: Bools
    """Whether each row breaks the formula or the model's logic."""
    surprising: Indices
    """For each row, the index in `dataset.located` of the least likely cell given the others, or -1."""
    chances: Floats
    """The probability of that cell, given the others."""

    @cached_property
    def per_cell(self) -> Floats:
        """The log-likelihood per cell, or NaN for an empty row. It ranks rows fairly despite their gaps."""
        return self.log_likelihoods / np.where(self.filled, self.filled, np.nan)

    @cached_property
    def table(self) -> EditedTable:
        """The user's table with the scores added. If it has no ids, the rows' numbers are added too."""
        numbers = {} if self.dataset.body.labels else {"row": range(1, len(self.filled) + 1)}
        return EditedTable(self.dataset.body, added={**numbers, **self._columns})

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Each row's number, any id, and its scores: the least likely first, and empty rows last.

        Rows with a count of 0 come after those, since they never occurred.
        """
        import pandas as pd

        body = self.dataset.body
        ids = {body.names[c]: body.table.texts[body.cells[:, c]] for c in sorted(body.labels)[:1]}
        frame = pd.DataFrame({"row": np.arange(1, len(self.filled) + 1), **ids, **self._columns})
        return frame.iloc[np.lexsort((self.per_cell, ~self.broken, ~self.dataset.occurs))].reset_index(
            drop=True
        )

    def __repr__(self) -> str:
        return f"<RowScores: {counted(len(self.filled), 'row')}, {int(self.broken.sum()):,} broken>"

    @cached_property
    def _columns(self) -> dict[str, Sequence[Cell]]:
        dataset, body = self.dataset, self.dataset.body
        cells = [""] * len(self.filled)
        for slot, place in enumerate(dataset.located.values()):
            if place is not None and len(which := np.flatnonzero(self.surprising == slot)):
                for row, cell in zip(which.tolist(), body.table.texts[body.cells[which, place]], strict=True):
                    cells[row] = f"{body.names[place]} = {cell.strip()}"
        breaks = np.where(self.broken, "the formula", "").tolist()
        for constraint, rows in dataset.broken.items():
            words = text(constraint, dataset.formula.columns)[:120]
            for row in rows.tolist():
                breaks[row] = words if breaks[row] == "the formula" else breaks[row]
        nan_if_empty = np.where(self.filled, 0, np.nan)
        return {
            "log_likelihood": (self.log_likelihoods + nan_if_empty).tolist(),
            "log_likelihood_per_cell": self.per_cell.tolist(),
            "most_surprising_cell": cells,
            "its_probability": self.chances.tolist(),
            "breaks": breaks,
        }


def score_rows(
    model: Model, dataset: Dataset, most: int | None = None, progress: Progress = silent
) -> RowScores:
    """Score each row, and find its most surprising cell.

    That search takes a pass for each column, so it can be limited to the `most` least likely rows.
    """
    each, filled = dataset.log_likelihoods(model), np.count_nonzero(dataset.places >= 0, axis=1)
    chosen = np.argsort(each / np.where(filled * dataset.occurs, filled, np.nan), kind="stable")[:most]
    # The cell that is least likely given the others is the one whose removal makes the row most likely.
    surprising, likeliest = np.full(len(each), -1), np.full(len(each), -np.inf)
    for slot, column in enumerate(dataset.located):
        progress(slot / len(dataset.located), "Looking for surprising cells")
        which = chosen[dataset.places[chosen, slot] != MISSING]
        # A cell that the model sums out can be surprising only by breaking a rule.
        if len(which := which[(dataset.places[which, slot] >= 0) | ~dataset.obey_rules[which]]):
            rows = dataset.rows[which]
            rows[:, positions(model.variables, [column])] = MISSING
            without = model.log_likelihoods(rows)
            if len(breaking := np.flatnonzero(~dataset.obey_rules[which])):
                without[breaking] = dataset.take(which[breaking]).without(column).log_likelihoods(model)
            better = without > likeliest[which] + 1e-9
            surprising[which[better]], likeliest[which[better]] = slot, without[better]
    chances = np.exp(each - np.where(surprising < 0, np.nan, likeliest)).clip(max=1)
    return RowScores(dataset, each, filled, dataset.broken_for(model, each), surprising, chances)
