"""Layouts for sparse formulas: decide a few variables, and then treat apart whatever has fallen apart."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import combinations, takewhile
from math import prod
from random import Random

from psdd_core.logic.bdd.bits import each_bit
from psdd_core.logic.bdd.layout import Layout
from psdd_core.logic.expression import Expr
from psdd_core.progress import report

SHORTLIST = 8
WIDEST = 120
"""A formula is dense if a context has more variables than this, or than half of them all."""
SEARCH_WORK = 6_000
"""Eliminations tried times their length."""
MOST_TRIES = 24

Elimination = Sequence[tuple[int, int]]
"""Variables as they were taken out of a graph, each with its context: its neighbours by then, as bits."""


def min_fill(variables: Sequence[int], cliques: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Of the variables with the fewest neighbours, always the one whose removal adds the fewest links.

    Ties go to the earlier of `variables`.
    """
    neighbours, rank = dict.fromkeys(variables, 0), {x: place for place, x in enumerate(variables)}

    def connect(clique: int, without: int = 0) -> None:
        for y in each_bit(clique):
            neighbours[y] = (neighbours[y] | clique) & ~(1 << y | without)

    def entry(x: int) -> tuple[int, int, int]:
        return neighbours[x].bit_count(), rank[x], x

    def fill(x: int) -> int:
        return sum((neighbours[x] & ~neighbours[y]).bit_count() - 1 for y in each_bit(neighbours[x]))

    for clique in cliques:
        connect(clique)
    heapify(heap := [entry(x) for x in variables])
    while neighbours:
        shortlist: list[int] = []
        while heap and len(shortlist) < SHORTLIST:
            x = (popped := heappop(heap))[2]
            if x in neighbours and x not in shortlist and popped == entry(x):
                shortlist.append(x)
        shortlist.remove(x := min(shortlist, key=fill))
        yield x, (context := neighbours.pop(x))
        connect(context, 1 << x)
        for y in {*shortlist, *each_bit(context)}:
            heappush(heap, entry(y))


def elimination_layout(
    elimination: Elimination, groups: Mapping[int, Sequence[int]], *, small_together: bool = True
) -> Layout:
    """The last variable out is decided first. One that leads a group brings the whole group.

    With `small_together`, all but the largest of a variable's subtrees are joined before they meet that
    one, so that its many cases do not each need a node for every one of them.
    """
    step = {x: place for place, (x, _) in enumerate(elimination)}
    below: dict[int | None, list[int]] = {x: [] for x in (*step, None)}
    sizes: dict[int, int] = {}
    for x, context in elimination:
        sizes[x] = len(groups.get(x, (x,))) + sum(sizes[child] for child in below[x])
        below[min(each_bit(context), key=step.__getitem__, default=None)].append(x)
    order: list[int] = []
    forks, stack = [], [(below[None], True)]
    while stack:
        trees, unrelated = stack.pop()
        start, stop = len(order), len(order) + sum(sizes[x] for x in trees)
        if len(trees) > 1:
            cut = len(trees) // 2 if unrelated else len(trees) - 1 if small_together else 1
            forks.append((start, start + sum(sizes[x] for x in trees[:cut]), stop))
            stack += (trees[cut:], unrelated), (trees[:cut], unrelated or small_together)
        elif trees:
            order += groups.get(trees[0], trees)
            if start + 1 < len(order) < stop:
                forks.append((start, len(order), stop))
            # The largest goes last, so that a plain BDD has the least to remember while it reads the others.
            stack.append((sorted(below[trees[0]], key=sizes.__getitem__), False))
    return Layout(tuple(order), tuple(forks))


def promising_layouts(constraints: Sequence[Expr], variables: Sequence[str], most: int) -> Iterator[Layout]:
    """Those of the eliminations with the fewest states, by a bound. None, if the formula is dense."""
    index = {name: x for x, name in enumerate(variables)}
    groups = _one_hot_groups(constraints, index)
    leader = {x: x for x in index.values()} | {x: first for first, group in groups.items() for x in group}
    cliques = {sum({1 << leader[index[name]] for name in constraint.names()}) for constraint in constraints}
    values = {x: max(2, len(groups.get(x, ()))) for x in leader.values()}
    widest = min(WIDEST, len(values) // 2)
    tries, rng, found = min(MOST_TRIES, 1 + SEARCH_WORK // len(values)), Random(0), []
    for attempt in range(tries):
        report(f"Searching for a vtree: try {attempt + 1} of {tries}")
        steps = min_fill(sorted(values, key=lambda _: rng.random()), cliques)
        elimination = list(takewhile(lambda step: step[1].bit_count() <= widest, steps))
        if len(elimination) < len(values):
            break
        states = sum(prod(values[y] for y in each_bit(context | 1 << x)) for x, context in elimination)
        found.append((states, elimination))
    return (elimination_layout(elimination, groups) for _, elimination in sorted(found)[:most])


def _one_hot_groups(constraints: Sequence[Expr], index: Mapping[str, int]) -> dict[int, list[int]]:
    """Variables of which at most one is true are one choice, and stay together. By their first."""
    clauses = [c for c in constraints if c.op == "or"]
    excluded = {
        frozenset(c.names()) for c in clauses if [(a.op, len(a.names())) for a in c.args] == [("not", 1)] * 2
    }
    choices = [c for op in ("exactly", "atmost") for c in constraints if (c.op, c.k) == (op, 1)]
    choices += (c for c in clauses if all(frozenset(pair) in excluded for pair in combinations(_plain(c), 2)))
    groups, taken = {}, set[int]()
    for choice in choices:
        group = [index[name] for name in _plain(choice)]
        if len(group) > 2 and taken.isdisjoint(group):
            groups[group[0]] = group
            taken.update(group)
    return groups


def _plain(expr: Expr) -> list[str]:
    return list(dict.fromkeys(arg.name for arg in expr.args if arg.op == "var"))
