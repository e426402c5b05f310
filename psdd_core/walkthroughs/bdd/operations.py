"""The textbook's BDD operations (Bryant 1986), one step at a time.

They exist for the BDDs page to animate, so they record every step, and use none of a real library's tricks.
All other code uses `Bdds`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import and_, eq, le, ne, or_
from typing import Literal, NamedTuple

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.logic.bdd.bdds import FALSE, TRUE, Bdds
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import natural_order, nearest, parse_names
from psdd_core.logic.syntax.parser import parse

MAX_TREE_VARIABLES = 6
MAX_NODES = 150
MAX_STEPS = 1_500

OPERATORS: dict[str, Callable[[int, int], int]] = {"∧": and_, "∨": or_, "⊕": ne, "→": le, "↔": eq}

Rule = Literal["constant", "remembered", "descend", "bypass", "redundant", "shared", "new"]
"""What happens in a step.

    constant    the answer is ⊥ or ⊤, with no need to look further
    remembered  this pair of nodes was solved before
    descend     both branches must be solved first
    bypass      RESTRICT skips a test of the fixed variable
    redundant   both branches gave the same node, so no test is needed
    shared      an equal node exists already
    new         a node is made
"""


class Node(NamedTuple):
    """A node that tests the variable at `level` of the order. A constant lies below every level."""

    level: int
    low: int
    high: int


@dataclass(eq=False)
class Diagram:
    """A BDD or a decision tree over `levels` variables. Nodes 0 and 1 are ⊥ and ⊤. Children come first."""

    levels: int
    nodes: list[Node] = field(init=False)
    root: int = FALSE

    def __post_init__(self) -> None:
        self.nodes = [Node(self.levels, FALSE, FALSE), Node(self.levels, TRUE, TRUE)]

    def add(self, test: Node) -> int:
        if len(self.nodes) >= MAX_NODES:
            raise TooLargeError(
                f"A diagram has more than {MAX_NODES} nodes, too many to step through. "
                "Try another variable order or a smaller formula."
            )
        self.nodes.append(test)
        return len(self.nodes) - 1

    def is_constant(self, node: int) -> bool:
        return self.nodes[node].level == self.levels

    def branches(self, node: int, level: int) -> tuple[int, int]:
        """The node's low and high child. If it tests no variable at `level`, both are the node itself."""
        test = self.nodes[node]
        return (test.low, test.high) if test.level == level else (node, node)

    def reachable(self) -> list[int]:
        found = {self.root}
        for node in reversed(range(len(self.nodes))):
            if node in found and not self.is_constant(node):
                found.update(self.nodes[node][1:])
        return sorted(found)


class Step(NamedTuple):
    rule: Rule
    at: tuple[int, ...]
    """The current node in each input."""
    level: int
    result: int | None = None
    """The output's node for those input nodes, once it is known."""


@dataclass
class Trace:
    """The record of one operation: its inputs, its output and its steps."""

    inputs: tuple[Diagram, ...]
    output: Diagram = field(init=False)
    steps: list[Step] = field(default_factory=list)
    answers: dict[tuple[int, ...], int] = field(default_factory=dict)
    """The output's node for each node, or pair of nodes, of the inputs that has been solved."""

    def __post_init__(self) -> None:
        self.output = Diagram(self.inputs[0].levels)

    def note(self, rule: Rule, at: tuple[int, ...], level: int, result: int | None = None) -> None:
        if len(self.steps) >= MAX_STEPS:
            raise TooLargeError(f"This takes more than {MAX_STEPS:,} steps. Try smaller formulas.")
        self.steps.append(Step(rule, at, level, result))

    def answer(self, rule: Rule, at: tuple[int, ...], level: int, result: int) -> int:
        self.note(rule, at, level, result)
        self.answers[at] = result
        return result

    def make(self, at: tuple[int, ...], test: Node) -> int:
        """Add a node to the output, unless both its branches agree or an equal node exists."""
        if test.low == test.high:
            return self.answer("redundant", at, test.level, test.low)
        if test in self.output.nodes:
            return self.answer("shared", at, test.level, self.output.nodes.index(test))
        return self.answer("new", at, test.level, self.output.add(test))


