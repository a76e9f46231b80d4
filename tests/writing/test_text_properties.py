"""What holds for any typed text, and for any rich text that Slack may hold."""

import json
import re
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agy_slack.fake.blocks import check_blocks
from agy_slack.markup.blocks import print_lines
from agy_slack.markup.chat_markdown import parse
from agy_slack.markup.document import blocks_of, lines_of
from agy_slack.markup.editing import against
from agy_slack.markup.names import Names
from tests.support.rich_text import sent_blocks
from tests.support.world import World

WORD = re.compile(r"w\d+x")
MARKS = ["*", "**", "_", "__", "~~", "`", "```", "[", "]", "(", ")", "](", "<", ">", "\\", "|", ":", "!", "&amp;", "."]
LAYOUT = [
    " ",
    " ",
    " ",
    "\n",
    "\n\n",
    "\n- ",
    "\n  - ",
    "\n1. ",
    "\n> ",
    "\n# ",
    "\n```\n",
    "\n|---|\n",
    "\n---\n",
    "    ",
]
URLS = ["https://a.b/WORD/__init__.py", "https://a.b/WORD?x=*1*&amp;y=(2)", "https://a.b/~WORD_a_/#c"]


def numbered(text):
    """Makes each WORD one that occurs nowhere else."""
    numbers = count()
    return re.sub("WORD", lambda _: f"w{next(numbers)}x", text)


pieces = st.sampled_from(
    ["WORD"] * 12 + MARKS + LAYOUT + [f" {url} " for url in URLS] + [" @maya ", " #ops ", " :tada: "]
)
typed_texts = st.lists(pieces, max_size=25).map(lambda found: numbered("".join([*found, " WORD"])))

styles = st.dictionaries(st.sampled_from(["bold", "italic", "strike", "underline"]), st.just(True), max_size=3)
code_styles = st.tuples(styles, st.booleans()).map(lambda pair: pair[0] | ({"code": True} if pair[1] else {}))
literal = st.lists(
    st.sampled_from([" WORD "] * 8 + MARKS + LAYOUT + ["@li", "@channel", "#ops", ":x:", "https://c.d/_e_"]),
    min_size=1,
    max_size=6,
).map("".join)


def styled(elements, possible):
    return st.builds(lambda element, style: element | ({"style": style} if style else {}), elements, possible)


plain = literal.map(lambda words: {"type": "text", "text": words})
links = st.sampled_from(
    [{"type": "link", "url": "https://a.b/x_y"}, {"type": "link", "url": "https://a.b", "text": "the WORD doc"}]
)
mentions = st.sampled_from(
    [
        {"type": "user", "user_id": "U1"},
        {"type": "user", "user_id": "U3"},
        {"type": "usergroup", "usergroup_id": "S1"},
        {"type": "channel", "channel_id": "C2"},
        {"type": "broadcast", "range": "here"},
        {"type": "date", "timestamp": 1700000000, "format": "{date}", "fallback": "Nov 14"},
    ]
)
inline = (
    styled(plain | plain | links, code_styles) | styled(mentions, styles) | st.just({"type": "emoji", "name": "tada"})
)


def containers(kind, elements, **fields):
    return st.fixed_dictionaries(
        {"type": st.just(f"rich_text_{kind}"), **fields, "elements": st.lists(elements, min_size=1, max_size=4)}
    )


sections = containers("section", inline)
lists = containers(
    "list",
    sections,
    style=st.sampled_from(["bullet", "ordered"]),
    indent=st.integers(0, 2),
    offset=st.integers(0, 2),
    border=st.integers(0, 1),
)
boxes = sections | containers("quote", inline) | lists | containers("preformatted", plain | links, border=st.just(0))
LAST = {"type": "rich_text_section", "elements": [{"type": "text", "text": "WORD"}]}
rich_texts = st.tuples(st.lists(boxes, max_size=4), st.integers(0, 4)).map(
    lambda drawn: json.loads(
        numbered(
            json.dumps(
                [
                    {
                        "type": "rich_text",
                        "block_id": "b",
                        "elements": [*drawn[0][: drawn[1]], LAST, *drawn[0][drawn[1] :]],
                    }
                ]
            )
        )
    )
)


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with World(tmp_path_factory.mktemp("state")) as world:
        world.small().network.tiers = False
        yield world


def read_back(world, ts):
    [message] = world.result("read", channel="#eng", message=ts, threads=False).record.messages
    return message.body


@settings(max_examples=250)
@given(typed_texts)
def test_no_word_or_url_is_lost_and_the_preview_shows_the_payload(office, typed):
    office.wait(5)
    preview = office.call("send", channel="#eng", text=typed)
    receipt = office.result("send", channel="#eng", text=typed, confirm=True)
    assert not receipt.is_error, receipt.text
    body = read_back(office, receipt.record.outcomes[0].effect.message.ts)

    assert WORD.findall(body.text) == WORD.findall(typed)
    payload = json.dumps(sent_blocks(office))
    for url in re.findall(r"https://\S+", typed):
        assert url in payload
        assert f"Link: {url}\n" in preview
    assert preview.partition("\nText:\n  ")[2].rpartition("\nShow this")[0].replace("\n  ", "\n") == body.text
    assert ("Pings: @maya" in preview) == ('"user_id": "U2"' in payload)


def edited(stored, change):
    old = print_lines(lines_of(stored), Names(None))
    result = blocks_of(parse(against(old, change(old.text.strip("\n").rstrip()))))
    check_blocks(result, size_limit=99_999)
    return result


@settings(max_examples=600)
@given(rich_texts)
def test_sending_back_what_was_read_is_the_identity(stored):
    assert edited(stored, lambda text: text) == stored


@settings(max_examples=600)
@given(rich_texts, st.data())
def test_changing_one_word_changes_only_that_word(stored, data):
    word = data.draw(st.sampled_from(WORD.findall(print_lines(lines_of(stored), Names(None)).text)))
    assert edited(stored, lambda text: text.replace(word, "other")) == json.loads(
        json.dumps(stored).replace(word, "other")
    )


@settings(max_examples=150)
@given(rich_texts, st.booleans())
def test_the_same_holds_through_the_tools(office, stored, indented):
    office.wait(5)
    ts = office.say("", by=office.me, blocks=stored)
    printed = read_back(office, ts).text
    word = WORD.findall(printed)[-1]
    office.confirm(
        "edit",
        channel="#eng",
        message=ts,
        text=printed.replace(word, "other").replace("\n", "\n  " if indented else "\n"),
    )
    assert sent_blocks(office) == json.loads(json.dumps(stored).replace(word, "other"))


@settings(max_examples=300)
@given(rich_texts, typed_texts, st.data())
def test_any_edit_is_valid_and_keeps_the_words_that_were_typed(stored, typed, data):
    printed = print_lines(lines_of(stored), Names(None)).text
    start, end = sorted(data.draw(st.integers(0, len(printed))) for _ in range(2))
    text = f"{printed[:start]} {typed.replace('@maya', '').replace('#ops', '')} {printed[end:]}".strip()
    lines = parse(against(print_lines(lines_of(stored), Names(None)), text))
    assert WORD.findall(print_lines(lines, Names(None)).text) == WORD.findall(text)
