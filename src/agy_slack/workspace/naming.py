"""Gives the renderer the names that it asks for."""

from collections.abc import Iterable
from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES
from agy_slack.markup.messages import Shown, show
from agy_slack.markup.names import Lookup, Names
from agy_slack.models import Message
from agy_slack.workspace.workspace import Workspace


async def show_all(workspace: Workspace, messages: Iterable[Message]) -> dict[Message, Shown]:
    """Each unknown ID gets one look-up. What that does not settle stays visibly unresolved."""
    names = Names(workspace.me.id, workspace.zone)
    asked: set[tuple[Lookup, str]] = set()
    pending, shown = list(messages), {}
    names.people = {person.id: person for person in workspace.cache.people({message.user for message in pending})}
    while pending:
        wanted: set[tuple[Lookup, str]] = set()
        unsettled = []
        for message in pending:
            names.wanted = set()
            shown[message] = show(message, names)
            if names.wanted - asked:
                wanted |= names.wanted - asked
                unsettled.append(message)
        await _look_up(workspace, names, wanted)
        asked |= wanted
        pending = unsettled
    return shown


async def _look_up(workspace: Workspace, names: Names, wanted: set[tuple[Lookup, str]]) -> None:
    async def people() -> None:
        names.people |= await workspace.people.known(key for kind, key in wanted if kind == "person")

    async def other(kind: Lookup, key: str) -> None:
        with suppress(*SLACK_FAILURES):
            names.found[kind, key] = await _name(workspace, kind, key)

    with budget.within(6, patience=2):
        await budget.together(people(), *(other(kind, key) for kind, key in wanted if kind != "person"))


async def _name(workspace: Workspace, kind: Lookup, key: str) -> str:
    if kind == "bot":
        return await workspace.people.bot_name(key)
    if kind == "group":
        return next((f"@{group.handle}" for group in await workspace.people.groups() if group.id == key), "")
    if kind == "channel":
        mine = await workspace.conversations.mine()
        found = mine.get(key) or workspace.cache.channel(key) or await workspace.conversations.get(key)
        return (await workspace.places.of(found)).label if found else ""
    if not workspace.rules.limit_reads:
        return "yes"
    channel_id, _, name = key.partition(" ")
    if not (channel_id or name):
        return ""
    source = await workspace.conversations.get_or_unseen(channel_id, name)
    return "yes" if await workspace.rules.allows(source) else ""


async def show_texts(workspace: Workspace, texts: Iterable[str]) -> list[str]:
    """Slack's mrkdwn outside a message, such as a topic."""
    messages = [Message.parse({"text": text}) for text in texts]
    shown = await show_all(workspace, [message for message in messages if message.raw["text"]])
    return [shown[message].body if message in shown else "" for message in messages]
