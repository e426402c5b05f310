import re

import pytest
from playwright.sync_api import expect

from psdd_core.files.models import read_model

PLACES = """player => [...player.querySelectorAll('.canvas .node')].map(node => {
    const {x, y} = node.getBoundingClientRect();
    return [Math.round(x), Math.round(y)];
})"""


def sentence(page):
    return page.locator(".player .sentence")


def step_to(page, words):
    for _ in range(60):
        page.keyboard.press("ArrowRight")
        if words in sentence(page).inner_text():
            return
    pytest.fail(f"no step says “{words}”")


def circuit(page):
    return page.locator(".view").filter(has=page.get_by_role("heading", name="Circuit"))


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name, exact=True).click()
    return started.value.path().read_bytes()


def test_the_player_fits_the_screen_steps_in_place_and_links_its_views(app):
    page = app.open().page
    for part in ".player", ".player .sentence", ".player .code":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator(".cropped")).to_have_count(0)
    places = page.locator(".player").evaluate(PLACES)

    step_to(page, "C is forgotten under ¬B.")
    expect(page.locator(".code [aria-current]")).to_contain_text("forget x")
    expect(circuit(page).locator(".node:visible")).to_have_count(1)
    assert page.locator(".player").evaluate(PLACES) == places
    page.keyboard.press("ArrowLeft")
    expect(sentence(page)).to_contain_text("Branch on C")

    app.click("Playback options")
    page.get_by_label("Steps to show").select_option("coarse")
    page.get_by_label("Speed").select_option("10")
    page.get_by_role("button", name="Forward").click()
    expect(sentence(page)).to_contain_text("joins the circuit")
    page.locator(".view").first.get_by_text("B ∧ C ∧ ¬A", exact=True).hover()
    expect(circuit(page).locator(".node.lit").filter(has_text="B ∧ C ∧ ¬A")).to_have_count(1)

    page.emulate_media(color_scheme="dark")
    expect(page.locator(".player.dark")).to_be_visible()

    page.get_by_role("button", name="Play", exact=True).click()
    expect(sentence(page)).to_contain_text("the circuit is finished")
    app.click("See its weights")
    expect(sentence(page)).to_contain_text("✓ equivalent to the formula")


def test_choices_are_overridden_and_taken_back(app):
    page = app.open(formula="C | D", variables="A, B", ordering="A, B", p=0, compress="none").page
    step_to(page, "have the same sub")
    for prime in "1: A ∧ B", "3: ¬A ∧ B":
        page.get_by_label(prime, exact=True).check()
    app.click("Compress those ticked")
    expect(sentence(page)).to_contain_text("By your choice, 2 of them are compressed")
    app.click("Undo")
    expect(sentence(page)).to_contain_text("they stay apart")

    app.playback("First step")
    step_to(page, "To decompose")
    page.locator(".chip", has_text="B").click()
    app.click("Use this order")
    expect(sentence(page)).to_contain_text("test B and A.")
    step_to(page, "says nothing about B")
    app.click("Flip the coin")
    expect(sentence(page)).to_contain_text("You chose to skip")


def test_a_step_just_before_a_click_is_not_carried_into_the_new_sample(app):
    page = app.open().page
    step_to(page, "is forgotten")
    app.click("Sample again")
    page.wait_for_timeout(1_000)
    app.settle()
    expect(page).to_have_url(re.compile("seed="))
    assert page.locator(".counter").inner_text().startswith("1 /")


def test_a_large_circuit_opens_on_demand_from_the_keyboard(app):
    page = app.open(formula="X1 | X50", variables="100", ordering="").page
    circuit(page).locator(".canvas").focus()
    for _ in range(20):
        for key in "ArrowDown", "Enter":
            page.keyboard.press(key)
        if page.get_by_role("button", name="Open this node").count():
            break
    expect(page.locator(".popup")).to_contain_text("Scope")
    app.click("Open this node")
    expect(sentence(page)).to_contain_text(re.compile("top of this part"))
    step_to(page, "To decompose")
    app.click("Top" if page.get_by_role("button", name="Top", exact=True).count() else "↑ Up")
    expect(sentence(page)).to_contain_text("root of this PSDD")


def test_the_finished_circuit_is_inspected_and_downloaded(app):
    page = app.open(view="circuit", notation="gates").page
    circuit(page).locator(".node").first.click()
    expect(page.locator(".popup tr", has_text="Models")).to_contain_text("12")
    app.click("Download", role="button")
    assert download(page, "DOT").startswith(b"digraph")
    model = read_model({name: download(page, name) for name in ("circuit.psdd", "circuit.vtree")})
    expect(sentence(page)).to_contain_text(f"{model.size} elements")


def test_a_walkthrough_is_presented_and_replays_offline(app, browser, tmp_path):
    name = "</script><b>x"
    page = app.open(formula=f'"{name}" -> B & C', ordering=f'"{name}"').page
    page.get_by_role("button", name="Present").click()
    expect(page.locator(".player:fullscreen")).to_be_visible()
    page.keyboard.press("PageDown")
    expect(sentence(page)).to_contain_text("To decompose")
    page.keyboard.press("f")
    app.playback("Download a figure")
    (file := tmp_path / "walkthrough.html").write_bytes(app.download("as an offline page"))

    with browser.new_context(offline=True) as context:
        offline, requests = context.new_page(), []
        offline.on("request", lambda request: requests.append(request.url))
        offline.goto(file.as_uri())
        step_to(offline, f"Branch on {name}")
        expect(offline.locator(".view").first.get_by_text(f"¬{name}", exact=True)).to_be_visible()
        assert requests == [file.as_uri()]
