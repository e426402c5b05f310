"""Row by row: how likely the circuit finds each row of the table, and why."""

from functools import partial

import numpy as np
import streamlit as st

from pages.widgets import results, state, text, work
from pages.widgets.preview import show_cells
from pages.widgets.results import PATIENCE
from psdd_core.drawing import plots
from psdd_core.drawing.pictures import gallery
from psdd_core.examples.catalogue import own_picture
from psdd_core.experiments.by_row import scored_table, unlikely_rows
from psdd_core.rows import Floats
from psdd_core.workspace.resolved import Resolved

LISTED, PICTURED = 100, 5


def row_by_row(resolved: Resolved, train: Floats, test: Floats) -> None:
    """`train` and `test` are the log-likelihoods of the rows that obey the formula."""
    st.markdown("How likely your circuit finds each row. The least likely ones are rare cases, or mistakes.")
    results.warn_unsmoothed(np.isinf(test).sum(), "rows")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        samples = {"Training": train, "Held-out": test}
        results.chart(plots.histogram(samples, "Log-likelihood of a row"), "rows")
    with right:
        _least_likely(resolved)


def _least_likely(resolved: Resolved) -> None:
    datasets, model = resolved.datasets, resolved.model
    switches = st.container(horizontal=True, vertical_alignment="center")
    with switches:
        data = datasets[_switch("File", [text.short(each.name) for each in datasets]) if datasets[1:] else 0]
    unlikely, broken = work.run_long(
        "Looking for surprising cells", PATIENCE, unlikely_rows, model, data, LISTED
    )
    with switches:
        if len(broken.rows):
            shown = (unlikely, broken)[
                _switch("Rows", ["The least likely", f"Break the formula ({len(broken.rows):,})"])
            ]
        else:
            shown = unlikely
            st.markdown("**The least likely rows**")
    if picture := resolved.workspace.in_hand != "held" and own_picture(resolved.formula):
        different = {data.rows[row].tobytes(): row for row in shown.rows[:LISTED][::-1]}
        rows = [row for row in shown.rows[:LISTED] if row in different.values()][:PICTURED]
        figures = gallery(
            picture, resolved.formula.variables, data.rows[rows], [f"Row {row + 1}" for row in rows]
        )
        st.markdown(figures, unsafe_allow_html=True)
    show_cells(shown.titles, shown.columns, 5 if picture else 9)
    with st.container(horizontal=True, vertical_alignment="center"):
        results.download_table("scored", data, "Scoring every row", scored_table, model, data)
        st.caption(
            "Rows are ranked by log-likelihood **per cell**, since a gap makes any row likelier. A cell's "
            "**chance** is its probability given the rest of its row."
        )


def _switch(label: str, titles: list[str]) -> int:
    options = {"format_func": titles.__getitem__, "required": True, "label_visibility": "collapsed"}
    switch = state.Linked(f"by-row-{label.lower()}", 0, among=range(2))
    return switch.widget(partial(st.segmented_control, **options), label, range(2))
