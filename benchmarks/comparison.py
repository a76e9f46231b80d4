"""agy-slack and the peer, doing the same jobs on the same workspace."""

import asyncio
import json
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import machine
from benchmarks.checks import WrongAnswer, require_all, require_success, require_unreads, shown
from benchmarks.clients import Launch, stdio, terminal
from benchmarks.contenders import AGY_SLACK, Contender, FirstRelease, Ours, Peer
from benchmarks.report import Figure, Target
from benchmarks.runs import Options, Sample, medians
from benchmarks.scenes import Backlog
from benchmarks.stage import Stage, staged

_HALF, _NO_SLOWER = Target("half", ratio=1 / 2), Target("no slower", ratio=1)


def _both(samples: Sequence[Sample], key: str) -> tuple[float, float | None]:
    return samples[0][key], samples[1][key] if len(samples) > 1 else None


async def tool_list(options: Options) -> list[Figure]:
    async def measure(contender: Contender) -> Sample:
        async with stage.trial(contender, cached=False) as trial:
            tools = await trial.client.tools()
            read_by_a_model = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in tools]
            texts = [json.dumps(read_by_a_model, separators=(",", ":"), ensure_ascii=False), trial.client.instructions]
        return {"tokens": sum(machine.count_tokens(texts)), "tools": len(tools)}

    async with staged(options.small()) as stage:
        full = [await measure(contender) for contender in options.contenders(Peer(writes=True))]
        default = [await measure(contender) for contender in options.contenders()]
    return [
        Figure("Tool names, descriptions, schemas and instructions", "tokens", *_both(full, "tokens"), _HALF),
        Figure("… tools", "", *_both(full, "tools")),
        Figure("… with the peer's writing tools off, its default", "tokens", *_both(default, "tokens")),
    ]


async def day(options: Options) -> list[Figure]:
    async def measure(contender: Contender, together: bool = False) -> Sample:
        async with stage.trial(contender) as trial:
            await contender.sign_in(trial.client)
            asked = trial.client.age()
            answers = await contender.day(trial.client, together=together)
            seconds = trial.client.age() - asked
        require_all(stage.facts.day, *answers)
        tokens = sum(machine.count_tokens([answer.text for answer in answers]))
        return {"calls": len(answers), "tokens": tokens, "seconds": seconds}

    contenders = options.contenders()
    async with staged(options.small(), *contenders) as stage:
        in_turn = await medians(5, *(partial(measure, contender) for contender in contenders))
        at_once = in_turn[:1] + await medians(5, *(partial(measure, peer, True) for peer in contenders[1:]))
    label = "A day of one channel, 60 messages and 40 replies in 8 threads: tool calls"
    return [
        Figure(label, "", *_both(in_turn, "calls"), Target("1", most=1)),
        Figure("… size", "tokens", *_both(in_turn, "tokens"), Target("2.5 times fewer", ratio=1 / 2.5)),
        Figure("… time", "s", *_both(in_turn, "seconds"), _NO_SLOWER),
        Figure("… time, if the client sends the peer's 8 thread calls at once", "s", *_both(at_once, "seconds")),
    ]


async def search(options: Options) -> list[Figure]:
    async def measure(contender: Contender) -> Sample:
        async with stage.trial(contender) as trial:
            await contender.sign_in(trial.client)
            answer = await contender.search(trial.client)
        require_all(stage.facts.hits, answer)
        return {"tokens": machine.count_tokens([answer.text])[0], "seconds": answer.seconds}

    contenders = options.contenders()
    async with staged(options.small(), *contenders) as stage:
        samples = await medians(5, *(partial(measure, contender) for contender in contenders))
    return [
        Figure("20 search hits of about 35 tokens each", "tokens", *_both(samples, "tokens"), _HALF),
        Figure("… time", "s", *_both(samples, "seconds")),
    ]


async def unreads(options: Options) -> list[Figure]:
    async def measure(contender: Contender) -> Sample:
        async with stage.trial(contender) as trial:
            await contender.sign_in(trial.client)
            answer = await contender.unreads(trial.client)
        require_success(answer)
        if isinstance(contender, Ours):
            require_unreads(facts, answer)
        found = facts.unread.intersection(shown([answer]))
        return {"seconds": answer.seconds, "found": len(found), "urgent": len(found & facts.urgent)}

    scene = options.small(Backlog())
    async with staged(scene, *options.contenders()) as stage:
        facts = stage.facts
        [ours] = await medians(3, partial(measure, Ours()))
        # It checks up to twice max_channels DMs, and max_channels of each other kind.
        peers = [Peer(), Peer(max_channels=scene.joined, max_messages_per_channel=100)] if options.with_peer else []
        theirs = await asyncio.gather(*map(measure, peers))  # Both spend their minutes waiting on their own buckets.

    def figures(label: str, samples: list[Sample]) -> list[Figure]:
        total, urgent = len(facts.unread), len(facts.urgent)
        return [
            Figure(label, "s", *_both(samples, "seconds"), Target("30 times faster", ratio=1 / 30)),
            Figure(f"… found, of {total}", "", *_both(samples, "found"), Target("all", least=total)),
            Figure(
                f"… found, of {urgent} DMs and mentions", "", *_both(samples, "urgent"), Target("all", least=urgent)
            ),
        ]

    return [
        *figures(f"Unreads in {scene.joined} conversations, with the peer's defaults", [ours, *theirs[:1]]),
        *(figures("The same, with the peer set to check every conversation", [ours, theirs[1]]) if theirs else []),
    ]


