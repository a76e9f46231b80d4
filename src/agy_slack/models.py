"""The few things that every layer talks about, parsed from Slack's JSON."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from agy_slack.text import one_line
from agy_slack.wire import Json

Kind = Literal["public", "private", "dm", "group"]

YOU, EXTERNAL, DEACTIVATED = " (you)", " (external)", " (deactivated)"


def objects(value: Any) -> list[Json]:
    """The objects in a JSON array that may be absent."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def field_of(value: Any, *path: str) -> Any:
    """A nested field, or None where Slack left any part of the path out."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _name(value: Any) -> str:
    return one_line(value, 250) if isinstance(value, str) else ""


def _tabs(properties: Any) -> tuple[str, ...]:
    holders = [field_of(properties, "canvas"), field_of(properties, "meeting_notes")]
    holders += [tab.get("data") for tab in objects(field_of(properties, "tabs"))]
    return tuple(dict.fromkeys(filter(None, (field_of(holder, "file_id") for holder in holders))))


def micros(ts: str | None) -> int:
    """A ts as whole microseconds, which compare exactly where floats would not."""
    seconds, _, fraction = (ts or "0").partition(".")
    return int(seconds + fraction[:6].ljust(6, "0"))


def as_ts(moment: int) -> str:
    return f"{moment // 1_000_000}.{moment % 1_000_000:06d}"


def message_key(channel: str, at: int) -> str:
    return f"{channel} {at}"


@dataclass(frozen=True)
class Identity:
    id: str
    handle: str
    team: str
    team_id: str
    org_id: str
    url: str
    is_bot: bool
    scopes: frozenset[str] | None
    """None when Slack did not say."""
    is_org_wide: bool = False
    other_teams: int = 0
    """How many more workspaces the token spans. Nothing is listed or searched in those."""

    def may_use(self, scope: str) -> bool:
        return self.scopes is None or scope in self.scopes


@dataclass(frozen=True)
class Person:
    id: str
    handle: str
    real_name: str = ""
    display_name: str = ""
    deleted: bool = False
    bot: bool = False
    external: bool = False
    is_me: bool = False
    title: str = ""
    # The rest is never cached, so it is filled in only on a person who was just fetched.
    email: str = ""
    zone: str = ""
    status_emoji: str = ""
    status_text: str = ""
    status_until: int = 0

    @classmethod
    def parse(cls, raw: Json, home: Identity) -> Self:
        profile = raw.get("profile") or {}
        bot = bool(raw.get("is_bot")) or raw["id"] in ("USLACKBOT", "USLACK")
        teams = {raw.get("team_id"), field_of(raw, "enterprise_user", "enterprise_id")} - {None, ""}
        is_from_elsewhere = bool(teams) and not bot and teams.isdisjoint({home.team_id, home.org_id})
        return cls(
            id=raw["id"],
            handle=_name(raw.get("name")) or raw["id"],
            real_name=_name(profile.get("real_name") or raw.get("real_name")),
            display_name=_name(profile.get("display_name")),
            deleted=bool(raw.get("deleted")),
            bot=bot,
            external=bool(raw.get("is_stranger")) or is_from_elsewhere,
            is_me=raw["id"] == home.id,
            title=_name(profile.get("title")),
            email=profile.get("email") or "",
            zone=raw.get("tz") or "",
            status_emoji=profile.get("status_emoji") or "",
            status_text=profile.get("status_text") or "",
            status_until=profile.get("status_expiration") or 0,
        )

    @property
    def label(self) -> str:
        """What results print, and what every tool takes back."""
        if self.is_me:
            return f"@{self.handle}{YOU}"
        if self.deleted:
            return f"@{self.handle}{DEACTIVATED}"
        return f"@{self.handle}{EXTERNAL if self.external else ''}"


@dataclass(frozen=True)
class Group:
    id: str
    handle: str
    members: tuple[str, ...]


@dataclass(frozen=True)
class Conversation:
    id: str
    name: str
    kind: Kind
    archived: bool = False
    partner: str = ""
    """The other person in a DM."""
    shared: bool = False
    """Whether people outside the organisation can see it."""
    size: int | None = None
    member: bool | None = None
    topic: str = ""
    """Or its purpose, where it has none."""
    own_topic: str = ""
    last_read: int | None = None
    latest: int | None = None
    """The newest message. Slack gives it for DMs only."""
    tabs: tuple[str, ...] = ()
    """The IDs of its own canvases and lists."""
    is_general: bool = False

    @classmethod
    def parse(cls, raw: Json) -> Self:
        # The flags decide: an ID that starts with C may be private, or a group DM.
        kind: Kind = "public"
        if raw.get("is_im") or raw["id"].startswith("D"):
            kind = "dm"
        elif raw.get("is_mpim"):
            kind = "group"
        elif raw.get("is_private") or raw.get("is_group"):
            kind = "private"
        latest = field_of(raw, "latest", "ts")
        return cls(
            id=raw["id"],
            name=_name(raw.get("name")),
            kind=kind,
            archived=bool(raw.get("is_archived")),
            # A search hit gives a DM's partner as its name.
            partner=(raw.get("user") or raw.get("name") or "") if kind == "dm" else "",
            shared=bool(raw.get("is_ext_shared") or raw.get("is_pending_ext_shared")),
            size=raw.get("num_members"),
            member=raw.get("is_member"),
            topic=field_of(raw, "topic", "value") or field_of(raw, "purpose", "value") or "",
            own_topic=field_of(raw, "topic", "value") or "",
            last_read=micros(raw["last_read"]) if "last_read" in raw else None,
            latest=micros(latest) if latest else None,
            tabs=_tabs(raw.get("properties")),
            is_general=bool(raw.get("is_general")),
        )

    @property
    def is_direct(self) -> bool:
        return self.kind in ("dm", "group")

    @property
    def handles(self) -> list[str]:
        """A group DM's people, which Slack spells into its name: `mpdm-ann--bo--cy-1`."""
        return self.name.removeprefix("mpdm-").rpartition("-")[0].split("--") if self.name.startswith("mpdm-") else []


