"""A table's rows under a formula, with all that was noticed on the way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import shorten

import numpy as np

from psdd_core.errors import PsddError
from psdd_core.files.columns import bind, column_sources, columns_like, rows_for
from psdd_core.files.table import Table
from psdd_core.logic.expression import Expr
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted, listed, numbered
from psdd_core.logic.notation import text
from psdd_core.logic.truth import broken
from psdd_core.rows import MISSING, Indices, Rows


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    formula: Formula
    """Over all the columns, with the constraints of one-hot encoding."""
    rows: Rows
    name: str
    columns: tuple[str, ...]
    """As in the file. Another file without a header is taken to have the same."""
    notes: tuple[str, ...]
    """What was left out or assumed, in sentences."""
    broken: dict[Expr, Indices]
    """Each constraint that some rows break, and which."""

    @classmethod
    def of(
        cls, table: Table, formula: Formula | None, one_hot: Sequence[str] = (), drop: Sequence[str] = ()
    ) -> Data:
        bound, rows, columns = bind(formula, table, one_hot, drop)
        return cls(bound, rows, table.name, columns, _notes(table, columns), broken(bound, rows))

    def alike(self, table: Table) -> Data:
        """Another table, such as a test set, over the same variables."""
        rows, notes = matched(table, self.formula.variables, self.columns)
        return replace(self, rows=rows, name=table.name, notes=notes, broken=broken(self.formula, rows))

    @property
    def broken_rows(self) -> Indices:
        return np.unique(np.concatenate([np.empty(0, np.intp), *self.broken.values()]))

    @property
    def missing_cells(self) -> int:
        return int(np.count_nonzero(self.rows == MISSING))

    def breaches(self, most: int = 8) -> list[str]:
        """A sentence for each broken constraint, the most broken first."""
        worst = sorted(self.broken.items(), key=lambda item: -len(item[1]))
        sentences = [
            f"{shorten(text(constraint), 120, placeholder=' …')} is broken by {counted(len(rows), 'row')}: "
            f"{listed([str(row + 1) for row in rows], 5)}."
            for constraint, rows in worst[:most]
        ]
        return sentences + [f"{counted(len(worst) - most, 'more constraint')} broken."] * (len(worst) > most)

    def __repr__(self) -> str:
        size = f"{counted(len(self.rows), 'row')} over {counted(self.rows.shape[1], 'variable')}"
        return f"<Data: {size}, {len(self.broken_rows):,} broken>"


def matched(
    table: Table, variables: Sequence[str], columns: Sequence[str] = ()
) -> tuple[Rows, tuple[str, ...]]:
    """The rows over a model's variables, and notes. A table without a header has just these `columns`."""
    names = columns_like(table, columns or variables)
    sources = column_sources(table, variables, names)
    used = {column for column, _ in sources}
    unused = [name for column, name in enumerate(names) if column not in used and name not in columns]
    ignored = [f"Left out {listed(unused)}: the model has no such variable."] if unused else []
    return rows_for(table, sources, names), (*_notes(table, names), *ignored)


def split(rows: Rows, share: float = 0.2, seed: int = 0) -> tuple[Rows, Rows]:
    """Training rows and a seeded `share` of held-out rows, at least one of each."""
    if len(rows) < 2:
        raise PsddError("The data needs at least two rows: one to learn from and one to hold out.")
    shuffled = rows[np.random.default_rng(seed).permutation(len(rows))]
    held = min(max(round(share * len(rows)), 1), len(rows) - 1)
    return shuffled[held:], shuffled[:held]


def _notes(table: Table, columns: Sequence[str]) -> tuple[str, ...]:
    notes = list(table.notes)
    if blank := table.cells.shape[1] - len(columns):
        notes.append(f"Left out {counted(blank, 'empty column')} at the end.")
    if table.header is None and tuple(columns) != numbered(len(columns)):
        notes.append(f"There is no header, so the columns are read as {listed(columns)}.")
    return tuple(notes)
