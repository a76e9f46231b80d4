"""Back from leave, asking again, and a company where most of what is said is elsewhere."""

from collections import Counter

import pytest

from agy_slack.fake.generate import add_noise, add_unreads
from agy_slack.fake.model import Quirks
from agy_slack.fake.scenarios import add_leave
from tests.support.world import DAY, cursor_in, listed_ts


def stamps(references):
    return {ts for _, ts in references}


def counted(result):
    """By conversation: what is shown, and what is only counted."""
    counts = Counter(unread.message.place.conversation.id for unread in result.record.unreads)
    return counts + Counter({each.place.conversation.id: each.messages for each in result.record.backlogs})


@pytest.mark.parametrize("burst", [1, 3])
@pytest.mark.parametrize("seed", [31, 32])
def test_one_call_after_leave_shows_what_needs_the_user_and_counts_the_rest(blank, seed, burst):
    truth = add_leave(blank.generated(seed, channels=400, joined=301))
    blank.slack.quirks.burst = burst
    result = blank.result("unreads")
    assert set(listed_ts(result.text)) == stamps(truth.urgent)
    assert counted(result) == Counter(channel for channel, _ in truth.unread)
    assert all(each.is_exact for each in result.record.backlogs)
    assert result.text.count(" replies to ") > 20
    assert blank.took < (20 if burst == 1 else 3)


def test_a_counted_channel_opens_at_once_and_the_cursor_walks_through_all(blank):
    truth = add_leave(blank.generated(33, channels=400, joined=301))
    first = blank.result("unreads")
    smallest = first.record.backlogs[-1].place
    opened = blank.call("unreads", channel=smallest.label)
    assert blank.took < 2
    assert set(listed_ts(opened)) == {ts for channel, ts in truth.unread if channel == smallest.conversation.id}
    pages = [first.text]
    while cursor := cursor_in(pages[-1]):
        blank.wait(60)
        pages.append(blank.call("unreads", cursor=cursor))
    assert sorted(ts for page in pages for ts in listed_ts(page)) == sorted(stamps(truth.unread))


def test_on_a_harsh_slack_a_count_is_right_or_says_that_it_is_not_whole(blank):
    truth = add_leave(blank.generated(34, channels=400, joined=301))
    blank.slack.quirks = Quirks.harsh()
    result = blank.result("unreads")
    right, found = Counter(channel for channel, _ in truth.unread), counted(result)
    unsure = {each.place.conversation.id for each in result.record.backlogs if not each.is_exact}
    assert {channel for channel in right if found[channel] != right[channel]} <= unsure
    assert not found - right
    assert stamps(truth.urgent) <= set(listed_ts(result.text))


def test_asking_again_is_quick_and_picks_up_what_came(blank):
    made = blank.generated(35, channels=400, joined=301)
    expected = stamps(add_unreads(made).unread)
    quiet = [each for each in blank.slack.joined[blank.me] if float(each.timeline[-1]) < blank.now() - 40 * DAY]
    blank.call("unreads")
    for conversation in (quiet[0], quiet[-1]):
        blank.wait(15)
        expected.add(made.say(conversation, blank.now() - 1))
        text = blank.call("unreads")
        assert (set(listed_ts(text)), blank.took < 2, blank.network.throttled) == (expected, True, 0)
    assert "some read markers are 3" in text


def test_asking_again_sees_the_users_own_writes(blank):
    add_unreads(blank.generated(36, channels=400, joined=301))
    blank.set(mode="write")
    dm = blank.result("unreads").record.unreads[0].message.place
    blank.call("status", mark_read=dm.conversation.id)
    assert dm.label not in {unread.message.place.label for unread in blank.result("unreads").record.unreads}


@pytest.mark.parametrize("quirk", ["search_ignores_negation", "search_takes_one_place", "search_hides_bots"])
def test_busy_channels_that_the_user_has_not_joined_hide_nothing(blank, quirk):
    made = blank.generated(37, channels=400, joined=301)
    truth = add_unreads(made)
    add_noise(made, 12_000, blank.now() - DAY)
    blank.slack.quirks.search_longest_query = 1000
    setattr(blank.slack.quirks, quirk, True)
    text = blank.call("unreads")
    if quirk == "search_takes_one_place":
        assert "search saw nothing new there" not in text
    else:
        assert set(listed_ts(text)) == stamps(truth.unread)
        assert "covered old threads and the rest." in text or "covered the rest." in text


def test_our_own_pacing_is_not_blamed_on_slack(world):
    world.slack.quirks.burst = 10
    for number in range(200):
        world.say(where=world.slack.add_channel(f"c{number}", [world.me, world.maya]))
    text = world.call("unreads")
    assert (len(listed_ts(text)), world.network.throttled) == (200, 0)
    assert "rate limit" not in text


def test_opening_a_dm_after_a_long_scan_sees_what_search_does_not(world):
    world.slack.quirks.search_lag = 300
    for number in range(60):
        world.say(where=world.slack.add_channel(f"c{number}", [world.me, world.maya]), ago=900)
    earlier = world.say(where=world.dm, ago=900)
    world.call("unreads")
    new = world.say(where=world.dm, ago=0)
    assert listed_ts(world.call("unreads", channel="@maya")) == [earlier, new]


def test_the_totals_count_what_is_not_even_listed(world):
    world.slack.quirks.burst = 20
    for number in range(260):
        where = world.slack.add_channel(f"c{number}", [world.me, world.maya])
        for text in ("<@U1> " + "word " * 20, "word " * 20):
            world.say(text, where=where)
    result = world.result("unreads")
    shown = len(listed_ts(result.text))
    assert f"; and {260 - shown} more that did not fit." in result.text
    assert f"260 conversations, with {520 - shown} more unread messages. The first 200 follow." in result.text
