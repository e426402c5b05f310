"""The tree of primes of one partition, and what each step changes in it."""

from collections.abc import Sequence
from functools import partial

from psdd_core.drawing.chances import formula_chances
from psdd_core.drawing.formulas import told_apart, wrap
from psdd_core.drawing.labels import LONGEST_FORMULA, SHORT_FORMULA
from psdd_core.drawing.layout import BoxContent
from psdd_core.drawing.prime_tree import TreeNode, prime_tree_svg
from psdd_core.logic.bdd.bdds import FALSE
from psdd_core.logic.names import counted
from psdd_core.sampling import steps
from psdd_core.sampling.steps import Branch, SamplerStep
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.walkthrough import Card, Frame, Mark, Table, View

_FEW_STEPS = 20
"""A tree with more steps draws a dropped element as a bare ⊥."""
_MOST_NODES = 200
_LINE_LENGTH, _NAMES_LISTED = 34, 2
_DESCRIBED_ELEMENTS = 12
LEGEND = "Each path is a prime. A dotted variable is skipped, and a pale element is dropped or compressed."


class PrimeTree:
    """The drawing of one partition's tree, and a frame for each step. Every id starts with `key`.

    At most _MOST_NODES nodes are drawn. A step on a later branch highlights its nearest drawn ancestor.
    """

    def __init__(self, window: Window, number: int, made: Sequence[SamplerStep]) -> None:
        assert isinstance(made[0], steps.Ordered)
        self.key, self.window, self.names, self.first = f"t{number}", window, window.names, made[0]
        self.number, self._vnode = number, window.run.circuit.vnode[window.drawn.source[number]]
        self._draws_dropped = len(made) <= _FEW_STEPS and not window.large
        self.root = TreeNode(f"{self.key}_0", "test", "φ" if number == window.circuit.root else "")
        self.links: dict[str, list[str]] = {}
        """For each test, the vtree's leaves that it tests."""
        self.details: dict[str, Card] = {}
        self.tags: set[str] = set()
        """The ids of the tags, each of which shows only while its branch is unfinished."""
        self._count = 1
        self._tips = {"": self.root}
        """For each branch's name, the last node that is drawn on its path."""
        self._elements: dict[TreeNode, Branch] = {}
        self._compressed: dict[str, TreeNode] = {}
        self.changes = [self._change(step) for step in made]
        """For each step, a frame without its sentence."""

    def view(self, formula: str | None) -> View:
        """`formula` names the formula in the title."""
        left, right = self.window.run.vtree.children[self._vnode]
        if column := self.window.drawn.chained_column(self.number):
            for _ in column.variables[1:]:
                right = self.window.run.vtree.children[right][1]
        primes = self._contents([branch.prime for branch in self._elements.values()], left)
        subs = self._contents([branch.sub for branch in self._elements.values()], right)
        for node, *sides in zip(self._elements, primes, subs, strict=True):
            node.sides = sides
        title = f"Tree of primes for {formula}" if formula else "Tree of primes"
        drawing = prime_tree_svg(self.root, list(self._compressed.values()))
        return View(title, drawing, LEGEND, tall=True, description=self._description())

    def tips(self, branches: Sequence[Branch]) -> list[str]:
        """The ids of the nodes at which these branches end."""
        return list(dict.fromkeys(self._tips[branch.name].id for branch in branches))

    def element_ids(self, element: Branch) -> list[str]:
        """The ids of an element of the finished partition, and of those that were compressed into it."""
        if joined := self._compressed.get(element.name):
            return [node.id for node in (joined, *joined.joins)]
        return self.tips([element])

    def _description(self) -> str:
        say, elements = self.names.formula, list(self._elements.values())[:_DESCRIBED_ELEMENTS]
        listed = "; ".join(f"prime {say(prime)} with sub {say(sub)}" for _, prime, sub in elements)
        tested = self.names.variables(self.first.ordering, self.first.columns)
        return f"A tree that branches on {tested}. When it is finished, its paths end in: {listed}."

    def _contents(self, formulas: Sequence[int], vnode: int) -> list[BoxContent]:
        """What the boxes of these primes, or subs, show: an example's pictures if the formulas are long."""
        window, live = self.window, [f for f in dict.fromkeys(formulas) if f != FALSE]
        written = told_apart([self.names.expr(f) for f in live], LONGEST_FORMULA)
        contents: Sequence[BoxContent] = [wrap(each, _LINE_LENGTH) for each in written]
        long = any(len(each) > SHORT_FORMULA for each in written) or self.names.nicknames.keys() & live
        if window.picture.artist and (window.large or long) and not self.first.columns.keys() & {vnode}:
            scope = window.run.vtree.scope(vnode)
            found = [chances for f in live if (chances := formula_chances(window.run.bdds, f, scope))]
            if len(found) == len(live):
                contents = window.picture.small(found)
        by_formula = dict(zip(live, contents, strict=True))
        return [by_formula.get(f, "⊥") for f in formulas]

    def _change(self, step: SamplerStep) -> Frame:
        columns = self.first.columns
        if isinstance(step, steps.Expanded):
            self.names.remember_substitution(step)
        match step:
            case steps.Ordered(root=root):
                shown = [self.root.id, self._tag(self.root, [root], 0)]
                return Frame("", show=shown, focus=shown)
            case steps.ExpandedColumn(branch, x, results) | steps.Tossed(branch, x, results) if (
                x in columns and results[1:]
            ):
                return self._grow(branch, results, [self.names.literal(y, True) for y in columns[x]], [x])
            case steps.Expanded(branch, x, high, low) | steps.Tossed(branch, x, (high, low)):
                return self._grow(branch, [high, low], [self._test(x, True), self._test(x, False)], [x])
            case steps.Tossed(branch, x, results):
                return self._grow(branch, results, [self.names.variable(x, columns)], [x])
            case steps.Forgot(branch, xs, result):
                skipped = ", ".join(self.names.variable(x, columns) for x in xs[:_NAMES_LISTED])
                if len(xs) > _NAMES_LISTED:
                    skipped = counted(len(xs), "variable")
                return self._grow(branch, [result], [skipped], xs)
            case steps.Cut(branch, _, results):
                return self._grow(branch, results, [], ())
            case steps.Dropped(branch):
                tip = self._tips[branch.name]
                return Frame("", marks={} if tip.kind == "test" else {tip.id: "faded"}, focus=[tip.id])
            case steps.Compressed():
                return self._compress(step)
            case _:
                return Frame("")

    def _test(self, x: int, value: bool) -> str:
        """A path that tests a column's binary variables one after another names the column only once."""
        formula, ordering, test = self.window.run.formula, self.first.ordering, self.names.literal(x, value)
        if at := ordering.index(x):
            pair = {formula.variables[y] for y in ordering[at - 1 : at + 1]}
            for column in formula.columns:
                if pair <= set(column.variables):
                    return test.removeprefix(f"{column.name} ")
        return test

    def _grow(
        self, branch: Branch, results: Sequence[Branch], tests: Sequence[str], xs: Sequence[int]
    ) -> Frame:
        """Give each result a node for its test, and then a tag or its element. A cut has no tests."""
        above, leaves, new = self._tips[branch.name], self._vtree_leaves(xs), list[str]()
        self._tips |= {result.name: above for result in results}
        if self._count >= _MOST_NODES:
            return Frame("", focus=[above.id, *leaves])
        if not tests and len(results) == 1:
            new.append(self._finish(above, results[0]))
        elif not tests:
            note = self._add(above, TreeNode(self._new_id(), "note", counted(len(results), "element")))
            self._tips |= {result.name: note for result in results}
            new.append(note.id)
        for at, (result, test) in enumerate(zip(results, tests, strict=False)):
            tip = self._add(above, TreeNode(self._new_id(), "test" if results[1:] else "skipped", test))
            self._tips[result.name], self.links[tip.id] = tip, leaves
            unfinished = len(result.name) < len(self.first.ordering)
            new += tip.id, self._tag(tip, results, at) if unfinished else self._finish(tip, result)
        return Frame("", show=new, hide=[f"{above.id}t"], focus=[*new, *leaves])

    def _compress(self, step: steps.Compressed) -> Frame:
        chosen = [step.group[at] for at in step.chosen]
        if len(chosen) == 1:
            return Frame("", focus=self.tips(step.group))
        boxes = [tip for branch in chosen if (tip := self._tips[branch.name]) in self._elements]
        if not boxes:
            return Frame("", focus=self.tips(chosen))
        joined = self._compressed[step.result.name] = self._element(step.result)
        joined.joins = boxes
        marks: dict[str, Mark] = {joined.id: "chosen", **{box.id: "faded" for box in boxes}}
        return Frame("", show=[joined.id], marks=marks, focus=[joined.id, *self.tips(chosen)])

    def _tag(self, node: TreeNode, siblings: Sequence[Branch], at: int) -> str:
        """Give the node of the branch `siblings[at]` a tag, and return the tag's id."""
        node.tag = partial(self._tag_text, siblings, at)
        self.tags.add(f"{node.id}t")
        return f"{node.id}t"

    def _tag_text(self, siblings: Sequence[Branch], at: int, length: int) -> str:
        # Its neighbour is enough to tell what is particular to a branch, even among a column's many values.
        return self.names.remainders([siblings[at], siblings[at - 1]], self.first, length)[0]

    def _finish(self, above: TreeNode, branch: Branch) -> str:
        """End a path in its element, and return the element's id."""
        bare = branch.sub == FALSE and not self._draws_dropped
        node = TreeNode(self._new_id(), "note", "⊥") if bare else self._element(branch)
        self._tips[branch.name] = self._add(above, node)
        return node.id

    def _element(self, branch: Branch) -> TreeNode:
        node = TreeNode(self._new_id(), "element")
        self._elements[node] = branch
        prime, sub = (
            self.names.prime(branch.prime, self.first.ordering, 400),
            self.names.formula(branch.sub, 400),
        )
        self.details[node.id] = Card("Element", [Table((), [("Prime", prime), ("Sub", sub)])])
        return node

    def _vtree_leaves(self, xs: Sequence[int]) -> list[str]:
        return [f"v{leaf}" for leaf in dict.fromkeys(self.window.drawn.variable_leaves[x] for x in xs)]

    def _add(self, above: TreeNode, node: TreeNode) -> TreeNode:
        above.children.append(node)
        return node

    def _new_id(self) -> str:
        self._count += 1
        return f"{self.key}_{self._count - 1}"
