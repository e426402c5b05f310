from playwright.sync_api import expect

from tests.browser.test_explore import sentence, step_to


def test_a_slow_effect_comes_when_asked_for_and_is_what_the_choice_then_gives(app):
    page = app.open(
        formula="X1 | X2", variables="X1..X120", ordering="X3", p=1, compress="none", budget=200
    ).page
    step_to(page, "says nothing about X3")
    app.click("Compare the ways")
    expect(sentence(page)).to_contain_text("says nothing about X3")
    chart = page.locator(".view", has_text="What each way gives")
    expect(chart).to_contain_text("Marginalizing X3 saves")
    figures = chart.locator("text").all_text_contents()
    app.click("Flip the coin")
    expect(chart).to_contain_text("Marginalizing X3 would save")
    after = chart.locator("text").all_text_contents()
    assert after[after.index("Elements") + 1] == figures[figures.index("Elements") + 1]
