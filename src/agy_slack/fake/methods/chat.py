"""Posting, editing, deleting and scheduling messages."""

lazy from emoji_data_python import emoji_data

from agy_slack.fake import views
from agy_slack.fake.blocks import check_blocks
from agy_slack.fake.model import APP_BOT_ID, APP_ID, DAY, Conversation, Failure, Scheduled, format_ts
from agy_slack.fake.paging import page
from agy_slack.fake.request import GENEROUS, TIER_3, Request, method
from agy_slack.fake.store import Store
from agy_slack.wire import Json
lazy from agy_slack.fake.markdown import translate

_BODY = "text blocks attachments markdown_text as_user link_names parse"
_NEW_MESSAGE = f"{_BODY} thread_ts reply_broadcast unfurl_links unfurl_media unfurl_app_links"
_TEXT_LIMIT = 4000
_MARKDOWN_LIMIT = 12_000
_LATE_CANCEL_SECONDS = 300


def _sent_blocks(request: Request) -> list[Json]:
    if markdown := request.get("markdown_text"):
        if request.get("text") or request.get("blocks"):
            raise Failure("markdown_text_conflict")
        return [{"type": "markdown", "text": markdown}]
    blocks: list[Json] = request.json("blocks", list, "invalid_blocks_format")
    return blocks


def _expanded(block: Json) -> list[Json]:
    """Slack keeps no Markdown: it turns that block into others."""
    if block.get("type") != "markdown":
        return [block]
    text = block.get("text")
    if not isinstance(text, str) or not text.strip():
        raise Failure("invalid_blocks")
    if len(text) > _MARKDOWN_LIMIT:
        raise Failure("msg_blocks_too_long")
    return translate(text)


def stored_blocks(request: Request) -> list[Json]:
    """The blocks as they will read back."""
    blocks = [kept for block in _sent_blocks(request) for kept in _expanded(block)]
    check_blocks(blocks, request.store.quirks.blocks_size_limit)
    return [{"block_id": f"b{number}", **block} for number, block in enumerate(blocks)]


def parent_ts(request: Request, conversation: Conversation) -> str | None:
    """None for a parent that does not exist: Slack then posts to the whole channel without a word."""
    parent = conversation.messages.get(request.get("thread_ts"))
    if parent and parent.get("thread_ts", parent["ts"]) != parent["ts"]:
        raise Failure("cannot_reply_to_message")
    if conversation.posting == "admins" and not request.token.user.admin:
        raise Failure("restricted_action_read_only_channel")
    if conversation.posting == "threads" and not parent:
        raise Failure("restricted_action_thread_only_channel")
    return parent["ts"] if parent else None


def _edit_size(text: str) -> int:
    """An edit's text is counted in UTF-8 bytes, with each emoji as its `:name:`."""
    if text.isascii():
        return len(text)
    names = {emoji.char.removesuffix("\ufe0f"): f":{emoji.short_name}:" for emoji in emoji_data}
    return len("".join(names.get(character, character) for character in text).encode())


def _body(request: Request) -> Json:
    parts = {"blocks": stored_blocks(request), "attachments": request.json("attachments", list, "invalid_attachments")}
    body = {"text": request.get("text") or request.get("markdown_text")} | {k: v for k, v in parts.items() if v}
    if not any(body.values()):
        raise Failure("no_text")
    return body


def _new_message(request: Request, thread: str | None) -> Json:
    fields = _body(request)
    if not request.token.user.bot_id:
        profile = {"id": APP_BOT_ID, **request.store.bots[APP_BOT_ID]}
        fields |= {"bot_id": APP_BOT_ID, "app_id": APP_ID, "bot_profile": profile}
    if request.flag("reply_broadcast") and thread:
        fields["subtype"] = "thread_broadcast"
    return fields


@method("chat.postMessage", 60, "chat:write", required="channel", optional=f"{_NEW_MESSAGE} mrkdwn", writes=True)
def post_message(request: Request) -> Json:
    conversation = request.changeable()
    thread = parent_ts(request, conversation)
    fields = _new_message(request, thread)
    text = fields.pop("text")[:40_000]
    pieces = [text]
    if text and "blocks" not in fields:
        pieces = [text[start : start + _TEXT_LIMIT] for start in range(0, len(text), _TEXT_LIMIT)]
    posted = [request.store.post(conversation.id, request.me, piece, thread=thread, **fields) for piece in pieces]
    return {"channel": conversation.id, "ts": posted[-1], "message": views.message(conversation, posted[-1])}


