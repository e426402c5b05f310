"""The tree of primes of one partition, and what each step changes in it."""

from collections.abc import Sequence
from dataclasses import replace

from psdd_core.drawing.layout import MUTED, NEUTRAL, PRIME, SUB, cell, digraph, label, svg, table, wrap
from psdd_core.logic.bdd import FALSE
from psdd_core.logic.names import counted
from psdd_core.sampling import steps
from psdd_core.sampling.steps import Branch, SamplerStep
from psdd_core.walkthroughs.sampler.wording import Words
from psdd_core.walkthroughs.walkthrough import Card, Frame, Mark, View

FEW_STEPS = 16
"""A tree with more is drawn tighter, and its dropped elements as a bare ⊥."""
MOST_NODES = 200
LEGEND = "Paths spell primes. Dotted: not tested. Pale: dropped. Bold: compressed."


class PrimeTree:
    """Every id starts with `key`. Branches past the limit are not drawn; their nearest ancestor stands in."""

    def __init__(self, key: str, words: Words, made: Sequence[SamplerStep]) -> None:
        assert isinstance(made[0], steps.Ordered)
        self.key, self.words, self.ordering = key, words, made[0].ordering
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
        self._boxes: dict[str, tuple[str, str]] = {}
        self.changes = [self._change(step) for step in made]
        """A frame without words for each step."""

    def view(self, title: str, width: float) -> View:
        # Boxes of one width, in one column, read as a table of primes and subs.
        columns = ("\n".join(column).splitlines() for column in zip(*self._boxes.values(), strict=True))
        widths = [str(18 + 8 * max(map(len, lines))) for lines in columns]
        with self.graph.subgraph(graph_attr={"rank": "sink"}) as column:
            for name, texts in self._boxes.items():
                looks = zip(texts, (PRIME, "white" if texts[1] == "⊥" else SUB), widths, strict=True)
                column.node(name, table([cell(text, bgcolor=fill, width=wide) for text, fill, wide in looks]))
        return View(title, svg(self.graph), LEGEND, width)

    def tips(self, branches: Sequence[Branch]) -> list[str]:
        return list(dict.fromkeys(self.ids[branch.name] for branch in branches))

    def _change(self, step: SamplerStep) -> Frame:
        if isinstance(step, steps.Expanded):
            self.words.follow(step)
        match step:
            case steps.Ordered(root=root):
                return self._grow("", [root], ["φ"], ())
            case steps.Expanded(branch, x, high, low) | steps.Tossed(branch, x, (high, low)):
                name = self.words.names([x])
                return self._grow(self.ids[branch.name], [high, low], [name, f"¬{name}"], [x])
            case steps.Tossed(branch, x, results):
                return self._grow(self.ids[branch.name], results, [self.words.names([x])], [x])
            case steps.Forgot(branch, xs, result):
                name = self.words.names(xs[:1]) + (f" +{len(xs) - 1}" if xs[1:] else "")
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
                badges[tip] = self.words.formula(result.sub, 34)
            else:
                self._box(tip, result)
        new = self.parts[start:]
        return replace(frame, show=new, focus=[*new, *leaves])

    def _box(self, above: str, branch: Branch) -> None:
        if branch.sub == FALSE and not self.roomy:
            self.ids[branch.name] = self._add(above, "⊥", shape="box", height="0.36")
        else:
            self.ids[branch.name] = name = self._add(above, "", shape="plain")
            # The path already spells a long prime, and a click gives both formulas in full.
            prime = self.words.prime(branch.prime, self.ordering, 60 if self.roomy else 22)
            self._boxes[name] = wrap(prime, 22), wrap(self.words.formula(branch.sub, 40), 22)
            self.details[name] = self.words.element(branch.prime, branch.sub)

    def _add(self, above: str, text: str, **look: str) -> str:
        name = f"{self.key}_{len(self.parts)}"
        self.graph.node(name, label(text), id=name, **look)
        if above:
            # The edge shares the node's id, and so comes and goes with it.
            self.graph.edge(above, name if text else f"{name}:w", id=name)
        self.parts.append(name)
        return name
