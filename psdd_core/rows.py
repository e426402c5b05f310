"""How data is held everywhere below the file readers: as rows of bits, perhaps with a count for each."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from psdd_core.errors import PsddError

Rows = NDArray[np.int8]
"""One row per example and one column per variable, in the variables' order: 0, 1 or MISSING."""

MISSING = -1

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_Array = TypeVar("_Array", bound=NDArray[Any])
_HYPERGEOMETRIC_LIMIT = 10**9
"""NumPy draws without replacement only from fewer items than this."""
_ENOUGH_CASES = 20_000


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows, and how many cases each row stands for, as in a table with a `count` column.

    Every method works on the rows as they are, so a count of a million costs no more than a count of 1.

    >>> cases = Cases(np.array([[1, 1], [1, 0], [0, 0]], np.int8), np.array([90.0, 10, 900]))
    >>> [part.total for part in cases.split(share=0.2, seed=0)]
    [800, 200]
    """

    rows: Rows
    counts: Floats | None = None
    """One number of 0 or more for each row, not necessarily whole. None means that each row is one case."""
    broken: NDArray[np.bool_] | None = None
    """The rows that are known to break the formula, even if their bits do not show it.

    A cell with a value that its column lacks, such as 9 under `grade: 1..3`, has no bit of its own.
    """

    def __post_init__(self) -> None:
        counts = self.counts
        if counts is not None and (
            counts.shape != (len(self.rows),) or not np.all((counts >= 0) & (counts < np.inf))
        ):
            raise PsddError("Each row needs one weight, of 0 or more.")

    @classmethod
    def of(cls, data: Rows | Cases) -> Cases:
        """Plain rows are one case each."""
        return data if isinstance(data, Cases) else cls(data)

    @property
    def weights(self) -> Floats:
        """The counts, with a 1 for each row if there are none."""
        return np.ones(len(self.rows)) if self.counts is None else self.counts

    @property
    def known_broken(self) -> NDArray[np.bool_]:
        """The mask `broken`, which is all False if there is none."""
        return np.zeros(len(self.rows), bool) if self.broken is None else self.broken

    @property
    def total(self) -> float:
        """The number of cases. It is an `int` if it is whole, so that it prints without a decimal point."""
        if self.counts is None:
            return len(self.rows)
        total = float(self.counts.sum())
        return int(total) if total.is_integer() else total

    @property
    def surplus(self) -> float:
        """By what factor the cases outnumber both their rows and 20,000. It is at least 1.

        With huge counts the tiniest difference is significant, and a greedy learner would grow until it had
        memorised every row. So such a learner asks this many times as much of each gain.
        """
        return max(1.0, self.total / max(_ENOUGH_CASES, len(self.rows)))

    def take(self, which: NDArray[Any] | slice) -> Cases:
        """The rows that an array of indices, a mask or a slice selects, with their counts."""
        counts = None if self.counts is None else self.counts[which]
        return Cases(self.rows[which], counts, None if self.broken is None else self.broken[which])

    def over(self, variables: NDArray[Any]) -> Cases:
        """The same cases, with only the variables that an array of indices or a mask selects."""
        return replace(self, rows=self.rows[:, variables])

    def occurring(self) -> Cases:
        """Without the rows whose count is 0."""
        return self if self.counts is None or self.counts.all() else self.take(self.counts > 0)

    def __add__(self, other: Cases) -> Cases:
        """These cases, followed by the other ones."""
        counted = self.counts is not None or other.counts is not None
        counts = np.concatenate([self.weights, other.weights]) if counted else None
        broken = np.concatenate([self.known_broken, other.known_broken])
        return Cases(np.concatenate([self.rows, other.rows]), counts, broken if broken.any() else None)

    def sum(self, values: NDArray[Any]) -> float:
        """The sum over the cases of one value for each row. A row whose count is 0 has no effect."""
        if self.counts is None:
            return float(values.sum())
        occurs = self.counts > 0
        return float(values[occurs] @ self.counts[occurs])

    def mean(self, values: NDArray[Any]) -> float:
        """The mean over the cases of one value for each row. A row whose count is 0 has no effect."""
        return self.sum(values) / self.total if self.total else np.nan

    def split(self, share: float = 0.2, seed: int = 0) -> tuple[Cases, Cases]:
        """Training cases and a seeded `share` of held-out cases. See `split_cases`."""
        train, held = split_cases(len(self.rows), self.counts, share, seed)
        return replace(self.take(train[0]), counts=train[1]), replace(self.take(held[0]), counts=held[1])

    def divided(self, which: NDArray[np.bool_], extra_rows: int = 5_000) -> Cases:
        """The same cases, with the count of each row in the mask `which` shared among copies of that row.

        Use it before a random choice for each row, such as filling in its missing cells, so that a row's
        cases do not all get the same draw. Each case gets its own copy if that takes at most `extra_rows`.
        """
        if self.counts is None:
            return self
        wanted = np.where(which, np.ceil(self.counts) - 1, 0).clip(0)
        copies = 1 + (wanted * min(1, extra_rows / max(wanted.sum(), 1))).astype(np.intp)
        return replace(self, counts=self.counts / copies).take(np.arange(len(copies)).repeat(copies))

    def at_most(self, limit: int, rng: np.random.Generator) -> Cases:
        """All the rows if there are at most `limit`, or else a random sample of `limit` cases."""
        if len(self.rows) <= limit:
            return self
        if self.counts is None:
            return self.take(rng.choice(len(self.rows), limit, replace=False))
        drawn = rng.multinomial(limit, self.counts / self.total)
        # Small fractional weights must not add up to more cases than there were.
        return replace(self, counts=drawn.astype(float) * min(1.0, self.total / limit)).occurring()


def split(rows: _Array, share: float = 0.2, seed: int = 0) -> tuple[_Array, _Array]:
    """Training rows and a seeded `share` of held-out rows, at least one of each. Links depend on its draws.

    >>> [part.tolist() for part in split(np.arange(5))]
    [[4, 3, 0, 1], [2]]
    """
    held = _held_out(len(rows), share)
    shuffled: Any = rows[np.random.default_rng(seed).permutation(len(rows))]
    return shuffled[held:], shuffled[:held]


def split_cases(
    rows: int, counts: Floats | None, share: float = 0.2, seed: int = 0
) -> tuple[tuple[Indices, Floats | None], tuple[Indices, Floats | None]]:
    """Hold out a seeded `share` of the cases of a table that has this many `rows`.

    Returns the training part and the held-out part, each as the indices of its rows and their counts in
    that part. A row's cases may be divided between the parts, and a row with no case is in neither part.
    A count of 2.5 is two whole cases and one case of weight 0.5. Without counts, this draws as `split` does.

    >>> train, held = split_cases(3, np.array([100.0, 0, 900]))
    >>> train[0].tolist(), (train[1] + held[1]).tolist(), int(held[1].sum())
    ([0, 2], [100.0, 900.0], 200)
    """
    if counts is None:
        train, held = split(np.arange(rows), share, seed)
        return (train, None), (held, None)
    if counts.max(initial=0) <= 1:
        train, held = split(np.flatnonzero(counts), share, seed)
        return (train, counts[train]), (held, counts[held])
    whole, fraction = np.divmod(counts, 1)
    cases, rng = np.concatenate([whole, fraction > 0]), np.random.default_rng(seed)
    if cases.sum() < _HYPERGEOMETRIC_LIMIT:
        drawn = rng.multivariate_hypergeometric(cases.astype(np.int64), _held_out(int(cases.sum()), share))
    else:
        drawn = rng.binomial(cases.astype(np.int64), share)
    held_counts = np.asarray(drawn[:rows] + drawn[rows:] * fraction, float)
    train_counts = counts - held_counts
    train, held = np.flatnonzero(train_counts), np.flatnonzero(held_counts)
    return (train, train_counts[train]), (held, held_counts[held])


def _held_out(cases: int, share: float) -> int:
    """How many of the cases to hold out, so that each part has at least one."""
    if cases < 2:
        raise PsddError("The data needs at least two rows: one to learn from and one to hold out.")
    return min(max(round(share * cases), 1), cases - 1)


def cases_text(total: float) -> str:
    """A number of cases for people to read. Weights may make it fractional.

    >>> cases_text(12_000), cases_text(12.0), cases_text(0.1 + 0.2)
    ('12,000', '12', '0.3')
    """
    return f"{total:,.2f}".rstrip("0").rstrip(".")


def row_or_case(counts: Floats | None) -> str:
    """What messages call one observation: a "case" if the table has counts, and otherwise a "row"."""
    return "row" if counts is None else "case"
