"""The tree of primes of one partition, and what each step changes in it."""

from collections.abc import Sequence
from dataclasses import replace

from psdd_core.drawing.layout import MUTED, NEUTRAL, PRIME, SUB, cell, digraph, label, svg, table, wrap
from psdd_core.drawing.walkthrough import Frame, Mark, View
from psdd_core.drawing.wording import Words
from psdd_core.logic.bdd import FALSE
from psdd_core.sampling import steps
from psdd_core.sampling.steps import Branch, Step

MOST_BRANCHES = 160
LEGEND = "Each path spells a prime, and its sub is what remains of φ. Dotted: forgotten or skipped."


class PrimeTree:
    """Every id starts with `key`. Branches past the limit are not drawn; their nearest ancestor stands in."""

    def __init__(self, key: str, words: Words, made: Sequence[Step]) -> None:
        assert isinstance(made[0], steps.Ordered)
        self.key, self.words, self.ordering = key, words, made[0].ordering
        self.graph = digraph(rankdir="LR", ordering="out", nodesep="0.13", ranksep="0.17")
        self.graph.edge_attr.update(arrowhead="none")
        self.ids: dict[str, str] = {}
        """For each branch's name, its element if it is finished, else its node."""
        self.parts: list[str] = []
        self.links: dict[str, list[str]] = {}
        self.changes = [self._change(step) for step in made]
        """A frame without words for each step."""

    def view(self, title: str) -> View:
        return View(title, svg(self.graph), LEGEND, width=0.72)

    def _change(self, step: Step) -> Frame:
        match step:
            case steps.Ordered(root=root):
                return self._grow(None, [root], ["φ"], ())
            case steps.Expanded(branch, x, high, low) | steps.Tossed(branch, x, (high, low)):
                name = self.words.names([x])
                return self._grow(branch, [high, low], [name, f"¬{name}"], [x])
            case steps.Tossed(branch, x, results):
                return self._grow(branch, results, [self.words.names([x])], [x], skipped=True)
            case steps.Forgot(branch, xs, result):
                name = self.words.names(xs[:1]) + (f" +{len(xs) - 1}" if xs[1:] else "")
                return self._grow(branch, [result], [name], xs, skipped=True)
            case steps.Cut(branch, _, results):
                return self._grow(branch, results, [""] * len(results), ())
            case steps.Dropped(branch):
                marks: dict[str, Mark] = dict.fromkeys(self.elements([branch]), "faded")
                return Frame("", marks=marks, focus=[self.ids[branch.name]])
            case steps.Compressed(group, chosen):
                joined = self.elements([group[at] for at in chosen] if chosen[1:] else [])
                focus = [self.ids[branch.name] for branch in group]
                return Frame("", badges=dict.fromkeys(joined, "compressed"), focus=focus)
            case _:
                return Frame("")

    def elements(self, branches: Sequence[Branch]) -> list[str]:
        """The ids of those of these finished branches that are drawn."""
        return [self.ids[branch.name] for branch in branches if self.ids[branch.name].endswith("e")]

    def _grow(
        self,
        parent: Branch | None,
        results: Sequence[Branch],
        texts: Sequence[str],
        variables: Sequence[int],
        skipped: bool = False,
    ) -> Frame:
        above = self.ids[parent.name] if parent else ""
        leaves = [f"v{x}" for x in variables]
        frame = Frame("", badges={above: ""} if above else {}, focus=[above, *leaves])
        if len(self.ids) + len(results) > MOST_BRANCHES:
            self.ids |= {result.name: above for result in results}
            return frame
        start, badges = len(self.parts), dict(frame.badges)
        for result, text in zip(results, texts, strict=True):
            tip = above
            if text:
                look = {"style": "filled,rounded,dotted", "fontcolor": MUTED} if skipped else {}
                look = {"style": "filled,rounded", "fillcolor": NEUTRAL if parent else "white"} | look
                tip = self._add(
                    tip, "", label(text), shape="box", height="0.36", **look, **{"class": "aside"}
                )
                self.links[tip] = leaves
            if text and len(result.name) < len(self.ordering):
                badges[tip] = self.words.formula(result.sub, 30)
            else:
                prime = wrap(self.words.prime(result.prime, self.ordering, 44), 22)
                sub = wrap(self.words.formula(result.sub, 44), 22)
                colour = "white" if result.sub == FALSE else SUB
                boxes = [cell(prime, bgcolor=PRIME), cell(sub, bgcolor=colour, width="26")]
                tip = self._add(tip, "e", table(boxes), shape="plain")
            self.ids[result.name] = tip
        new = self.parts[start:]
        return replace(frame, show=new, badges=badges, focus=[*new, *leaves])

    def _add(self, parent: str, suffix: str, text: str, **look: str) -> str:
        name = f"{self.key}-{len(self.parts)}{suffix}"
        self.graph.node(name, text, id=name, **look)
        if parent:
            # The edge shares the node's id, and so comes and goes with it.
            self.graph.edge(parent, f"{name}:w" if suffix else name, id=name)
        self.parts.append(name)
        return name
