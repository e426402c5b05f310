"""A table's rows over a formula's or a model's variables, with all that was noticed on the way."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from textwrap import shorten

import numpy as np

from psdd_core import limits
from psdd_core.circuit.model import Model
from psdd_core.errors import PsddError
from psdd_core.logic.binding import bind_formula, typed_names
from psdd_core.logic.columns import Column, modelled
from psdd_core.logic.expression import TRUE, Expr, conjunction
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted, listed, match_names, numbered
from psdd_core.logic.notation import text
from psdd_core.logic.truth import broken
from psdd_core.rows import MISSING, Cases, Floats, Indices, Rows, split
from psdd_core.tables.body import Body
from psdd_core.tables.kinds import describe_columns
from psdd_core.tables.matching import has_header, locate, named_as_one_of, named_by_formula
from psdd_core.tables.options import TableOptions
from psdd_core.tables.requests import check_agrees, column_requests
from psdd_core.tables.table import RawTable
from psdd_core.tables.tally import UNSEEN, Tally

_NOTHING_KNOWN = Formula(TRUE, ())


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    formula: Formula
    """Over all the modelled columns, with the rule of each."""
    columns: tuple[Column, ...]
    """Those of the training table in its order, the carried ones too."""
    body: Body
    options: TableOptions
    located: Mapping[Column, int | None]
    """Each modelled column's place in the body."""
    places: Rows
    """For each row and located column: which of its values the cell is, or MISSING, or UNSEEN."""
    notes: tuple[str, ...]
    """What was left out or assumed, in sentences."""
    stated: Formula = _NOTHING_KNOWN
    """The formula before it was bound."""
    counts: Floats | None = None
    """How many cases each row stands for, if the table has a column of counts."""

    @classmethod
    def of(
        cls,
        table: RawTable,
        formula: Formula | None = None,
        options: TableOptions | None = None,
        held_out: tuple[float, int] | None = None,
    ) -> Dataset:
        r"""Training rows. They say what each column is, and the formula is bound to those columns.

        `held_out` is the share and seed of a later `split`, whose held-out rows then have no say in the bins.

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
            return replace(cls.for_model(formula, table, options), stated=formula)  # rows over its variables
        names = typed_names(formula)
        body = named_by_formula(Body.of(table, options, names), names)
        requests = column_requests(body, formula, options)
        everyone = np.arange(len(body.cells))
        training = split(everyone, *held_out)[0] if held_out and len(everyone) > 1 else everyone
        columns, notes = describe_columns(body, requests, options.missing, training)
        if _all_ticked(columns):
            body = named_by_formula(Body.of(table, options, names, empty_rows=True), names)
        if not (variables := sum(len(column.variables) for column in columns)):
            raise PsddError(
                f"No column of {table.name} is left to model: {listed(body.names)} "
                "would all be carried along. Check the separator, or set a column's kind."
            )
        limits.check(variables, limits.VARIABLES, table.name, "variables")
        bound = bind_formula(formula, columns, table.name)
        if all(column == Column.binary(column.name) for column in columns):
            bound = replace(bound, columns=())
        located: dict[Column, int | None] = {c: place for place, c in enumerate(columns) if c.variables}
        return replace(cls._encoded(bound, columns, body, options, located, notes), stated=formula)

    @classmethod
    def for_model(
        cls,
        model: Model | Formula,
        table: RawTable,
        options: TableOptions | None = None,
        optional: str | None = None,
    ) -> Dataset:
        """A table to score, fill or predict. It may lack the `optional` column."""
        known = model if isinstance(model, Formula) else Formula(TRUE, model.variables, model.columns)
        options = options or TableOptions()
        check_agrees(options, model.columns or modelled(model.variables))
        return cls._over(known, model.columns, table, options, optional)

    def alike(self, table: RawTable, header: bool | None = None) -> Dataset:
        """Another table, such as a test set, over the same columns."""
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
        return replace(self, body=body, places=self.places[rows], counts=counts)

    def suits(self, model: Model) -> bool:
        """Whether the rows are over the model's variables already."""
        same = modelled(model.variables, model.columns) == modelled(model.variables, self.formula.columns)
        return model.variables == self.formula.variables and (same or not model.columns)

    def over(self, model: Model, optional: str | None = None) -> Dataset:
        """The same table, over a model's variables."""
        known = Formula(TRUE, model.variables, model.columns)
        layout = () if self.body.names == numbered(len(self.body.names)) else self.body.names
        return self._over(known, model.columns, self.body.table, self.options, optional, layout)

    def joined(self, formula: Formula | None) -> Formula:
        """To read the table again: this formula and the one that it was read with, both as typed."""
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
        needed = [column.name for column in used if column.name.casefold() != (optional or "").casefold()]
        header = has_header(table, options.header, columns, optional)
        body = Body.of(table, replace(options, header=header), needed, _all_ticked(columns))
        layouts = [[c.name for c in columns], [c.name for c in columns if c.variables]]
        layouts.insert(0 if all(c.kind == "binary" for c in used) else 2, list(formula.variables))
        layouts += [
            [n for n in names if n.casefold() != optional.casefold()] for names in layouts if optional
        ]
        body = named_as_one_of(body, [layout, *layouts] if layout else layouts)
        located = locate(body, formula.variables, columns, optional)
        known = {*located.values(), *body.labels}
        carried = match_names(body.names, [column.name for column in columns])
        extra = [name for place, name in enumerate(body.names) if place not in known and name not in carried]
        notes = [f"Left out {listed(extra)}: the model has no such column."] * bool(extra)
        return cls._encoded(formula, columns, body, options, located, notes)

    @classmethod
    def _encoded(
        cls,
        formula: Formula,
        columns: tuple[Column, ...],
        body: Body,
        options: TableOptions,
        located: Mapping[Column, int | None],
        notes: Sequence[str],
    ) -> Dataset:
        order = [place or 0 for place in located.values()]
        whole = order == list(range(len(body.names)))
        places = np.maximum(body.bits if whole else body.bits.take(order, axis=1), MISSING, order="C")
        notes = [*body.notes, *notes]
        for slot, (column, place) in enumerate(located.items()):
            missing = options.missing_in(column)
            if place is None:
                places[:, slot] = MISSING
            elif not (
                body.plain[place] and column.kind == "binary" and missing is None and not column.tick_box
            ):
                tally = Tally.of(body, place, missing)
                places[:, slot] = tally.by_row(found := tally.places(column))
                notes += [_unseen_note(column, tally, found)] if (found == UNSEEN).any() else []
        if not body.has_names and (
            body.names != numbered(len(body.names)) or (body.table.is_file and not body.plain.all())
        ):
            notes.insert(0, f"There is no header, so the columns are read as {listed(body.names)}.")
        return cls(formula, columns, body, options, located, places, tuple(notes))

    @property
    def name(self) -> str:
        return self.body.table.name

    @cached_property
    def rows(self) -> Rows:
        """Over the formula's variables. A value that its column lacks counts as missing."""
        slots = {v: (slot, c) for slot, c in enumerate(self.located) for v in c.variables}
        order = [slots[variable][0] for variable in self.formula.variables]
        # One variable for two values is true for the second.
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
        """All the rows, with their counts."""
        return Cases(self.rows, self.counts)

    @property
    def obeying(self) -> Cases:
        """The cases to learn from: those that do not break the formula.

        A row with a value that its column lacks can break the formula although `rows` does not show it.
        """
        if not len(self.broken_rows):
            return self.cases
        return self.cases.take(np.delete(np.arange(len(self.places)), self.broken_rows))

    @cached_property
    def broken(self) -> dict[Expr, Indices]:
        """Each constraint that some rows break, and which."""
        # No row breaks a column's own rule, which matters only for the gaps of a column that is spoken of.
        rules = {column.rule for column in self.located if len(column.variables) > 1}
        stated = [constraint for constraint in self.formula.constraints if constraint not in rules]
        spoken_of = set(conjunction(stated).names())
        needed = [c for c in self.formula.constraints if c not in rules or spoken_of.intersection(c.names())]
        return broken(replace(self.formula, expr=conjunction(needed)), self.rows)

    @property
    def broken_rows(self) -> Indices:
        return np.unique(np.concatenate([np.empty(0, np.intp), *self.broken.values()]))

    @cached_property
    def gaps(self) -> dict[str, int]:
        """For each column of the table, how many of its cells are missing."""
        some = self.places.min() < 0
        missing = np.count_nonzero(self.places[: None if some else 0] < 0, axis=0)
        counts = dict(zip(self.located.values(), missing.tolist(), strict=True))
        return {
            name: counts[place]
            if place in counts
            else Tally.of(self.body, place, self.options.missing).gaps()
            for place, name in enumerate(self.body.names)
        }

    @property
    def missing_cells(self) -> int:
        return sum(self.gaps.values())

    def breaches(self, most: int = 8) -> list[str]:
        """A sentence for each broken constraint, the most broken first."""
        worst = sorted(self.broken.items(), key=lambda item: -len(item[1]))
        sentences = [
            f"{shorten(text(constraint, self.formula.columns), 120, placeholder=' …')} is broken by "
            f"{counted(len(rows), 'row')}: {listed([str(row + 1) for row in rows], 5)}."
            for constraint, rows in worst[:most]
        ]
        return sentences + [f"{counted(len(worst) - most, 'more constraint')} broken."] * (len(worst) > most)

    def __repr__(self) -> str:
        size = f"{counted(len(self.places), 'row')} over {counted(len(self.located), 'column')}"
        return f"<Dataset: {size}, {len(self.broken_rows):,} broken>"


def _all_ticked(columns: Sequence[Column]) -> bool:
    """Whether a row of blanks is an answer: that none is ticked."""
    return all(column.tick_box for column in columns)


def _unseen_note(column: Column, tally: Tally, places: Rows) -> str:
    unseen = places == UNSEEN
    why = "no number" if column.cuts else "a value that the training rows lack"
    return (
        f"In {column.name}, counted as missing: {counted(int(tally.counts[unseen].sum()), 'cell')} with "
        f"{why} ({listed([*dict.fromkeys(map(str.strip, tally.texts[unseen][:1000]))], 5)})."
    )
