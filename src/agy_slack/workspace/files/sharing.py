"""What a file is, where it is shared, and so whether the rules allow it."""

from urllib.parse import quote

from agy_slack import budget
from agy_slack.markup.document import string
from agy_slack.models import field_of, micros, objects
from agy_slack.parse.file_kinds import kind_of
from agy_slack.records.messages import FileFacts
from agy_slack.store.state import Address
from agy_slack.text import one_line
from agy_slack.wire import Json
from agy_slack.workspace.files.answers import lacking
from agy_slack.workspace.sources import Sources

_SHARE_KINDS = ("public", "private")


def file_facts(file: Json) -> FileFacts:
    has_made_up_name = kind_of(file) != "upload"
    name = (has_made_up_name and file.get("title")) or file.get("name") or file.get("title")
    return FileFacts(
        id=one_line(string(file.get("id")), 24),
        kind=kind_of(file),
        name=one_line(string(name), 255),
        mimetype=one_line(string(file.get("mimetype")), 100),
        size=file["size"] if isinstance(file.get("size"), int) else None,
        link=quote(string(file.get("permalink")), safe=":/%")[:500],
    )


def shares(file: Json) -> list[Address]:
    """The messages that hold it."""
    return [
        Address(channel, micros(share.get("ts")), micros(share.get("thread_ts") or share.get("ts")))
        for kind in _SHARE_KINDS
        for channel, listed in (field_of(file, "shares", kind) or {}).items()
        for share in objects(listed)
    ]


def channels_with(file: Json) -> set[str]:
    channels = {channel for key in ("channels", "groups", "ims") for channel in file.get(key) or () if channel}
    channels |= {channel for kind in _SHARE_KINDS for channel in field_of(file, "shares", kind) or ()}
    if file.get("linked_channel_id"):
        channels.add(file["linked_channel_id"])
    return channels


def has_unlisted_shares(file: Json) -> bool:
    return bool(file.get("has_more_shares") or file.get("skipped_shares"))


async def file_info(sources: Sources, file_id: str) -> Json:
    file = (await sources.api.call("files.info", file=file_id)).get("file")
    if not isinstance(file, dict) or not file.get("id"):
        raise lacking("the file")
    return file


async def is_file_readable(sources: Sources, file: Json) -> bool:
    """A file must be shared somewhere allowed, and nowhere denied. An allow list allows none that is unshared."""
    rules = sources.rules
    if not rules.limit_reads:
        return True
    if rules.has_deny_list and (has_unlisted_shares(file) or await _is_a_denied_tab(sources, file)):
        return False
    places = await budget.together(*map(sources.conversations.get_or_unseen, channels_with(file)))
    if not places:
        return not rules.has_allow_list
    if any(await budget.together(*map(rules.denies, places))):
        return False
    return bool(await rules.readable(places))


async def _is_a_denied_tab(sources: Sources, file: Json) -> bool:
    """A conversation names its own canvas, but the canvas may not name the conversation."""
    if kind_of(file) == "upload":
        return False
    ids = sources.rules.denied_ids
    mine = await sources.conversations.mine()
    denied = {each for each in ids if each[0] in "CDG"} | {dm.id for dm in mine.values() if dm.partner in ids}
    described = await budget.together(*(sources.conversations.fetch(each, max_age=60) for each in denied))
    return any(conversation and file.get("id") in conversation.tabs for conversation in described)
