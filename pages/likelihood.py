"""The Likelihood page: how well the selected circuit, and others like it, predict held-out rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import streamlit as st

from pages.widgets import circuit_views, results, scored, state, text, work
from pages.widgets.by_row import row_by_row
from pages.widgets.circuit_panel import pseudocount_box
from pages.widgets.header import header
from pages.widgets.navigation import navigate, open_page
from pages.widgets.prediction import predict_a_column
from pages.widgets.ranking import ranking
from pages.widgets.results import PATIENCE, warn_unsmoothed
from pages.widgets.settings import sampler_controls
from psdd_core.drawing import plots
from psdd_core.drawing.plots import LIKELIHOOD, Series
from psdd_core.experiments import curves, sweeps
from psdd_core.experiments.ensembles import ensemble_history
from psdd_core.experiments.sweeps import Trial
from psdd_core.figures import fixed
from psdd_core.learners.ensemble.learner import SECONDS
from psdd_core.learners.ensemble.weighting import Weighting
from psdd_core.learners.methods import METHODS
from psdd_core.learners.task import Learner
from psdd_core.workspace.resolved import Resolved

VIEWS = {
    "circuits": "Many circuits",
    "p": "Effect of p",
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
WEIGHTS_HELP = """How much each circuit counts in the ensemble.

