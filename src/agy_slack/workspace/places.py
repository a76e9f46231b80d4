"""From whatever someone typed as `channel` to one conversation. It opens and joins nothing."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, BadInput, NotFound, SlackRefusal, StillLoading
from agy_slack.markup.names import at_name
from agy_slack.models import Conversation, Identity, Person, Place, objects
from agy_slack.parse.names import CHANNEL_ID, USER_ID, closest, fold, parse_name
from agy_slack.slack.api import Reader, next_cursor
from agy_slack.store.cache import Cache
from agy_slack.text import quoted, split_list
from agy_slack.workspace.conversations import Conversations
from agy_slack.workspace.loader import Loader
from agy_slack.workspace.people import People
from agy_slack.workspace.search import Search

_GROUP_DM_LIMIT = 8
_JUST_FETCHED = 2.0


class NoSuchChannel(NotFound):
    """Carries the near misses, so that the rules can filter them before anyone sees them."""

    def __init__(self, name: str, similar: list[Conversation]) -> None:
        super().__init__(f"No channel that you can see is called {quoted(name)}.", "slack_channels lists them.")
        self.similar = similar


def _called(name: str, conversations: Iterable[Conversation]) -> Conversation | None:
    """`#resume` finds `#résumé`, unless that would mean choosing between channels."""
    found = [item for item in conversations if not item.is_direct and fold(item.name) == fold(name)]
    found = [item for item in found if item.name.lower() == name.lower()] or found
    if len(found) > 1:
        choices = ", ".join(f"#{item.name} ({item.id})" for item in found)
        raise BadInput(f"{quoted(name)} matches several channels: {choices}.", "Use the ID of the one that is meant.")
    return found[0] if found else None


class Places:
    def __init__(
        self, api: Reader, me: Identity, cache: Cache, conversations: Conversations, people: People, search: Search
    ) -> None:
        self._api, self._me, self._cache, self._search = api, me, cache, search
        self._conversations, self._people = conversations, people
        self.directory = Loader(cache, "channels", self._page)

    async def _page(self, cursor: str | None, size: int) -> tuple[Sequence[Conversation], str | None]:
        page = await self._api.call("conversations.list", types="public_channel", cursor=cursor, limit=size)
        return [Conversation.parse(raw) for raw in objects(page.get("channels"))], next_cursor(page)

    async def resolve(self, text: str, *, verify: bool = False) -> Place:
        """`verify` is for writes: it checks the answer against Slack, and takes no bare name for a person."""
        if "://" not in text and len(names := split_list(text)) > 1:
            if len(names) > _GROUP_DM_LIMIT + 1:
                raise BadInput(f"A group DM holds at most {_GROUP_DM_LIMIT} other people.", "Use a channel.")
            if any(parse_name(name).kind in ("channel", "channel_id") for name in names):
                raise BadInput("channel takes one conversation, or people for a group DM.", "Make one call for each.")
            if verify and any(parse_name(name).kind == "bare" and not USER_ID.fullmatch(name) for name in names):
                raise BadInput("A write goes to one conversation.", "For a group DM, give each person as @name.")
            return await self._direct(await budget.together(*(self._people.resolve(n, verify=verify) for n in names)))
        name = parse_name(text)
        if not name.value:
            raise BadInput(f"{quoted(text)} names no conversation.", "Give #channel, @person, an ID or a Slack link.")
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
            try:
                person = await self._people.resolve(name.value)
            except (NotFound, StillLoading, SlackRefusal):
                raise missing from None
            if verify:
                raise NotFound(missing.what, f"For a DM, write @{person.handle}.") from None
            return await self._direct([person])

    async def channel(self, name: str, *, verify: bool = False) -> Conversation:
        """The user's own channels, then the cache, then search, then the rest of the directory."""
        for max_age in (60, _JUST_FETCHED):
            if found := _called(name, (await self._conversations.mine(max_age)).values()):
                if not verify:
                    return found
                if current := await self._confirmed(found, name):
                    return current
                self._conversations.changed()
        if found := await self._public(name):
            return found
        if hidden := self._conversations.unlisted.get("public") or self._conversations.unlisted.get("private"):
            raise NotFound(f"No channel that this token may list is called {quoted(name)}.", str(hidden))
        if not self.directory.complete:
            fix = "Give the channel's link or ID, or try again in a minute."
            raise self.directory.unfinished(f"{quoted(name)}, which you have not joined, cannot be found yet", fix)
        pool = [*self._cache.channels_containing(name[:3], limit=2000), *(await self._conversations.mine()).values()]
        by_name = {item.name: item for item in pool if not item.is_direct}
        raise NoSuchChannel(name, [by_name[key] for key in closest(fold(name), by_name)])

    async def _confirmed(self, conversation: Conversation, name: str) -> Conversation | None:
        current = await self._conversations.fetch(conversation.id)
        if current and current.kind == "public":
            self._cache.remember("channels", [current])
        else:
            self._cache.forget("channels", conversation.id)
        return current if current and fold(current.name) == fold(name) else None

    async def _public(self, name: str) -> Conversation | None:
        async def cached() -> Conversation | None:
            current = await budget.together(*(self._confirmed(c, name) for c in self._cache.channels_called(name)))
            return _called(name, filter(None, current))

        if found := await cached():
            return found
        await self.directory.settle(lambda: self._cache.channels_called(name) or self.directory.state.pages)
        if not self._cache.channels_called(name) and not self.directory.quick and re.fullmatch(r"[\w-]+", name):
            with suppress(*SLACK_FAILURES), budget.within(6, patience=0):
                hits = (await self._search.page(f"in:#{name.lower()}", size=1)).hits
                if found := _called(name, (hit.conversation for hit in hits)):
                    await self._confirmed(found, name)
        await self.directory.settle(lambda: self._cache.channels_called(name))
        return await cached()

    async def _direct(self, people: list[Person]) -> Place:
        others = {person.id: person for person in people if person.id != self._me.id} or {people[0].id: people[0]}
        found = None
        for max_age in (60, _JUST_FETCHED):
            mine = (await self._conversations.mine(max_age)).values()
            if len(others) == 1:
                found = next((item for item in mine if item.partner in others), None)
            else:
                found = await self._group_dm([item for item in mine if item.kind == "group"], list(others.values()))
            if found:
                break
        return Place(self._label(others.values()), found, tuple(others.values()))

    async def _group_dm(self, groups: list[Conversation], people: list[Person]) -> Conversation | None:
        # The name spells its people's handles as they were, so it narrows the choice and membership decides.
        handles, wanted = {person.handle for person in people}, {self._me.id, *(person.id for person in people)}
        likeliest = sorted(groups, key=lambda group: len({self._me.handle, *handles} ^ set(group.handles)))
        for batch in (likeliest[:1], likeliest[1:25]):
            members = await budget.together(*(self._conversations.members(group.id) for group in batch))
            if found := next((group for group, ids in zip(batch, members, strict=True) if set(ids) == wanted), None):
                return found
        return None

    async def _other_ids(self, conversation: Conversation, max_age: float = 600) -> list[str]:
        if conversation.partner:
            return [conversation.partner]
        members = await self._conversations.members(conversation.id, max_age)
        return [member for member in members if member != self._me.id] or members

    async def people_in(self, conversation: Conversation, *, verify: bool = False) -> tuple[Person, ...]:
        """The other people in a DM or group DM."""
        ids = await self._other_ids(conversation, 0 if verify else 600)
        found = await budget.together(*(self._people.fetch(i) if verify else self._people.get(i) for i in ids))
        return tuple(person or Person(user_id, user_id) for user_id, person in zip(ids, found, strict=True))

    async def of(self, conversation: Conversation, *, verify: bool = False) -> Place:
        if verify and conversation.is_direct:
            people = await self.people_in(conversation, verify=True)
            return Place(self._label(people), conversation, people)
        return Place((await self.labels([conversation]))[conversation.id], conversation)

    async def labels(self, conversations: Iterable[Conversation]) -> dict[str, str]:
        """`#eng`, `@maya` or `@li,@maya`: what results print, and what `channel` takes."""
        conversations = list(conversations)

        async def others_in(item: Conversation) -> list[str]:
            # A group DM's name has its people's handles as they once were, which may now mean someone else.
            with suppress(*SLACK_FAILURES), budget.within(6, patience=2):
                return await self._other_ids(item)
            return []

        direct = [item for item in conversations if item.is_direct]
        members = await budget.together(*map(others_in, direct))
        people = await self._people.known(user_id for ids in members for user_id in ids)
        labels = {item.id: f"#{item.name}" if item.name and not item.is_direct else item.id for item in conversations}
        for item, ids in zip(direct, members, strict=True):
            if ids and people.keys() >= set(ids):
                labels[item.id] = self._label(people[user_id] for user_id in ids)
        return labels

    def _label(self, people: Iterable[Person]) -> str:
        return ",".join(at_name(person, self._me.id) for person in people)
