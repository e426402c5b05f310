"""Turns what the user enters in the Data panel into changed options for reading the table."""

from dataclasses import replace

from psdd_core.tables.options import ChosenKind, TableOptions, parse_cuts


def with_kind(options: TableOptions, name: str, kind: ChosenKind) -> TableOptions:
    """Set a column's kind. Its cut points are dropped unless it is a number."""
    options = replace(options, counts=None) if options.counts == name else options
    cuts = tuple(pair for pair in options.cuts if pair[0] != name or kind == "number")
    return replace(options, kinds=tuple((dict(options.kinds) | {name: kind}).items()), cuts=cuts)


def with_counts(options: TableOptions, name: str) -> TableOptions:
    """Read a column as the counts, in place of any kind or cut points that it was given."""
    kinds = tuple(pair for pair in options.kinds if pair[0] != name)
    return replace(options, counts=name, kinds=kinds, cuts=tuple(p for p in options.cuts if p[0] != name))


def with_cuts(options: TableOptions, name: str, typed: str) -> TableOptions:
    """Set a column's cut points. If none are typed, they are chosen from the rows again.

    >>> with_cuts(TableOptions(), "age", "65, 18").cuts
    (('age', (18.0, 65.0)),)
    """
    cuts = dict(options.cuts) | {name: parse_cuts(name, typed)}
    return replace(options, cuts=tuple(pair for pair in cuts.items() if pair[1]))


def with_missing(options: TableOptions, typed: str) -> TableOptions:
    """Set the texts that mean missing in every column. If none are typed, the usual ones apply.

    >>> with_missing(TableOptions(), '-99, ""').missing
    ('-99', '')
    """
    return replace(options, missing=_texts(typed) or None)


def with_column_missing(options: TableOptions, name: str, typed: str) -> TableOptions:
    """Set the further texts that mean missing in one column."""
    missing = dict(options.column_missing) | {name: _texts(typed)}
    return replace(options, column_missing=tuple(pair for pair in missing.items() if pair[1]))


def with_header_rows(options: TableOptions, rows: int | None) -> TableOptions:
    """Set how many rows the header has. The columns may get other names, so their options are dropped."""
    kept = TableOptions(missing=options.missing, decimal=options.decimal, footer_rows=options.footer_rows)
    return kept if rows is None else replace(kept, header=rows > 0, header_rows=rows or None)


def _texts(typed: str) -> tuple[str, ...]:
    return tuple(piece.strip().strip('"') for piece in typed.split(",") if piece.strip())
