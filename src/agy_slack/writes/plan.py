"""A write as data: its steps, and what became of each."""

from typing import Literal, NamedTuple

from agy_slack.errors import Problem
from agy_slack.frozen import frozen
from agy_slack.models import Identity
from agy_slack.records.pages import Record
from agy_slack.writes.steps.step import Effect, Evidence, Step


class Plan:
    def __init__(self, *steps: Step, needless: tuple[Step, ...] = ()) -> None:
        self.steps = steps
        self.needless = needless
        """Asked for, but already so."""


class Outcome(NamedTuple):
    step: Step
    status: Literal["done", "not_done", "unknown"]
    effect: Effect = Effect()
    problem: Problem | None = None
    evidence: Evidence | Problem | None = None
    """After an unknown outcome: what Slack shows, or why it could not be asked."""


class Cautions(NamedTuple):
    """Why a write needs a second look, whatever the mode."""

    attempts_in_doubt: frozenset[str] = frozenset()
    may_have_twin: bool = False
    credential: str | None = None
    is_locked: bool = False

    @property
    def any(self) -> bool:
        return self != Cautions()


@frozen
class WriteRecord(Record):
    me: Identity
    workspace: str
    is_demo: bool


@frozen
class Preview(WriteRecord):
    """Nothing has been done."""

    plan: Plan
    cautions: Cautions
    approval: Literal["confirm", "asking", "unanswered"]
    """`confirm=true` performs it; or the person is being asked; or they were, and gave no answer."""
    question: str = ""
    """While asking, the secret that their answer must come with."""


@frozen
class Receipt(WriteRecord):
    outcomes: tuple[Outcome, ...]
    is_repeat: bool = False
    """It was done by an earlier call, and nothing was done now."""
    can_be_finished: bool = False
    """Whether the same approval still holds for the steps that were not done."""

    def with_status(self, status: str) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == status]

    @property
    def problem(self) -> Problem | None:
        """The worst thing that happened."""
        failed = self.with_status("unknown") or self.with_status("not_done")
        return failed[0].problem if failed else None
