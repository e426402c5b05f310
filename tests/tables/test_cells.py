"""Cells as people write them: gaps, units, open ends, ticked choices, identifiers and counts."""

import re

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.filling import fill_table
from psdd_core.tables.options import TableOptions
from psdd_core.tables.reading import table_from_bytes
from psdd_core.tables.tally import Tally
from tests.tables.test_kinds import chance, column_of, kinds
from tests.tables.test_reading import read


def numbers(data, place=-1):
    tally = Tally.for_column(data.body, place, data.columns[place], data.options)
    return tally.by_row(tally.numbers).tolist()


def notes(data):
    return " ".join(data.notes)


def filled_column(data):
    """The last cell of each row, after filling in."""
    model = psdd.sample(train=data, pseudocount=0, marginalize=0, compress="none")
    lines = fill_table(model, data).table.content.decode("utf-8-sig").splitlines()
    return [line.rpartition(";")[2] for line in lines[1:]]


def saved_model(data, folder):
    """A model of the data, after a round trip through its files."""
    psdd.save(psdd.sample(train=data, pseudocount=0.01, marginalize=0, compress="none"), folder / "model")
    return psdd.load(folder / "model.psdd")


@pytest.mark.parametrize("gap", ["-", "–", ".a", ".z", ".."])
def test_a_placeholder_among_numbers_or_truth_values_is_a_gap(gap):
    data = read(f"kids,car\n0,yes\n1,no\n2,{gap}\n{gap},no\n1,yes\n2,no")
    assert (kinds(data), data.gaps) == ({"kids": "number", "car": "binary"}, {"kids": 1, "car": 1})
    assert f"In kids, {gap} was read as missing" in notes(data)


def test_a_dash_beside_words_or_one_number_is_a_value():
    assert set(column_of("+-+-").values) == {"+", "-"}
    assert set(column_of("1-1-").values) == {"1", "-"}


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("ort;n2\na;1.200\nb;2.500\na;950", {}, [1200, 2500, 950]),
        ("ort\tn2\na\t1.234\nb\t2.567\na\t950", {}, [1234, 2567, 950]),
        ("ort;n2\na;1.125\nb;2.375\na;3", {}, [1.125, 2.375, 3]),
        ("ort;n2\na;1.200\nb;2.500\na;950", {"decimal": "."}, [1.2, 2.5, 950]),
        ("ort,n2\na,1.125\nb,2.375\na,3", {"decimal": ","}, [1125, 2375, 3]),
        ('ort,n2\na,"1,200"\nb,"2,500"\na,950', {}, [1200, 2500, 950]),
    ],
)
def test_an_ambiguous_mark_is_guessed_with_a_note_unless_it_is_stated(content, options, expected):
    data = read(content, **options)
    assert numbers(data) == expected
    assert ("set the decimal mark" in notes(data)) == (not options)


def test_a_saved_model_reads_later_files_as_it_read_the_first(tmp_path):
    content = "size;people;mark\n" + "1000 cc;1.200;1\n1100 cc;2.501;2\n1200 cc;950;9\n" * 2
    model = saved_model(read(content, column_missing=(("mark", ("9",)),)), tmp_path)
    later = Dataset.for_model(model, table_from_bytes(b"size,people,mark\n1100 cc,2.501,9"))
    assert later.places.tolist() == [[1, 2, -1]]


@pytest.mark.parametrize("pattern", ["{} cc", "₹{}", "{}kg", "Rs. {}", "{} km/h", "{}°C", "{} €", "USD {}"])
def test_numbers_with_a_unit_are_filled_with_it(pattern):
    data = read("flag;x\n" + "".join(f"{i % 2};{pattern.format(100 * i)}\n" for i in range(10, 40)) + "1;")
    assert numbers(data)[:-1] == [100 * i for i in range(10, 40)]
    assert re.fullmatch(re.escape(pattern).replace(r"\{\}", r"[1-3]\d{3}"), filled_column(data)[-1])


@pytest.mark.parametrize(
    "cells",
    [
        ["10²", "10³", "1½"],
        ["4th", "5th", "6th"],
        ["5 g", "5 kg", "7 g", "8 g"],
        ["<=50K", ">50K"],
        ["AA", "Aa", "aa"],
        ["1.0", "1.1", "1.10", "1.2"],
        ["Paris, France", "Lyon, France", "Rome"],
        ["Yes", "Yes, often", "No"],
        ["a;b;c", "b;a;c", "c;b;a"],
        ["10000-20000", "20000-30000"],
    ],
)
def test_texts_that_only_resemble_numbers_or_lists_stay_as_they_are(cells):
    column = column_of(cells * 2)
    assert (column.kind, set(column.values)) == ("category", set(cells))


