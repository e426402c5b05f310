"""Events and evidence, from the forms in which a caller may give them."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from psdd_core.circuit.mixture import Psdd
from psdd_core.errors import PsddError
from psdd_core.logic.columns.binder import Binder
from psdd_core.logic.columns.column import modelled
from psdd_core.logic.columns.values import one_of, places_of
from psdd_core.logic.expression import Expr, conjunction, literal
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import match_names
from psdd_core.logic.syntax.parser import parse_over

EventLike: TypeAlias = str | Formula | Mapping[str, Any]
"""A formula, or an assignment such as `{"sky": "rain", "wet": 1}`."""


def as_expr(event: EventLike, model: Psdd) -> Expr:
    """An event or evidence as an expression over the model's binary variables."""
    if isinstance(event, str):
        return parse_over(event, model.variables, model.columns)
    columns = {column.name: column for column in modelled(model.variables, model.columns)}
    if isinstance(event, Formula):
        return Binder([*columns.values()]).bind((event.typed or event).expr)
    if not hasattr(event, "items"):
        raise PsddError(
            'An event or evidence is a formula such as "rain & ~wet", or an assignment such as {"rain": 1}, '
            f"but this one is of type {type(event).__name__}."
        )
    # A data frame's row is an assignment too. Its missing cells are no evidence.
    cells = {
        str(name): value
        for name, value in event.items()
        if str(value) not in ("nan", "<NA>") and value is not None
    }
    spelled, parts = match_names(cells, columns), []
    for name, value in cells.items():
        column = columns.get(spelled.get(name, ""))
        if column and (column.kind != "binary" or isinstance(value, str)):
            parts.append(one_of(column, places_of(column, [str(value)])))
        elif value in (0, 1):
            parts.append(literal(name, bool(value)))
        else:
            raise PsddError(f"{name} can be 0 or 1, but not {value!r}.")
    return Binder([*columns.values()]).bind(conjunction(parts))
