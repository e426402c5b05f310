import math

import numpy as np
import pytest

from psdd_core.files.psdd import psdd_text, read_psdd

OLD = "psdd 5\nL 0 0 1\nL 1 0 -1\nT 2 2 2 -inf\nT 3 2 2 0.0\nD 4 1 2 0 2 0.0 1 3 -inf\n"
WORLDS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.int8)


@pytest.mark.parametrize("saves", [0, 1, 2])
def test_a_zero_weight_is_written_as_a_finite_number_and_read_as_zero(saves):
    circuit = read_psdd(OLD)
    for _ in range(saves):
        text = psdd_text(circuit)
        lines = [line.split() for line in text.splitlines() if line[0] in "TD"]
        assert all(math.isfinite(float(field)) for line in lines for field in line[1:])
        circuit = read_psdd(text)
    assert circuit.log_likelihoods(WORLDS).tolist() == [-math.inf, -math.inf, 0, -math.inf]
