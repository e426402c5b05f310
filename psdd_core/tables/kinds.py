"""What each column of the training rows is: binary, a category, a number, or carried along."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.columns import Column
from psdd_core.logic.names import listed, natural_order
from psdd_core.logic.spellings import TICKS, TRUTH_WORDS, folded, number_text, tidy
from psdd_core.rows import Floats, Indices
from psdd_core.tables.bins import COMPARED_COLUMNS, SAMPLE, binned, choose_cuts, quantile_places
from psdd_core.tables.body import Body, unused
from psdd_core.tables.cells import MISSING_MARKS, is_date, read_number, truth_spellings
from psdd_core.tables.header import ROW_LABEL
from psdd_core.tables.requests import ColumnRequest
from psdd_core.tables.tally import Tally

EXACT_NUMBERS = 12
"""A column with up to so many different numbers keeps them, in place of bins."""
_CODE = re.compile(r"(?i)(.*[ _.])?(zip|(zip|post|postal)[ _]?code|plz|(tele)?phone([ _]number)?)")
"""The names of columns whose digits are no amounts."""
_SERIAL = re.compile(r"(?i).*[ _](no|nr|#)\.?")
_TICK_WORDS = ("checked", "selected", "ticked", "√", "✅")
_FIRST = slice(300)
"""These texts tell a column's kind, which spares a look at each of a million names."""


def describe_columns(
    body: Body, requests: Mapping[str, ColumnRequest], missing: tuple[str, ...] | None, training: Indices
) -> tuple[tuple[Column, ...], list[str]]:
    """Every column, and notes on what was assumed. Bins are fitted to the `training` rows."""
    columns: list[Column] = []
    notes: list[str] = []
    tallies: dict[int, Tally] = {}
    for place, name in enumerate(body.names):
        request = requests[name]
        if request.kind == "carried" or (place in body.labels and not request.modelled):
            columns.append(Column(name, "carried"))
        elif body.plain[place] and request.may_be_binary and missing is None:
            columns.append(Column.binary(name))
        else:
            tallies[place] = Tally.of(body, place, missing)
            column = _column(name, tallies[place], request, notes)
            empty = column.kind == "category" and not column.values
            columns.append(Column(name, "carried") if empty else replace(column, missing=missing))
    if "" not in (missing or ()) and (ticked := _tick_boxes(body, columns, requests)):
        for place in ticked:
            tallies[place] = Tally.of(body, place, missing)
            values = truth_spellings(tallies[place].spellings([""]))
            if (
                columns[place].kind == "category"
                and (word := columns[place].values[0]).casefold() not in TICKS
            ):
                values = ("0", word)
            columns[place] = replace(Column.binary(body.names[place], values), missing=missing, tick_box=True)
        notes.append(f"Read {listed([body.names[c] for c in ticked])} as tick boxes: a blank means no.")
    # Among variables that are all true or false, one that was never observed is still a variable.
    if any(c.kind in ("category", "number") and not requests[c.name].one_hot for c in columns):
        for place, column in enumerate(columns):
            unasked = column.kind == "binary" and not (column.tick_box or requests[column.name].modelled)
            if unasked and Tally.of(body, place, missing).gaps() == len(body.cells):
                columns[place] = Column(column.name, "carried")
    _bin_numbers(body, columns, tallies, requests, training)
    if carried := [c.name for c in columns if not c.variables and requests[c.name].kind is None]:
        notes.append(f"Carried along, not modelled: {listed(carried)}.")
    if in_bins := [column.name for column in columns if column.cuts]:
        notes.append(f"Probabilities and likelihoods are over bins of {listed(in_bins)}.")
    return _with_distinct_variables(columns), notes


