"""The options with which a user corrects how a table is read."""

import math
import re
from dataclasses import dataclass, fields
from typing import Literal, get_args

from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import split_open_end, value_number
from psdd_core.logic.names import listed, match_names
from psdd_core.tables.cells import USUAL_MARKS

ChosenKind = Literal["binary", "category", "number", "carried", "ticks"]
"""The kinds of column, and "ticks": a form's tick boxes, which become a binary variable for each box."""


@dataclass(frozen=True)
class TableOptions:
    """How to read a table. An option that is left at its default is guessed from the training rows."""

    header: bool | None = None
    """Whether the first row names the columns."""
    kinds: tuple[tuple[str, ChosenKind], ...] = ()
    """Pairs of a column's name and its kind."""
    cuts: tuple[tuple[str, tuple[float, ...]], ...] = ()
    """Pairs of a column's name and the numbers at which its bins start."""
    missing: tuple[str, ...] | None = None
    """The texts that mean missing, in place of the usual ones such as NA. With "", no tick box is guessed."""
    one_hot: tuple[str, ...] = ()
    """Columns that get a variable for each value: no bins, and two variables for two values."""
    drop: tuple[str, ...] = ()
    """Columns that are carried along and not modelled."""
    counts: str | None = None
    """The column that says how many cases each row stands for. With "", each row is one case."""
    column_missing: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Pairs of a column's name and further texts that mean missing in that column alone."""
    decimal: str | None = None
    """The decimal mark, "." or ",". The other of the two marks separates thousands."""
    header_rows: int | None = None
    """How many rows the header has, not counting titles above it."""
    footer_rows: int | None = None
    """How many rows at the end, such as a source or a total, are not data."""

    def __post_init__(self) -> None:
        for name, kind in self.kinds:
            if kind not in get_args(ChosenKind):
                raise PsddError(f"{name} cannot be {kind}: the kinds are {listed(get_args(ChosenKind))}.")
        for name, cuts in self.cuts:
            if not cuts or not all(map(math.isfinite, cuts)):
                raise PsddError(f"The cut points of {name} must be one or more finite numbers.")
        if self.decimal not in (None, ".", ","):
            raise PsddError(f'The decimal mark is "." or ",", not "{self.decimal}".')
        for part, rows in ("header", self.header_rows), ("footer", self.footer_rows):
            if rows is not None and not (isinstance(rows, int) and rows >= 0):
                raise PsddError(f"The number of {part} rows must be a whole number from 0 up, not {rows}.")

    def missing_texts(self, name: str, remembered: tuple[str, ...] | None = None) -> tuple[str, ...] | None:
        """The texts that mean missing in the column `name`, or None if the usual ones apply.

        `remembered` are the texts that meant missing there when a model was learned.

        >>> TableOptions(missing=("?",), column_missing=(("Rating", ("9",)),)).missing_texts("rating")
        ('?', '9')
        """
        general = remembered if self.missing is None else self.missing
        own = [text for other, texts in self.column_missing if match_names([other], [name]) for text in texts]
        if not own:
            return general
        return tuple(dict.fromkeys([*([USUAL_MARKS] if general is None else general), *own]))

    def missing_in(self, column: Column) -> tuple[str, ...] | None:
        return self.missing_texts(column.source, column.missing)

    def further(self) -> list[tuple[str, object]]:
        """The name and value of each option, from the field `counts` on, that is set, in a fixed order.

        A link's checksum adds these to the first four options, so that it is unchanged if none is set.
        """
        names = [field.name for field in fields(self)]
        values = [(name, getattr(self, name)) for name in names[names.index("counts") :]]
        return [(name, sorted(x) if isinstance(x, tuple) else x) for name, x in values if x not in (None, ())]


def parse_cuts(name: str, text: str) -> tuple[float, ...]:
    """The cut points that a user typed for the column `name`, in increasing order.

    >>> parse_cuts("age", "65, 18"), parse_cuts("pay", "1,000; 25,000"), parse_cuts("cc", "100,200")
    ((18.0, 65.0), (1000.0, 25000.0), (100.0, 200.0))
    """
    numbers: set[float] = set()
    for word in re.split(r",?[\s;]+", text.replace("−", "-").strip()):
        parts = [part for part in word.split(",") if part]
        if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", word):
            if any(part.startswith("0") for part in parts):
                parts = ["".join(parts)]
            elif len(parts[0]) == 1:
                raise PsddError(
                    f"The cut points {word} of {name} can be read in two ways. Write {''.join(parts)} "
                    f"for one number, or {', '.join(parts)} for several."
                )
        if any(re.match(r"-?0\d\d", part) for part in parts):
            raise PsddError(f"Write the cut points of {name} without thousands marks, as in 1000, 2500.")
        if wrong := [part for part in parts if math.isnan(value_number(part)) or split_open_end(part)[0]]:
            raise PsddError(
                f"The cut points of {name} must be numbers with commas between, as in 18, 65. "
                f"They cannot be {listed(wrong, 3)}."
            )
        numbers.update(map(float, parts))
    return tuple(sorted(numbers))
