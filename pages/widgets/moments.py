"""Finds the lessons on offer, and works out what each of their moments shows."""

from collections.abc import Hashable
from dataclasses import replace
from importlib import import_module
from secrets import randbelow
from typing import NoReturn

import streamlit as st
from cachetools import LRUCache

from pages.widgets import address, exhibits, my_talk, state, talks, work
from pages.widgets.navigation import open_page
from psdd_core.errors import PsddError
from psdd_core.teaching.course import Offered, offered
from psdd_core.teaching.lessons import MINE, Link, Moment
from psdd_core.teaching.slides import Show, Slide, page_slide, scene_slide, shows_of
from psdd_core.workspace.links.attachment import with_attached
from psdd_core.workspace.links.migration import migrated
from psdd_core.workspace.uploads import Uploads
from psdd_core.workspace.workspace import Workspace

_TABLE_IS_MISSING = (
    "This moment was made with a table that the talk does not hold. Upload that table on any page, or ask "
    "the author to save the talk with its tables."
)

_attached = state.Kept("moment-uploads", Uploads())
"""The tables of the latest moment that brought its own, so that what was learned from them stays cached."""


def on_offer() -> Offered:
    """The server's lessons and talks, followed by the visitor's own talk if it has any moments."""
    lessons, problems = offered()
    if (own := my_talk.draft().lesson).moments:
        lessons[MINE] = own
    return Offered(lessons, problems)


def slide_of(moment: Moment) -> Slide:
    """The moment's slide. If its page must be recorded first, the app reruns, and the next call has it."""
    if moment.link is None:
        return work.run_long("Preparing the scene", 60, scene_slide, moment)
    recorded: LRUCache[Hashable, tuple[list[Show], str]] = st.session_state.setdefault(
        "recorded", LRUCache(3)
    )
    if (key := (moment.link, state.workspace().uploads.checksums)) not in recorded:
        recorded[key] = _record(moment.link)
        # Pages share the keys of their widgets, so only one page can be recorded in a run.
        st.rerun()
    return page_slide(moment, *recorded[key])


def try_on_its_page(key: str, number: int, moment: Moment, came_from: str) -> NoReturn:
    """Put the moment's state into the workspace, and go to its page."""
    assert moment.link
    address.open_fields(_fields(moment.link))
    talks.trial.value = talks.Trial(key, number, moment, came_from)
    open_page(moment.link.page)


def _fields(link: Link) -> dict[str, str]:
    fields = migrated(link.version, dict(link.fields), link.page, work)
    return {name: value for name, value in fields.items() if not name.startswith("present")}


def _record(link: Link) -> tuple[list[Show], str]:
    """Run the link's page out of sight, on a state of its own. Returns what it shows, and its first error."""
    placeholder = st.empty()
    st.session_state.pop("stopped", None)
    with exhibits.recording() as recorded, placeholder.container(), st.container(key="out-of-sight"):
        try:
            fields = _fields(link)
            workspace, fields = _with_tables(fields)
            # Widgets' keys are numbered. A high first number keeps these apart from the visitor's own keys.
            with state.borrowed(state.Visit(workspace, controls_made=10**9 + randbelow(10**12))):
                address.open_fields(fields)
                if state.workspace().upload_is_gone:
                    raise PsddError(_TABLE_IS_MISSING)
                import_module(f"pages.{link.page}").render()
        except PsddError as error:
            recorded.append(error)
    placeholder.empty()
    errors = [str(each) for each in recorded if isinstance(each, PsddError)]
    shows = shows_of([each for each in recorded if not isinstance(each, PsddError)])
    return shows, errors[0] if errors else "" if shows else "Its page has no drawing, plot or table to show."


def _with_tables(fields: dict[str, str]) -> tuple[Workspace, dict[str, str]]:
    """A new workspace that knows the visitor's own tables and the link's, and the link's fields for it."""
    own = state.workspace().uploads, *state.workspace().earlier_uploads
    known = replace(Workspace(), earlier_uploads=(*own, _attached.value))
    with work.uncached():
        workspace, fields = with_attached(known, fields, work)
    if (uploads := workspace.uploads_matching(fields.get("table", ""))).train and uploads not in own:
        _attached.value = uploads
        # The server deletes an upload unless the visitor's workspace or a `Kept` setting holds it.
        state.Kept[object]("moment-table", None).value = uploads.train
        state.Kept[object]("moment-test", None).value = uploads.test
    return workspace, fields
