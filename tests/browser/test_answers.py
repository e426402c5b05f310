import pandas as pd
import pytest
from playwright.sync_api import expect

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.models import model_files
from psdd_core.workspace.links.link import link_fields
from psdd_core.workspace.workspace import Workspace
from tests.circuit.brute import chain


def example(name, **changes):
    return link_fields(Workspace().with_example(EXAMPLES[name]).change(**changes))


def value(page, column, label):
    card = page.get_by_role("group", name=column, exact=True)
    return card.get_by_role("button").filter(has=page.get_by_text(label, exact=True))


def saved(app, name):
    with app.page.expect_download() as download:
        app.click(name)
    return download.value


def test_clicks_move_the_bars_and_reach_the_link_the_arithmetic_and_the_files(app, new_app, tmp_path):
    page = app.open("query", **example("enrolment", pseudocount=0.0, all_rows=True, marginalize=0.0)).page
    expect(value(page, "A", "true")).to_contain_text("0.670")
    value(page, "P", "true").click()
    expect(value(page, "A", "true")).to_contain_text("0.817")
    value(page, "P", "false").click()
    expect(value(page, "A", "true")).to_contain_text("impossible")
    value(page, "A", "true").click(force=True)
    expect(page.locator(".answers .status")).to_contain_text("rule out A = true")
    app.settle()

    other = new_app()
    other.visit(page.url)
    expect(value(other.page, "P", "false")).to_have_attribute("aria-pressed", "true")
    expect(other.page.locator(".worlds li").first).to_contain_text("0.722")

    app.click("Save")
    assert pd.read_csv(saved(app, "worlds.csv").path()).probability.tolist() == pytest.approx(
        [13 / 18, 5 / 18]
    )
    assert pd.read_csv(saved(app, "values.csv").path()).impossible.sum() == 3
    saved(app, "answers.html").save_as(tmp_path / "answers.html")
    other.page.goto((tmp_path / "answers.html").as_uri())
    expect(value(other.page, "A", "true")).to_contain_text("impossible")
    expect(other.page.locator(".worlds li")).to_have_count(2)

    app.click("Arithmetic", "radio")
    expect(page.locator(".st-key-query-answer")).to_contain_text("| ¬P)")


def test_a_street_is_closed_then_taken_then_cleared(app):
    page = app.open("query", **example("paths")).page
    for chips in ["¬E1"], ["E1"], []:
        page.locator('[data-variable="E1"]').dispatch_event("click")
        expect(page.locator(".answers .chip")).to_have_text(chips)
        expect(value(page, "S1", "true")).to_contain_text(
            "1" if chips == ["¬E1"] else "impossible" if chips else "0."
        )


def test_many_private_variables_by_keyboard_and_impossible_evidence(app):
    page = app.open("query").page
    app.click("Circuit:")
    app.upload(("wide.psdd", model_files(chain(2100))["circuit.psdd"]), nth=-1)
    expect(page.locator(".worlds li")).to_have_count(10)
    page.get_by_label("Find a variable").fill("X2099")
    for key in "Tab", "Tab", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".answers .chip")).to_have_text(["¬X2099"])
    app.fill("Given", "X2099")
    expect(page.locator(".answers .status")).to_contain_text("impossible")
    page.get_by_role("button", name="¬X2099").click()
    expect(page.locator(".answers .status")).to_have_text("Pr(evidence) = 0.5")
    assert "X2099" not in page.url
