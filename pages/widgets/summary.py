"""The header's sentences about the table in use, and its badges for settings."""

from collections.abc import Collection, Sequence

from pages.widgets import text
from psdd_core.drawing.layout import shorten
from psdd_core.figures import amount
from psdd_core.logic.names import counted
from psdd_core.sampling.settings import SETTINGS
from psdd_core.tables.dataset import Dataset
from psdd_core.workspace.resolved import Resolved
from psdd_core.workspace.workspace import Workspace

_NOTE_CHARACTERS = 200
"""More text than this would push the page down, so further notes are only in the Data panel."""


def data_summary(resolved: Resolved) -> str:
    """The size of the table and of its test file, which rows are learned from, and notes. In Markdown."""
    read, split, example = resolved.uploads, resolved.split, resolved.workspace.rows_example
    train, held_out = split.train_cases.total, split.test_cases.total
    unit = split.unit
    if resolved.learns_from_every_row:
        facts = [f"{amount(train + held_out, unit)} to learn from"]
    elif read[1:]:
        facts = [f"{amount(train, unit)} to learn from"]
    else:
        facts = [f"{amount(train, unit)} to learn from", f"{amount(held_out)} held out"]
    broken = split.broken_train if read[1:] else split.broken_train + split.broken_test
    if not read:
        name = example.title if example else "Random rows that obey the formula"
        return _about(name, facts, 0, broken, unit)
    facts.append(counted(len(read[0].body.names), "column"))
    sentences = [_about(read[0].name, facts, read[0].missing_cells, broken, unit)]
    for test in read[1:]:
        facts = [f"{amount(held_out, unit)} held out"]
        sentences.append(f"Test file {_about(test.name, facts, test.missing_cells, split.broken_test, unit)}")
    return " ".join([*sentences, *_first_notes(table_notes(read))])


def setting_badges(workspace: Workspace, sampled: bool, in_sight: Collection[str] = ()) -> list[str]:
    """A badge in Markdown for each setting that is not at its default, so that none applies unseen.

    The sampler's settings matter only for the `sampled` circuit, and need no badge if they are `in_sight`.
    """
    shown = {}
    if workspace.variables.strip() and not workspace.example:
        shown["Extra variables"] = " ".join(workspace.variables.split())
    for name, setting in SETTINGS.items() if sampled else ():
        if (value := getattr(workspace, name)) != setting.default and name not in in_sight:
            shown[setting.label] = setting.in_words(value)
    if sampled and workspace.guided and not workspace.uses_upload:
        shown["Guided by data"] = "on"
    if sampled and workspace.pseudocount != Workspace.pseudocount:
        shown["Pseudocount"] = f"{workspace.pseudocount:g}"
    return [
        f":gray-badge[{text.literal(f'{label}: {shorten(value, 30)}')}]" for label, value in shown.items()
    ]


def table_notes(datasets: Sequence[Dataset]) -> list[str]:
    """What was assumed or left out in reading a table. A note about its test file alone names that file."""
    notes = [note for table in datasets[:1] for note in table.notes]
    return notes + [
        f"{test.name}: {note}" for test in datasets[1:] for note in test.notes if note not in notes
    ]


def _about(name: str, facts: list[str], missing_cells: int, broken: float, unit: str) -> str:
    if missing_cells:
        facts = [*facts, counted(missing_cells, "missing cell")]
    sentence = f"**{text.literal(name)}**: {', '.join(facts)}."
    if not broken:
        return sentence
    warning = f"{amount(broken, unit)} {'breaks' if broken == 1 else 'break'} the formula"
    return f"{sentence} :orange[:material/warning: **{warning}**]: see Data."


def _first_notes(notes: list[str]) -> list[str]:
    shown = list(notes)
    while sum(map(len, shown)) > _NOTE_CHARACTERS:
        shown.pop()
    sentences = [f"*{text.literal(note)}*" for note in shown]
    if left := len(notes) - len(shown):
        sentences.append(f"**{counted(left, 'more note' if shown else 'note')}**: see Data.")
    return sentences
