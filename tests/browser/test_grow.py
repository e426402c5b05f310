import re

from playwright.sync_api import expect


def forward_to(app, words):
    sentence = app.page.locator(".player .sentence")
    for _ in range(4):
        if words in sentence.inner_text():
            break
        app.page.get_by_role("button", name="Forward").click()
    expect(sentence).to_contain_text(words)


def take(app, part, action):
    app.page.locator(f'.opens[data-id^="{part}"]').first.click()
    if action == "Clone":
        app.page.locator(".player .popup").get_by_role("checkbox").first.check()
    app.page.locator(".player .popup").get_by_role("button", name=action).first.click()
    app.settle()


def test_strudel_is_walked_from_the_information_to_a_query(app):
    app.open("grow")
    for words in (
        "mutual information",
        "Chow-Liu tree",
        "make a vtree",
        "Compile",
        "eFLOW",
        "vMI",
        "Split [",
    ):
        forward_to(app, words)
    expect(app.page.get_by_role("heading", name="After:")).to_be_visible()
    app.playback("Last step")
    expect(app.page.locator(".player .card")).to_contain_text("Held-out log-likelihood")
    app.click("Query the result")
    assert "/query" in app.page.url
    assert "Strudel" in app.text()


def test_a_split_and_a_clone_by_hand_travel_in_the_link(app, new_app):
    app.open("grow", formula="exactly(2, A, B, C, D, E, F)", **{"grow-method": "learnpsdd"})
    forward_to(app, "The best operation is to")
    take(app, "step0-n", "Clone")
    sentence = app.page.locator(".player .sentence")
    expect(sentence).to_contain_text("You clone")
    forward_to(app, "The best operation is to")
    take(app, "step1-e", "Split on")
    expect(sentence).to_contain_text("You split")

    other = new_app()
    other.visit(app.page.url)
    expect(other.page.locator(".player .sentence")).to_have_text(sentence.inner_text())

    app.click("Undo my move")
    expect(sentence).not_to_contain_text("You split")
    app.fill("Formula", "A | B")
    expect(app.page.get_by_role("button", name="Undo my move")).to_have_count(0)
    expect(sentence).to_contain_text("mutual information")


def test_a_folded_part_opens_and_closes(app):
    app.open("grow", formula="exactly(4, X1..X10)")
    app.playback("Last step")
    drawing = app.page.locator(".player .canvas").first
    before = drawing.text_content()
    drawing.locator(".opens", has_text="⊞").first.click()
    expect(drawing).not_to_have_text(before)
    expect(app.page.locator(".player .card")).to_contain_text("The result")
    app.click("Reset the view")
    expect(drawing).to_have_text(before)


def test_learnpsdd_starts_from_the_circuit_in_explore(app):
    sizes = set()
    for guided in "false", "true":
        app.open("explore", guided=guided)
        size = re.search(r"\d+ elements", app.page.locator(".player .sentence").inner_text())[0]
        app.open("grow", guided=guided, **{"grow-method": "learnpsdd", "grow-start": "sampled"})
        forward_to(app, "With fitted weights")
        expect(app.page.get_by_role("heading", name=f"Circuit: {size}")).to_be_visible()
        sizes.add(size)
    assert len(sizes) == 2
