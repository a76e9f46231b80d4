"""From whatever someone typed as `channel` to one conversation. It opens and joins nothing."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Ambiguous, BadInput, Hint, NotFound, SlackRefusal, StillLoading
from agy_slack.models import Conversation, Identity, Person, Place, objects
from agy_slack.parse.names import CHANNEL_ID, USER_ID, closest, fold, is_same_name, parse_name
from agy_slack.slack.api import Reader, next_cursor
from agy_slack.store.cache import Cache
from agy_slack.text import quoted, split_list
from agy_slack.workspace.directory.conversations import LIST_SECONDS, MEMBERS_SECONDS, ConversationDirectory
from agy_slack.workspace.directory.loader import Loader
from agy_slack.workspace.directory.people import PeopleDirectory
from agy_slack.workspace.slack_search import SlackSearch

_GROUP_DM_LIMIT = 8
_MOST_GROUP_DMS_TRIED = 25
_CACHED_THEN_FRESH = (LIST_SECONDS, 2.0)
"""How old the list of the user's conversations may be, at a first look and at a second."""


class NoSuchChannel(NotFound):
    """Carries the near misses, so that the rules can filter them before anyone sees them."""

    def __init__(self, name: str, similar: list[Conversation]) -> None:
        super().__init__(
            f"No channel that you can see is called {quoted(name)}.", Hint("slack_channels"), " lists them."
        )
        self.similar = similar


class SeveralChannels(Ambiguous):
    def __init__(self, name: str, found: Iterable[Conversation]) -> None:
        fix = "Use the exact name or the ID of the one that is meant."
        super().__init__(f"{quoted(name)} matches several channels.", fix, candidates=found)
        self.name = name


def _named_exactly(name: str, conversations: Iterable[Conversation]) -> Conversation | None:
    return _only(name, [item for item in conversations if not item.is_direct and is_same_name(item.name, name)])


def _only(name: str, found: list[Conversation]) -> Conversation | None:
    if len(found) > 1:
        raise SeveralChannels(name, found)
    return found[0] if found else None


