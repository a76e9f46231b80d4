"""One line a message, the same in every tool: `09:14 @maya TS [facts]: what she wrote`."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime

from agy_slack.markup.blocks import string
from agy_slack.markup.body import render_body
from agy_slack.markup.clock import day_label
from agy_slack.markup.fence import ROOM, indent
from agy_slack.markup.names import Names, plain_name
from agy_slack.models import Message, field_of, objects
from agy_slack.parse.names import fold
from agy_slack.parse.times import local
from agy_slack.text import count, one_line

# A longer body is cut, and the rest is read with a cursor. Lines count extra, for their indent.
_BODY_LIMIT = 14_000


@dataclass(frozen=True)
class Shown:
    """A message with its IDs turned into names."""

    message: Message
    author: str
    full_name: str
    """Said once a result, where the handle does not spell it."""
    facts: tuple[str, ...]
    body: str

    @property
    def fits(self) -> int:
        """How many characters of the body a list of messages shows."""
        return fitting(self.body, _BODY_LIMIT)

    def excerpt(self) -> str:
        return one_line(self.body, 100)


def fitting(text: str, limit: int) -> int:
    """The length of the start of `text` that takes at most `limit` characters once indented."""
    length = min(len(text), limit)
    while (excess := length + 2 * text.count("\n", 0, length) - limit) > 0:
        length -= max(1, excess // 3)
    return length


def show(message: Message, names: Names) -> Shown:
    return Shown(message, *_author(message, names), _facts(message, names), render_body(message.raw, names))


def _author(message: Message, names: Names) -> tuple[str, str]:
    raw = message.raw
    app = plain_name(string(field_of(raw, "bot_profile", "name")))
    user = string(field_of(raw, "room", "created_by")) or message.user
    if not user:
        name = plain_name(string(raw.get("username"))) or app
        name = name or (plain_name(names.bot(string(raw["bot_id"]))) if raw.get("bot_id") else "")
        return f"{name or 'unknown'} (bot)", ""
    # A person's post through an app has a bot_id too, so only the account says who is a bot.
    label, person = names.person(user), names.people.get(user)
    if person is None or user == names.me:
        return (f"{app} (bot)" if app and person is None else label), ""
    name = plain_name(person.real_name or person.display_name)
    if person.bot:
        return f"{app or name or label} (bot)", ""
    spelled = re.sub(r"\W|_", "", fold(name)) in (re.sub(r"\W|_", "", fold(person.handle)), "you", "bot")
    return label, "" if spelled else name


def _facts(message: Message, names: Names) -> tuple[str, ...]:
    facts = []
    if message.is_broadcast:
        facts.append("also sent to channel")
    if message.raw.get("edited"):
        facts.append("edited")
    if message.raw.get("pinned_to"):
        facts.append("pinned")
    for reaction in objects(message.raw.get("reactions")):
        name = re.sub(r"[^\w+':-]", "", string(reaction.get("name")))
        mine = " incl. you" if names.me in (reaction.get("users") or ()) else ""
        facts.append(f":{name}: {string(reaction.get('count'))}{mine}")
    return tuple(facts)


def replies_fact(total: int, shown: int) -> tuple[str, ...]:
    """Says how many replies a parent has, unless they are all below it."""
    if total <= shown:
        return ()
    return (count(total, "reply", "replies") + (f" with {shown} below" if shown else ""),)


class Transcript:
    """Lays messages out, saying once whatever repeats: the date, and people's full names."""

    def __init__(self, now: datetime) -> None:
        self._now = now
        self._day: date | None = None
        self._introduced: set[str] = set()
        self._lines: list[str] = []

    def heading(self, title: str) -> None:
        self._lines.append(title)

    def day(self, moment: int) -> None:
        """Start a new day, if this is one. Messages from any other day carry their own date."""
        when = local(moment, self._now.tzinfo)
        if when.date() != self._day:
            self._day = when.date()
            self.heading(day_label(when, self._now))

    def add(
        self, shown: Shown, *, prefix: str = "", facts: Iterable[str] = (), link: str = "", excerpt: bool = False
    ) -> None:
        when = local(shown.message.at, self._now.tzinfo)
        day = "" if when.date() == self._day else day_label(when, self._now).partition(" ")[2] + " "
        author = shown.author
        if shown.full_name and author not in self._introduced:
            self._introduced.add(author)
            author += f" ({shown.full_name})"
        fits = shown.fits
        body = shown.excerpt() if excerpt else indent(shown.body[:fits])
        notes = [*facts, *(() if excerpt else shown.facts)]
        if not excerpt and fits < len(shown.body):
            notes.append(f"first {fits:,} of {len(shown.body):,} characters; slack_read this message for the rest")
        # Our words end at the colon, so that a body cannot forge an edit or a reaction.
        header = f"{prefix}{day}{when:%H:%M} {author} {shown.message.ts}{' ' + link if link else ''}"
        opens_block = not excerpt and body.startswith(("```", "| ", "> ", "- ", "1. ", " "))
        separator = ":\n  " if opens_block else ": "
        self._lines.append(header + (f" [{', '.join(notes)}]" if notes else "") + separator + body)

    def __str__(self) -> str:
        return "\n".join(self._lines)


def most_that_fit(total: int, size_of: Callable[[int], int]) -> int:
    """The largest number of items, and at least one, whose size fits a result."""
    if size_of(total) <= ROOM:
        return total
    return max(1, bisect_right(range(1, total), ROOM, key=size_of))


def lines_that_fit(lines: list[str]) -> int:
    return most_that_fit(len(lines), lambda kept: len("\n".join(lines[:kept])))


def least_size(message: Message) -> int:
    """A low estimate of the characters that a message will take, from before its names are known."""
    return 0 if message.is_notice else 30 + min(len(message.raw.get("text") or ""), _BODY_LIMIT) * 3 // 4
