"""The shape of `--json` output. The published schema is generated from these types."""

from typing import Any, Literal, NotRequired, TypedDict

FORMAT: Literal[1] = 1
Section = Literal["dms", "mentions", "everyone", "threads", "channels", "no_answer_needed"]


class Conversation(TypedDict):
    id: str | None
    """Null for a DM that does not exist yet."""
    name: str
    """As any command takes it: `#eng`, `@maya` or `@li,@maya`."""
    kind: Literal["public", "private", "dm", "group"]


class ListedConversation(Conversation):
    topic: str
    joined: bool
    archived: bool
    shared: bool
    """Whether people outside the organisation can see it."""
    members: int | None
    documents: NotRequired[list[File]]
    """Its canvases and lists, for the one conversation that a query means."""
    bookmarks: NotRequired[list[Bookmark]]


class Bookmark(TypedDict):
    title: str
    link: str


class Author(TypedDict):
    id: str
    handle: str | None
    name: str
    bot: bool


class Reaction(TypedDict):
    emoji: str
    count: int
    mine: bool
    by: list[str]
    """The handles of the first few others who gave it."""


class File(TypedDict):
    id: str
    name: str
    mimetype: str
    size: int | None
    link: str


class Message(TypedDict):
    ref: str
    """Names it in any command. The ts, where there is no state to record a reference in."""
    ts: str
    thread_ts: str | None
    """Its thread's parent: its own ts for a parent with replies, and null outside a thread."""
    time: str
    """ISO 8601, with the offset."""
    conversation: Conversation
    author: Author
    text: str
    """Whole, as Markdown that `edit` takes back."""
    link: str
    reactions: list[Reaction]
    files: list[File]
    reply_count: int
    last_reply_time: str | None
    edited: bool
    pinned: bool
    section: NotRequired[Section]
    """In unreads."""
    may_be_read: NotRequired[bool]
    from_search: NotRequired[bool]


class Scheduled(TypedDict):
    id: str
    time: str
    conversation: Conversation
    text: str
    text_is_cut: bool


class Status(TypedDict):
    emoji: str
    text: str
    until: str | None


class Person(TypedDict):
    id: str
    handle: str
    name: str
    display_name: str
    deactivated: bool
    external: bool
    bot: bool
    title: str | None
    """This and the rest are null where Slack has none, or the list was too long to fetch each profile."""
    email: str | None
    zone: str | None
    status: Status | None
    channels: NotRequired[list[Conversation]]
    """In common with the user, when one person was found."""
    presence: NotRequired[Literal["active", "away"]]
    dnd_until: NotRequired[str]


class MatchedLine(TypedDict):
    number: int
    text: str
    match: bool
    """False for a line of context."""


class FoundFile(File):
    title: str
    time: str
    owner: str | None
    """Their handle."""
    conversations: list[Conversation]


class FileContent(File):
    kind: str
    """In words, such as `PDF, 12 pages`."""
    lines: list[MatchedLine] | None
    """With `--find`, in place of the text."""
    text: str | None
    image: str | None
    """In base64."""
    image_type: str | None


class Account(TypedDict):
    id: str
    handle: str
    bot: bool
    workspace: str
    workspace_id: str
    url: str
    profile: str | None
    demo: bool
    mode: Literal["readonly", "confirm", "write"]
    zone: str
    time: str


class Check(TypedDict):
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    fix: str


class Window(TypedDict):
    since: str | None
    latest: str | None
    zone: str


class Coverage(TypedDict):
    checked: int
    total: int
    age: int
    """In seconds, of the oldest read marker that was reused from an earlier scan."""


class Backlog(TypedDict):
    """A conversation's unread messages that are only counted. `--all` gives them."""

    conversation: Conversation
    count: int
    urgent: int
    """Of those, how many are DMs, mentions or in the user's threads."""
    exact: bool
    since: str | None
    busiest_thread: Message | None


class Total(TypedDict):
    count: int
    """Of top-level messages in the window, or of hits."""
    exact: bool


class Period(TypedDict):
    start: str
    count: int
    from_bots: int


class Share(TypedDict):
    id: str | None
    name: str
    count: int


