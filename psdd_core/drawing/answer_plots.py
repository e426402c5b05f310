"""Plots of a model's answers: the confusion matrix and calibration of predictions, and a joint table."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from psdd_core.drawing.layout import short_name, shorten
from psdd_core.drawing.plots import COLOURS, FONT_SIZE, GREY, new_figure, plain_text
from psdd_core.figures import amount, share
from psdd_core.queries.calibration import CalibrationGroup
from psdd_core.rows import Floats

Axis = tuple[str, Sequence[str]]
"""The title of a heat map's axis, and the values along it."""

_MOST_WRAPPED = 4
"""With at most this many values on an axis, each label has room for three lines."""
_FEW_VALUES = 7
_MANY_VALUES = 16
"""With more values than this on an axis, the cells show no figures and only some values are labelled."""
_LONGEST_TITLE, _LONGEST_LABEL = 30, 16
"""Longer names are shortened, to leave room for the cells. The hover text has them whole."""


def confusion(values: Sequence[str], counts: NDArray[Any], name: str) -> go.Figure:
    """The confusion matrix. True values run down, and a cell is shaded by its share of its true value."""
    totals, keeps_zeros = counts.sum(axis=1, keepdims=True), len(values) <= _FEW_VALUES
    figures = [[amount(count) if count or keeps_zeros else "" for count in line] for line in counts.tolist()]
    shades = counts / np.where(totals, totals, 1)
    return _heat_map((f"True {name}", values), (f"Predicted {name}", values), shades, figures)


def joint_heat_map(down: Axis, across: Axis, probabilities: Floats) -> go.Figure:
    """The joint distribution of two columns, with a frame around its most probable cell."""
    figures = [[share(each) for each in line] for line in probabilities.tolist()]
    figure = _heat_map(down, across, probabilities / probabilities.max(), figures)
    y, x = divmod(int(probabilities.argmax()), probabilities.shape[1])
    frame = {"color": COLOURS[1], "width": 3}
    return figure.add_shape(type="rect", x0=x - 0.5, x1=x + 0.5, y0=y - 0.5, y1=y + 0.5, line=frame)


def calibration_plot(groups: Sequence[CalibrationGroup], event: str) -> go.Figure:
    """A reliability diagram. `event` says what the probabilities are of, as in "Probability of {event}"."""
    figure = new_figure(
        f"Predicted probability of {short_name(event, _LONGEST_TITLE)}", "How often it was true"
    )
    predicted, observed, low, high, cases = np.array(groups).reshape(-1, 5).T
    diagonal = {"color": GREY, "dash": "dash"}
    figure.add_scatter(x=[0, 1], y=[0, 1], mode="lines", line=diagonal, name="Perfect", hoverinfo="skip")
    figure.add_scatter(
        x=predicted.tolist(),
        y=observed.tolist(),
        error_y={"array": (high - observed).tolist(), "arrayminus": (observed - low).tolist()},
        mode="markers",
        marker={"color": COLOURS[0], "size": 10},
        name="The model, with 95% intervals",
        text=[amount(each, "prediction") for each in cases],
        hovertemplate="%{text} near %{x:.2f}, of which %{y:.0%} came true<extra></extra>",
    )
    return figure.update_xaxes(range=[-0.03, 1.03]).update_yaxes(range=[-0.03, 1.03])


def _heat_map(down: Axis, across: Axis, shades: Floats, figures: list[list[str]]) -> go.Figure:
    """`shades` run from 0 to 1, and `figures` are printed in the cells."""
    figure = new_figure(shorten(across[0], _LONGEST_TITLE), shorten(down[0], _LONGEST_TITLE))
    rows, columns = (
        [plain_text(f"{title}: {value}") for value in values] for title, values in (down, across)
    )
    is_small = max(shades.shape) <= _FEW_VALUES
    figure.add_heatmap(
        z=shades.tolist(),
        text=figures,
        texttemplate="%{text}" if max(shades.shape) <= _MANY_VALUES else None,
        textfont={"size": FONT_SIZE + 2 if is_small else FONT_SIZE - 2, "color": "#111"},
        hovertext=[
            [f"{row}<br>{column}<br><b>{cell or 0}</b>" for column, cell in zip(columns, line, strict=True)]
            for row, line in zip(rows, figures, strict=True)
        ],
        hoverinfo="text",
        colorscale=[(0, "#eef3fa"), (1, "#6aa5e8")],
        zmin=0,
        zmax=1,
        xgap=2 if is_small else 1,
        ygap=2 if is_small else 1,
        showscale=False,
    )
    figure.update_xaxes(**_ticks(across[1])).update_yaxes(**_ticks(down[1]), autorange="reversed")
    return figure.update_layout(showlegend=False, margin={"t": 28})


def _ticks(values: Sequence[str]) -> dict[str, Any]:
    labelled = list(range(0, len(values), math.ceil(len(values) / _MANY_VALUES)))
    labels = [_label(values[index], has_room=len(values) <= _MOST_WRAPPED) for index in labelled]
    # Plotly would otherwise drop a label that reaches past the edge of the plot.
    layout = {"showgrid": False, "automargin": True, "ticklabeloverflow": "allow"}
    return {"tickvals": labelled, "ticktext": labels, **layout}


def _label(value: str, has_room: bool) -> str:
    if has_room and " " in value:
        return "<br>".join(map(plain_text, textwrap.wrap(value, 12, max_lines=3, placeholder="…")))
    return plain_text(short_name(value, _LONGEST_LABEL))
