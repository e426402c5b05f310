"""Computes a workspace's circuit. Every page, download and link gets its circuit from here."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.mixture import Psdd
from psdd_core.errors import PsddError
from psdd_core.learners.sampled import Sampler
from psdd_core.learners.task import Learner, Task
from psdd_core.logic.syntax.parser import parse_ordering
from psdd_core.rows import Cases
from psdd_core.sampling.settings import Settings
from psdd_core.tables.dataset import Dataset
from psdd_core.walkthroughs.grow.story import Growth, Look, watch
from psdd_core.walkthroughs.query.question import edited
from psdd_core.workspace.jobs.run_inputs import RunInputs
from psdd_core.workspace.learning import ENSEMBLE, ENSEMBLE_SECONDS, learned_guide, learned_model
from psdd_core.workspace.tables import ResolvedTables, options_for_a_model

if TYPE_CHECKING:
    from psdd_core.learners.guided.guide import LearnedGuide

T = TypeVar("T")

MODEL_IS_GONE = (
    "The selected circuit is gone. It was opened from files or learned within a time limit, "
    "so neither a link nor a reload can make it again."
)
_QUICK_CELLS = 100_000
"""Work on a larger table shows its progress, and can be stopped."""
_LONG_SECONDS = 300


class Resolved(ResolvedTables):
    """A workspace's formula, rows and circuit. Any of them may raise PsddError.

    Each stage is a cached call of its own, so a change repeats only the stages that come after it.
    `model` is the circuit that answers queries. `scoring.model` is the one for held-out figures.
    """

    def changed(self, **changes: Any) -> "Resolved":
        return replace(self, workspace=self.workspace.change(**changes))

    def forget(self) -> None:
        """Drop the stages' results, which may be large. They are computed again when they are asked for."""
        for stage in vars(self).keys() - {each.name for each in fields(self)}:
            vars(self).pop(stage, None)

    @cached_property
    def scoring(self) -> "Resolved":
        """The same workspace, with a circuit and bins that have not seen the held-out rows.

        If the selected circuit has seen them, it is learned again from the training rows alone. A circuit
        that was opened from a file is taken as it is, and the table is read with that circuit's bins.
        """
        if self.for_scoring:
            return self
        workspace = replace(self.workspace, all_rows=False)
        if self.scoring_learns_again:
            # Overrides and edits refer to nodes that the circuit which is learned again does not have.
            workspace = replace(workspace, overrides=(), edits=())
        return Resolved(workspace, self.workers, for_scoring=True)

    @property
    def scoring_learns_again(self) -> bool:
        """Whether `scoring.model` has another structure than `model`, and not only other weights."""
        workspace = self.workspace
        return bool(self.saw_held_out_rows) and (workspace.guided or workspace.selected != "sampled")

    @property
    def saw_held_out_rows(self) -> bool | None:
        """Whether `model` was learned from any held-out row. None if that is not known."""
        saw = self.workspace.saw_held_out_rows
        return False if saw and self.for_scoring else saw

    @cached_property
    def run_inputs(self) -> RunInputs:
        """What determines the sampler's run, with those of the overrides that apply."""
        return self._applicable[0]

    @property
    def refused_override(self) -> str:
        """Why some overrides do not apply. Empty if they all do."""
        return self._applicable[1]

    @cached_property
    def _applicable(self) -> tuple[RunInputs, str]:
        settings = self.sampler.settings
        inputs = RunInputs(self.formula, settings, self._guide if self.workspace.guided else None)
        settings, refusal = self.workers.run(inputs.applicable) if settings.overrides else (settings, "")
        return replace(inputs, settings=settings), refusal

    @cached_property
    def _guide(self) -> "LearnedGuide":
        search = self.guide_search
        return self.workers.run_long("Learning from the rows", _LONG_SECONDS, search.func, *search.args)

    @property
    def guide_search(self) -> "partial[LearnedGuide]":
        """The slow call behind a learned circuit. A page may run it early, beside its other work."""
        return partial(learned_guide, self._task(None, self.workspace.seed))

    @cached_property
    def learned_circuit(self) -> Circuit:
        """The circuit of `learn guided` for the `training_cases`, whichever circuit is selected."""
        return self._run_on_rows("Fitting", self._guide.circuit, Settings(seed=self.workspace.seed))

    @cached_property
    def sampler(self) -> Sampler:
        """The sampler with the workspace's settings, for making other circuits like the sampled one."""
        workspace = self.workspace
        ordering = parse_ordering(workspace.ordering, self.formula)
        settings = Settings(ordering, **workspace.sampler_options())
        return Sampler(settings, workspace.pseudocount, workspace.guided)

    def growth(self, look: Look | None = None) -> Growth:
        """The run of LearnPSDD or Strudel that Grow steps through, on the training rows."""
        workspace, start = self.workspace, None
        if self.learns_from_every_row or self.for_scoring:
            return Resolved(replace(workspace, selected="grown"), self.workers).growth(look)
        if workspace.starts_from_sample:
            exact = replace(workspace, selected="sampled", relax=None, pseudocount=1.0)
            start = Resolved(exact, self.workers).scoring.unedited
        split = self.split.checked()
        arguments = (
            workspace.grow_method,
            split.task,
            split.test_cases,
            workspace.grow_operations,
            workspace.moves,
        )
        return self._run_on_rows("Growing", watch, *arguments, start, look)

    @cached_property
    def unedited(self) -> Psdd:
        """The selected circuit, before the user's edits to its weights."""
        workspace = self.workspace
        match workspace.selected:
            case "stored":
                return self._stored_model()
            case "grown":
                return self.growth().circuit
            case "ensemble":
                return self._learn("an ensemble", ENSEMBLE, ENSEMBLE_SECONDS, workspace.seed)
        if guide := self.run_inputs.guide:
            return self._run_on_rows("Fitting", guide.circuit, self.run_inputs.settings)
        cases = self.training_cases
        return self._run_on_rows(
            "Fitting", self.run_inputs.fitted, cases.rows, workspace.pseudocount, cases.counts
        )

    @cached_property
    def model(self) -> Psdd:
        """The selected circuit: fitted, and with the user's edits."""
        unedited = self.unedited
        try:
            return edited(unedited, self.workspace.edits)
        except PsddError:
            raise PsddError("The edited weights do not fit this circuit. Undo them under Circuit.") from None

    @cached_property
    def model_table(self) -> Dataset | None:
        """The table in use, without its test file, read with the columns and bins of `model`.

        None if the rows are random, or if the table lacks one of the model's columns.
        """
        workspace = self.workspace
        if not (workspace.uses_upload or workspace.rows_example):
            return None
        try:
            if not (self.keeps_stored_model and workspace.stored_model):
                return self.datasets[0]
            if workspace.uses_upload and workspace.train:
                options = options_for_a_model(workspace.reading)
                return self.workers.run(Dataset.for_model, workspace.stored_model, workspace.train, options)
            return self.workers.run(self.datasets[0].over, workspace.stored_model)
        except PsddError:
            return None

    @property
    def training_cases(self) -> Cases:
        """The cases that the selected circuit learns from, unless it is a stored one."""
        if self.workspace.all_rows and self.workspace.selected == "sampled":
            return self.split.train_cases + self.split.test_cases
        if not self.learns_from_every_row:
            return self.split.train_cases
        # Keeping the table's own order gives the very circuit that the `learn` command gives.
        return self.uploads[0].obeying if self.uploads else self.cases[0]

    @property
    def label(self) -> str:
        """What to call the selected circuit."""
        return self.workspace.circuit_label(self.workspace.selected)

    def _stored_model(self) -> Psdd:
        """The stored model, or for scoring the same learner's model of the present training rows."""
        stored, training = self.workspace.stored_model, self.workspace.stored_training
        if stored is None:
            raise PsddError(MODEL_IS_GONE)
        if self.keeps_stored_model or training is None:
            return stored.model
        return self._learn(f"{stored.label} again", training.learner, training.seconds, training.seed)

    def _learn(self, what: str, learner: Learner, seconds: float, seed: int) -> Psdd:
        task = self._task(seconds, seed)
        return self.workers.run_long(f"Learning {what}", seconds + 60, learned_model, learner, task)

    def _task(self, seconds: float | None, seed: int) -> Task:
        cases = self.training_cases
        if not len(cases.rows):
            self.split.checked()  # says why there are none
        return Task(self.formula, cases.rows, seconds=seconds, seed=seed, counts=cases.counts)

    def _run_on_rows(self, label: str, function: Callable[..., T], *args: Any) -> T:
        if self.cases[0].rows.size <= _QUICK_CELLS:
            return self.workers.run(function, *args)
        return self.workers.run_long(label, _LONG_SECONDS, function, *args)
