"""The Share panel: a link to what is on the screen, and a button that adds the same moment to a talk."""

from collections.abc import Callable
from importlib import import_module
from urllib.parse import urlencode

import streamlit as st

from pages.widgets import address, my_talk, state, talks, text
from psdd_core.assets import asset_text
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.files.link import VERSION, write_link
from psdd_core.teaching.lessons import MINE, Link, Moment

_COPY_STYLE = """button {
    margin-right: 0.7em; padding: 0.45em 0.8em; font: inherit; color: inherit; background: none;
    border: 1px solid var(--st-border-color); border-radius: var(--st-button-radius); cursor: pointer;
}"""
_copy_button = st.components.v2.component(
    "copy_link",
    html='<button>Copy the link</button><span role="status"></span>',
    css=_COPY_STYLE,
    js=asset_text("browser/copy-link.js"),
)
_COURSE_FIELDS = "learn", "lesson", "exercise", "present"
"""The prefixes of the link fields that say where in the Course the visitor is."""

_includes_table = state.Kept("share-table", False)


# The timer's interval does not matter. A browser that reconnects reruns a page at once if the page has a
# timer, and so a restarted server reads the address before a page switch can clear it.
@st.fragment(run_every="1h")
def share_panel(page: str, title: str, open_page: Callable[[str], object]) -> None:
    """The fragment reruns when the panel opens, so the link is always the current one."""
    panel = st.popover("Share", icon=":material/link:", type="tertiary", key="share", on_change="rerun")
    if panel.open:
        with panel.container(width=460, gap="xsmall"):
            with text.errors():
                _link(page)
            with text.errors():
                _talk_buttons(page, title, open_page)
    else:
        _includes_table.reset()  # The table is included only if it is asked for each time.
    my_talk.keep_copy_in_browser()


def _link(page: str) -> None:
    workspace, top = state.workspace(), st.container(gap="xsmall")
    has_table = workspace.uses_upload and workspace.train is not None
    with_table = has_table and _includes_table.widget(st.checkbox, "Include my table and the evidence on it")
    try:
        parameters = write_link(address.current_fields(with_table))
    except PsddError:
        if not with_table:
            raise
        raise PsddError(
            "This table is too large for a link, which holds a few hundred short rows. Add this moment to "
            "your talk instead, and save the talk with its tables."
        ) from None
    folder = f"{st.context.url}".rstrip("/") + ("/" if page == "explore" else "")
    with top:
        st.code(link := f"{folder}?{urlencode(parameters)}", language=None, wrap_lines=len(link) < 250)
        _copy_button(key="copy-link", data=link)
    if with_table:
        st.caption("Anyone who gets this link can read every row and column of your table.")
    else:
        st.caption("This link restores the page, formula, settings and step. It holds none of your data.")
    if workspace.uses_upload and not with_table:
        st.caption("Whoever opens it is asked to upload the same table.")
    if workspace.selected == "stored":
        st.caption("Whoever opens it is asked for the file of the selected circuit.")


def _talk_buttons(page: str, title: str, open_page: Callable[[str], object]) -> None:
    row = st.container(horizontal=True, vertical_alignment="center", key="share-talk")
    if row.button("Add this moment to my talk", icon=":material/playlist_add:"):
        number = my_talk.add(_this_moment(page, title))
        st.success(f"It is moment {number} of your talk. Write its words under Edit my talk.")
    tried = talks.trial.value
    if tried and tried.key == MINE and row.button(f"Replace moment {tried.number} with it"):
        my_talk.replace_link(tried.number, _this_moment(page, title).link)
        st.success(f"Moment {tried.number} now shows this, and has kept its words.")
    if (count := len(my_talk.draft().lesson.moments)) and row.button("Edit my talk", type="tertiary"):
        talks.select_moment(MINE, count, part="talk")
        talks.trial.reset()
        open_page("learn")


def _this_moment(page: str, title: str) -> Moment:
    if page == "learn":
        moment: Moment = import_module("pages.widgets.lessons").this_moment()
        return moment
    workspace = state.workspace()
    if page == "bdds":
        fields = {name: value for name, value in address.current_fields().items() if name.startswith("bdd-")}
    elif workspace.selected == "stored":
        raise PsddError(
            "A talk makes each circuit again from its formula and table, so it cannot hold a circuit that "
            "was opened from a file or learned under a time limit. Select another one under Circuit."
        )
    else:
        try:
            fields = address.current_fields(with_table=True)
        except TooLargeError as error:
            st.warning(text.literal(f"{error} The moment will ask for the table when it is shown."))
            fields = address.current_fields() | state.private_fields()
    own = tuple(sorted(pair for pair in fields.items() if not pair[0].startswith(_COURSE_FIELDS)))
    return Moment(title, link=Link(page, VERSION, own))
