"""What one weight of a circuit means, after Kisa, Van den Broeck, Choi and Darwiche (2014).

A node's *context* is the condition under which a world passes through the node: all the primes on some path
from the root to the node hold. If the primes of each node exclude each other, two things follow.

- An element's weight is the probability of its prime, given its node's context. A leaf's weight is the
  probability of its variable, given the leaf's context.
- Given the context and the prime, the sub's variables are independent of all the other variables.

Some deterministic circuits, such as Strudel's, tell their elements apart by the subs. There the same holds
with "prime and sub" in place of "prime".
"""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.checks import node_formulas
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import edge_counts
from psdd_core.drawing.column_leaves import DrawnCircuit
from psdd_core.drawing.names import scope_text, values_text
from psdd_core.errors import TooLargeError
from psdd_core.figures import amount, fixed, from_log
from psdd_core.logic.bdd.bdds import FALSE, TRUE, Bdds
from psdd_core.logic.printing.describe import Describer
from psdd_core.logic.printing.notation import text
from psdd_core.rows import MISSING, Cases, row_or_case
from psdd_core.walkthroughs.walkthrough import Card

_LONGEST_FORMULA = 200
_MOST_NAMES = 6


class Conditional(NamedTuple):
    """A weight as Pr(event | context). Both formulas are numbers of BDDs in `bdds`."""

    bdds: Bdds
    event: int
    context: int


def as_conditional(circuit: Circuit, edge: int) -> Conditional | None:
    """The weight of `edge` as a conditional probability. None if elements on the way to it overlap."""
    node, element = int(circuit.schedule.parent[edge]), edge - 2 * len(circuit.kind)
    # The list grows during the loop, until it holds the node and all its ancestors.
    nodes, leading_in = [node], dict[int, list[int]]()
    for reached in nodes:
        leading_in[reached] = np.flatnonzero((circuit.prime == reached) | (circuit.sub == reached)).tolist()
        nodes += set(circuit.parent[leading_in[reached]].tolist()).difference(nodes)
    found = _conditions(circuit, nodes, with_subs=False) or _conditions(circuit, nodes, with_subs=True)
    if found is None:
        return None
    (bdds, conditions), contexts = found, {circuit.root: TRUE}
    # Parents have higher numbers than their children.
    for each in sorted(set(nodes) - {circuit.root}, reverse=True):
        paths = (bdds.conjoin(contexts[circuit.parent[e]], conditions[e]) for e in leading_in[each])
        contexts[each] = bdds.disjoin(*paths)
    if element < 0:
        return Conditional(bdds, bdds.literal(int(circuit.vnode[node]), bool(edge % 2)), contexts[node])
    return Conditional(bdds, conditions[element], contexts[node])


def weight_card(circuit: Circuit, edge: int, cases: Cases | None = None) -> Card:
    """The weight of `edge` in the user's words. `cases` are the table's rows over the circuit's variables."""
    meaning, remark = _sentences(circuit, edge)
    rows = [] if cases is None else [_rows_sentence(circuit, edge, cases)]
    return Card("What this weight means", [meaning, *rows, remark])


def chain_weight_card(drawn: DrawnCircuit, element: int) -> Card:
    """The weight of a drawn element that stands for a chain of tests of one column's binary variables."""
    circuit, prime = drawn.original, int(drawn.circuit.prime[element])
    column, probabilities = drawn.leaves[prime]
    value, given = values_text(column, [int(probabilities.argmax())]), "the elements on a path to this node"
    first = circuit.elements(int(drawn.source[drawn.circuit.parent[element]])).start
    with suppress(TooLargeError):
        if conditional := as_conditional(circuit, 2 * len(circuit.kind) + first):
            describer = Describer(conditional.bdds, columns=circuit.columns)
            given = _words(describer, circuit, conditional.context, TRUE) or given
    asked = value if given == "⊤" else f"{value} | {given}"
    weight = from_log(drawn.circuit.log_weight[element])
    return Card("What this weight means", [f"This weight is Pr({asked}) = {weight}."])


