from playwright.sync_api import expect

from psdd_core.learners.methods import METHODS
from tests.browser.test_likelihood import downloaded, plots


def test_learners_are_ranked_and_a_psdd_opens_in_query(app):
    app.open("compare")
    records = {record["learner"]: record for record in downloaded(app)}
    assert len(records) == 8
    assert {record["rows"] for record in records.values()} == {"100"}
    assert float(records["Strudel"]["waste"]) == 0 < float(records["Chow-Liu tree"]["waste"])
    assert float(records["Ensemble"]["accuracy"]) >= float(records["Ensemble"]["most_common_accuracy"]) > 0.4
    assert "Chow-Liu tree *" in app.text()
    app.page.get_by_text("KL divergence", exact=True).click()
    expect(app.page.get_by_test_id("stTable").last).to_contain_text("KL(Q ‖ ")
    app.click("Open in Query")
    app.click("Strudel", role="menuitem")
    assert "/query" in app.page.url
    assert "Strudel" in app.text()


def test_stopping_keeps_the_learners_that_have_finished(app):
    unticked = {f"rank-{name}": "false" for name in METHODS if name != "clt"}
    app.open("compare", formula="true", variables=100, ordering="", seconds=60, **unticked)
    app.page.get_by_text("Ensemble", exact=True).first.click()
    app.page.get_by_text("Ensemble (3 of 3)").wait_for()
    app.page.wait_for_timeout(1000)  # Streamlit's own Stop would have appeared by now
    app.page.get_by_role("button", name="Stop", exact=True).filter(visible=True).click()
    app.settle()
    expect(app.page.get_by_test_id("stProgress")).to_have_count(0)
    assert "Ensemble (3 of 3): stopped." in app.text()
    assert {record["learner"] for record in downloaded(app)} == {"One sampled circuit", "Chow-Liu tree"}


def test_the_curves_and_the_slides_table(app):
    app.open(
        "compare", **{"compare-view": "curves", "curve-guided": "false", "table-seeds": 2, "table-rows": 10}
    )
    expect(plots(app)).to_contain_text("The formula alone")
    assert {record["series"] for record in downloaded(app)} == {"Chow-Liu tree *", "CNet *", "LearnSPN *"}
    app.click("The slides' table", role="radio")
    assert all(words in app.text() for words in ("never published", "Average beats CLT", "-10326.73"))
    assert "of those 24 comparisons" in app.text()
    expect(plots(app)).to_have_count(2)
    assert len(downloaded(app)) == 8 * 2
