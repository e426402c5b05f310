"""All the answers under some evidence, at a glance: a bar for each value, and the most probable worlds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from psdd_core import figures
from psdd_core.circuit.evidence import ImpossibleEvidenceError, Posterior
from psdd_core.circuit.likeliest import TopWorlds, top_worlds
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.layout import shorten
from psdd_core.drawing.pictures import Picture, picture_svg, world_chances
from psdd_core.files.export import csv_text
from psdd_core.logic.columns import Column
from psdd_core.logic.expression import TRUE, Expr, conjunction, literal
from psdd_core.logic.names import counted, listed
from psdd_core.logic.notation import text
from psdd_core.logic.worlds import located, value_table
from psdd_core.rows import Rows
from psdd_core.walkthroughs.offline import ANSWERS

Click = tuple[str, int]
"""A binary variable, and the truth value that a click gave it."""

FEW_COLUMNS, MANY_COLUMNS = 6, 24
"""Past the first, a world is told by how it differs from the likeliest. Past the second, it is summed up."""


@dataclass(frozen=True)
class EnteredEvidence:
    typed: Expr = TRUE
    clicks: tuple[Click, ...] = ()

    @property
    def expr(self) -> Expr:
        return conjunction([self.typed, *(literal(name, bool(truth)) for name, truth in self.clicks)])


class ValueBar(NamedTuple):
    label: str
    variable: str
    truth: int
    chance: float
    figure: str
    impossible: bool
    prior: float
    """Its chance without the evidence."""


class Answers(NamedTuple):
    """What the panel's script draws."""

    columns: list[tuple[str, list[ValueBar]]]
    clicks: list[tuple[str, int, str]]
    """Each with its words."""
    typed: str
    chance: str
    """Of the evidence. Empty if it is impossible, and then the bars are those without it."""
    picture: str
    legend: str


class RankedWorld(NamedTuple):
    words: str
    figure: str
    length: float
    """Beside the likeliest's."""
    picture: str


class WorldRanking(NamedTuple):
    worlds: list[RankedWorld]
    note: str


def applicable(clicks: Sequence[Any], variables: Sequence[str]) -> tuple[Click, ...]:
    """They may come from a link, or be meant for another circuit."""
    known = set(variables)
    pairs = (click for click in clicks if isinstance(click, tuple | list) and len(click) == 2)
    kept = {
        name: int(truth)
        for name, truth in pairs
        if isinstance(name, str) and name in known and truth in (0, 1)
    }
    return tuple(kept.items())


def answers(prior: Posterior, evidence: EnteredEvidence, picture: Picture | None = None) -> Answers:
    """`prior` is the model under no evidence."""
    model, posterior = prior.model, _posterior(prior, evidence)
    shown, columns = posterior or prior, []
    for (column, chances, impossible), before in zip(
        shown.distributions(), prior.distributions(), strict=True
    ):
        parts = zip(
            value_labels(column), column.literals, chances, impossible, before.probabilities, strict=True
        )
        bars = [
            ValueBar(label, name, int(truth), round(chance, 4), figures.share(chance), out, round(earlier, 4))
            for label, (name, truth), chance, out, earlier in parts
        ]
        columns.append((column.name, bars[::-1] if column.kind == "binary" else bars))
    # A picture takes 0 and 1 for forced, and only logic forces.
    open_ = shown.allowed.all(1)
    chances = np.where(open_, shown.probabilities[:, 1].clip(1e-9, 1 - 1e-9), shown.allowed[:, 1]).tolist()
    return Answers(
        columns,
        [(name, truth, text(literal(name, bool(truth)), model.columns)) for name, truth in evidence.clicks],
        "" if evidence.typed == TRUE else shorten(text(evidence.typed, model.columns), 160),
        figures.from_log(posterior.log_evidence) if posterior else "",
        picture_svg(picture, dict(zip(model.variables, chances, strict=True)), large=True) if picture else "",
        picture.legend if picture else "",
    )


