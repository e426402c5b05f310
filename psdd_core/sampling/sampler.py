"""Sampling a PSDD whose support is exactly a formula's models."""

import gc
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.vtree import Vtree
from psdd_core.logic.formula import Formula
from psdd_core.sampling.budget import Grower, grow
from psdd_core.sampling.draft import Draft
from psdd_core.sampling.overrides import apply_override
from psdd_core.sampling.plan import plan
from psdd_core.sampling.run import Run
from psdd_core.sampling.settings import DEFAULT_ELEMENTS, DEFAULT_LIMIT, Settings


class Guide(Protocol):
    """What takes over from chance when there is data."""

    @property
    def order(self) -> Sequence[int]:
        """The order that the vtree's leaves should have, as far as the formula and the settings allow."""

    @property
    def grow(self) -> Grower: ...


def sample(
    formula: Formula, settings: Settings | None = None, vtree: Vtree | None = None, guide: Guide | None = None
) -> Run:
    """Run `algorithm.py` on `formula`. A `vtree` takes the place of the one that the settings ask for.

    With a `guide`, its rows make the choices that the settings leave to chance.

    Raises:
        PsddError: The formula has no models, or the ordering, vtree or an override does not fit it.
        TooLargeError: No exact circuit was found within the budget.
    """
    # Sampling makes many small objects and no cycles, so searching them for garbage only costs time.
    # A context manager would start that search as it ends, before a caller can have dropped the run.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _sample(formula, settings or Settings(), vtree, guide)
    finally:
        if collecting:
            gc.enable()


def _sample(formula: Formula, settings: Settings, vtree: Vtree | None, guide: Guide | None) -> Run:
    skeleton, f, needed = plan(formula, settings, vtree, guide.order if guide else ())
    grower = guide.grow if guide else grow
    budget = settings.max_elements or max(DEFAULT_ELEMENTS, min(2 * needed, DEFAULT_LIMIT), needed)
    draft = Draft(skeleton, settings)
    [[draft.root]] = grower(draft, [(skeleton.vtree.root, [f])], budget - needed, str(settings.seed))
    for override in settings.overrides:
        budget = apply_override(draft, override, budget, grower)
    return Run(formula, draft, budget)


def compile_circuit(
    formula: Formula, vtree: Vtree | None = None, settings: Settings | None = None
) -> Circuit:
    """The formula's smallest circuit on one vtree: everything marginalized, compressed and shared."""
    settings = replace(settings or Settings(), marginalize=1, compress="all")
    skeleton, f, _ = plan(formula, settings, vtree)
    draft = Draft(skeleton, settings)
    [[draft.root]] = grow(draft, [(skeleton.vtree.root, [f])], 0, str(settings.seed))
    return draft.finish()[0]
