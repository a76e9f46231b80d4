"""Slack's search language, answered from the index."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from itertools import filterfalse
from zoneinfo import ZoneInfo

from agy_slack.fake.index import message_words, words
from agy_slack.fake.model import Conversation, Failure, File, User, format_ts
from agy_slack.fake.store import Store

_TERM = re.compile(r'(-?)(?:(in|from|to|with|is|has|before|after|on|during):)?("[^"]*"|<[^>]*>|\S+)', re.IGNORECASE)
_REFERENCE = re.compile(r"<[@#](\w+)(?:\|[^>]*)?>")
_DATES = ("before", "after", "on", "during")
_INDEXED_BYTES = 20_000
_NEVER = "9"  # Sorts after every ts.


class Query:
    def __init__(self, store: Store, searcher: User, text: str) -> None:
        self._store = store
        self._index = store.index
        self._me = searcher.id
        self._zone = ZoneInfo(searcher.tz)
        self._start = store.horizon()
        self._end = format_ts(store.now() - store.quirks.search_lag) if store.quirks.search_lag else _NEVER
        self._required: list[set[str]] = []
        self._excluded: list[set[str]] = []
        self.has_words = False
        self._parse(text)

    def hits(self) -> list[str]:
        """The ts of each match that the searcher may see, oldest first."""
        by_time = self._index.by_time
        found: Iterable[str] = by_time[bisect_left(by_time, self._start) : bisect_left(by_time, self._end)]
        if self._required:
            matching = set.intersection(*sorted(self._required, key=len))
            if len(matching) < len(by_time) // 10:
                found = sorted(ts for ts in matching if self._start <= ts < self._end)
            else:
                found = filter(matching.__contains__, found)
        mine = self._within(each for each in self._store.joined[self._me] if not each.is_public)
        unwanted = (self._facet("is:private") - mine).union(*self._excluded)
        if self._store.quirks.search_hides_bots:
            unwanted |= self._facet("is:bot")
        return list(filterfalse(unwanted.__contains__, found))

    def _parse(self, text: str) -> None:
        alternatives: defaultdict[str, set[str]] = defaultdict(set)
        for negated, modifier, value in ((sign, name.lower(), value) for sign, name, value in _TERM.findall(text)):
            if modifier in _DATES:
                self._narrow(modifier, value)
            elif not modifier and not words(value):
                continue
            elif negated:
                if not self._store.quirks.search_ignores_negation:
                    self._excluded.append(self._matching(modifier, value))
            elif modifier == "in" and self._store.quirks.search_takes_one_place:
                alternatives[modifier] = self._matching(modifier, value)
            elif modifier in ("in", "from"):
                alternatives[modifier] |= self._matching(modifier, value)
            else:
                self._required.append(self._matching(modifier, value))
                self.has_words |= not modifier
        self._required += alternatives.values()
        if not self._required and self._store.quirks.search_rejects_date_only:
            raise Failure("no_query")
        if not self._required and not self._excluded and self._store.quirks.search_empties_date_only:
            self._start = _NEVER

    def _narrow(self, modifier: str, value: str) -> None:
        today = datetime.fromtimestamp(self._store.now(), self._zone).date()
        try:
            day = {"today": today, "yesterday": today - timedelta(1)}.get(value.lower()) or date.fromisoformat(value)
            begins, ends = (self._midnight(day + timedelta(days)) for days in (0, 1))
        except ValueError, OverflowError:
            self._start = _NEVER
            return
        start, end = {"before": ("", begins), "after": (ends, _NEVER)}.get(modifier, (begins, ends))
        self._start, self._end = max(self._start, start), min(self._end, end)

    def _midnight(self, day: date) -> str:
        return format_ts(min(max(datetime.combine(day, time(), self._zone).timestamp(), 0), 8e9))

    def _matching(self, modifier: str, value: str) -> set[str]:
        if (f"{modifier}:{value}" if modifier else value).startswith(self._store.quirks.search_misreads):
            return set()
        match modifier:
            case "":
                return self._containing(value)
            case "in":
                return self._facet(f"in:{self._place(value)}")
            case "from":
                return self._facet(f"from:{self._person(value)}")
            case "to":
                return self._sent_to(self._person(value))
            case "with":
                return self._shared_with(self._person(value))
        return self._facet(f"{modifier}:{value.lower()}")

    def _containing(self, term: str) -> set[str]:
        if term.startswith("@") and (user_id := self._person(term)):
            term = f"<@{user_id}>"
        wanted = words(_REFERENCE.sub(lambda match: match[0].partition("|")[0], term))
        by_word = self._index.by_word
        postings = [by_word.get(word, set()) for word in wanted]
        is_prefix = term.endswith("*")
        if is_prefix:
            postings[-1] = set().union(*(found for word, found in by_word.items() if word.startswith(wanted[-1])))
        if len(postings) == 1:
            return postings[0]
        phrase = " " + " ".join(wanted) + ("" if is_prefix else " ")
        candidates = set.intersection(*postings)
        return {ts for ts in candidates if phrase in f" {' '.join(message_words(self._index.message(ts)))} "}

    def _sent_to(self, user_id: str) -> set[str]:
        dms = self._within(each for each in self._store.joined.get(user_id, ()) if each.kind == "im")
        return dms - self._facet(f"from:{user_id}")

    def _shared_with(self, user_id: str) -> set[str]:
        found = self._within(each for each in self._store.joined.get(user_id, ()) if each.is_direct)
        for ts in self._facet(f"from:{user_id}") & self._facet("is:thread"):
            parent = self._index.message(ts)["thread_ts"]
            found.update([parent], self._index.places[ts].threads.get(parent, ()))
        return found & self._index.places.keys()

    def _person(self, value: str) -> str:
        if reference := _REFERENCE.fullmatch(value):
            return reference[1]
        return self._me if value.lower() == "me" else self._store.handles.get(value.removeprefix("@").lower(), "")

    def _place(self, value: str) -> str:
        if value.startswith(("@", "<@")):
            return self._store.dms.get(frozenset({self._me, self._person(value)}), "")
        if reference := _REFERENCE.fullmatch(value):
            return reference[1]
        name = value.removeprefix("#").lower()
        group_dms = (each.id for each in self._store.joined[self._me] if each.name == name)
        return self._store.channel_names.get(name) or next(group_dms, "")

    def _within(self, conversations: Iterable[Conversation]) -> set[str]:
        return set().union(*(self._facet(f"in:{conversation.id}") for conversation in conversations))

    def _facet(self, name: str) -> set[str]:
        return self._index.by_facet.get(name, set())


class FileQuery(Query):
    """Files match by their names and their words, and take the filters of place, person, time and type."""

    def _parse(self, text: str) -> None:
        self._terms = []
        for sign, modifier, value in _TERM.findall(text):
            if modifier.lower() in _DATES:
                self._narrow(modifier.lower(), value)
            else:
                self._terms.append((bool(sign), modifier.lower(), value))

    def files(self) -> list[File]:
        """Oldest first."""
        visible = (file for file in self._store.files.values() if not file.deleted and file.visible_to(self._me))
        in_time = (file for file in visible if self._start <= format_ts(file.info["created"]) < self._end)
        found = (file for file in in_time if all(self._has(file, *term) != negated for negated, *term in self._terms))
        return sorted(found, key=lambda file: file.info["created"])

    def _has(self, file: File, modifier: str, value: str) -> bool:
        if modifier == "in":
            return any(place.id == self._place(value) for place in file.places)
        if modifier == "from":
            return bool(file.info["user"] == self._person(value))
        if value.startswith("type:"):
            return value.removeprefix("type:").lower() in (file.info["filetype"], file.info["pretty_type"].lower())
        content = file.data[:_INDEXED_BYTES].decode(errors="replace")
        said = " ".join(words(f"{file.info['name']} {file.info['title']} {content} {file.captions}"))
        return f" {' '.join(words(value))}{'' if value.endswith('*') else ' '}" in f" {said} "
