"""Fills in the gaps of a user's table, and says how sure each filled cell is and which gaps stay.

First queries/filling.py finds each row's most probable completion. A measurement is then replaced by its
expected value, which has the least squared error, or by the nearest number that the formula allows.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.mixture import Psdd
from psdd_core.logic.columns.bin_contents import bin_variances, nearest_allowed
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.worlds import positions, value_cells, value_places
from psdd_core.logic.names import counted, listed
from psdd_core.progress import Progress, silent
from psdd_core.queries.conditioning import conditioned
from psdd_core.queries.filling import Filled, fill_missing
from psdd_core.rows import MISSING, Bools, Floats, Indices, Rows
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.editing import EditedTable
from psdd_core.tables.prediction import joint_log_likelihoods
from psdd_core.tables.raw_table import Cell
from psdd_core.tables.tally import Tally
from psdd_core.tables.writing import choice_cells, spellings

_FEW_NUMBERS = 12
"""A column with no more numbers than this may hold codes, such as ticket classes, whose mean is no answer."""


class FilledCell(NamedTuple):
    row: int
    place: int
    """The index of the cell's column in the table's body."""
    name: str
    value: Cell
    probability: float
    """The probability of the value, or of its bin, given the cells that the row had."""
    spread: float | None
    """For a measurement, its standard deviation given the cells that the row had."""


@dataclass(frozen=True, eq=False, repr=False)
class Filling:
    """What `fill_table` returns."""

    model: Psdd
    dataset: Dataset
    table: EditedTable
    """The user's table, in which nothing but the gaps has changed."""
    rows: Rows
    """The completed rows over the model's variables."""
    impossible: Bools
    """The rows that no values could make possible. They are left as they were."""
    exact: bool
    """If False, a more probable completion of some row may exist."""

    def cells(self, rows: Sequence[int] | None = None) -> list[FilledCell]:
        """The filled cells of these rows, or of all rows. This takes several passes for each column."""
        found = []
        for place, (filled, values) in self.table.filled.items():
            wanted = np.arange(len(filled)) if rows is None else np.flatnonzero(np.isin(filled, rows))
            if len(wanted):
                name = self.dataset.body.names[place]
                figures_by_row = self._probabilities_and_spreads(place, filled[wanted])
                found += [
                    FilledCell(int(filled[at]), place, name, values[at], *figures)
                    for at, figures in zip(wanted.tolist(), figures_by_row, strict=True)
                ]
        return sorted(found, key=lambda cell: (cell.row, cell.place))

    @cached_property
    def notes(self) -> list[str]:
        """Sentences on which gaps stay and why, and on the texts such as NA that were replaced."""
        dataset, body, notes = self.dataset, self.dataset.body, []
        if self.impossible.any():
            numbers = [str(row + 1) for row in np.flatnonzero(self.impossible)]
            notes.append(
                f"Left {counted(len(numbers), 'row')} unchanged, because no values that the model knows make "
                f"{'them' if len(numbers) > 1 else 'it'} possible: {listed(numbers, 10)}."
            )
        replaced = [
            body.table.texts[body.cells[rows, place]] for place, (rows, _) in self.table.filled.items()
        ]
        if written := [text for texts in replaced for text in map(str.strip, texts) if text not in ("", "?")]:
            texts = listed([*dict.fromkeys(written)], 5)
            notes.append(f"Replaced {counted(len(written), 'cell')} whose text means missing ({texts}).")
        by_place = {place: slot for slot, place in enumerate(dataset.located.values()) if place is not None}
        for place, slot in by_place.items():
            stays = (dataset.places[:, slot] == MISSING) & ~self.impossible
            stays[self.table.filled.get(place, ([], []))[0]] = False
            if stays.any():
                texts = listed(
                    [*dict.fromkeys(map(str.strip, body.table.texts[body.cells[stays, place]]))], 5
                )
                notes.append(
                    f"In {body.names[place]}, left {counted(int(stays.sum()), 'cell')} with {texts}, "
                    "which may be a value. To fill such cells, say that the text means missing."
                )
        unmodelled = {
            name: dataset.gaps[name] for place, name in enumerate(body.names) if place not in by_place
        }
        if gaps := sum(unmodelled.values()):
            names = listed([name for name, count in unmodelled.items() if count])
            notes.append(f"Left {counted(gaps, 'gap')} in {names}, which the model does not cover.")
        return notes

    def _probabilities_and_spreads(self, place: int, rows: Indices) -> list[tuple[float, float | None]]:
        """The `probability` and `spread` of the cells that were filled in these rows of the body's column."""
        columns = [column for column, at in self.dataset.located.items() if at == place]
        column, known, at = columns[0], self.dataset.take(rows), positions(self.model.variables, columns)
        if column.choice:
            completed = known.rows.copy()
            completed[:, at] = self.rows[rows][:, at]
            logs = self.model.log_likelihoods(completed) - self.model.log_likelihoods(known.rows)
            return [(probability, None) for probability in np.exp(logs).clip(max=1).tolist()]
        probabilities = _distributions(self.model, known, column)
        own = probabilities[np.arange(len(rows)), value_places(column, self.rows[rows][:, at])].tolist()
        if not _is_measurement(column, self.model):
            return [(probability, None) for probability in own]
        squares = (column.numbers - column.mean(probabilities)[:, None]) ** 2 + bin_variances(column)
        return [*zip(own, np.sqrt((probabilities * squares).sum(axis=1)).tolist(), strict=True)]

    def __repr__(self) -> str:
        left = counted(int(self.impossible.sum()), "impossible row")
        return f"<Filling: {counted(self.table.filled_cells, 'cell')} filled, {left}>"


