"""All that a link of format 1 leaves to a seed, by name. `format-1.json` holds the checksum of each."""

import json
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from zlib import crc32

import numpy as np

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.examples.random_rows import random_rows
from psdd_core.files.formula import read_formula
from psdd_core.logic.printing.notation import text
from psdd_core.logic.syntax.parser import parse
from psdd_core.rows import split
from psdd_core.sampling import overrides
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.sampling.steps import Compressed, Ordered, Tossed
from psdd_core.teaching.exercises import exercise

CHECKSUMS = json.loads((Path(__file__).parent / "format-1.json").read_text())

LINKED_EXAMPLES = ["slides", "enrolment", "exactly", "rankings", "paths", *(f"phi{n}" for n in range(1, 9))]
EXERCISES = "sub", "partition", "forgetting", "compression", "probability"
FORMULAS = {
    "parity": " xor ".join(f"X{i}" for i in range(1, 41)),
    "pairs": "\n".join(f"X{i} <-> Y{i}" for i in range(1, 21)),
    "count": "exactly(5, X1..X40)",
    "groups": "\n".join(f"atmost(1, X{i}..X{i + 2})" for i in range(1, 60, 3)),
    "chain": "\n".join(f"X{i} -> X{i + 1} | X{i + 2}" for i in range(1, 50)),
    "tree": "\n".join(f"X{i} -> X{i // 2}" for i in range(2, 64)),
    "forced": "X1\n~X2\n" + "\n".join(f"X{i} | X{i + 1} | ~X{i + 7}" for i in range(1, 20)),
    "quoted": '"Late fee" -> Rain & ~"sky blue"\nRain | Wet',
    "one": "A",
}
SETTINGS = {
    "default": Settings(),
    "seed": Settings(seed=7),
    "branch": Settings(seed=1, marginalize=0, compress="none"),
    "skip": Settings(seed=2, marginalize=1, compress="all"),
    "balanced": Settings(seed=3, vtree="balanced", merge=0.5),
    "linear": Settings(seed=4, vtree="right-linear", max_elements=700),
    "relaxed": Settings(seed=5, relax=2, merge=1),
}
PUBLISHED = [
    *(f"cnf/{name}.cnf" for name in ("C17", "majority", "cm82a", "cm151a", "parity", "s526")),
    "formulas/tree-colouring.txt",
    "formulas/features.cnf",
]


def checksum(*parts):
    plain = [part.tolist() if isinstance(part, np.ndarray) else part for part in parts]
    return crc32(repr(plain).encode())


def sampled(formula, settings):
    circuit = sample(formula, settings).circuit
    arrays = circuit.kind, circuit.vnode, circuit.first, circuit.prime, circuit.sub
    return checksum(circuit.vtree.children, *arrays)


def published(folder, name):
    return sampled(read_formula(folder / name), Settings(seed=1))


def _typed(formula, settings):
    return sampled(parse(FORMULAS[formula]), SETTINGS[settings])


def _example(name, settings):
    example = EXAMPLES[name]
    ordering = example.settings.ordering if settings in ("default", "branch") else ()
    return sampled(example.formula, replace(SETTINGS[settings], ordering=ordering))


def _by_hand(name):
    """A link's overrides name nodes, branches and groups, so those names are pinned too."""
    example, rng = EXAMPLES[name], Random(name)
    settings = example.settings
    for _ in range(4):
        run, options = sample(example.formula, settings), []
        for address, node in list(run.walk())[:12]:
            for step in run.steps(node):
                if isinstance(step, Ordered) and len(step.ordering) > 1:
                    options.append(overrides.reorder(address, step.ordering[::-1]))
                elif isinstance(step, Tossed):
                    options.append(overrides.flip(address, step))
                elif isinstance(step, Compressed):
                    options.append(overrides.compress(address, step, (0, 1)))
        settings = replace(
            settings, overrides=(*settings.overrides, options[int(rng.random() * len(options))])
        )
    written = [(each.address, each.choice, each.where, each.answer) for each in settings.overrides]
    return checksum(written, sampled(example.formula, settings))


def _rows(name):
    return checksum(*split(EXAMPLES[name].data()), *split(EXAMPLES[name].data(40, seed=3), 0.35, 5))


def _exercises(kind):
    """Seeds such as 123456/0 are those of homework sheets."""
    posed = (exercise(kind, seed) for seed in (1, 2, 3, 4, "123456/0", "123456/1", "987654/9"))
    return checksum(*((text(f.expr), s.ordering, s.seed, q.answer, q.options) for q, f, s in posed))


CASES = {
    **{f"{f} {s}": partial(_typed, f, s) for f, s in product(FORMULAS, SETTINGS)},
    **{f"{e} {s}": partial(_example, e, s) for e, s in product(LINKED_EXAMPLES, SETTINGS)},
    **{f"{name} by hand": partial(_by_hand, name) for name in LINKED_EXAMPLES[:7]},
    **{f"{name} rows": partial(_rows, name) for name in LINKED_EXAMPLES},
    **{f"{name} text": lambda name=name: checksum(EXAMPLES[name].text) for name in LINKED_EXAMPLES},
    **{f"{f} rows": lambda f=f: checksum(random_rows(parse(FORMULAS[f]))) for f in ("count", "quoted")},
    **{f"{kind} exercises": partial(_exercises, kind) for kind in EXERCISES},
}
