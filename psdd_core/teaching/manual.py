"""The manual's pages, as the app shows them. They are the Markdown files in docs/."""

import base64
import mimetypes
import re
from functools import cache

from psdd_core.assets import APP

DOCS = APP / "docs"
FIRST_PAGE = "index"


@cache
def page_titles() -> dict[str, str]:
    """Each page's title by its name, in the order in which the first page lists them."""
    linked = re.findall(r"\]\(([\w-]+)\.md\)", _source(FIRST_PAGE).partition("## The manual")[2])
    return {name: _source(name).partition("\n")[0].removeprefix("# ") for name in (FIRST_PAGE, *linked)}


def page_markdown(name: str) -> str:
    """A page with its links turned into the app's addresses and its pictures included."""
    text = re.sub(r"<!--.*?-->", "", _source(name))
    text = re.sub(
        r"\]\(([\w-]+)\.md(#[\w-]+)?\)", lambda link: f"](manual?page={link[1]}{link[2] or ''})", text
    )
    text = re.sub(r"\[([^]]+)\]\([\w-]+\.ipynb\)", r"`\1`", text)  # The app serves no notebook.
    return re.sub(r"(?<=\]\()[\w/-]+\.(?:svg|png)(?=\))", lambda file: _data_address(file[0]), text)


def _source(name: str) -> str:
    return (DOCS / f"{name}.md").read_text("utf-8")


def _data_address(file: str) -> str:
    encoded = base64.b64encode((DOCS / file).read_bytes()).decode()
    return f"data:{mimetypes.guess_type(file)[0]};base64,{encoded}"
