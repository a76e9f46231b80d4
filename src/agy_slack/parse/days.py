"""Days and longer stretches of the calendar, from lower-case words."""

import calendar
import re
from datetime import date, timedelta
from typing import NamedTuple

lazy import dateparser

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SATURDAY = 5
_NEAR_DAYS = {"today": 0, "this": 0, "yesterday": -1, "tomorrow": 1}
_SHIFTS = {"last": -1, "this": 0, "next": 1}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th)?"
_NAMED_DATE = rf"(?:([a-z]+) )?({_MONTH} {_DAY}|{_DAY}[ -](?:of )?{_MONTH})(?:[ -]([0-9]{{4}}))?"
_NAMED_PERIOD = rf"(?:in )?(?:(last|this|next) )?(?:q([1-4])|({_MONTH}))(?: (?:of )?([0-9]{{4}}))?"
_YEAR_FIRST = r"([0-9]{4})[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2}))?"
_YEAR_LAST = r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})"


class SeveralReadings(ValueError):
    """Its arguments are the readings, each in a form that is understood."""


class Days(NamedTuple):
    first: date
    last: date


def weekday_of(word: str) -> int | None:
    return next((index for index, name in enumerate(_WEEKDAYS) if len(word) >= 3 and name.startswith(word)), None)


def recurs(words: str) -> bool:
    """Whether the words could name a later day too, as `friday` and `Mar 31` could."""
    return weekday_of(words) is not None or bool(re.fullmatch(f"{_NAMED_DATE}|{_NAMED_PERIOD}", words))


def parse_days(words: str, today: date, *, forward: bool) -> Days | None:
    """What recurs is taken as its last occurrence or, with `forward`, its next one."""
    lead, _, noun = words.rpartition(" ")
    if noun == "weekend" and lead in ("", *_SHIFTS):
        return _weekend(lead, today, forward)
    if noun == "week" and lead in _SHIFTS:
        monday = today + timedelta(days=7 * _SHIFTS[lead] - today.weekday())
        return Days(monday, monday + timedelta(days=6))
    if noun in _MONTHS_IN and lead in _SHIFTS:
        length = _MONTHS_IN[noun]
        this_one = (today.month - 1) // length * length + 1
        return _months(today.year, this_one + _SHIFTS[lead] * length, length)
    if period := re.fullmatch(_NAMED_PERIOD, words):
        return _named_period(period, today, forward)
    if (numeric := re.fullmatch(_YEAR_FIRST, words)) and not numeric[3]:
        first = date(int(numeric[1]), int(numeric[2]), 1)
        return _months(first.year, first.month, 1)
    day = _one_day(words, today, forward)
    return Days(day, day) if day else None


def _months(year: int, month: int, length: int) -> Days:
    """`month` may run past either end of the year."""

    def first_of(month: int) -> date:
        years, month_index = divmod(month - 1, 12)
        return date(year + years, month_index + 1, 1)

    return Days(first_of(month), first_of(month + length) - timedelta(days=1))


def _weekend(lead: str, today: date, forward: bool) -> Days:
    latest = today - timedelta(days=(today.weekday() - _SATURDAY) % 7)
    is_weekend = today.weekday() >= _SATURDAY
    if lead == "last":
        weeks = -1 if is_weekend else 0
    elif lead == "next" or (forward and not is_weekend):
        weeks = 1
    else:
        weeks = 0
    saturday = latest + timedelta(weeks=weeks)
    return Days(saturday, saturday + timedelta(days=1))


def _named_period(period: re.Match[str], today: date, forward: bool) -> Days | None:
    lead, quarter, month_name, year = period.groups()
    if quarter:
        month, length = int(quarter) * 3 - 2, 3
    elif first := _in_leap_year(f"{month_name} 1"):
        month, length = first.month, 1
    else:
        return None
    this_year = _months(int(year or today.year), month, length)
    if year or lead == "this":
        return this_year
    if lead == "last":
        years = 0 if this_year.last < today else -1
    elif lead == "next":
        years = 0 if this_year.first > today else 1
    elif forward:
        years = 1 if this_year.last < today else 0
    else:
        years = -1 if this_year.first > today else 0
    return _months(today.year + years, month, length)


def _one_day(words: str, today: date, forward: bool) -> date | None:
    if words in _NEAR_DAYS:
        return today + timedelta(days=_NEAR_DAYS[words])
    lead, _, noun = words.rpartition(" ")
    if (weekday := weekday_of(noun)) is not None and lead in ("", *_SHIFTS):
        ahead, behind = (weekday - today.weekday()) % 7, (today.weekday() - weekday) % 7
        if lead == "last":
            return today - timedelta(days=behind or 7)
        if lead == "next":
            return today + timedelta(days=ahead or 7)
        return today + timedelta(days=ahead if forward else -behind)
    if numeric := re.fullmatch(_YEAR_FIRST, words):
        return date(*map(int, numeric.groups()))
    if numeric := re.fullmatch(_YEAR_LAST, words):
        return _in_either_order(*map(int, numeric.groups()))
    if named := re.fullmatch(_NAMED_DATE, words):
        return _named_date(named, today, forward)
    return None


def _in_either_order(one: int, other: int, year: int) -> date | None:
    readings = {date(year, month, day) for month, day in ((one, other), (other, one)) if month <= 12}
    if len(readings) > 1:
        raise SeveralReadings(*(f"{day:%b} {day.day} {day.year}" for day in sorted(readings)))
    return next(iter(readings), None)


def _named_date(named: re.Match[str], today: date, forward: bool) -> date | None:
    weekday, month_and_day, year = named.groups()
    if not (parsed := _in_leap_year(month_and_day)):
        return None
    if year is None:
        year = _nearest_year(parsed, today, forward)
    day = parsed.replace(year=int(year))
    return day if weekday is None or weekday_of(weekday) == day.weekday() else None


def _nearest_year(day: date, today: date, forward: bool) -> int:
    """In which this month and day last came or, with `forward`, next come."""
    wanted, current = (day.month, day.day), (today.month, today.day)
    step = 1 if forward else -1
    is_on_wrong_side = wanted < current if forward else wanted > current
    year = today.year + step if is_on_wrong_side else today.year
    while wanted == (2, 29) and not calendar.isleap(year):
        year += step
    return year


def _in_leap_year(month_and_day: str) -> date | None:
    """dateparser guesses at what is left out, so it is given a whole date only, and the year is chosen here."""
    parsed = dateparser.parse(f"{month_and_day} 2000", languages=["en"], settings={"STRICT_PARSING": True})
    return parsed.date() if parsed else None
