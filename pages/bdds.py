"""The BDDs page, which steps through the four operations that the sampler is built on."""

from contextlib import suppress

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.navigation import navigate
from pages.widgets.player import player
from psdd_core.errors import PsddError
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import parse_names
from psdd_core.logic.printing.notation import ordering_text
from psdd_core.logic.syntax.parser import parse
from psdd_core.walkthroughs.bdd import story as bdd_steps
from psdd_core.walkthroughs.bdd.operations import OPERATORS, in_order
from psdd_core.walkthroughs.walkthrough import Walkthrough

PURPOSES = {
    "REDUCE": "turns a decision tree into the smallest BDD for its order",
    "APPLY": "joins two BDDs by an operator",
    "RESTRICT": "fixes a variable's value",
    "FORGET": "removes a variable, allowing either value",
}
SLIDES = "(A ∨ ¬B) ∧ (¬B ∨ C)"

operation = state.Linked("bdd-operation", "REDUCE", among=PURPOSES)
order = state.Linked("bdd-order", "")
first = state.Linked("bdd-formula", SLIDES)
second = state.Linked("bdd-second", "B ⊕ C")
operator = state.Linked("bdd-operator", "∧", among=OPERATORS)
variable = state.Linked("bdd-variable", "B")
value = state.Linked("bdd-value", "true", among=("true", "false"))
_INPUTS = operation, order, first, second, operator, variable, value
step = state.Linked("bdd-step", 0, lambda: tuple(each.value for each in _INPUTS))

_PAIRS = [(operation, "APPLY"), (first, "(A1 ∧ B1) ∨ (A2 ∧ B2)"), (operator, "∨"), (second, "A3 ∧ B3")]
EXAMPLES = {
    "The slides' formula": [(first, SLIDES), (order, "")],
    "Parity, where many paths share nodes": [(operation, "REDUCE"), (first, "A ⊕ B ⊕ C ⊕ D"), (order, "")],
    "Three pairs, in a good order": [*_PAIRS, (order, "A1, B1, A2, B2, A3, B3")],
    "Three pairs, in a bad order": [*_PAIRS, (order, "A1, A2, A3, B1, B2, B3")],
}


def render() -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="bdd-title"):
        operation.widget(
            st.segmented_control, "Operation", list(PURPOSES), required=True, label_visibility="collapsed"
        )
        st.markdown(f"**{operation.value}** {PURPOSES[operation.value]}.", width="stretch")
        st.popover("What is a BDD?", type="tertiary").markdown(text.term("BDD"))
    row = st.container(horizontal=True, vertical_alignment="bottom", key="bdd-inputs")
    with row:
        _formulas()
    texts = [first.value, second.value] if operation.value == "APPLY" else [first.value]
    walkthrough = _walkthrough(work.run(in_order, texts, _order(texts)), row)
    player(walkthrough, "bdds", step=step.value, on_step=step.set)


def _formulas() -> None:
    """Draw the inputs that come before the formulas are read."""
    st.menu_button("Examples", list(EXAMPLES), key="bdd-example", on_click=_use_example)
    first.widget(st.text_input, "Formula φ", help=text.term("formula") + " Type them as `~ & | -> <->`.")
    if operation.value == "APPLY":
        operator.widget(st.selectbox, "Operator", list(OPERATORS), width=90)
        second.widget(st.text_input, "Formula ψ")
    order.widget(
        st.text_input,
        "Variable order",
        placeholder="alphabetical",
        help=text.term("variable order"),
        width=220,
    )


def _order(texts: list[str]) -> str:
    """Return the typed order. While the second formula is not in use, its own variables are left out."""
    with suppress(PsddError):
        if len(texts) == 1:
            used, unused = (work.run(parse, each.value).variables for each in (first, second))
            names = parse_names(order.value, used + unused)
            return ordering_text([name for name in names if name in used or name not in unused])
    return order.value


def _use_example() -> None:
    for linked, setting in EXAMPLES[st.session_state["bdd-example"]]:
        linked.value = setting


def _walkthrough(formulas: list[Formula], row: st.delta_generator.DeltaGenerator) -> Walkthrough:
    """Return the operation's steps. The inputs that list the formula's variables are added to `row`."""
    formula = formulas[0]
    if operation.value == "REDUCE":
        return work.run(bdd_steps.walk_reduce, formula)
    if operation.value == "APPLY":
        return work.run(bdd_steps.walk_apply, formula, operator.value, formulas[1])
    known = variable.value if variable.value in formula.variables else formula.variables[0]
    shown = state.Kept("bdd-variable-shown", known)
    name = shown.widget(row.selectbox, "Variable", formula.variables, width=140, commit=variable.set)
    if operation.value == "FORGET":
        return work.run(bdd_steps.walk_forget, formula, name)
    truth = value.widget(row.selectbox, "Value", value.among, width=110)
    return work.run(bdd_steps.walk_restrict, formula, name, truth == "true")


if __name__ == "__main__":
    navigate()
