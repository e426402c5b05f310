"""The terms that the app explains, each defined once."""

import tomllib
from functools import cache

from psdd_core.assets import ASSETS


@cache
def glossary() -> dict[str, str]:
    """Return each term with its definition, which is plain text.

    >>> glossary()["size"]
    'The number of elements in a circuit.'
    """
    return tomllib.loads((ASSETS / "glossary.toml").read_text(encoding="utf-8"))
