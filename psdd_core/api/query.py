"""A model's answers to questions that are typed as formulas."""

from collections.abc import Mapping
from typing import TypeAlias

from psdd_core.api.inputs import DataLike, read_for
from psdd_core.api.models import as_psdd
from psdd_core.circuit import queries
from psdd_core.circuit.mixture import Psdd
from psdd_core.circuit.model import Model
from psdd_core.errors import PsddError
from psdd_core.logic.expression import Expr, conjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.logic.parser import declare, parse_over
from psdd_core.rows import Floats, Rows

Event: TypeAlias = str | Formula | Mapping[str, int]
"""A formula, or an assignment of 0 or 1 to some names."""


class Query:
    """Every answer is given the evidence. Impossible evidence raises PsddError.

    >>> import psdd_core as psdd
    >>> answers = psdd.query(psdd.sample("A xor B"), given="A")
    >>> answers.marginals(), answers.most_probable().assignment, answers.model_count()
    ({'A': 1.0, 'B': 0.0}, {'A': 1, 'B': 0}, 1)
    """

    def __init__(self, model: Psdd, given: Event = "") -> None:
        self.model, self.given = model, _expr(given, model)

    def probability(self, event: Event) -> float:
        return queries.probability(self.model, _expr(event, self.model), self.given)

    def marginals(self) -> dict[str, float]:
        """The probability that each variable is true."""
        return dict(
            zip(self.model.variables, queries.marginals(self.model, self.given).tolist(), strict=True)
        )

    def most_probable(self) -> queries.World:
        """Its `assignment` and `probability`, and whether it is `exact`."""
        return queries.most_probable(self.model, self.given)

    def entropy(self) -> queries.Entropy:
        """In `nats`, and whether it is `exact`."""
        return queries.entropy(self.model, self.given)

    def model_count(self) -> int:
        return queries.model_count(self.model, self.given)

    def draw_rows(self, count: int, seed: int = 0) -> Rows:
        return queries.draw_rows(self.model, count, self.given, seed)

    def fill_missing(self, data: DataLike) -> queries.Filled:
        """The `rows` with the most probable values filled in, the `impossible` ones, and `exact`."""
        return queries.fill_missing(
            queries.condition(self.model, self.given), read_for(self.model, data).rows
        )

    def log_likelihoods(self, data: DataLike) -> Floats:
        """For each row; -inf if it is impossible."""
        return queries.condition(self.model, self.given).log_likelihoods(read_for(self.model, data).rows)


def query(model: Model, given: Event = "") -> Query:
    """The answers of a circuit, a mixture or a Chow-Liu tree, given the evidence, which is any formula."""
    return Query(as_psdd(model, "queried"), given)


def _expr(event: Event, model: Psdd) -> Expr:
    if isinstance(event, str):
        return parse_over(event, model.variables)
    if isinstance(event, Formula):
        return declare(event, model.variables).expr
    for name, value in event.items():
        if value not in (0, 1):
            raise PsddError(f"{name} can be 0 or 1, but not {value!r}.")
    return conjunction(literal(name, bool(value)) for name, value in event.items())
