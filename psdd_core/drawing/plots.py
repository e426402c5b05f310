"""Plotly figures. Series differ in marker and dash as well as colour, and colours suit light and dark."""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from psdd_core.rows import Floats

COLOURS = ("#2f7ed8", "#e0701a", "#12a37f", "#c95fa4", "#8f7ee6", "#b39500", "#2bb1cf", "#dd4b4b")
SYMBOLS = (
    "circle",
    "square",
    "diamond",
    "triangle-up",
    "circle-open",
    "triangle-down",
    "square-open",
    "hexagram",
)
DASHES = ("solid", "dash", "dot", "dashdot", "4px,9px", "longdash", "longdashdot", "2px,7px")
GREY = "#8a8f98"
FONT_SIZE = 15
LIKELIHOOD = "Mean log-likelihood (higher is better)"
HELD_OUT = "Mean held-out log-likelihood"


class Series(NamedTuple):
    """One labelled line or set of points. `low` and `high` give a band around a line."""

    label: str
    x: ArrayLike
    y: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None

    @classmethod
    def spread(cls, label: str, x: ArrayLike, repeats: Floats) -> Series:
        """The mean of each line of `repeats`, in a band from its least to its greatest."""
        return cls(label, x, repeats.mean(1), repeats.min(1), repeats.max(1))


def lines(
    series: Sequence[Series],
    x_title: str,
    y_title: str,
    log_x: bool = False,
    levels: Mapping[str, float] | None = None,
) -> go.Figure:
    """A line for each series. Each of the `levels` is a labelled horizontal line to compare them with."""
    figure = new_figure(x_title, y_title)
    for number, (label, x, y, low, high) in enumerate(series):
        colour, symbol, dash = (each[number % len(each)] for each in (COLOURS, SYMBOLS, DASHES))
        if low is not None and high is not None:
            known = np.isfinite(low)
            xs = np.compress(known, x)
            figure.add_scatter(
                x=[*xs, *xs[::-1]],
                y=[*np.compress(known, low), *np.compress(known, high)[::-1]],
                mode="none",
                fill="toself",
                fillcolor="rgba({}, {}, {}, 0.15)".format(*bytes.fromhex(colour[1:])),
                hoverinfo="skip",
                legendgroup=number,
                showlegend=False,
            )
        figure.add_scatter(
            x=x,
            y=_finite(y),
            name=plain_text(label),
            mode="lines+markers",
            line={"color": colour, "dash": dash, "width": 2.5},
            marker={"symbol": symbol, "size": (16 if "open" in symbol else 10) if np.size(x) < 30 else 4},
            legendgroup=number,
            hovertemplate="%{y:,.5~r} at %{x:,.4~r}",
        )
    if log_x:
        figure.update_xaxes(type="log", dtick="D2", minorloglabels="complete", tickformat=",~r")
    return _with_levels(figure, series, levels)


def points(
    series: Sequence[Series],
    stars: Series,
    notes: Sequence[str],
    x_title: str,
    y_title: str,
    levels: Mapping[str, float] | None = None,
) -> go.Figure:
    """A scatter plot. Hovering over point i of any series shows `notes[i]`. `stars` mark chosen points."""
    figure = new_figure(x_title, y_title)
    for number, (label, x, y, _, _) in enumerate(series):
        figure.add_scatter(
            x=x,
            y=_finite(y),
            name=plain_text(label),
            mode="markers",
            marker={"color": COLOURS[number], "symbol": SYMBOLS[number], "size": 10, "opacity": 0.85},
            text=list(map(plain_text, notes)),
            hovertemplate="%{text}<br>%{y:.4f}",
        )
    figure.add_scatter(
        x=stars.x,
        y=_finite(stars.y),
        name=plain_text(stars.label),
        mode="markers",
        marker={"color": COLOURS[2], "symbol": "star-open", "size": 26, "line": {"width": 2.5}},
        hoverinfo="skip",
    )
    return _with_levels(figure, series, levels).update_layout(hovermode="closest")


