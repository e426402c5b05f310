"""Every formula, command and Python example in the docs works."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

import psdd_core as psdd
from docs import generate
from psdd_core import limits
from psdd_core.cli import commands, main
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.export import rows_csv
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.parallel import workers
from psdd_core.teaching import manual
from tests.command_line import saved

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
COMMAND = re.compile(r"^(?:\$ )?(?:\w+=\S+ )*(?:\S*/)?psdd-explorer\b(.*)", re.MULTILINE)


def blocks(page, *languages):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)
    return [code for language, code in fenced if language in languages]


def pages_with(*languages):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, *languages)])


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    """The files that examples take the reader to have."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("psdd_core.server.serve.serve", lambda host, port, memory: None)
    example = EXAMPLES["enrolment"]
    for name in ("train", "valid", "test"):
        saved(rows_csv(example.variables, example.data()), f"{name}.csv")
    psdd.save(psdd.sample(example.formula, train="train.csv"), "circuit")
    with workers(1):
        yield


@pages_with("console", "sh", "bash")
def test_commands(page, readers_files):
    for line in COMMAND.findall("".join(blocks(page, "console", "sh", "bash")).replace("\\\n", "")):
        words = shlex.split(line, comments=True)
        if words[:1] == ["table"] or "--scheduler" in words:  # slow, and run by tests of their own
            assert commands.commands[words[0]].make_context(words[0], words[1:])
        else:
            assert main(words + ["--seconds", "0.2"] * (words[:1] == ["learn"])) == 0, line


@pages_with("pycon", "python")
def test_python(page, readers_files):
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), names, page, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


@pages_with("formula")
def test_formulas(page):
    assert all(count_models(psdd.parse(code)) for code in blocks(page, "formula"))


def test_every_option_is_in_the_manual():
    options = {
        name for command in commands.commands.values() for option in command.params for name in option.opts
    }
    assert {
        name for name in options if name.startswith("--") and name not in PAGES["command-line.md"]
    } == set()


def test_every_limit_is_in_the_manual():
    stated = PAGES["formats.md"].partition("## Limits")[2]
    assert all(f"| {value:,} |" in stated for name, value in vars(limits).items() if name.isupper())


def test_the_readmes_commands_suit_windows_shells():
    for line in "".join(blocks("README.md", "bat", "console")).splitlines():
        # Windows PowerShell has no &&, cmd has no single quotes, and each gives the rest a meaning.
        assert not re.search(r"[&'|<>(),;\[\]/]", re.sub(r'"[^"$%`]*"', "", line)), line


@pytest.mark.parametrize("page", generate.PAGES)
def test_generated_pages_are_current(page):
    assert PAGES[page] == generate.PAGES[page](), "Run `python -m docs.generate`."


def test_the_app_and_the_site_list_every_page():
    in_site = re.findall(r"([\w-]+\.md)$", (ROOT / "mkdocs.yml").read_text("utf-8"), re.MULTILINE)
    assert in_site == [f"{name}.md" for name in manual.page_titles()]
    assert {"README.md", *in_site} == set(PAGES)


@pytest.mark.parametrize("name", manual.page_titles())
def test_the_app_shows_a_page_without_any_other_file(name):
    shown = manual.page_markdown(name)
    assert "<img" not in shown
    assert all(
        link.startswith(("manual?", "data:", "#", "https:")) for link in re.findall(r"\]\((\S+?)\)", shown)
    )
