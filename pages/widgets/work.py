"""Heavy work runs in other processes, so that no visitor can hold up another."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from pages.widgets.text import literal
from psdd_core.server.pool import Pool, fingerprint

T = TypeVar("T")

QUICK_SECONDS = 10
PREVIEW_SECONDS = 3
"""A drawing stays this long, so that it can be read."""
_POOL = Pool()


class Stopped(Exception):
    """The user stopped the work. The page ends there, unless it has something else to show."""


def run(function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    """The function's result, from the cache or from a worker."""
    with _POOL.submit(partial(function, *args, **kwargs), QUICK_SECONDS) as job:
        if not job.done.wait(0.1):
            with st.spinner("Working…", show_time=True):
                while not job.done.wait(0.1):
                    _yield()
        return job.result()


def peek(seconds: float, function: Callable[..., T], *args: Any) -> T | None:
    """Like `run`, but None if the result takes longer. The work goes on as long as it is asked for again."""
    with _POOL.submit(partial(function, *args), QUICK_SECONDS) as job:
        return job.result() if job.done.wait(seconds) else None


def run_long(label: str, seconds: float, function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    """Like `run`, for work meant to take up to `seconds`. It shows progress, and can be stopped."""
    return run_each(label, seconds, [partial(function, *args, **kwargs)])[0]


def run_each(
    label: str,
    seconds: float,
    calls: Sequence[partial[T]],
    preview: Callable[[list[T]], object] = lambda _: None,
) -> list[T]:
    """Long calls side by side, under one progress bar. Meanwhile `preview` draws the results so far."""
    key = fingerprint(calls[0])
    place = st.empty()
    if st.session_state.get("stopped") == key:
        row = place.container(horizontal=True, vertical_alignment="center")
        row.text(f"{label}: stopped.")
        row.button("Start again", on_click=st.session_state.pop, args=("stopped",))
        raise Stopped
    with ExitStack() as stack:
        jobs = [stack.enter_context(_POOL.submit(call, 2 * seconds + 30, long=True)) for call in calls]
        start = time.monotonic()
        if not all(job.done.wait(max(start + 0.2 - time.monotonic(), 0)) for job in jobs):
            with place.container():
                row, drawing = st.container(horizontal=True, vertical_alignment="center"), st.empty()
            bar, told_at, drawn_at, drawn = row.empty(), -math.inf, -math.inf, -1
            row.button("Stop", key=f"stop-{key}", on_click=st.session_state.update, args=({"stopped": key},))
            while waiting := [job for job in jobs if not job.done.is_set()]:
                fraction = 1 - sum(1 - job.progress[0] for job in waiting) / len(jobs)
                message = "" if jobs[1:] else waiting[0].progress[1]
                # More often than this would keep a slow browser from finishing the rest of the page.
                if time.monotonic() > told_at + 1:
                    bar.progress(min(max(fraction, 0.0), 1.0), literal(f"{label}… {message}"))
                    told_at = time.monotonic()
                _yield()
                now = time.monotonic()
                # Just before the end, a drawing would only hold up the last one.
                far_off = (now - start) * (1 - fraction) > fraction * PREVIEW_SECONDS
                if far_off and len(jobs) - len(waiting) > drawn and now > drawn_at + PREVIEW_SECONDS:
                    with drawing.container():
                        preview([job.result() for job in jobs if job.done.is_set()])
                    drawn_at, drawn = time.monotonic(), len(jobs) - len(waiting)
                waiting[-1].done.wait(0.25)
            place.empty()
        return [job.result() for job in jobs]


def _yield() -> None:
    """Streamlit ends an outdated run at any read of the session."""
    st.session_state.get("stopped")
