"""The sampler's steps in words: a sentence for each, its line of pseudocode, and cards."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from math import comb

from psdd_core.drawing.layout import short_name, shorten
from psdd_core.figures import whole
from psdd_core.logic.bdd.bdds import FALSE, TRUE
from psdd_core.logic.expression import Expr, conjunction, literal
from psdd_core.logic.names import counted
from psdd_core.logic.printing.describe import Describer
from psdd_core.logic.printing.notation import label, text
from psdd_core.logic.printing.phrasing import in_values
from psdd_core.logic.syntax.substitution import substitute
from psdd_core.sampling import steps
from psdd_core.sampling.draft import DraftNode
from psdd_core.sampling.run import Run
from psdd_core.sampling.steps import Branch
from psdd_core.walkthroughs.walkthrough import Action, Bars, Card, Table

READABLE_PARTS = 400
"""A formula with more operators and names is not worth rewriting at each step."""
PSEUDOCODE = (
    "decompose(φ):",
    "  order the prime variables",
    "  on each branch, for each x in turn:",
    "    none matters? maybe marginalize x",
    "    φ|x = φ|¬x? forget x",
    "    otherwise branch on x and ¬x",
    "    out of budget? finish the branch",
    "  drop the elements whose sub is ⊥",
    "  compress some with equal subs",
    "  decompose each prime and each sub",
)
"""Its lines are the comments in `sampling/algorithm.py`, and the budget's is `TreeOfPrimes.cut`."""
SHARERS = {"data": "the data", "merging": "merging", "budget": "the size budget"}
LINES = {
    steps.Ordered: 1,
    steps.Tossed: 3,
    steps.Forgot: 4,
    steps.Expanded: 5,
    steps.ExpandedColumn: 5,
    steps.Cut: 6,
    steps.Dropped: 7,
    steps.Compressed: 8,
    steps.Partitioned: 9,
}


