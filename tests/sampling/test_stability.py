"""A link holds a seed and overrides, so what they draw is part of link format 1."""

from zlib import crc32

import pytest

from psdd_core.experiments.examples import EXAMPLES
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Override, Settings

BY_HAND = (Override((), "compression", "111*2", (0, 1)), Override((0,), "ordering", "", (1,)))
RUNS = {
    "slides": Settings(ordering=("B", "C", "A"), overrides=BY_HAND),
    "rankings": Settings(seed=1),
    "paths": Settings(seed=2, vtree="balanced", max_elements=120),
    "phi4": Settings(seed=3, marginalize=0.3, merge=0.5),
    "phi5": Settings(seed=4, relax=3),
    "phi6": Settings(seed=5),
}
CHECKSUMS = {
    "slides": 155689963,
    "rankings": 3145382139,
    "paths": 1927924370,
    "phi4": 2579902598,
    "phi5": 3759399056,
    "phi6": 1729572434,
}


def checksum(circuit):
    arrays = circuit.kind, circuit.vnode, circuit.first, circuit.prime, circuit.sub
    return crc32(repr([circuit.vtree.children, *(array.tolist() for array in arrays)]).encode())


@pytest.mark.parametrize("name", RUNS)
def test_a_link_of_format_1_still_gives_its_circuit(name, backend):
    assert checksum(sample(EXAMPLES[name].formula, RUNS[name]).circuit) == CHECKSUMS[name]
