import json
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

from psdd_core import limits
from psdd_core.circuit import checks
from psdd_core.circuit.mixture import Mixture
from psdd_core.circuit.scoring import score
from psdd_core.errors import PsddError, TooLargeError
from psdd_core.files.models import load_model, model_files, read_model, save_model, zipped
from psdd_core.files.psdd import psdd_text, read_psdd
from psdd_core.files.vtree import read_vtree, vtree_text
from psdd_core.logic.syntax.parser import parse
from psdd_core.queries import basic as queries
from tests.circuit.brute import chain, distribution, random_circuit, random_rows, worlds

STORED = {path.name: path.read_bytes() for path in sorted((Path(__file__).parent / "stored").iterdir())}
PSDD, VTREE = STORED["0.psdd"].decode(), STORED["0.vtree"].decode()
JOINT = [0, 0.25, 0.75 * 0.4, 0.75 * 0.6]
NAMES = ("dose:mg", '"q"', "two\nlines\u2028", " 雨\\", "c variable 1", "=1+1")


@pytest.mark.parametrize("seed", range(24))
def test_saving_and_loading_changes_no_probability_or_name(seed, tmp_path):
    model = random_circuit(seed, overlap=seed % 3 == 0, zeros=seed % 2 == 0)
    model = replace(model, vtree=replace(model.vtree, variables=NAMES[: len(model.variables)]))
    if seed % 4 == 0:
        model = Mixture((model, model), np.array([0.1, 0.9]))
    path, *others = save_model(model, tmp_path / "v1.2")
    assert path.name == ("v1.2.psdd" if others else "v1.2.zip")
    for loaded in (load_model(path), read_model({path.name: path.read_bytes()})):
        assert (loaded.variables, loaded.size) == (model.variables, model.size)
        assert distribution(loaded) == pytest.approx(distribution(model), rel=1e-13, abs=0)


def test_a_tiny_probability_and_a_deep_vtree_survive():
    rare = chain(1).with_parameters(np.array([-200.0, 0]))
    assert read_psdd(psdd_text(rare)).log_likelihoods(worlds(1)) == pytest.approx([-200, 0])
    deep = chain(1500)
    assert read_psdd(psdd_text(deep)).vtree == read_vtree(vtree_text(deep.vtree)) == deep.vtree


def test_the_stored_formats_still_read():
    for files in (STORED, {"m.zip": zipped({f"folder/{name}": data for name, data in STORED.items()})}):
        mixture = read_model(files)
        assert mixture.variables == ("Rain", "Wet grass")
        assert distribution(mixture) == pytest.approx(0.25 * np.array(JOINT) + 0.75 * np.array([0.25] * 4))


@pytest.mark.parametrize(
    "text",
    [
        PSDD.replace("psdd 5", "psdd 99"),
        PSDD.replace("D 4", "T 9 0 1 -1\nD 8 1 1 9 2 0\nD 4"),
        PSDD.replace("L 0 ", "L 700 ").replace(" 2 0 2 ", " 2 700 2 "),
        PSDD.replace("D 4 1 2 0 2", "L 5 2 2\nD 4 1 2 0 5"),
        "\ufeff" + PSDD.replace("\n", " \r\n\r\n"),
        PSDD.strip(),
        PSDD.replace("-1.3862943611198906", "-1.386293").replace("-0.2876820724517809", "-0.287682"),
        PSDD.replace("D 4 1", "D 4 2").replace("T 3 2", "T 3 1"),
        PSDD.replace("T 3 2 2", "T 3 2 2 -0.916290731874155"),
    ],
    ids=[
        "count",
        "unreachable",
        "sparse",
        "duplicate",
        "windows",
        "unended",
        "rounded",
        "vtree-ids",
        "two-weights",
    ],
)
@pytest.mark.parametrize("vtree", [{}, {"a.vtree": VTREE.encode()}])
def test_files_as_other_tools_write_them(text, vtree):
    assert text != PSDD
    circuit = read_model({"a.psdd": text.encode(), **vtree})
    assert distribution(circuit) == pytest.approx(JOINT, abs=1e-6)
    assert distribution(circuit).sum() == pytest.approx(1, abs=1e-12)
    assert circuit.size == 2


