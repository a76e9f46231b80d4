"""A write as data: its steps, and what became of each."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from agy_slack.errors import Phrase, Problem
from agy_slack.frozen import frozen
from agy_slack.models import Identity
from agy_slack.records.pages import Record
from agy_slack.writes.steps.step import Effect, Evidence, Step


@frozen
class Plan:
    steps: tuple[Step, ...]
    needless: tuple[Step, ...] = ()
    """Asked for, but already so."""
    warnings: tuple[Phrase, ...] = ()
    """What it leaves out or could not check. Both the preview and the receipt say them."""
    needs_preview: bool = False
    """Even in `write` mode."""
    numbers: Mapping[Step, int] | None = None
    """In a batch, the place of each step's call in the list."""
    calls_left_out: int = 0
    """Those of a batch that an earlier run of it finished."""

    @classmethod
    def of(cls, *steps: Step) -> Plan:
        return cls(steps=steps)

    @property
    def is_an_undoing(self) -> bool:
        return any(step.undoes for step in self.steps)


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
    needs_preview: bool = False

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
    warnings: tuple[Phrase, ...] = ()
    numbers: Mapping[Step, int]
    entry: str = ""
    """In the log."""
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
