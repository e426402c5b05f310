import gc
import pickle
import random
import tracemalloc
from dataclasses import fields
from functools import partial

import numpy as np
import pytest

from psdd_core import sample
from psdd_core.circuit.fitting import fit
from psdd_core.errors import PsddError
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.experiments import sweeps
from psdd_core.learners.growth.snapshot import Move
from psdd_core.sampling.settings import Override
from psdd_core.server.pool import fingerprint
from psdd_core.tables.options import TableOptions
from psdd_core.tables.reading import table_from_bytes
from psdd_core.workspace.editing import (
    ordering_in_force,
    with_rearrangement,
    with_suggestions_updated,
    with_typed_formula,
    without_unfit_upload,
    without_upload,
)
from psdd_core.workspace.links.link import link_fields, with_link
from psdd_core.workspace.on_disk import Upload
from psdd_core.workspace.uploads import Uploads, still_missing
from psdd_core.workspace.workspace import Workspace
from tests.workspace.direct import Direct, resolved, with_upload

REORDERED = (Override((), "ordering", "", (2, 1, 0)),)
ENROLMENT = Workspace().with_example(EXAMPLES["enrolment"])
CARRIED = TableOptions(kinds=(("E", "carried"),))


def typed(workspace, *formulas):
    for formula in formulas:
        workspace = with_suggestions_updated(with_typed_formula(workspace, formula, Direct()), Direct())
    return workspace


def table(names="ABCDE", rows=80, name="mine.csv"):
    rng = random.Random(0)
    lines = [",".join(names), *(",".join(rng.choices("01", k=len(names))) for _ in range(rows))]
    return table_from_bytes("\n".join(lines).encode(), name)


def weights(model):
    return np.exp(model.log_parameters)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_comes_back_from_its_link(name):
    chosen = Workspace().with_example(EXAMPLES[name])
    opened, notices = with_link(Workspace(), link_fields(chosen))
    assert opened == chosen and opened.example is EXAMPLES[name] and not notices
    assert resolved(opened).run_inputs.settings == EXAMPLES[name].settings
    assert resolved(opened).formula.variables == EXAMPLES[name].formula.variables


def test_a_link_holds_every_field_but_uploads_and_what_is_set_aside():
    private = {
        "train",
        "test",
        "reading",
        "upload_checksums",
        "earlier_uploads",
        "stored_model",
        "stored_training",
        "formula_when_stored",
        "beside",
        "set_aside",
    }
    changes = {"formula": "A | B", "variables": "Z", "ordering": "A"}
    changes |= {"rows_of": "slides", "marginalize": 0.1, "compress": "all", "vtree": "balanced"}
    changes |= {"max_elements": 90, "seed": 4, "merge": 0.3, "relax": 2, "guided": True, "uses_upload": True}
    changes |= {"forget": False, "whole_columns": False, "smallest": True}
    changes |= {"held_out": 30, "split_seed": 5, "pseudocount": 0.2, "all_rows": True, "selected": "grown"}
    changes |= {"grow_method": "learnpsdd", "grow_start": "sampled", "grow_operations": 2}
    changes |= {"overrides": REORDERED, "moves": (Move(0, "split", 1, (2,)),), "edits": ((0, 1, 0.5),)}
    names = {each.name for each in fields(Workspace) if not each.name.startswith("suggested")}
    assert names - private == set(changes)
    full = Workspace().change(**changes, suggested_rows="slides")
    assert with_link(Workspace(), link_fields(full)) == (full, [])


@pytest.mark.parametrize("uploaded", [False, True])
@pytest.mark.parametrize("changes", [{}, {"seed": 5, "overrides": REORDERED}])
def test_a_link_holds_the_circuit_that_is_kept_beside(uploaded, changes):
    first = with_upload(Workspace(), table()) if uploaded else Workspace()
    kept = first.change(**changes)
    opened, notices = with_link(Workspace(), link_fields(kept.with_circuit_kept().change(seed=9)))
    opened = with_upload(opened, table()) if uploaded else opened
    assert not notices and opened.seed == 9
    assert np.array_equal(weights(resolved(opened.kept).model), weights(resolved(kept).model))


