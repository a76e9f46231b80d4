"""The settings in force, after the environment and the profile file have been merged."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

Mode = Literal["readonly", "confirm", "write"]
RuleKind = Literal["allow", "deny", "write"]

MODE_MEANINGS: dict[Mode, str] = {
    "readonly": "writes are refused",
    "confirm": "a write is previewed, then confirmed",
    "write": "writes happen at once",
}
DEFAULT_API_URL = "https://slack.com/api/"


@dataclass(frozen=True)
class RuleEntry:
    name: str
    """As the user wrote it: `#eng`, `eng`, `@maya`, an email or an ID."""
    id: str | None = None
    """What the name meant when it was saved, so that a rename does not lift the rule."""


@dataclass(frozen=True)
class RuleList:
    kind: RuleKind
    entries: tuple[RuleEntry, ...]
    source: str
    """The variable's name or the file's path."""


@dataclass(frozen=True)
class ToolChoice:
    names: tuple[str, ...]
    base: Literal["none", "usual", "all"]
    """What is served besides those."""
    source: str = field(default="", compare=False)

    def serves(self, name: str, *, is_extra: bool) -> bool:
        return name in self.names or self.base == "all" or (self.base == "usual" and not is_extra)

    def __str__(self) -> str:
        """As it is typed."""
        sign = "+" if self.base == "usual" else ""
        return "all" if self.base == "all" else ",".join(sign + name.removeprefix("slack_") for name in self.names)


@dataclass(frozen=True)
class Network:
    proxy: str = field(default="", repr=False)
    no_proxy: str = ""
    certificates: str = ""
    """Files or folders of them, listed as in PATH, which are trusted besides the system's."""


@dataclass(frozen=True)
class Settings:
    profile: str | None = None
    demo: bool = False
    mode: Mode = "confirm"
    mode_source: str = "default"
    rules: tuple[RuleList, ...] = ()
    """Every list applies, so that the stricter of the file and the environment holds."""
    zone: ZoneInfo | None = None
    tools: tuple[ToolChoice, ...] = ()
    """A tool is served if every choice has it. With none, the usual ones are."""
    upload_dirs: tuple[Path, ...] = ()
    elicit: bool = True
    network: Network = Network()
    team: str = ""
    """The workspace to use with a token for a whole Enterprise Grid organisation."""

    @property
    def has_reading_rules(self) -> bool:
        return any(rules.kind != "write" for rules in self.rules)

    @property
    def selection_flags(self) -> tuple[str, ...]:
        """What makes another command address the same workspace."""
        if self.demo:
            return ("--demo",)
        return ("--profile", self.profile) if self.profile else ()

    def command(self, *words: str) -> str:
        """The command line to suggest for this workspace."""
        return " ".join(("agy-slack", *words, *self.selection_flags))


@dataclass(frozen=True, repr=False)
class Grant:
    """What the browser sign-in gives besides the token."""

    client_id: str
    scopes: str
    """As they were asked for, with commas."""
    refresh_token: str = ""
    """Empty if the token does not expire."""
    expires_at: float = 0


@dataclass(frozen=True, repr=False)
class Credential:
    token: str
    api_url: str
    """The only API root that this token may be sent to. Ends in a slash."""
    source: str
    """Where it was found: a variable's name, the keyring or a file's path."""
    grant: Grant | None = None
    edition: str = ""
    """Which login stored it. A refresh keeps this."""
