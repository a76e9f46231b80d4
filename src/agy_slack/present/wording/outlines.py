"""Picks the wording for a record or a problem."""

from collections.abc import Callable
from typing import Any

from agy_slack.errors import Problem
from agy_slack.models import Conversation, Person
from agy_slack.present.outline import Outline, Sentence
from agy_slack.present.wording import extras, listings, messages, overviews, readings, searches, texts, unreads
from agy_slack.records.later import LaterList
from agy_slack.records.listings import Account, ConversationList, Diagnosis, OwnStatus, PeopleList, Profile
from agy_slack.records.log import Log
from agy_slack.records.messages import ChosenMessages, News, Pins, Reading, Readings, ScheduledList, SearchResults
from agy_slack.records.methods import MethodAnswer, MethodList
from agy_slack.records.overviews import Overview
from agy_slack.records.pages import Record
from agy_slack.records.texts import FileContent, FileResults, MessageText
from agy_slack.records.unreads import Unreads
from agy_slack.writes.plan import Preview, Receipt
lazy from agy_slack.present.wording.previews import preview
lazy from agy_slack.present.wording.receipts import receipt

_WORDINGS: dict[type[Record], Callable[[Any], Outline]] = {
    Reading: readings.reading,
    Readings: readings.readings,
    News: messages.news,
    Overview: overviews.overview,
    ChosenMessages: messages.chosen_messages,
    SearchResults: searches.search_results,
    Pins: messages.pins,
    ScheduledList: messages.scheduled_list,
    FileContent: texts.file_content,
    FileResults: texts.file_results,
    MessageText: texts.message_text,
    Log: extras.log,
    LaterList: extras.later_list,
    MethodList: extras.method_list,
    MethodAnswer: extras.method_answer,
    Unreads: unreads.unreads,
    ConversationList: listings.conversation_list,
    PeopleList: listings.people_list,
    Profile: listings.profile,
    Account: listings.account,
    OwnStatus: listings.own_status,
    Diagnosis: listings.diagnosis,
}


def outline_of(result: Record | Problem) -> Outline:
    if isinstance(result, Problem):
        return _problem(result)
    # These two import every kind of step, which a read has no use for.
    if isinstance(result, Preview):
        return preview(result)
    if isinstance(result, Receipt):
        return receipt(result)
    return _WORDINGS[type(result)](result)


def failure_in(result: Record | Problem) -> Problem | None:
    """What makes this result an error, if anything does."""
    if isinstance(result, Problem):
        return result
    if isinstance(result, Receipt):
        return result.problem
    if isinstance(result, Diagnosis) and not result.passed:
        return Problem("A check failed.")
    return None


def _problem(problem: Problem) -> Outline:
    outline: Outline = [Sentence(problem.phrase)]
    if people := [each for each in problem.candidates if isinstance(each, Person)]:
        outline.append(listings.people_table(people))
    if channels := [each for each in problem.candidates if isinstance(each, Conversation)]:
        outline.append(listings.channel_table(channels))
    return outline
