"""From a workspace to its formula and rows: the first half of `Resolved`."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from psdd_core.circuit.mixture import Psdd
from psdd_core.errors import PsddError
from psdd_core.examples.random_rows import random_rows
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.files.formula import formula_from_text
from psdd_core.logic.columns.binding import bind_formula
from psdd_core.logic.columns.column import modelled
from psdd_core.logic.expression import TRUE
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import parse_names
from psdd_core.rows import Cases, Floats, Indices, Rows, split_cases
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.options import TableOptions
from psdd_core.tables.raw_table import RawTable
from psdd_core.tables.writing import drawn
from psdd_core.workspace.remote import RemoteCalls
from psdd_core.workspace.workspace import Workspace

UPLOAD_IS_GONE = "The table is gone: no link or reload keeps what was uploaded. Please upload it again."


@dataclass(frozen=True)
class ResolvedTables:
    """The formula and rows of a workspace. Each is computed on first use, and may raise PsddError."""

    workspace: Workspace
    workers: RemoteCalls
    for_scoring: bool = False
    """Whether the held-out rows must stay unseen, even by a circuit that otherwise learns from every row."""

    @property
    def learns_from_every_row(self) -> bool:
        """Whether the bins and the circuit are learned from the held-out rows as well."""
        return self.workspace.learns_from_every_row and not self.for_scoring

    @property
    def keeps_stored_model(self) -> bool:
        """Whether the stored model is used as it is. Scoring learns it again if it saw the held-out rows."""
        workspace = self.workspace
        return workspace.selected == "stored" and not (self.for_scoring and workspace.saw_held_out_rows)

    @cached_property
    def typed_formula(self) -> Formula:
        """The formula as it was typed, before it is bound to a table's columns."""
        variables = parse_names(self.workspace.variables, subject="Extra variables")
        return self.workers.run(formula_from_text, self.workspace.formula, variables)

    @cached_property
    def uploads(self) -> list[Dataset]:
        """The uploaded table and then its test file, if any. Empty if no upload is in use."""
        workspace = self.workspace
        if not workspace.uses_upload:
            return []
        if workspace.train is None:
            raise PsddError(UPLOAD_IS_GONE)
        reading = workspace.train, self.typed_formula, workspace.reading
        if self.for_scoring and self.keeps_stored_model and workspace.stored_model:
            train = self.workers.run(_read_with_bins_of, workspace.stored_model, *reading)
        else:
            held_out = None if workspace.test or self.learns_from_every_row else self._held_out
            train = self.workers.run(Dataset.of, *reading, held_out)
        return [train, self.workers.run(train.alike, workspace.test)] if workspace.test else [train]

    @cached_property
    def formula(self) -> Formula:
        """The formula over all of the table's columns."""
        return self.uploads[0].formula if self.uploads else bind_formula(self.typed_formula)

    @cached_property
    def cases(self) -> list[Cases]:
        """The rows of the upload and its test file, or else the example's rows, or else random rows."""
        return [each.cases for each in self.uploads] or [Cases(self._built_in_rows)]

    @cached_property
    def split(self) -> TrainTestSplit:
        """The training and held-out cases that obey the formula."""
        parts = self.cases if self.cases[1:] else self.cases[0].split(*self._held_out)
        return self.workers.run(TrainTestSplit.obeying, self.formula, *parts)

    @cached_property
    def datasets(self) -> list[Dataset]:
        """The `cases` as tables, with their cells as they are spelled."""
        if self.uploads:
            return self.uploads
        table = replace(drawn(self.formula, self._built_in_rows).body.table, name="rows")
        return [Dataset.for_model(self.formula, table, TableOptions(missing=("?",)))]

    @property
    def held_out_rows(self) -> Indices:
        """The indices, in the last of the `datasets`, of the held-out rows that obey the formula."""
        return self._held_out_part[0]

    @property
    def held_out_counts(self) -> Floats | None:
        """How many cases of each of the `held_out_rows` are held out. None if the table has no counts."""
        return self._held_out_part[1]

    @cached_property
    def _held_out_part(self) -> tuple[Indices, Floats | None]:
        cases = self.cases[-1]
        if self.cases[1:]:
            rows, counts = np.arange(len(cases.rows)), cases.counts
        else:
            rows, counts = split_cases(len(cases.rows), cases.counts, *self._held_out)[1]
        order = np.argsort(rows)
        kept = order[~np.isin(rows[order], self.datasets[-1].broken_rows)]
        return rows[kept], None if counts is None else counts[kept]

    @property
    def _held_out(self) -> tuple[float, int]:
        """The share that is held out, and the seed of the split."""
        return self.workspace.held_out / 100, self.workspace.split_seed

    @cached_property
    def _built_in_rows(self) -> Rows:
        if (example := self.workspace.rows_example) is None:
            return self.workers.run(random_rows, self.formula)
        if (rows := self.workers.run(example.data_over, self.formula)) is None:
            raise PsddError(f"The rows of “{example.title}” are over other variables than the formula.")
        return rows


def options_for_a_model(options: TableOptions) -> TableOptions:
    """A model has its own kinds and bins, so only the other options apply to a table that it reads."""
    return replace(options, kinds=(), cuts=(), one_hot=(), drop=())


def _read_with_bins_of(model: Psdd, table: RawTable, typed: Formula, options: TableOptions) -> Dataset:
    """The table over the model's columns, with the typed formula if those columns can express it."""
    columns = modelled(model.variables, model.columns)
    try:
        formula = bind_formula(typed, columns, table.name)
    except PsddError:
        formula = bind_formula(Formula(TRUE, ()), columns, table.name)
    formula = replace(formula, variables=model.variables, columns=model.columns)
    return Dataset.for_model(formula, table, options_for_a_model(options))
