"""The circuit in hand: which it is, how it is fitted, and its files."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.files import download, upload
from psdd_core.circuit.mixture import Mixture
from psdd_core.files.models import model_files, read_model
from psdd_core.logic.columns import modelled
from psdd_core.logic.names import counted, listed
from psdd_core.workspace.resolved import MODEL_IS_GONE, Resolved
from psdd_core.workspace.stowed import HeldModel

_BLIND = "This circuit's shape was drawn without looking at your rows, so it misses many of their patterns."
_ABOUT = "Likelihood scores this circuit, and Query asks it."


def in_hand_button(resolved: Resolved) -> None:
    workspace = resolved.workspace
    label = text.short(resolved.label) + ", edited" * bool(workspace.edits)
    # A new key closes the panel once a circuit has been opened.
    key = f"circuit-panel-{workspace.held and workspace.held.content_key}"
    panel = st.popover(f"Circuit: {label}", key=key, on_change="rerun")
    if not panel.open:
        return
    with panel.container(width=420, gap="xsmall"):
        titles = {"sampled": "Sampled, as in Explore", "grown": "Grown, as in Grow"}
        if workspace.held or workspace.in_hand == "held":
            titles["held"] = text.literal(resolved.changed(in_hand="held").label)
        state.Field("in_hand").widget(st.radio, "In hand", titles, format_func=titles.get, help=_ABOUT)
        if workspace.in_hand == "sampled":
            with st.container(horizontal=True, vertical_alignment="bottom"):
                pseudocount_box()
                state.Field("all_rows").widget(st.toggle, "Fit to the held-out rows too")
        if workspace.edits:
            st.button("Undo my edits", icon=":material/undo:", on_click=partial(state.change, edits=()))
        if workspace.model_is_gone:
            st.caption(MODEL_IS_GONE)
        else:
            st.caption("Save it, with its weights as they stand:")
            model_downloads(resolved)
        label = "Or open a .psdd file, with its .vtree if it has one, or a mixture's .zip"
        upload(label, "model-upload", _open, accept_multiple_files=True)


def pseudocount_box(where: str = "header") -> None:
    options = {"step": 1.0, "format": "%g", "help": text.term("pseudocount"), "width": 130}
    state.Field("pseudocount", where).widget(
        partial(st.number_input, **options), "Pseudocount α", 0.0, 1000.0
    )


def model_downloads(resolved: Resolved, where: str = "header") -> None:
    def file(name: str) -> bytes:
        return work.run(model_files, resolved.model)[name]

    held = resolved.workspace.held if resolved.workspace.in_hand == "held" else None
    names = ["circuit.zip"] if held and isinstance(held.model, Mixture) else ["circuit.psdd", "circuit.vtree"]
    with st.container(horizontal=True):
        for name in names:
            download(name, name, partial(file, name), key=f"{where}-{name}")


def describe_held(held: HeldModel) -> None:
    model = held.model
    facts = [f"a mixture of {counted(len(model.members), 'circuit')}"] if isinstance(model, Mixture) else []
    facts.append(f"{counted(model.size, 'element')} over {counted(len(model.variables), 'variable')}")
    names = text.literal(listed([column.name for column in modelled(model.variables, model.columns)], 5))
    st.markdown(f"**{text.literal(held.label)}**: {', '.join(facts)} ({names}).")


def ask_for_model() -> None:
    st.warning(f"{MODEL_IS_GONE} Open its files under **Circuit**, or learn it again.")
    _take_sampled()


def offer_sampled(resolved: Resolved) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        other = text.literal(resolved.label)
        st.markdown(f"This page shows the sampled circuit. Another is in hand: **{other}**.", width="content")
        _take_sampled()


def offer_guidance() -> None:
    """Answers about the user's own table are easily taken for facts about it."""
    workspace = state.workspace()
    if workspace.uses_upload and workspace.in_hand == "sampled" and not workspace.guided:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/info: {_BLIND}", width="content")
            st.button("Let the rows guide it", on_click=partial(state.change, guided=True))


def _take_sampled() -> None:
    st.button("Take the sampled circuit", on_click=partial(state.change, in_hand="sampled"))


def _open(files: Mapping[str, bytes]) -> None:
    model = work.run_long("Reading", 60, read_model, files)
    state.use(state.workspace().holding(min(files), model))
