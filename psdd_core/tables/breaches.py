"""Finds the rows of a table that break each constraint of the formula, and says so in sentences."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from textwrap import shorten

import numpy as np

from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import Expr, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted, listed
from psdd_core.logic.printing.notation import text
from psdd_core.logic.rules import NewValues
from psdd_core.logic.truth import broken
from psdd_core.rows import Cases, Indices, cases_text


def broken_constraints(
    formula: Formula, columns: Iterable[Column], new_values: NewValues, cases: Cases
) -> dict[Expr, Indices]:
    """Each constraint that some rows break, and those rows. `columns` are those that the table has.

    A row with a count of 0 breaks nothing: it says that its combination never occurs.
    """
    # No row gives a column two values, so that constraint matters only if another names the column.
    one_value = {column.rule for column in columns if len(column.variables) > 1}
    named = set(conjunction(each for each in formula.constraints if each not in one_value).names())
    needed = [e for e in formula.constraints if e not in one_value or named.intersection(e.names())]
    found = broken(replace(formula, expr=conjunction(needed)), cases.rows)
    if found:  # Over the ages 10 and 20, `age < 18` would otherwise be shown as `age = 10`.
        typed = NewValues(formula.columns).as_typed()
        found = {typed.get(constraint, constraint): rows for constraint, rows in found.items()}
    if new_values.remainders:
        # The rules alone judge a row with a new value.
        if any(column.rules for column in new_values.columns):
            judged = new_values.judged_rows
            found = {constraint: np.setdiff1d(rows, judged) for constraint, rows in found.items()}
        for rule, rows in new_values.broken(formula.variables, cases.rows).items():
            found[rule] = np.union1d(found.get(rule, rows), rows)
    weights = cases.weights
    occurring = {constraint: rows[weights[rows] > 0] for constraint, rows in found.items()}
    return {constraint: rows for constraint, rows in occurring.items() if len(rows)}


def breach_sentences(found: Mapping[Expr, Indices], formula: Formula, cases: Cases, most: int) -> list[str]:
    """A sentence for each of up to `most` constraints, the most often broken first, and one for the rest."""
    worst = sorted(found.items(), key=lambda item: -len(item[1]))
    sentences = []
    for constraint, rows in worst[:most]:
        breaking = counted(len(rows), "row")
        if cases.counts is not None:
            breaking += f", with a count of {cases_text(cases.take(rows).total)}"
        sentences.append(
            f"{shorten(text(constraint, formula.columns), 120, placeholder=' …')} is broken by "
            f"{breaking}: {listed([str(row + 1) for row in rows], 5)}."
        )
    if len(worst) > most:
        sentences.append(f"{counted(len(worst) - most, 'more constraint')} broken.")
    return sentences
