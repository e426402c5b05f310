"""The plots, tables, downloads and captions that the Likelihood and Compare pages share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePath
from secrets import token_hex
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.widgets import exhibits, files, state, text, work
from pages.widgets.navigation import open_page
from psdd_core.assets import ASSETS
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing import plots
from psdd_core.drawing.plots import Series
from psdd_core.experiments.accuracy import likely_target
from psdd_core.experiments.curves import formula_alone
from psdd_core.experiments.estimates import Estimate
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.figures import amount, fixed
from psdd_core.files.export import csv_text
from psdd_core.learners.task import Learner
from psdd_core.logic.columns.column import Column
from psdd_core.logic.names import listed
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.editing import EditedTable
from psdd_core.walkthroughs.walkthrough import Table

PATIENCE = 300
"""The seconds that a sweep over many circuits may take."""

chosen_column = state.LinkedUnlessPrivate("predicted-column", "")
"""The name of the column to predict, which Likelihood, Compare and Query share."""


def view_switch(view: state.Linked[str], views: Mapping[str, str]) -> str:
    st.html(ASSETS / "results.css")
    options: dict[str, Any] = {"format_func": views.get, "required": True, "label_visibility": "collapsed"}
    return view.widget(st.segmented_control, "View", views, **options)


def rows_used(split: TrainTestSplit) -> str:
    """A caption that says what the models were fitted to and scored on."""
    unit = f"{split.unit}s"
    train, held_out = amount(split.train_cases.total), amount(split.test_cases.total)
    used = f"Every model uses the same {train} training and {held_out} held-out {unit}."
    if binned := [column.name for column in split.formula.columns if column.cuts]:
        used += (
            f" Likelihoods are over the bins of {text.literal(listed(binned, 4))}, not their exact numbers, "
            "so compare them only under the same cut points."
        )
    if not split.broken_train + split.broken_test:
        return used
    return (
        f"{used} Another {amount(split.broken_train)} training and {amount(split.broken_test)} "
        f"held-out {unit} break the formula, so they have probability 0 and are left out. "
        "Likelihood lists them under Row by row."
    )


def column_box(label: str, columns: tuple[Column, ...]) -> Column:
    """A box for choosing the column to predict. The choice carries over to the other pages."""
    named = {column.name: column for column in columns}
    name = chosen_column.value if chosen_column.value in named else likely_target(columns).name
    shown = state.Kept("column-shown", name)
    return named[shown.widget(st.selectbox, label, named, width=190, commit=chosen_column.set)]


def warn_unsmoothed(affected: int, things: str) -> None:
    """If `affected` of the plotted `things` have a log-likelihood of −∞, say why and what to do."""
    if not affected:
        return
    if state.workspace().pseudocount:
        cause = "Your circuit has a weight of 0, which gives some rows probability 0."
        cure = "Under Circuit, undo your edits or choose another circuit."
    else:
        cause = "With a pseudocount of 0, a held-out row that is unlike all training rows has probability 0."
        cure = "Raise the pseudocount under Options."
    st.warning(f"{cause} That puts {affected:,} of the {things} at −∞, which cannot be plotted. {cure}")


def chart(figure: go.Figure, key: str, **options: Any) -> Any:
    exhibits.record(figure)
    return _plot(figure, key, **options)


def _plot(figure: go.Figure, key: str, **options: Any) -> Any:
    with st.container(key=f"plot-{key}", height=400, border=False):
        config = {"displaylogo": False, "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d"]}
        return st.plotly_chart(figure, height="stretch", key=key, config=config, **options)


def preview_chart(figure: go.Figure) -> None:
    """Draw unfinished results. One run of the page draws several previews, so each needs a key of its own."""
    _plot(figure, f"preview-{token_hex(4)}")


def curve_chart(split: TrainTestSplit, series: Sequence[Series]) -> None:
    alone = work.run(formula_alone, split)
    levels = {"The formula alone, with no data": alone} if alone and not split.formula.says_nothing else {}
    chart(plots.lines(series, f"Training {split.unit}s", plots.HELD_OUT, log_x=True, levels=levels), "curve")
    download_series("learning-curves", "training_rows", series)


def table(cells: Sequence[Sequence[str]]) -> None:
    """Show a table whose first line is its header. A screen reader can follow it, unlike a data frame."""
    exhibits.record(Table(cells[0], cells[1:]))
    header, *body = ([text.literal(cell) for cell in line] for line in cells)
    st.table(dict(zip(header, zip(*body, strict=True), strict=True)), border="horizontal", hide_index=True)


def interval_text(estimate: Estimate) -> str:
    return " ± ".join(map(fixed, estimate if np.isfinite(estimate[0]) else estimate[:1]))


def percent_text(share: float) -> str:
    return "" if np.isnan(share) else f"{fixed(100 * share, 1)}%"


def download_table(ending: str, data: Dataset, label: str, make: Callable[..., bytes], *args: Any) -> None:
    """A button that downloads the user's own file, with the columns that `make` adds."""
    name = f"{PurePath(data.name).stem}-{ending}{EditedTable(data.body).suffix}"
    help = "Your table with these columns added to every row. One more column marks the held-out rows."
    files.download(
        "Download the table", name, lambda: work.run_long(label, PATIENCE, make, *args), ending,
        icon=":material/download:", help=help,
    )  # fmt: skip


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


def open_in_query(label: str, model: Psdd, learner: Learner, seconds: float, seed: int = 0) -> None:
    """Select a model that `learner` has just learned from the training rows, and go to Query."""
    state.use(state.workspace().with_learned_model(label, model, learner, seconds, seed))
    open_page("query")
