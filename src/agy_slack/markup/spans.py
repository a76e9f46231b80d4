"""What each stretch of a Markdown text means. Printing a message gives these, and so does scanning typed text."""

from dataclasses import dataclass, field
from typing import NamedTuple

from agy_slack.markup.document import Box, Line, Part
from agy_slack.wire import Json

MASKED = "\0"


class Wrap(NamedTuple):
    """Text between two marks, which give it a style or a link and are not shown themselves."""

    start: int
    inner_start: int
    inner_end: int
    end: int
    style: str = ""
    link: Part | None = None

    @property
    def is_verbatim(self) -> bool:
        """Nothing inside code or a link's label is a mention."""
        return self.style == "code" or self.link is not None


class Origin(NamedTuple):
    """The element that some characters stand for."""

    part: Part
    unmarked_style: Json
    """What of its style no mark shows, such as an underline."""
    is_unmarked_link: bool = False
    """A link's label inside code, where no mark can show that it is one."""


class Atom(NamedTuple):
    """Characters that are one element together, such as a mention, an emoji or a date."""

    start: int
    end: int
    origin: Origin


Span = Wrap | Atom


class KeptLine(NamedTuple):
    line: Line
    marker_length: int
    """Of its bullet or quote mark. For an opaque box, of all its text."""


@dataclass
class Typed:
    """Typed text, and what it keeps of the message that it replaces. The keys are positions in the text."""

    text: str
    masked: str
    """The same, with `MASKED` over the kept characters that could pass for markup."""
    origins: dict[int, Origin] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)
    lines: dict[int, KeptLine] = field(default_factory=dict)
    fences: dict[int, Box] = field(default_factory=dict)
    plain_names: set[str] = field(default_factory=set)
    """The @names that the message held and no longer holds in the same place, in lower case."""

    @classmethod
    def afresh(cls, text: str) -> Typed:
        return cls(text, text)
