"""Whatever formula one part accepts, all do. The slowest are in benchmarks/compiling.py."""

import subprocess
import sys

import numpy as np
import pytest

import psdd_core as psdd
from benchmarks.formulas import SHARED_MODELS, forget_compilations
from psdd_core.circuit.checks import check, is_equivalent
from psdd_core.circuit.descent import drawn_paths
from psdd_core.circuit.mixture import parts
from psdd_core.learners.methods import METHODS
from psdd_core.learners.sampled import Sampler
from psdd_core.logic.bdd.compilation import count_models
from psdd_core.logic.truth import holds
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.sampler.story import sampler_story

TYPED = {
    "c 1 Car\nc 2 Radio\nc 3 Satnav\np cnf 3 2\n1 0\n2 -3 0": 3,
    "p dnf 3 2\n1 2 0\n-1 3 0": 4,
    "p cnf 4 2\nc p show 1 2 0\n1 2 0\n-1 3 4 0": 3,
}


def assert_explored(formula, models):
    """What Explore computes: the count in its header, the run, and the first steps."""
    run = Sampler(Settings()).run(formula, None)
    assert count_models(formula) == run.models == psdd.query(run.circuit).model_count() == models
    assert sampler_story(run, Location()).walkthrough.frames
    assert all(check(run.circuit, formula).values())
    return run.circuit


def assert_learned(formula, circuit, names=None):
    blank = np.full((40, len(formula.variables)), -1, np.int8)
    rows = drawn_paths(circuit, blank, np.random.default_rng(0))
    rows[::2, ::3] = -1
    assert holds(formula.expr, formula.variables, rows).all()
    for name in names or [name for name, method in METHODS.items() if method.keeps_formula]:
        assert is_equivalent(parts(psdd.learn(name, rows, formula, seconds=0.05))[0][0], formula), name


@pytest.mark.parametrize("text", TYPED)
def test_dimacs(text, backend):
    assert_learned(formula := psdd.parse(text), assert_explored(formula, TYPED[text]))


def test_an_sdd(shared, backend):
    formula = psdd.parse(shared / "sdd" / "imclef07a_others.sdd")
    assert_learned(formula, assert_explored(formula, 3_554_967_549_819_604_172_801))


@pytest.mark.parametrize("name", ["formulas/sudoku.txt", "formulas/tree-colouring.txt"])
def test_formulas_that_only_some_parts_took(name, shared):
    assert_learned(formula := psdd.parse(shared / name), assert_explored(formula, SHARED_MODELS[name]))


@pytest.mark.parametrize("name", ["formulas/queens.txt", "formulas/independent-groups.txt", "cnf/s510.cnf"])
def test_counts_on_the_pure_python_engine(name, shared, monkeypatch):
    monkeypatch.setenv("PSDD_BDD", "python")
    forget_compilations()
    assert count_models(psdd.parse(shared / name)) == SHARED_MODELS[name]


def test_long_work_shows_progress_in_a_log_too():
    code = """
import time
from psdd_core.cli.common import progress_bar
from psdd_core.progress import report
with progress_bar("Reading"):
    report("Compiling the formula")
    time.sleep(1.6)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "Compiling the formula" in done.stderr


def test_growth_takes_a_formula_too_wide_to_compare_every_pair(monkeypatch):
    monkeypatch.setattr("psdd_core.limits.PAIRED_VARIABLES", 12)
    formula = psdd.parse("\n".join(f"exactly(1, X{i}..X{i + 3})" for i in range(1, 40, 4)))
    assert_learned(formula, assert_explored(formula, 4**10), ["strudel", "learnpsdd"])
