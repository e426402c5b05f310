"""Plays a walkthrough. The browser does the stepping, and reports only actions and pauses in the stepping."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.widgets import exhibits, files
from pages.widgets.figure_download import dialog_if_open, open_dialog
from psdd_core.assets import asset_text
from psdd_core.walkthroughs.offline import PLAYER, offline_page
from psdd_core.walkthroughs.printouts import printouts
from psdd_core.walkthroughs.walkthrough import Event, Walkthrough

_MOUNT = asset_text("browser/fill-window.js", "player/streamlit.js")
_component = st.components.v2.component("player", css=PLAYER.style, js=PLAYER.script + _MOUNT)


def player(
    walkthrough: Walkthrough,
    key: str,
    *,
    step: int = 0,
    on_step: Callable[[int], None] | None = None,
    on_action: Callable[[Event], None] | None = None,
    height: int | None = None,
) -> None:
    """Play `walkthrough` from `step` (-1 is the last), in `height` pixels or else the rest of the window.

    The player goes to `step` when the walkthrough changes, or when `step` changes to one that it did not
    report itself. `on_action` runs before the page does, like any widget's callback. `on_step` runs here.
    """
    if exhibits.record((walkthrough, step)):
        return
    memory = st.session_state.setdefault(f"{key}-memory", {"jumps": 0})
    content, reached = hash(walkthrough.json), memory.pop("reached", None)
    unchanged = (content, step) == (memory.get("content"), memory.get("step"))
    # A step can arrive together with a click that replaces the walkthrough, and is then of no use.
    if unchanged and on_step and isinstance(reached, int):
        on_step(reached)
        memory["step"] = step = reached
    if not unchanged or key not in st.session_state:
        # Otherwise the data stays the same from run to run, and Streamlit does not send it again.
        memory.update(content=content, step=step, start=step, jumps=memory["jumps"] + 1)

    def sent(name: str) -> Any:
        # A message may arrive just after the page has stopped showing this player.
        return st.session_state.get(key, {}).get(name)

    def stepped() -> None:
        match sent("step"):
            # A step can also arrive after its walkthrough was replaced.
            case [int(step), jumps] if jumps == memory["jumps"]:
                memory["reached"] = step

    def acted() -> None:
        if on_action and (action := sent("action")):
            on_action(Event(action["name"], action["value"], tuple(action["chosen"])))

    def download_asked() -> None:
        match sent("download"):
            case [int(shown)]:
                open_dialog(key, shown)

    data = {"walkthrough": walkthrough.json, "step": memory["start"], "jumps": memory["jumps"]}
    data |= {"height": height, "reports": on_step is not None, "acts": on_action is not None}
    _component(
        key=key, data=data, on_step_change=stepped, on_action_change=acted, on_download_change=download_asked
    )
    dialog_if_open(key, partial(printouts, walkthrough), partial(_offline_download, walkthrough))


def _offline_download(walkthrough: Walkthrough) -> None:
    label = "Every step, as an offline page" if walkthrough.frames[1:] else "This view, as an offline page"
    files.download(label, "walkthrough.html", partial(offline_page, walkthrough), icon=":material/download:")
