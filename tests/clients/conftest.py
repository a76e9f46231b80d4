"""These tests run outside programs. To run them:

.ci/install-clients && .ci/offline .venv/bin/pytest -m clients
"""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.clients.programs import TOOLS
from tests.install.support import ROOT, loopback, user

__all__ = ["loopback", "user"]


@pytest.fixture(scope="session", autouse=True)
def _installed_and_offline():
    if not (TOOLS / "wheels").is_dir():
        pytest.fail("The outside clients are not installed. Run .ci/install-clients.")
    if len(Path("/proc/net/route").read_text().splitlines()) > 1:
        pytest.fail("Outside clients run only where there is no network. Start pytest with .ci/offline.")


@pytest.fixture(autouse=True)
def _with_node(user):
    user.env |= {"PATH": f"{TOOLS}/node/bin:/usr/bin:/bin", "NO_COLOR": "1", "DO_NOT_TRACK": "1", "TZ": "UTC"}


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """The project's files as a git repository of their own."""
    folder = tmp_path_factory.mktemp("checkout")
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.decode().split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        subprocess.run([*git, *words], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="session")
def uv_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uv")
    words = ["install", "--no-index", "--find-links", TOOLS / "wheels", "--target", folder, "uv"]
    subprocess.run([TOOLS / "antigravity/bin/pip", *words], check=True, capture_output=True)
    return folder / "bin"


@pytest.fixture
def _with_uv(user, _with_node, uv_folder, tmp_path):
    """uv, with the dependencies' wheels for its only source."""
    settings = tmp_path / "uv.toml"
    settings.write_text(f"no-index = true\nfind-links = ['{TOOLS}/wheels']\npython-downloads = 'never'\n")
    python = (TOOLS / "antigravity/bin/python").resolve()
    user.env |= {"PATH": f"{uv_folder}:{user.env['PATH']}", "UV_CONFIG_FILE": str(settings), "UV_PYTHON": str(python)}
