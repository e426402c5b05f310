"""What the address says, and which box shows each of its fields."""

from urllib.parse import parse_qsl, urlsplit

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.link import read_link

BOXES = {
    "Formula": ("formula", EXAMPLES["slides"].text),
    "Prime ordering": ("ordering", ""),
    "Marginalize p": ("p", "0.5"),
    "Seed": ("seed", "0"),
    "Extra variables": ("variables", ""),
    "Budget (elements)": ("budget", ""),
    "Merge probability": ("merge", "0"),
    "Pseudocount α": ("pseudocount", "1"),
    "Seed of the split": ("split", "0"),
    "Operations": ("grow-operations", "10"),
}
"""For each label, its field in a link, and what it shows without one."""


def link_fields(app):
    url = app.page.evaluate("location.href")
    return read_link(dict(parse_qsl(urlsplit(url).query, keep_blank_values=True)))[1]


def plain(value):
    return value.removesuffix(".0")


def as_linked(fields, label):
    name, default = BOXES[label]
    return plain(fields.get(name, "B, C, A" if name == "ordering" and "formula" not in fields else default))


def page_of(app):
    return urlsplit(app.page.evaluate("location.href")).path.strip("/") or "explore"


def boxes(app):
    """Those on screen, with their values. A lesson's boxes, and the seed of drawn rows, are others."""
    others = {"learn": BOXES, "query": ["Seed"]}.get(page_of(app), ())
    visible = {label: app.field(label).filter(visible=True) for label in BOXES if label not in others}
    return {label: plain(box.input_value()) for label, box in visible.items() if box.count()}
