"""Any of Slack's methods, for `slack_api`. No rule can be held against an arbitrary one, so any rule closes them."""

import asyncio
import re

from agy_slack.errors import BadInput, Hint, NotFound, Refused, SlackRefusal
from agy_slack.models import ApiMethod
from agy_slack.parse.names import closest
from agy_slack.slack import catalog
from agy_slack.slack.refusals import OUR_FAULT
from agy_slack.text import quoted
from agy_slack.wire import Json
from agy_slack.workspace.sources import Sources

_MOST_FOUND = 8
_STEM = 5
_ALSO_CALLED = {"channel": "conversations", "group": "usergroups", "people": "users", "person": "users"}
_ALSO_CALLED |= {"description": "purpose", "remove": "kick", "disturb": "dnd", "workspace": "team", "get": "info"}


class Methods:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    async def _catalog(self) -> dict[str, ApiMethod]:
        if self._sources.settings.rules:
            rules = self._sources.settings.rules[0]
            what = f"slack_api is closed while a channel rule is set, as the {rules.kind} list is ({rules.source})."
            raise Refused(what, "Use the other tools. Only the user can change that.")
        return await asyncio.to_thread(catalog.methods)

    async def matching(self, query: str) -> list[ApiMethod]:
        known = await self._catalog()
        if exact := known.get(query.lower()):
            return [exact]
        wanted = _meanings(query).values()

        def score(method: ApiMethod) -> int:
            name, summary = _stems(method.name), _stems(method.summary)
            return sum(2 * bool(word & name) + bool(word & summary) for word in wanted)

        usable = (method for method in known.values() if not method.why_closed and score(method))
        return sorted(usable, key=lambda method: (-score(method), len(method.name)))[:_MOST_FOUND]

    def unmatched(self, query: str, found: list[ApiMethod]) -> tuple[str, ...]:
        """The words that none of those methods has."""
        stems = {stem for method in found for stem in _stems(f"{method.name} {method.summary}")}
        return tuple(word for word, meanings in _meanings(query).items() if not meanings & stems)

    async def usable(self, name: str) -> ApiMethod:
        known = await self._catalog()
        method = known.get(name.lower()) or known.get(name.lower().replace("_", "."))
        if method is None:
            similar = [known[each].name for each in closest(name.lower()[:80], known) if not known[each].why_closed]
            fix = (f"Similar: {', '.join(similar)}.",) if similar else (Hint(query="WORDS"), " finds one.")
            raise NotFound(f"Slack has no method {quoted(name)}.", *fix)
        if method.guarded_by:
            raise Refused(f"{method.name} is not called from here.", "Use ", Hint(method.guarded_by), ".")
        if method.why_closed:
            raise Refused(f"{method.name} is never called from here: {method.why_closed}.", "Do it in Slack itself.")
        return method

    async def read(self, method: ApiMethod, arguments: Json) -> Json:
        try:
            return await self._sources.api.call(method.name, **arguments)
        except SlackRefusal as refusal:
            raise explained(refusal, method, is_demo=self._sources.settings.demo) from None


def explained(refusal: SlackRefusal, method: ApiMethod, *, is_demo: bool) -> SlackRefusal | BadInput:
    """Here the caller chose the method and its arguments, so what is wrong with them is no fault of ours."""
    if is_demo and refusal.code == "unknown_method":
        return BadInput(f"Northstar, the demo, does not have {method.name}.", "Try bookmarks.add or team.info.")
    if refusal.advice == OUR_FAULT or refusal.code == "missing_argument":
        what = f"Slack did not accept the arguments of {method.name} ({refusal.code})."
        return SlackRefusal(refusal.code, what, f"See https://docs.slack.dev/reference/methods/{method.name}.")
    return refusal


def _words(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+", text)]


def _stems(text: str) -> set[str]:
    return set(map(_stem, _words(text)))


def _stem(word: str) -> str:
    return word[:_STEM].rstrip("s")


def _meanings(query: str) -> dict[str, set[str]]:
    typed = (word for word in _words(query) if len(word) > 2)
    return {word: {_stem(word), _stem(_ALSO_CALLED.get(word.rstrip("s"), word))} for word in typed}
