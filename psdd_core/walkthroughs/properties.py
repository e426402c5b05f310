"""A circuit of two elements that a student can break, to see which answers then go wrong.

A `Circuit` is always smooth and decomposable, so this module has a little circuit of its own: a weighted sum
of products of leaves. Each question is answered twice, by one upward pass and by listing the worlds.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from math import isclose, prod
from typing import NamedTuple

import numpy as np

from psdd_core.drawing.layout import PRIME, SUB, cell, digraph, label, svg, table
from psdd_core.errors import PsddError
from psdd_core.logic.expression import Expr
from psdd_core.logic.printing import notation
from psdd_core.logic.truth import holds
from psdd_core.rows import Rows
from psdd_core.walkthroughs.counting import all_worlds, world_text, worlds_view
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough

VARIABLES = "Rain", "Wet"
_WORLDS = all_worlds(VARIABLES)[::-1]
_LEAF = re.compile(r"(¬?)(Rain|Wet)(?:: (0\.\d+))?")


class Leaf(NamedTuple):
    text: str
    variable: int
    chances: tuple[float, float]
    """The probabilities that the variable is false and that it is true."""


class Element(NamedTuple):
    weight: float
    prime: Sequence[Leaf]
    sub: Sequence[Leaf]

    @property
    def leaves(self) -> list[Leaf]:
        return [*self.prime, *self.sub]

    def value(self, of_leaf: Callable[[Leaf], float]) -> float:
        return self.weight * prod(map(of_leaf, self.leaves))

    def value_in(self, world: Rows) -> float:
        return self.value(lambda leaf: leaf.chances[world[leaf.variable]])


def elements_with(prime: str, sub: str) -> list[Element]:
    """Return a fixed first element, and a second with this prime and sub.

    Each is "nothing", or leaves joined by ×, such as "¬Rain" or "Wet: 0.2 × Rain: 0.2".
    """
    return [Element(0.4, _leaves("Rain"), _leaves("Wet: 0.7")), Element(0.6, _leaves(prime), _leaves(sub))]


def _leaves(text: str) -> list[Leaf]:
    leaves = []
    for part in [] if text == "nothing" else text.split(" × "):
        if not (match := _LEAF.fullmatch(part)) or (match[1] and match[3]):
            raise PsddError(f"“{part}” is not a leaf. Write one like Rain, ¬Rain or Wet: 0.2.")
        chance = float(match[3] or (0 if match[1] else 1))
        leaves.append(Leaf(part, VARIABLES.index(match[2]), (1 - chance, chance)))
    return leaves


def properties(elements: Sequence[Element]) -> dict[str, bool]:
    scopes = [[leaf.variable for leaf in element.leaves] for element in elements]
    shared_worlds = (
        a.value_in(world) * b.value_in(world) for a, b in combinations(elements, 2) for world in _WORLDS
    )
    return {
        "Smooth": len({frozenset(scope) for scope in scopes}) == 1,
        "Decomposable": all(len(set(scope)) == len(scope) for scope in scopes),
        "Deterministic": not any(shared_worlds),
    }


def pass_against_listing(elements: Sequence[Element], event: Expr) -> Walkthrough:
    """A walkthrough that compares the answers of one pass with those from listing every world.

    Its frame "sum" finds the probability of `event`, and its frame "likeliest" finds the most probable world.
    """
    values = [sum(element.value_in(world) for element in elements) for world in _WORLDS]
    figures = {"The circuit's value": [_figure(value) for value in values]}
    views = {
        "circuit": View("Circuit", _drawing(elements), "A tag is the value that the pass gives to its part."),
        "worlds": worlds_view("Every world, listed", VARIABLES, _WORLDS, figures),
    }
    first = Frame(
        "For one world, multiply each element's weight by its leaves' values, and add up the elements."
    )
    frames = [first, _sum_frame(elements, values, event), _likeliest_frame(elements, values)]
    return Walkthrough("One pass against a list of the worlds", views, frames)


def _sum_frame(elements: Sequence[Element], values: Sequence[float], event: Expr) -> Frame:
    fits = np.flatnonzero(holds(event, VARIABLES, _WORLDS))
    allowed = [set(column) for column in _WORLDS[fits].T.tolist()]
    if not len(fits) or len(fits) != prod(map(len, allowed)):
        raise PsddError("One pass answers a question that only gives values, such as Wet or Wet & ~Rain.")

    def of_leaf(leaf: Leaf) -> float:
        return sum(leaf.chances[value] for value in allowed[leaf.variable])

    terms, listed = [element.value(of_leaf) for element in elements], [values[int(at)] for at in fits]
    text = (
        f"One pass gives Pr({notation.text(event)}) = {_sum_text(terms)}. "
        f"Adding up the worlds gives {_sum_text(listed)}. {_verdict(sum(terms), sum(listed))}"
    )
    badges = _badges(elements, of_leaf, sum(terms))
    return Frame(text, badges=badges, focus=["root", *(f"world{at}" for at in fits)], name="sum")


def _likeliest_frame(elements: Sequence[Element], values: Sequence[float]) -> Frame:
    def of_leaf(leaf: Leaf) -> float:
        return max(leaf.chances)

    winner, best = max(elements, key=lambda element: element.value(of_leaf)), int(np.argmax(values))
    found, figure = max(_WORLDS, key=winner.value_in), winner.value(of_leaf)
    text = (
        f"Taking the largest element, one pass finds {world_text(VARIABLES, found, ' ∧ ')} "
        f"with {_figure(figure)}. "
        f"The list gives {world_text(VARIABLES, _WORLDS[best], ' ∧ ')} "
        f"with {_figure(values[best])}. "
        f"{_verdict(figure, values[best])}"
    )
    focus = [f"e{elements.index(winner)}", f"world{best}"]
    return Frame(text, badges=_badges(elements, of_leaf, figure), focus=focus, name="likeliest")


def _badges(elements: Sequence[Element], of_leaf: Callable[[Leaf], float], root: float) -> Mapping[str, str]:
    badges = {"root": _figure(root)}
    for number, element in enumerate(elements):
        product = " × ".join(map(_figure, [element.weight, *map(of_leaf, element.leaves)]))
        badges[f"e{number}"] = f"{product} = {_figure(element.value(of_leaf))}"
    return badges


def _verdict(by_pass: float, by_listing: float) -> str:
    return "✓ They agree." if isclose(by_pass, by_listing, abs_tol=1e-9) else "✗ The pass is wrong."


def _sum_text(terms: Sequence[float]) -> str:
    total = _figure(sum(terms))
    return f"{' + '.join(map(_figure, terms))} = {total}" if len(terms) > 1 else total


def _figure(value: float) -> str:
    return f"{round(value, 3):g}"


def _drawing(elements: Sequence[Element]) -> str:
    graph = digraph(ordering="out", nodesep="0.9", ranksep="0.4", pad="0.3")
    graph.node("root", "", id="root", shape="circle")
    for number, element in enumerate(elements):
        cells = [
            cell(" × ".join(leaf.text for leaf in leaves), bgcolor=colour, width="40")
            for leaves, colour in ((element.prime, PRIME), (element.sub, SUB))
        ]
        name = f"e{number}"
        graph.node(name, table(cells), id=name, shape="plain", **{"class": "beneath"})
        graph.edge(
            "root", f"{name}:n", label(f"  {element.weight}"), arrowhead="none", **{"class": "weighted"}
        )
    return svg(graph)
