"""The Query page: give the model evidence and ask it questions. Each view has a module in `widgets`."""

from contextlib import suppress

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text
from pages.widgets.answers import answers_view
from pages.widgets.arithmetic import QUESTIONS, arithmetic_view, asked
from pages.widgets.circuit_panel import circuit_switch
from pages.widgets.evidence import entered_evidence, given_box, recall_clicks
from pages.widgets.header import header
from pages.widgets.joint import joint_view
from pages.widgets.navigation import navigate
from pages.widgets.rows import drawn_rows, filled_rows
from pages.widgets.why import why_view
from psdd_core.drawing.pictures import Picture
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import own_picture
from psdd_core.workspace.resolved import Resolved

VIEWS = {
    "answers": "Answers",
    "why": "Why",
    "joint": "Joint table",
    "probability": "Arithmetic",
    "draw": "Draw rows",
    "fill": "Fill in",
}
"""Each view's title, by the value of `asked` that opens it."""
TERMS = (
    "evidence",
    "marginal",
    "most probable world",
    "entropy",
    "mutual information",
    "element",
    "prime",
    "sub",
    "weight",
)


def render() -> None:
    if (resolved := header(lambda: given_box(disabled=asked.value == "fill"))) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", key="header-views"):
        view = state.Kept("query-view", "probability" if asked.value in QUESTIONS else asked.value)
        options = {"format_func": VIEWS.get, "required": True, "label_visibility": "collapsed"}
        view.widget(st.segmented_control, "View", VIEWS, commit=asked.set, **options)
        beside_views = st.container(width="content")
        st.space("stretch")
        if resolved.workspace.uses_upload:
            circuit_switch()
    if asked.value == "fill":
        filled_rows(resolved)
    else:
        _view_under_evidence(resolved, beside_views)
    text.terms(*TERMS)


def _view_under_evidence(resolved: Resolved, beside_views: DeltaGenerator) -> None:
    model, picture = resolved.model, _picture(resolved)
    evidence = entered_evidence(model)
    if asked.value == "answers":
        answers_view(resolved, evidence, picture, beside_views)
        return
    with beside_views:
        recall_clicks(model, evidence)
    if asked.value == "why":
        why_view(model, evidence.expr)
    elif asked.value == "joint":
        joint_view(model, evidence.expr)
    else:
        with st.container(horizontal=True, key="query-stage"):
            side, stage = st.container(width=290, gap="xsmall", key="side"), st.container()
        with side, text.errors():
            if asked.value == "draw":
                drawn_rows(model, evidence.expr, picture, stage)
            else:
                arithmetic_view(resolved, evidence.expr, picture, stage)


def _picture(resolved: Resolved) -> Picture | None:
    """The example's picture. A learned or opened circuit gets it too, if it has the same variables."""
    with suppress(PsddError):
        if set(resolved.formula.variables) == set(resolved.model.variables):
            return own_picture(resolved.formula)
    return None


if __name__ == "__main__":
    navigate()
