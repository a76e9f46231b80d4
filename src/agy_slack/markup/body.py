"""What a message says, whatever its shape: text, blocks, attachments, forwards, files and huddles."""

import re
from typing import NamedTuple

from agy_slack.markup.blocks import collect_text, from_mrkdwn, lines, print_lines, quote, render_blocks
from agy_slack.markup.document import Line, lines_of, string
from agy_slack.markup.mrkdwn import mrkdwn_blocks, mrkdwn_lines
from agy_slack.markup.names import Names
from agy_slack.markup.printing import Printed, link_text
from agy_slack.models import field_of, objects
from agy_slack.parse.file_kinds import kind_of
from agy_slack.text import CUT_MARK, clean, count, file_size
from agy_slack.wire import Json

_WORD = re.compile(r"[^\W_]+")
_STOCK_FALLBACKS = ("[no preview available]", "This content can't be displayed.")
_QUOTED_CHANNEL = re.compile(r"/archives/([CDG][A-Z0-9]+)")
_ENVELOPE = frozenset(
    {"user", "username", "team", "subtype", "bot_profile", "user_profile", "reactions", "edited", "root", "text"}
    | {"reply_count", "reply_users", "reply_users_count", "latest_reply", "last_read", "unread_count", "pinned_to"}
    | {"channel", "permalink", "iid", "score", "blocks", "attachments", "files", "previous", "next", "pinned_info"}
)


class Body(NamedTuple):
    """What a message says, as Markdown."""

    words: Printed
    """What its author wrote, which is what an edit replaces."""
    before: str = ""
    after: str = ""
    """Its attachments and files."""

    @property
    def text(self) -> str:
        return lines(self.before, without_blank_ends(self.words.text), self.after)


def without_blank_ends(text: str) -> str:
    """The first line keeps its indent."""
    return text.strip("\n").rstrip()


def render_body(message: Json, names: Names) -> Body:
    if message.get("subtype") == "tombstone":
        return Body(Printed(), after="[deleted message]")
    attached = lines(
        _huddle(message["room"], names) if isinstance(message.get("room"), dict) else "",
        *(quote(_attachment(attachment, names)) for attachment in objects(message.get("attachments"))),
        *(_attached_file(file, names) for file in files_in(message)),
    )
    body = _content(message, names)._replace(after=clean(attached).rstrip())
    if body.text:
        return body
    rest = collect_text({key: value for key, value in message.items() if key not in _ENVELOPE}, names)
    return Body(Printed(), after=clean(f"[{string(message.get('subtype')) or 'empty'} message] {rest}").strip())


def files_in(message: Json) -> list[Json]:
    """A message from before 2018 has one `file`, and a huddle may only name its notes."""
    files = objects(message.get("files")) or [file for file in objects([message.get("file")]) if file.get("id")]
    named = field_of(message, "room", "attached_file_ids")
    return files or [{"id": file_id} for file_id in (named if isinstance(named, list) else ())]


def _content(message: Json, names: Names) -> Body:
    fallback = string(message.get("text") or field_of(message, "comment", "comment"))
    blocks = print_lines(lines_of(message.get("blocks")), names)
    if not blocks.text.strip():
        return Body(print_lines(mrkdwn_lines(fallback), names))
    is_rich_text = all(block.get("type") == "rich_text" for block in objects(message["blocks"]))
    is_hand_typed = is_rich_text and "client_msg_id" in message
    if is_hand_typed or fallback in _STOCK_FALLBACKS:
        return Body(blocks)
    # Beside blocks, `text` is a fallback. It is shown only when it says something that they do not.
    text = from_mrkdwn(fallback, names)
    words = _WORD.findall(text.lower())
    if text.endswith(CUT_MARK):
        words = words[:-1]
    if set(words) <= set(_WORD.findall(blocks.text.lower())):
        return Body(blocks)
    return Body(blocks, before=clean(text).strip("\n"))


def own_lines(message: Json) -> list[Line]:
    """The part of a message that an edit replaces."""
    return lines_of(message.get("blocks") or mrkdwn_blocks(string(message.get("text"))))


def is_forward(attachment: Json) -> bool:
    return any(attachment.get(key) for key in ("is_share", "is_msg_unfurl", "is_reply_unfurl", "message_blocks"))


