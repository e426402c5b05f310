"""Short rules that a table obeys without exception, and that chance would not explain.

A rule says that some conditions never hold together. `island = Torgersen -> species = Adelie` says that no
row has both `island = Torgersen` and `species ≠ Adelie`. So the search counts the rows for each pair of
conditions, and puts each count of 0 to Fisher's exact test. Rules with two premises come from the same
search, within the rows that meet the first premise.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from psdd_core import limits
from psdd_core.circuit.mixture import Psdd
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.values import one_of
from psdd_core.logic.expression import Expr, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.logic.printing.notation import text
from psdd_core.logic.truth import holds
from psdd_core.queries.basic import probability
from psdd_core.rows import MISSING, Cases, Floats, Indices
from psdd_core.tables.dataset import Dataset

MOST_RULES = 12
MOST_RULES_ON_THE_SAME_COLUMNS = 3
FALSE_ALARMS = 0.001
"""An upper bound on the probability that any rule is suggested for a table of independent columns."""
_MOST_CONDITIONS_FOR_TWO_PREMISES = 400
_CANDIDATES = 2_000
"""Each search considers at most this many pairs of conditions with a count of 0: the most surprising."""
_ROWS_AT_A_TIME = 20_000


class SuggestedRule(NamedTuple):
    formula: str
    """As it would be typed."""
    rows: int | float
    """How many rows meet the rule's premises and have a value for its conclusion. Counts weigh the rows."""
    expr: Expr
    """The same rule over the dataset's binary variables."""


class RuleWorth(NamedTuple):
    breaking: int | float
    """How many of the held-out rows break the rule."""
    nats_per_row: float
    """What the other rows gain in log-likelihood, on average, once the model obeys the rule."""


class _Condition(NamedTuple):
    column: Column
    values: frozenset[int]
    is_threshold: bool

    @property
    def opposite(self) -> "_Condition":
        return self._replace(values=frozenset(range(len(self.column.values))) - self.values)

    @property
    def names_one_value(self) -> bool:
        return len(self.values) == 1 and not self.is_threshold

    @property
    def expr(self) -> Expr:
        return one_of(self.column, self.values)


class _Candidate(NamedTuple):
    surprise: float
    """Minus the log of the probability that independent columns would obey the rule."""
    premises: tuple[_Condition, ...]
    conclusion: _Condition
    rows: float

    @property
    def expr(self) -> Expr:
        return Expr("implies", (conjunction(each.expr for each in self.premises), self.conclusion.expr))

    @property
    def forbidden(self) -> tuple[_Condition, ...]:
        """The conditions that never hold together."""
        return *self.premises, self.conclusion.opposite

    def follows_from(self, other: "_Candidate") -> bool:
        own = {each.column.name: each.values for each in self.forbidden}
        return all(
            each.column.name in own and own[each.column.name] <= each.values for each in other.forbidden
        )


def suggest_rules(dataset: Dataset) -> list[SuggestedRule]:
    """The most telling rules first. No rule follows from the formula, or from one earlier rule."""
    limits.check(
        len(dataset.formula.variables), limits.PAIRED_VARIABLES, "A table to search for rules", "values"
    )
    candidates = sorted(_candidates(dataset), key=lambda each: -each.surprise)
    chosen: list[_Candidate] = []
    used: Counter[object] = Counter()
    for rule in candidates:
        if (
            len(chosen) < MOST_RULES
            and all(used[key] < most for key, most in _quotas(rule))
            and not any(rule.follows_from(earlier) for earlier in chosen)
            and _can_be_broken(rule, dataset.formula)
        ):
            chosen.append(rule)
            used.update(key for key, _ in _quotas(rule))
    return [
        SuggestedRule(_typed(each, dataset.formula.columns), _plain(each.rows), each.expr) for each in chosen
    ]


def worth(model: Psdd, rule: Expr, held_out: Cases) -> RuleWorth:
    """What a rule is worth on rows that neither the model nor the search for rules has seen.

    Conditioning on the rule divides each remaining world's probability by Pr(rule), a gain of -log Pr(rule).
    """
    breaks = ~holds(rule, model.variables, held_out.rows)
    return RuleWorth(_plain(held_out.weights[breaks].sum()), abs(math.log(probability(model, rule))))


def _conditions(column: Column) -> list[_Condition]:
    """Each condition on a column, followed by its opposite. Numbers get thresholds as well as values."""
    count = len(column.values)
    singles = [] if column.cuts else range(1 if count == 2 else count)
    found = [_Condition(column, frozenset([value]), is_threshold=False) for value in singles]
    if column.kind == "number":
        stops = range(1, count) if column.cuts else range(2, count - 1)
        found += [_Condition(column, frozenset(range(stop)), is_threshold=True) for stop in stops]
    return [each for condition in found for each in (condition, condition.opposite)] if count > 1 else []


