"""The top of every page that uses a formula: the formula, examples, the data, and the selected circuit."""

from collections.abc import Callable
from typing import Literal

import streamlit as st

from pages.widgets import state, text
from pages.widgets.circuit_panel import ask_for_model, circuit_button, describe_stored_model, offer_sampled
from pages.widgets.data import data_buttons, explain_refusal
from pages.widgets.formula import formula_as_read, formula_input, worlds_allowed
from pages.widgets.suggested_rules import rules_button
from pages.widgets.summary import data_summary, setting_badges
from psdd_core.errors import PsddError
from psdd_core.workspace.editing import is_opening
from psdd_core.workspace.resolved import Resolved

Shows = Literal["selected", "selected, on the data", "sampled", "its own"]
"""The circuit that a page shows: the selected one, the selected one scored on the data, the sampled one
whichever is selected, or circuits that the page learns itself.
"""


def header(
    controls: Callable[[], object] = lambda: None,
    views: Callable[[], object] = lambda: None,
    shows: Shows = "selected",
    tabs: Callable[[], object] = lambda: None,
) -> Resolved | None:
    """Draw the header and return the resolved workspace. If that cannot be used, say why and return None.

    The first line holds the formula, the data and the page's `controls`. The second holds the page's `tabs`,
    a summary, and the page's `views`.
    """
    first = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="header-first")
    second = st.container(horizontal=True, vertical_alignment="center", key="header-second")
    below = st.container(gap="xsmall", key="header-below")
    resolved, workspace = state.resolved(), state.workspace()
    with first:
        with st.container():
            formula_input()
        data_buttons(resolved, below, as_one=shows == "sampled" and is_opening(workspace))
        controls()
    with second:
        tabs()
        echo = st.container(gap=None, key="formula-echo")
        with st.container(
            horizontal=True, vertical_alignment="center", gap="xsmall", width="content", key="header-buttons"
        ):
            views()
            if workspace.uses_upload and workspace.train:
                rules_button(resolved)
            # A newcomer's first screen has only the sampled circuit, so there is nothing to choose yet.
            if (
                shows != "sampled"
                or workspace.uses_upload
                or workspace.stored_model
                or resolved.label != "Sampled"
            ):
                circuit_button(resolved)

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
                        # The circuit needs no formula, but a mistake in the box is still reported.
                        _ = resolved.typed_formula if workspace.upload_is_gone else resolved.formula
            else:
                _summary(described, shows)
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


def _summary(resolved: Resolved, shows: Shows) -> None:
    """What the rows are, how many worlds the formula allows, and the settings that are not in sight."""
    workspace, formula = resolved.workspace, resolved.formula
    sentences, as_read = [worlds_allowed(formula)], None
    if workspace.uses_upload or workspace.rows_of:
        sentences.append(data_summary(resolved))
    elif workspace.example:
        sentences.insert(0, f"*{text.literal(workspace.example.story)}*")
    else:
        sentences.append("The data is random rows that obey it.")
    if not (workspace.example or (workspace.uses_upload and formula.says_nothing)):
        as_read = formula_as_read(formula)
    sampled = shows != "its own" and workspace.selected == "sampled"
    badges = setting_badges(workspace, sampled, in_sight=() if shows == "selected" else ("marginalize",))
    # The style sheet sees this key, and keeps the formula box low so that the page has room.
    is_long = workspace.example is not None and workspace.formula.count("\n") > 3
    with st.container(key="long-example" if is_long else None):
        st.markdown(" ".join([*sentences, *badges]), help=as_read)
