import re
from urllib.parse import parse_qs, urlsplit
from zipfile import ZipFile

from playwright.sync_api import expect

from psdd_core.teaching.exercises import exercise


def sentence(app):
    return app.page.locator(".player .sentence")


def test_a_student_finishes_a_lesson_and_goes_on_to_an_exercise(app):
    app.open("learn", lesson=4)
    assert "Elements: 8" in app.text()
    app.fill("Marginalize p", 1)
    assert "Elements: 1" in app.text()

    app.click("Next page")
    app.click("Show the answer")
    expect(app.field("Seed")).to_have_value("1")
    assert "Elements: 1" in app.text() and "one time in eight" in app.text()

    app.click("Next page")
    app.click("Flip the coin over")
    app.playback("Last step")
    expect(sentence(app)).to_have_text("The partition is finished, with 2 elements.")
    app.click("Practise with an exercise")
    assert "Do these primes form a partition?" in app.text()


def test_a_lesson_keeps_a_mistake_travels_in_a_link_and_opens_in_explore(app, new_app):
    app.open("learn", lesson=3, **{"lesson-page": 4})
    app.fill("Prime ordering", "C, Q")
    assert "Q" in app.page.get_by_test_id("stAlert").inner_text()
    expect(app.field("Prime ordering")).to_have_value("C, Q")
    app.fill("Prime ordering", "C, B, A")
    app.playback("Last step")
    expect(app.page).to_have_url(re.compile("lesson-step"))

    other = new_app()
    other.visit(app.page.url)
    expect(sentence(other)).to_have_text("The partition is finished, with 5 elements.")
    other.click("Open in Explore")
    assert parse_qs(urlsplit(other.page.url).query)["ordering"] == ["C, B, A"]
    expect(other.field("Prime ordering")).to_have_value("C, B, A")


def test_an_exercise_is_answered_wrongly_then_rightly_from_the_keyboard(app):
    app.open("learn", learn="exercises")
    right = exercise("sub", 1).question.answer
    for typed, verdict in ("true", "Not yet. If A = "), ("C &", "column"), (f"~~({right})", "Right."):
        app.field("Your answer").fill(typed)
        app.field("Your answer").press("Enter")
        expect(app.page.get_by_test_id("stAlert")).to_contain_text(verdict)
    expect(app.page.get_by_text("Solved so far: 1")).to_be_visible()
    app.click("New question")
    expect(app.field("Your answer")).to_have_value("")


def test_a_lecturer_downloads_a_sheet_and_its_key(app):
    app.open("learn", learn="homework")
    app.field("Sheet number").fill("42")
    with app.page.expect_download() as download:
        app.click("Download the sheet and its key")
    with ZipFile(download.value.path()) as archive:
        pages = {name: archive.read(f"psdd-{name}.html").decode() for name in ("sheet", "key")}
    question = exercise("forgetting", "42/0").question
    assert question.given[0] in pages["sheet"] and question.reason not in pages["sheet"]
    assert question.reason in pages["key"]
    assert "42" not in urlsplit(app.page.url).query


def test_the_ordering_box_follows_a_reordering_by_hand(app):
    app.open("learn", lesson=3, **{"lesson-page": 4})
    for _ in range(3):
        if not app.page.get_by_role("button", name="Use this order").count():
            app.click("Forward")
    app.page.locator(".player .order button:enabled").first.click()
    app.click("Use this order")
    expect(app.field("Prime ordering")).to_have_value("C, A, B")
    app.fill("Prime ordering", "B, C, A")
    expect(app.field("Prime ordering")).to_have_value("B, C, A")
    assert "overrides" not in app.page.url
