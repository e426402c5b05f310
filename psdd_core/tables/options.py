"""All that the user can say about how a table is read."""

import math
from dataclasses import dataclass
from typing import get_args

from psdd_core.errors import PsddError
from psdd_core.logic.columns import Column, ColumnKind
from psdd_core.logic.names import listed


@dataclass(frozen=True)
class TableOptions:
    """Whatever is left unsaid is worked out from the training rows."""

    header: bool | None = None
    kinds: tuple[tuple[str, ColumnKind], ...] = ()
    cuts: tuple[tuple[str, tuple[float, ...]], ...] = ()
    """For a column, the numbers at which its bins start."""
    missing: tuple[str, ...] | None = None
    """The texts that mean missing, in place of NA and its kin. With "", no column is a tick box."""
    one_hot: tuple[str, ...] = ()
    """Columns that get a variable for each value: no bins, and two variables for two values."""
    drop: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, kind in self.kinds:
            if kind not in get_args(ColumnKind):
                raise PsddError(f"{name} cannot be {kind}: the kinds are {listed(get_args(ColumnKind))}.")
        for name, cuts in self.cuts:
            if not cuts or not all(map(math.isfinite, cuts)):
                raise PsddError(f"The cut points of {name} must be one or more finite numbers.")

    def missing_in(self, column: Column) -> tuple[str, ...] | None:
        """A column remembers the texts that meant missing in the training rows."""
        return column.missing if self.missing is None else self.missing
