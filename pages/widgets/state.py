"""One visitor's state, and the widgets that show and change it.

The state has two parts. The `Workspace` decides the circuit. View settings, such as the step in Explore, only
decide what is shown. A page binds a widget to a value with one of four classes:

- `Field("seed").widget(st.number_input, "Seed")` shows a field of the workspace.
- `Kept` is a view setting that lasts for the visit.
- `Linked` is a view setting that is also stored in the page's URL.
- `LinkedUnlessPrivate` is a linked setting that stays out of the address if it may name an upload's columns.

Streamlit's own widget state is never the source of truth. `commit_controls` copies what the user has entered
into the state, and each run draws the widgets from the state.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar, cast

import streamlit as st

from pages.widgets import text, work
from psdd_core.errors import PsddError
from psdd_core.files.link import read_value, write_value
from psdd_core.workspace.editing import with_rearrangement, with_suggestions_updated
from psdd_core.workspace.links.attachment import PRIVATE
from psdd_core.workspace.links.link import read_field
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.workspace import ByHand, Workspace

T = TypeVar("T")

_BY_HAND: dict[ByHand, str] = {"overrides": "choices by hand", "moves": "moves", "edits": "edited weights"}
_PROBLEM = attrgetter("formula", "variables", "uses_upload", "upload_checksums")
"""The fields that decide whether an example's suggestions still fit."""


class SettingValue(NamedTuple):
    """A view setting's value. It applies as long as `about()` returns the `subject` that it was set for.

    A value that has just been read from a link has no `about` yet, and applies until it is given one.
    """

    value: Any
    about: Callable[[], Hashable] | None = None
    subject: Hashable = None

    @property
    def applies(self) -> bool:
        return self.about is None or self.about() == self.subject


class PrivateValue(NamedTuple):
    """A view setting that was entered on an upload, written as a link would hold it."""

    written: str
    table: Hashable
    """The `table_key` of the workspace at that time."""


@dataclass
class Control:
    """A widget as it was last drawn."""

    key: str
    page: str
    state_value: Any
    """The value in the state that the widget was drawn for."""
    widget_value: Any
    """The value in the widget. It differs from `state_value` if the widget cannot show that value."""
    commit: Callable[[Any], None]


@dataclass
class Visit:
    """All that the server remembers of one browser tab."""

    workspace: Workspace = field(default_factory=Workspace)
    kept: dict[str, SettingValue] = field(default_factory=dict)
    linked: dict[str, SettingValue] = field(default_factory=dict)
    private: dict[str, PrivateValue] = field(default_factory=dict)
    controls: dict[str, Control] = field(default_factory=dict)
    controls_made: int = 0
    widget_changes: int = 0
    """How many times the user has changed a widget."""
    files_wanted: set[str] = field(default_factory=set)
    """The keys of the download buttons that were clicked, and whose files are still to be made."""
    drawn: tuple[Workspace, int] | None = None
    """The `workspace` and `widget_changes` that the page on screen was drawn for. None during a run."""
    page: str = ""
    resolved: list[Resolved] = field(default_factory=list)
    """The `Resolved` objects that this run has made. They drop their large results when the run ends."""


_borrowed: ContextVar[Visit | None] = ContextVar("borrowed", default=None)


def visit() -> Visit:
    return _borrowed.get() or _own_visit()


def _own_visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return cast(Visit, st.session_state["visit"])


def workspace() -> Workspace:
    return visit().workspace


def use(changed: Workspace, by_a_control: bool = False) -> None:
    """Make this the visitor's workspace, and tell the visitor if choices by hand were set aside.

    `by_a_control` says that the user changed one thing, so an ordering rearranged by hand is carried over.
    Otherwise, as with a link, the new workspace describes its whole circuit.
    """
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
            text.notice(
                f"Your {words} were made for the previous circuit. Undo this change to get them back."
            )


def change(**changes: Any) -> None:
    """Change fields of the visitor's workspace."""
    use(workspace().change(**changes), by_a_control=True)


def resolved(**changes: Any) -> Resolved:
    """The visitor's workspace, ready to give its rows and circuit. The `changes` apply to this copy alone."""
    visit().resolved.append(made := Resolved(workspace().change(**changes), work))
    return made


@contextmanager
def on_page(page: str) -> Iterator[None]:
    """Wraps each run of a page: takes the user's entries first, and frees memory afterwards."""
    commit_controls()
    _drop_removed_uploads()
    now = visit()
    now.page, now.drawn = page, None
    try:
        yield
        now.files_wanted.clear()
        now.drawn = now.workspace, now.widget_changes
    finally:
        # Callbacks outlive the run, and would keep a copy of every visitor's table in memory.
        while now.resolved:
            now.resolved.pop().forget()
        _drop_removed_uploads()


