"""Learners side by side."""

from __future__ import annotations

from collections.abc import Sequence

from psdd_core.api.inputs import DataLike, FormulaLike, read_alike, read_data
from psdd_core.api.options import MethodName, Names
from psdd_core.errors import PsddError

HELD_OUT_SHARE = 0.2


def compare(
    methods: Sequence[MethodName] | MethodName,
    train: DataLike,
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    test: DataLike = None,
    column: str | None = None,
    seconds: float | None = None,
    seed: int = 0,
) -> list[dict[str, object]]:
    """Run several learners on the same rows, and score each of them on the same test rows.

    Args:
        methods: The learners' names, as for `learn`.
        train: The table to learn from, in any form that `read_data` takes.
        formula: What is known to hold. Rows that break the formula are left out for every learner.
        variables: Names for the columns of a table that has no header.
        test: The rows to score on. By default, a fifth of `train` is held out.
        column: Also measure how often each model predicts this column correctly.
        seconds: The time limit of each learner.
        seed: The seed of the split and of the learners.

    Returns:
        One dictionary for each learner, the best first, ready for `pandas.DataFrame`. It holds
        `mean_log_likelihood`, `behind_best`, `size`, `seconds`, `waste` (the probability given to worlds
        that break the formula) and, with a `column`, `accuracy`. A `margin` is half of a 95% interval.

    >>> [record["learner"] for record in compare(["clt"], [[0, 0], [1, 1]] * 5)]
    ['Chow-Liu tree']
    """
    from psdd_core.experiments import comparison
    from psdd_core.experiments.accuracy import column_named
    from psdd_core.experiments.split import TrainTestSplit

    chosen = [methods] if isinstance(methods, str) else methods
    if not isinstance(chosen, Sequence) or not all(isinstance(name, str) for name in chosen):
        raise PsddError('The methods come before the table: write compare(["guided", "clt"], table).')
    held_out = (HELD_OUT_SHARE, seed) if test is None else None
    data = read_data(train, formula, variables=variables, held_out=held_out)
    parts = data.cases.split(*held_out) if held_out else (data.cases, read_alike(data, test).cases)
    target = None if column is None else column_named(data.formula, column)
    split = TrainTestSplit.of(data.formula, *parts)
    entries = comparison.compare(split, chosen, seconds, seed)
    return comparison.standings(entries, comparison.Accuracies.of(entries, split, target) if target else None)
