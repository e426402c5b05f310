import csv
import re
from itertools import chain
from random import Random

from playwright.sync_api import expect

from tests.browser.test_likelihood import plots

SURVEY = b"My survey\nid;smoker;sky\n1;yes;rain\n2;no;sun\n3;;sun\n4;yes;sun\n5;no;fog\n6;no;rain\n"


def pupils():
    """Ids, dates, text, numbers and categories, with gaps. Children never drive; only drivers own cars."""
    rng, lines = Random(0), [["id", "Seen", "Age", "Travel", "Car", "Note"]]
    for number in range(1, 201):
        age = rng.randrange(6, 70)
        travel = rng.choice(["walk", "bus"] + ["drive", "drive"] * (age >= 17))
        cells = [str(age), travel, "Yes" if travel == "drive" else "No"]
        if number % 20 == 0:
            cells[number % 3] = ""
        lines.append([f"P{number:03}", f"2024-03-{number % 28 + 1:02}", *cells, f"said {number}, twice"])
    lines[7][2:4] = "9", "drive"
    return lines


def saved(app, button):
    with app.page.expect_download() as download:
        app.click(button)
    return list(csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))


def choose(app, label, option):
    app.page.get_by_role("combobox", name=label).click()
    app.click(option, role="option")


def open_panel(app):
    app.page.locator(".st-key-data-panel button").first.click()
    app.page.get_by_text("Texts that mean missing").wait_for()
    app.settle()


def test_a_table_of_values_from_upload_to_prediction_and_filling(app):
    lines = pupils()
    content = "".join(",".join(f'"{c}"' if "," in c else c for c in line) + "\n" for line in lines).encode()
    app.open("likelihood", circuits=10).upload(("pupils.csv", content))
    assert "6 columns, 10 missing cells" in app.text()
    app.fill("Formula", "age < 17 -> travel != drive")
    expect(plots(app)).to_have_count(2)
    assert "1 row breaks the formula" in app.text()
    assert "over the bins of Age" in app.text()

    app.click("Row by row", role="radio")
    scored = saved(app, "Download the table")
    assert [line[:6] for line in scored] == lines
    assert [(line[0], line[-2]) for line in scored[1:] if line[-2]] == [("P007", "age < 17 → travel ≠ drive")]

    app.click("Predict a column", role="radio")
    app.page.get_by_role("radio", name="Ensemble").last.click()
    expect(app.page.get_by_text("Circuit: Ensemble")).to_be_visible()
    app.settle()
    right, common = map(float, re.search(r"gets ([\d.]+)%.*answering No gets ([\d.]+)%", app.text()).groups())
    assert right > 90 > common
    predicted = saved(app, "Download the table")
    assert [line[:6] for line in predicted] == lines
    assert predicted[0][6:] == ["predicted Car", "Pr(Car = No)", "Pr(Car = Yes)", "held_out"]
    app.upload(("new.csv", b"Age,Travel\n40,drive\n8,walk\n"), nth=-1)
    assert [line[2] for line in saved(app, "Download the table")[1:]] == ["Yes", "No"]
    assert "Car" not in app.page.url

    app.goto("Query")
    app.click("Fill in", role="radio")
    cells = zip(chain(*lines), chain(*saved(app, "Download CSV")), strict=True)
    assert all(after == before if before else after for before, after in cells)


def test_how_a_table_is_read_can_be_changed_and_undone(app):
    rows = "".join(f"{age},{'NA' if age % 3 else 'EU'},{age % 2}\n" for age in range(49, 19, -1))
    app.open("explore").upload(("people.csv", f"age,region,paid\n{rows}".encode()))
    assert "20 missing cells" in app.text()
    open_panel(app)
    app.fill("Texts that mean missing", "?")
    assert "missing cell" not in app.text()
    app.fill("Cut points", "30, forty")
    assert "cannot be forty" in app.text()
    assert app.field("Cut points").input_value() == "30, forty"
    app.fill("Cut points", "30, 40")
    assert "All 12 worlds over 3 variables" in app.text()
    link = app.page.url
    choose(app, "Kind", "Carried along")
    choose(app, "Kind", "Number")
    app.fill("Cut points", "30, 40")
    assert app.page.url == link
    choose(app, "Kind", "Carried along")
    assert "All 4 worlds over 2 variables" in app.text()
    choose(app, "Kind", "Binary")
    assert "is not binary" in app.text()
    choose(app, "Header rows", "0")
    assert "31 rows to learn from" in app.text()
    app.click("Undo my changes")
    assert "20 missing cells" in app.text()


def test_an_ordinary_survey_works_at_once_and_survives_mistakes(app):
    app.open("explore", view="circuit").upload(("survey.csv", SURVEY))
    assert "3 columns, 1 missing cell" in app.text()
    app.fill("Formula", "smoker -> sky = hail")
    assert "sky has no value hail. Its values are fog, rain, sun" in app.text()
    app.fill("Formula", "smoker -> sky = rain")
    assert "1 row breaks the formula" in app.text()
    assert "fog" not in app.page.url

    app.upload(("broken.csv", b"A,B\n1,0\n1\n0,0\n"))
    app.page.get_by_text("broken.csv, line 3").wait_for()
    assert "survey.csv" in app.text()

    open_panel(app)
    app.click("Broken rows (1)", role="radio")
    app.page.get_by_text("smoker → sky = rain is broken by 1 row: 4.").wait_for()
    app.upload(("more.csv", b"sky,smoker\nsun,no\nrain,yes\n"), nth=1)
    app.page.get_by_text("2 rows held out").wait_for()
    app.click("Remove the upload")
    assert "survey.csv" not in app.text()
    assert app.field("Formula").input_value() == "smoker -> sky = rain"
