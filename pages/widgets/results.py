"""What Likelihood and Compare share: the rows, the plots, and the figures behind them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.widgets import files, state, text, work
from pages.widgets.navigation import open_page
from psdd_core.assets import ASSETS
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing import plots
from psdd_core.drawing.plots import Series
from psdd_core.experiments.curves import formula_alone
from psdd_core.experiments.estimates import Estimate
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.figures import fixed
from psdd_core.files.export import csv_text
from psdd_core.logic.expression import TRUE

PATIENCE = 300
"""The seconds that a sweep over many circuits may take."""


def view_switch(view: state.Linked[str], views: Mapping[str, str]) -> str:
    st.html(ASSETS / "results.css")
    options: dict[str, Any] = {"format_func": views.get, "required": True, "label_visibility": "collapsed"}
    return view.widget(st.segmented_control, "View", views, **options)


def rows_used(split: TrainTestSplit) -> str:
    used = (
        f"Every figure is over the same {len(split.train):,} training and {len(split.test):,} held-out rows."
    )
    if not split.broken_train + split.broken_test:
        return used
    return (
        f"{used} Another {split.broken_train:,} training and {split.broken_test:,} held-out rows break the "
        "formula, so they have probability 0 and are left out. The Data panel lists them."
    )


def chart(figure: go.Figure, key: str, **options: Any) -> Any:
    with st.container(key=f"plot-{key}", height=400, border=False):
        config = {"displaylogo": False, "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d"]}
        return st.plotly_chart(figure, height="stretch", key=key, config=config, **options)


def curve_chart(split: TrainTestSplit, series: Sequence[Series]) -> None:
    alone = work.run(formula_alone, split)
    levels = {"The formula alone, with no data": alone} if alone and split.formula.expr != TRUE else {}
    chart(plots.lines(series, "Training rows", plots.HELD_OUT, log_x=True, levels=levels), "curve")
    download_series("learning-curves", "training_rows", series)


def table(cells: Sequence[Sequence[str]]) -> None:
    """The first line is the header. Unlike a data frame, this is text that a screen reader can follow."""
    header, *body = ([text.literal(cell) for cell in line] for line in cells)
    st.table(dict(zip(header, zip(*body, strict=True), strict=True)), border="horizontal", hide_index=True)


def interval_text(estimate: Estimate) -> str:
    return " ± ".join(map(fixed, estimate))


def download(name: str, header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    files.download(
        "Download CSV", f"{name}.csv", lambda: csv_text(header, list(lines)), icon=":material/download:"
    )


def download_series(name: str, x_name: str, series: Iterable[Series]) -> None:
    lines = (
        (label, *point)
        for label, *columns in series
        for point in zip(*np.asarray(columns).tolist(), strict=True)
    )
    download(name, ("series", x_name, "mean", "least", "greatest"), lines)


def open_in_query(label: str, model: Psdd) -> None:
    state.use(state.workspace().holding(label, model))
    open_page("query")
