"""Cursors: a small state that survives a model copying it and a new process reading it."""

import base64
import json
import zlib
from typing import Any

from agy_slack.errors import BadInput

_MAX_STATE = 1_000_000


def bad_cursor() -> BadInput:
    return BadInput(
        "That cursor is not from this call, is incomplete, or has expired.",
        "Copy it exactly, or leave it out to start again.",
    )


def pack(kind: str, state: list[Any]) -> str:
    # zlib's checksum catches a slip in copying. The letter keeps a shell from reading the cursor as a flag.
    packed = zlib.compress(json.dumps([kind, *state], separators=(",", ":")).encode(), 9)
    return "c" + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def unpack(cursor: str) -> tuple[str, list[Any]]:
    try:
        inflater = zlib.decompressobj()
        packed = base64.urlsafe_b64decode(cursor.strip().strip("`'\"")[1:] + "==")
        kind, *state = json.loads(inflater.decompress(packed, _MAX_STATE))
    except (ValueError, TypeError, zlib.error, RecursionError):
        raise bad_cursor() from None
    if not inflater.eof:
        raise bad_cursor()
    return kind, state


def expect(kind: str, cursor: str, *types: type) -> list[Any]:
    found, state = unpack(cursor)
    if found != kind or list(map(type, state)) != list(types):
        raise bad_cursor()
    return state
