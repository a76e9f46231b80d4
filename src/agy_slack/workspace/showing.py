"""Turns Slack's messages into records: IDs become names, and what the rules hide inside them is left out."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, BadConfig, Unavailable
from agy_slack.markup.body import Body, files_in, render_body
from agy_slack.markup.document import string
from agy_slack.markup.names import Lookup, Names, plain_name
from agy_slack.markup.printing import Printed
from agy_slack.models import Message, Person, Place, as_ts, field_of, micros, objects
from agy_slack.parse.links import permalink
from agy_slack.parse.names import fold, is_same_name
from agy_slack.records.messages import Author, Reaction, ShownMessage
from agy_slack.records.positions import ReplyRange
from agy_slack.store.state import Address
from agy_slack.text import one_line
from agy_slack.wire import Json
from agy_slack.workspace.files.sharing import file_facts, file_info, is_file_readable
from agy_slack.workspace.history import fetch_replies
from agy_slack.workspace.sources import Sources

_MOST_GIVERS, _MOST_LAST_REPLIES = 3, 10


async def show(
    sources: Sources, messages: Mapping[Message, Place], *, closed: bool = False
) -> dict[Message, ShownMessage]:
    """Each message with the place that it is in, which the caller has held against the rules.

    `closed` says that their replies will not be shown, so that it is worth finding out who wrote the last one.
    """
    addresses = {
        message: Address(place.conversation.id if place.conversation else "", message.at, message.root)
        for message, place in messages.items()
    }
    refs = references(sources, addresses.values())

    def render(message: Message, names: Names) -> ShownMessage:
        raw, address = message.raw, addresses[message]
        return ShownMessage(
            place=messages[message],
            at=message.at,
            root=message.root,
            ref=refs[address],
            link=permalink(sources.me.url, *address),
            author=_author(message, names),
            body=render_body(raw, names),
            reactions=(),
            files=tuple(map(file_facts, files_in(raw))),
            reply_count=message.reply_count,
            last_reply_at=micros(raw.get("latest_reply")) if message.reply_count else 0,
            is_broadcast=message.is_broadcast,
            is_edited=bool(raw.get("edited")),
            is_pinned=bool(raw.get("pinned_to")),
        )

    shown, last_repliers = await budget.both(
        with_names(sources, list(messages), render, likely_people=_likely_people(messages)),
        _last_repliers(sources, addresses, look_up=closed),
    )
    givers = [user for message in messages for each in _raw_reactions(message) for user in _givers(each, sources.me.id)]
    with budget.if_spare():  # After the authors, who draw on the same allowance.
        people = await sources.people.known([*givers, *last_repliers.values()])
    return {
        message: replace(
            each,
            reactions=_reactions(message, sources.me.id, people),
            last_reply_by=people.get(last_repliers.get(message, "")),
        )
        for message, each in zip(messages, shown, strict=True)
    }


def _likely_people(messages: Iterable[Message]) -> set[str]:
    """Whose names rendering will want. Having them at hand saves rendering twice."""
    likely = set()
    for message in messages:
        likely |= {message.user, *re.findall(r"<@(\w+)", string(message.raw.get("text")))}
    return likely


async def _last_repliers(
    sources: Sources, addresses: Mapping[Message, Address], *, look_up: bool
) -> dict[Message, str]:
    """A parent lists who has replied, but not who did so last."""
    found: dict[Message, str] = {}
    unknown: dict[Message, int] = {}
    for parent in addresses:
        repliers = parent.raw.get("reply_users") or []
        if parent.reply_count and len(repliers) == 1:
            found[parent] = string(repliers[0])
        elif parent.reply_count and parent.raw.get("latest_reply") and look_up:
            unknown[parent] = micros(parent.raw["latest_reply"])

    async def fetch(parent: Message) -> None:
        with suppress(*SLACK_FAILURES), budget.if_spare():
            only_the_last = ReplyRange(parent.at, unknown[parent], unknown[parent])
            for reply in (await fetch_replies(sources.api, addresses[parent].channel, only_the_last)).messages:
                found[parent] = reply.user

    await budget.together(*map(fetch, sorted(unknown, key=unknown.__getitem__)[-_MOST_LAST_REPLIES:]))
    return {parent: user for parent, user in found.items() if user.startswith(("U", "W"))}


async def holding(sources: Sources, messages: Sequence[Message], text: str) -> list[Message]:
    """Those that would show this text, whatever its case, accents, spacing or marks."""

    def holds(body: str) -> bool:
        as_read = re.sub(r"\*\*|~~|`|\b_|_\b", "", re.sub(r"\[([^][]*)\]\([^()\s]*\)", r"\1", body))
        return fold(text) in fold(body) or fold(text) in fold(as_read)

    bodies = await with_names(
        sources, messages, lambda message, names: render_body(message.raw, names).text, _likely_people(messages)
    )
    return [message for message, body in zip(messages, bodies, strict=True) if holds(body)]


def references(sources: Sources, addresses: Iterable[Address]) -> dict[Address, str]:
    """With no usable state, the ts stands in."""
    wanted = set(addresses)
    words: Mapping[Address, str] = {}
    with suppress(BadConfig, Unavailable):
        words = sources.state.references(sources.me.team_id, wanted) if wanted else {}
    return {address: words.get(address) or as_ts(address.at) for address in wanted}


async def show_texts(sources: Sources, texts: Sequence[str]) -> list[Body]:
    """Slack's mrkdwn outside a message, such as a topic."""

    def render(text: str, names: Names) -> Body:
        return render_body({"text": text}, names) if text else Body(Printed())

    return await with_names(sources, texts, render)


