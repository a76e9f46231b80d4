"""Results that could look whole and right when they are not."""

import pytest

from agy_slack.parse.query import parse_query
from tests.support.world import DAY, HOUR, cursor_in


@pytest.mark.parametrize(
    ("query", "runs"),
    [
        ("a OR b in:#eng has:pin", ["a in:#eng has:pin", "b in:#eng has:pin"]),
        ("a from:@li OR b from:@maya in:#eng", ["a from:@li in:#eng", "b from:@maya in:#eng"]),
        ("a has:link OR a has:pin", ["a has:link", "a has:pin"]),
        ("a has:link OR a is:thread", ["a has:link", "a is:thread"]),
        ("a from:@li OR b in:#ops", ["a from:@li", "b in:#ops"]),
        ("from:@li has:link OR b", ["from:@li has:link", "b"]),
        ("(a from:@li) OR b", ["a from:@li", "b"]),
        ("(a -b) OR (b -a)", ["a -b", "b -a"]),
    ],
)
def test_one_alternatives_filter_does_not_narrow_another(query, runs):
    parsed = parse_query(query)
    assert [" ".join(map("".join, (*each, *parsed.filters))) for each in parsed.alternatives] == runs


def test_a_handle_that_has_moved_means_its_new_owner(world, tmp_path):
    world.cache_dir = tmp_path
    world.restart()
    world.say("from the old Maya", where=world.dm)
    world.say("from the new one", where=world.slack.add_dm(world.me, world.li), by=world.li)
    world.call("read", channel="@maya")
    world.slack.users[world.maya].handle, world.slack.users[world.li].handle = "mchen", "maya"
    world.wait(6 * HOUR)
    world.restart()
    assert "from the new one" in world.call("read", channel="@maya")


def test_the_total_counts_threads_from_before_the_window(world):
    old = world.say("old", ago=3 * DAY)
    for n in range(600):
        world.say(f"reply {n} " * 8, thread=old, ago=HOUR - n)
    assert "The window has replies in 1 older thread. " in world.call("read", channel="#eng", since="today")


def test_the_total_does_not_claim_replies_from_after_the_window(world):
    world.say("first", ago=5 * HOUR)
    parent = world.say("second", ago=4 * HOUR)
    world.say("later", thread=parent, ago=60)
    world.say("told", thread=parent, ago=3 * HOUR, subtype="thread_broadcast")
    text = world.call("read", channel="#eng", since="today", latest="2h", limit=1)
    assert "The window has 2 messages, with up to 2 replies under them." in text


@pytest.mark.parametrize("sort", ["newest", "oldest"])
def test_a_cursor_looks_again_for_old_threads_after_search_failed(world, sort):
    far = world.say("far back", ago=40 * DAY)
    for n in range(1500):
        world.say("filler", ago=30 * DAY - n * 60)
    near = world.say("near", ago=2 * DAY)
    world.say("under the far one", thread=far, ago=HOUR)
    world.say("under the near one", thread=near, ago=HOUR)
    world.network.fail("search.messages", "429", retry_after=30)
    first, second = world.pages("read", channel="#eng", since="today", sort=sort, pause=30)
    assert "Incomplete" in first and cursor_in(first)
    assert ("under the near one" in first, "under the far one" in first) == (True, False)
    assert ("under the near one" in second, "under the far one" in second) == (False, True)


def test_a_reply_that_was_also_sent_to_the_channel_comes_with_its_parent(world):
    old = world.say("Ship on Friday?", ago=3 * DAY)
    world.say("Delete prod?", ago=200)
    world.say("yes do it", thread=old, subtype="thread_broadcast")
    for window in ({"since": "today"}, {"limit": 2}):
        text = world.call("read", channel="#eng", **window)
        assert "[earlier parent]: Ship on Friday?\n↳" in text
        assert text.count("yes do it") == 1


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        ("a _big_ deal", "big deal"),
        ("see <https://x.example|the doc> now", "see the doc now"),
        ("İstanbul", "istanbul"),
        ("cafe\u0301", "café"),
        ("call snake_case_name", "snake_case"),
    ],
)
def test_find_meets_a_message_as_it_reads(world, said, wanted):
    world.say(said)
    assert ": 1 message with" in world.call("read", channel="#eng", find=wanted)


def test_long_messages_get_their_turn_beside_a_busy_channel(world):
    for n in range(3):
        world.say(f"essay{n} " * 1600, ago=HOUR + n)
    for n in range(600):
        world.say(f"a short note, number {n}", where=world.ops, ago=HOUR + n)
    text = world.call("read", channel="#eng,#ops", since="today")
    assert "essay0" in text and "number 0" in text


def test_a_files_id_opens_in_place_of_a_channel(demo):
    assert demo.call("read", channel="F0RUNBOOK").startswith("File F0RUNBOOK")


def test_no_scheduled_messages_says_for_whom(world):
    assert "scheduled for @maya." in world.call("read", channel="Maya Chen", scheduled=True)


def test_a_wait_lasts_as_long_as_it_was_told(world):
    world.call("read", channel="#eng", wait=5)
    assert world.took >= 5


def test_a_channel_in_capitals_is_no_file(world):
    world.say("targets", where=world.slack.add_channel("fy2027q1", [world.me, world.maya]))
    assert "targets" in world.call("read", channel="FY2027Q1")


def test_a_short_list_of_people_says_who_is_away(demo):
    assert "Out this afternoon" in demo.call("users")


def test_no_match_among_people_points_to_search(demo):
    assert "For who knows a subject: slack_search" in demo.call("users", query="kubernetes")
