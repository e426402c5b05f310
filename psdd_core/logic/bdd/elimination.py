"""Finds layouts for sparse formulas by variable elimination.

Take the graph that links two variables if a constraint mentions both. *Eliminating* a variable removes it,
and links its neighbours to each other. Those neighbours are the variable's *context*. If variables are
decided in the reverse order of elimination, then the rest of the formula keeps falling into independent
parts, and each part depends only on a context. The BDD's size is then exponential in the largest context (the
*width*), and not in the number of variables.

Finding the least width is NP-hard. The *min-fill* heuristic always eliminates the variable that adds the
fewest new links. See Darwiche, Modeling and Reasoning with Bayesian Networks (2009), chapters 6 and 9.

`min_fill` and `elimination_layout` also decide which circuit a seed gives. See sampling/seeded.
"""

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
"""Min-fill compares only this many variables at each step: those with the fewest neighbours."""
MAX_WIDTH = 120
"""A formula counts as dense if a context has more variables than this, or more than half of them all."""
MAX_SEARCH_STEPS = 6_000
"""The number of eliminations tried, times the number of variables, stays near this limit."""
MAX_TRIES = 24
"""The most eliminations that are tried, however few the variables are."""

Elimination = Sequence[tuple[int, int]]
"""The variables in the order of their elimination, each with its context as a bit mask."""


def min_fill(variables: Sequence[int], cliques: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Eliminate all the variables by the min-fill heuristic, yielding each with its context.

    Each of the `cliques` is a bit mask of variables that are linked. Ties go to the earlier of `variables`.

    >>> list(min_fill([1, 0, 2], [0b011, 0b110]))  # The chain 0 - 1 - 2 is taken from one end.
    [(0, 2), (1, 4), (2, 0)]
    """
    neighbours, rank = dict.fromkeys(variables, 0), {x: i for i, x in enumerate(variables)}

    def connect(clique: int, without: int = 0) -> None:
        for y in each_bit(clique):
            neighbours[y] = (neighbours[y] | clique) & ~(1 << y | without)

    def entry(x: int) -> tuple[int, int, int]:
        return neighbours[x].bit_count(), rank[x], x

    def fill(x: int) -> int:
        """Twice the number of links that eliminating x would add."""
        return sum((neighbours[x] & ~neighbours[y]).bit_count() - 1 for y in each_bit(neighbours[x]))

    for clique in cliques:
        connect(clique)
    heapify(heap := [entry(x) for x in variables])
    while neighbours:
        shortlist: list[int] = []
        while heap and len(shortlist) < SHORTLIST:
            x = (popped := heappop(heap))[2]
            # The heap is never updated, only added to, so outdated entries are skipped.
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
    """Return the layout that follows the elimination tree.

    In that tree, a variable's parent is the first of its context to be eliminated. A variable is decided
    before its subtrees, which are independent of each other from then on, and so are divided by forks.

    Args:
        elimination: The variables and their contexts.
        groups: For a variable that stood for a group in the elimination, all the group's variables.
        small_together: Whether one fork separates the largest of a variable's subtrees from all the others.
            Otherwise the others split off one by one, and each node of the largest needs a parent per fork.
    """
    step = {x: i for i, (x, _) in enumerate(elimination)}
    children: dict[int | None, list[int]] = {x: [] for x in (*step, None)}
    sizes: dict[int, int] = {}
    for x, context in elimination:
        sizes[x] = len(groups.get(x, (x,))) + sum(sizes[child] for child in children[x])
        children[min(each_bit(context), key=step.__getitem__, default=None)].append(x)
    # Each entry of the stack is a list of sibling subtrees, and whether to divide that list in halves.
    order: list[int] = []
    forks, stack = [], [(children[None], True)]
    while stack:
        trees, halve = stack.pop()
        start, stop = len(order), len(order) + sum(sizes[x] for x in trees)
        if len(trees) > 1:
            cut = len(trees) - 1 if small_together else 1
            if halve:
                cut = len(trees) // 2
            forks.append((start, start + sum(sizes[x] for x in trees[:cut]), stop))
            stack += (trees[cut:], halve), (trees[:cut], halve or small_together)
        elif trees:
            order += groups.get(trees[0], trees)
            if start + 1 < len(order) < stop:
                forks.append((start, len(order), stop))
            # The largest subtree goes last, so that an ordinary BDD remembers least while reading the others.
            stack.append((sorted(children[trees[0]], key=sizes.__getitem__), False))
    return Layout(tuple(order), tuple(forks))


def promising_layouts(constraints: Sequence[Expr], variables: Sequence[str], most: int) -> Iterator[Layout]:
    """Run min-fill several times, breaking ties differently, and yield up to `most` layouts, the best first.

    Layouts are ranked by the number of assignments to their contexts, which bounds the BDD's size. A dense
    formula yields none.
    """
    index = {name: x for x, name in enumerate(variables)}
    groups = _one_hot_groups(constraints, index)
    leader = {x: x for x in index.values()} | {x: first for first, group in groups.items() for x in group}
    cliques = {sum({1 << leader[index[name]] for name in constraint.names()}) for constraint in constraints}
    values = {x: max(2, len(groups.get(x, ()))) for x in leader.values()}
    widest = min(MAX_WIDTH, len(values) // 2)
    tries, rng, found = min(MAX_TRIES, 1 + MAX_SEARCH_STEPS // len(values)), Random(0), []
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
    """Find groups of variables of which at most one is true, keyed by their first variable.

    Such a group is really one variable with several values, so it is eliminated as one. It may be written
    with exactly(1, …) or atmost(1, …), or as a clause whose variables exclude each other in pairs.
    """
    clauses = [c for c in constraints if c.op == "or"]
    excluded = {
        frozenset(c.names()) for c in clauses if [(a.op, len(a.names())) for a in c.args] == [("not", 1)] * 2
    }
    choices = [c for op in ("exactly", "atmost") for c in constraints if (c.op, c.k) == (op, 1)]
    choices += (
        c for c in clauses if all(frozenset(pair) in excluded for pair in combinations(_positive_names(c), 2))
    )
    groups, taken = {}, set[int]()
    for choice in choices:
        group = [index[name] for name in _positive_names(choice)]
        if len(group) > 2 and taken.isdisjoint(group):
            groups[group[0]] = group
            taken.update(group)
    return groups


def _positive_names(expr: Expr) -> list[str]:
    return list(dict.fromkeys(arg.name for arg in expr.args if arg.op == "var"))
