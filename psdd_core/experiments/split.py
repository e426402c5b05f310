"""The rows on which every model of an experiment is fitted and scored."""

from __future__ import annotations

from dataclasses import dataclass

from psdd_core.errors import PsddError
from psdd_core.learners.task import Task
from psdd_core.logic.formula import Formula
from psdd_core.logic.truth import holds
from psdd_core.rows import Cases, Floats, Rows, row_or_case


@dataclass(frozen=True, eq=False)
class TrainTestSplit:
    """Training rows and held-out rows, with their counts if the table has any.

    Rows that break the formula are left out for all models alike, even for those that ignore the formula.
    """

    formula: Formula
    train: Rows
    test: Rows
    broken_train: float
    """How many training cases were left out because they break the formula."""
    broken_test: float
    train_counts: Floats | None = None
    """How many cases each training row stands for, always more than 0. None means one each."""
    test_counts: Floats | None = None

    @classmethod
    def of(cls, formula: Formula, train: Rows | Cases, test: Rows | Cases) -> TrainTestSplit:
        """Leave out the rows that break the formula, and refuse a part that is then empty."""
        return cls.obeying(formula, train, test).checked()

    @classmethod
    def obeying(cls, formula: Formula, train: Rows | Cases, test: Rows | Cases) -> TrainTestSplit:
        """As `of`, but either part may end up empty. Only learning and scoring must refuse that."""
        kept, broken = [], []
        for part in (train, test):
            cases = Cases.of(part).occurring()
            obeys = holds(formula.expr, formula.variables, cases.rows) & ~cases.known_broken
            kept.append(cases.take(obeys))
            broken.append(cases.take(~obeys).total)
        return cls(formula, kept[0].rows, kept[1].rows, broken[0], broken[1], kept[0].counts, kept[1].counts)

    @property
    def unit(self) -> str:
        """What messages call one observation: a "case" if the table has counts, and otherwise a "row"."""
        return row_or_case(self.train_counts)

    @property
    def train_cases(self) -> Cases:
        return Cases(self.train, self.train_counts)

    @property
    def test_cases(self) -> Cases:
        return Cases(self.test, self.test_counts)

    @property
    def task(self) -> Task:
        """The task of learning from the training cases."""
        return Task(self.formula, self.train, counts=self.train_counts)

    def checked(self) -> TrainTestSplit:
        """Return the split, or raise if either part is empty."""
        parts = ("training", self.train, self.broken_train), ("held-out", self.test, self.broken_test)
        for name, rows, broken in parts:
            if not len(rows) and broken:
                raise PsddError(f"Every {name} row breaks the formula ({broken:,.0f} in all).")
            if not len(rows):
                raise PsddError(f"There are no {name} rows. Upload more rows, or change the split.")
        return self
