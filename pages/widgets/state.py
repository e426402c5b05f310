"""What outlives a page switch, and the part of it that the address holds."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar, cast, get_args

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.widgets import text, work
from psdd_core.circuit.model import Model
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES, Example
from psdd_core.files.formula import formula_from_text
from psdd_core.files.link import read_link, read_overrides, read_value, write_link, write_value
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import natural_order, numbered, parse_names
from psdd_core.logic.notation import text_name
from psdd_core.sampling.settings import Compression, Override, Settings

T = TypeVar("T")

_TOO_LONG = "too-long"


@dataclass
class Kept(Generic[T]):
    """A value that one visitor keeps from page to page. Changing it puts `resets` back to their defaults."""

    name: str
    default: T
    resets: Collection["Kept[Any]"] = ()

    @property
    def value(self) -> T:
        return self._get()

    @value.setter
    def value(self, value: T) -> None:
        if self.resets and value != self.value:
            for other in self.resets:
                other.reset()
        self._set(value)

    def reset(self) -> None:
        self.value = self.default

    def widget(
        self,
        make: Callable[..., Any],
        *args: Any,
        on_change: Callable[[], object] | None = None,
        **options: Any,
    ) -> T:
        """Show the value in an input widget, such as `st.slider`, and return it."""
        key = f"input-{self.name}"

        def changed() -> None:
            self.value = st.session_state[key]
            if on_change:
                on_change()

        # Writing it on every run would wipe out what is being typed. But each page has a widget of its own
        # under this key, and that may still hold the value from the page's last visit.
        context = get_script_run_ctx()
        page = context and context.page_script_hash
        if st.session_state.get(f"page-{key}") != page or st.session_state.get(key, ...) != self.value:
            st.session_state[key] = self.value
        shown = make(*args, key=key, on_change=changed, persist_state="session", **options)
        st.session_state[f"page-{key}"] = page
        # A widget falls back to its own default where a link asks for something that it cannot show.
        if shown != self.value:
            self._set(shown)
        return self.value

    def _get(self) -> T:
        return cast(T, st.session_state.get(f"kept-{self.name}", self.default))

    def _set(self, value: T) -> None:
        st.session_state[f"kept-{self.name}"] = value


@dataclass
class Linked(Kept[T]):
    """A value that the address holds too, so nothing from an upload belongs in it."""

    among: Collection[T] | None = None
    read: Callable[[str, T], T] = read_value

    def _get(self) -> T:
        if (written := _fields().get(self.name)) is None:
            return self.default
        try:
            value = self.read(written, self.default)
            if self.among is not None and value != self.default and value not in self.among:
                raise PsddError(f"“{written[:40]}” is not among its choices.")
        except PsddError as error:
            st.toast(text.literal(f"The link's {self.name} was ignored. {error}"), duration="long")
            del _fields()[self.name]
            return self.default
        return value

    def _set(self, value: T) -> None:
        # A cleared widget gives None, which only an optional number can hold.
        if value == self.default or value is None:
            _fields().pop(self.name, None)
        else:
            _fields()[self.name] = write_value(value)


@contextmanager
def in_address() -> Iterator[None]:
    """Around a page: read the address on arrival and after Back or Forward, and keep it up to date."""
    context = get_script_run_ctx()
    if "link" not in st.session_state or (context and context.is_history_navigation):
        st.session_state["link"] = {}
        with text.errors():
            st.session_state["link"] = _read_address()
    _write_address()
    yield
    _write_address()


def link() -> dict[str, str]:
    """The query parameters that restore this visitor's linked values."""
    spelled_out = {ordering.name: ordering.value} if formula_text.name in _fields() else {}
    return write_link(dict(sorted((_fields() | spelled_out).items())))


def _fields() -> dict[str, str]:
    return cast(dict[str, str], st.session_state.get("link", {}))


