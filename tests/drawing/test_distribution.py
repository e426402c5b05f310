from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest

from psdd_core.circuit.fitting import fit
from psdd_core.drawing.distribution import world_bars
from psdd_core.drawing.pictures import figure_svg
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.logic.syntax.parser import parse
from psdd_core.rows import MISSING, Cases
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings


def fitted(name, **options):
    example = EXAMPLES[name]
    return fit(sample(example.formula, example.settings).circuit, example.data(), **options), example.data()


def test_few_worlds_are_all_shown_and_only_the_forbidden_ones_are_hatched():
    circuit, rows = fitted("rain", pseudocount=0)
    bars, worlds = world_bars(circuit, rows), list(product((0, 1), repeat=4))
    assert bars.values.tolist() == [list(world) for world in worlds]
    assert bars.forbidden.tolist() == [bool(rain and not wet) for rain, _, wet, _ in worlds]
    assert bars.probabilities.sum() == pytest.approx(1)
    assert bars.frequencies.tolist() == [rows.tolist().count(list(world)) / 200 for world in worlds]


def test_a_column_with_several_values_is_one_line_of_the_key():
    bars = world_bars(*fitted("titanic"))
    assert [column.name for column in bars.columns] == ["class", "sex", "age", "Survived"]
    assert bars.frequencies[bars.values[:, 0] == 3].sum() == pytest.approx(885 / 2201)
    assert bars.forbidden.sum() == 4  # children in the crew


def test_a_wide_table_shows_the_columns_that_depend_on_each_other():
    rows = np.random.default_rng(0).integers(2, size=(300, 12), dtype=np.int8)
    rows[:, 9] = rows[:, 4]
    circuit = sample(parse("true", [f"X{n}" for n in range(12)]), Settings()).circuit
    bars = world_bars(fit(circuit, rows), rows)
    assert {"X4", "X9"} < {column.name for column in bars.columns}
    assert bars.probabilities.sum() == pytest.approx(1) and "4 of the 12" in bars.legend


def test_frequencies_use_counts_and_leave_out_rows_with_missing_cells():
    cases = Cases(np.array([[1, 1], [0, 1], [MISSING, 0]], np.int8), np.array([3.0, 1, 50]))
    circuit = sample(parse("A | B"), Settings()).circuit
    assert world_bars(circuit, cases).frequencies.tolist() == [0, 0.25, 0, 0.75]


@pytest.mark.parametrize("name", ["rankings", "phi1", "titanic"])
@pytest.mark.parametrize("with_data", [True, False])
def test_the_figure_fits_its_width(name, with_data):
    circuit, rows = fitted(name)
    figure = world_bars(circuit, rows if with_data else None, EXAMPLES[name].picture).figure(360)
    bars = ElementTree.fromstring(figure_svg(figure)).findall(".//rect[@data-key]")
    assert len(bars) >= 3 and figure.width <= 360.001


def test_names_stay_text():
    circuit = sample(parse('"<b>&" | B'), Settings()).circuit
    assert "<b>&" in ElementTree.fromstring(figure_svg(world_bars(circuit).figure())).itertext()
