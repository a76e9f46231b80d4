"""Installed outside the checkout, by each route, with the dependencies' wheels for the only source."""

import shutil
from pathlib import Path

import pytest

from tests.clients.programs import TOOLS

pytestmark = [pytest.mark.clients, pytest.mark.usefixtures("_with_uv")]


def check_demo_and_entry(user):
    assert "Maya" in user.run("demo")
    output = user.run("install", "--client", "gemini", "--demo")
    assert "starts with 15 tools" in output
    return Path(user.servers(".gemini/settings.json")["agy-slack-demo"]["command"]), output


def test_a_wheel_built_from_the_sdist_and_installed_by_pip(user, checkout):
    user.shell("uv", "build", checkout, "--out-dir", "dist")
    user.shell(user.env["UV_PYTHON"], "-m", "venv", "venv")
    (wheel,) = user.home.glob("dist/*.whl")
    user.shell("venv/bin/pip", "install", "--no-index", "--find-links", TOOLS / "wheels", wheel)
    user.program = ["venv/bin/agy-slack"]
    assert check_demo_and_entry(user)[0] == user.home / "venv/bin/agy-slack"


def test_a_git_url_installed_as_a_tool(user, checkout):
    user.shell("uv", "tool", "install", f"git+{checkout.as_uri()}")
    user.program = [user.home / ".local/bin/agy-slack"]
    assert check_demo_and_entry(user)[0] == user.program[0]


@pytest.mark.parametrize("scheme", ["git+", ""], ids=["git", "folder"])
def test_uvx_leaves_a_command_that_outlives_its_cache(user, checkout, scheme):
    source = scheme + checkout.as_uri()
    user.program = ["uvx", "--from", source, "agy-slack"]
    assert "Would install" in user.run("install", "--client", "gemini", "--demo", "--dry-run")
    assert not (user.home / ".local/bin/agy-slack").exists()
    command, output = check_demo_and_entry(user)
    assert command == user.home / ".local/bin/agy-slack"
    assert f"a lasting one from {source}" in output

    shutil.rmtree(user.home / ".cache/uv")
    assert "ok    Gemini CLI" in user.shell(command, "doctor", "--demo", env={"PATH": ""})
