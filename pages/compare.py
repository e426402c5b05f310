"""The Compare page: every learner on the same rows, and the results table of the slides."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from pages.widgets import results, state, text, work
from pages.widgets.circuit_panel import save_buttons
from pages.widgets.header import header
from pages.widgets.navigation import navigate
from pages.widgets.results import PATIENCE, interval_text, percent_text
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.mixture import Mixture, Psdd
from psdd_core.drawing import plots
from psdd_core.errors import PsddError
from psdd_core.experiments import comparison, curves
from psdd_core.experiments import slides_table as table
from psdd_core.experiments.comparison import Accuracies, Entry
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.figures import fixed, whole
from psdd_core.learners.methods import METHODS
from psdd_core.learners.sampled import Sampler
from psdd_core.learners.task import Learner
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.sampling.settings import Settings

VIEWS = {"learners": "Side by side", "curves": "Learning curves", "table": "The slides' table"}
TITLES = {"sampled": "One sampled circuit"} | {name: method.title for name, method in METHODS.items()}
HELP = {
    "sampled": "Made by coin tosses with the default settings. The Likelihood page scores your own circuit."
}
SOURCES = {"patterned": "With patterns", "uniform": "Uniform"}
SECONDS, SEEDS, TRAIN_ROWS = (1, 3, 10, 30, 60), (2, 3, 5, 10, 20), (10, 40, table.TRAIN_ROWS, 1_000)
REPEATS = 3

view = state.Linked("compare-view", "learners", among=VIEWS)
ranked = {name: state.Linked(f"rank-{name}", True) for name in TITLES}
curved = {
    name: state.Linked(f"curve-{name}", name in ("clt", "cnet", "learnspn", "guided")) for name in TITLES
}
shows_divergence = state.Linked("divergence", False)
seconds = state.Linked("seconds", 1, among=SECONDS)
source = state.Linked("table-data", "patterned", among=SOURCES)
seeds = state.Linked("table-seeds", 5, among=SEEDS)
train_rows = state.Linked("table-rows", table.TRAIN_ROWS, among=TRAIN_ROWS)


def render() -> None:
    if view.value == "table":
        with st.container(horizontal=True, vertical_alignment="bottom"):
            results.view_switch(view, VIEWS)
            _table_options()
        _table()
    elif resolved := header(tabs=lambda: results.view_switch(view, VIEWS), shows="its own"):
        _learners(resolved.split.checked())
    text.terms(
        "log-likelihood", "held-out", "Chow-Liu tree", "CNet", "LearnSPN", "LearnPSDD", "Strudel",
        "guided sampling", "ensemble",
    )  # fmt: skip


def _learners(split: TrainTestSplit) -> None:
    boxes, column = ranked if view.value == "learners" else curved, None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(horizontal=True, key="learner-boxes"):
            names = [
                name
                for name, box in boxes.items()
                if box.widget(st.checkbox, TITLES[name], help=HELP.get(name))
            ]
        seconds.widget(st.selectbox, "Time limit", SECONDS, format_func="{} s each".format, width=120)
        if boxes is ranked:
            column = results.column_box(
                "Column to predict", modelled(split.formula.variables, split.formula.columns)
            )
    if not names:
        st.info("Choose at least one learner.")
        return
    if column:
        _side_by_side(split, names, column)
    else:
        _curves(split, names)
    st.caption(results.rows_used(split))


def _learner(name: str) -> Learner:
    return METHODS.get(name) or Sampler(Settings())


def _side_by_side(split: TrainTestSplit, names: list[str], column: Column) -> None:
    entries = []
    for number, name in enumerate(names, 1):
        title, limit = TITLES[name], seconds.value
        # One learner's refusal should not hide the others' results.
        try:
            label = f"{title} ({number} of {len(names)})"
            entries.append(
                work.run_long(label, limit + 30, comparison.enter, split, title, _learner(name), limit)
            )
        except PsddError as error:
            text.error(PsddError(f"{title}: {error}"))
        except work.Stopped:
            break
    if not (entries := comparison.ranked(entries)):
        return
    accuracies = work.run_long("Predicting", PATIENCE, Accuracies.of, entries, split, column)
    st.markdown(_verdict(entries, split.unit))
    left, right = st.columns([3, 5])
    with left:
        values, margins = zip(*(entry.likelihood for entry in entries), strict=True)
        figure = plots.intervals([entry.label for entry in entries], values, margins, plots.HELD_OUT)
        results.chart(figure, "learners")
    with right:
        titles = ["Learner", "Held-out", "Behind the best", "Accuracy", "Size", "Seconds", "Forbidden"]
        lines = [_cells(entry, entries[0], accuracies) for entry in entries]
        baseline = [
            f"Always predicting {accuracies.most_common}",
            "",
            "",
            percent_text(accuracies.baseline.value),
        ]
        results.table([titles, *lines, [*baseline, "", "", ""]])
        _take_away(entries, accuracies)
        if shows_divergence.value:
            _divergences([entry for entry in entries if isinstance(entry.model, Circuit | Mixture)])
    st.caption(
        f"- **Held-out** is the mean log-likelihood of the held-out {split.unit}s, with a 95% interval. "
        "Higher is better.\n"
        f"- **Behind the best** compares two learners on each {split.unit}, so it can be clear even where "
        "their intervals overlap. “Tie” means that the difference may be chance.\n"
        f"- **Accuracy** is how often {text.literal(column.name)} is predicted correctly from the other "
        "columns. No learner is told which column will be predicted.\n"
        "- **Forbidden** is the probability that a model gives to the worlds that the formula rules out.\n"
        "- Learners marked \\* ignore the formula, and their **size** counts parameters. A PSDD's size "
        "counts elements.\n"
        "- A learner that used all of its **seconds** may do better with a longer time limit."
    )


def _verdict(entries: list[Entry], unit: str) -> str:
    best, *others = entries
    tied = [entry.label for entry in others if not entry.behind(best).is_clear]
    names = " and ".join(filter(None, [", ".join(tied[:-1]), *tied[-1:]]))
    doubt = f" Its lead over {names} may be chance." if tied else ""
    return (
        f"Each learner gets the same training {unit}s and the same time limit. **{best.label}** predicts the "
        f"held-out {unit}s best.{doubt}"
    )


def _divergences(psdds: list[Entry]) -> None:
    if len(psdds) < 2:
        st.info("The KL divergence needs two PSDDs. Choose more of the learners that are not marked \\*.")
        return
    results.table(work.run_long("Measuring divergences", PATIENCE, comparison.divergence_cells, psdds))
    st.caption(
        "The Kullback-Leibler divergence KL(P ‖ Q) is the log-likelihood that is lost, for each row drawn "
        "from P, by using Q in its place. It is 0 only if the two distributions are the same. ≈ marks an "
        "estimate from drawn rows."
    )


def _cells(entry: Entry, best: Entry, accuracies: Accuracies) -> list[str]:
    behind, (forbidden, margin) = entry.behind(best), entry.forbidden
    return [
        entry.label + ("" if isinstance(entry.model, Circuit | Mixture) else " *"),
        interval_text(entry.likelihood),
        "best" if entry is best else interval_text(behind) + ("" if behind.is_clear else ", tie"),
        percent_text(accuracies.learners[entry.label].value),
        whole(entry.model.size),
        fixed(entry.seconds, 2),
        f"{percent_text(forbidden)} ± {percent_text(margin)}" if margin else f"{100 * forbidden:.3g}%",
    ]


def _take_away(entries: list[Entry], accuracies: Accuracies) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        psdds = {e.label: e.model for e in entries if isinstance(e.model, Circuit | Mixture)}
        if psdds and (label := st.menu_button("Open in Query", list(psdds), icon=":material/help:")):
            name = next(name for name, title in TITLES.items() if title == label)
            results.open_in_query(label, psdds[label], _learner(name), seconds.value)
        if psdds:
            _save_menu(psdds)
        records = comparison.standings(entries, accuracies)
        results.download("comparison", list(records[0]), (list(record.values()) for record in records))
        help = "Show how far the distribution of each other PSDD is from that of the best PSDD."
        shows_divergence.widget(st.toggle, "KL divergence", help=help)


def _save_menu(models: Mapping[str, Psdd]) -> None:
    with st.popover("Save a model", icon=":material/download:"):
        label = state.Kept("saved-learner", next(iter(models)), about=lambda: frozenset(models)).widget(
            st.radio, "Learner", models
        )
        stem = label.lower().replace(" ", "-")
        save_buttons(lambda: models[label], isinstance(models[label], Mixture), "compare", stem)
        st.caption(
            "It was learned from the training rows. Learners marked \\* are not PSDDs, so they have no file."
        )


def _curves(split: TrainTestSplit, names: list[str]) -> None:
    st.markdown(
        f"How many {split.unit}s does each learner need? Each point is the mean of {REPEATS} runs, and the "
        "band is their range. Learners marked \\* ignore the formula."
    )
    series, allowed = [], PATIENCE + curves.POINTS * REPEATS * seconds.value
    for name in names:
        ignores = name in METHODS and not METHODS[name].keeps_formula
        learners = {TITLES[name] + (" *" if ignores else ""): _learner(name)}
        options = split, learners, REPEATS, seconds.value
        try:
            series += work.run_long(TITLES[name], allowed, curves.learning_curves, *options)
        except work.Stopped:
            break
    if series:
        results.curve_chart(split, series)


def _table_options() -> None:
    help = f"**With patterns:** {table.PATTERNED_DATA}\n\n**Uniform:** {table.UNIFORM_DATA}"
    source.widget(
        st.segmented_control, "Generated rows", SOURCES, format_func=SOURCES.get, required=True, help=help
    )
    train_rows.widget(st.selectbox, "Training rows", TRAIN_ROWS, width=120)
    seeds.widget(st.selectbox, "Repeats", SEEDS, width=100, help="Each repeat has its own seed and rows.")


def _table() -> None:
    options = seeds.value, train_rows.value, source.value == "uniform"
    rerun = work.run_long("Running the slides' experiment", PATIENCE, table.rerun, *options)
    st.markdown(rerun.headline())
    leads = {"In the slides": rerun.leads(published=True), "Run again here": rerun.leads()}
    values = np.array([series.y for each in leads.values() for series in each])
    y_range = 1.1 * min(values.min(), 0), 1.1 * max(values.max(), 0)
    for column, (title, series) in zip(st.columns(2), leads.items(), strict=True):
        with column:
            results.chart(plots.bars(series, title, "Lead of the sampled circuits (%)", y_range), title)
    st.caption(
        "A bar above 0 means that the sampled circuits did better. Its height is the lead of the Average "
        "column below, as a percentage of the rival's log-likelihood. The slides, by Geh, Mauá and Antonucci "
        "(2020), introduce the sampler."
    )
    st.subheader("Which of the slides' rankings hold", anchor=False)
    results.table(rerun.verdict_cells())
    st.subheader("Total held-out log-likelihood (★ highest)", anchor=False)
    results.table(rerun.figure_cells())
    st.subheader("How it was run", anchor=False)
    st.markdown("\n".join(f"- {note}" for note in rerun.notes()))
    results.download("slides-table", ("formula", "seed", *table.COLUMNS), rerun.records())


if __name__ == "__main__":
    navigate()
