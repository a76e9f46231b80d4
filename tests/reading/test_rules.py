"""Allow and deny rules hold on every path."""

import pytest
from inline_snapshot import snapshot

from agy_slack.config.paths import profile_path
from agy_slack.tools.resources import RESOURCES


@pytest.fixture(
    params=[
        {"deny_channels": "#HR, @maya"},
        {"deny_channels": "C3,maya@northstar.example"},
        {"allow_channels": "eng,@li"},
    ]
)
def guarded(world, request):
    slack = world.slack
    world.group = slack.add_dm(world.me, world.maya, world.li)
    for number, where in enumerate((world.hr, world.dm, world.group)):
        file = slack.add_file("pay.csv", b"secret", "text/csv", user=world.maya, id=f"F{number}")
        world.ts = world.say("secret <@U1>", where=where, files=[file])
        slack.handle(world.token, "pins.add", {"channel": where, "timestamp": world.ts})
        later = {"channel": where, "text": "secret", "post_at": str(int(world.now()) + 999)}
        slack.handle(world.token, "chat.scheduleMessage", later)
        world.say("fyi", attachments=[{"is_share": True, "channel_id": where, "text": "secret"}])
    world.say(
        "fyi", attachments=[{"is_msg_unfurl": True, "from_url": "https://x.slack.com/archives/C3/p1", "text": "secret"}]
    )
    slack.calls.clear()
    world.set(**request.param)
    return world


def test_no_direct_path_is_open(guarded):
    link = f"https://northstar.slack.com/archives/{guarded.group}/p{guarded.ts.replace('.', '')}"
    for channel in ("#hr", "C3", "@maya", "U2", guarded.dm, "@li,@maya", guarded.group, link):
        assert "is refused" in guarded.error("read", channel=channel)
        assert "is refused" in guarded.error("pins", channel=channel)
        assert "is refused" in guarded.error("search", query=f"in:{channel}")
        assert "is refused" in guarded.error("users", member_of=channel)
        assert "is refused" in guarded.error("send", channel=channel, text="hi")
    assert "is refused" in guarded.error("read", message=link)
    for file in ("F0", "F1", "F2"):
        assert "rules hide" in guarded.error("read", file=file)
    assert not {"conversations.history", "conversations.replies", "pins.list"} & guarded.counted().keys()


def test_no_listing_leaks(guarded):
    texts = [
        guarded.call("read", channel="#eng"),
        guarded.call("read", scheduled=True),
        guarded.call("search", query="secret"),
        guarded.call("unreads"),
        guarded.call("channels"),
        guarded.call("users", query="li"),
        guarded.error("read", channel="#hrr").replace("#hrr", ""),
        *(guarded.call(item.tool.removeprefix("slack_"), **item.arguments) for item in RESOURCES.values()),
        *guarded.run(guarded.session.complete("channel", "")),
    ]
    assert texts[0].count("rules hide") == 4
    assert "#eng" in texts
    assert not [text for text in texts if any(part in text for part in ("secret", "#hr", guarded.dm, guarded.group))]
    assert "@maya" not in guarded.run(guarded.session.complete("person", ""))


def test_a_check_that_fails_allows_nothing(world):
    world.say("secret", where=world.slack.add_dm(world.me, world.maya, world.li))
    world.set(deny_channels="@maya")
    world.network.fail("conversations.members", "500", times=None)
    assert "secret" not in world.result("search", query="secret").text
    assert "secret" not in world.result("unreads").text


def test_deny_wins_and_an_allow_list_points_to_the_write_list(world):
    world.set(allow_channels="#eng,#hr", deny_channels="#hr")
    assert "deny list" in world.error("read", channel="#hr")
    assert world.error("read", channel="#ops") == snapshot(
        "Reading #ops is refused: it is not on the user's allow list (SLACK_MCP_ALLOW_CHANNELS). Only the user can change that. To limit writes alone, they can use SLACK_MCP_WRITE_CHANNELS instead."
    )


def test_an_entry_that_matches_nothing_is_reported_and_allows_nothing(world):
    world.set(allow_channels="#engg")
    assert '"#engg" (SLACK_MCP_ALLOW_CHANNELS) matches nothing' in world.call("whoami")
    assert "allow list" in world.error("read", channel="#eng")


def test_a_shared_name_denies_all_and_allows_none(world):
    world.set(deny_channels="@Alex")
    assert all("deny list" in world.error("read", channel=name) for name in ("@akim", "@anovak"))
    world.set(deny_channels="", allow_channels="@Alex")
    assert all("allow list" in world.error("read", channel=name) for name in ("@akim", "@anovak"))


def test_a_rename_lifts_no_saved_rule(world):
    profile_path(None).parent.mkdir(parents=True)
    profile_path(None).write_text('format = 1\ndeny = [{name = "#hr", id = "C3"}, {name = "@maya", id = "U2"}]\n')
    world.slack.rename(world.hr, "people")
    world.slack.rename_user(world.maya, "mchen")
    assert all("deny list" in world.error("read", channel=name) for name in ("#people", "@mchen"))
    assert "Warning" not in world.call("whoami")


def test_a_rename_lifts_no_rule_while_the_server_runs(world):
    world.set(deny_channels="#hr")
    world.call("read", channel="#eng")
    world.slack.rename(world.hr, "people")
    world.wait(120)
    assert "deny list" in world.error("read", channel="#people")


@pytest.mark.parametrize("kind", [{"external": True}, {"deleted": True}])
def test_an_email_denies_people_whom_slack_will_not_look_up(world, kind):
    dm = world.slack.add_dm(world.me, world.slack.add_user("erin", email="erin@harbor.example", **kind))
    world.set(deny_channels="erin@harbor.example")
    assert "deny list" in world.error("read", channel=dm)
    world.call("read", channel="@maya")


def test_a_denied_id_holds_for_a_dm_that_the_token_cannot_list(world):
    world.set(mode="write", deny_channels=world.slack.add_dm(world.me, world.maya, world.li))
    world.sign_in(without=["mpim:read"])
    assert "deny list" in world.error("send", channel="@li,@maya", text="hi")
    assert "chat.postMessage" not in world.written


@pytest.mark.parametrize("source", [{"message_blocks": [{"channel": "C3"}]}, {}])
def test_a_forward_of_denied_or_unknown_source_is_hidden(world, source):
    world.say("fyi", attachments=[{"is_share": True, "text": "secret", **source}])
    world.set(deny_channels="#hr")
    assert "secret" not in world.call("read", channel="#eng")
