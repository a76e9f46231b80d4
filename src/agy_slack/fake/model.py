"""The records that the fake keeps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from agy_slack.wire import Json

TEAM_ID = "T0NORTHSTAR"
OUTSIDE_TEAM_ID = "T0OUTSIDE"
APP_ID = "A0AGYSLACK"
APP_BOT_ID = "B0AGYSLACK"
FILE_HOST = "https://files.slack.com"
FOUNDED = 1_600_000_000
CANVAS_TYPE, LIST_TYPE = "application/vnd.slack-docs", "application/vnd.slack-list"
NEVER_READ = "0000000000.000000"
DAY = 86_400

Kind = Literal["public_channel", "private_channel", "im", "mpim"]
MarkerFault = Literal["missing", "stuck", "ahead"]
SCOPE_FAMILY: dict[str, str] = {"public_channel": "channels", "private_channel": "groups", "im": "im", "mpim": "mpim"}

_COMMON_SCOPES = frozenset(
    {f"{family}:{access}" for family in SCOPE_FAMILY.values() for access in ("read", "history")}
    | {f"{subject}:read" for subject in ("users", "users.profile", "usergroups", "pins", "files", "team")}
    | {f"{subject}:read" for subject in ("bookmarks", "canvases", "lists", "dnd", "emoji")}
    | {"bookmarks:write", "canvases:write"}
    | {f"{subject}:write" for subject in ("chat", "groups", "im", "mpim", "reactions", "pins", "files")}
    | {"users:read.email"}
)
USER_SCOPES = _COMMON_SCOPES | {"channels:write", "search:read", "users.profile:write"}
USER_SCOPES |= {"dnd:write", "todos:read", "todos:write"}
BOT_SCOPES = _COMMON_SCOPES | {"channels:manage", "channels:join"}


def format_ts(seconds: float) -> str:
    """Every ts has one width, so that sorting the strings sorts by time."""
    return f"{seconds:017.6f}"


class Failure(Exception):
    """Becomes an `ok: false` answer."""

    def __init__(self, code: str, **details: Any) -> None:
        super().__init__(code)
        self.body: Json = {"ok": False, "error": code, **details}


def invalid_arguments(reason: str) -> Failure:
    return Failure("invalid_arguments", response_metadata={"messages": [f"[ERROR] {reason}"]})


@dataclass
class Quirks:
    """Ways in which some real workspaces behave, or might."""

    search_lag: float = 0
    search_merges_within: float = 0
    """Of hits in one conversation that are fewer seconds apart than this, only the first is given."""
    search_hides_bots: bool = False
    search_longest_query: int | None = None
    search_takes_one_place: bool = False
    """Of several `in:` terms, only the last counts."""
    search_rejects_date_only: bool = False
    search_ignores_negation: bool = False
    search_misreads: tuple[str, ...] = ()
    """Terms that start with one of these match nothing: `to:`, `<@` or `<!subteam`, say."""
    search_empties_date_only: bool = False
    channel_markers: MarkerFault | None = None
    dm_markers: MarkerFault | None = None
    thread_markers: MarkerFault | None = None
    file_hits_lack_places: bool = False
    history_cap: bool = False
    """15 messages a page. A `Network` adds the other half: one call a minute."""
    unlisted_group_dms: float = 0
    """The share of them that the user's list of conversations leaves out."""
    burst: float = 1
    """How many minutes' allowance a `Network` lets through at once."""
    free_plan_days: int | None = None
    scopes_header: bool = True
    page_size: int | None = None
    empty_pages: bool = False
    edit_block_mismatch: bool = False
    blocks_size_limit: int = 13_200

    @classmethod
    def harsh(cls, burst: float = 0.6) -> Quirks:
        """Every weakness that has been reported of Slack's search and lists, at once."""
        return cls(
            search_lag=300,
            search_merges_within=60,
            search_hides_bots=True,
            search_longest_query=1000,
            file_hits_lack_places=True,
            unlisted_group_dms=0.25,
            burst=burst,
        )


@dataclass(frozen=True)
class Call:
    method: str
    params: Mapping[str, str]
    ok: bool
    """Whether it took effect, whatever the caller heard."""


@dataclass(slots=True)
class User:
    id: str
    handle: str
    real_name: str
    display_name: str = ""
    email: str = ""
    title: str = ""
    tz: str = "UTC"
    deleted: bool = False
    admin: bool = False
    external: bool = False
    bot_id: str = ""
    status_text: str = ""
    status_emoji: str = ""
    status_expiration: int = 0
    away: bool = False
    snoozed_until: int = 0
    quiet_hours: tuple[int, int] = (0, 0)
    """The next stretch of their do-not-disturb schedule."""


@dataclass
class Token:
    user: User
    bot: bool
    scopes: frozenset[str]
    revoked: bool = False
    expires_at: float | None = None
    teams: tuple[tuple[str, str], ...] | None = None
    """For a token that spans an organisation, its workspaces' IDs and names."""


@dataclass(slots=True)
class Conversation:
    id: str
    kind: Kind
    name: str = ""
    topic: str = ""
    purpose: str = ""
    archived: bool = False
    shared: bool = False
    posting: Literal["anyone", "admins", "threads"] = "anyone"
    created: int = FOUNDED
    members: dict[str, None] = field(default_factory=dict)
    """A set that keeps the order of joining."""
    messages: dict[str, Json] = field(default_factory=dict)
    timeline: list[str] = field(default_factory=list)
    """The ts of each message that history shows, oldest first."""
    threads: dict[str, list[str]] = field(default_factory=dict)
    last_read: dict[str, str] = field(default_factory=dict)
    thread_read: dict[tuple[str, str], str] = field(default_factory=dict)
    """By parent ts and user."""
    unfollowed: set[tuple[str, str]] = field(default_factory=set)
    canvas: str = ""
    bookmarks: list[Json] = field(default_factory=list)

    @property
    def is_public(self) -> bool:
        return self.kind == "public_channel"

    @property
    def is_direct(self) -> bool:
        return self.kind in ("im", "mpim")

    def visible_to(self, user_id: str) -> bool:
        return self.is_public or user_id in self.members

    def other_member(self, user_id: str) -> str:
        return next((member for member in self.members if member != user_id), user_id)


@dataclass
class File:
    info: Json
    data: bytes
    shares: list[tuple[Conversation, str]] = field(default_factory=list)
    deleted: bool = False
    tab_of: Conversation | None = None
    """A conversation's own canvas, which is in no message."""
    items: list[Json] = field(default_factory=list)
    """A list's."""
    captions: str = ""
    """A clip's, as WebVTT."""

    @property
    def places(self) -> list[Conversation]:
        return [place for place, _ in self.shares] + ([self.tab_of] if self.tab_of else [])

    def visible_to(self, user_id: str) -> bool:
        return self.info["user"] == user_id or any(place.visible_to(user_id) for place in self.places)


@dataclass
class Upload:
    """A file between `files.getUploadURLExternal` and `files.completeUploadExternal`."""

    user_id: str
    name: str
    length: int
    data: bytes | None = None


@dataclass
class Scheduled:
    channel_id: str
    user_id: str
    post_at: int
    created: int
    thread: str | None
    fields: Json
    listed: bool = True
