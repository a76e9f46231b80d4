"""People, conversations, and the user's own account."""

from collections.abc import Iterable
from datetime import datetime

from agy_slack.config.model import MODE_MEANINGS
from agy_slack.errors import Hint
from agy_slack.markup.names import plain_name
from agy_slack.models import Conversation, Person
from agy_slack.parse.times import SECOND, moment_of
from agy_slack.parse.zones import zone_named
from agy_slack.present.clock import time_label, zoned_time
from agy_slack.present.outline import Checks, Facts, Outline, Row, Table, say
from agy_slack.present.wording.gaps import gap_sentences, way_on
from agy_slack.records.listings import (
    NO_END,
    Account,
    ConversationList,
    Diagnosis,
    ListedConversation,
    OwnStatus,
    PeopleList,
    Presence,
    Profile,
    Status,
)
from agy_slack.text import count, one_line, quoted

_KINDS = {"public": "", "private": "private", "dm": "DM", "group": "group DM"}
_MOST_CHANNELS_NAMED, _MOST_SIMILAR_NAMED = 30, 5
_ROOM_FOR_BOOKMARKS = 15_000

_NO_END = "further notice"


def people_table(people: Iterable[Person], *, with_statuses: bool = False) -> Table:
    return Table(("Person", "Name", "Title", "Email", ""), [_person_row(person, with_statuses) for person in people])


def _person_row(person: Person, with_status: bool) -> Row:
    names = (plain_name(name) for name in (person.real_name, person.display_name) if name != person.handle)
    name = " / ".join(filter(None, dict.fromkeys(names)))
    status = status_of(person) if with_status else ""
    cells = (name, one_line(person.title, 80), one_line(person.email, 80), "bot" if person.bot else status)
    return Row(person.label, person.id, (), cells)


def channel_table(channels: Iterable[Conversation]) -> Table:
    return _conversation_table(ListedConversation(channel, f"#{channel.name}", "", True) for channel in channels)


def _conversation_table(conversations: Iterable[ListedConversation]) -> Table:
    return Table(("Conversation", "Topic"), [_conversation_row(listed) for listed in conversations])


def _conversation_row(listed: ListedConversation) -> Row:
    conversation = listed.conversation
    tags = (
        _KINDS[conversation.kind],
        "" if listed.is_joined else "not joined",
        "archived" if conversation.archived else "",
        "shared with outsiders" if conversation.shared else "",
        count(conversation.size, "member") if conversation.size and not conversation.is_direct else "",
    )
    return Row(listed.label, conversation.id, tuple(filter(None, tags)), (one_line(listed.topic, 250),))


def _matching(query: str) -> str:
    return f" matching {quoted(query)}" if query else ""


def conversation_list(page: ConversationList) -> Outline:
    title = f"{count(len(page.conversations), 'conversation')} in {page.workspace}{_matching(page.query)}"
    table = [_conversation_table(page.conversations)] if page.conversations else []
    return [say(title, tone="title"), *table, *_attached(page), *gap_sentences(page), *way_on(page, "More: ")]


def _attached(page: ConversationList) -> Outline:
    attached = page.attached
    if attached is None:
        return []
    lines = [(each.kind.title(), f"[file {each.id}: {each.name}]") for each in attached.documents]
    room = _ROOM_FOR_BOOKMARKS
    for bookmark in attached.bookmarks:
        room -= len(bookmark.title) + len(bookmark.link)
        if room > 0:
            lines.append(("Bookmark", f"{bookmark.title} {bookmark.link}"))
    if lines and len(page.conversations) > 1:
        lines.insert(0, (f"In #{page.query.removeprefix('#')}", ""))

    outline: Outline = [Facts(lines)] if lines else []
    if room <= 0:
        outline.append(say(f"It has {len(attached.bookmarks)} bookmarks, and only the first fit.", tone="quiet"))
    if attached.why_no_bookmarks:
        outline.append(say("Bookmarks are not shown. ", *attached.why_no_bookmarks.phrase, tone="quiet"))
    return outline


