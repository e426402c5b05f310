"""Links that version 0.1 wrote, beside what it showed for them."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from pages.widgets import player
from psdd_core.queries.basic import entropy
from tests.workspace.direct import resolved

LINKS = json.loads((Path(__file__).parent / "format-1-links.json").read_text("utf-8"))


def having(key):
    return pytest.mark.parametrize(
        "then", [each for each in LINKS if key in each], ids=lambda then: then["page"]
    )


@pytest.fixture
def opened(app_test):
    def open_link(then, **changes):
        app = app_test(then["page"], **dict(parse_qsl(then["query"], keep_blank_values=True)) | changes)
        assert not (app.error or app.warning or app.toast)
        return app

    return open_link


@pytest.fixture
def sentences(monkeypatch):
    """Of the steps that players are sent to."""
    said = []
    monkeypatch.setattr(
        player,
        "_component",
        lambda data, **_: said.append(json.loads(data["walkthrough"])["frames"][data["step"]]["text"]),
    )
    return said


FACTS = r"¬?\b[A-Z]\d*\b|[⊤⊥∧∨]|\d+(?:\.\d+)?"


@having("sentence")
def test_it_shows_the_same_step_of_the_same_node(opened, sentences, then):
    opened(then)
    # The sentences may be reworded, but they name the same variables, formulas and numbers.
    [sentence] = sentences
    assert re.findall(FACTS, sentence) == re.findall(FACTS, then["sentence"])


def test_a_step_among_many_forced_variables_leads_to_the_one_that_takes_them_all(opened, sentences):
    opened(next(each for each in LINKS if "X1..X105" in each["query"]), step=50)
    assert "each is forced" in sentences[0]


@having("rows")
def test_it_draws_the_same_rows(opened, then):
    cells = opened(then).dataframe[0].value.to_numpy()[:, 1:]
    assert ["".join(row) for row in cells] == then["rows"]


@having("boxes")
def test_it_opens_as_it_did(opened, then):
    app = opened(then)
    state = app.session_state

    widgets = [*app.text_area, *app.text_input, *app.number_input, *app.selectbox, *app.checkbox, *app.toggle]
    boxes = {each.label: each.value for each in widgets}
    if "Lesson" in boxes:
        boxes["Lesson"] = int(boxes["Lesson"])  # A lesson's key is now text.
    # The box now shows an ordering that was rearranged by hand.
    rearranged = {"Prime ordering": "C, B, A"} if "%22ordering%22" in then["query"] else {}
    for label, value in (then["boxes"] | rearranged).items():
        if label not in ("Pseudocount α", "Fit to the held-out rows too"):  # these are in a closed panel
            # A formula with a chain of ↔ has gained a comment that allows it.
            assert boxes[label] == value or ("<->" in value and boxes[label].startswith(f"{value}\n#"))
    if "step" in then:
        players = [f"{key}-memory" for key in ("sampler", "grow", "bdds", "scene", "query")]
        assert [state[key]["step"] for key in players if key in state] == [then["step"]]
    if "size" in then:
        model = resolved(state["visit"].workspace).model
        assert (model.size, entropy(model)[0]) == (then["size"], pytest.approx(then["entropy"], abs=1e-8))
    if then["page"] == "query":
        assert float(app.subheader[0].value.replace("\\", "").split()[0]) == float(then["answer"].split()[0])
    elif "answer" in then:
        assert then["answer"] == app.markdown[0].value.replace("\\", "")
    if "grow-moves" in then["query"]:
        assert len(resolved(state["visit"].workspace).growth().moves) == 1
    assert ("query-node" in app.query_params) == ("query-node" in then["query"])
