"""Cursors, with the short and empty pages that Slack may give."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence

from agy_slack.fake.model import Failure
from agy_slack.fake.request import Request
from agy_slack.wire import Json


class Pager:
    def __init__(self, request: Request, default: int, most: int) -> None:
        quirks = request.store.quirks
        self._stamp = f"{request.store.cursor_epoch}:{request.method}"
        self.position, after_empty_page = self._decode(request.get("cursor"))
        self.size = min(request.number("limit", default), most, quirks.page_size or most)
        if quirks.empty_pages and not after_empty_page:
            self.size = 0

    def metadata(self, position: str | None) -> Json:
        """Where the next page starts; None after the last."""
        cursor = "" if position is None else f"{self._stamp}|{position}|{self.size}"
        return {"response_metadata": {"next_cursor": urlsafe_b64encode(cursor.encode()).decode()}}

    def _decode(self, cursor: str) -> tuple[str, bool]:
        if not cursor:
            return "", False
        try:
            stamp, position, size = urlsafe_b64decode(cursor).decode().split("|")
        except ValueError:
            raise Failure("invalid_cursor") from None
        if stamp != self._stamp:
            raise Failure("invalid_cursor")
        return position, size == "0"


def page[T](request: Request, items: Sequence[T], default: int = 100, most: int = 999) -> tuple[Sequence[T], Json]:
    pager = Pager(request, default, most)
    start = int(pager.position or 0)
    end = start + pager.size
    return items[start:end], pager.metadata(str(end) if end < len(items) else None)
