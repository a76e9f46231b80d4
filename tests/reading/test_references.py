"""Short references, lists of messages, and arguments that would be ignored."""

import os

import pytest

from agy_slack.parse.references import words_for
from agy_slack.store import state
from tests.support.loopback import RawServer
from tests.support.terminal import piped
from tests.support.world import DAY, HOUR, cursor_in, listed_refs, listed_ts


def test_a_reference_from_the_server_works_in_the_terminal_and_only_in_its_profile(network):
    ts = network.slack.post("C0ENG", "U0MAYA", "look here")
    with RawServer() as server:
        ref = listed_refs(server.initialize().call("read", channel="#eng"))[-1]
    assert piped("react", ref, "eyes", SLACK_MCP_MODE="write")[0] == 0
    assert [call.params["timestamp"] for call in network.slack.writes] == [ts]

    piped("login", "--profile", "other", stdin=os.environ["SLACK_USER_TOKEN"].encode())
    for arguments in (["react", ref, "eyes"], ["read", ref], ["send", ref, "hi"]):
        code, _, err = piped(*arguments, "--profile", "other", SLACK_MCP_MODE="write")
        assert code == 2
        assert "Each profile has its own" in err
    assert len(network.slack.writes) == 1


def test_two_messages_never_share_a_word(world, monkeypatch):
    def same_word_first(*message):
        _, longer, *_ = (word for word, _ in zip(words_for(*message), range(2), strict=False))
        return iter(["bababad", longer])

    monkeypatch.setattr(state, "words_for", same_word_first)
    posted = [world.say("one", ago=90), world.say("two")]
    refs = listed_refs(world.call("read", channel="#eng"))
    assert sorted(map(len, refs)) == [7, 9]
    world.restart()
    assert listed_refs(world.call("read", channel="#eng")) == refs
    for ref, ts in zip(refs, posted, strict=True):
        world.confirm("react", message=ref, emoji="eyes")
        assert world.slack.writes[-1].params["timestamp"] == ts


@pytest.mark.parametrize("spelling", ["{}", " {} ", "`{}`", "{}:", "UPPER"])
def test_a_reference_names_a_reply_with_no_channel(world, spelling):
    parent = world.say(ago=HOUR)
    world.say(thread=parent)
    ref = listed_refs(world.call("read", channel="#eng"))[-1]
    typed = ref.upper() if spelling == "UPPER" else spelling.format(ref)
    world.confirm("send", thread=typed, text="hi")
    assert world.slack.writes[-1].params["thread_ts"] == parent


def test_a_ts_and_a_permalink_name_the_same_message(world):
    ts = world.say()
    ref = listed_refs(world.call("read", channel="#eng"))[0]
    link = f"https://acme.slack.com/archives/C1/p{ts.replace('.', '')}".replace("acme", world.slack.domain)
    ways = [{"message": ref}, {"channel": ref}, {"channel": "eng", "message": ts}, {"message": link}]
    assert len({world.call("read", **way) for way in ways}) == 1
    assert "outside #ops" in world.error("read", channel="#ops", message=ref)


def test_a_channel_called_like_a_reference_wins(world):
    world.say()
    [ref] = listed_refs(world.call("read", channel="#eng"))
    channel = world.slack.add_channel(ref, [world.me])
    world.confirm("send", channel=ref, text="hi")
    assert world.slack.writes[-1].params["channel"] == channel


def test_a_reference_lasts_ninety_days_from_when_it_was_last_shown(world):
    world.say()
    [ref] = listed_refs(world.call("read", channel="#eng"))
    for days, works in ((89, True), (89, True), (92, False)):
        world.wait(days * DAY)
        world.say(where=world.ops)
        world.call("read", channel="#ops")
        assert world.result("read", message=ref).is_error != works


def test_a_rule_holds_for_a_reference(world):
    world.say("secret", where=world.hr)
    world.say()
    [hidden], [shown] = (listed_refs(world.call("read", channel=name)) for name in ("#hr", "#eng"))
    world.set(deny_channels="#hr")
    for message in (hidden, f"{shown},{hidden}"):
        assert "secret" not in world.error("read", message=message)


def test_a_list_gives_just_those_messages_with_their_links(world):
    posted = [world.say(f"n{number}", where=where) for number, where in enumerate([world.eng, world.dm, world.eng])]
    refs = listed_refs(world.call("read", channel="#eng") + "\n" + world.call("read", channel="@maya"))
    text = world.call("read", message=f"{refs[2]}, {refs[0]}")
    assert listed_ts(text) == [posted[1], posted[0]]
    assert text.count("/archives/") == 2
    world.slack.delete(world.eng, posted[0])
    text = world.call("read", message=",".join(refs))
    assert listed_ts(text) == [posted[2], posted[1]]
    assert "deleted" in text
    assert "limit is 50" in world.error(
        "read", channel="eng", message=",".join(f"1804689000.{n:06}" for n in range(51))
    )


@pytest.mark.parametrize(
    ("tool", "first", "then"),
    [
        ("channels", {}, {"query": "launch", "kind": "dm"}),
        ("users", {}, {"member_of": "#eng"}),
        ("search", {"query": "the", "since": "7d"}, {"query": "the", "since": "today"}),
        ("search", {"query": "the"}, {"query": "other"}),
        ("read", {"channel": "#eng"}, {"channel": "#ops"}),
        ("read", {"channel": "#eng"}, {"threads": False}),
    ],
)
def test_a_cursor_refuses_other_arguments(demo, tool, first, then):
    cursor = cursor_in(demo.call(tool, **first, limit=2))
    assert "not from a call with" in demo.error(tool, **then, cursor=cursor)
    demo.call(tool, **first, cursor=cursor, limit=3)


@pytest.mark.parametrize(
    ("arguments", "ignored"),
    [
        ({"file": "F0123ABCD", "since": "today"}, "since"),
        ({"scheduled": True, "latest": "today"}, "latest"),
        ({"message": "bababad,bababak", "limit": 3}, "limit"),
    ],
)
def test_an_argument_that_would_be_ignored_is_an_error(world, arguments, ignored):
    assert ignored in world.error("read", **arguments)


def test_a_long_scheduled_message_is_whole_or_marked(world):
    world.confirm("send", channel="#eng", text="word " * 1500 + "END", at="2h")
    text = world.call("read", scheduled=True)
    assert "[only its start]" in text
    assert "All of it will be sent" in text
