"""How much memory the server and its workers may use together."""

import ctypes
import os
import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from psdd_core.errors import PsddError

SETTING = "PSDD_MEMORY"
MIN_BYTES = 600 * 10**6
"""The server and one worker need about this much before any work is done."""


def memory_limit(root: Path = Path("/")) -> int:
    """Return the least of the machine's memory, the container's limit and PSDD_MEMORY, in bytes."""
    limits = [psutil.virtual_memory().total, *_container_limits(root)]
    if setting := os.environ.get(SETTING):
        limits.append(parse_size(setting))
    return min(limits)


def parse_size(text: str) -> int:
    """Read a memory limit as a number of bytes.

    >>> parse_size("1.5GB"), parse_size("800 m")
    (1500000000, 800000000)
    """
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([MG])I?B?", text.strip().upper())
    if not match or (size := int(float(match[1]) * {"M": 10**6, "G": 10**9}[match[2]])) < MIN_BYTES:
        raise PsddError(
            f"The memory limit is a size of at least {MIN_BYTES // 10**6}MB, such as 2GB, not {text}."
        )
    return size


def give_back_freed_memory() -> None:
    """Make this process return freed blocks of 1 MB or more to the system.

    By default glibc keeps blocks of up to 32 MB for each thread, and Streamlit gives each visitor a thread.
    """
    if platform.libc_ver()[0] == "glibc":
        mmap_threshold = -3  # M_MMAP_THRESHOLD in malloc.h
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**20)


def _container_limits(root: Path) -> Iterator[int]:
    """Yield the memory limits of this process's Linux control group (version 1 or 2) and its parents."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            name = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller)
            own = Path(group.lstrip("/"))
            if not name:
                continue
            for folder in own, *own.parents:
                with suppress(OSError, ValueError):  # A group with no limit says "max".
                    yield int((root / "sys/fs/cgroup" / controller / folder / name).read_text())
