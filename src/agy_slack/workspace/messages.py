"""Single messages, pins and scheduled messages, in conversations that the rules allow."""

from collections.abc import Callable, Iterable

from agy_slack import budget
from agy_slack.errors import BadInput, Hint, NotFound
from agy_slack.markup.names import Names
from agy_slack.models import Message, Place, Scheduled, as_ts, objects
from agy_slack.parse.links import Link, parse_file, parse_message, permalink
from agy_slack.parse.names import is_same_name, parse_name
from agy_slack.parse.references import message_list, parse_reference
from agy_slack.parse.times import Window, parse_window
from agy_slack.records.messages import ScheduledMessage, ShownMessage, Target
from agy_slack.records.positions import ReplyRange
from agy_slack.store.state import Address
from agy_slack.text import quoted
from agy_slack.workspace.closed import check_open
from agy_slack.workspace.conversations import Conversations
from agy_slack.workspace.files.service import Files
from agy_slack.workspace.history import History, fetch_replies
from agy_slack.workspace.shared_lookups import SharedLookups
from agy_slack.workspace.showing import references, show, show_texts, with_names
from agy_slack.workspace.sources import Sources

_KNOWN_REFERENCE = "a reference that has been shown here in the last 90 days."
_PER_PROFILE = "Each profile has its own. "


