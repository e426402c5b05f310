"""What holds across pages, in a real browser."""

import random
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.server import serving
from pages.widgets.navigation import PAGES
from psdd_core.files.export import csv_text
from psdd_core.logic.names import text_name
from tests.browser.driver import QUICK

ODD_NAMES = [
    "[x](y)",
    "<a href='y'>b</a>",
    "![i](y)",
    "$x$",
    "a_b_c",
    "dose:mg",
    '"q"',
    "=1+1",
    ":smile:",
    "<5y>",
]


def table(names, rows=60):
    """Random rows in which the first column is 1."""
    rng = random.Random(0)
    return csv_text(names, [[1, *(rng.randint(0, 1) for _ in names[1:])] for _ in range(rows)]).encode()


def shown(app):
    """The step, its sentence and the drawings' words."""
    return [
        app.page.locator(f".player {part}").all_text_contents() for part in (".counter", ".sentence", "text")
    ]


def compress_by_hand(app):
    """Step to the first compression, and tick the other way."""
    button = app.page.get_by_role("button", name="Compress those ticked")
    for _ in range(40):
        if button.count():
            break
        app.page.get_by_role("button", name="Forward").click()
    before = shown(app)
    boxes = app.page.locator(".player input[type=checkbox]").all()
    tick = not all(box.is_checked() for box in boxes)
    for box in boxes:
        box.set_checked(tick)
    app.click("Compress those ticked")
    expect(app.page).to_have_url(re.compile("overrides=.*step="))
    assert shown(app) != before


def test_from_a_typed_formula_to_plots_of_an_upload(app, new_app):
    app.open().fill("Formula", "(Rain <-> Wind) -> Wet & Cold")
    assert "10 of 16 worlds" in app.text()
    app.fill("Prime ordering", "Wind, Rain")
    app.fill("Marginalize p", 0.25)
    first = shown(app)
    app.click("Forward")
    assert shown(app) != first and "Wind" in shown(app)[1][0]
    app.click("Back")
    assert shown(app) == first
    compress_by_hand(app)

    app.goto("Likelihood")
    app.upload(("weather.csv", b"Rain,Wind,Wet,Cold\n" + b"1,1,1,1\n1,0,1,0\n0,1,0,1\n" * 20 + b"0,0,0,0\n"))
    expect(app.page.locator(".js-plotly-plot .point").first).to_be_visible()
    assert "weather.csv" in app.text() and "1 row breaks the formula" in app.text()
    assert "weather" not in app.page.url

    neighbour = new_app()
    neighbour.visit(app.page.url)
    assert "The table is gone" in neighbour.text()
    neighbour.click("Go on without it")
    assert "10 of 16 worlds" in neighbour.text() and "weather.csv" not in neighbour.text()

    app.goto("Explore")
    assert app.field("Prime ordering").input_value() == "Wind, Rain"
    app.goto("Likelihood")
    assert "weather.csv" in app.text()


def test_a_link_and_an_open_tab_outlive_a_restart_on_the_other_back_end(new_app):
    formula = "(A <-> B) -> (C | D | E)  # a & b + c? 100%"
    with serving() as url:
        app = new_app(url).open(formula="A", seed=5)
        app.fill("Formula", formula)
        app.fill("Prime ordering", "B, A")
        compress_by_hand(app)
        before = shown(app)
        app.click("Share")
        link = app.page.get_by_test_id("stPopoverBody").locator("code").inner_text()
        assert urlsplit(link).query == urlsplit(app.page.url).query
        app.page.keyboard.press("Escape")
        app.goto("BDDs")

    with serving(port=urlsplit(url).port, PSDD_BDD="python"):
        # The first request is for a page, which Streamlit answers with that page's own file.
        app.settle()
        app.goto("Explore")
        stranger = new_app(url)
        stranger.visit(link)
        for visitor in app, stranger:
            assert visitor.field("Formula").input_value() == formula
            assert shown(visitor) == before


