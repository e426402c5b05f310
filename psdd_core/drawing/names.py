"""Variables and scopes in few words, and in their columns' own."""

import re
from collections import Counter
from collections.abc import Sequence

from psdd_core.circuit.vtree import Vtree
from psdd_core.drawing.layout import short_name
from psdd_core.logic.columns.column import Column
from psdd_core.logic.expression import literal
from psdd_core.logic.names import QUOTED, read_name
from psdd_core.logic.printing import notation


def literal_text(variable: str, value: bool, columns: Sequence[Column]) -> str:
    """
    >>> sky = [Column.of("sky", ["fog", "light rain", "sun"])]
    >>> literal_text("sky_light rain", False, sky), literal_text("Wet", False, sky)
    ('sky ≠ light rain', '¬Wet')
    """
    if (said := notation.label(variable, columns)) == variable:
        return "¬" * (not value) + short_name(variable)
    if not value:
        negation = notation.text(literal(variable, False), columns)
        said = re.sub(QUOTED, lambda quoted: read_name(quoted[0]), negation)
    return short_name(said, 44)


def scope_text(vtree: Vtree, node: int, most: int, columns: Sequence[Column] = ()) -> str:
    """Several variables of one column are named once. Past `most` names, the rest are counted.

    >>> sky = Column.of("sky", ["fog", "rain", "sun"])
    >>> vtree = Vtree.from_nested(["A", *sky.variables, "B"], ((0, 1), ((2, 3), 4)))
    >>> scope_text(vtree, vtree.root, 3, [sky]), scope_text(vtree, vtree.root, 2)
    ('A, sky, B', 'A +4')
    >>> scope_text(vtree, vtree.children[vtree.root][1], 3, [sky])
    'part of sky, B'
    """
    scope = [vtree.variables[x] for x in vtree.scope(node)]
    owners = {variable: column for column in columns for variable in column.variables if scope[1:]}
    found = Counter(owners.get(variable, variable) for variable in scope)
    names = [
        literal_text(key, True, columns)
        if isinstance(key, str)
        else "part of " * (count < len(key.variables)) + short_name(key.name)
        for key, count in list(found.items())[:most]
    ]
    named = max(1, most - 2)
    return ", ".join(names) if len(found) <= most else f"{', '.join(names[:named])} +{len(found) - named:,}"
