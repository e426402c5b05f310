"""The rows on which every model of an experiment is fitted and scored."""

from __future__ import annotations

from dataclasses import dataclass

from psdd_core.errors import PsddError
from psdd_core.logic.formula import Formula
from psdd_core.logic.truth import holds
from psdd_core.rows import Rows


@dataclass(frozen=True, eq=False)
class TrainTestSplit:
    """Rows that break the formula are left out for all models alike, even those that ignore it."""

    formula: Formula
    train: Rows
    test: Rows
    broken_train: int
    broken_test: int

    @classmethod
    def of(cls, formula: Formula, train: Rows, test: Rows) -> TrainTestSplit:
        return cls.lawful(formula, train, test).checked()

    @classmethod
    def lawful(cls, formula: Formula, train: Rows, test: Rows) -> TrainTestSplit:
        """Either part may end up empty, which only learning and scoring must refuse."""
        kept = [rows[holds(formula.expr, formula.variables, rows)] for rows in (train, test)]
        return cls(formula, kept[0], kept[1], len(train) - len(kept[0]), len(test) - len(kept[1]))

    def checked(self) -> TrainTestSplit:
        parts = ("training", self.train, self.broken_train), ("held-out", self.test, self.broken_test)
        for name, rows, broken in parts:
            if not len(rows) and broken:
                raise PsddError(f"Every {name} row breaks the formula ({broken:,} in all).")
            if not len(rows):
                raise PsddError(f"There are no {name} rows. Upload more rows, or change the split.")
        return self