def test_back_undoes_a_change_and_a_file_fills_the_formula(app):
    app.open().click("Examples")
    app.upload(("three.cnf", b"p cnf 4 1\n1 -2\n\n3 0\n"), nth=-1)
    expect(app.page.get_by_text("14 of 16 worlds")).to_be_visible()
    app.page.go_back()
    expect(app.page.get_by_text("12 of 32 worlds")).to_be_visible()
    app.settle()
    expect(app.field("Prime ordering")).to_have_value("B, C, A")


def test_every_page_keeps_odd_names_as_text_and_fits_a_tablet(new_app):
    app = new_app(width=820, height=1180, color_scheme="dark")
    requests = []
    app.page.on("request", lambda request: requests.append(request.url))
    formula = " | ".join(map(text_name, ODD_NAMES[:4]))
    app.open("likelihood", formula=formula, **{"bdd-formula": formula}, **QUICK)
    app.upload(("[f](y).csv", table(ODD_NAMES)))
    assert "[f](y).csv" in app.text()
    for title, _ in PAGES.values():
        app.goto(title)
        assert not app.page.get_by_test_id("stAlertContentError").all_inner_texts(), title
        assert not app.page.locator("[href=y], [src=y], .katex-error").count(), title
        assert "dose" not in app.page.url and "packed" not in app.page.url, title
        assert app.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth"), (
            title
        )
        assert all(box.bounding_box()["width"] > 300 for box in app.field("Formula").all()), title
        if title in ("Explore", "BDDs"):
            assert "<a href='y'>b" in " ".join(shown(app)[2])
    app.goto("Explore")
    for name in [*ODD_NAMES, "www.a.test -> :red[b] http://c.test d@e.test"]:
        app.fill("Prime ordering", f"{text_name(name)}, {text_name(name)}")
        assert f"names {name} more than once" in app.page.get_by_role("alert").inner_text()
        assert not app.page.get_by_role("alert").locator("a, img").count()
    assert not [url for url in requests if not url.startswith((app.url, "data:", "blob:"))]


def tab_to(app, target):
    for _ in range(150):
        if target.evaluate("element => element.matches(':focus')"):
            return
        app.page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def test_the_keyboard_alone_edits_steps_and_changes_page(app):
    keyboard = app.open().page.keyboard
    tab_to(app, app.field("Formula"))
    keyboard.press("ControlOrMeta+a")
    keyboard.type("A | B | C")
    keyboard.press("ControlOrMeta+Enter")
    expect(app.page.get_by_text("7 of 8 worlds")).to_be_visible()
    app.settle()
    tab_to(app, app.page.get_by_role("button", name="Forward"))
    keyboard.press("Enter")
    keyboard.press("ArrowRight")
    expect(app.page.locator(".player .counter")).to_contain_text("3 /")
    tab_to(app, app.page.get_by_role("link", name="BDDs").first)
    keyboard.press("Enter")
    expect(app.page).to_have_title(re.compile("BDDs"))


def test_tab_reaches_every_control_of_every_page(app):
    # A group of radio buttons is one stop, and arrow keys move within it.
    controls = (
        ":is(button, input, textarea, select, summary, [role=radiogroup]):not(:disabled, [tabindex='-1'], "
        "[role=radiogroup] *, .modebar *, [data-testid=stElementToolbar] *)"
    )
    app.open(**QUICK)
    for title, _ in PAGES.values():
        app.goto(title)
        app.page.evaluate("""() => {
            window.reached = new Set()
            document.onkeyup = event => event.composedPath().forEach(node => reached.add(node))
        }""")
        shown_controls = app.page.get_by_test_id("stMain").locator(controls).filter(visible=True)
        unreached = "all => all.filter(each => !reached.has(each)).map(each => each.outerHTML.slice(0, 300))"
        assert shown_controls.count() > 5, title
        for _ in range(15):
            for _ in range(10):
                app.page.keyboard.press("Tab")
            if not (left := shown_controls.evaluate_all(unreached)):
                break
        assert not left, title
