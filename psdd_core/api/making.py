"""Circuits from formulas, and models from data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from psdd_core.api.inputs import (
    DataLike,
    FormulaLike,
    Names,
    as_names,
    log,
    parse,
    read_alike,
    read_data,
    rows_over,
)
from psdd_core.circuit.circuit import Circuit
from psdd_core.errors import PsddError
from psdd_core.logic.formula import Formula
from psdd_core.logic.truth import nothing_to_learn
from psdd_core.rows import Progress, silent
from psdd_core.sampling.settings import Settings

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model
    from psdd_core.drawing.notebook import Playable
    from psdd_core.files.data import Data
    from psdd_core.sampling.run import Run


def sample(
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    train: DataLike = None,
    pseudocount: float = 1.0,
    guided: bool = False,
    **settings: Any,
) -> Circuit:
    """A random PSDD whose support is exactly the formula's models, with weights fitted to `train` or uniform.

    The settings are `ordering`, `marginalize`, `compress`, `vtree`, `max_elements`, `seed`, `merge` and
    `relax`. If `guided`, the training rows inform the sampler's choices.

    >>> sample("A | B", ordering="A", seed=1)
    <Circuit: 2 elements over 2 variables>
    """
    known, data = problem(formula, variables, train)
    circuit = decompose(known, data, guided, **settings).circuit
    return circuit if data is None else fit(circuit, data, pseudocount)


def steps(
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    train: DataLike = None,
    guided: bool = False,
    **settings: Any,
) -> Playable:
    """How `sample` makes its circuit. A notebook shows it in the app's player.

    >>> steps("A | B").html.startswith("<!doctype html>")
    True
    """
    from psdd_core.drawing.notebook import Playable
    from psdd_core.drawing.sampler import sampler_story

    run = decompose(*problem(formula, variables, train), guided, **settings)
    return Playable(sampler_story(run).walkthrough)


def fit(circuit: Circuit, data: DataLike, pseudocount: float = 1.0, progress: Progress = silent) -> Circuit:
    """The circuit with weights fitted to the rows that it allows. Missing cells are fitted by EM."""
    from psdd_core.circuit import fitting

    if not isinstance(circuit, Circuit):
        raise PsddError("Only a single circuit can be fitted. Learn a mixture or a baseline anew.")
    return fitting.fit(circuit, rows_over(circuit.variables, data), pseudocount, progress=progress)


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
    from psdd_core.learners.methods import method_named
    from psdd_core.learners.task import Task

    chosen, data = method_named(method), usable(read_data(train, formula, variables=variables))
    if not chosen.keeps_formula and data.formula.expr.op != "true":
        log.warning("%s ignores the formula: it gives some probability to worlds that break it.", method)
    held = None if valid is None else read_alike(data, valid).rows
    return chosen(Task(data.formula, data.rows, held, seconds, seed, progress), **options)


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
    from psdd_core.experiments.split import Split
    from psdd_core.files.data import split

    data = read_data(train, formula, variables=variables)
    rows = split(data.rows, seed=seed) if test is None else (data.rows, read_alike(data, test).rows)
    chosen = [methods] if isinstance(methods, str) else methods
    return comparison.standings(comparison.compare(Split.of(data.formula, *rows), chosen, seconds, seed))


def problem(formula: FormulaLike, variables: Names, train: DataLike) -> tuple[Formula, Data | None]:
    """The formula over all the variables, the data's columns among them."""
    if train is None:
        return parse(formula, variables), None
    data = usable(read_data(train, formula, variables=variables))
    return data.formula, data


def decompose(
    formula: Formula, data: Data | None, guided: bool, ordering: Names = (), **settings: Any
) -> Run:
    from psdd_core.sampling import sampler

    chosen = Settings(as_names(ordering, formula.variables), **settings)
    if not guided:
        return sampler.sample(formula, chosen)
    if data is None:
        raise PsddError("Guided sampling needs training rows.")
    from psdd_core.learners.guided import sample_guided

    return sample_guided(formula, chosen, data.rows)


def usable(data: Data) -> Data:
    if len(data.broken_rows) == len(data.rows):
        raise nothing_to_learn(data.formula, f"row of {data.name}")
    return data
