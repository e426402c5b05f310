from playwright.sync_api import expect


def test_every_operation_steps_to_the_result_on_the_slides_formula(app):
    sentence = app.open("bdds").page.locator(".player .sentence")
    expect(sentence).to_contain_text("8 worlds")
    expect(app.page.locator(".player .card")).to_contain_text("O(n log n)")
    app.page.keyboard.press("ArrowRight")
    expect(sentence).to_contain_text("Equal leaves")
    for operation, result in ("RESTRICT", "A ∧ C"), ("FORGET", "⊤"), ("APPLY", "¬B ∧ C"):
        app.click(operation, "radio")
        app.playback("Last step")
        expect(sentence).to_contain_text(f"The result is {result}.")

    app.fill("Variable order", "C, Q")
    expect(app.page.get_by_test_id("stAlert")).to_contain_text("names Q")
    app.click("Examples")
    app.click("bad order", "menuitem")
    expect(app.page.locator(".player .card tr").last).to_contain_text("16")
