"""A question put to a model, and its answer in words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from psdd_core.circuit.fitting import set_weight
from psdd_core.circuit.mixture import Mixture, Psdd, members
from psdd_core.drawing.layout import shorten
from psdd_core.errors import PsddError
from psdd_core.figures import fixed, from_log, probability, whole
from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import TRUE, Expr
from psdd_core.logic.printing.notation import label, text
from psdd_core.queries import basic as queries
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.likeliest import top_worlds
from psdd_core.rows import Rows
from psdd_core.walkthroughs.query.worlds import world_words

QuestionKind = Literal["probability", "marginals", "best", "entropy", "count"]
Edit = tuple[int, int, float]
"""An edited weight: the index of a mixture's member (0 for a circuit), an edge, and the new weight."""

NOT_DETERMINISTIC = "This model is a mixture, or a circuit that is not deterministic."
"""The reason why an answer may not be exact."""


class WordedAnswer(NamedTuple):
    """An answer as it is printed: the question, the main figure, and a remark."""

    asked: str
    value: str
    note: str = ""
    marginals: dict[str, float] | None = None
    """The probability that each binary variable is true, by a label such as "sky = rain"."""
    world: Rows | None = None
    """The most probable world, if that was asked for."""
    words: str = ""
    """That world as a formula."""


@dataclass(frozen=True)
class CircuitQuestion:
    """One kind of question about a model, given some evidence. Only "probability" uses `event`."""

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
                doubt = f"{NOT_DETERMINISTIC} A more probable world than this one may exist."
                note = "" if exact else doubt
                asked, value = f"Most probable world{evidence}", f"Probability {from_log(log, 4)}"
                return WordedAnswer(asked, value, note, world=row, words=world_words(model, row))
            case "entropy":
                nats, exact = queries.entropy(model, given)
                doubt = f"{NOT_DETERMINISTIC} This is an estimate from {queries.ENTROPY_DRAWS:,} drawn rows."
                note = f"{fixed(nats)} nats." if exact else f"{fixed(nats)} nats. {doubt}"
                return WordedAnswer(f"Entropy{evidence}", f"{fixed(nats / math.log(2))} bits", note)
            case "count":
                count = queries.model_count(model, given)
                note = f"Exactly {count:,}." if count >= 10**15 else ""
                return WordedAnswer(f"Models{evidence}", whole(count, 15), note)


def brief(expr: Expr, columns: Sequence[Column]) -> str:
    """The formula in the columns' own words, cut short to fit in a sentence."""
    return shorten(text(expr, columns), 70)


def edited(model: Psdd, edits: tuple[Edit, ...]) -> Psdd:
    """The model with the edits applied in order. A malformed edit, as from a link, is refused."""
    circuits = list(members(model))
    for edit in edits:
        match edit:
            case (int(member), int(edge), int(weight) | float(weight)) if 0 <= member < len(circuits):
                circuits[member] = set_weight(circuits[member], edge, weight)
            case _:
                raise PsddError("The link's weights do not fit this circuit.")
    return replace(model, members=tuple(circuits)) if isinstance(model, Mixture) else circuits[0]
