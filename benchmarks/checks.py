"""A figure counts only if the answer behind it is right."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from benchmarks.clients import Answer, Client
from benchmarks.scenes import Facts
from benchmarks.stamps import stamps_in

_CURSOR = re.compile(r"cursor=(\S+)\s*\Z")


class WrongAnswer(Exception):
    def __init__(self, fault: str, *answers: Answer) -> None:
        super().__init__("\n\n".join([fault, *(answer.text[-1500:] for answer in answers[-1:])]))


def shown(answers: Iterable[Answer]) -> list[str]:
    return [ts for answer in answers for ts in answer.stamps]


def require_success(*answers: Answer) -> None:
    for answer in answers:
        if answer.failed:
            raise WrongAnswer("The call failed.", answer)


def require_all(expected: set[str], *answers: Answer) -> None:
    require_success(*answers)
    if missing := expected.difference(shown(answers)):
        raise WrongAnswer(f"{len(missing)} of {len(expected)} messages are missing, such as {min(missing)}.", *answers)


def called_unread(answer: Answer, home: Path) -> Answer:
    """Without what it marks as perhaps read, as it does when Slack withholds a read marker."""
    return replace(answer, stamps=stamps_in(re.sub(r".*\[may be read.*", "", answer.text), home))


def require_none_read(facts: Facts, *answers: Answer) -> None:
    if stale := facts.read.intersection(shown(answers)):
        raise WrongAnswer(f"{len(stale)} messages that were read are shown as unread, such as {min(stale)}.", *answers)


def require_unreads(facts: Facts, *answers: Answer) -> None:
    require_all(facts.unread, *answers)
    require_none_read(facts, *answers)


def require_once(*answers: Answer) -> None:
    stamps = shown(answers)
    if repeats := len(stamps) - len(set(stamps)):
        raise WrongAnswer(f"{repeats} messages are shown twice.", *answers)


async def follow(client: Client, tool: str, most_calls: int = 1000, **arguments: object) -> list[Answer]:
    """The first answer, and those that its cursors lead to."""
    answers = [await client.call(tool, **arguments)]
    while len(answers) < most_calls and (cursor := _CURSOR.search(answers[-1].text)):
        answers.append(await client.call(tool, cursor=cursor[1]))
    require_success(*answers)
    return answers
