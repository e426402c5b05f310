"""Lets Jupyter display a circuit, mixture or vtree as its drawing. No other module here imports drawing."""

from typing import Any


class DrawnInNotebooks:
    def _repr_svg_(self: Any) -> str:
        from psdd_core.api.draw import picture

        return picture(self).decode()
