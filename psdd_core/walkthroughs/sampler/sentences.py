"""A sentence for each step of the sampler, and the step's line of pseudocode."""

from collections.abc import Sequence
from itertools import pairwise

from psdd_core.drawing.formulas import cut_short
from psdd_core.logic.bdd.bdds import FALSE, TRUE
from psdd_core.logic.names import counted
from psdd_core.sampling import steps
from psdd_core.sampling.draft import DraftNode
from psdd_core.sampling.steps import Branch
from psdd_core.walkthroughs.sampler.names import FormulaNames

PSEUDOCODE = (
    "decompose(φ):",
    "  order the prime variables",
    "  on each branch, for each x in turn:",
    "    if all are free, maybe marginalize x",
    "    if φ|x = φ|¬x, forget x",
    "    otherwise branch on x and ¬x",
    "    if over budget, finish the branch",
    "  drop the elements whose sub is ⊥",
    "  compress some with equal subs",
    "  decompose each prime and each sub",
)
"""These lines are the comments in `sampling/algorithm.py`, except that the budget's is `TreeOfPrimes.cut`."""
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
_SHARED_BY = {"data": "the data", "merging": "merging", "budget": "the size budget"}


class Sentences:
    """Tells the steps of one node's partition. `first` is the step that starts the partition."""

    def __init__(self, names: FormulaNames, node: DraftNode, first: steps.Ordered) -> None:
        self.names, self.run, self.node, self.first = names, names.run, node, first

    @property
    def subject(self) -> str:
        """What the formula that is being decomposed is called."""
        return "φ" if self.node == self.run.root else self.names.formula(self.node.formula, 60)

    def of(self, step: steps.SamplerStep) -> str:
        """What happens and why. If the data made the choice, its evidence follows."""
        return _tidy(f"{self._what_happens(step)} {getattr(step, 'evidence', '')}")

    def without_choices(self, made: Sequence[steps.SamplerStep]) -> str:
        """A whole partition in which nothing was chosen."""
        last, why = made[-1], "is decomposed without any random choice"
        assert isinstance(last, steps.Partitioned)
        if any(isinstance(step, steps.Cut) and step.by == "budget" for step in made):
            why = "is decomposed into as few elements as possible, to meet the size budget"
        elif self.first.columns and len(self.first.ordering) == 1 and last.elements[1:]:
            column, values = self._variables(self.first.ordering), len(last.elements)
            return f"This node branches on {column}, with an element for each of {values} possible values."
        if last.elements[1:]:
            return _tidy(
                f"{self.subject} {why}. It has {len(last.elements)} elements, one for each different sub."
            )
        [(_, prime, sub)] = last.elements
        sides = f"the prime {self._prime(prime, 36)} and the sub {self.names.formula(sub, 36)}"
        return _tidy(f"{self.subject} {why}. Its one element has {sides}.")

    def sharing(self, nodes: Sequence[DraftNode]) -> str:
        """Why each of these nodes serves several elements."""
        causes = " and ".join(dict.fromkeys(_SHARED_BY[self.run.shared_by(node)] for node in nodes))
        return (
            max(map(self.run.evidence, nodes)) or f"Equal formulas share one node here, because of {causes}."
        )

    def only_repeats_a_value(self, step: steps.Expanded) -> bool:
        """Whether the branch has fixed a column's value already, so that testing for another adds nothing."""
        if FALSE not in (step.high.sub, step.low.sub) or not self.run.formula.columns:
            return False
        live = step.high if step.low.sub == FALSE else step.low
        return self._prime(live.prime, 400) == self._prime(step.branch.prime, 400)

    def _what_happens(self, step: steps.SamplerStep) -> str:
        match step:
            case steps.Ordered():
                return self._ordered(step)
            case steps.Expanded():
                return self._expanded(step)
            case steps.ExpandedColumn():
                return self._expanded_column(step)
            case steps.Forgot(branch, xs, result):
                subject = f"{self._variables(xs)} {'are' if xs[1:] else 'is'} forgotten{self._under(branch)}"
                values = "Whichever values they have" if xs[1:] else "Whichever value it has"
                return f"{subject}. {values}, the formula becomes {self._remainder(result)}."
            case steps.Tossed():
                return self._tossed(step)
            case steps.Cut():
                return self._cut(step)
            case steps.Dropped(branch):
                why = "Its sub is ⊥ (false), so the formula allows no world in that case."
                return f"The element with the prime {self._prime(branch.prime)} is dropped. {why}"
            case steps.Compressed():
                return f"{self._compressed(step)} {self._copies(step)}"
            case steps.Partitioned(elements):
                return f"The partition joins the circuit with {counted(len(elements), 'element')}."

    def _ordered(self, step: steps.Ordered) -> str:
        start = f"To decompose {self.subject}, the primes will test {self._variables(step.ordering)}"
        if len(step.ordering) == 1:
            return f"{start}, the only variable on the left of this vtree node."
        how = {"chance": "drawn at random", "data": "chosen from the data"}.get(step.by, "set by you")
        return f"{start}. This prime ordering was {how}. A yellow tag shows the formula that remains."

    def _expanded(self, step: steps.Expanded) -> str:
        on = f"on {self._variables([step.variable])}{self._under(step.branch)}"
        if step.high.sub == step.low.sub:
            same = f"the formula is {self._remainder(step.high)} either way"
            return f"Forgetting is off, so branch {on}, although {same}."
        if self.names.remainder(step.high, self.first) == self.names.remainder(step.low, self.first):
            return f"Branch {on}, because its variable must have exactly one of its values."
        true, false = (self.names.literal(step.variable, value) for value in (True, False))
        if_true, if_false = self.names.remainders([step.high, step.low], self.first, 60)
        return (
            f"Branch {on}. With {true}, the formula becomes {if_true}. With {false}, it becomes {if_false}."
        )

    def _expanded_column(self, step: steps.ExpandedColumn) -> str:
        column = self._variables([step.variable])
        on = f"on the {len(step.results)} values of {column}{self._under(step.branch)}"
        subs = [result.sub for result in step.results]
        if len(set(subs)) == 1:
            return f"Forgetting is off, so branch {on}, although they all leave the same formula."
        if FALSE in subs:
            return f"Branch {on}. The formula rules out {subs.count(FALSE)} of them."
        return f"Branch {on}. They leave {len(set(subs))} different formulas."

    def _tossed(self, step: steps.Tossed) -> str:
        x, p = self._variables([step.variable]), f"p = {self.run.settings.marginalize:g}"
        free = f"The formula says nothing about {x}, so the sampler may skip it{self._under(step.branch)}."
        chooser = {
            "chance": f"A coin that skips with probability {p} says",
            "settings": f"The setting {p} says",
            "user": "You chose",
            "data": "The data says",
        }[step.by]
        if step.results[1:]:
            return f"{free} {chooser} to branch, so each value gets its own element."
        return f"{free} {chooser} to skip, so {x} is marginalized."

    def _cut(self, step: steps.Cut) -> str:
        xs, under = self.names.variables(step.variables, self.first.columns, 3), self._under(step.branch)
        if step.by == "forced values":
            return f"Of {xs}, each is forced or does not matter, so only one branch remains."
        if step.by == "budget":
            rest = (
                f"{xs} {'are' if step.variables[1:] else 'is'} marginalized and compressed as far as possible"
            )
            elements = counted(len(step.results), "element")
            return f"The size budget stops the branching{under}. {rest}, into {elements}."
        sub = self.names.formula(step.results[0].sub) if step.results else "⊥"
        effect = f"The sub forgets {xs} and becomes {sub}, which may add models."
        return f"Relaxation stops the branching{under}. {effect}"

    def _compressed(self, step: steps.Compressed) -> str:
        n, k = len(step.group), len(step.chosen)
        same = f"{n} elements have the same sub, {self.names.formula(step.result.sub)}."
        cause = {
            "chance": f"The sampler draws k = {k}, so",
            "settings": "By the compression setting,",
            "user": "By your choice,",
            "data": "The data decides that",
        }[step.by]
        if k == 1:
            return f"{same} {cause} they stay apart."
        which = "they" if k == n else f"{k} of them"
        return f"{same} {cause} {which} are compressed into one, with the prime {self._disjunction(step)}."

    def _disjunction(self, step: steps.Compressed) -> str:
        """The new prime in its simplest form, after the disjunction that it comes from if that is short."""
        simplest = self._prime(step.result.prime, 60)
        primes = [self._prime(step.group[at].prime, 60) for at in step.chosen]
        joined = " ∨ ".join(f"({prime})" if " " in prime else prime for prime in primes)
        return f"{joined}, which is {simplest}" if len(simplest) < len(joined) <= 44 else simplest

    def _copies(self, step: steps.Compressed) -> str:
        """What it means for the group's elements to stay apart, which depends on the nodes that they get."""
        subs = [sub for _, sub in self.node.elements if sub.formula == step.result.sub]
        if len(subs) < 2:
            return ""
        copies = list(dict.fromkeys(subs))
        if self.run.bdds.count(subs[0].formula, self.run.vtree.masks[subs[0].vnode]) == 1:
            return "That sub has only one model, so its copies have no weights to learn."
        if len(copies) == len(subs) and all(_have_own_weights(a, b) for a, b in pairwise(copies)):
            return "Each element gets a copy of the sub with its own weights."
        if (shared := next((node for node in copies if subs.count(node) > 1), None)) is None:
            return "Their copies of the sub share nodes further down, and so share weights."
        cause, nodes = _SHARED_BY[self.run.shared_by(shared)], counted(len(copies), "node")
        return f"But {cause} gives the {len(subs)} elements only {nodes} for the sub, so they share weights."

    def _prime(self, f: int, length: int = 48) -> str:
        return self.names.prime(f, self.first.ordering, length)

    def _under(self, branch: Branch) -> str:
        prime = self._prime(branch.prime, 48)
        return "" if branch.prime == TRUE or prime == "⊤" else f" under {prime}"

    def _remainder(self, branch: Branch) -> str:
        return cut_short(self.names.remainder(branch, self.first), 48)

    def _variables(self, xs: Sequence[int]) -> str:
        return self.names.variables(xs, self.first.columns)


def _tidy(sentences: str) -> str:
    """A formula that is cut short needs no full stop after it."""
    return " ".join(sentences.replace("….", "…").split())


def _have_own_weights(a: DraftNode, b: DraftNode) -> bool:
    """Whether two nodes for one formula have any weight that they do not share."""
    while a != b and len(a.elements) == len(b.elements) == 1:
        [(prime, a)], [(other_prime, b)] = a.elements, b.elements
        if _have_own_weights(prime, other_prime):
            return True
    return a != b
