"""A moment's task in the Course: the controls that the student may change, and the answer."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import streamlit as st

from pages.widgets import state, talks, text
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.link import read_overrides
from psdd_core.sampling.settings import Compression, Override
from psdd_core.teaching.lessons import Moment, Setup
from psdd_core.workspace.editing import ordering_in_force

_segments = partial(st.segmented_control, required=True)
_WIDGETS: dict[str, Callable[..., Any]] = {
    "formula": partial(st.text_input, "Formula"),
    "ordering": partial(st.text_input, "Prime ordering"),
    "vtree": partial(st.text_input, "Vtree"),
    "event": partial(st.text_input, "Question"),
    "given": partial(st.text_input, "Given", placeholder="nothing"),
    "p": partial(st.number_input, "Marginalize p", 0.0, 1.0, step=0.25, format="%g"),
    "pseudocount": partial(st.number_input, "Pseudocount α", 0.0, 1000.0, step=1.0, format="%g"),
    "seed": partial(st.number_input, "Seed", 0),
    "compress": partial(_segments, "Compression"),
    "rows": partial(_segments, "Rows to learn from", format_func="{:,}".format),
    "example": partial(st.selectbox, "Example", format_func=lambda name: EXAMPLES[name].title),
    "prime": partial(_segments, "Second prime", format_func=text.literal),
    "sub": partial(_segments, "Second sub", format_func=text.literal),
}
"""A widget for each name in `teaching.lessons.CONTROLS`."""
_OPTIONS: dict[str, Sequence[Any]] = {
    "compress": get_args(Compression),
    "rows": (10, 100, 1_000, 10_000),
    "example": ("paths", "rankings", "exactly", "phi8"),
    "prime": ("¬Rain", "Rain: 0.5"),
    "sub": ("Wet: 0.2", "nothing", "Wet: 0.2 × Rain: 0.2"),
}


def _position() -> Hashable:
    return talks.lesson_key.value, talks.moment_number.value


class Task:
    """What the student has done on one moment. The address holds it, until the student turns the page."""

    def __init__(self, moment: Moment) -> None:
        self.moment = moment
        self.controls = {
            name: state.Linked(f"lesson-{name}", getattr(moment.setup, name), _position, self._options(name))
            for name in moment.controls
        }
        self.step = state.Linked[int | None]("lesson-step", None, self._entries)
        self.overrides = state.Linked[tuple[Override, ...]](
            "lesson-overrides",
            moment.setup.overrides if moment.setup else (),
            self._entries,
            read=read_overrides,
        )
        self.is_answered = state.Linked("lesson-answer", False, self._entries)

    @property
    def setup(self) -> Setup | None:
        """The moment's setup, with the student's changes."""
        if (setup := self.moment.setup) is None:
            return None
        if self.is_answered.value:
            setup = replace(setup, **self.moment.solution)
        changes = {name: control.value for name, control in self.controls.items()}
        return replace(setup, overrides=self.overrides.value, **changes)

    def show(self) -> None:
        moment = self.moment
        if not (moment.task or moment.answer or moment.controls):
            return
        with st.container(border=True, gap="xsmall", key="lesson-task"):
            if moment.task:
                talks.words(f"**Try it.** {moment.task}")
            for name, control in self.controls.items():
                if name == "ordering":
                    state.Kept(control.name, self._ordering()).widget(_WIDGETS[name], commit=self._reorder)
                else:
                    control.widget(_WIDGETS[name], *filter(None, [self._options(name)]))
            if "example" in self.controls and (example := EXAMPLES.get(self.controls["example"].value)):
                st.caption(example.story)
            if self.is_answered.value:
                talks.words(moment.answer, is_answer=True)
            elif moment.answer or moment.solution:
                st.button("Show the answer", on_click=self._solve)

    def _entries(self) -> Hashable:
        """The moment and its controls' values. When they change, the step and the answer are reset."""
        return _position(), *(control.value for control in self.controls.values())

    def _options(self, name: str) -> Sequence[Any] | None:
        """The usual options of a control, and any others that the moment itself uses."""
        if name not in _OPTIONS:
            return None
        own = getattr(self.moment.setup, name), self.moment.solution.get(name)
        options = list(dict.fromkeys([*_OPTIONS[name], *filter(None, own)]))
        return sorted(options) if name == "rows" else options

    def _solve(self) -> None:
        for name, control in self.controls.items():
            control.value = self.moment.solution.get(name, control.default)
        self.overrides.value = self.moment.solution.get("overrides", self.overrides.default)
        self.step.value, self.is_answered.value = None, True

    def _reorder(self, typed: str) -> None:
        self.controls["ordering"].value, self.overrides.value = typed, ()

    def _ordering(self) -> str:
        """The text for the box Prime ordering, including any rearrangement made in the player."""
        setup = self.setup
        assert setup
        with suppress(PsddError):
            if setup.overrides:
                return ordering_in_force(setup.ordering, setup.overrides, setup.parsed())
        return setup.ordering