async def with_names[Item, Rendered](
    sources: Sources,
    items: Sequence[Item],
    render: Callable[[Item, Names], Rendered],
    likely_people: Iterable[str] = (),
) -> list[Rendered]:
    """Renders each item, and again once the names that it lacked have had one look-up."""
    names = Names(sources.zone)
    names.people = {person.id: person for person in sources.cache.people(likely_people)}
    rendered: dict[int, Rendered] = {}
    asked: set[tuple[Lookup, str]] = set()
    pending = list(range(len(items)))
    while pending:
        lacking: dict[int, set[tuple[Lookup, str]]] = {}
        for number in pending:
            names.wanted = set()
            rendered[number] = render(items[number], names)
            if names.wanted - asked:
                lacking[number] = names.wanted - asked
        wanted = set[tuple[Lookup, str]]().union(*lacking.values())
        if wanted:
            await _look_up(sources, names, wanted)
        asked |= wanted
        pending = list(lacking)
    return list(rendered.values())


async def _look_up(sources: Sources, names: Names, wanted: set[tuple[Lookup, str]]) -> None:
    async def people() -> None:
        names.people |= await sources.people.known(key for kind, key in wanted if kind == "person")

    async def other(kind: Lookup, key: str) -> None:
        with suppress(*SLACK_FAILURES):
            names.found[kind, key] = await _answer(sources, kind, key)

    with budget.briefly():
        await budget.together(people(), *(other(kind, key) for kind, key in wanted if kind != "person"))


async def _answer(sources: Sources, kind: Lookup, key: str) -> str:
    """Empty where there is no such name, or the rules say no."""
    if kind == "bot":
        return await sources.people.bot_name(key)
    if kind == "group":
        return next((f"@{group.handle}" for group in await sources.people.groups() if group.id == key), "")
    if kind == "channel":
        mine = await sources.conversations.mine()
        found = mine.get(key) or sources.cache.channel(key) or await sources.conversations.get(key)
        return (await sources.places.of(found)).label if found else ""
    if not sources.rules.limit_reads:
        return "allowed"
    if kind == "file":
        return "allowed" if await is_file_readable(sources, await file_info(sources, key)) else ""
    channel_id, _, name = key.partition(" ")
    return "allowed" if await _is_source_readable(sources, channel_id, name) else ""


async def _is_source_readable(sources: Sources, channel_id: str, claimed_name: str) -> bool:
    """A forward's name for its source is message content. It can hide the quote, but never allow it."""
    if not channel_id:
        known = [*(await sources.conversations.mine()).values(), *sources.cache.channels_called(claimed_name)]
        named = [item for item in known if claimed_name and is_same_name(item.name, claimed_name)]
        return bool(named) and await sources.rules.readable(named) == named
    source = await sources.conversations.get_or_unseen(channel_id)
    if not source.name and not source.is_direct and await sources.rules.denies(replace(source, name=claimed_name)):
        return False
    return await sources.rules.allows(source)


def _author(message: Message, names: Names) -> Author:
    raw = message.raw
    app = plain_name(string(field_of(raw, "bot_profile", "name")))
    bot_id = one_line(string(raw.get("bot_id")), 24)
    user_id = string(field_of(raw, "room", "created_by")) or message.user
    if not user_id:
        name = plain_name(string(raw.get("username"))) or app
        if not name and bot_id:
            name = plain_name(names.bot(bot_id))
        return Author(bot_id, f"{name or 'unknown'} (bot)", name=name, is_bot=True)

    label, person = names.person(user_id), names.people.get(user_id)
    if person is None:
        return Author(user_id, f"{app} (bot)", name=app, is_bot=True) if app else Author(user_id, label)
    # A person's post through an app has a bot_id too, so only the account says who is a bot.
    name = plain_name(person.real_name or person.display_name)
    if person.bot and not person.is_me:
        return Author(user_id, f"{app or name or label} (bot)", person.handle, app or name, is_bot=True)
    return Author(user_id, label, person.handle, name, person.bot, person.is_me)


def _raw_reactions(message: Message) -> list[Json]:
    return objects(message.raw.get("reactions"))


def _givers(reaction: Json, me: str) -> list[str]:
    """The first few, with the user first."""
    users = reaction.get("users")
    return sorted(map(string, users), key=lambda user: user != me)[:_MOST_GIVERS] if isinstance(users, list) else []


def _reactions(message: Message, me: str, people: Mapping[str, Person]) -> tuple[Reaction, ...]:
    return tuple(
        Reaction(
            emoji=re.sub(r"[^\w+':-]", "", string(reaction.get("name"))),
            total=reaction["count"] if isinstance(reaction.get("count"), int) else 1,
            is_mine=me in _givers(reaction, me),
            others=tuple(people[user] for user in _givers(reaction, me) if user in people and user != me),
        )
        for reaction in _raw_reactions(message)
    )
