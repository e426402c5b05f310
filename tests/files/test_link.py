import base64
import random
import zlib
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

import pytest

from psdd_core.errors import PsddError
from psdd_core.files.link import read_link, read_overrides, read_value, write_link, write_value
from psdd_core.sampling.settings import Override

OVERRIDES = (Override((), "compression", "111", (0, 1)), Override((3, 0), "ordering", "", (4, 2)))


@pytest.mark.parametrize("repeats", [1, 500])
def test_fields_survive_an_address(repeats):
    fields = {"formula": '¬A & "雨 = 1" | B + # % ? \n' * repeats, "ordering": ""}
    address = urlencode(write_link(fields))
    assert len(address) < 1_000
    assert read_link(dict(parse_qsl(address, keep_blank_values=True))) == ("3", fields)


@pytest.mark.parametrize("value", ["", "[1]", 0, 7, 0.1, True, (), ("a", (1, 2.5))])
def test_values_keep_their_type(value):
    read = read_value(write_value(value), type(value)())
    assert read == value and type(read) is type(value)


def test_format_1_is_still_read():
    assert read_overrides('[[[],"compression","111",[0,1]],[[3,0],"ordering","",[4,2]]]') == OVERRIDES
    assert read_overrides(write_value(OVERRIDES)) == OVERRIDES
    assert read_link({"v": "1", "packed": "eJxLyy_KLc1JtHXUVjV31nZSK05NTbE1BgBVJgbj"}) == (
        "1",
        {"formula": "A | B", "seed": "3"},
    )


@pytest.mark.parametrize(
    ("text", "like"),
    [
        ("x", 0),
        ("1.5", 0),
        ("true", 0),
        ("null", 0),
        ("NaN", 0.5),
        ("1e999", 0.5),
        ("9" * 30, 0),
        ("[{}]", ()),
    ],
)
def test_values_of_another_kind_are_refused(text, like):
    with pytest.raises(PsddError):
        read_value(text, like)


def test_what_cannot_be_read_or_written_says_why():
    with pytest.raises(PsddError, match="format 4"):
        read_link({"v": "4"})
    packed = write_link({"formula": "A | B\n" * 500})["packed"]
    too_big = base64.urlsafe_b64encode(zlib.compress(b"a" * 10**7)).decode()
    for damaged in (packed[:-8], too_big):
        with pytest.raises(PsddError, match="damaged"):
            read_link({"packed": damaged})
    with pytest.raises(PsddError, match="too long"):
        write_link({"formula": random.Random(0).randbytes(10_000).hex()})


def test_mangled_links_give_a_result_or_our_own_error():
    rng = random.Random(0)
    seeds = [write_value(OVERRIDES), write_link({"formula": "A | B\n" * 500})["packed"], "0.25", "[" * 5_000]
    for _ in range(2_000):
        text = list(rng.choice(seeds))
        for _ in range(rng.randint(0, 3)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randint(0, 3)] = rng.choice(["", *'[]{},"-.e9=é\0', "null", "true", "[]"])
        text = "".join(text)
        with suppress(PsddError):
            assert all(isinstance(value, str) for value in read_link({"packed": text})[1].values())
        with suppress(PsddError):
            assert all(type(n) is int for each in read_overrides(text) for n in each.address + each.answer)
        with suppress(PsddError):
            assert isinstance(read_value(text, 0.5), float)
