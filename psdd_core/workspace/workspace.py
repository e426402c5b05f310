"""Everything that the user has chosen, as one immutable value."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, get_args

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
from psdd_core.workspace.uploads import TableChoices, Uploads

CircuitKind = Literal["sampled", "ensemble", "grown", "stored"]
"""The sampler's circuit (guided or not), an ensemble, the result of Grow, or a `StoredModel`."""
ByHand = Literal["overrides", "moves", "edits"]
"""The fields with choices that were made by hand for one circuit: in Explore, in Grow and in Query."""

_HISTORY = 50
"""How many earlier uploads, and how many lists of choices by hand, a workspace remembers."""


@dataclass(frozen=True)
class Workspace(SamplerOptions, TableChoices):
    """The user's choices. Text stays as it was typed, mistakes included, until `Resolved` reads it.

    To change a workspace, call `change` or one of the `with_` methods, which keep its fields consistent.
    """

    formula: str = EXAMPLES["slides"].text
    variables: str = ""
    """The box for extra variables, which the formula need not mention."""
    ordering: str = ", ".join(EXAMPLES["slides"].settings.ordering)
    rows_of: str = ""
    """The name of the example whose rows are still in use although its formula was edited."""

    # What an example or a file suggested for the three fields above. A suggestion is shown only while it fits
    # the formula, and is forgotten once the user types in its box.
    suggested_variables: str = variables
    suggested_ordering: str = ordering
    suggested_rows: str = "slides"
    suggested_settings: str = "slides"
    """The name of the example whose settings are in force. They are reset when another problem is typed."""

    guided: bool = False
    """Whether the rows make the sampler's choices, as in `learn guided`. An upload turns this on."""
    pseudocount: float = 1.0
    all_rows: bool = False
    """Whether the sampled circuit is fitted to the held-out rows too."""

    grow_method: str = "strudel"
    grow_start: str = "compiled"
    grow_operations: int = 10

    selected: CircuitKind = "sampled"
    """The circuit that Explore draws, Query asks and Likelihood scores."""
    stored_model: StoredModel | None = None
    stored_training: Training | None = None
    """How the stored model was learned. None if it was opened from a file."""
    formula_when_stored: str = ""
    """The formula at the time when the stored model was last selected."""
    beside: Workspace | None = None
    """The workspace of the circuit kept for comparison. It holds the uploads' checksums, not the uploads."""

    moves: tuple[Move, ...] = ()
    """The splits and clones that the user made in Grow."""
    edits: tuple[Edit, ...] = ()
    """The weights that the user set in Query."""
    set_aside: tuple[tuple[Hashable, tuple[Any, ...]], ...] = ()
    """The overrides, moves and edits of earlier circuits, each paired with its `basis`."""

    def change(self, **changes: Any) -> Workspace:
        """A copy with these fields changed, and with whatever must change along with them.

        Choices made by hand are set aside if the change replaces their circuit. They return if a later change
        brings that circuit back.

        >>> edited = Workspace(edits=((0, 3, 0.5),))
        >>> edited.change(seed=1).edits, edited.change(seed=1).change(seed=0).edits
        ((), ((0, 3, 0.5),))
        """
        for box in {"variables", "ordering"} & set(changes):
            changes.setdefault(f"suggested_{box}", "")
        if "stored_model" in changes or (changes.get("selected") == "stored" and self.selected != "stored"):
            changes["formula_when_stored"] = changes.get("formula", self.formula)
        new = replace(self, **self._upload_records(changes) | changes)
        if new.selected == "stored" and new.stored_model_is_outdated and new.table_key != self.table_key:
            # A model that was learned from one table must not answer under the name of the next.
            new = replace(new, selected=changes.get("selected", "sampled"))
        aside = dict(self.set_aside)
        for name in get_args(ByHand):
            if (before := self.basis(name)) == (after := new.basis(name)):
                continue
            if made := getattr(self, name):
                aside[before] = made
            returning: Any = aside.pop(after, ())
            new = replace(new, **{name: changes.get(name, returning)})
        return replace(new, set_aside=tuple(aside.items())[-_HISTORY:])

    def _upload_records(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The new checksums and list of earlier uploads, if the changes affect the uploads."""
        if (uploads := replace(self, **changes).uploads) == self.uploads:
            return {}
        earlier = (*self.earlier_uploads, self.uploads)[-_HISTORY:]
        if "upload_checksums" not in changes:
            # The change is not from a link. So the user has removed any other test file, and it must go.
            earlier = tuple(each for each in earlier if each.test in (None, uploads.test))
        return {"upload_checksums": uploads.checksums, "earlier_uploads": earlier}

    def basis(self, name: ByHand) -> Hashable:
        """A key for the circuit that the overrides, the moves or the edits were made for.

        It leaves out the budget, the number of Grow's operations and the pseudocount, so that choices by hand
        survive changes to those.
        """
        match name:
            case "overrides":
                settings = [getattr(self, each) for each in SETTINGS if each != "max_elements"]
                problem = self._problem_key(rows=self.guided, split=not self._guide_sees_every_row)
                return (
                    name,
                    problem,
                    words(self.ordering),
                    self.guided,
                    self.guided and self.all_rows,
                    *settings,
                )
            case "moves":
                start = self.starts_from_sample and self.structure("sampled")
                return name, self._problem_key(rows=True), self.grow_method, start
            case "edits":
                return name, self.structure(self.selected)

    def structure(self, circuit: CircuitKind) -> Hashable:
        """A key that is equal for two workspaces if that circuit has the same nodes in both."""
        match circuit:
            case "sampled":
                return self.basis("overrides"), self.max_elements, self.overrides
            case "ensemble":
                return circuit, self._problem_key(rows=True, split=False), self.seed
            case "grown":
                return self.basis("moves"), self.grow_operations, self.moves
            case "stored":
                return self.stored_model and self.stored_model.content_key

    def _problem_key(self, rows: bool, split: bool = True) -> Hashable:
        """A key for the formula and its variables, and if asked also for the `rows` and their `split`."""
        key = words(self.formula), words(self.variables)
        # An upload's rows always matter, because they decide its bins, and so its variables.
        if not (rows or self.uses_upload):
            return key
        source = self.upload_checksums if self.uses_upload else self.rows_example and self.rows_example.name
        return key, self.uses_upload, source, self.split_key if split else None

    @property
    def example(self) -> Example | None:
        """The example whose formula and variables are in the boxes, if any."""
        alike = (each for each in EXAMPLES.values() if each.text == self.formula)
        return next((each for each in alike if _extra_variables(each) == self.variables), None)

    @property
    def rows_example(self) -> Example | None:
        """The example whose rows are used if there is no upload. If this is None, the rows are random."""
        return self.example or EXAMPLES.get(self.rows_of)

    @property
    def table_key(self) -> Hashable:
        """Equal for workspaces whose rows come from the same table, however that table is read or split."""
        if self.uses_upload:
            return self.train and self.train.digest
        return self.rows_example.name if self.rows_example else (words(self.formula), words(self.variables))

    @property
    def table_name(self) -> str:
        if self.uses_upload:
            return self.train.name if self.train else "a table that is gone"
        return "the example's rows" if self.rows_example else "random rows"

    @property
    def learns_from_every_row(self) -> bool:
        """Whether the selected circuit's structure and bins come from the table's held-out rows too.

        Answers should agree with the whole table, so the ensemble and an upload's guided circuit use all of
        the table. They never use a test file.
        """
        if self.selected == "ensemble":
            return not self.has_test_file
        return self.selected == "sampled" and self._guide_sees_every_row

    @property
    def _guide_sees_every_row(self) -> bool:
        return self.guided and self.uses_upload and not self.has_test_file

    @property
    def saw_held_out_rows(self) -> bool | None:
        """Whether the selected circuit was learned from any held-out row. None if that is not known."""
        if self.selected != "stored":
            return self.learns_from_every_row or (self.selected == "sampled" and self.all_rows)
        if self.stored_training is None or self.stored_model_is_outdated:
            return None
        return not self.has_test_file and self.split_key != self.stored_training.split

    @property
    def stored_model_is_outdated(self) -> bool:
        """Whether the stored model was learned in the app, from another table than the one in use."""
        return self.stored_training is not None and self.stored_training.table != self.table_key

    @property
    def model_is_gone(self) -> bool:
        """Whether a link selects a stored model, which no link can carry."""
        return self.selected == "stored" and self.stored_model is None

    @property
    def private(self) -> bool:
        """Whether the circuit's names may come from an upload, and so must stay out of links."""
        if self.selected == "stored" and (self.stored_model is None or self.stored_model.private):
            return True
        return self.uses_upload

    @property
    def starts_from_sample(self) -> bool:
        """Whether Grow starts from the sampled circuit."""
        return self.grow_method == "learnpsdd" and self.grow_start == "sampled"

    @property
    def kept(self) -> Workspace | None:
        """The workspace of the circuit kept for comparison, with the uploads that its checksums name."""
        if self.beside is None:
            return None
        return replace(self.beside, **self.uploads_matching(self.beside.upload_checksums)._asdict())

    def circuit_label(self, circuit: CircuitKind) -> str:
        """What the pages call that circuit."""
        match circuit:
            case "sampled":
                return "Learned" if self.guided else "Sampled"
            case "ensemble":
                return METHODS["ensemble"].title
            case "grown":
                return f"Grown by {METHODS[self.grow_method].title}"
        if self.stored_model is None:
            return "Gone"
        label = self.stored_model.label
        return f"{label} of an earlier table" if self.stored_model_is_outdated else label

    def with_formula(self, formula: str, variables: str = "", ordering: str = "") -> Workspace:
        """Start on another problem, with suggestions for the two boxes. A stored model is deselected."""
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
        """Clear the formula, for a table that it does not fit. The selected circuit stays selected."""
        return self.with_formula("true").change(selected=self.selected)

    def with_example(self, example: Example) -> Workspace:
        """Take the example's formula, settings and rows."""
        ordering = ordering_text(example.settings.ordering, example.formula.columns)
        changed = self.with_formula(example.text, _extra_variables(example), ordering)
        return changed.change(
            suggested_rows=example.name, suggested_settings=example.name, **example.settings.sampler_options()
        )

    def with_sampled(self, settings: Settings, columns: Sequence[Column] = ()) -> Workspace:
        """Select the circuit that the sampler makes with these settings, with no edited weights."""
        ordering = ordering_text(settings.ordering, columns)
        return self.change(ordering=ordering, selected="sampled", edits=(), **settings.sampler_options())

    def with_table(self, table: RawTable | None) -> Workspace:
        """Replace the uploaded table, or remove it. `editing.with_upload` also adapts the formula.

        The test file stays if the new table has the same content as the old one. The corrections to the
        reading stay if it has the same columns.
        """
        new, old = Upload(table) if table else None, self.train
        if new and old and new.digest == old.digest:
            earlier = tuple(each._replace(train=new) for each in self.earlier_uploads if each.train is old)
            return self.change(uses_upload=True, train=new, earlier_uploads=earlier)
        same_columns = new and old and new.heading == old.heading
        uploads = Uploads(new, None, self.reading if same_columns else TableOptions())
        return self.change(
            uses_upload=bool(new), upload_checksums=uploads.checksums, earlier_uploads=(), **uploads._asdict()
        )

    def with_stored_model(self, label: str, model: Psdd, private: bool = True) -> Workspace:
        """Select a model that was opened from a file."""
        stored = StoredModel(label, model, private)
        return self.change(selected="stored", stored_model=stored, stored_training=None)

    def with_learned_model(
        self, label: str, model: Psdd, learner: Learner, seconds: float, seed: int
    ) -> Workspace:
        """Select a model that `learner` has learned from the present training rows."""
        training = Training(learner, seconds, seed, self.table_key, self.table_name, self.split_key)
        return self.with_stored_model(label, model, private=self.uses_upload).change(stored_training=training)

    def with_circuit_kept(self) -> Workspace:
        """Keep the sampled circuit, so that Explore can compare the next one with it."""
        kept = self.change(
            selected="sampled", all_rows=False, stored_model=None, stored_training=None, beside=None
        )
        return self.change(beside=replace(kept, set_aside=(), earlier_uploads=(), **Uploads()._asdict()))

    def with_edit(self, edit: Edit) -> Workspace:
        """Add an edit of a weight. It replaces the last edit if that one set the same weight."""
        earlier = self.edits[:-1] if self.edits and self.edits[-1][:2] == edit[:2] else self.edits
        return self.change(edits=(*earlier, edit))


def _extra_variables(example: Example) -> str:
    """What the box for extra variables must hold, so that the example has all of its variables in order."""
    if _variables_of(example.text) == example.formula.variables:
        return ""
    count = len(example.variables)
    return f"X1..X{count}" if example.variables == numbered(count) else ordering_text(example.variables)


@cache
def _variables_of(example_text: str) -> tuple[str, ...]:
    return parse(example_text).variables


def words(typed: str) -> tuple[str, ...]:
    """The names and signs in a box's text. Texts that differ only in their spacing have the same words.

    >>> words("B,C,A") == words("B, C, A") != words("BC, A")
    True
    """
    return tuple(re.findall(r'"[^"]*"|\w+|\S', typed))