def _column(name: str, tally: Tally, request: ColumnRequest, notes: list[str]) -> Column:
    first = tally.spellings({*MISSING_MARKS, *tally.marks}, _FIRST)
    if request.kind == "binary" or (
        _is_binary(first) and not (request.kind or request.cuts or request.values)
    ):
        return _binary(name, tally, first, request.one_hot)
    others = Counter({text: count for text, count in first.items() if text.casefold() not in TRUTH_WORDS})
    if request.may_be_binary and 0 < others.total() <= min(2, first.total() // 10):
        notes.append(f"{name} is not binary, only because of {listed([*others])}. Is that a slip?")
    if (
        request.kind == "number"
        or request.cuts
        or (request.kind is None and _is_numeric(name, tally, first, request))
    ):
        if not request.modelled and _is_code(name, first):
            return Column(name, "carried")
        return _number(name, tally, request)
    if not request.modelled and (_is_carried(name, first) or _is_carried(name, tally.spellings(tally.marks))):
        return Column(name, "carried")
    return _category(name, tally, request, notes)


def _binary(name: str, tally: Tally, spellings: Counter[str], one_hot: bool) -> Column:
    if not all(text.casefold() in (*TRUTH_WORDS, *TICKS) for text in spellings):
        raise PsddError(
            f"The column {listed([name])} of {tally.body.table.name} is not binary: "
            f"its values are {listed(natural_order(spellings), 5)}."
        )
    values = truth_spellings(spellings)
    if one_hot:
        seen = sorted({TRUTH_WORDS.get(text.casefold(), 1) for text in spellings})
        return Column.of(name, [values[truth].lower() for truth in seen], one_hot=True)
    return Column.binary(name, values)


def _is_numeric(name: str, tally: Tally, spellings: Counter[str], request: ColumnRequest) -> bool:
    """A few words among many numbers are gaps. Among few numbers they are values, as in 2, 3, more."""
    numbers = [text for text in spellings if not math.isnan(read_number(text))]
    # Postal codes start with 0, and a float would round a long id to its neighbour.
    codes = any(re.fullmatch(r"0\d{3,}|\d{16,}", text) for text in numbers)
    if _CODE.fullmatch(name):
        codes |= all(re.fullmatch(r"\d{4,}", text) for text in numbers)
    if codes and (len(tally.texts) <= limits.CATEGORIES or not request.modelled):
        return False
    if any(math.isnan(read_number(value)) for value in request.values):
        return False
    if len(numbers) > EXACT_NUMBERS:
        return len(spellings) - len(numbers) <= max(2, len(spellings) // 20)
    # Beside two numbers, an NA that the user does not call missing is a value.
    return len(spellings if len(numbers) > 2 else tally.spellings(tally.marks, _FIRST)) == len(numbers)


def _is_code(name: str, spellings: Counter[str]) -> bool:
    """Whether numbers are ids, or dates as spreadsheets and databases count them."""
    if re.search(r"(?i)(?<![a-z])(date|timestamp)$", name):
        return not any(read_number(text) < 10_000 for text in spellings)
    serial = (
        _SERIAL.fullmatch(name) and len(spellings) == spellings.total() and all(map(str.isdecimal, spellings))
    )
    return len(spellings) > EXACT_NUMBERS and bool(serial or ROW_LABEL.fullmatch(name))


def _is_binary(spellings: Counter[str]) -> bool:
    words = {text.casefold() for text in spellings}
    # With t and n, say, the letters are no truth values.
    return words <= TRUTH_WORDS.keys() and not (words & {"t", "f"} and words & {"y", "n"})


def _is_carried(name: str, spellings: Counter[str]) -> bool:
    different, filled = len({text.casefold() for text in spellings}), spellings.total()
    if different > limits.CATEGORIES or 2 * sum(map(is_date, spellings)) > len(spellings):
        return True
    if different > 10 and 2 * different > filled:
        return True
    named_so = name.casefold().endswith(("name", "comment", "comments", "note", "notes"))
    return different == filled > 2 and (named_so or max(map(len, spellings)) > 40)


def _category(name: str, tally: Tally, request: ColumnRequest, notes: list[str]) -> Column:
    spellings = tally.spellings(set(tally.marks) - {value.casefold() for value in request.values})
    # Whoever says that a column is a category gets its values as they are, so that Aa and AA stay apart.
    key = str if request.kind == "category" else str.casefold
    groups: dict[str, list[str]] = {key(value): [value] for value in request.values}
    for text, _ in spellings.most_common():
        groups.setdefault(key(text), []).append(text)
    limits.check(len(groups), limits.CATEGORIES, f"The column {name}", "different values")
    if merged := next((group for group in groups.values() if len(set(group)) > 1), None):
        notes.append(f"In {name}, {listed([*dict.fromkeys(merged)])} are one value: letter case is ignored.")
    marks = [text for text in tally.spellings(("", "?", ".")) if text not in spellings]
    if marks and tally.missing is None:
        notes.append(
            f"In {name}, {listed(marks)} was read as missing. To make it a value, set what is missing."
        )
    values = [group[0] for group in groups.values()]
    values[len(request.values) :] = natural_order(values[len(request.values) :])
    return Column.of(name, values, one_hot=request.one_hot)


def _number(name: str, tally: Tally, request: ColumnRequest) -> Column:
    known = ~np.isnan(tally.numbers)
    different = np.union1d(tally.numbers[known], [*map(read_number, request.values)])
    if not len(different) or np.isnan(different).any():
        raise PsddError(
            f"The column {listed([name])} of {tally.body.table.name} has no numbers: "
            f"its values are {listed(natural_order(tally.texts[:100]), 5)}."
        )
    ranks = (different == different.round()).all() and np.ptp(different) < EXACT_NUMBERS
    repeated = len(different) <= min(EXACT_NUMBERS, max(2, tally.counts[known].sum() / 2))
    if request.exact and not request.cuts and len(different) > limits.CATEGORIES:
        raise PsddError(
            f"Comparing {listed([name])} with another column needs its exact values, and it has more than "
            f"{limits.CATEGORIES}. Round it, or compare it with a number."
        )
    if not request.cuts and (request.exact or request.one_hot or request.values or ranks or repeated):
        limits.check(len(different), limits.CATEGORIES, f"The column {name}", "different values")
        spelled = {
            float(text): text
            for text in map(tidy, tally.texts[known])
            if text.replace(".", "", 1).isdecimal()
        }
        values = [spelled.get(number, number_text(number)) for number in different]
        return Column.of(name, values, "number", request.one_hot)
    return Column(name, "number")  # Its bins depend on the other columns.


def _bin_numbers(
    body: Body,
    columns: list[Column],
    tallies: Mapping[int, Tally],
    requests: Mapping[str, ColumnRequest],
    training: Indices,
) -> None:
    waiting = [place for place, column in enumerate(columns) if column.kind == "number" and not column.values]
    if not waiting:
        return
    rows = training if len(training) <= SAMPLE else np.random.default_rng(0).choice(training, SAMPLE, False)
    numbers: dict[int, Floats] = {c: tallies[c].by_row(tallies[c].numbers, rows) for c in waiting}

    def places(place: int) -> Indices:
        if place in numbers:
            return quantile_places(numbers[place])
        if place in tallies:
            return np.asarray(tallies[place].by_row(tallies[place].places(columns[place]), rows), np.intp)
        return np.asarray(body.bits[rows, place], np.intp)

    # The order of the columns must not matter, so those with the fewest values are taken, and then by name.
    modelled = [place for place, column in enumerate(columns) if column.kind != "carried"]
    modelled.sort(key=lambda place: (len(columns[place].values) or np.inf, columns[place].name))
    others = {place: places(place) for place in modelled[:COMPARED_COLUMNS]}
    for place in waiting:
        request = requests[name := columns[place].name]
        cuts = [*request.cuts, *request.thresholds]
        if not request.cuts:
            rest = [other for at, other in others.items() if at != place]
            known = numbers[place] if not np.isnan(numbers[place]).all() else tallies[place].numbers
            cuts = choose_cuts(known, rest if known is numbers[place] else [], cuts)
        limits.check(len(set(cuts)) + 1, limits.CATEGORIES, f"The column {name}", "bins")
        columns[place] = replace(
            binned(name, numbers[place], cuts, request.one_hot), missing=columns[place].missing
        )


def _tick_boxes(body: Body, columns: Sequence[Column], requests: Mapping[str, ColumnRequest]) -> list[int]:
    """The columns that hold only ticks and blanks."""

    @cache
    def words(place: int) -> set[str]:
        return {text.casefold() for text in Tally.of(body, place).spellings(())}

    ticks = {*TICKS, *(word for word, truth in TRUTH_WORDS.items() if truth)}
    few = {
        place
        for place, column in enumerate(columns)
        if len(column.values) in (1, 2) and requests[column.name].may_be_binary
    }
    ticked = {place for place in few if not body.plain[place] and {""} < words(place) <= {"", *ticks}}
    others = (words(c) for c in few - ticked if ticked and columns[c].kind == "binary")
    with_false = [found for found in others if found - ticks - MISSING_MARKS]
    # Where a table does write 0 or no, a blank beside a 1 is more likely a gap. So is NaN in a frame.
    if not body.table.is_file or any("" in found for found in with_false) or (with_false and len(ticked) < 2):
        ticked = {place for place in ticked if words(place) & set(TICKS)}
    worded = {
        c for c in few if columns[c].kind == "category" and words(c) == {"", columns[c].values[0].casefold()}
    }
    ticked |= _ticked_with_words({place: columns[place] for place in worded}) if body.has_names else set()
    # Beside these may stand boxes that all, or none, have ticked.
    beside = {place + side for place in ticked for side in (-1, 1)} & few if len(body.cells) > 1 else set()
    own = {"", *(word for place in ticked for word in words(place))}
    return sorted(ticked | {place for place in beside if words(place) <= own})


def _ticked_with_words(columns: Mapping[int, Column]) -> set[int]:
    """Of the columns with one word and blanks: Dog under Pets [Dog], or Dog and Cat under Q3_1 and Q3_2."""
    stems = Counter(re.sub(r"\d+$", "", column.name) for column in columns.values())
    return {
        place
        for place, column in columns.items()
        if (word := column.values[0].casefold()) in _TICK_WORDS
        or re.search(rf"(?<![^\W_]){re.escape(word)}\W*$", folded(column.name))
        or stems[re.sub(r"\d+$", "", column.name)] > 1
    }


def _with_distinct_variables(columns: Sequence[Column]) -> tuple[Column, ...]:
    """A table may hold both sex and sex_male."""
    taken, result = {column.name for column in columns}, []
    for column in columns:
        if column.kind != "binary":
            variables = []
            for variable in column.variables:
                variables.append(unused(variable, taken))
                taken.add(variables[-1])
            column = replace(column, variables=tuple(variables))
        result.append(column)
    return tuple(result)
