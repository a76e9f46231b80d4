"""Picks the wording for a record or a problem."""

from agy_slack.errors import Problem
from agy_slack.models import Conversation, Person
from agy_slack.present.outline import Outline, Sentence
from agy_slack.records.messages import ChosenMessages, News, Pins, Reading, Readings, ScheduledList, SearchResults
from agy_slack.records.pages import Page, Record
from agy_slack.writes.plan import Preview, Receipt
lazy from agy_slack.present.wording import extras, listings, messages, overviews, readings, searches, texts, unreads
lazy from agy_slack.present.wording.previews import preview
lazy from agy_slack.present.wording.receipts import receipt
lazy from agy_slack.records.later import LaterList
lazy from agy_slack.records.listings import Account, ConversationList, Diagnosis, OwnStatus, PeopleList, Profile
lazy from agy_slack.records.log import Log
lazy from agy_slack.records.methods import MethodAnswer, MethodList
lazy from agy_slack.records.overviews import Overview
lazy from agy_slack.records.texts import FileContent, FileResults, MessageText
lazy from agy_slack.records.unreads import Unreads


def outline_of(result: Record | Problem) -> Outline:
    """The commonest come first, since each case that is tried imports its record."""
    match result:
        case Problem():
            return _problem(result)
        case Reading():
            return readings.reading(result)
        case Readings():
            return readings.readings(result)
        case SearchResults():
            return searches.search_results(result)
        case ChosenMessages():
            return messages.chosen_messages(result)
        case News():
            return messages.news(result)
        case Pins():
            return messages.pins(result)
        case ScheduledList():
            return messages.scheduled_list(result)
        case Overview():
            return overviews.overview(result)
        case FileContent():
            return texts.file_content(result)
        case FileResults():
            return texts.file_results(result)
        case MessageText():
            return texts.message_text(result)
        case Log():
            return extras.log(result)
        case LaterList():
            return extras.later_list(result)
        case MethodList():
            return extras.method_list(result)
        case MethodAnswer():
            return extras.method_answer(result)
        case Unreads():
            return unreads.unreads(result)
        case ConversationList():
            return listings.conversation_list(result)
        case PeopleList():
            return listings.people_list(result)
        case Profile():
            return listings.profile(result)
        case Account():
            return listings.account(result)
        case OwnStatus():
            return listings.own_status(result)
        case Diagnosis():
            return listings.diagnosis(result)
        case Preview():
            return preview(result)
        case Receipt():
            return receipt(result)
    raise TypeError(type(result).__name__)


def failure_in(result: Record | Problem) -> Problem | None:
    """What makes this result an error, if anything does."""
    if isinstance(result, Problem):
        return result
    if isinstance(result, Page):
        return None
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
