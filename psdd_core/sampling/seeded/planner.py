"""Tries the seed's vtrees in turn, and keeps the first under which the formula's smallest circuit fits."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from random import Random

from psdd_core.circuit.vtree import Vtree
from psdd_core.logic.bdd.bdds import FALSE, Bdds
from psdd_core.logic.formula import Formula
from psdd_core.progress import report
from psdd_core.sampling.columns import ColumnVariables
from psdd_core.sampling.seeded.candidates import Candidate, candidate_for, draw_candidates
from psdd_core.sampling.settings import DEFAULT_ELEMENTS, DEFAULT_LIMIT, Settings
from psdd_core.sampling.skeleton import NoModelsError, OverBudgetError, Plan, Skeleton

TRIAL_EFFORT = 40_000
"""The effort, as `Skeleton.reserve` counts it, that a vtree gets while safer ones remain to be tried."""


def first_fitting(
    formula: Formula,
    settings: Settings,
    vtree: Vtree | None,
    preferred: Sequence[int],
    columns: ColumnVariables,
    strict: bool,
) -> Plan | None:
    """Return the plan for the first vtree that fits, or None. See `plan.plan` for the other arguments.

    Unless `strict`, the last vtree may exceed the user's budget, so that a refusal can name a budget that
    would do. Raises BddTooLargeError if the formula does not compile in a vtree's order.
    """
    candidates: list[Candidate]
    if vtree:
        candidates = [candidate_for(formula, settings.ordering, vtree)]
    else:
        rng = Random(f"vtree {settings.seed}")
        candidates = list(draw_candidates(formula, settings, rng, preferred, columns))
    ceiling = settings.max_elements or DEFAULT_LIMIT
    last_limit = ceiling if strict else max(ceiling, DEFAULT_LIMIT)
    last_effort = max(TRIAL_EFFORT, 2 * last_limit)
    max_nodes = inf
    if not (vtree or settings.ordering or settings.relax):
        # A BDD larger than this cannot fit, so compiling may stop early. Nearly every BDD node costs effort,
        # and under the last of several candidates, which is right-linear, it costs an element too.
        max_nodes = (last_limit if len(candidates) > 1 else last_effort) + 2 * len(formula.variables)
    compiled_order: list[int] = []
    for attempt, (order, make_vtree) in enumerate(candidates, 1):
        if order != compiled_order:
            bdds, compiled_order = Bdds(formula.variables, order), order
            if (f := bdds.compile(formula.expr, max_nodes)) == FALSE:
                raise NoModelsError
            right_linear_size = 2 * len(bdds.supports) + len(order)  # This is an estimate.
        limit, effort = last_limit, last_effort
        if attempt < len(candidates):
            # Before the last try, a vtree may use half the budget, or twice what a right-linear one needs.
            half_budget = (settings.max_elements or DEFAULT_ELEMENTS) // 2
            limit, effort = min(ceiling, max(half_budget, 2 * right_linear_size)), TRIAL_EFFORT
        report(f"Trying vtree {attempt}")
        skeleton = Skeleton(bdds, make_vtree(), relax=settings.relax is not None)
        with suppress(OverBudgetError):
            return Plan(skeleton, f, skeleton.reserve([(skeleton.vtree.root, f)], limit, effort))
    return None
