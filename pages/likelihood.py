"""Likelihood: how well the explored circuit, and others like it, explain a table."""

import numpy as np
import streamlit as st
from numpy.typing import ArrayLike

from pages.widgets import results, state, text, work
from pages.widgets.header import header
from pages.widgets.in_hand import pseudocount_box
from pages.widgets.navigation import navigate, open_page
from pages.widgets.results import PATIENCE, interval_text
from pages.widgets.settings import sampler_controls
from psdd_core.drawing import plots
from psdd_core.drawing.pictures import gallery
from psdd_core.drawing.plots import LIKELIHOOD, Series
from psdd_core.examples.catalogue import own_picture
from psdd_core.experiments import curves, sweeps
from psdd_core.experiments.ensembles import ensemble_history
from psdd_core.experiments.estimates import mean_of
from psdd_core.experiments.sweeps import Trial
from psdd_core.figures import fixed
from psdd_core.learners.guided.weighting import Weighting
from psdd_core.learners.sampled import Sampler
from psdd_core.learners.task import Learner
from psdd_core.logic.expression import TRUE
from psdd_core.logic.formula import Formula
from psdd_core.rows import MISSING, Floats, Rows
from psdd_core.workspace.resolved import Resolved

VIEWS = {
    "circuits": "Many circuits",
    "p": "Against p",
    "curve": "Learning curve",
    "rows": "Row by row",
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
COUNTS = 10, 30, 100, 300
REPEATS, LISTED, PICTURED = 5, 100, 5

view = state.Linked("likelihood-view", "circuits", among=VIEWS)
count = state.Linked("circuits", 30, among=COUNTS)
same_ordering = state.Linked("same-ordering", False)
weighting = state.Linked[Weighting]("weighting", "stacking", among=WEIGHTINGS)
guided_members = state.Linked("guided-members", True)
members = state.Linked("members", 30, among=COUNTS)


def render() -> None:
    if (resolved := header(sampler_controls)) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = results.view_switch(view, VIEWS)
        _options()
    views = {"circuits": _circuits, "p": _against_p, "curve": _curve, "rows": _rows, "ensemble": _ensemble}
    views[shown](resolved)
    st.caption(results.rows_used(resolved.split))
    text.terms(
        "log-likelihood", "held-out", "overfitting", "size", "marginalization", "smoothing", "ensemble"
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
        if view.value == "circuits":
            count.widget(st.select_slider, "Circuits to sample", COUNTS)
        if view.value in ("circuits", "p") and state.workspace().ordering:
            help = "Otherwise each of the other circuits draws its own, as in the slides."
            same_ordering.widget(st.toggle, "Keep my prime ordering", help=help)


def _circuits(resolved: Resolved) -> None:
    split, sampler = resolved.split, resolved.sampler
    mine, _, held_out = _yours(resolved)
    samplers = [_others(sampler).reseeded(seed) for seed in range(count.value)]
    others = work.run_long("Sampling and fitting", PATIENCE, sweeps.trials, split, samplers)
    circuits, place = sweeps.ranking(mine, others)
    summary = sweeps.summary(circuits, split)
    st.markdown(
        f"Your circuit ☆ is **number {place} of {len(circuits)}** on held-out rows: "
        f"**{interval_text(mean_of(held_out))}**, against best {fixed(summary['Best'][1])}, "
        f"average {fixed(summary['Average'][1])} and worst {fixed(summary['Worst'][1])}. "
        "Click a point to open its circuit in Explore."
    )
    _warn_unsmoothed(sum(each.test == -np.inf for each in circuits), "circuits")
    names = [f"{'Yours' if t is mine else f'Seed {t.settings.seed}'}, {t.size:,} elements" for t in circuits]
    axes = [
        ("rank", "Circuits, from best to worst", list(range(1, len(circuits) + 1))),
        ("size", "Size (elements)", [each.size for each in circuits]),
    ]
    for column, (key, title, x) in zip(st.columns(2), axes, strict=True):
        series = [
            Series("Training", x, [each.train for each in circuits]),
            Series("Held-out", x, [each.test for each in circuits]),
        ]
        stars = Series("Yours", [x[circuits.index(mine)]] * 2, [mine.train, mine.test])
        figure = plots.points(
            series, stars, names, title, LIKELIHOOD, {"Held-out average": summary["Average"][1]}
        )
        with column:
            event = results.chart(figure, key, on_select="rerun", selection_mode="points")
        for point in event.selection.points:
            _explore(circuits[point["point_index"]], mine)
    _circuit_figures(circuits, mine, names, {"Your circuit": (mine.train, mine.test)} | summary)


def _circuit_figures(
    circuits: list[Trial], mine: Trial, names: list[str], summary: dict[str, tuple[float, float]]
) -> None:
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
    split, sampler = resolved.split, resolved.sampler
    others = _others(sampler).reseeded(0, marginalize=0)
    *likelihoods, size = work.run_long("Sampling", PATIENCE, sweeps.against_p, split, others, REPEATS)
    st.markdown(
        "At p = 0 the sampler branches on every free variable, budget allowing. At p = 1 it treats them as "
        f"independent. Each point is the mean of {REPEATS} circuits; the band is their range."
    )
    _warn_unsmoothed(np.isinf(likelihoods[1].y).sum(), "values of p")
    left, right = st.columns([3, 2])
    with left:
        results.chart(plots.lines(likelihoods, "Marginalization probability p", LIKELIHOOD), "p")
    with right:
        results.chart(plots.lines([size], "Marginalization probability p", "Size (elements)"), "p-size")
    results.download_series("against-p", "p", [*likelihoods, size])


def _curve(resolved: Resolved) -> None:
    split, sampler = resolved.split, resolved.sampler
    sampler = sampler.reseeded(sampler.settings.seed)
    learners: dict[str, Learner] = {"With no formula": sampler}
    gap = "Type a formula to see what it is worth: a second curve will appear."
    if split.formula.expr != TRUE:
        learners = {"With the formula": sampler, "Without it": curves.without_formula(sampler)}
        gap = (
            "The gap between the curves is what the formula is worth: what it rules out need not be learned."
        )
    series = work.run_long("Fitting", PATIENCE, curves.learning_curves, split, learners, REPEATS)
    st.markdown(
        f"{gap} Each point is the mean of {REPEATS} circuits on different rows; the band is their range."
    )
    _warn_unsmoothed(sum(np.isinf(each.y).sum() for each in series), "points")
    results.curve_chart(split, series)


def _rows(resolved: Resolved) -> None:
    split = resolved.split
    _, train, test = _yours(resolved)
    rows, likelihoods = np.concatenate([split.train, split.test]), np.concatenate([train, test])
    st.markdown("How likely your circuit finds each row. The least likely ones are rare cases, or mistakes.")
    _warn_unsmoothed(np.isinf(test).sum(), "rows")
    left, right = st.columns(2, gap="medium")
    with left:
        results.chart(
            plots.histogram({"Training": train, "Held-out": test}, "Log-likelihood of a row"), "rows"
        )
    with right:
        st.markdown("**The least likely rows**")
        _least_likely(split.formula, rows, likelihoods)


def _least_likely(formula: Formula, rows: Rows, likelihoods: Floats) -> None:
    variables = formula.variables
    rows, likelihoods, times = work.run(sweeps.least_likely, rows, likelihoods, LISTED)
    figures = [fixed(value, 2) for value in likelihoods]
    if picture := own_picture(formula):
        st.markdown(gallery(picture, variables, rows[:PICTURED], figures[:PICTURED]), unsafe_allow_html=True)
    titles = ["Log-likelihood", "Times seen", *variables]
    columns = [list(map(str, times)), *np.where(rows == MISSING, "?", rows.astype(str)).T.tolist()]
    # Columns are keyed by number, since a variable may be called anything.
    config = {str(number): st.column_config.Column(title) for number, title in enumerate(titles)}
    height = min(35 * len(rows) + 38, 248 if picture else 318)
    st.dataframe(dict(zip(config, [figures, *columns], strict=True)), column_config=config, height=height)
    results.download("least-likely", titles, zip(likelihoods.tolist(), *columns, strict=True))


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
            results.open_in_query("Ensemble", history.mixture)
        lines = zip(history.members, history.seconds, history.train, history.test, strict=True)
        results.download("ensemble", ("members", "seconds", "training", "held_out"), lines)


def _yours(resolved: Resolved) -> tuple[Trial, Floats, Floats]:
    if resolved.workspace.all_rows and resolved.workspace.in_hand == "sampled":
        st.warning("Your circuit is fitted to the held-out rows too (see Circuit), so they flatter it.")
    return work.run_long(
        "Scoring your circuit",
        PATIENCE,
        sweeps.trial_by_row,
        resolved.split,
        resolved.sampler.settings,
        resolved.model,
    )


def _others(sampler: Sampler) -> Sampler:
    return sampler if same_ordering.value else sampler.reseeded(0, ordering=())


def _warn_unsmoothed(affected: int, things: str) -> None:
    if affected:
        st.warning(
            f"With no smoothing, a held-out row unlike the training rows has probability 0. That puts "
            f"{affected:,} of the {things} at −∞, off the plot. Raise the pseudocount under Options."
        )


def _explore(circuit: Trial, mine: Trial) -> None:
    if circuit is not mine:
        state.use(
            state.workspace()
            .with_sampled(circuit.settings, state.resolved().formula.columns)
            .change(all_rows=False)
        )
    open_page("explore")


if __name__ == "__main__":
    navigate()
