"""A link holds seeds and overrides, so what they draw is part of link format 1."""

import pytest

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.sampling.settings import Override, Settings
from tests.stability import pinned

BY_HAND = (Override((), "compression", "111*2", (0, 1)), Override((0,), "ordering", "", (1,)))
RUNS = {
    "slides": (Settings(ordering=("B", "C", "A"), overrides=BY_HAND), 155689963),
    "rankings": (Settings(seed=1), 3145382139),
    "paths": (Settings(seed=2, vtree="balanced", max_elements=120), 1927924370),
    "phi4": (Settings(seed=3, marginalize=0.3, merge=0.5), 2579902598),
    "phi5": (Settings(seed=4, relax=3), 3759399056),
    "phi6": (Settings(seed=5), 1729572434),
}


@pytest.mark.parametrize("name", RUNS)
def test_a_link_of_format_1_still_gives_its_circuit(name, backend):
    settings, checksum = RUNS[name]
    assert pinned.sampled(EXAMPLES[name].formula, settings) == checksum


def test_every_seed_draws_what_it_drew(backend):
    expected = pinned.CHECKSUMS["generated"]
    assert {name: pinned.CASES[name]() for name in expected} == expected


@pytest.mark.parametrize("name", pinned.PUBLISHED)
def test_a_published_formula_keeps_its_circuit(shared, name):
    assert pinned.published(shared, name) == pinned.CHECKSUMS["published"][name]
