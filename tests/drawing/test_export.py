import re
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import psdd_core as psdd
from psdd_core.api.draw import picture
from psdd_core.drawing import export
from psdd_core.drawing.layout import digraph
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.workspace.jobs.run_inputs import RunInputs


def words(svg):
    return " ".join(
        text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    )


def test_draw_gives_a_large_circuits_top_with_the_map_and_says_that_it_is_partial():
    paths = EXAMPLES["paths"]
    circuit = RunInputs(paths.formula, paths.settings).fitted(paths.data(), 1.0)
    said = words(picture(circuit, elements=20))
    assert "of its 290 elements" in said and "Map of all 290" in said
    assert all(name in said.split() for name in paths.variables)
    pixels = np.array(Image.open(BytesIO(picture(circuit, "png", elements=20))).convert("RGB"))
    subs_on_the_map = (pixels[len(pixels) // 2 :] == (0xFF, 0xD9, 0x99)).all(2)
    assert subs_on_the_map.mean() > 0.03


def test_draw_speaks_of_a_saved_models_values_and_takes_a_folder(tmp_path):
    titanic = EXAMPLES["titanic"]
    circuit = RunInputs(titanic.formula, titanic.settings).fitted(titanic.data(), 0.0)
    said = words(psdd.draw(circuit, f"{tmp_path}/new/", elements=10).read_bytes())
    assert "class = first" in said and "0.15" in said and "class_" not in said  # 325 of 2,201 in first class
    assert (tmp_path / "new" / "circuit.svg").exists()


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


@pytest.mark.parametrize("sign", "∧∨⊤⊥⊕⊞→↔≠≤✓✗▲ⁿ…")
def test_letters_that_a_font_would_join_can_stand_beside_any_sign(sign):
    graph = digraph()
    graph.node("a", f"Coffee first flu office waffle left fjord The attic Queen {sign} st ct")
    assert export.render(graph, "pdf").startswith(b"%PDF")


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
