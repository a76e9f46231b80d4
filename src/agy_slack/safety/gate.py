"""The one way to Slack's writing methods: mode, rules, approval, and never twice."""

import asyncio
import hashlib
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

from agy_slack.errors import OutcomeUnknown, Problem, Refused, Unavailable
from agy_slack.models import Result
from agy_slack.safety.action import Action, Question
from agy_slack.safety.targets import check_unchanged, evidence
from agy_slack.slack import budget
from agy_slack.slack.api import Writer
from agy_slack.workspace.workspace import Workspace

T = TypeVar("T")
Answer = Literal["accept", "decline", "cancel"]

APPROVAL_SECONDS = 600
_DOUBT_SECONDS = 3600
_REMEMBERED = 500
# A write is not started with less time than this, since cutting it short would leave its outcome unknown.
_LEAST_SECONDS = 5
_DOUBT = "Warning: an earlier attempt at this got no clear answer and may have gone through. Check before repeating it."


@dataclass
class _Offer:
    """An action that was shown to someone, and can be approved once."""

    action: Action
    preview: str
    made: float
    question: str | None
    """Set while only the person's answer to that question can approve it."""


class Gate:
    """`call` identifies a tool call by its arguments, apart from `confirm`."""

    def __init__(self, workspace: Workspace, writer: Writer) -> None:
        self._workspace, self._writer = workspace, writer
        self._offers: dict[str, _Offer] = {}
        self._receipts: dict[str, str] = {}
        self._declined: dict[str, float] = {}
        self._running: dict[str, asyncio.Task[Result]] = {}

    async def submit(
        self, call: str, build: Callable[[], Awaitable[Action]], *, confirm: bool, can_ask: bool
    ) -> Result | Question:
        settings = self._workspace.settings
        if settings.mode == "readonly":
            raise Refused(
                f"Nothing was changed: the mode is readonly ({settings.mode_source}).",
                f"The user can allow writes with `{settings.command('install')} --mode confirm`.",
            )
        await self._idle(call)
        if self._age(self._declined.get(call)) < APPROVAL_SECONDS and (confirm or not can_ask):
            raise _declined()
        if confirm and (sent := self._already_sent(call)):
            return sent
        offer = self._offers.get(call)
        if confirm and offer and offer.question is None and self._age(offer.made) < APPROVAL_SECONDS:
            return await self._perform(call, offer.action, approved=True)
        action = await build()
        for place in action.places:
            await self._workspace.rules.check(place, writing=True)
        await self._idle(call)
        in_doubt = self._workspace.cache.note("doubt", _fingerprint(action)) is not None
        self._receipts.pop(call, None)
        if settings.mode == "write" and not in_doubt:
            return await self._perform(call, action, approved=False)
        me = self._workspace.me
        speaker = f"As @{me.handle}{' (a bot)' if me.is_bot else ''} in {me.team}{self._demo}."
        preview = "\n".join(filter(None, [action.headline, _DOUBT if in_doubt else "", speaker, *action.details]))
        offer = _Offer(action, preview, self._now(), secrets.token_urlsafe(16) if can_ask else None)
        _remember(self._offers, call, offer)
        return Question(offer.question, preview) if offer.question else _preview(offer)

    async def answer(self, call: str, question: str, answer: Answer, *, patience: float) -> Result | None:
        """None when the question is no longer open, so that its answer counts for nothing."""
        await self._idle(call)
        offer = self._offers.get(call)
        if answer == "decline":
            self._offers.pop(call, None)
            _remember(self._declined, call, self._now())
            raise _declined()
        if offer is None or offer.question != question:
            return self._already_sent(call)
        if answer == "accept" and self._age(offer.made) < min(patience, APPROVAL_SECONDS):
            self._declined.pop(call, None)
            return await self._perform(call, offer.action, approved=True)
        offer.question = None
        return _preview(offer)

    async def drain(self) -> None:
        """Let writes in flight finish."""
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    @property
    def _demo(self) -> str:
        return " (demo)" if self._workspace.settings.demo else ""

    def _already_sent(self, call: str) -> Result | None:
        receipt = self._receipts.get(call)
        return Result(f"Already sent; nothing was done again.\n{receipt}") if receipt else None

    def _now(self) -> float:
        # The wall clock, since a monotonic one stands still while a laptop sleeps.
        return self._workspace.now().timestamp()

    def _age(self, moment: float | None) -> float:
        return abs(self._now() - (moment or 0))

    async def _idle(self, call: str) -> None:
        while running := self._running.get(call):
            await asyncio.wait([running])

    async def _perform(self, call: str, action: Action, *, approved: bool) -> Result:
        """Nothing is awaited between finding an offer and taking it here, so it can be used only once."""
        self._offers.pop(call, None)
        abandoned = False

        async def run() -> Result:
            try:
                if approved:
                    await check_unchanged(self._workspace, action)
                if abandoned or budget.remaining() < _LEAST_SECONDS:
                    raise Unavailable("Nothing was changed: Slack was too slow to check the target.", "Try again.")
                receipt = await self._send(action)
                if approved:
                    _remember(self._receipts, call, receipt)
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
        started = workspace.now()
        was_in_doubt = workspace.cache.note("doubt", fingerprint) is not None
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
        workspace.cache.drop_note("doubt", fingerprint)
        workspace.changed()
        return receipt + ("\nThis is the demo workspace: nothing reached real Slack." if self._demo else "")


def _fingerprint(action: Action) -> str:
    targets = [
        sorted(person.id for person in p.people) or (p.conversation and p.conversation.id) for p in action.places
    ]
    return hashlib.sha256(ascii((action.identity, targets)).encode()).hexdigest()


def _remember(table: dict[str, T], call: str, value: T) -> None:
    table.pop(call, None)
    table[call] = value
    if len(table) > _REMEMBERED:
        del table[next(iter(table))]


def _preview(offer: _Offer) -> Result:
    return Result(
        f"Preview: nothing has been done yet.\n{offer.preview}\n"
        "Show this to the user. If they approve, repeat the same call with confirm=true within 10 minutes.",
        pending=True,
    )


def _declined() -> Refused:
    return Refused("The user declined, so nothing was done.", "confirm=true cannot override that.")
