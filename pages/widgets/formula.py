"""The formula box, which is the same on every page, and the header's sentence about the formula."""

from decimal import Decimal
from math import prod

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.gallery import examples_button
from pages.widgets.settings import with_hint
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.logic.columns.column import modelled
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted
from psdd_core.logic.printing import notation
from psdd_core.workspace.editing import with_typed_formula

_EXACT_DIGITS = 12
_MOST_PARTS = 600
"""A formula with more operators and names than this is not printed back."""
_SYNTAX = """\
The rules that always hold. Each line is one rule, and `#` starts a comment.

| To say | Type |
|---|---|
| not A | `~A` or `not A` |
| A and B | `A & B` or `A and B` |
| A or B | `A \\| B` or `A or B` |
| if A then B | `A -> B` |
| both or neither | `A <-> B` |
| two of these | `exactly(2, A, B, C)`, also `atmost`, `atleast` and `X1..X9` |
| a value | `sky = rain`, `sky != sun`, `sky in {rain, snow}` |
| a number | `age < 14`, `toro < maguro` |
| all different | `different(A, B, C)` |
| values, without a table | `sky: rain, snow, sun` or `A, B, C: 1..4` |
| nothing is known | `true` |

Symbols such as ¬ ∧ ∨ and LaTeX work too. A name with spaces goes in double quotes.
"""


def formula_input() -> None:
    with st.container(
        horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall", key="formula-input"
    ):
        with with_hint("formula", _SYNTAX, stretch=True):
            state.Field("formula").widget(
                st.text_area, "Formula", height="content", placeholder="(A | B) & ~C", commit=_retype
            )
        examples_button()


def _retype(typed: str) -> None:
    before = state.resolved()
    state.use(with_typed_formula(before.workspace, typed, work), by_a_control=True)
    if before.workspace.stored_model and before.workspace.selected != state.workspace().selected:
        text.notice(f"This formula's circuit is now selected. {before.label} is still under Circuit.")


def worlds_allowed(formula: Formula) -> str:
    """A sentence in Markdown on the formula's models. A column with several values counts as one variable."""
    columns = modelled(formula.variables, formula.columns)
    if not columns:
        return ""
    models, worlds = work.run(count_models, formula), prod(len(column.values) for column in columns)
    variables = counted(len(columns), "variable")
    if models == worlds:
        return f"**All {_count(worlds)} worlds** over {variables} are possible."
    return f"The formula allows **{_count(models)} of {_count(worlds)} worlds** over {variables}."


def formula_as_read(formula: Formula) -> str | None:
    """Markdown for a tooltip, in which the user can check how operators were grouped, and the exact count."""
    if sum(1 for _ in formula.expr.walk()) > _MOST_PARTS:
        return None
    lines = "  \n".join(map(text.literal, notation.lines(formula).splitlines()))
    models = work.run(count_models, formula)
    return f"**The formula was read as**  \n{lines}\n\nIt has exactly {counted(models, 'model')}."


def _count(number: int) -> str:
    if number < 10**_EXACT_DIGITS:
        return f"{number:,}"
    leading, exponent = f"{Decimal(number):.2e}".split("e+")
    return f"{leading} × 10{exponent.translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}"
