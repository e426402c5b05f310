from psdd_core.files.models import read_model
from tests.browser.firefox import RIGHT, TAB, firefox
from tests.server.test_pool import until


def test_explore_in_firefox(server, tmp_path):
    with firefox(tmp_path) as tab:
        tab.visit(server)
        assert tab.box(".player")["bottom"] <= 768
        assert tab.box(".player svg text", "¬Rain")["height"] >= 11

        tab.click("textarea")
        tab.evaluate("document.activeElement.select()")
        tab.press(f"A | B | C | D{TAB}")
        tab.text(".st-key-formula-echo", "15 of 16 worlds")
        tab.click("[role=radio]", "Steps")
        tab.press(RIGHT * 2)
        tab.until("location.search.includes('step=')")
        step = tab.text(".player .sentence")
        assert not tab.text(".player .counter").startswith("1 ")

        tab.click("[role=radio]", "Finished circuit")
        tab.text(".player .sentence", "Checks:")
        tab.evaluate("history.back()")
        tab.text(".player .sentence", step)
        tab.visit(tab.evaluate("location.href"))
        assert tab.text(".player .sentence") == step

        tab.click("[role=radio]", "Finished circuit")
        tab.text(".player .sentence", "Checks:")
        tab.click("button", "Circuit:")
        tab.click("button", "circuit.psdd")
        saved = tmp_path / "circuit.psdd"
        until(lambda: saved.exists() and saved.stat().st_size)
        assert sorted(read_model({saved.name: saved.read_bytes()}).variables) == list("ABCD")
        assert not tab.script_errors
