"""Saving and loading models."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.mixture import Mixture, Psdd
from psdd_core.errors import PsddError

if TYPE_CHECKING:
    from psdd_core.circuit.model import Model
    from psdd_core.circuit.vtree import Vtree
    from psdd_core.files.text import Location


def load(path: Location, vtree: Location | Vtree | None = None) -> Psdd:
    """A circuit from its .psdd, by default with the .vtree beside it, or a mixture from its .zip."""
    from psdd_core.files.models import load_model

    return load_model(path, vtree)


def save(model: Model, stem: Location) -> list[Path]:
    """Write STEM.psdd and STEM.vtree, or for a mixture STEM.zip. Returns the paths."""
    from psdd_core.files.models import save_model

    return save_model(as_psdd(model, "saved"), stem)


def as_psdd(model: Model, done: str) -> Psdd:
    if isinstance(model, Circuit | Mixture):
        return model
    from psdd_core.learners.chow_liu import ChowLiuTree
    from psdd_core.learners.growth.starts import compile_tree

    if not isinstance(model, ChowLiuTree):
        raise PsddError(f"This baseline is no PSDD: it can be scored, but not {done}.")
    return compile_tree(model).with_columns(model.columns)
