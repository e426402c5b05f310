"""Present: a lesson fills the window, and one clicker goes through all its moments.

The browser does the stepping. It reports which moment it is at, and which slide it lacks.
"""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from pages.widgets import address, moments, state, talks, text
from pages.widgets.navigation import open_page
from psdd_core.assets import ASSETS, asset_text
from psdd_core.errors import PsddError
from psdd_core.teaching.lessons import MINE, Lesson
from psdd_core.teaching.slides import page_slide
from psdd_core.walkthroughs.offline import PRESENTER

_script = PRESENTER.script + asset_text("presenter/streamlit.js")
_component = st.components.v2.component("presenter", css=PRESENTER.style, js=_script)


@dataclass
class _Exchange:
    """What has passed between the server and the browser. Moments are counted from 0 here."""

    lesson: Lesson
    talk: int
    """A number that changes with the lesson, to make the browser drop the slides that it has."""
    moment: int = -1
    jumps: int = 0
    """How often the address, and not the clicker, has moved the talk."""
    preparing: int | None = None
    """The moment whose slide the browser is waiting for."""
    sent: int = -1
    slide: str = ""
    """The JSON of the slide that was sent last, which belongs to the moment `sent`."""
    action: str = ""
    """Not empty once the user has left the presentation. "try" asks for the moment on its own page."""


def show(page: str) -> bool:
    """Present the lesson that the address names. Returns False if `page` should be shown instead."""
    key = talks.presented.value
    if (lesson := moments.on_offer().lessons.get(key)) is None:
        if key == MINE:
            # The tab's copy of the talk may still be on its way, so the address is left as it is.
            st.info("This link presents a talk that was open in another tab. Open its file under Course.")
        else:
            text.notice(f"This server has no lesson named {key[:40]}.")
            talks.presented.reset()
        return False
    exchange = _exchange(lesson)
    if exchange.action:
        _leave(key, exchange, page)
        st.rerun()
    st.html(ASSETS / "presenter/app.css")
    outline = {"title": lesson.title, "titles": [moment.title for moment in lesson.moments]}
    data = {
        name: getattr(exchange, name) for name in ("talk", "moment", "jumps", "preparing", "sent", "slide")
    }
    data |= {"outline": outline, "fullScreen": talks.wants_full_screen.value}
    _component(key="presenter", data=data, on_report_change=lambda: _take_report(exchange))
    address.write()
    if exchange.preparing is not None:
        moment = lesson.moments[exchange.preparing]
        try:
            with st.container(
                key="slide-awaited" if exchange.preparing == exchange.moment else "slide-ahead"
            ):
                slide = moments.slide_of(moment)
        except PsddError as error:
            slide = page_slide(moment, (), str(error))
        exchange.sent, exchange.slide, exchange.preparing = exchange.preparing, slide.json, None
        st.rerun()
    return True


def _exchange(lesson: Lesson) -> _Exchange:
    exchange: _Exchange | None = st.session_state.get("presenting")
    if exchange is None or exchange.lesson != lesson:
        state.visit().controls_made += 1
        exchange = st.session_state["presenting"] = _Exchange(lesson, state.visit().controls_made)
    if (moment := max(1, min(talks.position.value, len(lesson.moments))) - 1) != exchange.moment:
        exchange.moment = exchange.preparing = moment
        exchange.jumps += 1
    return exchange


def _take_report(exchange: _Exchange) -> None:
    report: Any = st.session_state.get("presenter", {}).get("report")
    numbers = range(len(exchange.lesson.moments))
    match report:
        case {"moment": int(moment), "missing": missing, "action": str(action)} if moment in numbers:
            exchange.moment, exchange.action, talks.position.value = moment, action, moment + 1
            exchange.preparing = missing if isinstance(missing, int) and missing in numbers else None


def _leave(key: str, exchange: _Exchange, page: str) -> None:
    del st.session_state["presenting"]
    talks.presented.reset()
    moment, number = exchange.lesson.moments[exchange.moment], exchange.moment + 1
    if exchange.action == "try" and moment.link:
        moments.try_on_its_page(key, number, moment, "present")
    if exchange.action == "try":
        talks.select_moment(key, number)
        open_page("learn")
    if page == "learn" and key == talks.lesson_key.value:
        talks.moment_number.value = number
