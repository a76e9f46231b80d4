"""How long an MCP call may take, and what it says."""

from collections.abc import Mapping

from agy_slack.errors import Problem
from agy_slack.records.pages import Record
from agy_slack.session.session import Reply, Session
from agy_slack.writes.gate import Asker
lazy from agy_slack.present.markdown import FOR_A_MODEL, ROOM_FOR_A_MODEL
lazy from agy_slack.present.wording.outlines import failure_in

# Slack calls stop here, which leaves time to put a partial answer together inside the promised 25 s.
_SECONDS = 22


async def result_of(
    session: Session,
    name: str,
    arguments: Mapping[str, object],
    asker: Asker = "nobody",
    reply: Reply | None = None,
    client: str = "",
) -> Record | Problem:
    limits = FOR_A_MODEL.limits(seconds=_SECONDS, room=ROOM_FOR_A_MODEL)
    try:
        return await session.call(name, arguments, limits, asker, reply, client)
    except Problem as problem:
        return problem


def in_words(result: Record | Problem) -> tuple[str, bool]:
    """Also says whether it is a failure."""
    return FOR_A_MODEL(result), failure_in(result) is not None