class Places:
    def __init__(
        self,
        api: Reader,
        me: Identity,
        cache: Cache,
        conversations: ConversationDirectory,
        people: PeopleDirectory,
        search: SlackSearch,
    ) -> None:
        self._api, self._me, self._cache, self._search = api, me, cache, search
        self._conversations, self._people = conversations, people
        self.loader = Loader(cache, "channels", self._page)

    async def _page(self, cursor: str | None, size: int) -> tuple[Sequence[Conversation], str | None]:
        page = await self._api.call("conversations.list", types="public_channel", cursor=cursor, limit=size)
        channels = [Conversation.parse(raw) for raw in objects(page.get("channels"))]
        self._conversations.on_listed(channels)
        return channels, next_cursor(page)

    async def resolve(self, text: str, *, verify: bool = False) -> Place:
        """`verify` is for writes: it checks the answer against Slack, and takes no bare name for a person."""
        names = split_list(text)
        if "://" not in text and len(names) > 1:
            return await self._group_of(names, verify=verify)

        name = parse_name(text)
        if not name.value:
            raise BadInput(f"{quoted(text)} names no conversation.", "Give #channel, @person, an ID or a Slack link.")
        if name.link and name.link.workspace:
            self._check_workspace(name.link.workspace, verify=verify)
        if name.kind in ("person", "user_id", "email"):
            return await self._direct([await self._people.resolve(text, verify=verify)])
        if name.kind == "channel_id" or CHANNEL_ID.fullmatch(name.value):
            found = await (self._conversations.fetch(name.value) if verify else self._conversations.get(name.value))
            if found:
                return await self.of(found, verify=verify)
            if name.kind == "channel_id":
                raise NotFound(f"You can see no conversation {name.value} in {self._me.team}.", "Check the link or ID.")
        if name.kind == "bare" and USER_ID.fullmatch(name.value) and (person := await self._people.fetch(name.value)):
            return await self._direct([person])
        try:
            return await self.of(await self.channel(name.value, verify=verify))
        except NoSuchChannel as missing:
            if name.kind != "bare":
                raise
            return await self._dm_instead(name.value, missing, verify=verify)

    async def _dm_instead(self, name: str, missing: NoSuchChannel, *, verify: bool) -> Place:
        """A bare name that no channel has may be a person's. A write is only told so."""
        try:
            person = await self._people.resolve(name)
        except NotFound, StillLoading, SlackRefusal:
            raise missing from None
        if verify:
            raise NotFound(missing.what, f"For a DM, write @{person.handle}.") from None
        return await self._direct([person])

    def _check_workspace(self, named: str, *, verify: bool) -> None:
        """Another workspace's #eng is not ours. A host may be an old name of ours, so it stops only a write."""
        is_host = "." in named
        if is_host and (not verify or f"//{named}/" in self._me.url):
            return
        if named not in (self._me.team_id, self._me.org_id):
            raise BadInput(f"That link is to another workspace than {self._me.team}.", "Give a name such as #eng.")

    async def _group_of(self, names: list[str], *, verify: bool) -> Place:
        if len(names) > _GROUP_DM_LIMIT + 1:
            raise BadInput(f"A group DM holds at most {_GROUP_DM_LIMIT} other people.", "Use a channel.")
        if any(parse_name(name).kind in ("channel", "channel_id") for name in names):
            raise BadInput("channel takes one conversation, or people for a group DM.", "Make one call for each.")
        if verify and any(parse_name(name).kind == "bare" and not USER_ID.fullmatch(name) for name in names):
            raise BadInput("A write goes to one conversation.", "For a group DM, give each person as @name.")
        return await self._direct(await budget.together(*(self._people.resolve(name, verify=verify) for name in names)))

    async def channel(self, name: str, *, verify: bool = False) -> Conversation:
        """The exact name wins. `#resume` finds `#résumé` only once it is certain that there is no `#resume`."""
        if found := await self._joined(name, verify=verify) or await self._public(name):
            return found
        if hidden := self._conversations.unlisted.get("public") or self._conversations.unlisted.get("private"):
            raise NotFound(f"No channel that this token may list is called {quoted(name)}.", *hidden.phrase)
        if not self.loader.complete:
            fix = "Give the channel's link or ID, or try again in a minute."
            raise self.loader.unfinished(f"{quoted(name)}, which you have not joined, cannot be found yet", fix)

        mine = [item for item in (await self._conversations.mine()).values() if not item.is_direct]
        alike = {item.id: item for item in (*self._cache.channels_called(name), *mine) if fold(item.name) == fold(name)}
        if alike and verify and not self.loader.is_trusted:
            raise self.loader.unfinished(f"{quoted(name)} cannot be checked yet", "Give the channel's exact name.")
        current = await budget.together(*map(self._as_it_is_now, alike.values()))
        if found := _only(name, [item for item in current if item and fold(item.name) == fold(name)]):
            return found
        by_name = {item.name: item for item in (*self._cache.channels_containing(name[:3], limit=2000), *mine)}
        raise NoSuchChannel(name, [by_name[key] for key in closest(fold(name), by_name)])

    async def _joined(self, name: str, *, verify: bool) -> Conversation | None:
        for max_age in _CACHED_THEN_FRESH:
            found = _named_exactly(name, (await self._conversations.mine(max_age)).values())
            if found is None:
                continue
            if not verify:
                return found
            current = await self._as_it_is_now(found)
            if current and is_same_name(current.name, name):
                return current
            self._conversations.changed()
        return None

    async def _as_it_is_now(self, conversation: Conversation) -> Conversation | None:
        current = await self._conversations.fetch(conversation.id)
        if current and current.kind == "public":
            self._cache.remember("channels", [current])
        else:
            self._cache.forget("channels", conversation.id)
        return current

    async def _public(self, name: str) -> Conversation | None:
        """The cache, then search, then the rest of the directory."""

        def cached() -> list[Conversation]:
            return [item for item in self._cache.channels_called(name) if is_same_name(item.name, name)]

        async def confirmed() -> Conversation | None:
            current = await budget.together(*map(self._as_it_is_now, cached()))
            return _named_exactly(name, filter(None, current))

        if found := await confirmed():
            return found
        await self.loader.settle(lambda: cached() or self.loader.state.pages)
        if not cached() and not self.loader.is_small and re.fullmatch(r"[\w-]+", name):
            with suppress(*SLACK_FAILURES), budget.briefly():
                hits = (await self._search.page(f"in:#{name.lower()}", size=1)).hits
                if found := _named_exactly(name, (hit.conversation for hit in hits)):
                    await self._as_it_is_now(found)
        await self.loader.settle(cached)
        return await confirmed()

    async def _direct(self, people: list[Person]) -> Place:
        others = {person.id: person for person in people if person.id != self._me.id}
        if not others:  # The user's DM with themselves.
            others = {people[0].id: people[0]}
        found = None
        for max_age in _CACHED_THEN_FRESH:
            mine = (await self._conversations.mine(max_age)).values()
            if len(others) == 1:
                found = next((item for item in mine if item.partner in others), None)
            else:
                found = await self._group_dm([item for item in mine if item.kind == "group"], list(others.values()))
            if found:
                break
        return Place(_label(others.values()), found, tuple(others.values()))

    async def _group_dm(self, groups: list[Conversation], people: list[Person]) -> Conversation | None:
        # The name spells its people's handles as they were, so it narrows the choice and membership decides.
        handles = {self._me.handle, *(person.handle for person in people)}
        wanted = {self._me.id, *(person.id for person in people)}
        likeliest = sorted(groups, key=lambda group: len(handles.symmetric_difference(group.handles)))
        for batch in (likeliest[:1], likeliest[1:_MOST_GROUP_DMS_TRIED]):
            members = await budget.together(*(self._conversations.members(group.id) for group in batch))
            for group, ids in zip(batch, members, strict=True):
                if set(ids) == wanted:
                    return group
        return None

    async def _other_ids(self, conversation: Conversation, max_age: float = MEMBERS_SECONDS) -> list[str]:
        if conversation.partner:
            return [conversation.partner]
        members = await self._conversations.members(conversation.id, max_age)
        return [member for member in members if member != self._me.id] or members

    async def people_in(self, conversation: Conversation, *, verify: bool = False) -> tuple[Person, ...]:
        """The other people in a DM or group DM."""
        ids = await self._other_ids(conversation, 0 if verify else MEMBERS_SECONDS)
        found = await budget.together(*(self._people.fetch(i) if verify else self._people.get(i) for i in ids))
        return tuple(person or Person(user_id, user_id) for user_id, person in zip(ids, found, strict=True))

    async def of(self, conversation: Conversation, *, verify: bool = False) -> Place:
        if verify and conversation.is_direct:
            people = await self.people_in(conversation, verify=True)
            return Place(_label(people), conversation, people)
        return (await self.labelled([conversation]))[conversation.id]

    async def labelled(self, conversations: Iterable[Conversation]) -> dict[str, Place]:
        """By ID, each with what results print and `channel` takes: `#eng`, `@maya` or `@li,@maya`."""
        conversations = list({item.id: item for item in conversations}.values())

        async def others_in(item: Conversation) -> list[str]:
            # A group DM's name has its people's handles as they once were, which may now mean someone else.
            with suppress(*SLACK_FAILURES), budget.briefly():
                return await self._other_ids(item)
            return []

        direct = [item for item in conversations if item.is_direct]
        members = await budget.together(*map(others_in, direct))
        people = await self._people.known(user_id for ids in members for user_id in ids)
        labels = {item.id: f"#{item.name}" if item.name and not item.is_direct else item.id for item in conversations}
        for item, ids in zip(direct, members, strict=True):
            if ids and people.keys() >= set(ids):
                labels[item.id] = _label(people[user_id] for user_id in ids)
        return {item.id: Place(labels[item.id], item) for item in conversations}


def _label(people: Iterable[Person]) -> str:
    return ",".join(person.label for person in people)
