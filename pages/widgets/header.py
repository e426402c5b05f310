"""The top of every page that uses a formula: the formula, examples, the data, and the selected circuit."""

from collections.abc import Callable
from typing import Literal

import streamlit as st

from pages.widgets import state, text
from pages.widgets.circuit_panel import ask_for_model, circuit_button, describe_stored_model, offer_sampled
from pages.widgets.data import data_buttons, explain_refusal
from pages.widgets.formula import formula_echo, formula_input
from pages.widgets.suggested_rules import rules_button
from pages.widgets.summary import data_summary
from psdd_core.errors import PsddError
from psdd_core.workspace.resolved import Resolved


def header(
    controls: Callable[[], object] = lambda: None,
    views: Callable[[], object] = lambda: None,
    shows: Literal["selected", "selected, on the data", "sampled", "its own"] = "selected",
) -> Resolved | None:
    """Draw the header and return the resolved workspace. If that cannot be used, say why and return None.

    The page's `controls` are drawn after the formula, and its `views` at the end of the second line. `shows`
    says which circuit the page shows: the selected one, the selected one scored on the data, the sampled one
    whichever is selected, or circuits that the page learns itself.
    """
    with st.container(horizontal=True, vertical_alignment="bottom", key="header-first"):
        with st.container():
            formula_input()
        controls()
    second = st.container(horizontal=True, vertical_alignment="center", key="header-second")
    below = st.container(gap="xsmall", key="header-below")
    resolved, workspace = state.resolved(), state.workspace()
    with second:
        with st.container(horizontal=True, gap="xsmall", wrap=False, width="content", key="header-buttons"):
            data_buttons(resolved, below)
            if workspace.uses_upload and workspace.train:
                rules_button(resolved)
            circuit_button(resolved)
        echo = st.container(gap=None, key="formula-echo")
        # Only a phone shows this, and the style sheet does the folding.
        st.toggle("Settings", key="unfold", persist_state="session")
        views()

    if shows == "its own":
        resolved = state.resolved(selected="sampled").scoring
    elif shows == "sampled":
        resolved = state.resolved(selected="sampled")
    # A page that scores reads the table with bins that never saw the held-out rows.
    described = resolved.scoring if shows == "selected, on the data" else resolved
    stored = shows.startswith("selected") and workspace.selected == "stored"
    if stored and workspace.model_is_gone:
        with below:
            ask_for_model()
        return None
    try:
        with echo:
            if stored and workspace.stored_model:
                describe_stored_model(workspace.stored_model, workspace.stored_training)
                if shows == "selected, on the data":
                    st.markdown(data_summary(described))
                else:
                    with below, text.errors():
                        # The circuit needs no formula, but a mistake in the box is still worth a word.
                        _ = resolved.typed_formula if workspace.upload_is_gone else resolved.formula
            else:
                formula_echo(described, _about(described, weighted=shows != "sampled"))
    except PsddError as error:
        with below:
            explain_refusal(resolved, error)
        return None
    if shows == "sampled" and workspace.selected != "sampled":
        with below:
            if workspace.model_is_gone:
                ask_for_model()
            else:
                offer_sampled(state.resolved())
    return resolved


def _about(resolved: Resolved, weighted: bool) -> str:
    workspace = resolved.workspace
    if workspace.uses_upload or (workspace.rows_of and weighted):
        return data_summary(resolved)
    if workspace.example:
        return f"*{text.literal(workspace.example.story)}*"
    return "Its rows are random." if weighted else ""
