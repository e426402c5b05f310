"""Columns of numbers: which columns they are, and whether they keep their exact values or go in bins."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import number_text, split_open_end, value_number
from psdd_core.logic.names import listed, natural_order
from psdd_core.rows import Floats, Indices
from psdd_core.tables.bins import COMPARED_COLUMNS, SAMPLE, binned, choose_cuts, quantile_places
from psdd_core.tables.body import Body
from psdd_core.tables.cells import MISSING_MARKS, read_number, unit_of
from psdd_core.tables.notation import ambiguous_number
from psdd_core.tables.raw_table import TextSource
from psdd_core.tables.requests import ColumnRequest
from psdd_core.tables.tally import Tally

EXACT_NUMBERS = 12
"""A column with up to this many different numbers may keep them as its values, in place of bins."""
_POSTAL_CODE = re.compile(r"(?i)(.*[ _.])?(zip|(zip|post|postal)[ _]?code|plz)")


def is_numeric(name: str, tally: Tally, spellings: Counter[str], request: ColumnRequest) -> bool:
    """Whether a column holds numbers. `spellings` are its texts, without those that mean missing.

    A few words among many numbers count as missing. Among few numbers they are values, as in 2, 3, more.
    """
    unit = tally.unit
    numbers = [text for text in spellings if not math.isnan(read_number(split_open_end(text)[1], unit=unit))]
    if numbers and all(split_open_end(text)[0] for text in numbers):
        return False  # such as <50 and ≥50
    if _are_codes(name, numbers) and (len(tally.texts) <= limits.CATEGORIES or not request.modelled):
        return False
    if any(math.isnan(value_number(value)) for value in request.values):
        return False
    if len({*map(value_number, request.values)}) < len(request.values):
        return False
    if len(numbers) > EXACT_NUMBERS:
        return len(spellings) - len(numbers) <= max(2, len(spellings) // 20)
    # Beside only two numbers, an NA that the user does not call missing is a value.
    kept = MISSING_MARKS - tally.marks if len(numbers) <= 2 else frozenset()
    return len(spellings) == len(numbers) and not any(text.strip().casefold() in kept for text in tally.texts)


def _are_codes(name: str, numbers: list[str]) -> bool:
    """Whether reading the texts as floats would lose something: a leading 0, digits, or the 0 of 1.10."""
    if any(re.fullmatch(r"0\d{3,}|\d{16,}", text) for text in numbers):
        return True
    if _POSTAL_CODE.fullmatch(name) and all(re.fullmatch(r"\d{4,}", text) for text in numbers):
        return True
    padded = [text for text in numbers if re.fullmatch(r"\d+\.\d+0", text)]
    return bool(padded) and all(text.endswith(".10") and text[:-1] in numbers for text in padded)


def number_column(name: str, tally: Tally, request: ColumnRequest) -> Column:
    """The column with its exact values, or with none yet if `bin_numbers` is to give it bins."""
    known = ~np.isnan(tally.numbers)
    different = np.union1d(tally.numbers[known], [*map(value_number, request.values)])
    if not len(different) or np.isnan(different).any():
        raise PsddError(
            f"The column {listed([name])} of {tally.body.table.name} has no numbers: "
            f"its values are {listed(natural_order(tally.texts[:100]), 5)}."
        )
    if request.exact and not request.cuts and len(different) > limits.CATEGORIES:
        raise PsddError(
            f"Comparing {listed([name])} with another column needs its exact values, and it has more than "
            f"{limits.CATEGORIES}. Round it, or compare it with a number."
        )
    column = Column(name, "number")
    asked = request.exact or request.one_hot or request.values
    if not request.cuts and (asked or (_has_few_values(tally) and not _splits_open_end(tally, request))):
        limits.check(len(different), limits.CATEGORIES, f"The column {name}", "different values")
        spelled = _spellings_of_numbers(tally) | {value_number(value): value for value in request.values}
        numbers = sorted(map(value_number, request.values)) or different
        values = [spelled.get(number, number_text(number)) for number in numbers]
        column = Column.of(name, values, "number", request.one_hot)
    has_marks = any(re.search(r"\d[.,]\d", text) for text in tally.written)
    decimal = ("," if tally.decimal_comma else ".") if has_marks else tally.known_decimal
    return replace(column, decimal=decimal, unit=tally.unit)


def _splits_open_end(tally: Tally, request: ColumnRequest) -> bool:
    """Whether a threshold of the formula lies within an open end. As one value, 3+ could not obey `> 4`."""
    lows, highs = tally.bounds
    starts = (np.nextafter(cut, np.inf) if in_lower else cut for cut, in_lower in request.thresholds)
    return any(((lows < start) & (start <= highs)).any() for start in starts)


def _has_few_values(tally: Tally) -> bool:
    """Whether the numbers are ranks or small counts, or are few and each occurs repeatedly."""
    known = ~np.isnan(tally.numbers)
    different, cells = np.unique(tally.numbers[known]), tally.counts[known].sum()
    small_whole = np.allclose(different, different.round(), 0, 1e-12) and np.ptp(different) < EXACT_NUMBERS
    return bool(small_whole or len(different) <= min(EXACT_NUMBERS, max(2, cells / 2)))


def _spellings_of_numbers(tally: Tally) -> dict[float, str]:
    """The cells' own spellings, such as 2.50 and 3+, where `value_number` reads them as the column does."""
    spelled = {}
    for index in np.flatnonzero(~np.isnan(tally.numbers)).tolist():
        text = tally.spelling(index)
        if text.replace(".", "", 1).isdecimal() and float(text) == tally.numbers[index]:
            spelled[float(text)] = text
    for index, (relation, bound) in tally.open_ends.items():
        text, number = tally.spelling(index), float(tally.numbers[index])
        spelled[number] = text if value_number(text) == number else f"{relation}{number_text(bound)}"
    return spelled


