import pickle
from xml.etree import ElementTree

import numpy as np
import pytest

from psdd_core.drawing.pictures import gallery, general_picture, picture_svg, world_chances
from psdd_core.examples.catalogue import EXAMPLES, own_picture
from psdd_core.logic.columns.column import Column
from psdd_core.logic.syntax.parser import parse

PICTURED = [name for name, example in EXAMPLES.items() if example.picture]


def lit_lines(name, row):
    example = EXAMPLES[name]
    drawn = ElementTree.fromstring(
        picture_svg(example.picture, world_chances(example.formula.variables, row))
    )
    paths = drawn.iter("path")
    return [tuple(path.get("d")[1:].split("L")) for path in paths if path.get("stroke-width") == "6"]


@pytest.mark.parametrize("name", PICTURED)
def test_different_worlds_look_different_without_colour(name):
    example = EXAMPLES[name]
    rows = np.unique(example.data(60), axis=0)
    drawn = ElementTree.fromstring(gallery(example.picture, example.formula.variables, rows))
    for shape in drawn.iter():
        shape.attrib.pop("fill", None)
    assert len({b"".join(map(ElementTree.tostring, svg)) for svg in drawn.iter("svg")}) == len(rows)


@pytest.mark.parametrize("name", PICTURED)
def test_a_large_picture_has_one_part_for_each_variable(name):
    picture, variables = pickle.loads(pickle.dumps(EXAMPLES[name].picture)), EXAMPLES[name].formula.variables
    drawn = ElementTree.fromstring(picture_svg(picture, dict.fromkeys(variables, 0.25), large=True))
    parts = drawn.findall(".//*[@data-variable]")
    assert sorted(part.get("data-variable") for part in parts) == sorted(variables)
    assert all(part.find("title").text.endswith(": 25%") for part in parts)


def test_a_path_is_drawn_unbroken_from_corner_to_corner():
    for row in EXAMPLES["paths"].data(20):
        onward, place = dict(lit_lines("paths", row)), "6 6"
        while onward:
            place = onward.pop(place)
        assert place == "75 75"


def test_a_one_is_the_two_strokes_on_the_right():
    assert lit_lines("phi8", [0, 1, 1] + [0] * 11) == [("40.5 9", "40.5 28"), ("40.5 38", "40.5 57")]


def test_an_edited_example_keeps_its_picture_and_its_names_alone_earn_none():
    paths = EXAMPLES["paths"]
    assert own_picture(parse(f"{paths.text}\n!E3")) is paths.picture
    assert own_picture(parse("L & K | P & A")) is None


def test_the_general_picture_speaks_of_values_and_keeps_text_as_text():
    columns = [Column.of("<b>&", ["x\0", "y", "z"]), Column.of("sex", ["female", "male"])]
    variables = [name for column in columns for name in column.variables]
    picture = general_picture(variables, columns)
    figure = ElementTree.fromstring(gallery(picture, variables, [[0, 1, 0, 0]], ["<i>"]))
    assert [text.text for text in figure.iter("text")] == ["<b>& = y", "sex = female"]
    assert figure.find(".//figcaption").text == "<i>"
    large = ElementTree.fromstring(picture_svg(picture, dict.fromkeys(variables, 0.3), large=True))
    assert large.find(".//*[@data-value='0']").find("title").text == "sex = female"
