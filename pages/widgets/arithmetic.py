"""Query's Arithmetic view: one question, its answer, and a walkthrough of how the circuit computes it."""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.evidence import clicked, typed_given
from pages.widgets.player import player
from psdd_core.circuit.mixture import members
from psdd_core.drawing.pictures import Picture, gallery
from psdd_core.errors import PsddError
from psdd_core.logic.expression import TRUE, Expr, literal
from psdd_core.logic.printing.notation import text as formula_text
from psdd_core.logic.syntax.parser import parse_over
from psdd_core.walkthroughs.query.question import CircuitQuestion, QuestionKind
from psdd_core.walkthroughs.query.story import QueryStory, query_story
from psdd_core.walkthroughs.query.weights import weight_card
from psdd_core.walkthroughs.walkthrough import Card, Event
from psdd_core.workspace.resolved import Resolved

QUESTIONS = {
    "probability": "Probability",
    "marginals": "Marginals",
    "best": "Most probable",
    "entropy": "Entropy",
    "count": "Count models",
}


def _circuit() -> Hashable:
    """Changes whenever the circuit's nodes do. Settings that name a node or an edge are then reset."""
    return state.workspace().basis("edits")


def _drawing() -> Hashable:
    """Changes whenever another circuit may be drawn, since some questions condition it on the evidence."""
    return _circuit(), asked.value, member.value, typed_given.value, clicked.value


asked = state.Linked("ask", "answers", among=("answers", *QUESTIONS, "why", "joint", "draw", "fill"))
"""The view of the Query page. For Arithmetic it is the kind of question."""
typed_event = state.LinkedUnlessPrivate("event", "")
member = state.Kept("query-member", 1, _circuit)
chosen_edge = state.Linked[int | None]("query-edge", None, _circuit)
top_node = state.Linked[tuple[int, ...]]("query-node", (), _drawing)
"""The node at the top of a large circuit's drawing, and how many of its elements are skipped."""
step = state.Linked[int | None]("query-step", None, lambda: (_drawing(), top_node.value, typed_event.value))


def arithmetic_view(resolved: Resolved, given: Expr, picture: Picture | None, stage: DeltaGenerator) -> None:
    """Put the controls and the answer in the current container, and the walkthrough in `stage`."""
    model, event = resolved.model, TRUE
    asked.widget(st.pills, "Question", QUESTIONS, format_func=QUESTIONS.get, required=True)
    if asked.value == "probability":
        about = "Any formula over the circuit's variables, such as `A & ~B` or `sky = rain`."
        first = formula_text(event := literal(model.variables[0]), model.columns)
        if words := typed_event.widget(st.text_input, "Event", placeholder=first, help=about).strip():
            event = work.run(parse_over, words, model.variables, model.columns)
    question = CircuitQuestion(model, cast(QuestionKind, asked.value), event, given)
    # The circuit is drawn even if there is no answer, so that an edit that caused the error can be undone.
    with text.errors():
        _answer(resolved, question, picture)
    _walkthrough(resolved, question, picture, stage)


def _answer(resolved: Resolved, question: CircuitQuestion, picture: Picture | None) -> None:
    answer = work.run(question.answer)
    with st.container(border=True, gap="xxsmall", key="query-answer"):
        st.markdown(text.literal(answer.asked))
        if answer.marginals:
            bars = st.column_config.ProgressColumn(format="%.3f", min_value=0, max_value=1, color="blue")
            table = {"Value": list(answer.marginals), "Probability": list(answer.marginals.values())}
            height = 28 * min(len(answer.marginals), 6) + 38
            st.dataframe(table, column_config={"Probability": bars}, height=height, row_height=28)
            return
        st.subheader(text.literal(answer.value), anchor=False)
        if resolved.workspace.edits and (before := _answer_before_edits(resolved, question)) != answer.value:
            st.caption(text.literal(f"Before your edits: {before}"))
        if answer.world is not None and picture:
            st.markdown(
                gallery(picture, question.model.variables, answer.world[None]), unsafe_allow_html=True
            )
        if answer.words:
            st.container(height=110 if len(answer.words) > 120 else "content", border=False).text(
                answer.words
            )
        if answer.note:
            st.caption(text.literal(answer.note))


def _walkthrough(
    resolved: Resolved, question: CircuitQuestion, picture: Picture | None, stage: DeltaGenerator
) -> None:
    count = len(members(question.model))
    if count > 1:
        about = "The answer above is the whole mixture's. The drawing shows one of its circuits at a time."
        member.widget(st.number_input, "Member shown", 1, count, help=about)
    top = [number for number in top_node.value if isinstance(number, int)][:2]
    story = work.run(query_story, question, member.value - 1, *top, picture=picture)
    with st.container(gap="xsmall", key="after-stage"):
        edge = _weight_editor(question, member.value - 1, story) if story.weights else None
        buttons = st.container(horizontal=True)
    with buttons:
        if state.workspace().edits:
            st.button("Undo edits", icon=":material/undo:", on_click=partial(state.change, edits=()))
        if top:
            st.button("Show the root", icon=":material/vertical_align_top:", on_click=top_node.reset)
    with stage:
        on_step, at = step.set, -1 if step.value is None else step.value
        # The most probable world highlights its own path, so a weight is highlighted only if it was chosen.
        highlighted = None if question.kind == "best" and edge != chosen_edge.value else edge
        walkthrough = story.pointing_at(highlighted, _meaning(resolved, edge))
        player(walkthrough, "query", step=at, on_step=on_step, on_action=_on_click)


def _meaning(resolved: Resolved, edge: int | None) -> Card | None:
    """What the weight means, if the user has chosen it."""
    if edge is None or edge != chosen_edge.value:
        return None
    circuit, table = members(resolved.model)[member.value - 1], resolved.model_table
    return work.run_long("Reading the weight", 60, weight_card, circuit, edge, table and table.obeying)


def _answer_before_edits(resolved: Resolved, question: CircuitQuestion) -> str:
    """The answer that the model gave before its weights were edited."""
    try:
        return work.run(replace(question, model=resolved.unedited).answer).value
    except PsddError:
        return "impossible"


def _weight_editor(question: CircuitQuestion, index: int, story: QueryStory) -> int:
    """Controls to choose a weight of the member at `index` and to change it. Returns the chosen edge."""

    def edit(weight: float) -> None:
        state.use(state.workspace().with_edit((index, edge, weight)))

    about = "The node's other weights share what is left, in the same proportions as before."
    shown = next((edge for edge in story.weights if edge == chosen_edge.value), next(iter(story.weights)))
    box = partial(st.selectbox, "Edit a weight", story.weights, format_func=story.weights.get, help=about)
    edge = state.Kept("query-edge-shown", shown).widget(box, commit=_choose_weight)
    now = round(math.exp(members(question.model)[index].log_parameters[edge]), 2)
    slider = partial(st.slider, "Weight", 0.0, 1.0, step=0.01, label_visibility="collapsed")
    state.Kept("query-weight", now).widget(slider, commit=edit)
    return edge


def _choose_weight(edge: int) -> None:
    """Choose the weight, and go to the last step, which says what the weight means."""
    chosen_edge.value = edge
    step.reset()


def _on_click(event: Event) -> None:
    if event.name == "edit":
        _choose_weight(event.value)
    else:
        top_node.value = tuple(event.value)
