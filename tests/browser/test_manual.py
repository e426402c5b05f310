"""Follows the manual's three walk-throughs in the app. Whatever they print in bold must be on the screen."""

import io
import re
import zipfile

from playwright.sync_api import expect

from benchmarks.server import serving
from psdd_core.teaching.manual import DOCS


class Reader:
    """Follows one page of the manual, and ticks off each of its labels when the screen shows it."""

    def __init__(self, app, name):
        self.app, self.source = app, (DOCS / f"{name}.md").read_text("utf-8")
        self.unseen = {" ".join(label.split()) for label in re.findall(r"\*\*([^*]+)\*\*", self.source)}
        app.visit(app.url)
        self.look()

    def first_block(self):
        return re.search(r"```\w+\n(.*?)```", self.source, re.DOTALL)[1]

    def look(self):
        screen = self.app.page.locator("body").aria_snapshot()
        self.unseen = {label for label in self.unseen if label not in screen}

    def __getattr__(self, action):
        """Any of the driver's actions, and then a look at the screen."""

        def act(*arguments):
            result = getattr(self.app, action)(*arguments)
            self.look()
            return result

        return act

    def sees(self, words):
        expect(self.app.page.get_by_text(words).filter(visible=True).first).to_be_visible()
        self.look()

    def bar(self, column, value):
        card = self.app.page.get_by_role("group", name=column, exact=True)
        return card.get_by_role("button").filter(has=self.app.page.get_by_text(value, exact=True))

    def adds_the_moment(self):
        self.click("Share")
        self.click("Add this moment to my talk")
        self.sees("of your talk")


def test_from_a_formula_to_a_circuit(app):
    reader = Reader(app, "formula-to-circuit")
    reader.fill("Formula", reader.first_block())
    reader.sees("8 of 16 worlds")
    reader.fill("Prime ordering", "Coffee, Tea")
    for _ in range(20):
        if not app.page.get_by_role("button", name="Compress those ticked").is_visible():
            app.page.keyboard.press("ArrowRight")
    reader.sees("Compress those ticked")
    reader.click("Sample again")
    reader.click("Many circuits", "radio")
    reader.click("Finished circuit", "radio")
    reader.click("Download")
    assert b'"Lemon"' in reader.download("circuit.psdd")
    reader.close_panel()
    reader.goto("Query")
    reader.fill("Given", "Lemon")
    expect(reader.bar("Tea", "false")).to_contain_text("impossible")
    expect(reader.bar("Milk", "true")).to_contain_text("impossible")
    assert not reader.unseen


def test_from_your_table_to_answers(app):
    reader = Reader(app, "table-to-answers")
    reader.goto("Query")
    reader.click("Data:")
    reader.click("Type or paste", "radio")
    reader.fill("Your table", reader.first_block())
    reader.click("Use this table")
    reader.close_panel()
    reader.click("Rules")
    reader.click("Add")
    expect(app.field("Formula")).to_have_value("weather = snow -> transport = bus")
    reader.close_panel()
    reader.bar("weather", "rain").click()
    expect(reader.bar("late", "yes")).to_contain_text(re.compile(r"0\.(3[5-9]|4[0-4])"))
    app.settle()
    reader.bar("weather", "rain").click()
    app.settle()
    reader.fill("Given", "weather = sun & transport = bike")
    reader.click("Why", "radio")
    reader.click("Fill in", "radio")
    assert reader.download("Download CSV").split()[-2:] == [b"sun,bike,no,1", b"snow,bus,yes,1"]
    reader.goto("Likelihood")
    reader.click("Predict a column", "radio")
    reader.click("Circuit:")
    assert b'"weather"' in reader.download("circuit.psdd")
    assert not reader.unseen


def test_preparing_a_class(new_app):
    # A tab keeps its talk, so this visitor needs a tab that no other test uses.
    reader = Reader(app := new_app(), "preparing-a-class")
    reader.goto("Course")
    reader.click("Present")
    expect(app.page.locator(".presenter")).to_have_attribute("aria-busy", "false")
    app.page.keyboard.press("Escape")
    expect(app.page.locator(".presenter")).to_have_count(0)
    reader.goto("Explore")
    reader.example("Course enrolment")
    reader.unseen.remove("Course enrolment")  # It was on the screen only while the gallery was open.
    reader.adds_the_moment()
    reader.close_panel()
    reader.goto("Query")
    reader.fill("Given", "P")
    reader.adds_the_moment()
    reader.click("Edit my talk")
    reader.fill("Task", "How many take AI?")
    reader.click("Save")
    talk = reader.download("Save the talk").decode()
    assert talk.count("[[page]]") == 2 and "How many take AI?" in talk
    reader.close_panel()
    reader.click("Homework", "radio")
    assert zipfile.ZipFile(io.BytesIO(reader.download("Download the sheet and its key"))).namelist()
    assert not reader.unseen


def test_the_manual_is_the_first_page_that_a_new_server_shows_to_a_phone(new_app):
    with serving() as url:
        app = new_app(url, width=390, height=800)
        app.visit(f"{url}/manual")
        assert "Page not found" not in app.text()
        pictures = app.page.get_by_test_id("stMarkdown").locator("img")
        expect(pictures).to_have_count((DOCS / "index.md").read_text("utf-8").count("!["))
        assert pictures.evaluate_all(
            "all => all.every(each => each.naturalWidth && each.width <= innerWidth)"
        )
        app.page.get_by_role("link", name="Formulas").click()
        expect(app.page.get_by_role("heading", name="Operators")).to_be_visible()
        assert "<code>" not in app.text()
