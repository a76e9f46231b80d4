"""`slack_search`."""

import zlib
from contextlib import suppress
from dataclasses import dataclass, replace

from agy_slack import budget
from agy_slack.errors import NotFound, StillLoading, Unavailable
from agy_slack.markup.clock import window_label
from agy_slack.markup.fence import fence
from agy_slack.markup.messages import Transcript, most_that_fit
from agy_slack.parse import cursors
from agy_slack.parse.query import Term, parse_query
from agy_slack.parse.times import Window, parse_window
from agy_slack.text import count
from agy_slack.tools.targets import link_to
from agy_slack.workspace.messages import END_OF_TIME
from agy_slack.workspace.naming import show_all
from agy_slack.workspace.rules import HIDDEN_NOTE
from agy_slack.workspace.search import LAST_PAGE, PAGE_SIZE, Hit, days_around, term_for
from agy_slack.workspace.workspace import Workspace

_PAGES_A_CALL = 10
_OVERLAP = 20


@dataclass(frozen=True)
class _Place:
    """Where the hits go on. New messages push `newest` hits down the list, so those resume by time."""

    offset: int = 0
    before: int = END_OF_TIME


async def search(
    workspace: Workspace,
    *,
    query: str,
    since: str | None = None,
    latest: str | None = None,
    sort: str = "relevance",
    links: bool = False,
    limit: int = 20,
    cursor: str | None = None,
) -> str:
    if closed := workspace.search.closed:
        raise closed
    now, newest, start = workspace.now(), sort == "newest", _Place()
    window, checksum = parse_window(since, latest, now), zlib.crc32(query.encode())
    if cursor:
        asked, first, last, newest, offset, before = cursors.expect("search", cursor, int, int, int, bool, int, int)
        if asked != checksum:
            raise cursors.bad_cursor()
        window, start = Window(first or None, last or None), _Place(offset, before)
    terms = await budget.together(*(_rewrite(workspace, term) for term in parse_query(query)))
    text = " ".join([*terms, days_around(window, workspace.zone)]).strip()
    found, rest, failure = await _collect(workspace, text, window, newest, start, limit)

    shown = await show_all(workspace, (hit.message for hit, _ in found))
    labels = await workspace.places.labels({hit.conversation.id: hit.conversation for hit, _ in found}.values())

    def layout(kept: int) -> str:
        """By time, each day is named once. By relevance, each conversation is, in the order of its best hit."""
        transcript, hits = Transcript(now), [hit for hit, _ in found[:kept]]
        groups: dict[str, list[Hit]] = {}
        for hit in hits:
            groups.setdefault("" if newest else hit.conversation.id, []).append(hit)
        for channel, group in groups.items():
            if channel:
                transcript.heading(labels[channel])
            for hit in group:
                if newest:
                    transcript.day(hit.message.at)
                transcript.add(
                    shown[hit.message],
                    prefix=f"{labels[hit.conversation.id]} " if newest else "",
                    facts=["reply"] if hit.message.is_reply else [],
                    link=link_to(workspace, hit.conversation.id, hit.message) if links else "",
                )
        return str(transcript)

    kept = most_that_fit(len(found), lambda n: len(layout(n)))
    rest = found[kept - 1][1] if kept < len(found) else rest
    scope = f"any time ({now.tzinfo})" if window == Window() else window_label(window, now)
    lines = [f"{count(kept, 'hit')} by {'newest' if newest else 'relevance'}, {scope}"]
    if found:
        lines.append(fence(layout(kept)))
    elif not rest:
        lines.append(
            'Try fewer words, in:#channel or from:"Full Name". Search can lag by minutes; slack_read does not.'
        )
        lines += [HIDDEN_NOTE] if workspace.rules.limit_reads else []
    if failure:
        lines.append(f"Incomplete: {failure}")
    if rest and rest.offset >= PAGE_SIZE * LAST_PAGE:
        lines.append("Slack's search goes no further. Narrow the query or the window.")
    elif rest:
        state = [checksum, window.since or 0, window.latest or 0, newest, rest.offset, rest.before]
        lines.append(f"More: same query, cursor={cursors.pack('search', state)}")
    return "\n".join(lines)


async def _collect(
    workspace: Workspace, query: str, window: Window, newest: bool, start: _Place, limit: int
) -> tuple[list[tuple[Hit, _Place]], _Place | None, Unavailable | None]:
    """Hits inside the window and the rules, each with the place after it; then where the rest begin."""
    found: dict[tuple[str, int], tuple[Hit, _Place]] = {}
    # Deleted hits pull later ones up the list, so a search by time starts a little earlier.
    place = replace(start, offset=max(0, start.offset - _OVERLAP)) if newest else start
    for _ in range(_PAGES_A_CALL):
        skipped, skip = divmod(place.offset, PAGE_SIZE)
        try:
            with budget.within(budget.remaining() - 2):
                page = await workspace.search.page(query, skipped + 1, newest=newest)
                conversations = {hit.conversation.id: hit.conversation for hit in page.hits}
                allowed = {item.id for item in await workspace.rules.readable(conversations.values())}
        except Unavailable as failure:
            if not found:
                raise
            return list(found.values()), place, failure
        for index, hit in enumerate(page.hits):
            at = hit.message.at
            if newest and at < (window.since or 0):
                return list(found.values()), None, None
            if (at < start.before if newest else index >= skip) and window.holds(at) and hit.conversation.id in allowed:
                if len(found) == limit:
                    return list(found.values()), place, None
                place = _Place(skipped * PAGE_SIZE + index + (not newest), at if newest else END_OF_TIME)
                found.setdefault((hit.conversation.id, at), (hit, place))
        if skipped + 1 >= page.pages:
            return list(found.values()), None, None
        place = replace(place, offset=(skipped + 1) * PAGE_SIZE)
        if len(found) == limit or skipped + 1 == LAST_PAGE:
            break
    return list(found.values()), place, None


async def _rewrite(workspace: Workspace, term: Term) -> str:
    """Names become IDs, so that Slack does no guessing of its own."""
    modifier, value = term.modifier, term.value
    if modifier == "in:":
        return term_for(workspace.conversation_of(await workspace.place(value)))
    if modifier == "-in:":
        return f"-{term_for(workspace.conversation_of(await workspace.places.resolve(value)))}"
    if modifier == "to:" and value.lower() in ("me", "@me"):
        return "to:me"
    if modifier:
        return f"{modifier}<@{(await workspace.people.resolve(value)).id}>"
    if value.startswith("@") and len(value) > 1:
        with suppress(NotFound, StillLoading):
            return f"<@{(await workspace.people.resolve(value)).id}>"
    return value
