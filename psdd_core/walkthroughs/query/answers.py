"""The Answers view: a bar for each value's probability under the evidence, beside the table's frequency.

The named tuples here reach the browser as JSON arrays. `assets/answers/columns.js` names their fields again,
in the same order.
"""

from typing import Any, NamedTuple

import numpy as np

from psdd_core import figures
from psdd_core.drawing.layout import shorten
from psdd_core.drawing.pictures import Picture, picture_svg
from psdd_core.experiments.frequencies import FEW_ROWS, CountedRows
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import number_text
from psdd_core.logic.expression import TRUE
from psdd_core.logic.printing.notation import text
from psdd_core.queries.evidence import ColumnDistribution, Posterior
from psdd_core.rows import Floats
from psdd_core.walkthroughs.query.evidence import Click, EnteredEvidence
from psdd_core.walkthroughs.query.worlds import WorldRanking

MOST_BARS = 7
"""A number column with more values or bins than this is drawn as a histogram."""


class ValueBar(NamedTuple):
    label: str
    variable: str
    truth: int
    """A click on the bar gives `variable` this truth value."""
    probability: float
    figure: str
    """The probability, as it is printed."""
    impossible: bool
    prior: float
    """The probability without the evidence."""
    rows: float
    """How many of the table's matching rows have this value."""


class Histogram(NamedTuple):
    widths: list[float]
    """The relative width of each bin. A bin's area is its probability."""
    ticks: list[tuple[float, str]]
    """The labels of the axis, each after its position, which is 0 at the left end and 1 at the right."""


class ColumnBars(NamedTuple):
    name: str
    bars: list[ValueBar]
    expected: str
    """The expected value of a number column, as it is printed. Empty for other columns."""
    histogram: Histogram | None
    is_guess: bool
    """Whether too few of the table's matching rows have a value in this column to check the bars."""


class Answers(NamedTuple):
    columns: list[ColumnBars]
    clicks: tuple[Click, ...]
    chips: list[tuple[str, tuple[str, ...]]]
    """Each clicked piece of evidence in words, with the variables whose clicks make it up."""
    typed: str
    probability: str
    """The probability of the evidence. It is empty if that is 0, and the bars then ignore the evidence."""
    support: str
    """A sentence on how many of the table's rows match the evidence. Empty if there is no table."""
    is_guess: bool
    """Whether few or none of the table's rows match the evidence."""
    picture: str
    legend: str


def answers(
    prior: Posterior,
    evidence: EnteredEvidence,
    picture: Picture | None = None,
    table: CountedRows | None = None,
) -> Answers:
    """Everything in the Answers view except the worlds. `prior` is the model under no evidence."""
    model, posterior = prior.model, evidence.posterior(prior)
    shown, matches = posterior or prior, table and table.matching(evidence.expr)
    columns = [
        _column_bars(now, before, matches.value_counts[now.column.name] if matches else None)
        for now, before in zip(shown.distributions(), prior.distributions(), strict=True)
    ]
    return Answers(
        columns,
        evidence.clicks,
        [(text(part, model.columns), part.names()) for part in evidence.clicked_parts(model.columns)],
        "" if evidence.typed == TRUE else shorten(text(evidence.typed, model.columns), 160),
        figures.from_log(posterior.log_evidence) if posterior else "",
        support_sentence(matches.rows, table.total, table.unit, evidence.expr != TRUE)
        if table and matches
        else "",
        bool(matches and matches.rows < FEW_ROWS),
        _picture_svg(picture, shown) if picture else "",
        picture.legend if picture else "",
    )


def panel_data(shown: Answers, worlds: WorldRanking | None, count: int) -> dict[str, Any]:
    """What the panel's script is given. `worlds` is None while the worlds are still being computed."""
    return {**shown._asdict(), "ranking": worlds, "count": count}


