"""What search has shown in one call, and the checks that this calls for."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from agy_slack.models import Conversation, Message
from agy_slack.records.unreads import Urgency
from agy_slack.workspace.slack_search import Hit
from agy_slack.workspace.unreads.judging import ping_urgency
from agy_slack.workspace.unreads.progress import PendingCheck, Progress

_MOST_OWN_THREADS = 30
_LIKELIEST_FIRST = ("dm", "group", "private", "public")


class Sightings:
    def __init__(self, progress: Progress, me: str, my_groups: list[str]) -> None:
        self._progress = progress
        self._question = progress.question
        self._me = me
        self.me_and_my_groups = [me, *my_groups]
        self._conversations: dict[str, Conversation] = {}
        self._my_threads: set[tuple[str, int]] = set()
        self.hits: dict[str, dict[int, Message]] = defaultdict(dict)
        """By conversation and moment."""

    def add(self, hits: Iterable[Hit], *, in_my_threads: bool = False) -> None:
        for hit in hits:
            channel = hit.conversation.id
            if self._question.channel in (None, channel):
                self._conversations[channel] = hit.conversation
                self.hits[channel].setdefault(hit.message.at, hit.message)
                if in_my_threads:
                    self._my_threads.add((channel, hit.message.root))

    def in_conversation(self, channel: str) -> list[Message]:
        return list(self.hits.get(channel, {}).values())

    def conversations_of_mine(self) -> list[Conversation]:
        """Those that concern the user, whether or not Slack lists them as theirs."""
        found = []
        for conversation in self._conversations.values():
            hits = self.in_conversation(conversation.id)
            if conversation.kind != "public":
                found.append(conversation)
            elif any(self._is_for_me(conversation.id, hit) for hit in hits):
                found.append(replace(conversation, member=False))
        return found

    def who_mentioned_me_in_threads(self) -> set[str]:
        replies = (hit for found in self.hits.values() for hit in found.values() if hit.is_reply and hit.user)
        return {reply.user for reply in replies if self._ping_urgency(reply) == Urgency.MENTION}

    def _is_for_me(self, channel: str, hit: Message) -> bool:
        return (channel, hit.root) in self._my_threads or self._ping_urgency(hit) == Urgency.MENTION

    def _ping_urgency(self, hit: Message) -> Urgency | None:
        return None if hit.user == self._me else ping_urgency(hit, self.me_and_my_groups)

    def likeliest_first(self, conversations: Iterable[Conversation]) -> list[Conversation]:
        def rank(conversation: Conversation) -> tuple[int, int]:
            return -max(self.hits.get(conversation.id, ()), default=0), _LIKELIEST_FIRST.index(conversation.kind)

        # Slack lists conversations in the order of their making, and the newest are the likeliest to be live.
        newest_first = list(conversations)[::-1]
        return sorted(newest_first, key=rank)

    def queue_checks(self, conversations: dict[str, Conversation]) -> None:
        checks = {check.channel: check for check in self._progress.checks if not check.root}
        hits = [(item, hit) for item in conversations.values() for hit in self.in_conversation(item.id)]
        own_threads: set[tuple[str, int]] = set()
        for conversation, hit in sorted(hits, key=lambda pair: -pair[1].at):
            check = checks.get(conversation.id)
            if check:
                check.newest_hit = max(check.newest_hit, hit.at)
            if hit.user != self._me:
                self._queue_news(conversation, hit, check)
            elif len(own_threads) < _MOST_OWN_THREADS and (hit.is_reply or not conversation.is_direct):
                # Search may not show the newest replies yet, and these are the ones that the user waits for.
                own_threads.add((conversation.id, hit.root))
                self._progress.queue_thread(conversation.id, hit.root, Urgency.UNLIKELY, is_favoured=True)
            if check and hit.user == self._me and hit.at >= self._question.since:
                # It may be hiding someone else's, which search merged with it or put on a later page.
                usual = Urgency.DM if conversation.is_direct else Urgency.CHANNEL
                check.urgency = min(check.urgency, self._progress.if_wanted(usual))

    def _queue_news(self, conversation: Conversation, hit: Message, check: PendingCheck | None) -> None:
        progress = self._progress
        ping = self._ping_urgency(hit)
        is_dm = conversation.is_direct and self._question.wants(Urgency.DM)
        urgency = Urgency.DM if is_dm else ping or Urgency.CHANNEL
        if hit.at < self._question.since_for(urgency):
            return
        if check:
            is_top_level_ping = ping is not None and not hit.is_reply
            if is_top_level_ping:
                check.mentions.append(hit.at)
            here = urgency if is_dm or is_top_level_ping else Urgency.CHANNEL
            check.urgency = min(check.urgency, progress.if_wanted(here))

        is_visited = conversation.member is False
        if not hit.is_reply and not (is_visited and ping == Urgency.MENTION):
            return
        if urgency <= Urgency.MENTION:
            progress.queue_thread(conversation.id, hit.root, urgency)
        elif (conversation.id, hit.root) in self._my_threads:
            progress.queue_thread(conversation.id, hit.root, Urgency.THREAD)
        elif not is_visited:
            progress.queue_thread(conversation.id, hit.root, Urgency.UNLIKELY)
