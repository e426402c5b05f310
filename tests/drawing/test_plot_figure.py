"""A static plot puts each point where its own axis labels say that the point is."""

from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

from psdd_core.drawing import plots
from psdd_core.drawing.answer_plots import confusion
from psdd_core.drawing.plot_figure import plot_figure


def parts(plot, tag):
    return list(fromstring(f"<g>{plot_figure(plot).body}</g>").iter(tag))


def labels(plot):
    return {each.text: (float(each.get("x")), float(each.get("y")) - 5) for each in parts(plot, "text")}


def test_points_lie_at_their_ticks_and_an_infinite_one_is_left_out():
    series = plots.Series("<b>A & $B$", [10, 100, 1000, 2000], [-4.0, -3.0, -2.0, -np.inf])
    plot = plots.lines([series], "Rows", "Score", log_x=True)
    at, (_, *points) = labels(plot), parts(plot, "circle")
    expected = [(at[x][0], at[y][1]) for x, y in (("10", "−4"), ("100", "−3"), ("1,000", "−2"))]
    assert np.allclose(
        [(float(each.get("cx")), float(each.get("cy"))) for each in points], expected, atol=0.02
    )
    assert "<b>A & $B$" in at


def test_intervals_list_the_first_label_on_top():
    plot = plots.intervals(["best", "worst"], [-1.0, -2.0], [0.1, np.inf], "Score")
    at, (best, worst) = labels(plot), parts(plot, "circle")
    assert float(best.get("cy")) == pytest.approx(at["best"][1]) and at["best"][1] < at["worst"][1]
    assert float(worst.get("cx")) == pytest.approx(at["−2"][0])


def test_bars_are_as_high_as_their_shares():
    plot = plots.histogram({"Rows": np.array([0.0, 1.0, 1.0, 1.0])}, "Value")
    _, *bars = (each for each in parts(plot, "rect") if each.get("fill") == plots.COLOURS[0])
    assert float(bars[-1].get("height")) == pytest.approx(3 * float(bars[0].get("height")), rel=0.01)


def test_a_heat_map_has_each_count_in_its_row_and_column():
    at = labels(confusion(["no", "yes"], np.array([[11, 12], [13, 14]]), "ok"))
    assert at["11"][1] == at["12"][1] < at["13"][1] and at["11"][0] == at["13"][0] < at["14"][0]
