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
from psdd_core.experiments.by_row import least_likely, scored_table
from psdd_core.figures import fixed
from psdd_core.logic.names import counted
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
    data = datasets[0]
    if datasets[1:]:
        names = {at: text.short(each.name) for at, each in enumerate(datasets)}
        switch = partial(
            st.segmented_control, format_func=names.get, required=True, label_visibility="collapsed"
        )
        data = datasets[state.Kept("by-row-file", 0).widget(switch, "File", names)]
    found = work.run_long("Looking for surprising cells", PATIENCE, least_likely, model, data, LISTED)
    broken = f"**{counted(found.broken, 'row')} that break{'s' * (found.broken == 1)} the formula**, then "
    st.markdown(broken + "the least likely" if found.broken else "**The least likely rows**")
    if picture := resolved.workspace.in_hand != "held" and own_picture(resolved.formula):
        captions = [f"Row {number}: {fixed(each, 2)}" for number, each in found.first[:PICTURED]]
        rows = data.rows[[number - 1 for number, _ in found.first[:PICTURED]]]
        st.markdown(gallery(picture, resolved.formula.variables, rows, captions), unsafe_allow_html=True)
    formats = {found.titles.index("Per cell"): "%.2f", found.titles.index("Its chance"): "%.2g"}
    show_cells(found.titles, found.columns, 5 if picture else 9, formats)
    with st.container(horizontal=True, vertical_alignment="center"):
        results.download_table("scored", data, "Scoring every row", scored_table, model, data)
        st.caption(
            "Rows are ranked by log-likelihood **per cell**, since a gap makes any row likelier. A cell's "
            "**chance** is its probability given the rest of its row."
        )
