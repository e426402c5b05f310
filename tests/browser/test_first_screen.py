"""What a newcomer meets on Explore: the first screen, the gallery and the many circuits."""

from playwright.sync_api import expect

from tests.browser.linked import link_fields

CONTROLS = (
    "button, input:not([type=file]), textarea, select, summary, [role=slider], [data-testid=stTopNavLink]"
)
IN_SIGHT = """controls => controls.filter((control) => {
    const box = (control.closest("label") ?? control).getBoundingClientRect();
    const shown = control.checkVisibility({ visibilityProperty: true }) && box.width > 1;
    return shown && box.top + 5 < innerHeight;
}).map((control) => control.ariaLabel ?? control.innerText)"""


def titles(app):
    return app.page.locator(".circuits .title").all_inner_texts()


def test_the_first_screen_says_what_a_psdd_is_for_and_has_few_controls(app):
    app.visit(app.url)
    assert "probabilistic sentential decision diagram" in app.text()
    assert app.field("Formula").input_value().startswith("Rain → Wet")
    controls = app.page.locator(CONTROLS).evaluate_all(IN_SIGHT)
    assert "Forward" in controls and len(controls) <= 25, controls

    app.click("Upload or view data")
    app.upload(("mine.csv", b"X,Y\n" + b"1,0\n0,1\n" * 10))
    expect(app.page.get_by_role("button", name="Data: mine.csv")).to_be_visible()

    one_line = app.field("Formula").bounding_box()["height"]
    app.field("Formula").fill("\n".join(f"A{n} | B" for n in range(6)))
    assert app.field("Formula").bounding_box()["height"] > 3 * one_line


def test_an_examples_settings_are_shown_and_leave_with_it(app):
    app.open().example("Course enrolment")
    assert "Compression: none" in app.text()
    app.fill("Formula", "A | B")
    assert "3 of 4 worlds over 2 variables" in app.text() and link_fields(app) == {"formula": "A | B"}

    app.fill("Prime ordering", "A, B")
    app.click("Sample again")
    notice = app.page.get_by_test_id("stToast")
    expect(notice).to_contain_text("other seeds give the same")
    assert notice.bounding_box()["y"] > 500


def test_one_of_many_circuits_is_stepped_through_compared_and_multiplied(app):
    app.open().example("Rain")
    app.click("Many circuits", "radio")
    assert len(first := titles(app)) == 6 and first[0] == "Seed 6"
    app.click("Seed 8")
    expect(app.page.get_by_role("radio", name="Steps")).to_be_checked()
    assert link_fields(app)["seed"] == "8"
    app.click("Many circuits", "radio")
    assert titles(app) == first
    app.click("Sample again")
    assert not set(titles(app)) & set(first)

    app.click("Compare")
    assert "KL(kept ‖ now) = " in app.text()
    app.click("Sample on the kept vtree")
    app.click("Use it")
    expect(app.page.get_by_role("button", name="Circuit: Product")).to_be_visible()


def test_a_stored_link_to_two_circuits_opens_both(app):
    app.visit(f"{app.url}/?v=2&view=beside&seed=3&beside.=&beside.p=0.2&side-by-side-chart=false")
    assert titles(app)[:2] == ["Kept", "Now"]
    expect(app.page.locator(".player .sentence")).to_contain_text("from 0.2 to 0.5")
    expect(app.page.get_by_role("heading", name="Kept: ")).to_be_visible()