def test_back_brings_earlier_readings_and_says_when_the_table_is_gone():
    plain = with_upload(Workspace(), table()).with_circuit_kept()
    changed = plain.change(test=Upload(table(rows=9)), reading=CARRIED)
    assert changed.kept.uploads == plain.uploads
    back = with_link(changed, link_fields(plain))[0]
    assert back.uploads == plain.uploads
    assert with_link(back, link_fields(changed))[0].uploads == changed.uploads

    replaced = with_upload(changed, table(rows=50))
    back = with_link(replaced, link_fields(plain))[0]
    assert back.upload_is_gone and replaced.kept.upload_is_gone
    assert with_link(back, link_fields(replaced))[0].uploads == replaced.uploads


def test_choices_by_hand_wait_for_the_very_uploads_that_they_were_made_on():
    extras = {"test": Upload(table(rows=9)), "reading": CARRIED}
    workspace = with_upload(Workspace(), table()).change(**extras).change(edits=((0, 1, 0.5),))
    reloaded = with_link(Workspace(), link_fields(workspace))[0]
    again, other = (with_upload(reloaded, each) for each in (table(name="copy.csv"), table(rows=50)))
    assert again.edits == other.edits == ()
    assert "a test file and changes" in still_missing(reloaded.upload_checksums, again.upload_checksums)
    assert "another table" in still_missing(reloaded.upload_checksums, other.upload_checksums)
    assert again.change(**extras).edits == workspace.edits


def test_a_tables_mark_stays_the_same_since_links_hold_it():
    uploads = Uploads(Upload(table_from_bytes(b"A,sky\n1,rain\n0,sun\n")), None, CARRIED)
    assert uploads.checksums == "8a5a56b0--71bb572c"


def test_a_table_uploaded_again_keeps_what_was_said_of_it():
    workspace = with_upload(Workspace(), table()).change(test=Upload(table(rows=9)), reading=CARRIED)
    assert with_upload(workspace, table()).uploads[1:] == workspace.uploads[1:]
    assert with_upload(workspace, table(rows=50)).uploads[1:] == (None, CARRIED)
    assert with_upload(workspace, table("ABCDEF")).uploads[1:] == (None, TableOptions())


def test_an_examples_rows_outlast_edits_that_they_fit():
    titanic = Workspace().with_example(EXAMPLES["titanic"])
    edited = typed(
        titanic, "Survived: no, yes\nsex = female → Survived\n" + titanic.formula.rpartition("\n")[0]
    )
    split = resolved(with_link(Workspace(), link_fields(edited))[0]).split
    assert split.broken_train + split.broken_test == 17 + 4 + 13 + 89 + 3  # the girls and women who died
    assert typed(Workspace(), titanic.formula, titanic.formula + " ").rows_example is EXAMPLES["titanic"]
    spaced = typed(Workspace(), Workspace.formula + " ")
    assert np.array_equal(weights(resolved(spaced).model), weights(resolved(Workspace()).model))
    assert typed(Workspace(), "A & B & C & D & E").rows_example is typed(titanic, "A").rows_example is None
    assert typed(titanic, "A", titanic.formula + "\n").rows_example is EXAMPLES["titanic"]


def test_an_examples_ordering_goes_once_the_table_shows_that_it_does_not_fit():
    workspace = typed(Workspace(), "sky = rain -> wet")
    workspace = with_suggestions_updated(
        with_upload(workspace, table_from_bytes(b"sky,wet\n" + b"rain,1\nsun,0\n" * 5)), Direct()
    )
    assert workspace.ordering == "" and resolved(workspace).model.size


def test_a_held_circuit_outlasts_a_typo_but_not_another_formula():
    workspace = Workspace().with_stored_model("Mine", sample("A | B"))
    assert typed(workspace, "A &", "A & (", workspace.formula) == workspace
    assert typed(workspace, "A &", "A & B").selected == "sampled"