def people_list(page: PeopleList) -> Outline:
    among = f"{page.among.label} has {count(len(page.among.ids), 'member')}. Showing " if page.among else ""
    outline: Outline = [
        say(f"{among}{count(len(page.people), 'person', 'people')}{_matching(page.query)}", tone="title")
    ]
    if page.people:
        outline.append(people_table(page.people, with_statuses=True))
    elif page.query and not page.similar:
        subject = Hint("slack_search", query="SUBJECT", overview=True)
        outline.append(say("Only names and titles are matched. For who knows a subject: ", subject, tone="quiet"))
    return [*outline, *gap_sentences(page), *_similar_names(page.similar), *way_on(page, "More: ")]


def _similar_names(people: tuple[Person, ...]) -> Outline:
    if not people:
        return []
    names = [person.label for person in people[:_MOST_SIMILAR_NAMED]]
    if len(people) > len(names):
        names.append("…")
    return [say(f"Similar names: {', '.join(names)}", tone="quiet")]


def profile(record: Profile) -> Outline:
    person, now = record.person, record.now
    row = _person_row(person, with_status=False)
    lines = [(f"{row.name} {row.id}", ", ".join(filter(None, row.cells)))]
    if status := status_of(person):
        until = f" (until {time_label(person.status_until * SECOND, now)} your time)" if person.status_until else ""
        lines.append(("Status", status + until))
    if zone := zone_named(person.zone):
        lines.append(("Local time", zoned_time(now, zone=zone)))
    if about := presence_words(record.presence, now):
        lines.append(("Now", about))
    lines.append(("Channels" if person.is_me else "Channels in common", _channel_names(record.channels)))
    return [Facts(lines), *_similar_names(record.similar)]


def presence_words(presence: Presence, now: datetime, moment: int | None = None) -> str:
    """Now, or at `moment`."""
    words = []
    if presence.is_active is not None and moment is None:
        words.append("active" if presence.is_active else "away")
    if presence.is_quiet_at(moment or moment_of(now)):
        end = presence.quiet_until
        words.append(f"do not disturb until {_NO_END if end == NO_END else time_label(end, now) + ' your time'}")
    return ", ".join(words)


def status_of(person: Person) -> str:
    return one_line(f"{person.status_emoji} {person.status_text}")


def _channel_names(channels: tuple[Conversation, ...] | None) -> str:
    if channels is None:
        return "could not be listed"
    names = ", ".join(f"#{channel.name}" for channel in channels[:_MOST_CHANNELS_NAMED])
    if len(channels) > _MOST_CHANNELS_NAMED:
        return f"{names} and {len(channels) - _MOST_CHANNELS_NAMED} more"
    return names or "none"


def account(record: Account) -> Outline:
    me, settings = record.me, record.settings
    profile_name = f"; profile: {settings.profile}" if settings.profile else ""
    outline: Outline = [
        say(f"You are @{me.handle} ({me.id}) in {record.workspace}, {me.url}", tone="title"),
        say(f"Token: {'bot' if me.is_bot else 'user'}{profile_name}"),
        say(f"Mode: {settings.mode} ({MODE_MEANINGS[settings.mode]})"),
        say(f"Local time: {zoned_time(record.now)}"),
        *(say(f"Channel rules: {rules.kind} list from {rules.source}") for rules in settings.rules),
    ]
    if settings.upload_dirs:
        outline.append(say(f"Upload folders: {', '.join(map(str, settings.upload_dirs))}"))
    return [*outline, *(say(f"Warning: {check.detail}", tone="warning") for check in record.warnings)]


def status_words(status: Status, now: datetime, *, if_endless: str = "") -> str:
    until = f", until {zoned_time(now, status.until)}" if status.until else if_endless
    return one_line(f"{status.emoji} {status.text}") + until


def current_status(status: Status, now: datetime) -> str:
    return f"Your status is {status_words(status, now)}." if status.is_set else "You have no status."


def own_status(record: OwnStatus) -> Outline:
    until = record.snoozed_until
    paused = f" Notifications are paused until {pause_end(record.now, until)}." if until else ""
    return [say(current_status(record.status, record.now) + paused)]


def pause_end(now: datetime, moment: int) -> str:
    return _NO_END if moment == NO_END else zoned_time(now, moment)


def diagnosis(record: Diagnosis) -> Outline:
    return [Checks(record.checks)]
