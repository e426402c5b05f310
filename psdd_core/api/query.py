"""A model's answers to questions that are typed as formulas."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Unpack

import numpy as np

from psdd_core.api.events import EventLike, as_expr
from psdd_core.api.inputs import DataLike, as_names, log, read_for
from psdd_core.api.models import as_psdd
from psdd_core.api.options import Names, ReadingOptions
from psdd_core.circuit.mixture import Psdd
from psdd_core.circuit.model import Model
from psdd_core.logic.columns.column import modelled
from psdd_core.logic.columns.worlds import ColumnValue, plain_values
from psdd_core.logic.expression import TRUE
from psdd_core.logic.names import counted
from psdd_core.logic.printing.notation import text
from psdd_core.progress import Progress, silent
from psdd_core.queries import basic as queries
from psdd_core.queries.dependence import Dependence, dependence_graph, most_telling
from psdd_core.queries.divergence import Divergence, divergence
from psdd_core.queries.evidence import Posterior
from psdd_core.queries.filling import Filled
from psdd_core.queries.joint import JointCell, columns_named, joint_table
from psdd_core.queries.multiplication import check_comparable
from psdd_core.queries.reasons import reasons
from psdd_core.rows import Bools, Floats, Rows

if TYPE_CHECKING:
    from psdd_core.tables.editing import EditedTable


class FilledTable(NamedTuple):
    table: EditedTable
    """The caller's own table, in which only the gaps have changed."""
    impossible: Bools
    """Which rows the model rules out. They are left as they were."""
    exact: bool
    """Whether the values are certain to be the most probable ones."""


class Reason(NamedTuple):
    evidence: str
    """One piece of the evidence, as a formula."""
    without: float
    """The event's probability, given all the other pieces."""
    effect: float
    """How much the piece adds to that probability. It is negative if the piece speaks against the event."""


