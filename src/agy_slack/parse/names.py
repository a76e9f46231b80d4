"""Which person or channel a name means. Only equality picks; scores merely suggest."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

lazy from rapidfuzz import fuzz, process

from agy_slack.models import DEACTIVATED, EXTERNAL, YOU, Person
from agy_slack.parse.links import Link, parse_link

USER_ID = re.compile(r"[UW][A-Z0-9]{1,20}")
CHANNEL_ID = re.compile(r"[CDG][A-Z0-9]{1,20}")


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


def is_same_name(one: str, other: str) -> bool:
    """Slack's handles and channel names have no letter case, but their accents count."""
    return unicodedata.normalize("NFC", one.lower()) == unicodedata.normalize("NFC", other.lower())


def has_handle(person: Person, name: str) -> bool:
    """Handles are unique within one workspace only, so an outsider's is just another name."""
    return not person.external and is_same_name(person.handle, name)


def matching(name: str, people: Iterable[Person]) -> list[Person]:
    """The owner of this exact handle, even a deactivated one, or else everyone active who goes by this name."""
    people = list(people)
    bare = name.removesuffix(EXTERNAL).removesuffix(DEACTIVATED)
    if name.endswith(DEACTIVATED):
        eligible = [person for person in people if person.deleted]
        owners = [person for person in eligible if is_same_name(person.handle, bare)]
    elif name.endswith(EXTERNAL):
        eligible = [person for person in people if person.external and not person.deleted]
        owners = [person for person in eligible if is_same_name(person.handle, bare)]
    else:
        eligible = [person for person in people if not person.deleted]
        owners = [person for person in people if has_handle(person, bare)]
    found = owners or [person for person in eligible if fold(bare) in keys_of(person)]
    if not found and (printed := _WITH_FULL_NAME.fullmatch(name)):  # "@maya (Maya Chen)", where both must fit.
        found = [person for person in matching(printed[1], people) if fold(person.real_name) == fold(printed[2])]
    return sorted(found, key=lambda person: (person.handle, person.id))


def closest(name: str, choices: Iterable[str], limit: int = 3) -> list[str]:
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
    text = text.removesuffix(YOU)
    if email := _EMAIL.fullmatch(text.removeprefix("@")):
        return Name("email", email[1].lower())
    if token := _TOKEN.fullmatch(text):
        return Name("user_id" if token[1] == "@" else "channel_id", token[2])
    link = parse_link(text)
    if link and link.name:
        return Name("person" if link.name[0] == "@" else "channel", link.name[1:], link)
    if link and link.channel:
        return Name("channel_id", link.channel, link)
    if link and link.user:
        return Name("user_id", link.user)
    if text.startswith(("@", "#")):
        return Name("person" if text[0] == "@" else "channel", text[1:].strip())
    return Name("bare", text)


def search_words(text: str) -> list[str]:
    """What to look for in names and titles. Designers have the title Designer."""
    return [re.sub(r"(?<=[a-z]{3}(?:er|or|st|ad|ve|nt))s$|(?<=lead)s$", "", word) for word in fold(text).split()[:8]]


def title_key(title: str) -> str:
    """With a space before each word, so that a search for `cto` need not find a director."""
    return " " + re.sub(r"[,/|(&]", " ", fold(title)) if title else ""
