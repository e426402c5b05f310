"""What the Why view and the joint table show: lists of labelled bars, and the graph of dependences."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.dependence import dependence_drawing
from psdd_core.drawing.layout import short_name, svg
from psdd_core.figures import fixed, share
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.worlds import located, value_places
from psdd_core.logic.expression import Expr, literal
from psdd_core.logic.printing.notation import text
from psdd_core.queries.basic import probability
from psdd_core.queries.dependence import Dependence, dependence_graph, most_telling
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.joint import JointTable, joint_table
from psdd_core.queries.reasons import reasons
from psdd_core.rows import MISSING, Rows
from psdd_core.tables.prediction import joint_log_likelihoods
from psdd_core.walkthroughs.walkthrough import Action, Frame, View, Walkthrough

_NEGLIGIBLE_SHARE = 0.0005
"""A column that would remove less of the uncertainty than this is not listed."""


class BarLine(NamedTuple):
    """A labelled bar from `start` to `end`, both between 0 and 1, and the figure printed beside it."""

    label: str
    start: float
    end: float
    figure: str


class BarList(NamedTuple):
    """Some bars with their heading, as a talk shows them."""

    lines: Sequence[BarLine]
    title: str = ""


class Explanation(NamedTuple):
    event: str
    probability: str
    reasons: list[BarLine]
    """For each piece of evidence, the event's probability without that piece, and then with it."""


def explanation(model: Psdd, event: Expr, given: Expr) -> Explanation:
    """How the probability of `event` moves with each piece of the evidence, the largest move first."""
    pieces = [(reason.evidence, reason.without) for reason in reasons(model, event, given)]
    return _explanation(model, event, probability(model, event, given), pieces)


def row_explanation(model: Psdd, column: Column, value: int, row: Rows) -> Explanation:
    """Why the column has the value at index `value`, given the other cells of `row`.

    A row can have thousands of cells, so its copies without each cell all go through the circuit together.
    """
    cells = [
        (literal(*other.literals[index]), indices)
        for other, indices in located(model.variables, model.columns)
        if other != column and (index := int(value_places(other, row[None, indices])[0])) >= 0
    ]
    rows = np.tile(row, (len(cells) + 1, 1))
    for copy, (_, indices) in zip(rows[1:], cells, strict=True):
        copy[indices] = MISSING
    answer, *without = softmax(joint_log_likelihoods(model, rows, column), axis=1)[:, value].tolist()
    pieces = [(cell, chance) for (cell, _), chance in zip(cells, without, strict=True)]
    return _explanation(model, literal(*column.literals[value]), answer, pieces)


def _explanation(model: Psdd, event: Expr, answer: float, pieces: list[tuple[Expr, float]]) -> Explanation:
    """Each of the `pieces` of evidence comes with the event's probability without it."""
    lines = [
        BarLine(_words(piece, model.columns), without, answer, f"{share(without)} → {share(answer)}")
        for piece, without in sorted(pieces, key=lambda pair: -abs(answer - pair[1]))
    ]
    return Explanation(_words(event, model.columns), share(answer), lines)


def likeliest_value(model: Psdd, given: Expr, column: Column) -> int:
    """The index of the column's likeliest value under the evidence."""
    return int(joint_of(model, given, (column.name,)).probabilities.argmax())


def telling_columns(model: Psdd, given: Expr, name: str) -> list[BarLine]:
    """How much of the uncertainty about one column each unobserved column would remove, the most first."""
    found = [each for each in most_telling(Posterior(model, given), name) if each.share >= _NEGLIGIBLE_SHARE]
    return [
        BarLine(each.other, 0, each.share / found[0].share, f"{fixed(100 * each.share, 1)}%")
        for each in found
    ]


def model_links(model: Psdd) -> list[Dependence]:
    """The links between the model's columns under no evidence, so that evidence never moves the graph."""
    return dependence_graph(Posterior(model))


def dependence_view(
    columns: Sequence[Column], links: Sequence[Dependence], chosen: str, given: Collection[str]
) -> Walkthrough:
    """The graph as a still picture. A click on a column sends the event "column", with the column's name.

    `given` holds the variables that the evidence mentions.
    """
    names = [column.name for column in columns]
    observed = [column.name for column in columns if any(name in given for name in column.variables)]
    legend = "A wider link is a stronger dependence. Links do not say what causes what."
    if observed:
        legend += " Dashed columns are in the evidence."
    drawing = svg(dependence_drawing(names, links, chosen, observed))
    view = View("What depends on what", drawing, legend, hint="Click a column to ask about it.")
    sentence = (
        "In this model, two columns are linked if they depend on each other, and not only through a third."
    )
    if not links:
        sentence = "In this model, no column tells much about any other."
    # If the graph is too large to read whole, the player pans to the marked column.
    frame = Frame(sentence, marks={f"c{names.index(chosen)}": "chosen"})
    clicks = {f"c{index}": Action("Ask", "column", name) for index, name in enumerate(names)}
    return Walkthrough("What depends on what", {"graph": view}, [frame], clicks=clicks)


def joint_of(model: Psdd, given: Expr, names: Sequence[str]) -> JointTable:
    return joint_table(Posterior(model, given), names)


def likeliest_cells(table: JointTable, count: int) -> list[BarLine]:
    """The `count` most probable combinations of values. The first is the marginal MAP assignment."""
    order, lines = np.argsort(-table.probabilities, axis=None, kind="stable")[:count], []
    for cell in zip(*np.unravel_index(order, table.probabilities.shape), strict=True):
        values = (literal(*column.literals[index]) for column, index in zip(table.columns, cell, strict=True))
        words = " ∧ ".join(_words(value, table.columns) for value in values)
        chance = float(table.probabilities[cell])
        lines.append(BarLine(words, 0, chance / float(table.probabilities.max()), share(chance)))
    return lines


def _words(expr: Expr, columns: Sequence[Column]) -> str:
    """The formula as text. A long text is cut in the middle, so the value after a long name still shows."""
    return short_name(text(expr, columns), 90)
