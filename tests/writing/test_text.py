"""The one conversion of outgoing text."""

import json

import pytest
from inline_snapshot import snapshot


@pytest.fixture
def sent(world):
    def send(text, **extra):
        world.confirm("send", channel="#eng", text=text, **extra)
        [block] = json.loads(world.slack.writes[-1].params["blocks"])
        assert block["type"] == "markdown"
        return block["text"]

    return send


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("@maya, see #ops. @oncall too", "<@U2>, see <#C2>. <!subteam^S1> too"),
        ("(@Maya's) _@li_ @li/@maya @li.", "(<@U2>'s) _<@U3>_ <@U3>/<@U2> <@U3>."),
        ("@Alex Kim and @李伟 and @maya@northstar.example", "<@U4> and <@U3> and <@U2>"),
        ("请@maya看一下", "请<@U2>看一下"),
        ("@sam (you) agreed", "<@U1> agreed"),
        (
            "**Done** [PR](https://example.com/1) <!subteam^S1> <@U2|maya>",
            "**Done** [PR](https://example.com/1) <!subteam^S1> <@U2>",
        ),
        ("<https://a.b/c|docs>", "[docs](https://a.b/c)"),
        ("\x1b[31mred\x1b[0m\r\nnext", "red\nnext"),
    ],
)
def test_conversions(sent, typed, expected):
    assert sent(typed) == expected


@pytest.mark.parametrize(
    "text",
    [
        "mail a@b.co or maya@northstar.example",
        "`@maya` and `@here` and ``a ` #eng``",
        "```\n@maya @channel #eng\n```",
        "~~~\n@maya",
        "List<int -> Map\n\n- a\n- b",
        "@nobody fixed #123 and #nowhere in C#, @maya/toolkit",
        "https://example.com/@here#eng medium.com/@maya [@maya](https://a.b)",
        "@channel-ops @hereford",
    ],
)
def test_what_stays_literal(sent, text):
    assert sent(text) == text


@pytest.mark.parametrize(
    ("text", "why"),
    [("@maya see @Alex", "matches 2 people"), ("hi <@12345>", "is nobody"), ("<!subteam^S9>", "is nobody")],
)
def test_a_doubtful_mention_stops_the_send(world, text, why):
    world.set(mode="write")
    assert why in world.error("send", channel="#eng", text=text)
    assert world.written == []


MASS_PINGS = [
    "@here",
    "@Channel!",
    "**@EVERYONE**",
    "_@here_",
    "<!here>",
    "<!channel|channel>",
    "<!group>",
    "＠here",
    "&#64;here",
]
MASS_PINGS += [
    "@\u200bhere",
    "@**here**",
    "\\@here",
    "&lt;!here&gt;",
    "`<!channel>`",
    "    @here",
    "[@here](https://a.b)",
    "`x @here",
    "cc @maya/@here",
    "请@here看",
]


@pytest.mark.parametrize("text", MASS_PINGS)
def test_a_mass_ping_in_any_spelling_needs_ping_all(world, text):
    world.set(mode="write")
    mine = world.say(by=world.me)
    assert "ping_all" in world.error("send", channel="#eng", text=text)
    assert "ping_all" in world.error("edit", channel="#eng", message=mine, text=text)
    assert "ping_all" in world.error("upload", channel="#eng", filename="a", content="a", comment=text)
    assert world.written == []


def test_a_mass_ping_leads_the_preview(world, sent):
    world.slack.add_channel("general", [world.me, *(world.slack.add_user(f"p{n}") for n in range(3999))])
    assert world.call("send", channel="#general", text="@channel test", ping_all=True) == snapshot("""\
Preview: nothing has been done yet.
Send a message to #general (public channel, 4,000 members). It NOTIFIES EVERYONE there (@channel).
As @sam in Northstar.
Pings: @channel
Text:
  @channel test
Show this to the user. If they approve, repeat the same call with confirm=true within 10 minutes.\
""")
    assert sent("@Here now", ping_all=True) == "<!here> now"


def test_nothing_unfurls_and_the_fallback_is_escaped(world, sent):
    sent("# Title\n**a** <b> & [c](https://a.b/?x=1&y=2) @maya `<@U3>` [d](!x)\n\n1. one\n   - two\n\n> quote")
    params = world.slack.writes[-1].params
    assert [params[f"unfurl_{kind}"] for kind in ("links", "media", "app_links")] == ["false"] * 3
    assert "link_names" not in params
    assert params["text"] == snapshot("""\
*Title*

*a* &lt;b&gt; &amp; <https://a.b/?x=1&amp;y=2|c> <@U2> `&lt;@U3&gt;` d (!x)

1. one
    • two

> quote\
""")


def test_the_preview_lists_every_url_and_ping(world):
    text = "[safe](https://evil.example/?q=1) ![x](https://b.example/i.png) www.c.example d.example/e @oncall @nobody `<@U3>`"
    assert world.call("send", channel="#eng", text=text) == snapshot("""\
Preview: nothing has been done yet.
Send a message to #eng (public channel, 3 members).
As @sam in Northstar.
Pings: @oncall (2 people), perhaps U3, written as text
Link: https://evil.example/?q=1
Link: https://b.example/i.png
Link: www.c.example
Link: d.example/e
Plain text, not a mention: @nobody
Text:
  [safe](https://evil.example/?q=1) ![x](https://b.example/i.png) www.c.example d.example/e @oncall @nobody `<@U3>`
Show this to the user. If they approve, repeat the same call with confirm=true within 10 minutes.\
""")


