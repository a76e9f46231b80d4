"""The whole product on a fake Slack, driven from plain synchronous tests on a virtual clock."""

import asyncio
import re
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple
from zoneinfo import ZoneInfo

from agy_slack.config.model import ToolChoice
from agy_slack.config.settings import load_settings
from agy_slack.fake.generate import generate
from agy_slack.fake.network import FakeTransport, Network
from agy_slack.fake.northstar import northstar
from agy_slack.fake.slack import FakeSlack
from agy_slack.models import as_ts
from agy_slack.present.markdown import FOR_A_MODEL
from agy_slack.present.wording.outlines import failure_in
from agy_slack.server.answers import result_of
from agy_slack.session.session import Session
from agy_slack.tools.catalog import scopes
from agy_slack.workspace.backend import Backend
from agy_slack.writes.plan import Preview
from tests.support.virtual_time import VirtualLoop

ZONE = ZoneInfo("Europe/Berlin")
START = datetime(2027, 3, 10, 15, 30, tzinfo=ZONE).timestamp()  # A Wednesday.
HOUR, DAY = 3600, 86_400


def plain(text):
    return re.sub(r"slack-\d{6}", "slack-FENCE", text)


def cursor_in(text):
    found = re.search(r"cursor=(\S+)$", text)
    return found and found[1]


def listed_refs(text):
    """The reference of each message that a result shows in full."""
    header = r"^(?! |- )[^\n]*?\d\d:\d\d [^\n]*? ((?:[b-z][aeiou]){3,}[b-z]|\d{10}\.\d{6})(?! \[earlier parent)(?: \S*/\S* ?| \[.*?\])*:"
    return re.findall(header, text, re.MULTILINE)


def listed_ts(text):
    """The same messages by ts, looked up in the states under this test's home."""
    known = {}
    for path in sorted(Path.home().rglob("state/*.sqlite"), key=lambda path: path.stat().st_mtime_ns):
        with closing(sqlite3.connect(path)) as db:
            known |= {word: as_ts(at) for word, at in db.execute("SELECT word, at FROM refs")}
    return [known.get(ref, ref) for ref in listed_refs(text)]


class Answer(NamedTuple):
    """What an MCP client gets, and the record or problem behind it."""

    text: str
    is_error: bool
    record: object

    @property
    def pending(self):
        return isinstance(self.record, Preview)


async def answer(session, tool, arguments, asker="nobody", reply=None):
    result = await result_of(session, f"slack_{tool}", arguments, asker, reply)
    return Answer(FOR_A_MODEL(result), failure_in(result) is not None, result)


class World:
    def __init__(self, folder=None):
        self.loop = VirtualLoop()
        self.environ = {}
        self.cache_dir = None
        self.state_path = Path(folder or mkdtemp(dir=Path.home())) / "state" / "default.sqlite"
        self.sessions = []
        self.use(FakeSlack(self.now), None)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for session in self.sessions:
            self.run(session.close())
        leftovers = asyncio.all_tasks(self.loop)
        for task in leftovers:
            task.cancel()
        self.wait(0.01)
        self.run(self.loop.shutdown_asyncgens())
        self.loop.close()

    def now(self):
        return START + self.loop.time()

    def use(self, slack, token):
        self.slack, self.token, self.network = slack, token, Network(slack, latency=0.08, tiers=True)
        self.restart()
        return self

    def small(self):
        slack = self.slack
        self.me = slack.add_user("sam", "Sam Rivera", id="U1", tz=str(ZONE))
        self.maya = slack.add_user("maya", "Maya Chen", id="U2", title="Engineer", tz="America/Los_Angeles")
        self.li = slack.add_user("li", "李伟", id="U3", tz="Asia/Shanghai")
        slack.add_user("akim", "Alex Kim", id="U4", title="Designer")
        slack.add_user("anovak", "Alex Novak", id="U5", title="SRE")
        people = [self.me, self.maya, self.li]
        self.eng = slack.add_channel("eng", people, id="C1")
        self.ops = slack.add_channel("ops", people, id="C2")
        self.hr = slack.add_channel("hr", people, id="C3", private=True)
        self.dm = slack.add_dm(self.me, self.maya)
        slack.add_group("oncall", [self.me, self.li], id="S1")
        return self.use(slack, slack.add_token(self.me))

    def northstar(self):
        return self.use(*northstar(self.now, ZONE))

    def generated(self, seed, **size):
        made = generate(seed, now=self.now, **size)
        self.me = made.me
        self.use(made.slack, made.token)
        return made

    def restart(self):
        """A new server process, on the same Slack and the same stores."""

        async def backend(_settings):
            return Backend(
                FakeTransport(self.network, self.token), "the test", self.cache_dir, self.state_path, self.now
            )

        self.session = Session(lambda: load_settings(environ=self.environ), backend)
        self.sessions.append(self.session)
        return self.session

    def set(self, **settings):
        self.environ |= {f"SLACK_MCP_{name.upper()}": value for name, value in settings.items()}

    def sign_in(self, *, without=(), **kind):
        held = [scope for scope in scopes(False, [ToolChoice((), "all")]) if scope not in without] if without else None
        self.token = self.slack.add_token(self.me, scopes=held, **kind)
        self.restart()

    def run(self, work):
        return self.loop.run_until_complete(work)

    def wait(self, seconds):
        self.run(asyncio.sleep(seconds))

    def together(self, *work):
        async def gather():
            return await asyncio.gather(*work)

        return self.run(gather())

    def start(self, tool, /, **arguments):
        return answer(self.session, tool, arguments)

    def result(self, tool, /, **arguments):
        started = self.loop.time()
        result = self.run(self.start(tool, **arguments))
        self.took = self.loop.time() - started
        assert self.took <= (50 if arguments.get("wait") or "wait for the next" in result.text else 25)
        assert len(result.text) <= 24_000 or result.pending
        assert "failed unexpectedly" not in result.text
        return result

    def call(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.text
        return plain(result.text)

    def error(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.text
        return plain(result.text)

    def confirm(self, tool, /, **arguments):
        """Preview a write, then confirm it."""
        assert self.call(tool, **arguments).startswith("Preview")
        return self.call(tool, **arguments, confirm=True)

    def pages(self, tool, /, *, pause=0, **arguments):
        pages = [self.call(tool, **arguments)]
        while cursor := cursor_in(pages[-1]):
            assert len(pages) < 400
            self.wait(pause)
            pages.append(self.call(tool, **arguments, cursor=cursor))
        return pages

    def say(self, text="hello", *, ago=60, where=None, by="U2", **extra):
        return self.slack.post(where or self.eng, by, text, at=self.now() - ago, **extra)

    def counted(self):
        """The calls that reached Slack since this was last asked."""
        counts = Counter(call.method for call in self.slack.calls)
        self.slack.calls.clear()
        return counts

    @property
    def written(self):
        return [call.method for call in self.slack.writes]
