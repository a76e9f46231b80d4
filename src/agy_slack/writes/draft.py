"""Outgoing text, once it is converted."""

from typing import NamedTuple

from agy_slack.frozen import frozen
from agy_slack.models import Group, Person
from agy_slack.wire import Json
lazy from agy_slack.markup.printing import Printed

# A field's type is imported at once, unless it goes by an alias.
type _Printed = Printed


class Ping(NamedTuple):
    label: str
    whom: Person | Group | None
    was_there: bool
    """In the message that is being edited."""
    is_mass: bool = False


class Namesakes(NamedTuple):
    """People who could have been meant by a name that is someone else's exact handle."""

    owner: Person
    others: tuple[Person, ...]


@frozen
class Draft:
    """A message as it will be sent. All that a preview says of it is read back from `blocks`."""

    blocks: list[Json]
    fallback: str
    printed: _Printed
    plain_text: str
    """Without marks, which could split a word that a reader sees whole."""
    pings: tuple[Ping, ...]
    urls: tuple[str, ...]
    plain_names: tuple[str, ...]
    """Typed with an @ or a #, but not a mention."""
    namesakes: tuple[Namesakes, ...]
    looks_like_command: bool

    @property
    def new_mass_pings(self) -> list[str]:
        return [ping.label for ping in self.pings if ping.is_mass and not ping.was_there]
