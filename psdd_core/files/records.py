"""What .psdd, .vtree and .sdd files share: a node on each line, and comments that name variables."""

import json
import re
from collections.abc import Iterator, Sequence

from psdd_core import limits
from psdd_core.errors import PsddError
from psdd_core.logic.names import distinct, numbered

_NAME = re.compile(r'^c variable (\d{1,9}) (".*")[ \t]*$', re.MULTILINE)


def records(text: str, header: str, file: str) -> Iterator[tuple[int, list[str]]]:
    """Each node's line number and fields. The header is skipped, as published files often miscount there."""
    limits.check(text.count("\n"), limits.CIRCUIT_LINES, file, "lines")
    most = 3 * limits.CIRCUIT_ELEMENTS + 4  # A decision node has 4 fields, and 3 more for each element.
    for line, record in enumerate(text.split("\n"), 1):
        fields = record.split(maxsplit=most)
        if fields and fields[0] != header and fields[0][0] != "c":
            yield line, fields


def fault(file: str, line: int, reason: str) -> PsddError:
    """The error for a mistake on one line of a file."""
    return PsddError(f"{file}, line {line}: {reason}")


def name_lines(variables: Sequence[str]) -> list[str]:
    return [f"c variable {x} {json.dumps(name, ensure_ascii=False)}" for x, name in enumerate(variables, 1)]


def read_names(text: str, file: str) -> tuple[str, ...]:
    """The variables' names from the comments that `name_lines` writes, or () if the file has none."""
    names: list[str] = []
    for match in _NAME.finditer(text):
        limits.check(len(names) + 1, limits.VARIABLES, file, "variables")
        try:
            if int(match[1]) != len(names) + 1:
                raise ValueError
            # Encoding fails for half a surrogate pair, which JSON allows but which could not be saved.
            names.append(json.loads(match[2]).encode().decode())
        except ValueError:
            line = text.count("\n", 0, match.start()) + 1
            raise fault(file, line, f"expected the name of variable {len(names) + 1}, in quotes.") from None
    return distinct(names, file)


def variables_for(found: Sequence[int], names: tuple[str, ...], file: str, line: int) -> tuple[str, ...]:
    """The names of all the variables. Raises PsddError unless `found`, those under the root, has each one."""
    variables = names or numbered(max(found) + 1)
    if max(found) >= len(variables):
        raise fault(file, line, f"variable {max(found) + 1} is used, but only {len(variables)} are named.")
    if absent := set(range(len(variables))).difference(found):
        raise cut_short(file, line, variables[min(absent)])
    return variables


def cut_short(file: str, line: int, variable: str) -> PsddError:
    """The error for a file whose last node does not cover `variable`."""
    return fault(
        file,
        line,
        f"the last node must be the root, but it lacks {variable}. Is it cut short, or with the wrong vtree?",
    )