def _candidates(dataset: Dataset) -> Iterator[_Candidate]:
    conditions, blocks = [], []
    for slot, column in enumerate(dataset.located):
        conditions += (own := _conditions(column))
        # The last row of this table serves the gaps, which meet no condition.
        meets = [[value in each.values for each in own] for value in range(len(column.values) + 1)]
        blocks.append(np.array(meets, bool)[dataset.places[:, slot].clip(MISSING)])
    met, weights = np.hstack(blocks), dataset.cases.weights
    together = _counts_together(met, weights)
    i, j = np.nonzero(np.triu(together == 0))
    yield from _rules(conditions, together, (i, j), _surprise_of_pairs(together, i, j), ())

    # A threshold fits the rows at hand so easily that rules with two premises get no thresholds.
    exact = np.flatnonzero([not each.is_threshold for each in conditions])
    if len(exact) > _MOST_CONDITIONS_FOR_TWO_PREMISES:
        return
    conditions, met, together = [conditions[i] for i in exact], met[:, exact], together[np.ix_(exact, exact)]
    for k, first in enumerate(conditions):
        if first.names_one_value:
            within = _counts_together(met[met[:, k]], weights[met[:, k]])
            i, j = np.nonzero(np.triu((within == 0) & (together > 0)))
            # The first premise must matter too, or it merely steps around a shorter rule's few exceptions.
            surprises = [_surprise_of_pairs(within, i, j)] + [
                _surprise(within[a, b ^ 1], together[a, b], together[a, b ^ 1] - within[a, b ^ 1])
                for a, b in ((i, j), (j, i))
            ]
            yield from _rules(conditions, within, (i, j), np.min(surprises, axis=0), (first,))


def _surprise_of_pairs(together: Floats, i: Indices, j: Indices) -> Floats:
    # Conditions 2n and 2n + 1 are opposites, so `i ^ 1` is the opposite of condition i.
    return _surprise(together[i, j ^ 1], together[i ^ 1, j], together[i ^ 1, j ^ 1])


def _surprise(only_first: Floats, only_second: Floats, neither: Floats) -> Floats:
    """Minus the log of Fisher's probability that no row meets both of two conditions."""
    total = only_first + only_second + neither
    logs = gammaln(np.array([total, neither, only_first + neither, only_second + neither]).clip(0) + 1)
    return np.asarray(logs[0] + logs[1] - logs[2] - logs[3])


def _counts_together(met: NDArray[np.bool_], weights: Floats) -> Floats:
    """For each two conditions, how many rows meet both."""
    counts = np.zeros((met.shape[1],) * 2)
    for start in range(0, len(met), _ROWS_AT_A_TIME):
        block = met[start : start + _ROWS_AT_A_TIME].astype(np.float32)
        counts += (block.T * weights[start : start + _ROWS_AT_A_TIME].astype(np.float32)) @ block
    return counts


def _rules(
    conditions: Sequence[_Condition],
    together: Floats,
    empty: tuple[Indices, Indices],
    surprise: Floats,
    premises: tuple[_Condition, ...],
) -> Iterator[_Candidate]:
    """The rules for those `empty` pairs of conditions that are significant after Bonferroni's correction."""
    (i, j), tests = empty, max(len(conditions), 1) ** (2 + len(premises))
    only_i, only_j = together[i, j ^ 1], together[i ^ 1, j]
    names = np.array([each.column.name for each in conditions])
    (telling,) = np.nonzero((surprise > math.log(tests / FALSE_ALARMS)) & (names[i] != names[j]))
    for k in telling[np.argsort(-surprise[telling], kind="stable")[:_CANDIDATES]]:
        a, b = conditions[i[k]], conditions[j[k]]
        both_ways = [
            _Candidate(surprise[k], (*premises, a), b.opposite, only_i[k]),
            _Candidate(surprise[k], (*premises, b), a.opposite, only_j[k]),
        ]
        plainest = max(both_ways, key=_plainness)
        if not premises or (plainest.premises[-1].names_one_value and plainest.conclusion.names_one_value):
            yield plainest


def _plainness(rule: _Candidate) -> tuple[int, int, float]:
    """Of a rule and its contrapositive, people prefer the one with fewer negations and the rarer premise."""

    def is_negation(condition: _Condition) -> bool:
        is_false = condition.column.kind == "binary" and condition.values == {0}
        return is_false or not (condition.names_one_value or condition.is_threshold)

    premise, conclusion = is_negation(rule.premises[-1]), is_negation(rule.conclusion)
    return -premise - conclusion, -premise, -rule.rows


def _quotas(rule: _Candidate) -> Iterator[tuple[object, int]]:
    """A key for each group of similar rules that this rule is in, with the most to suggest of that group."""
    conditions = (*rule.premises, rule.conclusion)
    yield frozenset(each.column.name for each in conditions), MOST_RULES_ON_THE_SAME_COLUMNS
    yield from ((each.column.name, 1) for each in conditions if each.is_threshold)
    if len(rule.premises) > 1:
        yield ("premises", 2), MOST_RULES // 3


def _can_be_broken(rule: _Candidate, formula: Formula) -> bool:
    """Whether the formula allows an exception to the rule. If not, the rule would add nothing."""
    cells = {
        name: not truth
        for condition in rule.forbidden
        for name, truth in (condition.column.literals[value] for value in condition.opposite.values)
    }
    exception = np.array([[cells.get(name, MISSING) for name in formula.variables]], np.int8)
    return formula.says_nothing or bool(holds(formula.expr, formula.variables, exception)[0])


def _typed(rule: _Candidate, columns: Sequence[Column]) -> str:
    premises = " & ".join(text(each.expr, columns) for each in rule.premises)
    return f"{premises} -> {text(rule.conclusion.expr, columns)}"


def _plain(count: float) -> int | float:
    return int(count) if float(count).is_integer() else float(count)
