"""The sampler's steps in words: a sentence for each, its line of pseudocode, and cards."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from math import comb

from psdd_core.drawing.layout import short_name, shorten
from psdd_core.figures import whole
from psdd_core.logic.bdd import TRUE
from psdd_core.logic.describe import Describer
from psdd_core.logic.expression import Expr, conjunction
from psdd_core.logic.names import counted
from psdd_core.logic.notation import text
from psdd_core.logic.substitution import substitute
from psdd_core.sampling import steps
from psdd_core.sampling.run import Run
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
LINES = {
    steps.Ordered: 1,
    steps.Tossed: 3,
    steps.Forgot: 4,
    steps.Expanded: 5,
    steps.Cut: 6,
    steps.Dropped: 7,
    steps.Compressed: 8,
    steps.Partitioned: 9,
}


class Words:
    """Says the formulas and steps of one run."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._describer = Describer(run.bdds, run.formula.expr)
        self.nicknames: dict[int, str] = {}
        self._primes: dict[int, tuple[Sequence[int], Expr | None]] = {}

    def formula(self, f: int, length: int = 48) -> str:
        """One with no short form gets a name, so that equal ones can still be recognised."""
        expr = self._expr(f)
        return _start(expr, length) if expr else self.nicknames.setdefault(f, f"ψ{len(self.nicknames) + 1}")

    def prime(self, f: int, ordering: Sequence[int], length: int = 48) -> str:
        """A prime reads like its path, here and where it is decomposed."""
        if f not in self._primes or self._primes[f][0] != ordering:
            self._primes[f] = ordering, self._describer.describe(f, ordering)
        return self.formula(f, length)

    def contrast(self, f: int, g: int, length: int = 48) -> str:
        """f; if it must be cut short, starting with the constraints that g lacks."""
        expr, other, plain = self._expr(f), self._expr(g), self.formula(f, length)
        if expr is None or other is None or expr.op != "and" or not plain.endswith("…"):
            return plain
        common = {other, *other.args}
        return _start(conjunction(sorted(expr.args, key=common.__contains__)), length)

    def follow(self, step: steps.Expanded) -> None:
        """Write both results as the branch's own formula with the value put in, which a reader can check."""
        expr, name = self._expr(step.branch.sub), self.run.formula.variables[step.variable]
        if expr and next(islice(expr.walk(), READABLE_PARTS, None), None) is None:
            self._describer.prefer(step.high.sub, substitute(expr, name, True))
            self._describer.prefer(step.low.sub, substitute(expr, name, False))

    def _expr(self, f: int) -> Expr | None:
        if f == self.run.root.formula and f != TRUE:
            return self.run.formula.expr
        return self._primes[f][1] if f in self._primes else self._describer.describe(f)

    def names(self, variables: Sequence[int], most: int = 6) -> str:
        names = [short_name(self.run.formula.variables[x]) for x in variables[:most]]
        return ", ".join(names) + (f" and {len(variables) - most} more" if len(variables) > most else "")

    def sentence(self, step: steps.SamplerStep, ordering: Sequence[int]) -> str:
        """What happens and why; then the data's evidence, if it had a say."""
        return f"{self._clause(step, ordering)}. {getattr(step, 'evidence', '')}".replace("….", "…").strip()

    def _clause(self, step: steps.SamplerStep, ordering: Sequence[int]) -> str:
        say, branch = self.formula, getattr(step, "branch", None)
        under = f" under {self.prime(branch.prime, ordering, 36)}" if branch and branch.prime != TRUE else ""
        match step:
            case steps.Ordered(xs, root, by):
                how = {"chance": "drawn at random", "data": "chosen from the data"}.get(by, "as you set it")
                why = f" in that order, {how}" if xs[1:] else ", the one variable on the vtree's left here"
                return f"To decompose {say(root.sub, 72)}, the primes will test {self.names(xs)}{why}"
            case steps.Expanded(_, variable, high, low):
                x = self.names([variable])
                true, false = self.contrast(high.sub, low.sub, 60), self.contrast(low.sub, high.sub, 60)
                return f"Branch on {x}{under}, since it matters: {x} leaves {true}, but ¬{x} leaves {false}"
            case steps.Forgot(_, xs, result):
                verb, values = ("are", "all of their") if xs[1:] else ("is", "both of its")
                return f"{self.names(xs)} {verb} forgotten{under}: {values} values leave {say(result.sub)}"
            case steps.Tossed(_, variable, results, by):
                x, p = self.names([variable]), f"p = {self.run.settings.marginalize:g}"
                who = {"chance": f"the coin ({p} to skip) says", "settings": f"{p} says", "user": "you say"}
                what = "branch, so each value gets its own weight"
                what = what if results[1:] else "skip it, so it is marginalized"
                free = f"{say(results[0].sub, 32)} asks nothing of {x}{under}"
                return f"{free}, and {who.get(by, 'the data says')}: {what}"
            case steps.Cut(_, xs, results, "budget"):
                rest = f"{self.names(xs, 3)} {'are' if xs[1:] else 'is'} marginalized and compressed"
                into = counted(len(results), "element")
                return f"The size budget stops the branching{under}: {rest} as far as possible, into {into}"
            case steps.Cut(_, xs, results):
                sub = say(results[0].sub) if results else "⊥"
                rest = f"the sub forgets {self.names(xs, 3)} and becomes {sub}"
                return f"Relaxation stops the branching{under}: {rest}, which may add models"
            case steps.Dropped(dropped):
                prime = self.prime(dropped.prime, ordering)
                return f"The prime {prime} is dropped: its sub is ⊥, so no model lies under it"
            case steps.Compressed(group, chosen, result, by):
                who = {"chance": f"the draw k = {len(chosen)}", "user": "your choice", "data": "the data"}
                what = "leaves them apart, each with its own weights"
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
        first = max(1, min(k - 3, n - 6))
        row = range(first, min(n, first + 6) + 1)
        tallest = max(comb(n, size) for size in row)
        bars = [(f"k={size}", comb(n, size) / tallest, whole(comb(n, size), 3)) for size in row]
        return Card(
            f"Before: {n} primes, one sub",
            [
                Action("Compress those ticked", "override", value, before, step.chosen if k > 1 else ()),
                Card(f"Row {n} of Pascal's triangle", [
                    Bars(bars, [k - first]),
                    f"2ⁿ − 1 = {whole(2**n - 1, 6)} ways to pick k of them. Picking one changes nothing, "
                    f"so 2ⁿ − n = {whole(2**n - n, 6)} differ.",
                ]),
                Card(f"After: {counted(len(after), 'prime')}", [result]),
            ],
        )  # fmt: skip


def _start(expr: Expr, length: int) -> str:
    """As much of the formula as fits, up to an operator.

    >>> from psdd_core.logic.parser import parse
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
