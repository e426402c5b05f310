"""Downloaded figures: they show what the screen shows, and their text fits on any server."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from psdd_core.circuit.fitting import fit
from psdd_core.drawing.export import picture_file
from psdd_core.drawing.layout import digraph, label, size_of, svg
from psdd_core.drawing.static import StaticDrawing
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.learners.task import Task
from psdd_core.logic.expression import TRUE
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.bdd.story import walk_apply
from psdd_core.walkthroughs.following import Followed
from psdd_core.walkthroughs.grow.story import watch
from psdd_core.walkthroughs.printouts import Printout, printouts
from psdd_core.walkthroughs.query.bars_figure import model_bars_figure
from psdd_core.walkthroughs.query.evidence import EnteredEvidence
from psdd_core.walkthroughs.sampler.story import sampler_story
from psdd_core.walkthroughs.stills import stills
from psdd_core.walkthroughs.viewer import Viewer, circuit_labels
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough
from tests.browser.driver import give_up

SVG = "{http://www.w3.org/2000/svg}"
LONG_NAMES = '"Wärme (°C) ≥ 20" & WWWMMM_coffee -> дождь ^ illicit_little | ~"a < b & c"'


def steps(formula, settings=None):
    return sampler_story(sample(formula, settings or Settings())).walkthrough


def finished(name, followed=None):
    example = EXAMPLES[name]
    circuit = fit(sample(example.formula, example.settings).circuit, example.data())
    return circuit, Viewer(circuit_labels(circuit), followed=followed).walkthrough("A PSDD", "")


@cache
def figures():
    """One of each kind of drawing, by a name for its file."""
    slides, (titanic, drawn) = (
        steps(EXAMPLES["slides"].formula, EXAMPLES["slides"].settings),
        finished("titanic"),
    )
    first_class = EnteredEvidence(TRUE, (("class_first", 1),))
    found = [
        *printouts(slides, slides.find("forgot")),
        *printouts(slides, slides.find("compressed")),
        *printouts(slides, -1),
        *printouts(steps(parse(LONG_NAMES)), -1),
        printouts(drawn, 0)[0],
        *printouts(walk_apply(parse("A | B", "ABC"), "∧", parse("B ^ C", "ABC")), -1),
        Printout("Bars", lambda: model_bars_figure(titanic, first_class)),
    ]
    return {f"{number}-{each.file_stem}": each for number, each in enumerate(found)}


def labels(printout, *blank):
    root = ElementTree.fromstring(printout.file("svg", blank))
    return [text.text.strip() for text in root.iter(f"{SVG}text") if text.text and text.text.strip()]


def poppler(*command):
    if not shutil.which(command[0]):
        give_up("no poppler: install poppler-utils")
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


def boxed_labels(element, x=0.0, y=0.0):
    """Yield each label of an SVG file with its position and the smallest outline around it."""
    outlines, pending = [], [(element, x, y)]
    while pending:
        element, x, y = pending.pop()
        if shift := re.search(r"translate\(([-\d.]+) ?([-\d.]*)\)", element.get("transform", "")):
            x, y = x + float(shift[1]), y + float(shift[2] or 0)
        pending += [(child, x, y) for child in reversed(element)]
        if element.tag == f"{SVG}text" and (element.text or "").strip():
            at = np.array([x + float(element.get("x")), y + float(element.get("y")) - 4])
            around = [(low, high) for low, high in outlines if (low <= at).all() and (at <= high).all()]
            yield (
                element.text,
                at,
                min(around, key=lambda box: box[1][1] - box[0][1] - box[1][0] * 1e-6, default=None),
            )
        elif element.get("fill", "none") != "none" and (points := corners(element)) is not None:
            outlines.append((np.add(points.min(0), (x, y)), np.add(points.max(0), (x, y))))


def corners(shape):
    number = {name: float(value) for name, value in shape.items() if re.fullmatch(r"-?[\d.]+", value)}
    if outline := shape.get("points") or shape.get("d"):
        return np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", outline), float) if "," in outline else None
    if "ry" in number:
        centre, radius = np.array([number["cx"], number["cy"]]), np.array([number["rx"], number["ry"]])
        return np.array([centre - radius, centre + radius])
    if (
        "width" in number and number.get("opacity") != 0.2 and shape.get("fill") != "#adc7ec"
    ):  # not a bar's fill
        corner = np.array([number["x"], number["y"]])
        return np.array([corner, np.add(corner, (number["width"], number["height"]))])
    return None


def test_all_the_text_of_every_pdf_lies_inside_its_box(tmp_path):
    """The boxes are read from the SVG file, and the extent of each word from the PDF, by poppler."""
    checked = 0
    for name, printout in figures().items():
        (pdf := tmp_path / f"{name}.pdf").write_bytes(printout.file("pdf"))
        page = poppler("pdftotext", "-bbox", pdf, "-")
        found = re.findall(r'xMin="(\S+)" yMin="(\S+)" xMax="(\S+)" yMax="(\S+)">([^<]*)', page)
        words = np.array([box for *box, word in found if word.strip("\ua788")], float)
        width, height = map(float, re.search(r'<page width="(\S+)" height="(\S+)"', page).groups())
        middles = (words[:, :2] + words[:, 2:]) / 2
        assert words[:, 0].min() >= 0 and words[:, 2].max() <= width and middles[:, 1].max() < height, name
        for text, at, box in boxed_labels(ElementTree.fromstring(printout.file("svg"))):
            if box:
                (left, _), (right, _) = box
                on_line = words[
                    (words[:, 1] < at[1]) & (at[1] < words[:, 3]) & (abs(middles[:, 1] - at[1]) < 7)
                ]
                touching = on_line[(on_line[:, 2] > left) & (on_line[:, 0] < right)]
                assert len(touching), (name, text)
                assert left <= touching[:, 0].min() and touching[:, 2].max() <= right, (name, text)
                checked += 1
        fonts = set(re.findall(r"^\w+\+([A-Za-z]+)", poppler("pdffonts", pdf), re.MULTILINE))
        assert fonts <= {"Arimo", "DejaVuSansMono", "LibertinusSerif", "NewCMMath"}, name
    assert checked > 150


def write_pngs(folder):
    for name in list(figures())[:9:2]:
        Path(folder, f"{name}.png").write_bytes(figures()[name].file("png"))


def test_a_server_with_no_fonts_makes_the_same_files(tmp_path):
    """Typst and Fontconfig both learn of the system's fonts from the file that FONTCONFIG_FILE names."""
    (bare := tmp_path / "bare").mkdir()
    (tmp_path / "none.conf").write_text("<fontconfig/>")
    script = f"from tests.drawing.test_print import write_pngs; write_pngs({str(bare)!r})"
    environment = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "none.conf")}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    write_pngs(tmp_path)
    files = list(bare.iterdir())
    assert len(files) == 5
    for file in files:
        assert np.array_equal(Image.open(file), Image.open(tmp_path / file.name)), file.name