class Messages:
    def __init__(self, sources: Sources, conversations: Conversations) -> None:
        self._sources = sources
        self._conversations = conversations
        self._lookups = SharedLookups(sources.api)

    async def locate(
        self, channel: str | None, message: str | None, *, writing: bool = False, in_thread: bool = True
    ) -> tuple[Place, Link | None]:
        """Either argument may name a message. Two that disagree are an error, never a choice.

        With `in_thread`, a reply and its parent agree, since either names the thread.
        """
        named = await self._named_by(message, writing=writing) if message else None
        linked = await self._message_as_channel(channel, writing=writing) if channel else None
        if linked and named and named.message != linked.message and not (in_thread and named.message == linked.thread):
            raise BadInput("channel names one message, and another was named too.", "Give only one of them.")
        where = f"<#{linked.channel}>" if linked else channel
        if not where and named and named.channel:
            where = f"<#{named.channel}>"
        if not where:
            raise BadInput(
                "channel is needed.", "Give #channel or @person; only a reference or a link can stand alone."
            )
        try:
            place = await self._conversations.place(where, writing=writing)
        except NotFound as missing:
            if parse_reference(where):
                raise NotFound(f"{missing.what} Nor is it {_KNOWN_REFERENCE}", _PER_PROFILE, *missing.advice) from None
            raise
        if named and named.channel and named.channel != (place.conversation and place.conversation.id):
            raise BadInput(f"That message is outside {place.label}.", "Leave channel out, or correct it.")
        if writing:
            check_open(place)
        return place, named or linked

    async def window(self, since: str | None, latest: str | None) -> Window:
        """Either bound may be a message."""

        async def as_time(text: str | None) -> str | None:
            if text and ("://" in text or parse_reference(text)):
                return as_ts((await self._named_by(text)).message or 0)
            return text

        return parse_window(await as_time(since), await as_time(latest), self._sources.now())

    async def _named_by(self, text: str, *, writing: bool = False) -> Link:
        if word := parse_reference(text):
            if link := self._referenced(word):
                return link
            fix = "Read the conversation again, or give a permalink."
            raise NotFound(f"{quoted(word)} is not {_KNOWN_REFERENCE}", _PER_PROFILE, fix)
        if file_id := parse_file(text):
            # An upload's receipt can give only the file, as Slack makes the message a moment later.
            shares = await Files(self._sources).messages_with(file_id)
            if len(shares) != 1:
                raise BadInput(f"File {file_id} is not in exactly one message.", "Name the message itself.")
            return _link_to(shares[0])
        return await self._with_channel_id(parse_message(text), text, writing=writing)

    async def _with_channel_id(self, link: Link, text: str, *, writing: bool) -> Link:
        if not link.name:
            return link
        place = await self._conversations.place(text, writing=writing)
        return Link(self._conversations.existing(place).id, link.message, link.thread)

    def _referenced(self, word: str) -> Link | None:
        address = self._sources.state.address_of(self._sources.me.team_id, word)
        return _link_to(address) if address else None

    async def _message_as_channel(self, channel: str, *, writing: bool) -> Link | None:
        if link := parse_name(channel).link:
            return await self._with_channel_id(link, channel, writing=writing) if link.message else None
        word = parse_reference(channel)
        if not word or not (link := self._referenced(word)):
            return None
        directory = self._sources.conversations
        mine = await (directory.mine(max_age=0) if writing else directory.mine())
        known = [*mine.values(), *self._sources.cache.channels_called(word)]
        if any(is_same_name(item.name, word) for item in known):  # A channel's exact name always wins.
            return None
        return link

    async def find(self, place: Place, at: int, root: int | None = None) -> Message:
        conversation = await self._conversations.readable(place)
        return await self._lookups.find(conversation.id, at, root)

    async def target(self, place: Place, link: Link | None, *, closed: bool = False) -> Target:
        if link is None or link.message is None:
            raise BadInput(
                "message is needed.", "Give its reference, as ", Hint("slack_read"), " prints it, or its link."
            )
        message = await self.find(place, link.message, link.thread)
        [shown] = await self.show(place, [message], closed=closed)
        return Target(place, self._conversations.existing(place), message, shown)

    async def to_change(self, channel: str | None, message: str | None) -> Target:
        return await self.target(*await self.locate(channel, message, writing=True, in_thread=False))

    async def all_to_change(self, channel: str | None, listed: str) -> list[Target]:
        """Each message of a list once, however it was named."""
        names = message_list(listed)
        with budget.within(need=budget.Need.ESSENTIAL):
            targets = await budget.together(*(self.to_change(channel, name) for name in names))
        return list({(target.conversation.id, target.message.at): target for target in targets}.values())

    async def show(self, place: Place, messages: Iterable[Message], *, closed: bool = False) -> list[ShownMessage]:
        """`closed` says that their replies will not be shown."""
        await self._conversations.readable(place)
        return list((await show(self._sources, dict.fromkeys(messages, place), closed=closed)).values())

    async def with_names[Rendered](self, render: Callable[[Names], Rendered]) -> Rendered:
        [rendered] = await with_names(self._sources, [None], lambda _, names: render(names))
        return rendered

    def cite(self, channel_id: str, message: Message) -> tuple[str, str]:
        """The reference and the link of a message that was just posted."""
        address = Address(channel_id, message.at, message.root)
        return references(self._sources, [address])[address], permalink(self._sources.me.url, *address)

    async def newest(self, place: Place, most: int) -> list[Message]:
        """Top-level messages, newest first."""
        history = History(self._sources.api, (await self._conversations.readable(place)).id, size=most)
        messages: list[Message] = []
        while not messages and not history.exhausted:
            messages = await history.more()
        return messages

    async def own_since(self, place: Place, root: int, since: int) -> tuple[Place, list[Message]]:
        """The user's messages in a thread or, with no `root`, at the top level. Oldest first.

        The place is given back too, since a first DM may exist by now.
        """
        if place.conversation is None:
            place = await self._conversations.place(",".join(f"<@{person.id}>" for person in place.people))
        if self._conversations.has_no_dm(place):
            return place, []
        api, channel = self._sources.api, (await self._conversations.readable(place)).id
        if root:
            replies = await fetch_replies(api, channel, ReplyRange(root, since))
            if replies.failure:
                raise replies.failure
            recent = replies.messages
        else:
            history, recent = History(api, channel), []
            while not history.exhausted and history.latest >= since:
                recent[:0] = reversed(await history.more())
        return place, [message for message in recent if message.user == self._sources.me.id and message.at >= since]

    async def pinned(self, place: Place) -> list[Message]:
        """Newest first."""
        conversation = await self._conversations.readable(place)
        items = objects((await self._sources.api.call("pins.list", channel=conversation.id)).get("items"))
        pinned = [
            Message.parse(item.get("message") or {"ts": str(item.get("created") or 0), "files": [item.get("file")]})
            for item in items
        ]
        return sorted(pinned, key=lambda message: -message.at)

    async def scheduled(self, place: Place | None = None) -> list[ScheduledMessage]:
        """Soonest first."""
        sources = self._sources
        only = (await self._conversations.readable(place)).id if place else None
        found = {
            str(raw["id"]): Scheduled(
                str(raw["id"]), raw["channel_id"], int(raw["post_at"]) * 1_000_000, raw.get("text") or ""
            )
            async for page in sources.api.pages("chat.scheduledMessages.list", channel=only, limit=100)
            for raw in objects(page.get("scheduled_messages"))
        }
        channels = {item.channel for item in found.values()}
        conversations = await budget.together(*map(sources.conversations.get_or_unseen, channels))
        places = await sources.places.labelled(await sources.rules.readable(conversations))
        waiting = sorted(
            (item for item in found.values() if item.channel in places), key=lambda item: (item.at, item.id)
        )
        bodies = await show_texts(sources, [item.text for item in waiting])
        return [
            ScheduledMessage(item.id, places[item.channel], item.at, body, item.text)
            for item, body in zip(waiting, bodies, strict=True)
        ]


def _link_to(address: Address) -> Link:
    return Link(address.channel, address.at, None if address.root == address.at else address.root)
