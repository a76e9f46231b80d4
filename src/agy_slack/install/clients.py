"""The one table of clients. `install`, `uninstall`, `doctor` and the files in examples/ all come from it."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from agy_slack.config import settings
from agy_slack.wire import Json

NETWORK_VARIABLES = ("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR")
# Codex passes on only the variables that an entry names. Tokens are left out: the server has a stored one.
_CODEX_VARIABLES = [
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_RUNTIME_DIR",
    "XDG_CACHE_HOME",
    *NETWORK_VARIABLES,
    settings.MODE_VARIABLE,
    *settings.RULE_VARIABLES.values(),
    settings.TOOLS_VARIABLE,
]


@dataclass(frozen=True)
class Machine:
    platform: str = sys.platform
    home: Path = field(default_factory=Path.home)
    environ: Mapping[str, str] = field(default_factory=lambda: os.environ)

    def folder(self, variable: str, *default: str) -> Path:
        """The folder that a variable names, or else its usual place under the home folder."""
        moved = self.environ.get(variable)
        return Path(moved).expanduser().absolute() if moved else self.home.joinpath(*default)

    @property
    def dot_config(self) -> Path:
        if self.platform == "win32":
            return self.folder("APPDATA", "AppData", "Roaming")
        return self.folder("XDG_CONFIG_HOME", ".config")

    @property
    def app_data(self) -> Path:
        return self.home / "Library" / "Application Support" if self.platform == "darwin" else self.dot_config

    @property
    def gemini(self) -> Path:
        return self.folder("GEMINI_CLI_HOME") / ".gemini"

    def has_program(self, name: str) -> bool:
        return shutil.which(name, path=self.environ.get("PATH", "")) is not None


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    user_file: Callable[[Machine], Path]
    project_file: str | None
    next_step: str
    """The one thing that the person must still do there."""
    programs: tuple[str, ...] = ()
    traces: Callable[[Machine], list[Path]] | None = None
    """Paths that show it is installed. By default, the user file's folder."""
    root_key: str = "mcpServers"
    typed: bool = False
    """Whether an entry has `type`: stdio or http."""
    url_key: str | None = "url"
    """None if it cannot use HTTP."""
    headers_key: str = "headers"
    defaults: Json = field(default_factory=dict)
    """Written only where the entry has no such key."""
    stdio_defaults: Json = field(default_factory=dict)
    stdio_only: tuple[str, ...] = ()
    """Keys of the user's that the client refuses on an HTTP entry."""
    http_only: tuple[str, ...] = ()
    expands: str | None = None
    """What starts a variable reference in a value, which therefore cannot be written as text."""
    rejects: tuple[str, ...] = ()
    """What stops it from reading its own file."""

    def is_on(self, machine: Machine) -> bool:
        traces = self.traces(machine) if self.traces else [self.user_file(machine).parent]
        return any(map(os.path.exists, traces)) or any(map(machine.has_program, self.programs))


def _antigravity_traces(machine: Machine) -> list[Path]:
    return [machine.home / ".gemini" / name for name in ("config", "antigravity", "antigravity-cli")]


def _gemini_traces(machine: Machine) -> list[Path]:
    shares_folder = any(map(os.path.exists, _antigravity_traces(machine)))
    return [machine.gemini / "settings.json" if shares_folder else machine.gemini]


def _claude_code_file(machine: Machine) -> Path:
    return machine.folder("CLAUDE_CONFIG_DIR") / ".claude.json"


def _claude_desktop_file(machine: Machine) -> Path:
    packages = machine.folder("LOCALAPPDATA", "AppData", "Local") / "Packages"
    packaged = sorted(packages.glob("Claude_*/LocalCache/Roaming/Claude")) if machine.platform == "win32" else []
    return (packaged[0] if packaged else machine.app_data / "Claude") / "claude_desktop_config.json"


def _windsurf_file(machine: Machine) -> Path:
    current, former = machine.dot_config / "devin", machine.home / ".codeium" / "windsurf"
    return (former if former.exists() and not current.exists() else current) / "mcp_config.json"


_TABLE = (
    Client(
        "antigravity",
        "Antigravity",
        lambda machine: machine.home / ".gemini" / "config" / "mcp_config.json",
        ".agents/mcp_config.json",
        "Open /mcp in agy and reload, or refresh the MCP servers in the app's settings.",
        programs=("agy", "antigravity"),
        traces=_antigravity_traces,
        url_key="serverUrl",
    ),
    Client(
        "gemini",
        "Gemini CLI",
        lambda machine: machine.gemini / "settings.json",
        ".gemini/settings.json",
        "Restart gemini and trust the folder: it starts no MCP server in an untrusted one.",
        programs=("gemini",),
        traces=_gemini_traces,
        url_key="httpUrl",
        defaults={"timeout": 60_000},  # Without it, `gemini mcp list` gives up after 5 s.
        expands="$",
        rejects=("trailing commas", "a byte order mark"),
    ),
    Client(
        "vscode",
        "VS Code",
        lambda machine: machine.app_data / "Code" / "User" / "mcp.json",
        ".vscode/mcp.json",
        "Open Chat, pick Agent mode, and trust the server when asked.",
        programs=("code",),
        root_key="servers",
        typed=True,
        expands="${",
    ),
    Client(
        "claude",
        "Claude Code",
        _claude_code_file,
        ".mcp.json",
        "Restart claude, and approve the server if it asks. /mcp shows it.",
        programs=("claude",),
        traces=lambda machine: [_claude_code_file(machine), machine.home / ".claude"],
        typed=True,
        expands="${",
        rejects=("comments", "trailing commas"),
    ),
    Client(
        "claude-desktop",
        "Claude Desktop",
        _claude_desktop_file,
        None,
        "Quit Claude Desktop fully and open it again.",
        url_key=None,
    ),
    Client(
        "cursor",
        "Cursor",
        lambda machine: machine.home / ".cursor" / "mcp.json",
        ".cursor/mcp.json",
        "Switch the server on under MCP in Cursor's settings.",
        programs=("cursor",),
        stdio_defaults={"type": "stdio"},
        expands="${",
    ),
    Client(
        "codex",
        "Codex",
        lambda machine: machine.folder("CODEX_HOME", ".codex") / "config.toml",
        ".codex/config.toml",
        "Restart codex; /mcp shows the server. A project's config counts only once you trust the project.",
        programs=("codex",),
        root_key="mcp_servers",
        headers_key="http_headers",
        stdio_defaults={"env_vars": _CODEX_VARIABLES},
        stdio_only=("env", "cwd"),
        http_only=("http_headers", "env_http_headers", "bearer_token_env_var"),
    ),
    Client(
        "copilot",
        "Copilot CLI",
        lambda machine: machine.folder("COPILOT_HOME", ".copilot") / "mcp-config.json",
        ".mcp.json",
        "Restart copilot; /mcp shows the server.",
        programs=("copilot",),
        typed=True,
        defaults={"tools": ["*"]},
        expands="$",
    ),
    Client(
        "windsurf",
        "Windsurf",
        _windsurf_file,
        ".devin/mcp_config.json",
        "Refresh the MCP servers in the agent panel.",
        programs=("windsurf", "devin"),
        url_key="serverUrl",
        expands="${",
    ),
)
CLIENTS = {client.name: client for client in _TABLE}
