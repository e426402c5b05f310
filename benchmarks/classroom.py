"""One server under three loads: a class, six formulas that blow up at once, and one upload after another.

    python -m benchmarks.classroom [class] [blow-ups] [uploads] [--minutes 3] [--students 30] [--memory 1GB]

A change lasts until the page has been sent whole. Memory is that of the server and all its workers, with
shared pages counted once, as a container counts it.
"""

import argparse
import asyncio
import random
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from itertools import count

import numpy as np
import pandas as pd
import psutil

from benchmarks.server import serving
from benchmarks.visitor import Answer, Change, visit
from psdd_core.examples.catalogue import EXAMPLES

PERIOD = 10
BLOW_UPS, UPLOADS = 6, 12


def clauses(rng: random.Random, variables: int, number: int) -> str:
    """Random clauses of three literals. Each has a positive one, so the formula has a model."""
    triples = (rng.sample(range(1, variables + 1), 3) for _ in range(number))
    return "\n".join(
        f"X{a} | {rng.choice(['', '~'])}X{b} | {rng.choice(['', '~'])}X{c}" for a, b, c in triples
    )


def blow_up(seed: int) -> Change:
    return "formula", clauses(random.Random(seed), 200, 600)


def script(student: int, length: int) -> list[Change]:
    """Students differ, so that the cache answers few of their changes."""
    rng = random.Random(student)
    changes: list[Change] = []
    for _ in range(length):
        typed = clauses(rng, rng.randint(4, 12), rng.randint(2, 6))
        formulas: list[Change] = [("formula", typed), ("examples", rng.choice(list(EXAMPLES)))]
        settings: list[Change] = [("seed", rng.randrange(10**6)), ("marginalize", rng.randrange(21) / 20)]
        changes.append(rng.choice(formulas + settings))
    return changes


@contextmanager
def watched_server(memory: str) -> Iterator[tuple[str, list[float]]]:
    """Its address, and its megabytes, five times a second."""
    megabytes: list[float] = []
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(0.2):
            with suppress(psutil.Error):
                sizes = (each.memory_full_info() for each in psutil.Process().children(recursive=True))
                megabytes.append(sum(getattr(size, "pss", size.rss) for size in sizes) / 1e6)

    with serving(PSDD_MEMORY=memory) as url:
        threading.Thread(target=watch).start()
        try:
            yield url, megabytes
        finally:
            finished.set()


async def follow(url: str, changes: list[Change], start: float | None = None) -> list[Answer]:
    """One change every PERIOD from `start`, or else without a pause."""
    answers = []
    async with visit(url) as visitor:
        for turn, change in enumerate(changes):
            if start is not None:
                await asyncio.sleep(start + turn * PERIOD - time.monotonic())
            answers.append(await visitor.ask(change))
    return answers


async def keep_blowing_up(url: str, answers: list[Answer]) -> None:
    async with visit(url) as visitor:
        for seed in count():
            answers.append(await visitor.ask(blow_up(seed)))
            await asyncio.sleep(PERIOD - answers[-1].seconds)


async def whole_class(memory: str, minutes: float, students: int) -> None:
    """Beside them, one more keeps submitting blow-ups. Then a new server answers each student alone."""
    scripts = [script(student, round(minutes * 60 / PERIOD)) for student in range(students)]
    refusals: list[Answer] = []
    with watched_server(memory) as (url, megabytes):
        beside = asyncio.create_task(keep_blowing_up(url, refusals))
        starts = [time.monotonic() + PERIOD * (1 + random.Random(-n).random()) for n in range(students)]
        together = await asyncio.gather(*map(follow, [url] * students, scripts, starts))
        beside.cancel()
    with serving() as url:
        alone = [await follow(url, changes) for changes in scripts]
    pairs = [pair for both in zip(together, alone, strict=True) for pair in zip(*both, strict=True)]
    right = sum(answer.drawn and answer.digest == lone.digest for answer, lone in pairs)
    report(f"{students} students for {minutes:g} minutes", spread([answer for answer, _ in pairs]))
    report("The same changes, each student alone", spread([lone for _, lone in pairs]))
    report("Drawn, and equal to the lone student's", f"{right:,} of {len(pairs):,}")
    report("Blow-ups refused with a message", refused(refusals))
    fifths = (statistics.median(part) for part in np.array_split(megabytes, 5))
    report("MB in each fifth of the run", f"{', '.join(f'{each:.0f}' for each in fifths)}; {peak(megabytes)}")


async def blow_ups(memory: str) -> None:
    """A seventh visitor changes a small formula every half second, from the same moment until they end."""
    with watched_server(memory) as (url, megabytes):
        async with AsyncExitStack() as stack:
            seventh, *six = [await stack.enter_async_context(visit(url)) for _ in range(BLOW_UPS + 1)]
            large = asyncio.gather(*(visitor.ask(blow_up(seed)) for seed, visitor in enumerate(six)))
            small: list[Answer] = []
            while not large.done():
                small.append(await seventh.ask(("formula", f"A{len(small)} | B")))
                await asyncio.sleep(0.5)
    assert all(answer.drawn for answer in small)
    report(f"A small change during {BLOW_UPS} blow-ups", spread(small))
    report("Those blow-ups refused with a message", f"{refused(large.result())}; {peak(megabytes)}")


async def uploads(memory: str) -> None:
    """Different tables of 30 MB: by one visitor, then each by another who stays."""
    with watched_server(memory) as (url, megabytes):
        async with AsyncExitStack() as stack:
            one = [await stack.enter_async_context(visit(url))] * UPLOADS
            many = [await stack.enter_async_context(visit(url)) for _ in range(UPLOADS)]
            seeds = count()
            for who, visitors in ("one visitor", one), ("as many visitors", many):
                levels = []
                for visitor in visitors:
                    answer = await visitor.upload("rows.csv", table(next(seeds)))
                    assert answer.drawn, answer.message
                    await asyncio.sleep(1)
                    levels.append(f"{megabytes[-1]:.0f}")
                report(f"MB after every third of {UPLOADS} uploads by {who}", ", ".join(levels[2::3]))
    report("During those uploads", peak(megabytes))


def table(seed: int) -> bytes:
    cells = np.random.default_rng(seed).integers(2, size=(150_000, 100), dtype=np.int8)
    return pd.DataFrame(cells).add_prefix("C").to_csv(index=False).encode()


def spread(answers: list[Answer]) -> str:
    median, slow, slowest = np.percentile([answer.seconds for answer in answers], [50, 95, 100])
    return f"median {median:.2f} s, 95% under {slow:.2f} s, slowest {slowest:.2f} s"


def refused(answers: list[Answer]) -> str:
    return f"{sum(bool(answer.message) for answer in answers)} of {len(answers)}"


def peak(megabytes: list[float]) -> str:
    return f"at most {max(megabytes):.0f} MB"


def report(what: str, measured: str) -> None:
    print(f"| {what} | {measured} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("loads", nargs="*", default=["class", "blow-ups", "uploads"])
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--memory", default="1GB")
    given = parser.parse_args()
    print(f"| Within {given.memory} | Measured |\n|---|---|")
    if "class" in given.loads:
        asyncio.run(whole_class(given.memory, given.minutes, given.students))
    if "blow-ups" in given.loads:
        asyncio.run(blow_ups(given.memory))
    if "uploads" in given.loads:
        asyncio.run(uploads(given.memory))


if __name__ == "__main__":
    main()
