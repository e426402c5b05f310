SURVEY = b"My survey\nid;smoker;sky\n1;yes;rain\n2;no;sun\n3;;sun\n4;yes;sun\n5;no;fog\n6;no;rain\n"


def test_an_ordinary_survey_works_in_one_click_and_survives_mistakes(app):
    app.open("explore", view="circuit").upload(("survey.csv", SURVEY))
    assert "4 variables, 1 missing cell" in app.text()
    app.fill("Formula", "smoker -> sky_rain")
    assert "1 row breaks the formula" in app.text()
    assert "sky_fog" not in app.page.url

    app.upload(("broken.csv", b"A,B\n1,0\n1\n0,0\n"))
    app.page.get_by_text("broken.csv, line 3").wait_for()
    assert "survey.csv" in app.text()

    app.page.locator(".st-key-data-panel button").first.click()
    app.page.get_by_text("smoker → sky_rain is broken by 1 row: 4.").wait_for()
    app.upload(("more.csv", b"sky,smoker\nsun,no\nrain,yes\n"), nth=1)
    app.page.get_by_text("6 rows to learn from, 2 held out").wait_for()
    app.click("Remove the upload")
    assert "survey.csv" not in app.text()
    assert app.field("Formula").input_value() == "smoker -> sky_rain"
