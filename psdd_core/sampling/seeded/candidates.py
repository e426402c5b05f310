"""Draws the vtrees to try for a formula, from the most random to the safest.

A small formula fits any vtree, so its leaves are simply shuffled. A larger one keeps its leaves in an order
under which its BDD is small, and only the vtree's shape is random. The narrower the prime sides are, the
closer a circuit stays to the size of that BDD, so each further candidate has narrower ones.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf, log2
from random import Random
from typing import NamedTuple

from psdd_core.circuit.vtree import Vtree, nest
from psdd_core.errors import PsddError
from psdd_core.logic.bdd.bdds import SMALL
from psdd_core.logic.bdd.elimination import elimination_layout, min_fill
from psdd_core.logic.bdd.ordering import components
from psdd_core.logic.formula import Formula
from psdd_core.sampling.choices import shuffled
from psdd_core.sampling.columns import ColumnVariables, gathered
from psdd_core.sampling.settings import Settings
from psdd_core.vtrees.layouts import vtree_of
from psdd_core.vtrees.typed import FIXED_SHAPES, Shape, indices

ELIMINATION_FROM_NODES = 50_000
"""Variable elimination is tried only if the formula's BDD is estimated to have at least this many nodes."""
MAX_CONTEXT = 20
"""An elimination is given up if a context has more variables than this."""

Blocks = list[list[int]]
"""Lists of variables, in the order of the vtree's leaves. Each list gets a subtree of its own."""


class Candidate(NamedTuple):
    order: list[int]
    """The variable order in which to compile the formula."""
    make_vtree: Callable[[], Vtree]
    """Making a vtree draws random numbers, so that is put off until the candidate is tried."""


def candidate_for(formula: Formula, ordering: Sequence[str], vtree: Vtree) -> Candidate:
    """Return the candidate for a vtree that was given. The prime ordering must agree with it."""
    _check_agreement(vtree, indices(ordering, formula.variables, "prime ordering"))
    leaves = list(vtree.scope(vtree.root))
    return Candidate(leaves if _is_small(formula, {}) else _flat(_blocks(formula, leaves)), lambda: vtree)


def draw_candidates(
    formula: Formula, settings: Settings, rng: Random, preferred: Sequence[int], columns: ColumnVariables
) -> Iterator[Candidate]:
    """Yield vtrees with the settings' prime ordering and shape, in which each of the `columns` is a subtree.

    If a `preferred` order of the leaves is given, it replaces shuffling, and a random shape is right-linear.
    """
    names, small = formula.variables, _is_small(formula, columns)
    given = indices(settings.ordering, names, "prime ordering")
    prime_side = set(given)
    others = [x for x in preferred or range(len(names)) if x not in prime_side]
    wanted = given + (others if preferred else shuffled(others, rng))
    style = "right-linear" if preferred and settings.vtree == "random" else settings.vtree
    blocks = _blocks(formula, wanted, flip=not given and rng.random() < 0.5)
    good_order, shapes = _flat(blocks), _shapes(style, rng)

    def candidate(order: list[int], sides: list[Blocks], outer: Shape, inner: Shape) -> Candidate:
        order = _flat(gathered(order, columns, given))
        return Candidate(order, partial(_vtree, names, sides, outer, inner, columns, given))

    if len(given) == len(names):
        for shape in shapes:
            yield candidate(given if small else good_order, [[given]], shape, shape)
        return
    if not (small or given) and style == "random" and (sparse := _elimination_vtree(formula, wanted)):
        # This vtree would scatter a column's variables. The compiler's own elimination keeps them together.
        if not columns:
            yield Candidate(list(sparse.scope(sparse.root)), lambda: sparse)
        return
    if small:
        sides = [[given], [wanted[len(given) :]]] if given else [[wanted]]
        yield candidate(wanted, sides, shapes[0], shapes[0])
    if style != "random":
        blocks = [good_order]
    sides = [[[x for x in block if (x in prime_side) == left] for block in blocks] for left in (True, False)]
    for shape in shapes:
        yield candidate(good_order, sides if given else [blocks], shapes[0], shape)


