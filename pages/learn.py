"""The Course page: lessons and talks, the visitor's own talk, marked exercises, and sheets to hand out."""

import streamlit as st

from pages.widgets import exercises, lessons, talk_editor
from pages.widgets.navigation import navigate
from pages.widgets.talks import course_part
from psdd_core.assets import ASSETS

PARTS = {"lessons": "Lessons", "exercises": "Exercises", "homework": "Homework", "talk": "My talk"}


def render() -> None:
    st.html(ASSETS / "learn.css")
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="course-bar")
    course_part.widget(
        bar.segmented_control,
        "Part",
        PARTS,
        format_func=PARTS.get,
        required=True,
        label_visibility="collapsed",
    )
    if course_part.value == "lessons":
        lessons.show(bar, _practise)
    elif course_part.value == "talk":
        talk_editor.show(bar)
    elif course_part.value == "exercises":
        exercises.show(bar)
    else:
        exercises.homework()


def _practise(kind: str) -> None:
    course_part.value, exercises.kind.value = "exercises", kind


if __name__ == "__main__":
    navigate()
