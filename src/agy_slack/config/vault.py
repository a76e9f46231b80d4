"""Secrets: in the OS keyring, or in a 0600 file where there is none.

Each secret has a file either way. One that says "in the keyring" lets a process that cannot reach the keyring
say so, where it would otherwise seem signed out or take another token.
"""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

lazy import keyring

from agy_slack.config.files import BOM, FORMAT, check_format, read_text, remove, write_atomically
from agy_slack.config.paths import secret_path
from agy_slack.errors import BadConfig

KEYRING = "the OS keyring"
OUT_OF_REACH = "The OS keyring is locked or out of reach from here"
_SERVICE = "agy-slack"
_BUS = "DBUS_SESSION_BUS_ADDRESS"


class SecretUnavailable(BadConfig):
    """A secret was stored, and cannot be read back from here."""


@dataclass(frozen=True, repr=False)
class Secret:
    fields: dict[str, str]
    source: str
    edition: str


def read_secret(name: str, required: tuple[str, ...], *, fix: str) -> Secret | None:
    path = secret_path(name)
    text = read_text(path)
    if text is None:
        return None
    damaged = SecretUnavailable(f"{path} is damaged.", fix)
    try:
        record = json.loads(text.removeprefix(BOM))
        check_format(record["format"], path)
        in_keyring = record["store"] == "keyring"
        if in_keyring:
            _rejoin_bus(record["bus"])
        fields = json.loads(_keyring_value(name, fix)) if in_keyring else record["secret"]
        if not all(isinstance(fields[key], str) for key in required):
            raise damaged
    except ValueError, LookupError, TypeError, RecursionError:
        raise damaged from None
    return Secret(fields, KEYRING if in_keyring else str(path), str(record.get("edition", "")))


def edition_of(name: str) -> str | None:
    """Tells one storing of a secret from another without opening the keyring. None if there is no secret."""
    with suppress(BadConfig, ValueError, AttributeError, RecursionError):
        return str(json.loads((read_text(secret_path(name)) or "").removeprefix(BOM)).get("edition", ""))
    return None


def store_secret(name: str, fields: dict[str, str], *, use_keyring: bool = True, edition: str = "") -> str:
    """Returns where it went."""
    path = secret_path(name)
    was_in_keyring = _is_in_keyring(name)
    in_keyring = use_keyring and _put_in_keyring(name, json.dumps(fields))
    record = (
        {"store": "keyring", "bus": os.environ.get(_BUS, "")} if in_keyring else {"store": "file", "secret": fields}
    )
    heading = {"format": FORMAT, "edition": edition or os.urandom(6).hex()}
    write_atomically(path, json.dumps(heading | record, indent=2) + "\n", private=True)
    if was_in_keyring and not in_keyring:
        _drop_from_keyring(name)
    return KEYRING if in_keyring else str(path)


def remove_secret(name: str) -> bool:
    """Returns whether there was one."""
    path = secret_path(name)
    existed = path.exists()
    if _is_in_keyring(name) and not _drop_from_keyring(name):
        fix = f"Run this again in your desktop session, or delete the {_SERVICE} item there and then {path}."
        raise SecretUnavailable("The secret is in the OS keyring, which cannot be reached from here.", fix)
    remove(path)
    return existed


def _is_in_keyring(name: str) -> bool:
    with suppress(BadConfig, ValueError, LookupError, TypeError):
        return bool(json.loads(read_text(secret_path(name)) or "")["store"] == "keyring")
    return False


def _rejoin_bus(address: str) -> None:
    """Linux's keyring is reached over D-Bus, and some clients drop the variable that says where that is."""
    socket = re.match(r"unix:path=([^,;]+)", address)
    with suppress(OSError):
        if socket and _BUS not in os.environ and Path(socket[1]).stat().st_uid == os.getuid():
            os.environ[_BUS] = socket[0]


# Keyring backends raise their own libraries' exceptions, which share no base class.


def _keyring_value(name: str, fix: str) -> str:
    with suppress(Exception):
        if value := keyring.get_password(_SERVICE, name):
            return value
    raise SecretUnavailable(f"{OUT_OF_REACH}, or has lost {name}.", fix)


def _put_in_keyring(name: str, value: str) -> bool:
    with suppress(Exception):
        keyring.set_password(_SERVICE, name, value)
        return keyring.get_password(_SERVICE, name) == value  # The null backend accepts and forgets.
    return False


def _drop_from_keyring(name: str) -> bool:
    with suppress(Exception):
        if keyring.get_password(_SERVICE, name) is not None:
            keyring.delete_password(_SERVICE, name)
        return True
    return False
