"""The evidence on the Query page, which all its views share: a typed formula, and clicks on values."""

from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import state, text, work
from psdd_core.circuit.mixture import Psdd
from psdd_core.errors import PsddError
from psdd_core.logic.expression import TRUE, Expr
from psdd_core.logic.syntax.parser import parse_over
from psdd_core.walkthroughs.query.evidence import EnteredEvidence, valid_clicks
from psdd_core.walkthroughs.query.question import brief

_CHARACTERS_IN_A_LINE = 36

typed_given = state.LinkedUnlessPrivate("given", "")
clicked = state.LinkedUnlessPrivate[tuple[Any, ...]]("seen", ())


def given_box(disabled: bool) -> None:
    """The box for typed evidence.

    A one-line box submits its text when Enter is pressed. Once the text is too long for one line, a text area
    replaces that box, so that the whole formula can be read.
    """
    about = f"{text.term('evidence')} Any formula will do, such as `A | ~B` or `sky = rain`."
    options: dict[str, Any] = {"help": about, "disabled": disabled, "width": 300}
    options["placeholder"] = "What you know, as a formula"
    if len(words := typed_given.value) <= _CHARACTERS_IN_A_LINE and "\n" not in words:
        state.Kept("given-line", words).widget(st.text_input, "Given", commit=typed_given.set, **options)
    else:
        box = partial(st.text_area, height="content")
        state.Kept("given-lines", words).widget(box, "Given", commit=typed_given.set, **options)


def entered_evidence(model: Psdd) -> EnteredEvidence:
    """If the typed formula has a mistake, this shows the mistake and leaves the formula out."""
    return EnteredEvidence(_typed_formula(model), valid_clicks(clicked.value, model.variables))


def recall_clicks(model: Psdd, evidence: EnteredEvidence) -> None:
    """For the views that have no bars: a reminder of what was clicked, and a button to clear it."""
    if evidence.clicks:
        words = brief(EnteredEvidence(clicks=evidence.clicks).expr, model.columns)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
            st.markdown(f"Clicked evidence: **{text.literal(words)}**", width="content")
            st.button("Clear", on_click=clicked.reset, type="tertiary", icon=":material/close:")


def _typed_formula(model: Psdd) -> Expr:
    if not (words := typed_given.value.strip()):
        return TRUE
    try:
        return work.run(parse_over, words, model.variables, model.columns)
    except PsddError as error:
        text.error(PsddError(f"The answers below ignore the Given box, because it has a mistake. {error}"))
        return TRUE
