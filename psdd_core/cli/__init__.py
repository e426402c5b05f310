"""The command line. Each command imports what it uses when it runs, so that start-up stays quick."""

import io
import sys
from collections.abc import Sequence

import click

from psdd_core.cli.draw import draw
from psdd_core.cli.learn import learn
from psdd_core.cli.query import query
from psdd_core.cli.sample import sample
from psdd_core.cli.score import score
from psdd_core.cli.table import table
from psdd_core.errors import PsddError

MISTAKE = 2
"""The exit status after a user's mistake."""


@click.command()
@click.option("--host", metavar="H", help="0.0.0.0 lets the whole room in.  [default: this machine only]")
@click.option(
    "--port", metavar="N", type=click.IntRange(1, 65535), help="[default: the first free from 8501]"
)
def serve(host: str | None, port: int | None) -> None:
    """Start the app. This is the default command."""
    from psdd_core.server.serve import serve

    serve(host, port)


@click.group(
    commands=[serve, sample, learn, score, query, draw, table], context_settings={"max_content_width": 110}
)
@click.version_option(package_name="psdd-explorer")
def commands() -> None:
    """Sample, learn, score, query and draw Probabilistic Sentential Decision Diagrams.

    \b
    psdd-explorer sample --formula "A | B" --out either
    psdd-explorer query either.psdd B --given A
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0].startswith(("--host", "--port")):
        words.insert(0, "serve")
    elif words[0] == "--json":
        words[:2] = words[1::-1]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A pipe on Windows has no ∧.
            stream.reconfigure(errors="backslashreplace")
    if arguments is None:
        # dd would import networkx, for exports that no command uses, and so double a short command's time.
        sys.modules.setdefault("networkx", None)  # type: ignore[arg-type]
    try:
        commands.main(words, "psdd-explorer", standalone_mode=False, windows_expand_args=False)
    except click.ClickException as error:
        error.show()
        return MISTAKE
    except (PsddError, MemoryError) as error:
        click.echo(
            f"Error: {error if isinstance(error, PsddError) else 'There is not enough memory.'}", err=True
        )
        return MISTAKE
    except click.Abort:
        return 130
    return 0
