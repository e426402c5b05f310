"""Where the app's files lie: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
APP = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP / "assets"


def asset_text(*names: str) -> str:
    return "\n".join((ASSETS / name).read_text("utf-8") for name in names)
