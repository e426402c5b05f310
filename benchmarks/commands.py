"""Every command as a new process, start-up included, on a small and a very large input.

python -m benchmarks.commands
"""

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


def seconds(command: str, folder: str) -> float:
    """The best of three."""
    program = [sys.executable, "-c", "from psdd_core.cli import main; raise SystemExit(main())"]
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run([*program, *shlex.split(command)], cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def column(rows: int, columns: int) -> list[str]:
    cells = np.random.default_rng(0).integers(2, size=(rows, columns), dtype=np.int8)
    with TemporaryDirectory() as folder:
        Path(folder, "rows.csv").write_bytes(rows_csv(numbered(columns), cells).encode())
        return [f"{seconds(command.format(columns=columns), folder):.2f} s" for command in COMMANDS]


def main() -> None:
    names = [f"`{command.format(columns='N')}`".replace("|", r"\|") for command in COMMANDS]
    header = ["Command", *(f"{rows:,} rows × {columns:,}" for rows, columns in SIZES)]
    body = zip(names, *(column(*size) for size in SIZES), strict=True)
    for cells in (header, ["---"] * len(header), *body):
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
