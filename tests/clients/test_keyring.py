"""A real keyring: GNOME's, on a session bus of its own."""

import subprocess
import tempfile
from contextlib import ExitStack

import pytest

pytestmark = pytest.mark.clients

TOKEN_FILE = ".config/agy-slack/secrets/default.token.json"


@pytest.fixture
def desktop(user, request):
    """The variables of a desktop session whose keyring is unlocked."""
    del user.env["PYTHON_KEYRING_BACKEND"]
    with ExitStack() as stack:
        runtime = stack.enter_context(tempfile.TemporaryDirectory())  # A socket's path must be short.
        address = f"unix:{request.param}={runtime}/bus"
        env = {"DBUS_SESSION_BUS_ADDRESS": address, "XDG_RUNTIME_DIR": runtime}

        def start(*words):
            process = stack.enter_context(user.start(*words, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            stack.callback(process.terminate)
            process.stdin.write(b"password" if "--unlock" in words else b"")
            process.stdin.close()
            return process

        start("dbus-daemon", "--session", "--nofork", "--print-address", "--address", address).stdout.readline()
        start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
        ask = ("--session", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames")
        assert any("org.freedesktop.secrets" in user.shell("dbus-send", *ask, env=env) for _ in range(5000))
        yield env


@pytest.mark.parametrize("desktop", ["path"], indirect=True)
def test_the_token_stays_in_the_keyring_and_reaches_a_bare_server(user, loopback, desktop):
    output = user.run("install", "--client", "codex", env=desktop | loopback.shell_with())
    assert "in the OS keyring" in output and "@sam" in output.partition("starts with 15 tools")[2]
    assert user.files_holding(loopback.token) == []
    assert "@sam" in user.run("whoami")

    marker = (user.home / TOKEN_FILE).read_text()
    user.run("logout", env=desktop)
    user.write(TOKEN_FILE, marker)
    assert "has lost" in user.run("whoami", env=desktop, code=None)


@pytest.mark.parametrize("desktop", ["abstract"], indirect=True)
def test_where_a_bare_server_cannot_reach_it_the_token_moves_to_the_file(user, loopback, desktop):
    assert "in the OS keyring" in user.run("login", stdin=loopback.token, env=desktop | loopback.root)
    output = user.run("install", "--client", "cursor", env=desktop)
    assert "cannot reach the OS keyring" in output and "@sam" in output.partition("starts with 15 tools")[2]
    assert user.files_holding(loopback.token) == [TOKEN_FILE]
