"""Memory is counted in live objects, which the machine's speed cannot change."""

import gc
import os
import resource
import subprocess

import pytest

from tests.support.loopback import COMMAND
from tests.support.world import listed_ts


def test_memory_is_flat_over_ten_thousand_calls(world):
    parent = world.say()
    world.say(thread=parent)

    def work(start, rounds):
        for number in range(start, start + rounds):
            world.call("read", channel="#eng", since=f"{number + 1}h")
            world.call("search", query=f"word{number}")
            world.call("send", channel="#eng", text=f"never confirmed {number}")
            world.error("users", query=f"<@U9{number}>")
            world.confirm("status", text=f"status {number}") if number % 2 else world.call("unreads")
            world.slack.calls.clear()
            world.wait(6)
        gc.collect()
        return len(gc.get_objects())

    # By then every bounded table is full.
    warm = work(0, 1200)
    assert work(1200, 700) - warm < 1000


HOSTILE = {
    "stars": "*a " * 13_000,
    "brackets": "<" * 40_000,
    "bold brackets": "*" + "<a" * 20_000,
    "ticks": "``` ` " * 6_000,
    "escapes": "\x1b]" * 20_000,
    "lines": "\n." * 20_000,
    "mentions": "".join(f"<@U{number}>" for number in range(100, 4000)),
}


@pytest.mark.parametrize("text", HOSTILE.values(), ids=list(HOSTILE))
def test_the_worst_message_that_slack_allows_is_read(world, text):
    posted = world.say(text)
    assert listed_ts(world.call("read", channel="#eng")) == [posted]


@pytest.mark.parametrize("unit", ["[", "![a](", "> ", "*_", "`a ``", "a.", "@a.", "<@", "#1 ", "eyJ", "://a:"])
def test_the_worst_text_that_we_allow_is_previewed_or_refused(world, unit):
    text = world.result("send", channel="#eng", text=unit * (12_000 // len(unit))).text
    assert text.startswith(("Preview", "Nothing was sent", "The text"))


@pytest.mark.parametrize(
    "arguments", [["upload", "eng", "huge"], ["upload", "eng", "--filename", "a", "--content", "-"]]
)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_work(tmp_path, arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (400_000_000, 400_000_000))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    with (tmp_path / "huge").open("w+b") as huge:
        huge.truncate(50_000_000_000)
        environ = os.environ | {"SLACK_MCP_UPLOAD_DIRS": str(tmp_path)}
        done = subprocess.run(
            [*COMMAND, *arguments, "--demo"], stdin=huge, capture_output=True, env=environ, preexec_fn=cap, check=False
        )
    assert done.returncode == 2
    assert b"limit" in done.stderr