def fill_table(model: Psdd, dataset: Dataset, progress: Progress = silent) -> Filling:
    """Fill in the gaps of a dataset that was read for this model. No filled row breaks the formula."""
    rows, impossible, exact = fill_rows(model, dataset, progress)
    gaps_of = _gaps_to_fill(dataset, ~impossible)
    # The measurements' gaps are opened again, so that one's likeliest bin does not limit another's mean. A
    # row with a new value stays complete, because the circuit alone cannot tell whether it can be completed.
    for column, (gaps, _) in gaps_of.items():
        if _is_measurement(column, model):
            reopened = np.setdiff1d(gaps, dataset.new_values.judged_rows)
            rows[reopened[:, None], positions(model.variables, [column])] = MISSING
    changes: dict[int, tuple[Indices, Sequence[Cell]]] = {}
    for column, (gaps, place) in gaps_of.items():
        cells: Sequence[Cell]
        if column.choice:
            boxes = [other for other, at in dataset.located.items() if at == place]
            codes, texts = choice_cells([(box, _places(model, box, rows, gaps)) for box in boxes])
            cells = [texts[code] for code in codes]
        elif _is_measurement(column, model):
            numbers = _fill_measurements(model, dataset.take(gaps), column, completed := rows[gaps]).tolist()
            tally = Tally.for_column(dataset.body, place, column, dataset.options)
            spelled = {number: tally.spell_number(number, column) for number in set(numbers)}
            rows[gaps], cells = completed, [spelled[number] for number in numbers]
        else:
            cells = np.array(spellings(dataset, column), object)[_places(model, column, rows, gaps)].tolist()
        changes[place] = gaps, cells
    impossible &= dataset.occurs | (dataset.places == MISSING).any(axis=1)
    return Filling(model, dataset, EditedTable(dataset.body, changes), rows, impossible, exact)


def fill_rows(model: Psdd, dataset: Dataset, progress: Progress = silent) -> Filled:
    """Each row's most probable completion among those that obey the formula with the row's own cells."""
    rows, impossible, exact = fill_missing(model, dataset.rows, progress)
    impossible |= ~dataset.obey_rules
    again = ~dataset.new_values.obeyed(model.variables, rows) & ~impossible
    for remainder in dataset.new_values.remainders:
        if len(some := remainder.rows[again[remainder.rows]]):
            if (obeying := conditioned(model, remainder.expr)[0]) is None:
                impossible[some] = True
            else:
                rows[some], impossible[some], sure = fill_missing(obeying, dataset.rows[some])
                exact &= sure
    rows[impossible] = dataset.rows[impossible]
    return Filled(rows, impossible, exact)


def _gaps_to_fill(dataset: Dataset, possible: Bools) -> dict[Column, tuple[Indices, int]]:
    """For each column with cells that surely mean missing, their rows and the column's index in the body.

    Tick boxes that share a cell are listed once.
    """
    found, has_gaps = {}, (dataset.places == MISSING).any(axis=0)
    for slot, (column, place) in enumerate(dataset.located.items()):
        if place is not None and has_gaps[slot]:
            tally = Tally.for_column(dataset.body, place, column, dataset.options)
            if (gaps := (dataset.places[:, slot] == MISSING) & tally.by_row(tally.fillable) & possible).any():
                found[place] = column, np.flatnonzero(gaps)
    return {column: (gaps, place) for place, (column, gaps) in found.items()}


def _is_measurement(column: Column, model: Psdd) -> bool:
    """Whether the column is in bins, or would be if the formula did not compare it with another column."""
    compared = column.is_open and len(column.values) > _FEW_NUMBERS and any(c.rules for c in model.columns)
    return column.kind == "number" and (bool(column.quantiles) or compared)


def _fill_measurements(model: Psdd, known: Dataset, column: Column, completed: Rows) -> Floats:
    """For each row, the allowed number nearest to the column's expected value given the `known` cells.

    What is allowed depends on the cells that were filled in too. `completed` has them, and is updated.
    """
    probabilities, at = _distributions(model, known, column), positions(model.variables, [column])
    allowed = probabilities > 0
    if ((known.places < 0).sum(axis=1) > 1).any():
        allowed = joint_log_likelihoods(model, completed, column, known.new_values) > -np.inf
    places, numbers = nearest_allowed(column, column.mean(probabilities), allowed)
    completed[:, at] = value_cells(column)[places]
    return numbers


def _distributions(model: Psdd, known: Dataset, column: Column) -> Floats:
    """For each row, the probability of each of the column's values given the row's other cells."""
    joint = joint_log_likelihoods(model, known.rows, column, known.new_values)
    return np.asarray(np.exp(joint - np.logaddexp.reduce(joint, axis=1, keepdims=True)))


def _places(model: Psdd, column: Column, rows: Rows, which: Indices) -> Indices:
    return value_places(column, rows[which[:, None], positions(model.variables, [column])])
