"""Course: short lessons, exercises that are marked, and sheets to hand out."""

import streamlit as st

from pages.widgets import exercises, lessons, state
from pages.widgets.navigation import navigate
from psdd_core.assets import ASSETS

PARTS = {"lessons": "Lessons", "exercises": "Exercises", "homework": "Homework"}

part = state.Linked("learn", "lessons", among=PARTS)


def render() -> None:
    st.html(ASSETS / "learn.css")
    bar = st.container(horizontal=True, vertical_alignment="center", key="course-bar")
    part.widget(
        bar.segmented_control,
        "Part",
        PARTS,
        format_func=PARTS.get,
        required=True,
        label_visibility="collapsed",
    )
    if part.value == "lessons":
        lessons.show(bar, _practise)
    elif part.value == "exercises":
        exercises.show(bar)
    else:
        exercises.homework()


def _practise(kind: str) -> None:
    part.value, exercises.kind.value = "exercises", kind


if __name__ == "__main__":
    navigate()
