"""One visitor's workspace and view settings, and the controls that show them."""

from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar, cast

import streamlit as st

from pages.widgets import text, work
from psdd_core.errors import PsddError
from psdd_core.files.link import read_value, write_value
from psdd_core.workspace.editing import with_rearrangement, with_suggestions_updated
from psdd_core.workspace.links.link import read_field
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.workspace import ByHand, Workspace

T = TypeVar("T")

_BY_HAND: dict[ByHand, str] = {"overrides": "choices by hand", "moves": "moves", "edits": "edited weights"}
_PROBLEM = attrgetter("formula", "variables", "uses_upload", "upload_checksums")


class Stored(NamedTuple):
    """A view setting's value, which counts while `about` gives `subject`. A new link's has neither yet."""

    value: Any
    about: Callable[[], Hashable] | None = None
    subject: Hashable = None

    @property
    def applies(self) -> bool:
        return self.about is None or self.about() == self.subject


@dataclass
class Control:
    """A widget as it was last drawn."""

    key: str
    page: str
    stands_for: Any
    holds: Any
    """The same, unless the widget cannot show that."""
    commit: Callable[[Any], None]


@dataclass
class Visit:
    workspace: Workspace = field(default_factory=Workspace)
    kept: dict[str, Stored] = field(default_factory=dict)
    linked: dict[str, Stored] = field(default_factory=dict)
    controls: dict[str, Control] = field(default_factory=dict)
    controls_made: int = 0
    entries_taken: int = 0
    files_wanted: set[str] = field(default_factory=set)
    drawn: tuple[Workspace, int] | None = None
    """The workspace and the entries taken, once a run of the whole page has ended."""
    page: str = ""
    resolved: list[Resolved] = field(default_factory=list)


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return cast(Visit, st.session_state["visit"])


def workspace() -> Workspace:
    return visit().workspace


def use(changed: Workspace, by_a_control: bool = False) -> None:
    """A control changes one thing. Anything else, such as a link, brings a whole circuit of its own."""
    before = workspace()
    if _PROBLEM(before) != _PROBLEM(changed):
        changed = with_suggestions_updated(changed, work)
    if by_a_control:
        changed = with_rearrangement(before, changed, work)
    visit().workspace = changed
    aside = dict(changed.set_aside)
    for name, words in _BY_HAND.items():
        gone = before.basis(name) != changed.basis(name) and before.basis(name) in aside
        if gone and len(getattr(before, name)) > len(getattr(changed, name)):
            text.notice(f"Your {words} belong to the circuit before this change. They return with it.")


def change(**changes: Any) -> None:
    use(workspace().change(**changes), by_a_control=True)


def resolved(**changes: Any) -> Resolved:
    visit().resolved.append(made := Resolved(workspace().change(**changes), work))
    return made


@contextmanager
def on_page(page: str) -> Iterator[None]:
    commit_controls()
    _drop_removed_uploads()
    now = visit()
    now.page, now.drawn = page, None
    try:
        yield
        now.files_wanted.clear()
        now.drawn = now.workspace, now.entries_taken
    finally:
        # Callbacks outlive the run, and would keep a copy of every visitor's table in memory.
        while now.resolved:
            now.resolved.pop().forget()
        _drop_removed_uploads()


def _drop_removed_uploads() -> None:
    """Delete from the server the files that this visitor has removed or replaced."""
    now = visit()
    uploads = now.workspace.uploads, *now.workspace.earlier_uploads
    files = [file for each in uploads for file in (each.train, each.test)]
    work.keep_only([*files, now.workspace.stored_model, *(stored.value for stored in now.kept.values())])


def catch_up() -> None:
    """For a fragment. The browser may join a click elsewhere to its message, and then only it would run."""
    _drop_removed_uploads()
    now = visit()
    if now.drawn and (now.files_wanted or now.drawn != (now.workspace, now.entries_taken)):
        st.rerun()


