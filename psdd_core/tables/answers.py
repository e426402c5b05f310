"""A model's answers for each row of a table: a column predicted, or the row scored. Also drawn rows."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from psdd_core.circuit.model import Model
from psdd_core.circuit.scoring import breaks_logic
from psdd_core.errors import PsddError
from psdd_core.logic.columns.bin_contents import draw_numbers
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import number_text
from psdd_core.logic.columns.values import as_number
from psdd_core.logic.columns.worlds import ColumnValue, located, plain_values, value_cells, value_places
from psdd_core.logic.expression import literal
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted, listed, match_names, nearest
from psdd_core.logic.printing.notation import text
from psdd_core.logic.rules import NewValues
from psdd_core.progress import Progress, silent
from psdd_core.queries.calibration import CalibrationGroup, calibration
from psdd_core.rows import MISSING, Bools, Floats, Indices, Rows
from psdd_core.tables.body import Body
from psdd_core.tables.cells import spell_choices, spell_number, truth_spellings
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.editing import EditedTable
from psdd_core.tables.raw_table import BITS, Cell, Codes, RawTable
from psdd_core.tables.tally import Tally

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """One column's distribution in each row, given the row's other cells."""

    dataset: Dataset
    column: Column
    probabilities: Floats
    """A probability for each row and value. NaN where the model rules out the row's other cells."""
    truth: Rows
    """For each row, the index of its own value in the column, or a negative number if it has none."""
    broken: Bools
    """The rows that break the formula as they stand."""

    @property
    def values(self) -> tuple[str, ...]:
        return self.column.values

    @property
    def rows(self) -> int:
        return len(self.truth)

    @cached_property
    def places(self) -> Indices:
        """For each row, the index of its likeliest value, or -1 if there is no prediction."""
        return np.where(np.isnan(self.probabilities[:, 0]), -1, self.probabilities.argmax(axis=1))

    @property
    def predicted(self) -> list[ColumnValue]:
        """Each row's likeliest value, or None. Numbers are numbers, and a bin is its label."""
        return list(np.array([*self._typed_values(), None], object)[self.places].tolist())

    @property
    def expected(self) -> Floats | None:
        """For a number column, each row's expected value. NaN where there is no prediction."""
        return self.column.mean(self.probabilities) if self.column.has_mean else None

    @property
    def accuracy(self) -> float | None:
        """The share of right predictions among the cases that hold a value of their own, if any do."""
        return self._mean(self.places == self.truth, self.truth >= 0)

    @property
    def log_loss(self) -> float | None:
        """Like the mean log-likelihood, it leaves out only the rows that break the formula."""
        with np.errstate(divide="ignore"):
            losses = 0.0 - np.log(np.nan_to_num(self.probabilities[np.arange(self.rows), self.truth.clip(0)]))
        loss = self._mean(losses, (self.truth >= 0) & ~self.broken)
        return math.inf if loss is None and self.accuracy is not None else loss

    @property
    def mean_error(self) -> float | None:
        """For a number column, the root mean square difference between `expected` and the rows' numbers."""
        if (expected := self.expected) is None or (place := self.dataset.located[self.column]) is None:
            return None
        tally = Tally.for_column(self.dataset.body, place, self.column, self.dataset.options)
        squares = (expected - tally.by_row(tally.numbers)) ** 2
        mean = self._mean(squares, ~np.isnan(squares) & ~self.broken)
        return None if mean is None else math.sqrt(mean)

    @property
    def confusion(self) -> NDArray[Any]:
        """How many cases have each true value (down) and predicted value (across)."""
        counts, both = np.zeros((len(self.values),) * 2), (self.truth >= 0) & (self.places >= 0)
        np.add.at(counts, (self.truth[both], self.places[both]), self.dataset.cases.weights[both])
        return counts if (counts % 1).any() else counts.astype(np.int64)

    @property
    def calibration(self) -> list[CalibrationGroup]:
        """The predictions grouped by their probability, with how often each group came true."""
        return calibration(self.probabilities, self.truth, self.dataset.counts)

    def _typed_values(self) -> Sequence[ColumnValue]:
        if self.column.kind == "number":
            return plain_values(self.column)
        if all(re.fullmatch("0|-?[1-9][0-9]{0,30}", value) for value in self.values):
            return [*map(int, self.values)]
        if self.values == ("False", "True") and not self.dataset.body.table.is_file:
            return [False, True]
        return self.values

    def _mean(self, values: NDArray[Any], among: Bools) -> float | None:
        """The mean over the cases of the rows `among`, or None if there are none."""
        cases = self.dataset.cases.take(among)
        return cases.mean(values[among]) if cases.total else None

    @cached_property
    def table(self) -> EditedTable:
        """The user's table, with columns added for the prediction and for each value's probability."""
        name = self.column.name
        spelled = self.values if self.column.cuts else spellings(self.dataset, self.column)
        added = {f"predicted {name}": np.array([*spelled, ""], object)[self.places].tolist()}
        if (expected := self.expected) is not None:
            added[f"expected {name}"] = expected.tolist()
        for place, chances in enumerate(self.probabilities.T):
            event = f"{name} = {self.values[place]}"
            if self.column.cuts:
                event = text(literal(*self.column.literals[place]), [self.column])
            added[f"Pr({event})"] = chances.tolist()
        return EditedTable(self.dataset.body, added=added)

    def __repr__(self) -> str:
        right = "" if self.accuracy is None else f", {self.accuracy:.1%} right"
        return f"<Prediction of {self.column.name}: {counted(self.rows, 'row')}{right}>"


