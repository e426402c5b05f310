"""REDUCE, APPLY, RESTRICT and FORGET as walkthroughs. A formula's `variables` are the variable order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from psdd_core.drawing.layout import shorten, svg
from psdd_core.logic.bdd.bdds import Bdds
from psdd_core.logic.expression import Expr
from psdd_core.logic.formula import Formula
from psdd_core.logic.printing import notation
from psdd_core.logic.printing.describe import Describer
from psdd_core.walkthroughs.bdd import operations
from psdd_core.walkthroughs.bdd.drawing import LEGEND, bdd_graph, shrinking_graph, survivors
from psdd_core.walkthroughs.bdd.operations import Diagram, Rule, Step, Trace
from psdd_core.walkthroughs.walkthrough import Card, Frame, Table, View, Walkthrough

COSTS = {"REDUCE": "O(n log n)", "APPLY": "O(n₁ · n₂)", "RESTRICT": "O(n log n)", "FORGET": "O(n²)"}
MAX_DESCRIBED = 20
"""A node with more variables gets no formula, which would be slow to find and too long for a sentence."""

_MAKE: dict[Rule, str] = {
    "redundant": "  if both branches agree: skip the test",
    "shared": "  if such a node exists: share it",
    "new": "  else: make a new node",
}
_REDUCE: dict[Rule, str] = {
    "constant": "keep one ⊥ and one ⊤",
    "descend": "for each node, bottom up:",
    **_MAKE,
}
_RESTRICT: dict[Rule, str] = {
    "descend": "for each node, bottom up:",
    "bypass": "  if it tests x: take x's branch",
    **_MAKE,
}
_APPLY: dict[Rule, str] = {
    "constant": "if constants settle the pair: answer",
    "remembered": "if it was met before: reuse",
    "descend": "solve both branches of its top variable",
    **_MAKE,
}


def walk_reduce(formula: Formula) -> Walkthrough:
    stage = _BddViews(formula.variables, "REDUCE")
    tree = operations.decision_tree(stage.compile(formula.expr))
    trace = operations.reduce(tree)
    stage.add(tree, "Decision tree", svg(shrinking_graph(trace, stage.order, "a")), width=2)
    stage.add(trace.output, "Reduced BDD", grows=True)
    opening = (
        f"The decision tree tests every variable on every path, so it has a leaf for each of the "
        f"{2**tree.levels} worlds. Follow a path: its leaf is ⊤ if the formula is true there, and ⊥ if not."
    )
    frames = [Frame(opening, major=True), *_shrink(stage, trace)]
    moral = "However the formula is written, this order gives this same BDD: it is canonical."
    return stage.finish(frames, list(_REDUCE.values()), moral, coarse="variable")


def walk_apply(first: Formula, operator: str, second: Formula) -> Walkthrough:
    stage = _BddViews(first.variables, "APPLY")
    trace = operations.apply(operator, stage.compile(first.expr), stage.compile(second.expr))
    for bdd, title in zip(trace.inputs, ("φ", "ψ"), strict=True):
        stage.add(bdd, title)
    stage.add(trace.output, f"φ {operator} ψ", grows=True)
    opening = f"APPLY builds φ {operator} ψ by walking down both BDDs together, one pair of nodes at a time."
    frames = [Frame(opening, major=True), *stage.frames(trace, _APPLY, operator)]
    sizes = [len(bdd.reachable()) for bdd in trace.inputs]
    moral = (
        f"APPLY solved {len(trace.answers)} of the {sizes[0]} × {sizes[1]} pairs of nodes, each only once."
    )
    return stage.finish(frames, list(_APPLY.values()), moral)


def walk_restrict(formula: Formula, name: str, value: bool) -> Walkthrough:
    stage, literal = _BddViews(formula.variables, "RESTRICT"), name if value else f"¬{name}"
    trace = operations.restrict(stage.compile(formula.expr), stage.order.index(name), value)
    stage.add(trace.inputs[0], "φ")
    stage.add(trace.output, f"φ|{literal}", grows=True)
    opening = (
        f"RESTRICT finds φ|{literal}: what is left of φ once {name} is {str(value).lower()}. It copies "
        f"the BDD from the bottom up, leaving out every test of {name}."
    )
    frames = [Frame(opening, major=True), *stage.frames(trace, _RESTRICT, literal)]
    return stage.finish(frames, list(_RESTRICT.values()), "The sampler finds each sub in this way.")


def walk_forget(formula: Formula, name: str) -> Walkthrough:
    stage = _BddViews(formula.variables, "FORGET")
    high, low, either = operations.forget(stage.compile(formula.expr), stage.order.index(name))
    stage.add(high.inputs[0], "φ")
    titles = (f"φ|{name}", f"φ|¬{name}", f"φ|{name} ∨ φ|¬{name}")
    for trace, title in zip((high, low, either), titles, strict=True):
        stage.add(trace.output, title, grows=True)
    frames = [Frame(f"FORGET keeps what φ says about the other variables, whatever {name} is.", major=True)]
    parts = (
        (high, _RESTRICT, name, f"First RESTRICT: what is left of φ when {name} is true?"),
        (low, _RESTRICT, f"¬{name}", f"RESTRICT again: what is left when {name} is false?"),
        (either, _APPLY, "∨", "Either case will do, so APPLY joins the two with ∨."),
    )
    for line, (trace, rules, symbol, opening) in enumerate(parts):
        frames.append(Frame(opening, line=line, major=True))
        frames += [replace(frame, line=line) for frame in stage.frames(trace, rules, symbol)]
    pseudocode = ["RESTRICT φ to x", "RESTRICT φ to ¬x", "APPLY ∨ to the two"]
    moral = f"It holds where some value of {name} makes φ true. The sampler forgets only if nothing is lost."
    return stage.finish(frames, pseudocode, moral)


class _BddViews:
    """The diagrams of one operation, in order: inputs first, the result last."""

    def __init__(self, order: tuple[str, ...], operation: str) -> None:
        self.order, self.operation, self.bdds = order, operation, Bdds(order)
        self.describer = Describer(self.bdds)
        self.views: dict[str, View] = {}
        self.prefixes: dict[Diagram, str] = {}
        self.formulas: dict[str, str] = {}
        self.unbuilt: set[str] = set()

    def compile(self, expr: Expr) -> Diagram:
        return operations.diagram(self.bdds, self.bdds.compile(expr))

    def add(self, bdd: Diagram, title: str, picture: str = "", width: float = 1, grows: bool = False) -> None:
        prefix = self.prefixes[bdd] = "abcd"[len(self.views)]
        picture = picture or svg(bdd_graph(bdd, self.order, prefix))
        self.views[prefix] = View(title, picture, "" if self.views else LEGEND, width)
        meanings: list[int] = []
        for node, (level, low, high) in enumerate(bdd.nodes):
            meanings.append(
                low if bdd.is_constant(node) else self.bdds.decision(level, meanings[low], meanings[high])
            )
        for node in bdd.reachable():
            short = self.bdds.supports[meanings[node]].bit_count() <= MAX_DESCRIBED
            expr = self.describer.describe(meanings[node]) if short else None
            self.formulas[self.id(bdd, node)] = notation.text(expr) if expr else "a long formula"
        if grows:
            self.unbuilt |= {self.id(bdd, node) for node in bdd.reachable()}

    def id(self, bdd: Diagram, node: int) -> str:
        return f"{self.prefixes[bdd]}{node}"

    def say(self, bdd: Diagram, node: int) -> str:
        return shorten(self.formulas[self.id(bdd, node)], 48)

    def build(self, bdd: Diagram, node: int) -> list[str]:
        """Return the ids to reveal now that `node` is built. A constant appears with its first parent."""
        ids = [id for part in (node, *bdd.nodes[node][1:]) if (id := self.id(bdd, part)) in self.unbuilt]
        self.unbuilt -= set(ids)
        return ids

    def frames(self, trace: Trace, rules: dict[Rule, str], symbol: str) -> Iterator[Frame]:
        if not trace.steps:
            text = "The formula is a constant, so it stays as it is."
            yield Frame(text, show=self.build(trace.output, trace.output.root))
        for step in trace.steps:
            yield self.frame(trace, step, rules, symbol)

    def frame(self, trace: Trace, step: Step, rules: dict[Rule, str], symbol: str) -> Frame:
        answers = [] if step.result is None else [step.result]
        return Frame(
            self._sentence(trace, step, symbol),
            show=[id for node in answers for id in self.build(trace.output, node)],
            focus=[*map(self.id, trace.inputs, step.at), *(self.id(trace.output, node) for node in answers)],
            line=list(rules).index(step.rule),
        )

    def finish(
        self, frames: list[Frame], pseudocode: Sequence[str], moral: str, coarse: str = "stage"
    ) -> Walkthrough:
        *_, result = self.prefixes
        counts = [(self.views[key].title, str(len(bdd.reachable()))) for bdd, key in self.prefixes.items()]
        note = "n is the number of nodes in the input, including ⊥ and ⊤."
        card = Card(
            f"{self.operation} costs {COSTS[self.operation]}", [Table(("Diagram", "Nodes"), counts), note]
        )
        last = Frame(
            f"The result is {self.formulas[self.id(result, result.root)]}. {moral}",
            focus=[self.id(result, result.root)],
            major=True,
        )
        frames = [replace(frame, card=card) for frame in (*frames, last)]
        details = {id: Card("This node stands for", [text]) for id, text in self.formulas.items()}
        return Walkthrough(self.operation, self.views, frames, pseudocode, details=details, coarse=coarse)

    def _sentence(self, trace: Trace, step: Step, symbol: str) -> str:
        parts = list(map(self.say, trace.inputs, step.at))
        if len(parts) == 2:
            parts = [f"({part})" if " " in part else part for part in parts]
        subject = f" {symbol} ".join(parts)
        x = self.order[step.level] if step.level < len(self.order) else ""
        if step.result is None:
            return f"To solve {subject}, split on {x}, its first variable: take {x} false, then {x} true."
        answer = self.say(trace.output, step.result)
        low, high = (self.say(trace.output, node) for node in trace.output.nodes[step.result][1:])
        return {
            "constant": f"{subject} is {answer}: there is no need to look further.",
            "remembered": f"{subject} was solved before. Its answer, {answer}, is reused.",
            "bypass": f"This test of {x} is left out: {symbol} is known, and that branch gives {answer}.",
            "redundant": f"Both values of {x} give {answer}, so this test of {x} is skipped.",
            "shared": f"¬{x} gives {low}, and {x} gives {high}. Such a node exists, so it is shared.",
            "new": f"¬{x} gives {low}, and {x} gives {high}. No such node exists, so one is made.",
        }[step.rule]


def _shrink(stage: _BddViews, trace: Trace) -> Iterator[Frame]:
    """Yield REDUCE's frames. Removing a node takes two: one gives the reason, and one redirects its edge."""
    (tree,), stand_ins = trace.inputs, survivors(trace)
    leaves = [node for node in stand_ins if tree.is_constant(node)]
    yield Frame(
        "Equal leaves count as one node, so the BDD on the right starts with one of each kind.",
        show=[id for leaf in leaves for id in stage.build(trace.output, trace.answers[leaf,])],
        focus=[f"b{trace.answers[leaf,]}" for leaf in leaves],
        line=0,
        major=True,
    )
    level = tree.levels
    for step in trace.steps[len(leaves) :]:
        (node,), frame = step.at, stage.frame(trace, step, _REDUCE, "")
        yield replace(frame, major=step.level != level)
        level = step.level
        if stand_ins[node] != node:
            children = tree.nodes[node][1:]
            edges = [f"a{kind}{child}" for child in children for kind in ("into", "past")]
            orphans = {stand_ins[child] for child in children}.intersection(leaves) - {stand_ins[node]}
            yield Frame(
                f"The node is replaced by the marked one, since both stand for {stage.say(tree, node)}.",
                show=[f"apast{node}"],
                hide=[f"a{node}", f"ainto{node}", *edges, *(f"a{leaf}" for leaf in sorted(orphans))],
                focus=[f"a{stand_ins[node]}", f"apast{node}"],
                line=frame.line,
            )
