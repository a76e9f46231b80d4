import json

import pytest


def test_a_post_reads_back_translated_and_with_a_bot_id(office):
    blocks = json.dumps([{"type": "markdown", "text": f"**hi** <@{office.maya}>"}])
    office.call("chat.postMessage", channel=office.eng, blocks=blocks)
    (message,) = office.slack.messages(office.eng)
    assert (message["user"], "bot_id" in message) == (office.sam, True)
    assert message["blocks"][0]["elements"][0]["elements"] == [
        {"type": "text", "text": "hi", "style": {"bold": True}},
        {"type": "text", "text": " "},
        {"type": "user", "user_id": office.maya},
    ]


def test_a_reply_to_a_missing_parent_goes_to_the_channel(office):
    body = office.call("chat.postMessage", channel=office.eng, text="hi", thread_ts="1700000000.000001")
    assert "thread_ts" not in body["message"]


def test_long_plain_text_is_split(office):
    office.call("chat.postMessage", channel=office.eng, text="x" * 4001)
    assert [len(message["text"]) for message in office.slack.messages(office.eng)] == [4000, 1]


def test_edits(office):
    ts = office.slack.post(office.eng, office.sam, "tpyo")
    assert "edited" in office.call("chat.update", channel=office.eng, ts=ts, text="typo")["message"]
    assert (office.search("tpyo"), office.search("typo")) == ([], ["typo"])
    office.slack.quirks.edit_block_mismatch = True
    assert office.call("chat.update", channel=office.eng, ts=ts, markdown_text="x")["error"] == "block_mismatch"


def test_only_an_admin_deletes_other_peoples_messages(office):
    parent = office.say("parent")
    office.say("reply", thread=parent)
    assert office.call("chat.delete", channel=office.eng, ts=parent)["error"] == "cant_delete_message"
    office.slack.users[office.sam].admin = True
    office.call("chat.delete", channel=office.eng, ts=parent)
    assert office.slack.messages(office.eng)[0]["subtype"] == "tombstone"
    assert ([call.ok for call in office.slack.calls], len(office.slack.writes)) == ([False, True], 1)


def test_reactions_and_pins(office):
    target = {"channel": office.eng, "timestamp": office.say("hi")}
    errors = [office.call(f"reactions.{verb}", name="tada", **target).get("error") for verb in ("add", "add", "remove")]
    assert errors == [None, "already_reacted", None]
    office.call("pins.add", **target)
    assert [item["created_by"] for item in office.call("pins.list", channel=office.eng)["items"]] == [office.sam]
    assert [office.call("pins.remove", **target).get("error") for _ in range(2)] == [None, "no_pin"]


def test_a_scheduled_message_posts_when_due(office):
    body = office.call("chat.scheduleMessage", channel=office.eng, text="later", post_at=int(office.now) + 30)
    assert len(office.call("chat.scheduledMessages.list")["scheduled_messages"]) == 1
    target = {"channel": office.eng, "scheduled_message_id": body["scheduled_message_id"]}
    assert office.call("chat.deleteScheduledMessage", **target)["error"] == "invalid_scheduled_message_id"
    office.now += 30
    assert [message["text"] for message in office.slack.messages(office.eng)] == ["later"]


def test_a_new_channel(office):
    assert office.call("conversations.create", name="eng")["error"] == "name_taken"
    channel = office.call("conversations.create", name="inc-1")["channel"]["id"]
    guests = f"{office.maya},U0NOBODY"
    assert office.call("conversations.invite", channel=channel, users=guests)["error"] == "user_not_found"
    assert office.call("conversations.invite", channel=channel, users=guests, force="true")["ok"]
    assert office.call("conversations.members", channel=channel)["members"] == [office.sam, office.maya]


def test_looking_up_a_dm_is_not_a_write(office):
    dm = office.slack.add_dm(office.sam, office.maya)
    assert office.call("conversations.open", users=office.maya, prevent_creation="true")["channel"]["id"] == dm
    assert office.slack.writes == []


def test_a_status_expires(office):
    profile = {"status_text": "Lunch", "status_emoji": ":taco:", "status_expiration": int(office.now) + 60}
    assert office.call("users.profile.set", profile=json.dumps(profile))["profile"]["status_text"] == "Lunch"
    office.now += 60
    assert office.call("users.profile.get")["profile"]["status_text"] == ""


def rich_text(*elements, kind="rich_text_section", **fields):
    return json.dumps([{"type": "rich_text", "elements": [{"type": kind, "elements": list(elements), **fields}]}])


WORD = {"type": "text", "text": "hi"}


@pytest.mark.parametrize(
    "blocks",
    [
        json.dumps([{"type": "rich_text", "elements": []}]),
        rich_text(),
        rich_text({"type": "text", "text": ""}),
        rich_text({"type": "link", "url": "https://a.b", "text": ""}),
        rich_text({"type": "link", "url": "docs/a.md"}),
        rich_text({"type": "user", "user_id": "maya"}),
        rich_text({"type": "user", "user_id": "U1", "style": {"code": True}}),
        rich_text({"type": "broadcast", "range": "group"}),
        rich_text(WORD | {"colour": "red"}),
        rich_text({"type": "user", "user_id": "U1"}, kind="rich_text_preformatted"),
        rich_text(WORD, kind="rich_text_list", style="bullet"),
        rich_text({"type": "rich_text_section", "elements": [WORD]}, kind="rich_text_list", style="bullet", indent=9),
        json.dumps([{"type": "markdown", "text": "# Heading\ntext\n" * 26}]),
    ],
)
def test_blocks_are_checked_strictly(office, blocks):
    assert office.call("chat.postMessage", channel=office.eng, blocks=rich_text(WORD))["ok"]
    assert office.call("chat.postMessage", channel=office.eng, blocks=blocks)["error"] == "invalid_blocks"


def test_blocks_have_a_total_size(office):
    blocks = rich_text({"type": "text", "text": "x" * 13_200})
    assert office.call("chat.postMessage", channel=office.eng, blocks=blocks)["error"] == "msg_blocks_too_long"


@pytest.mark.parametrize(("fits", "too_long"), [("あ" * 1333, "あ" * 1334), ("🎉" * 666, "🎉" * 667)])
def test_an_edit_is_counted_in_bytes_with_emoji_as_names(office, fits, too_long):
    target = {"channel": office.eng, "ts": office.slack.post(office.eng, office.sam, "x")}
    assert office.call("chat.update", **target, text=fits)["ok"]
    assert office.call("chat.update", **target, text=too_long)["error"] == "msg_too_long"


def test_a_late_cancel_is_accepted_and_the_message_still_posts(office):
    body = office.call("chat.scheduleMessage", channel=office.eng, text="later", post_at=int(office.now) + 180)
    target = {"channel": office.eng, "scheduled_message_id": body["scheduled_message_id"]}
    assert office.call("chat.deleteScheduledMessage", **target)["ok"]
    office.now += 180
    assert [message["text"] for message in office.slack.messages(office.eng)] == ["later"]


def test_a_deleted_parent_holds_its_thread_until_the_last_reply_goes(office):
    parent = office.say("parent")
    first = office.say("first", thread=parent)
    office.slack.delete(office.eng, parent)
    second = office.call("chat.postMessage", channel=office.eng, text="second", thread_ts=parent)["message"]
    assert second["thread_ts"] == parent
    office.slack.delete(office.eng, first)
    office.slack.delete(office.eng, second["ts"])
    assert "thread_ts" not in office.call("chat.postMessage", channel=office.eng, text="x", thread_ts=parent)["message"]
