"""The gate, judged by what reached Slack."""

import asyncio

import pytest
from inline_snapshot import snapshot

from agy_slack.session.session import Reply
from agy_slack.slack.methods import WRITES as WRITING_METHODS
from agy_slack.tools.catalog import entries, scopes
from tests.support.world import answer, listed_ts
from tests.support.writes import WRITES, prepare

HELLO = {"channel": "#eng", "text": "hello"}
every_write = pytest.mark.parametrize("case", WRITES)


def test_every_writing_tool_is_covered():
    covered = {f"slack_{tool}" for tool, _, _ in WRITES.values()} | {"slack_undo", "slack_api"}  # In their own files.
    assert covered == {entry.name for entry in entries().values() if entry.can_write}


@every_write
def test_readonly_refuses(world, case):
    tool, arguments, _ = prepare(world, case)
    world.set(mode="readonly")
    assert "readonly" in world.error(tool, **arguments)
    assert "readonly" in world.error(tool, **arguments, confirm=True)
    assert world.written == []


@every_write
def test_confirm_previews_then_writes_once(world, case):
    tool, arguments, methods = prepare(world, case)
    assert world.result(tool, **arguments, confirm=True).pending
    assert world.written == []
    assert not world.result(tool, **arguments, confirm=True).pending
    assert world.call(tool, **arguments, confirm=True).startswith("Already sent")
    assert world.written == methods


@every_write
def test_write_mode_writes_at_once(world, case):
    tool, arguments, methods = prepare(world, case)
    world.set(mode="write")
    world.call(tool, **arguments)
    assert world.written == methods


@pytest.mark.parametrize("case", [case for case in WRITES if "status" not in case and case != "later"])
@pytest.mark.parametrize(
    "rule", [{"write_channels": "#ops"}, {"allow_channels": "#ops"}, {"deny_channels": "#eng,@li,#new"}]
)
def test_rules_bound_every_write(world, case, rule):
    tool, arguments, _ = prepare(world, case)
    world.set(mode="write", **rule)
    is_hidden = case == "cancel" and "write_channels" not in rule
    refusal = world.error(tool, **arguments)
    assert "No scheduled message" in refusal if is_hidden else ("is refused" in refusal or "rules hide" in refusal)
    assert world.written == []


def test_the_write_list_leaves_reads_alone_and_covers_each_person(world):
    world.set(write_channels="@maya")
    world.call("read", channel="#eng")
    world.call("pins", channel="#eng")
    assert "write list" in world.error("send", channel="@maya,@li", text="hi")
    world.confirm("send", channel="@maya", text="hi")
    assert world.written == ["chat.postMessage"]


@pytest.mark.parametrize("method", WRITING_METHODS)
def test_even_the_api_behind_what_a_tool_is_handed_cannot_write(world, method):
    async def attempt():
        async with world.session._connections.use(world.session.settings()) as connection:
            await connection.workspace._sources.api.call(method)

    with pytest.raises(KeyError):
        world.run(attempt())
    assert method not in world.counted()


@pytest.mark.parametrize("change", [{"text": "other"}, {"channel": "#ops"}, {"ping_all": True}, {"at": "1h"}])
def test_an_approval_is_bound_to_its_arguments(world, change):
    world.call("send", **HELLO)
    assert world.result("send", **HELLO | change, confirm=True).pending
    assert world.written == []


def test_a_client_may_spell_out_what_was_left_out(world):
    world.call("send", **HELLO, confirm=False)
    world.call("send", **HELLO, broadcast=False, thread=None, at="", confirm=True, wait_for_previous=True)
    assert world.written == ["chat.postMessage"]


def test_an_approval_expires(world):
    world.call("send", **HELLO)
    world.wait(601)
    assert world.result("send", **HELLO, confirm=True).pending
    assert world.written == []


def test_a_fresh_preview_or_write_mode_is_a_new_message(world):
    world.confirm("send", **HELLO)
    world.confirm("send", **HELLO)
    world.set(mode="write")
    world.call("send", **HELLO, confirm=True)
    world.call("send", **HELLO, confirm=True)
    assert world.written == ["chat.postMessage"] * 4


