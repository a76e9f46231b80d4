"""People and user groups: from the cache where that is safe, and from Slack where it is not."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from agy_slack import budget
from agy_slack.errors import (
    SLACK_FAILURES,
    Ambiguous,
    BadInput,
    Hint,
    NotFound,
    SlackRefusal,
    StillLoading,
    Unavailable,
)
from agy_slack.models import DEACTIVATED, EXTERNAL, Conversation, Group, Identity, Person, objects
from agy_slack.parse.names import USER_ID, closest, fold, has_handle, matching, parse_name
from agy_slack.slack.api import Reader, next_cursor
from agy_slack.store.cache import Cache
from agy_slack.text import one_line, quoted
from agy_slack.workspace.directory.conversations import ConversationDirectory
from agy_slack.workspace.directory.loader import Loader
from agy_slack.workspace.slack_search import SlackSearch

_NO_SUCH_PERSON = ("user_not_found", "users_not_found", "user_not_visible")
_CANDIDATES = 8
_PARTNERS_TO_FETCH = 40
_PROFILE_SECONDS, _NAME_SECONDS = 60, 300
_EXACT_FORMS = "Give an exact @handle, an email or a user ID, or try again in a minute."


class PeopleDirectory:
    def __init__(
        self, api: Reader, me: Identity, cache: Cache, conversations: ConversationDirectory, search: SlackSearch
    ) -> None:
        self._api = api
        self._me = me
        self._cache = cache
        self._conversations = conversations
        self._search = search
        self._recent = budget.Recent(_NAME_SECONDS)
        self.loader = Loader(cache, "people", self._page)
        self.on_listed: Callable[[Sequence[Person]], None] = lambda _: None
        """Hears of everyone whom Slack has just described."""

    async def _page(self, cursor: str | None, size: int) -> tuple[Sequence[Person], str | None]:
        page = await self._api.call("users.list", cursor=cursor, limit=size)
        people = [Person.parse(raw, self._me) for raw in objects(page.get("members"))]
        self.on_listed(people)
        return people, next_cursor(page)

    async def _ask(self, method: str, **params: str) -> Person | None:
        try:
            person = Person.parse((await self._api.call(method, **params))["user"], self._me)
        except SlackRefusal as refusal:
            if refusal.code not in _NO_SUCH_PERSON:
                raise
            return None
        self._cache.remember("people", [person])
        self.on_listed([person])
        return person

    async def fetch(self, user_id: str, max_age: float = _PROFILE_SECONDS) -> Person | None:
        """The whole profile, from Slack."""
        return await self._recent.get(user_id, lambda: self._ask("users.info", user=user_id), max_age)

    async def get(self, user_id: str) -> Person | None:
        return next(iter(self._cache.people([user_id])), None) or await self.fetch(user_id)

    async def known(self, ids: Iterable[str], *, profiles: bool = False) -> dict[str, Person]:
        """As many of these people as can be had without a long wait."""
        ids = list(dict.fromkeys(ids))
        found = {person.id: person for person in self._cache.people(ids)}

        async def add(user_id: str) -> None:
            with suppress(*SLACK_FAILURES):
                if person := await self.fetch(user_id, _PROFILE_SECONDS if profiles else _NAME_SECONDS):
                    found[user_id] = person

        with budget.briefly():
            await budget.together(*(add(user_id) for user_id in ids if profiles or user_id not in found))
        return found

    def forget(self, user_id: str) -> None:
        self._recent.forget(user_id)

    def owns_handle(self, name: str) -> bool:
        return any(has_handle(person, name) for person in self._cached(name))

    def is_cached_colleague(self, name: str) -> bool:
        return any(not person.external for person in matching(name, self._cached(name)))

    async def resolve(self, text: str, *, verify: bool = False, among: Conversation | None = None) -> Person:
        """`verify` checks the answer against Slack, as every write must: names get reused.

        A read checks it too, once the directory is an hour old. The outsiders in `among` are candidates too.
        """
        name = parse_name(text)
        if name.kind == "email":
            if person := await self._ask("users.lookupByEmail", email=name.value):
                return person
            raise NotFound(f"Nobody active has the email address {quoted(name.value)}.", "Try their name.")
        if name.kind not in ("person", "user_id", "bare") or not name.value:
            raise BadInput(f"{quoted(text)} does not name a person.", "Give an @handle, a name, an email or a user ID.")
        if name.kind == "user_id" or USER_ID.fullmatch(name.value) or name.value.lower() == "me":
            user_id = self._me.id if name.value.lower() == "me" else name.value
            if person := await self.fetch(user_id, 0 if verify else _PROFILE_SECONDS):
                return person
            if name.kind == "user_id":
                fix = ("Use their @handle; ", Hint("slack_users"), " finds it.")
                raise NotFound(f"Nobody has the ID {quoted(name.value)}.", *fix)
        if verify:
            return await self._checked_match(name.value, verify, among)
        cached = await self._only_match(name.value, verify, among)
        if self.loader.is_recent:
            return cached
        try:
            current = await self.fetch(cached.id)
        except SLACK_FAILURES:
            return cached
        if current and _still_goes_by(name.value, cached, current):
            return current
        self.loader.mark_outdated()
        return await self._checked_match(name.value, verify, among)

    async def _checked_match(self, name: str, verify: bool, among: Conversation | None) -> Person:
        """Each round corrects the cache, so the next one has another answer or none."""
        while True:
            cached = await self._only_match(name, verify, among)
            person = await self.fetch(cached.id, 0)
            if person is None:
                self._cache.forget("people", cached.id)
            elif _still_goes_by(name, cached, person):
                return person
            self.loader.mark_outdated()  # The name may have gone to someone else.

    def _cached(self, name: str) -> list[Person]:
        return self._cache.people_called(name.partition(" (")[0])

    async def _only_match(self, name: str, verify: bool, among: Conversation | None) -> Person:
        is_handle = partial(self.owns_handle, name)
        if not is_handle():
            await self._wait_for_handle(name)

        found = await self.candidates(name, among)
        if len(found) > 1 and is_handle():  # The cache still has the handle's last owner.
            await budget.together(*(self.fetch(person.id, 0) for person in found))
            found = await self.candidates(name, among)
        is_decisive = self.loader.is_trusted if verify else self.loader.complete
        if len(found) == 1 and (is_handle() or is_decisive):
            return found[0]
        if not is_decisive:
            loading = self.loader.unfinished(f"{quoted(name)} cannot be checked yet", _EXACT_FORMS)
            so_far = " Matches so far:" if found else ""
            raise StillLoading(loading.what, *loading.advice, so_far, candidates=await self._described(found))
        raise await self._why_not_one(name, found)

    async def _wait_for_handle(self, name: str) -> None:
        """For the directory's first page, then for shortcuts if it is large, then for the rest of it."""
        is_handle = partial(self.owns_handle, name)
        await self.loader.settle(lambda: is_handle() or self.loader.state.pages)
        if not is_handle() and not self.loader.is_small:
            await self._look_nearby(name)
        await self.loader.settle(is_handle)

    async def _why_not_one(self, name: str, found: list[Person]) -> Ambiguous | NotFound:
        if found:
            narrow = f" These are the first {_CANDIDATES}; a full name narrows it." if len(found) > _CANDIDATES else ""
            what = f"{quoted(name)} matches {len(found):,} people.{narrow}"
            fix = "Ask which one is meant, then use the @handle:"
            return Ambiguous(what, fix, candidates=await self._described(found))
        nobody = f"Nobody active is called {quoted(name)}."
        if similar := self.similar(name):
            return NotFound(nobody, "Similar names:", candidates=await self._described(similar))
        return NotFound(nobody, "Try ", Hint("slack_users"), ", or their email.")

    async def candidates(self, name: str, among: Conversation | None) -> list[Person]:
        """Colleagues, and the outsiders whom the user is talking to. Others in the cache are there by chance."""
        if self.owns_handle(name):
            return matching(name, self._cached(name))
        contacts = await self._contacts(among)
        cached = self._cached(name)
        found = matching(name, [person for person in cached if not person.external or person.id in contacts])
        if not found and (EXTERNAL in name or DEACTIVATED in name):  # As a result printed it, so the cache has it.
            return matching(name, cached)
        return found

    async def _dm_partners(self) -> list[str]:
        mine = await self._conversations.mine()
        return [conversation.partner for conversation in mine.values() if conversation.partner]

    async def _contacts(self, among: Conversation | None) -> set[str]:
        """The user's DM partners and the people in `among`. Slack lists no outsiders, so each is fetched."""
        ids = set(await self._dm_partners())
        if among and (among.shared or among.kind == "group"):
            ids.update(await self._conversations.members(among.id))
        if not self.loader.complete:
            return ids
        unlisted = ids - {person.id for person in self._cache.people(ids)}

        async def is_fetched(user_id: str) -> bool:
            with suppress(Unavailable):
                await self.fetch(user_id, _NAME_SECONDS)
                return True
            return False

        with budget.briefly():
            if not all(await budget.together(*map(is_fetched, unlisted))):
                what = "The people from other organisations whom you talk to are still loading."
                raise StillLoading(what, _EXACT_FORMS)
        return ids

    async def namesakes(self, name: str, owner: Person) -> list[Person]:
        """Who else someone may have meant by this handle: people who show it as their name, and outsiders."""
        contacts: set[str] = set()
        with suppress(*SLACK_FAILURES):
            await self.loader.settle(lambda: self.loader.complete, seconds=1)
            contacts = await self._contacts(None)

        def answers_to_it(person: Person) -> bool:
            if person.external and person.id not in contacts:
                return False
            return fold(name) in (fold(person.display_name or person.real_name), fold(person.handle))

        others = (person for person in self._cached(name) if person.id != owner.id and not person.deleted)
        return list(filter(answers_to_it, others))

    async def _look_nearby(self, name: str) -> None:
        """While a large directory loads, fetch whoever posts under this handle, and the user's DM partners."""
        with budget.if_spare():
            if re.fullmatch(r"[\w.-]+", name):
                with suppress(*SLACK_FAILURES):
                    found = await self._search.page(f"from:@{name.lower()}", size=5)
                    await self.known({hit.message.user for hit in found.hits} - {""}, profiles=True)
            if not self.owns_handle(name):
                with suppress(*SLACK_FAILURES):
                    ids = await self._dm_partners()
                    cached = {person.id for person in self._cache.people(ids)}
                    missing = [user_id for user_id in reversed(ids) if user_id not in cached]
                    await self.known(missing[:_PARTNERS_TO_FETCH])

    def similar(self, name: str) -> list[Person]:
        if containing := self._cache.people_containing(name, limit=5):
            return containing
        people = self._cache.people_starting(name[:1], 5000)
        by_name = {fold(known_as): person for person in people for known_as in (person.handle, person.real_name)}
        return list(dict.fromkeys(by_name[key] for key in closest(fold(name), by_name)))

    async def _described(self, people: list[Person]) -> list[Person]:
        """With enough to tell them apart."""
        shown = people[:_CANDIDATES]
        profiles = await self.known((person.id for person in shown), profiles=True)
        return [profiles.get(person.id, person) for person in shown]

    async def groups(self) -> list[Group]:
        """The workspace's user groups. A free plan has none."""

        async def fetch() -> list[Group]:
            try:
                found = await self._api.call("usergroups.list", include_users=True)
            except SlackRefusal as refusal:
                if refusal.code in ("plan_upgrade_required", "paid_teams_only"):
                    return []
                raise
            return [
                Group(raw["id"], one_line(raw.get("handle") or raw["id"]), tuple(raw.get("users") or ()))
                for raw in objects(found.get("usergroups"))
            ]

        return await self._recent.get("groups", fetch)

    async def bot_name(self, bot_id: str) -> str:
        found = await self._recent.get(("bot", bot_id), lambda: self._api.call("bots.info", bot=bot_id))
        return str(found["bot"].get("name") or "")


def _still_goes_by(name: str, cached: Person, current: Person) -> bool:
    if has_handle(cached, name):
        return has_handle(current, name)
    return bool(matching(name, [current]))
