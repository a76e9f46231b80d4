"""The one cursor codec: a small value that survives a model copying it and a new process reading it."""

import base64
import json
import zlib
from typing import Any

from agy_slack.errors import BadInput

_LARGEST = 5_000_000


def bad_cursor() -> BadInput:
    return BadInput(
        "That cursor is not from this call, is incomplete, or has expired.",
        "Copy it exactly, or leave it out to start again.",
    )


def pack(value: Any) -> str:
    # zlib's checksum catches a slip in copying. The letter keeps a shell from reading the cursor as a flag.
    packed = zlib.compress(json.dumps(value, separators=(",", ":"), default=_plain).encode(), 9)
    return "c" + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def _plain(value: Any) -> Any:
    """JSON has no sets or dataclasses."""
    return sorted(value) if isinstance(value, set | frozenset) else vars(value)


def unpack(cursor: str) -> Any:
    try:
        inflater = zlib.decompressobj()
        value = json.loads(inflater.decompress(base64.urlsafe_b64decode(cursor[1:] + "=="), _LARGEST))
    except ValueError, zlib.error, RecursionError:
        raise bad_cursor() from None
    if not inflater.eof:
        raise bad_cursor()
    return value
