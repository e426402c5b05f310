"""One page of a lesson: a few sentences and a task on the left, its live scene on the right."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.navigation import open_page
from pages.widgets.player import player
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.link import read_overrides
from psdd_core.sampling.settings import Compression, Override
from psdd_core.teaching.course import course
from psdd_core.teaching.handover import with_lesson
from psdd_core.teaching.lessons import Moment as Page
from psdd_core.teaching.lessons import Setup
from psdd_core.teaching.scenes import Scene, stage
from psdd_core.walkthroughs.walkthrough import Event
from psdd_core.workspace.editing import ordering_in_force

PICTURED = ("paths", "rankings", "exactly", "phi8")
ROWS = (10, 100, 1_000, 10_000)
CONTROLS: dict[str, Callable[..., Any]] = {
    "formula": partial(st.text_input, "Formula"),
    "ordering": partial(st.text_input, "Prime ordering"),
    "vtree": partial(st.text_input, "Vtree"),
    "event": partial(st.text_input, "Question"),
    "prime": partial(st.segmented_control, "Second prime", ("¬Rain", "Rain: 0.5"), required=True),
    "sub": partial(st.segmented_control, "Second sub", ("Wet: 0.2", "nothing", "Rain: 0.2"), required=True),
    "given": partial(st.text_input, "Given", placeholder="nothing"),
    "p": partial(st.number_input, "Marginalize p", 0.0, 1.0, step=0.25, format="%g"),
    "pseudocount": partial(st.number_input, "Pseudocount α", 0.0, 1000.0, step=1.0, format="%g"),
    "seed": partial(st.number_input, "Seed", 0),
    "compress": partial(st.segmented_control, "Compression", get_args(Compression), required=True),
    "rows": partial(
        st.segmented_control, "Rows to learn from", ROWS, format_func="{:,}".format, required=True
    ),
    "example": partial(st.selectbox, "Example", PICTURED, format_func=lambda name: EXAMPLES[name].title),
}
_AMONG = {"compress": get_args(Compression), "rows": ROWS, "example": PICTURED}
_PLACES = [(n, page) for n, lesson in enumerate(course(), 1) for page in range(1, len(lesson.moments) + 1)]

lesson_number = state.Linked("lesson", 1, among={n for n, _ in _PLACES})
page_number = state.Linked("lesson-page", 1, lambda: lesson_number.value, {page for _, page in _PLACES})


def _place() -> tuple[int, int]:
    return lesson_number.value, min(page_number.value, len(course()[lesson_number.value - 1].moments))


def _page() -> Page:
    lesson, page = _place()
    return course()[lesson - 1].moments[page - 1]


def _controls() -> dict[str, state.Linked[Any]]:
    page = _page()
    return {
        name: state.Linked(f"lesson-{name}", getattr(page.setup, name), _place, _AMONG.get(name))
        for name in page.controls
    }


def _task_state() -> Hashable:
    return _place(), *(control.value for control in _controls().values())


step = state.Linked[int | None]("lesson-step", None, _task_state)
overrides = state.Linked[tuple[Override, ...]]("lesson-overrides", (), _task_state, read=read_overrides)
answered = state.Linked("lesson-answer", False, _task_state)


def show(bar: DeltaGenerator, practise: Callable[[str], None]) -> None:
    """`practise` opens a kind of exercise."""
    lesson, page = course()[lesson_number.value - 1], _page()
    with bar:
        _turn_pages(len(lesson.moments))
    left, right = st.container(key="lesson").columns([27, 73], gap="small")
    with left, st.container(key="side"):
        st.subheader(page.title, anchor=False)
        st.markdown(page.text)
        after_stage = st.container(key="after-stage")
    with after_stage:
        setup = _task(page)
        if lesson.exercise and page is lesson.moments[-1]:
            st.button(
                "Practise with an exercise",
                icon=":material/edit:",
                on_click=practise,
                args=(lesson.exercise,),
            )
    with bar:
        st.space("stretch")
        with st.popover("Terms"):
            for term in page.terms:
                st.markdown(f"**{term}**: {text.term(term)}")
        explore = st.button("Open in Explore", icon=":material/account_tree:")
    with right, text.errors():
        if explore:
            state.use(with_lesson(state.workspace(), setup))
            open_page("explore")
        _scene(work.run(stage, replace(setup, at="")), setup.at)


def _turn_pages(pages: int) -> None:
    def title(number: int) -> str:
        return f"{number}. {course()[number - 1].title}"

    def go(place: int) -> None:
        lesson_number.value, page_number.value = _PLACES[place]

    here = _PLACES.index(_place())
    numbers = range(1, len(course()) + 1)
    lesson_number.widget(
        st.selectbox, "Lesson", numbers, format_func=title, label_visibility="collapsed", width=300
    )
    st.button("Previous", on_click=go, args=(here - 1,), disabled=here == 0)
    st.text(f"Page {_place()[1]} of {pages}")
    onward = "Next page" if _place()[1] < pages else "Next lesson"
    st.button(
        onward,
        key="lesson-next",
        type="primary",
        on_click=go,
        args=(here + 1,),
        disabled=here == len(_PLACES) - 1,
    )


def _task(page: Page) -> Setup:
    """The page's setup, with the student's changes."""
    links = _controls()

    def solve() -> None:
        for name, link in links.items():
            link.value = page.solution.get(name, link.default)
        overrides.value, step.value, answered.value = page.solution.get("overrides", ()), None, True

    def reorder(typed: str) -> None:
        links["ordering"].value, overrides.value = typed, ()

    at = page.solution.get("at", page.setup.at) if answered.value else page.setup.at
    changes = {name: link.value for name, link in links.items()}
    setup = replace(page.setup, at=at, overrides=overrides.value, **changes)
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**Try it.** {page.task}")
        for name, link in links.items():
            if name == "ordering":
                state.Kept(link.name, _ordering(setup)).widget(CONTROLS[name], commit=reorder)
            else:
                link.widget(CONTROLS[name])
        if "example" in links:
            st.caption(EXAMPLES[links["example"].value].story)
        if answered.value:
            st.success(page.answer)
        else:
            st.button("Show the answer", on_click=solve)
    return setup


def _ordering(setup: Setup) -> str:
    with suppress(PsddError):
        if setup.overrides:
            return ordering_in_force(setup.ordering, setup.overrides, setup.parsed())
    return setup.ordering


def _scene(scene: Scene, at: str) -> None:
    def override(event: Event) -> None:
        if scene.story and (made := scene.story.override(event)):
            overrides.value, step.value = (*overrides.value, made), event.value

    if scene.facts:
        facts = (f"{name}: **{text.literal(value)}**" for name, value in scene.facts.items())
        st.markdown("&emsp;&emsp;".join(facts))
    if scene.walkthrough:
        start = scene.start(at) if step.value is None else step.value
        on_step, on_action = step.set, override if scene.story else None
        player(scene.walkthrough, "scene", step=start, on_step=on_step, on_action=on_action)
    for title, pictures in scene.galleries.items():
        with st.container(border=True):
            st.markdown(f"**{title}**")
            st.markdown(pictures, unsafe_allow_html=True)
    if scene.figure:
        st.plotly_chart(scene.figure, height=560, config={"displayModeBar": False})
