import asyncio

import pytest
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from agy_slack.fake.http import serve_in_thread
from agy_slack.fake.network import FakeTransport, Network
from agy_slack.wire import ConnectionLost, NotConnected


def replies(network, token, method, times, **params):
    async def run():
        asyncio.get_running_loop().time = lambda: 0.0
        return [await FakeTransport(network, token).call(method, params) for _ in range(times)]

    return asyncio.run(run())


def test_a_tier_allows_a_minutes_calls_at_once(office):
    network = Network(office.slack, tiers=True)
    *allowed, refused = replies(network, office.token, "users.list", 21)
    assert {reply.status for reply in allowed} == {200}
    assert (refused.status, refused.headers["retry-after"], network.throttled) == (429, "3", 1)


def test_the_history_cap(office):
    for number in range(20):
        office.say(str(number))
    office.slack.quirks.history_cap = True
    first, second = replies(Network(office.slack), office.token, "conversations.history", 2, channel=office.eng)
    assert (len(first.body["messages"]), second.headers["retry-after"]) == (15, "60")


def test_faults_are_counted(office):
    network = Network(office.slack)
    network.fail("*", "500", skip=1, times=2)
    assert [reply.status for reply in replies(network, office.token, "auth.test", 4)] == [200, 500, 500, 200]


@pytest.mark.parametrize(("kind", "error", "posts"), [("drop", ConnectionLost, 1), ("refuse", NotConnected, 0)])
def test_a_write_can_land_and_still_fail(office, kind, error, posts):
    network = Network(office.slack)
    network.fail("chat.postMessage", kind, applied=True)
    with pytest.raises(error):
        replies(network, office.token, "chat.postMessage", 1, channel=office.eng, text="hi")
    assert len(office.slack.writes) == posts


def test_replies_are_copies(office):
    office.say("hi", attachments=[{"text": "kept"}])
    (reply,) = replies(Network(office.slack), office.token, "conversations.history", 1, channel=office.eng)
    reply.body["messages"][0]["attachments"].clear()
    assert office.slack.messages(office.eng)[0]["attachments"] == [{"text": "kept"}]


def test_a_download_without_the_scope_is_the_sign_in_page(office):
    file = office.slack.add_file("a.png", b"pixels", "image/png", user=office.maya)
    office.say("", files=[file])
    assert office.slack.download(office.token, file["thumb_720"]).data == b"pixels"
    page = office.slack.download(office.slack.add_token(office.sam, scopes=[]), file["url_private"])
    assert (page.status, page.content_type) == (200, "text/html")


def test_slacks_own_client_over_http(office):
    network = Network(office.slack)
    with serve_in_thread(network) as api_url:
        client = WebClient(office.token, base_url=api_url, retry_handlers=[])
        client.chat_postMessage(channel=office.eng, blocks=[{"type": "divider"}], text="hi", unfurl_links=False)
        client.files_upload_v2(channel=office.eng, filename="my notes.txt", content="hello")
        upload, post = client.conversations_history(channel=office.eng)["messages"]
        assert post["blocks"] == [{"type": "divider", "block_id": "b0"}]
        assert upload["files"][0]["url_private"].startswith(api_url.removesuffix("api/"))

        network.fail("auth.test", "429", retry_after=7)
        with pytest.raises(SlackApiError) as refusal:
            client.auth_test()
        assert refusal.value.response.headers["retry-after"] == "7"
        network.fail("auth.test", "drop")
        with pytest.raises(OSError):
            client.auth_test()
