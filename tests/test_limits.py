"""Past a limit comes a refusal, long before the time or the memory runs out."""

import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import psdd_core as psdd
from psdd_core import limits
from psdd_core.errors import TooLargeError
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.logic.names import numbered, parse_names
from psdd_core.tables.reading import table_from_bytes

REFUSED = {
    "characters": lambda: psdd.parse("A & " * 10**6),
    "brackets open": lambda: psdd.parse("(" * 10**6),
    "levels of nesting": lambda: psdd.parse("~" * 50_000 + "A"),
    "literals": lambda: psdd.parse("exactly(1, X1..X9999)\n" * 40_000),
    "range has more": lambda: psdd.parse("exactly(1, X1..X999999999)"),
    "input has more": lambda: psdd.parse("p cnf 99999999999 1\n1 0"),
    "numbers": lambda: psdd.parse("p cnf 1 1\n" + "1 " * 10**7),
    "10,000 variables": lambda: psdd.parse("true", "9" * 5_000),
    "list of names": lambda: parse_names("X1..X9999," * 50_000),
    "columns": lambda: table_from_bytes(b"1," * 10**7),
    "unpacked": lambda: table_from_bytes(zip_that_claims(limits.UNPACKED_BYTES + 1)),
    "different values": lambda: psdd.read_data([[f"v{i}"] for i in range(500)], one_hot="X1"),
    "ordering": lambda: psdd.sample("\n".join(f"X{i} <-> Y{i}" for i in range(1, 21)), ordering="X1..X20"),
}
SLOW_FOR_A_NAIVE_PATTERN = [
    " " * 200_000 + "@",
    "A" + " " * 200_000 + ",",
    '"' + '\\"' * 100_000,
    "“" * 200_000,
    "a_{" * 60_000,
    "`" * 200_000 + "@",
]


def zip_that_claims(size):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("sheet", b"")
        archive.filelist[0].file_size = size
    return buffer.getvalue()


def refuse_everything():
    import resource

    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    for cause, attempt in REFUSED.items():
        with pytest.raises(psdd.PsddError, match=cause):
            attempt()
    for typed in SLOW_FOR_A_NAIVE_PATTERN:
        with pytest.raises(psdd.PsddError):
            psdd.parse(typed)
        with pytest.raises(psdd.PsddError):
            parse_names(f"A, A, {typed}")


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_refusals_under_a_cap_on_time_and_memory(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    code = "from tests.test_limits import refuse_everything; refuse_everything()"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=Path(__file__).parents[1], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_a_file_is_refused_by_its_size_alone(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(TooLargeError, match="bytes"):
        psdd.read_data(path)


def test_what_users_really_bring_is_within_the_limits():
    assert psdd.read_data([[1] * 1_556] * 3).formula.variables == numbered(1_556)
    assert table_from_bytes((b"1.000000000000000000e+00 " * 6_000 + b"\n") * 9).cells.shape == (9, 6_000)
    assert table_from_bytes(b"1,0\n" * 300_000).cells.shape == (300_000, 2)
    assert count_models(psdd.parse("(" * 1_500 + "X0" + "".join(f" & X{i})" for i in range(1, 1_501)))) == 1
    assert count_models(psdd.parse("~" * limits.NESTING + "A")) == 1
