"""Conversations that take no more writes."""

from agy_slack.errors import BadInput, Hint
from agy_slack.models import Place


def check_open(place: Place) -> None:
    if place.conversation and place.conversation.archived:
        unarchive = Hint("slack_manage_channel", channel=place.label, action="unarchive")
        fix = ("Pick another, or unarchive it in Slack or with ", unarchive, ".")
        raise BadInput(f"{place.label} is archived, so nothing was changed.", *fix)
    for person in place.people:
        if person.deleted and len(place.people) == 1:
            raise BadInput(f"@{person.handle}'s account is deactivated, so nothing was changed.", "Pick someone else.")
