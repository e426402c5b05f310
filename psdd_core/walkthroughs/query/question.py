"""A question put to a model, and its answer in words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from psdd_core.circuit import queries
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.evidence import Posterior
from psdd_core.circuit.fitting import set_weight
from psdd_core.circuit.likeliest import top_worlds
from psdd_core.circuit.mixture import Mixture, Psdd
from psdd_core.drawing.layout import shorten
from psdd_core.errors import PsddError
from psdd_core.figures import fixed, from_log, probability, whole
from psdd_core.logic.columns import Column
from psdd_core.logic.expression import TRUE, Expr
from psdd_core.logic.notation import label, text
from psdd_core.rows import Rows
from psdd_core.walkthroughs.query.answers import world_words

QuestionKind = Literal["probability", "marginals", "best", "entropy", "count"]
Edit = tuple[int, int, float]
"""A member of the mixture (0 for a circuit), one of its edges, and that edge's new weight."""

NOT_DETERMINISTIC = "In a mixture, or where elements overlap, a world has several paths."


class WordedAnswer(NamedTuple):
    asked: str
    value: str
    note: str = ""
    marginals: dict[str, float] | None = None
    """By what each variable says when it is true."""
    world: Rows | None = None
    words: str = ""
    """The world's."""


@dataclass(frozen=True)
class CircuitQuestion:
    model: Psdd
    kind: QuestionKind
    event: Expr = TRUE
    given: Expr = TRUE

    def say(self, expr: Expr) -> str:
        return brief(expr, self.model.columns)

    def answer(self) -> WordedAnswer:
        model, given = self.model, self.given
        evidence = "" if given == TRUE else f" given {self.say(given)}"
        match self.kind:
            case "probability":
                asked = f"Pr({self.say(self.event)}{'' if given == TRUE else f' | {self.say(given)}'})"
                return WordedAnswer(asked, probability(queries.probability(model, self.event, given), 4))
            case "marginals":
                labels = (label(variable, model.columns) for variable in model.variables)
                marginals = dict(zip(labels, queries.marginals(model, given).tolist(), strict=True))
                return WordedAnswer(f"Each variable's probability{evidence}", "", marginals=marginals)
            case "best":
                (row,), (log,), _, exact = top_worlds(Posterior(model, given), 1)
                note = f"{NOT_DETERMINISTIC} This is the best one found; a better one may exist." * (
                    not exact
                )
                asked, value = f"Most probable world{evidence}", f"Probability {from_log(log, 4)}"
                return WordedAnswer(asked, value, note, world=row, words=world_words(model, row))
            case "entropy":
                nats, exact = queries.entropy(model, given)
                doubt = f"{NOT_DETERMINISTIC} This is an estimate from {queries.ENTROPY_DRAWS:,} drawn rows."
                note = f"{fixed(nats)} nats. {doubt * (not exact)}"
                return WordedAnswer(f"Entropy{evidence}", f"{fixed(nats / math.log(2))} bits", note)
            case "count":
                count = queries.model_count(model, given)
                note = f"Exactly {count:,}." * (count >= 10**15)
                return WordedAnswer(f"Models{evidence}", whole(count, 15), note)


def brief(expr: Expr, columns: Sequence[Column]) -> str:
    return shorten(text(expr, columns), 70)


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
