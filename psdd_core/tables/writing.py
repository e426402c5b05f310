"""From a model's values to cells: drawn rows as a table, and values as the user's table spells them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from psdd_core.circuit.model import Model
from psdd_core.logic.columns.bin_contents import draw_numbers
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import number_text
from psdd_core.logic.columns.values import as_number
from psdd_core.logic.columns.worlds import located, value_places
from psdd_core.logic.formula import Formula
from psdd_core.rows import Indices, Rows
from psdd_core.tables.body import Body
from psdd_core.tables.cells import spell_choices, spell_number, truth_spellings
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.editing import EditedTable
from psdd_core.tables.raw_table import BITS, Cell, Codes, RawTable
from psdd_core.tables.tally import Tally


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
    """Write the cells for tick boxes that share one. `choices` pairs each box with its 0 or 1 in each row.

    Returns each row's index among the different cells, and those cells.
    """
    patterns, codes = np.unique(np.transpose([places for _, places in choices]), axis=0, return_inverse=True)
    boxes = [column.choice for column, _ in choices if column.choice]
    return codes.ravel(), [spell_choices([*compress(boxes, pattern == 1)]) for pattern in patterns]


def _drawn_number(column: Column, number: float) -> str:
    spelled = spell_number(number, column.unit)
    # A model that learned decimal commas would read 7.452 back as 7452, so it is written as 7.4520.
    return re.sub(r"(\.\d{3})(?!\d)", r"\g<1>0", spelled) if column.decimal == "," else spelled


def _drawn_value(column: Column, value: str) -> str:
    number = as_number(value, None)
    has_notation = any(column.unit) or column.decimal == ","
    return _drawn_number(column, number) if has_notation and number is not None else value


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
    # A cell that holds 5 counts as the value 3+, but is not a spelling of that value.
    is_spelling = tally.numbers == column.numbers[places.clip(0)] if column.kind == "number" else places >= 0
    for code in np.argsort(-tally.counts, kind="stable")[::-1]:
        if places[code] >= 0 and is_spelling[code] and tally.texts[code].strip():
            spelled[places[code]] = tally.texts[code].strip()
    return spelled
