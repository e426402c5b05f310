"""A model's answers to questions that are typed as formulas."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from psdd_core.api.inputs import DataLike, read_for
from psdd_core.api.models import as_psdd
from psdd_core.circuit import queries
from psdd_core.circuit.evidence import Posterior
from psdd_core.circuit.filling import Filled, fill_missing
from psdd_core.circuit.mixture import Psdd
from psdd_core.circuit.model import Model
from psdd_core.errors import PsddError
from psdd_core.logic.binding import Binder
from psdd_core.logic.columns import modelled
from psdd_core.logic.expression import Expr, conjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import match_names
from psdd_core.logic.parser import parse_over
from psdd_core.logic.truth import Bools
from psdd_core.logic.values import one_of, places_of
from psdd_core.logic.worlds import ColumnValue, plain_values
from psdd_core.rows import Floats, Progress, Rows, silent

if TYPE_CHECKING:
    from psdd_core.tables.editing import EditedTable

EventLike: TypeAlias = str | Formula | Mapping[str, Any]
"""A formula, or a value for each of some names."""


class FilledTable(NamedTuple):
    table: EditedTable
    impossible: Bools
    exact: bool


class Query:
    """Every answer is given the evidence. Impossible evidence raises PsddError.

    >>> import psdd_core as psdd
    >>> answers = psdd.query(psdd.sample("sky: fog, rain, sun; sky = rain -> Wet"), given="~Wet")
    >>> answers.impossible_values(), answers.model_count()
    ({'sky': ['rain'], 'Wet': [1]}, 2)
    >>> sorted(world.assignment["sky"] for world in answers.top_worlds(5))
    ['fog', 'sun']
    """

    def __init__(self, model: Psdd, given: EventLike = "") -> None:
        self.model, self.given = model, _expr(given, model)

    def probability(self, event: EventLike) -> float:
        return queries.probability(self.model, _expr(event, self.model), self.given)

    def marginals(self) -> dict[str, float]:
        """The probability that each binary variable is true."""
        return dict(zip(self.model.variables, self._posterior.probabilities[:, 1].tolist(), strict=True))

    def distributions(self) -> dict[str, dict[ColumnValue, float]]:
        """For each column, the probability of each of its values."""
        return {
            column.name: dict(zip(plain_values(column), probabilities, strict=True))
            for column, probabilities, _ in self._posterior.distributions()
        }

    def impossible_values(self) -> dict[str, list[ColumnValue]]:
        """The values that the logic and the evidence rule out, for the columns that have any."""
        return {
            column.name: [value for value, out in zip(plain_values(column), impossible, strict=True) if out]
            for column, _, impossible in self._posterior.distributions()
            if any(impossible)
        }

    def most_probable(self) -> queries.World:
        """Its `assignment` and `probability`, and whether it is `exact`."""
        return self.top_worlds(1)[0]

    def top_worlds(self, count: int) -> list[queries.World]:
        """The likeliest first. There are fewer where fewer have any probability."""
        return queries.likeliest_worlds(self._posterior, count)

    def entropy(self) -> queries.Entropy:
        """In `nats`, and whether it is `exact`."""
        return queries.entropy(self.model, self.given)

    def model_count(self) -> int:
        return queries.model_count(self.model, self.given)

    def draw_rows(self, count: int, seed: int = 0) -> Rows:
        return queries.draw_rows(self.model, count, self.given, seed)

    def draw_table(self, count: int, seed: int = 0) -> EditedTable:
        """The same rows in the columns' words: see its `frame()` and `save(path)`."""
        from psdd_core.tables.answers import drawn

        return drawn(self.model, self.draw_rows(count, seed))

    def fill_missing(self, data: DataLike) -> Filled:
        """The `rows` with the most probable values filled in, the `impossible` ones, and `exact`."""
        return fill_missing(self._conditioned, read_for(self.model, data).rows)

    def fill_table(self, data: DataLike, progress: Progress = silent, **reading: Any) -> FilledTable:
        """Likewise, but as the user's own `table`, in which nothing but the gaps has changed."""
        from psdd_core.tables.answers import filled

        dataset = read_for(self.model, data, **reading)
        rows, impossible, exact = fill_missing(self._conditioned, dataset.rows, progress)
        return FilledTable(filled(dataset, rows), impossible, exact)

    def log_likelihoods(self, data: DataLike) -> Floats:
        """For each row; -inf if it is impossible."""
        return self._conditioned.log_likelihoods(read_for(self.model, data).rows)

    @cached_property
    def _posterior(self) -> Posterior:
        return Posterior(self.model, self.given)

    @cached_property
    def _conditioned(self) -> Psdd:
        return queries.condition(self.model, self.given)


def query(model: Model, given: EventLike = "") -> Query:
    """The answers of a circuit, a mixture or a Chow-Liu tree, given the evidence, which is any formula."""
    return Query(as_psdd(model, "queried"), given)


def _expr(event: EventLike, model: Psdd) -> Expr:
    if isinstance(event, str):
        return parse_over(event, model.variables, model.columns)
    columns = {column.name: column for column in modelled(model.variables, model.columns)}
    if isinstance(event, Formula):
        return Binder([*columns.values()]).bind((event.typed or event).expr)
    # A frame's row is an assignment too, and its gaps say nothing.
    cells = {
        str(name): value
        for name, value in event.items()
        if str(value) not in ("nan", "<NA>") and value is not None
    }
    spelled, parts = match_names(cells, columns), []
    for name, value in cells.items():
        column = columns.get(spelled.get(name, ""))
        if column and (column.kind != "binary" or isinstance(value, str)):
            parts.append(one_of(column, places_of(column, [str(value)])))
        elif value in (0, 1):
            parts.append(literal(name, bool(value)))
        else:
            raise PsddError(f"{name} can be 0 or 1, but not {value!r}.")
    return Binder([*columns.values()]).bind(conjunction(parts))
