"""What needs the user, in places and at times that a scan could pass by."""

from functools import partial

import pytest

from agy_slack.fake.model import Quirks
from agy_slack.present.markdown import FOR_A_MODEL
from agy_slack.workspace.watching import NeedsMeWatch
from tests.support.world import DAY, HOUR


@pytest.fixture
def large(world):
    """Too many conversations to check each directly."""
    world.channels = [world.slack.add_channel(f"c{n}", [world.me, world.maya]) for n in range(100)]
    world.people = [world.slack.add_user(f"p{n}") for n in range(60)]
    world.dms = [world.slack.add_dm(world.me, person) for person in world.people]
    return world


def read_all(world, *, ago=0):
    for conversation in world.slack.conversations.values():
        if world.me in conversation.members:
            world.slack.set_last_read(conversation.id, world.me, f"{world.now() - ago:.6f}")


def bury(world):
    for n in range(250):
        world.say("chatter", where=world.channels[50 + n % 40], ago=HOUR + n)


@pytest.mark.parametrize("only", [None, "needs_reply"])
def test_a_reply_that_was_also_sent_to_the_channel_is_in_my_thread(world, only):
    mine = world.say("my proposal", by=world.me, ago=DAY)
    world.slack.set_thread_read(world.eng, mine, world.me, mine)
    world.say("can you approve?", thread=mine, ago=HOUR, subtype="thread_broadcast")
    text = world.call("unreads", only=only)
    assert text.count("can you approve?") == 1
    assert "## Your threads" in text


def test_a_mention_outlasts_its_channels_archiving(world):
    archived = world.slack.add_channel("inc", [world.me, world.maya], archived=True)
    read_all(world, ago=DAY)
    world.say("<@U1> own the postmortem?", where=archived, ago=HOUR)
    assert "own the postmortem?" in world.call("unreads")
    assert "#inc" not in world.result("status", mark_read="all").text
    read_all(world)
    world.restart()
    assert world.call("unreads").startswith("All caught up")


def test_being_caught_up_says_which_threads_cannot_be_found(world):
    assert "Threads that you only follow, in channels that you have not joined" in world.call("unreads")


def test_since_last_keeps_a_group_mention_through_a_failure_to_list_groups(world):
    parent = world.say("topic", ago=2 * DAY)
    world.call("unreads", since="last")
    world.wait(DAY)
    world.say("<!subteam^S1> prod is down", thread=parent, ago=600)
    world.network.fail("usergroups.list", "500", times=None)
    assert "prod is down" not in world.call("unreads", since="last")
    world.network.heal()
    world.wait(900)
    assert "prod is down" in world.call("unreads", since="last")


def test_setting_a_topic_answers_nothing(world):
    world.say("can you sign?", where=world.dm, ago=HOUR)
    world.say("set the topic", where=world.dm, by=world.me, ago=HOUR - 60, subtype="channel_topic")
    assert "can you sign?" in world.call("unreads", only="needs_reply")


def test_everyone_is_found_in_general(large):
    general = large.slack.add_channel("general", [large.me, large.maya])
    for n in range(40):
        large.slack.add_channel(f"newer{n}", [large.me])
    read_all(large, ago=5 * DAY)
    large.say("<!everyone> evacuate", where=general, ago=2 * DAY)
    bury(large)
    assert "evacuate" in large.call("unreads", only="mentions")


def test_an_old_group_dm_is_found_behind_busy_dms(large):
    group = large.slack.add_dm(large.me, large.maya, large.li)
    for person in large.people[:40]:
        large.slack.add_dm(large.me, person, large.li)
    for n in range(600):
        large.say("x", where=large.dms[n % 6], by=large.people[n % 6], ago=HOUR + n % 6 * DAY + n * 70)
    read_all(large)
    large.slack.set_last_read(group, large.me, f"{large.now() - 25 * DAY:.6f}")
    large.say("sign this?", where=group, ago=20 * DAY)
    assert "sign this?" in large.call("unreads", only="dms")


def test_a_question_in_a_followed_thread_is_found_beside_active_group_dms(large):
    channel = large.channels[3]
    parent = large.say("topic", where=channel, ago=3 * DAY)
    large.slack.set_thread_read(channel, parent, large.me, parent)
    large.say("can someone approve?", where=channel, thread=parent, ago=DAY)
    for person in large.people[:3]:
        large.say("hi", where=large.slack.add_dm(large.me, large.maya, person), ago=2 * DAY)
    bury(large)
    assert "can someone approve?" in large.call("unreads", only="needs_reply")


def test_a_mention_that_search_merges_into_a_reply_is_found_in_a_channel_not_joined(world):
    world.slack.quirks = Quirks(search_merges_within=60)
    far = world.slack.add_channel("far", [world.maya])
    world.say("<@U1> in the thread", where=far, thread=world.say("old", where=far, ago=50 * DAY), ago=HOUR)
    world.say("<@U1> in the channel", where=far, ago=HOUR - 30)
    text = world.call("unreads")
    assert "in the thread" in text and "in the channel" in text


def test_a_reaction_to_a_reply_sent_to_the_channel_shows_that_the_thread_was_read(demo):
    assert "Rough estimate" not in demo.call("unreads")


def watched(world, watch):
    limits = FOR_A_MODEL.limits(22, 20_000)
    news = world.run(world.session.look(partial(watch.news, limits=limits), limits.seconds))
    return [message.body.text for message in news.messages]


def test_a_watch_loses_nothing_while_search_is_down_for_hours(large):
    watch = NeedsMeWatch()
    watched(large, watch)
    large.network.fail("search.messages", "500", times=None)
    large.wait(100)
    large.say("<@U1> hi", where=large.slack.add_channel("far", [large.maya]), ago=0)
    large.wait(2 * HOUR)
    assert watched(large, watch) == []
    large.network.heal()
    large.wait(100)
    assert watched(large, watch) == ["@sam (you) hi"]


def test_a_watch_searches_for_each_of_many_groups(large):
    for n in range(9):
        large.slack.add_group(f"g{n}", [large.me], id=f"S9{n}")
    watch = NeedsMeWatch()
    watched(large, watch)
    large.wait(100)
    large.say("<!subteam^S98> help", where=large.slack.add_channel("far", [large.maya]), ago=0)
    large.wait(3 * HOUR)
    seen = []
    for _ in range(3):
        seen += watched(large, watch)
        large.wait(60)
    assert seen == ["@g8 help"]
