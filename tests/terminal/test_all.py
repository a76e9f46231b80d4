"""`--all`."""

import json
import time

from tests.support.terminal import piped
from tests.support.world import DAY, listed_refs

READ = ("read", "big", "--since", "30d")


def fill(network, count):
    """One message in ten is a reply, and some of those are sent to the channel too."""
    slack, start = network.slack, time.time() - 20 * DAY
    channel = slack.add_channel("big", ["U0SAM", "U0MAYA"])
    posted = []
    for number in range(count):
        thread = {"thread": posted[number // 500 * 500]} if number % 10 == 9 else {}
        broadcast = {"subtype": "thread_broadcast"} if number % 100 == 99 else {}
        text = f"message {number} " + "word " * 15
        posted.append(slack.post(channel, "U0MAYA", text, at=start + number * 60, **thread, **broadcast))
    return posted


def test_a_pipe_says_that_it_is_partial_and_all_gives_everything(network):
    fill(network, 600)
    code, out, err = piped(*READ, "--limit", "1000")
    assert (code, err) == (0, "Partial: this is not everything. --all gives the rest.\n")
    assert len(listed_refs(out)) < 600
    code, out, err = piped(*READ, "--limit", "1000", "--all")
    assert (code, err, len(listed_refs(out)), len(set(listed_refs(out)))) == (0, "", 600, 600)


def test_ten_thousand_messages_come_once_each(network):
    posted = fill(network, 10_000)
    code, out, _ = piped(*READ, "--all", "--json")
    output = json.loads(out)
    assert (code, output["complete"], output["cursor"]) == (0, True, None)
    assert [message["ts"] for message in output["messages"]] == posted
    assert len({message["ref"] for message in output["messages"]}) == 10_000


def test_it_waits_for_a_rate_limit(network):
    posted = fill(network, 2500)
    network.fail("conversations.history", "429", skip=1, times=2)
    assert [message["ts"] for message in json.loads(piped(*READ, "--all", "--json")[1])["messages"]] == posted
    assert network.throttled == 2


def test_what_cannot_be_finished_is_exit_5_with_a_cursor_to_the_rest(network):
    posted = fill(network, 2500)
    network.fail("conversations.history", "500", skip=1, times=None)
    code, out, _ = piped(*READ, "--all", "--json")
    first = json.loads(out)
    assert (code, first["complete"], first["gaps"][-1]["kind"]) == (5, False, "failure")
    network.heal()
    rest = json.loads(piped("read", "--cursor", first["cursor"], "--all", "--json")[1])
    assert sorted(message["ts"] for message in first["messages"] + rest["messages"]) == posted


def test_lists_and_searches_are_followed_too(network):
    posted = fill(network, 250)
    hits = json.loads(piped("search", "word in:#big", "--all", "--json")[1])["messages"]
    assert sorted(hit["ts"] for hit in hits) == posted
    for command, key in (("users", "people"), ("channels", "conversations")):
        in_threes = json.loads(piped(command, "--limit", "3", "--all", "--json")[1])[key]
        assert len(in_threes) > 6
        at_once = json.loads(piped(command, "--json")[1])[key]
        assert [each["id"] for each in in_threes] == [each["id"] for each in at_once]
