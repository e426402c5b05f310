"""A grid of cards that can be clicked, each with a drawing: the gallery of examples, and Many circuits."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Literal, NamedTuple

import streamlit as st

from psdd_core.assets import asset_text
from psdd_core.drawing.pictures import figure_svg
from psdd_core.drawing.shapes import Figure

_component = st.components.v2.component("cards", css=asset_text("cards.css"), js=asset_text("cards.js"))


class Button(NamedTuple):
    label: str
    action: Callable[[], object]
    hint: str = ""


class Card(NamedTuple):
    """One card of a grid. Its texts are never read as HTML or Markdown."""

    title: str
    figure: Figure | None
    action: Callable[[], object] | None = None
    """What a click on the card does."""
    facts: str = ""
    """A few words beside the title."""
    badge: str = ""
    description: str = ""
    buttons: Sequence[Button] = ()
    marked: bool = False


def card_grid(cards: Sequence[Card], kind: Literal["circuits", "examples"], key: str) -> bool:
    """Show the cards. An action runs before the page does, like any callback. Returns whether one has run."""
    actions: dict[str, Callable[[], object]] = {}
    items = "".join(_html(card, actions) for card in cards)

    def clicked() -> None:
        # A click may arrive after its card has gone.
        if action := actions.get(st.session_state.get(key, {}).get("choice")):
            action()

    data = {"html": f'<ul class="cards {kind}">{items}</ul>'}
    return bool(_component(key=key, data=data, on_choice_change=clicked).get("choice"))


def _html(card: Card, actions: dict[str, Callable[[], object]]) -> str:
    """The card's HTML. Its actions are added to `actions`, under the names that the browser will report."""

    def choice(name: str, action: Callable[[], object]) -> str:
        actions[name] = action
        return f'data-choice="{escape(name)}"'

    title, own_choice = f'<span class="title">{escape(card.title)}</span>', ""
    if card.action:
        title, own_choice = (
            f'<button class="title">{escape(card.title)}</button>',
            choice(card.title, card.action),
        )
    buttons = "".join(
        f'<button {choice(f"{card.title}: {label}", action)} title="{escape(hint)}">{escape(label)}</button>'
        for label, action, hint in card.buttons
    )
    badge = f"<mark>{escape(card.badge)}</mark>" if card.badge else ""
    header = f'{title}{badge}<span class="facts">{escape(card.facts)}</span>'
    body = figure_svg(card.figure, f"A drawing of {card.title}") if card.figure else ""
    if card.description:
        body += f"<p>{escape(card.description)}</p><footer>{buttons}</footer>"
    else:
        header += buttons
    looks = "card marked" if card.marked else "card"
    return f'<li class="{looks}" {own_choice}><header>{header}</header>{body}</li>'
