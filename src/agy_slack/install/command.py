"""The absolute command that a client should start, and making a lasting one when we run from uvx."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

from agy_slack.errors import Problem
from agy_slack.text import one_line

_PROGRAM = "agy-slack.exe" if sys.platform == "win32" else "agy-slack"
_UV_CACHE_BUCKET = re.compile(r"(?:archive|builds|environments)-v\d+")
_URL_USER = re.compile(r"(?<=://)[^/@\s]+@")
_BY_HAND = "Install agy-slack with `uv tool install` or `pipx install`, then run `agy-slack install`."


def is_throwaway() -> bool:
    """Whether we run from uv's cache, which may be emptied at any time."""
    return any(_UV_CACHE_BUCKET.fullmatch(folder.name) for folder in Path(sys.prefix).parents)


def lasting_command() -> tuple[str, ...]:
    """In a throwaway environment, it exists only once `install_lasting_copy` has run."""
    if is_throwaway():
        return (str(Path(_uv("tool", "dir", "--bin")).resolve() / _PROGRAM),)
    # Links are not resolved: ~/.local/bin/agy-slack outlives the versioned folder that it points into.
    started_as = Path(os.path.abspath(sys.argv[0]))  # noqa: PTH100
    for script in (started_as, Path(sysconfig.get_path("scripts")) / _PROGRAM):
        if script.name == _PROGRAM and script.is_file():
            return (str(script),)
    return (sys.executable, "-P", "-m", "agy_slack")  # -P: the client's working folder must not supply modules.


def install_lasting_copy() -> str:
    """Returns the source, fit to print."""
    source = _own_source()
    python = os.path.realpath(sys.executable)
    _uv("tool", "install", "--compile-bytecode", "--python", python, "--reinstall-package", "agy-slack", source)
    return _URL_USER.sub("", source.removeprefix("agy-slack @ "))


def _own_source() -> str:
    record = distribution("agy-slack").read_text("direct_url.json")
    if record is None:
        # Asking an index for the bare name could bring someone else's package.
        raise Problem("This copy runs from uv's cache, and does not record where it came from.", _BY_HAND)
    origin = json.loads(record)
    url = origin["url"]
    if vcs := origin.get("vcs_info"):
        revision = vcs.get("requested_revision")
        url = f"{vcs['vcs']}+{url}" + (f"@{revision}" if revision else "")
    if folder := origin.get("subdirectory"):
        url += f"#subdirectory={folder}"
    return f"agy-slack @ {url}"


def _uv(*arguments: str) -> str:
    uv = os.environ.get("UV") or shutil.which("uv")
    if not uv:
        raise Problem("This copy runs from uv's cache, and uv is not on the PATH to make a lasting one.", _BY_HAND)
    done = subprocess.run([uv, "--color", "never", *arguments], capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        why = one_line(_URL_USER.sub("", done.stderr)[-400:], 400)
        raise Problem(f"`uv {' '.join(arguments[:2])}` failed: {why}", _BY_HAND)
    return done.stdout.strip()