- **Uniform:** all the circuits count equally.
- **By likelihood:** each counts in proportion to its likelihood of the training rows.
- **By EM:** the weights that make the training rows most likely under the whole ensemble.
- **By stacking:** as by EM, but on rows that the circuits were not fitted to.
- **Bayesian combination:** an average of many sets of weights, each counted by its likelihood."""
KINDS = {True: "Guided by data", False: "Coin tosses"}
COUNTS = 10, 30, 100, 300
REPEATS = 5
P_TITLE = "Marginalization probability p"

view = state.Linked("likelihood-view", "circuits", among=VIEWS)
count = state.Linked("circuits", 30, among=COUNTS)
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
        views: dict[str, Callable[[Resolved], None]] = {
            "circuits": partial(ranking, count=count.value, open_circuit=_explore),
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
        "Your circuit has seen the held-out rows, so for this page it is learned again from the training "
        f"rows alone{by_hand}."
    )


def _options() -> None:
    with st.popover("Options", icon=":material/tune:"):
        if view.value == "ensemble":
            weighting.widget(
                st.selectbox, "Weights", WEIGHTINGS, format_func=WEIGHTINGS.get, help=WEIGHTS_HELP
            )
            members.widget(st.select_slider, "Most circuits", COUNTS)
            guided_members.widget(st.toggle, "Guide them by the data", help=text.term("guided sampling"))
            return
        pseudocount_box("likelihood")
        if not scored.tosses_coins(state.workspace()):
            st.caption("The pseudocount applies to the circuits made by coin tosses, and not to yours.")
        if view.value == "circuits":
            count.widget(st.select_slider, "Circuits to sample", COUNTS)
        if view.value in ("circuits", "p") and state.workspace().ordering:
            help = (
                "If this is off, each of the other circuits draws its own prime ordering, as in the slides."
            )
            scored.same_ordering.widget(st.toggle, "Keep my prime ordering", help=help)


def _against_p(resolved: Resolved) -> None:
    def preview(done: list[Trial]) -> None:
        results.preview_chart(plots.lines(sweeps.against_p(done)[:2], P_TITLE, LIKELIHOOD))

    samplers = sweeps.across_p(scored.coin_tosser(resolved), REPEATS)
    with scored.trials(resolved, samplers, REPEATS, preview) as trials:
        levels = {scored.LEARNED_LEVEL: learned.test} if (learned := scored.learned(resolved)) else {}
    *likelihoods, size = sweeps.against_p(trials)
    st.markdown(
        "Where the formula leaves a variable free, the sampler skips it with probability p. A low p gives "
        "large circuits that can capture more dependence, and may overfit. A high p gives small circuits. "
        f"Each point is the mean of {REPEATS} circuits made by coin tosses, and the band is their range."
    )
    warn_unsmoothed(np.isinf(likelihoods[1].y).sum(), "values of p")
    left, right = st.columns([3, 2])
    with left:
        results.chart(plots.lines(likelihoods, P_TITLE, LIKELIHOOD, levels=levels), "p")
    with right:
        results.chart(plots.lines([size], P_TITLE, "Size (elements)"), "p-size")
    results.download_series("against-p", "p", [*likelihoods, size])


def _curve_learners(resolved: Resolved) -> tuple[dict[str, Learner], str]:
    """The learner of each curve by its label, and a sentence on what the curves show."""
    sampler = resolved.sampler.reseeded(resolved.sampler.settings.seed)
    unconstrained, has_formula = curves.without_formula(sampler), not resolved.split.formula.says_nothing
    worth = "shows what the formula is worth: whatever it rules out need not be learned from data."
    if not scored.shows_both_kinds(resolved.workspace):
        if not has_formula:
            return {"With no formula": sampler}, "Type a formula, and a second curve will show its worth."
        gap = f"The gap between the curves {worth}"
        return {"With the formula": sampler, "Without the formula": unconstrained}, gap
    own, other = (
        KINDS[sampler.guided],
        {KINDS[not sampler.guided]: replace(sampler, guided=not sampler.guided)},
    )
    if not has_formula:
        gap = (
            "The gap between the curves shows what is gained by letting the data make the sampler's choices."
        )
        return {own: sampler, **other}, gap
    gap = f"The gap between the first two curves {worth}"
    return {own: sampler, f"{own}, without the formula": unconstrained, **other}, gap


def _curve(resolved: Resolved) -> None:
    split, (learners, meaning) = resolved.split, _curve_learners(resolved)
    calls = [
        partial(curves.learning_curves, split, {label: each}, REPEATS) for label, each in learners.items()
    ]
    series = [*chain(*work.run_each("Fitting circuits", PATIENCE, calls))]
    st.markdown(
        f"{meaning} Each point is the mean of {REPEATS} circuits that were fitted to different samples of "
        f"the training {split.unit}s, and the band is their range."
    )
    warn_unsmoothed(sum(np.isinf(each.y).sum() for each in series), "points")
    results.curve_chart(split, series)


def _rows(resolved: Resolved) -> None:
    row_by_row(resolved, *scored.yours(resolved)[1:])


def _ensemble(resolved: Resolved) -> None:
    split = resolved.split
    mine, _, _ = scored.yours(resolved)
    options = members.value, weighting.value, guided_members.value, resolved.workspace.seed
    history = work.run_long("Growing the ensemble", PATIENCE, ensemble_history, split, *options)
    kind = "guided" if guided_members.value else "sampled"
    st.markdown(
        f"An ensemble is a weighted average of circuits, so it obeys the formula as they do. This ensemble "
        f"of **{len(history.mixture.members):,}** {kind} circuits has a mean log-likelihood of "
        f"**{fixed(history.test[-1])}** on held-out {split.unit}s. Your circuit has {fixed(mine.test)}."
    )
    likelihoods = {"Training": history.train, "Held-out": history.test}
    axes = [("members", "Circuits in the ensemble", history.members), ("seconds", "Seconds", history.seconds)]
    for column, (key, title, x) in zip(st.columns(2), axes, strict=True):
        series = [Series(label, np.array(x), y) for label, y in likelihoods.items()]
        with column:
            results.chart(
                plots.lines(series, title, LIKELIHOOD, levels={"Your circuit, held-out": mine.test}), key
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


def _explore(circuit: Trial | None) -> None:
    """Go to Explore with one of the sampled circuits, or else with the user's own."""
    if circuit:
        state.use(
            state.workspace()
            .with_sampled(circuit.settings, state.resolved().formula.columns)
            .change(all_rows=False, guided=False)
        )
    elif state.workspace().selected != "sampled":
        circuit_views.view.value = "circuit"  # Such a circuit has no steps to show.
    open_page("explore")


if __name__ == "__main__":
    navigate()
