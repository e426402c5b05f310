"""The command line: one file for each command, which calls `psdd_core.api` and prints the result.

Start with `main` below. `common.py` holds the shared options and the output. Each command imports what it
uses when it runs, so that start-up stays quick.
"""

import io
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import click

from psdd_core.cli.draw import draw
from psdd_core.cli.learn import learn
from psdd_core.cli.models import convert, multiply
from psdd_core.cli.predict import predict
from psdd_core.cli.query import query
from psdd_core.cli.rules import rules
from psdd_core.cli.sample import sample
from psdd_core.cli.score import score
from psdd_core.cli.slides_table import table
from psdd_core.errors import PsddError
from psdd_core.files.text import keeping_inputs

MISTAKE = 2
"""The exit status after a user's mistake."""


@click.command()
@click.option(
    "--host",
    metavar="H",
    help="The address to listen on. 0.0.0.0 lets other machines connect.  [default: this machine only]",
)
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(1, 65535),
    help="The port.  [default: the first free one from 8501]",
)
@click.option(
    "--memory",
    metavar="SIZE",
    help="The memory that the app may use, such as 2GB.  [default: the container's, or the machine's]",
)
@click.option(
    "--lessons",
    metavar="FOLDER",
    help="A folder of lessons and talks (.toml) that Course offers beside its own.",
)
def serve(host: str | None, port: int | None, memory: str | None, lessons: str | None) -> None:
    """Start the app. This is the default command."""
    from psdd_core.server.serve import serve

    if lessons is not None:
        from psdd_core.teaching.course import use_folder

        use_folder(lessons)
    serve(host, port, memory)


@click.group(
    commands=[serve, sample, learn, score, predict, query, rules, multiply, convert, draw, table],
    context_settings={"max_content_width": 110},
)
@click.version_option(package_name="psdd-explorer")
def commands() -> None:
    """Sample, learn, score, predict, query and draw Probabilistic Sentential Decision Diagrams.

    \b
    psdd-explorer sample --formula "A | B" --out either
    psdd-explorer query either.psdd B --given A
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0].startswith(("--host", "--port", "--memory", "--lessons")):
        words.insert(0, "serve")
    elif words[0] == "--json":
        words[:2] = reversed(words[:2])  # --json is an option of each command, so it must follow the command.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A pipe on Windows cannot encode symbols such as ∧.
            stream.reconfigure(errors="backslashreplace")
    try:
        with keeping_inputs(), _unwinding_on_termination():
            commands.main(words, "psdd-explorer", standalone_mode=False, windows_expand_args=False)
    except click.ClickException as error:
        error.show()
        return MISTAKE
    except click.Abort:
        return 128 + signal.SIGINT
    except PsddError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("There is not enough memory.")
    except OSError as error:
        # Python would try again, on its way out, to write what standard output refused.
        with suppress(OSError):
            sys.stdout.close()
        return _fail(f"Cannot write the output: {error.strerror or error}.")
    return 0


def _fail(message: str) -> int:
    with suppress(OSError):
        click.echo(f"Error: {message}", err=True)
    return MISTAKE


@contextmanager
def _unwinding_on_termination() -> Iterator[None]:
    """Treat SIGTERM like Ctrl+C, so that workers end and no half-written file is left."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
