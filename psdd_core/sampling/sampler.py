"""The sampler's entry points. Unless it is relaxed, a circuit's support is exactly the formula's models."""

import gc
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.vtree import Vtree
from psdd_core.logic.formula import Formula
from psdd_core.sampling.budget import Grower, grow
from psdd_core.sampling.columns import whole_columns
from psdd_core.sampling.draft import Draft
from psdd_core.sampling.overrides import apply_override
from psdd_core.sampling.plan import plan
from psdd_core.sampling.run import Run
from psdd_core.sampling.settings import DEFAULT_ELEMENTS, DEFAULT_LIMIT, Settings


class Guide(Protocol):
    """In guided sampling, what makes the choices in place of chance. See `learners/guided`."""

    @property
    def order(self) -> Sequence[int]:
        """The order that the vtree's leaves should have, as far as the formula and the settings allow."""

    @property
    def grow(self) -> Grower:
        """The function that replaces `budget.grow`."""


def sample(
    formula: Formula, settings: Settings | None = None, vtree: Vtree | None = None, guide: Guide | None = None
) -> Run:
    """Run `algorithm.py` on `formula`. A `vtree` takes the place of the one that the settings ask for.

    With a `guide`, its rows make the choices that the settings leave to chance.

    Raises:
        PsddError: The formula has no models, or the ordering, vtree or an override does not fit it.
        TooLargeError: No exact circuit was found within the budget.
    """
    # Sampling makes many small objects and no reference cycles, so garbage collection would only cost time.
    # A context manager is not used, as its exit would trigger a collection before the caller drops the run.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _sample(formula, settings or Settings(), vtree, guide)
    finally:
        if collecting:
            gc.enable()


def _sample(formula: Formula, settings: Settings, vtree: Vtree | None, guide: Guide | None) -> Run:
    smallest = settings.smallest and not guide
    if smallest:
        settings = replace(settings, marginalize=1, compress="all")
    # A guide keeps a column's variables adjacent by itself, and asks the data about one value at a time.
    columns = {} if guide else whole_columns(formula, settings)
    skeleton, f, needed = plan(formula, settings, columns, vtree, guide.order if guide else ())
    grower = guide.grow if guide else grow
    budget = settings.max_elements or max(DEFAULT_ELEMENTS, min(2 * needed, DEFAULT_LIMIT), needed)
    draft = Draft(skeleton, settings, columns)
    spare = 0 if smallest else budget - needed  # The budget itself stays, so that overrides have room.
    [[draft.root]] = grower(draft, [(skeleton.vtree.root, [f])], spare, str(settings.seed))
    for override in settings.overrides:
        budget = apply_override(draft, override, budget, grower)
    return Run(formula, draft, budget)


def compile_circuit(
    formula: Formula, vtree: Vtree | None = None, settings: Settings | None = None
) -> Circuit:
    """Return the formula's smallest circuit on one vtree, marginalized, compressed and shared in full."""
    settings = replace(settings or Settings(whole_columns=False), marginalize=1, compress="all")
    columns = whole_columns(formula, settings)
    skeleton, f, _ = plan(formula, settings, columns, vtree)
    draft = Draft(skeleton, settings, columns)
    [[draft.root]] = grow(draft, [(skeleton.vtree.root, [f])], 0, str(settings.seed))
    return draft.finish()[0]