def _conditions(circuit: Circuit, nodes: list[int], with_subs: bool) -> tuple[Bdds, dict[int, int]] | None:
    """For each element of these nodes, the formula of its prime, or of its prime and sub together.

    Returns None if some node has two elements whose formulas overlap.
    """
    elements = [element for node in nodes for element in circuit.elements(node)]
    wanted = {*circuit.prime[elements].tolist(), *(circuit.sub[elements].tolist() if with_subs else ())}
    bdds, formulas = node_formulas(circuit, wanted=wanted)
    conditions = {
        e: bdds.conjoin(formulas[circuit.prime[e]], formulas[circuit.sub[e]] if with_subs else TRUE)
        for e in elements
    }
    for node in nodes:
        own = [conditions[element] for element in circuit.elements(node)]
        if own[1:] and bdds.count(bdds.disjoin(*own)) != sum(map(bdds.count, own)):
            return None
    return bdds, conditions


def _sentences(circuit: Circuit, edge: int) -> tuple[str, str]:
    """The weight as a probability, and the independence that its element or leaf asserts."""
    weight = from_log(circuit.log_parameters[edge])
    as_choice = f"A random world that reaches this node takes this branch with probability {weight}."
    try:
        if (conditional := as_conditional(circuit, edge)) is None:
            return as_choice, "The circuit is not deterministic, so no formula says which worlds those are."
        bdds, event, context = conditional
        say = partial(_words, Describer(bdds, columns=circuit.columns), circuit)
        asked = say(event, context) or "this element"
        if (given := say(context, TRUE) or "the elements on a path to this node") != "⊤":
            asked += f" | {given}"
        meaning, element = f"This weight is Pr({asked}) = {weight}.", edge - 2 * len(circuit.kind)
        if element < 0:
            return meaning, _independence(circuit, edge // 2, bdds, context, given)
        both = bdds.conjoin(event, context)
        given = say(both, TRUE) or "this element and those above it"
        return meaning, _independence(circuit, int(circuit.sub[element]), bdds, both, given)
    except TooLargeError:
        return as_choice, "The formulas of this circuit are too large to write out."


def _independence(circuit: Circuit, node: int, bdds: Bdds, condition: int, words: str) -> str:
    """That `node`'s variables are independent of all the variables that `condition` leaves open."""
    vtree, inside = circuit.vtree, set(circuit.vtree.scope(circuit.vnode[node]))
    others = (x for x in range(len(circuit.variables)) if x not in inside)
    if all(FALSE in bdds.cofactors(condition, x) for x in others):
        return "No independence is assumed here, because all the variables so far have been fixed."
    names = scope_text(vtree, circuit.vnode[node], _MOST_NAMES, circuit.columns)
    given = "" if words == "⊤" else f"given {words}, "
    return f"The circuit assumes an independence here: {given}no other variable tells anything about {names}."


def _words(describer: Describer, circuit: Circuit, formula: int, given: int) -> str | None:
    """What `formula` adds to `given`, in the columns' words. None if no short way to say that was found."""
    expr = describer.describe_under(formula, given)
    return words if expr and len(words := text(expr, circuit.columns)) <= _LONGEST_FORMULA else None


def _rows_sentence(circuit: Circuit, edge: int, cases: Cases) -> str:
    counts, parent = edge_counts(circuit, cases.rows, cases.counts), circuit.schedule.parent
    taken, reaching = float(counts[edge]), float(counts[parent == parent[edge]].sum())
    if reaching < 0.005:
        return "No row of the table reaches this node, so this weight is a guess."
    frequency, rows = taken / reaching, amount(reaching, row_or_case(cases.counts))
    sentences = [f"Of the {rows} at this node, {amount(taken)} went this way: {fixed(frequency)}."]
    if (round(taken, 2) % 1 or round(reaching, 2) % 1) and (cases.rows == MISSING).any():
        sentences.append("A row with missing cells counts in part.")
    if abs(frequency - np.exp(circuit.log_parameters[edge])) > 0.02:
        sentences.append("The weight differs because of smoothing, held-out rows or an edit.")
    return " ".join(sentences)
