"""Where our own files are."""

from pathlib import Path

lazy from platformdirs import user_cache_path

DEFAULT_PROFILE = "default"


def config_dir() -> Path:
    # Only the home folder decides. Clients drop XDG_CONFIG_HOME and APPDATA, and a server that looked
    # elsewhere would run without the saved mode and deny rules.
    return Path.home() / ".config" / "agy-slack"


def profile_path(profile: str | None) -> Path:
    return config_dir() / f"{profile or DEFAULT_PROFILE}.toml"


def secret_name(profile: str | None, kind: str) -> str:
    return f"{profile or DEFAULT_PROFILE}.{kind}"


def secret_path(name: str) -> Path:
    return config_dir() / "secrets" / f"{name}.json"


def state_path(profile: str | None, *, demo: bool = False) -> Path:
    if demo:
        return demo_dir() / "state.sqlite"
    return config_dir() / "state" / f"{profile or DEFAULT_PROFILE}.sqlite"


def demo_dir() -> Path:
    """What the demo remembers. It is no profile's."""
    return config_dir() / "demo"


def cache_dir(profile: str | None) -> Path:
    """Not created here. A cache is disposable, so it can follow the system's conventions."""
    return user_cache_path("agy-slack", appauthor=False) / (profile or DEFAULT_PROFILE)
