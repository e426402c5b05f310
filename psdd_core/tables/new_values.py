"""Looks up each cell among its column's values, and encodes the places found as rows of binary variables.

A new value is one that its column lacks. An open end, such as 90+, may stand for several values or bins.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import number_text, split_open_end
from psdd_core.logic.columns.worlds import positions
from psdd_core.logic.names import counted, listed
from psdd_core.logic.rules import NewValues
from psdd_core.rows import MISSING, Rows
from psdd_core.tables.body import Body
from psdd_core.tables.options import TableOptions
from psdd_core.tables.raw_table import Texts
from psdd_core.tables.tally import UNSEEN, Tally


def find_places(
    body: Body, located: Mapping[Column, int | None], options: TableOptions
) -> tuple[Rows, dict[str, Texts], dict[Column, Rows], list[str]]:
    """Look up each cell of the `located` columns among its column's values.

    Returns:
        The arrays for `Dataset.places` (with UNSEEN for every unknown cell), `NewValues.cells` and
        `Dataset.open_ends`, and notes for the user about the unknown cells.
    """
    order = [place or 0 for place in located.values()]
    in_order = order == list(range(len(body.names)))
    places = np.maximum(body.bits if in_order else body.bits.take(order, axis=1), MISSING, order="C")
    new_cells, open_ends, notes = {}, {}, []
    for slot, (column, place) in enumerate(located.items()):
        if place is None:
            places[:, slot] = MISSING
            continue
        is_bits = body.plain[place] and column.kind == "binary" and not column.tick_box
        if is_bits and options.missing_in(column) is None:
            continue
        tally = Tally.for_column(body, place, column, options)
        places[:, slot] = tally.by_row(found := tally.places(column))
        if column.kind == "number" and (sides := _open_sides(column, tally, found)).any():
            open_ends[column] = tally.by_row(sides)
        if (found == UNSEEN).any():
            values = np.full(len(found), "", object)
            values[found == UNSEEN] = [
                _new_value(column, tally, at) for at in np.flatnonzero(found == UNSEEN).tolist()
            ]
            if values.any():
                new_cells[column.name] = tally.by_row(values)
            notes += _notes(column, tally, found, values)
    return places, new_cells, open_ends, notes


def with_nearest_values(
    places: Rows, columns: Sequence[Column], variables: Sequence[str], new_values: NewValues
) -> Rows:
    """Give each new number the place of a known one, unless that would make its row break the formula."""
    numbers = {
        slot: new_values.nearest_places(column)
        for slot, column in enumerate(columns)
        if column.name in new_values.cells and column.kind == "number" and not column.declared
    }
    if not numbers:
        return places
    places = places.copy()
    for slot, (rows, nearest) in numbers.items():
        places[rows, slot] = nearest
    misleading = new_values.misleading(variables, encoded_rows(places, columns, variables, {}))
    for slot, (rows, _) in numbers.items():
        places[np.intersect1d(rows, misleading), slot] = UNSEEN
    return places


def encoded_rows(
    places: Rows, columns: Sequence[Column], variables: Sequence[str], open_ends: Mapping[Column, Rows]
) -> Rows:
    """The places in these columns as rows over the binary variables.

    For an open end, the variables of the values on its side are missing, and those of the others are false.
    """
    slots = {v: (slot, column) for slot, column in enumerate(columns) for v in column.variables}
    order = [slots[variable][0] for variable in variables]
    # For each variable, the place of the value for which it is true.
    values = np.array([slots[v][1].literals.index((v, True)) for v in variables], np.int8)
    if order == list(range(len(slots))) and (values == 1).all() and places.min() >= MISSING and not open_ends:
        return places
    rows = np.empty((len(places), len(order)), np.int8)
    for start in range(0, len(rows), step := 2**20 // len(order)):
        some = places[start : start + step].take(order, axis=1)
        rows[start : start + step] = (some == values).view(np.int8) - (some < 0)
    for column, sides in open_ends.items():
        own = places[:, columns.index(column)]
        which = np.flatnonzero((sides != 0) & (own >= 0))[:, None]
        possible = (np.arange(len(column.values)) - own[which]) * sides[which] >= 0
        rows[which, positions(variables, [column])] = MISSING * possible[:, -len(column.variables) :]
    return rows


def _open_sides(column: Column, tally: Tally, places: Rows) -> Rows:
    """For each text, 1 if it may also stand for the values above its place, -1 for those below, or else 0."""
    sides = np.zeros(len(places), np.int8)
    for index, (relation, _) in tally.open_ends.items():
        side, place = -1 if relation in "<≤" else 1, int(places[index])
        if place >= 0 and 0 <= place + side < len(column.values):
            is_own_value = not column.cuts and split_open_end(column.values[place])[0]
            sides[index] = 0 if is_own_value else side
    return sides


def _new_value(column: Column, tally: Tally, at: int) -> str:
    """The value of an unknown text, or "" if it says nothing, as a word among numbers does."""
    if column.kind == "number" and not np.isnan(tally.numbers[at]):
        relation, number = tally.open_ends.get(at, ("", tally.numbers[at]))
        return relation + number_text(number)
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
