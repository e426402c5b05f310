"""One page of a lesson: a few sentences and a task on the left, its live scene on the right."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, text, work
from pages.widgets.navigation import open_page
from pages.widgets.player import player
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.link import read_overrides
from psdd_core.sampling.settings import Compression, Override
from psdd_core.teaching.lessons import Page, Setup, course
from psdd_core.teaching.scenes import Scene, stage
from psdd_core.walkthroughs.walkthrough import Event

PICTURED = ("paths", "rankings", "exactly", "phi8")
ROWS = (10, 100, 1_000, 10_000)
CONTROLS: dict[str, Callable[..., Any]] = {
    "formula": partial(st.text_input, "Formula"),
    "ordering": partial(st.text_input, "Prime ordering"),
    "vtree": partial(st.text_input, "Vtree"),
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
_PLACES = [(n, page) for n, lesson in enumerate(course(), 1) for page in range(1, len(lesson.pages) + 1)]

step = state.Linked[int | None]("lesson-step", None)
overrides = state.Linked[tuple[Override, ...]]("lesson-overrides", (), read=read_overrides)
answered = state.Linked("lesson-answer", False)
_CHANGES: tuple[state.Kept[Any], ...] = (
    step,
    overrides,
    answered,
    *(state.Linked(f"lesson-{name}", "") for name in (*CONTROLS, "at")),
)
page_number = state.Linked("lesson-page", 1, _CHANGES, among={page for _, page in _PLACES})
lesson_number = state.Linked("lesson", 1, (page_number, *_CHANGES), among={n for n, _ in _PLACES})


def show(bar: DeltaGenerator, practise: Callable[[str], None]) -> None:
    """`practise` opens a kind of exercise."""
    lesson = course()[lesson_number.value - 1]
    page_number.value = min(page_number.value, len(lesson.pages))
    page = lesson.pages[page_number.value - 1]
    with bar:
        _turn_pages(len(lesson.pages))
    left, right = st.container(key="lesson").columns([27, 73], gap="small")
    with left:
        st.subheader(page.title, anchor=False)
        st.markdown(page.text)
        setup = _task(page)
        if lesson.exercise and page is lesson.pages[-1]:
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
            _explore(setup)
        _scene(work.run(stage, replace(setup, at="")), setup.at)


def _turn_pages(pages: int) -> None:
    def title(number: int) -> str:
        return f"{number}. {course()[number - 1].title}"

    def go(place: int) -> None:
        lesson_number.value, page_number.value = _PLACES[place]

    here = _PLACES.index((lesson_number.value, page_number.value))
    numbers = range(1, len(course()) + 1)
    lesson_number.widget(
        st.selectbox, "Lesson", numbers, format_func=title, label_visibility="collapsed", width=300
    )
    st.button("Previous", on_click=go, args=(here - 1,), disabled=here == 0)
    st.text(f"Page {page_number.value} of {pages}")
    onward = "Next page" if page_number.value < pages else "Next lesson"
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
    links: dict[str, state.Linked[Any]] = {"overrides": overrides}
    for name in (*page.controls, "at"):
        links[name] = state.Linked(
            f"lesson-{name}", getattr(page.setup, name), (step, overrides), _AMONG.get(name)
        )

    def solve() -> None:
        for name, link in reversed(links.items()):  # overrides last, since any other change clears them
            link.value = page.solution.get(name, link.default)
        step.value, answered.value = None, True

    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**Try it.** {page.task}")
        for name in page.controls:
            links[name].widget(CONTROLS[name], on_change=answered.reset)
        if "example" in links:
            st.caption(EXAMPLES[links["example"].value].story)
        if answered.value:
            st.success(page.answer)
        else:
            st.button("Show the answer", on_click=solve)
    return replace(page.setup, **{name: link.value for name, link in links.items()})


def _scene(scene: Scene, at: str) -> None:
    def override(event: Event) -> None:
        if scene.story and (made := scene.story.override(event)):
            overrides.value, step.value = (*overrides.value, made), event.value

    if scene.facts:
        facts = (f"{name}: **{text.literal(value)}**" for name, value in scene.facts.items())
        st.markdown("&emsp;&emsp;".join(facts))
    if scene.walkthrough:
        start = scene.start(at) if step.value is None else step.value
        on_step, on_action = partial(setattr, step, "value"), override if scene.story else None
        player(scene.walkthrough, "scene", step=start, on_step=on_step, on_action=on_action)
    for title, pictures in scene.galleries.items():
        with st.container(border=True):
            st.markdown(f"**{title}**")
            st.markdown(pictures, unsafe_allow_html=True)
    if scene.figure:
        st.plotly_chart(scene.figure, height=560, config={"displayModeBar": False})


def _explore(setup: Setup) -> None:
    settings = setup.settings()
    if setup.example:
        state.use_example(EXAMPLES[setup.example])
    else:
        state.variables.value = setup.variables
    if setup.formula:
        state.formula_text.value = setup.formula
    state.use_settings(settings)
    open_page("explore")
