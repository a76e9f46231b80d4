"""People and user groups: from the cache where that is safe, and from Slack where it is not."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Ambiguous, BadInput, NotFound, SlackRefusal
from agy_slack.markup.fence import fence
from agy_slack.markup.listings import person_line
from agy_slack.models import Group, Identity, Person, objects
from agy_slack.parse.names import USER_ID, closest, fold, has_handle, matching, parse_name
from agy_slack.slack.api import Reader, next_cursor
from agy_slack.store.cache import Cache
from agy_slack.text import one_line, quoted
from agy_slack.workspace.conversations import Conversations
from agy_slack.workspace.loader import Loader
from agy_slack.workspace.search import Search

_NO_SUCH_PERSON = ("user_not_found", "users_not_found", "user_not_visible")
_CANDIDATES = 8
_PARTNERS_TO_FETCH = 40


class People:
    def __init__(self, api: Reader, me: Identity, cache: Cache, conversations: Conversations, search: Search) -> None:
        self._api, self._me, self._cache, self._conversations, self._search = api, me, cache, conversations, search
        self._recent = budget.Recent(300)
        self.directory = Loader(cache, "people", self._page)

    async def _page(self, cursor: str | None, size: int) -> tuple[Sequence[Person], str | None]:
        page = await self._api.call("users.list", cursor=cursor, limit=size)
        return [Person.parse(raw, self._me) for raw in objects(page.get("members"))], next_cursor(page)

    async def _ask(self, method: str, **params: str) -> Person | None:
        try:
            person = Person.parse((await self._api.call(method, **params))["user"], self._me)
        except SlackRefusal as refusal:
            if refusal.code not in _NO_SUCH_PERSON:
                raise
            return None
        self._cache.remember("people", [person])
        return person

    async def fetch(self, user_id: str, max_age: float = 60) -> Person | None:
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
                if person := await self.fetch(user_id, 60 if profiles else 300):
                    found[user_id] = person

        with budget.within(6, patience=2):
            await budget.together(*(add(user_id) for user_id in ids if profiles or user_id not in found))
        return found

    def cached(self, name: str) -> list[Person]:
        return matching(name, self._cache.people_called(name.partition(" (")[0]))

    def owns_handle(self, name: str) -> bool:
        return any(has_handle(person, name) for person in self.cached(name))

    def forget(self, user_id: str) -> None:
        self._recent.forget(user_id)

    async def resolve(self, text: str, *, verify: bool = False) -> Person:
        """`verify` checks the answer against Slack, as every write must: names get reused."""
        name = parse_name(text)
        if name.kind == "email":
            if person := await self._ask("users.lookupByEmail", email=name.value):
                return person
            raise NotFound(f"Nobody active has the email address {quoted(name.value)}.", "Try their name.")
        if name.kind not in ("person", "user_id", "bare") or not name.value:
            raise BadInput(f"{quoted(text)} does not name a person.", "Give an @handle, a name, an email or a user ID.")
        if name.kind == "user_id" or USER_ID.fullmatch(name.value) or name.value.lower() == "me":
            user_id = self._me.id if name.value.lower() == "me" else name.value
            if person := await self.fetch(user_id, 0 if verify else 60):
                return person
            if name.kind == "user_id":
                raise NotFound(f"Nobody has the ID {quoted(name.value)}.", "Use their @handle; slack_users finds it.")
        while True:
            cached = await self._only(name.value, verify)
            if not verify:
                return cached
            exact = has_handle(cached, name.value)
            person = await self.fetch(cached.id, 0)
            if person is None:
                self._cache.forget("people", cached.id)
            elif matching(name.value, [person]) and has_handle(person, name.value) >= exact:
                return person
            self.directory.outdated()  # The name may have gone to someone else.

    async def _only(self, name: str, verify: bool) -> Person:
        owner = partial(self.owns_handle, name)
        if not owner():
            await self.directory.settle(lambda: owner() or self.directory.state.pages)
            if not owner() and not (self.directory.quick and self.cached(name)):
                await self._look_nearby(name)
            await self.directory.settle(owner)
        found = self.cached(name)
        if len(found) > 1 and owner():  # The cache still has the handle's last owner.
            await budget.together(*(self.fetch(person.id, 0) for person in found))
            found = self.cached(name)
        decisive = self.directory.current if verify else self.directory.complete
        if len(found) == 1 and (owner() or decisive):
            return found[0]
        if not decisive:
            so_far = f"Matches so far:\n{await self._candidates(found)}" if found else ""
            fix = f"Give an exact @handle, an email or a user ID, or try again in a minute. {so_far}"
            raise self.directory.unfinished(f"{quoted(name)} cannot be checked yet", fix)
        if found:
            what = f"{quoted(name)} matches {len(found):,} people."
            raise Ambiguous(what, f"Ask which one is meant, then use the @handle:\n{await self._candidates(found)}")
        similar = self.similar(name)
        fix = f"Similar names:\n{await self._candidates(similar)}" if similar else "Try slack_users, or their email."
        raise NotFound(f"Nobody active is called {quoted(name)}.", fix)

    async def _look_nearby(self, name: str) -> None:
        """Fetch the people whom the directory lacks: the user's DM partners, and whoever posts under this handle."""

        async def partners() -> None:
            with suppress(*SLACK_FAILURES):
                ids = [item.partner for item in (await self._conversations.mine()).values() if item.partner]
                cached = {person.id for person in self._cache.people(ids)}
                await self.known([user_id for user_id in reversed(ids) if user_id not in cached][:_PARTNERS_TO_FETCH])

        async def author() -> None:
            if not self.directory.quick and re.fullmatch(r"[\w.-]+", name):
                with suppress(*SLACK_FAILURES):
                    found = await self._search.page(f"from:@{name.lower()}", size=5)
                    await self.known({hit.message.user for hit in found.hits} - {""}, profiles=True)

        with budget.within(6, patience=0, frugal=True):
            await author()
            if not self.owns_handle(name):
                await partners()

    def similar(self, name: str) -> list[Person]:
        found = self._cache.people_containing(name, limit=5)
        pool = {fold(person.handle): person for person in self._cache.people_starting(name[:1], 5000)}
        pool |= {fold(person.real_name): person for person in list(pool.values())}
        return found or list({pool[key].id: pool[key] for key in closest(fold(name), pool)}.values())

    async def _candidates(self, people: list[Person]) -> str:
        shown = people[:_CANDIDATES]
        profiles = await self.known((person.id for person in shown), profiles=True)
        lines = [person_line(profiles.get(person.id, person), self._me.id) for person in shown]
        if len(people) > len(shown):
            lines.append(f"and {len(people) - len(shown):,} more; a full name narrows it")
        return fence("\n".join(lines))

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

    async def group(self, name: str) -> Group | None:
        """By its handle or ID. A token that cannot list groups sees none."""
        wanted = fold(name).removeprefix("@")
        with suppress(SlackRefusal):
            return next(
                (group for group in await self.groups() if wanted in (fold(group.handle), fold(group.id))), None
            )
        return None

    async def bot_name(self, bot_id: str) -> str:
        found = await self._recent.get(("bot", bot_id), lambda: self._api.call("bots.info", bot=bot_id))
        return str(found["bot"].get("name") or "")
