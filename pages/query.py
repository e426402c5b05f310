"""Query: ask a circuit a question, and watch the answer come out of it."""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.header import header
from pages.widgets.navigation import navigate
from pages.widgets.player import player
from pages.widgets.rows import drawn_rows, filled_rows, show_world
from psdd_core.errors import PsddError
from psdd_core.logic.notation import text_name
from psdd_core.logic.parser import parse_over
from psdd_core.walkthroughs.query.question import Kind, Question, members
from psdd_core.walkthroughs.query.story import QueryStory, query_story
from psdd_core.walkthroughs.walkthrough import Event
from psdd_core.workspace.resolved import Resolved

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


def _circuit() -> Hashable:
    return state.workspace().basis("edits")


def _drawing() -> Hashable:
    return _circuit(), kind.value, member.value, _typed().given.value


kind = state.Linked("ask", "probability", among=QUESTIONS)
member = state.Kept("query-member", 1, _circuit)
chosen = state.Kept[int | None]("query-edge", None, _circuit)
place = state.Linked[tuple[int, ...]]("query-node", (), _drawing)
"""The node at the top of a large circuit's drawing, and the elements passed over."""
step = state.Linked[int | None]("query-step", None, lambda: (_drawing(), place.value, _typed().event.value))


class Typed(NamedTuple):
    event: state.Kept[str]
    given: state.Kept[str]


LINKED = Typed(state.Linked("event", ""), state.Linked("given", ""))
PRIVATE = Typed(state.Kept("private-event", ""), state.Kept("private-given", ""))


def render() -> None:
    if (resolved := header()) is None:
        return
    with st.container(horizontal=True):
        side, stage = st.container(width=290, gap="xsmall"), st.container()
    with side, text.errors():
        _ask(resolved, stage)
    text.terms(*TERMS)


def _ask(resolved: Resolved, stage: DeltaGenerator) -> None:
    model, typed, event = resolved.model, _typed(), ""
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
        _answer(resolved, question)
    _explain(question, stage)


def _answer(resolved: Resolved, question: Question) -> None:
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
        if (before := _before(resolved, question)) != answer.value:
            st.caption(text.literal(f"Before your edits: {before}"))
        if answer.world is not None:
            show_world(variables, answer.world)
        if answer.note:
            st.caption(text.literal(answer.note))


def _explain(question: Question, stage: DeltaGenerator) -> None:
    count = len(members(question.model))
    if count > 1:
        member.widget(st.number_input, "Member shown", 1, count, help="The answer is the whole mixture's.")
    top = [number for number in place.value if isinstance(number, int)][:2]
    story = work.run(query_story, question, member.value - 1, *top)
    if story.weights:
        _editor(question, member.value - 1, story)
    with st.container(horizontal=True):
        if state.workspace().edits:
            st.button("Undo edits", icon=":material/undo:", on_click=partial(state.change, edits=()))
        if top:
            st.button("Show the root", icon=":material/vertical_align_top:", on_click=place.reset)
    with stage:
        on_step, at = step.set, -1 if step.value is None else step.value
        # The most probable world's path is highlight enough.
        walkthrough = story.pointing_at(None if question.kind == "best" else chosen.value)
        player(walkthrough, "query", step=at, on_step=on_step, on_action=_act)


def _before(resolved: Resolved, question: Question) -> str:
    """The answer without the edits."""
    try:
        return work.run(replace(question, model=resolved.unedited).answer).value
    except PsddError:
        return "impossible"


def _editor(question: Question, index: int, story: QueryStory) -> None:
    def edit(weight: float) -> None:
        state.use(state.workspace().with_edit((index, edge, weight)))

    about = "The node's other weights share what is left, in the same proportions as before."
    first = state.Kept(chosen.name, next(iter(story.weights)), chosen.about)
    if chosen.value not in story.weights:
        chosen.value = first.default
    edge = first.widget(
        st.selectbox, "Edit a weight", story.weights, format_func=story.weights.get, help=about
    )
    now = round(math.exp(members(question.model)[index].log_parameters[edge]), 2)
    slider = partial(st.slider, "Weight", 0.0, 1.0, step=0.01, label_visibility="collapsed")
    state.Kept("query-weight", now).widget(slider, commit=edit)


def _act(event: Event) -> None:
    if event.name == "edit":
        chosen.value = event.value
    else:
        place.value = tuple(event.value)


def _typed() -> Typed:
    return PRIVATE if state.workspace().private else LINKED


if __name__ == "__main__":
    navigate()
