"""After any action, nothing else has changed, and the screen, the link and the download agree.

For a longer walk: PSDD_WALK=seed,actions pytest tests/browser/test_walk.py
"""

import os
import re

from psdd_core.files.models import read_model
from tests.browser.walk import BOXES, TABLE, Walker, as_linked, link_fields, plain

SEED, ACTIONS = map(int, os.environ.get("PSDD_WALK", "0,8").split(","))


def boxes(app):
    visible = {label: app.field(label).filter(visible=True) for label in BOXES}
    return {label: plain(box.input_value()) for label, box in visible.items() if box.count()}


def screen(app):
    parts = (
        ".st-key-formula-echo",
        ".player .counter",
        ".player .sentence",
        ".player text",
        ".js-plotly-plot text",
    )
    parts += ("[data-testid=stAlert]", ".st-key-query-answer", ".answers li")
    return boxes(app), {part: app.page.locator(part).all_text_contents() for part in parts}


def saved_circuit(app):
    if not app.page.get_by_role("button", name="Circuit:").count():
        return None
    if app.page.get_by_test_id("stAlertContentError").count() or "is gone" in app.text():
        return None
    app.click("Circuit:")
    content = app.download("circuit.psdd")
    app.close_panel()
    return content


def test_a_random_walk(new_app):
    app, stranger = new_app().open(circuits=10), new_app()
    walker = Walker(app, SEED)
    for _ in range(ACTIONS):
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
        assert shown[0] == {label: as_linked(fields, label) for label in shown[0]}, story

        stranger.visit(app.page.evaluate("location.href"))
        if "The table is gone" in stranger.text() and "The table is gone" not in app.text():
            stranger.upload(TABLE)
        assert screen(stranger) == shown, story
        saved = saved_circuit(app)
        assert saved == saved_circuit(stranger), story
        assert (link_fields(app), screen(app)) == (fields, shown), story
        drawn = re.match(r"([\d,]+) elements?, checked", "".join(shown[1][".player .sentence"]))
        if saved and drawn and "in-hand" not in fields:
            assert f"{read_model({'circuit.psdd': saved}).size:,}" == drawn[1], story