def test_concurrent_confirmations_send_once(world):
    world.call("send", **HELLO)
    results = world.together(*(world.start("send", **HELLO | {"confirm": True}) for _ in range(8)))
    assert sorted(result.text.split()[0] for result in results) == ["Already"] * 7 + ["Sent"]
    assert world.written == ["chat.postMessage"]


def test_the_stored_action_is_performed(world):
    world.call("status", text="away", until="1h")
    previewed = world.now() + 3600
    world.wait(500)
    world.call("status", text="away", until="1h", confirm=True)
    assert str(int(previewed)) in world.slack.writes[0].params["profile"]


@pytest.mark.parametrize(
    "event",
    [
        lambda w: (w.slack.rename(w.eng, "all-company"), w.slack.add_channel("eng", [w.me])),
        lambda w: w.slack.archive(w.eng),
        lambda w: setattr(w.slack.conversations[w.eng], "shared", True),
        lambda w: setattr(w.slack.conversations[w.eng], "kind", "private_channel"),
        lambda w: w.slack.delete(w.eng, w.parent),
        lambda w: w.set(deny_channels="#eng"),
        lambda w: w.set(mode="readonly"),
    ],
)
def test_the_target_and_rules_are_checked_again(world, event):
    world.parent = world.say()
    world.call("send", **HELLO, thread=world.parent)
    event(world)
    world.error("send", **HELLO, thread=world.parent, confirm=True)
    assert world.written == []


@pytest.mark.parametrize("event", [{"handle": "mchen"}, {"deleted": True}, {"external": True}])
def test_a_recipient_is_checked_again(world, event):
    world.call("send", channel="@maya", text="hi")
    for name, value in event.items():
        setattr(world.slack.users[world.maya], name, value)
    world.error("send", channel="@maya", text="hi", confirm=True)
    assert world.written == []


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("send", {"channel": "@maya", "text": "hi"}), ("create_channel", {"name": "new", "invite": "@maya"})],
)
def test_a_rule_that_has_come_to_match_since_the_preview_stops_the_write(world, tool, arguments):
    world.set(deny_channels="@Boss")
    world.call(tool, **arguments)
    world.slack.users[world.maya].display_name = "Boss"
    world.wait(400)
    world.call("users", query="boss")
    assert "deny list" in world.error(tool, **arguments, confirm=True)
    assert world.written == []


def test_a_reused_name_is_checked_against_slack_before_a_write(world):
    world.set(mode="write")
    world.call("users")
    world.slack.rename(world.eng, "eng-old")
    new = world.slack.add_channel("eng", [world.me])
    world.slack.rename_user(world.maya, "mchen")
    world.slack.rename_user(world.li, "maya")
    world.call("send", channel="#eng", text="hi")
    assert world.slack.writes[0].params["channel"] == new
    result = world.result("send", channel="@maya", text="hi")
    assert world.slack.messages(world.dm) == [], result.text


def test_a_429_is_the_one_failure_that_is_retried(world):
    world.network.fail("chat.postMessage", "429", retry_after=3)
    world.confirm("send", **HELLO)
    assert world.took > 3
    assert world.written == ["chat.postMessage"]


@pytest.mark.parametrize("mode", ["confirm", "write"])
@pytest.mark.parametrize("kind", ["drop", "hang", "500", "html", "internal_error"])
def test_an_unknown_outcome_is_reported_and_needs_a_fresh_preview(world, mode, kind):
    world.set(mode=mode)
    world.network.fail("chat.postMessage", kind, applied=True)
    if mode == "confirm":
        world.call("send", **HELLO)
    text = world.error("send", **HELLO, confirm=True)
    [posted] = world.slack.messages(world.eng)
    assert text.startswith("Outcome unknown")
    assert listed_ts(text) == [posted["ts"]]
    assert "may have gone through" in world.call("send", channel="eng", text="hello")
    assert "may have gone through" in world.call("send", **HELLO, confirm=True)
    assert world.written == ["chat.postMessage"]
    world.call("send", **HELLO, confirm=True)
    assert world.call("send", **HELLO, confirm=True).startswith("Already sent")
    assert world.written == ["chat.postMessage"] * 2


def test_an_unknown_outcome_in_a_first_dm(world):
    world.network.fail("chat.postMessage", "drop")
    world.call("send", channel="@li", text="hi")
    assert world.error("send", channel="@li", text="hi", confirm=True) == snapshot("""\
Outcome unknown: Slack gave no clear answer to chat.postMessage: the connection dropped. It may have gone through, and was not tried again. Check first; a retry needs a fresh preview.
You have no message in @li since the attempt, though it could still arrive.\
""")


