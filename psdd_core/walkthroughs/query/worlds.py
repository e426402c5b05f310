"""The most probable worlds under the evidence, in words and pictures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from psdd_core import figures
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.layout import shorten
from psdd_core.drawing.pictures import Picture, picture_svg, world_chances
from psdd_core.logic.columns.worlds import located
from psdd_core.logic.expression import conjunction, literal
from psdd_core.logic.names import counted, listed
from psdd_core.logic.printing.notation import text
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.likeliest import TopWorlds, top_worlds
from psdd_core.rows import Rows
from psdd_core.walkthroughs.query.evidence import EnteredEvidence

FEW_COLUMNS = 6
"""With more columns than this, a world is described by how it differs from the most probable world."""
MANY_COLUMNS = 24
"""With more binary columns than this, a world is described by its rarer truth value alone."""


class RankedWorld(NamedTuple):
    words: str
    figure: str
    """The world's probability, as it is printed."""
    length: float
    """The length of the world's bar, as a fraction of the first world's bar."""
    picture: str
    """An SVG, or empty if the problem has no picture."""


class WorldRanking(NamedTuple):
    worlds: list[RankedWorld]
    note: str


def ranking(
    prior: Posterior, evidence: EnteredEvidence, count: int, picture: Picture | None = None
) -> WorldRanking:
    """The `count` most probable worlds. `prior` is the model under no evidence."""
    if (posterior := evidence.posterior(prior)) is None:
        return WorldRanking([], "No world agrees with the evidence.")
    model, top = prior.model, top_worlds(posterior, count)
    worlds = [
        RankedWorld(
            world_words(model, row, top.rows[0] if rank and not picture else None),
            figures.from_log(log),
            float(np.exp(log - top.log_probabilities[0])),
            picture_svg(picture, world_chances(model.variables, row)) if picture else "",
        )
        for rank, (row, log) in enumerate(zip(top.rows, top.log_probabilities, strict=True))
    ]
    return WorldRanking(worlds, ranking_note(top, count))


def ranking_note(top: TopWorlds, count: int) -> str:
    """A sentence on how complete the ranking is. `count` worlds were asked for."""
    if not top.exact:
        doubt = "These are the most probable worlds that were found. In a mixture, or in a circuit that is "
        doubt += "not deterministic, the search can miss some."
        if not top.sure:
            return doubt
        return f"{doubt} The ranking is exact down to number {top.sure}."
    if len(top.rows) < count:
        return "Every other world has probability 0."
    total = figures.from_log(np.logaddexp.reduce(top.log_probabilities))
    return f"Together these worlds have probability {total}."


def world_words(model: Psdd, row: Rows, likeliest: Rows | None = None) -> str:
    """The world `row` as a formula. A wide world is described by how it differs from `likeliest`."""

    def values_of(indices: Sequence[int]) -> str:
        literals = (literal(model.variables[x], bool(row[x])) for x in indices)
        return shorten(text(conjunction(literals), model.columns), 600)

    columns = list(located(model.variables, model.columns))
    if likeliest is not None and len(columns) > FEW_COLUMNS:
        differs = (row != likeliest).tolist()
        changed = [indices for _, indices in columns if any(differs[x] for x in indices)]
        if len(changed) <= min(len(columns) / 2, MANY_COLUMNS):
            return f"Like the first, but {values_of([x for indices in changed for x in indices])}"
    if len(columns) > MANY_COLUMNS and all(column.kind == "binary" for column, _ in columns):
        rarer = int(2 * row.sum(dtype=int) <= len(row))
        names = [model.variables[x] for x in np.flatnonzero(row == rarer)]
        exceptions = f", except {listed(names, MANY_COLUMNS)}" if names else ""
        return f"All {counted(len(row), 'variable')} {'false' if rarer else 'true'}{exceptions}"
    return values_of([x for _, indices in columns for x in indices])