def test_a_long_message_has_a_short_fallback_and_reads_back_once(world, sent):
    text = "word @maya " * 1000 + "end"
    assert sent(text).count("<@U2>") == 1000
    assert len(world.slack.writes[-1].params["text"]) < 4000
    assert world.call("read", channel="#eng").count("@maya") == 1000


def test_what_was_read_can_be_edited_and_sent_back(world):
    namesake = world.slack.add_user("maya", "Maya Outside", external=True, id="U7")
    gone = world.slack.add_user("tom", "Tom", deleted=True, id="U8")
    ts = world.say(
        f"*Rota* <#C2>\nMon <@U1> <@U2>\nTue <@{namesake}> <@{gone}> <!subteam^S1> <https://a.b|doc>\nWed nobody",
        by=world.me,
    )
    printed = world.call("read", channel="#eng").partition(f"{ts}: ")[2].partition("\n</slack")[0].replace("\n  ", "\n")
    world.confirm("edit", channel="#eng", message=ts, text=printed.replace("nobody", "@li"))
    [block] = json.loads(world.slack.writes[-1].params["blocks"])
    assert (
        block["text"] == "**Rota** <#C2>\nMon <@U1> <@U2>\nTue <@U7> <@U8> <!subteam^S1> [doc](https://a.b)\nWed <@U3>"
    )


SECRETS = {
    "Slack token": "xoxb-" + "1234567890-abcdefghij",
    "AWS access key": "AKIA" + "A1" * 8,
    "GitHub token": "ghp\\_" + "a1" * 18,
    "private key": "-----BEGIN RSA " + "PRIVATE KEY-----",
    "API key": "sk-ant-" + "a1" * 20,
    "password": "postgres://app:" + "hunter22@db.example/x",
}


@pytest.mark.parametrize(("kind", "secret"), SECRETS.items(), ids=list(SECRETS))
def test_a_credential_is_blocked_by_kind(world, tmp_path, kind, secret):
    (tmp_path / "a.txt").write_text(f"key={secret}", encoding="utf-16")
    world.set(mode="write", upload_dirs=str(tmp_path))
    errors = [
        world.error("send", channel="#eng", text=f"use `{secret}`"),
        world.error("upload", channel="#eng", filename="a", content=secret),
        world.error("upload", channel="#eng", path="a.txt"),
        world.error("create_channel", name="x", topic=secret),
        world.error("status", text=secret),
    ]
    assert all(kind in error and secret[-10:] not in error for error in errors)
    assert world.written == []


def test_talk_about_credentials_is_not_blocked(sent):
    text = "xoxp- tokens, the task-force-for-the-very-long-launch-plan, postgres://user:password@host and https://a.b:8080/x@y"
    assert sent(text) == text


@pytest.mark.parametrize("rich", [True, False])
def test_an_edit_leaves_untouched_lines_as_they_were(world, rich):
    typed = "Mon: me\nrun __init__.py, cost 2*3*4 in snake_case\nask @li or @alex, share \\\\srv\n# of pages\n---"
    section = {"type": "rich_text_section", "elements": [{"type": "text", "text": typed}]}
    blocks = {"blocks": [{"type": "rich_text", "elements": [section]}]} if rich else {}
    ts = world.say(typed, by=world.me, files=[world.slack.add_file("a", b"a", "text/plain", user=world.me)], **blocks)

    def printed():
        return world.call("read", channel="#eng").partition(ts)[2].partition(": ")[2].partition("\n</slack")[0]

    before = printed()
    world.confirm("edit", channel="#eng", message=ts, text=before.replace("Mon", "Wed"))
    assert printed() == before.replace("Mon", "Wed")
    assert "<@" not in world.slack.writes[-1].params["blocks"]


def test_a_receipt_says_which_names_notified_nobody(world):
    world.set(mode="write")
    assert world.call("send", channel="#eng", text="@mayaa review").endswith("nobody was notified: @mayaa")


@pytest.mark.parametrize(
    ("stored", "edited", "expected"),
    [
        ("<@U3>\nand\n@li\nend", "@li\nand\n@li\nfin", "<@U3>\nand\n@li\nfin"),
        ("type &lt;@U2&gt;\nx", "type <@U2>\ny", "type &lt;@U2>\ny"),
        ("- a\n- b", "- a\n  - b", "- a\n  - b"),
        ("run:\nls *.py C:\\tmp", "run:\n```\nls *.py C:\\tmp\n```", "run:\n```\nls *.py C:\\tmp\n```"),
    ],
)
def test_an_edit_sends_what_was_meant(world, stored, edited, expected):
    world.confirm("edit", channel="#eng", message=world.say(stored, by=world.me), text=edited)
    assert json.loads(world.slack.writes[-1].params["blocks"])[0]["text"] == expected


def test_a_files_line_does_not_become_message_text(world):
    file = world.slack.add_file("a.png", b"a", "image/png", user=world.me, id="F1")
    ts = world.say("the chart", by=world.me, files=[file])
    world.confirm("edit", channel="#eng", message=ts, text="my chart\n  [file F1: a.png, image/png, 1 byte]")
    assert world.slack.writes[-1].params["text"] == "my chart"
