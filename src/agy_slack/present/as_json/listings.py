"""Conversations, profiles and the account."""

from agy_slack.present.as_json import shapes
from agy_slack.present.as_json.basics import Voice, channel_of, person_of
from agy_slack.records.listings import (
    Account,
    ListedConversation,
    Profile,
)


def listed_conversation(listed: ListedConversation) -> shapes.ListedConversation:
    conversation = listed.conversation
    return {
        "id": conversation.id,
        "name": listed.label,
        "kind": conversation.kind,
        "topic": listed.topic,
        "joined": listed.is_joined,
        "archived": conversation.archived,
        "shared": conversation.shared,
        "members": conversation.size,
    }


def profile_of(voice: Voice, profile: Profile) -> shapes.Person:
    person = person_of(voice, profile.person)
    if profile.channels is not None:
        person["channels"] = [channel_of(channel) for channel in profile.channels]
    return person


def account_of(voice: Voice, account: Account) -> shapes.Account:
    me, settings = account.me, account.settings
    return {
        "id": me.id,
        "handle": me.handle,
        "bot": me.is_bot,
        "workspace": me.team,
        "workspace_id": me.team_id,
        "url": me.url,
        "profile": settings.profile,
        "demo": settings.demo,
        "mode": settings.mode,
        "zone": str(voice.now.tzinfo),
        "time": voice.now.isoformat(timespec="seconds"),
    }
