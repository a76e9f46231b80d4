"""Prepares this machine: pinned npm packages, compiled bytecode, and a network that has only loopback."""

import fcntl
import json
import os
import platform
import re
import socket
import struct
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import agy_slack

CHECKOUT = Path(__file__).parent.parent

_CACHE = CHECKOUT / ".cache" / "benchmarks"
FIRST_RELEASE = _CACHE / "0.1.0" / "src"
_FIRST_RELEASE_COMMIT = "e1a70db"
_PACKAGES = {"slack-mcp-server": "1.3.0", "gpt-tokenizer": "4.1.2"}
_COUNT_TOKENS = """
const { countTokens } = require("gpt-tokenizer/encoding/o200k_base");
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map((text) => countTokens(text))));
"""
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 0x1

PYTHON_ENVIRONMENT = {
    "PYTHONPYCACHEPREFIX": str(_CACHE / "bytecode"),
    # An existing PYTHONPATH comes first, so that it can point at another copy of the source.
    "PYTHONPATH": os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(CHECKOUT)])),
}


def prepare() -> None:
    _install_packages()
    _unpack_first_release()
    _compile_bytecode()
    _leave_the_network()


def peer_binary() -> Path:
    """The Go program itself. Its documented `npx` launcher would add Node's start and memory to the peer's figures."""
    [binary] = _CACHE.glob("node_modules/slack-mcp-server-linux-*/bin/*")
    binary.chmod(0o755)
    return binary


def count_tokens(texts: Sequence[str]) -> list[int]:
    output = subprocess.check_output(["node", "-e", _COUNT_TOKENS], input=json.dumps(texts), text=True, cwd=_CACHE)
    return json.loads(output)


def describe() -> str:
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, {memory:.0f} GB, Linux, "
        f"Python {platform.python_version()}, mcp {version('mcp')}"
    )


def _install_packages() -> None:
    def installed(name: str) -> str | None:
        manifest = _CACHE / "node_modules" / name / "package.json"
        return json.loads(manifest.read_bytes())["version"] if manifest.exists() else None

    if any(installed(name) != pinned for name, pinned in _PACKAGES.items()):
        _CACHE.mkdir(parents=True, exist_ok=True)
        flags = ["--no-save", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
        packages = [f"{name}@{pinned}" for name, pinned in _PACKAGES.items()]
        subprocess.run(["npm", "install", "--prefix", _CACHE, *flags, *packages], check=True, stdout=sys.stderr)


def _unpack_first_release() -> None:
    if not FIRST_RELEASE.exists():
        archive = subprocess.check_output(["git", "archive", _FIRST_RELEASE_COMMIT], cwd=CHECKOUT)
        FIRST_RELEASE.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "-x", "-C", FIRST_RELEASE.parent], input=archive, check=True)


def _compile_bytecode() -> None:
    """Under a prefix even the standard library starts uncompiled, and each lazy import would pay for that once."""
    folders = [sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), *agy_slack.__path__, str(FIRST_RELEASE)]
    command = [sys.executable, "-m", "compileall", "-qq", "-j0", "-x", "/tests?/", *folders]
    subprocess.run(command, env=PYTHON_ENVIRONMENT, check=False)  # Packages ship templates that do not compile.


def _leave_the_network() -> None:
    """From here on, neither this process nor any that it starts can reach another host."""
    user, group = os.getuid(), os.getgid()
    try:
        os.unshare(os.CLONE_NEWUSER | os.CLONE_NEWNET)
    except OSError as error:
        sys.exit(f"Cannot make a network namespace: {error.strerror}. Allow user namespaces.")
    for name, content in {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}.items():
        Path("/proc/self", name).write_text(content, encoding="ascii")
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
