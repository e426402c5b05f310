"""The formula box, which is the same on every page."""

from collections.abc import Mapping
from decimal import Decimal

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.files import upload
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.formula import formula_text
from psdd_core.files.vtree import typed_vtree
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.logic.names import counted
from psdd_core.logic.printing import notation
from psdd_core.workspace.editing import with_typed_formula, without_unfit_upload
from psdd_core.workspace.resolved import Resolved

_FILE = "file"
_EXACT_DIGITS = 40
_INLINE_CHARACTERS = 70
"""A longer formula would be cut short beside the buttons."""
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
        state.Field("formula").widget(
            st.text_area,
            "Formula",
            height="content",
            help=_SYNTAX,
            placeholder="(A | B) & ~C",
            commit=_retype,
        )
        titles = {name: example.title for name, example in EXAMPLES.items()} | {_FILE: "Open a file…"}
        st.menu_button("Examples", titles, format_func=titles.__getitem__, key="examples", on_click=_chosen)
    if st.session_state["examples"] == _FILE:
        _open_file()


def _retype(typed: str) -> None:
    before = state.resolved()
    state.use(with_typed_formula(before.workspace, typed, work), by_a_control=True)
    if before.workspace.stored_model and before.workspace.selected != state.workspace().selected:
        text.notice(f"This formula's circuit is now selected. {before.label} is still under Circuit.")


def _chosen() -> None:
    if example := EXAMPLES.get(st.session_state["examples"]):
        state.use(without_unfit_upload(state.workspace().with_example(example), work))


@st.dialog("Open a formula")
def _open_file() -> None:
    label = "Typed text, DIMACS CNF or DNF, or an .sdd with its .vtree"
    upload(label, "formula-upload", _open, accept_multiple_files=True)
    st.caption(
        "Its text goes into the formula box, and so into the page's link. "
        "A .vtree on its own becomes the vtree of the present formula."
    )


def _open(files: Mapping[str, bytes]) -> None:
    (name, content), *others = files.items()
    if name.lower().endswith(".vtree") and not others:
        variables = Resolved(state.workspace(), work).formula.variables
        state.change(vtree=work.run(typed_vtree, content, name, variables), ordering="")
    else:
        state.use(state.workspace().with_formula(*work.run(formula_text, dict(files))))


def formula_echo(resolved: Resolved, about: str) -> None:
    """The formula typeset. Below it, its model count, and then `about`, which is Markdown."""
    formula = resolved.formula
    models = work.run(count_models, formula)
    parts = sum(1 for _ in formula.expr.walk())
    if resolved.workspace.uses_upload and formula.says_nothing:
        pass  # A table needs no formula, and “φ: ⊤” would only puzzle.
    elif parts <= _TYPESET_PARTS and len(notation.text(formula.expr, formula.columns)) <= _INLINE_CHARACTERS:
        is_ = ":" if formula.columns else "="  # φ = sky = rain would mislead
        st.latex(rf"\varphi {is_} {notation.latex(formula.expr, formula.columns)}", width="content")
    elif parts <= _TYPESET_PARTS:
        with st.popover("φ, as it was read", type="tertiary", key="typeset").container(width=480):
            st.text(notation.lines(formula))
    if not formula.variables:
        return
    count, help = counted(models, "model"), f"**Model:** {text.term('model')}"
    if models >= 10**_EXACT_DIGITS:
        help += f" There are exactly {count}."
        leading, exponent = f"{Decimal(models):.2e}".split("e+")
        count = rf"About ${leading} \times 10^{{{exponent}}}$ models"
    st.markdown(f"**{count}** over {counted(len(formula.variables), 'variable')}. {about}", help=help)