@contextmanager
def borrowed(other: Visit) -> Iterator[None]:
    """Run the block with `other` as the current `Visit`. A talk uses this to draw a saved page.

    Any upload that only `other` has must also be the value of one of the visitor's `Kept` settings.
    """
    _drop_removed_uploads()
    token = _borrowed.set(other)
    try:
        yield
    finally:
        _borrowed.reset(token)
        while other.resolved:
            other.resolved.pop().forget()
        for control in other.controls.values():
            st.session_state.pop(control.key, None)


def _drop_removed_uploads() -> None:
    """Delete from the server the files that this visitor has removed or replaced."""
    now = _own_visit()
    uploads = now.workspace.uploads, *now.workspace.earlier_uploads
    files = [file for each in uploads for file in (each.train, each.test)]
    work.keep_only([*files, now.workspace.stored_model, *(stored.value for stored in now.kept.values())])


def catch_up() -> None:
    """Run the whole page again if the state has changed since the page was drawn. Call this in a fragment.

    The browser may send a click from elsewhere on the page together with a fragment's event. Streamlit then
    runs only the fragment, and the page would not show the click.
    """
    _drop_removed_uploads()
    now = visit()
    if now.drawn and (now.files_wanted or now.drawn != (now.workspace, now.widget_changes)):
        st.rerun()


def commit_controls() -> None:
    """Copy the user's entries from the widgets into the state. An interrupted run loses no entry."""
    for control in list(visit().controls.values()):
        if (entered := st.session_state.get(control.key, control.widget_value)) != control.widget_value:
            control.commit(entered)
            control.state_value = control.widget_value = entered
            visit().widget_changes += 1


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
        """Show the value in a widget such as `st.slider`, and return the value shown.

        An entry is passed to `commit` if that is given, and otherwise to `set`.
        """
        now, value = visit(), self.value
        control = now.controls.get(self.name)
        # The browser sends a hidden widget's old value again. So a value that has changed in any other way
        # than through its widget gets a new widget, and the old widget is ignored.
        if control is None or (control.page, control.state_value) != (now.page, value):
            if control:
                st.session_state.pop(control.key, None)
            now.controls_made += 1
            key = f"input-{self.name}-{now.controls_made}"
            st.session_state[key] = value
            control = now.controls[self.name] = Control(key, now.page, value, value, self.set)

        def entered(new: T) -> None:
            # A cleared widget gives None. Only an optional number, made with a `value` option, may hold that.
            if new is not None or "value" in (getattr(make, "keywords", {}) | options):
                (commit or self.set)(new)

        control.commit = entered
        shown = make(*args, key=control.key, on_change=commit_controls, persist_state="session", **options)
        control.widget_value = shown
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
    """A view setting that lasts for the visit.

    `about` returns whatever the value refers to, such as the key of a circuit for a step of that circuit.
    While `about` returns something else than it did when the value was set, the setting has its default.
    """

    name: str
    default: T
    about: Callable[[], Hashable] = lambda: None

    def reset(self) -> None:
        self.value = self.default

    def _get(self) -> T:
        stored = visit().kept.get(self.name)
        return cast(T, stored.value) if stored and stored.applies else self.default

    def set(self, value: T) -> None:
        visit().kept[self.name] = SettingValue(value, self.about, self.about())


@dataclass
class Linked(Kept[T]):
    """A view setting that the address holds too, so it must never hold text from an upload."""

    among: Collection[T] | None = None
    read: Callable[[str, T], T] = read_value

    def _get(self) -> T:
        linked = visit().linked
        if (stored := linked.get(self.name)) is None or not stored.applies:
            return self.default
        if stored.about is None:
            linked[self.name] = SettingValue(stored.value, self.about, self.about())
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
            visit().linked[self.name] = SettingValue(write_value(value), self.about, self.about())


class LinkedUnlessPrivate(Linked[T]):
    """A view setting that names variables or values. With an upload, it is kept out of the address."""

    def _get(self) -> T:
        if (stored := visit().private.get(self.name)) is None:
            return super()._get()
        try:
            return cast(T, read_field(self.name, stored.written, self.default, self.among, self.read))
        except PsddError as error:
            text.notice(str(error))
            del visit().private[self.name]
            return self.default

    def set(self, value: T) -> None:
        visit().private.pop(self.name, None)
        if workspace().private:
            use_private_fields({PRIVATE + self.name: write_value(value)})
        super().set(self.default if workspace().private else value)


def private_fields() -> dict[str, str]:
    """The private view settings that were entered on the present table, as the fields of a link."""
    table = workspace().table_key
    return {PRIVATE + name: each.written for name, each in visit().private.items() if each.table == table}


def use_private_fields(fields: Mapping[str, str]) -> None:
    """Set the private view settings that are among these fields of a link."""
    for name, written in fields.items():
        if name.startswith(PRIVATE):
            visit().private[name.removeprefix(PRIVATE)] = PrivateValue(written, workspace().table_key)
