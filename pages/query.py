"""Query: ask a circuit a question, and watch the answer come out of it."""

import math
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast
from zlib import crc32

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.model import Source, files_box, model_box
from pages.widgets.navigation import navigate
from pages.widgets.player import player
from pages.widgets.rows import drawn_rows, filled_rows, show_world
from psdd_core.circuit.mixture import Psdd
from psdd_core.errors import PsddError
from psdd_core.logic.notation import text_name
from psdd_core.logic.parser import parse_over
from psdd_core.walkthroughs.query.question import Kind, Question, edited, members
from psdd_core.walkthroughs.query.story import QueryStory, query_story
from psdd_core.walkthroughs.walkthrough import Event

QUESTIONS = {
    "probability": "Probability",
    "marginals": "Marginals",
    "best": "Most probable",
    "draw": "Draw rows",
    "fill": "Fill in",
    "entropy": "Entropy",
    "count": "Count models",
}
TERMS = "evidence", "marginal", "most probable world", "entropy", "model", "element", "prime", "sub", "weight"

step = state.Linked[int | None]("query-step", None)
place = state.Linked[tuple[int, ...]]("query-node", (), (step,))
"""The checksum of a large circuit, the node at the top of its drawing, and the elements passed over."""
kind = state.Linked("ask", "probability", (step, place), among=QUESTIONS)
member = state.Kept("query-member", 1, (step, place))
chosen = state.Kept[int | None]("query-edge", None)


class Typed(NamedTuple):
    event: state.Kept[str]
    given: state.Kept[str]
    edits: state.Kept[tuple[Any, ...]]
    """The checksum of the model that they belong to, then each Edit."""

    @classmethod
    def held_as(cls, kept: type[state.Kept[Any]]) -> "Typed":
        return cls(kept("event", "", (step,)), kept("given", "", (step, place)), kept("weights", ()))


LINKED, PRIVATE = Typed.held_as(state.Linked), Typed.held_as(state.Kept)


def render() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        source = model_box()
        model = source and _edited(source)
        files_box(model)
    if source and model:
        with st.container(horizontal=True):
            side, stage = st.container(width=290, gap="xsmall"), st.container()
        with side, text.errors():
            _ask(source, model, stage)
        text.terms(*TERMS)


def _ask(source: Source, model: Psdd, stage: DeltaGenerator) -> None:
    typed, event = _typed(source), ""
    kind.widget(st.pills, "Question", QUESTIONS, format_func=QUESTIONS.get, required=True)
    if kind.value == "fill":
        return filled_rows(model, stage)
    if kind.value == "probability":
        about = "Any formula over the circuit's variables, such as `A & ~B` or `A | B`."
        first = text_name(model.variables[0])
        event = typed.event.widget(st.text_input, "Event", placeholder=first, help=about).strip() or first
    given = typed.given.widget(st.text_input, "Given", placeholder="nothing", help=text.term("evidence"))
    exprs = [work.run(parse_over, formula, model.variables) for formula in (event, given)]
    if kind.value == "draw":
        return drawn_rows(model, exprs[1], stage)
    question = Question(model, cast(Kind, kind.value), *exprs)
    # The circuit stays without an answer: it may be an edit that made the evidence impossible.
    with text.errors():
        _answer(source, question)
    _explain(source, question, stage)


def _answer(source: Source, question: Question) -> None:
    answer, variables = work.run(question.answer), question.model.variables
    with st.container(border=True, gap="xxsmall", key="query-answer"):
        st.markdown(text.literal(answer.asked))
        if answer.marginals is not None:
            bars = st.column_config.ProgressColumn(
                format="%.3f", min_value=0, max_value=1, color="blue", width=150
            )
            table = {"Variable": variables, "Probability": answer.marginals}
            height = 28 * min(len(variables), 6) + 38
            st.dataframe(table, column_config={"Probability": bars}, height=height, row_height=28)
            return
        st.subheader(text.literal(answer.value), anchor=False)
        if (before := _before(source, question)) != answer.value:
            st.caption(text.literal(f"Before your edits: {before}"))
        if answer.world is not None:
            show_world(variables, answer.world)
        if answer.note:
            st.caption(text.literal(answer.note))


def _explain(source: Source, question: Question, stage: DeltaGenerator) -> None:
    count = len(members(question.model))
    member.value = min(member.value, count)
    if count > 1:
        member.widget(st.number_input, "Member shown", 1, count, help="The answer is the whole mixture's.")
    top = [number for number in _own(source, place) if isinstance(number, int)][:2]
    story = work.run(query_story, question, member.value - 1, *top)
    if story.weights:
        _editor(source, question.model, member.value - 1, story)
    with st.container(horizontal=True):
        if _own(source, edits := _typed(source).edits):
            st.button("Undo edits", icon=":material/undo:", on_click=edits.reset)
        if top:
            st.button("Show the root", icon=":material/vertical_align_top:", on_click=place.reset)
    with stage:
        on_step, at = partial(setattr, step, "value"), -1 if step.value is None else step.value
        # The most probable world's path is highlight enough.
        walkthrough = story.pointing_at(None if question.kind == "best" else chosen.value)
        player(walkthrough, "query", step=at, on_step=on_step, on_action=partial(_act, source))


def _before(source: Source, question: Question) -> str:
    """The answer without the edits."""
    try:
        return work.run(replace(question, model=source.model).answer).value
    except PsddError:
        return "impossible"


def _editor(source: Source, model: Psdd, index: int, story: QueryStory) -> None:
    edits = _typed(source).edits

    def edit() -> None:
        others = tuple(each for each in _own(source, edits) if each[:2] != (index, chosen.value))
        edits.value = (_checksum(source), *others, (index, chosen.value, st.session_state["query-weight"]))

    if chosen.value not in story.weights:
        chosen.value = next(iter(story.weights))
    about = "The node's other weights share what is left, in the same proportions as before."
    edge = chosen.widget(
        st.selectbox, "Edit a weight", story.weights, format_func=story.weights.get, help=about
    )
    st.session_state["query-weight"] = round(math.exp(members(model)[index].log_parameters[edge]), 2)
    st.slider("Weight", 0.0, 1.0, step=0.01, key="query-weight", on_change=edit, label_visibility="collapsed")


def _act(source: Source, event: Event) -> None:
    if event.name == "edit":
        chosen.value = event.value
    else:
        place.value = _checksum(source), *event.value


def _typed(source: Source) -> Typed:
    return PRIVATE if source.private else LINKED


def _own(source: Source, kept: state.Kept[tuple[Any, ...]]) -> tuple[Any, ...]:
    """What is kept after this model's checksum. That of another model is of no use."""
    return kept.value[1:] if kept.value and kept.value[0] == _checksum(source) else ()


def _edited(source: Source) -> Psdd:
    try:
        return edited(source.model, _own(source, _typed(source).edits))
    except PsddError:
        st.toast("The link's weights were ignored: they do not fit this circuit.")
        _typed(source).edits.reset()
        return source.model


def _checksum(source: Source) -> int:
    """In single precision, so that a link works on another machine."""
    return crc32(
        b"".join(circuit.log_parameters.astype("<f4").tobytes() for circuit in members(source.model))
    )


if __name__ == "__main__":
    navigate()
