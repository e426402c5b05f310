"""Query: observe values and watch all the others move, or watch an answer come out of the circuit."""

from contextlib import suppress
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.answers import answers_downloads, answers_view, clicked
from pages.widgets.arithmetic import QUESTIONS, arithmetic_view, asked, typed_given
from pages.widgets.header import header
from pages.widgets.in_hand import offer_guidance
from pages.widgets.navigation import navigate
from pages.widgets.rows import drawn_rows, filled_rows
from psdd_core.circuit.mixture import Psdd
from psdd_core.drawing.pictures import Picture
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import own_picture
from psdd_core.logic.expression import TRUE, Expr
from psdd_core.logic.parser import parse_over
from psdd_core.walkthroughs.query.answers import EnteredEvidence, applicable
from psdd_core.walkthroughs.query.question import brief
from psdd_core.workspace.resolved import Resolved

VIEWS = {"answers": "Answers", "probability": "Arithmetic", "draw": "Draw rows", "fill": "Fill in"}
"""By the question that each opens on."""
TERMS = "evidence", "marginal", "most probable world", "entropy", "model", "element", "prime", "sub", "weight"


def render() -> None:
    places: list[DeltaGenerator] = []
    if (resolved := header(_given_box, lambda: places.append(_views()))) is None:
        return
    offer_guidance()
    model = resolved.model
    picture, known = _picture(resolved, model), _typed_evidence(model)
    evidence = EnteredEvidence(known, applicable(clicked.value, model.variables))
    if asked.value == "answers":
        with places[0].popover("Save", icon=":material/download:"):
            answers_downloads(model, evidence, picture)
        answers_view(model, known, picture)
    else:
        with st.container(horizontal=True, key="query-stage"):
            side, stage = st.container(width=290, gap="xsmall", key="side"), st.container()
        with side, text.errors():
            if asked.value == "fill":
                filled_rows(model, stage)
            else:
                _recall_clicks(resolved, evidence)
                if asked.value == "draw":
                    drawn_rows(model, evidence.expr, picture, stage)
                else:
                    arithmetic_view(resolved, evidence.expr, picture, stage)
    text.terms(*TERMS)


def _given_box() -> None:
    about = f"{text.term('evidence')} Any formula will do, such as `A | ~B` or `sky = rain`."
    box = partial(st.text_input, placeholder="nothing, or any formula", help=about, width=300)
    typed_given.widget(box, "Given", disabled=asked.value == "fill")


def _typed_evidence(model: Psdd) -> Expr:
    if asked.value == "fill" or not (words := typed_given.value.strip()):
        return TRUE
    try:
        return work.run(parse_over, words, model.variables, model.columns)
    except PsddError as error:
        text.error(PsddError(f"Given is left out for now. {error}"))
        return TRUE


def _views() -> DeltaGenerator:
    """Returns a place beside the switch."""
    with st.container(horizontal=True, gap="xsmall", width="content"):
        place = st.container(width="content")
        view = state.Kept("query-view", "probability" if asked.value in QUESTIONS else asked.value)
        options = {"format_func": VIEWS.get, "required": True, "label_visibility": "collapsed"}
        view.widget(st.segmented_control, "View", VIEWS, commit=asked.set, **options)
    return place


def _recall_clicks(resolved: Resolved, evidence: EnteredEvidence) -> None:
    if evidence.clicks:
        words = brief(EnteredEvidence(clicks=evidence.clicks).expr, resolved.model.columns)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(text.literal(f"Also given, by clicks: {words}"))
            st.button("Clear", on_click=clicked.reset)


def _picture(resolved: Resolved, model: Psdd) -> Picture | None:
    """A learned or opened circuit gets the example's picture too, if it has the same variables."""
    with suppress(PsddError):
        if set(resolved.formula.variables) == set(model.variables):
            return own_picture(resolved.formula)
    return None


if __name__ == "__main__":
    navigate()
