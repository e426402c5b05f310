"""The pages keep to the table that was last given, however it came and whatever is clicked meanwhile."""

from playwright.sync_api import expect

from psdd_core.files.models import read_model
from tests.browser.driver import QUICK
from tests.browser.linked import link_fields
from tests.browser.test_likelihood import plots
from tests.workspace.test_learned_circuits import weather


def test_a_control_can_be_used_while_an_upload_is_still_being_worked_on(app):
    app.open("compare", **QUICK).move(seconds=3, **QUICK | {"rank-ensemble": "true"})
    app.start_upload(("weather.csv", weather()))
    app.page.get_by_test_id("stProgress").wait_for()
    for learner in "CNet", "Ensemble":
        app.page.locator(".st-key-learner-boxes").get_by_text(learner, exact=True).click()
    app.settle()
    assert "weather.csv" in app.text() and link_fields(app)["rank-cnet"] == "false"

    app.click("Save a model")
    saved = read_model({"saved.psdd": app.download("one-sampled-circuit.psdd")})
    assert [column.name for column in saved.columns] == ["rain", "degrees", "wet"]


def test_a_typed_table_of_counts_is_used_and_stays_in_its_box(app):
    app.open("likelihood", circuits=10).click("Data:")
    app.click("Type or paste", "radio")
    app.click("Use this table")
    assert "The box is empty" in app.text()
    typed = "rain, wet, count\nyes, yes, 360\nyes, no, 40\nno, yes, 60\nno, no, 540"
    app.field("Your table").fill(typed)
    app.click("Use this table")
    assert "800 cases to learn from, 200 held out" in app.text()
    assert "rain" not in app.page.url
    app.click("Data:")
    assert app.field("Your table").input_value() == typed


def test_a_reopened_model_is_scored_on_a_test_file_that_the_header_names(app):
    app.open("likelihood", circuits=10).upload(("weather.csv", weather()))
    app.click("Circuit:")
    saved = app.download("circuit.psdd")
    app.close_panel()
    app.open_circuit(("mine.psdd", saved))
    app.upload(("later.csv", weather(seed=1)))
    app.click("Data:")
    app.upload(("test.csv", weather(seed=2, rows=20) + b"\n1,,1\n,12.5,0"), -1)
    app.close_panel()
    expect(plots(app).first).to_be_visible()
    assert "later.csv: 150 rows to learn from, 3 columns." in app.text()
    assert "Test file test.csv: 22 rows held out, 2 missing cells." in app.text()
