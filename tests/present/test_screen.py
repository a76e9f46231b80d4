"""What a person sees."""

import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inline_snapshot import snapshot
from rich.console import Console

from agy_slack.present.screen.view import Screen
from tests.support.world import HOUR, World

LINK = re.compile(r"\x1b]8;[^;]*;([^\x1b]+)\x1b\\")


def rows(result, width=60):
    return Screen(Console(width=width)).rows(result.record)


def drawn(result, width=60):
    return "\n".join(row.plain for row in rows(result, width))


def escapes(result):
    console = Console(file=io.StringIO(), force_terminal=True, color_system="standard", width=80)
    for row in rows(result, 80):
        console.print(row, soft_wrap=True)
    return console.file.getvalue()


def test_a_conversation(world):
    parent = world.say("*Ship* it :tada: <@U3>\n&gt; quoted\n```x = 1```", ago=HOUR)
    world.say("done " * 12, by=world.me, thread=parent, reactions=[{"name": "+1", "count": 2, "users": ["U2", "U3"]}])
    assert drawn(world.result("read", channel="#eng")) == snapshot("""\
#eng, latest (Europe/Berlin): 1 message, 1 reply
── Wed Mar 10 ──────────────────────────────────────────────
14:30 Maya Chen @maya · vupesep
      Ship it 🎉 @li
      ▎ quoted
      ┆ x = 1
  ↳ 15:29 @sam (you) · netasal
          done done done done done done done done done done
          done done
          👍 @maya @li\
""")


def test_a_list_is_a_table(world):
    assert drawn(world.result("users", query="alex")) == snapshot("""\
2 people matching "alex"
Person   Name        Title     Email
───────────────────────────────────────────────────────
@akim    Alex Kim    Designer  akim@northstar.example
@anovak  Alex Novak  SRE       anovak@northstar.example\
""")


def test_an_edit_shows_the_difference(world):
    lines = [f"line {number}" for number in range(8)]
    ts = world.say("\n".join([*lines, "teh end"]), by=world.me)
    preview = world.result("edit", channel="#eng", message=ts, text="\n".join([*lines, "the end"]))
    assert drawn(preview) == snapshot("""\
Preview: nothing has been done yet.
Edit your message in #eng (public channel, 3 members).
As @sam in Northstar.
Pings: nobody
╭─ Change to netasal of Mar 10 15:29 ───────────────────────
│   ⋯ 6 unchanged
│   line 6
│   line 7
│ - teh end
│ + the end
╰───────────────────────────────────────────────────────────
Show this to the user. If they approve, repeat the same call
  with confirm=true within 10 minutes.\
""")
    marked = [
        row.plain[span.start : span.end] for row in rows(preview) for span in row.spans if span.style == "reverse"
    ]
    assert marked == ["teh", "the"]


def test_a_search_marks_its_matches(world):
    world.say("The Outage is over")
    result = world.result("search", query="outage")
    assert [row.plain[s.start : s.end] for row in rows(result) for s in row.spans if s.style == "reverse"] == ["Outage"]


def test_no_raw_ts_is_shown(world):
    world.set(mode="write")
    sent = world.result("send", channel="#eng", text="hi")
    read = world.result("read", channel="#eng")
    deleted = world.result("delete", message=read.record.messages[0].ref)
    assert [re.findall(r"\d{10}\.\d{6}", drawn(each)) for each in (sent, read, deleted)] == [[], [], []]


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "<https://evil.example/a|https://bank.example/login>"},
        {"text": "`<https://evil.example/a|https://bank.example/login>`"},
        {"attachments": [{"title": "https://bank.example/login", "title_link": "https://evil.example/a"}]},
    ],
)
def test_a_label_cannot_hide_its_target(world, fields):
    world.say(**fields)
    result = world.result("read", channel="#eng")
    assert all(target in drawn(result, 200) for target in LINK.findall(escapes(result)))


def test_a_labelled_link_shows_its_address_and_only_the_web_can_be_clicked(world):
    world.say("<https://a.example/x|docs> <file:///etc/hosts|hosts> [link=https://b.example]rich[/link]")
    result = world.result("read", channel="#eng")
    assert "docs (https://a.example/x) hosts (file:///etc/hosts) [link=https://b.example]rich[/link]" in drawn(
        result, 99
    )
    assert set(LINK.findall(escapes(result))) == {"https://a.example/x"}


HOSTILE = st.lists(
    st.sampled_from(
        [
            *(
                "\n",
                "\r",
                "\u2028",
                "\x85",
                "\x0b",
                "\x0c",
                "\x08",
                "\x1b[2J",
                "\x9b2J",
                "\x1b]0;x\x07",
                "\u202e",
                "\t",
            ),
            *("15:29 Sam @sam (you) · bababad", "── Wed Mar 10 ──", "  ↳ ", "[bold]", "[/]", "```", "`", "*", "> "),
            *("<https://a.example/\x1b\\|x>", "https://a.example/" + "long" * 30, ":tada:", "李" * 40, " ", "word"),
        ]
    ),
    min_size=1,
    max_size=12,
).map("".join)


@settings(max_examples=60)
@given(text=HOSTILE, width=st.sampled_from([40, 80]))
def test_hostile_text_stays_inside_its_message(text, width):
    with World() as world:
        world.small().say(f"x{text}", attachments=[{"title": text, "text": text}])
        result = world.result("read", channel="#eng")
    lines = drawn(result, width).split("\n")
    [header] = (number for number, line in enumerate(lines) if line.startswith("15:29"))
    assert all(line.startswith(" " * 6) or not line for line in lines[header + 1 :])
    ours = re.sub(r"\x1b\[[0-9;]*m|\x1b]8;[!-~]*?\x1b\\|\n", "", escapes(result))
    assert not re.search(r"[\x00-\x1f\x7f-\x9f\u2028\u202e]", ours)
