"""Channel and people names for completion, within the user's rules."""

import json
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from agy_slack.config.model import Settings
from agy_slack.models import Conversation, Place
from agy_slack.parse.names import fold
from agy_slack.store.cache import Cache
from agy_slack.workspace.rules import RuleMatcher
from agy_slack.workspace.workspace import CACHE_FILES, Workspace

LIMIT = 100


async def complete(workspace: Workspace, kind: str, typed: str) -> list[str]:
    if kind == "person" or typed.startswith("@"):
        directory = workspace.people.directory
        await directory.settle(lambda: directory.state.pages or directory.complete, seconds=1)
    return await _names(workspace.cache, workspace.rules, (await workspace.conversations.mine()).values(), kind, typed)


async def complete_from_cache(folder: Path, settings: Settings, kind: str, typed: str) -> list[str]:
    """With no call to Slack, from the cache that this profile used last."""
    if not (files := list(folder.glob(CACHE_FILES.format("*")))):
        return []
    with closing(Cache(max(files, key=lambda path: path.stat().st_mtime))) as cache:
        joined = (Conversation(*row) for row in json.loads(cache.note("joined", "") or "[]"))
        return await _names(cache, RuleMatcher(settings.rules), joined, kind, typed)


async def _names(cache: Cache, rules: RuleMatcher, mine: Iterable[Conversation], kind: str, typed: str) -> list[str]:
    start = fold(typed[:80]).lstrip("#@")
    if kind == "person" or typed.startswith("@"):
        people = cache.people_starting(start, LIMIT)
        people += cache.people_containing(start, limit=LIMIT) if len(people) < LIMIT else []
        allowed = [person for person in people if await rules.allows(Place("", None, (person,)))]
        return list(dict.fromkeys(f"@{person.handle}" for person in allowed))[:LIMIT]
    known = (*mine, *cache.channels_containing(start))
    found = [item for item in known if start in fold(item.name) and not item.archived and not item.is_direct]
    found.sort(key=lambda channel: not fold(channel.name).startswith(start))
    return list(dict.fromkeys(f"#{channel.name}" for channel in await rules.readable(found)))[:LIMIT]
