"""The evidence that the user has entered on the Query page: a typed formula, and clicks on values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import TRUE, Expr, conjunction, literal
from psdd_core.queries.evidence import ImpossibleEvidenceError, Posterior

Click = tuple[str, int]
"""A binary variable, and the truth value that a click gave it."""


@dataclass(frozen=True)
class EnteredEvidence:
    """A typed formula and the clicked values.

    A range of a number column is entered as clicks that make the bins outside the range false.
    """

    typed: Expr = TRUE
    clicks: tuple[Click, ...] = ()

    @property
    def expr(self) -> Expr:
        return conjunction([self.typed, *(literal(name, bool(truth)) for name, truth in self.clicks)])

    def clicked_parts(self, columns: Sequence[Column]) -> list[Expr]:
        """What each click says. All the clicks on one number column make a single part, its range."""
        ranges = {
            variable: column for column in columns if column.kind == "number" for variable in column.variables
        }
        groups: dict[Column | str, list[Expr]] = {}
        for name, truth in self.clicks:
            groups.setdefault(ranges.get(name, name), []).append(literal(name, bool(truth)))
        return [conjunction(literals) for literals in groups.values()]

    def posterior(self, prior: Posterior) -> Posterior | None:
        """The model of `prior` given this evidence, or None if the evidence has probability 0."""
        try:
            return prior if self.expr == TRUE else Posterior(prior.model, self.expr)
        except ImpossibleEvidenceError:
            return None


def valid_clicks(clicks: Sequence[Any], variables: Sequence[str]) -> tuple[Click, ...]:
    """The clicks that are well formed and name one of `variables`.

    Clicks come from the browser or from a link, and may have been made on another circuit.

    >>> valid_clicks([["A", 1], ["Z", 1], ["B", 2], 7], ["A", "B"])
    (('A', 1),)
    """
    known = set(variables)
    pairs = (click for click in clicks if isinstance(click, tuple | list) and len(click) == 2)
    kept = {
        name: int(truth)
        for name, truth in pairs
        if isinstance(name, str) and name in known and truth in (0, 1)
    }
    return tuple(kept.items())