@method("chat.update", TIER_3, "chat:write", required="channel ts", optional=_BODY, writes=True)
def update(request: Request) -> Json:
    store, conversation = request.store, request.conversation()
    message = request.message(conversation, "ts")
    if message.get("user") != request.me:
        raise Failure("cant_update_message")
    if conversation.archived:
        raise Failure("is_inactive")
    if _edit_size(request.get("text")) > _TEXT_LIMIT:
        raise Failure("msg_too_long")
    body = _body(request)
    # Slack holds a message of plain text as rich text too.
    was_rich_text = "blocks" not in message or any(block["type"] == "rich_text" for block in message["blocks"])
    is_other_kind = any(block["type"] != "rich_text" for block in _sent_blocks(request))
    if store.quirks.edit_block_mismatch and was_rich_text and is_other_kind:
        raise Failure("block_mismatch")
    with store.changing(conversation, message):
        message.pop("blocks", None)
        message |= body
        if "blocks" not in body:
            message["edited"] = {"user": request.me, "ts": format_ts(int(store.now()))}
    view = views.message(conversation, message["ts"])
    return {"channel": conversation.id, "ts": message["ts"], "text": message["text"], "message": view}


@method("chat.delete", TIER_3, "chat:write", required="channel ts", optional="as_user", writes=True)
def delete(request: Request) -> Json:
    conversation = request.conversation()
    message = request.message(conversation, "ts")
    if message.get("subtype") == "tombstone":
        raise Failure("message_not_found")
    moderates = request.token.user.admin and not request.token.bot and not conversation.is_direct
    if conversation.archived or not (moderates or message.get("user") == request.me):
        raise Failure("cant_delete_message")
    request.store.delete(conversation.id, message["ts"])
    return {"channel": conversation.id, "ts": message["ts"]}


@method("chat.getPermalink", GENEROUS, required="channel message_ts")
def get_permalink(request: Request) -> Json:
    conversation = request.conversation()
    ts = request.message(conversation, "message_ts")["ts"]
    return {"channel": conversation.id, "permalink": views.permalink(request.store, conversation, ts)}


@method("chat.scheduleMessage", TIER_3, "chat:write", required="channel post_at", optional=_NEW_MESSAGE, writes=True)
def schedule(request: Request) -> Json:
    if len(request.get("text")) > _TEXT_LIMIT:
        raise Failure("msg_too_long")
    store, conversation = request.store, request.changeable()
    now, post_at = store.now(), request.number("post_at")
    if post_at <= now:
        raise Failure("time_in_past")
    if post_at > now + 120 * DAY:
        raise Failure("time_too_far")
    neighbours = [each for each in store.scheduled.values() if each.channel_id == conversation.id]
    if sum(abs(each.post_at - post_at) < 300 for each in neighbours) >= 30:
        raise Failure("restricted_too_many")
    thread = parent_ts(request, conversation)
    fields = _new_message(request, thread)
    scheduled_id = store.new_id("Q")
    store.scheduled[scheduled_id] = Scheduled(conversation.id, request.me, post_at, int(now), thread, fields)
    message = {"type": "delayed_message", "user": request.me, **fields}
    return {"channel": conversation.id, "scheduled_message_id": scheduled_id, "post_at": post_at, "message": message}


@method("chat.scheduledMessages.list", TIER_3, optional="channel cursor limit oldest latest team_id")
def list_scheduled(request: Request) -> Json:
    channel_id = request.conversation().id if request.get("channel") else None
    oldest, latest = request.number("oldest"), request.number("latest")
    pending = [
        {
            "id": scheduled_id,
            "channel_id": each.channel_id,
            "post_at": each.post_at,
            "date_created": each.created,
            "text": each.fields["text"],
        }
        for scheduled_id, each in request.store.scheduled.items()
        if each.user_id == request.me
        and each.listed
        and channel_id in (None, each.channel_id)
        and oldest <= each.post_at <= (latest or each.post_at)
    ]
    found, more = page(request, pending)
    return {"scheduled_messages": found, **more}


@method("chat.deleteScheduledMessage", TIER_3, "chat:write", required="channel scheduled_message_id", writes=True)
def delete_scheduled(request: Request) -> Json:
    store, conversation = request.store, request.conversation()
    pending = store.scheduled.get(request.get("scheduled_message_id"))
    is_mine = pending and (pending.channel_id, pending.user_id) == (conversation.id, request.me)
    if not pending or not is_mine or pending.post_at - store.now() < 60:
        raise Failure("invalid_scheduled_message_id")
    if pending.post_at - store.now() < _LATE_CANCEL_SECONDS:  # Slack answers ok, and posts it all the same.
        pending.listed = False
    else:
        del store.scheduled[request.get("scheduled_message_id")]
    return {}


def deliver_scheduled(store: Store) -> None:
    for scheduled_id, each in list(store.scheduled.items()):
        if each.post_at <= store.now():
            del store.scheduled[scheduled_id]
            thread = each.thread if each.thread in store.conversations[each.channel_id].messages else None
            store.post(each.channel_id, each.user_id, at=each.post_at, thread=thread, **each.fields)
