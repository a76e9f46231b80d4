"""One file as Slack holds it: its description, and its bytes."""

from agy_slack.documents.content import FILE_LIMIT, Unreadable
from agy_slack.errors import Refused, Unavailable
from agy_slack.markup.document import string
from agy_slack.slack import failures
from agy_slack.text import file_size
from agy_slack.wire import Download, Json
from agy_slack.workspace.files.sharing import file_facts
from agy_slack.workspace.sources import Sources

_OVER_THE_LIMIT = f"over the {FILE_LIMIT // 1_000_000} MB limit for reading"


class Original:
    def __init__(self, sources: Sources, info: Json, item: str = "") -> None:
        self.sources = sources
        self.info = info
        self.facts = file_facts(info)
        self.item = item
        """In a list, the one that the link was to."""

    def get(self, key: str) -> str:
        return string(self.info.get(key))

    async def data(self) -> bytes:
        if self.info.get("is_external") or not self.get("url_private"):
            raise Unreadable("Slack does not hold its content.")
        if (self.facts.size or 0) > FILE_LIMIT:
            raise Unreadable(f"At {file_size(self.facts.size)} it is {_OVER_THE_LIMIT}.")
        return (await self.download(self.get("url_private"))).data

    async def download(self, url: str, *, expects_html: bool = False) -> Download:
        received = await self.sources.api.download(url, FILE_LIMIT)
        if received.status in (401, 403):
            raise self.signed_out()
        if received.status != 200:
            raise Unavailable(f"Slack's file host answered HTTP {received.status}.", "Open the file's link instead.")
        if len(received.data) > FILE_LIMIT:
            raise Unreadable(f"It is {_OVER_THE_LIMIT}.")
        is_the_file_itself = len(received.data) == self.facts.size
        if received.content_type == "text/html" and not is_the_file_itself and not expects_html:
            raise self.signed_out()
        return received

    def signed_out(self) -> Refused:
        fix = failures.missing_scope("files:read", "a download", self.sources.api.login).fix
        return Refused("Slack sent its sign-in page instead of the file, so the token may lack files:read.", fix)
