"""Outgoing text, judged by the rich text that reached Slack."""

import pytest
from inline_snapshot import snapshot

from tests.support.rich_text import sent_blocks, sketch


@pytest.fixture(params=["send", "schedule", "comment", "edit"])
def sent_every_way(world, request):
    def send(text):
        if request.param == "comment":
            call = ("upload", {"filename": "a.txt", "content": "a", "comment": text})
        elif request.param == "edit":
            call = ("edit", {"message": world.say("placeholder", by=world.me), "text": text})
        else:
            call = ("send", {"text": text, "at": "2h" if request.param == "schedule" else None})
        world.confirm(call[0], channel="#eng", **call[1])
        assert "initial_comment" not in world.slack.writes[-1].params
        return sketch(sent_blocks(world))

    return send


@pytest.fixture
def sent(world):
    def send(text, **extra):
        world.confirm("send", channel="#eng", text=text, **extra)
        return sketch(sent_blocks(world))

    return send


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("https://example.com/pkg/__init__.py", "{https://example.com/pkg/__init__.py}"),
        ("[Update]: shipped", "[Update]: shipped"),
        ("[WIP]: refactor", "[WIP]: refactor"),
        ("2*3*4", "2*3*4"),
        ("**https://example.com/7/**", "{bold:https://example.com/7/}"),
        ("> you said\nI disagree, @maya", "quote[you said]I disagree, {@U2}"),
    ],
)
def test_every_kind_of_write_reads_text_the_same_way(sent_every_way, typed, expected):
    assert sent_every_way(typed) == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("@maya, see #ops. @oncall too", "{@U2}, see {#C2}. {@S1} too"),
        ("(@Maya's) _@li_ @li/@maya @li.", "({@U2}'s) {italic:@U3} {@U3}/{@U2} {@U3}."),
        ("@Alex Kim and @李伟 and @maya@northstar.example", "{@U4} and {@U3} and {@U2}"),
        ("请@maya看一下**重点**内容", "请{@U2}看一下{bold:重点}内容"),
        ("@sam (you) agreed", "{@U1} agreed"),
        (
            "**Done** [PR](https://example.com/1) <!subteam^S1> <@U2|maya>",
            "{bold:Done} {https://example.com/1|PR} {@S1} {@U2}",
        ),
        ("<https://a.b/c|docs> <https://a.b>", "{https://a.b/c|docs} {https://a.b}"),
        (
            "(see https://a.b/c_(d)). [x](https://a.b/(y)?p=1&amp;q)",
            "(see {https://a.b/c_(d)}). {https://a.b/(y)?p=1&amp;q|x}",
        ),
        ("www.a.b/c", "{https://www.a.b/c|www.a.b/c}"),
        ("***a** b* _c_ ~~d~~ __e f__", "{bold:italic:a}{italic: b} {italic:c} {strike:d} {bold:e f}"),
        ("**.env** and **`x`**", "{bold:.env} and {bold:code:x}"),
        (
            "`@maya` and `@here` and ``a ` #eng`` `<!channel>`",
            "{code:@maya} and {code:@here} and {code:a ` #eng} {code:<!channel>}",
        ),
        ("\\*not\\* \\@maya \\@here\n\\- no list", "*not* @maya @here\n- no list"),
        (":tada::+1::skin-tone-2:", "{tada}{+1|2}"),
        ("<!date^1700000000^{date}|Nov 14>", "{1700000000|{date}|Nov 14}"),
        ("\x1b[31mred\x1b[0m\r\nnext", "red\nnext"),
        ("# Title\none\n\n\ntwo", "{bold:Title}\none\n\n\ntwo"),
        ("plan:\n- a\n  - b\n* c\nend", "plan:\nbullet[a]bullet>[b]bullet[c]end"),
        ("1. a\n2. b\n\n7. c", "ordered[a | b]\nordered6[c]"),
        ("```py\n@maya *x*\n\n```\nafter", "py[@maya *x*\n\n]after"),
        ("run: ```ls -l\ncd x```", "run:\npreformatted[ls -l\ncd x]"),
        ("- step\n  ```\n  a\n    b\n  ```", "bullet[step]preformatted[a\n  b]"),
        ("~~~\n@maya", "preformatted[@maya]"),
        ("| Who | n |\n|---|--:|\n| **李伟** | 12 |", "preformatted[| Who  |  n |\n| ---- | -- |\n| 李伟 | 12 |]"),
        ("[@maya](https://a.b) https://a.b/@here#eng", "{https://a.b|@maya} {https://a.b/@here#eng}"),
    ],
)
def test_conversions(sent, typed, expected):
    assert sent(typed) == expected


