"""A table read as rows over the variables of a formula or a model, with notes on how it was read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from psdd_core import limits
from psdd_core.circuit.model import Model
from psdd_core.circuit.scoring import breaks_logic
from psdd_core.errors import PsddError
from psdd_core.logic.columns.binding import bind_formula, typed_names
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.logic.expression import TRUE, Expr, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted, listed, match_names, numbered
from psdd_core.logic.rules import NewValues
from psdd_core.rows import MISSING, Bools, Cases, Floats, Indices, Rows, split_cases
from psdd_core.tables.body import Body
from psdd_core.tables.breaches import breach_sentences, broken_constraints
from psdd_core.tables.counts import Counts, find_counts
from psdd_core.tables.kinds import infer_columns
from psdd_core.tables.matching import all_ticked, body_for_model, locate, named_by_formula, sources
from psdd_core.tables.new_values import encoded_rows, find_places, with_nearest_values
from psdd_core.tables.options import TableOptions
from psdd_core.tables.raw_table import RawTable
from psdd_core.tables.requests import check_agrees
from psdd_core.tables.tally import Tally

_NOTHING_KNOWN = Formula(TRUE, ())


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A table's rows, encoded for a formula or a model.

    Make one with `of` for training rows, and with `for_model` for rows to score, fill in or predict.
    """

    formula: Formula
    """The formula over all the modelled columns. It also says that each column has exactly one value."""
    columns: tuple[Column, ...]
    """The training table's columns in its order, including the carried ones."""
    body: Body
    options: TableOptions
    located: Mapping[Column, int | None]
    """For each modelled column, the index of the body's column that holds it, if any does."""
    places: Rows
    """For each row and located column: the index of the value that the model sees, or MISSING, or UNSEEN.

    A new number is seen as a known one near it (`NewValues.nearest_places`). UNSEEN is summed out.
    """
    notes: tuple[str, ...]
    """What was left out or assumed, in sentences."""
    stated: Formula = _NOTHING_KNOWN
    """The formula before it was bound to the columns."""
    counts: Floats | None = None
    """How many cases each row stands for, if the table has a column of counts."""
    new_values: NewValues = field(default_factory=NewValues)
    """The cells whose values their columns lack. The formula is judged on these, not on `places`."""
    open_ends: Mapping[Column, Rows] = field(default_factory=dict)
    """For each column with cells such as 90+, a number for each row.

    It is 1 if the cell may also mean the values above the one in `places`, -1 for those below, and else 0.
    """

    @classmethod
    def of(
        cls,
        table: RawTable,
        formula: Formula | None = None,
        options: TableOptions | None = None,
        held_out: tuple[float, int] | None = None,
    ) -> Dataset:
        r"""Read training rows. They decide each column's kind and values, and the formula is bound to those.

        `held_out` is the share and seed of a later split. Its held-out cases then have no say in the bins.

        >>> from psdd_core.tables.reading import table_from_bytes
        >>> data = Dataset.of(table_from_bytes(b"Wet,sky\n1,rain\n0,sun\n0,\n1,fog"))
        >>> data.formula.variables, data.rows[1:3].tolist()
        (('Wet', 'sky_fog', 'sky_rain', 'sky_sun'), [[0, 0, 0, 1], [0, -1, -1, -1]])
        """
        formula, options = formula or _NOTHING_KNOWN, options or TableOptions()
        if (
            formula.columns
            and not formula.needs_table
            and table.names == formula.variables != typed_names(formula)
        ):
            # The table has a column for each binary variable, as drawn rows do.
            return replace(cls.for_model(formula, table, options), stated=formula)
        names = typed_names(formula)
        body = named_by_formula(Body.of(table, options, names), names)
        counts = find_counts(body, options, names)
        columns, notes = infer_columns(
            body, formula, options, _training_cases(body, counts, held_out), counts
        )
        if all_ticked(columns):
            body = named_by_formula(Body.of(table, options, names, empty_rows=True), names)
        if not (variables := sum(len(column.variables) for column in columns)):
            raise PsddError(
                f"No column of {table.name} is left to model: {listed(body.names)} "
                "would all be carried along. Check the separator, or set a column's kind."
            )
        limits.check(variables, limits.VARIABLES, table.name, "variables")
        bound = bind_formula(formula, columns, table.name)
        columns = bound.columns
        if all(column == Column.binary(column.name) for column in columns):
            bound = replace(bound, columns=())
        index = {name: place for place, name in enumerate(body.names)}
        located: dict[Column, int | None] = {c: index[c.source] for c in columns if c.variables}
        return replace(cls._encoded(bound, columns, body, options, located, notes, counts), stated=formula)

    @classmethod
    def for_model(
        cls,
        model: Model | Formula,
        table: RawTable,
        options: TableOptions | None = None,
        optional: str | None = None,
    ) -> Dataset:
        """Read a table with a model's own columns and bins. The table may lack the `optional` column."""
        known = model if isinstance(model, Formula) else Formula(TRUE, model.variables, model.columns)
        options = options or TableOptions()
        check_agrees(options, model.columns or modelled(model.variables))
        return cls._over(known, model.columns, table, options, optional)

    def alike(self, table: RawTable, header: bool | None = None) -> Dataset:
        """Read another table, such as a test set, over the same columns."""
        # The other table need not end with as many footer rows as this one.
        options = replace(
            self.options, footer_rows=None, header=self.options.header if header is None else header
        )
        return self._over(self.formula, self.columns, table, options, None, self.body.names)

    def take(self, rows: Indices, counts: Floats | None = None) -> Dataset:
        """Only these rows, such as the held-out ones. `counts` replace their own, after a split of cases."""
        if counts is None and self.counts is not None:
            counts = self.counts[rows]
        body = replace(self.body, cells=self.body.cells[rows], rows_in_table=self.body.rows_in_table[rows])
        return replace(
            self,
            body=body,
            places=self.places[rows],
            counts=counts,
            new_values=self.new_values.take(rows),
            open_ends={column: sides[rows] for column, sides in self.open_ends.items()},
        )

    def without(self, column: Column) -> Dataset:
        """The same rows with every cell of this column missing."""
        places = self.places.copy()
        places[:, list(self.located).index(column)] = MISSING
        return replace(self, places=places, new_values=self.new_values.without(column))._with_nearest_values()

    def suits(self, model: Model) -> bool:
        """Whether the rows are already over the model's variables, with the model's bins."""
        same = modelled(model.variables, model.columns) == modelled(model.variables, self.formula.columns)
        return model.variables == self.formula.variables and (same or not model.columns)

    def over(self, model: Model, optional: str | None = None) -> Dataset:
        """The same table, read again with a model's own columns and bins."""
        known = Formula(TRUE, model.variables, model.columns)
        layout = () if self.body.names == numbered(len(self.body.names)) else self.body.names
        return self._over(known, model.columns, self.body.table, self.options, optional, layout)

    def joined(self, formula: Formula | None) -> Formula:
        """The conjunction of `formula` and the formula that the table was read with, both as typed."""
        parts = [each.typed or each for each in (formula, self.stated) if each]
        names = [name for part in parts for name in part.variables]
        names = names if self.body.has_names or not self.stated.variables else [*self.body.names, *names]
        declared = {column.name: column for part in parts for column in part.columns}
        expr = conjunction(part.expr for part in parts)
        return Formula(expr, tuple(dict.fromkeys(names)), tuple(declared.values()))

    @classmethod
    def _over(
        cls,
        formula: Formula,
        columns: tuple[Column, ...],
        table: RawTable,
        options: TableOptions,
        optional: str | None,
        layout: Sequence[str] = (),
    ) -> Dataset:
        """Read a table with columns that are known already. See `body_for_model` for `layout`."""
        used = modelled(formula.variables, columns)
        columns = columns or used
        body = body_for_model(table, options, formula.variables, columns, optional, layout)
        located = locate(body, formula.variables, columns, optional)
        counts = find_counts(body, options, sources(used), columns)
        known = {*located.values(), *body.labels}
        carried = match_names(body.names, [*sources(columns), *([counts.name] if counts else [])])
        extra = [name for place, name in enumerate(body.names) if place not in known and name not in carried]
        notes = [f"Left out {listed(extra)}: the model has no such column."] if extra else []
        return cls._encoded(formula, columns, body, options, located, notes, counts)

    @classmethod
    def _encoded(
        cls,
        formula: Formula,
        columns: tuple[Column, ...],
        body: Body,
        options: TableOptions,
        located: Mapping[Column, int | None],
        notes: Sequence[str],
        counts: Counts | None,
    ) -> Dataset:
        places, new_cells, open_ends, unseen_notes = find_places(body, located, options)
        notes = [*body.notes, *([counts.note] if counts else []), *notes, *unseen_notes]
        if not body.has_names and (
            body.names != numbered(len(body.names)) or (body.table.is_file and not body.plain.all())
        ):
            notes.insert(0, f"There is no header, so the columns are read as {listed(body.names)}.")
        dataset = cls(formula, columns, body, options, located, places, tuple(notes), open_ends=open_ends)
        new_values = NewValues(modelled(formula.variables, columns), new_cells) if new_cells else NewValues()
        per_row = counts.per_row if counts else None
        return replace(dataset, counts=per_row, new_values=new_values)._with_nearest_values()

    def _with_nearest_values(self) -> Dataset:
        places = with_nearest_values(self.places, [*self.located], self.formula.variables, self.new_values)
        return replace(self, places=places)

    @property
    def name(self) -> str:
        return self.body.table.name

    @cached_property
    def rows(self) -> Rows:
        """The `places` as rows over the formula's binary variables."""
        return encoded_rows(self.places, [*self.located], self.formula.variables, self.open_ends)

    @property
    def cases(self) -> Cases:
        """All the rows with their counts. Rows that break the formula by a new value are marked as broken."""
        marked = ~self.obey_rules if self.new_values.cells else None
        return Cases(self.rows, self.counts, marked)

    @property
    def obeying(self) -> Cases:
        """The cases to learn from: those that do not break the formula."""
        cases, kept = Cases(self.rows, self.counts), self.occurs
        kept[self.broken_rows] = False
        return cases if kept.all() else cases.take(kept)

    @property
    def occurs(self) -> Bools:
        """For each row, False if its count is 0. Such a row says that its combination never occurs."""
        return np.ones(len(self.places), bool) if self.counts is None else self.counts > 0

    @cached_property
    def obey_rules(self) -> Bools:
        """For each row, False if it has a new value and breaks the formula, which `rows` may not show."""
        return self.new_values.obeyed(self.formula.variables, self.rows)

    def log_likelihoods(self, model: Model) -> Floats:
        """Each row's log-likelihood, which is -inf if the row breaks the formula by a new value."""
        return np.where(self.obey_rules, model.log_likelihoods(self.rows), -np.inf)

    @cached_property
    def broken(self) -> dict[Expr, Indices]:
        """Each constraint of the formula that some rows break, and those rows."""
        return broken_constraints(self.formula, self.located, self.new_values, Cases(self.rows, self.counts))

    @property
    def broken_rows(self) -> Indices:
        return np.unique(np.concatenate([np.empty(0, np.intp), *self.broken.values()]))

    def broken_for(self, model: Model, log_likelihoods: Floats) -> Bools:
        """For each row, whether it breaks the formula, or the logic of the model that gave these scores."""
        broken = breaks_logic(model, self.rows, log_likelihoods)
        broken[self.broken_rows] = True
        return broken & self.occurs

    @cached_property
    def gaps(self) -> dict[str, int]:
        """For each column of the table, how many of its cells are missing. New categories count too."""
        some = self.places.min() < 0
        missing = np.count_nonzero(self.places < 0, axis=0) if some else np.zeros(len(self.located), int)
        for slot, column in enumerate(self.located):
            if column.name in self.new_values.cells and (column.kind == "number" or column.declared):
                missing[slot] -= np.count_nonzero(
                    self.new_values.cells[column.name][self.places[:, slot] < 0]
                )
        counts = dict(zip(self.located.values(), missing.tolist(), strict=True))
        return {
            name: counts[place]
            if place in counts
            else Tally.of(self.body, place, self.options.missing_texts(name)).gaps()
            for place, name in enumerate(self.body.names)
        }

    @property
    def missing_cells(self) -> int:
        return sum(self.gaps.values())

    def breaches(self, most: int = 8) -> list[str]:
        """A sentence for each broken constraint, the most broken first."""
        return breach_sentences(self.broken, self.formula, Cases(self.rows, self.counts), most)

    def __repr__(self) -> str:
        size = f"{counted(len(self.places), 'row')} over {counted(len(self.located), 'column')}"
        return f"<Dataset: {size}, {len(self.broken_rows):,} broken>"


def _training_cases(body: Body, counts: Counts | None, held_out: tuple[float, int] | None) -> Floats:
    """For each row, how many of its cases are for training."""
    cases = counts.per_row if counts else np.ones(len(body.cells))
    if not held_out or np.ceil(cases).sum() < 2:
        return cases
    rows, row_counts = split_cases(len(cases), cases if counts else None, *held_out)[0]
    return np.bincount(rows, row_counts, len(cases)).astype(float)
