"""Ordering, paging and describing search hits."""

from collections.abc import Callable

from agy_slack.fake import views
from agy_slack.fake.index import Index
from agy_slack.fake.methods.files import described
from agy_slack.fake.model import TEAM_ID, Failure, File, invalid_arguments
from agy_slack.fake.query import FileQuery, Query
from agy_slack.fake.request import TIER_2, Request, method
from agy_slack.wire import Json

_OPTIONS = "query count page sort sort_dir highlight team_id"
_MOST = 100


def _merged(index: Index, hits: list[str], seconds: float) -> list[str]:
    """Of several nearby hits in one conversation, only the first."""
    kept = []
    last_kept: dict[str, float] = {}
    for ts in hits:
        place = index.places[ts].id
        if float(ts) - last_kept.get(place, 0) >= seconds:
            last_kept[place] = float(ts)
            kept.append(ts)
    return kept


def _match(request: Request, ts: str) -> Json:
    store = request.store
    conversation, message = store.index.places[ts], store.index.message(ts)
    channel = {"id": conversation.id, "name": conversation.name, **views.kind_flags(conversation)}
    if conversation.kind == "im":
        channel["name"] = channel["user"] = conversation.other_member(request.me)
    author = store.users.get(message.get("user", ""))
    bot = store.bots.get(message.get("bot_id", ""), {})
    return {
        "iid": f"{conversation.id}-{ts}",
        "team": TEAM_ID,
        "channel": channel,
        "type": "im" if conversation.kind == "im" else "message",
        "user": message.get("user", ""),
        "username": author.handle if author else message.get("username") or bot.get("name", ""),
        "ts": ts,
        **{key: message[key] for key in ("text", "blocks", "attachments", "files") if key in message},
        "permalink": views.permalink(store, conversation, ts),
    }


def _query(request: Request) -> str:
    text = request.get("query")
    if not text.strip():
        raise Failure("no_query")
    if len(text) > (request.store.quirks.search_longest_query or len(text)):
        raise invalid_arguments("query is too long")
    return text


def _paged[T](request: Request, ascending: list[T], describe: Callable[[T], Json]) -> Json:
    size = min(request.number("count", 20), _MOST, request.store.quirks.page_size or _MOST)
    page = request.number("page", 1)
    sort, direction = request.get("sort") or "score", request.get("sort_dir") or "desc"
    if page > _MOST or sort not in ("score", "timestamp") or direction not in ("asc", "desc"):
        raise invalid_arguments("page, sort or sort_dir is out of range")

    hits = ascending[::-1] if direction == "desc" else ascending
    total, start = len(hits), (page - 1) * size
    pages = -(-total // size)
    pagination = {"total_count": total, "page": page, "per_page": size, "page_count": pages}
    return {
        "total": total,
        "matches": [describe(hit) for hit in hits[start : start + size]],
        "paging": {"count": size, "total": total, "page": page, "pages": pages},
        "pagination": pagination | {"first": start + 1, "last": min(start + size, total)},
    }


@method("search.messages", TIER_2, "search:read", optional=_OPTIONS, user_only=True)
def search(request: Request) -> Json:
    store, text = request.store, _query(request)
    query = Query(store, request.token.user, text)
    hits = query.hits()
    if store.quirks.search_merges_within:
        hits = _merged(store.index, hits, store.quirks.search_merges_within)
    if request.get("sort") != "timestamp" and query.has_words:
        # The words make up more of a short message, so it scores higher.
        hits.sort(key=lambda ts: -len(store.index.message(ts)["text"]))
    return {"query": text, "messages": _paged(request, hits, lambda ts: _match(request, ts))}


@method("search.files", TIER_2, "search:read", optional=_OPTIONS, user_only=True)
def search_files(request: Request) -> Json:
    store, text = request.store, _query(request)

    def describe(file: File) -> Json:
        return file.info if store.quirks.file_hits_lack_places else described(request, file)

    return {"query": text, "files": _paged(request, FileQuery(store, request.token.user, text).files(), describe)}


@method("search.all", TIER_2, "search:read", optional=_OPTIONS, user_only=True)
def search_all(request: Request) -> Json:
    """What slack-go calls to search. Files are not searched."""
    return search(request) | {"files": {"total": 0, "matches": []}}
