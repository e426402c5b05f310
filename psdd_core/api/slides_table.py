"""The slides' experiment."""

from __future__ import annotations

from typing import TYPE_CHECKING

from psdd_core.progress import Progress, silent

if TYPE_CHECKING:
    from psdd_core.experiments.slides_table import Results


def slides_table(
    *, seeds: int = 5, train_rows: int | None = None, uniform: bool = False, progress: Progress = silent
) -> Results:
    """Rerun the experiment of the slides: sampled circuits against three baselines, on eight formulas.

    Args:
        seeds: How many times to run it, each time on newly generated rows.
        train_rows: How many rows to learn from. The default is 160.
        uniform: Whether to draw the rows uniformly from each formula's models, so that they hold no pattern.
        progress: A function that is called with the fraction done and a message.

    Returns:
        The results. Their `report()` is a table to print beside the published figures, and `as_dict()`
        holds the numbers.

    >>> list(slides_table(seeds=1, train_rows=4).as_dict()["totals_by_seed"])
    ['φ1', 'φ2', 'φ3', 'φ4', 'φ5', 'φ6', 'φ7', 'φ8']
    """
    from psdd_core.experiments.slides_table import TRAIN_ROWS, rerun

    return rerun(seeds, TRAIN_ROWS if train_rows is None else train_rows, uniform, progress)
