"""Our entry in a client's config: how it is written for each client, and read back."""

import re
from dataclasses import dataclass, field

from agy_slack.config.model import Settings
from agy_slack.config.paths import DEFAULT_PROFILE
from agy_slack.errors import BadConfig, BadInput
from agy_slack.install.clients import CLIENTS, Client
from agy_slack.text import quoted
from agy_slack.wire import Json

DEMO_SERVER = "agy-slack-demo"
DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8787
DEFAULT_URL = f"http://{DEFAULT_HOST}:{DEFAULT_PORT}/mcp"
OUR_NAMES = re.compile(r"agy-slack(?:-[a-z0-9-]+)?")

# In the order in which Gemini CLI prefers them.
_URL_KEYS = sorted({client.url_key for client in CLIENTS.values() if client.url_key})


@dataclass(frozen=True)
class Stdio:
    command: str
    args: tuple[str, ...]
    env: dict[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Http:
    url: str
    headers: dict[str, str] = field(default_factory=dict, repr=False)


Launch = Stdio | Http


def server_name(settings: Settings) -> str:
    if settings.demo:
        return DEMO_SERVER
    return f"agy-slack-{settings.profile}" if settings.profile else "agy-slack"


def serving_words(settings: Settings) -> tuple[str, ...]:
    """The default profile is named too, since some clients pass on a shell's SLACK_MCP_PROFILE."""
    return ("serve", *(settings.selection_flags or ("--profile", DEFAULT_PROFILE)))


def entry_for(client: Client, launch: Launch, existing: Json) -> Json:
    """`existing`, with our keys set and those of the other transport gone. What the user added stays."""
    settings = settings_in(existing)
    if settings and isinstance(launch, Http) and launch.headers:  # The demo has no key, and nothing to protect.
        raise BadInput(
            f"The entry's env sets {', '.join(settings)}, which an HTTP server would never see. It was left alone.",
            "Save those with install's flags or set them for `serve --http`, then take them out of the entry.",
        )
    ours = _stdio_keys(client, launch, existing) if isinstance(launch, Stdio) else _http_keys(client, launch, existing)
    if client.typed:
        ours = {"type": "stdio" if isinstance(launch, Stdio) else "http", **ours}
    defaults = client.defaults
    if isinstance(launch, Stdio):
        defaults = defaults | client.stdio_defaults
        stale = [*_URL_KEYS, *client.http_only]
    else:
        stale = [*_URL_KEYS, "command", "args", *client.stdio_defaults, *client.stdio_only]
    if (_url_of(existing) is None) != isinstance(launch, Stdio):
        stale.append("type")
    entry = {key: value for key, value in existing.items() if key not in stale} | ours
    if isinstance(launch, Stdio) and client.headers_key in entry:
        # The bearer key has no more use here.
        others = {name: v for name, v in _table(entry, client.headers_key).items() if name != "Authorization"}
        entry[client.headers_key] = others
        if not others:
            del entry[client.headers_key]
    return entry | {key: value for key, value in defaults.items() if key not in entry}


def settings_in(entry: Json) -> list[str]:
    """Our variables that it sets, which only a server started from it will see."""
    return [name for name in _table(entry, "env") if name.startswith("SLACK_MCP_")]


def _url_of(entry: Json) -> object:
    return next((entry[key] for key in _URL_KEYS if key in entry), None)


def launch_of(client: Client, entry: Json) -> Launch:
    """What the client would do with this entry."""
    url, command, args = _url_of(entry), entry.get("command"), entry.get("args", [])
    if isinstance(url, str):
        return Http(url, _strings(_table(entry, client.headers_key)))
    if isinstance(command, str) and isinstance(args, list):
        return Stdio(command, tuple(map(str, args)), _strings(_table(entry, "env")))
    raise BadConfig("The entry has neither a command nor a URL.")


def _stdio_keys(client: Client, launch: Stdio, existing: Json) -> Json:
    _check_literal(client, launch.command, *launch.args, *launch.env.values())
    env = {"env": _table(existing, "env") | launch.env}
    args = launch.args
    if "SLACK_MCP_PROFILE" in env["env"] and args[-2:] == ("--profile", DEFAULT_PROFILE):  # The user's own choice.
        args = args[:-2]
    return {"command": launch.command, "args": list(args), **(env if launch.env else {})}


def _http_keys(client: Client, launch: Http, existing: Json) -> Json:
    assert client.url_key
    _check_literal(client, launch.url)
    headers = {client.headers_key: _table(existing, client.headers_key) | launch.headers}
    return {client.url_key: launch.url, **(headers if launch.headers else {})}


def _check_literal(client: Client, *texts: str) -> None:
    for text in texts:
        if re.search("[\x00-\x1f\ud800-\udfff]", text):
            raise BadInput(f"{quoted(text)} has characters that a config cannot hold.", "Use a plainer path.")
        if client.expands and client.expands in text:
            what = f"{client.title} would read the {client.expands} in {quoted(text)} as a variable."
            raise BadInput(what, "Use a path without it.")


def _table(entry: Json, key: str) -> Json:
    value = entry.get(key)
    return value if isinstance(value, dict) else {}


def _strings(table: Json) -> dict[str, str]:
    return {name: str(value) for name, value in table.items()}
