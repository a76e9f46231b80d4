"""Find any Slack Web API method, or call it."""

from collections.abc import Mapping
from typing import Annotated

from agy_slack.errors import BadInput, Hint
from agy_slack.records.methods import MethodAnswer, MethodList
from agy_slack.slack.methods import ALL_READS
from agy_slack.tools.api_arguments import JsonObject, Resolver, checked_arguments
from agy_slack.tools.arguments import refuse_ignored
from agy_slack.tools.context import Context
from agy_slack.tools.params import Param
from agy_slack.tools.spec import tool
from agy_slack.writes.plan import Plan
from agy_slack.writes.steps.any_method import CallMethod

QUERY = Param("Words to find a method by. It shows each one's arguments.", "Words to find a method", also_called="q")
METHOD = Param("The method to call, such as bookmarks.add.", "Such as bookmarks.add", also_called="name endpoint")
ARGUMENTS = JsonObject(
    "A JSON object. #channel and @person become IDs.",
    "JSON object; #channel and @person become IDs",
    also_called="args params parameters body",
    max_length=100_000,
)
_READS = frozenset(name.lower() for name in ALL_READS)


def _only_reads(arguments: Mapping[str, object]) -> bool:
    method = str(arguments.get("method", "")).lower().replace("_", ".")
    return not method or method in _READS


@tool(
    "Only for what no other tool does (bookmarks, user groups…): find a Web API method by query, then call it.",
    positional=("method", "arguments"),
    examples=("--query 'add a bookmark'", "team.info", """bookmarks.list '{"channel_id": "#launch"}'"""),
    can_write=True,
    reads_when=_only_reads,
    is_destructive=True,
    is_idempotent=False,
)
async def api(
    context: Context,
    query: Annotated[str, QUERY] = "",
    method: Annotated[str, METHOD] = "",
    arguments: Annotated[str, ARGUMENTS] = "",
) -> Plan | MethodList | MethodAnswer:
    workspace = context.workspace
    if query:
        refuse_ignored("query", method=method, arguments=arguments)
        methods = await workspace.methods.matching(query)
        unmatched = workspace.methods.unmatched(query, methods)
        return MethodList(now=workspace.now(), methods=tuple(methods), query=query, unmatched_words=unmatched)
    if not method:
        raise BadInput("Give query to find a method, or method to call one.", "Try ", Hint(query="bookmarks"), ".")

    found = await workspace.methods.usable(method)
    resolver = Resolver(workspace, writing=not found.only_reads)
    resolved = await resolver.resolved(checked_arguments(found, arguments))
    if found.only_reads:
        answer = await workspace.methods.read(found, resolved)
        return MethodAnswer(
            now=workspace.now(), method=found.name, answer=answer, room=context.limits.room, labels=resolver.labels
        )
    call = CallMethod(method=found, arguments=resolved, labels=resolver.labels, channels=tuple(resolver.channels))
    return Plan(steps=(call,), needs_preview=True)
