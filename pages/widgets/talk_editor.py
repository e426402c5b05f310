"""My talk, in the Course: the list of moments on the left, and the chosen moment's words on the right."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import files, moments, my_talk, state, talks, text, work
from pages.widgets.lessons import open_button, show_slide
from pages.widgets.talk_downloads import continue_export, export_buttons, file_stem
from psdd_core.logic.names import counted
from psdd_core.teaching.lesson_files import write_lesson
from psdd_core.teaching.lessons import MINE, Lesson, Moment

_HOW_TO_START = """A talk is a list of moments. Each moment is something that the app showed, with your words.

1. On any page, set up what you want to show, and go to the step where it should start.
2. Open **Share** in the top bar, and click **Add this moment to my talk**.
3. Come back here to write the words, put the moments in order, present the talk and save it.

You can also open a saved talk or a lesson's file, or start with a moment that has only words."""

_with_tables = state.Kept("talk-with-tables", False)
_opened = state.Kept[Lesson | None]("talk-opened", None)
"""A file that was opened over unsaved work, until the visitor says what to do with it."""
_removed = state.Kept[tuple[int, tuple[Moment, ...]] | None]("talk-removed", None)
"""The index from which moments were last removed, and those moments."""


def show(bar: DeltaGenerator) -> None:
    messages = st.container()
    with bar:
        _toolbar(messages)
    with messages:
        _ask_about_opened()
        _offer_undo()
        continue_export()
    lesson = _lesson()
    if not lesson.moments:
        st.markdown(_HOW_TO_START)
        _add_words_button()
        return
    index = max(1, min(talks.moment_number.value, len(lesson.moments))) - 1
    left, right = st.container(key="talk-editor").columns([3, 7], gap="medium")
    with left:
        _list(lesson, index)
    with right, text.errors():
        _edit(lesson.moments[index], index)


def _lesson() -> Lesson:
    return my_talk.draft().lesson


def _toolbar(messages: DeltaGenerator) -> None:
    lesson, status = _lesson(), st.container(width="content")
    st.space("stretch")
    with st.popover("Open", icon=":material/folder_open:"):
        files.upload("A talk or a lesson (.toml)", "talk-upload", _open, messages)
    if not lesson.moments:
        return
    with st.popover("Save", icon=":material/download:"), st.container(width=380, gap="xsmall"):
        if any(moment.has_table for moment in lesson.moments):
            if _with_tables.widget(st.checkbox, "Include my tables and the evidence on them"):
                st.caption("Anyone who gets the file can read every row and column of the tables.")
            else:
                st.caption(
                    "Without them, the file loses the evidence that you entered, and its moments work only "
                    "after the same table is uploaded."
                )
        files.download("Save the talk", f"{file_stem(lesson)}.toml", _saved, "talk", type="primary")
        st.caption("That file opens here again. To present without the app, download:")
        export_buttons(_lesson)
    status.caption("Not saved yet" if my_talk.draft().has_unsaved_work else "Saved")
    present = _after_typing(lambda: talks.present(MINE))
    st.button("Present", on_click=present, type="primary", icon=":material/play_arrow:")


def _saved() -> str:
    with work.uncached():
        file = work.run(write_lesson, _lesson(), _with_tables.value)
    my_talk.change(_lesson(), is_saved=True)
    return file


def _open(uploaded: Mapping[str, bytes]) -> None:
    [(name, content)] = uploaded.items()
    lesson = my_talk.read(content, name)
    if my_talk.draft().has_unsaved_work:
        _opened.value = lesson
    else:
        _replace_with(lesson)


def _replace_with(lesson: Lesson) -> None:
    my_talk.change(lesson, is_saved=True)
    # A file that came with its tables should not lose them when it is saved again.
    _with_tables.value = any(moment.has_table for moment in lesson.moments)
    _opened.value = _removed.value = None
    _select(0)


def _ask_about_opened() -> None:
    if (opened := _opened.value) is None:
        return
    st.warning(f"Your talk is not saved. What should happen with “{text.literal(opened.title)}”?")
    with st.container(horizontal=True), text.errors():
        st.button("Cancel", on_click=_opened.reset, key="talk-open-cancel")
        if st.button("Add its moments to my talk"):
            my_talk.add(*opened.moments)
            _opened.reset()
            st.rerun()
        if st.button("Replace my talk with it"):
            _replace_with(opened)
            st.rerun()