def number_notes(name: str, tally: Tally) -> list[str]:
    """What was assumed in reading a column of numbers."""
    notes = []
    if not tally.known_decimal and (text := ambiguous_number(tally.written, tally.unit)):
        source = tally.body.table.source
        semicolons = isinstance(source, TextSource) and source.separator == ";"
        if "," in text or tally.decimal_comma or semicolons:
            number = number_text(read_number(text, tally.decimal_comma, tally.unit))
            notes.append(f"In {name}, {text} was read as {number}. If that is wrong, set the decimal mark.")
    symbols = sorted({"".join(unit).strip() for text in tally.written if (unit := unit_of(text))} - {""})
    if len(symbols) > 1 and not any(map(str.isalpha, "".join(symbols))):
        notes.append(f"{name} mixes {listed(symbols)}. The numbers were read as they stand, not converted.")
    if tally.open_ends:
        texts = listed([*dict.fromkeys(map(tally.spelling, tally.open_ends))], 3)
        notes.append(f"In {name}, an open end ({texts}) stands for some number on that side of its bound.")
    return notes


def bin_numbers(
    body: Body,
    columns: dict[int, Column],
    tallies: Mapping[int, Tally],
    requests: Mapping[str, ColumnRequest],
    training: Floats,
) -> None:
    """Give bins to each number column that has no values yet. `training` counts each row's training cases."""
    waiting = [place for place, column in columns.items() if column.kind == "number" and not column.values]
    if not waiting:
        return
    rows = _sample_of_cases(training)
    numbers = {place: tallies[place].by_row(_amounts(tallies[place]), rows) for place in waiting}

    def value_indices(place: int) -> Indices:
        if place in numbers:
            return quantile_places(numbers[place])
        if place in tallies:
            return np.asarray(tallies[place].by_row(tallies[place].places(columns[place]), rows), np.intp)
        return np.asarray(body.bits[rows, place], np.intp)

    # The order of the columns must not matter, so those with the fewest values are taken, and then by name.
    modelled = [place for place, column in columns.items() if column.kind != "carried"]
    modelled.sort(key=lambda place: (len(columns[place].values) or np.inf, columns[place].name))
    others = {place: value_indices(place) for place in modelled[:COMPARED_COLUMNS]}
    for place in waiting:
        column, request = columns[place], requests[columns[place].name]
        cuts = [*request.cuts, *request.thresholds]
        if not request.cuts:
            open_ends = sorted({*tallies[place].open_ends.values()})[:EXACT_NUMBERS]
            cuts += [(bound, relation in "≤>") for relation, bound in open_ends]
            if open_ends and _has_few_values(tallies[place]):  # Each number keeps a bin of its own.
                cuts += [(x, False) for x in np.unique(_amounts(tallies[place]))[1:] if not np.isnan(x)]
            elif np.isnan(numbers[place]).all():
                cuts = choose_cuts(_amounts(tallies[place]), [], cuts, len(waiting))
            else:
                rest = [other for at, other in others.items() if at != place]
                cuts = choose_cuts(numbers[place], rest, cuts, len(waiting))
        elif request.values:  # An undeclared number breaks the formula, so no bin may remember it.
            numbers[place][~np.isin(numbers[place], [*map(value_number, request.values)])] = np.nan
        limits.check(len(set(cuts)) + 1, limits.CATEGORIES, f"The column {column.name}", "bins")
        with_bins = binned(column.name, numbers[place], cuts, request.one_hot)
        columns[place] = replace(with_bins, missing=column.missing, decimal=column.decimal, unit=column.unit)


def _sample_of_cases(cases: Floats) -> Indices:
    """Each row as often as it has cases, or a seeded sample of the cases if they are many."""
    if cases.sum() <= SAMPLE:
        return np.arange(len(cases)).repeat(np.ceil(cases).astype(np.intp))
    generator = np.random.default_rng(0)
    if np.isin(cases, (0, 1)).all():
        return generator.choice(np.flatnonzero(cases), SAMPLE, replace=False)
    return generator.choice(len(cases), SAMPLE, p=cases / cases.sum())


def _amounts(tally: Tally) -> Floats:
    """Each text's number. A text such as <5 gets 4 among whole numbers, and 4.9 among tenths."""
    amounts = tally.numbers.copy()
    strict = {index: end for index, end in tally.open_ends.items() if end[0] in "<>"}
    for index, (_, bound) in strict.items():
        amounts[index] = bound
    known = amounts[~np.isnan(amounts)]
    digits = next((digits for digits in range(9) if (known == known.round(digits)).all()), 9) if strict else 0
    for index, (relation, bound) in strict.items():
        amounts[index] = round(bound + (-1 if relation == "<" else 1) / 10**digits, digits)
    return amounts
