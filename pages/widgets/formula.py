"""The formula box, which is the same on every page."""

from decimal import Decimal

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.data import current_formula
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.formula import formula_text
from psdd_core.logic.compilation import count_models
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import counted
from psdd_core.logic.notation import latex

_FILE = "file"
_EXACT_DIGITS = 40
_TYPESET_PARTS = 600
"""A formula with more operators and names than this would stall the browser."""
_SYNTAX = """\
What is known to hold. Each line is a constraint, and `#` starts a comment.

| To say | Type |
|---|---|
| not A | `~A` or `not A` |
| A and B | `A & B` or `A and B` |
| A or B | `A \\| B` or `A or B` |
| if A then B | `A -> B` |
| both or neither | `A <-> B` |
| two of these | `exactly(2, A, B, C)`, also `atmost`, `atleast` and `X1..X9` |
| nothing is known | `true` |

Symbols such as ¬ ∧ ∨ and LaTeX work too. A name with spaces goes in double quotes.
"""


def formula_input() -> None:
    with st.container(
        horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall", key="formula-input"
    ):
        state.formula_text.widget(
            st.text_area,
            "Formula",
            height="content",
            help=_SYNTAX,
            placeholder="(A | B) & ~C",
            on_change=state.leave_example,
        )
        titles = {name: example.title for name, example in EXAMPLES.items()} | {_FILE: "Open a file…"}
        st.menu_button("Examples", titles, format_func=titles.__getitem__, key="examples", on_click=_chosen)
    if st.session_state["examples"] == _FILE:
        _open_file()


def _chosen() -> None:
    if example := EXAMPLES.get(st.session_state["examples"]):
        state.use_example(example)


@st.dialog("Open a formula")
def _open_file() -> None:
    if file := st.file_uploader("A text file, in the formula language or DIMACS CNF"):
        with text.errors():
            typed = work.run(formula_text, file.getvalue(), file.name)
            state.formula_text.value, state.variables.value = typed
            state.leave_example()
            st.rerun()
    st.caption("Its text goes into the formula box, and so into the page's link.")


def formula_echo() -> Formula | None:
    """The formula typeset, with its model count. Where it cannot be used, the reason, and None."""
    with st.container(horizontal=True, vertical_alignment="center", key="formula-echo"), text.errors():
        formula = state.formula()
        _describe(current_formula(formula))
        if example := state.example():
            st.caption(text.literal(example.story), width="content")
        return formula
    return None


def variables_box() -> None:
    state.variables.widget(
        st.text_input,
        "Extra variables",
        placeholder="F, G or X1..X20",
        help="Variables that the formula need not mention. Each one that it leaves free doubles the models.",
    )


def _describe(formula: Formula) -> None:
    models = work.run(count_models, formula)
    if sum(1 for _ in formula.expr.walk()) <= _TYPESET_PARTS:
        st.latex(rf"\varphi = {latex(formula.expr)}", width="content")
    if not formula.variables:
        return
    count, help = counted(models, "model"), f"**Model:** {text.term('model')}"
    if models >= 10**_EXACT_DIGITS:
        help += f" There are exactly {count}."
        leading, exponent = f"{Decimal(models):.2e}".split("e+")
        count = rf"About ${leading} \times 10^{{{exponent}}}$ models"
    st.markdown(f"**{count}** over {counted(len(formula.variables), 'variable')}", help=help, width="content")
