"""A question put to a model, and its answer in words."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from psdd_core.circuit import queries
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import set_weight
from psdd_core.circuit.mixture import Mixture, Psdd
from psdd_core.drawing.layout import shorten
from psdd_core.errors import PsddError
from psdd_core.figures import whole
from psdd_core.logic.expression import TRUE, Expr
from psdd_core.logic.notation import text
from psdd_core.rows import Floats, Rows

Kind = Literal["probability", "marginals", "best", "entropy", "count"]
Edit = tuple[int, int, float]
"""A member of the mixture (0 for a circuit), one of its edges, and that edge's new weight."""

NOT_DETERMINISTIC = "In a mixture, or where elements overlap, a world has several paths."


class Answer(NamedTuple):
    asked: str
    value: str
    note: str = ""
    marginals: Floats | None = None
    world: Rows | None = None


@dataclass(frozen=True)
class Question:
    model: Psdd
    kind: Kind
    event: Expr = TRUE
    given: Expr = TRUE

    def answer(self) -> Answer:
        model, given = self.model, self.given
        evidence = "" if given == TRUE else f" given {brief(given)}"
        match self.kind:
            case "probability":
                asked = f"Pr({brief(self.event)}{'' if given == TRUE else f' | {brief(given)}'})"
                return Answer(asked, f"{queries.probability(model, self.event, given):.4g}")
            case "marginals":
                return Answer(
                    f"Each variable's probability{evidence}", "", marginals=queries.marginals(model, given)
                )
            case "best":
                assignment, probability, exact = queries.most_probable(model, given)
                note = (
                    ""
                    if exact
                    else f"{NOT_DETERMINISTIC} This is the best one found; a better one may exist."
                )
                row = np.array([*assignment.values()], np.int8)
                return Answer(
                    f"Most probable world{evidence}",
                    f"Probability {probability:.4g}",
                    note,
                    world=row,
                )
            case "entropy":
                nats, exact = queries.entropy(model, given)
                note = (
                    ""
                    if exact
                    else f"{NOT_DETERMINISTIC} This is an estimate from {queries.ENTROPY_DRAWS:,} drawn rows."
                )
                return Answer(
                    f"Entropy{evidence}", f"{nats / math.log(2):.4g} bits", f"{nats:.4g} nats. {note}"
                )
            case "count":
                count = queries.model_count(model, given)
                return Answer(
                    f"Models{evidence}", whole(count, 15), f"Exactly {count:,}." * (count >= 10**15)
                )


def brief(expr: Expr) -> str:
    return shorten(text(expr), 70)


def members(model: Psdd) -> tuple[Circuit, ...]:
    return model.members if isinstance(model, Mixture) else (model,)


def edited(model: Psdd, edits: tuple[Edit, ...]) -> Psdd:
    circuits = list(members(model))
    for edit in edits:
        match edit:
            case (int(member), int(edge), int(weight) | float(weight)) if 0 <= member < len(circuits):
                circuits[member] = set_weight(circuits[member], edge, weight)
            case _:
                raise PsddError("The link's weights do not fit this circuit.")
    return replace(model, members=tuple(circuits)) if isinstance(model, Mixture) else circuits[0]
