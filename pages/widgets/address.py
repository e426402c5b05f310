"""Keeps the browser's address in step with the workspace and the linked view settings.

The address is written after every change. It is read when the visitor arrives, and after Back or Forward.
"""

from collections.abc import Mapping
from contextlib import suppress

import streamlit as st

from pages.widgets import exhibits, state, text, work
from psdd_core.assets import asset_text
from psdd_core.errors import PsddError
from psdd_core.files.link import read_link, write_link
from psdd_core.workspace.editing import opening_workspace
from psdd_core.workspace.links.attachment import TABLE, is_attached, table_fields, with_attached
from psdd_core.workspace.links.link import is_workspace_field, link_fields, with_link
from psdd_core.workspace.links.migration import migrated

_TOO_LONG = "too-long"
_table_from_link = state.Kept[str | None]("table-from-link", None)
"""The checksums of a table that came in a link. That table stays in the address, so a reload keeps it."""
_history = st.components.v2.component("history", js=asset_text("browser/navigation.js"))


def follow_history() -> None:
    """Mount the script that reports Back and Forward, so that `read` gets the address that they led to."""

    def visited() -> None:
        # A page switch empties the address for a moment, and that must not reset the workspace.
        if parameters := st.session_state["history"].get("visited"):
            st.session_state["address-to-read"] = parameters

    # Given a bare number, Streamlit would import pandas to see if it is a table, and delay the first page.
    _history(key="history", data={"taken": state.visit().widget_changes}, on_visited_change=visited)


def read(page: str) -> None:
    """Set the visitor's state from the address, if there is a new address to read."""
    if arriving := "address" not in st.session_state:
        st.session_state.setdefault("address-to-read", st.query_params.to_dict())
    if (parameters := st.session_state.get("address-to-read")) is None:
        return
    with text.errors():
        fields = _fields_of(parameters, page)
        # An address without a table cannot hold the evidence on an upload, so Back keeps that evidence.
        is_new = not state.workspace().uploads_matching(fields.get("table", "")).train
        open_fields(fields, keeps_private=TABLE not in fields)
        if TABLE in fields and is_new:
            _table_from_link.value = state.workspace().upload_checksums
    # After Back, the address counts as up to date however it is spelled. Rewriting it would add an entry to
    # the history, and Back could then never get past it.
    st.session_state["address"] = parameters if arriving else _parameters()
    del st.session_state["address-to-read"]


def open_fields(fields: Mapping[str, str], keeps_private: bool = False) -> None:
    """Set the workspace and the view settings from a link's fields, with the table that they may carry."""
    with work.uncached():
        workspace, fields = with_attached(state.workspace(), fields, work)
    workspace, notices = with_link(workspace, fields)
    state.use(workspace)
    views = [name for name in fields if not (is_workspace_field(name) or is_attached(name))]
    state.visit().linked = {name: state.SettingValue(fields[name]) for name in views}
    if not keeps_private:
        state.visit().private.clear()
    state.use_private_fields(fields)
    for notice in notices:
        text.notice(notice)


def write() -> None:
    """Write the state into the address, but only after a change or a page switch.

    At any other time the user may just have gone Back, and writing would undo that before it is reported.
    """
    if "address" not in st.session_state or "address-to-read" in st.session_state or exhibits.is_recording():
        return
    parameters = _parameters()
    if parameters != st.session_state["address"] or not st.query_params:
        st.query_params.from_dict(parameters)
        st.session_state["address"] = parameters


def current_fields(with_table: bool = False) -> dict[str, str]:
    """The fields of a link to what this visitor sees. An upload is in them only if `with_table`."""
    workspace = state.workspace()
    fields = {name: stored.value for name, stored in list(state.visit().linked.items()) if stored.applies}
    if with_table and workspace.uses_upload and workspace.train:
        fields |= work.run(table_fields, *workspace.uploads) | state.private_fields()
    return dict(sorted((fields | link_fields(workspace)).items()))


def _parameters() -> dict[str, str]:
    if _table_from_link.value == state.workspace().upload_checksums:
        with suppress(PsddError):
            return write_link(current_fields(with_table=True))
    try:
        return write_link(current_fields())
    except PsddError:
        # The state is too long for a link. The address says so, since an outdated link would mislead. The
        # fields stay in the session, so that Back to this address restores them.
        st.session_state[_TOO_LONG] = current_fields()
        return {_TOO_LONG: "1"}


def _fields_of(parameters: dict[str, str], page: str) -> dict[str, str]:
    # Every link names its format, so an address without one is a first visit.
    if parameters.keys() <= {"present"}:
        return link_fields(opening_workspace()) | parameters
    if _TOO_LONG in parameters:
        if _TOO_LONG not in st.session_state:
            raise PsddError("The formula was too long to fit in this link. Ask for it as a file.")
        return dict(st.session_state[_TOO_LONG])
    return migrated(*read_link(parameters), page, work)
