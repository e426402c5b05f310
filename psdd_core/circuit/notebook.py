"""A notebook asks an object for its picture. This is the one place where a circuit knows of drawing."""

from typing import Any


class DrawnInNotebooks:
    def _repr_svg_(self: Any) -> str:
        from psdd_core.api.draw import picture

        return picture(self).decode()
