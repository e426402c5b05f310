"""Compare: every learner on the same rows, and the slides' table."""

from collections.abc import Mapping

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
HELP = {"sampled": "Made by coin tosses, with default settings. Likelihood scores your own circuit."}
SOURCES = {"patterned": "With patterns", "uniform": "Uniform"}
SECONDS, SEEDS, TRAIN_ROWS = (1, 3, 10, 30, 60), (2, 3, 5, 10, 20), (10, 40, table.TRAIN_ROWS, 1_000)
REPEATS = 3

view = state.Linked("compare-view", "learners", among=VIEWS)
ranked = {name: state.Linked(f"rank-{name}", True) for name in TITLES}
curved = {
    name: state.Linked(f"curve-{name}", name in ("clt", "cnet", "learnspn", "guided")) for name in TITLES
}
seconds = state.Linked("seconds", 1, among=SECONDS)
source = state.Linked("table-data", "patterned", among=SOURCES)
seeds = state.Linked("table-seeds", 5, among=SEEDS)
train_rows = state.Linked("table-rows", table.TRAIN_ROWS, among=TRAIN_ROWS)


def render() -> None:
    if view.value == "table":
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _table_options()
            results.view_switch(view, VIEWS)
        _table()
    elif resolved := header(views=lambda: results.view_switch(view, VIEWS), shows="its own"):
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
                "Accuracy on", modelled(split.formula.variables, split.formula.columns)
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
    left, right = st.columns([1, 2], gap="medium")
    with left:
        values, margins = zip(*(entry.likelihood for entry in entries), strict=True)
        figure = plots.intervals(
            [entry.label for entry in entries], values, margins, "Held-out log-likelihood"
        )
        results.chart(figure, "learners")
    with right:
        titles = ["Learner", "Held-out", "Behind the best", "Accuracy", "Size", "Seconds", "Forbidden"]
        lines = [_cells(entry, entries[0], accuracies) for entry in entries]
        baseline = [
            f"Always guessing {accuracies.most_common}",
            "",
            "",
            percent_text(accuracies.baseline.value),
        ]
        results.table([titles, *lines, [*baseline, "", "", ""]])
        _take_away(entries, accuracies)
    st.caption(
        "**Held-out** is higher for a better model; ± gives a 95% interval over the rows. **Behind the "
        "best** is taken row by row, so it can be clear where two intervals overlap; “tie” means that it is "
        f"not. **Accuracy** is how often {text.literal(column.name)} is predicted rightly from a row's other "
        "cells; no learner is told which column that will be. **Forbidden** is the probability of the worlds "
        "that the formula rules out. Learners marked \\* ignore the formula, and their **size** counts "
        "parameters, not elements. A learner that used all of its time may do better with more."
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


def _save_menu(models: Mapping[str, Psdd]) -> None:
    with st.popover("Save a model", icon=":material/download:"):
        label = state.Kept("saved-learner", next(iter(models)), about=lambda: frozenset(models)).widget(
            st.radio, "Learner", models
        )
        stem = label.lower().replace(" ", "-")
        save_buttons(lambda: models[label], isinstance(models[label], Mixture), "compare", stem)
        st.caption(
            "It was learned from the training rows. Learners marked \\* are not PSDDs, and have no file."
        )


def _curves(split: TrainTestSplit, names: list[str]) -> None:
    st.markdown(
        f"How many rows does each learner need? Each point is the mean of {REPEATS} runs; the band is their "
        "range. Learners marked \\* ignore the formula."
    )
    series, allowed = [], PATIENCE + curves.POINTS * REPEATS * seconds.value
    for name in names:
        ignores = name in METHODS and not METHODS[name].keeps_formula
        learners = {TITLES[name] + " *" * ignores: _learner(name)}
        options = split, learners, REPEATS, seconds.value
        try:
            series += work.run_long(TITLES[name], allowed, curves.learning_curves, *options)
        except work.Stopped:
            break
    if series:
        results.curve_chart(split, series)


def _table_options() -> None:
    help = f"**With patterns:** {table.PATTERNED_DATA}\n\n**Uniform:** {table.UNIFORM_DATA}"
    source.widget(st.segmented_control, "Data", SOURCES, format_func=SOURCES.get, required=True, help=help)
    train_rows.widget(st.selectbox, "Training rows", TRAIN_ROWS, width=120)
    seeds.widget(st.selectbox, "Seeds", SEEDS, width=100)
    st.space("stretch")


def _table() -> None:
    options = seeds.value, train_rows.value, source.value == "uniform"
    rerun = work.run_long("Running the slides' experiment", PATIENCE, table.rerun, *options)
    first, *notes = rerun.notes()
    st.markdown(
        "Geh, Mauá and Antonucci's slides (2020) introduce the sampler. On eight formulas they set the "
        "**Worst**, **Best** and **Average** of some sampled circuits against LearnSPN in two tunings "
        f"(**LSPN**), a Chow-Liu tree (**CLT**) and a cutset network (**CNet**). {first}"
    )
    st.subheader("Which of the slides' rankings hold", anchor=False)
    results.table(rerun.verdict_cells())
    st.subheader("Total held-out log-likelihood (★ highest)", anchor=False)
    results.table(rerun.figure_cells())
    st.subheader("How it was run", anchor=False)
    st.markdown("\n".join(f"- {note}" for note in notes))
    results.download("slides-table", ("formula", "seed", *table.COLUMNS), rerun.records())


if __name__ == "__main__":
    navigate()
