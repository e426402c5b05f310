"""Which talk is being presented, and the reminder of it while one of its moments is tried on a page.

Every page imports this module, so the heavy parts are in `presenter.py` and are loaded on first use.
"""

from typing import NamedTuple

import streamlit as st

from pages.widgets import state, text
from psdd_core.teaching.lessons import TOUR, Moment
from psdd_core.teaching.markup import as_html

presented = state.Linked("present", "")
"""The key of the lesson that fills the window, in place of the page. Empty if there is none."""
position = state.Linked("present-at", 1, lambda: presented.value)
"""The number of the moment being presented."""
wants_full_screen = state.Kept("present-full-screen", False)

course_part = state.Linked("learn", "lessons", among=("lessons", "talk", "exercises", "homework"))
lesson_key = state.Linked("lesson", "1")
moment_number = state.Linked("lesson-page", 1, lambda: lesson_key.value)


class Trial(NamedTuple):
    """A moment that was opened on its own page, and where the visitor came from."""

    key: str
    number: int
    moment: Moment
    came_from: str
    """Either "present" or a part of the Course page."""


trial = state.Kept[Trial | None]("talk-trial", None)


def start_tour() -> None:
    """Present the two-minute tour over the current page, which comes back unchanged. Use it as `on_click`."""
    present(TOUR, full_screen=False)


def present(key: str, number: int = 1, full_screen: bool = True) -> None:
    presented.value, position.value, wants_full_screen.value = key, number, full_screen


def select_moment(key: str, number: int, part: str = "lessons") -> None:
    """Set what the Course page shows."""
    course_part.value, lesson_key.value, moment_number.value = part, key, number


def words(markdown: str, is_answer: bool = False) -> None:
    """Show a moment's Markdown. `st.markdown` is avoided, as it would fetch any image that the text names."""
    if markdown:
        st.html(f'<div class="moment-words{" answer" if is_answer else ""}">{as_html(markdown)}</div>')


def trial_banner() -> bool:
    """Show the words of the moment that is being tried. Returns True if the visitor asks for the Course."""
    if (tried := trial.value) is None:
        return False
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="talk-banner"):
        with st.container(gap=None):
            st.markdown(f"**{text.literal(tried.moment.title)}**")
            words(tried.moment.task or tried.moment.text)
        goes_back = st.button("Back to the talk", type="primary", icon=":material/arrow_back:")
        st.button("Hide", on_click=trial.reset, type="tertiary")
    if not goes_back:
        return False
    trial.reset()
    if tried.came_from == "present":
        present(tried.key, tried.number, wants_full_screen.value)
        st.rerun()
    select_moment(tried.key, tried.number, tried.came_from)
    return True
