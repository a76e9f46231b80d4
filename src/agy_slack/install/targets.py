"""Which config files a command is about."""

from collections.abc import Iterable
from pathlib import Path

from agy_slack.errors import BadInput
from agy_slack.install.clients import CLIENTS, Client, Machine
from agy_slack.install.config_file import ConfigFile
from agy_slack.models import Check
from agy_slack.text import quoted

ALL = "all"


def found_clients(machine: Machine) -> list[str]:
    return [name for name, client in CLIENTS.items() if client.is_on(machine)]


def config_files(names: Iterable[str], machine: Machine, workspace: Path | None) -> list[ConfigFile]:
    clients = [CLIENTS[name] for name in names]
    if workspace is None:
        return [ConfigFile(client, client.user_file(machine)) for client in clients]
    return [ConfigFile(c, workspace.absolute() / c.project_file, user_level=False) for c in clients if c.project_file]


def select(
    typed: Iterable[str], machine: Machine, workspace: Path | None, *, http: bool = False
) -> tuple[list[ConfigFile], list[Check]]:
    """A client that cannot do what is asked is an error if it was named, and a note if `all` brought it in."""
    named = list(dict.fromkeys(word.lower() for text in typed for word in text.replace(",", " ").split()))
    choices = f"Choose from {', '.join(CLIENTS)} or {ALL}."
    for name in named:
        if name not in (*CLIENTS, ALL):
            raise BadInput(f"There is no client called {quoted(name)}.", choices)
    names, notes = [], []
    for name in dict.fromkeys([*named, *(found_clients(machine) if ALL in named else ())]):
        obstacle = name != ALL and _obstacle(CLIENTS[name], workspace, http)
        if obstacle and name in named:
            raise obstacle
        if obstacle:
            notes.append(Check(CLIENTS[name].title, "warn", f"Skipped. {obstacle.what}", obstacle.fix))
        elif name != ALL:
            names.append(name)
    if not names:
        raise BadInput(
            "Found no client on this machine that can take this install.", f"Name one with --client. {choices}"
        )
    return config_files(names, machine, workspace), notes


def _obstacle(client: Client, workspace: Path | None, http: bool) -> BadInput | None:
    if http and client.url_key is None:
        return BadInput(f"{client.title} cannot use an HTTP server from its config.", "Leave out --http for it.")
    if workspace and client.project_file is None:
        return BadInput(f"{client.title} has no project config.", "Leave out --workspace for it.")
    return None
