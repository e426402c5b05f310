"""Before any choice is made: a vtree under which the formula fits, and the room that it needs."""

from collections.abc import Sequence
from random import Random

from psdd_core.circuit.vtree import Vtree
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.logic.bdd import FALSE, Bdds
from psdd_core.logic.formula import Formula
from psdd_core.sampling.settings import DEFAULT_ELEMENTS, DEFAULT_LIMIT, Settings
from psdd_core.sampling.skeleton import OverBudgetError, Skeleton
from psdd_core.vtrees.candidates import candidates

TRIAL_EFFORT = 40_000
"""The new BDD nodes that a vtree gets while safer ones remain to be tried."""


def plan(
    formula: Formula, settings: Settings, vtree: Vtree | None = None, wish: Sequence[int] = ()
) -> tuple[Skeleton, int, int]:
    """Draw a vtree that suits the formula. Returns the reserved skeleton, the formula's BDD and the size."""
    if not formula.variables:
        raise PsddError("A circuit needs at least one variable. Name one in the formula, or declare some.")
    ceiling = settings.max_elements or DEFAULT_LIMIT
    rng = Random(f"vtree {settings.seed}")
    tries = list(candidates(formula, settings.ordering, settings.vtree, rng, vtree, wish))
    compiled: list[int] = []
    for attempt, (order, make_vtree) in enumerate(tries, 1):
        if order != compiled:
            bdds, compiled = Bdds(formula.variables, order), order
            f = bdds.compile(formula.expr)
            if f == FALSE:
                raise PsddError("The formula has no models: no assignment makes it true.")
            # What a right-linear vtree in this order would need, roughly.
            linear = 2 * len(bdds.supports) + len(order)
        if attempt < len(tries):
            limit = min(ceiling, max((settings.max_elements or DEFAULT_ELEMENTS) // 2, 2 * linear))
            effort = TRIAL_EFFORT
        elif vtree and settings.max_elements:  # a caller that only tries this vtree needs a quick answer
            limit, effort = ceiling, max(TRIAL_EFFORT, 2 * ceiling)
        else:  # past the ceiling, so as to say what would be enough
            limit = max(ceiling, DEFAULT_LIMIT)
            effort = 2 * limit
        skeleton = Skeleton(bdds, make_vtree(), relax=settings.relax is not None)
        try:
            needed = skeleton.reserve([(skeleton.vtree.root, f)], limit, effort)
        except OverBudgetError:
            continue
        if needed > ceiling:
            raise TooLargeError(
                f"An exact circuit does not fit in {ceiling:,} elements. A budget of {needed:,} would do."
            )
        return skeleton, f, needed
    if vtree or settings.ordering or settings.vtree != "random":
        forced = "prime ordering" if settings.ordering else "vtree"
        raise TooLargeError(
            f"With this {forced} an exact circuit is too large: its primes must tell too many cases apart. "
            "Leave the ordering and the vtree open, keep variables that constrain each other on the same "
            "side, or raise the budget."
        )
    raise TooLargeError(
        f"An exact circuit needs more than {limit:,} elements under every vtree tried. Raise the budget, "
        "drop some constraints, or allow relaxation, which gains models."
    )
