"""Likelihood's view "Predict a column": the model's answer for one column, given each row's other cells."""

from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st

from pages.widgets import results, state, text, work
from pages.widgets.by_row import held_out_rows
from pages.widgets.circuit_panel import circuit_switch
from pages.widgets.other_table import OtherTable
from pages.widgets.preview import show_cells
from pages.widgets.results import PATIENCE, percent_text
from pages.widgets.why import show_explanation
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.answer_plots import calibration_plot, confusion
from psdd_core.experiments.by_row import ChosenRows, PredictedRows, predict_rows, predicted_table, rows_beyond
from psdd_core.figures import amount, fixed, measured
from psdd_core.logic.columns.column import modelled
from psdd_core.rows import row_or_case
from psdd_core.tables.dataset import Dataset
from psdd_core.walkthroughs.query.why import row_explanation
from psdd_core.workspace.resolved import Resolved

LISTED = 200
_HELP = (
    "The prediction is the column's likeliest value. A number column also has an **expected value**, whose "
    "error is given as a root mean square. **Log loss** is the mean of −ln of the probability given to the "
    "true value: 0 is perfect, and a coin toss has 0.693. The **confusion matrix** counts the rows by true "
    "and predicted value, so the right predictions are on its diagonal. **Calibration** groups the "
    "predictions by their probability, and shows how often each group came true."
)
_DETAILS = {"confusion": "Confusion matrix", "calibration": "Calibration", "why": "Why this answer"}

_detail = state.Linked("predict-detail", "confusion", among=_DETAILS)
_other_table = OtherTable("predict")


class _Trial(NamedTuple):
    """The rows to predict, and the model that predicts them. Everything in the view comes from one trial."""

    model: Psdd
    data: Dataset
    held_out: ChosenRows | None
    """The rows to predict, if they are not all of `data`."""
    remark: str = ""
    """What the reader should know about the rows that the model learned from."""
    is_fair: bool = True
    """False if the model has learned from these very rows, so that its accuracy on them means nothing."""


def predict_a_column(resolved: Resolved) -> None:
    model = resolved.model
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = results.column_box("Column to predict", modelled(model.variables, model.columns)).name
        verdict = st.container(key="verdict")
        circuit_switch()
    messages, (left, right) = st.container(), st.columns([2, 3], gap="medium")
    listing = right.container()
    with right.container(horizontal=True, vertical_alignment="center"):
        download = st.container(width="content")
        st.space("stretch")
        _other_table.controls("Predict another file:", "Back to my table", messages)
    with messages, text.errors():
        trial = _trial(resolved, name)
        arguments = trial.model, trial.data, name, trial.held_out
        shown = work.run_long("Predicting", PATIENCE, predict_rows, *arguments, LISTED)
        verdict.markdown(_verdict(trial, shown), help=_HELP)
        with left:
            _details(trial, shown)
        with listing:
            _list_rows(trial, shown)
        with download:
            results.download_table("predicted", trial.data, "Predicting", predicted_table, *arguments)


def _trial(resolved: Resolved, name: str) -> _Trial:
    unknown = "If the model was learned from these rows, the figures above are too good."
    if table := _other_table.value:
        data = work.run(Dataset.for_model, resolved.model, table, None, name)
        if resolved.saw_held_out_rows is None:
            return _Trial(resolved.model, data, None, unknown)
        new = work.run(rows_beyond, resolved.model_table, data) if resolved.model_table else None
        if new is None or not len(new.indices):
            return _Trial(resolved.model, data, None, is_fair=new is None)
        remark = f"{data.name} has a copy of every training row. Those rows are only in the download."
        return _Trial(resolved.model, data, new, remark)
    scoring = resolved.scoring
    if (held_out := held_out_rows(scoring)) is None:
        return _Trial(scoring.model, scoring.datasets[-1], None, unknown)
    remark = unknown if resolved.saw_held_out_rows is None else ""
    if resolved.saw_held_out_rows:
        remark = "For this test, the model was learned again without the held-out rows."
    return _Trial(scoring.model, scoring.datasets[-1], held_out, remark)


def _verdict(trial: _Trial, shown: PredictedRows) -> str:
    column, quality, baseline = shown.column, shown.quality, shown.baseline
    if not trial.is_fair:
        return "The model was learned from these very rows, so its accuracy on them would mean nothing."
    if quality.accuracy is None or quality.log_loss is None or baseline.accuracy is None:
        return (
            f"These rows have no value for {text.literal(column.name)}, so the predictions cannot be checked."
        )
    unit = row_or_case(trial.data.counts)
    rows = amount(shown.checked, f"held-out {unit}" if trial.held_out else unit)
    if not trial.held_out:
        rows += f" of {text.literal(trial.data.name)}"
    usual = f"Always answering {text.literal(shown.usual)}"
    if column.cuts and quality.mean_error is not None and baseline.mean_error is not None:
        error, usual_error = (measured(e, column.numbers) for e in (quality.mean_error, baseline.mean_error))
        return f"On {rows}, the expected value is off by about **{error}**. {usual} is off by {usual_error}."
    return (
        f"From the other cells, the model gets **{percent_text(quality.accuracy)}** of {rows} right, "
        f"with log loss {fixed(quality.log_loss)}. {usual} gets {percent_text(baseline.accuracy)}."
    )


def _details(trial: _Trial, shown: PredictedRows) -> None:
    """The plots need true values. Without them, only the reasons for a row's prediction are offered."""
    column, detail = shown.column, "why"
    if trial.is_fair and shown.checked:
        options = {"format_func": _DETAILS.get, "required": True, "label_visibility": "collapsed"}
        detail = _detail.widget(partial(st.segmented_control, **options), "Detail", _DETAILS)
    if detail == "confusion":
        results.chart(confusion(column.values, shown.confusion, column.name), "confusion")
    elif detail == "calibration":
        event = f"{column.name} = {column.values[1]}" if len(column.values) == 2 else "a value"
        results.chart(calibration_plot(shown.calibration, event), "calibration")
    elif shown.predicted:
        _explain_a_row(trial, shown)


def _list_rows(trial: _Trial, shown: PredictedRows) -> None:
    title = "**The held-out rows**" if trial.held_out else f"**{text.literal(trial.data.name)}**"
    st.markdown(f"{title}: the first {LISTED} of {shown.total:,}" if shown.total > LISTED else title)
    show_cells(shown.listed.titles, shown.listed.columns, 8)
    notes = [trial.remark] if shown.checked or (trial.held_out and _other_table.value) else []
    if _other_table.value:
        notes += trial.data.notes
    if any(notes):
        st.caption(text.literal(" ".join(notes)))


def _explain_a_row(trial: _Trial, shown: PredictedRows) -> None:
    predicted = dict(zip(shown.listed.rows.tolist(), shown.predicted, strict=True))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        chosen = state.Kept("explained-row", next(iter(predicted)))
        box = partial(st.selectbox, format_func=lambda row: f"Row {row + 1}", label_visibility="collapsed")
        row = chosen.value if chosen.value in predicted else chosen.default
        row = state.Kept("explained-row-shown", row).widget(
            box, "Row", predicted, width=130, commit=chosen.set
        )
        heading = st.container()
    if predicted[row] < 0:
        heading.markdown("The model rules out this row's other cells, so it predicts nothing.")
        return
    arguments = trial.model, shown.column, predicted[row], trial.data.take(np.array([row])).rows[0]
    explained = work.run_long("Leaving out each cell", PATIENCE, row_explanation, *arguments)
    heading.markdown(
        f"**{text.literal(explained.event)}** has probability {text.literal(explained.probability)}."
    )
    show_explanation(explained, 8)
