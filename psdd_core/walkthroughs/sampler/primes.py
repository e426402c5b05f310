"""The tree of primes of one partition, and what each step changes in it."""

from collections.abc import Sequence
from dataclasses import replace

from psdd_core.drawing.faces import faces
from psdd_core.drawing.layout import MUTED, NEUTRAL, PRIME, SUB, Face, digraph, label, svg, table
from psdd_core.drawing.listing import Chances
from psdd_core.drawing.meaning import formula_chances
from psdd_core.drawing.shapes import Figure, text_width
from psdd_core.logic.bdd.bdds import FALSE
from psdd_core.logic.names import counted
from psdd_core.sampling import steps
from psdd_core.sampling.steps import Branch, SamplerStep
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.walkthrough import Card, Frame, Mark, View

FEW_STEPS = 16
"""A tree with more is drawn tighter, and its dropped elements as a bare ⊥."""
MOST_NODES = 200
_LINES = 3
"""Of a picture that lists variables."""
LEGEND = "Paths spell primes. Dotted: not tested. Pale: dropped. Bold: compressed."


class PrimeTree:
    """Every id starts with `key`. Branches past the limit are not drawn; their nearest ancestor stands in."""

    def __init__(self, window: Window, number: int, made: Sequence[SamplerStep]) -> None:
        assert isinstance(made[0], steps.Ordered)
        self.key, self.window, self.words, self.ordering = (
            f"t{number}",
            window,
            window.words,
            made[0].ordering,
        )
        self.columns = made[0].columns
        self.vnode = window.nodes[number][1].vnode
        self.roomy = len(made) <= FEW_STEPS
        self.graph = digraph(
            rankdir="LR", ordering="out", nodesep="0.22" if self.roomy else "0.1", ranksep="0.17"
        )
        self.graph.edge_attr.update(arrowhead="none")
        self.ids: dict[str, str] = {}
        """For each branch's name, the last thing drawn on its path."""
        self.parts: list[str] = []
        self.links: dict[str, list[str]] = {}
        self.details: dict[str, Card] = {}
        self._boxes: dict[str, Branch] = {}
        self._figures: dict[str, Figure] = {}
        self._too_hard = False
        self.changes = [self._change(step) for step in made]
        """A frame without words for each step."""

    def view(self, formula: str | None) -> View:
        # Boxes of one width, in one column, read as a table of primes and subs.
        boxes, (left, right) = list(self._boxes.values()), self.window.run.vtree.children[self.vnode]
        primes = self._faces([box.prime for box in boxes], left, 60 if self.roomy else 44)
        subs = self._faces([box.sub for box in boxes], right, 40)
        widths = [str(round(12 + max(map(_width, column), default=0))) for column in (primes, subs)]
        with self.graph.subgraph(graph_attr={"rank": "sink"}) as column:
            for name, prime, sub in zip(self._boxes, primes, subs, strict=True):
                looks = zip("ps", (prime, sub), (PRIME, "white" if sub == "⊥" else SUB), widths, strict=True)
                cells = [
                    self.graph.face_cell(face, name + side, bgcolor=fill, width=wide)
                    for side, face, fill, wide in looks
                ]
                column.node(name, table(cells))
        figures = {name: figure._replace(body=figure.placed(0, 0)) for name, figure in self._figures.items()}
        title = f"Tree of primes for {formula}" if formula else "Tree of primes"
        return View(title, svg(self.graph), LEGEND, figures=figures)

    def _faces(self, formulas: Sequence[int], vnode: int, length: int) -> list[Face]:
        window, live = self.window, [f for f in dict.fromkeys(formulas) if f != FALSE]
        said = [None if window.picture.artist and window.large else window.short(f, length) for f in live]
        chances = [] if all(said) else self._chances(live, window.run.vtree.scope(vnode))
        if chances is None:
            said = [self.words.formula(f, length) for f in live]
        found = dict(zip(live, faces(window.picture, said, lambda: chances or [], 22, _LINES), strict=True))
        return [found.get(f, "⊥") for f in formulas]

    def _rest(self, branch: Branch) -> str:
        """The badge for what remains of the formula on an unfinished branch."""
        said = self.words.rest(branch, 34)
        if not said.endswith("…") and said != self.words.nicknames.get(branch.sub):
            return said
        decided = {y for x in self.ordering[: len(branch.name)] for y in self.columns.get(x, [x])}
        name = f"\0{branch.sub} {len(decided)}"
        if name not in self._figures:
            scope = [x for x in self.window.run.vtree.scope(self.vnode) if x not in decided]
            if (chances := self._chances([branch.sub], scope)) is None:
                return said
            [self._figures[name]] = self.window.picture.small(chances, _LINES)
        return name

    def _chances(self, formulas: Sequence[int], scope: Sequence[int]) -> list[Chances] | None:
        """None from the first formula whose models are too hard to count, to the end of this tree."""
        found: list[Chances] = []
        for formula in formulas:
            chances = None if self._too_hard else formula_chances(self.window.run.bdds, formula, scope)
            if chances is None:
                self._too_hard = True
                return None
            found.append(chances)
        return found

    def tips(self, branches: Sequence[Branch]) -> list[str]:
        return list(dict.fromkeys(self.ids[branch.name] for branch in branches))

    def _change(self, step: SamplerStep) -> Frame:
        if isinstance(step, steps.Expanded):
            self.words.follow(step)
        match step:
            case steps.Ordered(root=root):
                return self._grow("", [root], ["φ"], ())
            case steps.ExpandedColumn(branch, x, results) | steps.Tossed(branch, x, results) if (
                x in self.columns and len(results) > 1
            ):
                tests = [self.words.literal(y, True) for y in self.columns[x]]
                return self._grow(self.ids[branch.name], results, tests, self.columns[x])
            case steps.Expanded(branch, x, high, low) | steps.Tossed(branch, x, (high, low)):
                tests = [self._test(x, value) for value in (True, False)]
                return self._grow(self.ids[branch.name], [high, low], tests, [x])
            case steps.Tossed(branch, x, results):
                return self._grow(
                    self.ids[branch.name], results, [self.words.names([x], columns=self.columns)], [x]
                )
            case steps.Forgot(branch, xs, result):
                name = self.words.names(xs[:1], columns=self.columns) + (f" +{len(xs) - 1}" if xs[1:] else "")
                return self._grow(self.ids[branch.name], [result], [name], xs)
            case steps.Cut(branch, _, results):
                return self._grow(self.ids[branch.name], results, [], ())
            case steps.Dropped(branch):
                tip = self.ids[branch.name]
                marks: dict[str, Mark] = {tip: "faded"} if tip not in self.links else {}
                return Frame("", marks=marks, focus=[tip])
            case steps.Compressed(group, chosen):
                joined = self.tips([group[at] for at in chosen] if chosen[1:] else [])
                marks = {tip: "chosen" for tip in joined if tip in self._boxes}
                badges = dict.fromkeys(marks if self.roomy else (), "compressed")
                return Frame("", marks=marks, badges=badges, focus=self.tips(group))
            case _:
                return Frame("")

    def _test(self, x: int, value: bool) -> str:
        """A path that goes on through one column's values names the column once."""
        formula, at, said = self.window.run.formula, self.ordering.index(x), self.words.literal(x, value)
        pair = {formula.variables[y] for y in self.ordering[at - 1 : at + 1]} if at else set()
        same = (column.name for column in formula.columns if pair and pair <= set(column.variables))
        return next((said.removeprefix(f"{name} ") for name in same), said)

    def _grow(self, above: str, results: Sequence[Branch], tests: Sequence[str], xs: Sequence[int]) -> Frame:
        """Each result gets a node for its test and, once finished, a box. A cut has no tests."""
        leaves, badges, start = [f"v{x}" for x in xs], {above: ""} if above else {}, len(self.parts)
        frame = Frame("", badges=badges, focus=[above, *leaves])
        self.ids |= {result.name: above for result in results}
        if start >= MOST_NODES:
            return frame
        if not tests and len(results) == 1:
            self._box(above, results[0])
        elif not tests:
            stack = self._add(above, counted(len(results), "element"), shape="box3d", fillcolor=PRIME)
            self.ids |= {result.name: stack for result in results}
        for result, test in zip(results, tests, strict=False):
            skipped = {"style": "filled,rounded,dotted", "fontcolor": MUTED} if xs and not results[1:] else {}
            look = {"class": "aside", "style": "filled,rounded", "fillcolor": NEUTRAL} | skipped
            self.ids[result.name] = tip = self._add(above, test, shape="box", height="0.36", **look)
            self.links[tip] = leaves
            if len(result.name) < len(self.ordering):
                badges[tip] = self._rest(result)
            else:
                self._box(tip, result)
        new = self.parts[start:]
        return replace(frame, show=new, focus=[*new, *leaves])

    def _box(self, above: str, branch: Branch) -> None:
        if branch.sub == FALSE and (not self.roomy or self.window.large):
            self.ids[branch.name] = self._add(above, "⊥", shape="box", height="0.36")
        else:
            self.ids[branch.name] = name = self._add(above, "", shape="plain")
            self.words.prime(branch.prime, self.ordering)  # from here on it reads like its path
            self._boxes[name] = branch
            self.details[name] = self.words.element(branch.prime, branch.sub)

    def _add(self, above: str, text: str, **look: str) -> str:
        name = f"{self.key}_{len(self.parts)}"
        self.graph.node(name, label(text), id=name, **look)
        if above:
            # The edge shares the node's id, and so comes and goes with it.
            self.graph.edge(above, name if text else f"{name}:w", id=name)
        self.parts.append(name)
        return name


def _width(face: Face) -> float:
    return (
        face.width
        if isinstance(face, Figure)
        else 0.9 * max(text_width(line, 16) for line in face.split("\n"))
    )
