"""An upload's circuit is learned from its rows, keeps to the table in use, and is scored honestly."""

import numpy as np
import pytest

import psdd_core as psdd
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.experiments import sweeps
from psdd_core.files.models import model_files, read_model
from psdd_core.learners.methods import METHODS
from psdd_core.tables.reading import table_from_bytes
from psdd_core.workspace.editing import opening_workspace, without_upload
from psdd_core.workspace.links.link import link_fields, with_link
from psdd_core.workspace.on_disk import Upload
from psdd_core.workspace.workspace import Workspace
from tests.workspace.direct import resolved, with_upload


def weather(seed=0, rows=150):
    """The street is wet on nine rainy days of ten, and on one dry day of ten."""
    rng = np.random.default_rng(seed)
    rain = rng.random(rows) < 0.4
    wet = rain ^ (rng.random(rows) < 0.1)
    lines = (f"{r:d},{rng.normal(20 - 8 * r, 3):.1f},{w:d}" for r, w in zip(rain, wet, strict=True))
    return "\n".join(["rain,degrees,wet", *lines]).encode()


def table(content, name="weather.csv"):
    return table_from_bytes(content, name)


@pytest.fixture(scope="module")
def uploaded():
    return with_upload(Workspace(), table(weather()))


@pytest.fixture(scope="module")
def with_strudel(uploaded):
    learner, task = METHODS["strudel"], resolved(uploaded).scoring.split.task
    return uploaded.with_learned_model("Strudel", learner(task), learner, 0.2, 0)


def test_an_upload_gets_the_circuit_that_the_learn_command_gives(uploaded, tmp_path):
    (path := tmp_path / "weather.csv").write_bytes(weather())
    assert model_files(resolved(uploaded).model) == model_files(psdd.learn("guided", train=path))


def test_the_steps_in_explore_lead_to_the_circuit_that_answers(uploaded):
    made = resolved(uploaded)
    stepped = made.run_inputs.run().circuit
    assert np.array_equal(stepped.prime, made.model.prime) and np.array_equal(stepped.sub, made.model.sub)


@pytest.mark.parametrize("changes", [{}, {"guided": False, "all_rows": True}])
def test_the_held_out_rows_change_the_answers_but_not_the_circuit_that_is_scored(uploaded, changes):
    made = resolved(uploaded.change(**changes))
    lines = weather().split(b"\n")
    for row in made.scoring.held_out_rows:
        lines[1 + row] = b"1,%d.5,0" % (row % 30)
    altered = resolved(with_upload(Workspace(), table(b"\n".join(lines))).change(**changes))
    assert made.saw_held_out_rows and not made.scoring.saw_held_out_rows
    assert not np.array_equal(made.model.log_parameters, altered.model.log_parameters)
    assert np.array_equal(made.scoring.model.log_parameters, altered.scoring.model.log_parameters)


def test_a_test_file_is_never_learned_from(uploaded):
    made = resolved(uploaded.change(test=Upload(table(weather(seed=1)))))
    assert made.saw_held_out_rows is False
    assert made.training_cases.total == 150 == made.split.test_cases.total


@pytest.mark.parametrize("guided", [False, True])
def test_a_link_keeps_its_sampler_when_its_table_is_uploaded_again(uploaded, guided):
    reloaded = with_link(Workspace(), link_fields(uploaded.change(guided=guided)))[0]
    assert with_upload(reloaded, table(weather())).guided is guided


def test_removing_the_upload_brings_back_the_opening_example(uploaded):
    assert link_fields(without_upload(uploaded)) == link_fields(opening_workspace())


@pytest.mark.parametrize(
    "content",
    [
        b"A,B,C,D,E\n" + b"0,0,0,0,0\n1,1,1,1,1\n0,1,0,0,1\n" * 4,
        b"A,B,C,D,E\n" + b"x,y,1,2,3\nz,w,4,5,6\nv,w,7,8,9\n" * 4,
    ],
)
def test_the_opening_formula_gives_way_to_a_table_that_merely_has_its_names(content):
    made = resolved(with_upload(Workspace(), table(content)))
    assert made.formula.says_nothing and made.training_cases.total == 12


def test_the_opening_formula_stays_for_rows_that_obey_it():
    rows = "\n".join(",".join(map(str, row)) for row in EXAMPLES["slides"].data(30))
    workspace = with_upload(Workspace(), table(f"A,B,C,D,E\n{rows}".encode()))
    assert (workspace.formula, workspace.ordering) == (Workspace.formula, "")


def test_a_model_learned_from_one_table_does_not_answer_for_the_next(with_strudel):
    assert with_upload(with_strudel, table(weather(), "copy.csv")).selected == "stored"
    corrected = with_upload(with_strudel, table(weather(seed=1)))
    assert resolved(corrected).label == "Learned"
    assert resolved(corrected.change(selected="stored")).label == "Strudel of an earlier table"
    assert without_upload(with_strudel).selected == "sampled"


@pytest.mark.parametrize("opened", [False, True])
@pytest.mark.parametrize("change", ["test file", "split"])
def test_a_stored_model_is_scored_after_the_bins_were_cut_again(with_strudel, opened, change):
    model = with_strudel.stored_model.model
    workspace = (
        with_strudel.with_stored_model("mine.psdd", read_model(model_files(model)))
        if opened
        else with_strudel
    )
    changes = {"split_seed": 3} if change == "split" else {"test": Upload(table(weather(seed=1)))}
    made = resolved(workspace.change(**changes))
    assert made.formula.columns != model.columns
    scoring = made.scoring
    assert np.isfinite(sweeps.trial_by_row(scoring.split, made.sampler.settings, scoring.model)[0].test)
    assert made.saw_held_out_rows is (None if opened else change == "split")
    assert (scoring.model.variables == model.variables) != bool(made.saw_held_out_rows)
    assert made.model_table.formula.variables == model.variables


def test_counts_are_split_by_cases_and_weigh_the_rows():
    content = b"rain,wet,count\nyes,yes,360\nyes,no,40\nno,yes,60\nno,no,540"
    made = resolved(with_upload(Workspace(), table(content)))
    assert (made.split.train_cases.total, made.held_out_counts.sum()) == (800, 200)
    for each in made, made.scoring, made.changed(guided=False, marginalize=0.0, compress="none"):
        assert psdd.query(each.model, given="rain").probability("wet") == pytest.approx(0.9, abs=0.03)
