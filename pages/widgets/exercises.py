"""One exercise at a time with its marking, and the sheet for homework."""

from functools import partial
from secrets import randbelow
from typing import Literal
from zlib import crc32

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.files import download
from pages.widgets.navigation import open_page
from pages.widgets.player import player
from psdd_core.drawing.layout import shorten
from psdd_core.errors import PsddError
from psdd_core.figures import amount
from psdd_core.logic.names import counted
from psdd_core.logic.printing import notation
from psdd_core.teaching.exercises import KINDS, exercise, mark
from psdd_core.teaching.problems import Material
from psdd_core.teaching.questions import Answer, Question
from psdd_core.teaching.sheet import Sheet, make_sheet
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough

MOST_OF_A_KIND = 10
SOURCES = {"random": "Random formulas", "own": "My formula and table"}

number = state.Linked("exercise-number", 1)
kind = state.Linked("exercise", next(iter(KINDS)), among=KINDS)
source = state.Linked("exercise-source", "random", among=SOURCES)
solved = state.Kept[frozenset[str]]("exercises-solved", frozenset())

kinds = state.Kept("sheet-kinds", list(KINDS))
each = state.Kept("sheet-each", 2)
secret = state.Kept[str | None]("sheet-number", None)
"""The sheet's number stays out of the address, since anyone who knows it can download the key."""


def show(bar: DeltaGenerator) -> None:
    with bar:
        choose = partial(st.selectbox, label_visibility="collapsed", width=220)
        kind.widget(choose, "Kind of exercise", KINDS, format_func=_title)
        _source_control("collapsed")
        st.button("New question", icon=":material/casino:", on_click=number.set, args=(number.value + 1,))
    with text.errors():
        _exercise(_material())
    bar.text(f"Question {number.value}. Solved so far: {len(solved.value)}")


def _source_control(label_visibility: Literal["visible", "collapsed"] = "visible") -> None:
    switch = partial(st.segmented_control, required=True, label_visibility=label_visibility)
    source.widget(switch, "Questions about", SOURCES, format_func=SOURCES.get)


def _material() -> Material | None:
    """If the user wants the formula and rows of the other pages, say what they are and return them."""
    if source.value == "random":
        return None
    resolved = state.resolved()
    formula, cases = resolved.formula, resolved.split.train_cases + resolved.split.test_cases
    rules = "no rules" if formula.says_nothing else shorten(notation.text(formula.expr, formula.columns), 90)
    rows = f"the {amount(cases.total, 'row')} that obey it"
    st.caption(text.literal(f"Your formula ({rules}) and {rows}. You can change both on the Explore page."))
    return Material(formula, cases)


def _exercise(material: Material | None) -> None:
    question, formula, settings = work.run(exercise, kind.value, number.value, material)
    if question.table or question.picture:
        left, right = st.container(key="exercise").columns(2, gap="medium")
    else:
        left = right = st.container(key="exercise", width=900)
    # Below a table the drawing would be off the screen, so with a table it goes in the right column.
    is_crowded = bool(question.table and question.picture)
    with left, st.container(border=True):
        _given(question)
        if not is_crowded:
            _picture(question)
    with right:
        st.subheader(text.literal(question.asked), anchor=False)
        _answer(question, material)
        if is_crowded:
            _picture(question)
        # Opening a part of the user's own formula would overwrite the whole formula.
        help = "Watch the sampler work on this formula."
        if not material and st.button("Open in Explore", icon=":material/account_tree:", help=help):
            workspace = state.workspace().change(uses_upload=False, guided=False)
            state.use(workspace.with_formula(notation.text(formula.expr)).with_sampled(settings))
            open_page("explore")
        text.terms(*KINDS[kind.value].terms)


def _given(question: Question) -> None:
    for paragraph in question.given:
        st.markdown(text.literal(paragraph))
    if table := question.table:
        st.table(
            [dict(zip(table.header, map(text.literal, row), strict=True)) for row in table.rows],
            hide_index=True,
        )


def _picture(question: Question) -> None:
    if question.picture:
        walkthrough = Walkthrough("A circuit", {"circuit": View("Circuit", question.picture)}, [Frame("")])
        player(walkthrough, "exercise-circuit", height=440)


def _key(question: Question) -> str:
    """A key for this question. It has a checksum, as the kind and number alone ignore the user's formula."""
    return f"answer-{kind.value}-{number.value}-{crc32(repr(question).encode())}"


def _entered(question: Question) -> Answer:
    name = _key(question)
    if not question.options:
        hint = "a formula, with ~, & and |" if kind.value == "sub" else "such as 0.25"
        return state.Kept(name, "").widget(st.text_input, "Your answer", placeholder=hint)
    if isinstance(question.answer, str):
        return (
            state.Kept[str | None](name, None).widget(st.radio, "Your answer", question.options, index=None)
            or ""
        )
    return tuple(
        each for each in question.options if state.Kept(name + each, False).widget(st.checkbox, each)
    )


def _answer(question: Question, material: Material | None) -> None:
    answer = _entered(question)
    with st.container(horizontal=True):
        # A typed answer is checked as soon as it is entered.
        checked = st.button("Check", type="primary") or bool(answer and not question.options)
        revealed = st.button("Show the solution")
    with text.errors():
        if revealed:
            solution = f"**{text.literal(question.solution)}**\n\n{text.literal(question.reason)}"
            st.info(solution, icon=":material/lightbulb:")
        elif checked and (fault := work.run(mark, kind.value, number.value, answer, material)):
            st.warning(f"**Not yet.** {text.literal(fault)}", icon=":material/close:")
        elif checked:
            solved.value |= {_key(question)}
            st.success(f"**Right.** {text.literal(question.reason)}", icon=":material/check:")


def homework() -> None:
    if secret.value is None:
        # The number is drawn at random, or any student could download the key to the default sheet.
        secret.value = str(100_000 + randbelow(900_000))
    with st.container(width=900):
        st.subheader("A sheet to hand out, and its key", anchor=False)
        st.markdown(
            "Both come in one zip file, as PDFs to print and as web pages to post. "
            "The same number and choices give the same sheet."
        )
        chosen = kinds.widget(
            st.pills, "Kinds of exercise", KINDS, selection_mode="multi", format_func=_title
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _source_control()
            # A number box would show an invalid entry while it went on returning the last valid one.
            each.widget(st.selectbox, "Questions of each kind", range(1, MOST_OF_A_KIND + 1), width=200)
            help = "Keep this number to yourself, because anyone who knows it can make the key."
            secret.widget(st.text_input, "Sheet number", help=help, width=200)
        label, icon = "Download the sheet and its key", ":material/download:"
        try:
            sheet = _sheet([name for name in KINDS if name in chosen])
        except PsddError as error:
            text.error(error)
            st.button(label, icon=icon, disabled=True)
        else:
            download(label, "psdd-homework.zip", partial(work.run, sheet.archive), icon=icon, type="primary")


def _sheet(chosen: list[str]) -> Sheet:
    typed = (secret.value or "").strip()
    if not (typed.isdecimal() and len(typed) <= 18):
        raise PsddError("The sheet's number must be a whole number, such as 2718.")
    if not chosen:
        raise PsddError("Choose at least one kind of exercise.")
    sheet = work.run(make_sheet, chosen, each.value, int(typed), _material())
    if not sheet.questions:
        raise PsddError(" ".join(sheet.shortfalls))
    for shortfall in sheet.shortfalls:
        st.warning(text.literal(shortfall))
    st.text(f"The sheet has {counted(len(sheet.questions), 'question')}.")
    return sheet


def _title(name: str) -> str:
    return KINDS[name].title
