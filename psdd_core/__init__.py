"""Probabilistic Sentential Decision Diagrams: sample, learn, query and draw them.

>>> import psdd_core as psdd
>>> circuit = psdd.sample("A | B", train=[[1, 0], [1, 1], [1, 1], [0, 1]], pseudocount=0)
>>> round(psdd.query(circuit, given="A").probability("B"), 4)
0.6667
"""

from typing import TYPE_CHECKING, Any

from psdd_core.errors import PsddError

if TYPE_CHECKING:
    from psdd_core.api.compare import compare
    from psdd_core.api.draw import draw
    from psdd_core.api.inputs import parse, read_data
    from psdd_core.api.learn import learn
    from psdd_core.api.models import load, save
    from psdd_core.api.query import query
    from psdd_core.api.sample import decompose, fit, sample, steps
    from psdd_core.api.score import predict, score, score_rows
    from psdd_core.api.table import slides_table

__all__ = [
    "PsddError",
    "compare",
    "decompose",
    "draw",
    "fit",
    "learn",
    "load",
    "parse",
    "predict",
    "query",
    "read_data",
    "sample",
    "save",
    "score",
    "score_rows",
    "slides_table",
    "steps",
]


def __getattr__(name: str) -> Any:
    # Every command and worker imports this package, and most need only a part of it.
    if name == "PsddClassifier":  # not in __all__, since it needs scikit-learn
        from psdd_core.api.classifier import PsddClassifier

        return PsddClassifier
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from psdd_core import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
