"""People and conversations, a line each."""

from datetime import datetime, tzinfo

from agy_slack.markup.clock import time_label
from agy_slack.markup.names import at_name, plain_name
from agy_slack.models import Conversation, Person
from agy_slack.parse.times import moment_of
from agy_slack.text import count, one_line


def person_line(person: Person, me: str) -> str:
    names = dict.fromkeys(plain_name(name) for name in (person.real_name, person.display_name) if name != person.handle)
    facts = (
        " / ".join(filter(None, names)),
        one_line(person.title, 80),
        one_line(person.email, 80),
        "bot" if person.bot else "",
    )
    return f"- {at_name(person, me)} {person.id}: {', '.join(filter(None, facts))}".removesuffix(": ")


def local_time(now: datetime, zone: tzinfo, moment: int | None = None) -> str:
    return f"{time_label(moment or moment_of(now), now, zone)} ({zone})"


def conversation_line(conversation: Conversation, label: str, topic: str, *, joined: bool) -> str:
    facts = (
        {"public": "", "private": "private", "dm": "DM", "group": "group DM"}[conversation.kind],
        "" if joined else "not joined",
        "archived" if conversation.archived else "",
        "shared with outsiders" if conversation.shared else "",
        count(conversation.size, "member") if conversation.size and not conversation.is_direct else "",
    )
    said = ", ".join(filter(None, facts))
    return (
        f"- {label} {conversation.id}" + (f" [{said}]" if said else "") + (f": {one_line(topic, 250)}" if topic else "")
    )
