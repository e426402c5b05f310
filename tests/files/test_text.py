"""Encodings, line ends, and saves that are interrupted."""

import shutil
from itertools import count
from pathlib import Path

import pytest

import psdd_core as psdd
from psdd_core.files.dimacs import parse_dimacs
from psdd_core.files.models import model_files
from tests.command_line import saved

pytestmark = pytest.mark.usefixtures("cli")


@pytest.mark.parametrize(
    ("encoding", "names", "first", "second"),
    [
        ("cp1251", "город;курит", "Тула;да", "Омск;нет"),
        ("cp1250", "miasto;pali", "Płock;tak", "Radom;nie"),
        ("cp1252", "Stadt;Größe", "München;groß", "Köln;klein"),
        ("cp1253", "πόλη;καπνίζει", "Αθήνα;ναι", "Πάτρα;όχι"),
        ("cp932", "都市;喫煙", "東京;はい", "大阪;いいえ"),
        ("utf-16", "город;курит", "Тула;да", "Омск;нет"),
    ],
)
def test_letters_are_read_and_written_back_in_the_files_encoding(encoding, names, first, second):
    city, answer = first.split(";")
    content = f"{names}\r\n{first}\r\n{second}\r\n{first}\r\n{city};"
    data = psdd.read_data(path := saved(content.encode(encoding)))
    assert (data.body.names, city in data.columns[0].values) == (tuple(names.split(";")), True)
    assert ("Read the text as" in " ".join(data.notes)) == (encoding != "utf-16")
    filled = psdd.query(psdd.learn("clt", data)).fill_table(path).table
    assert filled.content == (content + answer).encode(encoding)


def test_a_value_that_the_encoding_lacks_is_written_in_utf_8():
    model = psdd.learn("clt", {"Größe": ["groß", "klein"] * 3, "Stadt": ["東京", "Köln"] * 3})
    filled = psdd.query(model).fill_table(saved("Größe,Stadt\ngroß,\n".encode("cp1252"))).table
    assert filled.content == "Größe,Stadt\ngroß,東京\n".encode("utf-8-sig")


def test_each_line_keeps_its_own_end():
    content = 'a,b,note\r\n1,1,"x\r\ny"\n0,0,"x\ny"\r1,1,z\r\n1,{},z\n'
    model = psdd.learn("clt", {"a": [1, 0] * 3, "b": [1, 0] * 3})
    assert psdd.query(model).fill_table(saved(content.format(""))).table.content.decode() == content.format(1)


def test_the_counting_competitions_header():
    clauses = "c p show 1 2 0\n1 -2 0\n3 4 0\n-5 6 0\n1 6 0\n"
    assert parse_dimacs("c t pmc\np cnf 6 4 2\n" + clauses) == parse_dimacs("p cnf 6 4\n" + clauses)


@pytest.mark.parametrize("renames", range(3))
@pytest.mark.parametrize("after_renaming", [False, True])
def test_an_interrupted_save_never_mixes_two_models(monkeypatch, renames, after_renaming):
    old, new = psdd.sample("A | B"), psdd.sample("C & D | E")
    psdd.save(old, "live/m")
    rename, calls = Path.replace, count()

    def interrupted(path, target):
        if next(calls) != renames:
            return rename(path, target)
        if after_renaming:
            rename(path, target)
        shutil.copytree("live", "killed")  # what would remain if the process could not clean up
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        psdd.save(new, "live/m")
    left = {path.name: path.read_bytes() for path in Path("live").iterdir()}
    assert left in (model_files(old, "m"), model_files(new, "m"))
    assert psdd.load("killed/m.psdd").variables in (old.variables, new.variables)
