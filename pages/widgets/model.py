"""The model that Query asks: the explored circuit, a learner's, or one from files."""

from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.data import Data, data_box
from pages.widgets.formula import formula_input
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.circuit.mixture import Mixture, Psdd
from psdd_core.files.models import model_files, read_model
from psdd_core.logic.names import counted, listed
from psdd_core.workspace.explored import Explored

_pseudocount = state.Linked("query-pseudocount", 1.0)
_all_rows = state.Linked("all-rows", False)
_uploads = state.Kept("model-uploads", 0)
"""Counting them gives the uploader a new key, which empties it."""


class Source(NamedTuple):
    model: Psdd
    private: bool
    """Whether its names may come from an upload, and so must stay out of the address."""


def model_box() -> Source | None:
    """Where there is no model, the reason, and None."""
    if (opened := state.model.value) and isinstance(model := opened.model, Psdd):
        facts = (
            [f"a mixture of {counted(len(model.members), 'circuit')}"] if isinstance(model, Mixture) else []
        )
        facts.append(f"{counted(model.size, 'element')} over {counted(len(model.variables), 'variable')}")
        names = text.literal(listed(model.variables, 5))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{text.literal(opened.label)}**: {', '.join(facts)} ({names}).")
            st.button("Back to the explored circuit", icon=":material/undo:", on_click=state.model.reset)
        return Source(model, True)
    with st.container(width=470):
        formula_input()
    place = st.container()
    with st.popover("Fit"):
        about = text.term("pseudocount")
        _pseudocount.widget(st.number_input, "Pseudocount α", 0.0, 1000.0, step=1.0, format="%g", help=about)
        _all_rows.widget(st.toggle, "Fit to the held-out rows too")
    with place, text.errors():
        if data := data_box(state.formula()):
            return Source(_fitted(data), data.uploaded)
    return None


def _fitted(data: Data) -> Circuit:
    explored = Explored(data.formula, state.settings(data.formula.variables), data.train, state.guided.value)
    circuit = work.run(explored.circuit)
    if _pseudocount.value == _pseudocount.default and not _all_rows.value:
        return circuit
    rows = np.concatenate([data.train, data.test]) if _all_rows.value else data.train
    return work.run(fit, circuit, rows, _pseudocount.value)


def files_box(model: Psdd | None) -> None:
    # A new key also closes the popover, once a circuit has been opened.
    with st.popover("Open or save", icon=":material/folder_open:", key=f"model-files-{_uploads.value}"):
        label = "Open a .psdd file, with its .vtree if it has one, or a mixture's .zip"
        if uploads := st.file_uploader(label, accept_multiple_files=True, key=f"model-{_uploads.value}"):
            with text.errors():
                files = {file.name: file.getvalue() for file in uploads}
                state.model.value = state.Opened(min(files), work.run_long("Reading", 60, read_model, files))
                _uploads.value += 1
                st.rerun()
        if model:
            st.caption("Save this circuit, with its weights as they stand:")
            names = ["circuit.zip"] if isinstance(model, Mixture) else ["circuit.psdd", "circuit.vtree"]
            with st.container(horizontal=True):
                for name in names:
                    st.download_button(name, partial(_file, model, name), name, on_click="ignore")


def _file(model: Psdd, name: str) -> bytes:
    return work.run(model_files, model)[name]
