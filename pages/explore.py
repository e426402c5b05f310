"""Explore: from a formula to a circuit, one step of the sampler at a time."""

from functools import partial
from typing import get_args

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.data import current_formula, data_box
from pages.widgets.formula import formula_echo, formula_input
from pages.widgets.navigation import navigate
from pages.widgets.player import player
from pages.widgets.settings import first_controls, folded_controls
from psdd_core.drawing.circuit import Notation
from psdd_core.drawing.layout import Format
from psdd_core.files.models import model_files
from psdd_core.logic.formula import Formula
from psdd_core.walkthroughs.sampler.story import Story
from psdd_core.walkthroughs.sampler.window import Place
from psdd_core.walkthroughs.walkthrough import Event
from psdd_core.workspace.explored import Explored

VIEWS = {"steps": "Steps", "circuit": "Finished circuit"}
NOTATIONS: dict[Notation, str] = {"boxes": "Paired boxes", "gates": "AND/OR"}
STEP_TERMS = "prime", "sub", "element", "partition", "vtree", "forgetting", "marginalization", "compression"
CIRCUIT_TERMS = "decision node", "weight", "Bernoulli", "scope", "smooth", "structured", "deterministic"

_switch = partial(st.segmented_control, required=True, label_visibility="collapsed")

view = state.Linked("view", "steps", among=VIEWS)
notation = state.Linked[Notation]("notation", "boxes", among=NOTATIONS)
overridden = state.Kept[tuple[tuple[int, ...], int] | None]("overridden", None)
"""The node and step of the latest override, until the player has been sent back there."""


def render() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container():
            formula_input()
        first_controls()
        folded_controls()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        formula = formula_echo()
        _ways_back()
        view.widget(_switch, "View", VIEWS, format_func=VIEWS.get)
    if formula is None:
        return
    if view.value == "steps":
        _steps(formula)
    else:
        _finished(formula)


def _steps(formula: Formula) -> None:
    formula = current_formula(formula)
    explored = (
        _with_data(formula) if state.guided.value else Explored(formula, state.settings(formula.variables))
    )
    if explored is None:
        return
    story = work.run(explored.story, _place())
    if overridden.value:
        # A large circuit shows other nodes after an override, so the step may have moved, or left the window.
        address, position = overridden.value
        if story.frame(address, position) is None:
            state.node.value = 0, *address
            story = work.run(explored.story, _place())
        state.step.value, overridden.value = story.frame(address, position), None
    on_step, on_action = partial(setattr, state.step, "value"), partial(_act, story)
    player(story.walkthrough, "sampler", step=state.step.value or 0, on_step=on_step, on_action=on_action)
    text.terms(*STEP_TERMS)


def _finished(formula: Formula) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        explored = _with_data(formula)
        if explored is None:
            return
        notation.widget(_switch, "Notation", NOTATIONS, format_func=NOTATIONS.get)
        _downloads(explored)
    player(work.run(explored.finished, _place(), notation.value), "finished", on_action=partial(_act, None))
    text.terms(*CIRCUIT_TERMS)


def _with_data(formula: Formula) -> Explored | None:
    if (data := data_box(formula)) is None:
        return None
    return Explored(data.formula, state.settings(data.formula.variables), data.train, state.guided.value)


def _downloads(explored: Explored) -> None:
    def file(name: str) -> bytes:
        return work.run(model_files, work.run(explored.circuit))[name]

    with st.popover("Download", icon=":material/download:"):
        st.caption("A picture; of a large circuit, the part under the top node shown:")
        with st.container(horizontal=True):
            for format in get_args(Format):
                picture = partial(work.run, explored.picture, _place(), notation.value, format)
                st.download_button(format.upper(), picture, f"circuit.{format}", on_click="ignore")
        st.caption("The whole circuit. Keep the two files together:")
        with st.container(horizontal=True):
            for name in "circuit.psdd", "circuit.vtree":
                st.download_button(name, partial(file, name), name, on_click="ignore")


def _ways_back() -> None:
    address, skip = _place()
    if address or skip:
        up = Place(address if skip else address[:-1])
        st.button("Up", icon=":material/arrow_upward:", on_click=_go, args=(up,), help="Show the node above.")
        st.button(
            "Top", icon=":material/vertical_align_top:", on_click=_go, args=(Place(),), help="Show the root."
        )
    if made := state.overrides.value:
        undo = partial(setattr, state.overrides, "value", made[:-1])
        label = f"Undo ({len(made)})"
        st.button(label, icon=":material/undo:", on_click=undo, help="Take back your last choice by hand.")


def _act(story: Story | None, event: Event) -> None:
    if event.name == "open":
        _go(Place(*event.value))
    elif event.name == "finish":
        view.value = "circuit"
    elif story and (override := story.override(event)):
        state.overrides.value += (override,)
        overridden.value = story.moments[event.value][:2]


def _place() -> Place:
    skip, *address = [number for number in state.node.value if isinstance(number, int)] or [0]
    return Place(tuple(address), skip)


def _go(place: Place) -> None:
    state.node.value = (place.skip, *place.address) if place.skip or place.address else ()
    state.step.reset()


if __name__ == "__main__":
    navigate()