def test_an_ordering_rearranged_by_hand_goes_on_into_the_next_sample():
    workspace = Workspace().change(overrides=REORDERED)

    def after(**changes):
        return with_rearrangement(workspace, workspace.change(**changes), Direct())

    assert after(seed=1).overrides == REORDERED and after(overrides=()).overrides == ()
    wider = resolved(after(variables="F, G"))
    assert (
        ordering_in_force(wider.workspace.ordering, wider.run_inputs.settings.overrides, wider.formula)
        == "C, B, A"
    )


def test_an_examples_ordering_is_still_not_the_users_after_a_reload():
    for start, edit in (Workspace(), "A | B | C"), (ENROLMENT, "(L | P) & (A -> P)"):
        reloaded = with_link(Workspace(), link_fields(typed(start, edit)))[0]
        assert resolved(typed(reloaded, "X | Y")).model.variables == ("X", "Y")


def test_a_misspelt_column_leaves_a_held_circuit_in_hand_and_a_removed_table_leaves_a_formula():
    workspace = with_upload(Workspace(), table(["Rain", "Wet"])).with_stored_model(
        "Mine", sample("Rain | Wet")
    )
    assert typed(workspace, "Rian = 3", "true").selected == "stored"
    assert resolved(without_upload(workspace)).formula.variables == EXAMPLES["rain"].variables


def test_an_examples_rows_follow_its_values_in_another_order():
    titanic = EXAMPLES["titanic"]
    made = resolved(
        typed(Workspace().with_example(titanic), titanic.text.replace("female, male", "male, female"))
    )
    rows = np.concatenate([made.split.train, made.split.test])
    assert rows[:, made.formula.variables.index("sex_female")].sum() == 470


def test_a_grown_circuit_keeps_its_columns():
    made = resolved(
        Workspace().with_formula("sky: rain, sun, fog\nsky = rain -> Wet").change(selected="grown")
    )
    assert made.model.columns == made.formula.columns != ()


def test_the_sampled_circuit_is_the_one_that_the_library_gives():
    workspace = Workspace().with_formula("exactly(2, A, B, C, D, E)", ordering="B, A")
    made = resolved(workspace.change(seed=3, marginalize=0.2, pseudocount=5.0))
    circuit = sample(workspace.formula, ordering="B, A", seed=3, marginalize=0.2)
    assert np.array_equal(weights(made.model), weights(fit(circuit, made.split.train, 5.0)))


def test_what_the_user_typed_outlasts_edits_of_the_formula():
    workspace = Workspace().with_formula("A | B").change(variables="X1..X20")
    assert typed(workspace, "A | B | C").variables == "X1..X20"
    workspace = Workspace().with_formula("K | L").change(ordering="K, L")
    assert typed(workspace, "KK | L").ordering == "K, L"


def test_what_an_example_filled_in_shows_while_it_fits():
    assert typed(Workspace(), "A & B | C").ordering == "B, C, A"
    assert typed(Workspace(), "Rain | Sun").ordering == ""
    assert typed(Workspace(), "Rain | Sun", "A &", Workspace.formula) == Workspace()
    wide = Workspace().with_example(EXAMPLES["phi6"])
    assert [typed(wide, text).variables for text in ("X1 | X2", "Rain", "true")] == [
        "X1..X100",
        "",
        "X1..X100",
    ]


def test_overrides_outlast_a_typo_and_apply_once_the_budget_allows():
    workspace = Workspace().change(overrides=REORDERED)
    assert typed(workspace, f"{workspace.formula} &", workspace.formula) == workspace
    plain, wanted = resolved(Workspace()).model.size, resolved(workspace).model.size
    assert plain < wanted
    tight = resolved(workspace.change(max_elements=plain))
    assert "budget" in tight.refused_override and tight.model.size <= plain
    raised = tight.changed(max_elements=1000)
    assert not raised.refused_override and raised.run_inputs.settings.overrides == REORDERED


def test_moves_outlast_fewer_operations():
    workspace = Workspace().change(moves=(Move(5, "split", 1, (2,)),))
    assert workspace.change(grow_operations=2).change(grow_operations=10) == workspace


