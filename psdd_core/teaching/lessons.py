"""A lesson or a talk: a list of moments, each with some words, something to show, and perhaps a task."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import parse_names
from psdd_core.logic.syntax.parser import parse, parse_ordering, parse_over
from psdd_core.rows import Rows
from psdd_core.sampling.settings import Compression, Override, Settings
from psdd_core.teaching.glossary import glossary
from psdd_core.workspace.links.attachment import TABLE

TOUR, MINE = "tour", "mine"
"""The keys, in links, of the two-minute tour and of the talk that a visitor is writing."""
MOST_MOMENTS = 200
LINKED_PAGES = "explore", "likelihood", "query", "grow", "bdds", "compare"
"""The pages of the app that a moment's link may lead to."""
CONTROLS = (
    "formula", "ordering", "vtree", "event", "given", "p", "pseudocount", "seed", "compress", "rows",
    "example", "prime", "sub",
)  # fmt: skip
"""The fields of a setup that a moment can let the student change."""


@dataclass(frozen=True)
class Setup:
    """The settings of a scene. A lesson gives them, and its moment and the student may change some."""

    scene: str = ""
    """A name in `scenes.SCENES`."""
    at: str = ""
    """The player starts at the first frame of this name or kind."""
    example: str = ""
    """A name in EXAMPLES, which gives the variables, the rows and, unless `formula` is set, the formula."""
    formula: str = ""
    variables: str = ""
    ordering: str = ""
    p: float = 0.0
    compress: Compression = "none"
    vtree: str = "random"
    seed: int = 0
    forget: bool = True
    overrides: tuple[Override, ...] = ()
    whole_columns: bool = False
    """Off unless a lesson asks for it, since a lesson's text describes the circuit that its seed gives."""
    rows: int = 100
    pseudocount: float = 1.0
    event: str = ""
    given: str = ""
    prime: str = "¬Rain"
    sub: str = "Wet: 0.2"
    """The second element of the circuit that the `properties` scene lets the student break."""

    def parsed(self) -> Formula:
        if not self.example:
            return parse(self.formula, parse_names(self.variables))
        example = EXAMPLES[self.example]
        if not self.formula:
            return example.formula
        return Formula(parse_over(self.formula, example.variables), example.variables)

    def settings(self) -> Settings:
        ordering = parse_ordering(self.ordering, self.parsed())
        return Settings(
            ordering,
            marginalize=self.p,
            compress=self.compress,
            vtree=self.vtree,
            seed=self.seed,
            forget=self.forget,
            overrides=self.overrides,
            whole_columns=self.whole_columns,
        )

    def data(self, held_out: int = 0) -> tuple[Rows, Rows]:
        """Returns `self.rows` rows to learn from, and `held_out` other rows to test on."""
        if not self.example:
            raise PsddError(f"The scene {self.scene} needs rows, so its setup must name an example.")
        rows = EXAMPLES[self.example].data(held_out + self.rows)
        return rows[held_out:], rows[:held_out]


class Link(NamedTuple):
    """A state of one of the app's pages, as Share gives it."""

    page: str
    version: str
    """The format of the link."""
    fields: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Moment:
    """One page of a lesson: words, with the scene of its `setup`, the page of its `link`, or neither."""

    title: str
    text: str = ""
    """Markdown, like `task` and `answer`."""
    task: str = ""
    answer: str = ""
    setup: Setup | None = None
    controls: tuple[str, ...] = ()
    """The fields of the setup that the student may change."""
    solution: dict[str, Any] = field(default_factory=dict)
    """The changes to the setup that carry out the task."""
    link: Link | None = None
    at: str = ""
    """The name of the frame to start at, in place of the link's own step."""
    until: str = ""
    """The name of the last frame to present."""
    steps: int = 0
    """The most steps to present, or 0 for no limit."""
    only_my_words: bool = False
    """Whether to present the steps without the app's own sentence for each."""

    @property
    def terms(self) -> list[str]:
        """The glossary's terms that the moment uses."""
        words = " ".join(f"{self.title} {self.text} {self.task} {self.answer}".split())
        return [term for term in glossary() if re.search(rf"\b{term}s?\b", words, re.IGNORECASE)]

    @property
    def has_table(self) -> bool:
        return self.link is not None and TABLE in dict(self.link.fields)


@dataclass(frozen=True)
class Lesson:
    """A lesson of the course, or a talk. The two differ only in how they are used."""

    title: str
    moments: tuple[Moment, ...] = ()
    exercise: str = ""
    """The kind of exercise that practises the lesson, if there is one."""
