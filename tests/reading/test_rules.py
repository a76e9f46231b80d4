"""Allow and deny rules hold on every path."""

import pytest
from inline_snapshot import snapshot

from agy_slack.config.paths import profile_path
from agy_slack.errors import BadInput, Refused
from agy_slack.models import Conversation, Place
from agy_slack.parse import cursors
from agy_slack.parse.times import Window
from agy_slack.present.markdown import FOR_A_MODEL
from agy_slack.records.positions import Selection
from agy_slack.server.resources import RESOURCES
from tests.support.world import cursor_in, listed_ts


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


@pytest.mark.parametrize("given_in", ["file", "variable"])
@pytest.mark.parametrize("entry", ["#hr", "#board", "@maya"])
def test_a_rename_between_runs_lifts_no_rule(world, tmp_path, given_in, entry):
    board = world.slack.add_channel("board", [world.maya])
    where = {"#hr": world.hr, "#board": board, "@maya": world.dm}[entry]
    world.say("secret salaries", where=where)
    if given_in == "file":
        profile_path(None).parent.mkdir(parents=True)
        profile_path(None).write_text(f'deny = ["{entry}"]\n')
    else:
        world.set(deny_channels=entry)
    world.call("read", channel="#eng")
    world.run(world.session.close())

    world.slack.rename(world.hr, "people")
    world.slack.rename(board, "directors")
    world.slack.rename_user(world.maya, "mchen")
    world.slack.users[world.maya].real_name = "M Chen"
    world.restart()
    assert "deny list" in world.error("read", channel=where)
    assert "salaries" not in world.call("search", query="secret") + world.call("unreads")
    assert "Warning" not in world.call("whoami")


def test_a_running_server_hears_what_another_process_learned(world):
    world.set(deny_channels="#later")
    server = world.session
    world.call("whoami")
    later = world.slack.add_channel("later", [world.me])
    world.restart()
    world.call("whoami")
    world.slack.rename(later, "renamed")
    world.session = server
    assert "deny list" in world.error("read", channel=later)


@pytest.mark.parametrize("claimed_id", [{}, {"channel_id": "C9"}])
def test_message_content_teaches_a_rule_nothing(world, claimed_id):
    world.slack.add_file("private.txt", b"secret", "text/plain", user=world.me, id="F1")
    world.say("fyi", attachments=[{"is_share": True, "channel_name": "eng", "text": "quoted", **claimed_id}])
    world.set(allow_channels="#eng")
    assert ("quoted" in world.call("read", channel="#eng")) == (not claimed_id)
    assert "rules hide" in world.error("read", file="F1")


def test_a_forward_is_hidden_by_the_name_of_a_channel_that_the_user_cannot_see(world):
    world.say("fyi", attachments=[{"is_share": True, "channel_id": "C9", "channel_name": "board", "text": "secret"}])
    world.set(deny_channels="#board")
    assert "secret" not in world.call("read", channel="#eng")


@pytest.mark.parametrize("content", [{"plain_text": "secret"}, {"transcription": {"preview": {"content": "secret"}}}])
def test_what_a_message_carries_of_a_file_gets_the_files_verdict(world, content):
    files = [
        world.slack.add_file("mail", b"secret", "text/plain", user=world.maya, id=f"F{n}", **content) for n in (1, 2)
    ]
    world.say("needle", files=files[:1])
    world.say(where=world.hr, files=files[:1])
    world.say(where=world.ops, files=files[1:])
    world.set(deny_channels="#hr")
    assert "rules hide" in world.error("read", file="F1")
    assert "secret" not in world.call("read", channel="#eng") + world.call("search", query="needle")
    assert "secret" in world.call("read", channel="#ops")


@pytest.mark.parametrize("sort", ["newest", "relevance"])
def test_a_search_cursor_shows_nothing_of_hidden_hits(world, sort):
    allowed = [world.say("needle", ago=900 - n) for n in range(4)]
    for ago in (*range(100, 196), *range(1000, 1150)):
        world.say("needle", where=world.hr, ago=ago)
    world.set(deny_channels="#hr")
    pages = world.pages("search", query="needle", sort=sort, limit=2)
    assert [len(listed_ts(page)) for page in pages] == [2, 2]
    assert sorted(ts for page in pages for ts in listed_ts(page)) == allowed
    with pytest.raises(BadInput):
        cursors.unpack(cursor_in(pages[0]))


def test_a_rule_takes_a_name_with_an_accent_only_where_there_is_no_exact_one(world):
    world.slack.add_channel("café", [world.me])
    world.slack.add_channel("cafe", [world.me])
    world.slack.add_channel("résumé", [world.me])
    world.set(allow_channels="#cafe,#resume")
    assert "allow list" in world.error("read", channel="#café")
    assert "#résumé" in world.call("read", channel="#résumé")


def test_a_service_holds_a_place_that_a_tool_made_up_against_the_rules(world):
    world.set(deny_channels="#hr")
    place = Place("#eng", Conversation("C3", "eng", "public"))

    async def attempt(use):
        async with world.session._connections.use(world.session.settings()) as connection:
            await use(connection.workspace)

    for use in (
        lambda workspace: workspace.messages.newest(place, 5),
        lambda workspace: workspace.messages.find(place, 1),
        lambda workspace: workspace.messages.pinned(place),
        lambda workspace: workspace.messages.scheduled(place),
        lambda workspace: workspace.conversations.members(place),
        lambda workspace: workspace.windows.page(
            place,
            workspace.windows.start(place, Selection(Window())),
            limit=1,
            links=False,
            limits=FOR_A_MODEL.limits(9, 9),
        ),
        lambda workspace: workspace.overviews.of_window([place], Window(), with_replies=True),
        lambda workspace: workspace.arrivals.begin(place, 0, None, after_my_last=True),
        lambda workspace: workspace.unreads.begin(place=place),
    ):
        with pytest.raises(Refused):
            world.run(attempt(use))