def _attachment(attachment: Json, names: Names) -> str:
    def get(key: str, source: Json = attachment) -> str:
        return from_mrkdwn(string(source.get(key)), names)

    heading, text, footer = get("author_name") or get("service_name"), get("text"), get("footer")
    if is_forward(attachment):
        channel_name = get("channel_name")
        if not names.may_show_forward(_forwarded_from(attachment), channel_name):
            return "[forwarded from a conversation that the channel rules hide]"
        author = heading or (names.person(get("author_id")) if get("author_id") else "someone")
        where = f" in #{channel_name}" if channel_name else ""
        heading = f"Forwarded from {author}{where}:"
        text = _forwarded_text(attachment, names)
        footer = string(attachment.get("from_url"))

    fields = [(get("title", field), get("value", field)) for field in objects(attachment.get("fields"))]
    content = lines(
        get("pretext"),
        link_text(string(attachment.get("title_link")), get("title")),
        text,
        *(": ".join(filter(None, field)) for field in fields),
        render_blocks(attachment.get("blocks"), names),
        *(_attached_file(file, names) for file in objects(attachment.get("files"))),
        collect_text([attachment.get(key) for key in ("preview", "list_record", "list_records")], names),
    )
    if not content and get("fallback") not in _STOCK_FALLBACKS:
        content = get("fallback")
    image = f"[image: {string(attachment['image_url'])}]" if attachment.get("image_url") else ""
    buttons = " ".join(
        f"[button: {link_text(string(action.get('url')), get('text', action))}]"
        for action in objects(attachment.get("actions"))
    )
    return lines(heading, content, image, buttons, footer)


def _forwarded_from(forward: Json) -> str:
    """The conversation's ID, which Slack gives in any of three places, or in none."""
    if forward.get("channel_id"):
        return string(forward["channel_id"])
    if linked := _QUOTED_CHANNEL.search(string(forward.get("from_url") or forward.get("original_url"))):
        return linked[1]
    for quoted in objects(forward.get("message_blocks")):
        if quoted.get("channel"):
            return string(quoted["channel"])
    return ""


def _forwarded_text(forward: Json, names: Names) -> str:
    blocks: list[Json] = []
    for quoted in objects(forward.get("message_blocks")):
        blocks += objects(field_of(quoted, "message", "blocks"))
    return _content({"text": forward.get("text"), "blocks": blocks}, names).text


def _huddle(room: Json, names: Names) -> str:
    start, end, people = room.get("date_start"), room.get("date_end"), room.get("participant_history")
    facts = [f"huddle {string(room.get('name'))}".strip()]
    if room.get("created_by"):
        facts.append(f"started by {names.person(string(room['created_by']))}")
    if isinstance(start, int) and isinstance(end, int):
        facts.append(count(max(1, round((end - start) / 60)), "minute") if end else "in progress")
    if isinstance(people, list) and people:
        facts.append("with " + " ".join(names.person(string(person)) for person in people))
    return f"[{', '.join(facts)}]"


def _attached_file(file: Json, names: Names) -> str:
    content = file_excerpt(file)
    if content and not names.may_show_file(string(file.get("id"))):
        content = "[its content is hidden by the channel rules]"
    return lines(file_line(file), quote(content))


def file_line(file: Json) -> str:
    def get(key: str) -> str:
        return string(file.get(key))

    if get("mode") == "tombstone":
        return "[deleted file]"
    if get("mode") == "hidden_by_limit":
        return "[file hidden by the free plan]"
    if get("file_access") in ("access_denied", "not_visible", "file_not_found"):
        return f"[file {get('id')}: you have no access to it]"
    if (kind := kind_of(file)) != "upload":
        return f"[file {get('id')}: {get('title') or get('name')}, {kind}]"
    mimetype = "" if "officedocument" in get("mimetype") else get("mimetype")  # Long, and the name says it.
    facts = dict.fromkeys([get("name"), get("title"), mimetype, file_size(file.get("size")), get("alt_txt")])
    known = ", ".join(filter(None, facts))
    return f"[file {get('id')}: {known or 'Slack gave only its ID; read that as a file to open it'}]"


def file_excerpt(file: Json) -> str:
    """What Slack sends of a file's content along with it: an email's text, or the start of a clip's transcript."""
    senders = ", ".join(string(sender.get("original") or sender.get("address")) for sender in objects(file.get("from")))
    subject, said = string(file.get("subject")), field_of(file, "transcription", "preview")
    return lines(
        f"From: {senders}" if senders else "",
        f"Subject: {subject}" if subject else "",
        string(file.get("plain_text") or file.get("preview_plain_text")),
        string(field_of(said, "content")) + (" …" if field_of(said, "has_more") else ""),
    )