def test_an_open_ended_number_keeps_its_side():
    ages = "".join(f"{age}\n" for age in [*range(20, 70, 2), "90+", "<5", ">30"])
    assert read(f"age\n{ages}", "age < 80").broken_rows.tolist() == [25]
    assert read(f"age\n{ages}", "age >= 5").broken_rows.tolist() == [26]
    kids = read("kids\n0\n1\n2\n3+\n3+")
    assert (kids.columns[0].values, chance(kids, "kids > 1")) == (("0", "1", "2", "3+"), pytest.approx(0.6))
    assert kids.alike(table_from_bytes(b"kids\n5")).places.tolist() == [[3]]


def test_open_ends_may_have_words_or_units():
    data = read(
        "job,ok\n" + "".join(f"{cell},1\n" for cell in ["< 1 year", "2 years", "3 years", "10+ years"])
    )
    assert [chance(data, event) for event in ("job < 1", "job >= 10", 'job = "10+ years"')] == pytest.approx(
        [0.25] * 3
    )
    assert read("age,ok\n25,1\n90 or older,1\n41,0\nunder 5,0", "5 <= age < 80").broken_rows.tolist() == [
        1,
        3,
    ]


def test_mixed_currencies_get_a_note():
    assert "mixes $, €" in notes(read("price\n$5\n€7\n$9"))


def test_a_lone_letter_is_the_only_value_unless_the_table_or_formula_says_it_is_a_truth_value():
    assert [column.values for column in read("sex,zone,ok\nF,N,yes\nF,N,no").columns[:2]] == [("F",), ("N",)]
    assert kinds(read("a,b\nN,Y\nN,N"))["a"] == "binary"
    assert kinds(read("a,b\nN,1\nN,0", "a -> b"))["a"] == "binary"


@pytest.mark.parametrize("separator", [";", ", ", "|"])
def test_a_cell_of_ticked_choices_gives_a_variable_for_each(separator, tmp_path):
    cells = [separator.join(pets) for pets in (["Dog", "Cat"], ["Cat", "Dog"], ["Dog"], [])]
    data = read("pets,ok\n" + "".join(f'"{cell}",{row % 2}\n' for row, cell in enumerate(cells)))
    assert data.formula.variables == ("pets_Cat", "pets_Dog", "ok")
    assert data.rows.tolist() == [[1, 1, 0], [1, 1, 1], [0, 1, 0], [0, 0, 1]]
    later = Dataset.for_model(saved_model(data, tmp_path), table_from_bytes(b"ok,pets\n1,cat\n0,?"))
    assert later.rows.tolist() == [[1, 0, 1], [-1, -1, 0]]


def test_yes_and_blanks_beside_a_column_with_gaps_gets_a_note_and_can_be_made_a_tick_box():
    content = "member,car\nYes,yes\n,no\nYes,\n,no"
    assert read(content).gaps["member"] == 2
    assert "set the kind to tick boxes" in notes(read(content))
    assert read(content, kinds=(("member", "ticks"),)).rows[:, 0].tolist() == [1, 0, 1, 0]
    assert read(content + "\n,yes" * 5).gaps["member"] == 0


@pytest.mark.parametrize(
    ("cells", "options", "after"),
    [
        ("EU EU APAC NA ?", {}, "EU EU APAC NA EU"),
        ("1 1 2 3 N/A NA -", {}, "1 1 2 3 N/A 1 1"),
        ("male male female NA", {}, "male male female male"),
        ("1 1 2 3 N/A", {"column_missing": (("x", ("N/A",)),)}, "1 1 2 3 1"),
        ("1.200 1.200 1.200 2.500 950 950 ?", {}, "1.200 1.200 1.200 2.500 950 950 1.200"),
        ("10² 10² 10³ 1½ ?", {}, "10² 10² 10³ 1½ 10²"),
        ("Dog|Cat Cat|Dog Dog ?", {}, "Dog|Cat Cat|Dog Dog Cat|Dog"),
    ],
)
def test_only_a_text_that_surely_means_missing_is_filled(cells, options, after):
    data = read("ok;x\n" + "".join(f"1;{cell}\n" for cell in cells.split()), **options)
    assert filled_column(data) == after.split()


