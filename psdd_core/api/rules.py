"""Rules that a table obeys."""

from __future__ import annotations

from typing import TYPE_CHECKING

from psdd_core.api.inputs import DataLike, FormulaLike, read_data, usable
from psdd_core.api.options import Names

if TYPE_CHECKING:
    from psdd_core.tables.suggested_rules import SuggestedRule


def rules(data: DataLike, formula: FormulaLike = None, *, variables: Names = ()) -> list[SuggestedRule]:
    """Suggest short rules that a table obeys without exception, and that chance would not explain.

    A rule may still fail on new rows. Add one to your formula only if it makes sense to you.

    Args:
        data: The table, in any form that `read_data` takes.
        formula: What is already known. Rules that follow from it are not suggested.
        variables: Names for the columns of a table that has no header.

    Returns:
        The rules, the most telling first. Each has its `formula` as text, and the number of `rows` that it
        speaks of.

    >>> (rule,) = rules({"rain": [1, 0, 0], "wet": [1, 1, 0], "count": [40, 30, 130]})
    >>> rule.formula, rule.rows
    ('rain -> wet', 40)
    """
    from psdd_core.tables.suggested_rules import suggest_rules

    return suggest_rules(usable(read_data(data, formula, variables=variables)))
