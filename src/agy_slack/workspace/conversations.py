"""The conversations that the rules allow: by name, in lists, and as they are now."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import NamedTuple

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, BadInput, Hint, NotFound
from agy_slack.models import Conversation, Person, Place
from agy_slack.parse.names import CHANNEL_ID, fold, parse_name
from agy_slack.records.pages import Gap
from agy_slack.records.positions import NOT_JOINED_RANK, ListPosition
from agy_slack.text import split_list
from agy_slack.workspace.directory.places import NoSuchChannel, SeveralChannels
from agy_slack.workspace.showing import show_texts
from agy_slack.workspace.sources import Sources
lazy from agy_slack.records.listings import ListedConversation

# A field's type is imported at once, unless it goes by an alias.
type _Listed = list[ListedConversation]

_MOST_WITH_DETAILS = 10
_JUST_FETCHED = 2
_MOST_AT_ONCE = 20
_planned = ContextVar[dict[str, Place]]("planned")
_PEOPLE = frozenset({"person", "user_id", "email"})


class Listing(NamedTuple):
    conversations: _Listed
    has_more: bool
    gaps: tuple[Gap, ...]


class Conversations:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._rules = sources.rules

    async def place(self, text: str, *, writing: bool = False) -> Place:
        """The place that the text names, if the rules allow it."""
        planned = _planned.get({}).get(text.removeprefix("#").lower())
        try:
            place = planned or await self._sources.places.resolve(text, verify=writing)
        except NoSuchChannel as missing:
            similar = ", ".join(f"#{item.name}" for item in await self._rules.readable(missing.similar))
            advice = (f"Similar: {similar}.",) if similar else missing.advice
            raise NotFound(missing.what, *advice) from None
        except SeveralChannels as several:
            raise await self._without_hidden(several) from None
        await self._rules.check(place, writing=writing)
        return place

    @contextmanager
    def expecting(self, channels: Iterable[Conversation]) -> Iterator[None]:
        """Lets the later steps of a batch name the channels that its earlier ones will make."""
        token = _planned.set({channel.name: Place(f"#{channel.name}", channel) for channel in channels})
        try:
            yield
        finally:
            _planned.reset(token)

    async def place_to_mark(self, text: str) -> Place:
        """Nobody else sees a read marker, so many can be found with no call for each."""
        place = await self.place(text)
        await self.check_writable(place)
        return place

    async def places(self, text: str) -> list[Place]:
        """Those that a list names. A list of only people is one group DM."""
        names = split_list(text)
        if len(names) > _MOST_AT_ONCE:
            raise BadInput(f"channel lists {len(names)}; the limit is {_MOST_AT_ONCE}.", "Read fewer at once.")
        kinds = {parse_name(name).kind for name in names}
        if len(names) > 1 and not kinds <= _PEOPLE:
            places = await budget.together(*map(self.place, names))
            is_one_group_dm = kinds <= {*_PEOPLE, "bare"} and all(place.people for place in places)
            if not is_one_group_dm:
                each_once = {place.conversation.id if place.conversation else place: place for place in places}
                return list(each_once.values())
        return [await self.place(",".join(names) or text)]

    async def _without_hidden(self, several: SeveralChannels) -> SeveralChannels:
        found = (item for item in several.candidates if isinstance(item, Conversation))
        return SeveralChannels(several.name, await self._rules.readable(found))

    async def to_link(self, name: str) -> Conversation:
        """The channel that `#name` means in a message. A link shows nothing of it, so no rule applies."""
        try:
            return await self._sources.places.channel(name)
        except SeveralChannels as several:
            raise await self._without_hidden(several) from None

    async def readable(self, place: Place) -> Conversation:
        """Every read of a place starts here, whoever made the `Place`."""
        await self._rules.check(place)
        return self.existing(place)

    def existing(self, place: Place) -> Conversation:
        if place.conversation:
            return place.conversation
        if hidden := self._sources.conversations.unlisted.get("dm" if len(place.people) == 1 else "group"):
            raise hidden
        raise NotFound(f"You have no DM with {place.label} yet.", Hint("slack_send"), " would start one.")

    def has_no_dm(self, place: Place) -> bool:
        """Whether it is certain that the user and these people have never had a DM."""
        return place.conversation is None and not self._sources.conversations.unlisted

    async def check_writable(self, place: Place) -> None:
        await self._rules.check(place, writing=True)

    async def check_invitee(self, person: Person) -> None:
        await self._rules.check_invitee(person)

    async def joined_now(self) -> dict[str, Conversation]:
        return await self._sources.conversations.mine(max_age=0)

    async def refreshed(
        self, place: Place, listed: Mapping[str, Conversation] | None = None, *, with_people: bool = True
    ) -> Place:
        """Straight from Slack, or from a listing just made. A channel that is gone or out of sight becomes None."""
        conversation = place.conversation
        if conversation and CHANNEL_ID.fullmatch(conversation.id) and not conversation.is_direct:
            conversation = (listed or {}).get(conversation.id) or await self._sources.conversations.fetch(
                conversation.id
            )
        if not with_people:
            return replace(place, conversation=conversation)
        fetched = await budget.together(*(self._sources.people.fetch(person.id, 0) for person in place.people))
        people = tuple(new or old for new, old in zip(fetched, place.people, strict=True))
        return Place(place.label, conversation, people)

    async def read_marker(self, place: Place) -> int:
        current = await self._sources.conversations.fetch((await self.readable(place)).id, _JUST_FETCHED)
        return (current.last_read or 0) if current else 0

    async def members(self, place: Place) -> list[str]:
        return await self._sources.conversations.members((await self.readable(place)).id, max_age=60)

    async def is_joined_name(self, name: str) -> bool:
        return any(item.name == name for item in (await self._sources.conversations.mine(_JUST_FETCHED)).values())

    async def group_dm_of(self, names: list[str]) -> Conversation | None:
        with suppress(BadInput):  # Too many for a group DM, or a name that is not a person's.
            place = await self._sources.places.resolve(",".join(names))
            if place.conversation and place.conversation.kind == "group" and await self._rules.allows(place):
                return place.conversation
        return None

    async def in_common_with(self, person: Person) -> list[Conversation]:
        directory = self._sources.conversations
        mine = await directory.mine()
        theirs = mine.values() if person.is_me else await directory.of(person.id)
        shared = {item.id: item for item in theirs if item.id in mine and not item.is_direct and not item.archived}
        return sorted(await self._rules.readable(shared.values()), key=lambda channel: channel.name)

    async def listing(self, query: str, kind: str | None, *, joined: bool, after: ListPosition, limit: int) -> Listing:
        sources = self._sources
        text = fold(query).lstrip("#@")
        mine = await sources.conversations.mine()
        own = [item for item in mine.values() if kind in (None, item.kind)]
        own = [item for item in own if ListPosition.of(item, is_joined=True) > after]
        if query.startswith("#"):
            own = [item for item in own if not item.is_direct]
        with budget.within(need=budget.Need.OPTIONAL):  # A read that follows needs the same allowance for its authors.
            own, gaps = await self._matching(own, text)
        own.sort(key=lambda item: ListPosition.of(item, is_joined=True))

        wanted = limit + 1  # One more shows whether the list goes on.
        found: list[Conversation] = []
        for start in range(0, len(own), wanted):
            if len(found) < wanted:
                found += await self._rules.readable(own[start : start + wanted])
        if len(found) < wanted and not joined and kind in (None, "public"):
            found += await self._not_joined(text, after, wanted - len(found))
            if not sources.places.loader.complete:
                loading = sources.places.loader.unfinished("channels that you have not joined may be missing")
                gaps.append(Gap("loading", loading))
        for hidden_kind, why in sources.conversations.unlisted.items():
            if kind in (None, hidden_kind):
                gaps.append(Gap("not_listed", why))
        return Listing(await self._described(found[:limit], set(mine)), len(found) > limit, tuple(gaps))

    async def _matching(self, own: list[Conversation], text: str) -> tuple[list[Conversation], list[Gap]]:
        """A DM matches by its people's names."""
        people = self._sources.people
        if any(item.partner for item in own):
            await people.loader.settle(lambda: people.loader.complete, seconds=1)
        if not text:
            return [item for item in own if not item.archived], []
        partners = await people.known(item.partner for item in own if item.partner)

        def names(item: Conversation) -> str:
            if person := partners.get(item.partner):
                return fold(f"{person.handle} {person.real_name} {person.display_name}")
            return fold(f"{item.name} {item.topic}")

        unnamed = sum(item.partner not in partners for item in own if item.partner)
        gaps = [Gap("unnamed_dms", amount=unnamed)] if unnamed else []
        return [item for item in own if text in names(item) or text == item.id.lower()], gaps

    async def _not_joined(self, text: str, after: ListPosition, wanted: int) -> list[Conversation]:
        sources = self._sources
        await sources.places.loader.settle(seconds=3)
        mine = await sources.conversations.mine()
        last_name = after.key if after.rank == NOT_JOINED_RANK else ""
        found: list[Conversation] = []
        while len(found) < wanted and (batch := sources.cache.channels_containing(text, last_name, 1000)):
            last_name = fold(batch[-1].name)
            others = (item for item in batch if item.id not in mine and (text or not item.archived))
            found += await self._rules.readable(others)
        return found[:wanted]

    async def _described(self, conversations: list[Conversation], joined: set[str]) -> list[ListedConversation]:
        if len(conversations) <= _MOST_WITH_DETAILS:
            conversations = await budget.together(*map(self._with_details, conversations))
        with budget.within(need=budget.Need.OPTIONAL):
            places = await self._sources.places.labelled(conversations)
        topics = await show_texts(self._sources, ["" if item.is_direct else item.topic for item in conversations])
        return [
            ListedConversation(item, places[item.id].label, topic.text, item.id in joined)
            for item, topic in zip(conversations, topics, strict=True)
        ]

    async def _with_details(self, conversation: Conversation) -> Conversation:
        """The cache has names only, and the user's own list has no sizes."""
        with suppress(*SLACK_FAILURES), budget.if_spare():
            if not conversation.is_direct:
                return await self._sources.conversations.fetch(conversation.id, max_age=60) or conversation
        return conversation
