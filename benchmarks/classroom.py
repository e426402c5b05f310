"""Thirty students on one server, while a thirty-first keeps submitting formulas that blow up.

    python -m benchmarks.classroom [--minutes 10] [--students 30]

Each student is a WebSocket connection on loopback that speaks as a browser does, and every 10 seconds changes
the formula, the example, the seed or p in Explore. A change lasts until the page has been sent whole. Then
a new server answers the same changes for one visitor at a time, and the drawings and texts are compared.
"""

import argparse
import asyncio
import hashlib
import json
import random
import statistics
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import NamedTuple

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Common_pb2 import StringTriggerValue
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.server import serving
from psdd_core.examples.catalogue import EXAMPLES

PERIOD = 10
Change = tuple[str, str | float]


class Answer(NamedTuple):
    seconds: float
    digest: str
    """Of the player's walkthrough, the texts and the messages."""
    drawn: bool
    message: str


class Visitor:
    def __init__(self, connection: ClientConnection) -> None:
        self.connection = connection
        self.widgets: dict[str, str] = {}
        self.address = ""

    async def ask(self, *changes: Change) -> Answer:
        """Set these widgets, and read the page that comes back."""
        request = BackMsg()
        request.rerun_script.query_string = self.address
        request.rerun_script.widget_states.widgets.extend(self._state(*change) for change in changes)
        start = time.perf_counter()
        await self.connection.send(request.SerializeToString())
        shown: dict[str, list[str]] = {"player": [], "text": [], "message": []}
        while (reply := ForwardMsg.FromString(await self.connection.recv(False))).WhichOneof(
            "type"
        ) != "script_finished":
            if reply.HasField("page_info_changed"):
                self.address = reply.page_info_changed.query_string
            element = reply.delta.new_element
            match kind := element.WhichOneof("type"):
                case "bidi_component":
                    shown["player"].append(json.loads(element.bidi_component.json)["walkthrough"])
                case "markdown":
                    shown["text"].append(element.markdown.body)
                case "alert":
                    shown["message"].append(element.alert.body)
                case "exception":
                    raise RuntimeError(element.exception.message)
                case "text_area" | "number_input" | "menu_button":
                    widget = getattr(element, kind).id
                    self.widgets[widget.split("-", 2)[2].removeprefix("input-")] = widget
        seconds = time.perf_counter() - start
        digest = hashlib.sha256(repr(shown).encode()).hexdigest()
        return Answer(seconds, digest, bool(shown["player"]), " ".join(shown["message"]).replace("\\", ""))

    def _state(self, name: str, value: str | float) -> WidgetState:
        if name == "examples":
            return WidgetState(
                id=self.widgets[name], string_trigger_value=StringTriggerValue(data=str(value))
            )
        if isinstance(value, str):
            return WidgetState(id=self.widgets[name], string_value=value)
        return WidgetState(id=self.widgets[name], double_value=value)


@asynccontextmanager
async def visit(url: str) -> AsyncIterator[Visitor]:
    address = f"{url.replace('http', 'ws')}/_stcore/stream"
    async with connect(address, max_size=None, open_timeout=60, ping_interval=None, proxy=None) as connection:
        visitor = Visitor(connection)
        await visitor.ask()
        yield visitor


def clauses(rng: random.Random, variables: int, number: int) -> str:
    """Random clauses of three literals. Each has a positive one, so the formula has a model."""
    triples = (rng.sample(range(1, variables + 1), 3) for _ in range(number))
    return "\n".join(
        f"X{a} | {rng.choice(['', '~'])}X{b} | {rng.choice(['', '~'])}X{c}" for a, b, c in triples
    )


def script(student: int, length: int) -> list[Change]:
    """Students differ, so that the cache answers few of their changes."""
    rng = random.Random(student)
    changes: list[Change] = []
    for _ in range(length):
        typed = clauses(rng, rng.randint(4, 12), rng.randint(2, 6))
        formulas: list[Change] = [("formula", typed), ("examples", rng.choice(list(EXAMPLES.values())).title)]
        changes.append(rng.choice([*formulas, ("seed", rng.randrange(10**6)), ("p", rng.randrange(21) / 20)]))
    return changes


async def study(url: str, changes: list[Change], start: float | None = None) -> list[Answer]:
    """One change every PERIOD from `start`, or else without a pause."""
    answers = []
    async with visit(url) as visitor:
        for turn, change in enumerate(changes):
            if start is not None:
                await asyncio.sleep(start + turn * PERIOD - time.monotonic())
            answers.append(await visitor.ask(change))
    return answers


async def explode(url: str, answers: list[Answer]) -> None:
    async with visit(url) as visitor:
        for seed in count():
            answers.append(await visitor.ask(("formula", clauses(random.Random(seed), 200, 600))))
            await asyncio.sleep(PERIOD - answers[-1].seconds)


async def watch(megabytes: list[tuple[float, float]]) -> None:
    """Each second, the memory of the server alone and with its workers."""
    (process,) = psutil.Process().children()
    while True:
        with suppress(psutil.NoSuchProcess):
            sizes = [
                member.memory_info().rss / 1e6 for member in (process, *process.children(recursive=True))
            ]
            megabytes.append((sizes[0], sum(sizes)))
        await asyncio.sleep(1)


async def main(minutes: float, students: int) -> None:
    scripts = [script(student, round(minutes * 60 / PERIOD)) for student in range(students)]
    refusals: list[Answer] = []
    megabytes: list[tuple[float, float]] = []
    with serving() as url:
        beside = [asyncio.create_task(job) for job in (explode(url, refusals), watch(megabytes))]
        starts = [time.monotonic() + PERIOD * (1 + random.Random(-n).random()) for n in range(students)]
        together = await asyncio.gather(*map(study, [url] * students, scripts, starts))
        for task in beside:
            task.cancel()
    with serving() as url:
        alone = [await study(url, changes) for changes in scripts]

    pairs = [pair for both in zip(together, alone, strict=True) for pair in zip(*both, strict=True)]
    seconds = [answer.seconds for answer, _ in pairs]
    fifth = len(megabytes) // 5

    def level(column: int) -> str:
        fifths = (megabytes[part * fifth : (part + 1) * fifth] for part in range(5))
        return ", ".join(f"{statistics.median(row[column] for row in rows):.0f}" for rows in fifths)

    right = sum(answer.drawn and answer.digest == lone.digest for answer, lone in pairs)
    median, slow = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    table = [
        (f"{students} students, {minutes:g} minutes", "Measured", "Target"),
        ("---", "---", "---"),
        ("Changes under 2 s", f"{statistics.mean(each < 2 for each in seconds):.1%}", "95%"),
        ("Median, 95th percentile, slowest", f"{median:.2f} s, {slow:.2f} s, {max(seconds):.2f} s", ""),
        ("Median for a visitor alone", f"{statistics.median(one.seconds for _, one in pairs):.2f} s", "1 s"),
        (
            "Drawn, and equal to a lone visitor's",
            right,
            len(pairs),
        ),
        ("Blow-ups refused with a message", sum(bool(each.message) for each in refusals), len(refusals)),
        ("The server's MB, median of each fifth of the run", level(0), "level"),
        ("The same with its workers", level(1), "level"),
    ]
    for row in table:
        print("|", " | ".join(map(str, row)), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--students", type=int, default=30)
    asyncio.run(main(**vars(parser.parse_args())))
