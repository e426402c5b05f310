"""Circuits from formulas, and their weights from data."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, TypeAlias

from psdd_core.api.inputs import (
    DataLike,
    FormulaLike,
    Names,
    as_names,
    parse,
    read_data,
    read_for,
    refuse_reading,
    usable,
)
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.vtree import Vtree
from psdd_core.errors import PsddError
from psdd_core.logic.formula import Formula
from psdd_core.rows import Progress, silent
from psdd_core.sampling.settings import Settings

if TYPE_CHECKING:
    from psdd_core.sampling.run import Run
    from psdd_core.tables.dataset import Dataset
    from psdd_core.walkthroughs.notebook import Playable

VtreeLike: TypeAlias = str | os.PathLike[str] | Vtree | Circuit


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
    `relax`. The vtree is a shape, nested pairs, a .vtree file, or a circuit's own. If `guided`, the training
    rows inform the sampler's choices.

    >>> sample("A | B", ordering="A", seed=1)
    <Circuit: 2 elements over 2 variables>
    """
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
    **settings: Any,
) -> Playable:
    """How `sample` makes its circuit. A notebook shows it in the app's player.

    Each way that a choice could go is fitted to `train`, and scored on `test`.

    >>> steps("A | B").html.startswith("<!doctype html>")
    True
    """
    from psdd_core.learners.sampled import Sampler
    from psdd_core.logic.truth import holds
    from psdd_core.walkthroughs.notebook import Playable
    from psdd_core.walkthroughs.sampler.effects import EffectsRequest
    from psdd_core.walkthroughs.sampler.story import sampler_story

    known, data = _problem(formula, variables, train)
    run, held_out = decompose(known, train=data, guided=guided, **settings), None
    if test is not None:
        rows = read_data(test, like=data or run.circuit).rows
        held_out = rows[holds(known.expr, known.variables, rows)]
    request = EffectsRequest(
        Sampler(run.settings, pseudocount, guided), data.rows if data else None, held_out, asked_from=0
    )
    return Playable(sampler_story(run, request=request).walkthrough)


def fit(circuit: Circuit, data: DataLike, pseudocount: float = 1.0, progress: Progress = silent) -> Circuit:
    """The circuit with weights fitted to the rows that it allows. Missing cells are fitted by EM."""
    from psdd_core.circuit import fitting

    if not isinstance(circuit, Circuit):
        raise PsddError("Only a single circuit can be fitted. Learn a mixture or a baseline anew.")
    return fitting.fit(circuit, read_for(circuit, data).rows, pseudocount, progress=progress)


def decompose(
    formula: FormulaLike = None,
    *,
    variables: Names = (),
    train: DataLike = None,
    guided: bool = False,
    ordering: Names = (),
    vtree: VtreeLike = "random",
    **settings: Any,
) -> Run:
    """What `sample` does before it fits weights. The run has the `circuit`, and the formula's `models`.

    >>> decompose("A | B", vtree=sample("A & B").vtree).models
    3
    """
    from psdd_core.logic.parser import parse_ordering
    from psdd_core.sampling import sampler

    refuse_reading(settings)
    known, data = _problem(formula, variables, train)
    names = parse_ordering(ordering if isinstance(ordering, str) else as_names(ordering), known)
    chosen = Settings(names, vtree=_typed_vtree(vtree, known), **settings)
    if not guided:
        return sampler.sample(known, chosen)
    if data is None:
        raise PsddError("Guided sampling needs training rows.")
    from psdd_core.learners.guided.learner import sample_guided

    return sample_guided(known, chosen, data.rows)


def _problem(formula: FormulaLike, variables: Names, train: DataLike) -> tuple[Formula, Dataset | None]:
    """The formula over all the variables, the data's columns among them."""
    if train is None:
        return parse(formula, variables) if variables or not isinstance(formula, Formula) else formula, None
    data = usable(read_data(train, formula, variables=variables))
    return data.formula, data


def _typed_vtree(vtree: VtreeLike, formula: Formula) -> str:
    from psdd_core.files.text import read_bytes
    from psdd_core.files.vtree import typed_vtree
    from psdd_core.vtrees.typed import SHAPES, write_vtree

    if isinstance(vtree, Circuit | Vtree):
        return write_vtree(vtree if isinstance(vtree, Vtree) else vtree.vtree, formula.variables)
    if not isinstance(vtree, str | os.PathLike):
        raise PsddError("A vtree is a shape, nested pairs as text, a .vtree file, or a circuit's vtree.")
    named = vtree not in (*SHAPES, *formula.variables) and os.path.isfile(vtree)  # noqa: PTH113 (never raises)
    if isinstance(vtree, str) and not (named or vtree.lower().endswith(".vtree")):
        return vtree
    return typed_vtree(read_bytes(vtree), str(vtree), formula.variables)
