import pytest


def texts(pages):
    return [[message["text"] for message in page] for page in pages]


@pytest.fixture
def five(office):
    return [office.say(str(number), ago=100 - number) for number in range(5)]


def test_history_pages_from_the_newest(office, five):
    pages = office.pages("conversations.history", "messages", channel=office.eng, limit=2)
    assert texts(pages) == [["4", "3"], ["2", "1"], ["0"]]


def test_oldest_without_latest_gives_the_page_next_to_oldest(office, five):
    pages = office.pages("conversations.history", "messages", channel=office.eng, limit=2, oldest=five[0])
    assert texts(pages) == [["2", "1"], ["4", "3"]]


@pytest.mark.parametrize(("inclusive", "expected"), [("false", ["2"]), ("true", ["3", "2", "1"])])
def test_bounds(office, five, inclusive, expected):
    window = {"oldest": five[1], "latest": five[3], "inclusive": inclusive}
    assert texts(office.pages("conversations.history", "messages", channel=office.eng, **window)) == [expected]


def test_threads(office):
    parent = office.say("parent", ago=50)
    first = office.say("a", thread=parent)
    office.say("b", thread=parent, subtype="thread_broadcast")
    last = office.say("c", thread=parent)

    history = office.call("conversations.history", channel=office.eng)["messages"]
    assert texts([history]) == [["b", "parent"]]
    assert (history[1]["reply_count"], history[1]["latest_reply"]) == (3, last)
    pages = office.pages("conversations.replies", "messages", channel=office.eng, ts=parent, limit=3)
    assert texts(pages) == [["parent", "a", "b"], ["parent", "c"]]
    assert "last_read" not in pages[0][0]
    assert texts(office.pages("conversations.replies", "messages", channel=office.eng, ts=first)) == [["a"]]

    office.slack.set_thread_read(office.eng, parent, office.sam, first)
    assert office.call("conversations.replies", channel=office.eng, ts=parent)["messages"][0]["unread_count"] == 2


def test_short_and_empty_pages_lose_nothing(office, five):
    office.slack.quirks.page_size, office.slack.quirks.empty_pages = 3, True
    pages = office.pages("conversations.history", "messages", channel=office.eng)
    assert texts(pages) == [[], ["4", "3", "2"], [], ["1", "0"]]


def test_cursors_expire(office):
    cursor = office.call("users.list", limit=1)["response_metadata"]["next_cursor"]
    office.slack.expire_cursors()
    assert office.call("users.list", limit=1, cursor=cursor)["error"] == "invalid_cursor"


def test_archived_channels_are_dropped_after_paging(office):
    office.slack.archive(office.eng)
    office.slack.add_channel("ops")
    pages = office.pages("conversations.list", "channels", limit=1, exclude_archived="true")
    assert [[channel["name"] for channel in page] for page in pages] == [[], ["ops"]]


def test_a_free_plan_hides_old_messages(office):
    office.say("old", ago=91 * 86400)
    office.slack.quirks.free_plan_days = 90
    body = office.call("conversations.history", channel=office.eng)
    assert (body["messages"], body["is_limited"], office.search("old")) == ([], True, [])


def test_only_a_dm_has_unread_counts(office):
    dm = office.slack.add_dm(office.sam, office.maya)
    office.say("hi", channel=dm)
    assert office.call("conversations.info", channel=dm)["channel"]["unread_count_display"] == 1
    channel = office.call("conversations.info", channel=office.eng)["channel"]
    assert channel.keys() & {"last_read", "latest", "unread_count"} == {"last_read"}
    assert not office.call("users.conversations")["channels"][0].keys() & {"is_member", "num_members", "last_read"}


def test_outsiders_are_found_only_by_id(office):
    erin = office.slack.add_user("erin", external=True)
    assert [user["name"] for user in office.call("users.list")["members"]] == ["sam", "maya"]
    assert office.call("users.info", user=erin)["user"]["team_id"] != office.call("auth.test")["team_id"]


def test_scopes_go_by_conversation_type(office):
    token = office.slack.add_token(office.sam, scopes=["channels:read"])
    assert office.call("users.conversations", token)["ok"]
    refusal = office.call("users.conversations", token, types="public_channel,im")
    assert refusal == {"ok": False, "error": "missing_scope", "needed": "im:read", "provided": "channels:read"}


def test_who_may_read_what(office):
    bot = office.slack.add_token(office.slack.add_user("bot", bot=True), bot=True)
    secret, ops = office.slack.add_channel("secret", private=True), office.slack.add_channel("ops")
    assert office.call("conversations.history", channel=ops)["ok"]
    assert office.call("conversations.history", channel=secret)["error"] == "channel_not_found"
    assert office.call("conversations.history", bot, channel=ops)["error"] == "not_in_channel"
    assert office.call("search.messages", bot, query="x")["error"] == "not_allowed_token_type"


def test_bad_calls(office):
    assert office.call("client.counts")["error"] == "unknown_method"
    assert office.call("conversations.history", channel=office.eng, since=1)["error"] == "invalid_arguments"
    assert office.call("auth.test", "xoxp-unknown")["error"] == "invalid_auth"
    office.slack.revoke(office.token)
    assert office.call("auth.test")["error"] == "token_revoked"