def test_a_text_may_mean_missing_in_one_column_alone():
    data = read("age,rating\n9,1\n12,9\n3,NA", column_missing=(("Rating", ("9",)),))
    assert data.gaps == {"age": 0, "rating": 2}
    with pytest.raises(PsddError, match="nearest to ratin is rating"):
        read("age,rating\n9,1\n12,9", column_missing=(("ratin", ("9",)),))


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("contact", "person{}@example.org"),
        ("contact", "+44 20 7946 0{:03}"),
        ("contact", "(555) 010-{:04}"),
        ("contact", "555-010-{:04}"),
        ("contact", "5550100{:03}"),
        ("contact", "0171 2345{:03}"),
        ("paid with", "4000 0012 3456 {:04}"),
        ("paid with", "400000123456{:04}"),
        ("paid with", "****-****-****-{:04}"),
        ("Mobile", "612 345 {:03}"),
        ("patient_id", "P{}"),
        ("Name", "Person {}"),
    ],
)
def test_identifiers_are_carried_along_even_if_they_repeat(name, pattern, tmp_path):
    rows = "".join(f"{person % 2},{pattern.format(person)}\n" for person in range(60)) * 5
    data = read(f"ill,{name}\n{rows}")
    assert kinds(data) == {"ill": "binary", name: "carried"}
    saved_model(data, tmp_path)
    assert pattern.format(59) not in (tmp_path / "model.psdd").read_text()


SMOKERS = "smoker,cough,{}\nyes,yes,90\nyes,no,10\nno,yes,20\nno,no,{}"


@pytest.mark.parametrize("name", ["Freq", "count", "Counts", "n", "frequency"])
def test_a_frequency_table_stands_for_its_cases(name):
    data = read(SMOKERS.format(name, 880))
    assert (data.formula.variables, data.counts.tolist()) == (("smoker", "cough"), [90, 10, 20, 880])
    assert "1,000 cases" in notes(data)
    assert chance(data, "smoker") == pytest.approx(0.1)


def test_the_counts_can_be_named_or_turned_off():
    assert read(SMOKERS.format("people", 880), counts="People").counts.sum() == 1000
    for data in read(SMOKERS.format("Freq", 880), counts=""), read(SMOKERS.format("Freq", 880), "Freq > 0"):
        assert (data.counts, kinds(data)["Freq"]) == (None, "number")


@pytest.mark.parametrize(
    ("count", "cause"), [(-5, "-5 is negative"), ("many", "not a number"), ("", "missing")]
)
def test_a_bad_count_is_named(count, cause):
    with pytest.raises(PsddError, match=f"line 5: the count.* {cause}"):
        read(SMOKERS.format("Freq", count))


def test_a_measured_column_is_not_taken_for_counts():
    rng = np.random.default_rng(0)
    count, few = rng.integers(20, 400, 200), rng.integers(0, 3, (2, 200))
    for table in [
        {"spray": few[0], "count": count},
        {"day": [f"2024-01-{day:02}" for day in range(1, 29)], "count": count[:28]},
        {"temp": rng.integers(0, 35, 200), "humidity": rng.integers(0, 99, 200), "count": count},
        {"pipe": ["a", "b", "c"], "freq": [261.6, 293.7, 329.6]},
        {"plan": ["a", "b", "c"], "frequency": ["daily", "weekly", "daily"]},
        {"m": [0, 0, 1, 1], "n": [0, 1, 0, 1]},
    ]:
        data = psdd.read_data(table)
        assert data.counts is None
        assert data.columns[-1].variables


def test_counts_decide_kinds_and_bins_as_the_cases_written_out_would():
    rows = [(f"town {town}", age, 1 + age % 7) for town in "abcdefghijkl" for age in range(20, 60)]
    counted = read("town,age,count\n" + "".join(f"{town},{age},{n}\n" for town, age, n in rows))
    written = read("town,age\n" + "".join(f"{town},{age}\n" * n for town, age, n in rows))
    assert counted.columns[:2] == written.columns
    assert (
        kinds(read("town,count\n" + "".join(f"{town},30\n" for town in "abcdefghijkl")))["town"] == "category"
    )


def test_options_that_a_link_does_not_know_change_its_checksum_only_if_they_are_set():
    assert TableOptions(header=True, missing=("?",)).further() == []
    assert TableOptions(counts="", footer_rows=0).further() == [("counts", ""), ("footer_rows", 0)]
