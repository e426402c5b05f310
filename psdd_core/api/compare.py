"""Learners side by side."""

from __future__ import annotations

from collections.abc import Sequence

from psdd_core.api.inputs import (
    DataLike,
    FormulaLike,
    Names,
    read_alike,
    read_data,
)


def compare(
    methods: Sequence[str] | str,
    train: DataLike,
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    test: DataLike = None,
    column: str | None = None,
    seconds: float | None = None,
    seed: int = 0,
) -> list[dict[str, object]]:
    """A record for each learner, the best on the test rows first. Without `test`, a fifth is held out.

    With a `column`, each also has its `accuracy` in predicting it, and that of the most common value.

    >>> [record["learner"] for record in compare(["clt"], [[0, 0], [1, 1]] * 5)]
    ['Chow-Liu tree']
    """
    from psdd_core.experiments import comparison
    from psdd_core.experiments.accuracy import column_named
    from psdd_core.experiments.split import TrainTestSplit
    from psdd_core.rows import split

    data = read_data(train, formula, variables=variables, held_out=(0.2, seed) if test is None else None)
    rows = split(data.rows, seed=seed) if test is None else (data.rows, read_alike(data, test).rows)
    chosen = [methods] if isinstance(methods, str) else methods
    target = None if column is None else column_named(data.formula, column)
    entries = comparison.compare(lawful := TrainTestSplit.of(data.formula, *rows), chosen, seconds, seed)
    return comparison.standings(
        entries, comparison.Accuracies.of(entries, lawful, target) if target else None
    )