def predict(model: Model, dataset: Dataset, name: str) -> Prediction:
    """Predict the column `name` from each row's other cells. `dataset` must have been read for the model."""
    columns = {column.name: column for column in dataset.located}
    if not (found := match_names([name], columns)):
        if match_names([name], [column.name for column in dataset.columns if not column.variables]):
            raise PsddError(f"{name} is carried along, not modelled. Set its kind, and learn anew.")
        raise PsddError(
            f"The model has no column {listed([name])}. The nearest is {listed([nearest(name, columns)])}."
        )
    column = columns[found[name]]
    others = dataset.without(column)
    joint = joint_log_likelihoods(model, others.rows, column, others.new_values)
    truth = dataset.places[:, list(dataset.located).index(column)]
    with np.errstate(invalid="ignore"):
        total = np.logaddexp.reduce(joint, axis=1)
        probabilities = np.exp(joint - total[:, None])
    own = np.where(truth >= 0, joint[np.arange(len(truth)), truth.clip(0)], total)
    return Prediction(dataset, column, probabilities, truth, _broken(model, dataset, own))


def joint_log_likelihoods(
    model: Model, rows: Rows, column: Column, new_values: NewValues | None = None
) -> Floats:
    """For each row and each of the column's values, the log-likelihood of the row with that value.

    It is -inf where that value breaks the formula, given the row's `new_values` in other columns.
    """
    rows, at = rows.copy(), _variables_of(model, column)
    joint = np.empty((len(rows), len(column.values)))
    for place, cells in enumerate(value_cells(column)):
        rows[:, at] = cells
        joint[:, place] = model.log_likelihoods(rows)
    if new_values:
        joint[~new_values.allowed_values(model.variables, rows, column)] = -np.inf
    return joint


@dataclass(frozen=True, eq=False, repr=False)
class RowScores:
    """How likely each row is, and which of its cells is the most surprising."""

    dataset: Dataset
    log_likelihoods: Floats
    filled: Indices
    """How many of each row's cells the model could read."""
    broken: Bools
    surprising: Indices
    """For each row, the located column whose cell is the least likely given the others, or -1."""
    chances: Floats
    """The probability of that cell, given the others."""

    @cached_property
    def per_cell(self) -> Floats:
        """The log-likelihood per cell, or NaN for an empty row. It ranks rows fairly despite their gaps."""
        return self.log_likelihoods / np.where(self.filled, self.filled, np.nan)

    @cached_property
    def table(self) -> EditedTable:
        """The user's table with the scores added. Rows with no id get their number, to survive sorting."""
        numbers = {} if self.dataset.body.labels else {"row": range(1, len(self.filled) + 1)}
        return EditedTable(self.dataset.body, added={**numbers, **self._columns})

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Each row's number, any id, and its scores: the least likely first, and empty rows last."""
        import pandas as pd

        body = self.dataset.body
        ids = {body.names[c]: body.table.texts[body.cells[:, c]] for c in sorted(body.labels)[:1]}
        frame = pd.DataFrame({"row": np.arange(1, len(self.filled) + 1), **ids, **self._columns})
        return frame.iloc[np.lexsort((self.per_cell, ~self.broken))].reset_index(drop=True)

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
        empty = np.where(self.filled, 0, np.nan)
        return {
            "log_likelihood": (self.log_likelihoods + empty).tolist(),
            "log_likelihood_per_cell": self.per_cell.tolist(),
            "most_surprising_cell": cells,
            "its_probability": self.chances.tolist(),
            "breaks": breaks,
        }


