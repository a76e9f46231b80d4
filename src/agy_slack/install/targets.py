"""Which config files a command is about."""

from collections.abc import Iterable
from pathlib import Path

from agy_slack.errors import BadInput
from agy_slack.install.clients import CLIENTS, FORMER_PLACES, Client, Machine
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


def with_related_files(files: list[ConfigFile], machine: Machine, workspace: Path | None) -> list[ConfigFile]:
    """For an uninstall: also the clients that share one of these files, and a client's former file."""
    paths = {file.path for file in files}
    sharing = [file for file in config_files(CLIENTS, machine, workspace) if file.path in paths and file not in files]
    former = [
        FORMER_PLACES[file.client.name] for file in files if file.user_level and file.client.name in FORMER_PLACES
    ]
    moved = [ConfigFile(client, client.user_file(machine)) for client in former]
    return [*files, *sharing, *(file for file in moved if file.path not in paths)]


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
