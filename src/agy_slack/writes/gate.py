"""The one way for a plan to reach Slack: mode, credentials, rules, approval, and never twice."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Hint, Refused, Unavailable
from agy_slack.records.log import Origin
from agy_slack.records.pages import Limits
from agy_slack.text import clean
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes import guards
from agy_slack.writes.approvals import Approvals, Offer
from agy_slack.writes.credentials import Credential, credential_in
from agy_slack.writes.performer import Performer
from agy_slack.writes.plan import Cautions, Outcome, Plan, Preview, Receipt
from agy_slack.writes.resuming import remainder
from agy_slack.writes.steps.step import Effect, Step

Asker = Literal["nobody", "client", "terminal"]
"""Who can put a question to the person."""
Answer = Literal["accept", "decline", "cancel"]

CLIENT_PATIENCE_SECONDS = 50
# No person dismisses a dialog this quickly, so the client has nobody to show it to.
_UNSEEN_SECONDS = 1
_SHORT_PLAN = 3


class Request(NamedTuple):
    origin: Origin
    arguments: Mapping[str, object]
    build: Callable[[], Awaitable[Plan]]
    confirm: bool
    asker: Asker
    limits: Limits


class Gate:
    def __init__(self, workspace: Workspace, outlet: Outlet) -> None:
        self._workspace = workspace
        self._outlet = outlet
        self._journal = outlet.journal
        self._approvals = Approvals(self._clock)
        self._running: dict[str, asyncio.Task[Preview | Receipt]] = {}

    def _clock(self) -> float:
        return self._workspace.now().timestamp()

    async def submit(self, request: Request) -> Preview | Receipt:
        settings, approvals, call = self._workspace.settings, self._approvals, request.origin.call
        credential = self._screen(request, _credentials_in(request.arguments))
        if settings.mode == "readonly":
            raise Refused(
                f"Nothing was changed: the mode is readonly ({settings.mode_source}).",
                f"The user can allow writes with `{settings.command('install', '--mode', 'confirm')}`.",
            )
        is_locked = self._check_lock(request)
        await self._idle(call)
        if approvals.declined.get(call) and (request.confirm or request.asker == "nobody"):
            raise _declined()

        if (offer := approvals.previews.get(call)) and self._has_no_new_doubt(offer):
            finishes_unattended = settings.mode == "write" and offer.settled and not offer.plan.is_an_undoing
            if request.confirm or finishes_unattended:
                return await self._perform(request, offer, recheck=True)
        if request.confirm and (receipt := await self._already_done(call)):
            return receipt

        plan = await request.build()
        await guards.check_allowed(self._workspace, plan.steps)
        for step in plan.steps:
            guards.check_possible(self._workspace, self._outlet, step)
        credential = credential or self._screen(request, (step.credential() for step in plan.steps))
        await self._idle(call)
        approvals.receipts.drop(call)
        plan, entry, keys, logged = remainder(self._workspace, call, plan)
        cautions = Cautions(
            self._doubts(plan.steps),
            credential=credential and credential.kind,
            is_locked=is_locked,
            needs_preview=plan.needs_preview,
        )
        offer = Offer(call, plan, cautions, self._clock(), entry, keys, logged)
        if not plan.steps or (settings.mode == "write" and not cautions.any):
            return await self._perform(request, offer, recheck=False)
        return self._show(request, offer)

    async def answer(self, request: Request, question: str, answer: Answer) -> Preview | Receipt:
        approvals, call = self._approvals, request.origin.call
        await self._idle(call)
        if receipt := await self._already_done(call):
            return receipt
        offer = approvals.questions.get(question)
        if answer == "decline":
            approvals.withdraw(call)
            approvals.declined.put(call, True)
            raise _declined()
        if offer is None or offer.call != call or not self._has_no_new_doubt(offer):
            if answer == "accept":  # What they accepted is no longer on offer, so they are asked again.
                return await self.submit(request._replace(confirm=False))
            raise Refused("The user did not approve it, so nothing was done.", "Repeating the call asks them again.")

        waited = self._clock() - offer.shown_at
        if answer == "accept" and (request.asker == "terminal" or waited < CLIENT_PATIENCE_SECONDS):
            self._check_lock(request)
            approvals.declined.drop(call)
            return await self._perform(request, offer, recheck=True)
        approvals.questions.drop(question)
        if waited < _UNSEEN_SECONDS:
            return self._show(request._replace(asker="nobody"), offer)
        return self._preview(offer, "unanswered")

    async def drain(self) -> None:
        """Let writes in flight finish. Unlike `gather`, `wait` does not pass a cancellation on to them."""
        if self._running:
            await asyncio.wait(self._running.values())

    def _screen(self, request: Request, found: Iterable[Credential | None]) -> Credential | None:
        """Only the person, at their terminal's prompt, can send a credential."""
        credential = next(filter(None, found), None)
        if credential is None or request.asker == "terminal":
            return credential
        self._journal.note_blocked(credential.digest)
        what = f"Blocked: {credential.where} holds what looks like {credential.kind}."
        if self._journal.locked_since() is None:
            raise Refused(what, "Nothing was sent. Take it out; do not reword or encode it.")
        raise Refused(what, "Nothing was sent. ", self._how_to_unlock())

    def _check_lock(self, request: Request) -> bool:
        is_locked = self._journal.locked_since() is not None
        if is_locked and request.asker != "terminal":
            raise Refused("Nothing was changed: two texts with credentials were blocked.", self._how_to_unlock())
        return is_locked

    def _how_to_unlock(self) -> str:
        return f"Writes are locked until the user runs `{self._workspace.settings.command('unlock')}` in a terminal."

    def _doubts(self, steps: Iterable[Step]) -> frozenset[str]:
        me = self._workspace.me
        return frozenset().union(*(self._journal.attempts_in_doubt(step.fingerprint(me)) for step in steps))

    def _has_no_new_doubt(self, offer: Offer) -> bool:
        """The same write, spelled another way or from another process, may have met an unknown outcome since."""
        return self._doubts(offer.plan.steps) <= offer.cautions.attempts_in_doubt

    def _show(self, request: Request, offer: Offer) -> Preview:
        if request.asker == "nobody":
            self._approvals.previews.put(offer.call, offer)
            return self._preview(offer, "confirm")
        return self._preview(offer, "asking", question=self._approvals.ask(offer))

    def _preview(
        self, offer: Offer, approval: Literal["confirm", "asking", "unanswered"], question: str = ""
    ) -> Preview:
        workspace = self._workspace
        return Preview(
            now=workspace.now(),
            me=workspace.me,
            workspace=workspace.title,
            is_demo=workspace.settings.demo,
            plan=offer.plan,
            cautions=offer.cautions,
            approval=approval,
            question=question,
        )

    def _receipt(
        self, outcomes: tuple[Outcome, ...], offer: Offer | None = None, *, can_be_finished: bool = False
    ) -> Receipt:
        """With no offer, it is for a repeat of what was done before."""
        workspace = self._workspace
        return Receipt(
            now=workspace.now(),
            me=workspace.me,
            workspace=workspace.title,
            is_demo=workspace.settings.demo,
            outcomes=outcomes,
            warnings=offer.plan.warnings if offer else (),
            entry=offer.entry if offer and offer.plan.steps else "",
            numbers=(offer and offer.plan.numbers) or {},
            is_repeat=offer is None,
            can_be_finished=can_be_finished,
        )

    async def _already_done(self, call: str) -> Receipt | None:
        """Only while Slack still shows what the write did."""
        outcomes = self._approvals.receipts.get(call)
        if outcomes is None:
            return None
        try:
            standing = await budget.together(
                *(each.step.still_stands(self._workspace, each.effect) for each in outcomes)
            )
        except SLACK_FAILURES as failure:
            what = "This was done earlier, and was not done again. Slack could not say whether it still stands."
            raise Unavailable(what, *failure.phrase) from None
        return self._receipt(outcomes) if all(standing) else None

    async def _idle(self, call: str) -> None:
        while running := self._running.get(call):
            await asyncio.wait([running])

    async def _perform(self, request: Request, offer: Offer, *, recheck: bool) -> Preview | Receipt:
        """Nothing is awaited between finding an offer and withdrawing it here, so it can be used only once."""
        self._approvals.withdraw(offer.call)
        if self._workspace.log.steps(offer.entry) != offer.logged:
            what = "Nothing was done: this call stopped part-way, and has been continued or undone since."
            raise Refused(what, Hint("slack_undo"), " lists what stands. Make only the writes that are still wanted.")
        if self._workspace.log.is_any_undone({step.undoes for step in offer.plan.steps if step.undoes}):
            raise Refused("Nothing was done: it has been undone since.", Hint("slack_undo"), " lists what stands.")
        # After this write, `last` means another entry.
        self._approvals.receipts.drop_if(lambda outcomes: any(outcome.step.undoes for outcome in outcomes))
        if len(offer.plan.steps) > _SHORT_PLAN:
            budget.extend(len(offer.plan.steps) * request.limits.seconds_a_step)
        performer = Performer(self._workspace, self._outlet, offer, request.origin)
        task = asyncio.create_task(self._run(request, offer, performer, recheck=recheck))
        self._running[offer.call] = task
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            return await asyncio.shield(task)
        finally:
            performer.is_abandoned = True

    async def _run(self, request: Request, offer: Offer, performer: Performer, *, recheck: bool) -> Preview | Receipt:
        try:
            if recheck:
                await self._recheck(offer, performer)
            if await self._needs_look_at_twin(offer):
                warned = offer._replace(cautions=offer.cautions._replace(may_have_twin=True), shown_at=self._clock())
                return self._show(request, warned)
            outcomes = await performer.run(offer.plan.steps)
        finally:
            del self._running[offer.call]

        settled = tuple(outcome for outcome in outcomes if outcome.status != "not_done")
        left = tuple(outcome.step for outcome in outcomes if outcome.status == "not_done")
        if all(outcome.status == "done" for outcome in outcomes):
            self._journal.settle(offer.cautions.attempts_in_doubt)
            if not performer.is_abandoned:
                self._workspace.log.finish(offer.entry)
            if recheck:
                self._approvals.receipts.put(offer.call, outcomes)
        elif left and (settled or (recheck and not performer.is_abandoned)):
            self._keep_approval(offer._replace(plan=replace(offer.plan, steps=left), settled=settled))
        needless = (Outcome(step, "done", Effect(was_already_so=True)) for step in offer.plan.needless)
        can_be_finished = request.limits.keeps_approvals and self._approvals.previews.get(offer.call) is not None
        return self._receipt((*outcomes, *needless), offer, can_be_finished=can_be_finished)

    async def _recheck(self, offer: Offer, performer: Performer) -> None:
        steps = [performer.ready(step) or step for step in offer.plan.steps]
        try:
            await guards.check_unchanged(self._workspace, steps)
        except Unavailable:
            self._keep_approval(offer)
            raise

    def _keep_approval(self, offer: Offer) -> None:
        """For the steps that were not done, and only for the rest of its ten minutes."""
        kept = offer._replace(logged=self._workspace.log.steps(offer.entry))
        self._approvals.previews.put(offer.call, kept, since=offer.shown_at)

    async def _needs_look_at_twin(self, offer: Offer) -> bool:
        """Where attempts cannot be recorded, another process may have made this one and left no trace."""
        was_warned = offer.cautions.attempts_in_doubt or offer.cautions.may_have_twin
        if was_warned or self._journal.is_durable():
            return False
        return await guards.may_have_twin(self._workspace, offer.plan.steps)


def _credentials_in(arguments: Mapping[str, object]) -> Iterable[Credential | None]:
    for name, value in arguments.items():
        if isinstance(value, tuple):  # A batch's steps.
            for step in value:
                yield from _credentials_in(step)
        else:
            yield credential_in(clean(str(value)).encode(), name)


def _declined() -> Refused:
    return Refused("The user declined, so nothing was done.", "confirm=true cannot override that.")
