"""Random tables in random dress, against the standard library's own CSV reader and against counting."""

import csv
import io
from contextlib import suppress
from random import Random

import pytest

import psdd_core as psdd
from psdd_core.errors import PsddError
from psdd_core.files.models import model_files, read_model
from psdd_core.tables.dataset import Dataset
from psdd_core.tables.filling import fill_table
from psdd_core.tables.prediction import predict
from psdd_core.tables.reading import table_from_bytes
from psdd_core.tables.row_scores import score_rows

CELLS = {
    "flag": lambda rng: rng.choice(["Yes", "no", "YES"]),
    "sky": lambda rng: rng.choice(["rain", "Sun ", 'a "b"', "x;y, z", "two\nlines"]),
    "rank": lambda rng: rng.choice(["1", "2.0", "3"]),
    "size": lambda rng: f"{rng.gauss(0, 50):.2f}",
    "day": lambda rng: f"2024-05-{rng.randint(10, 28)}",
}


def random_table(rng):
    names = rng.sample(list(CELLS), rng.randint(3, 5))
    rows = [
        [rng.choice(["", "NA"]) if rng.random() < 0.15 else CELLS[name](rng) for name in names]
        for _ in range(30)
    ]
    rows.insert(rng.randrange(30), [])
    dress = {"delimiter": rng.choice(",;\t|"), "quoting": rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])}
    csv.writer(out := io.StringIO(), lineterminator=rng.choice(["\n", "\r\n"]), **dress).writerows(
        [names, *rows]
    )
    return out.getvalue(), dress


@pytest.mark.parametrize("seed", range(25))
def test_answers_keep_every_cell_that_was_there(seed):
    content, dress = random_table(Random(seed))
    table = table_from_bytes(content.encode())
    model = read_model(model_files(psdd.sample(train=Dataset.of(table), seed=seed)))
    data = Dataset.for_model(model, table)

    def cells(content):
        return list(csv.reader(io.StringIO(content, newline=""), **dress))

    filling = fill_table(model, data)
    full, filled = filling.rows, filling.table.content
    assert Dataset.for_model(model, table_from_bytes(filled)).rows.tolist() == full.tolist()
    scored = score_rows(model, data).table.content.decode("utf-8-sig")
    for old, new, longer in zip(cells(content), cells(filled.decode()), cells(scored), strict=True):
        assert all(before in (after, "", "NA") for before, after in zip(old, new, strict=True))
        assert longer[: len(old)] == old


def test_damage_gives_a_table_or_a_message():
    rng = Random(0)
    model = psdd.sample(train={"flag": ["yes", "no"], "rank": [1, 3]})
    read = 0
    for _ in range(150):
        text = list(random_table(rng)[0][: rng.choice([30, 100, 400])])
        for _ in range(rng.randint(1, 6)):
            text[rng.randrange(len(text))] = rng.choice(
                ["", '"', "\n", "\n\n", ",", ";", " ", "#", "1e999", "²"]
            )
        with suppress(PsddError):
            table = table_from_bytes("".join(text).encode())
            read += len(Dataset.of(table).rows) > 0
            data = Dataset.for_model(model, table)
            assert fill_table(model, data).table.content
            assert predict(model, data, "rank").table.content
    assert read > 5
