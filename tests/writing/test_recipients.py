"""A name means the same person or channel, whatever the cache holds."""

import pytest
from inline_snapshot import snapshot

from tests.support.rich_text import sent_blocks, sketch
from tests.support.world import listed_ts


@pytest.fixture(params=["cold", "warm"])
def start(world, request):
    """Call it once the workspace is set up. A warm cache has seen everyone and everything."""

    def begin():
        if request.param == "warm":
            world.call("channels")
            for user_id in world.slack.users:
                world.call("users", query=f"<@{user_id}>")
        world.slack.calls.clear()

    world.set(mode="write")
    return begin


def add_erins(world):
    world.slack.add_user("ewhite", "Erin White", id="U7")
    return world.slack.add_user("erin", "Erin Walsh", external=True, id="U8")


def test_an_outside_dm_partner_is_one_more_candidate(world, start):
    world.slack.add_dm(world.me, add_erins(world))
    start()
    for call in ({"channel": "@erin", "text": "hi"}, {"channel": "#eng", "text": "hi @erin"}):
        refusal = world.error("send", **call)
        assert "@erin (external) U8" in refusal
        assert "@ewhite U7" in refusal
    assert world.written == []
    assert "Sent to @erin (external)" in world.call("send", channel="@erin (external)", text="hi")


def test_an_outsider_whom_the_user_does_not_talk_to_is_a_candidate_only_where_they_are(world, start):
    world.slack.add_channel("ext", [world.me, add_erins(world)], shared=True)
    start()
    assert "Sent to @ewhite" in world.call("send", channel="@erin", text="hi")
    assert "matches 2 people" in world.error("send", channel="#ext", text="hi @erin")


def test_a_partner_who_cannot_be_checked_stops_the_send(world):
    world.slack.add_dm(world.me, add_erins(world))
    world.set(mode="write")
    world.call("whoami")
    world.network.fail("users.info", "500", times=3)
    assert "still loading" in world.error("send", channel="@erin", text="hi")
    assert world.written == []


def test_a_deactivated_persons_handle_still_means_them(world, start):
    gone = world.slack.add_user("tom", "Tom Old", deleted=True, id="U7")
    world.slack.add_user("tbaker", "Tom Baker", id="U8")
    ts = world.say(where=world.slack.add_dm(world.me, gone), by=gone)
    start()
    assert "@tom's account is deactivated" in world.error("send", channel="@tom", text="hi")
    assert "@tom's account is deactivated" in world.error("send", channel="#eng", text="ask @tom")
    assert world.written == []
    assert listed_ts(world.call("read", channel="@tom")) == listed_ts(world.call("search", query="from:@tom")) == [ts]
    world.call("send", channel="#eng", text="@tom (deactivated) wrote it; ask @Tom Baker")
    assert sketch(sent_blocks(world)) == "{@U7} wrote it; ask {@U8}"


@pytest.mark.parametrize("page_size", [None, 1])
def test_a_channels_exact_name_wins_over_a_joined_one_with_an_accent(world, start, page_size):
    accented = world.slack.add_channel("café", [world.me])
    exact = world.slack.add_channel("cafe", [world.maya])
    ts = world.say(where=exact)
    world.slack.quirks.page_size = page_size
    start()
    assert "not in #cafe" in world.error("send", channel="#cafe", text="hi")
    assert listed_ts(world.call("read", channel="#CAFE")) == [ts]
    world.call("send", channel="#café", text="#cafe, #café")
    assert world.slack.writes[-1].params["channel"] == accented
    assert sketch(sent_blocks(world)) == f"{{#{exact}}}, {{#{accented}}}"
    assert "several channels" in world.error("send", channel="#cafè", text="hi")


def test_accents_are_folded_only_when_there_is_no_exact_name(world):
    world.slack.add_channel("résumé", [world.me])
    world.network.fail("conversations.list", "500", times=None)
    assert "did not load" in world.error("send", channel="#resume", text="hi")
    world.network.heal()
    assert "to #résumé" in world.call("send", channel="#resume", text="hi")


@pytest.mark.parametrize("call", [{"channel": "@maya", "text": "hi"}, {"channel": "#eng", "text": "hi @maya"}])
def test_a_preview_says_when_a_handle_beats_a_display_name(world, call):
    world.slack.add_user("mlopez", "Maya Lopez", display_name="Maya")
    world.slack.add_user("mstone", "Maya Stone")
    assert "Note: @maya is the handle of @maya (Maya Chen), not @mlopez (Maya Lopez).\n" in world.call("send", **call)


def test_a_search_with_no_hits_says_whom_it_took(world):
    assert world.call("search", query='nothing from:"Alex Kim"') == snapshot("""\
0 hits by relevance, any time (Europe/Berlin)
It had no hits, so it was loosened to: noth*
Names taken as: @akim
Try other words with OR, or fewer filters. Search can lag by minutes; slack_read does not.\
""")
