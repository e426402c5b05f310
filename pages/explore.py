"""Explore: from a formula to a circuit, one step of the sampler at a time."""

from collections.abc import Hashable
from functools import partial
from typing import get_args

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.beside import beside_view
from pages.widgets.files import download
from pages.widgets.header import header
from pages.widgets.in_hand import model_downloads
from pages.widgets.navigation import navigate
from pages.widgets.player import player
from pages.widgets.settings import sampler_controls
from psdd_core.drawing.circuit import Notation
from psdd_core.drawing.layout import Format
from psdd_core.walkthroughs.sampler.story import Story
from psdd_core.walkthroughs.sampler.window import Place
from psdd_core.walkthroughs.walkthrough import Event
from psdd_core.workspace.choices import trial
from psdd_core.workspace.resolved import Resolved

VIEWS = {"steps": "Steps", "circuit": "Finished circuit", "beside": "Side by side"}
NOTATIONS: dict[Notation, str] = {"boxes": "Paired boxes", "gates": "AND/OR"}
STEP_TERMS = "prime", "sub", "element", "partition", "vtree", "forgetting", "marginalization", "compression"
CIRCUIT_TERMS = "decision node", "weight", "Bernoulli", "scope", "smooth", "structured", "deterministic"

_switch = partial(st.segmented_control, required=True, label_visibility="collapsed")


def _sample() -> Hashable:
    return state.workspace().basis("overrides")


view = state.Linked("view", "steps", among=VIEWS)
notation = state.Linked[Notation]("notation", "boxes", among=NOTATIONS)
step = state.Linked[int | None]("step", None, _sample)
node = state.Linked[tuple[int, ...]]("node", (), _sample)
"""Where to look in a large circuit: the elements passed over, then the node's address."""
overridden = state.Kept[tuple[tuple[int, ...], int] | None]("overridden", None, _sample)
"""The node and step of the latest override, until the player has been sent back there."""
asked = state.Kept[int | None]("effects", None, lambda: (_sample(), node.value))
"""The step at which the user asked for effects that are too dear to work out unasked."""


def render() -> None:
    if (resolved := header(sampler_controls, _views, shows="sampled")) is None:
        return
    if resolved.refused_override:
        st.warning(text.literal(f"{resolved.refused_override} It is kept, and left out for now."))
    if view.value == "steps":
        _steps(resolved)
    elif view.value == "beside":
        beside_view(resolved)
    else:
        _finished(resolved)


def _views() -> None:
    with st.container(horizontal=True, gap="xsmall", width="content"):
        _ways_back()
        view.widget(_switch, "View", VIEWS, format_func=VIEWS.get)


def _steps(resolved: Resolved) -> None:
    story = work.run(resolved.explored.story, _place(), trial(resolved, asked.value))
    if overridden.value:
        # A large circuit shows other nodes after an override, so the step may have moved, or left the window.
        address, position = overridden.value
        if story.frame(address, position) is None and not resolved.refused_override:
            node.value = 0, *address
            story = work.run(resolved.explored.story, _place(), trial(resolved, asked.value))
        step.value, overridden.value = story.frame(address, position), None
    on_step, on_action = step.set, partial(_act, resolved, story)
    player(story.walkthrough, "sampler", step=step.value or 0, on_step=on_step, on_action=on_action)
    text.terms(*STEP_TERMS)


def _finished(resolved: Resolved) -> None:
    drawn = resolved.model, _place(), notation.value
    with st.container(horizontal=True, vertical_alignment="center"):
        notation.widget(_switch, "Notation", NOTATIONS, format_func=NOTATIONS.get)
        with st.popover("Download", icon=":material/download:"):
            st.caption("A picture; of a large circuit, the part under the top node shown:")
            with st.container(horizontal=True):
                for format in get_args(Format):
                    picture = partial(work.run, resolved.explored.picture, *drawn, format)
                    download(format.upper(), f"circuit.{format}", picture)
            st.caption("The whole circuit. Keep the two files together:")
            model_downloads(resolved, "explore")
    player(work.run(resolved.explored.finished, *drawn), "finished", on_action=partial(_act, resolved, None))
    text.terms(*CIRCUIT_TERMS)


def _ways_back() -> None:
    address, skip = _place()
    if address or skip:
        up = Place(address if skip else address[:-1])
        st.button("Up", icon=":material/arrow_upward:", on_click=_go, args=(up,), help="Show the node above.")
        st.button(
            "Top", icon=":material/vertical_align_top:", on_click=_go, args=(Place(),), help="Show the root."
        )
    if made := state.workspace().overrides:
        undo = partial(state.change, overrides=made[:-1])
        label = f"Undo ({len(made)})"
        st.button(label, icon=":material/undo:", on_click=undo, help="Take back your last choice by hand.")


def _act(resolved: Resolved, story: Story | None, event: Event) -> None:
    if resolved.workspace.structure("sampled") != state.workspace().structure("sampled"):
        return  # the click came together with a change that has replaced its circuit
    if event.name == "open":
        _go(Place(*event.value))
    elif event.name == "effects":
        asked.value = step.value = event.value
    elif event.name == "finish":
        view.value = "circuit"
    elif story and (override := story.override(event)):
        state.change(overrides=(*resolved.explored.settings.overrides, override))
        overridden.value = story.moments[event.value][:2]


def _place() -> Place:
    skip, *address = [number for number in node.value if isinstance(number, int)] or [0]
    return Place(tuple(address), skip)


def _go(place: Place) -> None:
    node.value = (place.skip, *place.address) if place.skip or place.address else ()
    step.reset()


if __name__ == "__main__":
    navigate()
