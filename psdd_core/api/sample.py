"""Circuits from formulas, and their weights from data."""

from __future__ import annotations

import os
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Unpack, cast

from psdd_core.api.inputs import (
    DataLike,
    FormulaLike,
    as_names,
    check_model,
    parse,
    read_data,
    read_for,
    usable,
)
from psdd_core.api.models import load
from psdd_core.api.options import Names, SamplerKeywords, VtreeLike, check_options
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.vtree import Vtree
from psdd_core.errors import PsddError
from psdd_core.logic.formula import Formula
from psdd_core.progress import Progress, silent
from psdd_core.sampling.settings import Settings

if TYPE_CHECKING:
    from psdd_core.sampling.run import Run
    from psdd_core.tables.dataset import Dataset
    from psdd_core.walkthroughs.notebook import Playable

_SETTING_NAMES = [setting.name for setting in fields(Settings)]


def sample(
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    train: DataLike = None,
    pseudocount: float = 1.0,
    guided: bool = False,
    **settings: Unpack[SamplerKeywords],
) -> Circuit:
    """Sample a random PSDD that gives probability to exactly the worlds that satisfy a formula.

    Args:
        formula: The formula's text, a `pathlib.Path` to its file, or what `parse` returns.
        variables: Variables to put first, which the formula need not mention. They also name the columns
            of a table that has no header.
        train: A table to fit the weights to. Without one, each node's weights are equal.
        pseudocount: The number that is added to every count in fitting.
        guided: Whether the training rows also inform the sampler's choices.
        **settings: The sampler's `ordering`, `marginalize`, `compress`, `vtree`, `max_elements`, `seed`,
            `merge`, `relax`, `forget`, `whole_columns` and `smallest`. They mean the same as the options of
            the command `psdd-explorer sample`.

    >>> sample("A | B", ordering="A", seed=1)
    <Circuit: 2 elements over 2 variables>
    """
    check_options(settings, _SETTING_NAMES, sample)
    known, data = _problem(formula, variables, train)
    circuit = decompose(known, train=data, guided=guided, **settings).circuit
    return circuit if data is None else fit(circuit, data, pseudocount)


def steps(
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    train: DataLike = None,
    test: DataLike = None,
    pseudocount: float = 1.0,
    guided: bool = False,
    **settings: Unpack[SamplerKeywords],
) -> Playable:
    """Show step by step how `sample` makes its circuit. A notebook displays the result in the app's player.

    Args:
        formula: As for `sample`, like `variables`, `pseudocount`, `guided` and the `**settings`.
        train: A table to fit the weights to.
        test: A table to score on. At each random choice, the player then compares the possible outcomes.

    Returns:
        The walkthrough. Its `html` is a page that plays without a server. With `train`, the page holds the
        columns' names and values and the fitted weights, as a saved model does.

    >>> steps("A | B").html.startswith("<!doctype html>")
    True
    """
    from psdd_core.learners.sampled import Sampler
    from psdd_core.logic.truth import holds
    from psdd_core.walkthroughs.notebook import Playable
    from psdd_core.walkthroughs.sampler.effects import EffectsRequest
    from psdd_core.walkthroughs.sampler.story import sampler_story

    check_options(settings, _SETTING_NAMES, steps)
    known, data = _problem(formula, variables, train)
    run, held_out = decompose(known, train=data, guided=guided, **settings), None
    if test is not None:
        cases = read_data(test, like=data or run.circuit).obeying.occurring()
        held_out = cases.take(holds(known.expr, known.variables, cases.rows))
    request = EffectsRequest(
        Sampler(run.settings, pseudocount, guided), data.obeying if data else None, held_out, asked_from=0
    )
    return Playable(sampler_story(run, request=request).walkthrough)


def fit(circuit: Circuit, data: DataLike, pseudocount: float = 1.0, progress: Progress = silent) -> Circuit:
    """Return a copy of a circuit with its weights fitted to a table. The structure stays the same.

    Rows that the circuit's logic forbids are left out. Missing cells are fitted by expectation maximisation.

    Args:
        circuit: The circuit.
        data: The table, in any form that `read_data` takes.
        pseudocount: The number that is added to every count. With 0, the weights are relative frequencies.
        progress: A function that is called with the fraction done and a message.

    >>> import psdd_core as psdd
    >>> fitted = fit(sample("A <-> B"), [[1, 1], [1, 1], [1, 1], [0, 0]], pseudocount=0)
    >>> round(psdd.query(fitted).probability("A"), 2)
    0.75
    """
    from psdd_core.circuit import fitting

    check_model(circuit)
    if not isinstance(circuit, Circuit):
        raise PsddError("Only a single circuit can be fitted. Learn a mixture or a baseline anew.")
    cases = read_for(circuit, data).obeying
    return fitting.fit(circuit, cases.rows, pseudocount, cases.counts, progress)


def decompose(
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    train: DataLike = None,
    guided: bool = False,
    **settings: Unpack[SamplerKeywords],
) -> Run:
    """Run the sampler, as `sample` does, but fit no weights.

    Args:
        formula: As for `sample`, like `variables`, `guided` and the `**settings`.
        train: A table whose columns become the variables. Its rows matter only if `guided` is true.

    Returns:
        The run, with the `circuit` and the number of the formula's `models`.

    >>> decompose("A | B", vtree=sample("A & B").vtree).models
    3
    """
    from psdd_core.logic.syntax.parser import parse_ordering
    from psdd_core.sampling import sampler

    check_options(settings, _SETTING_NAMES, decompose)
    known, data = _problem(formula, variables, train)
    ordering = settings.get("ordering", ())
    converted: dict[str, Any] = {
        **settings,
        "ordering": parse_ordering(ordering if isinstance(ordering, str) else as_names(ordering), known),
        "vtree": vtree_setting(settings.get("vtree", "random"), known),
    }
    if not guided:
        return sampler.sample(known, Settings(**converted))
    if data is None:
        raise PsddError("Guided sampling needs training rows.")
    from psdd_core.learners.sampled import Sampler

    cases = data.obeying
    return Sampler(Settings(**converted), guided=True).run(known, cases.rows, cases.counts)


def _problem(formula: FormulaLike, variables: Names, train: DataLike) -> tuple[Formula, Dataset | None]:
    """The formula over all the variables, including the table's columns, and the table if there is one."""
    if train is None:
        return parse(formula, variables) if variables or not isinstance(formula, Formula) else formula, None
    data = usable(read_data(train, formula, variables=variables))
    return data.formula, data


def vtree_setting(vtree: VtreeLike, formula: Formula) -> str:
    """The vtree as `Settings` holds it: the name of a shape, or nested pairs as text."""
    from psdd_core.files.text import read_bytes
    from psdd_core.files.vtree import typed_vtree
    from psdd_core.vtrees.typed import SHAPES, write_vtree

    if isinstance(vtree, str | os.PathLike) and str(vtree).lower().endswith((".psdd", ".bif")):
        vtree = cast(Circuit, load(vtree))
    if isinstance(vtree, Circuit | Vtree):
        return write_vtree(vtree if isinstance(vtree, Vtree) else vtree.vtree, formula.variables)
    if not isinstance(vtree, str | os.PathLike):
        raise PsddError(
            "A vtree is a shape, nested pairs as text, a .vtree file, or a single circuit or its file."
        )
    named = vtree not in (*SHAPES, *formula.variables) and os.path.isfile(vtree)  # noqa: PTH113 (never raises)
    if isinstance(vtree, str) and not (named or vtree.lower().endswith(".vtree")):
        return vtree
    return typed_vtree(read_bytes(vtree), str(vtree), formula.variables)
