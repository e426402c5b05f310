"""The first stage of sampling: find a vtree under which the formula fits, and the elements that it needs.

The vtrees that the seed draws come first. If none fits, the vtree follows the layout in which the formula
compiles best, whatever the seed is.
"""

from collections.abc import Sequence
from contextlib import suppress
from math import inf

from psdd_core.circuit.vtree import Vtree
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.logic.bdd.bdds import SMALL
from psdd_core.logic.bdd.compilation import Compilation, compilation, compile_in, count_models
from psdd_core.logic.bdd.layout import Layout
from psdd_core.logic.bdd.manager import BddTooLargeError
from psdd_core.logic.bdd.ordering import good_order
from psdd_core.logic.columns.binding import bind_formula
from psdd_core.logic.formula import Formula
from psdd_core.progress import report
from psdd_core.sampling.columns import ColumnVariables
from psdd_core.sampling.seeded.planner import first_fitting
from psdd_core.sampling.settings import DEFAULT_LIMIT, Settings
from psdd_core.sampling.skeleton import NoModelsError, OverBudgetError, Plan, Skeleton
from psdd_core.vtrees.layouts import layout_of, level_ranges, nearest_vtree, vtree_of
from psdd_core.vtrees.typed import SHAPES, parse_vtree


def plan(
    formula: Formula,
    settings: Settings,
    columns: ColumnVariables,
    vtree: Vtree | None = None,
    preferred: Sequence[int] = (),
) -> Plan:
    """Choose the vtree, and reserve the formula's smallest circuit on it.

    Args:
        formula: The formula to decompose.
        settings: Their seed, prime ordering, vtree, budget and relaxation matter here.
        columns: The columns whose variables should each form a subtree.
        vtree: A learner's vtree, which replaces the one that the settings ask for.
        preferred: A learner's order for the leaves, which is followed as far as the formula allows.
    """
    if not formula.variables:
        if not count_models(formula):
            raise NoModelsError
        raise PsddError("A circuit needs at least one variable. Name one in the formula, or declare some.")
    bind_formula(formula)  # This refuses a formula whose comparisons still need a table.
    large = len(formula.variables) > SMALL
    # No link depends on a learner's vtree, so a learner need not wait for an order that is known to be poor.
    skip_seeded = bool(vtree or preferred) and large and _has_a_better_layout(formula)
    # A learner that gives both a vtree and a budget only asks whether they fit, so failing must be quick.
    strict = bool(vtree and settings.max_elements)
    if vtree is None and settings.vtree not in SHAPES:
        vtree = parse_vtree(settings.vtree, formula.variables, formula.columns)
    ceiling = settings.max_elements or inf
    seeded = fallback = None
    if not skip_seeded:
        with suppress(BddTooLargeError):
            seeded = first_fitting(formula, settings, vtree, preferred, columns, strict)
    if seeded and seeded.elements <= ceiling:
        return seeded
    if not seeded or large:
        fallback = _following_the_compiler(formula, settings, vtree, strict)
    if fallback and fallback.elements <= ceiling:
        return fallback
    if needed := [found.elements for found in (seeded, fallback) if found]:
        raise TooLargeError(
            f"An exact circuit does not fit in {ceiling:,} elements. A budget of {min(needed):,} would do."
        )
    raise TooLargeError(
        f"With this {'prime ordering' if settings.ordering else 'vtree'} an exact circuit is too large: its "
        "primes must tell too many cases apart. Leave the ordering and the vtree open, under which the "
        "formula does compile, or keep variables that constrain each other on the same side."
    )


def _has_a_better_layout(formula: Formula) -> bool:
    """Whether the compiler found a better layout than the order that the seeded planner would use."""
    return compilation(formula).layout != Layout(tuple(good_order(formula)))


def _following_the_compiler(
    formula: Formula, settings: Settings, vtree: Vtree | None, strict: bool
) -> Plan | None:
    """Plan with the compiler's layout. If the settings leave the vtree open, that always fits."""
    best = compilation(formula)
    if len(best.table) == 1:  # The table holds only ⊥.
        raise NoModelsError
    if strict and not best.splits:
        return None
    compilers_vtree = vtree_of(best.layout, formula.variables)
    if not (vtree or settings.ordering or settings.vtree != "random"):
        return _reserve(formula, best, compilers_vtree, inf)
    vtree = vtree or nearest_vtree(compilers_vtree, settings.ordering, settings.vtree)
    limit = settings.max_elements or 0
    if not strict:
        limit = max(limit, DEFAULT_LIMIT, 3 * len(best.table))
    with suppress(BddTooLargeError, OverBudgetError):
        return _reserve(formula, compile_in(formula, layout_of(vtree), 2 * limit), vtree, limit)
    return None


def _reserve(formula: Formula, compiled: Compilation, vtree: Vtree, limit: float) -> Plan:
    report("Reserving the smallest circuit")
    bdds, f = compiled.load(formula)
    ranges = level_ranges(vtree)
    fixed = {v for v in vtree.inner if ranges[v] in compiled.splits}
    skeleton = Skeleton(bdds, vtree, relax=False, fixed=fixed)
    return Plan(skeleton, f, skeleton.reserve([(vtree.root, f)], limit, 2 * limit))
