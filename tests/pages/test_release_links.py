"""Links that version 0.1 wrote, beside what it showed for them."""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from psdd_core.circuit.queries import entropy
from tests.workspace.direct import resolved

LINKS = json.loads((Path(__file__).parent / "format-1-links.json").read_text("utf-8"))


@pytest.mark.parametrize("then", LINKS, ids=lambda then: then["page"])
def test_it_opens_as_it_did(app_test, then):
    app = app_test(then["page"], **dict(parse_qsl(then["query"], keep_blank_values=True)))
    assert not (app.error or app.warning or app.toast)
    state = app.session_state

    widgets = [*app.text_area, *app.text_input, *app.number_input, *app.selectbox, *app.checkbox, *app.toggle]
    boxes = {each.label: each.value for each in widgets}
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