def _vtree(
    names: Sequence[str],
    sides: list[Blocks],
    outer: Shape,
    inner: Shape,
    columns: ColumnVariables,
    given: list[int],
) -> Vtree:
    """Build a vtree. `sides` holds the blocks on each side of the root, or a single list of all the blocks.

    Each block's subtree has the shape `inner`, and those subtrees are joined in the shape `outer`.
    """
    chain = FIXED_SHAPES["right-linear"]
    trees = []
    for side in sides:
        leaves = ([nest(group, chain) for group in gathered(block, columns, given)] for block in side)
        trees.append(nest([nest(block, inner) for block in leaves if block], outer))
    return Vtree.from_nested(names, nest(trees, outer))


def _is_small(formula: Formula, columns: ColumnVariables) -> bool:
    """Whether the formula has so few worlds that any order will do. A column of k values is log k bits."""
    saved = sum(len(variables) - log2(len(variables)) for variables in columns.values())
    return len(formula.expr.names()) - saved <= SMALL


def _shapes(style: str, rng: Random) -> list[Shape]:
    """The shapes to try. For the random style, they go from the widest prime sides to the narrowest."""

    def random(widest: float) -> Shape:
        return lambda n: 1 + int(rng.random() * min(n - 1, widest))

    if style in FIXED_SHAPES:
        return [FIXED_SHAPES[style]]
    return [random(inf), FIXED_SHAPES["balanced"], random(6), random(2), FIXED_SHAPES["right-linear"]]


def _blocks(formula: Formula, wanted: list[int], *, flip: bool = False) -> Blocks:
    """Return the formula's independent parts, each in a good order, as near to `wanted` as that allows.

    Variables with the same role are interchangeable, so they take their positions in the wanted order.
    With `flip`, each good order is reversed.
    """
    rank = {x: position for position, x in enumerate(wanted)}
    blocks = []
    for component in components(formula):
        with_role: dict[int, list[int]] = {}
        for x, role in sorted(zip(component.order, component.roles, strict=True), key=lambda p: -rank[p[0]]):
            with_role.setdefault(role, []).append(x)
        roles = component.roles[::-1] if flip and component.reversible else component.roles
        blocks.append([with_role[role].pop() for role in roles])
    return sorted(blocks, key=lambda block: min(rank[x] for x in block))


def _elimination_vtree(formula: Formula, wanted: list[int]) -> Vtree | None:
    """Return the vtree of a min-fill elimination, if it promises to halve the size. `wanted` breaks ties."""
    estimated_nodes = sum(part.width * len(part.order) for part in components(formula))
    if estimated_nodes < ELIMINATION_FROM_NODES:
        return None
    index = {name: x for x, name in enumerate(formula.variables)}
    cliques = (sum(1 << index[name] for name in constraint.names()) for constraint in formula.constraints)
    elimination, nodes_left = [], estimated_nodes / 2
    for x, context in min_fill(wanted, cliques):
        if context.bit_count() > MAX_CONTEXT or (nodes_left := nodes_left - 2 ** context.bit_count()) < 0:
            return None
        elimination.append((x, context))
    return vtree_of(elimination_layout(elimination, {}, small_together=False), formula.variables)


def _flat(blocks: Blocks) -> list[int]:
    return [x for block in blocks for x in block]


def _check_agreement(vtree: Vtree, given: list[int]) -> None:
    if len(given) == len(vtree.variables):
        if tuple(given) != vtree.scope(vtree.root):
            raise PsddError(
                "A prime ordering of all the variables must list the vtree's leaves left to right."
            )
    elif given and set(given) != set(side := vtree.scope(vtree.children[vtree.root][0])):
        names = ", ".join(vtree.variables[x] for x in side)
        raise PsddError(f"The prime ordering must hold the variables on the vtree's left side: {names}.")