def commit_controls() -> None:
    """Take over what the user has entered. A run that is cut short leaves the rest to the next."""
    for control in list(visit().controls.values()):
        if (entered := st.session_state.get(control.key, control.holds)) != control.holds:
            control.commit(entered)
            control.stands_for = control.holds = entered
            visit().entries_taken += 1


class Shown(Generic[T]):
    """A value that an input widget can show."""

    name: str

    @property
    def value(self) -> T:
        return self._get()

    @value.setter
    def value(self, value: T) -> None:
        self.set(value)

    def widget(
        self,
        make: Callable[..., Any],
        *args: Any,
        commit: Callable[[T], object] | None = None,
        **options: Any,
    ) -> T:
        """Show the value in a widget such as `st.slider`, and return it. `commit` replaces `set`."""
        now, value = visit(), self.value
        control = now.controls.get(self.name)
        # The browser sends a hidden widget's old value again. So a value that has changed in any other way
        # than through its widget gets a new widget, and the old one is never heard.
        if control is None or (control.page, control.stands_for) != (now.page, value):
            if control:
                st.session_state.pop(control.key, None)
            now.controls_made += 1
            key = f"input-{self.name}-{now.controls_made}"
            st.session_state[key] = value
            control = now.controls[self.name] = Control(key, now.page, value, value, self.set)

        def entered(new: T) -> None:
            # A cleared widget gives None, which only an optional number can hold.
            if new is not None or "value" in (getattr(make, "keywords", {}) | options):
                (commit or self.set)(new)

        control.commit = entered
        shown = make(*args, key=control.key, on_change=commit_controls, persist_state="session", **options)
        control.holds = shown
        return cast(T, shown)

    def _get(self) -> T:
        raise NotImplementedError

    def set(self, value: T) -> None:
        raise NotImplementedError


class Field(Shown[Any]):
    """A field of the workspace. `where` tells apart two widgets for it on one page."""

    def __init__(self, field: str, where: str = "") -> None:
        self.field, self.name = field, f"{where}{field}"

    def _get(self) -> Any:
        return getattr(workspace(), self.field)

    def set(self, value: Any) -> None:
        change(**{self.field: value})


@dataclass
class Kept(Shown[T]):
    """A view setting: no part of the circuit. It has its default while `about` gives another subject."""

    name: str
    default: T
    about: Callable[[], Hashable] = lambda: None

    def reset(self) -> None:
        self.value = self.default

    def _get(self) -> T:
        stored = visit().kept.get(self.name)
        return cast(T, stored.value) if stored and stored.applies else self.default

    def set(self, value: T) -> None:
        visit().kept[self.name] = Stored(value, self.about, self.about())


@dataclass
class Linked(Kept[T]):
    """A view setting that the address holds too, so nothing from an upload belongs in it."""

    among: Collection[T] | None = None
    read: Callable[[str, T], T] = read_value

    def _get(self) -> T:
        linked = visit().linked
        if (stored := linked.get(self.name)) is None or not stored.applies:
            return self.default
        if stored.about is None:
            linked[self.name] = Stored(stored.value, self.about, self.about())
        try:
            return cast(T, read_field(self.name, stored.value, self.default, self.among, self.read))
        except PsddError as error:
            text.notice(str(error))
            del linked[self.name]
            return self.default

    def set(self, value: T) -> None:
        if value == self.default:
            visit().linked.pop(self.name, None)
        else:
            visit().linked[self.name] = Stored(write_value(value), self.about, self.about())


class LinkedUnlessPrivate(Linked[T]):
    """One that names variables or values. What is entered over an upload's names stays out of the address."""

    @property
    def _private(self) -> Kept[T | None]:
        return Kept(f"private-{self.name}", None)

    def _get(self) -> T:
        return super()._get() if (private := self._private.value) is None else private

    def set(self, value: T) -> None:
        private = workspace().private
        self._private.set(value if private else None)
        super().set(self.default if private else value)
