"""Predict a column: the circuit's likeliest value for it, given each row's other cells."""

from collections.abc import Mapping
from functools import partial
from typing import cast

import numpy as np
import streamlit as st

from pages.widgets import results, state, text, work
from pages.widgets.files import upload
from pages.widgets.in_hand import offer_guidance
from pages.widgets.preview import show_cells
from pages.widgets.results import PATIENCE, percent_text
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing import plots
from psdd_core.errors import PsddError
from psdd_core.experiments.accuracy import most_common
from psdd_core.experiments.by_row import PredictedRows, predict_rows, predicted_table
from psdd_core.experiments.comparison import learn
from psdd_core.figures import fixed
from psdd_core.learners.methods import METHODS
from psdd_core.logic.columns import Column, modelled
from psdd_core.logic.names import counted
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.reading import table_from_bytes
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.stowed import Upload

LISTED, LEARNING_SECONDS = 200, 5
_HELP = (
    "The prediction is the column's likeliest value. **Log loss** is the mean of −ln of the probability "
    "given to the true value: 0 is perfect, and a coin toss has 0.693. The **confusion matrix** "
    "counts the rows by true and predicted value, so its diagonal holds those that are right."
)

_other_file = state.Kept[Upload | None]("predict-file", None)
_learning = state.Kept("predict-learning", False, about=lambda: state.workspace().structure("sampled"))


def predict_a_column(resolved: Resolved) -> None:
    model = resolved.model
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = results.column_box("Column to predict", modelled(model.variables, model.columns))
        verdict = st.container(key="verdict")
        if resolved.workspace.in_hand != "held":
            help = "A sampled circuit's structure is drawn by chance. This learns an ensemble from the rows."
            st.button(
                "Learn a better predictor", on_click=_learning.set, args=(True,), help=help, type="primary"
            )
    if _learning.value:
        _learn(resolved)
    offer_guidance()
    data = resolved.datasets[-1]
    held = work.run_long(
        "Predicting", PATIENCE, predict_rows, model, data, column.name, resolved.held_out_rows, LISTED
    )
    verdict.markdown(_verdict(resolved, column, held), help=_HELP)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        results.chart(plots.confusion(column.values, held.confusion, column.name), "confusion")
    with right:
        _rows(resolved, column, data, held)


def _verdict(resolved: Resolved, column: Column, held: PredictedRows) -> str:
    if held.accuracy is None or held.log_loss is None:
        return f"No held-out row has a value for {text.literal(column.name)}, so there is nothing to check."
    words = (
        f"From the other cells, your circuit gets **{percent_text(held.accuracy)}** of "
        f"{counted(int(held.confusion.sum()), 'held-out row')} right, with log loss {fixed(held.log_loss)}."
    )
    if column in modelled(resolved.formula.variables, resolved.formula.columns):
        value, baseline = work.run(most_common, resolved.split, column)
        words += f" The most common value ({text.literal(value)}) gets {percent_text(baseline.value)}."
    return words


def _rows(resolved: Resolved, column: Column, data: Dataset, shown: PredictedRows) -> None:
    model, title, total = resolved.model, "The held-out rows", len(resolved.held_out_rows)
    place, buttons = st.container(), st.container(horizontal=True, vertical_alignment="center")
    with place, text.errors():
        if table := _other_file.value:
            data = work.run(Dataset.for_model, model, table, None, column.name)
            title, total = text.literal(table.name), len(data.places)
            first = np.arange(min(total, LISTED))
            shown = work.run_long(
                "Predicting", PATIENCE, predict_rows, model, data, column.name, first, LISTED
            )
        st.markdown(f"**{title}**" + f": the first {LISTED} of {total:,}" * (total > LISTED))
        show_cells(shown.listed.titles, shown.listed.columns, 8)
        if table and data.notes:
            st.caption(text.literal(" ".join(data.notes)))
        with buttons:
            results.download_table("predicted", data, "Predicting", predicted_table, model, data, column.name)
    with buttons:
        st.space("stretch")
        if _other_file.value:
            st.button("Back to the held-out rows", on_click=_other_file.reset)
        else:
            st.markdown("Predict another file:", width="content")
            with st.container(key="data-predict-upload", width="content"):
                box = partial(upload, label_visibility="collapsed", width=96)
                box("Rows to predict", "predict-upload", _use_file, place)


def _use_file(files: Mapping[str, bytes]) -> None:
    [(name, content)] = files.items()
    _other_file.value = Upload(work.run_long("Reading", 60, table_from_bytes, content, name))


def _learn(resolved: Resolved) -> None:
    method = METHODS["ensemble"]
    try:
        arguments = method, resolved.split, LEARNING_SECONDS, resolved.workspace.seed
        model = work.run_long("Learning an ensemble", LEARNING_SECONDS + 60, learn, *arguments)
        results.take_in_hand(method.title, cast(Psdd, model))
    except work.Stopped:
        pass
    except PsddError as error:
        text.notice(str(error))
    _learning.reset()
    st.rerun()
