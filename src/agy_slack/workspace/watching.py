"""What a watch has seen so far. Each outlasts a change of settings, which makes a new workspace."""

from agy_slack.models import message_key
from agy_slack.parse.times import HOUR, MINUTE, moment_of
from agy_slack.records.messages import News
from agy_slack.records.pages import Limits
from agy_slack.records.positions import Lookout
from agy_slack.workspace.arrivals import POLL_SECONDS
from agy_slack.workspace.workspace import Workspace

# After a break, the window stays where it was until each of the user's groups has had its search.
_EVERY_TURN = 15 * MINUTE


class ConversationWatch:
    pause = POLL_SECONDS + 1

    def __init__(self, channel: str) -> None:
        self.subject = channel
        self._lookout: Lookout | None = None

    async def news(self, workspace: Workspace, limits: Limits) -> News:
        if self._lookout is None:
            place, link = await workspace.messages.locate(self.subject, None)
            root = (await workspace.messages.target(place, link)).message.root if link else 0
            self._lookout = await workspace.arrivals.begin(place, root, None, after_my_last=False)
            self.subject = f"a thread in {place.label}" if self._lookout.root else place.label
        place = await workspace.conversations.place(f"<#{self._lookout.channel}>")
        new = await workspace.arrivals.wait(place, self._lookout, 0, links=False, limits=limits)
        return News(now=new.now, messages=new.messages, parents=new.parents, gaps=new.gaps)


class NeedsMeWatch:
    """Each look goes an hour back, for what search is late to show."""

    subject = "for DMs, mentions and replies in your threads"
    pause = 20

    def __init__(self) -> None:
        self._since: int | None = None
        self._looked_at = self._searching_since = 0
        self._shown: dict[str, int] = {}

    async def news(self, workspace: Workspace, limits: Limits) -> News:
        now = moment_of(workspace.now())
        self._since = since = self._since or now
        progress = await workspace.unreads.begin(since=since, only="needs_me")
        progress.shown_messages = set(self._shown)
        progress.turn = now // MINUTE  # Within a minute, the last searches are reused.
        page, _ = await workspace.unreads.page(progress, is_continued=False, links=False, limits=limits)
        messages = sorted((unread.message for unread in page.unreads), key=lambda message: message.at)
        for message in messages:
            if conversation := message.place.conversation:
                self._shown[message_key(conversation.id, message.at)] = message.at
        has_failed = any(gap.kind == "failure" for gap in page.gaps)
        if progress.is_search_down or now - self._looked_at > _EVERY_TURN:
            self._searching_since = now
        self._looked_at = now
        if not has_failed and not page.backlogs and now - self._searching_since > _EVERY_TURN:
            self._since = max(since, now - HOUR)
            self._shown = {key: at for key, at in self._shown.items() if at >= self._since}
        parents = tuple(unread.parent for unread in page.unreads if unread.parent)
        return News(now=page.now, messages=tuple(messages), parents=parents, gaps=page.gaps)
