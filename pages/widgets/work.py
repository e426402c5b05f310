"""How pages run heavy work: in worker processes, so that no visitor can hold up another.

Results are cached. A result may hold the contents of the visitor's uploads, so it is deleted with them.
"""

import math
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets.text import literal
from psdd_core.server.network import prevent_address_lookups
from psdd_core.server.pool import Job, fingerprint, shared_pool
from psdd_core.workspace.on_disk import OnDisk, StoredModel, Upload

T = TypeVar("T")

QUICK_SECONDS = 10
"""The processor time that an interactive call may take."""
PREVIEW_SECONDS = 3
"""A preview of unfinished work stays at least this long, so that it can be read."""
_POOL = shared_pool()
_caching = ContextVar("caching", default=True)

prevent_address_lookups()  # `psdd-explorer` has done this already, but `streamlit run app.py` has not.


class Stopped(Exception):
    """The user stopped the work. The page ends there, unless it has something else to show."""


def run(function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    """Return the function's result, from the cache or from a worker."""
    with _submit(partial(function, *args, **kwargs), QUICK_SECONDS) as job:
        if not job.done.wait(0.1):
            with st.spinner("Working…", show_time=True):
                while not job.done.wait(0.1):
                    _stop_if_outdated()
        return job.result()


def peek(seconds: float, function: Callable[..., T], *args: Any) -> T | None:
    """Like `run`, but return None after `seconds`. The work goes on as long as the page keeps asking."""
    with _submit(partial(function, *args), QUICK_SECONDS) as job:
        return job.result() if job.done.wait(seconds) else None


def run_long(label: str, seconds: float, function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    """Like `run`, for work that should take up to `seconds`. It shows a progress bar and a Stop button."""
    return run_each(label, seconds, [partial(function, *args, **kwargs)])[0]


def run_each(
    label: str,
    seconds: float,
    calls: Sequence[partial[T]],
    preview: Callable[[list[T]], object] = lambda _: None,
) -> list[T]:
    """Run long calls in parallel, under one progress bar. Meanwhile `preview` draws the results so far."""
    key = fingerprint(calls[0])
    placeholder = st.empty()
    if st.session_state.get("stopped") == key:
        row = placeholder.container(horizontal=True, vertical_alignment="center")
        row.text(f"{label}: stopped.")
        row.button("Start again", on_click=st.session_state.pop, args=("stopped",))
        raise Stopped
    with ExitStack() as stack:
        jobs = [stack.enter_context(_submit(call, 2 * seconds + 30, long=True)) for call in calls]
        start = time.monotonic()
        if not all(job.done.wait(max(start + 0.2 - time.monotonic(), 0)) for job in jobs):
            with placeholder.container():
                row, drawing = st.container(horizontal=True, vertical_alignment="center"), st.empty()
            bar = row.empty()
            row.button("Stop", key=f"stop-{key}", on_click=st.session_state.update, args=({"stopped": key},))
            _show_progress(label, jobs, bar, drawing, preview)
            placeholder.empty()
        return [job.result() for job in jobs]


@contextmanager
def in_background(seconds: float, call: partial[Any]) -> Iterator[bool]:
    """Keep a long call running during this block, so that a later `run_long` of it has less to wait for.

    Yields True if the call is still running, and False if its result was in the cache.
    """
    with _submit(call, 2 * seconds + 30, long=True) as job:
        yield not job.done.is_set()


def keep_only(values: Iterable[object]) -> None:
    """Delete the uploads that this visitor had before but no longer has, and the results cached with them.

    The visitor's uploads are the tables and private models among `values`. Other values are ignored.
    """
    uploads = {
        value
        for value in values
        if isinstance(value, Upload) or (isinstance(value, StoredModel) and value.private)
    }
    known = _uploads()
    for removed in known.keys() - uploads:
        known.pop(removed).detach()
        removed.discard()
        _POOL.forget(removed.content_key)
    for added in uploads - known.keys():
        known[added] = weakref.finalize(added, _forget_after_session, added.content_key)
        known[added].atexit = False


@contextmanager
def uncached() -> Iterator[None]:
    """Cache no result inside this block. It is for reading a file, which may never become an upload."""
    token = _caching.set(False)
    try:
        yield
    finally:
        _caching.reset(token)


def _submit(call: partial[T], seconds: float, long: bool = False) -> AbstractContextManager[Job[T]]:
    # Rows and models do not record which table they came from, so a result is tied to all the uploads.
    keys = [upload.content_key for upload in _uploads()]
    return _POOL.submit(call, seconds, long, uploads=keys, cache=_caching.get())


def _uploads() -> "dict[OnDisk, weakref.finalize[Any, Any]]":
    """The visitor's uploads, each with a finalizer that runs if the session ends while it is still here."""
    uploads: dict[OnDisk, weakref.finalize[Any, Any]] = st.session_state.setdefault("uploads", {})
    return uploads


def _forget_after_session(key: str) -> None:
    # The garbage collector may call this in a thread that holds the pool's lock.
    threading.Thread(target=_POOL.forget, args=(key,), daemon=True).start()


def _show_progress(
    label: str,
    jobs: Sequence[Job[T]],
    bar: DeltaGenerator,
    drawing: DeltaGenerator,
    preview: Callable[[list[T]], object],
) -> None:
    """Keep the progress bar and the preview up to date until all the jobs are done."""
    start, bar_drawn_at, preview_drawn_at, previewed = time.monotonic(), -math.inf, -math.inf, -1
    while waiting := [job for job in jobs if not job.done.is_set()]:
        fraction = 1 - sum(1 - job.progress[0] for job in waiting) / len(jobs)
        message = waiting[0].progress[1] if len(jobs) == 1 else ""
        # More frequent updates would keep a slow browser from finishing the rest of the page.
        if time.monotonic() > bar_drawn_at + 1:
            bar.progress(min(max(fraction, 0.0), 1.0), literal(f"{label}… {message}"))
            bar_drawn_at = time.monotonic()
        _stop_if_outdated()
        now, finished = time.monotonic(), len(jobs) - len(waiting)
        # A preview drawn just before the end would only delay the final drawing.
        end_is_far = (now - start) * (1 - fraction) > fraction * PREVIEW_SECONDS
        if end_is_far and finished > previewed and now > preview_drawn_at + PREVIEW_SECONDS:
            with drawing.container():
                preview([job.result() for job in jobs if job.done.is_set()])
            preview_drawn_at, previewed = time.monotonic(), finished
        waiting[-1].done.wait(0.25)


def _stop_if_outdated() -> None:
    """End this run of the page if the user has changed an input. Streamlit checks at any session access."""
    st.session_state.get("stopped")
