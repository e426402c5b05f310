"""The lessons and talks that Course offers: our own, and those in the folder of `serve --lessons`."""

import os
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from psdd_core.assets import ASSETS
from psdd_core.errors import PsddError
from psdd_core.files.text import read_bytes
from psdd_core.teaching.lesson_files import read_lesson
from psdd_core.teaching.lessons import MINE, Lesson

FOLDER_SETTING = "PSDD_LESSONS"
"""The environment variable that names the host's folder of lessons."""


class Offered(NamedTuple):
    lessons: dict[str, Lesson]
    """By their keys in links: the course's lessons by number, and all others by the name of their file."""
    problems: list[str]
    """A message for each file of the folder that cannot be read."""


@cache
def course() -> tuple[Lesson, ...]:
    """The numbered lessons, in order."""
    return tuple(map(_read, _files(ASSETS / "lessons")))


def offered() -> Offered:
    """Every lesson and talk. The host's folder is listed at each call, so it may change as the app runs."""
    lessons = {str(number): lesson for number, lesson in enumerate(course(), 1)}
    problems, folder = [], os.environ.get(FOLDER_SETTING)
    for path in [*_files(ASSETS / "talks"), *(_files(Path(folder)) if folder else ())]:
        key = path.stem
        while key in lessons or key == MINE:
            key = f"own-{key}"
        try:
            lessons[key] = _read(path)
        except PsddError as error:
            problems.append(str(error))
    return Offered(lessons, problems)


def use_folder(folder: str | Path) -> None:
    """Offer this folder's lessons in the app that is about to start. A bad file raises an error."""
    if not (paths := _files(Path(folder))):
        raise PsddError(f"{folder} is not a folder with lessons. The name of a lesson's file ends in .toml.")
    for path in paths:
        _read(path)
    os.environ[FOLDER_SETTING] = str(Path(folder).resolve())


def _files(folder: Path) -> list[Path]:
    # Editors and macOS leave hidden files beside the real ones.
    paths = folder.glob("[!.]*.[tT][oO][mM][lL]")
    return sorted(path for path in paths if path.is_file())


def _read(path: Path) -> Lesson:
    status = path.stat()
    return _read_version(path, status.st_mtime_ns, status.st_size)


@lru_cache(256)
def _read_version(path: Path, modified: int, size: int) -> Lesson:
    """`modified` and `size` are only part of the cache's key, so that a changed file is read again."""
    return read_lesson(read_bytes(path), path.name)
