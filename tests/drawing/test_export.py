import os
import re
import subprocess
import sys
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import psdd_core as psdd
from psdd_core.api.draw import picture
from psdd_core.assets import ASSETS
from psdd_core.drawing import export
from psdd_core.drawing.layout import digraph
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.workspace.jobs.circuit_drawing import CircuitDrawing
from psdd_core.workspace.jobs.run_inputs import RunInputs


def words(svg):
    return " ".join(
        text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    )


def test_a_download_holds_the_pictures_and_the_map_and_says_that_it_is_partial():
    paths = EXAMPLES["paths"]
    explored = RunInputs(paths.formula, paths.settings)
    viewing = CircuitDrawing(explored.fitted(paths.data(), 1.0), explored, None, "")
    said = words(viewing.file("svg"))
    assert "3 of its 290 elements" in said and "Map of all 290" in said and "east, south" in said
    assert all(name in said.split() for name in paths.variables)
    pixels = np.array(Image.open(BytesIO(viewing.file("png"))).convert("RGB"))
    assert (pixels[len(pixels) // 2 :] == (0xFF, 0xD9, 0x99)).all(
        2
    ).mean() > 0.05  # the subs' side of the map
    assert viewing.file("pdf").startswith(b"%PDF") and viewing.file("dot").count(b"penwidth") == 290


def test_draw_speaks_of_a_saved_models_values_and_takes_a_folder(tmp_path):
    titanic = EXAMPLES["titanic"]
    circuit = RunInputs(titanic.formula, titanic.settings).fitted(titanic.data(), 0.0)
    said = words(psdd.draw(circuit, f"{tmp_path}/new/", elements=10).read_bytes())
    assert "class = crew 40%" in said and "class_" not in said  # 885 of the 2,201
    assert (tmp_path / "new" / "circuit.svg").exists()


def test_with_no_system_fonts_letters_are_measured_and_drawn_and_nothing_is_printed(tmp_path):
    (tmp_path / "none.conf").write_text("<fontconfig/>")
    script = """
import psdd_core.drawing.fonts as fonts, sys
fonts.ASSETS = fonts.Path(sys.argv[1])
from psdd_core.drawing import export, layout
def drawn(text):
    graph = layout.digraph()
    graph.node("a", text)
    return layout.size_of(layout.svg(graph))[0], export.render(graph, "png")
assert drawn("WWWWWWWW")[0] > 1.5 * drawn("iiiiiiii")[0]
assert drawn("A ∧ B")[1] != drawn("A ∨ B")[1]
"""
    ours = (ASSETS / "fonts.conf").read_text()
    (tmp_path / "fonts.conf").write_text("".join(line for line in ours.splitlines() if "/usr/" not in line))
    environment = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "none.conf")}
    done = subprocess.run([sys.executable, "-c", script, tmp_path], env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(
    "text",
    [EXAMPLES["slides"].text, "A ∧ B ∨ C ⊕ D → E ↔ ⊤ ∧ ⊥ ⊞ " * 4, "illicit → little ∧ " * 6, "дождь ∨ φ"],
)
def test_a_formula_stays_inside_its_box_in_a_png(text):
    graph = digraph(pad="1")
    graph.node("a", text, shape="box", color="red", fillcolor="red")
    red, green, _ = np.array(Image.open(BytesIO(export.render(graph, "png"))).convert("RGB")).T
    box, ink = (np.flatnonzero(pixels.any(axis=1)) for pixels in ((red > 200) & (green < 50), red < 100))
    assert box[0] < ink[0] and ink[-1] < box[-1]
    assert ink[-1] - ink[0] > 0.7 * (box[-1] - box[0])


def test_a_pdf_uses_no_font_of_the_system():
    graph = digraph()
    graph.node("a", "¬Rain ∧ Wet")
    fonts = re.findall(rb"/BaseFont ?/\w+\+([A-Za-z]+)", export.render(graph, "pdf"))
    assert b"Arimo" in fonts
    assert set(fonts) <= {b"Arimo", b"DejaVuSansMono", b"LibertinusSerif", b"NewCMMath"}


@pytest.mark.parametrize("format", ["png", "pdf"])
def test_a_letter_that_no_font_has_is_refused_rather_than_drawn_as_a_box(format):
    graph = digraph()
    graph.node("a", "\U0003fffd")
    with pytest.raises(psdd.PsddError, match=r"could not be displayed.*SVG"):
        export.render(graph, format)


def test_an_edge_is_as_wide_as_its_weight():
    circuit = psdd.sample("A <-> B", train=[[1, 1]] * 3 + [[0, 0]], pseudocount=0)
    edges = ElementTree.fromstring(picture(circuit)).iterfind(".//*[@class='edge weighted']")
    widths = {edge[1].text.strip(): float(edge[0].get("stroke-width")) for edge in edges}
    assert widths["0.75"] > 2 * widths["0.25"]