class Words:
    """Says the formulas and steps of one run."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._describer = Describer(run.bdds, run.formula.expr, run.formula.columns)
        self.nicknames: dict[int, str] = {}
        self._primes: dict[int, tuple[Sequence[int], Expr | None]] = {}
        self._phrased: dict[Expr, Expr] = {}
        self._literals: dict[tuple[int, bool], str] = {}

    def formula(self, f: int, length: int = 48) -> str:
        """One with no short form gets a name, so that equal ones can still be recognised."""
        expr = self._expr(f)
        return (
            self._start(expr, length) if expr else self.nicknames.setdefault(f, f"ψ{len(self.nicknames) + 1}")
        )

    def prime(self, f: int, ordering: Sequence[int], length: int = 48) -> str:
        """A prime reads like its path, here and where it is decomposed."""
        if f not in self._primes or self._primes[f][0] != ordering:
            self._primes[f] = ordering, self._describer.describe(f, ordering)
        return self.formula(f, length)

    def rest(self, branch: Branch, length: int = 48) -> str:
        """What remains of the formula on an unfinished branch."""
        expr = self._rest(branch)
        return self._start(expr, length) if expr else self.formula(branch.sub, length)

    def contrast(self, branch: Branch, sibling: Branch, length: int = 48) -> str:
        """Its rest; if that must be cut short, starting with the constraints that the sibling's lacks."""
        expr, other, plain = self._rest(branch), self._rest(sibling), self.rest(branch, length)
        if expr is None or other is None or expr.op != "and" or not plain.endswith("…"):
            return plain
        common = {other, *other.args}
        return self._start(conjunction(sorted(expr.args, key=common.__contains__)), length)

    def follow(self, step: steps.Expanded) -> None:
        """Write both results as the branch's own formula with the value put in, which a reader can check."""
        if self.run.bdds.supports[step.branch.sub].bit_count() > READABLE_PARTS:
            return
        expr, name = self._expr(step.branch.sub), self.run.formula.variables[step.variable]
        if expr and next(islice(expr.walk(), READABLE_PARTS, None), None) is None:
            self._describer.prefer(step.high.sub, substitute(expr, {name: True}))
            self._describer.prefer(step.low.sub, substitute(expr, {name: False}))

    def _start(self, expr: Expr, length: int) -> str:
        if not self.run.formula.columns:
            return _start(expr, length)
        if expr not in self._phrased:
            self._phrased[expr] = in_values(expr, self.run.formula.columns)
        return _start(self._phrased[expr], length)

    def _rest(self, branch: Branch) -> Expr | None:
        if self.run.formula.columns and branch.prime != TRUE:
            return self._describer.describe_under(branch.sub, branch.prime)
        return self._expr(branch.sub)

    def _expr(self, f: int) -> Expr | None:
        if f == self.run.root.formula and f != TRUE:
            return self.run.formula.expr
        return self._primes[f][1] if f in self._primes else self._describer.describe(f)

    def literal(self, x: int, value: bool) -> str:
        """Such as ¬A, or sky ≠ rain."""
        if (x, value) not in self._literals:
            name, columns = self.run.formula.variables[x], self.run.formula.columns
            if label(name, columns) == name:
                self._literals[x, value] = "¬" * (not value) + short_name(name)
            else:
                self._literals[x, value] = short_name(text(literal(name, value), columns), 36)
        return self._literals[x, value]

    def names(self, variables: Sequence[int], most: int = 6, columns: Collection[int] = ()) -> str:
        """List the variables. One that is among `columns` stands for its whole column."""
        names = [self._column_name(x) if x in columns else self.literal(x, True) for x in variables[:most]]
        return ", ".join(names) + (f" and {len(variables) - most} more" if len(variables) > most else "")

    def _column_name(self, x: int) -> str:
        formula = self.run.formula
        return next(short_name(c.name) for c in formula.columns if formula.variables[x] in c.variables)

    def sentence(
        self,
        step: steps.SamplerStep,
        ordering: Sequence[int],
        subs: Sequence[DraftNode] = (),
        columns: Collection[int] = (),
    ) -> str:
        """What happens and why; then the data's evidence, if it had a say.

        For a compression, `subs` has the sub's node in each element that is left of the group.
        """
        clause = self._clause(step, ordering, columns) + (self._apart(subs) if subs[1:] else "")
        return f"{clause}. {getattr(step, 'evidence', '')}".replace("….", "…").strip()

    def _apart(self, subs: Sequence[DraftNode]) -> str:
        """What it does for elements with one sub to stay apart, which depends on the nodes that they get."""
        sub, copies = subs[0], list(dict.fromkeys(subs))
        if self.run.bdds.count(sub.formula, self.run.vtree.masks[sub.vnode]) == 1:
            return ". That sub has only one model, so its copies have no weights to learn"
        if len(copies) == len(subs) and all(_own_weights(a, b) for a, b in pairwise(copies)):
            return ". Each element then gets its own copy of the sub, with its own weights"
        shared = next((node for node in copies if subs.count(node) > 1), None)
        if shared is None:
            return ". Their copies of the sub share nodes further down, and with them weights"
        nodes = f"{counted(len(copies), 'node')} for the sub"
        cause = SHARERS[self.run.shared_by(shared)]
        return f". But {cause} gives the {len(subs)} elements only {nodes}, so they share weights"

    def sharing(self, nodes: Sequence[DraftNode]) -> str:
        """Why these nodes each stand in for several equal formulas."""
        causes = " and ".join(dict.fromkeys(SHARERS[self.run.shared_by(node)] for node in nodes))
        return (
            max(map(self.run.evidence, nodes)) or f"Equal formulas share one node here, because of {causes}."
        )

    def is_implied(self, step: steps.Expanded, ordering: Sequence[int]) -> bool:
        """Whether the branch already gives a column's value, so that testing for another adds nothing."""
        if FALSE not in (step.high.sub, step.low.sub) or not self.run.formula.columns:
            return False
        live = step.high if step.low.sub == FALSE else step.low
        return self.prime(live.prime, ordering, 400) == self.prime(step.branch.prime, ordering, 400)

    def within_a_column(self, node: DraftNode) -> bool:
        names = {self.run.formula.variables[x] for x in self.run.vtree.scope(node.vnode)}
        return any(names <= set(column.variables) for column in self.run.formula.columns)

    def at_once(self, made: Sequence[steps.SamplerStep]) -> str:
        """A whole partition in which nothing was chosen."""
        first, last = made[0], made[-1]
        assert isinstance(first, steps.Ordered) and isinstance(last, steps.Partitioned)
        cut = any(isinstance(step, steps.Cut) and step.by == "budget" for step in made)
        formula = self.formula(first.root.sub, 60)
        why = (
            f"The size budget leaves no choice for {formula}"
            if cut
            else f"{formula} leaves nothing to choose"
        )
        if len(last.elements) > 1:
            return f"{why}: it has {len(last.elements)} elements, one for each different sub."
        [(_, prime, sub)] = last.elements
        parts = f"the prime {self.prime(prime, first.ordering, 36)} and the sub {self.formula(sub, 36)}"
        return f"{why}: its one element has {parts}.".replace("….", "…")

    def _clause(self, step: steps.SamplerStep, ordering: Sequence[int], columns: Collection[int]) -> str:
        say, branch = self.formula, getattr(step, "branch", None)
        names = partial(self.names, columns=columns)
        under = f" under {self.prime(branch.prime, ordering, 36)}" if branch and branch.prime != TRUE else ""
        match step:
            case steps.Ordered(xs, root, by):
                how = {"chance": "drawn at random", "data": "chosen from the data"}.get(by, "as you set it")
                why = f" in that order, {how}" if xs[1:] else ", the one variable on the vtree's left here"
                return f"To decompose {say(root.sub, 72)}, the primes will test {names(xs)}{why}"
            case steps.ExpandedColumn(_, variable, results):
                x, subs = names([variable]), {result.sub for result in results}
                if len(subs) == 1:
                    return (
                        f"Forgetting is off, so branch on {x}{under}, although all its values leave one sub"
                    )
                ruled_out = sum(result.sub == FALSE for result in results)
                outcome = (
                    f"the formula rules out {ruled_out} of them"
                    if ruled_out
                    else f"they leave {len(subs)} different subs"
                )
                return f"Branch on the {len(results)} values of {x}{under}, since it matters: {outcome}"
            case steps.Expanded(_, variable, high, low) if high.sub == low.sub:
                same = f"both of its values leave {self.rest(high)}"
                return f"Forgetting is off, so branch on {names([variable])}{under}, although {same}"
            case steps.Expanded(_, variable, high, low):
                x, not_x = self.literal(variable, True), self.literal(variable, False)
                true, false = self.contrast(high, low, 60), self.contrast(low, high, 60)
                if self._rest(high) == self._rest(low) is not None:
                    why = "since it matters to its column, which has exactly one value"
                    return f"Branch on {x}{under}, {why}. Apart from that, either way leaves {true}"
                return (
                    f"Branch on {x}{under}, since it matters: {x} leaves {true}, but {not_x} leaves {false}"
                )
            case steps.Forgot(_, xs, result):
                verb, values = ("are", "all of their") if xs[1:] else ("is", "both of its")
                values = "all of its" if len(xs) == 1 and xs[0] in columns else values
                return f"{names(xs)} {verb} forgotten{under}: {values} values leave {self.rest(result)}"
            case steps.Tossed(_, variable, results, by):
                x, p = names([variable]), f"p = {self.run.settings.marginalize:g}"
                who = {"chance": f"the coin ({p} to skip) says", "settings": f"{p} says", "user": "you say"}
                what = "branch, so each value gets an element of its own"
                what = what if results[1:] else "skip it, so it is marginalized"
                free = f"{self.rest(results[0], 32)} asks nothing of {x}{under}"
                return f"{free}, and {who.get(by, 'the data says')}: {what}"
            case steps.Cut(_, xs, results, "budget"):
                rest = f"{names(xs, 3)} {'are' if xs[1:] else 'is'} marginalized and compressed"
                into = counted(len(results), "element")
                return f"The size budget stops the branching{under}: {rest} as far as possible, into {into}"
            case steps.Cut(_, xs, _, "forced values"):
                return f"Of {names(xs, 3)}, each is forced or plays no part, so one branch alone lives"
            case steps.Cut(_, xs, results):
                sub = say(results[0].sub) if results else "⊥"
                rest = f"the sub forgets {names(xs, 3)} and becomes {sub}"
                return f"Relaxation stops the branching{under}: {rest}, which may add models"
            case steps.Dropped(dropped):
                prime = self.prime(dropped.prime, ordering)
                return f"The prime {prime} is dropped: its sub is ⊥, so no model lies under it"
            case steps.Compressed(group, chosen, result, by):
                who = {"chance": f"the draw k = {len(chosen)}", "user": "your choice", "data": "the data"}
                what = "leaves them apart"
                if len(chosen) > 1:
                    which = "them" if len(chosen) == len(group) else f"{len(chosen)} of them"
                    what = f"compresses {which} into one, with the prime {self._union(step, ordering)}"
                shared = f"{len(group)} elements share the sub {say(result.sub)}"
                return f"{shared}, and {who.get(by, 'the compression setting')} {what}"
            case steps.Partitioned(elements):
                return f"The partition joins the circuit with {counted(len(elements), 'element')}"

    def _union(self, step: steps.Compressed, ordering: Sequence[int]) -> str:
        """The new prime as the disjunction that it is, where that is short, and in its simplest form."""
        simplest = self.prime(step.result.prime, ordering, 60)
        primes = [self.prime(step.group[at].prime, ordering, 60) for at in step.chosen]
        union = " ∨ ".join(f"({prime})" if " " in prime else prime for prime in primes)
        return f"{union}, that is {simplest}" if len(simplest) < len(union) <= 60 else simplest

    def element(self, prime: int, sub: int) -> Card:
        return Card(
            "Element", [Table((), [("Prime", self.formula(prime, 400)), ("Sub", self.formula(sub, 400))])]
        )

    def compression(self, step: steps.Compressed, ordering: Sequence[int], value: int) -> Card:
        """Before, Pascal's row, and after. `value` goes into the action that overrides the draw."""
        n, k = len(step.group), len(step.chosen)
        before = [self.prime(branch.prime, ordering, 60) for branch in step.group]
        after = [prime for at, prime in enumerate(before) if at not in step.chosen]
        after.insert(step.chosen[0], self._union(step, ordering) if k > 1 else before[step.chosen[0]])
        result = Table((), [[prime] for prime in after], step.chosen[:1] if k > 1 else ())
        options = [f"{at}: {prime}" for at, prime in enumerate(before, 1)] if n > 2 else before
        row = range(1, n + 1) if n <= 7 else range(first := max(1, min(k - 2, n - 4)), first + 5)
        tallest = max(comb(n, size) for size in row)
        # The middle of a long row has numbers too long for a bar.
        captions = [whole(comb(n, size)) if n <= 12 else f"{comb(n, size) / (2**n - 1):.1%}" for size in row]
        bars = [(f"k={size}", comb(n, size) / tallest, c) for size, c in zip(row, captions, strict=True)]
        return Card(
            f"Before: {n} primes, one sub",
            [
                Action("Compress those ticked", "override", value, options, step.chosen if k > 1 else ()),
                Card(f"Row {n} of Pascal's triangle", [
                    Bars(bars, [row.index(k)]),
                    f"2ⁿ − 1 = {whole(2**n - 1, 6)} ways to pick k of them. Picking one changes nothing, "
                    f"so 2ⁿ − n = {whole(2**n - n, 6)} differ.",
                ]),
                Card(f"After: {counted(len(after), 'prime')}", [result]),
            ],
        )  # fmt: skip


def _own_weights(a: DraftNode, b: DraftNode) -> bool:
    """Whether two nodes for one formula have any weight that is not the other's too."""
    while a != b and len(a.elements) == len(b.elements) == 1:
        [(prime, a)], [(other_prime, b)] = a.elements, b.elements
        if _own_weights(prime, other_prime):
            return True
    return a != b


def _start(expr: Expr, length: int) -> str:
    """As much of the formula as fits, up to an operator.

    >>> from psdd_core.logic.syntax.parser import parse
    >>> _start(parse("(A | B) & (C | D) & (E | F)").expr, 24)
    '(A ∨ B) ∧ (C ∨ D) ∧ …'
    """
    # An argument takes four characters at least, so those further on need not be written.
    formula = text(replace(expr, args=expr.args[: length // 4 + 2]) if expr.op in ("and", "or") else expr)
    if len(formula) <= length:
        return formula
    ends = [found.end() for found in re.finditer("[∧∨] ", formula[:length])]
    whole = [
        end for end in ends if formula.count("(", 0, end) == formula.count(")", 0, end) and end > length / 3
    ]
    return f"{formula[: (whole or ends)[-1]]}…" if ends else shorten(formula, length)
