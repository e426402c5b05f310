"""A lecturer builds a talk on an uploaded table, and gives it from the saved file and offline."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.server import serving

TABLE = (
    "weather,umbrella,late\n"
    + "rain,yes,no\n" * 30
    + "rain,no,yes\n" * 10
    + "sun,no,no\n" * 55
    + "sun,no,yes\n" * 5
)
HOSTILE = "<img src=x onerror=alert(1)> ![](x.png) </script> & **bold**"


def add_moment(app):
    app.click("Share")
    app.click("Add this moment to my talk")
    expect(app.page.get_by_text("of your talk. Write its words")).to_be_visible()
    app.page.keyboard.press("Escape")
    app.settle()


def click_through(page):
    """Press the clicker's key to the end. Returns the title, the words and the drawn text at each stop."""
    presenter, seen = page.locator(".presenter"), []
    while True:
        expect(presenter).to_have_attribute("aria-busy", "false")
        expect(presenter.locator(".problem")).to_have_count(0)
        expect(presenter.locator(".words h2")).to_be_in_viewport()
        parts = (
            presenter.locator(part).all_text_contents()
            for part in (".words h2", ".words", ".show :is(.sentence, text)")
        )
        seen.append(tuple(" ".join(texts) for texts in parts))
        if presenter.locator("button.next").inner_text() == "Done":
            return seen
        page.keyboard.press("PageDown")


def titles(seen):
    return list(dict.fromkeys(title for title, _, _ in seen))


def test_a_talk_on_an_upload_outlasts_the_server_as_a_file_and_offline(new_app, tmp_path):
    with serving() as url:
        app = new_app(url).open("query", formula="true", circuits=10)
        app.upload(("days.csv", TABLE.encode()))
        app.fill("Given", "weather = rain")
        add_moment(app)
        app.goto("Explore")
        add_moment(app)
        app.goto("Likelihood")
        add_moment(app)
        app.goto("BDDs")
        add_moment(app)
        app.click("Share")
        app.click("Edit my talk")

        app.click("Remove")
        app.click("1. Query")
        app.fill("Title", "Rainy days")
        app.fill("Words", HOSTILE)
        app.click("Later")
        app.click("Save")
        private = app.download("Save the talk").decode()
        assert "rain" not in private.replace("Rainy", "").lower() and "umbrella" not in private
        app.page.get_by_text("Include my tables").click()
        app.settle()
        (saved := tmp_path / "talk.toml").write_bytes(app.download("Save the talk"))

    with serving(port=urlsplit(url).port):
        app = new_app(url).open("learn", learn="talk")
        app.click("Open")
        app.upload(saved)
        app.page.keyboard.press("Escape")
        app.click("Present")
        seen = click_through(app.page)
        app.click("Done")
        app.click("Save")
        (offline := tmp_path / "talk.html").write_bytes(app.download("One HTML file"))

    assert titles(seen) == ["Explore", "Rainy days", "Likelihood"]
    assert sum(title == "Explore" for title, _, _ in seen) > 3
    [(words, bars)] = [stop[1:] for stop in seen if stop[0] == "Rainy days"]
    assert HOSTILE.replace("**", "").replace("[](x.png)", "") in words
    # 30 of the table's 40 rainy days have an umbrella.
    assert "Given weather = rain" in bars and "40 of 100 rows match" in bars
    assert float(re.search(r"umbrella.*?yes\D*(0\.\d+)", bars)[1]) == pytest.approx(0.75, abs=0.03)
    assert "Held-out" in seen[-1][2]

    page, requests = new_app(url).page, []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(offline.as_uri())
    assert click_through(page) == seen and requests == [offline.as_uri()]
    page.keyboard.press("Home")
    expect(page.locator(".words h2")).to_have_text("Explore")


def test_unsaved_work_outlasts_a_reload_and_is_not_replaced_unasked(new_app):
    app, warnings = new_app().open("bdds"), []
    app.page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    add_moment(app)
    app.open("learn", learn="talk")
    assert warnings == ["beforeunload"]
    expect(app.field("Title")).to_have_value("BDDs")

    app.click("Open")
    app.upload(("bad.toml", b'title = "Bad"\n[[page]]\ntitle = "One"\nsteps = "many"'))
    expect(app.page.get_by_test_id("stAlert")).to_contain_text("bad.toml, [[page]] 1 (“One”)")
    app.upload(("other.toml", b'title = "Other"\n[[page]]\ntitle = "Hello"'))
    app.page.keyboard.press("Escape")
    app.click("Add its moments to my talk")
    app.click("Start over")
    app.click("Undo")
    expect(app.page.locator(".st-key-talk-moments button")).to_have_text(["1. BDDs", "2. Hello"])


def test_the_tour_leaves_the_page_as_it_was_and_a_moment_can_be_tried(app):
    app.open(formula="P | Q", present="tour")
    seen = click_through(app.page)
    app.page.keyboard.press("PageUp")
    expect(app.page.locator(".words h2")).to_have_text(titles(seen)[-2])
    app.page.keyboard.press("Escape")
    expect(app.field("Formula")).to_have_value("P | Q")

    app.move(present="tour", **{"present-at": 4})
    app.click("Try it yourself")
    expect(app.field("Given")).to_have_value("Wet")
    app.click("Back to the talk")
    expect(app.page.locator(".words h2")).to_have_text(titles(seen)[3])


def test_share_copies_its_link_and_holds_the_table_only_when_asked(new_app):
    app = new_app(permissions=["clipboard-read", "clipboard-write"]).open("query", formula="true")
    app.upload(("days.csv", TABLE.encode()))
    app.fill("Given", "weather = rain")

    def copied():
        link = app.page.get_by_test_id("stPopoverBody").locator("code").inner_text()
        app.page.wait_for_function("async link => await navigator.clipboard.readText() === link", arg=link)
        return link

    app.click("Share")
    plain = copied()
    assert "rain" not in plain and "packed" not in plain
    app.page.get_by_text("Include my table").click()
    app.settle()
    link = copied()
    assert app.page.url == plain

    student = new_app()
    student.visit(link)
    assert "40 of 100 rows match" in student.page.locator(".answers").inner_text()
    student.fill("Given", "weather = sun")
    student.visit(student.page.url)
    assert "60 of 100 rows match" in student.page.locator(".answers").inner_text()
    student.click("Share")
    assert student.page.get_by_test_id("stPopoverBody").locator("code").inner_text() == plain


def test_on_a_phone_the_task_follows_the_text_and_the_page_turns_at_the_foot(new_app):
    app = new_app(width=390, height=800, has_touch=True).open("learn", lesson=1, **{"lesson-page": 4})
    words, task = (
        app.page.locator(part).first.bounding_box() for part in (".moment-words", ".st-key-lesson-task")
    )
    assert 0 <= task["y"] - words["y"] - words["height"] < 40
    app.page.locator(".st-key-lesson-foot").get_by_role("button", name="Next lesson").tap()
    app.settle()
    assert "lesson=2" in app.page.url
    expect(app.page.locator(".st-key-lesson h3").first).to_be_in_viewport()