@pytest.mark.parametrize(
    "text",
    [
        "mail a@b.co or maya@northstar.example",
        "List<int -> Map, vector<std::string>, <b>x</b> &amp; &lt;@U2&gt;",
        "@nobody fixed #123 and #nowhere in C#, @maya/toolkit medium.com/@maya",
        "@channel-ops @hereford",
        "__init__.py and __main__, snake_case_name, 2**3**4, a * b * c",
        "rm *.py src/**/*.py; count(*), max(*); *args, **kwargs",
        "¯\\_(ツ)_/¯ \\\\srv\\share C:\\_temp\\*.txt DOMAIN\\@user \\d+\\.",
        "10:30:45 a::b::c ~5 and ~6",
        "[x](docs/a.md) [1]: note [ ] todo",
        ">5 errors\n+ added\n-1\n2027. A year\n1) one\n---\n===\n    indented",
        "-\n```",
        "# of users is 5",
        "＠here &#64;here @\u200bhere &lt;!here&gt;",
    ],
)
def test_what_stays_literal(sent, text):
    assert sent(text) == text


def test_thirty_headed_sections_are_one_block(world, sent):
    assert sent("\n".join(f"## Part {n}\nwords" for n in range(30))).count("{bold:Part ") == 30
    assert len(sent_blocks(world)) == 1


@pytest.mark.parametrize(
    ("text", "why"),
    [("@maya see @Alex", "matches 2 people"), ("hi <@12345>", "is nobody"), ("<!subteam^S9>", "is nobody")],
)
def test_a_doubtful_mention_stops_the_send(world, text, why):
    world.set(mode="write")
    assert why in world.error("send", channel="#eng", text=text)
    assert world.written == []


MASS_PINGS = ["@here", "@Channel!", "**@EVERYONE**", "_@here_", "<!here>", "<!channel|channel>", "<!group>"]
MASS_PINGS += ["    @here", "`x @here", "cc @maya/@here", "请@here看", "> - @here", "@here's"]


@pytest.mark.parametrize("text", MASS_PINGS)
def test_a_mass_ping_needs_ping_all(world, text):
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
    assert sent("@Here now", ping_all=True) == "{!here} now"


def test_nothing_unfurls_and_only_real_mentions_are_live_in_the_fallback(world, sent):
    sent("# Title\n**a** <b> & [c](https://a.b/?x=1&y=2) @maya `<@U3> <!here>` [d](!x)\n\n1. one\n   - two\n\n> quote")
    params = world.slack.writes[-1].params
    assert [params[f"unfurl_{kind}"] for kind in ("links", "media", "app_links")] == ["false"] * 3
    assert "link_names" not in params
    assert params["text"] == snapshot("""\
*Title*
*a* &lt;b&gt; &amp; <https://a.b/?x=1&amp;y=2|c> <@U2> `&lt;@U3&gt; &lt;!here&gt;` [d](!x)

1. one
    • two

&gt; quote\
""")


def test_the_preview_lists_every_url_and_ping(world):
    text = "/remind [safe](https://evil.example/?q=1) www.c.example d.example/e `https://f.example` @oncall @nobody"
    text += "\n| a |\n|---|\n| @li |"
    assert world.call("send", channel="#eng", text=text) == snapshot("""\
Preview: nothing has been done yet.
Send a message to #eng (public channel, 3 members).
As @sam in Northstar.
Pings: @oncall (2 people)
Link: https://evil.example/?q=1
Link: https://www.c.example
Link: d.example/e
Link: https://f.example
Plain text, not a mention: @li, @nobody
It starts like a slash command, but is posted as text and runs nothing.
Text:
  /remind [safe](https://evil.example/?q=1) https://www.c.example d.example/e `https://f.example` @oncall @nobody
  ```
  | a   |
  | --- |
  | @li |
  ```
Show this to the user. If they approve, repeat the same call with confirm=true within 10 minutes.\
""")


@pytest.mark.parametrize("text", ["word @maya " * 1000 + "end", "あ" * 1400, "🎉🇸🇪 " * 900])
def test_a_long_message_has_a_short_fallback_and_reads_back_once(world, sent_every_way, text):
    text = text.strip()
    assert sent_every_way(text).replace("{@U2}", "@maya") == text
    world.wait(3 * 3600)
    assert world.result("read", channel="#eng").record.messages[0].body.words.text == text
    assert world.call("read", channel="#eng").count(text[:10]) == text.count(text[:10])


def test_a_message_that_slack_finds_too_long_is_offered_as_a_file(world):
    world.slack.quirks.blocks_size_limit = 5000
    world.set(mode="write")
    assert world.error("send", channel="#eng", text="word " * 2000) == snapshot(
        "Not done: The message is too long for Slack, so nothing was posted (msg_blocks_too_long). Shorten it, or share it as a file with slack_upload."
    )
    assert world.slack.messages(world.eng) == []


def test_a_receipt_says_which_names_notified_nobody(world):
    world.set(mode="write")
    assert world.call("send", channel="#eng", text="@mayaa review").endswith("nobody was notified: @mayaa")
