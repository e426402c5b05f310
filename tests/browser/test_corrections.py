"""Each guess about a table can be changed in the Data panel."""

from tests.browser.test_data import choose, open_panel

TABLE = b"people;mark;member\n1.200;1;Yes\n2.500;2;no\n950;9;\n50;3;no\n"


def test_counts_marks_missing_texts_tick_boxes_and_footer(app):
    app.open("explore").upload(("t.csv", TABLE))
    open_panel(app)
    choose(app, "Kind", "Counts")
    assert "4,700 cases" in app.text()
    choose(app, "Decimal mark", "1,234.5")
    assert "1,003.7 cases" in app.text()
    choose(app, "Footer rows", "1")
    assert "953.7 cases" in app.text()
    choose(app, "Change a column", "mark")
    app.fill("Also missing", "9")
    assert "2 missing cells" in app.text()
    choose(app, "Change a column", "member")
    choose(app, "Kind", "Tick boxes")
    assert "1 missing cell" in app.text()
    app.click("Undo my changes")
    assert "cases" not in app.text()
