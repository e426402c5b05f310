"""The controls that select a circuit, set how it is fitted, save it, or open one from files."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.files import download, upload
from psdd_core.circuit.mixture import Mixture, Psdd
from psdd_core.files.columns import WHAT_IS_SAVED
from psdd_core.files.models import model_files, read_model
from psdd_core.logic.columns.column import modelled
from psdd_core.logic.names import counted, listed
from psdd_core.workspace.learning import Training
from psdd_core.workspace.on_disk import StoredModel
from psdd_core.workspace.resolved import MODEL_IS_GONE, Resolved

_KINDS = {"learned": "Learned from the rows", "ensemble": "Ensemble", "coins": "Coin tosses"}
_SHORT_KINDS = _KINDS | {"learned": "Learned"}
_KINDS_HELP = (
    "**Learned:** the rows make the sampler's choices, so the circuit follows their patterns. "
    "**Ensemble:** an average of many learned circuits. It takes a few seconds, and is usually the most "
    "accurate. **Coin tosses:** chance makes the choices, as in the slides. The rows set only the weights, "
    "so the circuit misses many of their patterns."
)


def circuit_button(resolved: Resolved) -> None:
    """The header's Circuit panel: choose, fit, save or open a circuit."""
    workspace = resolved.workspace
    label = text.short(resolved.label) + (", edited" if workspace.edits else "")
    # A new key closes the panel once a circuit has been opened.
    key = f"circuit-panel-{workspace.stored_model and workspace.stored_model.content_key}"
    panel = st.popover(f"Circuit: {label}", key=key, on_change="rerun")
    if not panel.open:
        return
    with panel.container(width=420, gap="xsmall"):
        titles = _KINDS | {"grown": "Grown, as in Grow"}
        if workspace.stored_model or workspace.selected == "stored":
            titles["stored"] = text.literal(workspace.circuit_label("stored"))
        _kind_control("circuit-kind", st.radio, titles, help=_KINDS_HELP)
        if workspace.selected == "sampled":
            with st.container(horizontal=True, vertical_alignment="bottom"):
                if not workspace.guided:
                    pseudocount_box()
                if workspace.all_rows or not workspace.learns_from_every_row:
                    state.Field("all_rows").widget(st.toggle, "Fit to the held-out rows too")
        if workspace.edits:
            st.button("Undo my edits", icon=":material/undo:", on_click=partial(state.change, edits=()))
        if workspace.model_is_gone:
            st.caption(MODEL_IS_GONE)
        else:
            st.caption("Save it, with its weights as they stand:")
            model_downloads(resolved)
        label = "Or open a .psdd file (with its .vtree if it has one), a mixture's .zip, or a network's .bif"
        upload(label, "model-upload", _open, accept_multiple_files=True)


def circuit_switch() -> None:
    """One row of buttons that selects the learned circuit, the ensemble or the coin-tossing sampler."""
    workspace, titles = state.workspace(), dict(_SHORT_KINDS)
    if workspace.selected in ("grown", "stored"):
        titles[workspace.selected] = text.short(workspace.circuit_label(workspace.selected))
    options = {"required": True, "label_visibility": "collapsed"}
    _kind_control("circuit-switch", st.segmented_control, titles, **options)


def _kind_control(name: str, make: Callable[..., Any], titles: Mapping[str, str], **options: Any) -> None:
    workspace = state.workspace()
    kind: str = workspace.selected
    if kind == "sampled":
        kind = "learned" if workspace.guided else "coins"
    shown = state.Kept(name, kind)
    shown.widget(make, "Circuit", titles, format_func=titles.get, commit=_select_kind, **options)


def _select_kind(kind: str) -> None:
    if kind in ("learned", "coins"):
        state.change(selected="sampled", guided=kind == "learned")
    else:
        state.change(selected=kind)


def pseudocount_box(where: str = "header") -> None:
    options = {"step": 1.0, "format": "%g", "help": text.term("pseudocount"), "width": 130}
    state.Field("pseudocount", where).widget(
        partial(st.number_input, **options), "Pseudocount α", 0.0, 1000.0
    )


def model_downloads(resolved: Resolved, where: str = "header") -> None:
    """Buttons that save the selected circuit."""
    workspace = resolved.workspace
    stored = workspace.stored_model if workspace.selected == "stored" else None
    is_mixture = workspace.selected == "ensemble" or (
        stored is not None and isinstance(stored.model, Mixture)
    )
    save_buttons(lambda: resolved.model, is_mixture, where)


def save_buttons(model: Callable[[], Psdd], is_mixture: bool, where: str, stem: str = "circuit") -> None:
    """A button for each of a model's files. `where` tells apart several sets of them on one page."""

    def file(name: str) -> bytes:
        return work.run(model_files, model(), stem)[name]

    with st.container(horizontal=True):
        for name in [f"{stem}.zip"] if is_mixture else [f"{stem}.psdd", f"{stem}.vtree"]:
            download(name, name, partial(file, name), key=f"{where}-{name}")
    if state.workspace().private:
        st.caption(text.literal(WHAT_IS_SAVED))


def describe_stored_model(stored: StoredModel, training: Training | None) -> None:
    """One line for the header, in place of the formula, which a stored model does not depend on."""
    model = stored.model
    facts = [f"a mixture of {counted(len(model.members), 'circuit')}"] if isinstance(model, Mixture) else []
    facts.append(f"{counted(model.size, 'element')} over {counted(len(model.variables), 'variable')}")
    names = text.literal(listed([column.name for column in modelled(model.variables, model.columns)], 5))
    source = f", learned from {text.literal(training.table_name)}" if training else ""
    st.markdown(f"**{text.literal(stored.label)}**: {', '.join(facts)} ({names}){source}.")


def ask_for_model() -> None:
    """Ask for the files of a stored model that a link has selected but cannot carry."""
    st.warning(f"{MODEL_IS_GONE} Open its files under **Circuit**, or learn it again.")
    _select_sampled_button()


def offer_sampled(resolved: Resolved) -> None:
    """Say that this page shows the sampled circuit although another is selected, and offer to select it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        other = text.literal(resolved.label)
        st.markdown(f"This page shows the sampled circuit. The other pages use **{other}**.", width="content")
        _select_sampled_button()


def _select_sampled_button() -> None:
    st.button("Take the sampled circuit", on_click=partial(state.change, selected="sampled"))


def _open(files: Mapping[str, bytes]) -> None:
    model = work.run_long("Reading", 60, read_model, files)
    state.use(state.workspace().with_stored_model(min(files), model))
