"""The slides' experiment."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from psdd_core.experiments.table import Results


def slides_table(**options: Any) -> Results:
    """Rerun it. The options are `seeds`, `train_rows`, `uniform` and `progress`; `report()` is the text."""
    from psdd_core.experiments.table import rerun

    return rerun(**options)