def in_order(texts: Sequence[str], order: str) -> list[Formula]:
    """Parse the formulas over one list of variables: first those in the typed `order`, then the rest.

    >>> [formula.variables for formula in in_order(["A & C", "B"], "C")]
    [('C', 'A', 'B'), ('C', 'A', 'B')]
    """
    names: tuple[str, ...] = ()
    for text in texts:
        names = parse(text, names).variables
    if not names:
        raise PsddError("The formula has no variables, so there is nothing to test. Try A & B.")
    listed = parse_names(order, names)
    if unknown := next((name for name in listed if name not in names), None):
        raise PsddError(
            f"The order names {unknown}, but no formula does. The nearest is {nearest(unknown, names)}."
        )
    return [parse(text, [*listed, *natural_order(set(names) - set(listed))]) for text in texts]


def diagram(bdds: Bdds, formula: int) -> Diagram:
    """Copy a BDD out of a `Bdds`."""
    copy = Diagram(len(bdds.variables))

    @cache
    def visit(node: int) -> int:
        if node in (FALSE, TRUE):
            return node
        variable, low, high = bdds.node(node)
        return copy.add(Node(bdds.levels[variable], visit(low), visit(high)))

    copy.root = visit(formula)
    return copy


def decision_tree(bdd: Diagram) -> Diagram:
    """Unfold a BDD into the tree that tests every variable on every path, with a leaf for each world."""
    if bdd.levels > MAX_TREE_VARIABLES:
        raise TooLargeError(
            f"The decision tree over {bdd.levels} variables is too wide to draw: REDUCE takes at most "
            f"{MAX_TREE_VARIABLES}. The other operations take more."
        )
    tree = Diagram(bdd.levels)

    def grow(node: int, level: int) -> int:
        if level == bdd.levels:
            return tree.add(bdd.nodes[node])
        return tree.add(Node(level, *(grow(child, level + 1) for child in bdd.branches(node, level))))

    tree.root = grow(bdd.root, 0)
    return tree


def reduce(tree: Diagram) -> Trace:
    """REDUCE: drop redundant tests and share equal nodes, level by level from the leaves up."""
    trace = Trace((tree,))
    for node in sorted(tree.reachable(), key=lambda node: -tree.nodes[node].level):
        level, low, high = tree.nodes[node]
        if tree.is_constant(node):
            trace.answer("constant", (node,), level, low)
        else:
            trace.make((node,), Node(level, trace.answers[low,], trace.answers[high,]))
    trace.output.root = trace.answers[tree.root,]
    return trace


def apply(operator: str, first: Diagram, second: Diagram) -> Trace:
    """APPLY: walk down both diagrams together, solving each pair of nodes at most once."""
    trace = Trace((first, second))

    def visit(u: int, v: int) -> int:
        level = min(first.nodes[u].level, second.nodes[v].level)
        cases = [(u,) if u <= TRUE else (FALSE, TRUE), (v,) if v <= TRUE else (FALSE, TRUE)]
        outcomes = {int(OPERATORS[operator](a, b)) for a in cases[0] for b in cases[1]}
        if len(outcomes) == 1:
            return trace.answer("constant", (u, v), level, outcomes.pop())
        if (u, v) in trace.answers:
            return trace.answer("remembered", (u, v), level, trace.answers[u, v])
        trace.note("descend", (u, v), level)
        low, high = map(visit, first.branches(u, level), second.branches(v, level))
        return trace.make((u, v), Node(level, low, high))

    trace.output.root = visit(first.root, second.root)
    return trace


def restrict(bdd: Diagram, level: int, value: bool) -> Trace:
    """RESTRICT: rebuild the BDD from the bottom up, skipping every test of the variable at `level`."""
    trace = Trace((bdd,), answers={(FALSE,): FALSE, (TRUE,): TRUE})
    needed = {bdd.root}
    for node in reversed(bdd.reachable()):
        test = bdd.nodes[node]
        if node in needed:
            needed.update([test.high if value else test.low] if test.level == level else test[1:])
    for node in sorted(needed - {FALSE, TRUE}, key=lambda node: -bdd.nodes[node].level):
        test = bdd.nodes[node]
        if test.level == level:
            trace.answer("bypass", (node,), level, trace.answers[test.high if value else test.low,])
        else:
            trace.make((node,), Node(test.level, trace.answers[test.low,], trace.answers[test.high,]))
    trace.output.root = trace.answers[bdd.root,]
    return trace


def forget(bdd: Diagram, level: int) -> tuple[Trace, Trace, Trace]:
    """FORGET: compute φ|x ∨ φ|¬x, as two RESTRICTs and an APPLY."""
    high, low = restrict(bdd, level, True), restrict(bdd, level, False)
    return high, low, apply("∨", high.output, low.output)
