"""One exercise at a time with its marking, and the sheet for homework."""

from functools import partial
from secrets import randbelow

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.files import download
from pages.widgets.navigation import open_page
from pages.widgets.player import player
from psdd_core.logic.printing import notation
from psdd_core.teaching.exercises import KINDS, exercise, mark
from psdd_core.teaching.questions import Answer, Question
from psdd_core.teaching.sheet import sheet_and_key
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough

MOST_OF_A_KIND = 10

number = state.Linked("exercise-number", 1)
kind = state.Linked("exercise", next(iter(KINDS)), among=KINDS)
solved = state.Kept[frozenset[tuple[str, int]]]("exercises-solved", frozenset())

kinds = state.Kept("sheet-kinds", list(KINDS))
each = state.Kept("sheet-each", 2)
secret = state.Kept("sheet-number", 0)
"""Stays out of the address, since whoever knows it can download the key."""


def show(bar: DeltaGenerator) -> None:
    with bar:
        kind.widget(
            st.selectbox,
            "Kind of exercise",
            KINDS,
            format_func=_title,
            label_visibility="collapsed",
            width=300,
        )
        st.button(
            "New question",
            icon=":material/casino:",
            on_click=number.set,
            args=(number.value + 1,),
        )
    question, formula, settings = work.run(exercise, kind.value, number.value)
    if question.table or question.picture:
        left, right = st.container(key="exercise").columns(2, gap="medium")
    else:
        left = right = st.container(key="exercise", width=900)
    with left, st.container(border=True):
        _given(question)
    with right:
        st.subheader(text.literal(question.asked), anchor=False)
        _answer(question)
        help = "Watch the sampler work on this formula."
        if st.button("Open in Explore", icon=":material/account_tree:", help=help):
            workspace = state.workspace().change(uses_upload=False, guided=False)
            state.use(workspace.with_formula(notation.text(formula.expr)).with_sampled(settings))
            open_page("explore")
        text.terms(*KINDS[kind.value].terms)
    bar.text(f"Question {number.value}. Solved so far: {len(solved.value)}")


def _given(question: Question) -> None:
    for paragraph in question.given:
        st.markdown(text.literal(paragraph))
    if table := question.table:
        st.table(
            [dict(zip(table.header, map(text.literal, row), strict=True)) for row in table.rows],
            hide_index=True,
        )
    if question.picture:
        player(
            Walkthrough("A circuit", {"circuit": View("Circuit", question.picture)}, [Frame("")]),
            "exercise-circuit",
            height=440,
        )


def _entered(question: Question) -> Answer:
    name = f"answer-{kind.value}-{number.value}"
    if not question.options:
        hint = "such as ~C | D & E" if kind.value == "sub" else "such as 0.25"
        return state.Kept(name, "").widget(st.text_input, "Your answer", placeholder=hint)
    if isinstance(question.answer, str):
        return (
            state.Kept[str | None](name, None).widget(st.radio, "Your answer", question.options, index=None)
            or ""
        )
    return tuple(
        each for each in question.options if state.Kept(name + each, False).widget(st.checkbox, each)
    )


def _answer(question: Question) -> None:
    this, answer = (kind.value, number.value), _entered(question)
    with st.container(horizontal=True):
        # A typed answer is checked as soon as it is entered.
        checked = st.button("Check", type="primary") or bool(answer and not question.options)
        revealed = st.button("Show the solution")
    with text.errors():
        if revealed:
            solution = f"**{text.literal(question.solution)}**\n\n{text.literal(question.reason)}"
            st.info(solution, icon=":material/lightbulb:")
        elif checked and (fault := work.run(mark, *this, answer)):
            st.warning(f"**Not yet.** {text.literal(fault)}", icon=":material/close:")
        elif checked:
            solved.value |= {this}
            st.success(f"**Right.** {text.literal(question.reason)}", icon=":material/check:")


def homework() -> None:
    # Drawn at random, or any student could download the key to the default sheet.
    secret.value = secret.value or 100_000 + randbelow(900_000)
    with st.container(width=900):
        st.subheader("A sheet to hand out, and its key", anchor=False)
        st.markdown(
            "They come in one zip file, each as a web page to print or to post. "
            "The same number and choices give the same sheet."
        )
        chosen = kinds.widget(
            st.pills, "Kinds of exercise", KINDS, selection_mode="multi", format_func=_title
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            each.widget(st.number_input, "Questions of each kind", 1, MOST_OF_A_KIND, width=200)
            help = "Keep it to yourself: it gives the key. Only the key shows it."
            secret.widget(st.number_input, "Sheet number", 1, help=help, width=200)
            options = [name for name in KINDS if name in chosen], each.value, secret.value
            download(
                "Download the sheet and its key",
                "psdd-homework.zip",
                partial(work.run, sheet_and_key, *options),
                icon=":material/download:",
                disabled=not chosen,
            )


def _title(name: str) -> str:
    return KINDS[name].title
