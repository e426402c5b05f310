"""What the Query page asks of a worker."""

import pickle
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from psdd_core.circuit.evidence import Posterior
from psdd_core.circuit.filling import fill_missing
from psdd_core.circuit.mixture import Psdd
from psdd_core.circuit.queries import draw_rows
from psdd_core.drawing.pictures import Picture
from psdd_core.logic.expression import Expr
from psdd_core.logic.spellings import number_text
from psdd_core.logic.worlds import located
from psdd_core.rows import MISSING, Progress, Rows, silent
from psdd_core.tables.answers import drawn, filled
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.editing import EditedTable
from psdd_core.tables.table import RawTable
from psdd_core.walkthroughs.query.answers import Answers, EnteredEvidence, WorldRanking, answers, ranking
from psdd_core.workspace.stowed import HeldModel

ROWS_SHOWN, COLUMNS_SHOWN = 100, 200
FILLED_MARK = "→ "


class PackedModel:
    """A held model that reaches a worker still pickled, since the worker often has it from the last click."""

    def __init__(self, held: HeldModel) -> None:
        self.content_key, self._held, self.pickled = held.content_key, held, b""

    def __getstate__(self) -> dict[str, object]:
        return {"content_key": self.content_key, "pickled": pickle.dumps(self._held)}


@cached(LRUCache(1), key=lambda packed: packed.content_key)
def _prior(packed: PackedModel) -> Posterior:
    """To unpack a large model and lay out its passes takes far longer than they do."""
    return Posterior(pickle.loads(packed.pickled))


def answers_of(packed: PackedModel, evidence: EnteredEvidence, picture: Picture | None) -> Answers:
    return answers(_prior(packed), evidence, picture)


def ranking_of(
    packed: PackedModel, evidence: EnteredEvidence, count: int, picture: Picture | None
) -> WorldRanking:
    return ranking(_prior(packed), evidence, count, picture)


class TablePreview(NamedTuple):
    """A corner of a table, and all of it as a file."""

    names: list[str]
    numbers: list[str]
    """Of the rows, from 1."""
    cells: list[list[str]]
    content: bytes
    suffix: str


class FillReport(NamedTuple):
    preview: TablePreview
    """Of the rows that were filled in."""
    cells: int
    rows: int
    impossible: list[int]
    exact: bool
    notes: tuple[str, ...]


def drawn_table(model: Psdd, count: int, given: Expr, seed: int) -> tuple[TablePreview, Rows]:
    """With the first of its rows."""
    rows = draw_rows(model, count, given, seed)
    return _preview(drawn(model, rows), list(range(min(count, ROWS_SHOWN)))), rows[:ROWS_SHOWN]


def filled_table(model: Psdd, table: RawTable | None, progress: Progress = silent) -> FillReport:
    dataset = Dataset.for_model(model, table or _table_with_gaps(model))
    rows, impossible, exact = fill_missing(model, dataset.rows, progress)
    edited = filled(dataset, rows)
    changed = sorted({row for some, _ in edited.filled.values() for row in some.tolist()})
    preview, left = _preview(edited, changed[:ROWS_SHOWN]), (np.flatnonzero(impossible) + 1).tolist()
    return FillReport(preview, edited.filled_cells, len(changed), left, exact, tuple(dataset.notes))


def _table_with_gaps(model: Psdd) -> RawTable:
    rows, rng = draw_rows(model, 12), np.random.default_rng(0)
    for _, at in located(model.variables, model.columns):
        rows[np.flatnonzero(rng.random(len(rows)) < 0.3)[:, None], at] = MISSING
    return drawn(model, rows).body.table


def _preview(table: EditedTable, rows: list[int]) -> TablePreview:
    body, shown = table.body, {row: place for place, row in enumerate(rows)}
    cells = body.table.texts[body.cells[rows]]
    for column, (some, new) in table.filled.items():
        for row, cell in zip(some.tolist(), new, strict=True):
            if row in shown:
                cells[shown[row], column] = FILLED_MARK + (
                    cell if isinstance(cell, str) else number_text(cell)
                )
    numbers = [str(row + 1) for row in rows]
    return TablePreview(
        list(body.names), numbers, cells[:, :COLUMNS_SHOWN].tolist(), table.content, table.suffix
    )
