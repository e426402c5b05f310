"""A sheet of exercises and its key, as PDFs to print and as web pages to post."""

import json
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from psdd_core.assets import asset_text
from psdd_core.drawing.export import for_typst, svg_document, typeset
from psdd_core.drawing.static import StaticDrawing
from psdd_core.logic.names import counted
from psdd_core.teaching.exercises import KINDS, UnsuitableError, exercise
from psdd_core.teaching.problems import Material
from psdd_core.teaching.questions import Question

_MOST_REPEATS = 25
"""After so many repeated questions, a formula is taken to have no more of that kind."""
_NOTATION = (
    "¬ is not, ∧ is and, ∨ is or, ⊕ is exclusive or, → is implies, and ↔ is if and only if. "
    "⊤ is always true, and ⊥ is never true."
)
_STYLE = """
body { font: 12pt/1.45 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }
li { break-inside: avoid; margin-bottom: 1.6em } p { margin: .4em 0 }
table { border-collapse: collapse } td, th { border: 1px solid #999; padding: .15em .8em; text-align: left }
svg { max-width: 100%; height: auto } .blank { height: 3em; border-bottom: 1px solid #999 }
.option { margin-right: 2em; white-space: nowrap } .key { border-left: 3px solid; padding-left: .7em }
"""


@dataclass(frozen=True)
class Sheet:
    number: int
    """Anyone who knows the number can make the key, so only the key shows it."""
    questions: Sequence[Question]
    shortfalls: Sequence[str] = ()
    """A sentence for each kind of which the user's formula gave fewer questions than were asked for."""

    def archive(self) -> bytes:
        """Return one zip file with all four documents, so that a key cannot go with another sheet."""
        with ZipFile(buffer := BytesIO(), "w", ZIP_DEFLATED) as archive:
            for name, key in ("sheet", False), ("key", True):
                archive.writestr(f"psdd-{name}.pdf", self.pdf(key))
                archive.writestr(f"psdd-{name}.html", self.html(key))
        return buffer.getvalue()

    def pdf(self, key: bool = False) -> bytes:
        questions = [_pdf_item(question, key) for question in self.questions]
        content = {"title": self._title(key), "key": key, "notation": _NOTATION, "questions": questions}
        return typeset(asset_text("sheet.typ"), {"sheet": json.dumps(content)})

    def html(self, key: bool = False) -> str:
        title, name_line = self._title(key), "" if key else f"<p>Name: {'_' * 40}</p>"
        items = "".join(_html_item(question, key) for question in self.questions)
        return (
            f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
            f"<style>{_STYLE}</style><h1>{title}</h1>{name_line}<p>{_NOTATION}</p><ol>{items}</ol></html>"
        )

    def _title(self, key: bool) -> str:
        return f"PSDD exercises: key to sheet {self.number}" if key else "PSDD exercises"


def make_sheet(kinds: Sequence[str], each: int, number: int, material: Material | None = None) -> Sheet:
    """Pose `each` different questions of every kind, or as many as the user's `material` gives."""
    questions, shortfalls = list[Question](), list[str]()
    for kind in kinds:
        different: dict[Hashable, Question] = {}
        shortfall = ""
        for attempt in range(each + _MOST_REPEATS):
            try:
                question = exercise(kind, f"{number}/{attempt}", material).question
            except UnsuitableError as error:
                shortfall = str(error)
                break
            different.setdefault(question.gist, question)
            if len(different) == each:
                break
        if 0 < len(different) < each:
            shortfall = (
                f"Your formula gave only {counted(len(different), 'question')} for “{KINDS[kind].title}”."
            )
        questions += different.values()
        if shortfall:
            shortfalls.append(shortfall)
    return Sheet(number, questions, shortfalls)


def _pdf_item(question: Question, key: bool) -> dict[str, Any]:
    """Return what assets/sheet.typ needs for one question."""
    figure = StaticDrawing(question.picture).figure() if question.picture else None
    return {
        "given": question.given,
        "picture": figure and {"svg": for_typst(svg_document(figure)), "width": figure.width},
        "table": question.table and [question.table.header, *question.table.rows],
        "asked": question.asked,
        **(
            {"solution": question.solution, "reason": question.reason}
            if key
            else {"options": question.options}
        ),
    }


def _html_item(question: Question, key: bool) -> str:
    parts = [_tags("p", question.given), question.picture]
    if table := question.table:
        rows = [_tags("th", table.header), *(_tags("td", row) for row in table.rows)]
        parts.append(f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>")
    parts.append(f"<p><b>{escape(question.asked)}</b></p>")
    if key:
        parts.append(f'<p class="key"><b>{escape(question.solution)}</b><br>{escape(question.reason)}</p>')
    else:
        parts += [f'<span class="option">☐ {escape(option)}</span> ' for option in question.options]
        parts.append('<div class="blank"></div>')
    return f"<li>{''.join(parts)}</li>"


def _tags(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
