from pages.widgets.state import SettingValue
from psdd_core.learners.growth.snapshot import Move
from tests.pages.test_state import address

MOVES = '[[0,"split",0,[18]]]'
LINK = {"formula": "exactly(2, A, B, C, D, E, F)", "grow-method": "learnpsdd", "grow-moves": MOVES}


def test_a_refused_clone_keeps_the_accepted_moves(app_test):
    app = app_test("grow", **LINK)
    app.session_state["visit"].kept["grow-pending-move"] = SettingValue((Move(0, "clone", 0, ()), 5))
    assert app.run().toast and not app.warning
    assert address(app) == LINK
