"""Likelihood's first view: the user's circuit, ranked among many that coin tosses make from its formula."""

from collections.abc import Callable

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.widgets import results, scored
from psdd_core.drawing import plots
from psdd_core.drawing.plots import LIKELIHOOD, Series
from psdd_core.experiments import sweeps
from psdd_core.experiments.estimates import mean_of
from psdd_core.experiments.sweeps import Trial
from psdd_core.figures import fixed
from psdd_core.logic.names import counted
from psdd_core.workspace.resolved import Resolved

OpenCircuit = Callable[[Trial | None], None]
"""Opens a sampled circuit in Explore. None stands for the user's own."""


def ranking(resolved: Resolved, count: int, open_circuit: OpenCircuit) -> None:
    split, workspace = resolved.split, resolved.workspace
    samplers = [scored.coin_tosser(resolved).reseeded(seed) for seed in range(count)]
    with scored.trials(resolved, samplers, max(3, count // 10), _preview) as tossed:
        mine, _, held_out = scored.yours(resolved)
        learned = None if scored.is_learned(workspace) else scored.learned(resolved)
    circuits, rank = sweeps.ranking(mine, tossed)
    summary = sweeps.summary(circuits if scored.tosses_coins(workspace) else tossed, split)
    best, average, worst = (fixed(summary[name][1]) for name in ("Best", "Average", "Worst"))

    levels = {"Coin tosses' average, held-out": summary["Average"][1]}
    lines = {"Your circuit": (mine.train, mine.test)}
    kind = ", learned from the data," if scored.is_learned(workspace) else ""
    ties = sum(sweeps.is_tied(each, mine) for each in circuits) - 1
    sentences = [
        f"Your circuit ☆{kind} is **number {rank} of {len(circuits)}**"
        + (f", tied with {counted(ties, 'other')}." if ties else "."),
        f"Its mean log-likelihood on held-out {split.unit}s is "
        f"**{results.interval_text(mean_of(held_out, split.test_counts))}**.",
        f"The circuits made by coin tosses range from {worst} to {best}, with an average of {average}.",
    ]
    if learned:
        levels[scored.LEARNED_LEVEL] = learned.test
        lines["Learned from the data"] = learned.train, learned.test
        sentences.append(f"The circuit learned from the data gets **{fixed(learned.test)}**.")
    st.markdown(f"{' '.join(sentences)} Click a point to open its circuit in Explore.")
    results.warn_unsmoothed(sum(each.test == -np.inf for each in circuits), "circuits")

    for column, (key, figure) in zip(st.columns(2), _plots(circuits, mine, levels).items(), strict=True):
        with column:
            event = results.chart(figure, key, on_select="rerun", selection_mode="points")
        for point in event.selection.points:
            clicked = circuits[point["point_index"]]
            open_circuit(None if clicked is mine else clicked)

    left, right = st.columns(2, gap="medium")
    with left:
        cells = [[name, *map(fixed, pair)] for name, pair in (lines | summary).items()]
        results.table([[f"Log-likelihood per {split.unit}", "Training", "Held-out"], *cells])
    with right:
        st.caption(
            f"± gives a 95% interval over the held-out {split.unit}s. Best, Average and Worst are over the "
            f"circuits made by coin tosses. The held-out {split.unit}s also decide which is best, so that "
            "figure is a little optimistic. The last line averages the likelihoods before taking the log. "
            "That is how we read the slides' “Average”, and it is always close to the best circuit's figure."
        )
        _open_and_download(circuits, mine, open_circuit)


def _preview(finished: list[Trial]) -> None:
    circuits = sorted(finished, key=lambda each: -each.test)
    for column, figure in zip(st.columns(2), _plots(circuits, None, {}).values(), strict=True):
        with column:
            results.preview_chart(figure)


def _names(circuits: list[Trial], mine: Trial | None) -> list[str]:
    seeds = ("Yours" if each is mine else f"Seed {each.settings.seed}" for each in circuits)
    return [f"{seed}, {counted(each.size, 'element')}" for seed, each in zip(seeds, circuits, strict=True)]


def _plots(circuits: list[Trial], mine: Trial | None, levels: dict[str, float]) -> dict[str, go.Figure]:
    """The log-likelihoods against rank and against size. `mine` is marked with stars."""
    axes = {
        "rank": ("Circuits, from best to worst", list(range(1, len(circuits) + 1))),
        "size": ("Size (elements)", [each.size for each in circuits]),
    }
    train, test, figures = [each.train for each in circuits], [each.test for each in circuits], {}
    for key, (title, x) in axes.items():
        series = [Series("Training", x, train), Series("Held-out", x, test)]
        stars = Series("Yours", [], [])
        if mine:
            stars = Series("Yours", [x[circuits.index(mine)]] * 2, [mine.train, mine.test])
        figures[key] = plots.points(series, stars, _names(circuits, mine), title, LIKELIHOOD, levels)
    return figures


def _open_and_download(circuits: list[Trial], mine: Trial, open_circuit: OpenCircuit) -> None:
    """A box that opens a circuit without a click on a plot, and a button that downloads the figures."""
    names = _names(circuits, mine)
    by_label = {f"{at}. {name}": each for at, (name, each) in enumerate(zip(names, circuits, strict=True), 1)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = by_label[st.selectbox("Circuit", list(by_label))]
        if st.button("Open in Explore", icon=":material/account_tree:"):
            open_circuit(None if chosen is mine else chosen)
        figures = ((name, t.size, t.train, t.test) for name, t in zip(names, circuits, strict=True))
        results.download("circuits", ("circuit", "elements", "training", "held_out"), figures)
