"""Where columns of numbers are cut."""

import numpy as np
import pytest

from psdd_core.tables.bins import bin_count, binned, choose_cuts


def bins_of(numbers, cuts):
    return binned("x", numbers, cuts).places(numbers)


def error_within_bins(numbers, bins):
    means = np.bincount(bins, numbers) / np.bincount(bins)
    return np.mean((numbers - means[bins]) ** 2)


@pytest.mark.parametrize("shape", ["normal", "lognormal", "exponential"])
def test_bins_lose_less_of_a_number_than_as_many_quantile_bins(shape):
    numbers = getattr(np.random.default_rng(0), shape)(size=2000)
    cuts = choose_cuts(numbers, [])
    quantiles = np.quantile(numbers, np.linspace(0, 1, len(cuts) + 2)[1:-1])
    assert len(cuts) + 1 == bin_count(2000, 1)
    ours, plain = bins_of(numbers, cuts), quantiles.searchsorted(numbers)
    assert error_within_bins(numbers, ours) < error_within_bins(numbers, plain)


def test_an_outlier_does_not_take_the_bins_from_the_other_rows():
    numbers = np.append(np.random.default_rng(0).normal(size=1000), 1e300)
    assert np.bincount(bins_of(numbers, choose_cuts(numbers, []))).max() < 150


def test_required_cuts_stay_even_if_they_are_more_than_the_usual_number():
    required = [(float(x), False) for x in range(-5, 70, 5)]
    assert set(required) <= set(choose_cuts(np.arange(60.0), [], required))
