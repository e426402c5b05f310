"""What circuits, mixtures and baselines have in common."""

from typing import Protocol

from psdd_core.logic.columns.column import Column
from psdd_core.rows import Floats, Rows


class Model(Protocol):
    @property
    def variables(self) -> tuple[str, ...]: ...

    @property
    def columns(self) -> tuple[Column, ...]: ...

    @property
    def size(self) -> int:
        """The number of elements of a PSDD, or the number of parameters of any other model."""

    def log_likelihoods(self, rows: Rows) -> Floats:
        """The natural log of each row's probability, with missing cells summed out; -inf if impossible."""
