"""Likelihood: how well the explored circuit, and others like it, explain a table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import streamlit as st
from numpy.typing import ArrayLike

from pages import explore
from pages.widgets import results, state, text, work
from pages.widgets.by_row import row_by_row
from pages.widgets.circuit_panel import pseudocount_box
from pages.widgets.header import header
from pages.widgets.navigation import navigate, open_page
from pages.widgets.prediction import predict_a_column
from pages.widgets.results import PATIENCE, interval_text, warn_unsmoothed
from pages.widgets.settings import sampler_controls
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing import plots
from psdd_core.drawing.plots import LIKELIHOOD, Series
from psdd_core.experiments import curves, sweeps
from psdd_core.experiments.ensembles import ensemble_history
from psdd_core.experiments.estimates import mean_of
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.experiments.sweeps import Trial
from psdd_core.figures import fixed
from psdd_core.learners.ensemble.learner import SECONDS
from psdd_core.learners.ensemble.weighting import Weighting
from psdd_core.learners.methods import METHODS
from psdd_core.learners.sampled import Sampler
from psdd_core.learners.task import Learner
from psdd_core.rows import Floats
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.workspace import Workspace

VIEWS = {
    "circuits": "Many circuits",
    "p": "Against p",
    "curve": "Learning curve",
    "rows": "Row by row",
    "predict": "Predict a column",
    "ensemble": "Ensemble",
}
WEIGHTINGS: dict[Weighting, str] = {
    "uniform": "Uniform",
    "likelihood": "By likelihood",
    "em": "By EM",
    "stacking": "By stacking",
    "bmc": "Bayesian combination",
}
WEIGHTS_HELP = (
    "How much each member counts. **Uniform:** all alike. **Likelihood:** by how likely it finds the "
    "training rows. **EM:** whatever makes those rows most likely together. **Stacking:** the same, for rows "
    "that the members were not fitted on. **Bayesian:** an average of many weightings, by their likelihood."
)
KINDS = {True: "Guided by the rows", False: "Coin tosses"}
COUNTS = 10, 30, 100, 300
REPEATS = 5
LEARNED_LEVEL = "Learned from the rows: held-out"
P_TITLE = "Marginalization probability p"

view = state.Linked("likelihood-view", "circuits", among=VIEWS)
count = state.Linked("circuits", 30, among=COUNTS)
same_ordering = state.Linked("same-ordering", False)
weighting = state.Linked[Weighting]("weighting", "stacking", among=WEIGHTINGS)
guided_members = state.Linked("guided-members", True)
members = state.Linked("members", 30, among=COUNTS)


def render() -> None:
    if (resolved := header(sampler_controls, shows="selected, on the data")) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = results.view_switch(view, VIEWS)
        _options()
    if shown == "predict":
        predict_a_column(resolved)
    else:
        scoring = resolved.scoring
        scoring.split.checked()
        views = {
            "circuits": _circuits,
            "p": _against_p,
            "curve": _curve,
            "rows": _rows,
            "ensemble": _ensemble,
        }
        views[shown](scoring)
        about_yours = "" if shown in ("p", "curve") else _which_circuit_is_scored(resolved)
        st.caption(f"{about_yours} {results.rows_used(scoring.split)}")
    text.terms(
        "log-likelihood", "held-out", "overfitting", "size", "marginalization", "smoothing", "ensemble"
    )


def _which_circuit_is_scored(resolved: Resolved) -> str:
    workspace = resolved.workspace
    if resolved.saw_held_out_rows is None:
        return (
            ":orange[:material/warning:] Your circuit was not learned from these training rows. If it was "
            "learned from rows that are held out here, its held-out figures are too good."
        )
    if not resolved.saw_held_out_rows:
        return ""
    if not resolved.scoring_learns_again:
        return "Your circuit has seen the held-out rows, so here it is fitted to the training rows alone."
    by_hand = ", without your changes by hand" if workspace.overrides or workspace.edits else ""
    return (
        "The circuit that answers queries has seen the held-out rows, so here it is learned again from the "
        f"training rows alone{by_hand}."
    )


def _options() -> None:
    with st.popover("Options", icon=":material/tune:"):
        if view.value == "ensemble":
            weighting.widget(
                st.selectbox, "Weights", WEIGHTINGS, format_func=WEIGHTINGS.get, help=WEIGHTS_HELP
            )
            members.widget(st.select_slider, "Members", COUNTS)
            guided_members.widget(st.toggle, "Guided members", help=text.term("guided sampling"))
            return
        pseudocount_box("likelihood")
        if not _tosses_coins(state.workspace()):
            st.caption("It smooths the circuits made by coin tosses. Your circuit keeps its weights.")
        if view.value == "circuits":
            count.widget(st.select_slider, "Circuits to sample", COUNTS)
        if view.value in ("circuits", "p") and state.workspace().ordering:
            help = "Otherwise each of the other circuits draws its own, as in the slides."
            same_ordering.widget(st.toggle, "Keep my prime ordering", help=help)


def _circuits(resolved: Resolved) -> None:
    split = resolved.split
    mine, _, held_out = _yours(resolved)
    samplers = [_coin_tosser(resolved).reseeded(seed) for seed in range(count.value)]
    learned = None if _is_learned(resolved.workspace) else _learned(resolved)

    def preview(others: list[Trial]) -> None:
        _circuit_plots(sweeps.ranking(mine, others)[0], mine, {}, finished=False)

    tossed = _trials(split, samplers, max(3, count.value // 10), preview)
    circuits, place = sweeps.ranking(mine, tossed)
    summary = sweeps.summary(circuits if _tosses_coins(resolved.workspace) else tossed, split)
    levels = {"Coin tosses: held-out average": summary["Average"][1]}
    rows = {"Your circuit": (mine.train, mine.test)}
    kind = ", learned from the rows," if _is_learned(resolved.workspace) else ""
    sentences = [
        f"Your circuit ☆{kind} is **number {place} of {len(circuits)}** on held-out rows: "
        f"**{interval_text(mean_of(held_out, split.test_counts))}**.",
        f"Coin tosses give at best {fixed(summary['Best'][1])}, on average {fixed(summary['Average'][1])} "
        f"and at worst {fixed(summary['Worst'][1])}.",
    ]
    if learned:
        levels[LEARNED_LEVEL] = learned.test
        rows["Learned from the rows"] = learned.train, learned.test
        sentences.append(f"The circuit learned from the rows gets **{fixed(learned.test)}**.")
    st.markdown(f"{' '.join(sentences)} Click a point to open its circuit in Explore.")
    warn_unsmoothed(sum(each.test == -np.inf for each in circuits), "circuits")
    _circuit_plots(circuits, mine, levels, finished=True)
    _circuit_figures(circuits, mine, rows | summary)


def _trials(
    split: TrainTestSplit, samplers: list[Sampler], batch: int, preview: Callable[[list[Trial]], None]
) -> list[Trial]:
    """In batches, which share the cores and show as they finish."""
    calls = [
        partial(sweeps.trials, split, samplers[at : at + batch]) for at in range(0, len(samplers), batch)
    ]
    batches = work.run_each("Sampling and fitting", PATIENCE, calls, lambda done: preview([*chain(*done)]))
    return [*chain(*batches)]


def _names(circuits: list[Trial], mine: Trial) -> list[str]:
    return [f"{'Yours' if t is mine else f'Seed {t.settings.seed}'}, {t.size:,} elements" for t in circuits]


def _circuit_plots(circuits: list[Trial], mine: Trial, levels: dict[str, float], finished: bool) -> None:
    axes = [
        ("rank", "Circuits, from best to worst", list(range(1, len(circuits) + 1))),
        ("size", "Size (elements)", [each.size for each in circuits]),
    ]
    train, test = [each.train for each in circuits], [each.test for each in circuits]
    for column, (key, title, x) in zip(st.columns(2), axes, strict=True):
        series = [Series("Training", x, train), Series("Held-out", x, test)]
        stars = Series("Yours", [x[circuits.index(mine)]] * 2, [mine.train, mine.test])
        figure = plots.points(series, stars, _names(circuits, mine), title, LIKELIHOOD, levels)
        with column:
            if not finished:
                results.preview_chart(figure)
                continue
            event = results.chart(figure, key, on_select="rerun", selection_mode="points")
        for point in event.selection.points:
            _explore(circuits[point["point_index"]], mine)


def _circuit_figures(circuits: list[Trial], mine: Trial, summary: dict[str, tuple[float, float]]) -> None:
    names = _names(circuits, mine)
    left, right = st.columns(2, gap="medium")
    with left:
        lines = [[name, *map(fixed, pair)] for name, pair in summary.items()]
        results.table([["Log-likelihood per row", "Training", "Held-out"], *lines])
    with right:
        st.caption(
            "± gives a 95% interval over the held-out rows. Those rows also pick Best and Worst, so Best is "
            "a little too hopeful. Average is the mean of the logs. The log of the mean likelihood is how we "
            "read the slides' “Average”: it hugs the best."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            labels = [f"{place}. {name}" for place, name in enumerate(names, 1)]
            chosen = st.selectbox("Circuit", labels)
            if st.button("Open in Explore", icon=":material/account_tree:"):
                _explore(circuits[labels.index(chosen)], mine)
            figures = ((name, t.size, t.train, t.test) for name, t in zip(names, circuits, strict=True))
            results.download("circuits", ("circuit", "elements", "training", "held_out"), figures)


def _against_p(resolved: Resolved) -> None:
    def preview(done: list[Trial]) -> None:
        if done:
            results.preview_chart(plots.lines(sweeps.against_p(done)[:2], P_TITLE, LIKELIHOOD))

    trials = _trials(resolved.split, sweeps.across_p(_coin_tosser(resolved), REPEATS), REPEATS, preview)
    *likelihoods, size = sweeps.against_p(trials)
    levels = {LEARNED_LEVEL: learned.test} if (learned := _learned(resolved)) else {}
    st.markdown(
        "At p = 0 the sampler branches on every free variable, budget allowing. At p = 1 it treats them as "
        f"independent. Each point is the mean of {REPEATS} circuits made by coin tosses; the band is their "
        "range."
    )
    warn_unsmoothed(np.isinf(likelihoods[1].y).sum(), "values of p")
    left, right = st.columns([3, 2])
    with left:
        results.chart(plots.lines(likelihoods, P_TITLE, LIKELIHOOD, levels=levels), "p")
    with right:
        results.chart(plots.lines([size], P_TITLE, "Size (elements)"), "p-size")
    results.download_series("against-p", "p", [*likelihoods, size])


def _curve(resolved: Resolved) -> None:
    split, sampler = resolved.split, resolved.sampler
    sampler = sampler.reseeded(sampler.settings.seed)
    learners: dict[str, Learner] = {"With no formula": sampler}
    gap = "Type a formula to see what it is worth: a second curve will appear."
    if not split.formula.says_nothing:
        learners = {"With the formula": sampler, "Without it": curves.without_formula(sampler)}
        gap = (
            "The gap between the curves is what the formula is worth: what it rules out need not be learned."
        )
    if _shows_both_kinds(resolved.workspace):
        own, other = KINDS[sampler.guided], KINDS[not sampler.guided]
        other_kind = replace(sampler, guided=not sampler.guided)
        if split.formula.says_nothing:
            learners = {own: sampler, other: other_kind}
            gap = "The gap between the curves is what letting the rows make the sampler's choices is worth."
        else:
            learners = {
                own: sampler,
                f"{own}, without the formula": learners["Without it"],
                other: other_kind,
            }
            gap = "The gap between the first two curves is what the formula is worth."
    calls = [
        partial(curves.learning_curves, split, {label: each}, REPEATS) for label, each in learners.items()
    ]
    series = [*chain(*work.run_each("Fitting", PATIENCE, calls))]
    st.markdown(
        f"{gap} Each point is the mean of {REPEATS} circuits on different rows; the band is their range."
    )
    warn_unsmoothed(sum(np.isinf(each.y).sum() for each in series), "points")
    results.curve_chart(split, series)


def _rows(resolved: Resolved) -> None:
    row_by_row(resolved, *_yours(resolved)[1:])


def _ensemble(resolved: Resolved) -> None:
    split = resolved.split
    mine, _, _ = _yours(resolved)
    options = members.value, weighting.value, guided_members.value, resolved.workspace.seed
    history = work.run_long("Growing the ensemble", PATIENCE, ensemble_history, split, *options)
    kind = "guided" if guided_members.value else "sampled"
    st.markdown(
        f"An average of **{len(history.mixture.members):,}** {kind} circuits scores "
        f"**{fixed(history.test[-1])}** on held-out rows, against "
        f"{fixed(mine.test)} for your circuit. It keeps the formula, as every member does."
    )
    axes: dict[str, ArrayLike] = {"Members": history.members, "Seconds": history.seconds}
    for column, (title, x) in zip(st.columns(2), axes.items(), strict=True):
        series = [Series("Training", x, history.train), Series("Held-out", x, history.test)]
        with column:
            results.chart(
                plots.lines(series, title, LIKELIHOOD, levels={"Yours, held-out": mine.test}), title
            )
    with st.container(horizontal=True):
        if st.button("Open in Query", icon=":material/help:"):
            learner = partial(
                METHODS["ensemble"],
                members=members.value,
                weighting=weighting.value,
                guided=guided_members.value,
            )
            results.open_in_query(
                "Ensemble from Likelihood", history.mixture, learner, SECONDS, resolved.workspace.seed
            )
        lines = zip(history.members, history.seconds, history.train, history.test, strict=True)
        results.download("ensemble", ("members", "seconds", "training", "held_out"), lines)


def _yours(resolved: Resolved) -> tuple[Trial, Floats, Floats]:
    return _scored(resolved, resolved.model)


def _learned(resolved: Resolved) -> Trial | None:
    """The figures of the circuit that is learned from the training rows, if both kinds are shown."""
    return _scored(resolved, resolved.learned_circuit)[0] if _shows_both_kinds(resolved.workspace) else None


def _scored(resolved: Resolved, model: Psdd) -> tuple[Trial, Floats, Floats]:
    arguments = resolved.split, resolved.sampler.settings, model
    return work.run_long("Scoring the circuit", PATIENCE, sweeps.trial_by_row, *arguments)


def _shows_both_kinds(workspace: Workspace) -> bool:
    """The examples are about the slides' sampler, so they show a learned circuit only on request."""
    return workspace.uses_upload or workspace.guided


def _is_learned(workspace: Workspace) -> bool:
    return workspace.selected == "sampled" and workspace.guided


def _tosses_coins(workspace: Workspace) -> bool:
    return workspace.selected == "sampled" and not workspace.guided


def _coin_tosser(resolved: Resolved) -> Sampler:
    """The slides' sampler with the user's settings."""
    sampler = replace(resolved.sampler, guided=False)
    return sampler if same_ordering.value else sampler.reseeded(0, ordering=())


def _explore(circuit: Trial, mine: Trial) -> None:
    if circuit is not mine:
        state.use(
            state.workspace()
            .with_sampled(circuit.settings, state.resolved().formula.columns)
            .change(all_rows=False, guided=False)
        )
    elif state.workspace().selected != "sampled":
        explore.view.value = "circuit"  # it has no steps
    open_page("explore")


if __name__ == "__main__":
    navigate()
