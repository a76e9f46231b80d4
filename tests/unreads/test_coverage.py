"""At scale and under Slack's limits, the answer is complete or says that it is not."""

import re

import pytest

from agy_slack.fake.generate import add_unreads
from tests.support.world import DAY, cursor_in, listed_ts


def busy(blank, seed, **backlog):
    truth = add_unreads(blank.generated(seed, channels=400, joined=301), **backlog)
    return ({ts for _, ts in part} for part in (truth.unread, truth.urgent, truth.read))


def shown_as_unread(pages):
    return {ts for page in pages for line in page.split("\n") if "[may be read" not in line for ts in listed_ts(line)}


def all_ts(pages):
    return sorted(ts for page in pages for ts in listed_ts(page))


@pytest.mark.parametrize("seed", range(101, 107))
def test_one_call_finds_everything_and_leaves_room_for_a_read(blank, seed):
    unread, _, _ = busy(blank, seed)
    text = blank.call("unreads")
    assert sorted(listed_ts(text)) == sorted(unread)
    assert re.search(r"Checked \d\d of 301 conversations", text)
    calls = blank.counted()
    assert max(calls[f"conversations.{method}"] for method in ("info", "history", "replies")) <= 50
    assert calls["search.messages"] <= 16
    blank.call("read", channel="#eng", since="7d")
    assert blank.network.throttled == 0
    assert blank.written == []


@pytest.mark.parametrize(
    "quirk",
    [
        {"search_lag": 2 * DAY},
        {"search_merges_within": 300},
        {"search_rejects_date_only": True},
        {"search_ignores_negation": True},
        {"page_size": 7},
    ],
    ids=lambda quirk: next(iter(quirk)),
)
def test_a_weak_search_loses_nothing_that_the_cursors_cannot_reach(blank, quirk):
    unread, _, _ = busy(blank, 21)
    vars(blank.slack.quirks).update(quirk)
    pages = blank.pages("unreads", pause=60)
    assert "caught up" not in pages[0]
    assert all_ts(pages) == sorted(unread)
    assert "Checked 301 of 301" in pages[-1]


@pytest.mark.parametrize("token", [{"bot": True}, {"without": ["search:read"]}])
def test_without_search_it_checks_directly_and_says_so(blank, token):
    unread, _, read = busy(blank, 22)
    blank.sign_in(**token)
    pages = blank.pages("unreads", pause=60)
    assert "Search failed" in pages[0]
    assert "replies under old parents may be missing" in pages[-1]
    assert set(all_ts(pages)) >= unread
    assert not shown_as_unread(pages) & read


def test_under_the_cap_search_stands_in_for_history(blank):
    unread, urgent, _ = busy(blank, 23)
    blank.slack.quirks.history_cap = True
    text = blank.call("unreads")
    assert urgent <= set(listed_ts(text))
    assert shown_as_unread([text]) <= unread
    assert "from search" in text
    assert "Incomplete: Slack's rate limit" in text
    assert cursor_in(text)


def test_429s_part_way_never_count_as_read(world):
    dms = [world.slack.add_dm(world.me, world.slack.add_user(f"p{number}")) for number in range(400)]
    unread = [world.say(where=dms[index], by=world.slack.user_id(f"p{index}")) for index in (2, 389)]
    world.slack.quirks.search_lag = DAY
    world.network.fail("*", "429", skip=20, times=None, retry_after=30)
    first = world.call("unreads")
    assert re.search(r"Checked \d\d? of 404", first)
    assert "caught up" not in first
    world.network.heal()
    pages = [first]
    while cursor := cursor_in(pages[-1]):
        world.wait(60)
        pages.append(world.call("unreads", cursor=cursor))
    assert all_ts(pages) == unread


def test_two_weeks_of_leave_in_3000_conversations(blank):
    made = blank.generated(24, people=3000, channels=2500, joined=3000)
    truth = add_unreads(made, active=150, unread_conversations=120, unread=4000)
    pages = blank.pages("unreads", pause=60)
    assert all_ts(pages) == sorted(ts for _, ts in truth.unread)
    assert set(listed_ts(pages[0])) <= {ts for _, ts in truth.urgent}
    assert re.search(r"; and at least [\d,]+ more that did not fit", pages[0])


def test_a_cursor_works_in_another_process(blank, tmp_path):
    blank.cache_dir = tmp_path
    busy(blank, 25)
    cursor = cursor_in(blank.call("unreads"))
    blank.wait(60)
    blank.restart()
    assert re.search(r"Checked 1\d\d of 301", blank.call("unreads", cursor=cursor))


def test_a_missing_history_scope_is_named(world):
    world.say(where=world.dm)
    world.sign_in(without=["im:history"])
    text = world.call("unreads")
    assert "im:history" in text
    assert "Checked 3 of 4" in text


def test_a_busy_channel_does_not_hide_its_own_old_threads(world):
    parent = world.say(ago=90 * DAY)
    world.slack.set_thread_read(world.eng, parent, world.me, parent)
    reply = world.say(thread=parent, ago=5 * DAY)
    world.slack.set_last_read(world.eng, world.me, [world.say(ago=DAY - number) for number in range(300)][-1])
    other = world.say(where=world.ops, ago=6 * DAY)
    assert listed_ts(world.call("unreads")) == [reply, other]


def test_cursors_go_on_with_a_search_that_had_more_pages(world):
    early, late = (world.say(by=world.me, ago=90 * DAY, where=world.ops) for _ in range(2))
    reply = world.say(thread=early, ago=10 * DAY, where=world.ops)
    for number in range(700):
        world.say(thread=late, by=world.me, ago=DAY - number, where=world.ops)
        world.say(by=world.me, ago=20 * DAY - number, where=world.ops)
    pages = world.pages("unreads", pause=60)
    assert "caught up" not in pages[0]
    assert all_ts(pages) == [reply]


def test_search_is_distrusted_once_it_is_seen_to_miss_something(world):
    world.say(ago=DAY)
    world.slack.quirks.search_lag = 30 * DAY
    assert "Search failed or missed some activity" in world.call("unreads")


def test_checking_nothing_is_an_error(world):
    world.call("channels")
    world.network.fail("*", "refuse", times=None)
    assert "unreachable" in world.error("unreads")


def test_an_answer_covers_the_earlier_pages_of_a_dm(world):
    for number in range(2000):
        world.say(where=world.dm, ago=DAY - number)
    world.say(where=world.dm, by=world.me)
    assert all_ts(world.pages("unreads", only="needs_reply", pause=60)) == []


def test_a_cursor_that_can_make_no_progress_is_an_error_and_works_later(world):
    reply = world.say("<@U1> hi", thread=world.say(ago=90 * DAY))
    for number in range(300):
        world.say(ago=20 * DAY + number)
    world.network.fail("search.messages", "500", times=None)
    cursor = cursor_in(world.call("unreads"))
    assert "Try again" in world.error("unreads", cursor=cursor)
    assert 'only "dms"' in world.error("unreads", cursor=cursor, only="dms")
    world.network.heal()
    world.wait(60)
    assert listed_ts(world.call("unreads", cursor=cursor)) == [reply]
