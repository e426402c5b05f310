"""Likelihood's view "Row by row": how likely the circuit finds each row of the table, and why."""

from functools import partial

import numpy as np
import streamlit as st

from pages.widgets import results, state, text, work
from pages.widgets.preview import show_cells
from pages.widgets.results import PATIENCE
from psdd_core.drawing import plots
from psdd_core.drawing.pictures import Picture, gallery
from psdd_core.examples.catalogue import own_picture
from psdd_core.experiments.by_row import ChosenRows, ListedRows, scored_table, unlikely_rows
from psdd_core.rows import Floats
from psdd_core.tables.dataset import Dataset
from psdd_core.workspace.resolved import Resolved

LISTED, PICTURED = 100, 5
"""How many of the least likely rows are listed, and how many of those are also drawn as pictures."""


def row_by_row(scoring: Resolved, train: Floats, test: Floats) -> None:
    """`train` and `test` are the log-likelihoods of the rows that obey the formula, under `scoring.model`."""
    st.markdown("How likely your circuit finds each row. The least likely rows are rare cases, or mistakes.")
    results.warn_unsmoothed(np.isinf(test).sum(), "rows")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        samples = {"Training": train, "Held-out": test}
        counts = {"Training": scoring.split.train_counts, "Held-out": scoring.split.test_counts}
        results.chart(plots.histogram(samples, "Log-likelihood of a row", counts), "rows")
    with right:
        _least_likely(scoring)


def held_out_rows(scoring: Resolved) -> ChosenRows | None:
    """The rows of the last dataset that `scoring.model` has not seen.

    Returns None for a model that was opened from a file and is given a single table. Nobody knows which rows
    such a model has seen, so the table is not split.
    """
    if scoring.saw_held_out_rows is None and len(scoring.datasets) == 1:
        return None
    return ChosenRows(scoring.held_out_rows, scoring.held_out_counts)


def _least_likely(scoring: Resolved) -> None:
    datasets, model = scoring.datasets, scoring.model
    switches = st.container(horizontal=True, vertical_alignment="center")
    with switches:
        data = datasets[_switch("File", [text.short(each.name) for each in datasets]) if datasets[1:] else 0]
    shown, broken = work.run_long(
        "Looking for surprising cells", PATIENCE, unlikely_rows, model, data, LISTED
    )
    with switches:
        if not len(broken.rows):
            st.markdown("**The least likely rows**")
        elif _switch("Rows", ["The least likely", f"Break the formula ({len(broken.rows):,})"]):
            shown = broken
    picture = None if scoring.workspace.selected == "stored" else own_picture(scoring.formula)
    if picture:
        _show_pictures(picture, data, shown)
    show_cells(shown.titles, shown.columns, 5 if picture else 9)
    held_out = held_out_rows(scoring) if data is datasets[-1] else ChosenRows(np.empty(0, np.intp))
    with st.container(horizontal=True, vertical_alignment="center"):
        results.download_table("scored", data, "Scoring every row", scored_table, model, data, held_out)
        st.caption(
            "Rows are ranked by log-likelihood **per cell**, since a missing cell makes any row likelier. "
            "The most surprising cell has the lowest probability, given the rest of its row."
        )


def _show_pictures(picture: Picture, data: Dataset, shown: ListedRows) -> None:
    """Pictures of the first few different rows."""
    first_of_each: dict[bytes, int] = {}
    for row in shown.rows[:LISTED].tolist():
        first_of_each.setdefault(data.rows[row].tobytes(), row)
    rows = list(first_of_each.values())[:PICTURED]
    figures = gallery(picture, data.formula.variables, data.rows[rows], [f"Row {row + 1}" for row in rows])
    st.markdown(figures, unsafe_allow_html=True)


def _switch(label: str, titles: list[str]) -> int:
    """A switch between two options. Returns the index of the chosen one."""
    options = {"format_func": titles.__getitem__, "required": True, "label_visibility": "collapsed"}
    switch = state.Linked(f"by-row-{label.lower()}", 0, among=range(2))
    return switch.widget(partial(st.segmented_control, **options), label, range(2))
