"""A printable sheet of exercises, and its key."""

from collections.abc import Iterable, Sequence
from html import escape
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from psdd_core.teaching.exercises import exercise
from psdd_core.teaching.questions import Question

_STYLE = """
body { font: 12pt/1.45 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }
li { break-inside: avoid; margin-bottom: 1.6em } p { margin: .4em 0 }
table { border-collapse: collapse } td, th { border: 1px solid #999; padding: .15em .8em; text-align: left }
svg { max-width: 100%; height: auto } .blank { height: 3em; border-bottom: 1px solid #999 }
.option { margin-right: 2em; white-space: nowrap } .key { border-left: 3px solid; padding-left: .7em }
"""


def sheet_and_key(kinds: Sequence[str], each: int, seed: int) -> bytes:
    """Both in one zip file, so that a key cannot go with another sheet."""
    with ZipFile(buffer := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("psdd-sheet.html", sheet(kinds, each, seed))
        archive.writestr("psdd-key.html", sheet(kinds, each, seed, key=True))
    return buffer.getvalue()


def sheet(kinds: Sequence[str], each: int, seed: int, key: bool = False) -> str:
    """One HTML page with `each` exercises of every kind. The seed gives the key, so only the key names it."""
    questions = [exercise(kind, f"{seed}/{number}").question for kind in kinds for number in range(each)]
    title = f"PSDD exercises: key to sheet {seed}" if key else "PSDD exercises"
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
        f"<h1>{title}</h1>{'' if key else '<p>Name: ' + '_' * 40 + '</p>'}"
        "<p>¬ is not, ∧ is and, ∨ is or, ⊕ is exclusive or, → is implies, and ↔ is if and only if. "
        "⊤ is always true, and ⊥ is never true.</p>"
        f"<ol>{''.join(_item(question, key) for question in questions)}</ol></html>"
    )


def _item(question: Question, key: bool) -> str:
    parts = [_each("p", question.given), question.picture]
    if table := question.table:
        rows = [_each("th", table.header), *(_each("td", row) for row in table.rows)]
        parts.append(f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>")
    parts.append(f"<p><b>{escape(question.asked)}</b></p>")
    if key:
        parts.append(f'<p class="key"><b>{escape(question.solution)}</b><br>{escape(question.reason)}</p>')
    else:
        parts += [f'<span class="option">☐ {escape(option)}</span> ' for option in question.options]
        parts.append('<div class="blank"></div>')
    return f"<li>{''.join(parts)}</li>"


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
