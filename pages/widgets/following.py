"""The controls that choose a world or a row, whose path through the circuit is then highlighted."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import state, work
from psdd_core.circuit.circuit import Circuit
from psdd_core.errors import PsddError
from psdd_core.walkthroughs.following import Followed
from psdd_core.workspace.jobs.circuit_drawing import likeliest_world, rows_to_follow
from psdd_core.workspace.resolved import Resolved

WHAT = {"": "Follow a path…", "world": "Follow the likeliest world", "row": "Follow a row"}


def _formula_and_table() -> Hashable:
    """A row's number and a world's condition mean nothing for another formula, table or uploaded circuit."""
    workspace = state.workspace()
    stored = workspace.selected == "stored" and workspace.structure("stored")
    return workspace.table_key, tuple(workspace.formula.split()), workspace.variables, stored


class _Condition(state.LinkedUnlessPrivate[str]):
    """The condition on the followed world. It is dropped if it was entered on another table."""

    def _get(self) -> str:
        private = state.visit().private
        if self.name in private and private[self.name].table != state.workspace().table_key:
            del private[self.name]
        return super()._get()


what = state.Linked("follow", "", among=WHAT)
_row = state.Linked("follow-row", 1, _formula_and_table, among=range(1, 10**9))
_world = _Condition("follow-world", "", _formula_and_table)


def follow_controls(resolved: Resolved, circuit: Circuit, on_change: Callable[[], None]) -> Followed | None:
    """Draw the controls, and return what they choose. A bad row or condition then raises PsddError."""

    def control(setting: state.Kept[Any], make: Callable[..., Any], *args: Any, **options: Any) -> Any:
        def commit(value: Any) -> None:
            setting.set(value)
            on_change()

        return setting.widget(partial(make, label_visibility="collapsed", **options), *args, commit=commit)

    match control(what, st.selectbox, "Follow", list(WHAT), format_func=WHAT.get, width=230):
        case "world":
            hint = "A condition (optional)"
            given = control(
                _world, st.text_input, "A formula that the world must satisfy", placeholder=hint, width=300
            )
            return work.run(likeliest_world, circuit, given)
        case "row":
            rows = rows_to_follow(resolved)
            number = control(_row, st.number_input, "Row", 1, 10**9 - 1, width=140)
            if number > len(rows):
                raise PsddError(f"There is no row {number:,}: the last is row {len(rows):,}.")
            return Followed(f"Row {number:,}", tuple(rows[number - 1].tolist()))
    return None