class Query:
    """A model's answers, each conditional on the same evidence. Make one with `query`.

    If the evidence has probability 0, the answers raise PsddError.

    >>> import psdd_core as psdd
    >>> psdd.query(psdd.sample("rain -> wet"), given="~wet")
    <Query given ¬wet: 2 columns>
    """

    def __init__(self, model: Psdd, given: EventLike | None = None) -> None:
        self.model, self.given = model, as_expr("" if given is None else given, model)

    def __repr__(self) -> str:
        evidence = (
            "with no evidence" if self.given == TRUE else f"given {text(self.given, self.model.columns)}"
        )
        columns = modelled(self.model.variables, self.model.columns)
        return f"<Query {evidence}: {counted(len(columns), 'column')}>"

    def probability(self, event: EventLike) -> float:
        """The probability of an event.

        Args:
            event: A formula or an assignment. In a formula, `|` means "or"; evidence goes in `given`. On a
                column that is cut into bins, a number stands for its whole bin, as `describe` shows.

        >>> import psdd_core as psdd
        >>> days = {"sky": ["rain", "sun", "sun", "fog"], "wet": [1, 1, 0, 0], "count": [400, 100, 300, 200]}
        >>> model = psdd.learn(days, "sky = rain -> wet")
        >>> round(psdd.query(model, given="wet").probability("sky = rain"), 1)
        0.8
        """
        return queries.probability(self.model, as_expr(event, self.model), self.given)

    def describe(self, event: EventLike) -> str:
        """The event as the model understands it, with each number replaced by its bin.

        Args:
            event: A formula or an assignment.

        >>> import psdd_core as psdd
        >>> model = psdd.sample("sky: fog, rain, sun; sky = rain -> wet")
        >>> psdd.query(model).describe("SKY = rain | !wet")
        'sky = rain ∨ ¬wet'
        """
        return text(as_expr(event, self.model), self.model.columns)

    def mean(self, column: str) -> float:
        """The expected value of a number column.

        Args:
            column: The column's name.

        >>> import psdd_core as psdd
        >>> round(psdd.query(psdd.sample("die: 1..2"), given="die > 1").mean("die"), 2)
        2.0
        """
        (wanted,) = columns_named(self._posterior, [str(column)])
        chances = next(chances for each, chances, _ in self._posterior.distributions() if each == wanted)
        return float(wanted.mean(np.array(chances)))

    def marginals(self) -> dict[str, float]:
        """The probability that each binary variable is true. For whole columns, see `distributions`.

        >>> import psdd_core as psdd
        >>> days = {"sky": ["rain", "sun", "sun", "fog"], "wet": [1, 1, 0, 0], "count": [400, 100, 300, 200]}
        >>> model = psdd.learn(days, "sky = rain -> wet")
        >>> round(psdd.query(model).marginals()["sky_rain"], 1)
        0.4
        """
        return dict(zip(self.model.variables, self._posterior.probabilities[:, 1].tolist(), strict=True))

    def distributions(self) -> dict[str, dict[ColumnValue, float]]:
        """For each column, the probability of each of its values.

        >>> import psdd_core as psdd
        >>> days = {"sky": ["rain", "sun", "sun", "fog"], "wet": [1, 1, 0, 0], "count": [400, 100, 300, 200]}
        >>> model = psdd.learn(days, "sky = rain -> wet")
        >>> sky = psdd.query(model, given="~wet").distributions()["sky"]
        >>> {value: round(probability, 1) for value, probability in sky.items()}
        {'fog': 0.4, 'rain': 0.0, 'sun': 0.6}
        """
        return {
            column.name: dict(zip(plain_values(column), probabilities, strict=True))
            for column, probabilities, _ in self._posterior.distributions()
        }

    def impossible_values(self) -> dict[str, list[ColumnValue]]:
        """The values that the logic and the evidence rule out, for each column that has such values.

        >>> import psdd_core as psdd
        >>> model = psdd.sample("sky: fog, rain, sun; sky = rain -> wet")
        >>> psdd.query(model, given="~wet").impossible_values()
        {'sky': ['rain'], 'wet': [1]}
        """
        return {
            column.name: [value for value, out in zip(plain_values(column), impossible, strict=True) if out]
            for column, _, impossible in self._posterior.distributions()
            if any(impossible)
        }

    def joint(self, columns: Names) -> list[JointCell]:
        """The joint distribution of a few columns, with all the other columns summed out.

        Args:
            columns: The columns' names, as a list or as text such as "sky, wet".

        Returns:
            An `assignment` and its `probability` for every combination of values, the likeliest first. The
            first is the marginal MAP assignment.

        >>> import psdd_core as psdd
        >>> model = psdd.learn({"A": [1, 1, 0], "B": [0, 1, 1], "C": [1, 0, 0], "count": [70, 20, 10]})
        >>> psdd.query(model).joint("A, B")[0].assignment
        {'A': 1, 'B': 0}
        """
        known = [column.name for column in modelled(self.model.variables, self.model.columns)]
        return joint_table(self._posterior, as_names(columns, known)).cells()

    def most_telling(self, column: str) -> list[Dependence]:
        """Which unobserved column would tell the most about this one, by their mutual information.

        Args:
            column: The name of the column that you want to know.

        Returns:
            For each `other` column, the most informative first: the mutual information in `nats`, and the
            `share` of this column's entropy that it removes.

        >>> import psdd_core as psdd
        >>> psdd.query(psdd.sample("A <-> B", variables="C")).most_telling("A")[0].other
        'B'
        """
        return most_telling(self._posterior, str(column))

    def dependences(self) -> list[Dependence]:
        """The pairs of columns that depend on each other directly, the strongest first.

        Each has its `column`, the `other`, and their mutual information in `nats`. Of three columns that all
        depend on each other, the weakest pair is left out.

        >>> import psdd_core as psdd
        >>> strongest = psdd.query(psdd.sample("A <-> B")).dependences()[0]
        >>> strongest.column, strongest.other, round(strongest.nats, 3)
        ('A', 'B', 0.693)
        """
        return dependence_graph(self._posterior)

    def reasons(self, event: EventLike) -> list[Reason]:
        """How the probability of an event changes when each piece of the evidence is left out.

        Args:
            event: A formula or an assignment.

        Returns:
            For each piece of `evidence`, the largest effect first: the probability `without` that piece, and
            the `effect`, which is how much the piece adds to it. The effects need not add up.

        >>> import psdd_core as psdd
        >>> psdd.query(psdd.sample("A <-> B"), given="A").reasons("B")
        [Reason(evidence='A', without=0.5, effect=0.5)]
        """
        found = reasons(self.model, as_expr(event, self.model), self.given)
        return [Reason(text(piece, self.model.columns), without, effect) for piece, without, effect in found]

    def divergence(self, other: Model) -> Divergence:
        """The Kullback-Leibler divergence KL(this model ‖ other), with both conditional on the evidence.

        Args:
            other: A model over the same variables.

        Returns:
            The divergence in `nats`, and whether it is `exact` or else estimated from drawn rows. It is
            infinite if `other` rules out a world that this model allows.

        >>> import psdd_core as psdd
        >>> round(psdd.query(psdd.sample("A & B")).divergence(psdd.sample("A <-> B")).nats, 3)
        0.693
        """
        check_comparable(conditioned := self._conditioned, other := as_psdd(other, "compared"))
        if queries.probability(other, self.given) == 0:
            return Divergence(math.inf, exact=True)
        return divergence(conditioned, queries.condition(other, self.given))

    def most_probable(self) -> queries.World:
        """The most probable world (the MPE): its `assignment`, its `probability`, and whether it is `exact`.

        The search is exact for a deterministic circuit. For a mixture it may miss a more probable world.

        >>> import psdd_core as psdd
        >>> days = {"sky": ["rain", "sun", "sun", "fog"], "wet": [1, 1, 0, 0], "count": [400, 100, 300, 200]}
        >>> model = psdd.learn(days, "sky = rain -> wet")
        >>> psdd.query(model).most_probable().assignment
        {'sky': 'rain', 'wet': 1}
        """
        return self.top_worlds(1)[0]

    def top_worlds(self, count: int) -> list[queries.World]:
        """The most probable worlds, the likeliest first, each as `most_probable` gives it.

        Args:
            count: How many worlds to find. Worlds of probability 0 are never listed, so there may be fewer.

        >>> import psdd_core as psdd
        >>> days = {"sky": ["rain", "sun", "sun", "fog"], "wet": [1, 1, 0, 0], "count": [400, 100, 300, 200]}
        >>> model = psdd.learn(days, "sky = rain -> wet")
        >>> [world.assignment["sky"] for world in psdd.query(model, given="~wet").top_worlds(5)]
        ['sun', 'fog']
        """
        return queries.likeliest_worlds(self._posterior, count)

    def entropy(self) -> queries.Entropy:
        """The entropy in `nats`, and whether it is `exact` or else estimated from drawn rows.

        >>> import psdd_core as psdd
        >>> days = {"sky": ["rain", "sun", "sun", "fog"], "wet": [1, 1, 0, 0], "count": [400, 100, 300, 200]}
        >>> model = psdd.learn(days, "sky = rain -> wet")
        >>> round(psdd.query(model, given="~wet").entropy().nats, 1)
        0.7
        """
        return queries.entropy(self.model, self.given)

    def model_count(self) -> int:
        """How many worlds the model's logic and the evidence both allow, whatever their probability.

        >>> import psdd_core as psdd
        >>> model = psdd.sample("sky: fog, rain, sun; sky = rain -> wet")
        >>> psdd.query(model).model_count()
        5
        """
        return queries.model_count(self.model, self.given)

    def draw_rows(self, count: int, seed: int = 0) -> Rows:
        """Draw random rows, as an array of 0s and 1s with a column for each of `model.variables`.

        Args:
            count: How many rows to draw.
            seed: The same seed draws the same rows.

        >>> import psdd_core as psdd
        >>> model = psdd.sample("sky: fog, rain, sun; sky = rain -> wet")
        >>> psdd.query(model).draw_rows(10).shape
        (10, 4)
        """
        return queries.draw_rows(self.model, count, self.given, seed)

    def draw_table(self, count: int, seed: int = 0) -> EditedTable:
        """Draw random rows, as a table with the columns' own values. Use its `frame()` or `save(path)`.

        Args:
            count: How many rows to draw.
            seed: The same seed draws the same rows.

        >>> import psdd_core as psdd
        >>> model = psdd.sample("sky: fog, rain, sun; sky = rain -> wet")
        >>> psdd.query(model, given="sky = rain").draw_table(2).frame()["sky"].tolist()
        ['rain', 'rain']
        """
        from psdd_core.tables.writing import drawn

        return drawn(self.model, self.draw_rows(count, seed), seed)

    def fill_missing(self, data: DataLike) -> Filled:
        """Give each missing cell its most probable value, as 0s and 1s over `model.variables`.

        Args:
            data: The table, in any form that `read_data` takes.

        Returns:
            The filled `rows`, a mask of the `impossible` rows, and whether the search was `exact`.

        >>> import psdd_core as psdd
        >>> model = psdd.sample("sky: fog, rain, sun; sky = rain -> wet")
        >>> psdd.query(model).fill_missing({"sky": ["rain"], "wet": [None]}).rows.tolist()
        [[0, 1, 0, 1]]
        """
        from psdd_core.tables.filling import fill_rows

        return fill_rows(self._conditioned, read_for(self.model, data))

    def fill_table(
        self, data: DataLike, progress: Progress = silent, **reading: Unpack[ReadingOptions]
    ) -> FilledTable:
        """Fill in the gaps of your own table, and change nothing else in it.

        A gap gets its most probable value, or its expected value in a column of measurements.

        Args:
            data: The table, in any form that `read_data` takes.
            progress: A function that is called with the fraction done and a message.
            **reading: Options of `read_data`, such as `header` and `missing`.

        Returns:
            The filled `table`, a mask of the `impossible` rows, and whether the search was `exact`.

        >>> import psdd_core as psdd
        >>> days = {"sky": ["rain", "sun", "sun", "fog"], "wet": [1, 1, 0, 0], "count": [400, 100, 300, 200]}
        >>> model = psdd.learn(days, "sky = rain -> wet")
        >>> psdd.query(model).fill_table({"sky": [None], "wet": [0]}).table.frame()["sky"].tolist()
        ['sun']
        """
        from psdd_core.tables.filling import fill_table

        filling = fill_table(
            self._conditioned, dataset := read_for(self.model, data, None, **reading), progress
        )
        for note in filling.notes:
            log.warning("%s: %s", dataset.name, note)
        return FilledTable(filling.table, filling.impossible, filling.exact)

    def log_likelihoods(self, data: DataLike) -> Floats:
        """The natural logarithm of each row's probability, which is -inf for an impossible row.

        Args:
            data: The table, in any form that `read_data` takes. Missing cells are summed out.

        >>> import psdd_core as psdd
        >>> days = {"sky": ["rain", "sun", "sun", "fog"], "wet": [1, 1, 0, 0], "count": [400, 100, 300, 200]}
        >>> model = psdd.learn(days, "sky = rain -> wet")
        >>> psdd.query(model).log_likelihoods({"sky": ["rain", "rain"], "wet": [1, 0]}).round(1).tolist()
        [-0.9, -inf]
        """
        return read_for(self.model, data).log_likelihoods(self._conditioned)

    @cached_property
    def _posterior(self) -> Posterior:
        return Posterior(self.model, self.given)

    @cached_property
    def _conditioned(self) -> Psdd:
        return queries.condition(self.model, self.given)


def query(model: Model, given: EventLike | None = None) -> Query:
    """Ask a model questions. The methods of the result give the answers.

    Args:
        model: A circuit, a mixture or a Chow-Liu tree.
        given: The evidence: any formula, or an assignment such as `{"sky": "rain"}` or a row of a data frame.

    >>> import psdd_core as psdd
    >>> query(psdd.sample("rain -> wet"), given="rain").probability("wet")
    1.0
    """
    return Query(as_psdd(model, "queried"), given)
