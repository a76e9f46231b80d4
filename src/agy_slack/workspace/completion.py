"""Channel and people names for completion, within the user's rules."""

from collections.abc import Iterable
from contextlib import closing

from agy_slack.config.model import Settings
from agy_slack.config.paths import cache_dir, state_path
from agy_slack.models import Conversation, Place
from agy_slack.parse.names import fold
from agy_slack.store.cache import Cache
from agy_slack.store.state import State
from agy_slack.workspace import last_run
from agy_slack.workspace.rules import RuleMatcher
from agy_slack.workspace.sources import Sources

_LIMIT = 100


class Completion:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    async def names(self, kind: str, typed: str) -> list[str]:
        sources = self._sources
        if _wants_people(kind, typed):
            loader = sources.people.loader
            await loader.settle(lambda: loader.state.pages or loader.complete, seconds=1)
        mine = await sources.conversations.mine()
        return await _names(sources.cache, sources.rules, mine.values(), kind, typed)


async def names_from_cache(settings: Settings, kind: str, typed: str) -> list[str]:
    """With no call to Slack, from the cache that this profile used last."""
    path = last_run.newest_cache(cache_dir(settings.profile))
    if path is None:
        return []
    with closing(Cache(path)) as cache:
        joined = last_run.saved_joined(cache)
        if not joined.team:
            return []
        rules = RuleMatcher(settings.rules, State(state_path(settings.profile)), joined.team)
        return await _names(cache, rules, joined.channels, kind, typed)


def _wants_people(kind: str, typed: str) -> bool:
    return kind == "person" or typed.startswith("@")


async def _names(cache: Cache, rules: RuleMatcher, mine: Iterable[Conversation], kind: str, typed: str) -> list[str]:
    start = fold(typed[:80]).lstrip("#@")
    if _wants_people(kind, typed):
        people = cache.people_starting(start, _LIMIT)
        if len(people) < _LIMIT:
            people += cache.people_containing(start, limit=_LIMIT)
        allowed = [person for person in people if await rules.allows(Place("", None, (person,)))]
        return list(dict.fromkeys(f"@{person.handle}" for person in allowed))[:_LIMIT]
    known = (*mine, *cache.channels_containing(start))
    found = [item for item in known if start in fold(item.name) and not item.archived and not item.is_direct]
    found.sort(key=lambda channel: not fold(channel.name).startswith(start))
    return list(dict.fromkeys(f"#{channel.name}" for channel in await rules.readable(found)))[:_LIMIT]
