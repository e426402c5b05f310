"""The value changes only through what the user just did."""

import re

import psutil
from playwright.sync_api import expect

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.models import read_model
from tests.browser.linked import link_fields
from tests.browser.test_app import compress_by_hand, shown


def test_a_closed_panel_sends_nothing_back_and_shows_the_new_values(app):
    app.open().click("More")
    app.fill("Merge probability", 0.5)
    app.close_panel()
    app.example("φ6")
    app.click("Forward")
    expect(app.page).to_have_url(re.compile("step="))
    assert "100 variables" in app.text() and "merge" not in link_fields(app)
    app.click("More")
    expect(app.field("Extra variables")).to_have_value("X1..X100")
    app.close_panel()

    for _ in range(2):
        app.page.go_back()
        app.settle()
    app.click("Sample again")
    assert link_fields(app).keys() == {"merge", "seed"} and link_fields(app)["merge"] == "0.5"


def test_back_and_forward_pass_an_address_that_is_spelled_in_another_way(app):
    app.open(p=0).click("Sample again")
    for go, spelled in (app.page.go_back, "p=0.0"), (app.page.go_back, "p=0"), (app.page.go_forward, "p=0.0"):
        go()
        app.settle()
        assert app.page.url.endswith(spelled)


def test_what_was_typed_outlasts_a_click_on_another_page(app):
    app.open()
    for formula, page in ("A | B", "Query"), ("A | B | C", "Explore"):
        app.field("Formula").fill(formula)
        app.goto(page)
        assert link_fields(app)["formula"] == app.field("Formula").input_value() == formula


def test_what_was_typed_reaches_the_walkthroughs_file_and_outlasts_escape(app):
    app.open().field("Formula").fill("P | Q | R")
    app.playback("Download a figure")
    assert "PSDD for P ∨ Q ∨ R" in app.download("as an offline page").decode()
    app.page.keyboard.press("Escape")
    app.click("More")
    app.field("Your own vtree").fill("(P, (Q, R))")
    app.page.keyboard.press("Escape")
    expect(app.page).to_have_url(re.compile("vtree="))


def test_a_step_of_a_replaced_walkthrough_stays_out_of_the_link(app):
    app.open().field("Formula").fill(EXAMPLES["rankings"].text + "\nA1 | B1")
    app.click("Forward")
    app.page.wait_for_timeout(800)  # a step is reported once it has settled
    app.settle()
    step = app.page.locator(".player").evaluate("player => player.getRootNode().player.step")
    assert int(link_fields(app).get("step", 0)) == step


def test_keys_step_after_a_pick_from_a_list_and_an_answer_outlasts_a_visit_to_another_page(app):
    app.open("learn").field("Lesson").click()
    app.click("5.", "option")
    before = shown(app)
    app.page.keyboard.press("PageDown")
    assert shown(app) != before
    app.open("learn", learn="exercises", exercise="sub").field("Your answer").fill("A & B")
    app.goto("BDDs")
    app.goto("Course")
    expect(app.field("Your answer")).to_have_value("A & B")


def test_keys_still_step_after_an_override_and_share_follows_playback(app, new_app):
    compress_by_hand(app.open())
    for key in "ArrowRight", "PageDown":
        before = shown(app)
        app.page.keyboard.press(key)
        assert shown(app) != before
        app.click("Steps", "radio")
    app.playback("First step")
    app.page.get_by_role("button", name="Play", exact=True).click()
    expect(app.page.locator(".player .counter")).to_contain_text("3 /")
    app.click("Share")
    link = app.page.get_by_test_id("stPopoverBody").locator("code")
    assert link.inner_text() == app.page.evaluate("location.href") and "step=" in link.inner_text()
    other = new_app()
    other.visit(link.inner_text())
    assert shown(other) == shown(app)


def test_a_download_has_what_was_typed_just_before_the_click(app):
    app.open("likelihood", circuits=10).click("Circuit:")
    plain = app.download("circuit.psdd")
    app.field("Pseudocount α").fill("50")
    smoothed = app.download("circuit.psdd")
    assert smoothed != plain and read_model({"a.psdd": smoothed}).size == read_model({"a.psdd": plain}).size
    app.close_panel()
    app.goto("Explore")
    app.click("Finished circuit", "radio")
    app.click("Download")
    saved = []
    app.page.on("download", lambda download: saved.append(download))
    with app.page.expect_download(lambda _: len(saved) == 2):
        for name in "circuit.psdd", "circuit.vtree":
            app.page.get_by_role("button", name=name).click()
    assert {each.suggested_filename: each.path().read_bytes() for each in saved}["circuit.psdd"] == smoothed


def test_replaced_uploads_are_freed(app, server, tmp_path):
    port = int(server.rpartition(":")[2])
    [process] = [
        child
        for child in psutil.Process().children()
        if any(each.laddr.port == port and each.status == "LISTEN" for each in child.net_connections())
    ]
    app.open()
    megabytes = []
    for number in range(6):
        # Refused, so that it costs no work and leaves no result in the cache.
        (file := tmp_path / f"{number}.xlsx").write_bytes(b"PK\3\4" + bytes(20 * 10**6))
        app.upload(file)
        expect(app.page.get_by_test_id("stAlert")).to_contain_text(f"{number}.xlsx")
        megabytes.append(process.memory_info().rss / 10**6)
    assert min(megabytes[-2:]) - megabytes[0] < 50, megabytes
