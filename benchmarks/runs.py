"""What a run was asked for, and how its measurements are repeated."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from statistics import median

from benchmarks.contenders import Contender, Ours, Peer
from benchmarks.scenes import Backlog, Scene

Sample = dict[str, float]


@dataclass(frozen=True)
class Options:
    seeds: Sequence[int]
    with_peer: bool

    def contenders(self, peer: Peer | None = None) -> list[Contender]:
        return [Ours(), peer or Peer()] if self.with_peer else [Ours()]

    def small(self, backlog: Backlog | None = None) -> Scene:
        return Scene(self.seeds[0], backlog=backlog)

    def large(self) -> Scene:
        return Scene(self.seeds[0], people=50_000, channels=8000)


async def medians(runs: int, *measures: Callable[[], Awaitable[Sample]]) -> list[Sample]:
    """The measures take turns, so that a busy moment on the machine falls on all of them."""
    rounds = [[await measure() for measure in measures] for _ in range(runs)]
    return [
        {key: median(sample[key] for sample in samples) for key in samples[0]} for samples in zip(*rounds, strict=True)
    ]
