"""The one conversion of outgoing text. What it returns is both what is previewed and what is sent."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from agy_slack import budget
from agy_slack.errors import BadInput, NotFound, Refused, StillLoading
from agy_slack.markup import outgoing
from agy_slack.markup.fence import indent
from agy_slack.markup.markup import from_markdown
from agy_slack.markup.names import Names, at_name, plain_name
from agy_slack.models import Group, Person
from agy_slack.parse.names import MARKS, fold
from agy_slack.text import clean, count, quoted
from agy_slack.tools.catalog import MESSAGE_LIMIT
from agy_slack.wire import Json
from agy_slack.workspace.workspace import Workspace

# Slack refuses an edit whose `text` is longer than 4,000 characters.
_FALLBACK_LIMIT = 3_800
_NAME_LIMIT = 50
_FOLLOWING_WORDS = re.compile(r" ([^\W\d_][\w'’-]*)(?: ([^\W\d_][\w'’-]*))?")


@dataclass(frozen=True)
class Outgoing:
    markdown: str
    mrkdwn: str
    """The same, for notifications and for the places that take no Markdown."""
    mass_pings: list[str]
    details: tuple[str, ...]
    """Who is pinged, every URL, and the names that stay plain text."""
    readable: str
    caveat: str
    """For the receipt, since `write` mode has no preview: the @names that notified nobody."""

    @property
    def fits_mrkdwn(self) -> bool:
        return len(self.mrkdwn) <= _FALLBACK_LIMIT

    def payload(self) -> Json:
        fallback = (
            self.mrkdwn if self.fits_mrkdwn else re.sub(r"(?:<[^>]*|\S{0,200})\Z", "", self.mrkdwn[:_FALLBACK_LIMIT])
        )
        return {"text": fallback, "blocks": [{"type": "markdown", "text": self.markdown}]}

    def preview(self, label: str) -> tuple[str, ...]:
        return *self.details, f"{label}:\n  {indent(self.readable)}"


async def compose(workspace: Workspace, text: str, *, ping_all: bool, untouched: Collection[int] = ()) -> Outgoing:
    """In the `untouched` lines of an edit, a name that was plain text stays so."""
    text = clean(text).strip("\n").rstrip()
    if not text.strip():
        raise BadInput("The text is empty.", "Give something to say.")
    linker = _Linker(workspace, text)
    markdown = await linker.link(untouched)
    if (mass_pings := outgoing.mass_pings(markdown)) and not ping_all:
        raise Refused(
            f"Nothing was sent: {' and '.join(mass_pings)} would notify everyone there.",
            "If the user wants that, use slack_send or slack_edit with ping_all=true. Otherwise take it out.",
        )
    if len(markdown) > MESSAGE_LIMIT:
        what = f"With its mentions the text has {len(markdown):,} characters; the limit is {MESSAGE_LIMIT:,}."
        raise BadInput(what, "Shorten it, or share it as a file with slack_upload.")
    pinged = [linker.pinged.get(key) or f"perhaps {key}, written as text" for key in outgoing.pinged_ids(markdown)]
    details = (
        f"Pings: {', '.join([*mass_pings, *pinged]) or 'nobody'}",
        *(f"Link: {url}" for url in outgoing.urls(markdown)),
        *([f"Plain text, not a mention: {', '.join(sorted(linker.literal))}"] if linker.literal else []),
    )
    unknown = ", ".join(sorted(name for name in linker.literal if name[0] == "@"))
    mrkdwn = outgoing.to_mrkdwn(markdown, linker.tokens)
    return Outgoing(
        markdown,
        mrkdwn,
        mass_pings,
        details,
        linker.readable,
        f"\nNot a mention, so nobody was notified: {unknown}" if unknown else "",
    )


@dataclass(frozen=True)
class _Swap:
    start: int
    length: int
    sent: str
    shown: str


class _Linker:
    def __init__(self, workspace: Workspace, text: str) -> None:
        self._workspace, self._text = workspace, text
        self._lookups = budget.Recent(60)
        self.pinged: dict[str, str] = {}
        self.literal: set[str] = set()
        self.tokens: set[str] = set()
        self.readable = text

    async def link(self, untouched: Collection[int]) -> str:
        candidates = [
            found
            for found in outgoing.candidates(self._text)
            if self._text.count("\n", 0, found.start) not in untouched
            or found.text[0] == "<"
            or found.text[1:] in outgoing.MASS_PINGS
        ]
        if len({candidate.text for candidate in candidates if not candidate.text[1:].isdigit()}) > _NAME_LIMIT:
            raise BadInput(
                f"The text has more than {_NAME_LIMIT} different @ and # names.", "Put lists of them in code."
            )
        sent = self._text
        for swap in reversed(list(filter(None, await budget.together(*map(self._swap, candidates))))):
            self.tokens.add(swap.sent)
            sent = sent[: swap.start] + swap.sent + sent[swap.start + swap.length :]
            self.readable = self.readable[: swap.start] + swap.shown + self.readable[swap.start + swap.length :]
        return sent

    async def _swap(self, candidate: outgoing.Candidate) -> _Swap | None:
        if candidate.text[0] == "<":
            return await self._token(candidate)
        if candidate.text[0] == "#":
            return await self._channel(candidate)
        # The name may run into the sentence: "@maya's", "@maya." or "_@maya_".
        word = candidate.text[1:]
        trimmed = word.rstrip("._-+'’")
        alone = re.sub(f"['’]s$|(?<=[a-zA-Z0-9])[{outgoing.UNSPACED}].*", "", trimmed)
        spellings = list(dict.fromkeys([word.rstrip("."), trimmed, alone]))
        if spellings[-1].lower() in outgoing.MASS_PINGS:
            name = spellings[-1].lower()
            return _Swap(candidate.start, len(name) + 1, f"<!{name}>", f"@{name}")
        for name in [*await self._full_names(candidate), *spellings]:
            written = name + "".join(m for m in MARKS if self._text.startswith(m, candidate.start + 1 + len(name)))
            if found := await self._lookups.get(fold(written), partial(self._who, written)):
                return self._mention(candidate.start, len(written) + 1, found)
        self.literal.add(f"@{spellings[-1]}")
        return None

    async def _full_names(self, candidate: outgoing.Candidate) -> list[str]:
        """`@Alex Kim` means Alex Kim, even where someone else has the handle `alex`."""
        following = _FOLLOWING_WORDS.match(self._text, candidate.start + len(candidate.text))
        words = [candidate.text[1:], *filter(None, following.groups() if following else ())]
        directory = self._workspace.people.directory
        if len(words) > 1 and not words[1].islower():
            await directory.settle(lambda: directory.complete, seconds=2)
        names = (re.sub("['’]s$", "", " ".join(words[:length])) for length in range(len(words), 1, -1))
        found = [name for name in names if self._workspace.people.cached(name)]
        if not found and len(words) > 1 and " ".join(words[:2]).istitle() and not directory.complete:
            whole = quoted(f"@{words[0]} {words[1]}")
            raise directory.unfinished(f"{whole} cannot be checked yet", "Write the exact @handle, in lower case.")
        return found

    async def _who(self, name: str) -> Person | Group | None:
        people = self._workspace.people
        if name.lower() == "me":
            return None
        if not people.owns_handle(name) and (group := await people.group(name)):
            return group
        with suppress(NotFound):
            return await people.resolve(f"@{name}", verify=True)
        return None

    def _mention(self, start: int, length: int, found: Person | Group) -> _Swap:
        if isinstance(found, Group):
            self.pinged[found.id] = f"@{found.handle} ({count(len(found.members), 'person', 'people')})"
            return _Swap(start, length, f"<!subteam^{found.id}>", f"@{found.handle}")
        if found.id == self._workspace.me.id and self._text.startswith(" (you)", start + length):
            length += len(" (you)")
        name = plain_name(found.real_name)
        self.pinged[found.id] = at_name(found, "") + (f" ({name})" if name else "")
        return _Swap(start, length, f"<@{found.id}>", f"@{found.handle}")

    async def _channel(self, candidate: outgoing.Candidate) -> _Swap | None:
        name = candidate.text[1:].rstrip("_-")
        if name.isdigit():
            return None
        with suppress(NotFound, StillLoading):  # A channel link pings nobody, so an unchecked one can stay text.
            channel = await self._lookups.get(f"#{fold(name)}", lambda: self._workspace.places.channel(name))
            return _Swap(candidate.start, len(name) + 1, f"<#{channel.id}>", f"#{channel.name}")
        self.literal.add(f"#{name}")
        return None

    async def _token(self, candidate: outgoing.Candidate) -> _Swap | None:
        start, token, people = candidate.start, candidate.text, self._workspace.people
        target, _, label = token[1:-1].partition("|")
        found: Person | Group | None
        if target[0] == "@":
            found = await people.fetch(target[1:])
        elif target.startswith("!subteam^"):
            found = next((group for group in await people.groups() if group.id == target.partition("^")[2]), None)
        elif target[0] == "#":
            if channel := await self._workspace.conversations.get(target[1:]):
                return _Swap(start, len(token), f"<#{channel.id}>", (await self._workspace.places.of(channel)).label)
            return _Swap(start, len(token), token, token)  # Perhaps a private channel that others can see.
        elif target[0] == "!":
            return _Swap(start, len(token), token, from_markdown(token, Names("", self._workspace.zone)))
        else:
            return _Swap(start, len(token), f"[{label}]({target})", f"[{label}]({target})")
        if found is None:
            raise BadInput(f"Nothing was sent: {quoted(token)} is nobody in this workspace.", "Write @handle instead.")
        return self._mention(start, len(token), found)
