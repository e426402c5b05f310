"""How a setting of the sampler is declared. The declarations themselves are in `settings.py`."""

import math
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from psdd_core.errors import PsddError

T = TypeVar("T")


@dataclass(frozen=True)
class Setting:
    """All that the link, the app's widget and the `sample` command need to know about one setting."""

    default: Any
    label: str
    help: str
    link: str
    """Its name in a link."""
    between: tuple[float, float] | None
    choices: tuple[str, ...]
    unset: str
    """What a default of None means, in a word or two."""

    @property
    def kind(self) -> type:
        """bool, int, float or str. A setting whose default is None is a whole number that may be absent."""
        return int if self.default is None else type(self.default)

    def allows(self, value: Any) -> bool:
        if value is None or value == self.default:
            return bool(value == self.default)
        if self.between:
            return bool(self.between[0] <= value <= self.between[1])
        return not self.choices or value in self.choices

    def check(self, name: str, value: Any) -> None:
        """Raise a PsddError that names the allowed values, unless this value is one of them."""
        if self.allows(value):
            return
        if self.between:
            least, most = self.between
            span = f"be {least:,} or more" if math.isinf(most) else f"lie between {least:,} and {most:,}"
            raise PsddError(f"The setting {name} must {span}, but is {value}.")
        allowed = ", ".join(self.choices) or "a value"
        raise PsddError(f"The setting {name} takes {allowed}, but not {value}.")

    def in_words(self, value: Any) -> str:
        """The value as text for a sentence, such as "on" for True."""
        if value is None:
            return self.unset
        if self.kind is bool:
            return "on" if value else "off"
        return f"{value:g}" if self.kind is float else str(value)


def setting(
    default: T,
    label: str,
    help: str,
    *,
    link: str = "",
    between: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
    unset: str = "",
) -> T:
    """Declare a field of `SamplerOptions`.

    Args:
        default: Its type decides the widget and the command's option. Stored links leave out a setting that
            has its default, so the default must give the circuits that the sampler gave without the setting.
        label: The widget's label.
        help: Whole sentences, for the widget and for `--help`.
        link: Its name in a link, if that is not the field's name.
        between: The least and the greatest value of a number.
        choices: The values that a text may have.
        unset: What a default of None means, such as "automatic".
    """
    declaration = Setting(default, label, help, link, between, choices, unset)
    return field(default=default, metadata={"setting": declaration})


def declared_settings(options: Any) -> dict[str, Setting]:
    """The declarations among the fields of a dataclass, by the fields' names."""
    found = {each.name: each.metadata["setting"] for each in fields(options) if "setting" in each.metadata}
    return {name: replace(each, link=each.link or name.replace("_", "-")) for name, each in found.items()}
