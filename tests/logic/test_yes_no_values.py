"""A variable whose two values are truth words may stand alone, like a binary variable."""

import pytest

import psdd_core as psdd

NETWORK = """network n {}
variable rain { type discrete [ 2 ] { yes, no }; }
variable wet { type discrete [ 2 ] { TRUE, FALSE }; }
probability ( rain ) { table 0.2, 0.8; }
probability ( wet | rain ) { (yes) 0.9, 0.1; (no) 0.3, 0.7; }
"""


def test_a_networks_variable_stands_alone(tmp_path):
    (path := tmp_path / "rain.bif").write_text(NETWORK)
    network = psdd.load(path)
    assert psdd.query(network, "wet").probability("rain") == pytest.approx(0.18 / 0.42)
    assert psdd.query(network, "~wet").probability("rain = yes") == pytest.approx(0.02 / 0.58)


@pytest.mark.parametrize("values", ["yes, no", "no, yes"])
def test_a_declared_variable_stands_alone(values):
    assert psdd.query(psdd.sample(f"a: {values}\na & (b | c)")).probability("a = yes") == pytest.approx(1)
