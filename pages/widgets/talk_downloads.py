"""Downloads a whole lesson or talk as one HTML file or as a PDF."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from pages.widgets import files, moments, state, text, work
from psdd_core.errors import PsddError
from psdd_core.teaching.lessons import Lesson
from psdd_core.teaching.slides import Slide
from psdd_core.teaching.talk_exports import talk_html, talk_pdf

_LABELS = {"html": "One HTML file that works offline", "pdf": "A PDF with a page for each step"}


@dataclass
class _Export:
    """A download that is under way. Its slides are made over several runs, one page of the app in each."""

    lesson: Lesson
    format: str
    slides: list[Slide] = field(default_factory=list)


_export = state.Kept[_Export | None]("talk-export", None)


def file_stem(lesson: Lesson) -> str:
    return re.sub(r"\W+", "-", lesson.title.lower())[:60].strip("-") or "talk"


def export_buttons(lesson_now: Callable[[], Lesson]) -> None:
    """A button for each format. `lesson_now` is called at the click, so it includes any text just typed."""

    def start(format: str) -> None:
        state.commit_controls()
        _export.value = _Export(lesson_now(), format)

    for format, label in _LABELS.items():
        st.button(label, on_click=start, args=(format,), icon=":material/download:", type="tertiary")
    if any(moment.link and "upload" in dict(moment.link.fields) for moment in lesson_now().moments):
        st.caption("These two hold whatever the moments show of your tables: names, counts and any rows.")


def continue_export() -> None:
    """Make the slides that are still missing, and then the file. The rest of the page waits for this."""
    if (export := _export.value) is None:
        return
    lesson, placeholder = export.lesson, st.empty()
    with placeholder.container(horizontal=True, vertical_alignment="center"):
        bar = st.empty()
        st.button("Cancel", on_click=_export.reset)
    try:
        while (done := len(export.slides)) < len(lesson.moments):
            bar.progress(done / len(lesson.moments), f"Preparing moment {done + 1} of {len(lesson.moments)}…")
            export.slides.append(moments.slide_of(lesson.moments[done]))
        placeholder.empty()
        write = talk_pdf if export.format == "pdf" else talk_html
        with work.uncached():
            content = work.run_long("Writing the file", 120, write, lesson.title, export.slides)
        assert isinstance(content, str | bytes)
        files.ask_for("talk-export")
        files.make_if_asked("talk-export", f"{file_stem(lesson)}.{export.format}", lambda: content)
    except work.Stopped:
        st.session_state.pop("stopped")
    except PsddError as error:
        text.error(error)
    placeholder.empty()
    _export.reset()
