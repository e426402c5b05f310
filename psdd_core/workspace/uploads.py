"""What a link knows of a table: a few checksums, from which nothing can be read."""

from hashlib import sha256
from typing import NamedTuple

from psdd_core.tables.options import TableOptions
from psdd_core.workspace.on_disk import Upload


class Uploads(NamedTuple):
    train: Upload | None = None
    test: Upload | None = None
    reading: TableOptions = TableOptions()

    @property
    def checksums(self) -> str:
        """For the table, the test file and the reading, between dashes. What is absent leaves a blank."""
        if self.train is None:
            return ""
        said = [
            self.reading.header,
            sorted(self.reading.kinds),
            sorted(self.reading.cuts),
            self.reading.missing,
            *self.reading.further(),
        ]
        parts = "table", self.test and self.test.digest, self.reading != TableOptions() and repr(said)
        # Without the table's own digest, a column's name could be guessed from its checksum.
        return "-".join(
            sha256(f"{self.train.digest}{part}".encode()).hexdigest()[:8] if part else "" for part in parts
        )


def has_test_file(mark: str) -> bool:
    """Whether the uploads with this mark include a test file."""
    return any(mark.split("-")[1:2])


def still_missing(wanted: str, present: str) -> str:
    """What the uploads with the `present` mark lack of those that a link was made with.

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
