"""What the user's options and formula ask of each column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.binding import column_demands
from psdd_core.logic.columns import Column, ColumnKind
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import listed, match_names
from psdd_core.logic.spellings import TRUTH_WORDS, number_text
from psdd_core.tables.bins import Cut
from psdd_core.tables.body import Body
from psdd_core.tables.matching import spelled_as_in
from psdd_core.tables.options import TableOptions


@dataclass(frozen=True)
class ColumnRequest:
    kind: ColumnKind | None = None
    cuts: tuple[Cut, ...] = ()
    """These, and no others but the thresholds."""
    one_hot: bool = False
    mentioned: bool = False
    thresholds: tuple[Cut, ...] = ()
    exact: bool = False
    values: tuple[str, ...] = ()

    @property
    def modelled(self) -> bool:
        return bool(self.kind or self.mentioned or self.one_hot or self.cuts or self.values)

    @property
    def may_be_binary(self) -> bool:
        return self.kind in (None, "binary") and not (self.cuts or self.one_hot or self.values)


def column_requests(body: Body, formula: Formula, options: TableOptions) -> dict[str, ColumnRequest]:
    """For every column."""
    mentioned = set(match_names((formula.typed or formula).expr.names(), body.names).values())
    requests = dict.fromkeys(body.names, ColumnRequest())
    for name, demand in column_demands(formula, body.names).items():
        truths = {value.casefold() for value in demand.values} <= TRUTH_WORDS.keys()
        values = () if truths else demand.values
        requests[name] = ColumnRequest(
            mentioned=name in mentioned, thresholds=demand.cuts, exact=demand.exact, values=values
        )
    changes: list[tuple[str, dict[str, Any]]] = [
        *((name, {"kind": kind}) for name, kind in (*_stated_kinds(body), *options.kinds)),
        *((name, {"cuts": tuple((x, False) for x in cuts)}) for name, cuts in options.cuts),
        *((name, {"one_hot": True}) for name in options.one_hot),
        *((name, {"kind": "carried"}) for name in options.drop),
    ]
    spelled = spelled_as_in(body, [name for name, _ in changes])
    for name, change in changes:
        requests[spelled[name]] = replace(requests[spelled[name]], **change)
    return requests


def _stated_kinds(body: Body) -> list[tuple[str, ColumnKind]]:
    """A frame may call a column of numbers a category."""
    dtypes = list(getattr(body.table.source, "dtypes", ()))
    found = zip(body.names, (dtypes[place] for place in body.columns_in_table if dtypes), strict=False)
    return [
        (name, "category")
        for name, dtype in found
        if dtype == "category"
        and dtype.categories.dtype.kind in "iuf"
        and 2 < len(dtype.categories) <= limits.CATEGORIES
    ]


def check_agrees(options: TableOptions, columns: Sequence[Column]) -> None:
    """The options that a model was learned with may be repeated, but its columns can no longer change."""
    known = {column.name.casefold(): column for column in columns}
    for name, kind in (*options.kinds, *((name, "carried") for name in options.drop)):
        if (column := known.get(name.casefold())) and column.kind != kind:
            raise PsddError(f"The model has {name} as a {column.kind} column. To change that, learn it anew.")
    for name, cuts in options.cuts:
        own = [x for x, _ in known[name.casefold()].cuts] if name.casefold() in known else []
        if not set(cuts) <= set(own):
            has = f"cuts {name} at {listed([*map(number_text, own)])}" if own else f"has no bins for {name}"
            raise PsddError(f"The model {has}. To change that, learn it anew.")