def _read_address() -> dict[str, str]:
    if _TOO_LONG in st.query_params:
        if _TOO_LONG not in st.session_state:
            raise PsddError("The formula was too long to fit in this link. Ask for it as a file.")
        return dict(st.session_state[_TOO_LONG])
    fields = read_link(st.query_params.to_dict())
    # The default ordering belongs to the default formula.
    return {ordering.name: ""} | fields if formula_text.name in fields else fields


def _write_address() -> None:
    try:
        parameters = link()
    except PsddError:
        # An old address would mislead, and Back must not lose what was typed.
        parameters, st.session_state[_TOO_LONG] = {_TOO_LONG: "1"}, dict(_fields())
    if parameters != st.query_params.to_dict():
        st.query_params.from_dict(parameters)


class Opened(NamedTuple):
    label: str
    model: Model


def _typed(names: Sequence[str]) -> str:
    return ", ".join(map(text_name, names))


_FIRST = EXAMPLES["slides"]
_PLAIN = Settings()

model = Kept[Opened | None]("model", None)
"""What Query shows in place of the explored circuit."""
step = Linked[int | None]("step", None)
overrides = Linked[tuple[Override, ...]]("overrides", (), resets=(model,), read=read_overrides)
node = Linked[tuple[int, ...]]("node", ())
"""Where Explore looks in a large circuit: the elements passed over, then the node's address."""
_RUN = (overrides, step, node, model)
formula_text = Linked("formula", _FIRST.text, _RUN)
variables = Linked("variables", "", _RUN)
ordering = Linked("ordering", _typed(_FIRST.settings.ordering), _RUN)
marginalize = Linked("p", _PLAIN.marginalize, _RUN)
compress = Linked[Compression]("compress", _PLAIN.compress, _RUN, among=get_args(Compression))
vtree = Linked("vtree", _PLAIN.vtree, _RUN)
max_elements = Linked("budget", _PLAIN.max_elements, _RUN)
seed = Linked("seed", _PLAIN.seed, _RUN)
merge = Linked("merge", _PLAIN.merge, _RUN)
relax = Linked("relax", _PLAIN.relax, _RUN)
guided = Linked("guided", False, _RUN)

# Overrides come last, since setting any of the others clears them.
_SETTINGS: dict[str, Linked[Any]] = {
    "marginalize": marginalize,
    "compress": compress,
    "vtree": vtree,
    "max_elements": max_elements,
    "seed": seed,
    "merge": merge,
    "relax": relax,
    "overrides": overrides,
}


def formula() -> Formula:
    return work.run(formula_from_text, formula_text.value, parse_names(variables.value))


def settings(known: Sequence[str] = ()) -> Settings:
    """The ordering is spelled as in `known`, or else as in the formula."""
    names = parse_names(ordering.value, known or formula().variables)
    return Settings(names, **{name: kept.value for name, kept in _SETTINGS.items()})


def use_settings(chosen: Settings) -> None:
    ordering.value = _typed(chosen.ordering)
    for name, kept in _SETTINGS.items():
        kept.value = getattr(chosen, name)


def use_example(chosen: Example) -> None:
    formula_text.value = chosen.text
    variables.value = _declared(chosen)
    use_settings(chosen.settings)


def example() -> Example | None:
    """The example whose formula and variables are in the boxes."""
    alike = (each for each in EXAMPLES.values() if each.text == formula_text.value)
    return next((each for each in alike if _declared(each) == variables.value), None)


def leave_example() -> None:
    """After an edit of the formula, drop what only an example put in the other boxes and no longer fits."""
    with suppress(PsddError):
        names = set(work.run(formula_from_text, formula_text.value, ()).variables)
        for each in EXAMPLES.values():
            if variables.value == _declared(each) and names and names.isdisjoint(each.variables):
                variables.reset()
        known = set(formula().variables)
        for each in EXAMPLES.values():
            if ordering.value == _typed(each.settings.ordering) and not known >= set(each.settings.ordering):
                ordering.value = ""


def _declared(chosen: Example) -> str:
    if list(chosen.variables) == natural_order(chosen.formula.expr.names()):
        return ""
    count = len(chosen.variables)
    return f"X1..X{count}" if chosen.variables == numbered(count) else _typed(chosen.variables)
