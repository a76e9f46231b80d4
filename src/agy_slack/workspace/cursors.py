"""Issues cursors and reads them back."""

import secrets
from typing import Any

from agy_slack.parse.cursors import pack, unpack
from agy_slack.workspace.sources import Sources

# A model cannot be trusted to copy more.
_LONGEST = 200
_KEPT_SECONDS = 24 * 3600


class Cursors:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def issue(self, value: Any, *, counts_hidden_things: bool = False) -> str:
        """A short key to it in the cache, which costs a model less and is easier to copy.

        Where the cache lasts only as long as this process, the cursor itself, unless it would tell of what is hidden.
        """
        packed = pack(value)
        is_telling = counts_hidden_things and self._sources.rules.limit_reads
        if self._sources.cache.path is None and len(packed) <= _LONGEST and not is_telling:
            return packed
        key = f"k{secrets.token_hex(5)}"
        self._sources.cache.set_note("cursor", key, packed, _KEPT_SECONDS)
        return key

    def read(self, cursor: str) -> Any:
        return unpack(self._sources.cache.note("cursor", cursor) or cursor)
