"""The fonts that drawings are measured and printed in, whatever fonts the server has.

Letters come from Arimo, which a Python package provides. Its letters are as wide as Arial's, which most
browsers use for the SVG drawings. Arimo lacks most signs of logic, which Typst takes from its built-in fonts.
"""

import os
import sys
from functools import cache
from importlib.resources import files
from pathlib import Path
from types import ModuleType

from psdd_core.assets import ASSETS

LETTER_FONT = "Arimo"
STAND_INS = {"∧": "\u0245", "∨": "\u0474", "¬": "\u0472"}
"""For the commonest signs, a rare letter of LETTER_FONT that is as wide as any browser draws the sign.

Graphviz gives any character that the font lacks the width of a Chinese character.
"""


def font_folder() -> Path:
    """Return the folder that holds the files of LETTER_FONT."""
    return Path(str(files("fontpkg_arimo") / "files"))


@cache
def graphviz_with_fonts() -> ModuleType:
    """Import pygraphviz, and on Linux make it measure all text with LETTER_FONT alone.

    Windows and macOS always have Arial, and Graphviz measures with that there.

    pygraphviz's Linux wheel has its own copy of Fontconfig, which reads its settings once, when it first
    measures text. So we draw a tiny graph with our settings in the environment. Standard error is silenced
    meanwhile, because that Fontconfig complains about the sample files of newer systems.
    """
    import pygraphviz

    if sys.platform == "linux":
        ours = {"FONTCONFIG_FILE": str(ASSETS / "fonts.conf"), "XDG_DATA_HOME": str(font_folder())}
        before = {name: os.environ[name] for name in ours if name in os.environ}
        with os.fdopen(os.dup(2), "wb") as errors, Path(os.devnull).open("wb") as nowhere:
            try:
                os.environ.update(ours)
                os.dup2(nowhere.fileno(), 2)
                pygraphviz.AGraph(string="graph { a }").draw(format="svg", prog="dot")
            finally:
                os.dup2(errors.fileno(), 2)
                for name in ours:
                    del os.environ[name]
                os.environ.update(before)
    module: ModuleType = pygraphviz
    return module
