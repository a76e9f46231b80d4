"""The one way to Slack's writing methods: mode, rules, approval, and never twice."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from typing import Literal

from agy_slack import budget
from agy_slack.errors import OutcomeUnknown, Problem, Refused, Unavailable
from agy_slack.models import Result
from agy_slack.slack.api import Writer
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.action import Action, Question
from agy_slack.writes.approvals import Approvals, Offer
from agy_slack.writes.targets import check_unchanged, evidence

Answer = Literal["accept", "decline", "cancel"]

_DOUBT_SECONDS = 3600
# A write is not started with less time than this, since cutting it short would leave its outcome unknown.
_LEAST_SECONDS = 5
_DOUBT = "Warning: an earlier attempt at this got no clear answer and may have gone through. Check before repeating it."


class Gate:
    """`call` identifies a tool call by its arguments, apart from `confirm`."""

    def __init__(self, workspace: Workspace, writer: Writer) -> None:
        self._workspace, self._writer = workspace, writer
        self._approvals = Approvals(workspace.cache.clock)
        self._running: dict[str, asyncio.Task[Result]] = {}
        self._demo = " (demo)" if workspace.settings.demo else ""

    async def submit(
        self, call: str, build: Callable[[], Awaitable[Action]], *, confirm: bool, can_ask: bool
    ) -> Result | Question:
        settings, approvals = self._workspace.settings, self._approvals
        if settings.mode == "readonly":
            raise Refused(
                f"Nothing was changed: the mode is readonly ({settings.mode_source}).",
                f"The user can allow writes with `{settings.command('install')} --mode confirm`.",
            )
        await self._idle(call)
        if approvals.declined.get(call) and (confirm or not can_ask):
            raise _declined()
        if confirm and (sent := self._already_sent(call)):
            return sent
        if confirm and (offer := approvals.previews.get(call)) and self._still_true(offer):
            return await self._perform(call, offer.action, approved=True)
        action = await build()
        for place in action.places:
            await self._workspace.rules.check(place, writing=True)
        await self._idle(call)
        approvals.receipts.drop(call)
        offer = self._offer(call, action)
        if settings.mode == "write" and not offer.warned:
            return await self._perform(call, action, approved=False)
        return Question(approvals.ask(offer), offer.preview) if can_ask else self._preview(offer)

    async def answer(self, call: str, question: str, answer: Answer, *, patience: float) -> Result | None:
        """None when the question is no longer open, so that its answer counts for nothing."""
        await self._idle(call)
        approvals = self._approvals
        offer, in_time = approvals.questions.get(question), approvals.questions.get(question, within=patience)
        if offer is None and (sent := self._already_sent(call)):
            return sent
        if answer == "decline":
            approvals.withdraw(call)
            approvals.declined.put(call, True)
            raise _declined()
        if offer is None or offer.call != call or not self._still_true(offer):
            return None
        if answer == "accept" and in_time:
            approvals.declined.drop(call)
            return await self._perform(call, offer.action, approved=True)
        approvals.questions.drop(question)
        return self._preview(offer)

    async def drain(self) -> None:
        """Let writes in flight finish. Unlike `gather`, `wait` does not pass a cancellation on to them."""
        if self._running:
            await asyncio.wait(self._running.values())

    def _offer(self, call: str, action: Action) -> Offer:
        me, in_doubt = self._workspace.me, self._in_doubt(action)
        speaker = f"As @{me.handle}{' (a bot)' if me.is_bot else ''} in {self._workspace.title}."
        lines = [action.headline, *([_DOUBT] if in_doubt else []), speaker, *action.details]
        return Offer(call, action, "\n".join(lines), in_doubt)

    def _preview(self, offer: Offer) -> Result:
        self._approvals.previews.put(offer.call, offer)
        return Result(
            f"Preview: nothing has been done yet.\n{offer.preview}\n"
            "Show this to the user. If they approve, repeat the same call with confirm=true within 10 minutes.",
            pending=True,
        )

    def _in_doubt(self, action: Action) -> bool:
        return self._workspace.cache.note("doubt", _fingerprint(action)) is not None

    def _still_true(self, offer: Offer) -> bool:
        """The same write, spelled another way, may have met an unknown outcome since."""
        return offer.warned or not self._in_doubt(offer.action)

    def _already_sent(self, call: str) -> Result | None:
        receipt = self._approvals.receipts.get(call)
        return Result(f"Already sent; nothing was done again.\n{receipt}") if receipt else None

    async def _idle(self, call: str) -> None:
        while running := self._running.get(call):
            await asyncio.wait([running])

    async def _perform(self, call: str, action: Action, *, approved: bool) -> Result:
        """Nothing is awaited between finding an offer and withdrawing it here, so it can be used only once."""
        self._approvals.withdraw(call)
        abandoned = False

        async def run() -> Result:
            try:
                if approved:
                    await check_unchanged(self._workspace, action)
                if abandoned or budget.remaining() < _LEAST_SECONDS:
                    raise Unavailable("Nothing was changed: Slack was too slow to check the target.", "Try again.")
                receipt = await self._send(action)
                if not abandoned:  # A caller who left never learns the outcome, so for them it stays in doubt.
                    self._workspace.cache.drop_note("doubt", _fingerprint(action))
                if approved:
                    self._approvals.receipts.put(call, receipt)
                return Result(receipt)
            finally:
                del self._running[call]

        self._running[call] = task = asyncio.create_task(run())
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            return await asyncio.shield(task)
        finally:
            abandoned = True

    async def _send(self, action: Action) -> str:
        workspace, fingerprint = self._workspace, _fingerprint(action)
        started, was_in_doubt = workspace.now(), self._in_doubt(action)
        # Noted first, so that the doubt outlives a process that is killed in mid-write.
        workspace.cache.set_note("doubt", fingerprint, "", _DOUBT_SECONDS)
        try:
            with budget.within(budget.remaining() - 2, patience=budget.remaining() - _LEAST_SECONDS - 1):
                receipt = await action.perform(self._writer)
        except OutcomeUnknown as unknown:
            workspace.changed()
            raise OutcomeUnknown(
                f"Outcome unknown{self._demo}: {unknown.what} It may have gone through, and was not tried again.",
                f"Check first; a retry needs a fresh preview.\n{await evidence(workspace, action, started)}",
            ) from None
        except Problem as problem:
            if not was_in_doubt:
                workspace.cache.drop_note("doubt", fingerprint)
            problem.args = (f"Not done{self._demo}: {problem}",)
            raise
        workspace.changed()
        return receipt + ("\nThis is the demo workspace: nothing reached real Slack." if self._demo else "")


def _fingerprint(action: Action) -> str:
    targets = [sorted(each.id for each in p.people) or (p.conversation and p.conversation.id) for p in action.places]
    return hashlib.sha256(ascii((action.identity, targets)).encode()).hexdigest()


def _declined() -> Refused:
    return Refused("The user declined, so nothing was done.", "confirm=true cannot override that.")
