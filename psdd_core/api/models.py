"""Saving, loading and multiplying models."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from psdd_core.api.inputs import check_model
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.mixture import Mixture, Psdd
from psdd_core.errors import PsddError

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model
    from psdd_core.circuit.vtree import Vtree
    from psdd_core.files.text import Location


def load(path: Location, vtree: Location | Vtree | None = None) -> Psdd:
    """Open a saved model.

    Args:
        path: A circuit's .psdd file, a mixture's .zip file, or a Bayesian network's .bif file.
        vtree: The circuit's vtree, or its file. The default is the .vtree file beside the circuit. If there
            is none, the vtree is worked out from the circuit.

    >>> import psdd_core as psdd, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     paths = save(psdd.sample("A | B"), f"{folder}/either")
    ...     load(paths[0]).variables
    ('A', 'B')
    """
    from psdd_core.files.models import load_model

    return load_model(path, vtree)


def save(model: Model, stem: Location) -> list[Path]:
    """Save a circuit as STEM.psdd and STEM.vtree, or a mixture as STEM.zip.

    The files of a learned model do not list the table's rows. They do hold the columns' names and values,
    and weights made from counts of rows, which can give away a rare combination of values.

    Args:
        model: A circuit, a mixture or a Chow-Liu tree.
        stem: The path without its suffix, or a folder.

    Returns:
        The paths written.

    >>> import psdd_core as psdd, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [path.name for path in save(psdd.sample("A | B"), f"{folder}/either")]
    ['either.psdd', 'either.vtree']
    """
    from psdd_core.files.models import save_model

    return save_model(as_psdd(model, "saved"), stem)


def multiply(model: Model, other: Model) -> Psdd:
    """The product of two models, normalised. It allows only the worlds that both models allow.

    Args:
        model: A circuit or a mixture.
        other: Another over the same variables and the same vtree. To get one, pass `vtree=model` to `sample`
            or to `learn`.

    >>> import psdd_core as psdd
    >>> either = psdd.sample("A | B")
    >>> psdd.query(multiply(either, psdd.sample("A -> B", vtree=either))).probability("B")
    1.0
    """
    from psdd_core.queries import multiplication

    return multiplication.multiply(as_psdd(model, "multiplied"), as_psdd(other, "multiplied"))


def as_psdd(model: Model, done: str) -> Psdd:
    """The model as a circuit or a mixture. `done` names what needs one, such as "saved", for the error."""
    if isinstance(model, Circuit | Mixture):
        return model
    check_model(model)
    from psdd_core.learners.chow_liu import ChowLiuTree
    from psdd_core.learners.growth.starts import compile_tree

    if not isinstance(model, ChowLiuTree):
        raise PsddError(f"This baseline is no PSDD: it can be scored, but not {done}.")
    return compile_tree(model).with_columns(model.columns)
