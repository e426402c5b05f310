"""One circuit, kept beside the next."""

import streamlit as st

from pages.widgets import state
from pages.widgets.player import player
from psdd_core.errors import PsddError
from psdd_core.workspace.jobs.comparing import two_circuits
from psdd_core.workspace.resolved import Resolved

SHOWN = {True: "What changed", False: "Both drawings"}
chart = state.Linked("side-by-side-chart", True)


def beside_view(resolved: Resolved) -> None:
    if (beside := resolved.workspace.kept) is None:
        _ = resolved.model  # only a circuit that can be made can be kept
        st.info("Keep this circuit, then change a setting or a choice. Both circuits are then compared here.")
        st.button("Keep this circuit", icon=":material/keep:", type="primary", on_click=_keep)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        chart.widget(
            st.segmented_control,
            "Show",
            SHOWN,
            format_func=SHOWN.get,
            required=True,
            label_visibility="collapsed",
        )
        st.button("Keep this one instead", icon=":material/keep:", on_click=_keep)
    if beside.upload_is_gone:
        raise PsddError("The kept circuit is gone with its table, or with how that table was read.")
    player(two_circuits(resolved, beside, chart.value), "side-by-side")


def _keep() -> None:
    state.use(state.workspace().with_circuit_kept())
