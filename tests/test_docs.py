"""The manual's examples run, its links lead somewhere, and its figures are the product's."""

import ast
import doctest
import json
import re
import shlex
from collections import Counter
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import psdd_core as psdd
from docs import draw, generate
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
def readers_files(page, tmp_path, monkeypatch):
    """An empty folder, with only the files that the page tells its reader to save."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("psdd_core.server.serve.serve", lambda host, port, memory: None)
    monkeypatch.setenv("PSDD_LESSONS", "")  # `serve --lessons` sets it, and this undoes that afterwards.
    for name, content in re.findall(r"save it as `(\S+)`:\n\n```\w+\n(.*?)```", PAGES[page], re.DOTALL):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content, "utf-8")
    if page == "README.md":  # Its commands stand for the reader's own tables.
        example = EXAMPLES["enrolment"]
        for name in ("train", "test"):
            saved(rows_csv(example.variables, example.data()), f"{name}.csv")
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


def test_the_notebook_runs_and_displays_its_results():
    names, shown = {}, []
    for cell in json.loads((ROOT / "docs/notebook.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            # As in Jupyter, a cell shows the value of its last expression.
            *statements, last = map(ast.unparse, ast.parse("".join(cell["source"])).body)
            exec("\n".join(statements), names)
            shown.append(eval(last, names))
    _, circuit, steps, seeds, rain_given_wet, without_coat, filled = shown
    assert "<svg" in circuit._repr_svg_() and "<iframe" in steps._repr_html_()
    assert set(seeds["worlds"]) == {12} and seeds["log-likelihood"].nunique() > 5
    assert rain_given_wet == pytest.approx(70 / 117, abs=0.03)
    assert without_coat["Hose"][1] > 0.8 > 0.2 > without_coat["Rain"][1]
    assert filled.to_numpy().tolist() == [[1, 0, 1, 1], [0, 1, 1, 0]]


def test_the_introduction_quotes_the_rain_example():
    lines = re.findall(r"^\| ((?:(?:yes|no) \| ){4})(\d+) \|$", PAGES["index.md"], re.MULTILINE)
    quoted = {tuple(cell == "yes" for cell in re.findall(r"\w+", cells)): int(days) for cells, days in lines}
    assert quoted == Counter(map(tuple, draw.RAIN.data().tolist()))
    circuit = psdd.sample(draw.RAIN.formula, train=draw.RAIN.data(), pseudocount=0, **draw.BY_HAND)
    assert psdd.query(circuit).probability("~Rain & Hose & Wet & ~Coat") == pytest.approx(0.22)
    assert psdd.query(circuit, "Wet").probability("Rain") == pytest.approx(0.60, abs=0.005)


def test_every_drawing_can_be_drawn_again():
    drawn = {name for name, figure in [*draw.introduction(), *draw.algorithm()] if figure.body}
    assert drawn == {path.stem for path in draw.PICTURES.glob("*.svg")}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    def anchors(path):
        tokens = MarkdownIt().parse(path.read_text("utf-8"))
        headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    folder = ROOT if page == "README.md" else ROOT / "docs"
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", PAGES[page]):
        assert (target := folder / (file or page)).exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_architecture_names_files_that_exist():
    named = set(re.findall(r"`([\w./-]+/[\w.-]*)`", PAGES["architecture.md"]))
    new = set(re.findall(r"new file,\s+(?:such as\s+)?`(\S+)`", PAGES["architecture.md"]))
    missing = {
        path for path in named if not (ROOT / path).exists() and not (ROOT / "psdd_core" / path).exists()
    }
    assert missing <= new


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
    assert all(link.startswith(("data:", "#", "https:")) for link in re.findall(r"\]\((\S+?)\)", shown))
