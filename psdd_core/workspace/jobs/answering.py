"""The functions that the Query page runs in worker processes."""

import pickle
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.pictures import Picture
from psdd_core.experiments.frequencies import CountedRows
from psdd_core.logic.columns.spellings import number_text
from psdd_core.logic.columns.worlds import located
from psdd_core.logic.expression import Expr
from psdd_core.progress import Progress, silent
from psdd_core.queries.basic import draw_rows
from psdd_core.queries.evidence import Posterior
from psdd_core.rows import MISSING, Rows
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.editing import EditedTable
from psdd_core.tables.filling import FilledCell, fill_table
from psdd_core.tables.writing import drawn
from psdd_core.walkthroughs.query.answers import Answers, answers
from psdd_core.walkthroughs.query.evidence import EnteredEvidence
from psdd_core.walkthroughs.query.question import NOT_DETERMINISTIC
from psdd_core.walkthroughs.query.worlds import WorldRanking, ranking
from psdd_core.workspace.on_disk import StoredModel

ROWS_SHOWN, COLUMNS_SHOWN = 100, 200
FILLED_MARK = "→ "


class PackedModel:
    """A model that is still pickled when it reaches a worker.

    The worker often has the same model from the previous click, and then never unpickles this copy.
    """

    def __init__(self, held: StoredModel) -> None:
        self.content_key, self._held, self.pickled = held.content_key, held, b""

    def __getstate__(self) -> dict[str, object]:
        return {"content_key": self.content_key, "pickled": pickle.dumps(self._held)}


@cached(LRUCache(1), key=lambda packed: packed.content_key)
def _prior(packed: PackedModel) -> Posterior:
    """The model under no evidence. It is cached, as preparing a large model takes longer than a query."""
    return Posterior(pickle.loads(packed.pickled))


def answers_of(
    packed: PackedModel, evidence: EnteredEvidence, picture: Picture | None, table: CountedRows | None
) -> Answers:
    return answers(_prior(packed), evidence, picture, table)


def ranking_of(
    packed: PackedModel, evidence: EnteredEvidence, count: int, picture: Picture | None
) -> WorldRanking:
    return ranking(_prior(packed), evidence, count, picture)


class TablePreview(NamedTuple):
    """Some rows of a table to show, and the whole table as a file to download."""

    names: list[str]
    numbers: list[str]
    """The number of each shown row in the table, counted from 1."""
    cells: list[list[str]]
    content: bytes
    suffix: str

    @classmethod
    def of(cls, table: EditedTable, rows: list[int], filled: Sequence[FilledCell] = ()) -> "TablePreview":
        """Any id comes first, and then the columns with `filled` cells, so that those are in sight."""
        body = table.body
        cells = body.table.texts[body.cells[rows]]
        for cell in filled:
            cells[rows.index(cell.row), cell.place] = _filled_text(cell)
        first = [*sorted(body.labels)[:1], *sorted({cell.place for cell in filled})]
        order = list(dict.fromkeys([*first, *range(len(body.names))]))
        shown = cells[:, order[:COLUMNS_SHOWN]].tolist()
        numbers = [str(row + 1) for row in rows]
        return cls([body.names[index] for index in order], numbers, shown, table.content, table.suffix)


class FillReport(NamedTuple):
    preview: TablePreview
    """It shows the first rows that have a filled cell."""
    cells: int
    rows: int
    """How many cells were filled in, and in how many rows."""
    has_spreads: bool
    """Whether a shown cell holds an expected value with its standard deviation."""
    notes: tuple[str, ...]
    """Sentences on which gaps stay and why."""


def drawn_table(model: Psdd, count: int, given: Expr, seed: int) -> tuple[TablePreview, Rows]:
    """`count` rows drawn from the model under the evidence, and the shown ones as bits, for pictures."""
    rows = draw_rows(model, count, given, seed)
    shown = list(range(min(count, ROWS_SHOWN)))
    return TablePreview.of(drawn(model, rows, seed), shown), rows[shown]


def filled_table(model: Psdd, dataset: Dataset, progress: Progress = silent) -> FillReport:
    """Fill the gaps of a table that was read with the model's columns. Shown cells say how sure they are."""
    filling = fill_table(model, dataset, progress)
    changed = sorted({row for rows, _ in filling.table.filled.values() for row in rows.tolist()})
    shown = changed[:ROWS_SHOWN]
    cells = filling.cells(shown)
    preview = TablePreview.of(filling.table, shown, cells)
    has_spreads, notes = any(cell.spread is not None for cell in cells), tuple(filling.notes)
    if not filling.exact:
        notes += (NOT_DETERMINISTIC, "More probable values than these may exist.")
    return FillReport(preview, filling.table.filled_cells, len(changed), has_spreads, notes)


def rows_with_gaps(model: Psdd) -> Dataset:
    """A few rows drawn from the model, with about a third of their cells hidden, to demonstrate filling."""
    rows, rng = draw_rows(model, 12), np.random.default_rng(0)
    for _, indices in located(model.variables, model.columns):
        rows[np.flatnonzero(rng.random(len(rows)) < 0.3)[:, None], indices] = MISSING
    return Dataset.for_model(model, drawn(model, rows).body.table)


def _filled_text(cell: FilledCell) -> str:
    value = cell.value if isinstance(cell.value, str) else number_text(cell.value)
    if cell.spread is not None:
        return f"{FILLED_MARK}{value} ± {number_text(float(f'{cell.spread:.2g}'))}"
    # Only a value that is certain reads 100%.
    percent = 100 if cell.probability > 1 - 1e-9 else min(round(100 * cell.probability), 99)
    return f"{FILLED_MARK}{value} ({percent}%)"
