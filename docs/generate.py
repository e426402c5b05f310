"""Writes two pages of the manual: the glossary from the app's own, and the reference from the docstrings.

python -m docs.generate
"""

import inspect
import re
from pathlib import Path

import psdd_core as psdd
from psdd_core.teaching.glossary import glossary

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by `python -m docs.generate`. Edit {source} instead. -->"


def glossary_page() -> str:
    terms = sorted(glossary().items(), key=lambda entry: entry[0].casefold())
    entries = (f"**{term}.** {definition}" for term, definition in terms)
    heading = (
        "# Glossary",
        NOTICE.format(source="assets/glossary.toml"),
        "The app shows these same definitions.",
    )
    return "\n\n".join([*heading, *entries]) + "\n"


def reference_page() -> str:
    functions = [name for name in psdd.__all__ if inspect.isfunction(getattr(psdd, name))]
    methods = [name for name, member in vars(psdd.Query).items() if callable(member) and name[0] != "_"]
    sections = [
        "# Python reference",
        NOTICE.format(source="the docstrings"),
        "The [Python API](api.md) page introduces these. Arguments after `*` must be given by name.",
        "```pycon\n>>> import pandas as pd\n>>> import psdd_core as psdd\n\n```",
        "## Functions",
        *(_entry(name, getattr(psdd, name)) for name in functions),
        "## Methods of a query",
        *(_entry(f"Query.{name}", getattr(psdd.Query, name)) for name in methods),
        "## scikit-learn",
        _entry("PsddClassifier", psdd.PsddClassifier),
    ]
    return "\n\n".join(sections) + "\n"


def _entry(name: str, function) -> str:
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    signature = re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(parameters)))
    paragraphs = map(_markdown, inspect.getdoc(function).split("\n\n"))
    return "\n\n".join([f"### {name}", f"`{name}{signature}`", *paragraphs])


def _markdown(paragraph: str) -> str:
    """An example becomes a code block, and the arguments become a list."""
    if paragraph.startswith(">>>"):
        # Within a docstring, the function that it describes needs no module before its name.
        example = re.sub(rf"(?<![\w.])({'|'.join(psdd.__all__)}|PsddClassifier)\(", r"psdd.\1(", paragraph)
        return f"```pycon\n{example}\n\n```"
    if paragraph.startswith("Args:"):
        return re.sub(r"(?m)^    (\S+): ", r"- `\1`: ", paragraph.removeprefix("Args:\n")).replace(
            " " * 8, "  "
        )
    if paragraph.startswith("Returns:"):
        return "Returns: " + inspect.cleandoc(paragraph.removeprefix("Returns:"))
    return paragraph


PAGES = {"glossary.md": glossary_page, "reference.md": reference_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        (DOCS / file).write_text(page(), "utf-8", newline="\n")
