import json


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
