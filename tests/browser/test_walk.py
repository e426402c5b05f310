"""After any action, nothing else has changed, and the screen, the link and the download agree.

For other walks, list a seed and a number of actions for each:
PSDD_WALK="1,40 2,40" pytest tests/browser/test_walk.py
"""

import os
import re

import pytest

from psdd_core.files.models import read_model
from tests.browser.driver import QUICK
from tests.browser.linked import BOXES, as_linked, boxes, link_fields, page_of, plain
from tests.browser.walk import MODEL, TABLE, Walker

WALKS = [tuple(map(int, walk.split(","))) for walk in os.environ.get("PSDD_WALK", "0,5").split()]
PARTS = (
    ".st-key-formula-echo",
    ".player .counter",
    ".player .sentence",
    ".player text",
    ".js-plotly-plot text",
)
PARTS += ".card header", "[data-testid=stAlert]", ".st-key-query-answer p", ".answers li", "h3:not(.popup *)"


def screen(app):
    texts = {part: app.page.locator(part).all_text_contents() for part in PARTS}
    # A table that was pasted has another name than the same table from a file.
    named = {part: [text.replace("Typed table", TABLE[0]) for text in texts[part]] for part in PARTS}
    return {"boxes": boxes(app)} | named


def differences(one, other):
    """As text, which pytest does not shorten."""
    return "\n".join(f"{key}: {one[key]}\n{key}: {other[key]}" for key in one if one[key] != other[key])


def saved_circuit(app):
    """The file's bytes, or the words with which it is refused."""
    if not app.page.get_by_role("button", name="Circuit:").count() or ": Gone" in app.text():
        return None
    app.click("Circuit:")
    files = []
    app.page.on("download", arrive := lambda file: files.append(file))
    app.click(re.compile(r"circuit\.(psdd|zip)"))
    refusal = app.page.get_by_test_id("stPopoverBody").get_by_role("alert").all_inner_texts()
    saved = refusal or (files[0] if files else app.page.wait_for_event("download")).path().read_bytes()
    app.page.remove_listener("download", arrive)
    app.close_panel()
    return saved


@pytest.mark.parametrize(("seed", "actions"), WALKS)
def test_a_random_walk(new_app, seed, actions):
    app, stranger = new_app().open(**QUICK), new_app()
    walker = Walker(app, seed)
    for _ in range(actions):
        before = link_fields(app)
        typed, free = walker.act()
        fields, story = link_fields(app), f"{walker.log} from {before} to {app.page.url}"
        assert {label: as_linked(fields, label) for label in typed} == typed, story
        changed = {
            name for name in {*before, *fields} if plain(before.get(name, "")) != plain(fields.get(name, ""))
        }
        assert changed <= free | {BOXES[label][0] for label in typed}, story
        assert not re.search("private|secret", str(fields)), story
        shown = screen(app)
        assert shown["boxes"] == {label: as_linked(fields, label) for label in shown["boxes"]}, story

        stranger.visit(app.page.evaluate("location.href"))
        if "Circuit: Gone" in stranger.text() and "Circuit: Gone" not in app.text():
            stranger.open_circuit(MODEL)
        if "Data: Gone" in stranger.text() and "Data: Gone" not in app.text():
            stranger.upload(TABLE)
        if walker.asked_privately and page_of(app) == "query" and app.field("Given").is_editable():
            stranger.fill("Given", app.field("Given").input_value())
        assert not (found := differences(shown, screen(stranger))), f"{found}\n{story}"
        saved = saved_circuit(app)
        assert saved == saved_circuit(stranger), story
        assert link_fields(app) == fields, story
        assert not (found := differences(shown, screen(app))), f"{found}\n{story}"
        drawn = re.match(r"The circuit has ([\d,]+) elements?\. Checks", "".join(shown[".player .sentence"]))
        if isinstance(saved, bytes) and drawn and "in-hand" not in fields:
            assert f"{read_model({'circuit.psdd': saved}).size:,}" == drawn[1], story