def widest_node(circuit):
    live = circuit.schedule.live
    parents = circuit.schedule.parent[live]
    return [int(edge) for edge in live[parents == np.bincount(parents).argmax()]]


def test_each_edit_keeps_the_other_weights_in_proportion():
    workspace = ENROLMENT
    edges = widest_node(resolved(workspace).model)
    for edge, weight in (edges[0], 0.5), (edges[1], 0.4), (edges[0], 0.1), (edges[0], 1.0), (edges[0], 0.2):
        others = [each for each in edges if each != edge]
        if (before := weights(resolved(workspace).model)[others]).any():
            shares = before / before.sum()
        workspace = workspace.with_edit((0, edge, weight))
        assert weights(resolved(workspace).model)[others] == pytest.approx(shares * (1 - weight))


@pytest.mark.parametrize("change", [{"pseudocount": 9.0}, {"all_rows": True}, {"held_out": 50}])
def test_edits_outlast_a_change_of_fit(change):
    edge = widest_node(resolved(ENROLMENT).model)[0]
    assert weights(resolved(ENROLMENT.with_edit((0, edge, 0.7)).change(**change)).model)[
        edge
    ] == pytest.approx(0.7)


def test_a_ranked_circuit_is_the_one_that_opens_though_rows_break_the_formula():
    made = resolved(
        with_upload(Workspace().with_formula("A | B"), table()).change(guided=False, pseudocount=3.0)
    )
    assert made.split.broken_train
    ranked = sweeps.trial(made.split, made.sampler.reseeded(4, ordering=()))
    opened = resolved(made.workspace.with_sampled(ranked.settings))
    assert sweeps.trial_by_row(opened.split, ranked.settings, opened.model)[0][1:] == pytest.approx(
        ranked[1:]
    )


def test_a_grown_circuit_comes_back_from_its_link_and_a_held_one_is_said_to_be_gone():
    grown = ENROLMENT.change(selected="grown", grow_operations=2)
    model = resolved(grown).model
    assert np.array_equal(
        weights(resolved(with_link(Workspace(), link_fields(grown))[0]).model), weights(model)
    )
    with pytest.raises(PsddError, match="is gone"):
        _ = resolved(with_link(Workspace(), link_fields(grown.with_stored_model("Mine", model)))[0]).model


def test_a_table_that_is_uploaded_again_gets_the_links_choices():
    workspace = with_upload(Workspace(), table()).change(overrides=REORDERED)
    reloaded = with_link(Workspace(), link_fields(workspace))[0]
    with pytest.raises(PsddError, match="uploaded"):
        _ = resolved(reloaded).split
    assert with_upload(reloaded, table()).overrides == REORDERED
    assert with_upload(workspace, table(rows=50)).overrides == ()


def test_an_example_and_a_table_that_do_not_fit_give_way_to_each_other():
    workspace = with_upload(Workspace(), table(["Rain", "Wet"]))
    assert resolved(workspace).formula.variables == ("Rain", "Wet")
    workspace = without_unfit_upload(workspace.with_example(EXAMPLES["enrolment"]), Direct())
    assert resolved(workspace).formula.variables == tuple("LKPA") and workspace.train.name == "mine.csv"


def test_an_opened_circuit_stays_in_hand_when_its_table_is_uploaded():
    model = sample("Rain -> Wet")
    workspace = with_upload(Workspace().with_stored_model("mine.psdd", model), table(["Rain", "Wet"]))
    assert resolved(workspace).label == "mine.psdd"


def test_a_large_upload_takes_no_memory_and_reaches_a_worker_whole():
    large = table(rows=100_000)
    tracemalloc.start()
    upload = Upload(large)
    gc.collect()
    taken = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert taken < 50_000
    assert pickle.loads(pickle.dumps(upload)).digest == large.digest


def test_calls_on_uploads_are_equal_only_for_the_same_file():
    keys = [
        fingerprint(partial(print, Upload(each)))
        for each in (table(), table(), table(name="b.csv"), table(rows=9))
    ]
    assert keys[0] == keys[1] and len(set(keys)) == 3
