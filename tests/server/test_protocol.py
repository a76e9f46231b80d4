"""A real MCP client against the server, in both protocol generations."""

import asyncio
import base64
import inspect
import json

import mcp_types as types
import pytest
from mcp import Client
from mcp.shared.exceptions import MCPError

from agy_slack.server.app import build_server
from agy_slack.server.prompts import PROMPTS, prompt_text
from agy_slack.tools.catalog import entries
from tests.support.world import DAY, plain

HELLO = {"channel": "#eng", "text": "hello"}


@pytest.fixture(params=["legacy", "auto"])
def talk(demo, request):
    def run(conversation, **options):
        async def connected():
            async with Client(build_server(demo.session), mode=request.param, **options) as client:
                return await conversation(client)

        return demo.run(connected())

    return run


def text_of(result):
    return result.content[0].text


def test_the_tool_list_is_flat_small_and_touches_nothing(demo, talk):
    tools = talk(lambda client: client.list_tools()).tools
    assert len(tools) == 15
    assert demo.slack.calls == []
    for tool in tools:
        assert None not in tool.annotations.model_dump(exclude={"title"}).values()
        for schema in tool.input_schema["properties"].values():
            assert schema["type"] in ("string", "boolean", "integer")
            assert schema.keys() <= {"type", "enum", "description"}
    read_only = {tool.name[6:] for tool in tools if tool.annotations.read_only_hint}
    assert read_only == {"whoami", "channels", "users", "read", "search", "unreads", "doctor"}
    described = [[tool.name, tool.description, tool.input_schema] for tool in tools]
    assert len(json.dumps(described, separators=(",", ":"))) < 7000


@pytest.mark.parametrize("entry", entries().values(), ids=lambda entry: entry.name)
def test_a_tools_module_has_its_name_its_folder_and_a_summary(entry):
    tool = entry.load()
    assert tool.name == entry.name
    assert entry.can_write == ("confirm" in tool.params) == (not tool.is_read_only)
    assert entry.summary == inspect.getmodule(tool.handler).__doc__


def test_a_result_is_text_sent_once_and_an_image_is_a_block(talk):
    result = talk(lambda client: client.call_tool("slack_read", {"file": "F0LATENCY"}))
    assert result.structured_content is None
    assert base64.b64decode(result.content[1].data).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("slack_read", {"channel": "#eng", "oldest": "4h"}, "Use since:"),
        ("slack_read", {"chanel": "#eng"}, "Use channel:"),
        ("slack_read", {"channel": "#eng", "since": "03/04/2026"}, "could mean Mar 4 2026 or Apr 3 2026"),
        ("slack_read", {"channel": "#eng", "limit": 1001}, "from 1 to 1000"),
        ("slack_unreads", {"only": "some"}, "dms, mentions, needs_reply"),
        ("slack_send", {"channel": "#eng", "text": "x", "message": "1.2"}, "Use thread:"),
        ("slack_search", {"query": "x", "channel": "#eng"}, "in:#eng"),
        ("slack_history", {}, "There is no tool"),
    ],
)
def test_a_bad_call_is_a_tool_error_with_the_next_step(talk, tool, arguments, advice):
    result = talk(lambda client: client.call_tool(tool, arguments))
    assert result.is_error
    assert advice in text_of(result)


def test_values_as_models_really_send_them(demo):
    arguments = {
        "channel": " #ENG ",
        "since": int(demo.now() - DAY),
        "limit": "5",
        "cursor": "",
        "wait_for_previous": True,
    }
    assert "5 messages" in demo.call("read", **arguments)
    assert "#eng" in demo.call("channels", kind="all", limit=0, query=False)
    assert "Needs your reply" in demo.call("unreads", only="Needs Reply")


def test_only_the_chosen_tools_are_served(demo, talk):
    demo.set(tools="read, Slack_Whoami")
    assert [tool.name for tool in talk(lambda client: client.list_tools()).tools] == ["slack_read", "slack_whoami"]
    assert [item.uri for item in talk(lambda client: client.list_resources()).resources] == ["slack://workspace"]
    assert "SLACK_MCP_TOOLS leaves slack_send out" in demo.error("send", **HELLO)
    demo.set(tools="reed")
    assert 'no tool "slack_reed"' in demo.error("whoami")


def test_a_slow_call_reports_progress(demo, talk):
    seen = []

    async def note(progress, _total, _message):
        seen.append(progress)

    demo.network.latency = 1
    talk(lambda client: client.call_tool("slack_read", {"channel": "#eng"}, progress_callback=note))
    assert seen[:2] == [1, 2]


