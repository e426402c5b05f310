"""Query's first view: evidence by clicks, a bar for each value, and the most probable worlds."""

from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import address, state, text, work
from pages.widgets.files import download
from psdd_core.assets import asset_text
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.pictures import Picture
from psdd_core.errors import PsddError
from psdd_core.logic.expression import Expr
from psdd_core.walkthroughs.offline import ANSWERS
from psdd_core.walkthroughs.query import answers
from psdd_core.walkthroughs.query.answers import EnteredEvidence, WorldRanking, applicable
from psdd_core.workspace.answering import PackedModel, answers_of, ranking_of
from psdd_core.workspace.stowed import HeldModel

_MOUNT = asset_text("browser/fill-window.js", "answers/streamlit.js")
_component = st.components.v2.component("answers", css=ANSWERS.style, js=ANSWERS.script + _MOUNT)

_SMALL = 2_000
"""Up to so many elements, the bars wait a moment for the worlds, and all is painted at once."""

_count = state.Linked("top", 10, among=(5, 10, 20, 50))
clicked = state.Naming[tuple[Any, ...]]("seen", ())


def answers_view(model: Psdd, typed: Expr, picture: Picture | None) -> None:
    workspace = state.workspace()
    held = workspace.held if workspace.in_hand == "held" and not workspace.edits else None
    _panel(PackedModel(held or HeldModel("", model)), model.variables, model.size <= _SMALL, typed, picture)


def answers_downloads(model: Psdd, evidence: EnteredEvidence, picture: Picture | None) -> None:
    files: dict[str, tuple[Any, ...]] = {
        "answers.html": ("This view, for any browser", answers.answers_page, _count.value, picture),
        "values.csv": ("Each value's probability", answers.bars_csv),
        "worlds.csv": ("The most probable worlds", answers.worlds_csv, _count.value),
    }
    for name, (about, make, *arguments) in files.items():
        download(
            f"{about}: {name}", name, partial(work.run, make, model, evidence, *arguments), type="tertiary"
        )


@st.fragment
def _panel(
    packed: PackedModel, variables: tuple[str, ...], small: bool, typed: Expr, picture: Picture | None
) -> None:
    """A click reruns only this."""
    state.catch_up()
    place, polling = st.container(), st.session_state.pop("answers-polling", False)
    evidence = EnteredEvidence(typed, applicable(clicked.value, variables))
    with text.errors():
        shown = work.run(answers_of, packed, evidence, picture)
        try:
            worlds = (small or polling) and work.peek(
                0.05, ranking_of, packed, evidence, _count.value, picture
            )
        except PsddError as error:
            worlds = WorldRanking([], str(error))
        with place:
            data = answers.panel_data(shown, worlds or None, _count.value)
            _component(key="answers", data=data, on_choice_change=partial(_chosen, variables))
    address.write()


def _chosen(variables: tuple[str, ...]) -> None:
    # A message may arrive just after the page has stopped showing the panel.
    match st.session_state.get("answers", {}).get("choice"):
        case {"polling": True}:
            st.session_state["answers-polling"] = True
        case {"clicks": list(clicks), "count": int(count)}:
            clicked.value, _count.value = applicable(clicks, variables), count
