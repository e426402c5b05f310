"""The command line's options for the sampler, made from the declarations in `sampling/settings.py`."""

from collections.abc import Callable
from typing import Any

import click

from psdd_core.sampling.setting import Setting
from psdd_core.sampling.settings import SETTINGS

_METAVARS = {int: "N", float: "X", str: "TEXT"}


def sampler_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give the command an option for each setting. The command receives each under the setting's name."""
    for name, setting in reversed(SETTINGS.items()):
        command = _option(name, setting)(command)
    return command


def _option(name: str, setting: Setting) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    flag = name.replace("_", "-")
    shared: dict[str, Any] = {
        "default": setting.default,
        "help": f"{setting.help}  [default: {setting.in_words(setting.default)}]",
    }
    if setting.kind is bool:
        return click.option(f"--{flag}/--no-{flag}", **shared)
    if setting.choices:
        return click.option(f"--{flag}", type=click.Choice(setting.choices), **shared)
    return click.option(f"--{flag}", type=setting.kind, metavar=_METAVARS[setting.kind], **shared)
