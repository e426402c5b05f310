"""The talk that a visitor is writing. The browser's tab keeps a copy, which outlasts a reload or restart."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import streamlit as st

from pages.widgets import state, text, work
from psdd_core.assets import asset_text
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.teaching.lessons import MOST_MOMENTS, Lesson, Link, Moment
from psdd_core.workspace.links.attachment import TABLE, TEST

_MOST_TABLE_BYTES = 15_000_000
"""The limit for all the tables of a talk. With its words, the file must fit in `lesson_files.MOST_BYTES`."""
_MOST_COPIED_BYTES = 1_000_000
"""A browser keeps only a few megabytes for a tab, so the tab's copy leaves larger tables out."""

_keeper = st.components.v2.component("talk_copy", js=asset_text("browser/talk-copy.js"))


@dataclass(frozen=True)
class Draft:
    lesson: Lesson
    is_saved: bool

    @property
    def has_unsaved_work(self) -> bool:
        return bool(self.lesson.moments) and not self.is_saved

    @cached_property
    def copy(self) -> str:
        """The file that the browser's tab keeps."""
        # This import loads every scene, which a visitor without a talk should not have to wait for.
        from psdd_core.teaching.lesson_files import write_lesson

        fits = sum(_tables(self.lesson).values()) <= _MOST_COPIED_BYTES
        return write_lesson(self.lesson, with_tables=fits) if self.lesson.moments else ""


_draft = state.Kept[Draft | None]("my-talk", None)


def draft() -> Draft:
    return _draft.value or Draft(Lesson("My talk"), is_saved=True)


def change(lesson: Lesson, is_saved: bool = False) -> None:
    if len(lesson.moments) > MOST_MOMENTS:
        raise TooLargeError(f"A talk has at most {MOST_MOMENTS} moments.")
    if sum(_tables(lesson).values()) > _MOST_TABLE_BYTES:
        raise TooLargeError(f"A talk holds at most {_MOST_TABLE_BYTES // 10**6} MB of tables.")
    _draft.value = Draft(lesson, is_saved)


def add(*moments: Moment) -> int:
    """Append the moments, and return the number of the last one."""
    lesson = draft().lesson
    change(replace(lesson, moments=(*lesson.moments, *moments)))
    return len(draft().lesson.moments)


def replace_link(number: int, link: Link | None) -> None:
    """Make the moment with this number show something else."""
    moments = list(draft().lesson.moments)
    moments[number - 1] = replace(moments[number - 1], link=link, at="", until="")
    change(replace(draft().lesson, moments=tuple(moments)))


def read(content: bytes, name: str) -> Lesson:
    from psdd_core.teaching.lesson_files import read_lesson

    with work.uncached():  # The file may hold tables.
        return work.run(read_lesson, content, name)


def keep_copy_in_browser() -> None:
    """Send the talk to the browser's tab. At the start of a visit, restore the talk from the tab's copy."""
    match st.session_state.pop("talk-copy-returned", None):
        case {"file": str(file), "unsaved": bool(unsaved)} if _draft.value is None:
            try:
                change(read(file.encode(), "The copy of your talk"), is_saved=not unsaved)
                st.rerun()
            except PsddError as error:
                text.notice(str(error))

    def returned() -> None:
        st.session_state["talk-copy-returned"] = st.session_state.get("talk-copy", {}).get("copy")

    now = _draft.value
    data = now and {"file": now.copy, "unsaved": now.has_unsaved_work}
    _keeper(key="talk-copy", data={"copy": data}, on_copy_change=returned)


def _tables(lesson: Lesson) -> Mapping[str, int]:
    """The size in bytes of each different table, by its text."""
    links = (moment.link for moment in lesson.moments if moment.link)
    texts = {value for link in links for name, value in link.fields if name in (TABLE, TEST)}
    return {table: len(table.encode()) for table in texts}
