"""Which person or channel a name means. Only equality picks; scores merely suggest."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from agy_slack.models import Person
from agy_slack.parse.links import Link, parse_link

USER_ID = re.compile(r"[UW][A-Z0-9]{1,20}")
CHANNEL_ID = re.compile(r"[CDG][A-Z0-9]{1,20}")

EXTERNAL, DEACTIVATED = MARKS = " (external)", " (deactivated)"

_EMAIL = re.compile(r"(?:<mailto:)?([^\s@<>|,]+@[^\s@<>|,]+\.[^\s@<>|,]+)(?:\|[^>]*)?>?")
_WITH_FULL_NAME = re.compile(r"(.+) \(([^()]+)\)")
_TOKEN = re.compile(r"<([@#])([A-Z0-9]+)(?:\|[^>]*)?>")
# Latin accents only: the marks of other scripts tell letters apart. Some letters have no decomposed form.
_FOLDS = dict.fromkeys(range(0x300, 0x370), "") | {
    ord(letter): plain
    for letter, plain in zip("øłđðıæœþ’ʼ‘", ["o", "l", "d", "d", "i", "ae", "oe", "th", "'", "'", "'"], strict=True)
}


def fold(name: str) -> str:
    if not name.isascii():
        name = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", name.casefold()).translate(_FOLDS))
    return " ".join(name.lower().split())


def keys_of(person: Person) -> set[str]:
    """Everything that may stand for this person: handle, whole names and first names."""
    names = [fold(person.real_name), fold(person.display_name)]
    return {fold(person.handle), *names, *(name.partition(" ")[0] for name in names)} - {""}


def has_handle(person: Person, name: str) -> bool:
    """Handles are unique within one workspace only, so an outsider's is just another name."""
    handle, name = (unicodedata.normalize("NFC", text.lower()) for text in (person.handle, name))
    return handle == name and not person.external


def matching(name: str, people: Iterable[Person]) -> list[Person]:
    """The owner of this exact handle, or else everyone who goes by this name."""
    people = list(people)
    active = [p for p in people if p.deleted == name.endswith(DEACTIVATED) and p.external >= name.endswith(EXTERNAL)]
    key = fold(name.removesuffix(EXTERNAL).removesuffix(DEACTIVATED))
    found = [p for p in active if has_handle(p, name)] or [p for p in active if key in keys_of(p)]
    if not found and (printed := _WITH_FULL_NAME.fullmatch(name)):  # "@maya (Maya Chen)", where both must fit.
        found = [person for person in matching(printed[1], people) if fold(person.real_name) == fold(printed[2])]
    return sorted(found, key=lambda person: (person.handle, person.id))


def closest(name: str, choices: Iterable[str], limit: int = 3) -> list[str]:
    from rapidfuzz import fuzz, process

    scored = process.extract(name, list(choices), scorer=fuzz.WRatio, limit=limit, score_cutoff=72)
    return [choice for choice, _, _ in scored]


@dataclass(frozen=True)
class Name:
    """What someone typed to mean a conversation or a person."""

    kind: Literal["channel", "channel_id", "person", "user_id", "email", "bare"]
    value: str
    link: Link | None = None


def parse_name(text: str) -> Name:
    text = text.strip().strip("\"'`").strip()
    text = text.removesuffix(" (you)")
    if email := _EMAIL.fullmatch(text.removeprefix("@")):
        return Name("email", email[1].lower())
    if token := _TOKEN.fullmatch(text):
        return Name("user_id" if token[1] == "@" else "channel_id", token[2])
    if (link := parse_link(text)) and (link.channel or link.user):
        return Name("channel_id", link.channel, link) if link.channel else Name("user_id", link.user or "")
    if text.startswith(("@", "#")):
        return Name("person" if text[0] == "@" else "channel", text[1:].strip())
    return Name("bare", text)
