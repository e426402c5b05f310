"""A visitor of Explore who speaks as a browser does, over a WebSocket on loopback, and paints nothing."""

import asyncio
import hashlib
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.workspace.workspace import Workspace

Change = tuple[str, str | float]
"""A widget's name, and its new value."""


class Answer(NamedTuple):
    seconds: float
    digest: str
    """Of the player's walkthrough, the texts and the messages."""
    drawn: bool
    message: str


class Visitor:
    def __init__(self, url: str, connection: ClientConnection) -> None:
        self.url, self.connection = url, connection
        self.widgets: dict[str, str] = {}
        self.address = self.session = ""

    async def ask(self, *changes: Change) -> Answer:
        """Set these widgets, and read the page that comes back."""
        typed = [each for change in changes for each in _as_typed(change)]
        return await self._rerun([self._state(*change) for change in typed])

    async def upload(self, name: str, content: bytes) -> Answer:
        request = BackMsg()
        request.file_urls_request.session_id = self.session
        request.file_urls_request.file_names.append(name)
        await self.connection.send(request.SerializeToString())
        while not (reply := await self._receive()).HasField("file_urls_response"):
            pass
        urls = reply.file_urls_response.file_urls[0]
        await asyncio.to_thread(self._put, urls.upload_url, name, content)
        state = WidgetState(id=self.widgets["train-upload"])
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        return await self._rerun([state])

    def _put(self, path: str, name: str, content: bytes) -> None:
        with requests.Session() as browser:
            browser.trust_env = False  # no proxy
            token = browser.get(f"{self.url}/_stcore/health").cookies["_streamlit_xsrf"] or ""
            sent = browser.put(self.url + path, files={name: (name, content)}, headers={"X-Xsrftoken": token})
            sent.raise_for_status()

    async def _rerun(self, states: list[WidgetState]) -> Answer:
        request = BackMsg()
        request.rerun_script.query_string = self.address
        request.rerun_script.widget_states.widgets.extend(states)
        start = time.perf_counter()
        await self.connection.send(request.SerializeToString())
        shown: dict[str, list[str]] = {}
        while True:
            reply = await self._receive()
            if reply.HasField("new_session"):
                self.session = reply.new_session.initialize.session_id
                shown = {"player": [], "text": [], "message": []}
            elif reply.HasField("page_info_changed"):
                self.address = reply.page_info_changed.query_string
            elif reply.HasField("delta"):
                self._read(reply, shown)
            elif reply.HasField("script_finished") and reply.script_finished == reply.FINISHED_SUCCESSFULLY:
                break
        seconds = time.perf_counter() - start
        digest = hashlib.sha256(repr(shown).encode()).hexdigest()
        return Answer(seconds, digest, bool(shown["player"]), " ".join(shown["message"]).replace("\\", ""))

    async def _receive(self) -> ForwardMsg:
        reply: ForwardMsg = ForwardMsg.FromString(await self.connection.recv(False))
        return reply

    def _read(self, reply: ForwardMsg, shown: dict[str, list[str]]) -> None:
        element = reply.delta.new_element
        match kind := element.WhichOneof("type"):
            case "bidi_component" if element.bidi_component.component_name == "player":
                shown["player"].append(json.loads(element.bidi_component.json)["walkthrough"])
            case "markdown":
                shown["text"].append(element.markdown.body)
            case "alert":
                shown["message"].append(element.alert.body)
            case "exception":
                raise RuntimeError(element.exception.message)
            case "text_area" | "text_input" | "number_input" | "selectbox" | "file_uploader":
                widget = getattr(element, kind).id
                self.widgets[widget.split("-", 2)[2].removeprefix("input-").rstrip("-0123456789")] = widget

    def _state(self, name: str, value: str | float) -> WidgetState:
        widget = self.widgets[name]
        if isinstance(value, str):
            return WidgetState(id=widget, string_value=value)
        return WidgetState(id=widget, double_value=value)


def _as_typed(change: Change) -> list[Change]:
    """The gallery needs a browser, so an example is opened by setting the widgets that a click would set."""
    if change[0] == "formula":  # The app would clear these, had the gallery filled them.
        return [change, ("variables", ""), ("ordering", "")]
    if change[0] != "examples":
        return [change]
    opened = Workspace().with_example(EXAMPLES[str(change[1])])
    names = "formula", "variables", "ordering", "marginalize", "compress", "seed"
    return [(name, getattr(opened, name)) for name in names]


@asynccontextmanager
async def visit(url: str) -> AsyncIterator[Visitor]:
    address = f"{url.replace('http', 'ws')}/_stcore/stream"
    async with connect(address, max_size=None, open_timeout=60, ping_interval=None, proxy=None) as connection:
        visitor = Visitor(url, connection)
        await visitor.ask()
        yield visitor