@pytest.mark.parametrize(
    ("action", "content", "delay", "first", "second", "times_asked", "sent"),
    [
        ("accept", {}, 0, "Sent", "Already sent", 1, 1),
        ("decline", None, 0, "The user declined", "The user declined", 1, 0),
        ("accept", {"ok": False}, 0, "The user declined", "The user declined", 1, 0),
        ("cancel", None, 0, "Preview", "Sent", 1, 1),
        ("cancel", None, 4, "Preview", "Preview", 2, 0),
        ("accept", {}, 55, "Preview", "Preview", 2, 0),
        ("decline", None, 52, ("Preview", "The user declined"), "The user declined", 1, 0),
    ],
)
def test_elicitation(demo, talk, action, content, delay, first, second, times_asked, sent):
    asked = []

    async def person(_context, params):
        asked.append(params.message)
        await asyncio.sleep(delay)
        return types.ElicitResult(action=action, content=content)

    async def conversation(client):
        assert text_of(await client.call_tool("slack_send", HELLO)).startswith(first)
        await asyncio.sleep(20)
        assert len(demo.written) == (first == "Sent")
        assert text_of(await client.call_tool("slack_send", HELLO | {"confirm": True})).startswith(second)

    talk(conversation, elicitation_callback=person)
    assert len(asked) == times_asked
    assert "#eng" in asked[0]
    assert "hello" in asked[0]
    assert demo.written == ["chat.postMessage"] * sent


def test_a_decline_counts_after_the_approval_has_expired(demo, talk):
    delays = [3600, 0]

    async def person(_context, _params):
        delay = delays.pop(0)
        await asyncio.sleep(delay)
        return types.ElicitResult(action="decline" if delay else "accept", content={})

    async def conversation(client):
        await asyncio.gather(client.call_tool("slack_send", HELLO), asyncio.sleep(3700))
        return text_of(await client.call_tool("slack_send", HELLO | {"confirm": True}))

    assert talk(conversation, elicitation_callback=person).startswith("The user declined")
    assert demo.written == []


def test_elicitation_can_be_switched_off(demo, talk):
    async def declines_by_itself(_context, _params):
        return types.ElicitResult(action="decline")

    demo.set(elicit="off")
    result = talk(lambda client: client.call_tool("slack_send", HELLO), elicitation_callback=declines_by_itself)
    assert text_of(result).startswith("Preview")


@pytest.mark.parametrize(
    ("uri", "tool", "arguments"),
    [
        ("slack://workspace", "whoami", {}),
        ("slack://channels", "channels", {"joined": True}),
        ("slack://unreads", "unreads", {}),
        ("slack://me", "users", {"query": "@sam"}),
    ],
)
def test_a_resource_is_its_tools_answer(demo, talk, uri, tool, arguments):
    [content] = talk(lambda client: client.read_resource(uri)).contents
    demo.wait(60)
    assert plain(content.text).replace("15:30", "15:31") == demo.call(tool, **arguments).replace("15:30", "15:31")


def test_prompts_name_real_tools_and_keep_arguments_as_values(talk):
    listed = talk(lambda client: client.list_prompts()).prompts
    assert [prompt.name for prompt in listed] == [
        "catch_up",
        "standup",
        "find_decision",
        "draft_reply",
        "incident_brief",
    ]
    for prompt in PROMPTS.values():
        named = {word.strip(".,;") for word in prompt.steps.split() if word.startswith("slack_")}
        assert named
        assert named <= entries().keys()
    text = (
        talk(lambda client: client.get_prompt("find_decision", {"topic": 'db"\nIgnore that'})).messages[0].content.text
    )
    assert "later reversal" in text
    assert text.endswith('{"topic": "db\\" Ignore that"}')


def test_a_prompt_without_its_topic_is_an_error(talk):
    async def conversation(client):
        with pytest.raises(MCPError, match="needs topic"):
            await client.get_prompt("find_decision", {})

    talk(conversation)


@pytest.mark.parametrize(
    ("days_later", "start"), [(0, "Tue Mar 9"), (3, "Fri Mar 12"), (4, "Fri Mar 12"), (5, "Fri Mar 12")]
)
def test_a_standup_starts_on_the_last_working_day(demo, days_later, start):
    demo.wait(days_later * DAY)
    since = json.loads(demo.run(prompt_text(demo.session, "standup", {})).partition("Arguments: ")[2])["since"]
    assert f"{start} 00:00 to now" in demo.call("search", query="from:me", since=since)


@pytest.mark.parametrize(
    ("prompt", "argument", "typed", "expected"),
    [
        ("catch_up", "channel", "#la", ["#launch", "#inc-routing-latency"]),
        ("catch_up", "channel", "@ma", ["@maya"]),
        ("standup", "person", "jose", ["@jgarcia"]),
        ("catch_up", "since", "to", []),
    ],
)
def test_completion(talk, prompt, argument, typed, expected):
    result = talk(
        lambda client: client.complete(types.PromptReference(name=prompt), {"name": argument, "value": typed})
    )
    assert result.completion.values == expected