def _offer_undo() -> None:
    if _removed.value is None:
        return
    index, removed = _removed.value
    with st.container(horizontal=True, vertical_alignment="center"), text.errors():
        what = f"“{text.literal(removed[0].title)}”" if len(removed) == 1 else counted(len(removed), "moment")
        st.markdown(f"You removed {what}.", width="content")
        if st.button("Undo", icon=":material/undo:", type="tertiary"):
            _splice(index, index, *removed)
            _removed.reset()
            _select(index)
            st.rerun()


def _list(lesson: Lesson, chosen: int) -> None:
    def rename(title: str) -> None:
        my_talk.change(replace(_lesson(), title=title))

    state.Kept("talk-title", lesson.title).widget(st.text_input, "Title of the talk", commit=rename)
    with st.container(gap=None, key="talk-moments"):
        for index, moment in enumerate(lesson.moments):
            st.button(
                f"{index + 1}\\. {text.literal(moment.title[:80])}",
                key=f"talk-moment-{index}",
                on_click=_after_typing(partial(_select, index)),
                type="secondary" if index == chosen else "tertiary",
                width="stretch",
            )
    with st.container(horizontal=True):
        _add_words_button()
        st.button(
            "Start over", on_click=_after_typing(partial(_remove, 0, len(lesson.moments))), type="tertiary"
        )
    st.caption("To add what another page shows, open Share there.")


def _add_words_button() -> None:
    if st.button("Add a moment with only words", icon=":material/add:"):
        _select(my_talk.add(Moment("Untitled")) - 1)
        st.rerun()


def _edit(moment: Moment, index: int) -> None:
    def field(name: str, make: Callable[..., Any], label: str, **options: Any) -> None:
        def commit(value: Any) -> None:
            _splice(index, index + 1, replace(_lesson().moments[index], **{name: value}))

        state.Kept(f"moment-{name}", getattr(moment, name)).widget(make, label, commit=commit, **options)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        field("title", st.text_input, "Title")
        last = len(_lesson().moments) - 1
        for label, icon, to in ("Earlier", "arrow_upward", index - 1), ("Later", "arrow_downward", index + 1):
            move = _after_typing(partial(_move, index, to))
            st.button(label, icon=f":material/{icon}:", on_click=move, disabled=not 0 <= to <= last)
        st.button(
            "Remove", icon=":material/delete:", on_click=_after_typing(partial(_remove, index, index + 1))
        )
    field(
        "text", st.text_area, "Words", height=100, placeholder="What to say. **Bold** and lists are Markdown."
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        field("task", partial(st.text_area, height="content"), "Task", placeholder="optional")
        field("answer", partial(st.text_area, height="content"), "Answer", placeholder="optional")
        if moment.link or moment.setup:
            about = "How many steps the clicker goes through, from the step at which you added the moment."
            field(
                "steps",
                partial(st.number_input, min_value=0, max_value=10**6),
                "Steps (0 for all)",
                help=about,
                width=150,
            )
    if moment.link or moment.setup:
        slide = moments.slide_of(moment)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"The clicker goes through {counted(len(slide.stops), 'step')} in this moment.")
            field("only_my_words", st.checkbox, "Hide the app's sentences")
            open_button(MINE, index + 1, moment, "talk")
        show_slide(slide, height=430)


def _after_typing(action: Callable[[], object]) -> Callable[[], None]:
    """A callback that first stores any typed text, and then runs `action`.

    A click can arrive together with typed text, which belongs to the moment that was chosen before the click.
    """

    def run() -> None:
        state.commit_controls()
        action()

    return run


def _select(index: int) -> None:
    talks.select_moment(MINE, index + 1, part="talk")


def _splice(start: int, end: int, *new: Moment) -> None:
    lesson = _lesson()
    my_talk.change(replace(lesson, moments=(*lesson.moments[:start], *new, *lesson.moments[end:])))


def _move(index: int, to: int) -> None:
    first = min(index, to)
    _splice(first, first + 2, *reversed(_lesson().moments[first : first + 2]))
    _select(to)


def _remove(start: int, end: int) -> None:
    if removed := _lesson().moments[start:end]:
        _removed.value = start, removed
        _splice(start, end)
