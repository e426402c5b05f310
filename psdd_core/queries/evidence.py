"""A model under evidence, and the distribution of each of its variables given that evidence."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from psdd_core.circuit.engine import evaluation
from psdd_core.circuit.fitting import uniform
from psdd_core.circuit.mixture import Psdd, by_structure, parts
from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.worlds import located
from psdd_core.logic.expression import TRUE, Expr, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.queries.conditioning import conditioned
from psdd_core.rows import MISSING, Floats, Rows

WIDE_LAYER = 500
"""A mixture is evaluated in one pass, unless its members average more elements than this per vtree level."""


class ImpossibleEvidenceError(PsddError):
    def __str__(self) -> str:
        return "The evidence is impossible: it has probability 0, so nothing can be concluded from it."


class ColumnDistribution(NamedTuple):
    column: Column
    probabilities: list[float]
    """The probability of each of the column's values."""
    impossible: list[bool]
    """For each value, whether the logic and the evidence rule it out. A weight of 0 does not count."""


class Posterior:
    """A model given some evidence. Impossible evidence raises ImpossibleEvidenceError.

    The literals among the evidence's conjuncts are cheap: they become `row`, whose other cells are missing,
    and which is fed to the circuit's leaves. The rest of the evidence is multiplied into the model.
    """

    def __init__(self, model: Psdd, given: Expr = TRUE) -> None:
        check_names(model, given)
        self.model, self.given = model, given
        self.row, self._rest = split_evidence(model.variables, given)
        product, log_rest = conditioned(model, self._rest)
        if product is None:
            raise ImpossibleEvidenceError
        layers = sum(circuit.vtree.heights[-1] for circuit, _ in parts(product))
        pieces = parts(product) if product.size > WIDE_LAYER * layers else [(product, 1.0)]
        self.pieces: list[tuple[Psdd, float]] = [(piece, np.log(w) + log_rest) for piece, w in pieces]
        """The model times the rest of the evidence, as a sum of models, each with its log weight."""
        self._logs = np.array([log + self._log_row(piece) for piece, log in self.pieces])
        self.log_evidence = min(0.0, float(np.logaddexp.reduce(self._logs)))
        if self.log_evidence == -np.inf:
            raise ImpossibleEvidenceError

    @cached_property
    def probabilities(self) -> Floats:
        """Pr(¬X | evidence) and Pr(X | evidence) for each variable X."""
        totals = np.zeros((len(self.row), 2))
        for (piece, _), share in zip(self.pieces, np.exp(self._logs - self.log_evidence), strict=True):
            totals += share * evaluation.value_probabilities(piece.schedule, piece.log_parameters, self.row)
        totals /= totals.sum(1, keepdims=True)  # so that what is certain is exactly 1
        return totals

    @cached_property
    def allowed(self) -> NDArray[np.bool_]:
        """For ¬X and X, whether the logic and the evidence allow it."""
        allowed, pieces = np.zeros((len(self.row), 2), bool), [piece for piece, _ in self.pieces]
        if sum(len(parts(piece)) for piece in pieces) < len(parts(self.model)):
            # A member was dropped because its weights rule out the evidence, yet its logic may allow it.
            products = (
                conditioned(uniform(group[0][0]), self._rest)[0] for group in by_structure(self.model)
            )
            pieces = [product for product in products if product]
        for schedule in {piece.schedule for piece in pieces}:
            allowed |= evaluation.allowed_values(schedule, self.row)
        return allowed

    def distributions(self) -> list[ColumnDistribution]:
        """The distribution of each column, given the evidence."""
        probabilities, allowed, found = self.probabilities.tolist(), self.allowed.tolist(), []
        for column, at in located(self.model.variables, self.model.columns):
            cells = [(at[0], 0), (at[0], 1)] if len(at) < len(column.values) else [(x, 1) for x in at]
            shares, ruled_out = [probabilities[x][v] for x, v in cells], [not allowed[x][v] for x, v in cells]
            found.append(ColumnDistribution(column, shares, ruled_out))
        return found

    def _log_row(self, piece: Psdd) -> float:
        if (self.row == MISSING).all():
            return 0.0
        return float(evaluation.summed_out(piece.schedule, piece.log_parameters, self.row[None])[0])


def split_evidence(variables: tuple[str, ...], given: Expr) -> tuple[Rows, Expr]:
    """The evidence's literals as a row with missing cells, and the conjunction of its other conjuncts."""
    index, row, rest = (
        {name: x for x, name in enumerate(variables)},
        np.full(len(variables), MISSING, np.int8),
        [],
    )
    for conjunct in Formula(given, variables).constraints:
        variable, value = (conjunct.args[0], 0) if conjunct.op == "not" else (conjunct, 1)
        if variable.op == "var" and row[index[variable.name]] != 1 - value:
            row[index[variable.name]] = value
        else:  # If two literals contradict each other, conditioning on the whole evidence will fail.
            rest.append(given if variable.op == "var" else conjunct)
    return row, conjunction(rest)


def check_names(model: Psdd, expr: Expr) -> None:
    known = set(model.variables)
    for name in expr.names():
        if name not in known:
            raise PsddError(f"The circuit has no variable {name}.")
