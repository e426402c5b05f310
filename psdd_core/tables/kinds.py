"""What kind each column of the training rows is: binary, a category, a number, or carried along."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import TICKS, TRUTH_WORDS, tidy
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import listed, natural_order
from psdd_core.rows import Floats
from psdd_core.tables import ticks
from psdd_core.tables.body import Body, unused
from psdd_core.tables.cells import MISSING_MARKS, truth_spellings
from psdd_core.tables.counts import Counts
from psdd_core.tables.header import COUNTS_NAME
from psdd_core.tables.identifiers import is_free_text, is_identifier, is_numbered_date
from psdd_core.tables.numeric import bin_numbers, is_numeric, number_column, number_notes
from psdd_core.tables.options import TableOptions
from psdd_core.tables.requests import ColumnRequest, column_requests
from psdd_core.tables.tally import Tally

_FIRST_TEXTS = slice(300)
"""A column's first different texts tell its kind, which spares a look at each of a million names."""
_GENOTYPE = re.compile(r"(?i)(([a-z])\2)+")
"""Pairs of alleles, such as Aa or AaBb, whose letter case is their meaning."""


def infer_columns(
    body: Body, formula: Formula, options: TableOptions, training: Floats, counts: Counts | None = None
) -> tuple[tuple[Column, ...], list[str]]:
    """Every column of a training table, and notes on what was assumed.

    `training` says for each row how many of its cases are for training. Only those decide the bins.
    A cell that lists ticked choices gives a column for each choice.
    """
    requests = column_requests(body, formula, options)
    notes: list[str] = []
    columns: dict[int, Column] = {}
    choices: dict[int, list[Column]] = {}
    tallies: dict[int, Tally] = {}
    for place, name in enumerate(body.names):
        request = requests[name]
        if counts and name == counts.name:
            columns[place] = Column(name, "carried", counts=True)
        elif request.kind == "carried" or (place in body.labels and not request.modelled):
            columns[place] = Column(name, "carried")
        elif body.plain[place] and request.may_be_binary and request.missing is None:
            columns[place] = Column.binary(name)
        else:
            tally = Tally.of(body, place, request.missing, options.decimal or "")
            tallies[place] = tally = tally.weighted(counts.per_row) if counts else tally
            found = _columns_of(name, tally, request, notes)
            found = [
                replace(column, missing=tally.missing) if column.kind != "carried" else column
                for column in found
            ]
            if found[0].choice:
                choices[place] = found
            else:
                columns[place] = found[0]
    notes += _read_tick_boxes(body, columns, tallies, requests)
    _read_lone_letters(columns, tallies, requests)
    _carry_empty_columns(body, columns, requests)
    bin_numbers(body, columns, tallies, requests, training)
    notes += _summary(list(columns.values()), requests, guessed_counts=options.counts is None and not counts)
    in_order = [
        column for place in range(len(body.names)) for column in choices.get(place) or [columns[place]]
    ]
    return _with_distinct_variables(in_order, body.names), notes


