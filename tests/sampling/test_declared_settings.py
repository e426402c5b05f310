"""Each declared setting reaches the sampler from a link and from its widget."""

import pytest

from psdd_core.errors import PsddError
from psdd_core.files.link import write_value
from psdd_core.sampling.settings import SETTINGS, Settings
from tests.workspace.direct import resolved


def another_value(setting):
    if setting.choices:
        return next(choice for choice in setting.choices if choice != setting.default)
    least, most = setting.between or (0, 100)
    candidates = {bool: [True, False], int: [77, most, least], float: [0.25, most, least], str: ["balanced"]}
    allowed = filter(setting.allows, candidates[setting.kind])
    return setting.kind(next(value for value in allowed if value != setting.default))


def test_a_link_sets_every_setting_and_a_widget_shows_it(app_test):
    values = {name: another_value(setting) for name, setting in SETTINGS.items()}
    app = app_test(**{SETTINGS[name].link: write_value(value) for name, value in values.items()})
    assert resolved(app.session_state["visit"].workspace).run_inputs.settings == Settings(
        ("B", "C", "A"), **values
    )
    shown = {
        each.label: each.value for each in [*app.number_input, *app.selectbox, *app.toggle, *app.text_input]
    }
    assert {name: shown[setting.label] for name, setting in SETTINGS.items()} == values


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"marginalize": 1.5}, "marginalize must lie between 0 and 1, but is 1.5"),
        ({"marginalize": float("nan")}, "between 0 and 1"),
        ({"compress": "some"}, "random, none, all, but not some"),
        ({"relax": 0}, "relax must lie between 1 and"),
        ({"seed": -1}, "seed must be 0 or more"),
    ],
)
def test_a_value_out_of_range_is_refused_by_name(bad, message):
    with pytest.raises(PsddError, match=message):
        Settings(**bad)


@pytest.mark.parametrize(
    ("link", "whole"),
    [
        ({"formula": "sky: rain, sun, fog\nsky = rain -> Wet"}, False),
        ({"upload": "true"}, False),
        ({"seed": 3}, True),
    ],
)
@pytest.mark.parametrize("version", [1, 2])
def test_stored_links_keep_columns_split_as_they_were(app_test, version, link, whole):
    assert app_test(v=version, **link).session_state["visit"].workspace.whole_columns is whole
