"""The user's allow, deny and write lists, matched by name or by ID. A check that fails allows nothing."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import product

from agy_slack import budget
from agy_slack.config.model import RuleEntry, RuleKind, RuleList
from agy_slack.errors import BadInput, NotFound, Problem, Refused, SlackRefusal, StillLoading, Unavailable
from agy_slack.models import Conversation, Person, Place
from agy_slack.parse.names import fold, has_handle, keys_of, parse_name
from agy_slack.workspace.conversations import Conversations
from agy_slack.workspace.people import People
from agy_slack.workspace.places import Places

HIDDEN_NOTE = "Conversations that the user's channel rules hide are left out."


class _Rule:
    def __init__(self, entry: RuleEntry) -> None:
        self.text = entry.name
        self.name = parse_name(entry.name)
        self._key = fold(self.name.value)
        self.ids = {entry.id, self.name.value.upper()} - {None}
        """What the name has been seen to mean is added, so that a rename lifts nothing while we run."""

    @property
    def may_be_person(self) -> bool:
        return self.name.kind not in ("channel", "channel_id")

    def covers(self, conversation: Conversation) -> bool:
        if self.name.kind in ("channel", "bare") and fold(conversation.name) == self._key:
            self.ids.add(conversation.id)
        return conversation.id in self.ids


class RuleMatcher:
    """By itself it asks Slack nothing, and allows nothing that only Slack could settle."""

    def __init__(self, lists: tuple[RuleList, ...]) -> None:
        self._lists = [(rules, [_Rule(entry) for entry in rules.entries]) for rules in lists]

    @property
    def limit_reads(self) -> bool:
        return any(rules.kind != "write" for rules, _ in self._lists)

    async def check(self, place: Place, *, writing: bool = False) -> None:
        kinds: tuple[RuleKind, ...] = ("deny", "allow", "write") if writing else ("deny", "allow")
        if broken := await self._broken(place, kinds):
            raise _refusal(place.label, broken, writing)

    async def check_invitee(self, person: Person) -> None:
        place = Place(f"@{person.handle}", None, (person,))
        if broken := await self._broken(place, ("deny",)):
            raise _refusal(place.label, broken, writing=True)

    async def allows(self, where: Conversation | Place) -> bool:
        return not await self._broken(where if isinstance(where, Place) else Place("", where), ("deny", "allow"))

    async def denies(self, conversation: Conversation) -> bool:
        return bool(await self._broken(Place("", conversation), ("deny",)))

    async def readable(self, conversations: Iterable[Conversation]) -> list[Conversation]:
        conversations = list(conversations)
        if not self.limit_reads:
            return conversations
        verdicts = await budget.together(*map(self.allows, conversations))
        return [item for item, allowed in zip(conversations, verdicts, strict=True) if allowed]

    async def _broken(self, place: Place, kinds: tuple[RuleKind, ...]) -> RuleList | None:
        for kind in kinds:
            for source, rules in self._lists:
                if source.kind == kind and await self._listed(place, rules, kind == "deny") == (kind == "deny"):
                    return source
        return None

    async def _listed(self, place: Place, rules: list[_Rule], denying: bool) -> bool:
        """One denied person covers a group DM. To be allowed, all of its people must be."""
        conversation = place.conversation
        if conversation and any(rule.covers(conversation) for rule in rules):
            return True
        personal = [rule for rule in rules if rule.may_be_person]
        if not personal or (conversation and not conversation.is_direct):
            return False
        people = place.people or (await self._people_in(conversation) if conversation else ())
        listed = [any([await self._means(rule, person, denying) for rule in personal]) for person in people]
        return any(listed) if denying else bool(listed) and all(listed)

    async def _means(self, rule: _Rule, person: Person, denying: bool) -> bool:
        kind, value = rule.name.kind, rule.name.value
        if person.id in rule.ids or kind == "user_id":
            return person.id in rule.ids
        if kind == "bare" and not denying:
            return False
        if has_handle(person, value):
            rule.ids.add(person.id)
        elif kind == "email" or value.lower() == "me" or fold(value) in keys_of(person):
            # Anyone can choose a display name, so it allows only where it is unique, and denies wherever in doubt.
            meant = await self._person_meant(rule.text)
            if meant is None:
                return denying and (kind != "email" or await self._may_have_email(person, value))
            rule.ids.add(meant)
        return person.id in rule.ids

    async def _people_in(self, conversation: Conversation) -> tuple[Person, ...]:
        raise Refused("Only Slack can say who is in a DM.")

    async def _may_have_email(self, person: Person, email: str) -> bool:
        return True

    async def _person_meant(self, text: str) -> str | None:
        raise Refused(f"Only Slack can say who {text} is.")


class Rules(RuleMatcher):
    def __init__(
        self, lists: tuple[RuleList, ...], conversations: Conversations, people: People, places: Places
    ) -> None:
        super().__init__(lists)
        self._people, self._places = people, places
        self._recent = budget.Recent(300)
        self._learn_ids(conversations.last_listed)
        conversations.on_listed = self._learn_ids

    def _learn_ids(self, conversations: Iterable[Conversation]) -> None:
        for _, rules in self._lists:
            for conversation, rule in product(conversations, rules):
                rule.covers(conversation)

    async def _people_in(self, conversation: Conversation) -> tuple[Person, ...]:
        return await self._places.people_in(conversation)

    async def _may_have_email(self, person: Person, email: str) -> bool:
        """Slack looks up only active colleagues by email."""
        if not (person.external or person.deleted):
            return False
        profile = await self._people.fetch(person.id, 300)
        return profile is None or profile.email.lower() in (email, "")

    async def _person_meant(self, text: str) -> str | None:
        async def ask() -> str | None:
            with suppress(BadInput, StillLoading):
                return (await self._people.resolve(text)).id
            return None

        return await self._recent.get(text, ask)

    async def identify(self, text: str) -> str:
        """The ID of the conversation or person that an entry names."""
        if parse_name(text).kind in ("person", "user_id", "email"):
            return (await self._people.resolve(text)).id
        place = await self._places.resolve(text)
        return place.people[0].id if place.people or not place.conversation else place.conversation.id

    async def unmatched(self) -> list[tuple[RuleList, RuleEntry, Problem]]:
        """The entries that match nothing, or could not be checked."""

        async def problem(entry: RuleEntry) -> Problem | None:
            try:
                with suppress(NotFound):
                    if entry.id and await self.identify(entry.id):
                        return None
                await self.identify(entry.name)
            except (BadInput, Unavailable, SlackRefusal) as failure:
                return failure
            return None

        entries = [(source, entry) for source, _ in self._lists for entry in source.entries]
        problems = await budget.together(*(problem(entry) for _, entry in entries))
        return [(*pair, found) for pair, found in zip(entries, problems, strict=True) if found]


def _refusal(label: str, rules: RuleList, writing: bool) -> Refused:
    verb = "Writing to" if writing else "Reading"
    where = f"{'on' if rules.kind == 'deny' else 'not on'} the user's {rules.kind} list ({rules.source})"
    fix = "Only the user can change that."
    if rules.kind == "allow" and not writing:
        fix += " To limit writes alone, they can use SLACK_MCP_WRITE_CHANNELS instead."
    return Refused(f"{verb} {label} is refused: it is {where}.", fix)
