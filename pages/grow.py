"""Grow: step through LearnPSDD or Strudel, and take their turn."""

from dataclasses import replace
from functools import partial
from typing import Any, cast

import streamlit as st

from pages.widgets import state, text, work
from pages.widgets.data import Data, data_box
from pages.widgets.formula import formula_echo, formula_input
from pages.widgets.navigation import navigate, open_page
from pages.widgets.player import player
from psdd_core.errors import PsddError
from psdd_core.files.link import read_value
from psdd_core.learners.growth.data import SECONDS
from psdd_core.learners.growth.snapshot import Move
from psdd_core.learners.methods import METHODS
from psdd_core.learners.task import Task
from psdd_core.server.pool import fingerprint
from psdd_core.walkthroughs.grow.choices import move_of
from psdd_core.walkthroughs.grow.story import PSEUDOCODE, Growth, Look, watch
from psdd_core.walkthroughs.walkthrough import Event
from psdd_core.workspace.explored import Explored

STARTS = {"compiled": "The formula, compiled", "sampled": "The circuit in Explore"}
QUICK_CELLS = 100_000
"""A larger table is learned from with a progress bar."""


def _read_moves(written: str, like: tuple[Move, ...]) -> tuple[Move, ...]:
    found = []
    for fields in cast(tuple[Any, ...], read_value(written, like)):
        match fields:
            case (int(at), str(kind), int(target), tuple(elements)):
                found.append(Move(at, kind, target, elements))
            case _:
                raise PsddError("It is not a list of splits and clones.")
    return tuple(found)


step = state.Linked("grow-step", 0)
look = state.Kept[Look | None]("grow-look", None)
moves = state.Linked[tuple[Move, ...]]("grow-moves", (), (look,), read=_read_moves)
method = state.Linked("grow-method", "strudel", among=PSEUDOCODE)
start = state.Linked("grow-start", "compiled", among=STARTS)
operations = state.Linked("grow-operations", 10, (look,), among=range(1, 31))
_watched = state.Kept[object]("grow-watched", None)


def render() -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        with st.container():
            formula_input()
        _controls()
    if (data := data_box(formula_echo())) is None:
        return
    growth = _growth(data)
    if growth.refusal:
        st.toast(text.literal(growth.refusal), icon=":material/warning:", duration="long")
    moves.value = growth.moves
    player(
        growth.walkthrough, "grow", step=step.value, on_step=partial(setattr, step, "value"), on_action=_act
    )
    with row:
        if look.value:
            st.button("Close ⊞", on_click=look.reset, help="Show the part that was drawn at first.")
        if moves.value:
            st.button("Undo my move", icon=":material/undo:", on_click=_undo)
        if st.button("Query the result"):
            state.model.value = state.Opened(METHODS[method.value].title, growth.circuit)
            open_page("query")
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
    method.widget(
        st.segmented_control,
        "Learner",
        list(PSEUDOCODE),
        format_func=lambda name: METHODS[name].title,
        required=True,
        help=f"**Strudel:** {text.term('Strudel')}\n\n**LearnPSDD:** {text.term('LearnPSDD')}",
    )
    if method.value == "learnpsdd":
        start.widget(st.selectbox, "Start from", STARTS, format_func=STARTS.get, width=200)
    help = "How many splits and clones to replay. Compare runs a learner to its end."
    operations.widget(st.number_input, "Operations", 1, 30, width=125, help=help)


def _growth(data: Data) -> Growth:
    task, first = Task(data.formula, data.train), None
    if method.value == "learnpsdd" and start.value == "sampled":
        exact = replace(state.settings(data.formula.variables), relax=None)
        first = work.run(Explored(data.formula, exact, data.train, state.guided.value).circuit)
    # Moves and steps belong to one run of one learner, but those of a link are kept on arrival.
    watched = fingerprint(partial(watch, method.value, task, start=first))
    if _watched.value not in (None, watched):
        moves.reset()
        step.reset()
        look.reset()
    _watched.value = watched
    arguments = method.value, task, data.test, operations.value, moves.value, first, look.value
    if data.train.size <= QUICK_CELLS:
        return work.run(watch, *arguments)
    return work.run_long("Growing", SECONDS, watch, *arguments)


def _act(event: Event) -> None:
    if event.name == "open":
        look.value = opened = Look(*event.value)
        step.value = opened.frame
    else:
        move, step.value = move_of(event)
        moves.value = (*(earlier for earlier in moves.value if earlier.step < move.step), move)


def _undo() -> None:
    moves.value = moves.value[:-1]


if __name__ == "__main__":
    navigate()
