from playwright.sync_api import expect

from tests.files.test_sdd import SDD, VTREE


def open_files(app, files):
    app.click("Examples")
    chosen = [
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()
    ]
    app.page.locator("input[type=file]").last.set_input_files(chosen)


def test_an_sdd_opens_with_its_vtree_and_a_vtree_alone_shapes_the_circuit(app):
    open_files(app.open(), {"f.sdd": SDD, "f.vtree": VTREE})
    expect(app.page.get_by_text("6 of 8 worlds")).to_be_visible()
    app.settle()
    open_files(app, {"f.vtree": VTREE})
    app.page.wait_for_url(lambda url: "vtree=%28X3%2C" in url)
