"""The part of a workspace that concerns uploaded tables, and the checksums that stand for them in a link."""

from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

from psdd_core.tables.options import TableOptions
from psdd_core.workspace.on_disk import Upload


class Uploads(NamedTuple):
    """A table, its test file, and the user's corrections to how both are read."""

    train: Upload | None = None
    test: Upload | None = None
    reading: TableOptions = TableOptions()

    @property
    def checksums(self) -> str:
        """A checksum for each of the three fields, joined by dashes. An absent field leaves a blank.

        Stored links hold these checksums, so the same uploads must always give the same ones.
        """
        if self.train is None:
            return ""
        reading = self.reading
        options = [reading.header, sorted(reading.kinds), sorted(reading.cuts), reading.missing]
        corrections = repr([*options, *reading.further()]) if reading != TableOptions() else None
        parts = "table", self.test and self.test.digest, corrections
        # The table's digest goes into every checksum, so that nobody can test a guess at a column's name.
        return "-".join(
            sha256(f"{self.train.digest}{part}".encode()).hexdigest()[:8] if part else "" for part in parts
        )


@dataclass(frozen=True, kw_only=True)
class TableChoices:
    """The fields of `Workspace` that say which table is used, how it is read, and which rows are held out."""

    uses_upload: bool = False
    """Whether the rows come from an upload. After a reload this is true although `train` is lost."""
    train: Upload | None = None
    test: Upload | None = None
    reading: TableOptions = field(default_factory=TableOptions)
    upload_checksums: str = ""
    """The checksums of `train`, `test` and `reading`. They outlast a reload, which loses those three."""
    earlier_uploads: tuple[Uploads, ...] = ()
    """What those three fields held earlier. The browser's Back button and the kept circuit may need it."""
    held_out: int = 20
    """The percentage of the rows that is held out if there is no test file."""
    split_seed: int = 0

    @property
    def uploads(self) -> Uploads:
        return Uploads(self.train, self.test, self.reading)

    def uploads_matching(self, checksums: str) -> Uploads:
        """The present or earlier uploads that have these checksums. Empty if they are gone."""
        known = self.uploads, *self.earlier_uploads
        return next((each for each in known if each.checksums == checksums), Uploads())

    @property
    def upload_is_gone(self) -> bool:
        return self.uses_upload and self.train is None

    @property
    def has_test_file(self) -> bool:
        """Whether there is a test file. The checksums tell, so the answer survives a reload."""
        return self.uses_upload and any(self.upload_checksums.split("-")[1:2])

    @property
    def split_key(self) -> tuple[int, ...]:
        """A key that is equal whenever the same rows are held out. It is empty if there is a test file."""
        return () if self.has_test_file else (self.held_out, self.split_seed)


def still_missing(wanted: str, present: str) -> str:
    """A message that says what the user must still do to get the uploads that a link was made with.

    `wanted` are the link's checksums, and `present` are the checksums of what has been uploaded so far.

    >>> still_missing("a-b-", "a--")
    'The table was used with a test file. For the same circuit, repeat that under Data.'
    """
    (table, *rest), present_table = wanted.split("-"), present.partition("-")[0]
    if table and present_table and table != present_table:
        return "This is another table than the one that the link was made with."
    extras = [
        words for part, words in zip(rest, ("a test file", "changes to its columns"), strict=False) if part
    ]
    if not extras:
        return ""
    return f"The table was used with {' and '.join(extras)}. For the same circuit, repeat that under Data."
