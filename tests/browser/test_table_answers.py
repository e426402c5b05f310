"""Answers about an uploaded table, compared with the table's own counts."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.test_answers import value


def shown_probability(bar):
    return float(bar.locator("b").inner_text())


def marked_frequency(bar):
    return float(bar.evaluate("bar => bar.style.getPropertyValue('--frequency')"))


def observe(app, column, label):
    value(app.page, column, label).click()
    expect(app.page.locator(".answers .chip").filter(has_text=column)).to_be_visible()


def test_the_bars_for_titanic_agree_with_its_counts(app, shared):
    file = shared / "tables" / "titanic.train.csv"
    table, page = pd.read_csv(file), app.open("query").page
    app.upload(file)
    survived, support = value(page, "survived", "true"), page.locator(".answers .support")
    rows = table
    for column, label, tolerance in ("sex", "female", 0.03), ("pclass", 2, 0.07):
        observe(app, column, str(label))
        rows = rows[rows[column] == label]
        expect(support).to_have_text(f"{len(rows)} of {len(table)} rows match.")
        assert marked_frequency(survived) == pytest.approx(rows.survived.mean())
        assert shown_probability(survived) == pytest.approx(rows.survived.mean(), abs=tolerance)
    age = page.get_by_role("group", name="age", exact=True)
    assert float(age.locator(".expected").inner_text().split()[-1]) == pytest.approx(rows.age.mean(), abs=4)
    assert not page.locator(".answers .guess").count()

    age.locator(".bin").first.drag_to(age.locator(".bin").nth(2))
    chip = page.locator(".answers .chip").filter(has_text="age")
    children = rows[rows.age < float(chip.inner_text().removeprefix("age < "))]
    expect(support).to_contain_text(f"Only {len(children)} of {len(table)} rows match")
    expect(page.get_by_role("group", name="survived")).to_have_class(re.compile("guess"))
    chip.click()
    expect(support).to_have_text(f"{len(rows)} of {len(table)} rows match.")

    app.click("Fill in", "radio")
    filled = pd.read_csv(io.BytesIO(app.download("Download CSV")))
    assert filled.where(table.notna()).equals(table) and filled.age.notna().all()
    assert filled.cabin.equals(table.cabin) and "cabin" in app.text()


def ship(women_saved, men_saved, name="ship.csv"):
    lines = [f"female,{int(at < women_saved)}\nmale,{int(at < men_saved)}\n" for at in range(100)]
    return name, f"sex,saved\n{''.join(lines)}".encode()


def test_the_ensemble_follows_a_corrected_table(app):
    page = app.open("query").page
    app.upload(ship(90, 10))
    app.click("Ensemble", "radio")
    expect(page.get_by_text("Circuit: Ensemble")).to_be_visible()
    observe(app, "sex", "female")
    assert shown_probability(value(page, "saved", "true")) == pytest.approx(0.9, abs=0.03)
    app.upload(ship(20, 10))
    expect(value(page, "saved", "true")).to_contain_text(re.compile(r"0\.(1[7-9]|2[0-3])"))
    assert marked_frequency(value(page, "saved", "true")) == 0.2


def test_another_file_is_predicted_with_its_own_figures_only(app):
    page = app.open("likelihood", **{"likelihood-view": "predict"}).page
    app.upload(ship(90, 10))
    verdict, matrix = page.locator(".st-key-verdict"), page.locator(".st-key-plot-confusion")
    predicted = pd.read_csv(io.BytesIO(app.download("Download the table")))
    held_out = predicted[predicted.held_out == 1]
    accuracy = (held_out.saved == held_out["predicted saved"]).mean()
    expect(verdict).to_contain_text(f"{accuracy:.1%} of 40 held-out rows")

    for file, words, matrices in [
        (ship(60, 40, "other.csv"), "60.0% of 200 rows of other.csv", 1),
        (("new.csv", b"sex\nmale\nfemale\n"), "cannot be checked", 0),
        (("copy.csv", predicted[::-1].to_csv().encode()), "learned from these very rows", 0),
        (
            ("more.csv", predicted.iloc[[*range(len(predicted)), 0, 1]].to_csv().encode()),
            "2 held-out rows",
            1,
        ),
    ]:
        app.upload(file, nth=-1)
        expect(verdict).to_contain_text(words)
        expect(matrix).to_have_count(matrices)
        app.click("Back to my table")


def test_an_answer_is_explained_and_a_suggested_rule_is_added_only_by_a_click(app):
    page = app.open("query").page
    app.upload(ship(100, 30))
    observe(app, "sex", "male")
    app.click("Why", "radio")
    reason = page.locator(".bar-list.arrows li")
    expect(reason).to_contain_text("sex = male")
    without, given = map(float, reason.locator(".figure").inner_text().split(" → "))
    assert (without, given) == pytest.approx((0.35, 0.7), abs=0.03)
    page.locator('.player [data-id="c0"]').click()
    expect(page.get_by_text("Why sex = male has probability 1")).to_be_visible()

    app.click("Rules")
    expect(app.field("Formula")).to_have_value("true")
    app.click("Add")
    expect(app.field("Formula")).to_have_value("sex = female -> saved")
    expect(page.get_by_test_id("stAlert")).to_contain_text("No held-out row breaks it")
