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
    """A page as Markdown with some HTML. Its links lead to the app's addresses, and it holds its pictures."""
    text = re.sub(r"<!--.*?-->", "", _source(name))
    text = re.sub(r"\[([^][]+)\]\(([\w-]+)\.md(#[\w-]+)?\)", _link_in_the_same_tab, text)
    text = re.sub(r"\[([^]]+)\]\([\w-]+\.ipynb\)", r"`\1`", text)  # The app serves no notebook.
    return re.sub(r"(?<=\]\()[\w/-]+\.(?:svg|png)(?=\))", lambda file: _data_address(file[0]), text)


def _link_in_the_same_tab(link: re.Match[str]) -> str:
    """Streamlit would open a Markdown link in a new tab. In a heading's anchor, it writes - for _."""
    label, name, anchor = link.groups("")
    return f'<a href="manual?page={name}{anchor.replace("_", "-")}" target="_self">{label}</a>'


def _source(name: str) -> str:
    return (DOCS / f"{name}.md").read_text("utf-8")


def _data_address(file: str) -> str:
    encoded = base64.b64encode((DOCS / file).read_bytes()).decode()
    return f"data:{mimetypes.guess_type(file)[0]};base64,{encoded}"
