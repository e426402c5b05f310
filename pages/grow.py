"""The Grow page: step through LearnPSDD or Strudel, and choose splits and clones in the learner's place."""

from collections.abc import Hashable
from functools import partial

import streamlit as st

from pages.widgets import state, text
from pages.widgets.header import header
from pages.widgets.navigation import navigate, open_page
from pages.widgets.player import player
from pages.widgets.state import Field
from psdd_core.learners.growth.snapshot import Move
from psdd_core.learners.methods import METHODS
from psdd_core.walkthroughs.grow.choices import move_of
from psdd_core.walkthroughs.grow.story import PSEUDOCODE, Look
from psdd_core.walkthroughs.walkthrough import Event

STARTS = {"compiled": "The formula, compiled", "sampled": "The sampled circuit"}


def _run() -> Hashable:
    """What identifies the learner's run. The step and a pending move are forgotten if this changes."""
    return state.workspace().basis("moves")


step = state.Linked("grow-step", 0, _run)
look = state.Linked[tuple[object, ...]]("grow-look", (), lambda: state.workspace().structure("grown"))
"""The part of a circuit that the user has opened, as the fields of a `Look`."""
pending_move = state.Kept[tuple[Move, int] | None]("grow-pending-move", None, _run)
"""A move that has not been tried yet, and the step that will show it."""


def render() -> None:
    _try_pending_move()
    if (resolved := header(_controls, _buttons, shows="its own")) is None:
        return
    growth = resolved.growth(_look())
    if growth.refusal:
        st.warning(text.literal(growth.refusal))
    player(growth.walkthrough, "grow", step=step.value, on_step=step.set, on_action=_act)
    text.terms(
        "mutual information",
        "Chow-Liu tree",
        "vtree",
        "element",
        "split",
        "clone",
        "log-likelihood",
        "validation",
    )


def _controls() -> None:
    method = Field("grow_method").widget(
        st.segmented_control,
        "Learner",
        list(PSEUDOCODE),
        format_func=lambda name: METHODS[name].title,
        required=True,
        help=f"**Strudel:** {text.term('Strudel')}\n\n**LearnPSDD:** {text.term('LearnPSDD')}",
    )
    if method == "learnpsdd":
        Field("grow_start").widget(st.selectbox, "Start from", STARTS, format_func=STARTS.get, width=200)
    help = "How many splits and clones to step through. The Compare page runs a learner until it stops."
    Field("grow_operations").widget(st.number_input, "Operations", 1, 30, width=125, help=help)


def _buttons() -> None:
    with st.container(horizontal=True, gap="xsmall", width="content"):
        if look.value:
            st.button(
                "Reset the view",
                on_click=look.reset,
                help="Show the part of the circuit that this step is about.",
            )
        if moves := state.workspace().moves:
            st.button(
                "Undo my move", icon=":material/undo:", on_click=partial(state.change, moves=moves[:-1])
            )
        if st.button("Query the result"):
            state.change(selected="grown")
            open_page("query")


def _look() -> Look | None:
    match look.value:
        case (str(key), int(frame), int(node), int(skip)):
            return Look(key, frame, node, skip)
    return None


def _try_pending_move() -> None:
    """Make the move and drop all later moves, whose circuits it changes. If it is refused, keep them all."""
    if pending_move.value is None:
        return
    move, shown_at = pending_move.value
    earlier = (each for each in state.workspace().moves if each.step < move.step)
    tried = state.resolved().changed(moves=(*earlier, move))
    if refusal := tried.growth().refusal:
        text.notice(refusal)
    else:
        state.use(tried.workspace)
        step.value = shown_at
    pending_move.reset()


def _act(event: Event) -> None:
    if event.name == "open":
        look.value = opened = Look(*event.value)
        step.value = opened.frame
    else:
        pending_move.value = move_of(event)


if __name__ == "__main__":
    navigate()
