"""What a notebook or the command line needs. It takes text, paths, arrays and data frames.

Each function imports what it uses when it is called, so that no command waits for another's modules.
"""

from psdd_core.api.inputs import parse, read_data
from psdd_core.api.making import compare, fit, learn, sample, steps
from psdd_core.api.using import draw, load, query, save, score

__all__ = [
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
