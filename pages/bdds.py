"""BDDs: step through the four operations that the sampler is built on."""

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.navigation import navigate
from pages.widgets.player import player
from psdd_core.logic.formula import Formula
from psdd_core.logic.operations import OPERATORS, in_order
from psdd_core.walkthroughs import bdd as bdd_steps
from psdd_core.walkthroughs.walkthrough import Walkthrough

PURPOSES = {
    "REDUCE": "turns a decision tree into the smallest BDD for its order",
    "APPLY": "joins two BDDs by an operator",
    "RESTRICT": "fixes a variable's value",
    "FORGET": "removes a variable, allowing either value",
}
SLIDES = "(A ∨ ¬B) ∧ (¬B ∨ C)"

step = state.Linked("bdd-step", 0)
operation = state.Linked("bdd-operation", "REDUCE", (step,), among=PURPOSES)
order = state.Linked("bdd-order", "", (step,))
first = state.Linked("bdd-formula", SLIDES, (step,))
second = state.Linked("bdd-second", "B ⊕ C", (step,))
operator = state.Linked("bdd-operator", "∧", (step,), among=OPERATORS)
variable = state.Linked("bdd-variable", "B", (step,))
value = state.Linked("bdd-value", "true", (step,), among=("true", "false"))

_PAIRS = [(operation, "APPLY"), (first, "(A1 ∧ B1) ∨ (A2 ∧ B2)"), (operator, "∨"), (second, "A3 ∧ B3")]
EXAMPLES = {
    "The slides' formula": [(first, SLIDES), (order, "")],
    "Parity, which shares much": [(operation, "REDUCE"), (first, "A ⊕ B ⊕ C ⊕ D"), (order, "")],
    "Three pairs, in a good order": [*_PAIRS, (order, "A1, B1, A2, B2, A3, B3")],
    "Three pairs, in a bad order": [*_PAIRS, (order, "A1, A2, A3, B1, B2, B3")],
}


def render() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        operation.widget(
            st.segmented_control, "Operation", list(PURPOSES), required=True, label_visibility="collapsed"
        )
        st.markdown(f"**{operation.value}** {PURPOSES[operation.value]}.", width="stretch")
        st.popover("What is a BDD?", type="tertiary").markdown(text.term("BDD"))
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        _formulas()
    texts = [first.value, second.value] if operation.value == "APPLY" else [first.value]
    walkthrough = _walkthrough(work.run(in_order, texts, order.value), row)
    player(walkthrough, "bdds", step=step.value, on_step=lambda reached: setattr(step, "value", reached))


def _formulas() -> None:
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


def _use_example() -> None:
    for linked, setting in EXAMPLES[st.session_state["bdd-example"]]:
        linked.value = setting


def _walkthrough(formulas: list[Formula], row: st.delta_generator.DeltaGenerator) -> Walkthrough:
    formula = formulas[0]
    if operation.value == "REDUCE":
        return work.run(bdd_steps.walk_reduce, formula)
    if operation.value == "APPLY":
        return work.run(bdd_steps.walk_apply, formula, operator.value, formulas[1])
    if variable.value not in formula.variables:
        variable.value = formula.variables[0]
    name = variable.widget(row.selectbox, "Variable", formula.variables, width=140)
    if operation.value == "FORGET":
        return work.run(bdd_steps.walk_forget, formula, name)
    truth = value.widget(row.selectbox, "Value", value.among, width=110)
    return work.run(bdd_steps.walk_restrict, formula, name, truth == "true")


if __name__ == "__main__":
    navigate()