def intervals(labels: Sequence[str], values: ArrayLike, margins: ArrayLike, x_title: str) -> go.Figure:
    """A value with its error bar for each label, with the first label at the top."""
    figure = new_figure(x_title, "")
    figure.add_scatter(
        x=_finite(values),
        y=list(map(plain_text, labels)),
        error_x={"array": _finite(margins), "thickness": 2, "width": 6},
        mode="markers",
        marker={"color": COLOURS[0], "size": 12},
        hovertemplate="%{y}: %{x:.4f}<extra></extra>",
    )
    figure.update_xaxes(showgrid=True)
    return figure.update_yaxes(type="category", autorange="reversed").update_layout(showlegend=False)


def bars(series: Sequence[Series], x_title: str, y_title: str, y_range: tuple[float, float]) -> go.Figure:
    """Groups of bars that rise or fall from 0. The x values are the labels of the groups."""
    figure = new_figure(x_title, y_title)
    for number, (label, x, y, _, _) in enumerate(series):
        pattern = {"shape": ("", "/", ".")[number % 3], "fillmode": "overlay"}
        marker = {"color": COLOURS[number], "pattern": pattern}
        figure.add_bar(
            x=x, y=_finite(y), name=plain_text(label), marker=marker, hovertemplate="%{x}: %{y:.1f}"
        )
    return figure.update_yaxes(range=y_range, zeroline=True, zerolinecolor=GREY)


def histogram(
    samples: Mapping[str, Floats], x_title: str, counts: Mapping[str, Floats | None] | None = None
) -> go.Figure:
    """The bars show shares, so samples of different sizes can be compared. `counts` weigh the values."""
    has_counts = any(each is not None for each in (counts or {}).values())
    figure = new_figure(x_title, "Share of the cases" if has_counts else "Share of the rows")
    pooled = np.concatenate(list(samples.values()))
    edges = np.histogram_bin_edges(pooled[np.isfinite(pooled)].round(9), 24)
    for number, (label, values) in enumerate(samples.items()):
        weights = (counts or {}).get(label)
        weights = np.ones(len(values)) if weights is None else weights
        figure.add_bar(
            x=(edges[:-1] + edges[1:]) / 2,
            y=np.histogram(values.round(9), edges, weights=weights)[0] / weights.sum(),
            name=plain_text(label),
            marker={"color": COLOURS[number], "pattern": {"shape": "/" * number, "fillmode": "overlay"}},
            hovertemplate="%{y:.1%} near %{x:.2f}",
        )
    return figure.update_yaxes(tickformat=".0%").update_layout(bargap=0.1)


def new_figure(x_title: str, y_title: str) -> go.Figure:
    """An empty figure, with text that is large enough for a projector."""

    def axis(title: str) -> dict[str, Any]:
        font = {"size": FONT_SIZE}
        return {"title": {"text": plain_text(title), "font": font}, "tickfont": font, "zeroline": False}

    return go.Figure(
        layout={
            "xaxis": axis(x_title),
            "yaxis": axis(y_title),
            "showlegend": True,
            "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.01, "font": {"size": FONT_SIZE}},
            "margin": {"l": 10, "r": 10, "t": 40, "b": 10},
            "hoverlabel": {"namelength": -1, "font": {"size": FONT_SIZE}},
        }
    )


def _with_levels(
    figure: go.Figure, series: Sequence[Series], levels: Mapping[str, float] | None
) -> go.Figure:
    xs = np.concatenate([each.x for each in series])
    for label, level in (levels or {}).items():
        line = {"color": GREY, "dash": "8px,5px", "width": 2}
        ends = {"x": [xs.min(), xs.max()], "y": _finite([level, level])}
        figure.add_scatter(**ends, name=plain_text(label), mode="lines", line=line, hoverinfo="skip")
    return figure


def _finite(values: ArrayLike) -> list[float | None]:
    """The values with None, which Plotly leaves out, in place of each infinity or NaN."""
    return [value if np.isfinite(value) else None for value in np.asarray(values, float).tolist()]


def plain_text(words: str) -> str:
    """Escape a label. Plotly would read tags and entities as HTML, and a pair of dollar signs as LaTeX."""
    return html.escape(words, quote=False).replace("$", "&#36;")