@pytest.mark.parametrize(
    ("psdd", "vtree", "message"),
    [
        (PSDD[:-30], VTREE, "a.psdd, line 11: .* cut short"),
        (PSDD[:-16], VTREE, "line 11: the weights add up"),
        (PSDD[: PSDD.index("D 4")], VTREE, "line 10: .* lacks Rain. Is it cut short"),
        (PSDD, VTREE.replace("I 1 0 2", "I 1 2 0"), "line 11: .* as the vtree does"),
        (PSDD.replace("L 2 2 2", "L 2 2 3"), VTREE, "line 9: variable 3 is not in the vtree"),
        (PSDD.replace("L 1 0", "L 0 0"), VTREE, "line 8: this id is already taken"),
        (PSDD.replace("L 1 0", "L 7 0"), VTREE, "line 11: node 1 stands on no earlier line"),
        (PSDD.replace("-0.2876820724517809", "nan"), VTREE, "line 11: the weights add up to nan"),
        (PSDD, VTREE.replace("Rain", "Snow"), "name different variables"),
        (PSDD, VTREE[: VTREE.index("I 1")], "a.vtree, line 7: .* cut short"),
        (PSDD, PSDD, "a.vtree, line 6: expected"),
        ("", VTREE, "no nodes"),
    ],
    ids=range(12),
)
def test_a_bad_file_gets_a_message_with_the_line(psdd, vtree, message):
    with pytest.raises(PsddError, match=message):
        read_model({"a.psdd": psdd.encode(), "a.vtree": vtree.encode()})


def test_a_file_cut_anywhere_is_refused_or_all_but_the_same():
    circuit = random_circuit(7, 4)
    text = psdd_text(circuit)
    for end in range(text.index("psdd"), len(text)):
        with suppress(PsddError):
            assert distribution(read_psdd(text[:end])) == pytest.approx(distribution(circuit), abs=2e-5)


def test_overlapping_elements_give_the_right_probabilities():
    circuit = read_psdd(
        "T 0 0 1 -0.5\nL 1 0 1\nL 2 2 2\nD 3 1 2 0 2 -0.6931471805599453 1 2 -0.6931471805599453"
    )
    on = np.exp(-0.5)
    assert np.exp(circuit.log_likelihoods(worlds(2))) == pytest.approx([0, (1 - on) / 2, 0, (1 + on) / 2])
    assert queries.model_count(circuit) == 2


def manifest(**changes):
    return json.dumps(
        {"format": 1, "members": [{"psdd": "0.psdd", "vtree": "0.vtree", "weight": 1} | changes]}
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[" * 100_000, "not JSON"),
        ('{"format": 2, "members": []}', '"format": 1'),
        ('{"format": 1, "members": []}', "at least one member"),
        (manifest(weight="1"), "Member 1"),
        (manifest(weight=0.5), "add up to 1"),
        (manifest(weight=float("nan")), "add up to 1"),
        (manifest(psdd="../0.psdd"), "not there: ../0.psdd"),
    ],
    ids=range(7),
)
def test_a_bad_mixture_names_the_cause(text, message):
    with pytest.raises(PsddError, match=message):
        read_model(STORED | {"mixture.json": text.encode()})


