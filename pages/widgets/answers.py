"""Query's Answers view: evidence by clicks, a bar for each value, and the most probable worlds."""

from functools import partial
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import address, exhibits, state, text, work
from pages.widgets.evidence import clicked
from pages.widgets.figure_download import format_buttons
from pages.widgets.files import download
from psdd_core.assets import asset_text
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.pictures import Picture
from psdd_core.errors import PsddError
from psdd_core.experiments.frequencies import CountedRows
from psdd_core.logic.expression import Expr
from psdd_core.walkthroughs.offline import ANSWERS
from psdd_core.walkthroughs.printouts import Printout
from psdd_core.walkthroughs.query import exports
from psdd_core.walkthroughs.query.answers import panel_data
from psdd_core.walkthroughs.query.bars_figure import model_bars_figure
from psdd_core.walkthroughs.query.evidence import EnteredEvidence, valid_clicks
from psdd_core.walkthroughs.query.worlds import WorldRanking
from psdd_core.workspace.jobs.answering import PackedModel, answers_of, ranking_of
from psdd_core.workspace.on_disk import OnDisk, StoredModel
from psdd_core.workspace.resolved import Resolved

_MOUNT = asset_text("browser/fill-window.js", "answers/streamlit.js")
_component = st.components.v2.component("answers", css=ANSWERS.style, js=ANSWERS.script + _MOUNT)

_SMALL_MODEL = 2_000
"""Up to this many elements, the most probable worlds are quick to find, so they are sent with the bars."""

_world_count = state.Linked("top", 10, among=(5, 10, 20, 50))


class _Subject(NamedTuple):
    """What the panel needs for each click. It outlives the page's run, so its large parts wait in files."""

    model: PackedModel
    variables: tuple[str, ...]
    is_small: bool
    typed: Expr
    picture: Picture | None
    table: OnDisk | None


def answers_view(
    resolved: Resolved, evidence: EnteredEvidence, picture: Picture | None, save_button: DeltaGenerator
) -> None:
    model, workspace = resolved.model, resolved.workspace
    table = CountedRows.of(resolved.model_table) if resolved.model_table else None
    with save_button.popover("Save", icon=":material/download:"):
        _downloads(model, evidence, picture, table)
        if table and workspace.uses_upload:
            st.caption("These files name your table's columns and values, and count its matching rows.")
    held = workspace.stored_model if resolved.keeps_stored_model and not workspace.edits else None
    packed, is_small = PackedModel(held or StoredModel("", model)), model.size <= _SMALL_MODEL
    rows = OnDisk(table) if table else None
    if exhibits.is_recording():
        exhibits.record(work.run(answers_of, packed, evidence, picture, rows))
    else:
        _panel(_Subject(packed, model.variables, is_small, evidence.typed, picture, rows))


def _downloads(
    model: Psdd, evidence: EnteredEvidence, picture: Picture | None, table: CountedRows | None
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("The bars:", width="content")
        format_buttons(Printout("Bars", partial(model_bars_figure, model, evidence, table)))
    count = _world_count.value
    files: dict[str, tuple[Any, ...]] = {
        "answers.html": (
            "This view, as a page that works offline",
            exports.answers_page,
            count,
            picture,
            table,
        ),
        "values.csv": ("Each value's probability", exports.bars_csv, table),
        "worlds.csv": ("The most probable worlds", exports.worlds_csv, count),
    }
    for name, (about, make, *arguments) in files.items():
        download(
            f"{about}: {name}", name, partial(work.run, make, model, evidence, *arguments), type="tertiary"
        )


@st.fragment
def _panel(subject: _Subject) -> None:
    """A fragment, so that a click on a bar reruns this function and not the whole page."""
    state.catch_up()
    container, is_polling = st.container(), st.session_state.pop("answers-polling", False)
    evidence = EnteredEvidence(subject.typed, valid_clicks(clicked.value, subject.variables))
    with text.errors():
        shown = work.run(answers_of, subject.model, evidence, subject.picture, subject.table)
        worlds = _worlds_if_ready(subject, evidence) if subject.is_small or is_polling else None
        with container:
            data = panel_data(shown, worlds, _world_count.value)
            _component(key="answers", data=data, on_choice_change=partial(_on_message, subject.variables))
    address.write()


def _worlds_if_ready(subject: _Subject, evidence: EnteredEvidence) -> WorldRanking | None:
    try:
        return work.peek(0.05, ranking_of, subject.model, evidence, _world_count.value, subject.picture)
    except PsddError as error:
        return WorldRanking([], str(error))


def _on_message(variables: tuple[str, ...]) -> None:
    """Take a message from the panel's script: a request for the worlds, or the user's new choices."""
    # A message may arrive just after the page has stopped showing the panel.
    match st.session_state.get("answers", {}).get("choice"):
        case {"polling": True}:
            st.session_state["answers-polling"] = True
        case {"clicks": list(clicks), "count": int(count)}:
            clicked.value, _world_count.value = valid_clicks(clicks, variables), count
