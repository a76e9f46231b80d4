"""A file, or the rest of a long message: text that may take several calls to read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Self

from agy_slack.frozen import frozen
from agy_slack.records.messages import FileFacts, ShownMessage
from agy_slack.records.pages import Page
from agy_slack.text import fitting


class Excerpt(NamedTuple):
    text: str
    start: int
    total: int

    @classmethod
    def of(cls, whole: str, start: int, room: int) -> Self:
        length = fitting(whole[start : start + room], room)
        return cls(whole[start : start + length], start, len(whole))

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Image(NamedTuple):
    data: bytes
    mime_type: str
    is_thumbnail: bool = False


@frozen
class LongText(Page):
    excerpt: Excerpt | None = None

    @classmethod
    def joined(cls, pages: Sequence[Self]) -> Self:
        whole = super().joined(pages)
        if whole.excerpt is None:
            return whole
        text = "".join(page.excerpt.text for page in pages if page.excerpt)
        return replace(whole, excerpt=whole.excerpt._replace(text=text))


@frozen
class FileContent(LongText):
    file: FileFacts
    description: str
    """As a message shows it."""
    image: Image | None = None
    why_not_shown: Literal["external", "too_large", "unsupported"] | None = None


@frozen
class MessageText(LongText):
    message: ShownMessage
