"""Query's Why view: what moved one answer, what would tell more about it, and what depends on what."""

import streamlit as st

from pages.widgets import results, state, text, work
from pages.widgets.bar_list import bar_list
from pages.widgets.player import player
from pages.widgets.results import PATIENCE
from psdd_core.circuit.mixture import Psdd
from psdd_core.limits import GRAPH_COLUMNS
from psdd_core.logic.columns.column import Column, modelled
from psdd_core.logic.expression import Expr, literal
from psdd_core.walkthroughs.query import why
from psdd_core.walkthroughs.query.answers import value_labels

_LINES = 6
_TELLING_HELP = (
    "How much of this column's entropy would go, on average, if the other column were observed too. It is "
    "the two columns' mutual information divided by that entropy, both under the evidence."
)

_value = state.LinkedUnlessPrivate("why-value", "", about=lambda: results.chosen_column.value)


def why_view(model: Psdd, given: Expr) -> None:
    columns = modelled(model.variables, model.columns)
    left, right = st.columns(2, gap="medium")
    with left, text.errors():
        with st.container(horizontal=True):
            column = results.column_box("Column", columns)
            value = _value_box(model, given, column)
        _reasons(model, literal(*column.literals[value]), given)
        _most_telling(model, given, column)
    with right, text.errors():
        if len(columns) > GRAPH_COLUMNS:
            st.caption(f"The graph of what depends on what is drawn for at most {GRAPH_COLUMNS} columns.")
            return
        links = work.run_long("Finding what depends on what", PATIENCE, why.model_links, model)
        graph = work.run(why.dependence_view, columns, links, column.name, given.names())
        player(graph, "dependences", on_action=lambda event: results.chosen_column.set(event.value))


def show_explanation(explained: why.Explanation, lines: int) -> None:
    title = f"Why {explained.event} has probability {explained.probability}"
    bar_list(explained.reasons, lines, title, arrows=True)
    st.caption(
        "Each arrow runs from the probability without that one piece of evidence to the probability with it. "
        "The moves need not add up, because one piece can stand in for another."
    )


def _value_box(model: Psdd, given: Expr, column: Column) -> int:
    """Returns the index of the chosen value. Until the user chooses, that is the likeliest value."""
    labels = value_labels(column)
    label = (
        _value.value
        if _value.value in labels
        else labels[work.run(why.likeliest_value, model, given, column)]
    )
    shown = state.Kept("why-value-shown", label)
    return labels.index(shown.widget(st.selectbox, "Value", labels, width=190, commit=_value.set))


def _reasons(model: Psdd, event: Expr, given: Expr) -> None:
    explained = work.run_long(
        "Leaving out each piece of evidence", PATIENCE, why.explanation, model, event, given
    )
    st.markdown(
        f"**Why {text.literal(explained.event)} has probability {text.literal(explained.probability)}**"
    )
    if explained.reasons:
        show_explanation(explained, _LINES)
    else:
        st.caption("There is no evidence yet. Click values under Answers, or type a formula under Given.")


def _most_telling(model: Psdd, given: Expr, column: Column) -> None:
    lines = work.run_long("Comparing the columns", PATIENCE, why.telling_columns, model, given, column.name)
    name = text.literal(column.name)
    st.markdown(f"**Which column would remove the most uncertainty about {name}**", help=_TELLING_HELP)
    if lines:
        bar_list(lines, _LINES, f"Which column would remove the most uncertainty about {column.name}")
    else:
        st.caption(f"None: under this evidence, no other column tells anything about {name}.")
