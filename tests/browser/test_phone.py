"""By touch, on a small phone."""

import re

import pytest
from playwright.sync_api import expect

from psdd_core.examples.catalogue import EXAMPLES

WIDTH, HEIGHT = 360, 740


@pytest.fixture
def phone(new_app):
    return new_app(width=WIDTH, height=HEIGHT, has_touch=True, is_mobile=True)


def tap(phone, name, role="button"):
    phone.page.get_by_role(role, name=name).filter(visible=True).first.tap()
    phone.settle()


def drawings(phone):
    return phone.page.locator(".player .canvas").filter(visible=True)


def assert_fits(phone, lowest=650):
    """One drawing, as wide as the screen, that starts in sight."""
    assert phone.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    expect(drawings(phone)).to_have_count(1)
    box = drawings(phone).bounding_box()
    assert box["width"] > 0.85 * WIDTH and box["height"] > 200 and box["y"] < lowest


def pinch_open(phone, box):
    touch = phone.page.context.new_cdp_session(phone.page)
    x, y = box["x"] + box["width"] / 2, box["y"] + 40
    for kind, apart in ("touchStart", 20), ("touchMove", 40), ("touchMove", 80), ("touchEnd", 0):
        fingers = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1) if apart]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})


def test_explore_is_stepped_reordered_and_pinched(phone):
    assert_fits(phone.open())
    for _ in range(3):
        if not phone.page.get_by_role("button", name="Use this order").count():
            tap(phone, "Forward")
    phone.page.locator(".player .order button:enabled").first.tap()
    tap(phone, "Use this order")
    expect(phone.page).to_have_url(re.compile("overrides="))
    expect(phone.field("Prime ordering")).not_to_have_value("B, C, A")
    assert_fits(phone, 690)
    assert phone.page.locator(".st-key-formula-echo").bounding_box()["height"] < 60

    label = drawings(phone).locator("text").first
    before = label.bounding_box()["width"]
    pinch_open(phone, drawings(phone).bounding_box())
    assert label.bounding_box()["width"] > 1.5 * before
    tap(phone, "Undo")
    expect(phone.page.get_by_role("button", name="Upload").last).to_be_visible()
    expect(phone.field("Prime ordering")).to_have_value("B, C, A")


def test_deep_in_a_large_circuit_and_on_other_pages_one_drawing_fills_the_width(phone):
    assert_fits(phone.open(formula=EXAMPLES["rankings"].text, node="[0,1]"), 700)
    assert_fits(phone.open("grow"))
    expect(phone.page.get_by_role("radio", name="LearnPSDD")).to_be_in_viewport()
    phone.open("bdds", **{"bdd-operation": "FORGET"})
    phone.playback("Last step")
    assert_fits(phone)


def test_the_menu_closes_and_controls_leave_the_drawing_in_sight(phone):
    phone.open("query", ask="probability", given="A | B")
    expect(phone.field("Given")).to_be_visible()
    assert_fits(phone, HEIGHT)
    expect(phone.page.get_by_role("button", name="Main menu")).to_be_in_viewport(ratio=1)
    menu, open_menu = (
        phone.page.get_by_test_id("stSidebar"),
        phone.page.get_by_test_id("stExpandSidebarButton").tap,
    )
    open_menu()
    phone.page.get_by_test_id("stSidebarCollapseButton").tap()
    open_menu()
    menu.get_by_role("link", name="Course").tap()
    expect(menu).to_have_attribute("data-collapsed", "true")
    phone.settle()
    expect(phone.page.get_by_text("Try it.")).to_be_visible()
    assert drawings(phone).bounding_box()["width"] > 0.85 * WIDTH