def _columns_of(name: str, tally: Tally, request: ColumnRequest, notes: list[str]) -> list[Column]:
    """The column for these cells, or one for each choice that they list. Guesses are added to `notes`."""
    if request.kind == "ticks":
        return ticks.chosen_ticks(name, tally)
    without_dashes = tally.spellings(tally.number_marks, _FIRST_TEXTS)
    words = tally.spellings(MISSING_MARKS | tally.marks, _FIRST_TEXTS)
    # A dash is a gap only if the column has two or more other values. With only one, it may be that value's
    # opposite, as in + and -.
    spellings = without_dashes if len(without_dashes) > 1 or request.kind else words
    guess_binary = not (request.kind or request.cuts or request.values)
    if request.kind == "binary" or (guess_binary and _is_binary(spellings)):
        notes += _placeholder_note(name, words, spellings)
        return [_binary(name, tally, spellings, request.one_hot)]
    if not request.modelled and is_identifier(name, spellings):
        return [Column(name, "carried")]
    others = Counter({text: count for text, count in words.items() if text.casefold() not in TRUTH_WORDS})
    if request.may_be_binary and 0 < others.total() <= min(2, words.total() // 10):
        notes.append(f"{name} is not binary, only because of {listed([*others])}. Is that a slip?")
    guess_number = request.kind is None and is_numeric(name, tally, spellings, request)
    if request.kind == "number" or request.cuts or guess_number:
        if not request.modelled and is_numbered_date(name, spellings):
            return [Column(name, "carried")]
        notes += [*_placeholder_note(name, words, spellings), *number_notes(name, tally)]
        return [number_column(name, tally, request)]
    if not request.modelled and (separator := ticks.choices_separator(words)):
        found = ticks.choice_columns(name, tally.spellings(tally.marks), separator)
        boxes = listed([column.choice.text for column in found if column.choice], 4)
        notes.append(f"Read {listed([name])} as tick boxes, each a variable: {boxes}.")
        return found
    if not request.modelled and (
        is_free_text(name, words) or is_free_text(name, tally.spellings(tally.marks))
    ):
        return [Column(name, "carried")]
    column = _category(name, tally, request, notes)
    return [column if column.values else Column(name, "carried")]


def _placeholder_note(name: str, words: Counter[str], kept: Counter[str]) -> list[str]:
    dropped = [text for text in words if text not in kept]
    return [f"In {name}, {listed(dropped)} was read as missing."] if dropped else []


def _is_binary(spellings: Counter[str]) -> bool:
    words = {text.casefold() for text in spellings}
    # Letters from both pairs, such as t and n, are codes and not truth values.
    return words <= TRUTH_WORDS.keys() and not (words & {"t", "f"} and words & {"y", "n"})


def _binary(name: str, tally: Tally, spellings: Counter[str], one_hot: bool) -> Column:
    if not all(text.casefold() in (*TRUTH_WORDS, *TICKS) for text in spellings):
        raise PsddError(
            f"The column {listed([name])} of {tally.body.table.name} is not binary: "
            f"its values are {listed(natural_order(spellings), 5)}."
        )
    values = truth_spellings(spellings)
    if one_hot:
        seen = sorted({TRUTH_WORDS.get(text.casefold(), 1) for text in spellings})
        lower = [values[truth].lower() for truth in seen]
        return Column.of(name, lower, one_hot=True) if lower else Column(name, "carried")
    return Column.binary(name, values)


def _category(name: str, tally: Tally, request: ColumnRequest, notes: list[str]) -> Column:
    """The declared values, if there are any, and else those of the cells in natural order."""
    if request.values:
        limits.check(len(request.values), limits.CATEGORIES, f"The column {name}", "different values")
        return Column.of(name, request.values, one_hot=request.one_hot)
    spellings = tally.spellings(tally.marks)
    keep_case = request.kind == "category" or all(map(_GENOTYPE.fullmatch, spellings))
    groups: dict[str, list[str]] = {}
    for text, _ in spellings.most_common():
        groups.setdefault(text if keep_case else text.casefold(), []).append(text)
    limits.check(len(groups), limits.CATEGORIES, f"The column {name}", "different values")
    if merged := next((group for group in groups.values() if len(group) > 1), None):
        notes.append(f"In {name}, {listed(merged)} are one value: letter case is ignored.")
    marks = [text for text in tally.spellings({"?", ".", *tally.chosen_marks}) if text not in spellings]
    if marks:
        notes.append(
            f"In {name}, {listed(marks)} was read as missing. To make it a value, set what is missing."
        )
    values = [group[0] for group in groups.values()]
    if any(re.fullmatch(r"\d+\.\d+", value) for value in values):  # Beside 1.1, the version 1.0 keeps its 0.
        as_written = {
            tidy(text): text.strip() for text in tally.texts if re.fullmatch(r"\s*\d+\.0+\s*", text)
        }
        values = [as_written.get(value, value) for value in values]
    return Column.of(name, natural_order(values), one_hot=request.one_hot)


def _read_tick_boxes(
    body: Body, columns: dict[int, Column], tallies: dict[int, Tally], requests: Mapping[str, ColumnRequest]
) -> list[str]:
    """Turn the columns that hold only ticks and blanks into tick boxes, and return the notes on that."""
    ticked, doubtful = ticks.find_tick_boxes(body, columns, requests)
    for place in ticked:
        name = body.names[place]
        tally = tallies.setdefault(place, Tally.of(body, place, requests[name].missing))
        columns[place] = replace(ticks.tick_box(name, tally), missing=tally.missing)
    notes = []
    if ticked:
        notes.append(f"Read {listed([body.names[c] for c in ticked])} as tick boxes: a blank means no.")
    if doubtful:
        notes.append(
            f"Read the blanks in {listed([body.names[c] for c in doubtful])} as missing, though no cell "
            "there says no. If a blank means no, set the kind to tick boxes."
        )
    return notes


def _read_lone_letters(
    columns: dict[int, Column], tallies: Mapping[int, Tally], requests: Mapping[str, ColumnRequest]
) -> None:
    """Make a column that holds only one letter a category, since F may mean female and not false.

    The column stays binary if another has the letter with its opposite, such as both T and F.
    """
    letters = {
        place: tally.spellings(tally.number_marks)
        for place, tally in tallies.items()
        if place in columns and columns[place].kind == "binary" and columns[place].values[1].isalpha()
    }
    seen = {place: {text.casefold() for text in found} for place, found in letters.items()}
    paired = {word for words in seen.values() if len(words) > 1 for word in words}
    for place, words in seen.items():
        column, request = columns[place], requests[columns[place].name]
        if len("".join(words)) == 1 and not (words & paired or column.tick_box or request.is_truth):
            value = letters[place].most_common(1)[0][0]
            columns[place] = replace(Column.of(column.name, [value]), missing=column.missing)


def _carry_empty_columns(
    body: Body, columns: dict[int, Column], requests: Mapping[str, ColumnRequest]
) -> None:
    """Carry along the columns that have only gaps, unless the table holds only binary variables."""
    if not any(c.kind in ("category", "number") and not requests[c.name].one_hot for c in columns.values()):
        return
    for place, column in columns.items():
        request = requests[column.name]
        guessed = column.kind == "binary" and not (column.tick_box or request.modelled)
        if guessed and Tally.of(body, place, request.missing).gaps() == len(body.cells):
            columns[place] = Column(column.name, "carried")


def _summary(
    columns: Sequence[Column], requests: Mapping[str, ColumnRequest], guessed_counts: bool
) -> list[str]:
    notes = []
    guessed = [column for column in columns if requests[column.name].kind is None]
    if carried := [column.name for column in guessed if not (column.variables or column.counts)]:
        notes.append(f"Carried along, not modelled: {listed(carried)}.")
    if in_bins := [column.name for column in columns if column.cuts]:
        notes.append(f"Probabilities and likelihoods are over bins of {listed(in_bins)}.")
    for column in guessed:
        if guessed_counts and column.kind == "number" and COUNTS_NAME.fullmatch(column.name):
            notes.append(
                f"{column.name} is modelled as a number. If it says how many cases each row stands for, "
                "choose it as the counts."
            )
    return notes


def _with_distinct_variables(columns: Sequence[Column], names: Sequence[str]) -> tuple[Column, ...]:
    """Add a number to each variable's name that is taken, as when a table holds both sex and sex_male."""
    taken, result = set(names), []
    for column in columns:
        if column.kind != "binary" or column.choice:
            variables = []
            for variable in column.variables:
                variables.append(unused(variable, taken))
                taken.add(variables[-1])
            column = replace(
                column, name=variables[0] if column.choice else column.name, variables=tuple(variables)
            )
        result.append(column)
    return tuple(result)
