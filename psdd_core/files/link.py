"""Stores named values in a link's query string. A short query stays readable; a long one is compressed."""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import astuple
from typing import Any, TypeVar, cast
from urllib.parse import parse_qsl, urlencode

from psdd_core.errors import PsddError
from psdd_core.sampling.settings import Override

T = TypeVar("T")

VERSION = "3"
"""The format of the links that are written. `workspace/` migrates links of the earlier formats."""
FIRST_VERSION = "1"
"""A link that names no format has this one."""
READABLE_LENGTH = 500
"""A query with more characters than this is compressed."""
PACKED_LENGTH = 7_500
"""The most characters in a compressed query. Common proxies refuse a request line of more than 8 KB."""
UNPACKED_LENGTH = 1_000_000
"""The most bytes that a compressed query may unpack to."""


def write_link(fields: Mapping[str, str]) -> dict[str, str]:
    """The query parameters that hold these fields.

    >>> write_link({"formula": "A | B"})
    {'v': '3', 'formula': 'A | B'}
    """
    if len(query := urlencode(fields)) <= READABLE_LENGTH:
        return {"v": VERSION, **fields}
    packed = base64.urlsafe_b64encode(zlib.compress(query.encode(), 9)).decode()
    if len(packed) > PACKED_LENGTH or len(query) > UNPACKED_LENGTH:
        raise PsddError("This is too long to fit in a link. To share it, send the formula as a file.")
    return {"v": VERSION, "packed": packed}


def read_link(parameters: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The link's format, and its fields."""
    fields = dict(parameters)
    if (version := fields.pop("v", FIRST_VERSION)) not in (FIRST_VERSION, "2", VERSION):
        raise PsddError(f"This link has format {version[:20]}, but this version reads up to {VERSION}.")
    if "packed" not in fields:
        return version, fields
    try:
        unpacker = zlib.decompressobj()
        query = unpacker.decompress(base64.urlsafe_b64decode(fields["packed"]), UNPACKED_LENGTH)
        if unpacker.eof:
            return version, dict(parse_qsl(query.decode(), keep_blank_values=True))
    except (ValueError, zlib.error):
        pass
    raise PsddError("This link is damaged. Perhaps it was cut short when it was copied.")


def write_value(value: object) -> str:
    """The value as a link holds it: a string as it is, and anything else as JSON."""
    if isinstance(value, str):
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=astuple)


def read_value(text: str, like: T) -> T:
    """Read a value of the same type as `like`. If `like` is None, the value is a whole number or None.

    >>> read_value("0", 0.5), read_value('[1,["a"]]', ()), read_value("7", None)
    (0.0, (1, ('a',)), 7)
    """
    if isinstance(like, str):
        return cast(T, text)
    try:
        value = _frozen(json.loads(text))
        if isinstance(like, float) and type(value) is int:
            value = float(value)
        if type(value) is type(like) or (like is None and type(value) is int):
            return cast(T, value)
    except (ValueError, RecursionError):
        pass
    raise PsddError(f"“{text[:40]}” is not a value that it can take.")


def read_overrides(text: str, like: tuple[Override, ...] = ()) -> tuple[Override, ...]:
    """Read the choices that a user made by hand, as `write_value` wrote them."""
    overrides = []
    for fields in cast(tuple[Any, ...], read_value(text, like)):
        match fields:
            case ((*address,), "ordering" | "coin" | "compression" as choice, str(where), (*answer,)) if all(
                type(number) is int and number >= 0 for number in address + answer
            ):
                overrides.append(Override(tuple(address), choice, where, tuple(answer)))
            case _:
                raise PsddError("One of its overrides is damaged.")
    return tuple(overrides)


def _frozen(value: Any) -> Any:
    """The JSON value with tuples in place of lists. Raises ValueError for an object or a huge number."""
    if isinstance(value, list):
        return tuple(map(_frozen, value))
    # Browsers hold whole numbers exactly only up to 2^53.
    if isinstance(value, dict) or (isinstance(value, int | float) and not abs(value) < 2**53):
        raise ValueError(value)
    return value
