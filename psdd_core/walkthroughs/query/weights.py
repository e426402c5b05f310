"""What one weight of a circuit means, after Kisa, Van den Broeck, Choi and Darwiche (2014).

A node's *context* is the condition under which a world passes through the node: all the primes on some path
from the root to the node hold. If the primes of each node exclude each other, two things follow.

- An element's weight is the probability of its prime, given its node's context. A leaf's weight is the
  probability of its variable, given the leaf's context.
- Given the context and the prime, the sub's variables are independent of all the other variables.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.checks import node_formulas
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import edge_counts
from psdd_core.drawing.names import scope_text
from psdd_core.errors import TooLargeError
from psdd_core.figures import amount, fixed, from_log
from psdd_core.logic.bdd.bdds import FALSE, TRUE, Bdds
from psdd_core.logic.printing.describe import Describer
from psdd_core.logic.printing.notation import text
from psdd_core.rows import MISSING, Cases
from psdd_core.walkthroughs.walkthrough import Card

_LONGEST_FORMULA = 200
_MOST_NAMES = 6


class Conditional(NamedTuple):
    """A weight as Pr(event | context). Both formulas are numbers of BDDs in `bdds`."""

    bdds: Bdds
    event: int
    context: int


def as_conditional(circuit: Circuit, edge: int) -> Conditional | None:
    """The weight of `edge` as a conditional probability. None if some primes on the way to it overlap."""
    node, element = int(circuit.schedule.parent[edge]), edge - 2 * len(circuit.kind)
    # Children come before parents, so the last of these nodes is the root.
    nodes, leading_in = [node], dict[int, list[int]]()
    for reached in nodes:
        leading_in[reached] = np.flatnonzero((circuit.prime == reached) | (circuit.sub == reached)).tolist()
        nodes += set(circuit.parent[leading_in[reached]].tolist()).difference(nodes)
    primes = {each: circuit.prime[list(circuit.elements(each))].tolist() for each in nodes}
    bdds, formulas = node_formulas(circuit, wanted={prime for own in primes.values() for prime in own})
    if not all(_exclusive(bdds, [formulas[prime] for prime in own]) for own in primes.values()):
        return None
    contexts = {circuit.root: TRUE}
    for each in sorted(set(nodes) - {circuit.root}, reverse=True):
        paths = (
            bdds.conjoin(contexts[circuit.parent[e]], formulas[circuit.prime[e]]) for e in leading_in[each]
        )
        contexts[each] = bdds.disjoin(*paths)
    if element < 0:
        return Conditional(bdds, bdds.literal(int(circuit.vnode[node]), bool(edge % 2)), contexts[node])
    return Conditional(bdds, formulas[circuit.prime[element]], contexts[node])


def weight_card(circuit: Circuit, edge: int, cases: Cases | None = None) -> Card:
    """The weight of `edge` in the user's words. `cases` are the table's rows over the circuit's variables."""
    weight = from_log(circuit.log_parameters[edge])
    blocks = [f"A random world that reaches this node takes this branch with probability {weight}."]
    independence: list[str] = []
    try:
        if conditional := as_conditional(circuit, edge):
            sentence, *independence = _sentences(circuit, edge, conditional, weight)
            blocks = [sentence]
        else:
            blocks.append("Some primes overlap, so this is not the probability of one formula given another.")
    except TooLargeError:
        blocks.append("The formulas of this circuit are too large to write out.")
    if cases is not None:
        blocks.append(_rows_sentence(circuit, edge, cases))
    return Card("What this weight means", [*blocks, *independence])


def _exclusive(bdds: Bdds, formulas: list[int]) -> bool:
    return not formulas[1:] or bdds.count(bdds.disjoin(*formulas)) == sum(map(bdds.count, formulas))


def _sentences(circuit: Circuit, edge: int, conditional: Conditional, weight: str) -> tuple[str, str]:
    """The weight as a conditional probability, and the independence that its element or leaf asserts."""
    bdds, event, context = conditional
    say = cache(partial(_words, Describer(bdds, columns=circuit.columns), circuit))
    both = bdds.conjoin(event, context)
    event_words = say(event, context) or "the prime"
    context_words = say(context, TRUE) or "the primes on a path to this node"
    asked = f"Pr({event_words})" if context_words == "⊤" else f"Pr({event_words} | {context_words})"
    node, element = int(circuit.schedule.parent[edge]), edge - 2 * len(circuit.kind)
    if element < 0:
        return f"{asked} = {weight}.", _independence(circuit, "leaf", node, bdds, context, context_words)
    condition = say(both, TRUE) or "the prime and the primes above it"
    return f"{asked} = {weight}.", _independence(
        circuit, "element", circuit.sub[element], bdds, both, condition
    )


def _independence(circuit: Circuit, kind: str, node: int, bdds: Bdds, condition: int, words: str) -> str:
    """That `node`'s variables are independent of all those that `condition` leaves open."""
    vtree, inside = circuit.vtree, set(circuit.vtree.scope(circuit.vnode[node]))
    names = scope_text(vtree, circuit.vnode[node], _MOST_NAMES, circuit.columns)
    others = (x for x in range(len(circuit.variables)) if x not in inside)
    if all(FALSE in bdds.cofactors(condition, x) for x in others):
        return f"This {kind} assumes no independence, because it fixes every variable outside {names}."
    given = "" if words == "⊤" else f"given {words}, "
    return f"This {kind} assumes an independence: {given}no other variable tells anything about {names}."


def _words(describer: Describer, circuit: Circuit, formula: int, given: int) -> str | None:
    """The formula in the columns' own words, or None if no short way to write it was found."""
    expr = describer.describe_under(formula, given)
    return words if expr and len(words := text(expr, circuit.columns)) <= _LONGEST_FORMULA else None


def _rows_sentence(circuit: Circuit, edge: int, cases: Cases) -> str:
    counts, parent = edge_counts(circuit, cases.rows, cases.counts), circuit.schedule.parent
    taken, reaching = float(counts[edge]), float(counts[parent == parent[edge]].sum())
    if reaching < 0.005:
        return "No row of the table reaches this node, so this weight is a guess."
    sentence = (
        f"Of the table's {amount(reaching, 'row')} at this node, {amount(taken)} went this way: "
        f"{fixed(taken / reaching)}."
    )
    if (round(taken, 2) % 1 or round(reaching, 2) % 1) and (cases.rows == MISSING).any():
        sentence += " A row with missing cells counts in part."
    if abs(taken / reaching - np.exp(circuit.log_parameters[edge])) > 0.005:
        sentence += " Smoothing, held-out rows or an edit can make the weight differ from that."
    return sentence
