"""Matches a table's columns with the names in a formula, in an option, or of a model's columns."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from psdd_core.errors import PsddError
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.logic.names import counted, listed, match_names, nearest, numbered
from psdd_core.tables.body import Body
from psdd_core.tables.options import TableOptions
from psdd_core.tables.raw_table import RawTable
from psdd_core.tables.tally import Tally


def covers(table: RawTable, names: Sequence[str]) -> bool:
    """Whether the table has a column for each name or, if it has no header, as many columns as names."""
    try:
        body = Body.of(table, None, names)
    except PsddError:
        return False
    if body.has_names:
        return len(match_names(names, body.names)) == len(names)
    return len(body.names) - len(body.labels) == len(names)


def named_by_formula(body: Body, names: Sequence[str]) -> Body:
    """Name the columns of a table that has no header after the formula's variables, in their order.

    Any further column i is called Xi. A formula over names such as X3 leaves all the columns numbered.
    """
    if body.has_names:
        return body
    width = len(body.names) - len(body.labels)
    numbered_names = [name for name in names if re.fullmatch("X_?[1-9][0-9]*(_.+)?", name)]
    if len(names) > width:  # Beside legs, the name legs_2 is one of its values and not a column.
        known = set(names)
        names = [n for n in names if not any(n[: at.start()] in known for at in re.finditer("_", n))]
    if any(re.match("X_?[0-9]+_", name) for name in numbered_names) and len(numbered_names) == len(names):
        return body
    if len(names) > len(body.names):
        raise PsddError(
            f"{body.table.name} has no header and {counted(width, 'column')}, but there are "
            f"{len(names)} variables: {listed(names)}."
        )
    if numbered_names and len(names) < width:
        return body
    return body.named([*names, *numbered(width)[len(names) :]])


def body_for_model(
    table: RawTable,
    options: TableOptions,
    variables: Sequence[str],
    columns: Sequence[Column],
    optional: str | None,
    layout: Sequence[str] = (),
) -> Body:
    """The data of a table for a model. If it has no header, `layout` is tried first for its names."""
    used = modelled(variables, columns)
    needed = [name for name in sources(used) if name.casefold() != (optional or "").casefold()]
    header = _has_header(table, options.header, columns, optional)
    body = Body.of(table, replace(options, header=header), needed, all_ticked(columns))
    # A table without a header has all the columns, or the modelled ones, or the binary variables.
    layouts = [sources(columns), sources([column for column in columns if column.variables])]
    layouts.insert(0 if all(column.kind == "binary" for column in used) else 2, list(variables))
    layouts += [[n for n in names if n.casefold() != optional.casefold()] for names in layouts if optional]
    return _named_as_one_of(body, [layout, *layouts] if layout else layouts)


def all_ticked(columns: Sequence[Column]) -> bool:
    """Whether every column is a tick box. A row of blanks is then an answer, with no box ticked."""
    return all(column.tick_box for column in columns)


def sources(columns: Sequence[Column]) -> list[str]:
    """The names of the table's columns that hold these columns."""
    return [*dict.fromkeys(column.source for column in columns)]


def _named_as_one_of(body: Body, layouts: Sequence[Sequence[str]]) -> Body:
    """Name the columns of a table that has no header after the first of `layouts` with as many names."""
    if body.has_names:
        return body
    for names in layouts:
        if len(names) in (len(body.names), len(body.names) - len(body.labels)):
            return body.named(names)
    raise PsddError(
        f"{body.table.name} has no header and {counted(len(body.names), 'column')}, "
        f"but should have {len(layouts[0])}: {listed(layouts[0])}."
    )


def spelled_as_in(body: Body, names: Sequence[str]) -> dict[str, str]:
    """Map each name to the name of its column. Raises PsddError if a name matches no column."""
    spelled = match_names(names, body.names)
    if absent := [name for name in names if name not in spelled]:
        raise _no_such_column(body, absent, spelled.values())
    return spelled


def locate(
    body: Body, variables: Sequence[str], columns: Sequence[Column], optional: str | None = None
) -> dict[Column, int | None]:
    """Map each of a model's columns to its index in the table. Only the `optional` column may be absent.

    The table may be one-hot encoded where the model is not (sky_rain and sky_sun for sky), or the other way
    round. The result then has the table's columns. The choices that share a cell all get that cell's index.
    """
    wanted = modelled(variables, columns)
    places = {name: place for place, name in enumerate(body.names)}
    spelled = match_names([column.source for column in wanted], places)
    found: dict[Column, int | None] = {c: places[spelled[c.source]] for c in wanted if c.source in spelled}
    for name in spelled.values():
        del places[name]
    rest = [column for column in wanted if column.source not in spelled]
    # The table has a binary column for each variable of one of the model's columns.
    for column in rest[:]:
        if len(parts := match_names(column.variables, places)) == len(column.variables):
            found |= {Column.binary(variable): places.pop(parts[variable]) for variable in column.variables}
            rest.remove(column)
    # The table has one column for several of the model's binary variables.
    for name in sorted({*places, *filter(None, [optional])}, key=len, reverse=True):
        if not rest:
            break
        group = [
            c
            for c in rest
            if c.kind == "binary" and not c.choice and c.name.casefold().startswith(f"{name.casefold()}_")
        ]
        column = Column(
            name, "category", tuple(c.name[len(name) + 1 :] for c in group), tuple(c.name for c in group)
        )
        if group and (name not in places or _may_hold(body, places[name], column)):
            found[column] = places.pop(name, None)
            rest = [c for c in rest if c not in group]
    if optional and (target := match_names([optional], [column.name for column in rest])):
        source = next(column.source for column in rest if column.name == target[optional])
        found |= {column: None for column in rest if column.source == source}
    if absent := sources([column for column in rest if column not in found]):
        raise _no_such_column(body, absent, set(body.names) - set(places))
    return found


def _may_hold(body: Body, place: int, column: Column) -> bool:
    """Whether the table's column q may stand for q_1 and q_2: it has such values, or too few rows to tell."""
    tally = Tally.of(body, place)
    return len(tally.cells) < 10 or tally.gaps() == len(tally.cells) or tally.places(column).max() >= 0


def _no_such_column(
    body: Body, absent: Sequence[str], used: Collection[str] | Mapping[str, str]
) -> PsddError:
    free = set(body.names).difference(used) or body.names
    return PsddError(
        f"No column of {body.table.name} matches {listed(absent)}. The nearest to {listed(absent[:1])} is "
        f"{listed([nearest(absent[0], free)])}. The columns are {listed(body.names)}."
    )


def _has_header(
    table: RawTable, stated: bool | None, columns: Sequence[Column], optional: str | None = None
) -> bool | None:
    """False if the first row holds values that the model knows, and so is data. Otherwise what was `stated`.

    A table of a few rows is too short to show by itself whether it has a header.
    """
    if stated is not None or table.names is not None:
        return stated
    columns = [*{column.source: column for column in columns}.values()]
    if len(first := table.row(0)) < len(columns):
        columns = [column for column in columns if column.name.casefold() != (optional or "").casefold()]
    if len(first) != len(columns):
        return None
    known = [
        column.place(cell) is not None
        for column, cell in zip(columns, first, strict=True)
        if column.kind == "category"
    ]
    return False if any(known) and not match_names([c.source for c in columns], first) else None
