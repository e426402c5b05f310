"""All that the user chose, as one value."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

from psdd_core.circuit.mixture import Psdd
from psdd_core.examples.catalogue import EXAMPLES, Example
from psdd_core.learners.growth.snapshot import Move
from psdd_core.learners.methods import METHODS
from psdd_core.learners.task import Learner
from psdd_core.logic.columns.column import Column
from psdd_core.logic.names import numbered
from psdd_core.logic.printing.notation import ordering_text
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling.settings import SETTINGS, SamplerOptions, Settings
from psdd_core.tables.options import TableOptions
from psdd_core.tables.raw_table import RawTable
from psdd_core.walkthroughs.query.question import Edit
from psdd_core.workspace.learning import Training
from psdd_core.workspace.on_disk import StoredModel, Upload
from psdd_core.workspace.uploads import Uploads, has_test_file

CircuitKind = Literal["sampled", "ensemble", "grown", "stored"]
ByHand = Literal["overrides", "moves", "edits"]

_BY_HAND: tuple[ByHand, ...] = "overrides", "moves", "edits"
_MOST_SET_ASIDE = 50


@dataclass(frozen=True)
class Workspace(SamplerOptions):
    """Text stays as it was typed, mistakes included. `Resolved` reads it, and makes the circuit."""

    formula: str = EXAMPLES["slides"].text
    variables: str = ""
    ordering: str = ", ".join(EXAMPLES["slides"].settings.ordering)
    suggested_variables: str = variables
    suggested_ordering: str = ordering
    """What an example or a file put in these two boxes, until the user types there."""
    rows_of: str = ""
    """The example whose rows an edited formula still uses."""
    suggested_rows: str = "slides"

    guided: bool = False
    """Whether the rows make the sampler's choices, as in `learn guided`. An upload turns this on."""

    uses_upload: bool = False
    """True without `train` after a reload, which loses uploads."""
    train: Upload | None = None
    test: Upload | None = None
    reading: TableOptions = field(default_factory=TableOptions)
    upload_checksums: str = ""
    """Stands for the last three, even when they are gone."""
    earlier_uploads: tuple[Uploads, ...] = ()
    """Other test files and readings since the table came, for Back and for the circuit beside."""
    held_out: int = 20
    """A percentage."""
    split_seed: int = 0

    pseudocount: float = 1.0
    all_rows: bool = False
    """Whether the sampled circuit is fitted to the held-out rows too."""

    grow_method: str = "strudel"
    grow_start: str = "compiled"
    grow_operations: int = 10

    selected: CircuitKind = "sampled"
    stored_model: StoredModel | None = None
    stored_training: Training | None = None
    """How the held circuit was learned. None if it was opened from a file."""
    formula_when_stored: str = ""
    """The formula at the time when the held circuit was taken in hand."""
    beside: Workspace | None = None
    """That of a sampled circuit which is kept for comparison. Of uploads it has only the mark."""

    moves: tuple[Move, ...] = ()
    edits: tuple[Edit, ...] = ()
    set_aside: tuple[tuple[Hashable, tuple[Any, ...]], ...] = ()
    """Overrides, moves and edits that were made for other circuits, each after its basis."""

    def change(self, **changes: Any) -> Workspace:
        """Choices made by hand are set aside when their circuit goes, and return with it.

        >>> edited = Workspace(edits=((0, 3, 0.5),))
        >>> edited.change(seed=1).edits, edited.change(seed=1).change(seed=0).edits
        ((), ((0, 3, 0.5),))
        """
        for typed in {"variables", "ordering"} & set(changes):
            changes.setdefault(f"suggested_{typed}", "")
        if "stored_model" in changes or self.selected != changes.get("selected") == "stored":
            changes["formula_when_stored"] = changes.get("formula", self.formula)
        if (uploads := replace(self, **changes).uploads) != self.uploads:
            earlier = (*self.earlier_uploads, self.uploads)[-_MOST_SET_ASIDE:]
            if "upload_checksums" not in changes:
                # The user has removed or replaced a file, and not just gone Back. It must leave the server.
                earlier = tuple(each for each in earlier if each.test in (None, uploads.test))
            changes = {"upload_checksums": uploads.checksums, "earlier_uploads": earlier} | changes
        new, aside = replace(self, **changes), dict(self.set_aside)
        if new.table_key != self.table_key and new.stored_model_is_outdated and new.selected == "stored":
            # A model that was learned from one table must not answer under the name of the next.
            new = replace(new, selected=changes.get("selected", "sampled"))
        for name in _BY_HAND:
            if (before := self.basis(name)) == (after := new.basis(name)):
                continue
            if made := getattr(self, name):
                aside[before] = made
            returning: Any = aside.pop(after, ())
            new = replace(new, **{name: changes.get(name, returning)})
        return replace(new, set_aside=tuple(aside.items())[-_MOST_SET_ASIDE:])

    def basis(self, name: ByHand) -> Hashable:
        """What such choices refer to. They outlast a change of budget, of operations or of fit."""
        match name:
            case "overrides":
                settings = [getattr(self, each) for each in SETTINGS if each != "max_elements"]
                every_row = self.guided and self._uploads_every_row
                problem = self._problem(rows=self.guided, split=not every_row)
                return name, problem, self.ordering, self.guided, self.guided and self.all_rows, *settings
            case "moves":
                start = self.starts_from_sample and self.structure("sampled")
                return name, self._problem(rows=True), self.grow_method, start
            case "edits":
                return name, self.structure(self.selected)

    def structure(self, circuit: CircuitKind) -> Hashable:
        """Equal wherever that circuit has the same nodes, whatever its weights."""
        match circuit:
            case "sampled":
                return self.basis("overrides"), self.max_elements, self.overrides
            case "ensemble":
                return circuit, self._problem(rows=True, split=False), self.seed
            case "grown":
                return self.basis("moves"), self.grow_operations, self.moves
            case "stored":
                return self.stored_model and self.stored_model.content_key

    def _problem(self, rows: bool, split: bool = True) -> Hashable:
        # An upload's bins come from its training rows, and so its variables do.
        source = self.upload_checksums if self.uses_upload else self.rows_example and self.rows_example.name
        data = (rows or self.uses_upload) and (self.uses_upload, source, split and self.split_key)
        return tuple(self.formula.split()), self.variables, data

    @property
    def table_key(self) -> Hashable:
        """Equal for workspaces whose rows come from the same table, however that table is read or split."""
        if self.uses_upload:
            return self.train and self.train.digest
        return self.rows_example.name if self.rows_example else (*self.formula.split(), self.variables)

    @property
    def table_name(self) -> str:
        if self.uses_upload:
            return self.train.name if self.train else "a table that is gone"
        return "the example's rows" if self.rows_example else "random rows"

    @property
    def has_test_file(self) -> bool:
        """The mark tells, so the answer is the same after a reload has lost the files."""
        return self.uses_upload and has_test_file(self.upload_checksums)

    @property
    def split_key(self) -> tuple[int, ...]:
        """What decides the table's held-out rows. Empty with a test file, when none of them is held out."""
        return () if self.has_test_file else (self.held_out, self.split_seed)

    @property
    def learns_from_every_row(self) -> bool:
        """Whether the selected circuit's structure and bins come from the table's held-out rows too.

        Answers should agree with the whole table, so the ensemble and an upload's guided circuit use all of
        it. They never use a test file.
        """
        if self.selected == "ensemble":
            return not self.has_test_file
        return self.selected == "sampled" and self.guided and self._uploads_every_row

    @property
    def _uploads_every_row(self) -> bool:
        return self.uses_upload and not self.has_test_file

    @property
    def saw_held_out_rows(self) -> bool | None:
        """Whether the selected circuit was learned from any held-out row. None if that is not known."""
        if self.selected != "stored":
            return self.learns_from_every_row or (self.selected == "sampled" and self.all_rows)
        if self.stored_training is None or self.stored_model_is_outdated:
            return None
        return self.split_key not in ((), self.stored_training.split)

    @property
    def stored_model_is_outdated(self) -> bool:
        return self.stored_training is not None and self.stored_training.table != self.table_key

    def circuit_label(self, circuit: CircuitKind) -> str:
        """What the pages call that circuit."""
        match circuit:
            case "sampled":
                return "Learned" if self.guided else "Sampled"
            case "ensemble":
                return METHODS["ensemble"].title
            case "grown":
                return f"Grown by {METHODS[self.grow_method].title}"
        if self.stored_model and self.stored_training and self.stored_model_is_outdated:
            return f"{self.stored_model.label} of an earlier table"
        return self.stored_model.label if self.stored_model else "Gone"

    @property
    def uploads(self) -> Uploads:
        return Uploads(self.train, self.test, self.reading)

    def uploads_matching(self, mark: str) -> Uploads:
        """None at all, if they are gone."""
        return next(
            (each for each in (self.uploads, *self.earlier_uploads) if each.checksums == mark), Uploads()
        )

    @property
    def starts_from_sample(self) -> bool:
        return self.grow_method == "learnpsdd" and self.grow_start == "sampled"

    @property
    def upload_is_gone(self) -> bool:
        return self.uses_upload and self.train is None

    @property
    def model_is_gone(self) -> bool:
        return self.selected == "stored" and self.stored_model is None

    @property
    def private(self) -> bool:
        """Whether the circuit's names may come from an upload, and so must stay out of links."""
        return self.uses_upload or (
            self.selected == "stored" and (self.stored_model is None or self.stored_model.private)
        )

    @property
    def example(self) -> Example | None:
        """The one whose formula and variables are in the boxes."""
        alike = (each for each in EXAMPLES.values() if each.text == self.formula)
        return next((each for each in alike if _declared(each) == self.variables), None)

    @property
    def rows_example(self) -> Example | None:
        """The one whose rows serve where there is no upload. Without one, they are random."""
        return self.example or EXAMPLES.get(self.rows_of)

    @property
    def kept(self) -> Workspace | None:
        """That of the circuit beside, with its uploads."""
        return self.beside and replace(
            self.beside, **self.uploads_matching(self.beside.upload_checksums)._asdict()
        )

    def with_formula(self, formula: str, variables: str = "", ordering: str = "") -> Workspace:
        """Another problem altogether."""
        return self.change(
            formula=formula,
            variables=variables,
            ordering=ordering,
            suggested_variables=variables,
            suggested_ordering=ordering,
            rows_of="",
            suggested_rows="",
            selected="sampled" if self.selected == "stored" else self.selected,
        )

    def without_formula(self) -> Workspace:
        """For a table that the formula does not fit. An opened circuit stays in hand."""
        return self.with_formula("true").change(selected=self.selected)

    def with_example(self, example: Example) -> Workspace:
        ordering = ordering_text(example.settings.ordering, example.formula.columns)
        changed = self.with_formula(example.text, _declared(example), ordering)
        return changed.change(suggested_rows=example.name, **example.settings.sampler_options())

    def with_sampled(self, settings: Settings, columns: Sequence[Column] = ()) -> Workspace:
        """With the circuit of these settings in hand, as the sampler made it."""
        changes = settings.sampler_options()
        return self.change(
            ordering=ordering_text(settings.ordering, columns), selected="sampled", edits=(), **changes
        )

    def with_table(self, table: RawTable | None) -> Workspace:
        """In place of any other. The same rows keep their test file, and the same columns their reading."""
        new, old = Upload(table) if table else None, self.train
        if new and old and new.digest == old.digest:
            earlier = tuple(each._replace(train=new) for each in self.earlier_uploads if each.train is old)
            return self.change(uses_upload=True, train=new, earlier_uploads=earlier)
        uploads = Uploads(
            new, None, self.reading if new and old and new.heading == old.heading else TableOptions()
        )
        return self.change(
            uses_upload=bool(new), upload_checksums=uploads.checksums, earlier_uploads=(), **uploads._asdict()
        )

    def with_stored_model(self, label: str, model: Psdd, private: bool = True) -> Workspace:
        """With a model that was opened from a file selected."""
        return self.change(
            selected="stored", stored_model=StoredModel(label, model, private), stored_training=None
        )

    def with_learned_model(
        self, label: str, model: Psdd, learner: Learner, seconds: float, seed: int
    ) -> Workspace:
        """With a model selected that `learner` has learned from the present training rows."""
        training = Training(learner, seconds, seed, self.table_key, self.table_name, self.split_key)
        return self.with_stored_model(label, model, private=self.uses_upload).change(stored_training=training)

    def with_circuit_kept(self) -> Workspace:
        """With its sampled circuit kept for comparison, as fitted to the training rows alone."""
        kept = self.change(
            selected="sampled", all_rows=False, stored_model=None, stored_training=None, beside=None
        )
        return self.change(beside=replace(kept, set_aside=(), earlier_uploads=(), **Uploads()._asdict()))

    def with_edit(self, edit: Edit) -> Workspace:
        """Edits apply in turn, so only the very last one can be amended."""
        earlier = self.edits[:-1] if self.edits and self.edits[-1][:2] == edit[:2] else self.edits
        return self.change(edits=(*earlier, edit))


def _declared(example: Example) -> str:
    if _variables_of(example.text) == example.formula.variables:
        return ""
    count = len(example.variables)
    return f"X1..X{count}" if example.variables == numbered(count) else ordering_text(example.variables)


@cache
def _variables_of(example_text: str) -> tuple[str, ...]:
    return parse(example_text).variables
