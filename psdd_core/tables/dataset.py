"""A table read as rows over the variables of a formula or a model, with notes on how it was read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from textwrap import shorten

import numpy as np

from psdd_core import limits
from psdd_core.circuit.model import Model
from psdd_core.errors import PsddError
from psdd_core.logic.columns.binding import bind_formula, typed_names
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.logic.expression import TRUE, Expr, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted, listed, match_names, numbered
from psdd_core.logic.printing.notation import text
from psdd_core.logic.rules import NewValues
from psdd_core.logic.truth import broken
from psdd_core.rows import MISSING, Bools, Cases, Floats, Indices, Rows, cases_text, split_cases
from psdd_core.tables.body import Body
from psdd_core.tables.counts import Counts, find_counts
from psdd_core.tables.kinds import infer_columns
from psdd_core.tables.matching import has_header, locate, named_as_one_of, named_by_formula
from psdd_core.tables.new_values import find_places
from psdd_core.tables.options import TableOptions
from psdd_core.tables.raw_table import RawTable
from psdd_core.tables.requests import check_agrees
from psdd_core.tables.tally import UNSEEN, Tally

_NOTHING_KNOWN = Formula(TRUE, ())


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Make one with `of` for training rows, and with `for_model` for rows to score, fill in or predict."""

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
        if _all_ticked(columns):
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
        new_values = self.new_values.take(rows)
        return replace(self, body=body, places=self.places[rows], counts=counts, new_values=new_values)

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
        used = modelled(formula.variables, columns)
        columns = columns or used
        needed = [name for name in _sources(used) if name.casefold() != (optional or "").casefold()]
        header = has_header(table, options.header, columns, optional)
        body = Body.of(table, replace(options, header=header), needed, _all_ticked(columns))
        # A table without a header has all the columns, or the modelled ones, or the binary variables.
        layouts = [_sources(columns), _sources([column for column in columns if column.variables])]
        layouts.insert(0 if all(c.kind == "binary" for c in used) else 2, list(formula.variables))
        layouts += [
            [n for n in names if n.casefold() != optional.casefold()] for names in layouts if optional
        ]
        body = named_as_one_of(body, [layout, *layouts] if layout else layouts)
        located = locate(body, formula.variables, columns, optional)
        counts = find_counts(body, options, _sources(used), columns)
        known = {*located.values(), *body.labels}
        carried = match_names(body.names, [*_sources(columns), *([counts.name] if counts else [])])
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
        places, new_cells, unseen_notes = find_places(body, located, options)
        notes = [*body.notes, *([counts.note] if counts else []), *notes, *unseen_notes]
        if not body.has_names and (
            body.names != numbered(len(body.names)) or (body.table.is_file and not body.plain.all())
        ):
            notes.insert(0, f"There is no header, so the columns are read as {listed(body.names)}.")
        dataset = cls(formula, columns, body, options, located, places, tuple(notes))
        new_values = NewValues(modelled(formula.variables, columns), new_cells) if new_cells else NewValues()
        per_row = counts.per_row if counts else None
        return replace(dataset, counts=per_row, new_values=new_values)._with_nearest_values()

    def _with_nearest_values(self) -> Dataset:
        """Give each new number the place of a known one, unless that would make its row break the formula."""
        numbers = {
            slot: self.new_values.nearest_places(column)
            for slot, column in enumerate(self.located)
            if column.name in self.new_values.cells and column.kind == "number" and not column.declared
        }
        if not numbers:
            return self
        places = self.places.copy()
        for slot, (rows, nearest) in numbers.items():
            places[rows, slot] = nearest
        misleading = self.new_values.misleading(self.formula.variables, replace(self, places=places).rows)
        for slot, (rows, _) in numbers.items():
            places[np.intersect1d(rows, misleading), slot] = UNSEEN
        return replace(self, places=places)

    @property
    def name(self) -> str:
        return self.body.table.name

    @cached_property
    def rows(self) -> Rows:
        """The `places` as rows over the formula's binary variables."""
        slots = {v: (slot, c) for slot, c in enumerate(self.located) for v in c.variables}
        order = [slots[variable][0] for variable in self.formula.variables]
        # For each variable, the place of the value for which it is true.
        values = np.array([slots[v][1].literals.index((v, True)) for v in self.formula.variables], np.int8)
        if order == list(range(len(slots))) and (values == 1).all() and self.places.min() >= MISSING:
            return self.places
        rows = np.empty((len(self.places), len(order)), np.int8)
        for start in range(0, len(rows), step := 2**20 // len(order)):
            places = self.places[start : start + step].take(order, axis=1)
            rows[start : start + step] = (places == values).view(np.int8) - (places < 0)
        return rows

    @property
    def cases(self) -> Cases:
        """All the rows with their counts. Rows that break the formula by a new value are marked as broken."""
        marked = ~self.obey_rules if self.new_values.cells else None
        return Cases(self.rows, self.counts, marked)

    @property
    def obeying(self) -> Cases:
        """The cases to learn from: those that do not break the formula."""
        cases = Cases(self.rows, self.counts)
        return cases.take(np.delete(np.arange(len(self.places)), self.broken_rows)) if self.broken else cases

    @cached_property
    def obey_rules(self) -> Bools:
        """For each row, False if it has a new value and breaks the formula, which `rows` may not show."""
        return self.new_values.obeyed(self.formula.variables, self.rows)

    def log_likelihoods(self, model: Model) -> Floats:
        """Each row's log-likelihood, which is -inf if the row breaks the formula by a new value."""
        return np.where(self.obey_rules, model.log_likelihoods(self.rows), -np.inf)

    @cached_property
    def broken(self) -> dict[Expr, Indices]:
        """Each constraint that some rows break, and those rows."""
        # No row gives a column two values, so that constraint matters only if another names the column.
        one_value = {column.rule for column in self.located if len(column.variables) > 1}
        constraints = self.formula.constraints
        named = set(conjunction(each for each in constraints if each not in one_value).names())
        needed = [each for each in constraints if each not in one_value or named.intersection(each.names())]
        found = broken(replace(self.formula, expr=conjunction(needed)), self.rows)
        if not self.new_values.remainders:
            return found
        if any(column.rules for column in self.columns):  # The rules alone judge a row with a new value.
            judged = self.new_values.judged_rows
            found = {constraint: np.setdiff1d(rows, judged) for constraint, rows in found.items()}
        for rule, rows in self.new_values.broken(self.formula.variables, self.rows).items():
            found[rule] = np.union1d(found.get(rule, rows), rows)
        return {constraint: rows for constraint, rows in found.items() if len(rows)}

    @property
    def broken_rows(self) -> Indices:
        return np.unique(np.concatenate([np.empty(0, np.intp), *self.broken.values()]))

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
        # A row with a count of 0 says that a combination never occurs, which agrees with the formula.
        cases = Cases(self.rows, self.counts)
        occurring = ((rule, rows[cases.weights[rows] > 0]) for rule, rows in self.broken.items())
        worst = sorted((item for item in occurring if len(item[1])), key=lambda item: -len(item[1]))
        sentences = []
        for constraint, rows in worst[:most]:
            breaking = counted(len(rows), "row")
            if self.counts is not None:
                breaking += f", with a count of {cases_text(cases.take(rows).total)}"
            sentences.append(
                f"{shorten(text(constraint, self.formula.columns), 120, placeholder=' …')} is broken by "
                f"{breaking}: {listed([str(row + 1) for row in rows], 5)}."
            )
        if len(worst) > most:
            sentences.append(f"{counted(len(worst) - most, 'more constraint')} broken.")
        return sentences

    def __repr__(self) -> str:
        size = f"{counted(len(self.places), 'row')} over {counted(len(self.located), 'column')}"
        return f"<Dataset: {size}, {len(self.broken_rows):,} broken>"


def _all_ticked(columns: Sequence[Column]) -> bool:
    """Whether every column is a tick box. A row of blanks is then an answer, with no box ticked."""
    return all(column.tick_box for column in columns)


def _sources(columns: Sequence[Column]) -> list[str]:
    """The names of the table's columns that hold these columns."""
    return [*dict.fromkeys(column.source for column in columns)]


def _training_cases(body: Body, counts: Counts | None, held_out: tuple[float, int] | None) -> Floats:
    """For each row, how many of its cases are for training."""
    cases = counts.per_row if counts else np.ones(len(body.cells))
    if not held_out or np.ceil(cases).sum() < 2:
        return cases
    rows, row_counts = split_cases(len(cases), cases if counts else None, *held_out)[0]
    return np.bincount(rows, row_counts, len(cases)).astype(float)
