"""The one way from a workspace to its circuit. Every page, download and link starts here."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from psdd_core.circuit.mixture import Psdd
from psdd_core.errors import PsddError
from psdd_core.examples.random_rows import random_rows
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.files.formula import formula_from_text
from psdd_core.learners.methods import METHODS
from psdd_core.learners.sampled import Sampler
from psdd_core.learners.task import Task
from psdd_core.logic.binding import bind_formula
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import parse_names
from psdd_core.logic.parser import parse_ordering
from psdd_core.rows import Indices, Rows, split
from psdd_core.sampling.settings import Settings
from psdd_core.tables.answers import drawn
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.options import TableOptions
from psdd_core.walkthroughs.grow.story import Growth, Look, watch
from psdd_core.walkthroughs.query.question import edited
from psdd_core.workspace.explored import Explored
from psdd_core.workspace.workspace import SETTINGS, Workspace

T = TypeVar("T")

UPLOAD_IS_GONE = "The table is gone: no link or reload keeps what was uploaded. Please upload it again."
MODEL_IS_GONE = (
    "The circuit in hand is gone. It was opened from files or learned against the clock, "
    "so neither a link nor a reload can make it again."
)
_QUICK_CELLS = 100_000
"""Work on a larger table shows its progress, and can be stopped."""
_LONG_SECONDS = 300


class RemoteCalls(Protocol):
    """Each call is pickled and made elsewhere, unless its result is remembered."""

    def run(self, function: Callable[..., T], *args: Any) -> T: ...

    def run_long(self, label: str, seconds: float, function: Callable[..., T], *args: Any) -> T: ...


@dataclass(frozen=True)
class Resolved:
    """Each stage is a call of its own, so a change redoes only the later ones. Any may raise PsddError."""

    workspace: Workspace
    workers: RemoteCalls

    def changed(self, **changes: Any) -> "Resolved":
        return replace(self, workspace=self.workspace.change(**changes))

    def forget(self) -> None:
        """Drop the stages' results, which may be large. They come again when they are asked for."""
        for stage in vars(self).keys() - {each.name for each in fields(self)}:
            vars(self).pop(stage, None)

    @cached_property
    def typed_formula(self) -> Formula:
        return self.workers.run(
            formula_from_text,
            self.workspace.formula,
            parse_names(self.workspace.variables, subject="Extra variables"),
        )

    @cached_property
    def uploads(self) -> list[Dataset]:
        """The table in use, then its test file."""
        workspace = self.workspace
        if not workspace.uses_upload:
            return []
        if workspace.train is None:
            raise PsddError(UPLOAD_IS_GONE)
        held_out = None if workspace.test else self._held_out
        train = self.workers.run(Dataset.of, workspace.train, self.typed_formula, workspace.reading, held_out)
        return [train, self.workers.run(train.alike, workspace.test)] if workspace.test else [train]

    @cached_property
    def formula(self) -> Formula:
        """Over all of the table's columns."""
        return self.uploads[0].formula if self.uploads else bind_formula(self.typed_formula)

    @cached_property
    def split(self) -> TrainTestSplit:
        """The upload's rows, or else the example's, or else random ones."""
        parts = [each.rows for each in self.uploads] or [self._own_rows]
        if len(parts) == 1:
            parts = [*split(parts[0], *self._held_out)]
        return self.workers.run(TrainTestSplit.lawful, self.formula, *parts)

    @cached_property
    def datasets(self) -> list[Dataset]:
        """The same rows as tables in their own words, with those that break the formula."""
        if self.uploads:
            return self.uploads
        table = replace(drawn(self.formula, self._own_rows).body.table, name="rows")
        return [Dataset.for_model(self.formula, table, TableOptions(missing=("?",)))]

    @property
    def held_out_rows(self) -> Indices:
        """Where the split's held-out rows stand in the last of the `datasets`."""
        rows = np.arange(len(self.datasets[-1].places))
        held = rows if self.datasets[1:] else split(rows, *self._held_out)[1]
        return np.setdiff1d(held, self.datasets[-1].broken_rows)

    @property
    def _held_out(self) -> tuple[float, int]:
        return self.workspace.held_out / 100, self.workspace.split_seed

    @cached_property
    def _own_rows(self) -> Rows:
        if (example := self.workspace.rows_example) is None:
            return self.workers.run(random_rows, self.formula)
        if (rows := self.workers.run(example.data_over, self.formula)) is None:
            raise PsddError(f"The rows of “{example.title}” are over other variables than the formula.")
        return rows

    @cached_property
    def _applicable(self) -> tuple[Explored, str]:
        ordering = parse_ordering(self.workspace.ordering, self.formula)
        settings = Settings(ordering, **{name: getattr(self.workspace, name) for name in SETTINGS})
        explored = Explored(self.formula, settings, self.split.train if self.workspace.guided else None)
        settings, refusal = self.workers.run(explored.applicable) if settings.overrides else (settings, "")
        return replace(explored, settings=settings), refusal

    @property
    def explored(self) -> Explored:
        """The sampler's run, with those of the overrides that apply."""
        return self._applicable[0]

    @property
    def refused_override(self) -> str:
        """Why the others do not."""
        return self._applicable[1]

    @property
    def sampler(self) -> Sampler:
        return Sampler(self.explored.settings, self.workspace.pseudocount, self.workspace.guided)

    def growth(self, look: Look | None = None) -> Growth:
        workspace, start = self.workspace, None
        if workspace.starts_from_sample:
            exact = replace(workspace, in_hand="sampled", relax=None, pseudocount=1.0, all_rows=False)
            start = Resolved(exact, self.workers).unedited
        task, moves = Task(self.formula, self.split.checked().train), workspace.moves
        arguments = workspace.grow_method, task, self.split.test, workspace.grow_operations, moves
        return self._on_rows("Growing", watch, *arguments, start, look)

    @cached_property
    def unedited(self) -> Psdd:
        workspace = self.workspace
        if workspace.in_hand == "held":
            if workspace.held is None:
                raise PsddError(MODEL_IS_GONE)
            return workspace.held.model
        if workspace.in_hand == "grown":
            return self.growth().circuit
        rows = np.concatenate([self.split.train, self.split.test]) if workspace.all_rows else self.split.train
        return self._on_rows("Fitting", self.explored.fitted, rows, workspace.pseudocount)

    @cached_property
    def model(self) -> Psdd:
        """The circuit in hand: fitted, and with the user's edits."""
        unedited = self.unedited
        try:
            return edited(unedited, self.workspace.edits)
        except PsddError:
            raise PsddError("The edited weights do not fit this circuit. Undo them under Circuit.") from None

    @property
    def label(self) -> str:
        """What to call the circuit in hand."""
        workspace = self.workspace
        if workspace.in_hand == "held":
            return workspace.held.label if workspace.held else "Gone"
        return (
            "Sampled"
            if workspace.in_hand == "sampled"
            else f"Grown by {METHODS[workspace.grow_method].title}"
        )

    def _on_rows(self, label: str, function: Callable[..., T], *args: Any) -> T:
        if self.split.train.size <= _QUICK_CELLS:
            return self.workers.run(function, *args)
        return self.workers.run_long(label, _LONG_SECONDS, function, *args)
