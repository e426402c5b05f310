"""Buttons that download files, and uploaders that hand a file over and then free it."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from secrets import token_hex
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.widgets import state, text, work
from psdd_core.assets import asset_text
from psdd_core.errors import PsddError

_save = st.components.v2.component("save", js=asset_text("browser/save.js"))


def download(label: str, name: str, make: Callable[[], bytes | str], key: str = "", **options: Any) -> None:
    """A download button that calls `make` after the click, so the file reflects anything just typed.

    Streamlit's own download button would serve an outdated file, from the run that drew the button.
    """
    key = f"download-{key or name}"
    st.button(label, key=key, on_click=ask_for, args=(key,), **options)
    make_if_asked(key, name, make)


def ask_for(key: str) -> None:
    """Note that the user wants the file with this key. The next run makes it, in `make_if_asked`."""
    state.visit().files_wanted.add(key)


def make_if_asked(key: str, name: str, make: Callable[[], bytes | str]) -> None:
    """If the user has asked for this file, make it and leave it for `deliver`."""
    if key in (wanted := state.visit().files_wanted):
        with text.errors():
            content, id = make(), token_hex(8)
            head = f"{json.dumps({'id': id, 'name': name})}\n".encode()
            body = content.encode() if isinstance(content, str) else content
            st.session_state.setdefault("files-made", {})[id] = head + body
        wanted.discard(key)


@st.fragment
def deliver() -> None:
    """Send the files that this run has made. Each is sent again until the browser confirms that it has it."""
    state.catch_up()
    made = st.session_state.get("files-made", {})
    for id, file in list(made.items()):
        _save(key=f"save-{id}", data=file, on_saved_change=partial(made.pop, id, None))


def upload(
    label: str,
    name: str,
    use: Callable[[Mapping[str, bytes]], object],
    messages: DeltaGenerator | None = None,
    **options: Any,
) -> None:
    """An uploader that passes the files' names and contents to `use`, and then runs the page again.

    Progress is shown in `messages`, and so is the error if `use` refuses the files.
    """
    memory = st.session_state.setdefault(f"{name}-memory", {"count": 0})
    key = f"{name}-{memory['count']}"

    def take() -> None:
        chosen = st.session_state.get(key)
        # Until a run has drawn the new, empty widget, the browser sends the old one's files again with every
        # event. Those were taken and freed already, and arrive as `DeletedFile`.
        sent = chosen if isinstance(chosen, list) else [chosen]
        if files := [file for file in sent if isinstance(file, UploadedFile)]:
            # A new key empties the widget.
            memory.update(files={file.name: file.getvalue() for file in files}, count=memory["count"] + 1)
            for file in files:
                _free(file)

    st.file_uploader(label, key=key, on_change=take, **options)
    with messages or st.container(), suppress(work.Stopped):
        if files := memory.get("files"):
            try:
                with work.uncached():  # so that a refused file leaves nothing on the server
                    use(files)
                del memory["files"]
                st.rerun()
            except PsddError as error:
                del memory["files"]
                text.error(error)


def _free(file: Any) -> None:
    """Remove an upload from Streamlit's memory, where it would stay until the session ends.

    No public call does this, which is why the project caps Streamlit's version.
    """
    session, file_id = file._file_urls.delete_url.split("/")[-2:]
    manager: Any = st.runtime.get_instance().uploaded_file_mgr
    manager.remove_file(session, file_id)
