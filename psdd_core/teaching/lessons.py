"""The course: one file in assets/lessons for each lesson, a few pages each."""

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from psdd_core.assets import ASSETS
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.logic.formula import Formula
from psdd_core.logic.names import parse_names
from psdd_core.logic.syntax.parser import parse, parse_ordering, parse_over
from psdd_core.rows import Rows
from psdd_core.sampling.settings import Compression, Override, Settings
from psdd_core.teaching.glossary import glossary


@dataclass(frozen=True)
class Setup:
    """All that determines what stands beside a page. A lesson, its page and the student each change some."""

    scene: str = ""
    """A name in `scenes.SCENES`."""
    at: str = ""
    """The player starts at the first frame of this name or kind."""
    example: str = ""
    """A name in EXAMPLES, for the variables, the data and, unless one is given, the formula."""
    formula: str = ""
    variables: str = ""
    ordering: str = ""
    p: float = 0.0
    compress: Compression = "none"
    vtree: str = "random"
    seed: int = 0
    overrides: tuple[Override, ...] = ()
    whole_columns: bool = False
    """Off unless a lesson asks for it, since a lesson's text describes the circuit that its seed gives."""
    rows: int = 100
    pseudocount: float = 1.0
    event: str = ""
    given: str = ""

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
            overrides=self.overrides,
            whole_columns=self.whole_columns,
        )

    def data(self, held_out: int = 0) -> tuple[Rows, Rows]:
        """Rows to learn from, and others to test on."""
        rows = EXAMPLES[self.example].data(held_out + self.rows)
        return rows[held_out:], rows[:held_out]


@dataclass(frozen=True)
class Page:
    title: str
    text: str
    """Markdown, like `task` and `answer`."""
    task: str
    answer: str
    setup: Setup
    controls: tuple[str, ...]
    """The fields of the setup that the student may change."""
    solution: dict[str, Any]
    """The changes to the setup that carry out the task."""

    @property
    def terms(self) -> list[str]:
        """The glossary's terms that the page uses."""
        words = " ".join(f"{self.title} {self.text} {self.task} {self.answer}".split())
        return [term for term in glossary() if re.search(rf"\b{term}s?\b", words, re.IGNORECASE)]


@dataclass(frozen=True)
class Lesson:
    title: str
    pages: tuple[Page, ...]
    exercise: str
    """The kind of exercise that practises it, if any."""


@cache
def course() -> tuple[Lesson, ...]:
    return tuple(map(_read, sorted((ASSETS / "lessons").glob("*.toml"))))


def _read(path: Path) -> Lesson:
    file = tomllib.loads(path.read_text(encoding="utf-8"))
    common = Setup(**file.get("setup", {}))
    pages = (
        Page(
            **{part: page[part].strip() for part in ("title", "text", "task", "answer")},
            setup=replace(common, **page.get("setup", {})),
            controls=tuple(page.get("controls", ())),
            solution=_solution(page.get("solution", {})),
        )
        for page in file["page"]
    )
    return Lesson(file["title"], tuple(pages), file.get("exercise", ""))


def _solution(changes: dict[str, Any]) -> dict[str, Any]:
    """`override` is a choice at the root: what is chosen, where, and the answer."""
    if "override" in changes:
        choice, where, answer = changes.pop("override")
        changes["overrides"] = (Override((), choice, where, tuple(answer)),)
    return changes
