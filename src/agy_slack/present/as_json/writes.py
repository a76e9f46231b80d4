"""Previews and receipts."""

from typing import Literal

from agy_slack.present.as_json import shapes
from agy_slack.present.as_json.basics import Voice, conversation_of, error_of, words
from agy_slack.writes.credentials import concealed
from agy_slack.writes.plan import Outcome, Receipt
from agy_slack.writes.steps.step import Step
lazy from agy_slack.present.wording.headlines import headline
lazy from agy_slack.present.wording.receipts import warnings_of


def step_of(voice: Voice, step: Step, outcome: Literal["pending", "done", "not_done", "unknown"]) -> shapes.Step:
    conversation = conversation_of(step.where) if step.where else None
    shape = shapes.Step(
        kind=step.log_kind, outcome=outcome, summary=headline(step, voice.now), conversation=conversation
    )
    if draft := step.outgoing:
        shape["text"] = concealed(draft.printed.text) if step.credential() else draft.printed.text
        shape["pings"] = [ping.label for ping in draft.pings]
        shape["urls"] = list(draft.urls)
    return shape


def _outcome(voice: Voice, outcome: Outcome) -> shapes.Step:
    shape, effect = step_of(voice, outcome.step, outcome.status), outcome.effect
    if effect.conversation and shape["conversation"]:
        shape["conversation"]["id"] = effect.conversation.id
    if effect.message:
        shape["ref"], shape["ts"] = effect.ref, effect.message.ts
    if effect.link:
        shape["link"] = effect.link
    if effect.id:
        shape["id"] = effect.id
    if effect.answer:
        shape["answer"] = effect.answer
    if outcome.problem:
        shape["error"] = error_of(outcome.problem, voice.spell)
    else:
        shape["warnings"] = warnings_of(outcome)
    return shape


def receipt_of(voice: Voice, receipt: Receipt) -> shapes.Content:
    content: shapes.Content = {}
    if receipt.with_status("unknown"):
        content["status"] = "unknown"
    elif receipt.with_status("done") or not receipt.outcomes:
        content["status"] = "partial" if receipt.problem else "done"
    content["steps"] = [_outcome(voice, outcome) for outcome in receipt.outcomes]
    content["warnings"] = [words(warning, voice.spell) for warning in receipt.warnings]
    if receipt.entry:
        content["entry"] = receipt.entry
    if receipt.problem:
        content["error"] = error_of(receipt.problem, voice.spell)
    return content
