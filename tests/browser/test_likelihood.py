import csv
import re
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

TABLE = "A,B,<b>c</b>\n" + "1,0,1\n0,1,1\n1,1,0\n1,?,0\n" * 10 + "0,0,1\n" * 3


def plots(app):
    return app.page.locator(".js-plotly-plot")


def downloaded(app):
    with app.page.expect_download() as download:
        app.click("Download CSV")
    return list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))


def test_a_point_opens_its_circuit_in_explore(app):
    app.open("likelihood")
    best = downloaded(app)[0]
    point = plots(app).first.locator(".scatterlayer .trace").nth(1).locator(".point").first.bounding_box()
    app.page.mouse.click(point["x"] + point["width"] / 2, point["y"] + point["height"] / 2, delay=50)
    expect(app.page.locator(".player .sentence")).to_be_visible()
    app.settle()
    [seed] = parse_qs(urlparse(app.page.url).query).get("seed", ["0"])
    assert best["circuit"].startswith(f"Seed {seed},")
    app.goto("Likelihood")
    assert "is number 1 of 30" in app.text()


def test_every_view_plots_an_upload_and_counts_its_broken_rows(app):
    app.open("likelihood", formula="A | B", ordering="")
    app.upload(("table.csv", TABLE.encode()))
    views = {"Many circuits": 2, "Effect of p": 2, "Learning curve": 1, "Row by row": 1, "Ensemble": 2}
    for view, count in views.items():
        app.click(view, role="radio")
        expect(plots(app)).to_have_count(count)
        used = re.search(r"same (\d+) training and (\d+) held-out.*?(\d+) training and (\d+)", app.text())
        train, test, broken_train, broken_test = map(int, used.groups())
        assert (train + test, broken_train + broken_test) == (40, 3)
    app.click("Open in Query")
    assert "/query" in app.page.url
    assert "Ensemble" in app.text()


def test_on_a_phone_a_swipe_over_a_plot_scrolls_the_page_and_a_tap_opens_a_circuit(new_app):
    phone = new_app(width=390, height=740, has_touch=True, is_mobile=True)
    phone.open("likelihood", circuits=10)
    area = plots(phone).first.locator(".nsewdrag")
    area.evaluate("area => area.scrollIntoView({block: 'end'})")
    before = area.bounding_box()
    x, y = before["x"] + before["width"] / 2, before["y"] + before["height"] - 20
    touch = phone.page.context.new_cdp_session(phone.page)
    for step in range(10):
        finger = {"x": x, "y": y - 15 * step}
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    phone.settle()
    assert area.bounding_box()["y"] < before["y"] - 50

    point = plots(phone).first.locator(".scatterlayer .trace").nth(1).locator(".point").first
    point.evaluate("point => point.scrollIntoView({block: 'center'})")
    phone.settle()
    box = point.bounding_box()
    phone.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(phone.page).to_have_title(re.compile("Explore"), timeout=30_000)
