"""Query's view "Joint table": the probability of each combination of values of a few columns."""

from collections.abc import Iterator

import streamlit as st

from pages.widgets import results, state, text, work
from pages.widgets.bar_list import bar_list
from pages.widgets.results import PATIENCE
from psdd_core.assets import ASSETS
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.answer_plots import joint_heat_map
from psdd_core.experiments.accuracy import likely_target
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.logic.expression import TRUE, Expr
from psdd_core.queries.joint import JointTable
from psdd_core.walkthroughs.query.answers import value_labels
from psdd_core.walkthroughs.query.why import joint_of, likeliest_cells

_LINES = 12
_MAP_HELP = (
    "This is the **marginal MAP** assignment: all the other columns are summed out. It can differ from these "
    "columns' values in the most probable world."
)

_names = state.LinkedUnlessPrivate[tuple[str, ...]]("joint", ())
_CLEARED = ("",)
"""The value of `_names` once the user has removed every column. An empty tuple means the default columns."""


def joint_view(model: Psdd, given: Expr) -> None:
    st.html(ASSETS / "results.css")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = _columns_box(modelled(model.variables, model.columns), given)
        verdict = st.container(key="verdict")
    if not names:
        st.caption("Choose a column or more. Two columns are shown as a heat map.")
        return
    with text.errors():
        table = work.run_long("Computing the joint table", PATIENCE, joint_of, model, given, names)
        cells = likeliest_cells(table, _LINES)
        lead = "The" if given == TRUE else "Given the evidence, the"
        best = f"**{text.literal(cells[0].label)}**, with probability {text.literal(cells[0].figure)}"
        verdict.markdown(f"{lead} most probable combination is {best}.", help=_MAP_HELP)
        if len(table.columns) == 2:
            down, across = ((column.name, value_labels(column)) for column in table.columns)
            results.chart(joint_heat_map(down, across, table.probabilities), "joint")
        else:
            bar_list(cells, _LINES, "The most probable combinations")
            if table.probabilities.size > _LINES:
                st.caption(
                    f"These are the most probable {_LINES} of {table.probabilities.size:,} combinations."
                )
        _download(table)


def _columns_box(columns: tuple[Column, ...], given: Expr) -> list[str]:
    """Returns the chosen names. They may have been chosen for another model, or come from a link."""
    known = [column.name for column in columns]
    names = [name for name in dict.fromkeys(map(str, _names.value)) if name in known]
    if not names and _names.value != _CLEARED:
        names = _default_columns(columns, given)
    shown = state.Kept("joint-shown", names)
    return shown.widget(
        st.multiselect, "Columns", known, width=420, commit=lambda new: _names.set(tuple(new) or _CLEARED)
    )


def _default_columns(columns: tuple[Column, ...], given: Expr) -> list[str]:
    """The likely target, and the first other column that the evidence does not mention."""
    mentioned = set(given.names())
    unobserved = tuple(column for column in columns if mentioned.isdisjoint(column.variables)) or columns
    target = likely_target(unobserved)
    return [target.name, *(column.name for column in unobserved if column != target)][:2]


def _download(table: JointTable) -> None:
    def lines() -> Iterator[list[object]]:
        for cell in table.cells():
            yield [*cell.assignment.values(), cell.probability]

    results.download("joint", [*(column.name for column in table.columns), "probability"], lines())
