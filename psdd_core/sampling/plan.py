"""Before any choice is made: a vtree under which the formula fits, and the room that it needs."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from random import Random
from typing import NamedTuple

from psdd_core.circuit.vtree import Vtree
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.logic.bdd.bdds import FALSE, SMALL, Bdds
from psdd_core.logic.bdd.compilation import Compilation, compilation, compile_in, count_models
from psdd_core.logic.bdd.layout import Layout
from psdd_core.logic.bdd.manager import BddTooLargeError
from psdd_core.logic.bdd.ordering import good_order
from psdd_core.logic.columns.binding import bind_formula
from psdd_core.logic.formula import Formula
from psdd_core.progress import report
from psdd_core.sampling.settings import DEFAULT_ELEMENTS, DEFAULT_LIMIT, Settings
from psdd_core.sampling.skeleton import OverBudgetError, Skeleton
from psdd_core.vtrees.candidates import candidates, fitted_vtree
from psdd_core.vtrees.layouts import layout_of, level_ranges, vtree_of
from psdd_core.vtrees.typed import SHAPES, parse_vtree

TRIAL_EFFORT = 40_000
"""The new BDD nodes that a vtree gets while safer ones remain to be tried."""


class Plan(NamedTuple):
    skeleton: Skeleton
    """With the formula reserved at the root."""
    formula: int
    elements: int
    """Those of the smallest circuit."""


def plan(formula: Formula, settings: Settings, vtree: Vtree | None = None, wish: Sequence[int] = ()) -> Plan:
    """The seed's own vtree if the formula fits it, and else one that follows how the formula compiles best.

    A learner may bring a `vtree`, or `wish` for an order of the leaves.
    """
    if not formula.variables:
        if not count_models(formula):
            raise _no_models()
        raise PsddError("A circuit needs at least one variable. Name one in the formula, or declare some.")
    bind_formula(formula)
    # A learner is not held to what a seed draws, so it skips an order that is known to be poor.
    skip = (vtree or wish) and len(formula.variables) > SMALL and _has_a_better_layout(formula)
    only_a_trial = bool(vtree and settings.max_elements)
    if vtree is None and settings.vtree not in SHAPES:
        vtree = parse_vtree(settings.vtree, formula.variables, formula.columns)
    drawn = safe = None
    with suppress(BddTooLargeError):
        drawn = None if skip else _drawn(formula, settings, vtree, wish, only_a_trial)
    ceiling = settings.max_elements or inf
    if drawn and drawn.elements <= ceiling:
        return drawn
    if not drawn or len(formula.variables) > SMALL:
        safe = _safe(formula, settings, vtree, only_a_trial)
    if safe and safe.elements <= ceiling:
        return safe
    if needed := [found.elements for found in (drawn, safe) if found]:
        raise TooLargeError(
            f"An exact circuit does not fit in {ceiling:,} elements. A budget of {min(needed):,} would do."
        )
    raise TooLargeError(
        f"With this {'prime ordering' if settings.ordering else 'vtree'} an exact circuit is too large: its "
        "primes must tell too many cases apart. Leave the ordering and the vtree open, under which the "
        "formula does compile, or keep variables that constrain each other on the same side."
    )


def _drawn(
    formula: Formula, settings: Settings, vtree: Vtree | None, wish: Sequence[int], only_a_trial: bool
) -> Plan | None:
    """The first of the seed's candidates that fits. Links depend on every number here."""
    ceiling = settings.max_elements or DEFAULT_LIMIT
    rng = Random(f"vtree {settings.seed}")
    tries = list(candidates(formula, settings.ordering, settings.vtree, rng, vtree, wish))
    # Past the ceiling, so as to say what would be enough.
    last_limit = ceiling if only_a_trial else max(ceiling, DEFAULT_LIMIT)
    last_effort = max(TRIAL_EFFORT, 2 * last_limit)
    most_nodes = inf
    if not (vtree or settings.ordering or settings.relax):
        # In the BDD's own order nearly every node costs effort, and in the last of several tries an element.
        most_nodes = (last_limit if len(tries) > 1 else last_effort) + 2 * len(formula.variables)
    compiled: list[int] = []
    for attempt, (order, make_vtree) in enumerate(tries, 1):
        if order != compiled:
            bdds, compiled = Bdds(formula.variables, order), order
            if (f := bdds.compile(formula.expr, most_nodes)) == FALSE:
                raise _no_models()
            # What a right-linear vtree in this order would need, roughly.
            linear = 2 * len(bdds.supports) + len(order)
        limit, effort = last_limit, last_effort
        if attempt < len(tries):
            limit = min(ceiling, max((settings.max_elements or DEFAULT_ELEMENTS) // 2, 2 * linear))
            effort = TRIAL_EFFORT
        report(f"Trying vtree {attempt}")
        skeleton = Skeleton(bdds, make_vtree(), relax=settings.relax is not None)
        with suppress(OverBudgetError):
            return Plan(skeleton, f, skeleton.reserve([(skeleton.vtree.root, f)], limit, effort))
    return None


def _has_a_better_layout(formula: Formula) -> bool:
    return compilation(formula).layout != Layout(tuple(good_order(formula)))


def _safe(formula: Formula, settings: Settings, vtree: Vtree | None, only_a_trial: bool) -> Plan | None:
    """With the ordering and the vtree open, this fits whenever the formula compiles at all."""
    best = compilation(formula)
    if len(best.table) == 1:
        raise _no_models()
    if only_a_trial and not best.splits:
        return None
    own = vtree_of(best.layout, formula.variables)
    if not (vtree or settings.ordering or settings.vtree != "random"):
        return _reserved(formula, best, own, inf)
    vtree = vtree or fitted_vtree(own, settings.ordering, settings.vtree)
    limit = settings.max_elements or 0
    if not only_a_trial:
        limit = max(limit, DEFAULT_LIMIT, 3 * len(best.table))
    with suppress(BddTooLargeError, OverBudgetError):
        return _reserved(formula, compile_in(formula, layout_of(vtree), 2 * limit), vtree, limit)
    return None


def _reserved(formula: Formula, compiled: Compilation, vtree: Vtree, limit: float) -> Plan:
    report("Reserving the smallest circuit")
    bdds, f = compiled.load(formula)
    ranges = level_ranges(vtree)
    fixed = {v for v in vtree.inner if ranges[v] in compiled.splits}
    skeleton = Skeleton(bdds, vtree, relax=False, fixed=fixed)
    return Plan(skeleton, f, skeleton.reserve([(vtree.root, f)], limit, 2 * limit))


def _no_models() -> PsddError:
    return PsddError("The formula has no models: no assignment makes it true.")
