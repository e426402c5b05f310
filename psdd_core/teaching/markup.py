"""The Markdown in a moment's words. HTML and images in it stay text, so anyone's file is safe to show."""

from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_MARKDOWN = MarkdownIt("js-default").disable("image")


def as_html(markdown: str) -> str:
    """Render the Markdown as HTML whose links open in a new tab.

    >>> as_html("A **prime** is no <script>.")
    '<p>A <strong>prime</strong> is no &lt;script&gt;.</p>\\n'
    """
    # A link that opened in this tab would end the visit, and with it the uploads.
    return str(_MARKDOWN.render(markdown)).replace("<a href=", '<a target="_blank" rel="noreferrer" href=')


def as_tree(markdown: str) -> dict[str, Any]:
    """Nested parts, each with its `type`, `text` and `children`, for assets/talk.typ to typeset."""

    def part(node: SyntaxTreeNode) -> dict[str, Any]:
        text = "" if node.is_root or node.children else node.content
        return {"type": node.type, "text": text, "children": [part(child) for child in node.children]}

    return part(SyntaxTreeNode(_MARKDOWN.parse(markdown)))
