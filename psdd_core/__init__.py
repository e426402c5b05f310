"""Probabilistic Sentential Decision Diagrams: sample, learn, query and draw them.

>>> import psdd_core as psdd
>>> circuit = psdd.sample("A | B", train=[[1, 0], [1, 1], [1, 1], [0, 1]], pseudocount=0)
>>> round(psdd.query(circuit, given="A").probability("B"), 4)
0.6667
"""

from typing import TYPE_CHECKING, Any

from psdd_core.errors import PsddError

if TYPE_CHECKING:
    from psdd_core.api import (
        compare,
        draw,
        fit,
        learn,
        load,
        parse,
        query,
        read_data,
        sample,
        save,
        score,
        steps,
    )

__all__ = [
    "PsddError",
    "compare",
    "draw",
    "fit",
    "learn",
    "load",
    "parse",
    "query",
    "read_data",
    "sample",
    "save",
    "score",
    "steps",
]


def __getattr__(name: str) -> Any:
    # Every command and worker imports this package, and most need only a part of it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from psdd_core import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