class Thread(TypedDict):
    parent: Message
    last_reply: Message | None


class Run(TypedDict):
    first: Message
    count: int
    until: str


class Overview(TypedDict):
    counted: int
    counted_from: str | None
    """Set when older messages were not counted."""
    threads_not_opened: int
    period_seconds: int
    periods: list[Period]
    conversations: list[Share]
    speakers: list[Share]
    companions: list[Share]
    threads: list[Thread]
    runs: list[Run]
    landmarks: list[Message]


class Gap(TypedDict):
    kind: str
    message: str


class Error(TypedDict):
    code: str
    """Ours, such as `not_found`, `ambiguous` or `refused`, or Slack's own."""
    message: str
    fix: str
    candidates: NotRequired[list[Person | Conversation]]


class Step(TypedDict):
    kind: str
    outcome: Literal["pending", "done", "not_done", "unknown"]
    summary: str
    conversation: Conversation | None
    text: NotRequired[str]
    pings: NotRequired[list[str]]
    urls: NotRequired[list[str]]
    ref: NotRequired[str]
    ts: NotRequired[str]
    link: NotRequired[str]
    id: NotRequired[str]
    """Of a file, a scheduled message or a channel."""
    answer: NotRequired[dict[str, Any]]
    """Slack's own, for `api`."""
    warnings: NotRequired[list[str]]
    error: NotRequired[Error]


class LoggedStep(TypedDict):
    kind: str
    outcome: Literal["done", "unchanged", "not_done", "unknown"]
    undone: bool
    conversation: str | None
    """As it was called then. Null for a step that is in none, or where the rules hide it."""
    conversation_id: str | None
    link: str | None


class LogEntry(TypedDict):
    id: str
    time: str
    tool: str
    client: str
    steps: list[LoggedStep]


class LaterItem(TypedDict):
    id: str
    title: str
    due: str | None
    snoozed_until: str | None
    conversation: Conversation | None
    ref: str | None
    link: str | None


class MethodArgument(TypedDict):
    name: str
    type: str
    required: bool


class Method(TypedDict):
    name: str
    summary: str
    reads: bool
    refused: bool
    arguments: list[MethodArgument]


class ConfigFile(TypedDict):
    path: str
    client: str | None
    changed: bool
    backup: str | None
    diff: str | None


class Scene(TypedDict):
    question: str
    tool: str
    arguments: dict[str, Any]
    result: str


class Content(TypedDict, total=False):
    messages: list[Message]
    """Oldest first for a conversation. Otherwise in the order of the result."""
    parents: list[Message]
    """Of replies whose parent is not among the messages."""
    conversation: Conversation
    conversations: list[ListedConversation]
    people: list[Person]
    scheduled: list[Scheduled]
    file: FileContent
    found_files: list[FoundFile]
    saved: str
    """The path that `--save` or `bundle` wrote."""
    account: Account
    own_status: Status | None
    window: Window
    total: Total
    loosened_to: str
    """What ran in place of a query that had no hits."""
    overview: Overview
    wait_cursor: str
    """After `--wait`: the cursor that waits for the next message."""
    coverage: Coverage
    backlogs: list[Backlog]
    status: Literal["previewed", "done", "partial", "unknown"]
    """Of a write. One of which nothing was done has only `error` and its `steps`."""
    steps: list[Step]
    preview: str
    warnings: list[str]
    entry: str
    """The write's ID in the log."""
    entries: list[LogEntry]
    later: list[LaterItem]
    methods: list[Method]
    answer: dict[str, Any]
    """Slack's own, whole, for a method of `api` that only reads."""
    dnd_until: str | None
    ok: bool
    checks: list[Check]
    server: str
    files: list[ConfigFile]
    next_steps: list[str]
    dry_run: bool
    scenes: list[Scene]
    url: str
    """Where `serve --http` listens."""
    script: str
    """From `completion`."""
    error: Error


class Output(Content):
    """What an agy-slack command prints with `--json`."""

    format: Literal[1]
    complete: bool
    """Whether this is everything."""
    gaps: list[Gap]
    cursor: str | None
