"""Every command as a new process, start-up included, on a small and a very large input.

python -m benchmarks.commands [FOLDER] [--small]

FOLDER holds tables/adult.train.csv, which is left out without it. --small keeps to each first column.
"""

import argparse
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from psdd_core.files.export import rows_csv
from psdd_core.logic.names import numbered

SIZES = [(100, 10), (1_000_000, 100), (3_000, 1_556)]
COMMANDS = [
    "--help",
    "sample --formula 'X1 -> X2' --variables {columns}",
    "sample --formula 'X1 -> X2' --train rows.csv --out circuit",
    "score circuit.psdd --data rows.csv",
    "query circuit.psdd 'X3 | X4' --given X1 --mpe",
    "draw circuit.psdd --out circuit.svg",
    "learn clt --train rows.csv",
    "learn guided --train rows.csv --seconds 1",
]
TABLE_COMMANDS = [
    "sample --train adult.csv --guided --out m",
    "score m.psdd --data adult.csv --out scored.csv",
    "predict m.psdd --data adult.csv --column income --out predicted.csv",
    "query m.psdd --fill adult.csv --out filled.csv",
    "query m.psdd --top 100",
]


def seconds(command: str, folder: str) -> float:
    """The best of two."""
    program = [sys.executable, "-c", "from psdd_core.cli import main; raise SystemExit(main())"]
    times = []
    for _ in range(2):
        start = time.perf_counter()
        subprocess.run([*program, *shlex.split(command)], cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def column(rows: int, columns: int) -> list[str]:
    cells = np.random.default_rng(0).integers(2, size=(rows, columns), dtype=np.int8)
    with TemporaryDirectory() as folder:
        Path(folder, "rows.csv").write_bytes(rows_csv(numbered(columns), cells).encode())
        return [f"{seconds(command.format(columns=columns), folder):.2f} s" for command in COMMANDS]


def table_column(lines: list[bytes]) -> list[str]:
    with TemporaryDirectory() as folder:
        Path(folder, "adult.csv").write_bytes(b"\n".join(lines))
        return [f"{seconds(command, folder):.2f} s" for command in TABLE_COMMANDS]


def show(commands: list[str], columns: dict[str, list[str]]) -> None:
    names = [f"`{command.format(columns='N')}`".replace("|", r"\|") for command in commands]
    header = ["Command", *columns]
    for cells in (header, ["---"] * len(header), *zip(names, *columns.values(), strict=True)):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--small", action="store_true")
    given = parser.parse_args()
    sizes = SIZES[:1] if given.small else SIZES
    show(COMMANDS, {f"{rows:,} rows × {columns:,}": column(rows, columns) for rows, columns in sizes})
    if given.folder:
        adult = (given.folder / "tables" / "adult.train.csv").read_bytes().splitlines()
        times = {"3,000 rows of adult": table_column(adult[:3_001])}
        show(TABLE_COMMANDS, times if given.small else times | {"All 32,561": table_column(adult)})


if __name__ == "__main__":
    main()