def test_a_write_that_never_left_is_a_plain_failure(world):
    world.set(mode="write")
    world.network.fail("chat.postMessage", "refuse")
    assert world.error("send", **HELLO).startswith("Not done: Slack is unreachable")
    assert world.call("send", **HELLO).startswith("Sent")


@pytest.mark.parametrize(("after", "written"), [(0.04, []), (0.12, ["chat.postMessage"])])
def test_a_cancelled_call_stops_before_the_write_or_lets_it_finish(world, after, written):
    world.call("send", **HELLO)
    task = world.loop.create_task(world.start("send", **HELLO | {"confirm": True}))
    world.wait(after)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        world.run(task)
    assert world.call("send", **HELLO, confirm=True).startswith("Already sent" if written else "Preview")
    assert world.written == written


def test_a_write_that_its_caller_gave_up_on_is_not_repeated_unseen(world):
    world.set(mode="write")
    world.network.fail("chat.postMessage", "429", retry_after=10)
    task = world.loop.create_task(world.start("send", **HELLO))
    world.wait(2)
    task.cancel()
    assert "may have gone through" in world.call("send", **HELLO)
    assert world.written == ["chat.postMessage"]


def test_an_earlier_preview_does_not_get_round_an_unknown_outcome(world):
    world.call("send", channel="eng", text="hello")
    world.call("send", **HELLO)
    world.network.fail("chat.postMessage", "drop", applied=True)
    world.error("send", **HELLO, confirm=True)
    assert "may have gone through" in world.call("send", channel="eng", text="hello", confirm=True)
    assert world.written == ["chat.postMessage"]


def test_an_approval_does_not_cover_an_unknown_outcome_that_came_after_it(world):
    world.network.fail("chat.postMessage", "drop", applied=True, times=2)
    for channel in ("#eng", "eng"):
        world.call("send", channel=channel, text="hello")
        world.call("send", channel="C1", text="hello")
        world.error("send", channel=channel, text="hello", confirm=True)
    assert world.result("send", channel="C1", text="hello", confirm=True).pending
    assert world.written == ["chat.postMessage"] * 2


def test_a_write_is_not_started_when_too_little_time_is_left(world):
    world.call("send", **HELLO)
    world.network.fail("conversations.info", "429", retry_after=18)
    assert "too slow" in world.error("send", **HELLO, confirm=True)
    assert world.written == []


@pytest.mark.parametrize(
    ("scope", "case"), [("chat:write", "send"), ("im:write", "first dm"), ("files:write", "upload")]
)
def test_a_missing_scope_is_named_at_the_preview(world, scope, case):
    tool, arguments, _ = prepare(world, case)
    world.sign_in(without=[scope])
    assert f"lacks the {scope} scope" in world.error(tool, **arguments)


def test_a_channel_that_is_not_joined_is_named_at_the_preview(world):
    world.slack.add_channel("design", [world.maya])
    assert "not in #design" in world.error("send", channel="#design", text="hi")


def test_membership_is_asked_only_where_slack_would(world):
    channel = world.slack.add_channel("design", [world.maya])
    assert world.call("delete", channel="#design", message=world.say(where=channel, by=world.me)).startswith("Preview")
    world.token = world.slack.add_token(world.me, scopes=[*scopes(readonly=False), "chat:write.public"])
    world.restart()
    assert world.call("send", channel="#design", text="hi").startswith("Preview")


def test_two_calls_at_once_in_write_mode_take_turns(world):
    world.set(mode="write")
    answers = world.together(world.start("send", **HELLO), world.start("send", **HELLO))
    assert [each.text[:4] for each in answers] == ["Sent", "Sent"]


def test_a_new_preview_ends_the_receipt_of_the_last_one(world):
    world.confirm("send", **HELLO)
    world.call("send", **HELLO)
    world.wait(601)
    assert world.call("send", **HELLO, confirm=True).startswith("Preview")


def test_an_approval_outlives_a_recheck_that_slack_did_not_answer(world):
    world.call("send", **HELLO)
    world.network.fail("conversations.info", "500", times=None)
    world.error("send", **HELLO, confirm=True)
    assert world.written == []
    world.network.heal()
    assert world.call("send", **HELLO, confirm=True).startswith("Sent")


