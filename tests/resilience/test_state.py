"""The state outlives the cache, and is never replaced by an empty one."""

import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from agy_slack.store import database
from agy_slack.store.database import Database
from agy_slack.store.state import Address, State
from tests.support.world import DAY, HOUR, listed_refs
from tests.support.writes import prepare

HELLO = {"channel": "#eng", "text": "hello"}


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.05)


def meet_unknown_outcome(world):
    world.set(mode="write")
    world.network.fail("chat.postMessage", "drop", applied=True)
    assert world.error("send", **HELLO).startswith("Outcome unknown")


def make_unwritable(world, tmp_path):
    (tmp_path / "file").touch()  # Unlike permissions, this stops root too.
    world.state_path = tmp_path / "file" / "state" / "default.sqlite"


@pytest.mark.parametrize("cache", ["moved", "unusable", "locked"])
def test_a_doubt_does_not_depend_on_the_cache(world, tmp_path, cache):
    world.cache_dir = tmp_path / "cache"
    meet_unknown_outcome(world)
    [file] = world.cache_dir.glob("*.sqlite")
    with closing(sqlite3.connect(file)) as other:
        if cache == "locked":
            other.execute("BEGIN EXCLUSIVE")
        else:
            world.cache_dir = tmp_path / "elsewhere" if cache == "moved" else file / "below"
        world.wait(5 * HOUR)
        world.restart()
        assert "may have gone through" in world.call("send", **HELLO)
    assert world.written == ["chat.postMessage"]


def test_a_doubt_ends_with_an_approved_retry_or_after_a_day(world):
    meet_unknown_outcome(world)
    world.confirm("send", **HELLO)
    assert world.call("send", **HELLO).startswith("Sent")
    meet_unknown_outcome(world)
    world.wait(DAY + 1)
    assert world.call("send", **HELLO).startswith("Sent")


@pytest.mark.parametrize("case", ["send", "reply", "first dm", "schedule", "upload"])
def test_with_no_state_to_write_a_post_looks_for_its_twin(world, tmp_path, case):
    tool, arguments, methods = prepare(world, case)
    make_unwritable(world, tmp_path)
    world.set(mode="write")
    world.network.fail(methods[-1], "drop", applied=True)
    assert world.error(tool, **arguments).startswith("Outcome unknown")
    assert "may have gone through" in world.call(tool, **arguments)

    world.restart()
    assert "may have posted the same" in world.call(tool, **arguments)
    assert world.written.count(methods[-1]) == 1
    assert not world.result(tool, **arguments, confirm=True).pending
    assert not world.result(tool, **arguments | {"filename" if tool == "upload" else "text": "other"}).pending


def test_a_twin_that_cannot_be_looked_for_needs_a_preview(world, tmp_path):
    make_unwritable(world, tmp_path)
    world.set(mode="write")
    world.network.fail("conversations.history", "500", times=None)
    assert world.result("send", **HELLO).pending


def test_a_state_that_can_be_read_but_not_written_still_counts(world):
    world.set(deny_channels="#hr")
    ts = world.say()
    [ref] = listed_refs(world.call("read", channel="#eng"))
    world.slack.rename(world.hr, "people")
    new = world.say()
    with closing(sqlite3.connect(world.state_path)) as other:
        other.execute("BEGIN IMMEDIATE")
        world.restart()
        assert "deny list" in world.error("read", channel="#people")
        assert listed_refs(world.call("read", channel="#eng")) == [ref, new] != [ts, new]
        assert "warn state" in world.call("doctor")


DAMAGE = {
    "empty": lambda whole: b"",
    "garbage": lambda whole: b"\xff" * len(whole),
    "cut short": lambda whole: whole[:5000],
    "newer": lambda whole: whole[:60] + (99).to_bytes(4) + whole[64:],
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=list(DAMAGE))
def test_a_damaged_state_is_left_alone_and_stops_what_depends_on_it(world, damage):
    meet_unknown_outcome(world)
    world.state_path.write_bytes(damaged := damage(world.state_path.read_bytes()))
    world.restart()
    [posted] = world.slack.messages(world.eng)
    assert listed_refs(world.call("read", channel="#eng")) == [posted["ts"]]
    assert str(world.state_path) in world.error("send", **HELLO)
    assert str(world.state_path) in world.error("doctor")
    world.set(deny_channels="#hr")
    assert str(world.state_path) in world.error("read", channel="#eng")
    assert world.state_path.read_bytes() == damaged
    assert world.written == ["chat.postMessage"]

    world.state_path.unlink()
    assert world.call("send", channel="#eng", text="afresh").startswith("Sent")


def test_a_state_that_another_program_holds_stops_a_write(world):
    meet_unknown_outcome(world)
    with closing(sqlite3.connect(world.state_path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "Another program" in world.error("send", **HELLO)
    assert world.written == ["chat.postMessage"]


def test_neither_store_holds_text_and_the_state_is_private(world, tmp_path):
    world.cache_dir = tmp_path
    world.set(deny_channels="#hr")
    for _ in range(30):
        world.say("zebra crossing")
    assert "cursor=k" in world.call("search", query="zebra")
    world.call("unreads")
    world.set(mode="write")
    world.network.fail("chat.postMessage", "drop")
    world.error("send", channel="#eng", text="zebra again")
    world.run(world.session.close())
    stored = [*world.state_path.parent.iterdir(), *tmp_path.iterdir()]
    assert not [path for path in stored if b"zebra" in path.read_bytes()]
    assert stat.S_IMODE(world.state_path.stat().st_mode) == 0o600


def test_an_older_format_is_migrated_whole(tmp_path):
    first, second = "CREATE TABLE a (x);", "CREATE TABLE b AS SELECT x FROM a;"
    Database(tmp_path / "state.sqlite", [first]).write(lambda db: db.execute("INSERT INTO a VALUES (7)"))
    assert Database(tmp_path / "state.sqlite", [first, second]).read("SELECT x FROM b") == [(7,)]


def test_processes_that_start_at_once_agree_on_every_reference(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 30)
    addresses = [Address("C1", at, at) for at in range(4000)]
    with ThreadPoolExecutor(6) as pool:
        found = list(
            pool.map(lambda n: State(tmp_path / "s.sqlite").references("T1", addresses[:: n or -1]), [0, 1] * 3)
        )
    assert all(each == found[0] for each in found)
    assert len(set(found[0].values())) == len(addresses)
