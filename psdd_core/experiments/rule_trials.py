"""Rules found in a table's training rows, each tried on the held-out rows."""

import numpy as np

from psdd_core.circuit.mixture import Psdd
from psdd_core.experiments.by_row import ChosenRows
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.suggested_rules import RuleWorth, SuggestedRule, suggest_rules, worth


def tried_rules(
    model: Psdd, datasets: list[Dataset], held_out: ChosenRows
) -> list[tuple[SuggestedRule, RuleWorth]]:
    """Suggested rules, each with its effect on the held-out rows. Rules that those rows obey come first.

    `datasets` are the table and perhaps its test file, and `held_out` are rows of the last of them. Neither
    `model` nor the search for rules may see those rows.
    """
    table = datasets[0]
    counts = table.cases.weights.copy()
    if len(datasets) == 1:
        counts[held_out.indices] -= 1 if held_out.counts is None else held_out.counts
    counts[table.broken_rows] = 0
    training = table.take(np.flatnonzero(counts), counts[counts != 0])
    cases = datasets[-1].take(*held_out).cases
    tried = [(rule, worth(model, rule.expr, cases)) for rule in suggest_rules(training)]
    return sorted(tried, key=lambda pair: pair[1].breaking > 0)