def score_rows(
    model: Model, dataset: Dataset, most: int | None = None, progress: Progress = silent
) -> RowScores:
    """Score each row, and find its most surprising cell.

    That search takes a pass for each column, so `most` may limit it to that many least likely rows.
    """
    each, filled = dataset.log_likelihoods(model), np.count_nonzero(dataset.places >= 0, axis=1)
    chosen = np.argsort(each / np.where(filled, filled, np.nan), kind="stable")[:most]
    # Of a row's cells, the least likely given the others is the one without which the row is likeliest.
    surprising, likeliest = np.full(len(each), -1), np.full(len(each), -np.inf)
    for slot, column in enumerate(dataset.located):
        progress(slot / len(dataset.located), "Looking for surprising cells")
        which = chosen[dataset.places[chosen, slot] != MISSING]
        # A cell that the model sums out can be surprising only by breaking a rule.
        if len(which := which[(dataset.places[which, slot] >= 0) | ~dataset.obey_rules[which]]):
            rows = dataset.rows[which]
            rows[:, _variables_of(model, column)] = MISSING
            without = model.log_likelihoods(rows)
            if len(breaking := np.flatnonzero(~dataset.obey_rules[which])):
                without[breaking] = dataset.take(which[breaking]).without(column).log_likelihoods(model)
            better = without > likeliest[which] + 1e-9
            surprising[which[better]], likeliest[which[better]] = slot, without[better]
    chances = np.exp(each - np.where(surprising < 0, np.nan, likeliest)).clip(max=1)
    return RowScores(dataset, each, filled, _broken(model, dataset, each), surprising, chances)


def drawn(model: Model | Formula, rows: Rows, seed: int = 0) -> EditedTable:
    """Rows over a model's variables as a table of its columns' values, with numbers drawn within bins."""
    if not model.columns:
        table = RawTable("drawn", (rows % 3).astype(np.uint8), np.array(BITS, object))
        return EditedTable(Body.whole(table, model.variables))
    # The bins were drawn with this seed too, so the numbers within them need a stream of their own.
    rng = np.random.default_rng([seed, 1])
    by_source: dict[str, list[tuple[Column, Indices]]] = {}
    for column, at in located(model.variables, [column for column in model.columns if not column.one_hot]):
        by_source.setdefault(column.source, []).append((column, value_places(column, rows[:, at])))
    cells: Codes = np.full((len(rows), len(by_source)), BITS.index("?"), np.uint32, order="F")
    texts = [*BITS]
    for slot, found in enumerate(by_source.values()):
        column, places = found[0]
        if column.choice:
            codes, spelled = choice_cells(found)
        elif column.cuts and column.typical:
            numbers, codes = np.unique(draw_numbers(column, places, rng), return_inverse=True)
            spelled = [_drawn_number(column, number) for number in numbers.tolist()]
        else:
            codes, spelled = places, [_drawn_value(column, value) for value in column.values]
        cells[places >= 0, slot] = len(texts) + codes[places >= 0]
        texts += spelled
    return EditedTable(Body.whole(RawTable("drawn", cells, np.array(texts, object)), tuple(by_source)))


def choice_cells(choices: Sequence[tuple[Column, Indices]]) -> tuple[Indices, list[str]]:
    """From the tick boxes that share a cell, each with its truth in each row, to the rows' cells.

    Returns each row's index among the different cells, and those cells.
    """
    patterns, codes = np.unique(np.transpose([places for _, places in choices]), axis=0, return_inverse=True)
    boxes = [column.choice for column, _ in choices if column.choice]
    return codes.ravel(), [spell_choices([*compress(boxes, pattern == 1)]) for pattern in patterns]


def _drawn_number(column: Column, number: float) -> str:
    spelled = spell_number(number, column.unit)
    # A model that learned decimal commas would read 7.452 back as thousands, but not so 7.4520.
    return re.sub(r"(\.\d{3})(?!\d)", r"\g<1>0", spelled) if column.decimal == "," else spelled


def _drawn_value(column: Column, value: str) -> str:
    number = as_number(value, None)
    has_notation = any(column.unit) or column.decimal == ","
    return _drawn_number(column, number) if has_notation and number is not None else value


def _variables_of(model: Model, column: Column) -> list[int]:
    return [model.variables.index(variable) for variable in column.variables]


def _broken(model: Model, dataset: Dataset, log_likelihoods: Floats) -> Bools:
    broken = breaks_logic(model, dataset.rows, log_likelihoods)
    broken[dataset.broken_rows] = True
    return broken


def spellings(dataset: Dataset, column: Column) -> list[Cell]:
    """Each of the column's values as this table most often spells it. A bin is its typical number."""
    values = [*map(number_text, column.typical)] or column.values
    spelled: list[Cell] = [as_number(value, value) if column.kind == "number" else value for value in values]
    if (place := dataset.located[column]) is None or column.choice:
        return spelled
    tally = Tally.for_column(dataset.body, place, column, dataset.options)
    spelled = [cell if isinstance(cell, str) else tally.spell_number(cell, column) for cell in spelled]
    if column.cuts:
        return spelled
    places = tally.places(column)
    if column.kind == "binary" and (places >= 0).any():
        spelled = [*truth_spellings(Counter(tally.spellings((), places >= 0)))]
    # The value 3+ takes in a 5, but is not spelled so.
    is_spelling = tally.numbers == column.numbers[places.clip(0)] if column.kind == "number" else places >= 0
    for code in np.argsort(-tally.counts, kind="stable")[::-1]:
        if places[code] >= 0 and is_spelling[code] and tally.texts[code].strip():
            spelled[places[code]] = tally.texts[code].strip()
    return spelled
