"""A second table that the user gives to one view, to have it predicted or filled in by the same model."""

from collections.abc import Hashable, Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets import state, work
from pages.widgets.files import upload
from psdd_core.tables.reading import table_from_bytes
from psdd_core.workspace.on_disk import Upload


def _main_table_heading() -> Hashable:
    workspace = state.workspace()
    return tuple(workspace.train.heading) if workspace.uses_upload and workspace.train else None


class OtherTable(state.Kept[Upload | None]):
    """The table, or None. It is set aside if the main table is replaced by one with other columns."""

    def __init__(self, view: str) -> None:
        super().__init__(f"{view}-table", None, about=_main_table_heading)
        self.view = view

    def controls(self, invitation: str, way_back: str, messages: DeltaGenerator) -> None:
        """Show an upload button after the words `invitation`.

        Once there is a table, show a button that removes it instead, with the label `way_back`.
        """
        if self.value:
            st.button(way_back, on_click=self.reset)
            return
        st.markdown(invitation, width="content")
        with st.container(key=f"data-{self.view}-upload", width="content"):
            options = {"label_visibility": "collapsed", "width": 96}
            upload(invitation, f"{self.view}-upload", self._use, messages, **options)

    def _use(self, files: Mapping[str, bytes]) -> None:
        [(name, content)] = files.items()
        self.value = Upload(work.run_long("Reading", 60, table_from_bytes, content, name))
