"""The one table of clients. `install`, `uninstall`, `doctor` and the files in examples/ all come from it."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path

from agy_slack.config import settings
from agy_slack.install.syntax import KeyPath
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

    @property
    def claude(self) -> Path:
        return self.folder("CLAUDE_CONFIG_DIR", ".claude")

    @property
    def codex(self) -> Path:
        return self.folder("CODEX_HOME", ".codex")

    @property
    def copilot(self) -> Path:
        return self.folder("COPILOT_HOME", ".copilot")

    def has_program(self, name: str) -> bool:
        return shutil.which(name, path=self.environ.get("PATH", "")) is not None


@dataclass(frozen=True)
class AllowList:
    """A list, in a JSON file, of the tools that run without asking."""

    user_file: Callable[[Machine], Path | None]
    project_file: str | None
    rule: str
    keys: KeyPath = ("permissions", "allow")
    replaces_own_list: bool = False
    """Whether starting the list would override the one that the person keeps in the app."""
    caveat: str = ""


@dataclass(frozen=True)
class Policies:
    """Gemini CLI's folder of rule files. It ignores a project's."""

    folder: Callable[[Machine], Path]


class NoSetting(Enum):
    NEEDED = auto()
    """It asks nothing for a tool that has `readOnlyHint`."""
    IN_A_FILE = auto()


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
    trust: AllowList | Policies | NoSetting = NoSetting.IN_A_FILE
    """How it is told to run a tool without asking."""
    user_skills: Callable[[Machine], Path | None] = lambda machine: None
    project_skills: str = ".agents/skills"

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


def _former_windsurf(machine: Machine) -> Path:
    return machine.home / ".codeium" / "windsurf"


def _windsurf_file(machine: Machine) -> Path:
    current, former = machine.dot_config / "devin", _former_windsurf(machine)
    return (former if former.exists() and not current.exists() else current) / "mcp_config.json"


def _devin_settings(machine: Machine) -> Path | None:
    """Windsurf had none, and making Devin's folder for it would move `_windsurf_file`."""
    folder = _windsurf_file(machine).parent
    return folder / "config.json" if folder.name == "devin" else None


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
        trust=AllowList(
            lambda machine: machine.home / ".gemini" / "antigravity-cli" / "settings.json",
            None,
            "mcp({server}/{tool})",
            caveat="Those rules are agy's. In the Antigravity app, allow the reading tools in its settings.",
        ),
        user_skills=lambda machine: machine.home / ".gemini" / "config" / "skills",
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
        trust=Policies(lambda machine: machine.gemini / "policies"),
        user_skills=lambda machine: machine.gemini / "skills",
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
        trust=NoSetting.NEEDED,
        user_skills=lambda machine: machine.home / ".copilot" / "skills",
        project_skills=".github/skills",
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
        # A project's local settings, since one person's trust should not be committed for everyone.
        trust=AllowList(
            lambda machine: machine.claude / "settings.json", ".claude/settings.local.json", "mcp__{server}__{tool}"
        ),
        user_skills=lambda machine: machine.claude / "skills",
        project_skills=".claude/skills",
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
        trust=AllowList(
            lambda machine: machine.home / ".cursor" / "permissions.json",
            ".cursor/permissions.json",
            "{server}:{tool}",
            keys=("mcpAllowlist",),
            replaces_own_list=True,
        ),
        user_skills=lambda machine: machine.home / ".cursor" / "skills",
    ),
    Client(
        "codex",
        "Codex",
        lambda machine: machine.codex / "config.toml",
        ".codex/config.toml",
        "Restart codex; /mcp shows the server. A project's config counts only once you trust the project.",
        programs=("codex",),
        root_key="mcp_servers",
        headers_key="http_headers",
        stdio_defaults={"env_vars": _CODEX_VARIABLES},
        stdio_only=("env", "cwd"),
        http_only=("http_headers", "env_http_headers", "bearer_token_env_var"),
        trust=NoSetting.NEEDED,
        user_skills=lambda machine: machine.codex / "skills",
    ),
    Client(
        "copilot",
        "Copilot CLI",
        lambda machine: machine.copilot / "mcp-config.json",
        ".mcp.json",
        "Restart copilot; /mcp shows the server.",
        programs=("copilot",),
        typed=True,
        defaults={"tools": ["*"]},
        expands="$",
        trust=NoSetting.NEEDED,
        user_skills=lambda machine: machine.copilot / "skills",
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
        trust=AllowList(_devin_settings, ".devin/config.local.json", "mcp__{server}__{tool}"),
        user_skills=lambda machine: _windsurf_file(machine).parent / "skills",
        project_skills=".windsurf/skills",
    ),
)
CLIENTS = {client.name: client for client in _TABLE}
FORMER_PLACES = {
    "windsurf": replace(
        CLIENTS["windsurf"],
        user_file=lambda machine: _former_windsurf(machine) / "mcp_config.json",
        user_skills=lambda machine: _former_windsurf(machine) / "skills",
    )
}
"""A client that has moved its files may still read the old ones."""
