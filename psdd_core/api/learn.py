"""Models from data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from psdd_core import limits
from psdd_core.api.inputs import (
    DataLike,
    FormulaLike,
    Names,
    log,
    read_alike,
    read_data,
    refuse_reading,
    usable,
)
from psdd_core.errors import PsddError
from psdd_core.rows import Progress, silent

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model
    from psdd_core.files.text import Location
    from psdd_core.learners.methods import Method

_OPTIONS = {"start": "learnpsdd", "members": "ensemble", "weighting": "ensemble", "guided": "ensemble"}


def learn(
    method: str,
    train: DataLike,
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    valid: DataLike = None,
    seconds: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **options: Any,
) -> Model:
    """A model learned by `clt`, `cnet`, `learnspn`, `learnpsdd`, `strudel`, `guided` or `ensemble`.

    `learnpsdd` takes the option `start`, a circuit. `ensemble` takes `members`, `weighting` and `guided`.

    >>> learn("clt", [[0, 0], [1, 1], [1, 1]]).variables
    ('X1', 'X2')
    """
    from psdd_core.learners.task import Task

    chosen, data = learner(method, **options), usable(read_data(train, formula, variables=variables))
    if not chosen.keeps_formula and not data.formula.says_nothing:
        log.warning("%s ignores the formula: it gives some probability to worlds that break it.", method)
    held = None if valid is None else read_alike(data, valid).rows
    return chosen(Task(data.formula, data.rows, held, seconds, seed, progress), **options)


def learner(method: str, **options: Any) -> Method:
    """The learner, loaded and ready, if these options suit it."""
    from psdd_core.learners.methods import method_named

    refuse_reading(options)
    chosen = method_named(method)
    for name in options.keys() & _OPTIONS.keys():
        if method != _OPTIONS[name]:
            raise PsddError(f"{name} is an option of {_OPTIONS[name]} only.")
    limits.check(options.get("members") or 0, limits.MIXTURE_MEMBERS, "The ensemble", "members")
    chosen.load()
    return chosen


def check_savable(method: str, stem: Location) -> None:
    """Fail before the learning, and not after it."""
    from psdd_core.files.models import model_paths
    from psdd_core.files.text import check_writable

    if not (learner(method).keeps_formula or method == "clt"):
        raise PsddError(f"{method} is a baseline and no PSDD, so it cannot be saved. Score it with --test.")
    for path in model_paths(stem, mixture=method == "ensemble"):
        check_writable(path)
