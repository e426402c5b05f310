"""The answers of the command `query`, as lines for people and as JSON fields."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from psdd_core.cli.common import Report, progress_bar

if TYPE_CHECKING:
    from psdd_core.api.query import Query
    from psdd_core.queries.basic import World

_JOINT_LINES = 50
"""The most cells of a joint table that are printed. The JSON has all of them."""


class Answers:
    """Each method answers one question, and adds the answer to the `report`.

    Formulas are printed as the model understood them. The typed text could make `a | b` pass for a
    conditional probability, or the probability of a whole bin pass for that of `age = 34`.
    """

    def __init__(self, query: Query, given: str) -> None:
        self.query, self.report, self._given = query, Report(), ""
        self.report.add(event="true", probability=1.0)  # These are replaced if an event is asked about.
        if given.strip():
            self.report.add(given=(evidence := query.describe(given)))
            self._given = f" given {evidence}"

    def probability(self, event: str) -> None:
        probability, asked = self.query.probability(event), self.query.describe(event)
        self.report.add(
            f"Probability of {asked}{self._given}: {probability:.10g}", probability=probability, event=asked
        )
        if "|" in event and not self._given:
            self.report.add('Here | means "or". For a conditional probability, put the evidence in --given.')

    def why(self, event: str) -> None:
        reasons = self.query.reasons(event)
        self.report.add(reasons=[reason._asdict() for reason in reasons])
        for evidence, without, effect in reasons:
            self.report.add(f"Without {evidence} it is {without:.4g}, so that piece adds {effect:+z.4f}.")

    def distributions(self) -> None:
        distributions, impossible = self.query.distributions(), self.query.impossible_values()
        self.report.add(marginals=self.query.marginals(), distributions=distributions, impossible=impossible)
        for name, chances in distributions.items():
            # A true-or-false column needs only one line, for true.
            is_truth = list(chances) == [0, 1] and name in self.query.model.variables
            for value, chance in [(1, chances[1])] if is_truth else chances.items():
                event = name if is_truth else _cell(name, value, " ")
                remark = " (impossible)" if value in impossible.get(name, ()) else ""
                self.report.add(f"Probability of {event}{self._given}: {chance:.10g}{remark}")

    def mean(self, column: str) -> None:
        mean = self.query.mean(column)
        self.report.add(f"Expected value of {column}{self._given}: {mean:.10g}", mean=mean)

    def joint(self, columns: str) -> None:
        cells = self.query.joint(columns)
        self.report.add(f"Joint distribution{self._given}:", joint=[cell._asdict() for cell in cells])
        for cell in cells[:_JOINT_LINES]:
            self.report.add(f"{cell.probability:<16.10g} {_values(cell.assignment)}")
        if len(cells) > _JOINT_LINES:
            self.report.add(f"These are the likeliest of {len(cells):,} combinations. --json gives them all.")

    def telling(self, column: str) -> None:
        ranked = self.query.most_telling(column)
        heading = f"What each column tells about {column}{self._given}:"
        self.report.add(
            heading if ranked else "The evidence leaves no other column open.",
            telling=[{"column": each.other, "nats": each.nats, "share": each.share} for each in ranked],
        )
        for each in ranked:
            self.report.add(f"{each.other}: {each.nats:.4f} nats, {each.share:.1%} of the uncertainty")

    def dependences(self) -> None:
        links = self.query.dependences()
        self.report.add(
            f"Direct dependences{self._given}:"
            if links
            else f"No two columns depend on each other{self._given}.",
            dependences=[{"columns": [link.column, link.other], "nats": link.nats} for link in links],
        )
        for link in links:
            self.report.add(f"{link.column} and {link.other}: {link.nats:.4f} nats")

    def divergence(self, other: str) -> None:
        from psdd_core import api

        nats, exact = self.query.divergence(api.load(other))
        line = f"Kullback-Leibler divergence of {other} from the model{self._given}: {nats:.10g} nats"
        self.report.add(line, divergence=nats, divergence_exact=exact)
        if not exact:
            self.report.add("This is not exact: it is estimated from drawn rows.")

    def mpe(self) -> None:
        world = self.query.most_probable()
        line = f"Most probable world{self._given}: {_values(world.assignment)}"
        self.report.add(line, assignment=world.assignment, probability=world.probability)
        self.report.add(f"Its probability: {_chance(world)}", assignment_probability=world.probability)
        self.report.add(_inexact(world.exact, "a more probable world may exist"), exact=world.exact)

    def top(self, count: int) -> None:
        worlds = self.query.top_worlds(count)
        self.report.add(f"Most probable worlds{self._given}:", worlds=[world._asdict() for world in worlds])
        for rank, world in enumerate(worlds, 1):
            self.report.add(f"{rank}. {_chance(world)}  {_values(world.assignment)}")
        sure = sum(world.exact for world in worlds)
        missed = f"more probable worlds may be missing from place {sure + 1} on"
        self.report.add(_inexact(sure == len(worlds), missed), top_exact=sure == len(worlds))

    def entropy(self) -> None:
        nats, exact = self.query.entropy()
        self.report.add(f"Entropy{self._given}: {nats:.10g} nats", entropy=nats, entropy_exact=exact)
        self.report.add(_inexact(exact, "the entropy is estimated from drawn rows"))

    def count(self) -> None:
        self.query.probability("true")  # refuses impossible evidence, as every other answer does
        models = self.query.model_count()
        self.report.add(f"Models{self._given}: {models:,}", models=str(models))

    def fill(self, path: str, reading: dict[str, Any], out: str) -> None:
        with progress_bar() as progress:
            table, impossible, exact = self.query.fill_table(path, progress, **reading)
        self.report.add(f"Cells filled in: {table.filled_cells:,}.", filled_cells=table.filled_cells)
        left = int(impossible.sum())
        self.report.add(f"Impossible rows, left as they were: {left:,}.", impossible_rows=left)
        self.report.add(_inexact(exact, "more probable values may exist"), fill_exact=exact)
        self.report.add_table(table, out, "filled")


def _values(assignment: Mapping[str, object]) -> str:
    plain = all(isinstance(value, int) for value in assignment.values())
    return (" " if plain else ", ").join(
        _cell(name, value, "" if plain else " ") for name, value in assignment.items()
    )


def _cell(name: str, value: object, space: str) -> str:
    text = "?" if value is None else str(value)
    if text.startswith(tuple("<>≤≥")):
        return f"{name} {text}"
    return f"{name} in {text}" if text.startswith(tuple("[(")) else f"{name}{space}={space}{text}"


def _chance(world: World) -> str:
    return f"{world.probability:.10g}" if world.probability else "below 1e-300"


def _inexact(exact: bool, consequence: str) -> str:
    return "" if exact else f"This is not exact: the model is not deterministic, so {consequence}."
