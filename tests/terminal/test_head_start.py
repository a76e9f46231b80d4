"""A warm `read` asks for its channel's history while it signs in."""

import pytest

from tests.support.terminal import piped


@pytest.fixture
def warm(network):
    piped("read", "eng")
    network.slack.calls.clear()
    return network


def histories(network):
    return [call.params["channel"] for call in network.slack.calls if call.method == "conversations.history"]


@pytest.mark.parametrize("window", [(), ("--since", "today")])
def test_it_is_asked_for_once_and_has_the_newest_message(warm, window):
    warm.slack.post("C0ENG", "U0MAYA", "just now")
    assert "just now" in piped("read", "#eng", *window)[1]
    assert histories(warm) == ["C0ENG"]


def test_it_does_not_wait_for_the_sign_in(warm):
    warm.fail("auth.test", "429", retry_after=1)
    piped("read", "#eng")
    answered = [call.method for call in warm.slack.calls if call.ok]
    assert answered.index("conversations.history") < answered.index("auth.test")


def test_a_name_that_has_moved_reads_its_new_channel(warm):
    warm.slack.conversations["C0ENG"].name = "eng-old"
    warm.slack.conversations["C0OPS"].name = "eng"
    warm.slack.post("C0ENG", "U0MAYA", "in the old one")
    warm.slack.post("C0OPS", "U0MAYA", "in the new one")
    shown = piped("read", "#eng")[1]
    assert "in the new one" in shown
    assert "in the old one" not in shown


def test_nothing_is_fetched_from_a_denied_channel(warm):
    assert piped("read", "#eng", SLACK_MCP_DENY_CHANNELS="#eng")[0] != 0
    assert histories(warm) == []
