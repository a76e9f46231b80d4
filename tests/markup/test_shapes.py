"""Every message shape here is constructed from Slack's documentation."""

import pytest
from inline_snapshot import snapshot

from tests.support.world import listed_refs


def raw_text(text):
    return {"type": "raw_text", "text": text}


def section(*elements, kind="rich_text_section"):
    return {"type": kind, "elements": [{"type": "text", "text": e} if isinstance(e, str) else e for e in elements]}


@pytest.fixture
def shown(world):
    def post_and_read(text="", **fields):
        world.say(text, **fields)
        result = world.call("read", channel="#eng")
        [ref] = listed_refs(result)
        return "\n".join(result.split("\n")[3:-1]).replace(f" {ref}", "").removeprefix("15:29 ")

    return post_and_read


PAGER = {"by": None, "bot_id": "B1", "bot_profile": {"name": "Pager"}}
ALERTS = [
    {"attachments": [{"title": "db down", "text": "p99 9s", "fields": [{"title": "Sev", "value": "1"}]}]},
    {
        "blocks": [
            {"type": "header", "text": {"type": "plain_text", "text": "db down"}},
            {
                "type": "section",
                "text": {"type": "mrkdwn", "text": "p99 9s"},
                "fields": [{"type": "mrkdwn", "text": "Sev: 1"}],
            },
        ]
    },
]


@pytest.mark.parametrize("alert", ALERTS)
@pytest.mark.parametrize(
    ("tool", "arguments"), [("read", {"channel": "#eng"}), ("search", {"query": "down"}), ("unreads", {})]
)
def test_an_alert_is_whole_in_every_tool(world, alert, tool, arguments):
    world.say("", **PAGER, **alert)
    text = world.call(tool, **arguments)
    assert all(part in text for part in ("Pager (bot)", "db down", "p99 9s", "Sev: 1"))


def test_an_unknown_block_is_marked_and_keeps_its_text(shown):
    blocks = [
        {
            "type": "hologram",
            "block_id": "x",
            "panels": [{"caption": "north", "body": {"type": "mrkdwn", "text": "*up*"}}],
        }
    ]
    assert shown(blocks=blocks) == snapshot("""\
@maya (Maya Chen): [hologram block] **up**
  north\
""")


def test_a_pasted_table(shown):
    table = {
        "type": "table",
        "rows": [[raw_text("EU"), {"type": "raw_number", "value": 41}], [raw_text("a|b"), raw_text("0")]],
    }
    assert shown("Q4:", attachments=[{"fallback": "[no preview available]", "blocks": [table]}]) == snapshot("""\
@maya (Maya Chen): Q4:
  > | EU | 41 |
  > | --- | --- |
  > | a\\|b | 0 |\
""")


def test_a_forward_comes_from_its_payload(world, shown):
    forward = {"is_share": True, "author_name": "Maya", "channel_id": "C0SECRET", "text": "We ship Friday"}
    assert shown("fyi", attachments=[forward]) == snapshot("""\
@maya (Maya Chen): fyi
  > Forwarded from Maya:
  > We ship Friday\
""")
    assert not [call for call in world.slack.calls if call.params.get("channel") == "C0SECRET"]


def test_ids_become_names_and_unknown_ones_get_one_look_up(world, shown):
    assert shown("<@U1> ask <!subteam^S1> in <#C2>, or <@U404> <@U404>") == snapshot(
        "@maya (Maya Chen): @sam (you) ask @oncall in #ops, or <@U404> <@U404>"
    )
    world.call("read", channel="#eng")
    assert [call.params for call in world.slack.calls].count({"user": "U404"}) == 1


def test_reactions_say_whether_they_are_mine(shown):
    reactions = [
        {"name": "white_check_mark", "count": 2, "users": ["U1", "U3"]},
        {"name": "eyes", "count": 1, "users": ["U3"]},
    ]
    assert shown("done", reactions=reactions, edited={"user": "U2"}) == snapshot(
        "@maya (Maya Chen) [edited, :white_check_mark: you @li, :eyes: @li]: done"
    )


def test_mrkdwn(shown):
    text = "*a* ~b~ 2*3*4 `*c*` <https://a.b/?x=1&amp;y=2|d> <mailto:a@b.co|a@b.co> "
    text += "&lt;@U1&gt; <!here> <!date^1^{date}|then>```x &lt; y```"
    assert shown(text) == snapshot("""\
@maya (Maya Chen): **a** ~~b~~ 2*3*4 `*c*` [d](https://a.b/?x=1&y=2) a@b.co <@U1> @here then
  ```
  x < y
  ```\
""")


def test_rich_text(shown):
    elements = [
        section({"type": "text", "text": "Plan ", "style": {"bold": True}}, {"type": "user", "user_id": "U3"}, "\n"),
        {"type": "rich_text_list", "style": "ordered", "offset": 1, "elements": [section("build")]},
        {
            "type": "rich_text_list",
            "style": "bullet",
            "indent": 1,
            "elements": [section({"type": "emoji", "name": "tada"})],
        },
        section("x = 1", kind="rich_text_preformatted"),
        section({"type": "citation", "url": "https://a.b", "text": "source"}, kind="rich_text_quote"),
    ]
    assert shown("Plan build", blocks=[{"type": "rich_text", "elements": elements}]) == snapshot("""\
@maya (Maya Chen): **Plan** @li
  2. build
      - :tada:
  ```
  x = 1
  ```
  > [source](https://a.b)\
""")


def test_text_beside_blocks_is_kept_when_it_says_more(shown):
    assert shown("Deploy failed", blocks=[{"type": "section", "text": {"type": "mrkdwn", "text": "v12"}}]) == snapshot("""\
@maya (Maya Chen): Deploy failed
  v12\
""")


def test_files_and_emails(shown):
    email = {
        "id": "F2",
        "mode": "email",
        "name": "mail",
        "subject": "Invoice",
        "from": [{"address": "a@b.co"}],
        "plain_text": "Due",
    }
    assert shown(files=[email, {"id": "F3", "mode": "tombstone"}]) == snapshot("""\
@maya (Maya Chen): [file F2: mail]
  > From: a@b.co
  > Subject: Invoice
  > Due
  [deleted file]\
""")


def test_a_huddle(shown):
    room = {"created_by": "U3", "date_start": 100, "date_end": 1300, "participant_history": ["U3", "U1"]}
    assert shown(subtype="huddle_thread", by="USLACKBOT", room=room) == snapshot(
        "@li (李伟): [huddle, started by @li, 20 minutes, with @li @sam (you)]"
    )


def test_a_post_through_an_app_is_still_the_person(shown):
    assert shown("hi", bot_id="B1", bot_profile={"name": "Helper"}) == "@maya (Maya Chen): hi"


def test_a_message_with_nothing_known_in_it(shown):
    assert shown(subtype="novel_kind", announcement="It moved") == snapshot(
        "@maya (Maya Chen): [novel_kind message] It moved"
    )