def test_only_the_newest_500_previews_are_kept(world):
    for number in (0, 1, 0, *range(2, 501)):
        world.call("status", text=f"n{number}")
    assert world.call("status", text="n0", confirm=True).startswith("Status")
    assert world.call("status", text="n1", confirm=True).startswith("Preview")


class TestAskingThePerson:
    def ask(self, world, **extra):
        return world.run(answer(world.session, "send", HELLO | extra, "client"))

    def reply(self, world, asked, choice, after=2, **extra):
        world.wait(after)
        return world.run(answer(world.session, "send", HELLO | extra, "client", Reply(asked.record.question, choice)))

    def test_the_model_cannot_confirm_in_their_place(self, world):
        world.call("send", **HELLO)
        self.ask(world)
        assert self.ask(world, confirm=True).record.question
        assert world.written == []

    def test_an_answer_works_once_and_for_its_own_call(self, world):
        asked = self.ask(world)
        assert self.reply(world, asked, "accept", text="other").record.question
        assert world.written == []
        assert self.reply(world, asked, "accept").text.startswith("Sent")
        assert self.reply(world, asked, "accept").text.startswith("Already sent")
        assert world.written == ["chat.postMessage"]

    @pytest.mark.parametrize("second", ["accept", "decline", "cancel"])
    def test_two_overlapping_questions_send_once_and_both_end(self, world, second):
        one, two = self.ask(world), self.ask(world)
        assert self.reply(world, one, "accept").text.startswith("Sent")
        assert self.reply(world, two, second).text.startswith("Already sent")
        assert world.written == ["chat.postMessage"]

    def test_an_accept_that_arrives_twice_at_once_sends_once(self, world):
        accept = Reply(self.ask(world).record.question, "accept")
        answers = world.together(*(answer(world.session, "send", HELLO, "client", accept) for _ in range(2)))
        assert [each.text[:7] for each in answers] == ["Sent to", "Already"]

    def test_a_decline_ends_an_overlapping_question(self, world):
        one, two = self.ask(world), self.ask(world)
        self.reply(world, one, "decline")
        assert self.reply(world, two, "accept").record.question
        assert world.written == []

    @pytest.mark.parametrize(("choice", "after"), [("cancel", 1.1), ("cancel", 50), ("cancel", 700), ("accept", 51)])
    def test_after_a_dismissal_or_a_late_answer_confirming_asks_again(self, world, choice, after):
        asked = self.ask(world)
        assert "did not approve" in self.reply(world, asked, choice, after).text
        assert self.reply(world, asked, "accept", after=0).record.question
        assert self.ask(world, confirm=True).record.question
        assert world.written == []

    def test_a_cancel_that_no_person_saw_falls_back_to_the_preview(self, world):
        assert "confirm=true within" in self.reply(world, self.ask(world), "cancel", after=0.5).text
        assert self.ask(world, confirm=True).text.startswith("Sent")

    @pytest.mark.parametrize("after", [2, 52, 700])
    def test_only_they_can_undo_a_decline_however_late(self, world, after):
        assert self.reply(world, self.ask(world), "decline", after).is_error
        assert self.reply(world, self.ask(world), "cancel", after=0).pending
        assert "declined" in self.ask(world, confirm=True).text
        assert "declined" in world.error("send", **HELLO)
        assert world.written == []
        self.reply(world, self.ask(world), "accept")
        assert self.ask(world, confirm=True).text.startswith("Already sent")
        assert world.written == ["chat.postMessage"]

    def test_an_accept_does_not_cover_an_unknown_outcome_that_came_after_the_question(self, world):
        asked = self.ask(world)
        world.network.fail("chat.postMessage", "drop", applied=True)
        self.reply(world, self.ask(world, channel="eng"), "accept", channel="eng")
        assert "may have gone through" in self.reply(world, asked, "accept").text
        assert world.written == ["chat.postMessage"]


def test_someone_outside_a_dm_is_not_said_to_be_pinged(world):
    preview = world.call("send", channel="@maya", text="@maya it was approved by @li")
    assert "Pings: @maya (Maya Chen)\nNamed, but not in this DM and so not notified: @li" in preview