async def _first_answer(
    stage: Stage, contender: Contender, *, cached: bool, channel: str = "#eng", then_load: bool = False
) -> Sample:
    async with stage.trial(contender, cached=cached) as trial:
        answer = await contender.top_level(trial.client, channel)
        seconds = trial.client.age()
        require_all(stage.facts.top_level, answer)
        if then_load:
            await contender.load_directory(trial.client, trial.home)
        return {"seconds": seconds, "memory": trial.client.peak_mb(), "ended": trial.client.age()}


async def first_start(options: Options) -> list[Figure]:
    async with staged(options.large()) as stage:
        cold = partial(_first_answer, stage, cached=False)
        [ours] = await medians(5, partial(cold, Ours()))
        nameless = options.contenders(Peer("--no-cache"))
        by_id = await medians(5, *(partial(cold, each, channel=stage.facts.eng_id) for each in nameless))
        # Both spend these two minutes waiting on their own buckets.
        loaded = await asyncio.gather(*(cold(contender, then_load=True) for contender in options.contenders()))
    label = "First start to first answer, 50,000 people and 8,000 channels"
    return [
        Figure(label, "s", *_both([ours, *loaded[1:]], "seconds"), Target("50 times faster", ratio=1 / 50)),
        Figure(
            "… peak memory, once the directory has loaded", "MB", *_both(loaded, "memory"), Target("a third", 1 / 3)
        ),
        Figure("… until the directory has loaded", "s", *_both(loaded, "ended")),
        Figure("… by channel ID, with the peer's `--no-cache`, which gives up names", "s", *_both(by_id, "seconds")),
        Figure("… peak memory of that", "MB", *_both(by_id, "memory")),
    ]


async def cached_start(options: Options) -> list[Figure]:
    contenders = options.contenders()
    async with staged(options.large(), *contenders) as stage:
        samples = await medians(7, *(partial(_first_answer, stage, each, cached=True) for each in contenders))
    label = "Start to first answer, 50,000 people and 8,000 channels, with a cache"
    return [
        Figure(label, "s", *_both(samples, "seconds"), _NO_SLOWER),
        Figure("… peak memory", "MB", *_both(samples, "memory"), _HALF),
    ]


async def start(options: Options) -> list[Figure]:
    async def measure(contender: Contender) -> Sample:
        async with stage.trial(contender) as trial:
            if not await trial.client.tools():
                raise WrongAnswer("The server lists no tools.")
            return {"seconds": trial.client.age()}

    async def measure_empty() -> Sample:
        with TemporaryDirectory() as home:
            launch = Launch([sys.executable], machine.PYTHON_ENVIRONMENT, Path(home))
            async with stdio(launch, ["-m", "benchmarks.probes.empty_server"]) as client:
                await client.tools()
                return {"seconds": client.age()}

    contenders = options.contenders()
    async with staged(options.small(), *contenders) as stage:
        empty, *samples = await medians(31, measure_empty, *(partial(measure, each) for each in contenders))
    floor = _both([samples[0], empty], "seconds")
    return [
        Figure("Start to tool list, 1,000 people, with a cache", "s", *_both(samples, "seconds")),
        Figure("… against an empty `mcp` server", "s", *floor, Target("within 15%", ratio=1.15)),
    ]


async def terminal_read(options: Options) -> list[Figure]:
    async def measure(contender: Contender) -> Sample:
        async with stage.trial(contender) as trial:
            [answer] = await contender.day(trial.client)
        require_all(stage.facts.day, answer)
        return {"seconds": answer.seconds}

    async with staged(options.small(), Ours(), FirstRelease()) as stage:
        samples = await medians(31, partial(measure, Ours(terminal)), partial(measure, FirstRelease(terminal)))
    label = "`agy-slack read`, from start to exit, with a cache, against 0.1.0"
    return [Figure(label, "s", *_both(samples, "seconds"), Target("three quarters", ratio=0.75))]


async def help_page(_options: Options) -> list[Figure]:
    async def measure(*command: str) -> Sample:
        with TemporaryDirectory() as home:
            started = time.perf_counter()
            async with Launch(command, machine.PYTHON_ENVIRONMENT, Path(home)).process() as process:
                await process.communicate()
            if process.returncode:
                raise WrongAnswer(f"{' '.join(command)} ended with code {process.returncode}.")
            return {"ms": (time.perf_counter() - started) * 1000}

    commands = [(AGY_SLACK, "--help"), (sys.executable, "-c", "import click")]
    samples = await medians(21, *(partial(measure, *command) for command in commands))
    return [Figure("`agy-slack --help` against `import click`", "ms", *_both(samples, "ms"), Target("3 times", 3))]


async def cached_name(options: Options) -> list[Figure]:
    ours = Ours()
    async with staged(options.large(), ours) as stage, stage.trial(ours) as trial:
        probe, people = [sys.executable, "-m", "benchmarks.probes.resolve_names"], stage.facts.people
        async with ours.launch(probe, trial.endpoint, stage.facts.token, trial.home).process(*people) as process:
            found = json.loads((await process.communicate())[0])
    if {handle: user_id for handle, (user_id, _) in found.items()} != people:
        raise WrongAnswer("A handle resolved to the wrong person.")
    times, target = [seconds * 1000 for _, seconds in found.values()], Target("5 ms", most=5)
    return [
        Figure("A cached name among 50,000", "ms", median(times), target=target),
        Figure(f"… the slowest of {len(times)}", "ms", max(times), target=target),
    ]


ROWS = {
    "tool-list": tool_list,
    "day": day,
    "search": search,
    "unreads": unreads,
    "first-start": first_start,
    "cached-start": cached_start,
    "start": start,
    "terminal-read": terminal_read,
    "help": help_page,
    "cached-name": cached_name,
}
