"""Heavy work runs in other processes, so that no visitor can hold up another."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from pages.widgets.text import literal
from psdd_core.server.pool import Pool, fingerprint

T = TypeVar("T")

QUICK_SECONDS = 10
_POOL = Pool()


class Stopped(Exception):
    """The user stopped the work. The page ends there, unless it has something else to show."""


def run(function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    """The function's result, from the cache or from a worker."""
    with _POOL.submit(partial(function, *args, **kwargs), QUICK_SECONDS) as job:
        if not job.done.wait(0.1):
            with st.spinner("Working…", show_time=True):
                while not job.done.wait(0.1):
                    st.session_state.get("stopped")  # Streamlit ends an outdated run at any such read
        return job.result()


def run_long(label: str, seconds: float, function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    """Like `run`, for work meant to take up to `seconds`. It shows progress, and can be stopped."""
    call = partial(function, *args, **kwargs)
    key = fingerprint(call)
    place = st.empty()
    if st.session_state.get("stopped") == key:
        row = place.container(horizontal=True, vertical_alignment="center")
        row.text(f"{label}: stopped.")
        row.button("Start again", on_click=st.session_state.pop, args=("stopped",))
        raise Stopped
    with _POOL.submit(call, 2 * seconds + 30, long=True) as job:
        if not job.done.wait(0.2):
            row = place.container(horizontal=True, vertical_alignment="center")
            bar = row.empty()
            row.button("Stop", key=f"stop-{key}", on_click=st.session_state.update, args=({"stopped": key},))
            while not job.done.is_set():
                fraction, message = job.progress
                bar.progress(min(max(fraction, 0.0), 1.0), literal(f"{label}… {message}"))
                job.done.wait(0.25)
            place.empty()
        return job.result()
