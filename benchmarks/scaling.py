"""What ten times the input costs, and what a loading directory costs a call."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from statistics import median

from benchmarks.checks import WrongAnswer, follow, require_all, require_once, require_unreads
from benchmarks.clients import Way, stdio, terminal
from benchmarks.contenders import Ours
from benchmarks.report import Figure, Target
from benchmarks.runs import Sample, medians
from benchmarks.scenes import DAY_WINDOW, Backlog, Scene
from benchmarks.stage import Stage, Trial, staged

_OURS = Ours()
_LINEAR = Target("about 10 times: 12", ratio=12)
_READS = 30


async def _read_everything(stage: Stage, trial: Trial) -> None:
    answers = await follow(trial.client, "slack_read", channel="#eng", since=DAY_WINDOW)
    require_all(stage.facts.day, *answers)
    require_once(*answers)


async def _export(stage: Stage, trial: Trial) -> None:
    answer = await trial.client.call("slack_read", channel="#eng", since=DAY_WINDOW, all=True, json=True)
    if [message["ts"] for message in json.loads(answer.text)["messages"]] != sorted(stage.facts.day):
        raise WrongAnswer("The export does not hold each message once.", answer)


async def _load_directory(_stage: Stage, trial: Trial) -> None:
    await _OURS.load_directory(trial.client, trial.home)


async def _walk_unreads(stage: Stage, trial: Trial) -> None:
    require_unreads(stage.facts, *await follow(trial.client, "slack_unreads"))


async def _tenfold(
    label: str,
    scene_at: Callable[[int], Scene],
    job: Callable[[Stage, Trial], Awaitable[None]],
    *,
    cached: bool = True,
    way: Way = stdio,
) -> list[Figure]:
    """No latency and no rate limits, since waiting would hide how our own work grows."""

    async def measure(stage: Stage) -> Sample:
        async with stage.trial(Ours(way), cached=cached, tiers=False, latency=0) as trial:
            await _OURS.sign_in(trial.client)
            began = trial.client.age()
            await job(stage, trial)
            return {"seconds": trial.client.age() - began, "memory": trial.client.peak_mb()}

    caches = [_OURS] if cached else []
    async with staged(scene_at(1), *caches) as once, staged(scene_at(10), *caches) as tenfold:
        small, large = await medians(3, partial(measure, once), partial(measure, tenfold))
    return [
        Figure(label, "s", large["seconds"], small["seconds"], _LINEAR),
        Figure("… peak memory", "MB", large["memory"], small["memory"], _LINEAR),
    ]


async def tenfold(seed: int) -> list[Figure]:
    def messages(scale: int) -> Scene:
        return Scene(seed, messages=1000 * scale)

    def people(scale: int) -> Scene:
        return Scene(seed, people=20_000 * scale, channels=2000 * scale)

    def conversations(scale: int) -> Scene:
        return Scene(seed, 5000, 4000, joined=300 * scale, backlog=Backlog(30 * scale, 20 * scale, 80 * scale))

    return [
        *await _tenfold("Read 10,000 messages against 1,000, by cursors", messages, _read_everything),
        *await _tenfold("The same with `read --all --json`, from start to exit", messages, _export, way=terminal),
        *await _tenfold("Load 200,000 people against 20,000", people, _load_directory, cached=False),
        *await _tenfold("Unreads in 3,000 conversations against 300, by cursors", conversations, _walk_unreads),
    ]


async def while_loading(seed: int) -> list[Figure]:
    """The worst case: with no rate limit, the loader never pauses."""

    async def read_times(*, cached: bool) -> list[float]:
        async with stage.trial(_OURS, cached=cached, tiers=False) as trial:
            await _OURS.day(trial.client)
            answers = [answer for _ in range(_READS) for answer in await _OURS.day(trial.client)]
            pages = sum(call.method == "users.list" for call in trial.slack_calls())
        if not cached and not 0 < pages < scene.people // 1000:
            raise WrongAnswer(f"The directory was not loading throughout: {pages} pages were fetched.")
        for answer in answers:
            require_all(stage.facts.day, answer)
        return [answer.seconds for answer in answers]

    scene = Scene(seed, people=200_000, channels=20_000)
    async with staged(scene, _OURS) as stage:
        loading, loaded = await read_times(cached=False), await read_times(cached=True)
    return [
        Figure("A day of #eng, 200,000 people", "s", median(loading), median(loaded), Target("twice", ratio=2)),
        Figure(f"… the slowest of {_READS}", "s", max(loading), max(loaded), Target("1 s", most=1)),
    ]
