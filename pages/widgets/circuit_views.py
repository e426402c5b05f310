"""Explore's Steps and Finished circuit views, and the view settings that say what Explore shows."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import streamlit as st

from pages.widgets import following, state, text, work
from pages.widgets.circuit_panel import model_downloads
from pages.widgets.files import download
from pages.widgets.player import player
from psdd_core.circuit.mixture import members
from psdd_core.drawing.circuit import Notation
from psdd_core.errors import PsddError
from psdd_core.sampling.settings import Override
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.sampler.story import Story
from psdd_core.walkthroughs.walkthrough import Event
from psdd_core.workspace.jobs.circuit_drawing import CircuitDrawing, table_cases
from psdd_core.workspace.jobs.comparing import effects_request
from psdd_core.workspace.resolved import Resolved

VIEWS = {"steps": "Steps", "circuit": "Finished circuit", "beside": "Many circuits"}
NOTATIONS: dict[Notation, str] = {"boxes": "Paired boxes", "gates": "AND/OR"}
STEP_TERMS = "prime", "sub", "element", "partition", "vtree", "forgetting", "marginalization", "compression"
CIRCUIT_TERMS = "decision node", "weight", "Bernoulli", "scope", "smooth", "structured", "deterministic"

_switch = partial(st.segmented_control, required=True, label_visibility="collapsed")


def _sampler_key() -> Hashable:
    """A value that changes with the sampler's settings. View settings that depend on it are then reset."""
    return state.workspace().basis("overrides")


def _circuit_key() -> Hashable:
    workspace = state.workspace()
    if view.value == "circuit" and workspace.selected != "sampled":
        return workspace.basis("edits")
    return _sampler_key()


def _member_key() -> Hashable:
    return _circuit_key(), member.value


view = state.Linked("view", "steps", among=VIEWS)
notation = state.Linked[Notation]("notation", "boxes", among=NOTATIONS)
step = state.Linked[int | None]("step", None, _sampler_key)
member = state.Kept("member", 0, _circuit_key)
node = state.Linked[tuple[int, ...]]("node", (), _member_key)
"""Where to look in a large circuit: how many of the node's elements to skip, and then the node's address."""
_visited_locations = state.Kept[tuple[Location, ...]]("visited-locations", (), _member_key)
"""The locations that the user has visited, so that Up returns to the same page of a node's elements."""
_changed_choice = state.Kept[Override | None]("changed-choice", None, _sampler_key)
"""The override that was just made or undone, until the player has been sent to the step of its choice."""
_effects_asked_at = state.Linked[int | None]("effects", None, lambda: (_sampler_key(), node.value))
"""The step at which the user asked for effects that take long to compute."""
_clicked_weight = state.Kept[int | None](
    "weight", None, lambda: (_member_key(), state.workspace().overrides, node.value)
)
"""The drawn element whose weight the user has clicked."""


def steps_view(resolved: Resolved) -> None:
    story = _story(resolved)
    if override := _changed_choice.value:
        # The choice may have been made in another part of a large circuit, or that part may have moved.
        if story.frame_of(override) is None and not resolved.refused_override:
            _open(work.run(resolved.run_inputs.drawn_location, override.address))
            story = _story(resolved)
        step.value, _changed_choice.value = story.frame_of(override), None
    on_action = partial(_act, resolved, story)
    player(story.walkthrough, "sampler", step=step.value or 0, on_step=step.set, on_action=on_action)
    text.terms(*STEP_TERMS)


def finished_view(resolved: Resolved) -> None:
    _changed_choice.reset()
    toolbar, problems = st.container(horizontal=True, vertical_alignment="center"), st.container()
    with toolbar:
        notation.widget(_switch, "Notation", NOTATIONS, format_func=NOTATIONS.get)
        if (count := len(members(resolved.model))) > 1:
            choose = partial(st.selectbox, label_visibility="collapsed", width=150)
            member.widget(choose, "Member", range(count), format_func=lambda at: f"Member {at + 1}")
        drawing = CircuitDrawing.of(resolved, min(member.value, count - 1))
        drawing = replace(drawing, location=Location.linked(node.value), notation=notation.value)
        try:
            followed = following.follow_controls(resolved, drawing.circuit, node.reset)
            drawing = replace(drawing, followed=followed)
        except PsddError as error:
            with problems:
                text.error(error)
        with st.popover("Download", icon=":material/download:"):
            st.caption("The whole circuit. Keep its files together:")
            model_downloads(resolved, "explore")
            st.caption("The top of the circuit, for Graphviz. For a picture, use the player's … menu.")
            download("DOT", "circuit.dot", partial(work.run, drawing.dot))
    rows = table_cases(resolved)
    walkthrough = work.run(drawing.walkthrough, rows)
    if (element := _clicked_weight.value) is not None and f"w{element}" in walkthrough.clicks:
        card = work.run_long("Reading the weight", 60, drawing.weight_card, element, rows)
        walkthrough = replace(
            walkthrough, frames=[replace(walkthrough.frames[0], card=card, focus=[f"w{element}"])]
        )
    player(walkthrough, "finished", on_action=partial(_act, resolved, drawing))
    text.terms(*CIRCUIT_TERMS)


def undo_button() -> None:
    if made := state.workspace().overrides:
        help = "Take back your last choice, and go to its step."
        st.button(f"Undo ({len(made)})", icon=":material/undo:", on_click=_undo, help=help)


def _undo() -> None:
    if made := state.workspace().overrides:
        state.change(overrides=made[:-1])
        _changed_choice.value = made[-1]


def _story(resolved: Resolved) -> Story:
    request = effects_request(resolved, _effects_asked_at.value)
    try:
        return work.run(resolved.run_inputs.story, Location.linked(node.value), request)
    except PsddError as error:
        if _effects_asked_at.value is None:
            raise
        _effects_asked_at.reset()
        text.notice(f"The other ways could not be compared. {error}")
        return _story(resolved)


def _act(resolved: Resolved, shown: Story | CircuitDrawing, event: Event) -> None:
    selected = resolved.workspace.selected
    if resolved.workspace.structure(selected) != state.workspace().structure(selected):
        return  # The click arrived together with a change that has replaced its circuit.
    match event.name, shown:
        case "open", _:
            _open(_location(event))
        case "up", _:
            above = _location(event)
            _open(next((page for page in _visited_locations.value if page.address == above.address), above))
        case "jump", _:
            drawing = shown if isinstance(shown, CircuitDrawing) else CircuitDrawing.of(resolved)
            _open(work.run(drawing.location_of, *event.value))
        case "weight", _:
            _clicked_weight.value = None if _clicked_weight.value == event.value else event.value
        case "effects", _:
            _effects_asked_at.value = step.value = event.value
        case "finish", _:
            view.value = "circuit"
        case "override", Story() as story if override := story.override(event):
            state.change(overrides=(*resolved.run_inputs.settings.overrides, override))
            _changed_choice.value = override


def _location(event: Event) -> Location:
    address, skip = event.value
    return Location(tuple(address), skip)


def _open(location: Location) -> None:
    left = Location.linked(node.value)
    _visited_locations.value = (
        left,
        *(page for page in _visited_locations.value if page.address != left.address),
    )
    node.value = () if location == Location() else (location.skip, *location.address)
    step.reset()
