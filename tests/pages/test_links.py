"""No link crashes a page."""

import random

import pytest

from pages.widgets import state
from pages.widgets.navigation import PAGES
from psdd_core.workspace.links.link import FIELDS
from psdd_core.workspace.workspace import Workspace

NUMBERS = ["-1", "0", "2", "1000000000000"]
ODD = {
    str: ["", "((", "Z, Z", "⊥", "-1", "[x](y)"],
    bool: ["true", "false"],
    int: NUMBERS,
    type(None): NUMBERS,
    float: ["-0.5", "0", "7"],
    tuple: [
        "[-1]",
        "[0,99,99]",
        '["a",[1.5]]',
        "[[]]",
        '[[[9],"coin","1",[7]]]',
        '[[[],"ordering","",[9,9]]]',
    ],
}


@pytest.mark.parametrize("page", PAGES)
def test_odd_values_give_a_page_or_a_message(page, app_test, monkeypatch):
    seen, get = {}, state.Linked._get

    def watched(linked):
        seen[linked.name] = linked
        return get(linked)

    monkeypatch.setattr(state.Linked, "_get", watched)
    # Compare's learners take seconds, and read nothing more from a link.
    quick = {f"rank-{name}": "false" for name in ("learnpsdd", "strudel", "guided", "ensemble", "learnspn")}
    app_test(page, **quick)
    free = [linked for name, linked in sorted(seen.items()) if linked.among is None and name not in quick]
    cases = [(linked.name, value) for linked in free for value in ODD[type(linked.default)]]
    cases += [
        (name, value)
        for name, linked in FIELDS.items()
        if not linked.among
        for value in ODD[type(getattr(Workspace(), linked.field))]
    ]
    for name, value in random.Random(0).sample(cases, min(8, len(cases))):
        app = app_test(page, **quick | {name: value})
        assert app.markdown or app.error or app.warning
