"""Fonts for a system with none, such as a slim container. Matplotlib's DejaVu has every sign of logic."""

import os
import sys
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from types import ModuleType

from psdd_core.assets import ASSETS


def bundled_fonts() -> Path:
    return Path(str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts")))


@cache
def graphviz_with_fonts() -> ModuleType:
    """Its Linux wheel has a Fontconfig of its own, which reads its settings once, at the first text.

    That is also when it complains of any newer system's sample files, whatever the settings say.
    """
    import pygraphviz

    if sys.platform == "linux":
        ours = {"FONTCONFIG_FILE": str(ASSETS / "fonts.conf"), "XDG_DATA_HOME": str(bundled_fonts())}
        theirs = {name: os.environ[name] for name in ours if name in os.environ}
        with os.fdopen(os.dup(2), "wb") as errors, Path(os.devnull).open("wb") as nowhere:
            try:
                os.environ.update(ours)
                os.dup2(nowhere.fileno(), 2)
                pygraphviz.AGraph(string="graph { a }").draw(format="svg", prog="dot")
            finally:
                os.dup2(errors.fileno(), 2)
                for name in ours:
                    del os.environ[name]
                os.environ.update(theirs)
    module: ModuleType = pygraphviz
    return module
