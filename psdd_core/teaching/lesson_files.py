"""Reads and writes the TOML file of a lesson or a talk. docs/teaching.md describes the format."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from difflib import get_close_matches
from typing import Any, get_type_hints
from urllib.parse import parse_qsl, quote, urlsplit

import msgspec
import tomli_w

from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.link import VERSION, read_link, read_overrides, write_value
from psdd_core.files.text import decode
from psdd_core.logic.names import listed
from psdd_core.teaching.exercises import KINDS
from psdd_core.teaching.lessons import CONTROLS, LINKED_PAGES, MOST_MOMENTS, Lesson, Link, Moment, Setup
from psdd_core.teaching.scenes import SCENES
from psdd_core.workspace.links.attachment import NAME, READING, TABLE, TEST, is_attached, read_options
from psdd_core.workspace.links.link import with_link
from psdd_core.workspace.workspace import Workspace

MOST_BYTES = 20_000_000

_WORDS = "title", "text", "task", "answer"
_TABLE_KEYS = {"table": TABLE, "test": TEST}
"""A page's keys that refer to a [[table]] by its number, and the link's fields that they fill."""
_FILE_TYPES = {
    "title": str,
    "exercise": str,
    "setup": dict,
    "page": list[dict[str, Any]],
    "table": list[dict[str, Any]],
}
_PAGE_TYPES = {
    **dict.fromkeys((*_WORDS, "link", "at", "until"), str),
    **dict.fromkeys((*_TABLE_KEYS, "steps"), int),
    "only_my_words": bool,
    "setup": dict,
    "solution": dict,
    "controls": tuple[str, ...],
}
_SETUP_TYPES = get_type_hints(Setup) | {"overrides": str, "override": tuple[str, str, tuple[int, ...]]}
_RANGES = {
    "p": (0, 1),
    "pseudocount": (0, 1000),
    "rows": (1, 100_000),
    "seed": (0, 2**53 - 1),
    "steps": (0, 10**6),
}


def read_lesson(content: bytes, name: str) -> Lesson:
    """The lesson in a file. A mistake raises an error that names the file and the place in it.

    >>> read_lesson(b'title = "T"\\n[[page]]\\ntitle = "One"\\ntxet = "Hello"', "t.toml")
    Traceback (most recent call last):
    psdd_core.errors.PsddError: t.toml, [[page]] 1 (“One”): txet is not a known key. Did you mean text?
    """
    if len(content) > MOST_BYTES:
        raise PsddError(f"{name} is too large for a lesson. The limit is {MOST_BYTES // 10**6} MB.")
    text = decode(content, name)
    with _located(name):
        try:
            written = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise PsddError(f"This is not a lesson in TOML. {error}.") from None
        file = _typed(written, _FILE_TYPES, required=("title", "page"))
        if not 1 <= len(file["page"]) <= MOST_MOMENTS:
            raise PsddError(f"A lesson has from 1 to {MOST_MOMENTS} pages, not {len(file['page'])}.")
        if exercise := file.get("exercise", ""):
            _check_among(exercise, KINDS, "kind of exercise")
    with _located(f"{name}, setup"):
        common = Setup(**_setup_changes(file.get("setup", {})))
    tables, moments = [], []
    for number, table in enumerate(file.get("table", ()), 1):
        with _located(f"{name}, [[table]] {number}"):
            tables.append(_typed(table, {"name": str, "text": str}, required=("name", "text")))
    for number, page in enumerate(file["page"], 1):
        title = f" (“{str(page['title'])[:60]}”)" if page.get("title") else ""
        with _located(f"{name}, [[page]] {number}{title}"):
            moments.append(_moment(_typed(page, _PAGE_TYPES, required=("title",)), common, tables))
    return Lesson(file["title"], tuple(moments), exercise)


def write_lesson(lesson: Lesson, with_tables: bool) -> str:
    """The text of the lesson's file. Tables, and the evidence on them, are included only if `with_tables`."""
    tables: list[dict[str, Any]] = []
    pages = [_page(moment, tables if with_tables else None) for moment in lesson.moments]
    file = tomli_w.dumps(_filled({"title": lesson.title, "exercise": lesson.exercise}, keep="title"))
    # tomli_w would put short pages on one line each, which is harder to edit.
    for kind, entries in ("page", pages), ("table", tables):
        for entry in entries:
            plain = {key: value for key, value in entry.items() if not isinstance(value, dict)}
            file += f"\n[[{kind}]]\n{tomli_w.dumps(plain, multiline_strings=True)}"
            for key in (key for key in entry if key not in plain):
                file += f"\n[{kind}.{key}]\n{tomli_w.dumps(entry[key], multiline_strings=True)}"
    return file


