"""Downloading figures and homework, as a lecturer does."""

import re
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

from playwright.sync_api import expect

SHOWN = """canvas => [...canvas.querySelectorAll("text")]
    .filter(text => text.checkVisibility({visibilityProperty: true})).map(text => text.textContent)"""
TABLE = (
    "sky,wind,late\n" + "rain,yes,yes\n" * 9 + "sun,no,no\n" * 14 + "fog,no,yes\nsun,yes,no\nrain,no,no\n" * 4
)


def labels(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_the_figure_has_the_very_labels_that_the_screen_shows_at_that_step(app):
    page = app.open().page
    for _ in range(5):
        page.get_by_role("button", name="Forward").click()
    shown = page.locator(".player .view .canvas").first.evaluate(SHOWN)
    app.playback("Download a figure")
    assert sorted(labels(app.download("SVG"))) == sorted(shown) and len(shown) > 4
    page.get_by_role("dialog").get_by_text("Subs", exact=True).click()
    app.settle()
    assert set(labels(app.download("SVG"))) < set(shown)
    assert app.download("PDF").startswith(b"%PDF")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_querys_bars_download_with_the_clicked_evidence(app):
    app.open("query").page.locator("button.value").first.click()
    app.settle()
    app.click("Save")
    said = labels(app.download("SVG"))
    assert said[0].startswith("Given A") and "given" in said


def test_homework_is_set_on_an_uploaded_table(app):
    app.open().upload(("trips.csv", TABLE.encode()))
    app.goto("Course")
    app.click("Homework", role="radio")
    app.click("My formula and table", role="radio")
    assert "35 rows" in app.text()
    with ZipFile(BytesIO(app.download("Download the sheet and its key"))) as archive:
        assert re.search("means “sky = (rain|sun|fog)”", archive.read("psdd-sheet.html").decode())
        assert archive.read("psdd-key.pdf").startswith(b"%PDF")
