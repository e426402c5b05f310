"""The two views of Query whose answers are tables: Draw rows, and Fill in."""

from pathlib import PurePath

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.files import download
from pages.widgets.other_table import OtherTable
from pages.widgets.preview import show_cells
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.pictures import Picture, gallery
from psdd_core.logic.expression import Expr
from psdd_core.logic.names import counted
from psdd_core.tables.dataset import Dataset
from psdd_core.workspace.jobs.answering import (
    COLUMNS_SHOWN,
    FILLED_MARK,
    FillReport,
    TablePreview,
    drawn_table,
    filled_table,
    rows_with_gaps,
)
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.tables import options_for_a_model

_PICTURES = 20

_count = state.Linked("draws", 20, among=range(1, 100_001))
_seed = state.Linked("draw-seed", 0, among=range(10**6))
_other_table = OtherTable("fill")


def drawn_rows(model: Psdd, given: Expr, picture: Picture | None, stage: DeltaGenerator) -> None:
    """Put the controls in the current container, and the drawn rows in `stage`."""
    with st.container(horizontal=True):
        count = _count.widget(st.number_input, "Rows", 1, 100_000)
        seed = _seed.widget(st.number_input, "Seed", 0, 10**6 - 1, help=text.term("seed"))
    preview, rows = work.run(drawn_table, model, count, given, seed)
    _download(preview, "drawn")
    with stage:
        st.markdown(
            "To draw a row, start at the root, pick an element at random by its weight, and do the same in "
            "that element's prime and sub."
        )
        if picture:
            st.markdown(gallery(picture, model.variables, rows[:_PICTURES]), unsafe_allow_html=True)
        about_bins = "The model picks a number's bin, and the number is then drawn within that bin."
        _show(preview, count, 11, about_bins if any(column.cuts for column in model.columns) else "")


def filled_rows(resolved: Resolved) -> None:
    """Fill in the uploaded table, or another file. With neither, fill in rows drawn from the model."""
    model, is_upload = resolved.model, resolved.workspace.uses_upload
    stage, buttons = st.container(), st.container(horizontal=True, vertical_alignment="center")
    with buttons:
        beside_upload = st.container(width="content")
        invitation = "Fill in another file:" if is_upload else "Fill in your own file:"
        _other_table.controls(invitation, "Back to my table" if is_upload else "Remove this file", stage)
    with stage, text.errors():
        if (table := _table_to_fill(resolved)) is None:
            st.markdown(
                "No table is uploaded, so these rows were drawn from the model, with some cells hidden."
            )
        report = work.run_long(
            "Filling in", 120, filled_table, model, table or work.run(rows_with_gaps, model)
        )
        _show_report(report, table.name if table else "")
        if table and table.notes and table is not resolved.model_table:  # the header has that table's notes
            st.caption(text.literal(" ".join(table.notes)))
        if table and report.cells:
            with beside_upload:
                _download(report.preview, f"{PurePath(table.name).stem}-filled")


def _table_to_fill(resolved: Resolved) -> Dataset | None:
    workspace = resolved.workspace
    if _other_table.value:
        return work.run(Dataset.for_model, resolved.model, _other_table.value)
    if not (workspace.uses_upload and workspace.train):
        return None
    options = options_for_a_model(workspace.reading)
    # If the model cannot read the table, reading it again raises the error that says why.
    return resolved.model_table or work.run(Dataset.for_model, resolved.model, workspace.train, options)


def _show_report(report: FillReport, name: str) -> None:
    sentences = [text.literal(note) for note in report.notes]
    if name:
        done = f"{counted(report.cells, 'cell')} filled in, in {counted(report.rows, 'row')}."
        done = f"{done} Nothing else has changed." if report.cells else "there is no cell to fill in."
        sentences.insert(0, f"**{text.literal(name)}**: {done}")
    if sentences:
        st.markdown(" ".join(sentences))
    if not report.cells:
        return
    legend = f"{FILLED_MARK}marks a filled cell, with its probability given the row's other cells."
    if report.has_spreads:
        legend += " A number is the expected value, ± its standard deviation."
    _show(report.preview, report.rows, 10, legend)


def _show(preview: TablePreview, rows: int, lines: int, legend: str) -> None:
    """Show the preview of a table that has `rows` rows in all. The preview scrolls after `lines` rows."""
    names = preview.names[:COLUMNS_SHOWN]
    show_cells(["Row", *names], [preview.numbers, *zip(*preview.cells, strict=True)], lines)
    sizes = (len(preview.numbers), rows, "rows"), (len(names), len(preview.names), "columns")
    if parts := [f"{shown} of {total:,} {unit}" for shown, total, unit in sizes if total > shown]:
        legend += f" These are the first {' and '.join(parts)}, and the download has them all."
    if legend:
        st.caption(legend)


def _download(preview: TablePreview, stem: str) -> None:
    label = "Download CSV" if preview.suffix == ".csv" else "Download the table"
    download(label, stem + preview.suffix, lambda: preview.content, key="rows", icon=":material/download:")
