"""What every step can do: check itself again, perform itself, and give its inverse."""

import hashlib
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from agy_slack.errors import Refused
from agy_slack.frozen import frozen
from agy_slack.models import Conversation, Identity, Message, Place
from agy_slack.records.messages import ShownMessage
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


class Evidence(NamedTuple):
    """What Slack shows after an unknown outcome."""

    place: Place
    own_messages: list[ShownMessage]


class ChangedSincePreview(Refused):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"Nothing was done: {what} has changed since the preview.", "Make the call again for a new one."
        )


@frozen
class Step(ABC):
    kind: ClassVar[str]
    scope: ClassVar[str] = ""
    needs_membership: ClassVar[bool] = False
    runs_in_order: ClassVar[bool] = True
    """Otherwise it may run beside its neighbours of the same sort."""

    needs: "Step | None" = None
    """An earlier step that must be done first."""

    @property
    def where(self) -> Place | None:
        """The gate holds it against the rules, and against Slack after an approval."""
        return None

    @property
    @abstractmethod
    def identity(self) -> tuple[object, ...]:
        """With the kind and the place, equal for two attempts at the same write, however they were spelled."""

    @abstractmethod
    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        """Sends exactly what was previewed."""

    def scopes(self, me: Identity) -> list[str]:
        return [self.scope]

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

    async def inverse(self, workspace: Workspace, effect: Effect) -> "Step | None":
        """The step that takes it back, if any can."""
        return None

    def in_new_channel(self, channel: Conversation) -> "Step":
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
