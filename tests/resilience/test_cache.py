"""The cache is disposable: whatever is wrong with it, the answers are right."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from agy_slack.store.cache import Cache


@pytest.fixture
def cached(world, tmp_path):
    world.cache_dir = tmp_path / "cache"
    world.call("users")
    world.run(world.session.close())
    [world.file] = world.cache_dir.glob("*.sqlite")
    world.restart()
    world.counted()
    return world


def answers_rightly(world):
    assert "matches 2 people" in world.error("read", channel="@alex")
    world.confirm("send", channel="@maya", text="hi")
    assert len(world.slack.messages(world.dm)) == 1


def test_a_sound_cache_spares_the_walk(cached):
    answers_rightly(cached)
    assert "users.list" not in cached.counted()


@pytest.mark.parametrize("keep", [0, 100, 5000])
def test_a_corrupt_cache_is_replaced(cached, keep):
    whole = cached.file.read_bytes()
    cached.file.write_bytes(whole[:keep] + b"\xff" * (len(whole) - keep))
    answers_rightly(cached)
    cached.restart()
    cached.call("users")
    assert b"Maya Chen" in b"".join(file.read_bytes() for file in cached.cache_dir.iterdir())


def test_a_locked_cache(cached):
    with closing(sqlite3.connect(cached.file)) as other:
        other.execute("BEGIN EXCLUSIVE")
        answers_rightly(cached)


def test_a_home_that_cannot_be_written(world, tmp_path):
    (tmp_path / "file").touch()  # Unlike permissions, this stops root too.
    world.cache_dir = tmp_path / "file" / "cache"
    answers_rightly(world)


def test_a_disk_that_fills_in_mid_load(world, tmp_path, monkeypatch):
    connect = sqlite3.connect

    def small_disk(path, **options):
        db = connect(path, **options)
        if path != ":memory:":
            db.execute("PRAGMA max_page_count = 160")
        return db

    monkeypatch.setattr(sqlite3, "connect", small_disk)
    for number in range(3000):
        world.slack.add_user(f"person{number}", f"Person Number{number}")
    world.slack.quirks.page_size, world.cache_dir = 300, tmp_path
    answers_rightly(world)
    assert "@person0" in world.call("read", channel="@Person Number0")


def test_processes_that_create_the_cache_at_once_all_keep_it(tmp_path):
    together = Barrier(6)

    def open_each(_):
        kept = []
        for number in range(10):
            together.wait()
            with closing(Cache(tmp_path / f"{number}.sqlite")) as cache:
                cache.load("people")
                kept.append(cache.path is not None)
        return kept

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(open_each, range(6))) == [[True] * 10] * 6
