"""One simulated workspace, on which each trial gets a new process and fresh rate buckets."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.clients import Client
from benchmarks.contenders import Contender
from benchmarks.scenes import Scene
from benchmarks.simulator import LATENCY, Endpoint, Simulator, SlackCall, simulate


@dataclass(frozen=True)
class Trial:
    client: Client
    home: Path
    endpoint: Endpoint
    simulator: Simulator

    def slack_calls(self) -> list[SlackCall]:
        return self.simulator.calls(self.endpoint)


class Stage:
    def __init__(self, simulator: Simulator, folder: Path) -> None:
        self.facts = simulator.facts
        self._simulator, self._folder = simulator, folder
        self._cached_homes: dict[type[Contender], Path] = {}

    @asynccontextmanager
    async def trial(
        self,
        contender: Contender,
        *,
        cached: bool = True,
        tiers: bool = True,
        latency: float = LATENCY,
        harsh: bool = False,
    ) -> AsyncIterator[Trial]:
        """Without `tiers`, neither Slack nor agy-slack limits the rate of calls."""
        home = self._cached_homes[type(contender)] if cached else Path(mkdtemp(dir=self._folder))
        with self._simulator.endpoint(tiers=tiers, latency=latency, harsh=harsh) as endpoint:
            async with contender.start(endpoint, self.facts.token, home, paced=tiers) as client:
                yield Trial(client, home, endpoint, self._simulator)

    async def build_cache(self, contender: Contender) -> None:
        async with self.trial(contender, cached=False, tiers=False, latency=0) as trial:
            await contender.load_directory(trial.client, trial.home)
        self._cached_homes[type(contender)] = trial.home


@asynccontextmanager
async def staged(scene: Scene, *cached: Contender) -> AsyncIterator[Stage]:
    """`cached` are the contenders whose caches are built first."""
    with TemporaryDirectory(prefix="agy-slack-") as folder, simulate(scene, Path(folder)) as simulator:
        stage = Stage(simulator, Path(folder))
        for contender in cached:
            await stage.build_cache(contender)
        yield stage