def _moment(page: dict[str, Any], common: Setup, tables: list[dict[str, str]]) -> Moment:
    moment = Moment(
        **{key: page.get(key, "").strip() for key in (*_WORDS, "at", "until")},
        steps=page.get("steps", 0),
        only_my_words=page.get("only_my_words", False),
    )
    if "link" in page:
        if unwanted := [key for key in ("setup", "controls", "solution") if key in page]:
            raise PsddError(f"A page with a link cannot have {listed(unwanted)}.")
        return replace(moment, link=_link(page, tables))
    if extra := [key for key in _TABLE_KEYS if key in page]:
        raise PsddError(f"Only a page with a link can have a {extra[0]}.")
    setup = replace(common, **_setup_changes(page.get("setup", {})))
    if not setup.scene:
        if page.keys() & {"controls", "solution"} or page.get("setup", {}).keys() - {"scene"}:
            raise PsddError(f"The setup names no scene. The scenes are {', '.join(SCENES)}.")
        return moment
    setup, controls = replace(setup, at=moment.at or setup.at), page.get("controls", ())
    for control in controls:
        _check_among(control, CONTROLS, "control")
    solution = _setup_changes(page.get("solution", {}))
    if not (setup.example or setup.formula):
        raise PsddError(f"The scene {setup.scene} needs an example or a formula in its setup.")
    # A page may start with a mistake for the student to correct.
    if not {"formula", "ordering"} & set(controls):
        setup.settings()
    return replace(moment, at="", setup=setup, controls=tuple(dict.fromkeys(controls)), solution=solution)


def _setup_changes(written: dict[str, Any]) -> dict[str, Any]:
    changes = _typed(written, _SETUP_TYPES)
    for key, among in ("scene", SCENES), ("example", EXAMPLES):
        if changes.get(key):
            _check_among(changes[key], among, key)
    if "override" in changes:
        # One choice at the root: which kind of choice, where it is made, and the answer.
        changes["overrides"] = write_value([[(), *changes.pop("override")]])
    if "overrides" in changes:
        changes["overrides"] = read_overrides(changes["overrides"])
    return changes


def _link(page: dict[str, Any], tables: list[dict[str, str]]) -> Link:
    try:
        address = urlsplit(page["link"].strip())
    except ValueError:
        raise PsddError("The link is not an address.") from None
    # An address that ends in a slash is Explore's, whatever folder the app is served from.
    name = address.path.rpartition("/")[2] or "explore"
    _check_among(name, LINKED_PAGES, "page for a link")
    version, fields = read_link(dict(parse_qsl(address.query, keep_blank_values=True)))
    if version == VERSION and (notices := with_link(Workspace(), fields)[1]):
        raise PsddError(notices[0].replace("was ignored", "is wrong"))
    read_options(fields.get(READING, "{}"))
    for key, field in _TABLE_KEYS.items():
        if key in page:
            if not 1 <= page[key] <= len(tables):
                raise PsddError(f"The file has no [[table]] number {page[key]}.")
            fields |= {field: tables[page[key] - 1]["text"], field + NAME: tables[page[key] - 1]["name"]}
    return Link(name, version, tuple(sorted(fields.items())))


def _page(moment: Moment, tables: list[dict[str, str]] | None) -> dict[str, Any]:
    """The moment's entry in the file. Its tables are added to `tables`, or left out if that is None."""
    page = {
        key: getattr(moment, key) for key in (*_WORDS, "at", "until", "steps", "only_my_words", "controls")
    }
    if moment.link:
        fields = dict(moment.link.fields)
        for key, field in _TABLE_KEYS.items():
            if field in fields and tables is not None:
                table = {"name": fields.pop(field + NAME, "The table"), "text": fields.pop(field)}
                if table not in tables:
                    tables.append(table)
                page[key] = tables.index(table) + 1
        kept = {name: value for name, value in fields.items() if tables is not None or not is_attached(name)}
        query = "&".join(f"{_quoted(name)}={_quoted(value)}" for name, value in kept.items())
        page["link"] = f"{moment.link.page}?v={moment.link.version}&{query}".rstrip("&")
    if moment.setup:
        usual = asdict(Setup())
        own = {key: getattr(moment.setup, key) for key in usual if getattr(moment.setup, key) != usual[key]}
        for key, changes in ("setup", own), ("solution", moment.solution):
            page[key] = {name: write_value(x) if name == "overrides" else x for name, x in changes.items()}
    return _filled(page, keep="title")


def _quoted(value: str) -> str:
    """Escape only what would end the value in an address, so that a formula stays readable in the file."""
    return re.sub(r"[%&+#\x00-\x1f]|\s$", lambda found: quote(found[0]), value)


def _filled(entries: dict[str, Any], keep: str) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value or key == keep}


def _typed(
    written: dict[str, Any], types: Mapping[str, Any], required: Collection[str] = ()
) -> dict[str, Any]:
    """Check a TOML table's keys, and convert its values to these types."""
    values = {}
    for key, value in written.items():
        _check_among(key, types, "key")
        try:
            values[key] = msgspec.convert(value, types[key])
        except msgspec.ValidationError as error:
            raise PsddError(f"The value of {key} is wrong. {str(error).replace('`', '')}.") from None
        if key in _RANGES and not _RANGES[key][0] <= value <= _RANGES[key][1]:
            raise PsddError("{} must be from {:,} to {:,}, not {}.".format(key, *_RANGES[key], value))
    if missing := [key for key in required if key not in values]:
        raise PsddError(f"It has no {missing[0]}.")
    return values


def _check_among(name: str, known: Collection[str], kind: str) -> None:
    if name not in known:
        near = get_close_matches(name[:60], list(known), 1)
        hint = f"Did you mean {near[0]}?" if near else f"The choices are {', '.join(known)}."
        raise PsddError(f"{name[:60]} is not a known {kind}. {hint}")


@contextmanager
def _located(place: str) -> Iterator[None]:
    """Put this place in the file before the message of any error that the block raises."""
    try:
        yield
    except PsddError as error:
        raise PsddError(f"{place}: {error}") from None
