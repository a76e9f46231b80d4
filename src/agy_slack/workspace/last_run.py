"""What the cache remembers of the last run. Until Slack has said whose the token is, it is only a guess."""

import json
import re
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from agy_slack.models import Conversation, Identity
from agy_slack.parse.names import is_same_name, parse_name
from agy_slack.store.cache import Cache

_CACHE_FILES = "names2-{team}-{user}.sqlite"
_KEPT_SECONDS = 30 * 86_400


class Joined(NamedTuple):
    team: str
    channels: list[Conversation]


def cache_file(me: Identity) -> str:
    return _CACHE_FILES.format(team=re.sub(r"\W", "", me.team_id), user=re.sub(r"\W", "", me.id))


def newest_cache(folder: Path | None) -> Path | None:
    with suppress(OSError):
        files = folder.glob(_CACHE_FILES.format(team="*", user="*")) if folder else ()
        return max(files, key=lambda file: file.stat().st_mtime, default=None)
    return None


def user_of(cache_path: Path) -> str:
    return cache_path.stem.rpartition("-")[2]


def save_joined(cache: Cache, team: str, listed: Iterable[Conversation]) -> None:
    """The cached directory has public channels only."""
    rows = [(item.id, item.name, item.kind, item.archived) for item in listed if not item.is_direct]
    if rows:
        cache.set_note("joined", "", json.dumps([team, rows]), _KEPT_SECONDS)


def saved_joined(cache: Cache) -> Joined:
    team, rows = json.loads(cache.note("joined", "") or '["", []]')
    return Joined(team, [Conversation(*row) for row in rows])


def channel_id(cache_path: Path, typed: str) -> str | None:
    name = parse_name(typed)
    if name.kind not in ("channel", "bare"):
        return None
    with closing(Cache(cache_path)) as cache:
        return next((each.id for each in saved_joined(cache).channels if is_same_name(each.name, name.value)), None)
