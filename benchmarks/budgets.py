"""The jobs that have a fixed budget of time, size or memory. The peer has no part in them."""

from itertools import dropwhile

from benchmarks import machine
from benchmarks.checks import (
    WrongAnswer,
    called_unread,
    follow,
    require_all,
    require_none_read,
    require_once,
    require_success,
    require_unreads,
    shown,
)
from benchmarks.contenders import Ours
from benchmarks.report import Figure, Target
from benchmarks.runs import Options, Sample, medians
from benchmarks.scenes import Backlog, Scene
from benchmarks.stage import staged

_OURS = Ours()
_MEMORY = Target("under 145 MB", most=145)
_DEADLINE = Target("25 s", most=25)
_SIZE = Target("24,000", most=24_000)
_NONE = Target("none", most=0)
_PACED_CALLS = 3


async def catch_up(options: Options) -> list[Figure]:
    """A new user's first question, in a large workspace."""

    async def measure() -> Sample:
        async with stage.trial(_OURS, cached=False) as trial:
            [answer] = await _OURS.day(trial.client)
            sample = {"seconds": trial.client.age(), "memory": trial.client.peak_mb()}
        require_all(stage.facts.day, answer)
        return sample | {"tokens": machine.count_tokens([answer.text])[0]}

    async with staged(options.large()) as stage:
        [first] = await medians(5, measure)
        async with stage.trial(_OURS, cached=False, tiers=False) as trial:
            require_all(stage.facts.day, *await _OURS.day(trial.client))
            await _OURS.load_directory(trial.client, trial.home)
            loaded = trial.client.peak_mb()
    return [
        Figure("A day of 100 messages in one call", "tokens", first["tokens"], target=Target("under 4,000", most=4000)),
        Figure("… from a first start, 50,000 people, no cache", "s", first["seconds"], target=Target("2 s", most=2)),
        Figure("… peak memory", "MB", first["memory"], target=_MEMORY),
        Figure("… peak memory, once the directory has loaded", "MB", loaded, target=_MEMORY),
    ]


async def send(options: Options) -> list[Figure]:
    async def measure(channel: str) -> Sample:
        sample = {}
        async with stage.trial(_OURS) as trial:
            await _OURS.sign_in(trial.client)
            for step, confirm in (("preview", False), ("send", True)):
                answer = await trial.client.call("slack_send", channel=channel, text=text, confirm=confirm)
                require_success(answer)
                posted = sum(call.ok for call in trial.slack_calls() if call.method == "chat.postMessage")
                if posted != confirm:
                    raise WrongAnswer(f"The {step} left {posted} messages in Slack.", answer)
                sample[step] = answer.seconds
        return sample

    async with staged(options.small(), _OURS) as stage:
        colleague = f"@{stage.facts.colleague}"
        text = f"The fix is **live**. {colleague}, can you tell #eng?"
        samples = await medians(5, lambda: measure(stage.facts.desk), lambda: measure(colleague))
    return [
        Figure(f"A {step} to {place}, with a mention", "s", seconds, target=Target("under 0.5 s", most=0.5))
        for place, sample in zip(("a channel", "a person"), samples, strict=True)
        for step, seconds in sample.items()
    ]


async def many_conversations(options: Options) -> list[Figure]:
    """At Slack's tiers, checking 3,000 conversations takes over an hour, so the whole walk runs without them."""
    backlog = Backlog(active=300, unread_conversations=150, unread=3000)
    async with staged(Scene(options.seeds[0], 5000, 4000, joined=3000, backlog=backlog), _OURS) as stage:
        async with stage.trial(_OURS) as trial:
            paced = await follow(trial.client, "slack_unreads", _PACED_CALLS)
            require_none_read(stage.facts, *(called_unread(answer, trial.home) for answer in paced))
        async with stage.trial(_OURS, tiers=False) as trial:
            whole = await follow(trial.client, "slack_unreads")
    facts = stage.facts
    require_unreads(facts, *whole)
    require_once(*whole)
    # Within an answer the sections are in order, so only the later answers can be late.
    from_first_ordinary = list(dropwhile(lambda answer: facts.urgent.issuperset(shown([answer])), whole))
    late = facts.urgent.intersection(shown(from_first_ordinary[1:]))
    label = f"{len(facts.unread):,} unread in 3,000 conversations: the first call"
    return [
        Figure(label, "s", paced[0].seconds, target=_DEADLINE),
        Figure(f"… the slowest of the first {len(paced)} calls", "s", max(a.seconds for a in paced), target=_DEADLINE),
        Figure("… calls to reach every message once, without rate limits", "", len(whole)),
        Figure("… the slowest of those", "s", max(answer.seconds for answer in whole), target=_DEADLINE),
        Figure(f"… DMs and mentions, of {len(facts.urgent)}, behind other messages", "", len(late), target=_NONE),
        Figure("… the largest answer", "characters", max(len(a.text) for a in (*paced, *whole)), target=_SIZE),
    ]


ROWS = {"catch-up": catch_up, "send": send, "many-conversations": many_conversations}
