"""Performs a plan's steps, and gives each its own outcome."""

from itertools import groupby

from agy_slack import budget
from agy_slack.errors import OutcomeUnknown, Problem, Unavailable
from agy_slack.parse.times import moment_of
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.plan import Outcome
from agy_slack.writes.steps.step import Evidence, Step

# A step is not started with less time than this, since cutting it short would leave its outcome unknown.
_LEAST_SECONDS = 5
_SECONDS_FOR_EVIDENCE = 2
_CLOCK_SKEW = 60_000_000


class Performer:
    def __init__(self, workspace: Workspace, outlet: Outlet, settled: tuple[Outcome, ...]) -> None:
        """`settled` are the outcomes from an earlier use of the same approval."""
        self._workspace = workspace
        self._outlet = outlet
        self._outcomes = {outcome.step: outcome for outcome in settled}
        self._attempts_done: list[str] = []
        self.is_abandoned = False
        """Set when the caller has left. The step in hand finishes, and no other starts."""

    async def run(self, steps: tuple[Step, ...]) -> tuple[Outcome, ...]:
        for runs_in_order, group in groupby(steps, lambda step: step.runs_in_order):
            neighbours = list(group)
            batches = [[step] for step in neighbours] if runs_in_order else [neighbours]
            for batch in batches:
                self._outcomes |= zip(batch, await budget.together(*map(self._outcome, batch)), strict=True)
        # A caller who left never learns what was done, so for them it stays in doubt.
        if not self.is_abandoned:
            self._outlet.journal.settle(self._attempts_done)
        return tuple(self._outcomes.values())

    def ready(self, step: Step) -> Step | None:
        """The step as it is to be performed. None while the one that it needs is not done."""
        if step.needs is None:
            return step
        needed = self._outcomes.get(step.needs)
        if needed is None or needed.status != "done":
            return None
        return step.in_new_channel(needed.effect.conversation) if needed.effect.conversation else step

    async def _outcome(self, planned: Step) -> Outcome:
        step = self.ready(planned)
        if step is None:
            return Outcome(planned, "not_done", problem=Problem("The step before it was not done."))
        if self.is_abandoned or budget.remaining() < _LEAST_SECONDS:
            return Outcome(
                planned, "not_done", problem=Unavailable("Slack was too slow to leave time for it.", "Try again.")
            )

        workspace, journal = self._workspace, self._outlet.journal
        started = moment_of(workspace.now())
        attempt = journal.begin_attempt(step.fingerprint(workspace.me))
        seconds = budget.remaining()
        try:
            with budget.within(seconds - _SECONDS_FOR_EVIDENCE, patience=seconds - _LEAST_SECONDS - 1):
                effect = await step.perform(workspace, self._outlet)
        except OutcomeUnknown as unknown:
            return Outcome(planned, "unknown", problem=unknown, evidence=await self._evidence(step, started))
        except Problem as problem:
            journal.settle([attempt])
            return Outcome(planned, "not_done", problem=problem)
        self._attempts_done.append(attempt)
        return Outcome(planned, "done", effect)

    async def _evidence(self, step: Step, started: int) -> Evidence | Problem | None:
        try:
            return await step.evidence(self._workspace, started - _CLOCK_SKEW)
        except Problem as problem:
            return problem
