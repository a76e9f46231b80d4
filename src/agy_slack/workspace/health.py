"""Checks on the token, search, history, the rules and the state."""

from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, BadConfig, BadInput, Throttled, Unavailable
from agy_slack.models import Check
from agy_slack.text import quoted
from agy_slack.workspace.history import CAPPED_PAGE, is_capped
from agy_slack.workspace.sources import Sources

_PROBE_SECONDS = 10


class Health:
    def __init__(self, sources: Sources, token_source: str) -> None:
        self._sources = sources
        self._token_source = token_source

    async def token(self) -> Check:
        sources = self._sources
        await sources.api.call("auth.test")  # A running server's token may have been revoked since it signed in.
        kind = "bot" if sources.me.is_bot else "user"
        return Check(
            "token", "ok", f"{kind} token for @{sources.me.handle} in {sources.title} (from {self._token_source})"
        )

    async def search(self) -> list[Check]:
        me = self._sources.me
        try:
            with budget.within(_PROBE_SECONDS):
                await self._sources.search.page(f"from:<@{me.id}>", size=1)
        except SLACK_FAILURES as problem:
            return [Check("search", "warn" if me.is_bot else "fail", problem.what, problem.fix)]
        return [Check("search", "ok", "works")]

    async def history(self) -> list[Check]:
        """Apps that are distributed outside the Marketplace get 15 messages a minute."""
        sources = self._sources
        with suppress(*SLACK_FAILURES), budget.within(_PROBE_SECONDS, patience=0):
            channels = [item for item in (await sources.conversations.mine()).values() if not item.is_direct]
            for channel in (await sources.rules.readable(channels))[:1]:
                try:
                    page = await sources.api.call("conversations.history", channel=channel.id, limit=CAPPED_PAGE + 5)
                except Throttled as throttled:
                    return [Check("history", "warn", throttled.what, throttled.fix)]
                if is_capped(page):
                    fix = f"Use an app of your own, with distribution off: `{sources.api.login}`."
                    return [Check("history", "warn", "Slack seems to cap this app at 15 messages a minute.", fix)]
        return []

    async def unmatched_rules(self) -> list[Check]:
        with budget.within(_PROBE_SECONDS):
            unmatched = await self._sources.rules.unmatched()
        checks = []
        for rules, entry, problem in unmatched:
            subject = f"The {rules.kind} entry {quoted(entry)} ({rules.source})"
            if isinstance(problem, BadInput):
                checks.append(
                    Check("rules", "fail", f"{subject} matches nothing: {problem.what}", "Correct or remove it.")
                )
            else:
                checks.append(
                    Check("rules", "warn", f"{subject} could not be checked: {problem.what}", "Try again shortly.")
                )
        return checks

    def state(self, *, try_writing: bool) -> list[Check]:
        """Only what is wrong with it."""
        state, settings = self._sources.state, self._sources.settings
        try:
            if state.locked_since() is not None:
                what = "A model's writes are locked, since two texts with credentials were blocked."
                return [Check("lock", "warn", what, f"Run `{settings.command('unlock')}` in a terminal.")]
            if try_writing and not state.database.is_writable():
                what = f"{state.database.path} cannot be written, so results show each ts and rules forget renames."
                return [Check("state", "warn", what, "Make its folder writable, or free some space.")]
        except (BadConfig, Unavailable) as problem:
            return [Check("state", "fail", problem.what, problem.fix)]
        return []

    async def rule_id(self, entry: str) -> str:
        """The ID that a rule's entry means now."""
        return await self._sources.rules.identify(entry)