def test_graphviz_measures_with_no_font_of_the_system():
    def width(text, font):
        graph = digraph()
        graph.node("a", label(text), fontname=font)
        return StaticDrawing(svg(graph)).figure().width

    assert width("WWWWWWWW", "Arial") > 1.5 * width("iiiiiiii", "Arial")
    if sys.platform == "linux":
        assert width("iiiiiiii ⊕ i", "DejaVu Sans Mono") == width("iiiiiiii ⊕ i", "Arial")


def test_a_figure_has_only_what_its_step_shows():
    graph = digraph()
    for name in "abc":
        graph.node(name, name.upper(), id=name)
    frames = [
        Frame(""),
        Frame("", show=["b"], badges={"a": "<1 & 2>"}),
        Frame("", hide=["c"], badges={"a": ""}),
    ]
    walkthrough = Walkthrough("", {"view": View("View", svg(graph))}, frames)
    shown = [printouts(walkthrough, step)[0] for step in range(3)]
    assert [sorted(labels(each)) for each in shown] == [["A", "C"], ["<1 & 2>", "A", "B", "C"], ["A", "B"]]
    assert labels(shown[1], "highlights") == ["A", "B", "C"]
    assert shown[2].draw().width < 0.75 * shown[0].draw().width


def test_a_followed_way_is_kept_and_the_map_is_a_figure_of_its_own():
    _, plain = finished("enrolment")
    _, followed = finished("enrolment", Followed("This row", (0, 0, 1, 1)))
    green = [printouts(each, 0)[0].file("svg").count(b'stroke="#087f5b"') for each in (plain, followed)]
    assert green[0] == 0 < green[1]
    circuit, *others = printouts(finished("paths")[1], 0)
    assert not any("Map" in text for text in labels(circuit))
    assert any(each.title.startswith("Map") for each in others)


@pytest.mark.parametrize("example", ["enrolment", "titanic"])
def test_blank_weights_leave_no_number_and_no_telling_width(example):
    circuit = printouts(finished(example)[1], 0)[0]
    assert "weights" in circuit.blanks and any(re.search(r"0\.\d", text) for text in labels(circuit))
    assert not any(re.search(r"\d", text) for text in labels(circuit, "weights"))
    assert len(labels(circuit, "weights")) == len(labels(circuit))
    edges = ElementTree.fromstring(circuit.file("svg", ["weights"])).iterfind(".//*[@class='edge weighted']")
    assert len({edge[0].get("stroke-width") for edge in edges}) == 1


def test_blank_subs_keep_the_primes_and_do_not_show_which_are_false():
    slides = steps(EXAMPLES["slides"].formula, EXAMPLES["slides"].settings)
    tree = printouts(slides, slides.find("compressed"))[0]
    assert {"D ∧ ¬E", "E", "⊥", "⊤", "B ∧ C ∧ A"} <= set(labels(tree))
    left = labels(tree, "subs", "highlights")
    assert "B ∧ C ∧ A" in left and not re.search("[DE⊥⊤]", "".join(left))
    assert tree.file("svg", ["subs"]).count(b'fill="#ffeccc"') >= 6


def test_grows_counts_stay_within_the_drawing():
    """The player clips a badge that sticks out. A figure grows to leave 2 points around each badge."""
    example = EXAMPLES["enrolment"]
    task = Task(example.formula, example.data())
    counted = [
        still for still in stills(watch("strudel", task, task.train, 2).walkthrough) if still.frame.badges
    ]
    assert counted
    for still in counted:
        key = still.views[0]
        assert still.figure(key).height <= size_of(still.walkthrough.views[key].svg)[1] + 2.5


def test_only_drawings_with_elements_offer_blank_subs():
    offering = {printout.file_stem for printout in figures().values() if "subs" in printout.blanks}
    assert offering == {"circuit", "tree-of-primes"}


def test_the_bars_show_the_evidence_and_the_tables_own_shares():
    said = labels(list(figures().values())[-1])
    assert said[0].startswith("Given class = first") and said[said.index("first") + 1] == "given"
    assert float(said[said.index("yes") + 1]) == pytest.approx(203 / 325, abs=0.01)


def test_each_format_is_what_its_name_says():
    figure = next(iter(figures().values())).draw()
    starts = [picture_file(figure, format)[:4] for format in ("svg", "png", "pdf")]
    assert starts == [b"<?xm", b"\x89PNG", b"%PDF"]
