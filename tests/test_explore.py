import pytest


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ({"formula": "A & (B |"}, "^"),
        ({"formula": "A & ~A"}, "no models"),
        ({"ordering": "B, B, A"}, "B"),
        ({"ordering": "B, Q"}, "Q"),
        ({"vtree": "((A, B), C)", "ordering": ""}, "D"),
        ({"budget": 2}, "budget"),
    ],
)
def test_a_mistake_is_named_and_stays_in_its_box(app_test, link, cause):
    app = app_test(**link)
    assert cause in app.error[0].value
    boxes = [*app.text_area, *app.text_input, *app.selectbox, *app.number_input]
    assert set(link.values()) <= {box.value for box in boxes}


@pytest.mark.parametrize(
    "link", [{"node": "[99,98,97]"}, {"node": '["x",[1]]'}, {"step": 10**6}, {"guided": "true"}]
)
def test_odd_links_still_open(app_test, link):
    assert not app_test(**link).error


def test_an_override_that_does_not_fit_can_be_taken_back(app_test):
    app = app_test(overrides='[[[],"coin","0101",[1]]]')
    assert "does not fit" in app.warning[0].value
    assert not next(button for button in app.button if button.label.startswith("Undo")).click().run().warning