@dataclass(frozen=True)
class Place:
    """A conversation, or the people of a DM that may not exist yet."""

    label: str
    conversation: Conversation | None
    people: tuple[Person, ...] = ()

    @property
    def has_outsiders(self) -> bool:
        is_shared = self.conversation is not None and self.conversation.shared
        return is_shared or any(person.external for person in self.people)


_NOTICES = frozenset({"channel_join", "channel_leave", "group_join", "group_leave"})


@dataclass(frozen=True, eq=False)
class Message:
    """Slack's JSON stays whole, since only the renderer knows every shape."""

    raw: Json
    at: int
    """The ts, in microseconds."""
    root: int
    """The `at` of its thread's parent, or its own."""

    @classmethod
    def parse(cls, raw: Json, thread_ts: str | None = None) -> Self:
        return cls(raw, micros(raw.get("ts")), micros(raw.get("thread_ts") or thread_ts or raw.get("ts")))

    @property
    def ts(self) -> str:
        return as_ts(self.at)

    @property
    def user(self) -> str:
        return self.raw.get("user") or field_of(self.raw, "comment", "user") or ""

    @property
    def is_reply(self) -> bool:
        return self.root != self.at

    @property
    def is_broadcast(self) -> bool:
        return self.raw.get("subtype") == "thread_broadcast"

    @property
    def quoted_parent(self) -> Message | None:
        """History gives one with a reply that was also sent to the channel."""
        return Message.parse(self.raw["root"]) if field_of(self.raw, "root", "ts") else None

    @property
    def is_notice(self) -> bool:
        return self.raw.get("subtype") in _NOTICES and not self.reply_count

    @property
    def is_tombstone(self) -> bool:
        """What stands in for a deleted parent while it has replies."""
        return self.raw.get("subtype") == "tombstone"

    @property
    def reply_count(self) -> int:
        return 0 if self.is_reply else self.raw.get("reply_count") or 0

    def replied_since(self, moment: int) -> bool:
        latest = self.raw.get("latest_reply")
        return bool(self.reply_count) and (not latest or micros(latest) >= moment)

    def reactions_by(self, user: str) -> list[str]:
        reactions = objects(self.raw.get("reactions"))
        return [str(reaction.get("name")) for reaction in reactions if user in (reaction.get("users") or ())]


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    fix: str = ""


@dataclass(frozen=True)
class Scheduled:
    """A message that is waiting to be sent."""

    id: str
    channel: str
    at: int
    text: str
    """Slack lists only the fallback text, which for a long message is its start."""


class ApiArgument(NamedTuple):
    name: str
    type: str
    is_required: bool
    is_comma_separated: bool


class ApiMethod(NamedTuple):
    name: str
    summary: str
    arguments: tuple[ApiArgument, ...]
    only_reads: bool
    guarded_by: str
    """The tool to use instead, if any."""
    why_closed: str
