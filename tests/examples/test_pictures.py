from xml.etree import ElementTree

import numpy as np
import pytest

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.examples.pictures import pictures


def lit_lines(name, row):
    paths = ElementTree.fromstring(pictures(EXAMPLES[name].variables, [row])).iter("path")
    return [tuple(path.get("d")[1:].split("L")) for path in paths if path.get("stroke-width") == "6"]


@pytest.mark.parametrize("name", ["enrolment", "exactly", "rankings", "paths", "phi8"])
def test_different_worlds_look_different(name):
    rows = np.unique(EXAMPLES[name].data(60), axis=0)
    drawings = ElementTree.fromstring(pictures(EXAMPLES[name].variables, rows)).iter("svg")
    assert len({b"".join(map(ElementTree.tostring, svg)) for svg in drawings}) == len(rows)


def test_a_path_is_drawn_unbroken_from_corner_to_corner():
    for row in EXAMPLES["paths"].data(20):
        onward, place = dict(lit_lines("paths", row)), "8 8"
        while onward:
            place = onward.pop(place)
        assert place == "92 92"


def test_a_one_is_the_two_strokes_on_the_right():
    assert lit_lines("phi8", [0, 1, 1] + [0] * 11) == [("39 14", "39 36"), ("39 44", "39 66")]


def test_captions_stay_text_and_other_variables_have_no_picture():
    figure = ElementTree.fromstring(pictures("APKL", [[1, 1, 0, 0]], ["<b>&"]))
    assert figure.find(".//figcaption").text == "<b>&"
    assert figure.find(".//svg").get("aria-label") == "True: A, P"
    assert pictures("AB", [[0, 1]]) is None
