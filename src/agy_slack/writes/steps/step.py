"""What every step can do: check itself again, perform itself, and be taken back."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from agy_slack.errors import BadInput, Refused, SlackRefusal
from agy_slack.frozen import frozen
from agy_slack.models import Conversation, Identity, Message, Place
from agy_slack.records.log import LoggedStep
from agy_slack.records.messages import ShownMessage
from agy_slack.wire import Json
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.credentials import Credential, credential_in
from agy_slack.writes.draft import Draft

SCOPE_FAMILIES = {"public": "channels", "private": "groups", "dm": "im", "group": "mpim"}


class Effect(NamedTuple):
    """What a step left in Slack."""

    conversation: Conversation | None = None
    """Where, for a step that could not know it beforehand: a first DM, or a new channel."""
    message: Message | None = None
    ref: str = ""
    id: str = ""
    """Of a file or a scheduled message."""
    link: str = ""
    was_already_so: bool = False
    may_not_hold: bool = False
    """Slack said yes, but has been seen to go back on that."""
    answer: Json | None = None
    """Slack's own, where that is the point of the step."""


class Evidence(NamedTuple):
    """What Slack shows after an unknown outcome."""

    place: Place
    own_messages: list[ShownMessage]


class ChangedSincePreview(Refused):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"Nothing was done: {what} has changed since the preview.", "Make the call again for a new one."
        )


class PartlyDone(SlackRefusal):
    """Slack did some of a step and refused the rest."""


class Undoing(NamedTuple):
    """How a step that was done is taken back."""

    steps: Sequence[Step]
    change: str = ""
    """What has happened to it in Slack since, which the person must see first."""


class CannotUndo(BadInput):
    code = "cannot_undo"


@frozen
class Step(ABC):
    kind: ClassVar[str]
    scope: ClassVar[str] = ""
    runs_in_order: ClassVar[bool] = True
    """Otherwise it may run beside its neighbours of the same sort."""
    adds_something: ClassVar[bool] = False
    """Whether doing it twice leaves two."""
    is_seen_by_others: ClassVar[bool] = True
    why_final: ClassVar[str] = "Slack has no way to take it back."

    needs: Step | None = None
    """An earlier step that must be done first."""
    undoes: str = ""
    """The address in the log of the step that it takes back."""

    @property
    def where(self) -> Place | None:
        """The gate holds it against the rules, and against Slack after an approval."""
        return None

    @property
    def places(self) -> list[Place]:
        """Everywhere that it shows."""
        return [self.where] if self.where else []

    @property
    def needs_membership(self) -> bool:
        return False

    @property
    def needs_open_channel(self) -> bool:
        return True

    @property
    def opens_the_way(self) -> bool:
        """Whether it lets later steps write in its channel."""
        return False

    @property
    def log_kind(self) -> str:
        return self.kind

    def subject(self, me: Identity) -> object:
        """What it changes. One plan may change each thing once."""
        return self.fingerprint(me)

    @property
    @abstractmethod
    def identity(self) -> tuple[object, ...]:
        """With the kind and the place, equal for two attempts at the same write, however they were spelled."""

    @abstractmethod
    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        """Sends exactly what was previewed."""

    def scopes(self, me: Identity) -> list[str]:
        return [self.scope] if self.scope else []

    @property
    def outgoing(self) -> Draft | None:
        """The text that it sends."""
        return None

    def credential(self) -> Credential | None:
        """One in what it sends, which marks may have split in its arguments."""
        return credential_in(self.outgoing.plain_text.encode(), "the text") if self.outgoing else None

    async def recheck(self, workspace: Workspace) -> None:
        """Raises if something that the preview showed, other than the place, has changed."""
        return

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        """Whether nothing has changed or undone it since."""
        return True

    def facts(self, effect: Effect) -> Json:
        """What `undo` will need. It goes into the log, so it holds no text."""
        return {}

    @property
    def keepsake(self) -> object:
        """The text that `undo` will need, which stays in memory."""
        return None

    @classmethod
    async def undo(cls, workspace: Workspace, done: LoggedStep) -> Undoing:
        raise CannotUndo(cls.why_final)

    def in_new_channel(self, channel: Conversation) -> Step:
        """The same step, once the channel that it `needs` exists."""
        return self

    async def has_twin(self, workspace: Workspace, since: int) -> bool:
        """Whether Slack already has what this would add a second time."""
        return False

    async def evidence(self, workspace: Workspace, since: int) -> Evidence | None:
        return None

    def fingerprint(self, me: Identity) -> str:
        place = self.where
        target: object = None
        if place and place.people:  # A first DM has no ID until it is opened.
            target = sorted(person.id for person in place.people)
        elif place and place.conversation:
            target = place.conversation.id
        return hashlib.sha256(ascii((me.team_id, me.id, self.kind, target, self.identity)).encode()).hexdigest()


def channel_scope(conversation: Conversation | None, me: Identity) -> str:
    """For changing a conversation itself, or its read marker."""
    scope = f"{SCOPE_FAMILIES[conversation.kind if conversation else 'dm']}:write"
    return "channels:manage" if me.is_bot and scope == "channels:write" else scope


def is_stand_in(conversation: Conversation) -> bool:
    """A channel that a plan has still to create has an ID with a space, which no ID from Slack has."""
    return " " in conversation.id


async def logged_place(workspace: Workspace, done: LoggedStep) -> Place:
    return await workspace.conversations.place(f"<#{done.channel}>", writing=True)


def kept[T](workspace: Workspace, done: LoggedStep, kind: type[T]) -> T:
    keepsake = workspace.log.keepsake(done)
    if not isinstance(keepsake, kind):
        raise CannotUndo("The earlier text is never stored, so only the server that made the change can put it back.")
    return keepsake


def checksum(*parts: object) -> str:
    """It shows that some text has changed, and is too short to test a guess at that text against."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:6]
