"""Catching up at a company's volume. Each job runs on several seeds, on the usual fake and on the harsh one."""

import asyncio
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace

from benchmarks import machine
from benchmarks.checks import WrongAnswer, called_unread, require_all, require_none_read, require_success, shown
from benchmarks.clients import Answer
from benchmarks.contenders import Ours
from benchmarks.report import Figure, Target
from benchmarks.runs import Options, Sample
from benchmarks.scenes import DAY_WINDOW, INCIDENT, LOG, PDF, Backlog, Facts, Scene
from benchmarks.stage import Trial, staged

_OURS = Ours()
_NONE = Target("none", most=0)
_BACKLOG = re.compile(r"^- (#\S+): (?:([\d,]+)( or more)? since|active)", re.MULTILINE)
_SECONDS_BETWEEN_QUESTIONS = 5

Job = Callable[[Facts, Trial], Awaitable[Sample]]


async def _worst(
    options: Options, scene: Scene, job: Job, *, has_harsh: bool = True
) -> Callable[[str], tuple[float, float | None]]:
    """Gives a function from a measure to its highest value, on the usual fake and on the harsh one."""
    usual: list[Sample] = []
    harsh: list[Sample] = []
    for seed in options.seeds:
        async with staged(replace(scene, seed=seed), _OURS) as stage:
            for samples in (usual, harsh) if has_harsh else (usual,):
                async with stage.trial(_OURS, harsh=samples is harsh) as trial:
                    await _OURS.sign_in(trial.client)
                    samples.append(await job(stage.facts, trial))
    return lambda key: (max(sample[key] for sample in usual), max((sample[key] for sample in harsh), default=None))


def _tokens(answer: Answer) -> int:
    return machine.count_tokens([answer.text])[0]


def _left_out(facts: Facts, trial: Trial, answer: Answer, wanted: set[str]) -> int:
    """Leaving some out is allowed only with a cursor that leads on."""
    require_success(answer)
    require_none_read(facts, called_unread(answer, trial.home))
    missing = wanted.difference(shown([answer]))
    if missing and ("cursor=" not in answer.text or "caught up" in answer.text):
        raise WrongAnswer(f"{len(missing)} messages are missing, and it does not say so.", answer)
    return len(missing)


def _channels_not_counted(facts: Facts, answer: Answer) -> int:
    not_shown = facts.unread.difference(shown([answer]))
    left = Counter(facts.channels[ts] for ts in not_shown if ts in facts.channels)
    for channel, number, or_more in _BACKLOG.findall(answer.text):
        claimed = int(number.replace(",", "") or 0)
        if claimed > left[channel] or (number and not or_more and claimed != left[channel]):
            raise WrongAnswer(f"{channel} has {left[channel]} more, not {claimed}.", answer)
        if number and not or_more:
            del left[channel]
    return len(left)


async def leave(options: Options) -> list[Figure]:
    async def job(facts: Facts, trial: Trial) -> Sample:
        answer = await _OURS.unreads(trial.client)
        missed, not_counted = _left_out(facts, trial, answer, facts.urgent), _channels_not_counted(facts, answer)
        return {"seconds": answer.seconds, "tokens": _tokens(answer), "missed": missed, "not counted": not_counted}

    worst = await _worst(options, Scene(0, after_leave=True), job)
    label = "Back from leave, 3,000 unread in 48 channels and 14 DMs: one call"
    return [
        Figure(label, "tokens", *worst("tokens"), Target("6,000", most=6000)),
        Figure("… time", "s", *worst("seconds"), Target("25 s", most=25)),
        Figure("… left for the cursor, of the 53 that need the user", "", *worst("missed"), _NONE),
        Figure("… channels without an exact count", "", *worst("not counted"), _NONE),
    ]


async def asking_again(options: Options) -> list[Figure]:
    async def job(facts: Facts, trial: Trial) -> Sample:
        first, again = await _OURS.unreads(trial.client), []
        for _ in range(2):
            await asyncio.sleep(_SECONDS_BETWEEN_QUESTIONS)
            again.append(await _OURS.unreads(trial.client))
        return {
            "first": first.seconds,
            "again": max(answer.seconds for answer in again),
            "missed": max(_left_out(facts, trial, answer, facts.unread) for answer in (first, *again)),
        }

    worst = await _worst(options, Scene(0, backlog=Backlog()), job)
    return [
        Figure("80 unread in 301 conversations", "s", *worst("first"), Target("5 s", most=5)),
        Figure("… asked a second and a third time, 5 s apart", "s", *worst("again"), Target("2 s", most=2)),
        Figure("… left for the cursor, in any of the three", "", *worst("missed"), _NONE),
    ]


