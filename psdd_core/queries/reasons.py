"""Why an answer is what it is: how its probability moves when each piece of the evidence is left out."""

from collections import defaultdict
from typing import NamedTuple

from psdd_core.circuit.mixture import Psdd
from psdd_core.logic.expression import TRUE, Expr, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.queries.basic import probability


class Reason(NamedTuple):
    evidence: Expr
    """One piece of the evidence."""
    without: float
    """The event's probability, given all the other pieces."""
    effect: float
    """How much the piece adds to that probability. A piece that speaks against the event is negative."""


def reasons(model: Psdd, event: Expr, given: Expr) -> list[Reason]:
    """A reason for each piece of the evidence, with the largest effect first.

    The effects need not add up, because one piece can stand in for another.
    """
    answer, pieces, found = probability(model, event, given), _pieces(model, given), []
    for i, piece in enumerate(pieces):
        without = probability(model, event, conjunction(pieces[:i] + pieces[i + 1 :]))
        found.append(Reason(piece, without, answer - without))
    return sorted(found, key=lambda reason: -abs(reason.effect))


def _pieces(model: Psdd, given: Expr) -> list[Expr]:
    """Conjuncts about the same columns make one piece, as the two ends of a range do."""
    column_of = {variable: column.name for column in model.columns for variable in column.variables}
    groups = defaultdict(list)
    for conjunct in Formula(given, model.variables).constraints:
        if conjunct != TRUE:
            groups[frozenset(column_of.get(name, name) for name in conjunct.names())].append(conjunct)
    return [conjunction(group) for group in groups.values()]
