from dataclasses import replace

import numpy as np
from playwright.sync_api import expect

from psdd_core.circuit.mixture import Mixture
from psdd_core.files.models import model_files, read_model
from tests.circuit.brute import chain


def answer(app):
    return app.page.locator(".st-key-query-answer")


def ask(app, question):
    app.page.get_by_text(question, exact=True).first.click()
    app.settle()


def open_file(app, name, data):
    app.click("Circuit:")
    app.upload((name, data), nth=-1)


def test_a_query_is_stepped_edited_and_restored_from_its_link(app, new_app):
    app.open("query", formula="A | B", ordering="A", ask="probability", event="B", given="~A")
    expect(answer(app)).to_contain_text("Pr(B | ¬A)")
    expect(answer(app).get_by_role("heading")).to_have_text("1")
    app.playback("First step")
    expect(app.page.locator(".player .sentence")).to_contain_text("First the evidence: Pr(¬A)")
    app.click("Forward")
    expect(app.page.locator(".player .sentence")).to_contain_text("adds up its elements")

    app.fill("Given", "~A & ~B")
    expect(app.page.get_by_test_id("stAlert")).to_contain_text("impossible")
    app.fill("Given", "")
    app.fill("Event", "A")
    app.page.get_by_role("slider", name="Weight").press("End")
    expect(answer(app)).to_contain_text("Before your edits")
    app.settle()
    expect(answer(app).get_by_role("heading")).to_have_text("1")

    other = new_app()
    other.visit(app.page.url)
    expect(answer(other)).to_have_text(answer(app).text_content())


def test_an_uploaded_circuit_answers_every_question(app):
    circuit = chain(2).with_parameters(np.log([0.8, 0.2, 0.3, 0.7, 1]))
    circuit = replace(circuit, vtree=replace(circuit.vtree, variables=("<b>5y</b>", "secret")))
    psdd = model_files(circuit)["circuit.psdd"]
    app.open("query", ask="probability")
    open_file(app, "mine.psdd", psdd[:-8])
    expect(app.page.get_by_test_id("stAlert")).to_contain_text("mine.psdd, line 9")
    app.upload(("mine.psdd", psdd), nth=-1)
    expect(answer(app)).to_contain_text('Pr("<b>5y</b>")0.2')
    app.fill("Event", "secret")
    expect(answer(app)).to_contain_text("0.7")
    assert "secret" not in app.page.url
    for question, expected in ("Most probable", "0.56"), ("Entropy", "1.603 bits"), ("Count models", "4"):
        ask(app, question)
        expect(answer(app).get_by_role("heading")).to_contain_text(expected)

    ask(app, "Fill in")
    app.upload(("gaps.csv", b"<b>5y</b>,secret\n1,?\nNA,0\n"), nth=-1)
    with app.page.expect_download() as download:
        app.click("Download CSV")
    assert download.value.path().read_text() == "<b>5y</b>,secret\n1,1\n0,0\n"

    mixture = Mixture((chain(20), chain(20)), np.array([0.5, 0.5]))
    open_file(app, "mine.zip", model_files(mixture)["circuit.zip"])
    ask(app, "Arithmetic")
    ask(app, "Entropy")
    expect(answer(app)).to_contain_text("This is an estimate")
    app.click("Circuit:")
    with app.page.expect_download() as download:
        app.click("circuit.zip")
    assert read_model({"saved.zip": download.value.path().read_bytes()}).size == mixture.size