def ranking(
    prior: Posterior, evidence: EnteredEvidence, count: int, picture: Picture | None = None
) -> WorldRanking:
    if (posterior := _posterior(prior, evidence)) is None:
        return WorldRanking([], "No world agrees with the evidence.")
    model, top = prior.model, top_worlds(posterior, count)
    worlds = [
        RankedWorld(
            world_words(model, row, top.rows[0] if place and not picture else None),
            figures.from_log(log),
            float(np.exp(log - top.log_probabilities[0])),
            picture_svg(picture, world_chances(model.variables, row)) if picture else "",
        )
        for place, (row, log) in enumerate(zip(top.rows, top.log_probabilities, strict=True))
    ]
    return WorldRanking(worlds, ranking_note(top, count))


def ranking_note(top: TopWorlds, count: int) -> str:
    if not top.exact:
        sure = f"The first {top.sure} are sure. After them" if top.sure > 1 else "The first is sure. After it"
        doubt = f"{sure}, a likelier" if top.sure else "The best that were found: a likelier"
        return f"{doubt} world may be missing, since here a world has several paths."
    if len(top.rows) < count:
        return "No other world has any probability."
    return f"Together: {figures.from_log(np.logaddexp.reduce(top.log_probabilities))}."


def value_labels(column: Column) -> tuple[str, ...]:
    return ("false", "true") if column.kind == "binary" and column.values == ("0", "1") else column.values


def world_words(model: Psdd, row: Rows, likeliest: Rows | None = None) -> str:
    def said(places: Sequence[int]) -> str:
        literals = (literal(model.variables[x], bool(row[x])) for x in places)
        return shorten(text(conjunction(literals), model.columns), 600)

    columns = list(located(model.variables, model.columns))
    if likeliest is not None and len(columns) > FEW_COLUMNS:
        differs = (row != likeliest).tolist()
        changed = [at for _, at in columns if any(differs[x] for x in at)]
        if len(changed) <= min(len(columns) / 2, MANY_COLUMNS):
            return f"As the first, but {said([x for at in changed for x in at])}"
    if len(columns) > MANY_COLUMNS and all(column.kind == "binary" for column, _ in columns):
        rarer = int(2 * row.sum(dtype=int) <= len(row))
        names = [model.variables[x] for x in np.flatnonzero(row == rarer)]
        exceptions = f", except {listed(names, MANY_COLUMNS)}" if names else ""
        return f"All {counted(len(row), 'variable')} {'false' if rarer else 'true'}{exceptions}"
    return said([x for _, at in columns for x in at])


def bars_csv(model: Psdd, evidence: EnteredEvidence) -> str:
    rows = (
        (column.name, *cells)
        for column, chances, impossible in Posterior(model, evidence.expr).distributions()
        for cells in zip(column.values, chances, map(int, impossible), strict=True)
    )
    return csv_text(["column", "value", "probability", "impossible"], rows)


def worlds_csv(model: Psdd, evidence: EnteredEvidence, count: int) -> str:
    rows, logs, sure, _ = top_worlds(Posterior(model, evidence.expr), count)
    table = value_table(model.variables, model.columns, rows)
    facts = np.exp(logs).tolist(), logs.tolist(), [int(place < sure) for place in range(len(rows))]
    header = [*table, "probability", "log_probability", "exact"]
    return csv_text(header, zip(*table.values(), *facts, strict=True))


def panel_data(shown: Answers, worlds: WorldRanking | None, count: int) -> dict[str, Any]:
    return {**shown._asdict(), "ranking": worlds, "count": count}


def answers_page(model: Psdd, evidence: EnteredEvidence, count: int, picture: Picture | None) -> str:
    """The panel as a file that needs no server and no network."""
    prior = Posterior(model)
    data = panel_data(answers(prior, evidence, picture), ranking(prior, evidence, count, picture), count)
    written = json.dumps(data).replace("<", "\\u003c")  # no name can end the script
    return written.join(ANSWERS.page_around)


def _posterior(prior: Posterior, evidence: EnteredEvidence) -> Posterior | None:
    """None if the evidence is impossible."""
    try:
        return prior if evidence.expr == TRUE else Posterior(prior.model, evidence.expr)
    except ImpossibleEvidenceError:
        return None
