import html

import numpy as np
import pytest

from psdd_core.drawing import plots
from psdd_core.drawing.plots import Series


def test_labels_stay_text():
    name = '<a href="x">$x$</a> &amp;'
    figure = plots.lines([Series(name, [1], [2])], name, name, levels={name: 1})
    for label in figure.data[0].name, figure.layout.xaxis.title.text, figure.data[1].name:
        assert not {"<", "$"} & set(label)
        assert html.unescape(label) == name


def test_series_differ_in_more_than_colour():
    figure = plots.lines([Series(str(number), [1], [number]) for number in range(8)], "x", "y")
    assert len({trace.marker.symbol for trace in figure.data}) == 8


def test_a_point_at_minus_infinity_is_a_gap():
    band, line = plots.lines([Series.spread("a", [1, 2], np.array([[-np.inf, -1], [-3, -1]]))], "x", "y").data
    assert (line.y, band.x, band.y) == ((None, -2), (2, 2), (-3, -1))


@pytest.mark.parametrize("values", [[-1, -2, -np.inf, -2], [-1, -1, -np.inf, -1]])
def test_a_histogram_holds_every_possible_row(values):
    assert sum(plots.histogram({"a": np.array(values)}, "x").data[0].y) == pytest.approx(0.75)
