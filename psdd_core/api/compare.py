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
    seconds: float | None = None,
    seed: int = 0,
) -> list[dict[str, object]]:
    """A record for each learner, the best on the test rows first. Without `test`, a fifth is held out.

    >>> [record["learner"] for record in compare(["clt"], [[0, 0], [1, 1]] * 5)]
    ['Chow-Liu tree']
    """
    from psdd_core.experiments import comparison
    from psdd_core.experiments.split import TrainTestSplit
    from psdd_core.rows import split

    data = read_data(train, formula, variables=variables, held_out=(0.2, seed) if test is None else None)
    rows = split(data.rows, seed=seed) if test is None else (data.rows, read_alike(data, test).rows)
    chosen = [methods] if isinstance(methods, str) else methods
    return comparison.standings(
        comparison.compare(TrainTestSplit.of(data.formula, *rows), chosen, seconds, seed)
    )
