"""An IP address identifies a person, as an e-mail address does."""

import pytest

import psdd_core as psdd


@pytest.mark.parametrize("name", ["ip", "IP Address", "client_ip"])
def test_repeated_ip_addresses_are_carried_along(name):
    table = {name: [f"192.0.2.{host}" for host in range(60)] * 5, "ill": [0, 1] * 150}
    assert psdd.read_data(table).formula.variables == ("ill",)
