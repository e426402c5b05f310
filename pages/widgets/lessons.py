"""One moment of a lesson in the Course: its words and task on the left, and what it shows on the right."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import files, moments, state, talks, text, work
from pages.widgets.lesson_task import Task
from pages.widgets.navigation import PAGES, open_page
from pages.widgets.player import player
from pages.widgets.talk_downloads import continue_export, export_buttons, file_stem
from psdd_core.errors import PsddError
from psdd_core.teaching.course import course
from psdd_core.teaching.handover import with_lesson
from psdd_core.teaching.lesson_files import write_lesson
from psdd_core.teaching.lessons import MINE, Lesson, Moment
from psdd_core.teaching.scenes import stage
from psdd_core.teaching.slides import Slide
from psdd_core.walkthroughs.walkthrough import Event

_Position = tuple[str, int]
"""A lesson's key, and the number of one of its moments."""


def show(bar: DeltaGenerator, practise: Callable[[str], None]) -> None:
    """Show the current moment, with its navigation in `bar`. `practise` opens a kind of exercise."""
    lessons, problems = moments.on_offer()
    key, number = _position(lessons)
    lesson, moment = lessons[key], lessons[key].moments[number - 1]
    with bar:
        _lesson_box(lessons, key)
        _page_buttons(lessons, "top")
        st.space("stretch")
        _present_buttons(key, number, lesson)
    with st.container(gap="xsmall"):
        for problem in problems:
            text.error(PsddError(problem))
        if talks.lesson_key.value not in lessons:
            st.warning("This link is to a lesson that this server lacks. Open its file under My talk.")
        continue_export()
    widths = [27, 73] if moment.setup or moment.link else [70, 30]
    left, right = st.container(key="lesson").columns(widths, gap="small")
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-foot"):
        _page_buttons(lessons, "foot")
    task = Task(moment)
    with left:
        st.subheader(text.literal(moment.title), anchor=False)
        talks.words(moment.text)
        task.show()
        with st.container(horizontal=True, gap="xsmall"):
            open_button(key, number, replace(moment, setup=task.setup), "lessons")
            _terms(moment)
            if lesson.exercise and number == len(lesson.moments):
                start = partial(practise, lesson.exercise)
                st.button("Practise with an exercise", icon=":material/edit:", on_click=start)
    with right, text.errors():
        if moment.setup:
            _scene(task)
        elif moment.link:
            show_slide(moments.slide_of(moment))


def this_moment() -> Moment:
    """The moment that the Course page shows, with the student's changes, for adding to a talk."""
    if talks.course_part.value != "lessons":
        raise PsddError("Of the Course, only a page of a lesson can be added to a talk.")
    lessons = moments.on_offer().lessons
    key, number = _position(lessons)
    moment = lessons[key].moments[number - 1]
    return replace(moment, setup=Task(moment).setup)


def open_button(key: str, number: int, moment: Moment, came_from: str) -> None:
    """A button that takes the moment's state to the page where it can be changed freely."""
    if not (moment.link or moment.setup):
        return
    title, icon = PAGES[moment.link.page if moment.link else "explore"]
    if st.button(f"Open in {title}", icon=f":material/{icon}:"):
        with text.errors():
            if moment.setup is None:
                moments.try_on_its_page(key, number, moment, came_from)
            state.use(with_lesson(state.workspace(), moment.setup))
            open_page("explore")


def show_slide(slide: Slide, height: int | None = None) -> None:
    """Show each walkthrough, plot or table of the slide, at the first step that the slide presents."""
    if slide.problem:
        text.error(PsddError(slide.problem))
    starts = {stop.show: stop.step for stop in reversed(slide.stops) if stop.show is not None}
    for index, step in sorted(starts.items()):
        walkthrough = slide.shows[index].walkthrough
        player(walkthrough, f"moment-{index}", step=step, height=height or (480 if len(starts) > 1 else None))


def _position(lessons: Mapping[str, Lesson]) -> _Position:
    if (key := talks.lesson_key.value) not in lessons:
        return "1", 1
    return key, max(1, min(talks.moment_number.value, len(lessons[key].moments)))


def _lesson_box(lessons: Mapping[str, Lesson], key: str) -> None:
    numbered = _numbered_keys()
    titles: dict[str, str] = {}
    for each, lesson in lessons.items():
        title = f"{each}. {lesson.title}" if each in numbered else lesson.title
        # The box tells its options apart by their titles.
        titles[each] = f"{title} ({each})" if title in titles.values() or each == MINE else title
    state.Kept("lesson-box", key).widget(
        st.selectbox,
        "Lesson",
        titles,
        format_func=titles.get,
        label_visibility="collapsed",
        width=300,
        commit=talks.lesson_key.set,
    )


def _numbered_keys() -> list[str]:
    return [str(number) for number in range(1, len(course()) + 1)]


def _page_buttons(lessons: Mapping[str, Lesson], where: str) -> None:
    """Previous and Next. They lead from one numbered lesson into the next, but never out of another talk."""
    key, number = _position(lessons)
    keys = _numbered_keys() if key in _numbered_keys() else [key]
    positions = [(each, at) for each in keys for at in range(1, len(lessons[each].moments) + 1)]
    here, count = positions.index((key, number)), len(lessons[key].moments)

    def button(label: str, index: int, **options: Any) -> None:
        exists = 0 <= index < len(positions)
        go = partial(talks.select_moment, *positions[index if exists else here])
        st.button(label, on_click=go, disabled=not exists, **options)

    button("Previous", here - 1, key=f"lesson-previous-{where}")
    st.text(f"Page {number} of {count}")
    onward = "Next lesson" if number == count and len(keys) > 1 else "Next page"
    button(onward, here + 1, key=f"lesson-next-{where}", type="primary")


def _present_buttons(key: str, number: int, lesson: Lesson) -> None:
    with st.popover("Download"), st.container(width=380, gap="xsmall"):
        export_buttons(lambda: lesson)
        if key != MINE:
            files.download(
                "The lesson's file, to change under My talk",
                f"{file_stem(lesson)}.toml",
                partial(work.run, write_lesson, lesson, True),
                "lesson",
                icon=":material/download:",
                type="tertiary",
            )
    st.button(
        "Present",
        icon=":material/play_arrow:",
        on_click=talks.present,
        args=(key, number),
        key="present-lesson",
    )


def _terms(moment: Moment) -> None:
    if terms := moment.terms:
        with st.popover("Terms"):
            for term in terms:
                st.markdown(f"**{term}**: {text.term(term)}")


def _scene(task: Task) -> None:
    setup = task.setup
    assert setup
    scene = work.run(stage, replace(setup, at=""))

    def override(event: Event) -> None:
        if scene.story and (made := scene.story.override(event)):
            task.overrides.value, task.step.value = (*task.overrides.value, made), event.value

    if scene.facts:
        facts = (f"{name}: **{text.literal(value)}**" for name, value in scene.facts.items())
        st.markdown("&emsp;&emsp;".join(facts))
    if scene.walkthrough:
        start = scene.start(setup.at) if task.step.value is None else task.step.value
        on_action = override if scene.story else None
        player(scene.walkthrough, "scene", step=start, on_step=task.step.set, on_action=on_action)
    for title, pictures in scene.galleries.items():
        with st.container(border=True):
            st.markdown(f"**{title}**")
            st.markdown(pictures, unsafe_allow_html=True)
    if scene.figure:
        st.plotly_chart(scene.figure, height=560, config={"displayModeBar": False})