async def busy_company(options: Options) -> list[Figure]:
    async def job(facts: Facts, trial: Trial) -> Sample:
        answer = await _OURS.unreads(trial.client)
        return {"seconds": answer.seconds, "missed": _left_out(facts, trial, answer, facts.unread)}

    worst = await _worst(options, Scene(0, backlog=Backlog(noise=14 * 12_000)), job)
    return [
        Figure("80 unread beside 12,000 messages a day in channels not joined", "s", *worst("seconds")),
        Figure("… left for the cursor", "", *worst("missed"), _NONE),
    ]


async def incident(options: Options) -> list[Figure]:
    async def job(_facts: Facts, trial: Trial) -> Sample:
        answer = await trial.client.call("slack_read", channel=INCIDENT, since="1d", overview=True)
        if "counted 1,600 messages and 400 replies, 1,200 from bots" not in answer.text:
            raise WrongAnswer("The overview's counts are wrong.", answer)
        return {"seconds": answer.seconds, "tokens": _tokens(answer)}

    worst = await _worst(options, Scene(0, with_incident=True), job)
    label = "The shape of an incident, 2,000 messages with 1,200 alerts: one call"
    return [
        Figure(label, "tokens", *worst("tokens"), Target("3,000", most=3000)),
        Figure("… time", "s", *worst("seconds")),
    ]


async def five_channels(options: Options) -> list[Figure]:
    async def job(facts: Facts, trial: Trial) -> Sample:
        answer = await trial.client.call("slack_read", channel=",".join(facts.mornings), since=DAY_WINDOW)
        require_all(set().union(*facts.mornings.values()), answer)
        return {"seconds": answer.seconds, "tokens": _tokens(answer)}

    worst = await _worst(options, Scene(0, mornings=5), job)
    label = "Five channels of 30 messages, with their threads: one call"
    return [Figure(label, "tokens", *worst("tokens")), Figure("… time", "s", *worst("seconds"))]


async def files(options: Options) -> list[Figure]:
    async def job(_facts: Facts, trial: Trial) -> Sample:
        client = trial.client
        first = await client.call("slack_read", file=PDF)
        second = await client.call("slack_read", cursor=first.text.rpartition("cursor=")[2])
        before = client.peak_mb()
        error = await client.call("slack_read", file=LOG, find="error")
        if "PDF, 100 pages" not in second.text or "retry storm" not in error.text:
            raise WrongAnswer("A file was not read.", error)
        timed = {"pdf": first.seconds, "next": second.seconds, "log": error.seconds}
        return timed | {"tokens": _tokens(error), "memory": client.peak_mb() - before}

    worst = await _worst(options, Scene(0, with_files=True), job)
    return [
        Figure("One error in a 20 MB log: one call", "tokens", *worst("tokens"), Target("2,000", most=2000)),
        Figure("… time", "s", *worst("log")),
        Figure("… added to the peak memory", "MB", *worst("memory")),
        Figure("A 100-page PDF", "s", *worst("pdf"), Target("2 s", most=2)),
        Figure("… its next page", "s", *worst("next")),
    ]


async def chores(options: Options) -> list[Figure]:
    async def job(facts: Facts, trial: Trial) -> Sample:
        async def approved(tool: str, result: str, **arguments: object) -> tuple[float, int]:
            answers = [await trial.client.call(tool, **arguments, confirm=confirm) for confirm in (False, True)]
            if not answers[1].text.startswith(result):
                raise WrongAnswer(f"Two calls did not end in {result!r}.", answers[1])
            return sum(answer.seconds for answer in answers), sum(map(_tokens, answers))

        listed = ",".join(sorted(facts.top_level)[:30])
        reacting = await approved(
            "slack_react", "Reacted with :eyes: to 30", channel="#eng", message=listed, emoji="eyes"
        )
        names = ",".join(facts.mornings)
        marking = await approved("slack_status", "Marked 60", mark_read=names)
        return dict(zip(("react s", "react", "mark s", "mark"), (*reacting, *marking), strict=True))

    worst = await _worst(options, Scene(0, mornings=60), job, has_harsh=False)
    return [
        Figure("Reactions on 30 messages: two calls", "tokens", *worst("react")),
        Figure("… time", "s", *worst("react s")),
        Figure("60 conversations marked read: two calls", "tokens", *worst("mark")),
        Figure("… time", "s", *worst("mark s")),
    ]


ROWS = {
    "leave": leave,
    "asking-again": asking_again,
    "busy-company": busy_company,
    "incident": incident,
    "five-channels": five_channels,
    "files": files,
    "chores": chores,
}
