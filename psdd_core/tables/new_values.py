"""Looks up each cell among its column's values, and collects the new values, which the column lacks."""

from collections.abc import Mapping

import numpy as np

from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import number_text
from psdd_core.logic.names import counted, listed
from psdd_core.rows import MISSING, Rows
from psdd_core.tables.body import Body
from psdd_core.tables.options import TableOptions
from psdd_core.tables.raw_table import Texts
from psdd_core.tables.tally import UNSEEN, Tally


def find_places(
    body: Body, located: Mapping[Column, int | None], options: TableOptions
) -> tuple[Rows, dict[str, Texts], list[str]]:
    """Return `Dataset.places` with UNSEEN for each unknown cell, `NewValues.cells`, and notes on them."""
    order = [place or 0 for place in located.values()]
    in_order = order == list(range(len(body.names)))
    places = np.maximum(body.bits if in_order else body.bits.take(order, axis=1), MISSING, order="C")
    new_cells, notes = {}, []
    for slot, (column, place) in enumerate(located.items()):
        if place is None:
            places[:, slot] = MISSING
            continue
        is_bits = body.plain[place] and column.kind == "binary" and not column.tick_box
        if is_bits and options.missing_in(column) is None:
            continue
        tally = Tally.for_column(body, place, column, options)
        places[:, slot] = tally.by_row(found := tally.places(column))
        if (found == UNSEEN).any():
            values = np.full(len(found), "", object)
            values[found == UNSEEN] = [
                _new_value(column, tally, at) for at in np.flatnonzero(found == UNSEEN)
            ]
            if values.any():
                new_cells[column.name] = tally.by_row(values)
            notes += _notes(column, tally, found, values)
    return places, new_cells, notes


def _new_value(column: Column, tally: Tally, at: int) -> str:
    """The value of an unknown text, or "" if it says nothing, as a word among numbers does."""
    if column.kind == "number" and not np.isnan(tally.numbers[at]):
        return number_text(tally.numbers[at])
    return tally.spelling(at) if column.kind == "category" or column.declared else ""


def _notes(column: Column, tally: Tally, places: Rows, values: Texts) -> list[str]:
    if column.declared:
        new = "not among the declared values: {}"
    elif column.kind == "number":
        new = "read as the nearest number that the formula treats alike: {} that the training rows lack"
    else:
        new = "counted as missing: {} with a value that the training rows lack"
    unread = f"counted as missing: {{}} with no {'number' if column.kind == 'number' else 'truth value'}"
    notes = []
    for which, wording in (values != "", new), ((places == UNSEEN) & (values == ""), unread):
        if which.any():
            cells = counted(int(tally.counts[which].sum()), "cell")
            examples = listed([*dict.fromkeys(map(str.strip, tally.texts[which][:1000]))], 5)
            notes.append(f"In {column.name}, {wording.format(cells)} ({examples}).")
    return notes
