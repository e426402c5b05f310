"""Changes to how the table is read, from what the user enters."""

import re
from dataclasses import replace

from psdd_core.errors import PsddError
from psdd_core.logic.columns import ColumnKind
from psdd_core.logic.names import listed
from psdd_core.logic.values import as_number
from psdd_core.tables.options import TableOptions


def with_kind(options: TableOptions, name: str, kind: ColumnKind) -> TableOptions:
    """Only a number has cut points."""
    cuts = tuple(pair for pair in options.cuts if pair[0] != name or kind == "number")
    return replace(options, kinds=tuple((dict(options.kinds) | {name: kind}).items()), cuts=cuts)


def with_cuts(options: TableOptions, name: str, typed: str) -> TableOptions:
    """With none, they are chosen from the rows again.

    >>> with_cuts(TableOptions(), "age", "65, 18").cuts
    (('age', (18.0, 65.0)),)
    """
    words = re.findall(r"[^\s,;]+", typed.replace("−", "-"))
    if wrong := [word for word in words if as_number(word, None) is None]:
        raise PsddError(
            f"Cut points are numbers with commas between, as in 18, 65. Not so {listed(wrong, 3)}."
        )
    cuts = dict(options.cuts) | {name: tuple(sorted(set(map(float, words))))}
    return replace(options, cuts=tuple(pair for pair in cuts.items() if pair[1]))


def with_missing(options: TableOptions, typed: str) -> TableOptions:
    """With none, the usual marks apply.

    >>> with_missing(TableOptions(), '-99, ""').missing
    ('-99', '')
    """
    texts = tuple(piece.strip().strip('"') for piece in typed.split(",") if piece.strip())
    return replace(options, missing=texts or None)


def with_header(options: TableOptions, header: bool | None) -> TableOptions:
    """The columns get other names, so what was said of them goes."""
    return TableOptions(header, missing=options.missing)