@pytest.mark.parametrize(
    "limit", ["CIRCUIT_ELEMENTS", "CIRCUIT_LINES", "VARIABLES", "MIXTURE_MEMBERS", "UNPACKED_BYTES"]
)
def test_past_a_limit_comes_a_refusal(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(TooLargeError, match="limit"):
        read_model({"m.zip": zipped(STORED)})


def test_a_few_bytes_cannot_ask_for_much_memory():
    with pytest.raises(TooLargeError, match="variables"):
        read_psdd("L 0 0 " + "9" * 30)
    with pytest.raises(TooLargeError, match="variables"):
        read_vtree("L 0 999999999")
    with pytest.raises(PsddError, match="variable 1 is under both"):
        read_psdd("\n".join(["L 0 0 1", "L 1 0 1", *(f"D {i + 1} 0 1 {i} {i} 0" for i in range(1, 99))]))
    with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.psdd", PSDD)
    with pytest.raises(PsddError, match="Deflate"):
        read_model({"m.zip": buffer.getvalue()})


def refuse_huge_inputs():
    import resource

    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    with zipfile.ZipFile(bomb := BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.psdd", bytes(50_000_000))
        archive.filelist[0].file_size = 10
    listed_often = json.dumps({"format": 1, "members": json.loads(manifest())["members"] * 10_000})
    for cause, files in {
        "lines": {"a.psdd": b"\n" * (limits.CIRCUIT_LINES + 1)},
        "elements": {"a.psdd": b"L 0 0 1\nD 1 0 6000000" + b" 0 0 0" * 6_000_000},
        "damaged": {"a.zip": bomb.getvalue()},
        "bytes": STORED | {"mixture.json": listed_often.encode(), "0.psdd": bytes(10**6)},
    }.items():
        with pytest.raises(PsddError, match=cause):
            read_model(files)
    with pytest.raises(TooLargeError, match="limit"):
        queries.probability(chain(60), parse("\n".join(f"X{i} <-> X{i + 30}" for i in range(1, 31))).expr)


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_refusals_under_a_cap_on_time_and_memory(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    code = "from tests.files.test_models import refuse_huge_inputs; refuse_huge_inputs()"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2], check=True)


def mutated(data, rng):
    words = data.replace(b"\n", b" \n ").split(b" ")
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(words))
        odd = [
            b"0",
            b"-1",
            b"2",
            b"nan",
            b"-inf",
            b"1e999",
            b"9" * 30,
            b"\n",
            b"\xff",
            b'"\\ud800"',
            "²".encode(),
        ]
        words[at : at + rng.randint(0, 2)] = [rng.choice(rng.choice([words, odd]))]
    return b" ".join(words).replace(b" \n ", b"\n")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(10))
def test_fuzzed_files_give_a_distribution_or_our_own_error(seed):
    rng, circuit = random.Random(seed), model_files(random_circuit(seed, 3))
    for _ in range(150):
        files = dict(rng.choice([circuit, {"a.psdd": circuit["circuit.psdd"]}, STORED]))
        if rng.random() < 0.25:
            archive = bytearray(zipped(files))
            archive[rng.randrange(len(archive))] = rng.randrange(256)
            files = {"a.zip": bytes(archive)}
        else:
            name = rng.choice(list(files))
            files[name] = mutated(files[name], rng)
        with suppress(PsddError):
            model = read_model(files)
            assert np.exp(model.log_likelihoods(worlds(len(model.variables)))).sum() == pytest.approx(1)
            assert model_files(model)


@pytest.mark.parametrize(
    ("name", "data", "elements", "expected"),
    [
        ("nltcs", "nltcs", 5_682, -6.044764),
        ("jester", "jester", 25_244, -54.429660),
        ("plants", "plants", 89_534, -13.354223),
        ("nltcs.clt", "nltcs", 46, -6.759045),
    ],
)
def test_the_published_circuits_score_as_published(shared, name, data, elements, expected):
    circuit = load_model(shared / f"circuits/{name}.psdd", shared / f"circuits/{data}.vtree")
    rows = np.loadtxt(shared / f"data/{data}.test.data", np.int8, delimiter=",")
    assert circuit.size == elements
    assert score(circuit, rows).mean_log_likelihood == pytest.approx(expected, abs=1e-6)
    assert circuit.log_likelihoods(rows).mean() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["asia.uai", "elevators", "exp-D15-N1000-C4", "little_4var", "nltcs.clt"])
def test_the_other_published_circuits_open(shared, name):
    circuit = load_model(shared / f"circuits/{name}.psdd")
    assert checks.is_structured(circuit)
    unknown = random_rows(0, 1, len(circuit.variables), missing=1)
    assert circuit.log_likelihoods(unknown) == pytest.approx([0], abs=1e-9)
