"""What the user's options, the formula and the file's own types ask of each column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.columns.binding import column_demands
from psdd_core.logic.columns.column import Column
from psdd_core.logic.columns.spellings import TRUTH_WORDS, number_text
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import listed, match_names, nearest
from psdd_core.tables.bins import Cut
from psdd_core.tables.body import Body
from psdd_core.tables.matching import spelled_as_in
from psdd_core.tables.options import ChosenKind, TableOptions


@dataclass(frozen=True)
class ColumnRequest:
    """What is asked of one column. The rest is guessed from its cells."""

    kind: ChosenKind | None = None
    cuts: tuple[Cut, ...] = ()
    """The cut points that the user chose. If there are any, only the `thresholds` are added to them."""
    one_hot: bool = False
    mentioned: bool = False
    """Whether the formula names the column."""
    is_truth: bool = False
    """Whether the formula uses the column as true or false, outside any comparison."""
    thresholds: tuple[Cut, ...] = ()
    """The numbers that the formula compares the column with."""
    exact: bool = False
    """Whether the formula compares the column with another one, which needs exact values and not bins."""
    values: tuple[str, ...] = ()
    """The values that the formula or the file declares."""
    missing: tuple[str, ...] | None = None
    """The texts that mean missing, if the user chose them."""

    @property
    def modelled(self) -> bool:
        """Whether the column must be modelled, even if it looks like an identifier or free text."""
        return bool(self.kind or self.mentioned or self.one_hot or self.cuts or self.values)

    @property
    def may_be_binary(self) -> bool:
        return self.kind in (None, "binary") and not (self.cuts or self.one_hot or self.values)


def column_requests(body: Body, formula: Formula, options: TableOptions) -> dict[str, ColumnRequest]:
    """The request for each of the body's columns. Options override the formula, which overrides the file."""
    requests = {name: ColumnRequest(missing=options.missing_texts(name)) for name in body.names}
    changes: list[tuple[str, dict[str, Any]]] = [
        *_asked_by_file(body),
        *_asked_by_formula(formula, body.names),
        *((name, {"kind": kind}) for name, kind in options.kinds),
        *((name, {"cuts": tuple((x, False) for x in cuts)}) for name, cuts in options.cuts),
        *((name, {"one_hot": True}) for name in options.one_hot),
        *((name, {"kind": "carried"}) for name in options.drop),
        *((name, {}) for name, _ in options.column_missing),
    ]
    spelled = spelled_as_in(body, [name for name, _ in changes if name not in requests])
    for name, change in changes:
        column = spelled.get(name, name)
        requests[column] = replace(requests[column], **change)
    return requests


def _asked_by_formula(formula: Formula, names: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    expr = (formula.typed or formula).expr
    spelled = match_names(expr.names(), names)
    parts = [*expr.walk()]
    compared = {id(arg) for part in parts if part.op in ("compare", "different") for arg in part.args}
    truths = {spelled.get(part.name) for part in parts if part.op == "var" and id(part) not in compared}
    mentioned = set(spelled.values())
    for name, demand in column_demands(formula, names).items():
        change: dict[str, Any] = {"mentioned": name in mentioned or demand.exact, "is_truth": name in truths}
        change |= {"thresholds": demand.cuts, "exact": demand.exact}
        if not _are_truth_words(demand.values):
            change["values"] = demand.values
        yield name, change


def _asked_by_file(body: Body) -> Iterator[tuple[str, dict[str, Any]]]:
    """ARFF declares the values of its nominal columns, and a data frame may call numbers a category."""
    for name in body.names:
        values = body.table.declared.get(name, ())
        if values and not _are_truth_words(values) and len(values) <= limits.CATEGORIES:
            yield name, {"values": values}
    if not (dtypes := list(getattr(body.table.source, "dtypes", ()))):
        return
    for name, place in zip(body.names, body.columns_in_table, strict=False):
        categories = dtypes[place].categories if dtypes[place] == "category" else None
        if (
            categories is not None
            and categories.dtype.kind in "iuf"
            and 2 < len(categories) <= limits.CATEGORIES
        ):
            yield name, {"kind": "category"}


def _are_truth_words(values: Sequence[str]) -> bool:
    truths = [TRUTH_WORDS.get(value.casefold()) for value in values]
    return None not in truths and len(set(truths)) == len(truths)


def check_agrees(options: TableOptions, columns: Sequence[Column]) -> None:
    """Refuse options that would change a model's columns. Options that agree with them are allowed."""
    known = {column.source.casefold(): column for column in columns}
    for name, kind in (*options.kinds, *((name, "carried") for name in options.drop)):
        column = known.get(name.casefold())
        if column and column.kind != kind and not (kind == "ticks" and column.tick_box):
            raise PsddError(f"The model has {name} as a {column.kind} column. To change that, learn it anew.")
    for name, cuts in options.cuts:
        own = [x for x, _ in known[name.casefold()].cuts] if name.casefold() in known else []
        if not set(cuts) <= set(own):
            has = f"cuts {name} at {listed([*map(number_text, own)])}" if own else f"has no bins for {name}"
            raise PsddError(f"The model {has}. To change that, learn it anew.")
    sources = [column.source for column in columns]
    for name, _ in options.column_missing:
        if not match_names([name], sources):
            near = listed([nearest(name, sources)])
            raise PsddError(f"The model has no column {listed([name])}. The nearest is {near}.")
