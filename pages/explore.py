"""Explore: from a formula to a circuit, one step of the sampler at a time."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import streamlit as st

from pages.widgets import following, state, text, work
from pages.widgets.beside import beside_view
from pages.widgets.circuit_panel import model_downloads
from pages.widgets.files import download
from pages.widgets.header import header
from pages.widgets.navigation import navigate
from pages.widgets.player import player
from pages.widgets.settings import sampler_controls
from psdd_core.circuit.mixture import members
from psdd_core.drawing.circuit import Notation
from psdd_core.errors import PsddError
from psdd_core.walkthroughs.place import Place
from psdd_core.walkthroughs.sampler.story import Story
from psdd_core.walkthroughs.walkthrough import Event
from psdd_core.workspace.jobs.circuit_drawing import CircuitDrawing
from psdd_core.workspace.jobs.comparing import effects_request
from psdd_core.workspace.resolved import Resolved

VIEWS = {"steps": "Steps", "circuit": "Finished circuit", "beside": "Two circuits"}
NOTATIONS: dict[Notation, str] = {"boxes": "Paired boxes", "gates": "AND/OR"}
STEP_TERMS = "prime", "sub", "element", "partition", "vtree", "forgetting", "marginalization", "compression"
CIRCUIT_TERMS = "decision node", "weight", "Bernoulli", "scope", "smooth", "structured", "deterministic"

_switch = partial(st.segmented_control, required=True, label_visibility="collapsed")


def _sample() -> Hashable:
    return state.workspace().basis("overrides")


def _shown() -> Hashable:
    workspace = state.workspace()
    return (
        workspace.basis("edits") if view.value == "circuit" and workspace.selected != "sampled" else _sample()
    )


view = state.Linked("view", "steps", among=VIEWS)
notation = state.Linked[Notation]("notation", "boxes", among=NOTATIONS)
step = state.Linked[int | None]("step", None, _sample)
member = state.Kept("member", 0, _shown)
node = state.Linked[tuple[int, ...]]("node", (), lambda: (_shown(), member.value))
"""Where to look in a large circuit: the elements passed over, then the node's address."""
overridden = state.Kept[tuple[tuple[int, ...], int] | None]("overridden", None, _sample)
"""The node and step of the latest override, until the player has been sent back there."""
asked = state.Linked[int | None]("effects", None, lambda: (_sample(), node.value))
"""The step at which the user asked for effects that are too dear to work out unasked."""


def render() -> None:
    resolved = header(sampler_controls, _views, shows="selected" if view.value == "circuit" else "sampled")
    if resolved is None:
        return
    if resolved.workspace.selected == "sampled" and resolved.refused_override:
        st.warning(text.literal(f"{resolved.refused_override} Your choice is kept, and left out for now."))
    if view.value == "steps":
        _steps(resolved)
    elif view.value == "beside":
        beside_view(resolved)
    else:
        _finished(resolved)


def _views() -> None:
    with st.container(horizontal=True, gap="xsmall", width="content"):
        _undo_button()
        view.widget(_switch, "View", VIEWS, format_func=VIEWS.get)


def _steps(resolved: Resolved) -> None:
    story = _story(resolved)
    if overridden.value:
        # A large circuit shows other nodes after an override, so the step may have moved, or left the window.
        address, position = overridden.value
        if story.frame(address, position) is None and not resolved.refused_override:
            node.value = 0, *address
            story = _story(resolved)
        step.value, overridden.value = story.frame(address, position), None
    on_step, on_action = step.set, partial(_act, resolved, story)
    player(story.walkthrough, "sampler", step=step.value or 0, on_step=on_step, on_action=on_action)
    text.terms(*STEP_TERMS)


def _story(resolved: Resolved) -> Story:
    try:
        return work.run(
            resolved.run_inputs.story, Place.linked(node.value), effects_request(resolved, asked.value)
        )
    except PsddError as error:
        if asked.value is None:
            raise
        asked.reset()
        text.notice(f"The other ways could not be compared. {error}")
        return _story(resolved)


def _finished(resolved: Resolved) -> None:
    toolbar, problems = st.container(horizontal=True, vertical_alignment="center"), st.container()
    with toolbar:
        notation.widget(_switch, "Notation", NOTATIONS, format_func=NOTATIONS.get)
        if (count := len(members(resolved.model))) > 1:
            choose = partial(st.selectbox, label_visibility="collapsed", width=150)
            member.widget(choose, "Member", range(count), format_func=lambda at: f"Member {at + 1}")
        viewing = CircuitDrawing.of(resolved, min(member.value, count - 1))
        viewing = replace(
            viewing, place=Place.linked(node.value) if node.value else None, notation=notation.value
        )
        try:
            viewing = replace(
                viewing, followed=following.follow_controls(resolved, viewing.circuit, node.reset)
            )
        except PsddError as error:
            with problems:
                text.error(error)
        with st.popover("Download", icon=":material/download:"):
            st.caption("The whole circuit. Keep its files together:")
            model_downloads(resolved, "explore")
            dot_help = (
                "The circuit's top, for Graphviz. For a picture, use the download button on the drawing."
            )
            download("DOT", "circuit.dot", partial(work.run, viewing.dot), help=dot_help)
    player(work.run(viewing.walkthrough), "finished", on_action=partial(_act, resolved, None))
    text.terms(*CIRCUIT_TERMS)


def _undo_button() -> None:
    if made := state.workspace().overrides:
        undo = partial(state.change, overrides=made[:-1])
        label = f"Undo ({len(made)})"
        st.button(label, icon=":material/undo:", on_click=undo, help="Take back your last choice by hand.")


def _act(resolved: Resolved, story: Story | None, event: Event) -> None:
    shown = resolved.workspace.selected
    if resolved.workspace.structure(shown) != state.workspace().structure(shown):
        return  # the click came together with a change that has replaced its circuit
    if event.name == "open":
        _go(Place(*event.value))
    elif event.name == "jump":
        _go(work.run(Place.of, members(resolved.model)[member.value], *event.value))
    elif event.name == "effects":
        asked.value = step.value = event.value
    elif event.name == "finish":
        view.value = "circuit"
    elif story and (override := story.override(event)):
        state.change(overrides=(*resolved.run_inputs.settings.overrides, override))
        overridden.value = story.moments[event.value][:2]


def _go(place: Place) -> None:
    node.value = (place.skip, *place.address) if place != Place() or following.what.value else ()
    step.reset()


if __name__ == "__main__":
    navigate()
