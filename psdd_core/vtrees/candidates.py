"""Vtrees to try for a formula, from the most random to the safest."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from psdd_core.circuit.vtree import Nested, Vtree, nest
from psdd_core.errors import PsddError
from psdd_core.logic.bdd.bdds import SMALL
from psdd_core.logic.bdd.ordering import components
from psdd_core.logic.formula import Formula
from psdd_core.vtrees.layouts import elimination_vtree
from psdd_core.vtrees.typed import indices

Candidate = tuple[list[int], Callable[[], Vtree]]
"""A BDD order, and the maker of a vtree to go with it."""
Shape = Callable[[int], int]
_FIXED: dict[str, Shape] = {"balanced": lambda n: n // 2, "right-linear": lambda n: 1}


def candidates(
    formula: Formula,
    ordering: Sequence[str],
    style: str,
    rng: Random,
    vtree: Vtree | None,
    preferred: Sequence[int] = (),
) -> Iterator[Candidate]:
    """With a `preferred` order of the leaves, a vtree that is left open is right-linear."""
    names = formula.variables
    given = indices(ordering, names, "prime ordering")
    small = len(formula.expr.names()) <= SMALL
    if vtree is not None:
        _check_agreement(vtree, given)
        leaves = list(vtree.scope(vtree.root))
        yield leaves if small else _flat(_blocks(formula, leaves)), lambda: vtree
        return

    def maker(sides: Sequence[Sequence[Sequence[int]]], outer: Shape, inner: Shape) -> Callable[[], Vtree]:
        def make() -> Vtree:
            trees = [nest([nest(block, inner) for block in side if block], outer) for side in sides]
            return Vtree.from_nested(names, nest(trees, outer))

        return make

    prime_side = set(given)
    others = [x for x in preferred or range(len(names)) if x not in prime_side]
    wish = given + (others if preferred else shuffled(others, rng))
    style = "right-linear" if preferred and style == "random" else style
    blocks = _blocks(formula, wish, flip=not given and rng.random() < 0.5)
    order, shapes = _flat(blocks), _shapes(style, rng)
    if len(given) == len(names):
        for shape in shapes:
            yield given if small else order, maker([[given]], shape, shape)
        return
    if not (small or given) and style == "random" and (sparse := elimination_vtree(formula, wish)):
        yield list(sparse.scope(sparse.root)), lambda: sparse
        return
    if small:
        sides = [[given], [wish[len(given) :]]] if given else [[wish]]
        yield wish, maker(sides, shapes[0], shapes[0])
    if style != "random":
        blocks = [order]
    sides = [[[x for x in block if (x in prime_side) == left] for block in blocks] for left in (True, False)]
    for shape in shapes:
        yield order, maker(sides if given else [blocks], shapes[0], shape)


def fitted_vtree(best: Vtree, ordering: Sequence[str], style: str) -> Vtree:
    """The vtree nearest to `best` that has this prime ordering and this shape."""
    given = indices(ordering, best.variables, "prime ordering")
    shape = _FIXED.get(style, _FIXED["right-linear"])
    rest: list[list[Nested]] = [[] if x in given else [x] for x in range(len(best.variables))]
    for left, right in best.children[len(rest) :]:
        both = rest[left] + rest[right]
        rest.append([(both[0], both[1])] if len(both) == 2 else both)
    subs = rest[-1] if style == "random" else [x for x in best.scope(best.root) if x not in given]
    sides = [nest(side, shape) for side in (given, subs) if side]
    return Vtree.from_nested(best.variables, nest(sides, shape))


def shuffled(items: Sequence[int], rng: Random) -> list[int]:
    return sorted(items, key=lambda _: rng.random())


def _shapes(name: str, rng: Random) -> list[Shape]:
    """The narrower the prime sides, the closer a circuit stays to the size of the BDD."""

    def random(widest: float) -> Shape:
        return lambda n: 1 + int(rng.random() * min(n - 1, widest))

    if name in _FIXED:
        return [_FIXED[name]]
    return [random(float("inf")), _FIXED["balanced"], random(6), random(2), _FIXED["right-linear"]]


def _blocks(formula: Formula, wish: list[int], *, flip: bool = False) -> list[list[int]]:
    """The formula's independent parts, each in a good order, and as close to `wish` as that allows."""
    rank = {x: position for position, x in enumerate(wish)}
    blocks = []
    for component in components(formula):
        players: dict[int, list[int]] = {}
        for x, role in sorted(zip(component.order, component.roles, strict=True), key=lambda p: -rank[p[0]]):
            players.setdefault(role, []).append(x)
        blocks.append(
            [players[role].pop() for role in component.roles[:: -1 if flip and component.reversible else 1]]
        )
    return sorted(blocks, key=lambda block: min(rank[x] for x in block))


def _flat(blocks: list[list[int]]) -> list[int]:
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
