import re

import pytest

from psdd_core import sample
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.tables.reading import table_from_bytes

LARGE = {"formula": "exactly(3, T1..T8)", "ordering": "", "ask": "probability"}


def weight_box(app):
    return next(box for box in app.selectbox if box.label == "Edit a weight")


def test_the_chosen_weight_is_in_the_link_and_only_the_user_chooses_it(app_test):
    at_root, circuit = weight_box(app_test("query", **LARGE)).value, sample(LARGE["formula"])
    node = next(node for node in range(circuit.root) if len(circuit.elements(node)) > 1)
    app = app_test("query", **LARGE, **{"query-node": f"[{node},0]"})
    assert weight_box(app).value != at_root
    next(button for button in app.button if button.label == "Show the root").click().run()
    assert weight_box(app).value == at_root and "query-edge" not in app.query_params

    weight_box(app).select(at_root + 1).run()
    assert weight_box(app_test("query", **app.query_params)).value == at_root + 1


def test_evidence_stays_when_the_circuit_in_hand_changes_and_an_uploads_stays_out_of_the_link(app_test):
    app = app_test("query", ask="probability", given="A")
    visit = app.session_state["visit"]
    visit.workspace = visit.workspace.with_stored_model("mine.psdd", sample("A | secret"))
    assert app.run().text_input[0].value == "A"
    app.text_input[0].set_value("secret").run()
    assert app.text_input[0].value == "secret" and "given" not in app.query_params
    visit.workspace = visit.workspace.change(selected="sampled")
    assert app.run().text_input[0].value == "secret" and "given" not in app.query_params


def test_the_page_gives_the_enrolment_values(app_test):
    link = {"formula": EXAMPLES["enrolment"].text, "variables": "L, K, P, A", "ordering": "K, L", "p": 0}
    link |= {"compress": "none", "pseudocount": 0, "all-rows": "true"}
    assert (
        app_test("query", **link, ask="probability", event="A", given="P")
        .subheader[0]
        .value.replace("\\", "")
        == f"{67 / 82:.4g}"
    )
    assert app_test("query", **link, ask="best").text[0].value == "¬L ∧ ¬K ∧ P ∧ A"
    assert "impossible" in app_test("query", **link, ask="probability", given="A & ~P").error[0].value


@pytest.mark.parametrize("link", [{"edits": "[1, [0]]"}, {"query-node": "[[], 5]"}, {"pseudocount": -1}])
def test_an_odd_link_still_gets_an_answer(app_test, link):
    assert app_test("query", ask="probability", **link).subheader


def test_a_link_of_the_first_format_opens_on_its_probability(app_test):
    assert app_test("query", v=1, formula="A & B").subheader[0].value == "1"
    assert not app_test("query", formula="A & B", seen='[["Z", 1], 7, [[], 1], ["A", 2]]').subheader


def test_why_and_the_joint_table_follow_the_link_and_survive_an_odd_one(app_test):
    link = {"formula": "(A -> B) & (C | ~C)", "given": "A", "predicted-column": "B"}
    words = " ".join(each.value for each in app_test("query", **link, ask="why").markdown)
    assert "Why B has probability 1" in words
    app = app_test("query", **link, ask="joint", joint='["B", "A", "B", "Z", 7]')
    assert app.multiselect[0].value == ["B", "A"]
    assert any("**B ∧ A**, with probability 1." in each.value for each in app.markdown)
    assert app.multiselect[0].set_value([]).run().multiselect[0].value == []
    for view in "why", "joint":
        assert "impossible" in app_test("query", formula="A -> B", given="A & ~B", ask=view).error[0].value


def test_a_long_given_formula_moves_to_a_box_that_shows_it_whole(app_test):
    app, long = app_test("query", formula="A | B"), " & ".join(["(A | B)"] * 6)
    assert app.text_input[0].set_value(long).run().text_area[-1].value == app.query_params["given"] == long
    assert app.text_area[-1].set_value("A").run().text_input[0].value == app.query_params["given"] == "A"


def played(app):
    return "".join(each.proto.json for each in app.get("bidi_component"))


def test_a_chosen_weight_is_read_as_a_probability(app_test):
    app = app_test("query", formula="A | B", ordering="A", ask="probability")
    assert "This weight is" not in played(app)
    weight_box(app).select(weight_box(app).value + 1).run()
    assert re.search(r"This weight is Pr\((A|.u00acA)\)", played(app))


def test_an_opened_model_predicts_all_of_a_table_and_fills_its_gaps(app_test):
    table = table_from_bytes(b"A,B\n" + b"1,1\n0,0\n" * 14 + b"1,0\n0,1\n1,\n", "mine.csv")
    for page, link, words in [
        ("likelihood", {"likelihood-view": "predict"}, "gets **93.3%** of 30 rows of mine"),
        ("query", {"ask": "fill"}, "1 cell filled in"),
    ]:
        app = app_test(page, formula="true", **link)
        visit = app.session_state["visit"]
        visit.workspace = visit.workspace.with_table(table).with_stored_model("mine.psdd", sample("A <-> B"))
        assert any(words in each.value for each in app.run().markdown)
