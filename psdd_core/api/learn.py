"""Models from data."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from psdd_core import limits
from psdd_core.api.inputs import DataLike, FormulaLike, log, read_alike, read_data, usable
from psdd_core.api.options import LearnerOptions, MethodName, Names, check_options
from psdd_core.api.sample import vtree_setting
from psdd_core.errors import PsddError
from psdd_core.progress import Progress, silent

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model
    from psdd_core.files.text import Location
    from psdd_core.learners.methods import Method

DEFAULT_METHOD = "guided"
_OWNERS = {
    "vtree": "guided",
    "start": "learnpsdd",
    "members": "ensemble",
    "weighting": "ensemble",
    "guided": "ensemble",
}
"""For each of the `LearnerOptions`, the learner that takes it."""


def learn(
    method: MethodName | DataLike = None,
    train: DataLike = None,
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    valid: DataLike = None,
    seconds: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **options: Unpack[LearnerOptions],
) -> Model:
    """Learn a model from a table.

    The method may be left out: `learn(table)` and `learn(table, formula)` use "guided".

    Args:
        method: "guided", "learnpsdd" and "strudel" learn a circuit, and "ensemble" learns a mixture of
            circuits. These four obey the formula. The baselines "clt", "cnet" and "learnspn" ignore it.
        train: The table to learn from: a path, a data frame, a dictionary of columns, an array, a list of
            rows, or what `read_data` returns. Use `read_data` to say how the table is to be read.
        formula: What is known to hold. Rows that break the formula are left out, except by the baselines.
        variables: Names for the columns of a table that has no header.
        valid: The rows to tune on. By default, a learner that needs them sets some training rows aside.
        seconds: The time limit. Each method has its own default.
        seed: The seed of the learner's random choices.
        progress: A function that is called with the fraction done and a message.
        **options: `vtree` for "guided"; `start` for "learnpsdd"; `members`, `weighting` and `guided` for
            "ensemble". `psdd_core.api.options.LearnerOptions` describes each of them.

    >>> import psdd_core as psdd
    >>> days = {"rain": [1, 0, 0], "wet": [1, 1, 0], "count": [300, 100, 600]}
    >>> round(psdd.query(learn(days, "rain -> wet"), given="wet").probability("rain"), 2)
    0.75
    >>> learn("clt", [[0, 0], [1, 1], [1, 1]]).variables
    ('X1', 'X2')
    """
    from psdd_core.learners.task import Task

    method, train, formula = _in_order(method, train, formula)
    chosen, data = learner(method, **options), usable(read_data(train, formula, variables=variables))
    if not chosen.keeps_formula and not data.formula.says_nothing:
        log.warning("%s ignores the formula: it gives some probability to worlds that break it.", method)
    if "vtree" in options:
        options["vtree"] = vtree_setting(options["vtree"], data.formula)
    task = Task(data.formula, data.rows, seconds=seconds, seed=seed, progress=progress)
    parts = [data] if valid is None else [data, read_alike(data, valid)]
    return chosen(
        task.with_cases(*(part.obeying if chosen.keeps_formula else part.cases for part in parts)), **options
    )


def _in_order(method: Any, train: Any, formula: FormulaLike) -> tuple[str, DataLike, FormulaLike]:
    """The first three arguments of `learn`, moved along if the caller left the method out."""
    from psdd_core.learners.methods import METHODS, method_named

    if isinstance(method, str) and (method in METHODS or not (Path(method).suffix or os.path.isfile(method))):  # noqa: PTH113 (never raises)
        method_named(method)
    elif method is None:
        method = DEFAULT_METHOD
    elif isinstance(train, str) and train in METHODS:
        raise PsddError(f'The method comes before the table: write learn("{train}", table).')
    elif train is not None and formula is not None:
        raise PsddError(
            "learn takes a method, a table and a formula, in that order. The method may be left out."
        )
    else:
        method, train, formula = DEFAULT_METHOD, method, formula if train is None else train
    if train is None:
        raise PsddError(f'There is no table to learn from: write learn("{method}", table), or learn(table).')
    return method, train, formula


def learner(method: str, **options: Any) -> Method:
    """Load the learner, after checking that these options suit it."""
    from psdd_core.learners.methods import method_named

    check_options(options, _OWNERS, learn)
    chosen = method_named(method)
    for name in options:
        if method != _OWNERS[name]:
            raise PsddError(f"{name} is an option of {_OWNERS[name]} only.")
    limits.check(options.get("members") or 0, limits.MIXTURE_MEMBERS, "The ensemble", "members")
    chosen.load()
    return chosen


def check_savable(method: str, stem: Location) -> None:
    """Raise if the model could not be saved, so that the mistake shows before the learning starts."""
    from psdd_core.files.models import model_paths
    from psdd_core.files.text import check_writable

    if not (learner(method).keeps_formula or method == "clt"):
        raise PsddError(f"{method} is a baseline and no PSDD, so it cannot be saved. Score it with --test.")
    for path in model_paths(stem, mixture=method == "ensemble"):
        check_writable(path)