def support_sentence(matching: float, total: float, unit: str, has_evidence: bool) -> str:
    """A sentence on how many of the table's rows match the evidence.

    >>> support_sentence(251, 712, "row", True)
    '251 of 712 rows match.'
    >>> support_sentence(1, 712, "row", True)
    "Only 1 of 712 rows matches, so the bars are mostly the model's guess."
    """
    rows = figures.amount(total, unit)
    guess = "so the bars are mostly the model's guess."
    if not has_evidence:
        return f"The table has only {rows}, {guess}" if total < FEW_ROWS else f"The table has {rows}."
    if not matching:
        return f"No {unit} of the table matches, so the bars are the model's guess."
    share = f"{figures.amount(matching)} of {rows} {'matches' if matching == 1 else 'match'}"
    return f"Only {share}, {guess}" if matching < FEW_ROWS else f"{share}."


def value_labels(column: Column) -> tuple[str, ...]:
    return ("false", "true") if column.kind == "binary" and column.values == ("0", "1") else column.values


def _column_bars(now: ColumnDistribution, before: ColumnDistribution, counts: Floats | None) -> ColumnBars:
    column = now.column
    rows = [0.0] * len(column.values) if counts is None else counts.tolist()
    values = zip(
        value_labels(column), column.literals, now.probabilities, now.impossible, before.probabilities, rows,
        strict=True,
    )  # fmt: skip
    bars = [
        ValueBar(label, name, int(truth), round(p, 4), figures.share(p), impossible, round(prior, 4), count)
        for label, (name, truth), p, impossible, prior, count in values
    ]
    return ColumnBars(
        # The choices of one question share its long name, so the part in which they differ comes first.
        f"{column.choice.text} · {column.choice.column}" if column.choice else column.name,
        bars[::-1] if column.kind == "binary" else bars,
        _expected_text(column, now.probabilities) if column.has_mean else "",
        _histogram(column, before.probabilities)
        if column.kind == "number" and len(bars) > MOST_BARS
        else None,
        counts is not None and sum(rows) < FEW_ROWS,
    )


def _expected_text(column: Column, probabilities: list[float]) -> str:
    return figures.measured(float(column.mean(np.array(probabilities))), column.numbers)


def _histogram(column: Column, prior: list[float]) -> Histogram:
    if not column.cuts:
        centres = (np.arange(len(column.values)) + 0.5) / len(column.values)
        return Histogram([1.0] * len(centres), _spaced_ticks(centres, list(column.values)))
    cuts = np.array([cut for cut, _ in column.cuts])
    widths = np.diff(cuts)
    usual = float(np.median(widths[widths > 0]))
    # The two end bins are unbounded. Each is drawn as wide as if its typical number were its middle.
    first, last = 2 * abs(cuts[[0, -1]] - np.array(column.typical or cuts)[[0, -1]])
    # Limits on the widths keep every bin of a skewed column large enough to click.
    widths = (np.array([first, *widths, last]) / usual).clip(0.6, 3)
    # A bin that holds most rows, such as the 0 of an income, would otherwise be a hairline.
    widths = np.maximum(widths, 0.15 * widths.sum() * np.array(prior))
    edges = widths.cumsum()[:-1] / widths.sum()
    return Histogram(
        widths.round(3).tolist(), _spaced_ticks(edges, [number_text(cut) for cut in cuts.tolist()])
    )


def _spaced_ticks(positions: Floats, labels: list[str]) -> list[tuple[float, str]]:
    """The labels nearest to a few evenly spaced positions, fewer if the labels are long."""
    count = 4 if max(map(len, labels)) <= 6 else 2
    nearest = {int(abs(positions - (at + 0.5) / count).argmin()) for at in range(count)}
    return [(round(float(positions[at]), 3), labels[at]) for at in sorted(nearest)]


def _picture_svg(picture: Picture, posterior: Posterior) -> str:
    # A picture shows a probability of exactly 0 or 1 as forced by the logic. So the probability of a variable
    # that the logic leaves free is kept just inside that range, even if a weight is 0.
    is_free = posterior.allowed.all(1)
    chances = np.where(is_free, posterior.probabilities[:, 1].clip(1e-9, 1 - 1e-9), posterior.allowed[:, 1])
    return picture_svg(
        picture, dict(zip(posterior.model.variables, chances.tolist(), strict=True)), large=True
    )
