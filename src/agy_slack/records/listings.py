"""People, conversations, and the user's own account."""

from typing import NamedTuple

from agy_slack.config.model import Settings
from agy_slack.errors import Problem
from agy_slack.frozen import frozen
from agy_slack.models import Check, Conversation, Identity, Person
from agy_slack.records.messages import FileFacts
from agy_slack.records.pages import Page, Record


class ListedConversation(NamedTuple):
    conversation: Conversation
    label: str
    topic: str
    is_joined: bool


class Bookmark(NamedTuple):
    title: str
    link: str


class Attached(NamedTuple):
    conversation_id: str
    documents: tuple[FileFacts, ...]
    """Its canvases and lists."""
    bookmarks: tuple[Bookmark, ...]
    why_no_bookmarks: Problem | None


@frozen
class ConversationList(Page):
    conversations: tuple[ListedConversation, ...]
    workspace: str
    query: str
    attached: Attached | None = None
    """For the one that the query means."""

    lists = ("conversations",)


class Membership(NamedTuple):
    """The channel or user group that a list of people is from."""

    label: str
    ids: frozenset[str]


@frozen
class PeopleList(Page):
    people: tuple[Person, ...]
    query: str
    among: Membership | None
    similar: tuple[Person, ...] = ()

    lists = ("people",)


NO_END = 9_999_999_999_000_000
"""The end of a pause that lasts until the person lifts it."""


class Presence(NamedTuple):
    is_active: bool | None = None
    quiet_from: int = 0
    quiet_until: int = 0
    """Their present or next stretch of do-not-disturb."""

    def is_quiet_at(self, moment: int) -> bool:
        return self.quiet_from <= moment < self.quiet_until


@frozen
class Profile(Record):
    person: Person
    presence: Presence
    channels: tuple[Conversation, ...] | None
    """Those in common with the user. None if they could not be listed."""
    similar: tuple[Person, ...] = ()


@frozen
class Account(Record):
    me: Identity
    workspace: str
    settings: Settings
    warnings: tuple[Check, ...]


class Status(NamedTuple):
    emoji: str = ""
    text: str = ""
    until: int = 0
    """A moment, or 0 for no end."""

    @classmethod
    def of(cls, person: Person) -> Status:
        return cls(person.status_emoji, person.status_text, person.status_until * 1_000_000)

    @property
    def is_set(self) -> bool:
        return bool(self.emoji or self.text)


@frozen
class OwnStatus(Record):
    status: Status
    snoozed_until: int | None


@frozen
class Diagnosis(Record):
    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        return all(check.status != "fail" for check in self.checks)
