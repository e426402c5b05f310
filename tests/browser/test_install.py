"""The installed package, away from the checkout, is the whole app."""

import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from benchmarks.server import serving
from pages.widgets.navigation import PAGES
from tests.browser.driver import QUICK

CHECKOUT = Path(__file__).parents[2]
PIP_OPTIONS = ("--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check")


def wheel(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", *PIP_OPTIONS, "-w", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


def installed(source, tmp_path):
    """The command, in an environment of its own."""
    home = tmp_path / "environment"
    venv.create(home)
    packages, scripts = (
        Path(sysconfig.get_path(part, "venv", {"base": home})) for part in ("purelib", "scripts")
    )
    # It borrows our dependencies. Python skips .pth files there, and with them our editable install.
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    install = [scripts / "python", "-m", "pip", "install", *PIP_OPTIONS, "--ignore-installed", "--no-compile"]
    subprocess.run([*install, source], check=True, cwd=tmp_path)
    assert {path.name for path in packages.iterdir() if not path.suffix} == {"psdd_core"}
    return scripts / "psdd-explorer"


def test_an_install_from_git_has_the_apps_files(tmp_path):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this is not a git checkout")
    assert installed(f"git+{CHECKOUT.as_uri()}", tmp_path).exists()
    [app] = tmp_path.glob("environment/**/psdd_core/_app")
    assert {"app.py", "pages", "assets", ".streamlit"} <= {path.name for path in app.iterdir()}


def test_the_installed_command_serves_the_app(tmp_path, new_app):
    with serving([installed(wheel(tmp_path), tmp_path)], cwd=tmp_path, PYTHONPATH="") as url:
        app = new_app(url).open(**QUICK)
        assert "allows 12 of" in app.text()
        for title, _ in PAGES.values():
            app.goto(title)
            drawn = app.page.locator(".player svg, .js-plotly-plot, .answers, [data-testid=stButton]")
            drawn.filter(visible=True).first.wait_for()
            assert not app.page.get_by_test_id("stAlertContentError").count()
