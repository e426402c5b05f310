"""The player in Explore: its controls, the bars, and finding one's way back."""

import re

from playwright.sync_api import expect

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.workspace.links.link import link_fields
from psdd_core.workspace.workspace import Workspace

BAR_HEIGHTS = "bars => bars.map(bar => Math.round(bar.height.baseVal.value))"


def link(name):
    return link_fields(Workspace().with_example(EXAMPLES[name]))


def sentence(app):
    return app.page.locator(".player .sentence")


def step_to(app, words):
    for _ in range(60):
        if words in sentence(app).inner_text():
            return
        app.page.keyboard.press("ArrowRight")
    raise AssertionError(f"no step says “{words}”")


def test_the_bars_move_with_a_choice_and_undo_returns_to_it(app):
    player = app.open(**link("worked")).page.locator(".player")
    assert player.locator("button, input, select").filter(visible=True).count() <= 7
    expect(player.get_by_role("img", name="separates B, C, A on the left from E, D")).to_be_visible()
    bars = player.locator("rect[data-key]")
    before = bars.evaluate_all(BAR_HEIGHTS)

    step_to(app, "are compressed into one")
    app.click("What each way gives")
    expect(player.get_by_role("heading", name="What each way gives")).to_be_visible()
    step_to(app, "says nothing about E")
    app.click("Flip the coin over")
    expect(sentence(app)).to_contain_text("You chose to skip")
    assert len(before) == 32 and bars.evaluate_all(BAR_HEIGHTS) != before

    app.playback("Last step")
    app.click("Undo")
    expect(sentence(app)).to_contain_text(re.compile("says nothing about E.* says to branch"))
    assert bars.evaluate_all(BAR_HEIGHTS) == before


def test_up_returns_to_the_page_that_was_left(app):
    circuit = app.open(**link("phi6"), view="circuit").page.locator(".player .view").first
    circuit.get_by_text(re.compile(r"^\d+ more ⊞")).click()
    expect(circuit.get_by_role("heading")).not_to_contain_text("elements 1 to")
    page_left = circuit.get_by_role("heading").inner_text()
    circuit.locator(".node > g.opens").last.click()
    app.click("Open this node")
    expect(circuit.get_by_role("heading")).to_contain_text("a part")
    app.click("↑ Up")
    expect(circuit.get_by_role("heading")).to_have_text(page_left)


def test_a_weight_is_explained_and_a_followed_condition_ends_with_its_example(app):
    page = app.open(**link("enrolment"), view="circuit").page
    page.locator(".player .weighted text").first.click()
    expect(page.locator(".player .card")).to_contain_text("This weight is Pr(L ∧ K)")

    app.move(**link("enrolment"), view="circuit", follow="world", **{"follow-world": "K"})
    expect(sentence(app)).to_contain_text("The likeliest such world")
    app.example("The Titanic")
    expect(sentence(app)).to_contain_text("The likeliest world")


def test_a_swipe_over_a_drawing_scrolls_the_page(new_app):
    phone = new_app(width=390, height=640, has_touch=True, is_mobile=True).open(**link("phi6"))
    expect(phone.page.locator(".player .cropped")).to_have_count(1)
    canvas, main = (
        phone.page.locator(".player .canvas").filter(visible=True),
        phone.page.get_by_test_id("stMain"),
    )
    canvas.scroll_into_view_if_needed()
    before, drawing = main.evaluate("main => main.scrollTop"), canvas.bounding_box()
    x, y = 200, drawing["y"] + 20
    assert before > 60
    touch = phone.page.context.new_cdp_session(phone.page)
    for kind, travelled in ("touchStart", 0), *(("touchMove", 20 * at) for at in range(1, 8)):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y + travelled}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    phone.page.wait_for_function(f"document.querySelector('[data-testid=stMain]').scrollTop < {before - 50}")
