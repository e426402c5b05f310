"""The Answers view as files: a page that works offline, and CSV tables."""

import json

import numpy as np

from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.pictures import Picture
from psdd_core.experiments.frequencies import CountedRows
from psdd_core.files.export import csv_text
from psdd_core.logic.columns.worlds import value_table
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.likeliest import top_worlds
from psdd_core.walkthroughs.offline import ANSWERS
from psdd_core.walkthroughs.query.answers import answers, panel_data
from psdd_core.walkthroughs.query.evidence import EnteredEvidence
from psdd_core.walkthroughs.query.worlds import ranking


def answers_page(
    model: Psdd,
    evidence: EnteredEvidence,
    count: int,
    picture: Picture | None = None,
    table: CountedRows | None = None,
) -> str:
    """The view, with `count` worlds, as an HTML file that needs no server and no network."""
    prior = Posterior(model)
    shown, worlds = answers(prior, evidence, picture, table), ranking(prior, evidence, count, picture)
    # Escaping "<" keeps a name such as "</script>" from ending the script that holds the data.
    return json.dumps(panel_data(shown, worlds, count)).replace("<", "\\u003c").join(ANSWERS.page_around)


def bars_csv(model: Psdd, evidence: EnteredEvidence, table: CountedRows | None = None) -> str:
    """A line for each value. With a table, the line also counts the matching rows that have the value."""
    header, lines = ["column", "value", "probability", "impossible"], list[tuple[object, ...]]()
    matches = table and table.matching(evidence.expr)
    for column, probabilities, impossible in Posterior(model, evidence.expr).distributions():
        fields: list[list[object]] = [[*column.values], [*probabilities], [*map(int, impossible)]]
        if matches:
            counts = matches.value_counts[column.name].tolist()
            fields.append([int(count) if count.is_integer() else count for count in counts])
            fields.append([count / sum(counts) if any(counts) else "" for count in counts])
        lines += [(column.name, *cells) for cells in zip(*fields, strict=True)]
    return csv_text([*header, "table_rows", "table_frequency"] if matches else header, lines)


def worlds_csv(model: Psdd, evidence: EnteredEvidence, count: int) -> str:
    """A line for each of the `count` most probable worlds. `exact` is 1 if the world's rank is certain."""
    rows, logs, sure, _ = top_worlds(Posterior(model, evidence.expr), count)
    values = value_table(model.variables, model.columns, rows)
    facts = np.exp(logs).tolist(), logs.tolist(), [int(rank < sure) for rank in range(len(rows))]
    header = [*values, "probability", "log_probability", "exact"]
    return csv_text(header, zip(*values.values(), *facts, strict=True))
