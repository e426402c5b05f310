"""Short names for literals, values and scopes. A variable that encodes a column is named by that column."""

import re
from collections.abc import Sequence

from psdd_core.circuit.vtree import Vtree
from psdd_core.drawing.layout import short_name, shorten
from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import literal
from psdd_core.logic.names import QUOTED, read_name
from psdd_core.logic.printing import notation
from psdd_core.logic.printing.phrasing import statement


def literal_text(variable: str, value: bool, columns: Sequence[Column]) -> str:
    """
    >>> sky = [Column.of("sky", ["fog", "light rain", "sun"])]
    >>> literal_text("sky_light rain", False, sky), literal_text("Wet", False, sky)
    ('sky ≠ light rain', '¬Wet')
    """
    if (written := notation.label(variable, columns)) == variable:
        return short_name(variable) if value else f"¬{short_name(variable)}"
    if not value:
        negation = notation.text(literal(variable, False), columns)
        written = re.sub(QUOTED, lambda quoted: read_name(quoted[0]), negation)
    return short_name(written, 44)


def values_text(column: Column, places: Sequence[int]) -> str:
    """The formula that says that the column has one of these values.

    >>> sky = Column.of("sky", ["fog", "rain", "sun"])
    >>> [values_text(sky, places) for places in ([0], [0, 1], [0, 1, 2])]
    ['sky = fog', 'sky ≠ sun', '⊤']
    """
    if len(places) == 1:
        return literal_text(*column.literals[places[0]], [column])
    return "⊤" if len(places) == len(column.values) else shorten(notation.text(statement(column, places)), 80)


def scope_text(vtree: Vtree, node: int, most: int, columns: Sequence[Column] = ()) -> str:
    """The variables under a vtree node. A column is named once. If there are over `most`, some are counted.

    >>> sky = Column.of("sky", ["fog", "rain", "sun"])
    >>> vtree = Vtree.from_nested(["A", *sky.variables, "B"], ((0, 1), ((2, 3), 4)))
    >>> scope_text(vtree, vtree.root, 3, [sky]), scope_text(vtree, vtree.root, 2)
    ('A, sky, B', 'A and 4 more')
    >>> scope_text(vtree, vtree.children[vtree.root][1], 3, [sky])
    '2 values of sky, B'
    """
    owners = {variable: column for column in columns for variable in column.variables}
    found: dict[Column | str, list[str]] = {}
    for x in vtree.scope(node):
        found.setdefault(owners.get(name := vtree.variables[x], name), []).append(name)

    def written(owner: Column | str) -> str:
        if isinstance(owner, str):
            return short_name(owner)
        if len(variables := found[owner]) == len(owner.variables):
            return short_name(owner.name)
        if len(variables) == 1:
            return literal_text(variables[0], True, columns)
        return f"{len(variables)} values of {short_name(owner.name)}"

    if len(found) <= most:
        return ", ".join(map(written, found))
    named = max(1, most - 2)
    return f"{', '.join(map(written, list(found)[:named]))} and {len(found) - named:,} more"
