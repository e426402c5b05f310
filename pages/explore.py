"""Explore: from a formula to a circuit, one step of the sampler at a time."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import state, talks, text
from pages.widgets.circuit_views import VIEWS, finished_view, steps_view, undo_button, view
from pages.widgets.header import header
from pages.widgets.many_circuits import last_seed_shown, many_circuits_view
from pages.widgets.navigation import navigate
from pages.widgets.settings import sampler_controls, setting_widget, smallest_button
from psdd_core.errors import PsddError
from psdd_core.workspace.editing import is_opening

_PURPOSE = (
    "A **probabilistic sentential decision diagram** (PSDD) learns from data what is likely, "
    "and never predicts what your rules forbid."
)
_FEW_VARIABLES = 6
"""A circuit over no more variables than this is small already."""


def render() -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="purpose"):
        st.markdown(_PURPOSE, width="stretch")
        st.button(
            "The idea in two minutes", icon=":material/play_arrow:", type="primary", on_click=talks.start_tour
        )
    shown = view.value
    controls = partial(
        sampler_controls, last_seed_shown, elsewhere=("forget",) if _shows_forgetting() else ()
    )
    resolved = header(controls, _actions, "selected" if shown == "circuit" else "sampled", tabs=_tabs)
    if resolved is None:
        return
    if resolved.workspace.selected == "sampled" and resolved.refused_override:
        st.warning(text.literal(f"{resolved.refused_override} Your choice is kept, but is not applied now."))
    {"steps": steps_view, "circuit": finished_view, "beside": many_circuits_view}[shown](resolved)


def _tabs() -> None:
    options: dict[str, Any] = {"format_func": VIEWS.get, "required": True, "label_visibility": "collapsed"}
    view.widget(st.segmented_control, "View", VIEWS, **options)


def _shows_forgetting() -> bool:
    """Whether the switch for forgetting stands beside the steps. Otherwise it is under More."""
    return view.value == "steps" and not is_opening(state.workspace())


def _actions() -> None:
    undo_button()
    with suppress(PsddError):
        if not state.workspace().guided and len(state.resolved().formula.variables) > _FEW_VARIABLES:
            smallest_button()
    if _shows_forgetting():
        setting_widget("forget", hinted=True)


if __name__ == "__main__":
    navigate()
