"""The names behind IDs. Rendering notes what it lacked, so that the caller can look it up and render again."""

from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Literal

from agy_slack.models import Person
from agy_slack.text import one_line

Lookup = Literal["person", "channel", "group", "bot", "forward", "file"]


def plain_name(name: str) -> str:
    """A name that its owner chose freely, without the characters that our own labels are made of."""
    return one_line(name.translate(dict.fromkeys(map(ord, "@#:()[]<>|"), " ")), 80)


@dataclass
class Names:
    zone: tzinfo | None
    people: dict[str, Person] = field(default_factory=dict)
    found: dict[tuple[Lookup, str], str] = field(default_factory=dict)
    wanted: set[tuple[Lookup, str]] = field(default_factory=set)

    def _get(self, kind: Lookup, key: str) -> str | None:
        if (kind, key) not in self.found:
            self.wanted.add((kind, key))
        return self.found.get((kind, key))

    def person(self, user_id: str, hint: str = "") -> str:
        if person := self.people.get(user_id):
            return person.label
        self.wanted.add(("person", user_id))
        return f"<@{one_line(user_id, 24)}{'|' + plain_name(hint) if hint else ''}>"

    def channel(self, channel_id: str, hint: str = "") -> str:
        return self._get("channel", channel_id) or (f"#{hint}" if hint else f"<#{channel_id}>")

    def group(self, group_id: str, hint: str = "") -> str:
        return self._get("group", group_id) or hint or f"<!subteam^{group_id}>"

    def bot(self, bot_id: str) -> str:
        return self._get("bot", bot_id) or bot_id

    def may_show_forward(self, channel_id: str, name: str) -> bool:
        """Whether the user's rules allow a quote from this conversation. Until that is known, they do not."""
        return bool(self._get("forward", f"{channel_id} {name}"))

    def may_show_file(self, file_id: str) -> bool:
        """The same for what a message carries of a file's content."""
        return bool(self._get("file", file_id))
